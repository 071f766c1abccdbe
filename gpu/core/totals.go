package core

import (
	"github.com/gopherscope/gopherscope/compiler/ir"
	"github.com/gopherscope/gopherscope/cuda"
	"github.com/gopherscope/gopherscope/cuda/launch"
	"github.com/gopherscope/gopherscope/internal/numeric"
	"github.com/gopherscope/gopherscope/internal/parallel"
)

// Totals returns, for each of n places, the sum of the values that go there: int64 of int64, and float64 of floats.
// places are int64, and lie below n.
func Totals(places, values *Array, n int) *Array {
	h, t := values.header, Type(ir.Float64)
	if h.Type == int64Type {
		t = int64Type
	}
	at, from := places.Block(), values.Block()
	sums := h.Device.Zeros(t, []int{n})
	switch s := h.Device.stream; {
	case h.Len == 0:
	case s == nil && t == int64Type:
		addUp(elements[int64](sums), elements[int64](places), elements[int64](values))
	case s == nil && h.Type == t:
		addUp(elements[float64](sums), elements[int64](places), elements[float64](values))
	case s == nil:
		addUp(elements[float64](sums), elements[int64](places), elements[float32](values))
	case t == int64Type:
		launch.AddWhole(s, summingGrid(h.Len), sums.Block().Device, at.Device, from.Device, h.Len)
	default:
		digits := h.Device.Zeros(int64Type, []int{n, 3})
		defer digits.Free()
		launch.FindScales(s, summingGrid(h.Len), cuda.Type(h.Type), digits.Block().Device, at.Device, from.Device, h.Len)
		launch.AddDigits(s, summingGrid(h.Len), cuda.Type(h.Type), sums.Block().Device, digits.Block().Device, at.Device, from.Device, h.Len)
		launch.JoinDigits(s, eachItem(n), sums.Block().Device, digits.Block().Device, n)
	}
	return sums
}

// summingGrid gives each block enough elements to pay for its own sums.
func summingGrid(n int) cuda.Grid { return cuda.Blocks(n, max(n/1024, 1<<12)) }

// addUp adds in turn. Where there are few sums, runs of the values have sums of their own, which are added in turn.
func addUp[S, T numeric.Real](sums []S, places []int64, values []T) {
	run := max(1<<18, 16*len(sums))
	own := make([][]S, (len(values)+run-1)/run)
	parallel.For(len(values), run, func(lo, hi int) {
		to := sums
		if lo > 0 {
			to = make([]S, len(sums))
			own[lo/run] = to
		}
		for i, place := range places[lo:hi] {
			to[place] += S(values[lo+i])
		}
	})
	for _, part := range own {
		for i, sum := range part {
			sums[i] += sum
		}
	}
}
