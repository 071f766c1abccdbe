package capture

import (
	"context"
	"fmt"
	"os"
	"regexp"
	"runtime"
	"time"

	"golang.org/x/sys/unix"
)

// inputPoll is how often Input looks for a reader.
const inputPoll = 25 * time.Millisecond

// Input connects standard input to ask until stop is called or ctx ends; from then on it is at end of file.
// ask is called whenever a read of os.Stdin has nothing to return, and gives the next line, or false for end of file.
func Input(ctx context.Context, ask func(context.Context) (line string, ok bool)) (stop func(), err error) {
	read, write, err := newPipe()
	if err == nil && isClosed(stdin) { // its descriptor may be another file's by now
		*stdin = *os.NewFile(uintptr(read), "/dev/stdin")
	} else if err == nil {
		err = unix.Dup2(read, int(stdin.Fd()))
		unix.Close(read)
	}
	if err == nil {
		err = unix.SetNonblock(write, true) // so that closing the file ends a write that nobody reads
	}
	if err != nil {
		return nil, fmt.Errorf("capturing input: %w", err)
	}
	lines := os.NewFile(uintptr(write), "stdin")
	ctx, cancel := context.WithCancel(ctx)
	done := make(chan struct{})
	go func() {
		defer close(done)
		defer lines.Close()
		defer context.AfterFunc(ctx, func() { lines.Close() })()
		for awaitReader(ctx) {
			line, ok := ask(ctx)
			if !ok {
				return
			}
			if _, err := lines.WriteString(line + "\n"); err != nil {
				return
			}
		}
	}()
	return func() { cancel(); <-done }, nil
}

// awaitReader returns true once a goroutine is blocked reading os.Stdin, or false when ctx ends.
//
// An os.File cannot be hooked, but it lets only one goroutine read at a time: if ours has to queue, another is reading.
func awaitReader(ctx context.Context) bool {
	tick := time.NewTicker(inputPoll)
	defer tick.Stop()
	var turn chan struct{}
	for {
		select {
		case <-ctx.Done():
			return false
		case <-tick.C:
		}
		if turn != nil {
			select {
			case <-turn:
			default:
				if queueing() && !unread() {
					return true
				}
				continue
			}
		}
		turn = make(chan struct{})
		go queueToRead(turn)
	}
}

func queueToRead(turn chan struct{}) {
	defer close(turn)
	if conn, err := stdin.SyscallConn(); err == nil {
		_ = conn.Read(func(uintptr) bool { return true }) // fails only if a cell closed os.Stdin, which ends all reading
	}
}

var queued = regexp.MustCompile(`\[semacquire.*\n(.+\n)*.*capture\.queueToRead`)

// queueing tells a queueToRead that waits for the file from one that merely waits for a processor.
func queueing() bool {
	for stacks := make([]byte, 64<<10); ; stacks = make([]byte, 4*len(stacks)) {
		if n := runtime.Stack(stacks, true); n < len(stacks) {
			return queued.Match(stacks[:n])
		}
	}
}

func unread() bool {
	n, err := unix.Poll([]unix.PollFd{{Fd: int32(stdin.Fd()), Events: unix.POLLIN}}, 0)
	return err != nil || n > 0
}
