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
	sync.Mutex
	perByte    float64 // of first touches, lately
	collection float64
	credit     float64 // collections may take half of the time that faults have, so futile ones cost little
}

var pages thrift

// collects reports whether to collect before touching so many new bytes.
func (t *thrift) collects(bytes int) bool {
	t.Lock()
	defer t.Unlock()
	return t.credit > 0 && t.perByte*float64(bytes) > t.collection
}

func (t *thrift) collected(took float64) {
	t.Lock()
	defer t.Unlock()
	t.collection, t.credit = took, t.credit-took
}

// grew records the faults of new bytes. One slow collection is forgotten in time, so that it does not rule out all later ones.
func (t *thrift) grew(bytes int, took float64) {
	const mostCredit = 0.1
	t.Lock()
	defer t.Unlock()
	t.perByte += (took/float64(bytes) - t.perByte) / 2
	t.collection, t.credit = 0.9*t.collection, min(t.credit+took/2, mostCredit)
}

// takePages returns memory from Go's heap, with arbitrary contents.
func takePages(bytes int) []byte {
	host := uncleared(bytes)
	if bytes < huge {
		return host
	}
	missing := untouched(host)
	if pages.collects(missing) {
		pages.collected(seconds(runtime.GC))
		host = uncleared(bytes)
		missing = untouched(host)
	}
	if wantHugePages(host); missing >= huge {
		pages.grew(missing, seconds(func() { touch(host) }))
	}
	return host
}

func seconds(f func()) float64 {
	start := time.Now()
	f()
	return time.Since(start).Seconds()
}

// uncleared uses a builder, the one way to get memory from Go's heap that is not cleared first, on a single core.
func uncleared(bytes int) []byte {
	var b strings.Builder
	b.Grow(bytes)
	b.WriteByte(0)
	return unsafe.Slice(unsafe.StringData(b.String()), bytes)
}

// touch faults memory in, each huge page on one core. In a pass several cores would meet in it, and each would clear it.
func touch(host []byte) {
	before := int(uintptr(unsafe.Pointer(&host[0])) % hugePage)
	parallel.For(before+len(host), hugePage, func(lo, hi int) {
		for i := max(lo, before); i < hi; i += os.Getpagesize() {
			host[i-before] = 0
		}
	})
}
