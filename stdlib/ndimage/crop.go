package ndimage

import (
	"slices"

	"github.com/gopherscope/gopherscope/gpu"
	"github.com/gopherscope/gopherscope/stdlib/internal/raw"
)

// Bounds returns the smallest box round the voxels that are not zero: along each axis its first index, and the one
// after its last. If there are none, both are zeros.
func Bounds(mask *gpu.Array) (from, to []int) {
	checkReal("Bounds", mask)
	rank := len(mask.Shape())
	from, to = make([]int, rank), make([]int, rank)
	if mask.Len() == 0 {
		return from, to
	}
	var temp raw.Scope
	defer temp.Free()
	rest := temp.Keep(mask.NotEqual(0))
	for axis, n := range mask.Shape() {
		rest = temp.Keep(rest.Reshape(n, -1))
		seen := temp.Keep(rest.Max(1)).Ints()
		if from[axis] = slices.Index(seen, 1); from[axis] < 0 {
			return make([]int, rank), to
		}
		slices.Reverse(seen)
		to[axis], rest = n-slices.Index(seen, 1), temp.Keep(rest.Max(0))
	}
	return from, to
}

// CropOptions are the options of [Crop].
type CropOptions struct {
	Margin int // voxels to keep on every side, as far as the array goes
}

// Crop returns the part of a within the [Bounds] of a mask, which has its shape, or that of its first axes, as for a
// colour picture. A mask of zeros gives an array with no elements.
func Crop(a, mask *gpu.Array, options ...CropOptions) *gpu.Array {
	shape, margin := mask.Shape(), raw.Options(options).Margin
	if len(shape) > len(a.Shape()) || !slices.Equal(shape, a.Shape()[:len(shape)]) || margin < 0 {
		raw.Failf("ndimage: Crop of shape %v wants a mask of that shape or its start, and a margin from 0 up; have %v and %d", a.Shape(), shape, margin)
	}
	from, to := Bounds(mask)
	if to[0] == 0 {
		margin = 0
	}
	out := raw.Share(a)
	for axis, n := range shape {
		out = raw.Then(out, out.Slice(axis, max(from[axis]-margin, 0), to[axis]+min(margin, n-to[axis])))
	}
	return out.Compute()
}
