package gpu

import (
	"github.com/gopherscope/gopherscope/compiler/ir"
	"github.com/gopherscope/gopherscope/gpu/core"
)

// ones returns the int64 number of elements that are not zero.
func ones(x node, axes ...int) node { return over(binary(opNotEqual, x, 0), axes).sum(Int64, false) }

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
