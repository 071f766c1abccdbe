package gpu

import (
	"slices"

	"github.com/gopherscope/gopherscope/compiler/ir"
	"github.com/gopherscope/gopherscope/gpu/core"
	"github.com/gopherscope/gopherscope/internal/numeric"
)

// Reshape returns the same elements with another shape, without copying. One length may be -1, for whatever fits.
func (a *Array) Reshape(shape ...int) *Array {
	want := slices.Clone(shape)
	if i := slices.Index(want, -1); i >= 0 {
		want[i] = 1
		want[i] = a.Len() / max(countElements(want), 1)
	}
	if countElements(want) != a.Len() {
		failf("cannot reshape %v to %v", a.Shape(), shape)
	}
	return hand(core.Reshape(a.node(), want))
}

// along returns n elements along an axis of x, at the indices that a path gives.
func along(x node, axis, n int, path ir.Path) node {
	shape, axes := slices.Clone(x.Shape), core.Identity(len(x.Shape))
	shape[axis], axes[axis].Path = n, path
	return core.Move(x, shape, axes)
}

// indexed returns the part of x at an index along an axis, without that axis.
func indexed(x node, axis, i int) node {
	axes := core.Identity(len(x.Shape))
	axes[axis] = core.Axis{From: -1, Path: ir.Line(i, 0)}
	for k := axis + 1; k < len(axes); k++ {
		axes[k].From--
	}
	return core.Move(x, slices.Delete(slices.Clone(x.Shape), axis, axis+1), axes)
}

// permuted returns x with its axes in the given order.
func permuted(x node, order []int) node {
	if slices.IsSorted(order) {
		return x
	}
	shape, axes := make([]int, len(order)), core.Identity(len(order))
	for i, axis := range order {
		shape[i], axes[axis].From = x.Shape[axis], i
	}
	return core.Move(x, shape, axes)
}

// position resolves an index that may count from the end.
func position(shape []int, axis, i int) int {
	n := shape[axis]
	if i < -n || i >= n {
		failf("index %d is out of range for axis %d of shape %v", i, axis, shape)
	}
	return (i + n) % n
}

// Slice returns the part from index start up to, but not including, end along an axis. Negative indices count from the end.
func (a *Array) Slice(axis, start, end int) *Array { return a.SliceStep(axis, start, end, 1) }

// SliceStep is [Array.Slice] that keeps every step-th element from start. The step is positive; Flip reverses.
func (a *Array) SliceStep(axis, start, end, step int) *Array {
	x := a.node()
	axis = axisOf(x, axis)
	n, lo, hi := x.Shape[axis], start, end
	if lo < 0 {
		lo += n
	}
	if hi < 0 {
		hi += n
	}
	if lo < 0 || hi < lo || hi > n {
		failf("%d:%d is out of range for axis %d of shape %v", start, end, axis, x.Shape)
	}
	if step < 1 {
		failf("the step of a slice must be positive, have %d", step)
	}
	step = min(step, max(n, 1))
	return hand(along(x, axis, numeric.CeilDiv(hi-lo, step), ir.Line(lo, step)))
}

// Index returns the part at index i along an axis, without that axis: Index(0, 10) is plane 10 of a volume.
func (a *Array) Index(axis, i int) *Array {
	x := a.node()
	axis = axisOf(x, axis)
	return hand(indexed(x, axis, position(x.Shape, axis, i)))
}

// Flip returns the array reversed along an axis.
func (a *Array) Flip(axis int) *Array {
	x := a.node()
	axis = axisOf(x, axis)
	return hand(along(x, axis, x.Shape[axis], ir.Line(x.Shape[axis]-1, -1)))
}

// Take returns the parts at the given integer indices along an axis, whose place the axes of indices take.
// So table.Take(0, labels) looks each label up in a table. Negative indices count from the end.
func (a *Array) Take(axis int, indices *Array) *Array {
	x, index := a.node(), indices.node()
	axis = axisOf(x, axis)
	sameDevice(x, index)
	if !typeOf(index).isInteger() {
		failf("Take wants integer indices, have %v", index.Type)
	}
	shape := checked(slices.Concat(x.Shape[:axis], index.Shape, x.Shape[axis+1:]))
	checkIndices(x.Shape, axis, index)
	const longRow = 64
	if row := countElements(x.Shape[axis+1:]); x.Device == cpu.core() && row >= longRow && a.core().Stored() {
		at := indices.As(Int64)
		defer at.Free()
		return (*Array)(a.core().Rows(at.core(), x.Shape[axis], row, shape))
	}
	base, offset, strides := a.core().Strided()
	defer base.Free()
	// The place of each element but for its index, and the indices among the result's axes.
	rest, axes := []core.Axis{{From: -1, Path: ir.Line(offset, 0)}}, core.Identity(len(index.Shape))
	for k, stride := range strides {
		if k < axis {
			rest = append(rest, core.Axis{From: k, Path: ir.Line(0, stride)})
		} else if k > axis {
			rest = append(rest, core.Axis{From: k + len(axes) - 1, Path: ir.Line(0, stride)})
		}
	}
	for k := range axes {
		axes[k].From += axis
	}
	whole := func(n int) node { return operandOf(n).on(x.Device, Int64) }
	places := core.Apply(opPlace, Int64.core(), Int64.core(), shape,
		core.Move(index, shape, axes), whole(x.Shape[axis]), whole(strides[axis]), x.Device.Count(Int64.core(), shape, rest...))
	return hand(gather(base.Node(), places))
}

// gather returns the elements of x at int64 places in its row-major order, which must lie within it.
func gather(x, places node) node {
	return core.Apply(opGather, x.Type, core.AsTheyAre, places.Shape, x, places)
}

// Transpose returns the array with its axes in the given order, or reversed if none is given.
func (a *Array) Transpose(axes ...int) *Array {
	x := a.node()
	rank := len(x.Shape)
	order := make([]int, rank)
	for i := range order {
		if order[i] = rank - 1 - i; len(axes) == rank {
			order[i] = axisOf(x, axes[i])
		}
	}
	if len(axes) != 0 && len(axes) != rank || len(slices.Compact(slices.Sorted(slices.Values(order)))) != rank {
		failf("Transpose wants each axis of shape %v once, have %v", x.Shape, axes)
	}
	return hand(permuted(x, order))
}

// T returns the array with its axes reversed.
func (a *Array) T() *Array { return a.Transpose() }

// MoveAxis returns the array with one axis in another place, and the others in their order.
func (a *Array) MoveAxis(from, to int) *Array {
	x := a.node()
	return hand(movedAxis(x, axisOf(x, from), axisOf(x, to)))
}

func movedAxis(x node, from, to int) node {
	var order []int
	for axis := range x.Shape {
		if axis != from {
			order = append(order, axis)
		}
	}
	return permuted(x, slices.Insert(order, to, from))
}

// Concat returns the arrays joined along an existing axis. Their other lengths must match.
// Arrays of different types are widened as for arithmetic.
func Concat(axis int, arrays ...*Array) *Array {
	if len(arrays) == 0 {
		failf("Concat wants at least one array")
	}
	parts := make([]node, len(arrays))
	for i, a := range arrays {
		parts[i] = a.node()
	}
	return hand(concat(axisOf(parts[0], axis), parts...))
}

func concat(axis int, parts ...node) node {
	first := parts[0]
	shape, t := slices.Clone(first.Shape), typeOf(first)
	shape[axis] = 0
	for _, x := range parts {
		sameDevice(first, x)
		if len(x.Shape) != len(shape) || !slices.Equal(x.Shape[:axis], shape[:axis]) || !slices.Equal(x.Shape[axis+1:], shape[axis+1:]) {
			failf("cannot join shapes %v and %v along axis %d", first.Shape, x.Shape, axis)
		}
		shape[axis] += x.Shape[axis]
		t = commonType(t, typeOf(x))
	}
	countElements(shape)
	for i, x := range parts {
		parts[i] = as(x, t)
	}
	return core.Join(axis, shape, parts...)
}

// Stack returns arrays of one shape joined along a new axis: Stack(0, slices...) makes a volume of slices.
func Stack(axis int, arrays ...*Array) *Array {
	if len(arrays) == 0 {
		failf("Stack wants at least one array")
	}
	shape := arrays[0].Shape()
	if axis < -len(shape)-1 || axis > len(shape) {
		failf("cannot stack shape %v along a new axis %d", shape, axis)
	}
	axis = (axis + len(shape) + 1) % (len(shape) + 1)
	parts, each := make([]node, len(arrays)), checked(slices.Insert(slices.Clone(shape), axis, 1))
	for i, a := range arrays {
		if !slices.Equal(a.header().Shape, shape) {
			failf("cannot stack shapes %v and %v", shape, a.Shape())
		}
		parts[i] = core.Reshape(a.node(), each)
	}
	return hand(concat(axis, parts...))
}

// commonType is the type of a result whose elements are copied from arrays of a and b.
func commonType(a, b DType) DType {
	if a == b {
		return a
	}
	return widen(a, b)
}
