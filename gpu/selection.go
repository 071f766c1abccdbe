package gpu

import (
	"math"
	"slices"

	"github.com/gopherscope/gopherscope/compiler/ir"
	"github.com/gopherscope/gopherscope/gpu/core"
)

// A Selection is some of an array's elements, whose statistics are taken where they lie, over the given axes or over all.
// The others count for nothing, even if they are NaN. Each result has the type that the array's own method gives.
type Selection struct {
	values, mask *Array // with no mask, all that are not NaN
}

// Among returns the elements that [Array.Get] would, for their statistics. With a mask of the array's shape they are not
// copied out, and a mean takes one pass. In a cell, a[mask].Mean() is a.Among(mask).Mean().
func (a *Array) Among(index *Array) Selection {
	if index.DType() == Uint8 && slices.Equal(index.header().Shape, a.header().Shape) {
		return Selection{a, index}
	}
	return Selection{a.Get(index), a.Device().Full(Uint8, 1)}
}

// SkipNaN returns the elements that are not NaN, for their statistics: a.SkipNaN().Mean(0) is NumPy's nanmean.
func (a *Array) SkipNaN() Selection { return Selection{values: a} }

// reduced is that of the array, for a reduction that also takes a mask of its shape.
func (s Selection) reduced(axes []int, reduce func(x, mask node, axes []int) node) *Array {
	return s.values.reduced(axes, func(x node, axes []int) node {
		if s.mask == nil {
			return reduce(x, binary(opEqual, x, x), axes)
		}
		return reduce(x, stretched(s.mask.node(), x.Shape), axes)
	})
}

// Count returns the int64 number of the elements.
func (s Selection) Count(axes ...int) *Array {
	return s.reduced(axes, func(_, mask node, axes []int) node { return ones(mask, axes...) })
}

// Sum returns the sum of the elements.
func (s Selection) Sum(axes ...int) *Array {
	return s.reduced(axes, func(x, mask node, axes []int) node {
		return over(where(mask, x, 0), axes).sum(typeOf(x).sumType(), false)
	})
}

// meanWithin returns the mean within a mask, as a float64 or a complex128.
func meanWithin(x, mask node, axes []int) node {
	return binary(opDiv, over(where(mask, x, 0), axes).sum(typeOf(x).inexact().wide(), false), ones(mask, axes...))
}

// Mean returns the mean of the elements, or NaN where there are none.
func (s Selection) Mean(axes ...int) *Array {
	return s.reduced(axes, func(x, mask node, axes []int) node { return as(meanWithin(x, mask, axes), typeOf(x).meanType()) })
}

func varianceWithin(x, mask node, axes []int) node {
	mean := withAxes(meanWithin(x, mask, axes), x, axes)
	return meanWithin(unary(opSquare, binary(opSub, as(x, typeOf(mean)), mean)), mask, axes)
}

// Variance returns the mean of |a - mean|² over the elements.
func (s Selection) Variance(axes ...int) *Array {
	return s.reduced(axes, func(x, mask node, axes []int) node {
		return as(varianceWithin(x, mask, axes), typeOf(x).meanType().part())
	})
}

// Std returns the square root of [Selection.Variance].
func (s Selection) Std(axes ...int) *Array {
	return s.reduced(axes, func(x, mask node, axes []int) node {
		return as(unary(opSqrt, varianceWithin(x, mask, axes)), typeOf(x).meanType().part())
	})
}

// Min returns the smallest of the elements. Where there are none it panics, or after [Array.SkipNaN] gives NaN.
func (s Selection) Min(axes ...int) *Array { return s.extreme("Min", ir.Least, axes) }

// Max returns the largest of the elements. Where there are none it panics, or after [Array.SkipNaN] gives NaN.
func (s Selection) Max(axes ...int) *Array { return s.extreme("Max", ir.Most, axes) }

func (s Selection) extreme(name string, f ir.Fold, axes []int) *Array {
	var filled node
	result := s.reduced(axes, func(x, mask node, axes []int) node {
		needReal(name, typeOf(x))
		best := extreme(name, f, where(mask, x, x.Device.Scalar(x.Type, [2]uint64{f.Identity(x.Type.Part())})), axes)
		if filled = ones(mask, axes...); s.mask == nil && !typeOf(x).isInteger() {
			return where(filled, best, math.NaN())
		}
		return best
	})
	if s.mask == nil {
		return result
	}
	counts := hand(filled)
	defer counts.Free()
	if Compute(result, counts); !counts.All() {
		result.Free()
		failf("%s of no elements: the mask is empty", name)
	}
	return result
}

// Median returns the middle value of the elements, or NaN where there are none.
func (s Selection) Median(axes ...int) *Array { return s.Quantile(0.5, axes...) }

// Quantile is [Array.Quantile] of the elements.
func (s Selection) Quantile(q float64, axes ...int) *Array {
	if needReal("Quantile", s.values.DType()); !(q >= 0 && q <= 1) {
		failf("a quantile lies from 0 to 1, have %g", q)
	}
	var h held
	defer h.Free()
	return s.reduced(axes, func(x, mask node, axes []int) node {
		mask = h.keep(mask)
		// The others become NaN, which sorts last.
		t, r := typeOf(x).meanType(), over(where(mask, as(x, typeOf(x).inexact()), math.NaN()), axes)
		if x.Len == 0 {
			return full(x.Device, t, math.NaN(), r.shape)
		}
		sorted := h.Keep(r.sorted()).node()
		last := binary(opMaximum, binary(opSub, core.Reshape(ones(mask, axes...), []int{r.outer * r.inner, 1}), 1), 0)
		at := func(i node) node {
			return as(takeAlong(sorted, 1, as(binary(opMinimum, i, last), Int64)), Float64)
		}
		rank := binary(opMul, last, q)
		below := unary(opFloor, rank)
		value := between(at(below), at(binary(opAdd, below, 1)), binary(opSub, rank, below))
		return core.Reshape(as(where(binary(opEqual, at(last), at(last)), value, math.NaN()), t), r.shape)
	})
}
