package memory

import (
	"fmt"
	"runtime/debug"
	"sync"
	"sync/atomic"
	"time"

	"github.com/gopherscope/gopherscope/internal/numeric"
)

const (
	soonest, latest = 2 * time.Millisecond, 100 * time.Millisecond // between two looks
	fastest         = 16                                           // bytes in a nanosecond, at which memory may fill
	noise           = 8 << 20                                      // growth that any cell may have
	mostFutile      = 3                                            // one collection proves little, since a call that has begun cannot be held
)

// ownLimit is the collector's limit as GOMEMLIMIT set it.
var ownLimit = debug.SetMemoryLimit(-1)

// Work is what [Watch] watches.
type Work interface {
	// Hold pauses the work, as far as it can be paused, until release is called.
	Hold() (release func())
	// Full tells the work, once, that it has grown until it nears the limit.
	Full(error)
}

var (
	watched sync.Map // its keys are Work
	holding sync.Mutex
)

// hold pauses all work, for one caller at a time. Garbage that is made during a collection would pass for live data.
func hold() (release func()) {
	holding.Lock()
	var releases []func()
	for work := range watched.Range {
		releases = append(releases, work.(Work).Hold())
	}
	return func() {
		for _, release := range releases {
			release()
		}
		holding.Unlock()
	}
}

// Watch looks at the process's memory until stop is called.
// It also has the collector work harder near the limit, and less far from it. Work that ends within milliseconds pays only for a timer.
func Watch(work Work) (stop func()) {
	ended := new(atomic.Bool)
	watched.Store(work, nil)
	timer := time.AfterFunc(soonest, func() { watch(work, ended) })
	return func() {
		timer.Stop()
		watched.Delete(work)
		ended.Store(true)
	}
}

func watch(work Work, ended *atomic.Bool) {
	least, floor := unlimited, unlimited
	var pace pacer
	defer pace.end()
	for !ended.Load() {
		h := readHeap()
		s, _ := survey(h)
		// Work that begins with little room, or loses it to other processes, may use half of what there is.
		if least = min(least, h.held); h.held-least < noise {
			floor = min(s.reserve(), s.Free/2)
		}
		pace.look(readTally(), s.Free)
		debug.SetMemoryLimit(min(ownLimit, int64(h.held+max(s.Free-floor*5/4, noise))))
		if s.Free <= floor && h.held-least >= noise {
			release := hold()
			if err := makeRoom(floor, least); err != nil {
				credit.Store(0)
				work.Full(err)
				ended.Store(true)
			}
			release()
		}
		time.Sleep(min(max(time.Duration((s.Free-floor)/fastest), soonest), latest))
	}
}

// makeRoom collects until more than floor is free, or the heap is back at its least.
// Compiled code cannot be held: if it fills half of the floor during a collection, the result is not waited for.
func makeRoom(floor, least int) error {
	for tries := 1; ; tries++ {
		before, collected := readHeap().held, make(chan struct{})
		go func() { collect(); close(collected) }()
		for swept := false; !swept; {
			select {
			case <-collected:
				swept = true
			case <-time.After(soonest):
			}
			h := readHeap()
			s, _ := survey(h)
			switch {
			case swept && (s.Free > floor || h.held-least < noise):
				return nil
			case swept && tries == mostFutile, s.Free < floor/2 && h.held-before > floor/2:
				return Shortage(fmt.Sprintf("%s is in use, and %v", numeric.ByteSize(h.held), s))
			}
		}
	}
}
