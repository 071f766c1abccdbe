package ndimage

import (
	"math"
	"slices"

	"github.com/gopherscope/gopherscope/gpu"
	"github.com/gopherscope/gopherscope/stdlib/internal/plane"
	"github.com/gopherscope/gopherscope/stdlib/internal/raw"
)

// A Border says what lies beyond the ends of an axis.
type Border = gpu.Border

// The borders, shown for the samples a b c d. SciPy calls Replicate "nearest" and Zero "constant".
const (
	Reflect   = gpu.Reflect   // b a | a b c d | d c
	Mirror    = gpu.Mirror    // c b | a b c d | c b
	Replicate = gpu.Replicate // a a | a b c d | d d
	Wrap      = gpu.Wrap      // c d | a b c d | a b
	Zero      = gpu.Zero      // 0 0 | a b c d | 0 0
)

// kernels is what a device does for this package. The methods are named after the CUDA kernels, which say what each computes.
type kernels interface {
	correlate(out, in *gpu.Array, weights []float64, border Border, l lines)
	extremeAlong(out, in *gpu.Array, taps, before int, greatest bool, l lines)
	windowSum(out, in *gpu.Array, w window, weights []float64)
	windowExtreme(out, in *gpu.Array, w window, greatest bool)
	windowRank(out, in *gpu.Array, w window, rank int)
	sample(out, in *gpu.Array, n [3]int, p places, taps int)
	resize(out, in *gpu.Array, n [3]int, l lattice, taps int)
	nearestAlong(out, which, in *gpu.Array, spacing float64, l lines)
	binomial(out, in *gpu.Array, border Border, step int)
	rescale(out, in *gpu.Array, n [3]int, s *plane.Scaler)
	// components returns the size of each label but 0, for which it leaves a place.
	components(labels, mask *gpu.Array, n [3]int, reach int) []int

	// These are shortcuts, which return nil where they do not apply.
	correlateAtOnce(in *gpu.Array, weights [][]float64, border Border) *gpu.Array
	extremeAtOnce(in *gpu.Array, n [3]int, b box, greatest bool) *gpu.Array
	spreadBits(mask *gpu.Array, n [3]int, f footprint, greatest bool) *gpu.Array
}

func kernelsFor(a *gpu.Array) kernels {
	if s := raw.Stream(a.Device()); s != nil {
		return cudaKernels{s}
	}
	return cpuKernels{}
}

// lines views an array as (outer, n, inner) around one axis.
type lines struct{ outer, n, inner int }

func linesOf(shape []int, axis int) lines {
	l := lines{1, shape[axis], 1}
	for _, n := range shape[:axis] {
		l.outer *= n
	}
	for _, n := range shape[axis+1:] {
		l.inner *= n
	}
	return l
}

// longestAxis keeps positions, with their borders, within the kernels' 32 bits.
const longestAxis = math.MaxInt32 / 4

func checkReal(name string, a *gpu.Array) {
	if a.DType() >= gpu.Complex64 {
		raw.Failf("ndimage: %s wants real numbers, have %v; use Real, Imag or Abs", name, a.DType())
	}
	if shape := a.Shape(); len(shape) == 0 || slices.Max(shape) > longestAxis {
		raw.Failf("ndimage: %s wants at least one axis, and none longer than %d, have shape %v", name, longestAxis, shape)
	}
}

func checkBorder(border Border) {
	if border < Reflect || border > Zero {
		raw.Failf("ndimage: %d is not a Border", border)
	}
}

// axisOf resolves an axis that may count from the end.
func axisOf(a *gpu.Array, axis int) int {
	rank := len(a.Shape())
	if axis < -rank || axis >= rank {
		raw.Failf("ndimage: shape %v has no axis %d", a.Shape(), axis)
	}
	return (axis + rank) % rank
}

// asFloat returns the array in the type that filters work in. The caller frees it.
func asFloat(name string, a *gpu.Array) *gpu.Array {
	checkReal(name, a)
	return a.As(max(a.DType(), gpu.Float32))
}

// perAxis returns one of values for each axis of a.
func perAxis[T any](name string, a *gpu.Array, values []T) []T {
	rank := len(a.Shape())
	if len(values) == 1 {
		return slices.Repeat(values, rank)
	}
	if len(values) != rank {
		raw.Failf("ndimage: %s wants one value, or one for each axis of shape %v, have %d", name, a.Shape(), len(values))
	}
	return values
}

func like(a *gpu.Array) *gpu.Array { return raw.Empty(a.Device(), a.DType(), a.Shape()...) }
