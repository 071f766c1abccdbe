package bytecode

import (
	"fmt"
	"go/token"
	"reflect"
	"slices"
	"unsafe"

	"golang.org/x/tools/go/ssa"

	"github.com/gopherscope/gopherscope/kernel/internal/guard"
	"github.com/gopherscope/gopherscope/kernel/internal/link"
)

// A compiler writes the code of one function. It visits a value before any use of it, other than by a phi.
type compiler struct {
	*unit
	body
	f     *ssa.Function
	frame ssa.Value

	registers map[ssa.Value]reg // the first of each value; values that are the same bits share them
	known     map[guard.Register]reg
	addresses map[ssa.Value]address
	checked   map[ssa.Value][]*ssa.BasicBlock // where a pointer has been found not to be nil
	merged    map[ssa.Value]bool              // the values that their one user works out
	labels    []int32                         // the blocks', and then others

	loaded map[*ssa.Global]ssa.Value // the variables that this block has read, and that cannot have changed since
	block  *ssa.BasicBlock
	rest   []ssa.Instruction // those of the block that are still to come
	site   *guard.Site
}

func (u *unit) compile(f *ssa.Function) {
	c := &compiler{
		unit: u, f: f, registers: map[ssa.Value]reg{}, known: map[guard.Register]reg{}, addresses: map[ssa.Value]address{},
		checked: map[ssa.Value][]*ssa.BasicBlock{}, merged: map[ssa.Value]bool{}, labels: make([]int32, len(f.Blocks)),
	}
	out := u.functions[f]
	out.results = u.parts(f.Signature.Results())
	c.reserve(leavesOf(out.results)...)
	out.firstParam = c.reserve()
	for _, p := range f.Params {
		out.params = append(out.params, u.shape(p.Type()))
		c.result(p)
	}
	out.firstFree = c.reserve()
	for _, v := range f.FreeVars {
		out.captured = append(out.captured, u.shape(v.Type()))
		c.result(v)
	}
	sites := map[*ssa.BasicBlock]*guard.Site{} // at the end of each
	for _, block := range blockOrder(f) {
		c.block, c.site, c.labels[block.Index] = block, sites[block.Idom()], int32(len(c.code))
		c.loaded = map[*ssa.Global]ssa.Value{}
		for i, instr := range block.Instrs {
			c.rest = block.Instrs[i+1:]
			c.instruction(instr)
		}
		sites[block] = c.site
	}
	c.assemble()
	c.size = max(c.size, 1)
	out.plain = c.body
}

// reserve returns the first of some new registers.
func (c *compiler) reserve(leaves ...leaf) reg {
	first := firstReg.plus(c.size)
	c.size += len(leaves)
	c.holds = c.holds || slices.ContainsFunc(leaves, func(l leaf) bool { return !l.class.number() })
	return first
}

func (c *compiler) temporary(k class) reg { return c.reserve(leaf{class: k}) }

// result returns the registers that an instruction is to write.
func (c *compiler) result(v ssa.Value) reg {
	if _, ok := c.registers[v]; !ok {
		c.registers[v] = c.reserve(c.leaves(v.Type())...)
	}
	return c.registers[v]
}

// value returns the registers that hold an operand.
func (c *compiler) value(v ssa.Value) reg {
	switch v := v.(type) {
	case *ssa.Const:
		return c.literal(v)
	case *ssa.Global:
		return c.fixed(guard.Register{Pointer: c.Addresses[v].UnsafePointer()})
	case *ssa.Function:
		return c.fixed(guard.Register{Pointer: *c.place(v)})
	}
	return c.result(v)
}

func (c *compiler) literal(k *ssa.Const) reg {
	s := c.shape(k.Type())
	if s.large {
		to := c.temporary(large)
		c.do(func(_ *guard.Frame, r registers) { s.zero(r, to) })
		return to
	}
	values := make([]guard.Register, len(s.leaves))
	if k.Value != nil {
		s.unbox(registers{unsafe.Pointer(&values[0])}, firstReg, link.Constant(k.Value, s.typ).Interface())
	}
	if len(values) == 1 {
		return c.fixed(values[0])
	}
	first := c.reserve()
	for _, value := range values {
		c.constants = append(c.constants, constant{c.temporary(words), value})
	}
	return first
}

// fixed returns a register that has a value from the start of each call.
func (c *compiler) fixed(value guard.Register) reg {
	if _, ok := c.known[value]; !ok {
		c.known[value] = c.temporary(words)
		c.constants = append(c.constants, constant{c.known[value], value})
	}
	return c.known[value]
}

func (c *compiler) integer(n int) reg { return c.fixed(guard.Register{Number: uint64(n)}) }

func (c *compiler) emit(i instruction) {
	if i.site = c.site; i.call != nil {
		clear(c.loaded)
	}
	c.code = append(c.code, i)
}

func (c *compiler) op(op opcode, a, x, y reg) { c.emit(instruction{op: op, a: a, b: x, c: y}) }

// do adds a closure, which must not refer to the compiler.
func (c *compiler) do(work action) { c.emit(instruction{op: opDo, do: work}) }

func fail(fault guard.RuntimeError) action { return func(*guard.Frame, registers) { panic(fault) } }

// operation returns the operation of the host that an instruction calls, or nil.
func (c *compiler) operation(instr ssa.Instruction) *link.Op {
	if call, ok := instr.(*ssa.Call); ok {
		g, _ := call.Call.Value.(*ssa.Global)
		return c.Ops[g]
	}
	return nil
}

// onlyUser returns the next instruction that does any work if nothing else uses v, and else nil.
func (c *compiler) onlyUser(v ssa.Value) ssa.Instruction { return c.onlyUserIn(c.rest, v) }

func (c *compiler) onlyUserIn(rest []ssa.Instruction, v ssa.Value) ssa.Instruction {
	for _, next := range rest {
		if op := c.operation(next); op != nil && op.Kind == link.At {
			continue
		}
		if users := *v.Referrers(); len(users) == 1 && users[0] == next {
			return next
		}
		break
	}
	return nil
}

func (c *compiler) instruction(instr ssa.Instruction) {
	switch instr := instr.(type) {
	case *ssa.Phi, *ssa.DebugRef:
	case *ssa.Jump:
		c.leave(c.block.Succs[0])
	case *ssa.If:
		c.choose(instr)
	case *ssa.Return:
		c.giveBack(instr)
	case *ssa.Panic: // the operation before it has panicked
		c.emit(instruction{op: opReturn})
	case *ssa.Call:
		c.call(instr)
	case *ssa.MakeClosure:
		c.closure(instr)
	case *ssa.BinOp:
		c.binary(instr)
	case *ssa.UnOp:
		if instr.Op == token.MUL {
			c.load(instr)
		} else {
			c.unary(instr)
		}
	case *ssa.Convert:
		c.convert(instr)
	case *ssa.ChangeType:
		c.retype(instr, instr.X)
	case *ssa.ChangeInterface:
		c.retype(instr, instr.X)
	case *ssa.MakeInterface:
		c.retype(instr, instr.X)
	case *ssa.Extract:
		c.registers[instr] = c.value(instr.Tuple).plus(len(leavesOf(c.parts(instr.Tuple.Type())[:instr.Index])))
	case *ssa.Alloc:
		c.alloc(instr)
	case *ssa.Store:
		c.store(instr)
	case *ssa.FieldAddr:
		c.fieldAddress(instr)
	case *ssa.IndexAddr:
		c.indexAddress(instr)
	case *ssa.Field:
		c.field(instr)
	case *ssa.Index:
		c.index(instr, instr.X, instr.Index)
	case *ssa.Lookup: // in a string
		c.index(instr, instr.X, instr.Index)
	case *ssa.Slice:
		c.slice(instr)
	case *ssa.SliceToArrayPointer:
		x, n := c.value(instr.X), c.Type(instr.Type()).Elem().Len()
		c.do(func(_ *guard.Frame, r registers) { link.CheckArray(*r.int(x), n) })
		c.registers[instr] = x
	case *ssa.MakeSlice:
		to, length, capacity, element := c.result(instr), c.value(instr.Len), c.value(instr.Cap), descriptor(c.Type(instr.Type()).Elem())
		c.do(func(_ *guard.Frame, r registers) {
			*r.slice(to) = slice{allocateArray(element, *r.int(capacity)), *r.int(length), *r.int(capacity)}
		})
	case *ssa.MakeMap:
		to, t := c.result(instr), c.Type(instr.Type())
		c.do(func(_ *guard.Frame, r registers) { *r.pointer(to) = reflect.MakeMap(t).UnsafePointer() })
	case *ssa.MakeChan:
		to, size, t := c.result(instr), c.value(instr.Size), c.Type(instr.Type())
		c.do(func(_ *guard.Frame, r registers) { *r.pointer(to) = link.MakeChan(t, *r.int(size)).UnsafePointer() })
	default:
		panic(refusal(fmt.Sprintf("%T", instr)))
	}
}
