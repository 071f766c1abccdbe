// Package parallel spreads a loop over all cores.
package parallel

import (
	"runtime"
	"sync"
	"sync/atomic"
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
	var (
		next    atomic.Int64
		failure atomic.Pointer[any]
		group   sync.WaitGroup
	)
	work := func(worker int) {
		defer func() {
			if r := recover(); r != nil {
				failure.CompareAndSwap(nil, &r)
			}
		}()
		for failure.Load() == nil {
			i := int(next.Add(1)) - 1
			if i >= chunks {
				return
			}
			body(worker, i*chunk, min(n, (i+1)*chunk))
		}
	}
	for worker := 1; worker < min(workers, chunks); worker++ {
		group.Go(func() { work(worker) })
	}
	work(0)
	group.Wait()
	if r := failure.Load(); r != nil {
		panic(*r)
	}
}
