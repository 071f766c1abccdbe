package gpu

import (
	"math"
	"slices"

	"github.com/gopherscope/gopherscope/compiler/ir"
	"github.com/gopherscope/gopherscope/gpu/core"
)

// With returns the array with a value in place of the elements that [Array.Get] would select. In a cell, a[index] = value
// is a = a.With(value, index). The value is a number, or an array or a slice that broadcasts to those elements, and is
// converted as by [Array.As]; a number that the type cannot hold is an error. Where indices repeat, the last wins.
//
// Writes to single elements and to small parts are gathered, and the array is copied once for many of them.
// Reading a few elements between such writes of a few copies nothing, nor does reading beyond all that they touch.
func (a *Array) With(value any, index ...any) *Array {
	x := indexOf(a, index)
	defer x.Free()
	v, isNumber := x.value(value)
	if place, ok := x.element(); ok && isNumber {
		return (*Array)(a.core().WithElement(place, v.Element()))
	} else if ok && v.Len == 1 {
		one := hand(v)
		defer one.Free()
		return (*Array)(a.core().WithElement(place, one.core().Element(0)))
	}
	if mask := x.onlyMask(); mask != nil && v.Len == 1 {
		return hand(where(mask, core.Reshape(v, nil), a.node()))
	}
	r := x.region()
	v = fitted(v, r.shape)
	switch n := countElements(r.shape); {
	case n == 0:
		return hand(a.node())
	case r.isBox() && n > x.Len/smallPart:
		return hand(r.pasted(v, a.node()))
	}
	values := hand(core.Apply(opAs, x.Type, x.Type, r.shape, v))
	if places := x.few(r); places != nil {
		defer values.Free()
		return a.withEach(places, values)
	}
	distinct := !slices.ContainsFunc(x.parts, func(part any) bool { _, isArray := part.(node); return isArray && !isMask(part) })
	return (*Array)(a.core().WithValues(hand(x.places(r)).core(), values.core(), x.reach(r), distinct))
}

// withEach returns the array with values at some places, written one by one.
func (a *Array) withEach(places []int, values *Array) *Array {
	bytes, size := make([]byte, values.Bytes()), a.DType().Size()
	values.core().Read(bytes, 0)
	result := a.core()
	for i, place := range places {
		var e core.Element
		copy(e[:], bytes[i*size:][:size])
		if i > 0 {
			defer result.Free()
		}
		result = result.WithElement(place, e)
	}
	return (*Array)(result)
}

// A box of more than one in so many elements is written by a pass over the whole array, which fuses with its neighbours.
const smallPart = 8

// value returns what is to be written, in the array's type.
func (x *index) value(given any) (v node, isNumber bool) {
	t := DType(x.Type)
	switch value := given.(type) {
	case bool:
		given = map[bool]int{true: 1}[value]
	case int, float64, *Array:
	default:
		if flat, _ := flatten(given); flat != nil {
			given = x.Keep((*Device)(x.Device).FromSlice(given)).node()
		}
	}
	o := operandOf(given)
	if o.node != nil {
		sameDevice(&core.Node{Header: *x.Header}, o.node)
		return as(o.node, t), false
	}
	if !o.within(t) {
		failf("%v cannot hold %v; convert the array with As", t, given)
	}
	return o.on(x.Device, t), true
}

// within reports whether a Go number is of the kind of t and, but for its fraction, in its range.
func (o operand) within(t DType) bool {
	switch {
	case o.dtype == Complex128 || !t.isInteger():
		return o.dtype != Complex128 || t.isComplex()
	case o.dtype == Int64:
		return o.fits(t)
	}
	least, most := ir.Type(t).Limits()
	whole := math.Trunc(real(o.number))
	return whole >= float64(int64(least)) && whole <= float64(most)
}

// onlyMask returns the index as a mask that broadcasts to the array, if it is one mask among whole axes, and else nil.
func (x *index) onlyMask() node {
	parts := slices.DeleteFunc(slices.Clone(x.parts), func(part any) bool { return part == Ellipsis })
	axis := slices.IndexFunc(parts, isMask)
	if axis < 0 {
		return nil
	}
	mask := parts[axis].(node)
	if slices.ContainsFunc(slices.Delete(parts, axis, axis+1), func(part any) bool { return part != Span{} }) {
		return nil
	}
	x.checkMask(mask, axis)
	if after := len(x.Shape) - axis - len(mask.Shape); after > 0 {
		return core.Reshape(mask, slices.Concat(mask.Shape, slices.Repeat([]int{1}, after)))
	}
	return mask
}

// fitted returns values with as many axes as a shape that they must broadcast to.
func fitted(v node, shape []int) node {
	own := slices.Concat(slices.Repeat([]int{1}, len(shape)), v.Shape)
	extra, own := own[:len(own)-len(shape)], own[len(own)-len(shape):]
	if countElements(extra) != 1 || !slices.EqualFunc(own, shape, func(n, m int) bool { return n == 1 || n == m }) {
		failf("cannot put values of shape %v into a part of shape %v", v.Shape, shape)
	}
	if len(v.Shape) == len(shape) {
		return v
	}
	return core.Reshape(v, own)
}

// isBox reports whether a region has no gaps.
func (r region) isBox() bool {
	return r.picks == nil && !slices.ContainsFunc(r.axes, func(a core.Axis) bool { return a.Path[0].Stride*a.Path[0].Stride > 1 })
}

// pasted returns x with fitted values in a box.
func (r region) pasted(values, x node) node {
	from := slices.Repeat([]core.Axis{{From: -1, Path: ir.Line(0, 0)}}, len(r.shape))
	var outside []core.Axis
	for k, a := range r.axes {
		count, n := r.count(k), x.Shape[k]
		low := min(a.Path.At(0), a.Path.At(count-1))
		if count < n {
			outside = append(outside, core.Axis{From: k, Path: ir.Path{{Base: 1}, {From: low}, {From: low + count, Base: 1}}.Tidy(n)})
		}
		if a.From >= 0 && values.Shape[a.From] > 1 {
			order := ir.Line(a.Path.At(0)-low, a.Path[0].Stride)
			from[a.From] = core.Axis{From: k, Path: order.After(ir.Replicate.Path(-low, n, count), n)}
		}
	}
	result := core.Move(values, x.Shape, from)
	for _, beyond := range outside {
		result = where(x.Device.Count(Uint8.core(), x.Shape, beyond), x, result)
	}
	return result
}
