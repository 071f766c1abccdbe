package gpu

import (
	"github.com/gopherscope/gopherscope/compiler/ir"
	"github.com/gopherscope/gopherscope/gpu/core"
)

// AddAt returns the array with values added to the elements that an index selects, as in [Array.With], in the type of
// their sum. Where indices repeat, all their values are added. Floats are added in float64 or better, and a rerun on the
// same kind of device gives the same bits.
func (a *Array) AddAt(values any, index ...any) *Array {
	x := indexOf(a, index)
	defer x.Free()
	r, given := x.region(), operandOf(values)
	t := resultType(operandOf(a), given)
	v := as(given.on(x.Device, t), t)
	sameDevice(a.node(), v)
	v = fitted(v, r.shape)
	if countElements(r.shape) == 0 {
		return a.As(t)
	}
	return hand(as(binary(opAdd, a, core.Reshape(x.totals(x.places(r), stretched(v, r.shape), a.Len()), a.Shape())), t))
}

// totals returns, for each of n places, the sum of the values that go there, in the widest type of their kind.
func (h *held) totals(places, values node, n int) node {
	at := h.Keep(hand(as(places, Int64)))
	return byParts(h.keep(values), func(part node) node {
		if typeOf(part) != Float32 {
			part = widened(part)
		}
		return h.Keep((*Array)(core.Totals(at.core(), h.Keep(hand(part)).core(), n))).node()
	})
}

// BinCount returns the int64 number of elements that are 0, 1, 2 and so on up to the largest, in at least so many bins.
// The elements are integers, and none is negative.
func (a *Array) BinCount(least int) *Array {
	bins := a.bins(least)
	if bins > 0 && bins <= maxBins {
		return a.Histogram(bins, -0.5, float64(bins)-0.5)
	}
	var h held
	defer h.Free()
	return hand(h.totals(a.node(), full(a.node().Device, Int64, 1, a.Shape()), bins))
}

// BinSum is [Array.BinCount] that adds up weights, which broadcast, in the type of their [Array.Sum]. So
// labels.BinSum(image, 0) has the sum of each label's voxels.
func (a *Array) BinSum(weights *Array, least int) *Array {
	var h held
	defer h.Free()
	bins, w := a.bins(least), h.Keep(weights.BroadcastTo(a.Shape()...)).node()
	sameDevice(a.node(), w)
	return hand(as(h.totals(a.node(), w, bins), typeOf(w).sumType()))
}

func (a *Array) bins(least int) int {
	if !a.DType().isInteger() || least < 0 {
		failf("bins are counted for integers, and at least 0 of them; have %v and %d", a.DType(), least)
	} else if a.Compute().Len() == 0 {
		return least
	}
	low, high := hand(extreme("Min", ir.Least, a.node(), nil)), hand(extreme("Max", ir.Most, a.node(), nil))
	defer low.Free()
	defer high.Free()
	if Compute(low, high); low.Item() < 0 {
		failf("bins are counted from 0, have the element %v", low)
	}
	return max(least, int(min(high.Item(), 1<<62))+1)
}
