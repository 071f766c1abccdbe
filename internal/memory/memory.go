// Package memory keeps the process within the host memory that the machine, a container, a Slurm job or ulimit allows.
//
// A Go program cannot recover from running out. So large allocations [Ask] first, and [Watch] sees small ones add up.
package memory

import (
	"fmt"
	"runtime/debug"
	"runtime/metrics"
	"sync/atomic"

	"github.com/gopherscope/gopherscope/internal/numeric"
)

const (
	// Large is the size from which an allocation should [Ask].
	Large = 1 << 20

	unlimited = 1 << 60
)

// A State is a limit on memory, and the bytes that the process can still get under it.
type State struct {
	Free, Total int
	Owner       string // whose limit it is
}

func (s State) String() string {
	return fmt.Sprintf("%s allows %s, with %s left", s.Owner, numeric.ByteSize(s.Total), numeric.ByteSize(s.Free))
}

// A Shortage is the error of this package. Its text gives the sizes.
type Shortage string

func (s Shortage) Error() string { return "out of memory: " + string(s) }

// reserve is what stays free, so that a cell has time to stop and the next has room to run.
func (s State) reserve() int { return min(max(s.Total/10, 64<<20), s.Total/4, 1<<30) }

// A heap is what Go has taken from the system, and how much of its addresses are not in use.
type heap struct{ held, idle int }

func readHeap() heap {
	samples := []metrics.Sample{{Name: "/memory/classes/total:bytes"}, {Name: "/memory/classes/heap/released:bytes"}, {Name: "/memory/classes/heap/free:bytes"}}
	metrics.Read(samples)
	total, released, free := int(samples[0].Value.Uint64()), int(samples[1].Value.Uint64()), int(samples[2].Value.Uint64())
	return heap{total - released, released + free}
}

// survey returns the limit that is nearest, and the smallest of all.
func survey(h heap) (nearest State, least int) {
	nearest, least = State{unlimited, unlimited, "this machine"}, unlimited
	for _, s := range limits(h) {
		if least = min(least, s.Total); s.Free < nearest.Free {
			nearest = s
		}
	}
	nearest.Free = max(nearest.Free, 0)
	return nearest, least
}

func nearest() State {
	s, _ := survey(readHeap())
	return s
}

// Host returns the bytes that the process can still get, and the most that it could ever have.
func Host() (free, total int) {
	s, total := survey(readHeap())
	return max(s.Free-s.reserve(), 0), total
}

var shedders []func()

// OnShortage has shed called whenever memory is short, to let go of what is only good to have. Call it from an init function.
func OnShortage(shed func()) { shedders = append(shedders, shed) }

func collect() {
	for _, shed := range shedders {
		shed()
	}
	debug.FreeOSMemory()
}

// credit is what may be allocated before the system is asked again, which takes as long as writing a megabyte.
var credit atomic.Int64

// Ask returns an error that gives the sizes, unless there is room for so many bytes more. It collects garbage first if it must.
func Ask(bytes int) error {
	if bytes < Large || bytes < unlimited && credit.Add(-int64(bytes)) >= 0 {
		return nil
	}
	s := nearest()
	if s.room(bytes) < bytes {
		defer hold()()
		s = nearest()
	}
	for tries, quiet := 0, false; s.room(bytes) < bytes && !quiet && tries < mostFutile; tries++ {
		before := readTally().bytes
		collect()
		s, quiet = nearest(), readTally().bytes-before < Large
	}
	left := s.room(bytes) - bytes
	if credit.Store(int64(min(max(left, 0)/4, 256<<20))); left < 0 {
		return Shortage(fmt.Sprintf("%s wanted, and %v, of which %s must stay free", numeric.ByteSize(bytes), s, numeric.ByteSize(s.Free-s.room(bytes))))
	}
	return nil
}

// room returns what an allocation may take. A modest one may draw on the reserve, so that a full notebook can still be looked at and saved.
func (s State) room(bytes int) int {
	if bytes < s.reserve()/8 {
		return s.Free - s.reserve()/2
	}
	return s.Free - s.reserve()
}

// AskFor is [Ask] for count values of a size.
func AskFor(count int, size uintptr) error {
	return Ask(int(min(float64(count)*float64(size), unlimited)))
}
