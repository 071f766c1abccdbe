package core

import (
	"fmt"
	"math"
	"slices"
	"sync/atomic"

	"github.com/gopherscope/gopherscope/compiler/ir"
)

// A Type is an element type, numbered as gpu.DType is.
type Type int

const complex64Type Type = 10

// Part returns the type of a real element, or of each part of a complex one.
func (t Type) Part() ir.Type {
	if t >= complex64Type {
		return ir.Float32 + ir.Type(t-complex64Type)
	}
	return ir.Type(t)
}

// Parts returns 2 for a complex type, and else 1.
func (t Type) Parts() int { return 1 + int(t/complex64Type) }

// Size returns the bytes of an element.
func (t Type) Size() int { return t.Parts() * t.Part().Size() }

// A Header is what is known of an array before its values are. Its shape is never changed.
type Header struct {
	Device *Device
	Type   Type
	Shape  []int
	Len    int
}

// Bytes returns the size of the elements together.
func (h *Header) Bytes() int { return h.Len * h.Type.Size() }

// MostAxes is how many an array may have.
const MostAxes = 8

// Elements returns the number of elements in a shape, unless no array can have it.
func Elements(shape []int) (int, error) {
	if len(shape) > MostAxes {
		return 0, fmt.Errorf("shape %v has more than %d axes", slices.Clone(shape), MostAxes)
	}
	n, empty := 1, false
	for _, length := range shape {
		switch {
		case length < 0:
			return 0, fmt.Errorf("shape %v has a negative length", slices.Clone(shape))
		case length == 0:
			empty = true
		case n > math.MaxInt64>>5/length:
			return 0, fmt.Errorf("shape %v has too many elements", slices.Clone(shape))
		default:
			n *= length
		}
	}
	if empty {
		return 0, nil
	}
	return n, nil
}

type kind uint8

const (
	stored   kind = iota
	scalar        // a number that has no shape, and may differ from run to run
	counted       // paths of its indices
	applied       // an operation on elements
	moved         // its operand at other indices
	reshaped      // its operand in the same order
	joined        // its operands along an axis
	folded
	scanned
)

// A Node is an array's values, or the work that gives them. Its operands are nodes on the same device.
// Only its Header may be read without the graph's lock, once it has been handed out.
type Node struct {
	Header
	kind  kind
	args  []*Node
	block *Block
	op    *Operation // of an applied node, or the function that a folded one combines by
	in    Type       // that an applied node's operands are converted to, or AsTheyAre
	bits  [2]uint64  // of a scalar
	axes  []Axis     // of a moved or counted node; a joined one has one
	fold  *folding
	state
}

// An Axis says which index along one axis of an operand each element of a result takes: a path of its own index along
// the axis From, or of 0 if that is -1.
type Axis struct {
	From int
	Path ir.Path
}

type folding struct {
	lines   ir.Lines
	fold    ir.Fold
	divisor int
}

// A Number is the parts of an element in a program: one, or two if it is complex.
type Number = []*ir.Value

// An Operation computes an element from those of its operands, which broadcast.
type Operation struct {
	Name  string
	Cost  int // roughly its instructions
	Whole int // so many of the first operands do not broadcast, and are read as buffers
	Write func(w *Writer, x ...Number) Number

	// These are for an operation that is made at run time.
	Key       []byte // is the same for those that write the same; nil if there are none such
	Arguments []uint64
	Results   int // if not 0, the result has a first axis of this length, and Write returns so many numbers in one

	id int
}

var operations atomic.Int32

// Define returns an operation that lasts as long as the program.
func Define(name string, cost int, write func(w *Writer, x ...Number) Number) *Operation {
	return &Operation{Name: name, Cost: cost, Write: write, id: int(operations.Add(1))}
}

// Reading says that so many of the first operands are read whole.
func (op *Operation) Reading(whole int) *Operation {
	op.Whole = whole
	return op
}

// A Writer is what an operation writes itself with.
type Writer struct {
	*ir.Builder
	Type    Type  // of the result
	Buffers []int // of the operands that are read whole
	first   int   // of the operation's arguments, among the scalars
}

// Argument returns one of the operation's.
func (w *Writer) Argument(t ir.Type, i int) *ir.Value {
	// A kernel's arguments say which scalar they stand for. That takes more bits than t may have.
	return &ir.Value{Type: t, Op: ir.Argument, Bits: uint64(w.first + i)}
}

// As converts a number as gpu.Array.As does.
func As(b *ir.Builder, t Type, x Number) Number {
	converted := make(Number, t.Parts())
	for i := range converted {
		if i < len(x) {
			converted[i] = b.Saturate(t.Part(), x[i])
		} else {
			converted[i] = b.Const(t.Part(), 0)
		}
	}
	return converted
}

func (d *Device) node(k kind, t Type, shape []int, args ...*Node) *Node {
	n := &Node{Header: Header{d, t, shape, 1}, kind: k, args: args}
	for _, length := range shape {
		n.Len *= length
	}
	return n
}

// Scalar returns the number with the given bits in each part.
func (d *Device) Scalar(t Type, bits [2]uint64) *Node {
	n := d.node(scalar, t, nil)
	n.bits = bits
	return n
}

// Count returns the sum of some paths of each element's indices, as Int32 or Int64, or as Uint8 if it is 0 or 1.
func (d *Device) Count(t Type, shape []int, paths ...Axis) *Node {
	c := d.node(counted, t, shape)
	c.axes = paths
	return c
}

// AsTheyAre says that an operation's operands are not converted.
const AsTheyAre Type = -1

// Apply returns an operation's results, of type t, on operands that are converted to the type in.
func Apply(op *Operation, t, in Type, shape []int, args ...*Node) *Node {
	n := args[0].Device.node(applied, t, shape, args...)
	n.op, n.in = op, in
	return n
}

// Unchanged is the operation that gives its operand, and so only converts.
var Unchanged = Define("As", 1, func(_ *Writer, x ...Number) Number { return x[0] })

// Converted returns x as another type.
func Converted(x *Node, t Type) *Node { return Apply(Unchanged, t, t, x.Shape, x) }

// Move returns x at other indices, with an Axis for each of its own. It is stretched along the axes that none names.
func Move(x *Node, shape []int, axes []Axis) *Node {
	n := x.Device.node(moved, x.Type, shape, x)
	n.axes = axes
	return n
}

var same = ir.Line(0, 1)

// Identity returns the axes of a move that changes nothing.
func Identity(rank int) []Axis {
	axes := make([]Axis, rank)
	for i := range axes {
		axes[i] = Axis{i, same}
	}
	return axes
}

// Reshape returns the elements of x in another shape.
func Reshape(x *Node, shape []int) *Node { return x.Device.node(reshaped, x.Type, shape, x) }

// Join returns parts of one type joined along an axis.
func Join(axis int, shape []int, parts ...*Node) *Node {
	n := parts[0].Device.node(joined, parts[0].Type, shape, slices.DeleteFunc(slices.Clone(parts), func(p *Node) bool { return p.Len == 0 })...)
	n.axes = []Axis{{From: axis}}
	return n
}

// Fold returns, as type t, a fold of each part of each line of a real x. Sums are divided by divisor unless that is 0.
func Fold(f ir.Fold, t Type, shape []int, lines ir.Lines, divisor int, x *Node) *Node {
	n := x.Device.node(folded, t, shape, x)
	n.fold = &folding{lines, f, divisor}
	return n
}

// Combine returns n results, of which result j is what an operation makes of the elements j, j+n, ... of x in turn.
// whole are the operation's first operands.
func Combine(op *Operation, n int, x *Node, whole ...*Node) *Node {
	rows := (x.Len + n - 1) / n
	c := x.Device.node(folded, x.Type, []int{n}, append(slices.Clone(whole), x)...)
	c.op, c.fold = op, &folding{lines: ir.Lines{Order: ir.Columns, Outer: 1, N: rows, Inner: n, Span: rows}}
	return c
}

// RunningSums returns, as type t, those along the middle axis of x as (outer, n, inner). x is Int64 or Float64, and not empty.
func RunningSums(t Type, x *Node, outer, n, inner int) *Node {
	lines := x.Device.Split(outer, n, inner, true)
	sums := x.Device.node(scanned, t, x.Shape, x)
	if sums.fold = (&folding{lines: lines}); lines.Parts() > 1 {
		parts := Fold(ir.Sum, x.Type, []int{outer, lines.Parts(), inner}, lines, 0, x)
		sums.args = []*Node{RunningSums(x.Type, parts, outer, lines.Parts(), inner), x}
	}
	return sums
}

// whole returns how many of the first operands are read as buffers.
func (n *Node) whole() int {
	switch n.kind {
	case applied:
		return n.op.Whole
	case folded, scanned:
		return len(n.args) - 1
	}
	return 0
}

// pending reports whether there is work to do for the node, beyond spelling it out.
func (n *Node) pending() bool { return n.kind != stored }
