package parallel

import (
	"sync"
	"sync/atomic"
	"time"
)

// patience is how long a goroutine of a team spins before it sleeps or ends: about what it costs to wake a thread.
const patience = 100 * time.Microsecond

// A Team runs short loops one after another, as an iterative solver does. Its helpers stay awake between them, and
// end by themselves. The zero Team is ready, and is for one goroutine at a time.
type Team struct {
	latest  atomic.Pointer[round]
	helpers atomic.Int32
}

// A round is one loop of a team. It is over when its ranges are, so nobody waits for a helper that has yet to start.
type round struct {
	n, chunk, chunks int
	body             func(lo, hi int)
	next, finished   atomic.Int64
	unfinished       sync.WaitGroup
	failure          atomic.Pointer[any]
}

// For is [For] on the team.
func (t *Team) For(n, chunk int, body func(lo, hi int)) {
	chunk = max(chunk, 1)
	r := &round{n: n, chunk: chunk, chunks: (max(n, 0) + chunk - 1) / chunk, body: body}
	r.unfinished.Add(r.chunks)
	t.latest.Store(r)
	for range min(workers, r.chunks) - 1 - int(t.helpers.Load()) {
		t.helpers.Add(1)
		go t.help()
	}
	r.work()
	spin(func() bool { return int(r.finished.Load()) == r.chunks })
	r.unfinished.Wait()
	if failure := r.failure.Load(); failure != nil {
		panic(*failure)
	}
}

func (t *Team) help() {
	defer t.helpers.Add(-1)
	var last *round
	for spin(func() bool { return t.latest.Load() != last }) {
		last = t.latest.Load()
		last.work()
	}
}

// spin reports whether something comes true within patience.
func spin(done func() bool) bool {
	for start := time.Now(); !done(); {
		if time.Since(start) > patience {
			return false
		}
	}
	return true
}

func (r *round) work() {
	for i := int(r.next.Add(1)) - 1; i < r.chunks; i = int(r.next.Add(1)) - 1 {
		r.run(i)
	}
}

func (r *round) run(i int) {
	defer func() {
		if failure := recover(); failure != nil {
			r.failure.CompareAndSwap(nil, &failure)
		}
		r.unfinished.Done()
		r.finished.Add(1)
	}()
	r.body(i*r.chunk, min(r.n, (i+1)*r.chunk))
}
