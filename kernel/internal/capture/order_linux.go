package capture

import (
	"time"

	"golang.org/x/sys/unix"
)

// Exact order costs a switch of threads for each write, so it is given up after floodWrites writes that have no pause
// between them, until the next pause.
const (
	floodWrites = 2000
	pause       = 20 * time.Millisecond
)

// An order tells which pipes hold data, in the order in which they were written.
//
// Two ordinary pipes forget how their writes were interleaved. These hold one write each (packet mode, one page),
// so a second write to a stream waits until the first is read, and edge-triggered epoll lists the pipes as they filled.
type order struct {
	epoll   int
	ordered []pipe // those that could be shrunk to a page
	writes  int    // since the last pause
	last    time.Time
}

func newOrder(pipes [pipeCount]pipe) (*order, error) {
	epoll, err := unix.EpollCreate1(unix.EPOLL_CLOEXEC)
	if err != nil {
		return nil, err
	}
	o := &order{epoll: epoll}
	for i, p := range pipes {
		event := unix.EpollEvent{Events: unix.EPOLLIN | unix.EPOLLET, Fd: int32(i)}
		if err := unix.EpollCtl(epoll, unix.EPOLL_CTL_ADD, p.read, &event); err != nil {
			return nil, err
		}
		if i == runtimePipe {
			_, _ = unix.FcntlInt(uintptr(p.write), unix.F_SETPIPE_SZ, 1<<20) // the default holds most crash reports too
		} else if size, _ := unix.FcntlInt(uintptr(p.write), unix.F_SETPIPE_SZ, 1); size == unix.Getpagesize() {
			o.ordered = append(o.ordered, p)
		}
	}
	o.setFlags(unix.O_DIRECT)
	return o, nil
}

func (o *order) setFlags(flags int) {
	for _, p := range o.ordered {
		_, _ = unix.FcntlInt(uintptr(p.write), unix.F_SETFL, flags) // without packet mode only the order suffers
	}
}

// wait blocks until a pipe may hold data.
func (o *order) wait() {
	_, _ = unix.Poll([]unix.PollFd{{Fd: int32(o.epoll), Events: unix.POLLIN}}, -1) // interrupted is as good as woken
}

// ready returns the pipes that hold data. The caller must read each of them.
func (o *order) ready() []int {
	var events [pipeCount]unix.EpollEvent
	n, _ := unix.EpollWait(o.epoll, events[:], 0)
	ready := make([]int, max(n, 0))
	for i := range ready {
		ready[i] = int(events[i].Fd)
	}
	before := o.writes
	if len(ready) == 0 || time.Since(o.last) > pause {
		o.writes = 0
	}
	o.writes, o.last = o.writes+len(ready), time.Now()
	switch {
	case before < floodWrites && o.writes >= floodWrites:
		o.setFlags(0)
	case before >= floodWrites && o.writes < floodWrites:
		o.setFlags(unix.O_DIRECT)
	}
	return ready
}

func (o *order) close() { unix.Close(o.epoll) }
