package bytecode

import (
	"go/types"
	"unicode/utf8"

	"golang.org/x/tools/go/ssa"

	"github.com/gopherscope/gopherscope/kernel/internal/guard"
	"github.com/gopherscope/gopherscope/kernel/internal/link"
)

// host compiles an operation of the host. The frequent ones are done here, and the host is left their rare cases.
func (c *compiler) host(v *ssa.Call, op *link.Op) {
	args := v.Call.Args
	switch op.Kind {
	case link.Enter:
		c.frame, c.site, c.functions[c.f].site = v, op.Site, op.Site
		return
	case link.At:
		c.site = op.Site
		return
	case link.Leave:
		return
	}
	if op.Method != nil {
		c.invoke(v, op)
		return
	} else if op.Source != nil {
		f := args[0]
		if made, ok := f.(*ssa.MakeClosure); ok {
			f = made.Fn
		}
		c.registers[v] = c.value(args[0])
		c.functions[f.(*ssa.Function)].source = op.Source
		return
	}
	switch instr := op.For.(type) {
	case *ssa.Lookup:
		if instr.CommaOk || !c.accumulate(v) {
			c.lookup(v, args[0], args[1], instr.CommaOk)
		}
	case *ssa.MapUpdate:
		if !c.merged[args[2]] {
			c.update(args[0], args[1], args[2])
		}
	case *ssa.Range:
		c.startRange(v, args[0])
	case *ssa.Next:
		if instr.IsString {
			c.nextRune(v, args[0])
		} else {
			c.nextEntry(v, args[0])
		}
	case *ssa.TypeAssert:
		c.assert(v, op, instr)
	case *ssa.MakeInterface:
		c.boxLatest(v, op)
	case *ssa.MakeSlice:
		const surelyFits = 1 << 20 // bytes
		length, capacity, most, check := c.value(args[0]), c.value(args[1]), uint64(surelyFits/(c.Type(instr.Type()).Elem().Size()+1)), c.boxed(v, op)
		c.do(func(frame *guard.Frame, r registers) {
			if *r.word(length) > *r.word(capacity) || *r.word(capacity) > most {
				check(frame, r)
			}
		})
	case *ssa.Slice:
		if _, constant := args[0].(*ssa.Const); !constant { // else the type checker has compared it with the capacity
			c.do(c.boxed(v, op))
		}
	case *ssa.Panic:
		c.do(c.boxed(v, op))
	case *ssa.Call:
		if name := instr.Call.Value.Name(); name == "delete" {
			c.remove(args[1], args[2])
		} else if name != "min" && name != "max" || !c.extreme(v, args[1:], name == "max") {
			c.emit(instruction{op: opDo, do: c.boxed(v, op), call: &call{}})
		}
	default:
		c.emit(instruction{op: opDo, do: c.boxed(v, op), call: &call{}})
	}
}

// boxed returns the call of an operation as an interpreter would make it.
func (c *compiler) boxed(v *ssa.Call, op *link.Op) action {
	var operands []func(*guard.Frame, registers) any
	for _, arg := range v.Call.Args {
		operands = append(operands, c.operand(arg))
	}
	to, results, work := c.result(v), c.parts(v.Type()), op.Call
	_, several := v.Type().(*types.Tuple)
	return func(frame *guard.Frame, r registers) {
		args := make([]any, len(operands))
		for i, operand := range operands {
			args[i] = operand(frame, r)
		}
		result, to := work(args), to
		guard.Resume(frame)
		for i, s := range results {
			if several {
				s.unbox(r, to, result.([]any)[i])
			} else {
				s.unbox(r, to, result)
			}
			to = to.plus(len(s.leaves))
		}
	}
}

func (c *compiler) operand(v ssa.Value) func(*guard.Frame, registers) any {
	if v == c.frame {
		return func(frame *guard.Frame, _ registers) any { return frame }
	}
	s, x := c.shape(v.Type()), c.value(v)
	return func(_ *guard.Frame, r registers) any { return s.box(r, x) }
}

// nextRune steps through a string. The register of the range holds it, with the next offset in place of a capacity.
func (c *compiler) nextRune(v, state ssa.Value) {
	to, x := c.result(v), c.value(state)
	c.do(func(_ *guard.Frame, r registers) {
		at := r.int(x + capacityWord)
		letter, size := utf8.DecodeRuneInString((*r.string(x))[*at:])
		r.setBool(to, size > 0)
		*r.int(to.plus(1)), *r.int(to.plus(2)) = *at, int(letter)
		*at += size
	})
}
