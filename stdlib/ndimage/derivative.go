package ndimage

import (
	"github.com/gopherscope/gopherscope/gpu"
	"github.com/gopherscope/gopherscope/stdlib/internal/raw"
)

// Sobel returns the Sobel derivative along an axis: (-1, 0, 1) along it and (1, 2, 1) along every other, with the
// border Reflect. As in SciPy it is not scaled: a slope of 1 gives 8 in an image and 32 in a volume.
func Sobel(a *gpu.Array, axis int) *gpu.Array {
	checkReal("Sobel", a)
	weights := perAxis("Sobel", a, [][]float64{{1, 2, 1}})
	weights[axisOf(a, axis)] = []float64{-1, 0, 1}
	return Separable(a, Reflect, weights...)
}

// GaussianDerivative returns a derivative of [Gaussian], per voxel, of the given order along each axis: {0, 1} is the
// slope along the rows of a picture. An axis with an order wants a sigma of at least 0.125.
// It matches SciPy's gaussian_filter with order.
func GaussianDerivative(a *gpu.Array, order []int, sigma ...float64) *gpu.Array {
	return Separable(a, Reflect, gaussians("GaussianDerivative", a, order, sigma)...)
}

// GradientMagnitude returns the length of the gradient of [Gaussian], which is large at edges. An axis whose sigma is 0
// is left out, as for a stack of pictures. Otherwise it matches SciPy's gaussian_gradient_magnitude.
func GradientMagnitude(a *gpu.Array, sigma ...float64) *gpu.Array {
	sum := sumOverAxes("GradientMagnitude", a, 1, sigma, func(d *gpu.Array) *gpu.Array { return d.Mul(d) })
	return raw.Then(sum, sum.Sqrt()).Compute()
}

// GaussianLaplace returns the Laplacian of [Gaussian], which is most negative in bright blobs. An axis whose sigma is 0
// is left out. Otherwise it matches SciPy's gaussian_laplace.
func GaussianLaplace(a *gpu.Array, sigma ...float64) *gpu.Array {
	return sumOverAxes("GaussianLaplace", a, 2, sigma, raw.Share).Compute()
}

// sumOverAxes adds up a term of the Gaussian derivative of one order along each axis.
func sumOverAxes(name string, a *gpu.Array, order int, sigma []float64, term func(*gpu.Array) *gpu.Array) *gpu.Array {
	var temp raw.Scope
	defer temp.Free()
	in := temp.Keep(asFloat(name, a))
	sum := temp.Keep(a.Device().Zeros(in.DType(), a.Shape()...))
	for axis, s := range perAxis(name, a, sigma) {
		if s != 0 {
			orders := make([]int, len(a.Shape()))
			orders[axis] = order
			derivative := temp.Keep(Separable(in, Reflect, gaussians(name, a, orders, sigma)...))
			sum = temp.Keep(sum.Add(temp.Keep(term(derivative))))
		}
	}
	return raw.Share(sum)
}

// Laplace returns the sum over the axes of the second differences (1, -2, 1), with the border Reflect.
// It matches SciPy's laplace.
func Laplace(a *gpu.Array) *gpu.Array {
	var temp raw.Scope
	defer temp.Free()
	keep := temp.Keep
	in := keep(asFloat("Laplace", a))
	if a.Len() == 0 {
		return like(in)
	}
	sum := keep(a.Device().Zeros(in.DType(), a.Shape()...))
	for axis, n := range a.Shape() {
		widths := make([]int, len(a.Shape()))
		widths[axis] = 1
		padded := keep(in.Pad(Reflect, widths...))
		down, up := keep(keep(padded.Slice(axis, 0, n)).Sub(in)), keep(keep(padded.Slice(axis, 2, n+2)).Sub(in))
		sum = keep(sum.Add(keep(down.Add(up))))
	}
	return raw.Share(sum.Compute())
}
