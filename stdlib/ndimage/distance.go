package ndimage

import (
	"math"
	"slices"

	"github.com/gopherscope/gopherscope/gpu"
	"github.com/gopherscope/gopherscope/stdlib/internal/raw"
)

// DistanceOptions are the options of [Distance] and [NearestZero].
type DistanceOptions struct {
	Spacing []float64 // between voxels: one value, or one for each axis in the array's order; 1 by default
}

// Distance returns the exact Euclidean distance from each voxel to the nearest that is zero, as float64.
// If none is, that is infinity. Otherwise it matches SciPy's distance_transform_edt.
func Distance(mask *gpu.Array, options ...DistanceOptions) *gpu.Array {
	squares := squaredDistance("Distance", mask, raw.Options(options), nil)
	return raw.Then(squares, squares.Sqrt()).Compute()
}

// NearestZero returns for each voxel the indices of the nearest that is zero, as int32, or -1 if none is. The first axis
// of the result runs over the axes of the mask, as [Resample] wants it. Of several that are equally near, which is
// given may differ between devices, and from SciPy's distance_transform_edt with return_indices.
func NearestZero(mask *gpu.Array, options ...DistanceOptions) *gpu.Array {
	var temp raw.Scope
	defer temp.Free()
	keep, d, shape := temp.Keep, mask.Device(), mask.Shape()
	indices := make([]*gpu.Array, len(shape))
	keep(squaredDistance("NearestZero", mask, raw.Options(options), func(axis int, which *gpu.Array) {
		// The nearest zero to a voxel is what the axes before found for the place that this one chose.
		l := linesOf(shape, axis)
		indices[axis] = keep(raw.Share(which))
		if axis == len(shape)-1 || mask.Len() == 0 {
			return
		}
		lines := keep(keep(d.Arange(gpu.Int64, l.outer)).Mul(l.n * l.inner))
		starts := keep(keep(lines.Reshape(-1, 1, 1)).Add(keep(d.Arange(gpu.Int64, l.inner))))
		chosen := keep(keep(keep(which.Maximum(0)).As(gpu.Int64)).Reshape(l.outer, l.n, l.inner))
		from := keep(keep(keep(chosen.Mul(l.inner)).Add(starts)).Reshape(shape...))
		for later := axis + 1; later < len(shape); later++ {
			indices[later] = keep(keep(indices[later].Reshape(-1)).Take(0, from))
		}
	}))
	return gpu.Stack(0, indices...).Compute()
}

// squaredDistance takes the axes from the last, and shows to chose, if that is not nil, the index along each that it found nearest.
func squaredDistance(name string, mask *gpu.Array, o DistanceOptions, chose func(axis int, which *gpu.Array)) *gpu.Array {
	const widest = 1e100 // squares of distances stay finite
	checkReal(name, mask)
	if o.Spacing == nil {
		o.Spacing = []float64{1}
	}
	spacing := perAxis(name, mask, o.Spacing)
	if !(slices.Min(spacing) >= 1/widest && slices.Max(spacing) <= widest) {
		raw.Failf("ndimage: %s wants a spacing from %g to %g, have %v", name, 1/widest, widest, o.Spacing)
	}
	zero, none := mask.Equal(0), mask.Device().Full(gpu.Float64, math.Inf(1))
	defer raw.Free(zero, none)
	squares := gpu.Where(zero, 0, none).Compute()
	for axis, step := range slices.Backward(spacing) {
		if chose == nil && mask.Device() == gpu.CPU() && mask.Len() > 0 {
			cpuKernels{}.nearestAlong(squares, nil, squares, step, linesOf(mask.Shape(), axis))
			continue
		}
		next, which := like(squares), raw.Empty(mask.Device(), gpu.Int32, mask.Shape()...)
		if mask.Len() > 0 {
			kernelsFor(mask).nearestAlong(next, which, squares, step, linesOf(mask.Shape(), axis))
		}
		if squares = raw.Then(squares, next); chose != nil {
			chose(axis, which)
		}
		which.Free()
	}
	return squares
}
