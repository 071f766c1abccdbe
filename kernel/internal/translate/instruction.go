package translate

import (
	"go/token"
	"go/types"
	"slices"

	"golang.org/x/tools/go/ssa"

	"github.com/gopherscope/gopherscope/compiler/ir"
)

func (f *frame) operand(v ssa.Value) *value {
	switch v := v.(type) {
	case nil:
		return nil
	case *ssa.Const:
		return f.constant(v)
	case *ssa.Function:
		return &value{function: &function{Outside: f.outside[v]}}
	case *ssa.Builtin:
		return &value{}
	case *ssa.Global:
		variable := f.outside[v].Variable.value()
		if !variable.IsValid() {
			f.refuse("use %s", v.Name())
		}
		return &value{host: addressable(variable)}
	}
	return f.values[v]
}

func pointed(t types.Type) types.Type { return t.Underlying().(*types.Pointer).Elem() }

// instruction writes anything but a jump, and returns its value if it has one.
func (f *frame) instruction(s step) *value {
	x := make([]*value, len(s.operands))
	for i, operand := range s.operands {
		x[i] = f.operand(operand)
	}
	switch instr := s.Instruction.(type) {
	case *ssa.Call:
		return f.callInstruction(instr, s.operands, x)
	case *ssa.Panic:
		f.check(f.Const(ir.Bool, 0), "panic"+f.reason(s.operands[0]))
		return nil
	case *ssa.MakeInterface: // for a panic; any other use is refused
		return &value{}
	case *ssa.Alloc:
		if instr.Comment == "varargs" && count(pointed(instr.Type())) < 0 {
			f.refuse("print, or call a function that takes any values")
		}
		return f.alloc(pointed(instr.Type()), f.zero(pointed(instr.Type())))
	case *ssa.Go, *ssa.Defer, *ssa.RunDefers:
		f.refuse("use go or defer")
	case *ssa.MakeSlice:
		f.refuse("make a slice whose length is not constant; use an array")
	}
	for _, operand := range append([]ssa.Value{asValue(s.Instruction)}, s.operands...) {
		if operand != nil && foreign(operand.Type()) != "" {
			f.refuse("use %s", foreign(operand.Type()))
		}
	}
	switch instr := s.Instruction.(type) {
	case *ssa.BinOp:
		return f.binary(instr.Op, f.parts(x[0]), f.parts(x[1]))
	case *ssa.UnOp:
		return f.unary(instr, x[0])
	case *ssa.Convert:
		converted := &value{}
		for i, to := range f.layout(instr.Type()) {
			converted.parts = append(converted.parts, f.Convert(to, f.parts(x[0])[i]))
		}
		return converted
	case *ssa.ChangeType:
		return x[0]
	case *ssa.Extract:
		return x[0].items[instr.Index]
	case *ssa.MakeClosure:
		return &value{function: &function{Outside: x[0].function.Outside, captured: x[1:]}}
	case *ssa.Store:
		f.store(x[0], x[1])
	case *ssa.FieldAddr:
		return f.fieldAddress(x[0], pointed(s.operands[0].Type()), instr.Field)
	case *ssa.Field:
		return f.field(x[0], s.operands[0].Type().Underlying().(*types.Struct), instr.Field)
	case *ssa.IndexAddr:
		return f.elementAddress(x[0], s.operands[0].Type(), f.integer(x[1]))
	case *ssa.Index:
		return f.element(x[0], s.operands[0].Type(), f.integer(x[1]))
	case *ssa.Slice:
		return f.slice(x[0], s.operands[0].Type(), x[1:])
	default:
		f.refuse("do this")
	}
	return nil
}

func asValue(instr ssa.Instruction) ssa.Value {
	v, _ := instr.(ssa.Value)
	return v
}

// reason returns the text of a panic with a constant.
func (f *frame) reason(v ssa.Value) string {
	if made, ok := v.(*ssa.MakeInterface); ok {
		steps := f.steps[made.Block().Index]
		i := slices.IndexFunc(steps, func(s step) bool { return s.Instruction == made })
		if c, ok := steps[i].operands[0].(*ssa.Const); ok && c.Value != nil {
			return ": " + c.Value.ExactString()
		}
	}
	return ""
}

func (t *translation) unary(instr *ssa.UnOp, x *value) *value {
	if instr.Op == token.MUL {
		return t.load(x, instr.Type())
	}
	result := &value{}
	for _, part := range t.parts(x) {
		switch instr.Op {
		case token.SUB:
			part = t.Apply(ir.Neg, part)
		case token.NOT:
			part = t.Not(part)
		default:
			part = t.Apply(ir.Xor, part, t.Const(part.Type, ^uint64(0)))
		}
		result.parts = append(result.parts, part)
	}
	return result
}

var operators = map[token.Token]ir.Op{
	token.ADD: ir.Add, token.SUB: ir.Sub, token.MUL: ir.Mul, token.QUO: ir.Div, token.REM: ir.Rem, token.AND: ir.And, token.OR: ir.Or,
	token.XOR: ir.Xor, token.AND_NOT: ir.AndNot, token.SHL: ir.Shl, token.SHR: ir.Shr,
	token.LSS: ir.Less, token.LEQ: ir.LessEqual, token.GTR: ir.Less, token.GEQ: ir.LessEqual,
}

func (t *translation) binary(operator token.Token, x, y []*ir.Value) *value {
	if operator == token.EQL || operator == token.NEQ {
		compare, gather, result := ir.Equal, ir.And, t.Const(ir.Bool, 1)
		if operator == token.NEQ {
			compare, gather, result = ir.NotEqual, ir.Or, t.Const(ir.Bool, 0)
		}
		for i := range x {
			if one := t.Apply(compare, x[i], y[i]); i == 0 {
				result = one
			} else {
				result = t.Apply(gather, result, one)
			}
		}
		return number(result)
	}
	op, a, b := operators[operator], x[0], y[0]
	switch {
	case len(x) == 2:
		if op == ir.Add || op == ir.Sub {
			return &value{parts: t.Complex(op, x, y)}
		}
		// Go multiplies and divides in float64.
		return &value{parts: t.ConvertParts(a.Type, t.Complex(op, t.ConvertParts(ir.Float64, x), t.ConvertParts(ir.Float64, y)))}
	case operator == token.GTR || operator == token.GEQ:
		a, b = b, a
	case (op == ir.Div || op == ir.Rem) && !a.Type.IsFloat():
		t.check(t.Convert(ir.Bool, b), "integer divide by zero")
	case op == ir.Shl || op == ir.Shr:
		if b.Type.IsSigned() {
			t.check(t.Apply(ir.LessEqual, t.Const(b.Type, 0), b), "negative shift amount")
		}
		b = t.Convert(ir.Uint64, b)
	}
	return number(t.Apply(op, a, b))
}
