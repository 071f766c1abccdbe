package ndimage

import (
	"math"
	"slices"

	"github.com/gopherscope/gopherscope/gpu"
	"github.com/gopherscope/gopherscope/stdlib/internal/raw"
)

const largestFootprint = 1 << 20

// Box returns a footprint of ones with the given length along each axis, for [Median], [Erode] and [Dilate].
func Box(shape ...int) *gpu.Array { return gpu.Full(gpu.Uint8, 1, shape...) }

// Ball returns a footprint that is 1 within an ellipse or ellipsoid with the given radius along each axis:
// Ball(1, 1) is a pixel and its four neighbours, and Ball(2, 2, 2) a ball in a volume.
func Ball(radius ...float64) *gpu.Array {
	sum, size := gpu.Zeros(gpu.Float64), 1.0
	for axis, r := range radius {
		if size *= 2*math.Floor(r) + 1; !(r >= 0) || size > largestFootprint {
			raw.Failf("ndimage: Ball wants radii from 0 up that span at most %d voxels, have %v", largestFootprint, radius)
		}
		shape := slices.Repeat([]int{1}, len(radius))
		shape[axis] = 2*int(r) + 1
		sum = sum.Add(gpu.Arange(gpu.Float64, shape[axis]).Sub(int(r)).Div(max(r, 1)).Pow(2).Reshape(shape...))
	}
	const rim = 1 + 1e-12 // so that rounding drops no voxel that lies on it
	return sum.LessEqual(rim)
}

// A footprint is a list of offsets from a voxel.
type footprint struct {
	offsets [][3]int32
	reach   [3]int
}

// extentOf returns the planes, rows and columns of an array with up to three axes.
func extentOf(name string, shape []int) (n [3]int) {
	if len(shape) < 1 || len(shape) > 3 {
		raw.Failf("ndimage: %s wants one to three axes, have shape %v", name, shape)
	}
	n = [3]int{1, 1, 1}
	copy(n[3-len(shape):], shape)
	return n
}

func footprintOf(name string, a, mask *gpu.Array, sign int) (f footprint) {
	if len(mask.Shape()) > len(a.Shape()) || mask.Len() > largestFootprint {
		raw.Failf("ndimage: %s of shape %v wants a footprint with no more axes and at most %d voxels, have %v", name, a.Shape(), largestFootprint, mask.Shape())
	}
	n := extentOf(name, mask.Shape())
	for i, v := range mask.Float64s() {
		if v != 0 {
			z, y, x := i/n[2]/n[1]-n[0]/2, i/n[2]%n[1]-n[1]/2, i%n[2]-n[2]/2
			f.offsets = append(f.offsets, [3]int32{int32(sign * z), int32(sign * y), int32(sign * x)})
		}
	}
	if f.reach = [3]int{n[0] / 2, n[1] / 2, n[2] / 2}; f.offsets == nil {
		raw.Failf("ndimage: the footprint of %s is empty", name)
	}
	return f
}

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
	return out.As(a.DType())
}

// Median returns the median of a under a footprint centred on each voxel, such as Box(3, 3, 3), in the type of a.
// Of an even number of values it takes the upper middle one. The border is Reflect, and NaN spreads.
// A footprint with fewer axes than a lies along its last ones, so Box(3, 3) filters each plane of a volume.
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
