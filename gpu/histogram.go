package gpu

import (
	"math"

	"github.com/gopherscope/gopherscope/gpu/core"
)

const maxBins = 1 << 24

// Histogram returns the int64 counts of all elements in equal bins from low to high. Each bin holds its lower edge,
// and the last holds high too. NaN and values outside are not counted. There are at most 2^24 bins.
func (a *Array) Histogram(bins int, low, high float64) *Array {
	needReal("Histogram", a.DType())
	if width := (high - low) * float64(bins); bins < 1 || bins > maxBins || !(width > 0) || math.IsInf(width, 0) {
		failf("Histogram wants 1 to %d bins over a finite range, have %d from %g to %g", maxBins, bins, low, high)
	}
	a.node()
	return (*Array)(a.core().Histogram(bins, low, high))
}

// Percentiles returns, for each p from 0 to 100, the value below which p percent of all elements lie, interpolated
// linearly between the two nearest. They are exact, and NaN if any element is NaN or there is none.
func (a *Array) Percentiles(p ...float64) []float64 {
	needReal("Percentiles", a.DType())
	n := a.Compute().Len()
	if n > 0 && !a.DType().isInteger() {
		top := a.Max()
		defer top.Free()
		if math.IsNaN(top.Item()) {
			n = 0
		}
	}
	out, err := core.Percentiles(a.header().Type, n, p, func(visit func(*core.Array)) error { visit(a.core()); return nil })
	if err != nil {
		fail(err)
	}
	return out
}
