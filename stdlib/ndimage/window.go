package ndimage

import (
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
	checkReal("Median", a)
	n, f := extentOf("Median", a.Shape()), footprintOf("Median", a, footprint, 1)
	return inType(a, exactFloat(a), a.Shape(), func(out, in *gpu.Array) { kernelsFor(a).windowMedian(out, in, n, f) })
}

// Erode returns the least value of a under a footprint, as for [Median]. It shrinks a mask, but not from the array's faces.
func Erode(a, footprint *gpu.Array) *gpu.Array { return extreme("Erode", a, footprint, false) }

// Dilate returns the greatest value of a under the reversed footprint, as for [Median]. It grows a mask.
// Dilating what was eroded removes specks; eroding what was dilated fills gaps.
func Dilate(a, footprint *gpu.Array) *gpu.Array { return extreme("Dilate", a, footprint, true) }

func extreme(name string, a, mask *gpu.Array, greatest bool) *gpu.Array {
	checkReal(name, a)
	t, sign := exactFloat(a), 1
	if a.DType() == gpu.Uint8 {
		t = gpu.Uint8
	}
	if greatest {
		sign = -1
	}
	n, f := extentOf(name, a.Shape()), footprintOf(name, a, mask, sign)
	return inType(a, t, a.Shape(), func(out, in *gpu.Array) { kernelsFor(a).windowExtreme(out, in, n, f, greatest) })
}
