package parallel

import (
	"math/rand/v2"
	"sync"
	"sync/atomic"
	"testing"
	"time"
)

// Several callers share the helpers, whose numbers must still differ within each loop.
func TestForVisitsEachIndexOnce(t *testing.T) {
	var callers sync.WaitGroup
	for caller := range 3 {
		callers.Go(func() {
			random := rand.New(rand.NewPCG(1, uint64(caller)))
			for loop := range 2000 {
				visits, busy := make([]int, random.IntN(300)), make([]atomic.Bool, Workers())
				ForWorker(len(visits), random.IntN(40), func(worker, lo, hi int) {
					if busy[worker].Swap(true) {
						t.Errorf("two goroutines are worker %d", worker)
					}
					For(hi-lo, 16, func(from, to int) {
						for i := from; i < to; i++ {
							visits[lo+i]++
						}
					})
					busy[worker].Store(false)
				})
				for i, count := range visits {
					if count != 1 {
						t.Errorf("loop %d visited index %d of %d %d times", loop, i, len(visits), count)
						return
					}
				}
				if loop%100 == 0 {
					time.Sleep(time.Duration(2 * patience)) // the helpers end, and others must start
				}
			}
		})
	}
	callers.Wait()
}

func TestPanicReachesTheCaller(t *testing.T) {
	defer func() {
		if r := recover(); r != "boom" {
			t.Errorf("recovered %v, want boom", r)
		}
	}()
	For(100, 1, func(lo, _ int) {
		if lo == 57 {
			panic("boom")
		}
	})
}
