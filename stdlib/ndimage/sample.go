package ndimage

import (
	"math"
	"slices"

	"github.com/gopherscope/gopherscope/gpu"
	"github.com/gopherscope/gopherscope/stdlib/internal/raw"
)

// An Interpolation is a way to find values between voxels.
type Interpolation int

const (
	// Linear blends the two nearest voxels along each axis.
	Linear Interpolation = iota
	// Nearest takes the nearest voxel and keeps the element type, so it is the one for labels.
	Nearest
	// Cubic follows the cubic B-spline through the voxels. It is the sharpest, and can overshoot.
	Cubic
)

// Resize returns a with another number of voxels along each axis, over the same box: the outer edges stay, not the
// outer centres. The border is Mirror. It does not smooth, so before shrinking much, use [Gaussian].
// It matches SciPy's zoom with grid_mode.
func Resize(a *gpu.Array, how Interpolation, shape ...int) *gpu.Array {
	if len(shape) != len(a.Shape()) || len(shape) > 0 && slices.Max(shape) > longestAxis {
		raw.Failf("ndimage: cannot resize shape %v to %v", a.Shape(), shape)
	}
	n, to := extentOf("Resize", a.Shape()), extentOf("Resize", shape)
	return interpolated("Resize", a, how, shape, func(out, in *gpu.Array, taps int) { kernelsFor(a).resize(out, in, n, overBox(n, to), taps) })
}

// Resample returns the values of a at any positions, which warps, rotates or cuts it. The first axis of positions
// runs over the axes of a, and the others give the result's shape: positions[0] holds the planes of a volume.
// Positions are in voxels, and those outside give 0. It matches SciPy's map_coordinates, except that a position
// which rounding has put outside, by up to a millionth of the longest axis, is on the edge.
func Resample(a *gpu.Array, how Interpolation, positions *gpu.Array) *gpu.Array {
	shape := positions.Shape()
	if len(shape) == 0 || shape[0] != len(a.Shape()) || positions.Len() > shape[0]*longestAxis {
		raw.Failf("ndimage: Resample of shape %v wants at most %d positions, of shape (%d, ...); have %v", a.Shape(), longestAxis, len(a.Shape()), shape)
	}
	if positions.Device() != a.Device() {
		raw.Failf("ndimage: the array is on %v and the positions on %v; move one with To", a.Device(), positions.Device())
	}
	positions = positions.As(gpu.Float64)
	defer positions.Free()
	return sample("Resample", a, how, shape[1:], places{positions: positions, shape: [3]int{1, 1, positions.Len() / max(shape[0], 1)}})
}

// places are where the voxels of a result lie: at listed positions, or else where three rows of four take (z, y, x, 1).
type places struct {
	shape     [3]int
	positions *gpu.Array
	affine    [12]float64
}

// slack returns how far outside a position may lie and be on the edge: some roundings of a float32 as large as the array.
func slack(n [3]int) float64 { return min(1e-6*float64(slices.Max(n[:])), 0.01) }

// A lattice puts voxel i of a result at (i + shift) * step - shift. Its border is Mirror, or else Replicate.
type lattice struct {
	shape     [3]int
	step      [3]float64
	shift     float64
	replicate bool
}

// overBox returns the lattice of a shape that covers the same box as n voxels.
func overBox(n, shape [3]int) lattice {
	l := lattice{shape: shape, shift: 0.5}
	for a := range n {
		l.step[a] = float64(n[a]) / float64(shape[a])
	}
	return l
}

func sample(name string, a *gpu.Array, how Interpolation, shape []int, p places) *gpu.Array {
	n := extentOf(name, a.Shape())
	return interpolated(name, a, how, shape, func(out, in *gpu.Array, taps int) { kernelsFor(a).sample(out, in, n, p, taps) })
}

// interpolated gives a kernel what it interpolates, and the number of samples that it draws on along each axis.
func interpolated(name string, a *gpu.Array, how Interpolation, shape []int, kernel func(out, in *gpu.Array, taps int)) *gpu.Array {
	checkReal(name, a)
	if a.Len() == 0 {
		raw.Failf("ndimage: %s has nothing to sample in shape %v", name, a.Shape())
	}
	var in *gpu.Array
	taps := 2
	switch how {
	case Nearest:
		return inType(a, exactFloat(a), shape, func(out, in *gpu.Array) { kernel(out, in, 1) })
	case Linear:
		in = asFloat(name, a)
	case Cubic:
		in, taps = SplineCoefficients(a), 4
	default:
		raw.Failf("ndimage: %d is not an Interpolation", how)
	}
	defer in.Free()
	return inType(in, in.DType(), shape, func(out, in *gpu.Array) { kernel(out, in, taps) })
}

// Pyramid returns a and ever smaller copies of it, so many in all. Each is the last one smoothed by (1, 4, 6, 4, 1)/16
// along every axis, with the border Mirror, of which every second voxel is kept from the first.
func Pyramid(a *gpu.Array, levels int) []*gpu.Array {
	first := asFloat("Pyramid", a)
	if len(a.Shape()) == 2 && first.DType() == gpu.Float32 && a.Len() > 0 && a.Len() <= math.MaxInt32 {
		return pyramid(first, levels, func(level *gpu.Array) *gpu.Array { return Binomial(level, Mirror, 2) })
	}
	return pyramid(first, levels, func(level *gpu.Array) *gpu.Array {
		level = raw.Share(level)
		for axis, n := range level.Shape() {
			weights := make([][]float64, len(a.Shape()))
			weights[axis] = []float64{1. / 16, 4. / 16, 6. / 16, 4. / 16, 1. / 16}
			level = raw.Then(level, Separable(level, Mirror, weights...))
			level = raw.Then(level, level.SliceStep(axis, 0, n, 2))
		}
		return level.Compute()
	})
}

const mostLevels = 32

func pyramid(first *gpu.Array, levels int, halve func(*gpu.Array) *gpu.Array) []*gpu.Array {
	if levels < 1 || levels > mostLevels {
		raw.Failf("ndimage: a pyramid wants 1 to %d levels, have %d", mostLevels, levels)
	}
	all := []*gpu.Array{first.Compute()}
	for len(all) < levels {
		all = append(all, halve(all[len(all)-1]))
	}
	return all
}
