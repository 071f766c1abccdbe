package ptx

import (
	"fmt"
	"slices"
	"strings"

	"github.com/gopherscope/gopherscope/compiler/ir"
)

// result returns the register that a value of an element is set in.
func (w *writer) result(e *element, v *ir.Value) string {
	if e.values[v.ID] == "" {
		e.values[v.ID] = w.register(v.Type)
	}
	return e.values[v.ID]
}

func (w *writer) operand(e *element, v *ir.Value) string {
	switch {
	case v.Op == ir.Constant:
		return w.constant(v.Type, v.Bits)
	case v.Op == ir.Argument:
		return w.word(v.Type, w.Buffers+1+v.Index)
	case (v.Op == ir.Read || v.Op == ir.Locate) && w.pack*w.packs == 1:
		key := fmt.Sprint("leaf ", v.ID)
		if w.known[key] == "" {
			l := leaf{v.Index, make([]*ir.Value, w.Accesses[v.Index].Parts)}
			l.parts[v.Bits], e.values[v.ID] = v, ""
			w.read(l, e, e)
			w.known[key] = e.values[v.ID]
		}
		return w.known[key]
	}
	return w.result(e, v)
}

func (w *writer) operands(e *element, values []*ir.Value) (registers []string) {
	for _, v := range values {
		registers = append(registers, w.operand(e, v))
	}
	return registers
}

// compute writes the program for one element.
func (w *writer) compute(e *element) {
	if w.Loops && w.Checks { // an earlier fault makes this element needless, and it may take long
		fault := w.get(ir.Uint64, "ld.volatile.global.u64", "["+w.buffer(w.Buffers)+"+0]")
		w.do("@" + w.apply(ir.Less, ir.Uint64, fault, w.faultCode(e, 0)) + " ret")
	}
	cells := make([][]string, len(w.Memories)+1)
	for _, m := range w.Memories {
		cells[m.ID] = w.cells(m)
	}
	labels := make([]string, len(w.Blocks)+2)
	for i := range labels {
		labels[i] = w.newLabel()
	}
	write := func(block *ir.Block) {
		for _, v := range block.Values {
			w.statement(e, v, cells)
		}
		switch {
		case block.Condition != nil:
			w.do("@"+w.operand(e, block.Condition)+" bra", labels[block.Next[0].ID])
			w.do("bra", labels[block.Next[1].ID])
		case block.Next[0] != nil:
			w.do("bra", labels[block.Next[0].ID])
		case block.ID < len(w.Blocks):
			w.do("bra", labels[len(w.Blocks)+1])
		}
	}
	if write(w.Blocks[0]); len(w.Blocks) == 1 {
		return
	}
	for _, block := range w.Blocks[1:] {
		w.mark(labels[block.ID])
		w.aside(func() { write(block) })
	}
	w.mark(labels[len(w.Blocks)+1])
}

func (w *writer) faultCode(e *element, index int) string {
	return w.get(ir.Uint64, "mad.lo.u64", w.convert(ir.Uint64, w.index, e.number()), itoa(1<<ir.FaultBits), itoa(index))
}

// cells returns a register for each value of a memory, or nil if it is indexed as the program runs, and so lies in local memory.
func (w *writer) cells(m *ir.Memory) (registers []string) {
	if slices.ContainsFunc(w.Values, func(v *ir.Value) bool { return v.Memory == m && v.Args[flag(v.Op == ir.Load)].Op != ir.Constant }) {
		if declaration := fmt.Sprintf(".local .align 8 .b8 memory%d[%d];\n", m.ID, 8*len(m.Types)); !strings.Contains(w.declarations.String(), declaration) {
			w.declarations.WriteString(declaration)
		}
		return nil
	}
	for _, t := range m.Types {
		registers = append(registers, w.register(t))
	}
	return registers
}

// load returns the value at an address.
func (w *writer) load(instruction string, t ir.Type, address string) string {
	if t == ir.Bool {
		return w.get(t, "setp.ne.u32", w.load(instruction, ir.Uint8, address), "0")
	}
	return w.get(t, instruction+inMemory(t), "["+address+"+0]")
}

func (w *writer) statement(e *element, v *ir.Value, cells [][]string) {
	x := w.operands(e, v.Args)
	indexed := func(base, index string, size int) string {
		return w.get(ir.Uint64, "mad.lo.u64", index, itoa(size), base)
	}
	local := func(index string) string {
		return indexed(w.once(ir.Uint64, "mov.u64", fmt.Sprint("memory", v.Memory.ID)), index, 8)
	}
	var result string
	switch t := v.Args[0].Type; v.Op {
	case ir.Move:
		w.set(t, x[0], x[1])
	case ir.Load:
		if registers := cells[v.Memory.ID]; registers != nil {
			w.set(t, x[0], registers[v.Args[1].Bits])
		} else {
			w.set(t, x[0], w.load("ld.local", t, local(x[1])))
		}
	case ir.Store:
		if t = v.Args[1].Type; cells[v.Memory.ID] != nil {
			w.set(t, cells[v.Memory.ID][v.Args[0].Bits], x[1])
		} else if t == ir.Bool {
			w.transfer("st.local", ir.Uint8, local(x[0]), []string{w.convert(ir.Uint8, t, x[1])})
		} else {
			w.transfer("st.local", t, local(x[0]), x[1:])
		}
	case ir.Check:
		w.when("!"+x[0], func() {
			w.do("red.global.min.u64", "["+w.buffer(w.Buffers)+"+0]", w.faultCode(e, v.Index))
			w.do("ret")
		})
	case ir.Gather:
		result = w.load("ld.global.nc", v.Type, indexed(w.buffer(v.Index), x[0], v.Type.Size()))
	case ir.Neighbour:
		offset, inside := w.offset(ir.Border(v.Bits), x)
		result = w.load("ld.global.nc", v.Type, indexed(w.buffer(v.Index), offset, v.Type.Size()))
		if ir.Border(v.Bits) == ir.Zero {
			result = w.choose(v.Type, inside, result, w.constant(v.Type, 0))
		}
	default:
		result = w.operation(v, x)
	}
	// A value that is used in an earlier block has its register already. A conversion may return its operand's, which
	// may be set again.
	if result != "" && (e.values[v.ID] != "" || slices.Contains(x, result)) {
		w.set(v.Type, w.result(e, v), result)
	} else {
		e.values[v.ID] = result
	}
}

// offset returns the element that a Neighbour with the given operands reads, and whether that lies within the volume.
func (w *writer) offset(border ir.Border, x []string) (element, inside string) {
	const t = ir.Int64
	op := func(name string, operands ...string) string { return w.get(t, name+".s64", operands...) }
	sum := "0"
	inside = w.constant(ir.Bool, 1)
	for axis := range 3 {
		position, n := x[4+axis], x[7+axis]
		i := op("add", position, x[1+axis])
		within := w.apply(ir.Less, ir.Uint64, i, n)
		inside = w.apply(ir.And, ir.Bool, inside, within)
		w.when("!"+within, func() {
			if border == ir.Replicate || border == ir.Zero {
				w.set(t, i, op("max", op("min", i, op("sub", n, "1")), "0"))
				return
			}
			period := n
			if border != ir.Wrap {
				period = op("max", op("mad.lo", n, "2", itoa(-2*flag(border == ir.Mirror))), "1")
			}
			folded := op("rem", i, period)
			folded = w.choose(t, w.apply(ir.Less, t, folded, "0"), op("add", folded, period), folded)
			w.set(t, i, w.choose(t, w.apply(ir.Less, t, folded, n), folded, op("sub", op("sub", period, folded), itoa(flag(border == ir.Reflect)))))
		})
		sum = op("mad.lo", n, sum, op("sub", i, position))
	}
	return op("add", x[0], sum), inside
}
