package gpu

import (
	"math"
	"slices"

	"github.com/gopherscope/gopherscope/compiler/ir"
	"github.com/gopherscope/gopherscope/gpu/core"
)

// A reduction is an array arranged as (outer, n, inner), whose middle axis goes.
type reduction struct {
	x               node
	first, last     int // the axes of x that go
	outer, n, inner int
	shape           []int // of the result
	brief           bool  // x is what an earlier pass left
}

// over arranges the reduction of the given axes, or of all if there are none.
func over(x node, axes []int) reduction {
	goes := make([]bool, len(x.Shape))
	for _, axis := range axes {
		if goes[axisOf(x, axis)] {
			failf("axis %d of shape %v is named twice", axis, x.Shape)
		}
		goes[axisOf(x, axis)] = true
	}
	// The axes after the last that goes stay behind it, so that memory is still read in order.
	var before, gone, after []int
	for axis := range goes {
		if after = append(after, axis); goes[axis] || len(axes) == 0 {
			before, gone, after = append(before, after[:len(after)-1]...), append(gone, axis), nil
		}
	}
	r := reduction{x: permuted(x, slices.Concat(before, gone, after)), first: len(before), last: len(before) + len(gone)}
	shape := r.x.Shape
	r.outer, r.n, r.inner = countElements(shape[:r.first]), countElements(shape[r.first:r.last]), countElements(shape[r.last:])
	r.shape = slices.Concat(shape[:r.first], shape[r.last:])
	return r
}

// of returns the same reduction of other values.
func (r reduction) of(x node) reduction {
	r.x = x
	return r
}

// ofParts returns the reduction of what one pass left of each line.
func (r reduction) ofParts(parts node) reduction {
	return reduction{parts, 1, 2, r.outer, parts.Shape[1], r.inner, r.shape, true}
}

func (r reduction) lines() ir.Lines {
	lines := r.x.Device.Split(r.outer, r.n, r.inner, false)
	lines.Brief = r.brief
	return lines
}

// keptShape is the result's, with a length of 1 for each axis that goes.
func (r reduction) keptShape() []int {
	return slices.Insert(slices.Clone(r.shape), r.first, slices.Repeat([]int{1}, r.last-r.first)...)
}

// parts returns a fold of each part of each line.
func (r reduction) parts(f ir.Fold, t core.Type, lines ir.Lines) node {
	return core.Fold(f, t, []int{r.outer, lines.Parts(), r.inner}, lines, 0, r.x)
}

// shortLine is the longest, such as a pixel's colours, that is folded by operations on its elements.
const shortLine = 4

var foldOperations = [...]*operation{ir.Sum: opAdd, ir.Product: opMul, ir.Least: opMinimum, ir.Most: opMaximum}

// fold returns a fold of real values of a type that ir.Fold allows, as type t. With mean, it is divided by n.
func (r reduction) fold(f ir.Fold, t DType, mean bool) node {
	var result node
	switch d := r.x.Device; {
	case r.x.Len == 0:
		result = full(d, typeOf(r.x), map[ir.Fold]int{ir.Product: 1}[f], r.shape)
	case r.n <= shortLine && r.last == r.first+1:
		result = indexed(r.x, r.first, 0)
		for k := 1; k < r.n; k++ {
			result = foldOperations[f].apply(typeOf(r.x), r.shape, result, indexed(r.x, r.first, k))
		}
	default:
		divisor := 0
		if mean {
			divisor = r.n
		}
		lines := r.lines()
		for ; lines.Parts() > 1; lines = r.lines() {
			r = r.ofParts(r.parts(f, r.x.Type, lines))
		}
		return core.Fold(f, t.core(), r.shape, lines, divisor, r.x)
	}
	if mean {
		result = binary(opDiv, result, r.n)
	}
	return as(result, t)
}

// byParts returns what f makes of a real array, or of the two parts of a complex one.
func byParts(x node, f func(part node) node) node {
	if !typeOf(x).isComplex() {
		return f(x)
	}
	return binary(opComplex, f(unary(opReal, x)), f(unary(opImag, x)))
}

func widened(x node) node { return as(x, typeOf(x).wide()) }

// sum returns the sums, or the means, as type t.
func (r reduction) sum(t DType, mean bool) node {
	if typeOf(r.x) == Int64 && !t.isInteger() { // a mean does not wrap
		r.x = as(r.x, Float64)
	}
	return byParts(r.x, func(part node) node { return r.of(widened(part)).fold(ir.Sum, t.part(), mean) })
}

// variance returns the float64 variances.
func (r reduction) variance() node {
	t := typeOf(r.x)
	if r.x.Len == 0 || t.part() != Float32 && (t > Uint16 || r.n > math.MaxInt32) {
		mean := core.Reshape(r.sum(t.inexact().wide(), true), r.keptShape())
		return r.of(unary(opSquare, binary(opSub, as(r.x, typeOf(mean)), mean))).sum(Float64, true)
	}
	// One pass is enough for narrow types. Their squares add up exactly in int64, and float32 has bits to spare in float64
	// once the first element of each line has been taken away.
	x := widened(r.x)
	if !t.isInteger() {
		x = binary(opSub, x, core.Move(r.x, r.keptShape(), core.Identity(len(r.x.Shape))))
	}
	squares := core.Apply(opSquare.Operation, typeOf(x).part().core(), x.Type, x.Shape, x)
	count := operandOf(r.n).on(x.Device, typeOf(squares))
	return core.Apply(opVariance, Float64.core(), core.AsTheyAre, r.shape, r.of(x).sum(typeOf(x), false), r.of(squares).sum(typeOf(squares), false), count)
}

func extreme(name string, f ir.Fold, x node, axes []int) node {
	t := typeOf(x)
	needReal(name, t)
	r := over(as(x, max(t, Int32)), axes)
	switch {
	case r.n == 0:
		failf("%s of no elements: the shape is %v", name, x.Shape)
	case f.Finds() && x.Len == 0:
		return full(x.Device, Int64, 0, r.shape)
	case f.Finds():
		return r.find(f)
	}
	return r.fold(f, t, false)
}

// find returns where the first extreme of each line is: in the first part that has it.
func (r reduction) find(f ir.Fold) node {
	d := r.x.Device
	lines := r.lines()
	if lines.Parts() == 1 {
		return core.Fold(f, Int64.core(), r.shape, lines, 0, r.x)
	}
	among := r.ofParts(r.parts(f-ir.FirstLeast+ir.Least, r.x.Type, lines))
	among.shape = []int{r.outer, r.inner}
	part := among.find(f)
	starts := d.Count(Int64.core(), among.shape, core.Axis{From: 0, Path: ir.Line(0, lines.Parts()*r.inner)}, core.Axis{From: 1, Path: ir.Line(0, 1)})
	within := gather(r.parts(f, Int64.core(), lines), binary(opAdd, binary(opMul, part, r.inner), starts))
	return core.Reshape(binary(opAdd, binary(opMul, part, lines.Span), within), r.shape)
}

func (r reduction) scan(t DType) node {
	if r.x.Len == 0 {
		return as(r.x, t)
	}
	return core.RunningSums(t.core(), r.x, r.outer, r.n, r.inner)
}
