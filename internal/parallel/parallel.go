// Package parallel spreads a loop over all cores.
//
// While loops follow each other closely, as an iterative solver's do, their helpers stay awake between them.
package parallel

import (
	"runtime"
	"sync"
	"sync/atomic"
	"time"

	"golang.org/x/sys/cpu"
)

// For calls body(lo, hi) for consecutive ranges of at most chunk indices that cover [0, n), and waits for them.
// The ranges do not depend on the number of cores. A panic in body is raised again in the caller.
func For(n, chunk int, body func(lo, hi int)) {
	ForWorker(n, chunk, func(_, lo, hi int) { body(lo, hi) })
}

// Workers returns the most goroutines that ForWorker uses.
func Workers() int { return workers }

var workers = runtime.GOMAXPROCS(0)

// ForWorker is For with the number of the goroutine, below [Workers], so that each can keep its own scratch.
func ForWorker(n, chunk int, body func(worker, lo, hi int)) {
	chunk = max(chunk, 1)
	chunks := (n + chunk - 1) / chunk
	if min(workers, chunks) <= 1 {
		for lo := 0; lo < n; lo += chunk {
			body(0, lo, min(n, lo+chunk))
		}
		return
	}
	l := &loop{n: n, chunk: chunk, chunks: chunks, body: body, hurried: now()-lastEnd.Load() < patience}
	l.unfinished.Add(chunks)
	for worker := 1; worker < min(workers, chunks); worker++ {
		if !seats[worker].CompareAndSwap(awake, l) {
			go help(worker, l)
		}
	}
	l.work(0)
	if l.hurried {
		spin(func() bool { return int(l.finished.Load()) == chunks })
	}
	l.unfinished.Wait()
	l.body = nil // a helper that stays awake must not keep its arrays from the collector
	lastEnd.Store(now())
	if failure := l.failure.Load(); failure != nil {
		panic(*failure)
	}
}

// A loop is over when its ranges are, so nobody waits for a helper that has yet to start.
type loop struct {
	n, chunk, chunks int
	body             func(worker, lo, hi int)
	hurried          bool // it began soon after another ended
	next, finished   atomic.Int64
	unfinished       sync.WaitGroup
	failure          atomic.Pointer[any]
}

// A seat is where a helper waits between loops. It holds nil, or awake, or the loop that its helper has been given.
type seat struct {
	atomic.Pointer[loop]
	_ cpu.CacheLinePad
}

// patience is how long a goroutine spins before it sleeps or ends: about what it costs to wake a thread.
const patience = int64(100 * time.Microsecond)

var (
	seats   = make([]seat, workers)
	awake   = new(loop)
	began   = time.Now()
	lastEnd atomic.Int64
)

func now() int64 { return int64(time.Since(began)) }

func spin(done func() bool) {
	for start := now(); now()-start < patience; {
		if done() {
			return
		}
	}
}

func help(worker int, l *loop) {
	for s := &seats[worker]; l != awake && l.work(worker); l = s.Swap(nil) {
		spin(func() bool { return s.Load() != awake })
	}
}

// work takes ranges until none is left, and reports whether the worker has sat down for the next loop. It sits down
// before its ranges count as finished, so that the next loop finds it.
func (l *loop) work(worker int) (seated bool) {
	taken := 0
	defer func() {
		if failure := recover(); failure != nil {
			l.failure.CompareAndSwap(nil, &failure)
			taken += max(l.chunks-int(l.next.Swap(int64(l.chunks))), 0)
		}
		if taken > 0 { // a helper that came too late must not touch a WaitGroup that is being released
			l.unfinished.Add(-taken)
			l.finished.Add(int64(taken))
		}
	}()
	for i := int(l.next.Add(1)) - 1; i < l.chunks; i = int(l.next.Add(1)) - 1 {
		taken++
		l.body(worker, i*l.chunk, min(l.n, (i+1)*l.chunk))
	}
	return worker > 0 && l.hurried && seats[worker].CompareAndSwap(nil, awake)
}
