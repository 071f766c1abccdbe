package gpu

import (
	"math"
	"slices"

	"github.com/gopherscope/gopherscope/compiler/ir"
	"github.com/gopherscope/gopherscope/gpu/core"
)

// KeepAxes among the axes of a reduction leaves those in the result with a length of 1, so that it broadcasts against
// the array: a.Sub(a.Mean(1, gpu.KeepAxes)).
const KeepAxes = math.MinInt

// reduced hands out what a reduction makes of the array, and sees to KeepAxes.
func (a *Array) reduced(axes []int, reduce func(x node, axes []int) node) *Array {
	x := a.node()
	if !slices.Contains(axes, KeepAxes) {
		return hand(reduce(x, axes))
	}
	axes = slices.DeleteFunc(slices.Clone(axes), func(axis int) bool { return axis == KeepAxes })
	return hand(withAxes(reduce(x, axes), x, axes))
}

// withAxes returns a reduction of x with a length of 1 for each axis that went.
func withAxes(result, x node, axes []int) node {
	shape := slices.Clone(x.Shape)
	for axis := range shape {
		if len(axes) == 0 || slices.Contains(axes, axis) || slices.Contains(axes, axis-len(shape)) {
			shape[axis] = 1
		}
	}
	return core.Reshape(result, shape)
}

// sumType is the type of a sum of t.
func (t DType) sumType() DType {
	if t.isInteger() {
		return t.wide()
	}
	return t
}

// meanType is the type of a mean of t.
func (t DType) meanType() DType {
	if t.isInteger() {
		return Float64
	}
	return t
}

// Sum returns the sum over the given axes, or over all if there are none. Those axes are dropped from the shape,
// unless [KeepAxes] is among them.
// Integers give int64 (uint64 gives float64). Floats keep their type, but are added in float64.
// Like every reduction, it adds in a fixed order, so a rerun on the same kind of device gives the same bits.
func (a *Array) Sum(axes ...int) *Array {
	return a.reduced(axes, func(x node, axes []int) node { return over(x, axes).sum(a.DType().sumType(), false) })
}

// Product returns the product of real elements over the given axes, or over all, in the type of [Array.Sum].
func (a *Array) Product(axes ...int) *Array {
	needReal("Product", a.DType())
	return a.reduced(axes, func(x node, axes []int) node {
		return over(widened(x), axes).fold(ir.Product, a.DType().sumType(), false)
	})
}

// AnyAlong returns the mask of where some element along the given axes is not zero.
func (a *Array) AnyAlong(axes ...int) *Array {
	return a.reduced(axes, func(x node, axes []int) node {
		return over(as(binary(opNotEqual, x, 0), Int32), axes).fold(ir.Most, Uint8, false)
	})
}

// AllAlong returns the mask of where no element along the given axes is zero.
func (a *Array) AllAlong(axes ...int) *Array {
	return a.reduced(axes, func(x node, axes []int) node {
		return binary(opEqual, over(as(binary(opEqual, x, 0), Int32), axes).fold(ir.Most, Uint8, false), 0)
	})
}

// Mean returns the mean over the given axes, or over all. Integers give float64. The mean of nothing is NaN.
func (a *Array) Mean(axes ...int) *Array {
	return a.reduced(axes, func(x node, axes []int) node { return over(x, axes).sum(a.DType().meanType(), true) })
}

// Variance returns the mean of |a - mean|² over the given axes, or over all: it divides by n, not by n - 1.
// Integers give float64.
func (a *Array) Variance(axes ...int) *Array {
	return a.reduced(axes, func(x node, axes []int) node { return as(over(x, axes).variance(), a.DType().meanType().part()) })
}

// Std returns the square root of [Array.Variance].
func (a *Array) Std(axes ...int) *Array {
	return a.reduced(axes, func(x node, axes []int) node {
		return as(unary(opSqrt, over(x, axes).variance()), a.DType().meanType().part())
	})
}

// Norm returns the square root of the sum of |a|² over the given axes, or over all. Integers give float64.
func (a *Array) Norm(axes ...int) *Array {
	squares := unary(opSquare, as(a.node(), a.DType().inexact().wide()))
	return a.reduced(axes, func(_ node, axes []int) node {
		return as(unary(opSqrt, over(squares, axes).sum(Float64, false)), a.DType().meanType().part())
	})
}

// Dot returns the sum of a * b over the given axes, or over all. The shapes must be equal.
// It does not conjugate, and it is not a matrix product.
func (a *Array) Dot(b *Array, axes ...int) *Array {
	x, y := a.node(), b.node()
	sameDevice(x, y)
	if !slices.Equal(x.Shape, y.Shape) {
		failf("Dot wants equal shapes, have %v and %v", x.Shape, y.Shape)
	}
	t := widen(typeOf(x), typeOf(y))
	return a.reduced(axes, func(x node, axes []int) node {
		return over(opMul.apply(t.wide(), x.Shape, x, y), axes).sum(t.sumType(), false)
	})
}

// Min returns the smallest element over the given axes, or over all, in the array's own type. It is NaN if any is.
func (a *Array) Min(axes ...int) *Array {
	return a.reduced(axes, func(x node, axes []int) node { return extreme("Min", ir.Least, x, axes) })
}

// Max returns the largest element over the given axes, or over all, in the array's own type. It is NaN if any is.
func (a *Array) Max(axes ...int) *Array {
	return a.reduced(axes, func(x node, axes []int) node { return extreme("Max", ir.Most, x, axes) })
}

// ArgMin returns the int64 position of the first [Array.Min]. Over several axes, or all, it counts through them in row-major order.
func (a *Array) ArgMin(axes ...int) *Array {
	return a.reduced(axes, func(x node, axes []int) node { return extreme("ArgMin", ir.FirstLeast, x, axes) })
}

// ArgMax returns the int64 position of the first [Array.Max]. Over several axes, or all, it counts through them in row-major order.
func (a *Array) ArgMax(axes ...int) *Array {
	return a.reduced(axes, func(x node, axes []int) node { return extreme("ArgMax", ir.FirstMost, x, axes) })
}

// CumSum returns the running sums along an axis, in the type of [Array.Sum].
func (a *Array) CumSum(axis int) *Array {
	r := over(a.node(), []int{axis})
	t := a.DType().sumType().part()
	return hand(byParts(r.x, func(part node) node { return r.of(widened(part)).scan(t) }))
}
