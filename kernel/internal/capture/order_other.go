//go:build !linux

package capture

import "golang.org/x/sys/unix"

// An order tells which pipes hold data. Here it cannot tell which was written first.
type order struct {
	pipes [pipeCount]pipe
}

func newOrder(pipes [pipeCount]pipe) (*order, error) { return &order{pipes}, nil }

// wait blocks until a pipe may hold data.
func (o *order) wait() { o.poll(-1) }

// ready returns the pipes that hold data.
func (o *order) ready() []int { return o.poll(0) }

func (o *order) poll(timeout int) (ready []int) {
	var fds [pipeCount]unix.PollFd
	for i, p := range o.pipes {
		fds[i] = unix.PollFd{Fd: int32(p.read), Events: unix.POLLIN}
	}
	for {
		if _, err := unix.Poll(fds[:], timeout); err != unix.EINTR { //nolint:errorlint // a bare Errno
			break
		}
	}
	for i, fd := range fds {
		if fd.Revents != 0 {
			ready = append(ready, i)
		}
	}
	return ready
}

func (o *order) close() {}
