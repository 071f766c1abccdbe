package movie

import (
	"syscall"

	"golang.org/x/sys/unix"
)

// widenPipe lets a pipe hold more, so that a frame crosses it in a few turns, not a hundred.
func widenPipe(pipe any) {
	if conn, ok := pipe.(syscall.Conn); ok {
		if raw, err := conn.SyscallConn(); err == nil {
			_ = raw.Control(func(fd uintptr) { _, _ = unix.FcntlInt(fd, unix.F_SETPIPE_SZ, 1<<20) }) // a narrow pipe works too
		}
	}
}
