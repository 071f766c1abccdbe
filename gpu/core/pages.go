package core

import (
	"os"
	"runtime"
	"strings"
	"sync"
	"time"
	"unsafe"

	"github.com/gopherscope/gopherscope/internal/parallel"
)

// This file finds the pages of large host blocks. Go lets its heap double before it collects, and on a virtual machine the
// first touch of a page can take ten times as long as a pass over it. There it pays to collect old results instead.

// From the size huge up, faulting pages in takes longer than most passes do.
const hugePage, huge = 2 << 20, 4 << 20

// A thrift weighs a collection against the faults that it may save. Its times are in seconds.
type thrift struct {
	perByte    float64 // of first touches, with all cores at work
	collection float64
	credit     float64 // collections may take half of the time that faults have, so futile ones cost little
}

// collects reports whether to collect before touching so many new bytes.
func (t *thrift) collects(bytes int) bool {
	return t.credit > 0 && t.perByte*float64(bytes) > 2*t.collection
}

func (t *thrift) collected(took float64) { t.collection, t.credit = took, t.credit-took }

// grew records new bytes. One slow collection is forgotten in time, so that it does not rule out all later ones.
func (t *thrift) grew(bytes int) {
	const mostCredit = 0.1
	t.collection, t.credit = 0.9*t.collection, min(t.credit+t.perByte*float64(bytes)/2, mostCredit)
}

var pages struct {
	sync.Mutex
	thrift
}

// takePages returns memory from Go's heap, with arbitrary contents.
func takePages(bytes int) []byte {
	if bytes < huge {
		return uncleared(bytes)
	}
	pages.Lock()
	defer pages.Unlock()
	host := uncleared(bytes)
	missing := untouched(host)
	if pages.collects(missing) {
		start := time.Now()
		runtime.GC()
		pages.collected(time.Since(start).Seconds())
		host = uncleared(bytes)
		missing = untouched(host)
	}
	if wantHugePages(host); missing >= huge {
		if perByte, ok := timeFaults(host); ok {
			pages.perByte += (perByte/float64(parallel.Workers()) - pages.perByte) / 2
		}
		pages.grew(missing)
	}
	return host
}

// uncleared uses a builder, the one way to get memory from Go's heap that is not cleared first, on a single core.
func uncleared(bytes int) []byte {
	var b strings.Builder
	b.Grow(bytes)
	b.WriteByte(0)
	return unsafe.Slice(unsafe.StringData(b.String()), bytes)
}

// timeFaults touches the last whole huge page of a block, if that is new, and returns the seconds for each byte.
func timeFaults(host []byte) (perByte float64, ok bool) {
	end := len(host) - int((uintptr(unsafe.Pointer(&host[0]))+uintptr(len(host)))%hugePage)
	sample := host[end-hugePage : end]
	if untouched(sample) < hugePage {
		return 0, false
	}
	start := time.Now()
	for i := 0; i < hugePage; i += os.Getpagesize() {
		sample[i] = 0
	}
	return time.Since(start).Seconds() / hugePage, true
}
