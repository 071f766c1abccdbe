package brick

import (
	"math"

	"github.com/gopherscope/gopherscope/gpu"
	"github.com/gopherscope/gopherscope/gpu/core"
)

// Parts calls visit with arrays that together hold some values once.
type Parts func(visit func(*gpu.Array)) error

// Item returns the only element of an array, and frees it.
func Item(a *gpu.Array) float64 {
	defer a.Free()
	return a.Item()
}

// Range returns the least and the largest value, or NaN if there is a NaN.
func (each Parts) Range() (least, most float64, err error) {
	least, most = math.Inf(1), math.Inf(-1)
	err = each(func(a *gpu.Array) { least, most = min(least, Item(a.Min())), max(most, Item(a.Max())) })
	return least, most, err
}

// Histogram is that of gpu.Array.
func (each Parts) Histogram(bins int, low, high float64) (counts []int, err error) {
	err = each(func(a *gpu.Array) {
		part := a.Histogram(bins, low, high)
		defer part.Free()
		if counts == nil {
			counts = make([]int, bins)
		}
		for i, count := range part.Ints() {
			counts[i] += count
		}
	})
	return counts, err
}

// Percentiles is that of gpu.Array, for n values of type t, none of them NaN.
func (each Parts) Percentiles(t gpu.DType, n int, p ...float64) ([]float64, error) {
	return core.Percentiles(core.Type(t), n, p, func(visit func(*core.Array)) error {
		return each(func(a *gpu.Array) { visit((*core.Array)(a)) })
	})
}
