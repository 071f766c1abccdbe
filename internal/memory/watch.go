package memory

import (
	"fmt"
	"runtime/debug"
	"sync/atomic"
	"time"

	"github.com/gopherscope/gopherscope/internal/numeric"
)

const (
	soonest, latest = 2 * time.Millisecond, 100 * time.Millisecond // between two looks
	fastest         = 16                                           // bytes in a nanosecond, at which memory may fill
	noise           = 8 << 20                                      // growth that any cell may have
	mostFutile      = 3                                            // one collection proves little, since a cell makes more garbage meanwhile
)

// ownLimit is the collector's limit as GOMEMLIMIT set it.
var ownLimit = debug.SetMemoryLimit(-1)

// Watch calls full, once, if the process grows until it nears its limit. That ends with the call of stop.
// It also has the collector work harder near the limit, and less far from it. Work that ends within milliseconds pays only for a timer.
func Watch(full func(error)) (stop func()) {
	ended := new(atomic.Bool)
	timer := time.AfterFunc(soonest, func() {
		if err := watch(ended); err != nil {
			full(err)
		}
	})
	return func() {
		timer.Stop()
		ended.Store(true)
	}
}

func watch(ended *atomic.Bool) error {
	var collected chan struct{} // not nil from the start of a collection until its result has been seen
	least, floor := unlimited, unlimited
	futile := 0 // collections in a row that made no room
	var pace pacer
	defer pace.end()
	for !ended.Load() {
		swept := false
		select {
		case <-collected:
			collected, swept, futile = nil, true, futile+1
		default:
		}
		h := readHeap()
		s, _ := survey(h)
		// Work that begins with little room, or loses it to other processes, may use half of what there is.
		if least = min(least, h.held); h.held-least < noise {
			floor = min(s.reserve(), s.Free/2)
		}
		pace.look(readTally(), s.Free)
		debug.SetMemoryLimit(min(ownLimit, int64(h.held+max(s.Free-floor*5/4, noise))))
		switch {
		case s.Free > floor || h.held-least < noise:
			futile = 0
		case swept && (futile >= mostFutile || s.Free < floor/2) || collected != nil && s.Free < floor/2 && outruns(collected):
			credit.Store(0)
			return Shortage(fmt.Sprintf("%s is in use, and %v", numeric.ByteSize(h.held), s))
		case collected == nil:
			collected = make(chan struct{})
			go func(done chan struct{}) { collect(); close(done) }(collected)
		}
		time.Sleep(min(max(time.Duration((s.Free-floor)/fastest), soonest), latest))
	}
	return nil
}

// outruns reports whether a collection is still running after a short wait.
func outruns(collected <-chan struct{}) bool {
	select {
	case <-collected:
		return false
	case <-time.After(2 * soonest):
		return true
	}
}
