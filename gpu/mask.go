package gpu

import (
	"slices"

	"github.com/gopherscope/gopherscope/compiler/ir"
	"github.com/gopherscope/gopherscope/gpu/core"
)

// ones returns the int64 number of elements that are not zero.
func ones(x node) node { return over(binary(opNotEqual, x, 0), nil).sum(Int64, false) }

// CountNonzero returns the number of elements that are not zero.
func (a *Array) CountNonzero() int {
	count := hand(ones(a.node()))
	defer count.Free()
	return int(count.Item())
}

// Any reports whether some element is not zero. It makes a bool of a mask, as an if needs.
func (a *Array) Any() bool { return a.CountNonzero() > 0 }

// All reports whether no element is zero.
func (a *Array) All() bool { return a.CountNonzero() == a.Len() }

// FlatNonzero returns the int64 places, in row-major order, of the elements that are not zero.
func (a *Array) FlatNonzero() *Array { return nonzero(a.node()) }

func nonzero(x node) *Array {
	mask := binary(opNotEqual, x, 0)
	if x.Device.Stream() == nil || x.Len == 0 {
		stored := hand(mask)
		defer stored.Free()
		return (*Array)(stored.core().Ones())
	}
	counts := hand(over(widened(core.Reshape(mask, []int{x.Len})), nil).scan(Int64))
	defer counts.Free()
	return (*Array)(counts.core().Rises(int(counts.element(x.Len - 1))))
}

// Nonzero returns the int64 indices of the elements that are not zero, in row-major order, with a row for each axis.
func (a *Array) Nonzero() *Array {
	shape, places := a.header().Shape, a.FlatNonzero()
	defer places.Free()
	if len(shape) == 0 {
		return a.Device().Zeros(Int64, 0, places.Len())
	}
	rows := make([]node, len(shape))
	for axis, n := range shape {
		row := binary(opMod, binary(opQuotient, places, countElements(shape[axis+1:])), n)
		rows[axis] = core.Reshape(row, []int{1, places.Len()})
	}
	return hand(concat(0, rows...))
}

var opQuotient = define("Nonzero", 20, instruction(ir.Div), nil)

// A Selection is some of an array's elements, whose statistics are taken where they lie. The others count for nothing,
// even if they are NaN. Each result has the type that the array's own method gives.
type Selection struct {
	values, mask *Array
}

// Among returns the elements that [Array.Get] would, for their statistics. With a mask of the array's shape they are not
// copied out, and a mean takes one pass. In a cell, a[mask].Mean() is a.Among(mask).Mean().
func (a *Array) Among(index *Array) Selection {
	if index.DType() == Uint8 && slices.Equal(index.header().Shape, a.header().Shape) {
		return Selection{a, index}
	}
	return Selection{a.Get(index), a.Device().Full(Uint8, 1)}
}

// nodes returns the values and a mask of their shape.
func (s Selection) nodes() (x, mask node) {
	if x, mask = s.values.node(), s.mask.node(); len(mask.Shape) < len(x.Shape) {
		mask = core.Move(mask, x.Shape, nil)
	}
	return x, mask
}

// meanWithin returns the mean within a mask, as a float64 or a complex128.
func meanWithin(x, mask node) node {
	return binary(opDiv, over(where(mask, x, 0), nil).sum(typeOf(x).wide(), false), ones(mask))
}

// Sum returns the sum of the elements.
func (s Selection) Sum() *Array {
	x, mask := s.nodes()
	return hand(over(where(mask, x, 0), nil).sum(typeOf(x).sumType(), false))
}

// Mean returns the mean of the elements, or NaN if there are none.
func (s Selection) Mean() *Array { return hand(as(meanWithin(s.nodes()), s.values.DType().meanType())) }

func (s Selection) variance() node {
	x, mask := s.nodes()
	mean := meanWithin(x, mask)
	return meanWithin(unary(opSquare, binary(opSub, as(x, typeOf(mean)), mean)), mask)
}

// Variance returns the mean of |a - mean|² over the elements.
func (s Selection) Variance() *Array {
	return hand(as(s.variance(), s.values.DType().meanType().part()))
}

// Std returns the square root of [Selection.Variance].
func (s Selection) Std() *Array {
	return hand(as(unary(opSqrt, s.variance()), s.values.DType().meanType().part()))
}

// Min returns the smallest of the elements. It panics if there are none.
func (s Selection) Min() *Array { return s.extreme("Min", ir.Least) }

// Max returns the largest of the elements. It panics if there are none.
func (s Selection) Max() *Array { return s.extreme("Max", ir.Most) }

func (s Selection) extreme(name string, f ir.Fold) *Array {
	x, mask := s.nodes()
	needReal(name, typeOf(x))
	worst, most := x.Type.Part().Limits()
	if f == ir.Least {
		worst = most
	}
	result := hand(extreme(name, f, where(mask, x, x.Device.Scalar(x.Type, [2]uint64{worst})), nil))
	count := hand(ones(mask))
	defer count.Free()
	if Compute(result, count); count.Item() == 0 {
		result.Free()
		failf("%s of no elements: the mask is empty", name)
	}
	return result
}
