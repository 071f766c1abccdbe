package parallel

import (
	"math/rand/v2"
	"testing"
	"time"
)

func TestATeamFinishesEachLoopBeforeTheNext(t *testing.T) {
	var team Team
	random := rand.New(rand.NewPCG(1, 2))
	for loop := range 2000 {
		visits := make([]int, random.IntN(300))
		team.For(len(visits), random.IntN(40), func(lo, hi int) {
			for i := lo; i < hi; i++ {
				visits[i]++
			}
		})
		for i, count := range visits {
			if count != 1 {
				t.Fatalf("loop %d visited index %d of %d %d times", loop, i, len(visits), count)
			}
		}
		if loop%100 == 0 {
			time.Sleep(2 * patience) // the helpers end, and others must start
		}
	}
}

func TestATeamRaisesAPanicInTheCaller(t *testing.T) {
	defer func() {
		if r := recover(); r != "range 7" {
			t.Errorf("recovered %v", r)
		}
	}()
	new(Team).For(20, 1, func(lo, _ int) {
		if lo == 7 {
			panic("range 7")
		}
	})
}
