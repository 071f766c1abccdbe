package gpu

import (
	"slices"

	"github.com/gopherscope/gopherscope/compiler/ir"
	"github.com/gopherscope/gopherscope/gpu/core"
	"github.com/gopherscope/gopherscope/gpu/internal/matrix"
)

// MatMul returns the matrix product of a and b over their last two axes. Axes before those are a batch, and broadcast.
// A vector is a row on the left and a column on the right, and the result lacks that axis.
// The type is that of a sum of their products. Floats are added in at least their own type, in a fixed order.
func (a *Array) MatMul(b *Array) *Array {
	x, y := a.node(), b.node()
	sameDevice(x, y)
	if len(x.Shape) == 0 || len(y.Shape) == 0 || x.Shape[len(x.Shape)-1] != y.Shape[max(len(y.Shape)-2, 0)] {
		failf("MatMul wants as many columns on the left as rows on the right, have shapes %v and %v", x.Shape, y.Shape)
	}
	t := widen(typeOf(x), typeOf(y)).sumType()
	rows, columns := x.Shape[max(len(x.Shape)-2, 0):len(x.Shape)-1], y.Shape[len(y.Shape)-min(len(y.Shape)-1, 1):]
	batch := stretch(x.Shape[:max(len(x.Shape)-2, 0)], y.Shape[:max(len(y.Shape)-2, 0)])
	shape, depth := checked(slices.Concat(batch, rows, columns)), x.Shape[len(x.Shape)-1]
	// Both become lines that run along their last axis.
	m, n := countElements(rows), countElements(columns)
	if len(rows) == 0 {
		x = core.Reshape(x, []int{1, depth})
	}
	if len(columns) == 0 {
		y = core.Reshape(y, []int{depth, 1})
	}
	const thin = matrix.Thin
	fuses := min(m, n, depth) <= thin && (a.Device() != cpu || min(m, n) > thin)
	// The CPU's loops are slow along axes of a few elements, so there only a dot product or a little work of that kind fuses.
	const little = 1 << 14
	small := m*n <= thin*thin*thin && (a.Device() != cpu || m*n == 1 || countElements(shape)*depth <= little)
	if t.isInteger() || fuses || small || countElements(shape)*depth == 0 {
		left := core.Reshape(x, append(slices.Clone(x.Shape), 1))
		right := core.Reshape(y, slices.Insert(slices.Clone(y.Shape), len(y.Shape)-2, 1))
		terms := opMul.apply(t.wide(), slices.Concat(batch, []int{m, depth, n}), left, right)
		return hand(core.Reshape(over(terms, []int{-2}).sum(t, false), shape))
	}
	var p held
	defer p.Free()
	x, y = p.keep(as(x, t)), p.keep(movedAxis(as(y, t), len(y.Shape)-2, len(y.Shape)-1))
	if !t.isComplex() {
		return hand(core.Reshape(p.product(x, y, batch), shape))
	}
	xr, xi, yr, yi := p.keep(unary(opReal, x)), p.keep(unary(opImag, x)), p.keep(unary(opReal, y)), p.keep(unary(opImag, y))
	re, im := binary(opSub, p.product(xr, yr, batch), p.product(xi, yi, batch)), binary(opAdd, p.product(xr, yi, batch), p.product(xi, yr, batch))
	return hand(core.Reshape(binary(opComplex, re, im), shape))
}

// factor returns where some lines are. A transpose or a slice is read in place.
func (p *held) factor(lines node, batch []int) (f matrix.Factor, starts node) {
	base, offset, strides := p.Keep(hand(lines)).core().Strided()
	last, paths := len(strides)-1, []core.Axis{{From: -1, Path: ir.Line(offset, 0)}}
	for axis, stride := range strides[:last-1] {
		if lines.Shape[axis] > 1 {
			paths = append(paths, core.Axis{From: len(batch) - (last - 1) + axis, Path: ir.Line(0, stride)})
		}
	}
	f = matrix.Factor{Data: p.Keep((*Array)(base)).core(), Lines: lines.Shape[last-1], Apart: strides[last-1], Step: strides[last]}
	return f, lines.Device.Count(Int64.core(), append(slices.Clone(batch), 1), paths...)
}

// product returns the sums of the products of each line of x with each of y, in the shape (products, rows, columns).
func (p *held) product(x, y node, batch []int) node {
	left, leftStarts := p.factor(x, batch)
	right, rightStarts := p.factor(y, batch)
	starts := p.Keep(hand(concat(len(batch), leftStarts, rightStarts))).core()
	parts := p.Keep((*Array)(matrix.Product{Left: left, Right: right, Depth: x.Shape[len(x.Shape)-1], Starts: starts}.Parts())).node()
	if parts.Shape[0] == 1 {
		return core.Reshape(parts, parts.Shape[1:])
	}
	return over(parts, []int{0}).sum(typeOf(x), false)
}
