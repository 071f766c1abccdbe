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
	checkBorder(border)
	weights = perAxis("Separable", a, weights)
	out := asFloat("Separable", a)
	if all := kernelsFor(a).correlateAtOnce(out, weights, border); all != nil {
		return raw.Then(out, all)
	}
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

// FilterOptions are the options of [Correlate] and [Convolve].
type FilterOptions struct {
	Border Border // Reflect by default
}

// Correlate returns the weighted sum round each voxel: along each axis, with n weights, out[i] is the sum of
// weights[k] * a[i+k-n/2]. Weights with fewer axes than a lie along its last ones, and those that are 0 are skipped.
// The cost grows with their number: [Separable] and fft.Correlate are faster for many. It matches SciPy's correlate.
func Correlate(a, weights *gpu.Array, options ...FilterOptions) *gpu.Array {
	return weighted("Correlate", a, weights, 1, raw.Options(options).Border)
}

// Convolve is [Correlate] with the weights reversed, so a single bright voxel becomes a copy of them.
// It matches SciPy's convolve.
func Convolve(a, weights *gpu.Array, options ...FilterOptions) *gpu.Array {
	return weighted("Convolve", a, weights, -1, raw.Options(options).Border)
}

func weighted(name string, a, weights *gpu.Array, sign int, border Border) *gpu.Array {
	checkBorder(border)
	checkReal(name, weights)
	n, in := extentOf(name, a.Shape()), asFloat(name, a)
	defer in.Free()
	if len(weights.Shape()) > len(a.Shape()) || weights.Len() == 0 || weights.Len() > largestFootprint {
		raw.Failf("ndimage: %s wants 1 to %d weights in at most the array's %d axes, have %v", name, largestFootprint, len(a.Shape()), weights.Shape())
	}
	values := weights.Float64s()
	f := nonzeroOf(extentOf(name, weights.Shape()), values, sign)
	if len(f.offsets) == 0 || a.Len() == 0 {
		return raw.Zeros(a.Device(), in.DType(), a.Shape()...)
	}
	padded := f.pad(in, border)
	defer padded.Free()
	out := like(in)
	kernelsFor(a).windowSum(out, padded, f.window(n), slices.DeleteFunc(values, func(w float64) bool { return w == 0 }))
	return out
}

// Uniform returns the mean over a box round each voxel, of the given length along each axis, with the border Reflect.
// It matches SciPy's uniform_filter of floats.
func Uniform(a *gpu.Array, size ...int) *gpu.Array {
	checkReal("Uniform", a)
	weights := make([][]float64, len(a.Shape()))
	for axis, n := range perAxis("Uniform", a, size) {
		if n < 1 || n > largestFootprint {
			raw.Failf("ndimage: Uniform wants lengths from 1 to %d, have %v", largestFootprint, size)
		} else if n > 1 {
			weights[axis] = slices.Repeat([]float64{1 / float64(n)}, n)
		}
	}
	return Separable(a, Reflect, weights...)
}

const largestSigma = 1e5

// Gaussian returns a blurred by a Gaussian with the given standard deviation along each axis, cut off at four of them,
// with the border Reflect. A sigma of 0 leaves an axis alone. It matches SciPy's gaussian_filter.
func Gaussian(a *gpu.Array, sigma ...float64) *gpu.Array {
	return Separable(a, Reflect, gaussians("Gaussian", a, []int{0}, sigma)...)
}

// gaussians returns for each axis the weights of a Gaussian's derivative of some order.
func gaussians(name string, a *gpu.Array, order []int, sigma []float64) (weights [][]float64) {
	const highestOrder = 16
	checkReal(name, a)
	order = perAxis(name, a, order)
	for axis, s := range perAxis(name, a, sigma) {
		if !(s >= 0 && s <= largestSigma) {
			raw.Failf("ndimage: %s wants a sigma from 0 to %g, have %g", name, largestSigma, s)
		}
		if order[axis] < 0 || order[axis] > highestOrder {
			raw.Failf("ndimage: %s wants orders from 0 to %d, have %v", name, highestOrder, order)
		}
		w := bell(int(4*s+0.5), func(x float64) float64 { return math.Exp(-x * x / (2 * s * s)) })
		if w == nil && order[axis] > 0 {
			raw.Failf("ndimage: %s wants a sigma of at least 0.125 along an axis that it differentiates, have %g", name, s)
		}
		for k := range w {
			// A derivative is the bell times a Hermite polynomial, which has this recurrence.
			x, before, factor := float64(k-len(w)/2), 0.0, 1.0
			for n := range order[axis] {
				before, factor = factor, (x*factor-float64(n)*before)/(s*s)
			}
			w[k] *= factor
		}
		weights = append(weights, w)
	}
	return weights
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
