package core

import (
	"slices"

	"github.com/gopherscope/gopherscope/compiler/ir"
	"github.com/gopherscope/gopherscope/internal/numeric"
)

// A lowering writes one pass.
type lowering struct {
	*planner
	*ir.KernelBuilder
	pass    *pass
	shape   []int
	indices []*index
	scalars map[*Node]Number
}

// An index is where in some nodes each element of the pass lies, with the values that have been computed there.
type index struct {
	axes   []ir.Place // or if flat, one place in row-major order
	flat   bool
	values map[*Node]Number
}

func (p *planner) begin(shape []int, lines ir.Lines, outputs ...*Node) (*lowering, *index) {
	l := &lowering{planner: p, KernelBuilder: ir.NewKernel(shape, lines, p.device.expander()), pass: &pass{}, shape: shape, scalars: map[*Node]Number{}}
	for _, n := range outputs {
		l.pass.outputs = append(l.pass.outputs, n.slot)
	}
	axes := make([]ir.Place, len(shape))
	for axis := range axes {
		axes[axis] = ir.Along(shape, axis, same)
	}
	return l, l.index(axes, false)
}

func (l *lowering) finish() *pass {
	l.pass.kernel = l.Kernel(len(l.pass.buffers))
	return l.pass
}

// passes returns those that store a node, or a group.
func (p *planner) passes(group []*Node) (list []*pass) {
	n := group[0]
	switch {
	case n.keepsOrder() && p.of(n.args[0]).stored:
		return []*pass{{outputs: []int{n.slot}, buffers: []int{n.args[0].slot}}}
	case n.kind == joined:
		at, axis := ir.Flat(n.Shape), n.axes[0].From
		for _, part := range n.args {
			l, here := p.begin(part.Shape, ir.Lines{}, n)
			l.name("Concat")
			l.Write(l.buffer(n), l.linear(n, here).Plus(l.shape, 1, ir.Place{Offset: at.Offset}), l.value(part, here))
			at.Offset += part.Shape[axis] * numeric.Product(n.Shape[axis+1:])
			list = append(list, l.finish())
		}
		return list
	case n.fold != nil:
		l, here := p.begin(n.args[n.whole()].Shape, n.fold.lines, group...)
		for _, n := range group {
			l.fold(n, l.value(n.args[n.whole()], here))
		}
		return []*pass{l.finish()}
	}
	shape := n.Shape
	if n.kind == applied && n.op.Results > 0 {
		shape = shape[1:]
	}
	l, here := p.begin(shape, ir.Lines{}, group...)
	for _, n := range group {
		at := ir.Flat(shape)
		for number := range slices.Chunk(l.compute(n, here), n.Type.Parts()) {
			l.Write(l.buffer(n), at, number)
			at.Offset += numeric.Product(shape)
		}
	}
	return []*pass{l.finish()}
}

var foldNames = [...]string{ir.Sum: "Sum", ir.Product: "Product", ir.Least: "Min", ir.Most: "Max", ir.FirstLeast: "ArgMin", ir.FirstMost: "ArgMax"}

func (l *lowering) fold(n *Node, x Number) {
	switch {
	case n.kind == scanned:
		carry := -1
		if n.whole() > 0 {
			carry = l.buffer(n.args[0])
		}
		l.name("CumSum")
		l.Scan(l.buffer(n), n.Type.Part(), x[0], carry)
	case n.op != nil:
		l.Combine(l.buffer(n), x, func(sofar, next Number) Number { return l.write(n, sofar, next) })
	default:
		l.name(foldNames[n.fold.fold])
		l.Fold(l.buffer(n), n.Type.Part(), n.fold.fold, x[0], n.fold.divisor)
	}
}

func (l *lowering) name(operation string) {
	if !slices.Contains(l.pass.work, operation) {
		l.pass.work = append(l.pass.work, operation)
	}
}

func (l *lowering) buffer(n *Node) int {
	if !slices.Contains(l.pass.buffers, n.slot) {
		l.pass.buffers = append(l.pass.buffers, n.slot)
	}
	return slices.Index(l.pass.buffers, n.slot)
}

func (l *lowering) index(axes []ir.Place, flat bool) *index {
	for _, known := range l.indices {
		if known.flat == flat && slices.EqualFunc(known.axes, axes, ir.Place.Equal) {
			return known
		}
	}
	l.indices = append(l.indices, &index{axes, flat, map[*Node]Number{}})
	return l.indices[len(l.indices)-1]
}

// linear returns the place of an index in a node's row-major order.
func (l *lowering) linear(n *Node, at *index) (p ir.Place) {
	if at.flat {
		return at.axes[0]
	}
	for axis, stride := len(n.Shape)-1, 1; axis >= 0; axis, stride = axis-1, stride*n.Shape[axis] {
		p = p.Plus(l.shape, stride, at.axes[axis])
	}
	return p
}

// value returns a node's elements at an index.
func (l *lowering) value(n *Node, at *index) Number {
	if at.values[n] == nil {
		if l.of(n).stored {
			at.values[n] = l.Read(n.Type.Part(), n.Type.Parts(), l.buffer(n), l.linear(n, at))
		} else {
			at.values[n] = l.compute(n, at)
		}
	}
	return at.values[n]
}

// stretched returns the elements of an operand that broadcasts to an index.
func (l *lowering) stretched(arg *Node, at *index) Number {
	if at.flat && arg.Len > 1 {
		return l.value(arg, at)
	}
	axes := make([]ir.Place, len(arg.Shape))
	for i, length := range arg.Shape {
		if length > 1 {
			axes[i] = at.axes[len(at.axes)-len(axes)+i]
		}
	}
	return l.value(arg, l.index(axes, false))
}

func (l *lowering) compute(n *Node, at *index) Number {
	switch n.kind {
	case scalar:
		if l.scalars[n] == nil {
			for part := range n.Type.Parts() {
				l.scalars[n] = append(l.scalars[n], (&Writer{first: l.first[n.slot]}).Argument(n.Type.Part(), part))
			}
		}
		return l.scalars[n]
	case counted:
		return Number{l.count(n, at)}
	case reshaped:
		return l.value(n.args[0], l.index([]ir.Place{l.linear(n, at)}, true))
	case moved:
		axes := make([]ir.Place, len(n.axes))
		for i, a := range n.axes {
			if a.From < 0 || n.args[0].Len == 1 {
				axes[i].Offset = a.Path.At(0)
			} else {
				axes[i] = at.axes[a.From].Through(l.shape, a.Path)
			}
		}
		return l.value(n.args[0], l.index(axes, false))
	case joined:
		return l.join(n, at)
	}
	x := make([]Number, len(n.args)-n.whole())
	for i, arg := range n.args[n.whole():] {
		if x[i] = l.stretched(arg, at); n.in != AsTheyAre {
			x[i] = As(l.Builder, n.in, x[i])
		}
	}
	return l.write(n, x...)
}

func (l *lowering) count(n *Node, at *index) *ir.Value {
	var i ir.Place
	for _, a := range n.axes {
		switch {
		case a.From < 0:
			i.Offset += a.Path[0].Base
		case len(a.Path) == 1:
			i = i.Plus(l.shape, a.Path[0].Stride, at.axes[a.From])
			i.Offset += a.Path[0].Base
		default:
			i = i.Plus(l.shape, 1, at.axes[a.From].Through(l.shape, a.Path))
		}
	}
	t := n.Type.Part()
	if t == ir.Uint8 {
		return l.Convert(t, l.Locate(ir.Bool, i))
	}
	return l.Locate(t, i)
}

func (l *lowering) write(n *Node, x ...Number) Number {
	w := &Writer{Builder: l.Builder, Type: n.Type, first: l.first[n.slot]}
	for _, arg := range n.args[:n.whole()] {
		w.Buffers = append(w.Buffers, l.buffer(arg))
	}
	l.name(n.op.Name)
	return l.ConvertParts(n.Type.Part(), n.op.Write(w, x...))
}

// join reads every part, at its nearest index, and chooses.
func (l *lowering) join(n *Node, at *index) (result Number) {
	axis, start := n.axes[0].From, 0
	for _, part := range n.args {
		axes := slices.Clone(at.axes)
		axes[axis] = axes[axis].Through(l.shape, ir.Replicate.Path(-start, n.Shape[axis], part.Shape[axis]))
		next := slices.Clone(l.value(part, l.index(axes, false)))
		for i := range result {
			reached := l.Locate(ir.Bool, at.axes[axis].Through(l.shape, ir.Path{{}, {From: start, Base: 1}}))
			next[i] = l.Apply(ir.Select, reached, next[i], result[i])
		}
		result, start = next, start+part.Shape[axis]
	}
	return result
}
