package ndimage

import (
	"math"

	"github.com/gopherscope/gopherscope/gpu"
	"github.com/gopherscope/gopherscope/stdlib/internal/raw"
)

// exactFloat returns the float type that holds the values of a; for 64-bit integers, only up to 2^53.
func exactFloat(a *gpu.Array) gpu.DType {
	if a.DType().Size() <= 2 || a.DType() == gpu.Float32 {
		return gpu.Float32
	}
	return gpu.Float64
}

// pickingType returns the type in which the CPU and CUDA compare the values of a.
func pickingType(a *gpu.Array) gpu.DType {
	if a.DType() == gpu.Uint8 {
		return gpu.Uint8
	}
	return exactFloat(a)
}

// inType runs a kernel that picks among the values of a in type t, and returns them in the type of a.
func inType(a *gpu.Array, t gpu.DType, shape []int, kernel func(out, in *gpu.Array)) *gpu.Array {
	in, out := a.As(t), raw.Empty(a.Device(), t, shape...)
	defer in.Free()
	defer out.Free()
	if out.Len() > 0 {
		kernel(out, in)
	}
	return out.As(a.DType()).Compute()
}

// Median returns the median of a under a footprint centred on each voxel, such as Box(3, 3, 3), in the type of a.
// Of an even number of values it takes the upper middle one. The border is Reflect, and NaN spreads.
// A footprint with fewer axes than a lies along its last ones, so Box(3, 3) filters each plane of a volume.
// Box(3) and Ball(3), with a single size, take as many axes as a has.
func Median(a, footprint *gpu.Array) *gpu.Array {
	return ranked("Median", a, footprint, func(count int) int { return count / 2 })
}

// Rank returns the value that sorting those under a footprint would put at an index, as for [Median]: 0 is the least,
// and -1 the greatest. It matches SciPy's rank_filter.
func Rank(a, footprint *gpu.Array, rank int) *gpu.Array {
	return ranked("Rank", a, footprint, func(count int) int {
		if rank < -count || rank >= count {
			raw.Failf("ndimage: a footprint of %d voxels has no rank %d", count, rank)
		}
		return (rank + count) % count
	})
}

// Percentile is [Rank] at a percentage, from 0 to 100, of the footprint's voxels, rounded down. It does not interpolate.
// It matches SciPy's percentile_filter.
func Percentile(a, footprint *gpu.Array, percent float64) *gpu.Array {
	if !(percent >= 0 && percent <= 100) {
		raw.Failf("ndimage: Percentile wants 0 to 100, have %g", percent)
	}
	return ranked("Percentile", a, footprint, func(count int) int { return min(int(float64(count)*percent/100), count-1) })
}

func ranked(name string, a, mask *gpu.Array, rankAmong func(count int) int) *gpu.Array {
	checkReal(name, a)
	n, f := extentOf(name, a.Shape()), footprintOf(name, a, mask, 1)
	rank := rankAmong(len(f.offsets))
	if rank == 0 || rank == len(f.offsets)-1 {
		return extreme(name, a, mask, 1, rank > 0)
	}
	t := pickingType(a)
	if raw.Stream(a.Device()) != nil {
		t = exactFloat(a) // a register holds one value, whatever its size
	}
	var temp raw.Scope
	defer temp.Free()
	numbers := a
	var undefined *gpu.Array
	if a.DType() >= gpu.Float32 && temp.Keep(a.IsNaN()).Any() {
		undefined = temp.Keep(a.IsNaN())
		numbers = temp.Keep(gpu.Where(undefined, 0, a))
	}
	out := inType(numbers, t, a.Shape(), func(out, in *gpu.Array) {
		kernelsFor(a).windowRank(out, temp.Keep(f.pad(in, Reflect)), f.window(n), rank)
	})
	if undefined == nil {
		return out
	}
	return gpu.Where(temp.Keep(extreme(name, undefined, mask, 1, true)), math.NaN(), temp.Keep(out)).Compute()
}
