package gpu

import (
	"runtime"
	"slices"
	"strings"

	"github.com/gopherscope/gopherscope/compiler/ir"
	"github.com/gopherscope/gopherscope/gpu/core"
)

// A call writes one function as an operation. What the function reads at known offsets, such as a stencil's neighbours,
// becomes operands of its own, which fuse like any others. What it indexes as it runs is read from whole arrays.
type call struct {
	application
	*ir.Builder
	device *Device
	inputs []node // input 2i+k of the program is part k of inputs[i]
	whole  []node // by buffer; the first is the tables
	held   []*core.Array
	urgent bool
}

func (a application) newCall(d *Device) *call {
	return &call{application: a, Builder: ir.NewBuilder(d == cpu), device: d, whole: []node{nil}}
}

// hold keeps an array until the call's result holds what it needs of it.
func (c *call) hold(a *Array) *Array {
	c.held = append(c.held, a.core())
	return a
}

func (c *call) free() {
	for _, a := range c.held {
		a.Free()
	}
}

// input returns the parts of an element of x.
func (c *call) input(x node) (parts number) {
	for part := range x.Type.Parts() {
		parts = append(parts, c.Input(x.Type.Part(), 2*len(c.inputs)+part))
	}
	c.inputs = append(c.inputs, x)
	return parts
}

// argument returns an element of x as a parameter of the given type.
func (c *call) argument(x node, t []ir.Type) number {
	if t[0] != ir.Bool || typeOf(x).isComplex() {
		x = as(x, dtypeOf(t))
	}
	return c.ConvertParts(t[0], c.input(x))
}

func (c *call) buffer(x node) int {
	if !slices.Contains(c.whole, x) {
		c.whole = append(c.whole, x)
	}
	return slices.Index(c.whole, x)
}

// starts returns where each line along an array's last axis starts in a buffer, the stride along it, and the buffer's array.
func (c *call) starts(a *Array) (start *ir.Value, stride int, base node) {
	held, offset, strides := a.core().Strided()
	last, paths := len(strides)-1, []core.Axis{{From: -1, Path: ir.Line(offset, 0)}}
	for axis, stride := range strides[:last] {
		paths = append(paths, core.Axis{From: axis, Path: ir.Line(0, stride)})
	}
	return c.input(held.Node().Device.Count(Int64.core(), a.Shape()[:last], paths...))[0], strides[last], c.hold((*Array)(held)).node()
}

// line returns the lines along an array's last axis, as numbers of type t.
func (c *call) line(a *Array, t []ir.Type) *ir.Memory {
	x := a.node()
	as(x, dtypeOf(t))
	last := len(x.Shape) - 1
	start, stride, base := c.starts(a)
	step, known := c.Argument(ir.Int64, uint64(stride)), map[uint64]*ir.Value{}
	return c.View(slices.Repeat(t, x.Shape[last]), func(_ ir.Type, index *ir.Value) *ir.Value {
		i, fixed := index.Constant()
		if !fixed {
			return c.Saturate(t[0], c.Gather(x.Type.Part(), c.buffer(base), c.Apply(ir.Add, start, c.Apply(ir.Mul, index, step))))
		} else if known[i] == nil {
			known[i] = c.argument(indexed(x, last, int(i)), t)[0]
		}
		return known[i]
	})
}

// mapping returns f of the arrays' elements.
func (c *call) mapping(f *function, arrays []*Array) node {
	var compiled compiledCall
	args := make([]ir.Operand, len(arrays))
	for i, a := range arrays {
		switch a = c.hold(a.To(c.device)); {
		case c.stencil && f.source == nil:
			compiled.grids = append(compiled.grids, c.grid(a))
		case c.stencil:
			args[i].Point = c.point(a.node())
		case f.lines[i] && f.source == nil:
			whole := c.hold(a.As(dtypeOf(f.params[i]))).Compute()
			start, _, _ := c.starts(whole)
			args[i].Parts, compiled.lines = number{start}, append(compiled.lines, whole)
		case f.lines[i]:
			args[i].Line = c.line(a, f.params[i])
		default:
			args[i].Parts = c.argument(a.node(), f.params[i])
		}
	}
	t := dtypeOf(f.results[0])
	for _, result := range f.results {
		t = commonType(t, dtypeOf(result))
	}
	parts, results := c.write(f, args, compiled), number{}
	for _, result := range f.results {
		results, parts = append(results, core.As(c.Builder, t.core(), parts[:len(result)])...), parts[len(result):]
	}
	op, operands := c.operation(results, true)
	shape := c.shape
	if f.several {
		op.Results, shape = len(f.results), checked(append([]int{len(f.results)}, shape...))
	}
	// A last operand gives a device even to a function that reads nothing.
	return core.Apply(op, t.core(), core.AsTheyAre, shape, append(operands, operandOf(0).on(c.device.core(), Uint8))...)
}

// combining returns a function of two numbers as an operation, and the operands that it reads whole.
func (c *call) combining(f *function) (*core.Operation, []node) {
	var args []ir.Operand
	for _, t := range f.params {
		args = append(args, ir.Operand{Parts: c.argument(operandOf(0).on(c.device.core(), dtypeOf(t)), t)})
	}
	op, operands := c.operation(c.write(f, args, compiledCall{}), false)
	return op, operands[:op.Whole]
}

func (c *call) write(f *function, args []ir.Operand, compiled compiledCall) number {
	if f.source == nil {
		return compiled.write(c.Builder, f, args)
	}
	parts, err := f.source.Inline(c.Builder, args)
	runtime.KeepAlive(f.Value) // it holds the variables that its source names
	if err != nil {
		failf("%s: %v", c.name, err)
	}
	return parts
}

// operation finishes the program, and returns its operands: with prune, only those that it uses.
func (c *call) operation(results number, prune bool) (op *core.Operation, operands []node) {
	const dearest = 300 // so that it is never stored for its cost alone
	p := c.Finish(results)
	if len(c.Tables) > 0 {
		c.whole[0] = c.hold(c.device.FromSlice(c.Tables)).node()
	}
	usedWhole, used := make([]bool, len(c.whole)), make([]bool, len(c.inputs))
	op = &core.Operation{Name: c.name}
	for _, v := range p.Values {
		switch op.Cost++; v.Op {
		case ir.Gather, ir.Neighbour:
			usedWhole[v.Index] = true
		case ir.Input:
			used[v.Index/2], op.Cost = true, op.Cost-1
		case ir.Argument:
			op.Arguments = append(op.Arguments, v.Bits)
		case ir.Call:
			op.Cost += 15
		}
	}
	buffers, inputs := make([]int, len(c.whole)), make([]int, len(c.inputs)) // their places among the operands of each kind
	for i, x := range c.whole {
		if usedWhole[i] {
			buffers[i], operands, op.Whole = op.Whole, append(operands, x), op.Whole+1
		}
	}
	for i, x := range c.inputs {
		if used[i] || !prune {
			inputs[i], operands = len(operands)-op.Whole, append(operands, x)
		}
	}
	if op.Cost = min(op.Cost, dearest); p.Loops {
		op.Cost = dearest
	}
	if c.urgent = p.Checks || p.Compiled; !p.Compiled {
		op.Key = append(p.Key(), strings.Join(p.Faults, "\x00")...)
	}
	op.Write = func(w writer, x ...number) number {
		own := make([]int, len(buffers))
		for i, k := range buffers {
			if usedWhole[i] {
				own[i] = w.Buffers[k]
			}
		}
		return w.Inline(p, func(v *ir.Value) *ir.Value {
			if v.Op == ir.Argument {
				return w.Argument(v.Type, v.Index)
			}
			return x[inputs[v.Index/2]][v.Index%2]
		}, own)
	}
	return op, operands
}
