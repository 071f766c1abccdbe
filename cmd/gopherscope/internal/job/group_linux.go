package job

import "syscall"

// ownGroup keeps Ctrl-C from reaching a run, which would then get two signals and not write its files.
// The run is also told if this process dies.
func ownGroup() *syscall.SysProcAttr {
	return &syscall.SysProcAttr{Setpgid: true, Pdeathsig: syscall.SIGTERM}
}
