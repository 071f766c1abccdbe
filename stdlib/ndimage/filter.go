package ndimage

import (
	"math"
	"slices"

	"github.com/gopherscope/gopherscope/gpu"
	"github.com/gopherscope/gopherscope/stdlib/internal/raw"
)

// Separable returns a filtered along each axis with that axis's weights; nil leaves an axis alone.
// It correlates: with n weights, out[i] is the sum of weights[k] * a[i+k-n/2].
func Separable(a *gpu.Array, border Border, weights ...[]float64) *gpu.Array {
	if border < Reflect || border > Zero {
		raw.Failf("ndimage: %d is not a Border", border)
	}
	weights = perAxis("Separable", a, weights)
	out := asFloat("Separable", a)
	for axis, w := range slices.Backward(weights) {
		if len(w) == 0 || a.Len() == 0 {
			continue
		}
		in := out
		out = like(in)
		kernelsFor(a).correlate(out, in, w, border, linesOf(a.Shape(), axis))
		in.Free()
	}
	return out
}

const largestSigma = 1e5

// Gaussian returns a blurred by a Gaussian with the given standard deviation along each axis, cut off at four of them,
// with the border Reflect. A sigma of 0 leaves an axis alone. It matches SciPy's gaussian_filter.
func Gaussian(a *gpu.Array, sigma ...float64) *gpu.Array {
	checkReal("Gaussian", a)
	var weights [][]float64
	for _, s := range perAxis("Gaussian", a, sigma) {
		if !(s >= 0 && s <= largestSigma) {
			raw.Failf("ndimage: Gaussian wants a sigma from 0 to %g, have %g", largestSigma, s)
		}
		weights = append(weights, bell(int(4*s+0.5), func(x float64) float64 { return math.Exp(-x * x / (2 * s * s)) }))
	}
	return Separable(a, Reflect, weights...)
}

// bell returns f from -radius to radius, scaled to sum to 1, or nil for radius 0.
func bell(radius int, f func(x float64) float64) []float64 {
	if radius == 0 {
		return nil
	}
	weights, sum := make([]float64, 2*radius+1), 0.0
	for k := range weights {
		weights[k] = f(float64(k - radius))
		sum += weights[k]
	}
	for k := range weights {
		weights[k] /= sum
	}
	return weights
}

// Sobel returns the Sobel derivative along an axis: (-1, 0, 1) along it and (1, 2, 1) along every other, with the
// border Reflect. As in SciPy it is not scaled: a slope of 1 gives 8 in an image and 32 in a volume.
func Sobel(a *gpu.Array, axis int) *gpu.Array {
	checkReal("Sobel", a)
	weights := perAxis("Sobel", a, [][]float64{{1, 2, 1}})
	if axis < -len(weights) || axis >= len(weights) {
		raw.Failf("ndimage: shape %v has no axis %d", a.Shape(), axis)
	}
	weights[(axis+len(weights))%len(weights)] = []float64{-1, 0, 1}
	return Separable(a, Reflect, weights...)
}

// SplineCoefficients returns the coefficients of the cubic B-spline that passes through the samples, with the border
// Mirror. It matches SciPy's spline_filter with order 3 and mode "mirror".
func SplineCoefficients(a *gpu.Array) *gpu.Array {
	checkReal("SplineCoefficients", a)
	// The exact inverse of (1, 4, 1)/6 falls by 0.268 a sample, and is below the type's rounding at this radius.
	radius := 13
	if a.DType() == gpu.Float64 {
		radius = 28
	}
	return Separable(a, Mirror, bell(radius, func(x float64) float64 { return math.Pow(math.Sqrt(3)-2, math.Abs(x)) }))
}
