package gpu

import (
	"slices"

	"github.com/gopherscope/gopherscope/compiler/ir"
	"github.com/gopherscope/gopherscope/gpu/core"
	"github.com/gopherscope/gopherscope/internal/numeric"
)

// BroadcastTo returns the array stretched to a shape, as arithmetic would stretch it.
func (a *Array) BroadcastTo(shape ...int) *Array {
	x := a.node()
	if !slices.Equal(stretch(x.Shape, checked(shape)), shape) {
		failf("cannot broadcast shape %v to %v", x.Shape, shape)
	}
	return hand(stretched(x, slices.Clone(shape)))
}

func stretched(x node, shape []int) node {
	axes := core.Identity(len(x.Shape))
	for i, n := range x.Shape {
		if axes[i].From += len(shape) - len(axes); n != shape[axes[i].From] {
			axes[i].From = -1
		}
	}
	return core.Move(x, shape, axes)
}

// Meshgrid returns, for some vectors, as many arrays with an axis for each, in their order, as NumPy's indexing="ij" does.
// Array k has vector k's values along axis k. They lie along a new first axis, and take no memory until they are computed.
func Meshgrid(vectors ...*Array) *Array {
	var shape []int
	for _, v := range vectors {
		if shape = append(shape, v.Len()); len(v.Shape()) != 1 {
			failf("Meshgrid wants vectors, have shape %v", v.Shape())
		}
	}
	if len(vectors) == 0 {
		failf("Meshgrid wants at least one vector")
	}
	grids := make([]node, len(vectors))
	for k, v := range vectors {
		grids[k] = core.Move(v.node(), checked(append([]int{1}, shape...)), []core.Axis{{From: 1 + k, Path: ir.Line(0, 1)}})
	}
	return hand(concat(0, grids...))
}

// Indices returns the index of each element of a shape along each of its axes, which lie along a new first axis, as NumPy's
// indices does. They are on the default device, and take no memory until they are computed.
func Indices(t DType, shape ...int) *Array {
	if len(shape) == 0 {
		failf("Indices wants a shape of at least one axis")
	}
	vectors := make([]*Array, len(shape))
	for k, n := range shape {
		vectors[k] = Arange(t, n)
	}
	defer free(vectors...)
	return Meshgrid(vectors...)
}

// Pad returns the array with more elements before and after each axis, by a border's rule. widths is one number for all
// ends, or one for both ends of each axis, or two for each axis: before and after.
func (a *Array) Pad(border Border, widths ...int) *Array {
	if border < Reflect || border > Zero {
		failf("%d is not a Border", border)
	}
	return hand(padded(a.node(), border, 0, widths))
}

// PadWith is [Array.Pad] with a number for the new elements, converted as by [Array.As].
func (a *Array) PadWith(value float64, widths ...int) *Array {
	return hand(padded(a.node(), Zero, value, widths))
}

func padded(x node, border Border, fill float64, widths []int) node {
	rank := len(x.Shape)
	if n := len(widths); n != 1 && n != rank && n != 2*rank || n > 0 && slices.Min(widths) < 0 {
		failf("Pad wants 1, %d or %d widths of 0 or more for shape %v, have %v", rank, 2*rank, x.Shape, widths)
	}
	for axis, n := range x.Shape {
		before, after := widths[2*axis*len(widths)/(2*rank)], widths[(2*axis+1)*len(widths)/(2*rank)]
		shape := slices.Clone(x.Shape)
		countElements([]int{before, after})
		shape[axis] += before + after
		switch countElements(shape); {
		case shape[axis] == n:
		case n > 0:
			x = extended(x, axis, -before, shape[axis], border, fill)
		case border != Zero:
			failf("Pad cannot extend the empty axis %d of shape %v", axis, x.Shape)
		default:
			x = full(x.Device, typeOf(x), fill, shape)
		}
	}
	return x
}

// extended returns count elements along an axis of x from the index first on. Beyond its ends the border Zero gives fill.
func extended(x node, axis, first, count int, border Border, fill float64) node {
	const mostPieces = 8
	n, path := x.Shape[axis], ir.Border(border).Path(first, count, x.Shape[axis])
	if len(path) > mostPieces { // it goes round several times, so a period of it is repeated
		period := map[Border]int{Reflect: 2 * n, Mirror: 2*n - 2, Wrap: n}[border]
		periods := repeated(along(x, axis, period, ir.Border(border).Path(first, period, n)), axis, numeric.CeilDiv(count, period), 0)
		return along(periods, axis, count, ir.Line(0, 1))
	}
	nearest := along(x, axis, count, path)
	if border != Zero {
		return nearest
	}
	// The path is a function of an index that is 1 more, so that it has a piece for all that lies before the start.
	inside := ir.Path{{}, {From: 1, Base: 1}, {From: n + 1}}.After(ir.Line(first+1, 1), count)
	return where(x.Device.Count(Uint8.core(), nearest.Shape, core.Axis{From: axis, Path: inside}), nearest, operandOf(fill).on(x.Device, typeOf(x)))
}

// Roll returns the array moved along an axis by shift places towards its end. What falls off comes in at the start.
func (a *Array) Roll(axis, shift int) *Array {
	x := a.node()
	if axis = axisOf(x, axis); x.Len == 0 {
		return hand(x)
	}
	return hand(extended(x, axis, -(shift % x.Shape[axis]), x.Shape[axis], Wrap, 0))
}

// repeated returns x so many times along an axis: whole if within is 0, and each element by itself if it is 1.
func repeated(x node, axis, times, within int) node {
	if times < 0 {
		failf("cannot repeat %d times", times)
	}
	apart, axes, shape := slices.Insert(slices.Clone(x.Shape), axis+within, times), core.Identity(len(x.Shape)), slices.Clone(x.Shape)
	for k := axis + within; k < len(axes); k++ {
		axes[k].From++
	}
	countElements([]int{max(x.Len, x.Shape[axis]), times})
	shape[axis] *= times
	return core.Reshape(core.Move(x, apart, axes), shape)
}

// Tile returns the whole array repeated so many times along each of its last axes. More counts than axes add axes before them.
func (a *Array) Tile(counts ...int) *Array {
	x := a.node()
	x = core.Reshape(x, checked(append(slices.Repeat([]int{1}, max(len(counts)-len(x.Shape), 0)), x.Shape...)))
	for i, times := range slices.Backward(counts) {
		x = repeated(x, len(x.Shape)-len(counts)+i, times, 0)
	}
	return hand(x)
}

// Repeat returns the array with each element repeated so many times along an axis.
func (a *Array) Repeat(axis, times int) *Array {
	return hand(repeated(a.node(), axisOf(a.node(), axis), times, 1))
}

// Diff returns each element less the one before it along an axis, which becomes one shorter.
func (a *Array) Diff(axis int) *Array {
	x := a.node()
	axis = axisOf(x, axis)
	n := max(x.Shape[axis]-1, 0)
	return hand(binary(opSub, along(x, axis, n, ir.Line(1, 1)), along(x, axis, n, ir.Line(0, 1))))
}

// Gradient returns the slope along an axis whose elements are spacing apart: by central differences, and by one-sided
// ones at the two ends.
func (a *Array) Gradient(axis int, spacing float64) *Array {
	x := as(a.node(), a.DType().inexact())
	axis = axisOf(x, axis)
	n := x.Shape[axis]
	if n < 2 {
		failf("Gradient wants at least 2 elements along axis %d, have shape %v", axis, x.Shape)
	}
	rise := binary(opSub, extended(x, axis, 1, n, Replicate, 0), extended(x, axis, -1, n, Replicate, 0))
	central := x.Device.Count(Uint8.core(), x.Shape, core.Axis{From: axis, Path: ir.Path{{}, {From: 1, Base: 1}, {From: n - 1}}.Tidy(n)})
	run := func(steps float64) node { return operandOf(steps*spacing).on(x.Device, typeOf(x).part()) }
	return hand(binary(opDiv, rise, where(central, run(2), run(1))))
}

// TakeAlong returns, for each element of indices, the one of a that has its index along an axis and its place along the
// others. Both have as many axes, and the others broadcast. So a.TakeAlong(1, a.ArgSort(1)) is a.Sort(1).
func (a *Array) TakeAlong(axis int, indices *Array) *Array {
	x, index := a.node(), indices.node()
	axis = axisOf(x, axis)
	if sameDevice(x, index); !typeOf(index).isInteger() || len(index.Shape) != len(x.Shape) {
		failf("TakeAlong wants integer indices with the axes of shape %v, have %v %v", x.Shape, index.Type, index.Shape)
	}
	checkIndices(x.Shape, axis, index)
	return hand(takeAlong(x, axis, index))
}

func takeAlong(x node, axis int, index node) node {
	others := slices.Clone(x.Shape)
	others[axis] = 1
	shape := stretch(others, index.Shape)
	var paths []core.Axis
	for k, n := range others {
		if n > 1 {
			paths = append(paths, core.Axis{From: k, Path: ir.Line(0, countElements(x.Shape[k+1:]))})
		}
	}
	whole := func(n int) node { return operandOf(n).on(x.Device, Int64) }
	rest := x.Device.Count(Int64.core(), shape, paths...)
	return gather(x, core.Apply(opPlace, Int64.core(), Int64.core(), shape, index, whole(x.Shape[axis]), whole(countElements(x.Shape[axis+1:])), rest))
}
