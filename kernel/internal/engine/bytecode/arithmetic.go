package bytecode

import (
	"go/token"
	"go/types"
	"math"
	"reflect"
	"unsafe"

	"golang.org/x/tools/go/ssa"

	"github.com/gopherscope/gopherscope/internal/memory"
	"github.com/gopherscope/gopherscope/kernel/internal/guard"
)

func is(v ssa.Value, info types.BasicInfo) bool {
	t, ok := v.Type().Underlying().(*types.Basic)
	return ok && t.Info()&info != 0
}

func (c *compiler) class(v ssa.Value) class { return c.shape(v.Type()).leaves[0].class }

var (
	integerOps = map[token.Token]opcode{
		token.ADD: opAdd, token.SUB: opSub, token.MUL: opMul, token.QUO: opDiv, token.REM: opRem, token.AND: opAnd,
		token.OR: opOr, token.XOR: opXor, token.AND_NOT: opAndNot, token.SHL: opLeft, token.SHR: opRight,
	}
	unsignedOps = map[opcode]opcode{opDiv: opDivUnsigned, opRem: opRemUnsigned, opRight: opRightUnsigned, opLess: opLessUnsigned}
	floatOps    = map[class]map[token.Token]opcode{
		float64s: {token.ADD: opAdd64, token.SUB: opSub64, token.MUL: opMul64, token.QUO: opDiv64, token.LSS: opLess64, token.LEQ: opAtMost64, token.EQL: opEqual64},
		float32s: {token.ADD: opAdd32, token.SUB: opSub32, token.MUL: opMul32, token.QUO: opDiv32, token.LSS: opLess32, token.LEQ: opAtMost32, token.EQL: opEqual32},
	}
)

// signed returns the form of an instruction that suits the sign of x.
func signed(op opcode, x ssa.Value) opcode {
	if other, ok := unsignedOps[op]; ok && is(x, types.IsUnsigned) {
		return other
	}
	return op
}

func (c *compiler) binary(v *ssa.BinOp) {
	if c.merged[v] {
		return
	} else if v.Op.Precedence() == token.EQL.Precedence() {
		c.comparison(v)
		return
	}
	x, y, k := c.value(v.X), c.value(v.Y), c.class(v)
	switch {
	case is(v, types.IsString):
		to := c.result(v)
		c.do(func(_ *guard.Frame, r registers) {
			if bytes := len(*r.string(x)) + len(*r.string(y)); bytes >= memory.Large {
				guard.Afford(bytes, 1)
			}
			*r.string(to) = *r.string(x) + *r.string(y)
		})
	case is(v, types.IsComplex):
		c.complexBinary(v.Op, k, c.result(v), x, y)
	case is(v, types.IsFloat):
		c.op(floatOps[k][v.Op], c.destination(v), x, y)
	default:
		if _, constant := v.Y.(*ssa.Const); !constant && !is(v.Y, types.IsUnsigned) && (v.Op == token.SHL || v.Op == token.SHR) {
			c.emit(instruction{op: opCheckShift, b: y, do: fail("runtime error: negative shift amount")})
		}
		to := c.destination(v)
		c.emit(instruction{op: signed(integerOps[v.Op], v), a: to, b: x, c: y, do: fail("runtime error: integer divide by zero")})
		switch v.Op {
		case token.ADD, token.SUB, token.MUL, token.QUO, token.SHL:
			c.narrow(k, to, to)
		}
	}
}

var narrowings = map[class]instruction{
	int8s: {op: opExtend, n: 56}, int16s: {op: opExtend, n: 48}, int32s: {op: opExtend, n: 32},
	uint8s: {op: opMask, n: math.MaxUint8}, uint16s: {op: opMask, n: math.MaxUint16}, uint32s: {op: opMask, n: 1<<32 - 1},
}

// narrow wraps an integer into the range of a class of under 64 bits. It does nothing for any other class.
func (c *compiler) narrow(k class, to, from reg) {
	if in, ok := narrowings[k]; ok {
		in.a, in.b = to, from
		c.emit(in)
	}
}

func (r registers) complex(x reg) complex128 { return complex(*r.float(x), *r.float(x + stride)) }

func (r registers) setComplex(x reg, z complex128) {
	*r.float(x), *r.float(x + stride) = real(z), imag(z)
}

func (c *compiler) complexBinary(op token.Token, k class, to, x, y reg) {
	switch {
	case op == token.ADD || op == token.SUB:
		c.op(floatOps[k][op], to, x, y)
		c.op(floatOps[k][op], to+stride, x+stride, y+stride)
	case k == float32s: // the compiler too works in the wider type
		wide := c.reserve(make([]leaf, 4)...)
		for i, part := range []reg{x, x + stride, y, y + stride} {
			c.op(opWiden, wide.plus(i), part, 0)
		}
		c.complexBinary(op, float64s, to, wide, wide.plus(2))
		c.op(opRound, to, to, 0)
		c.op(opRound, to+stride, to+stride, 0)
	case op == token.MUL:
		products := c.reserve(make([]leaf, 4)...)
		for i, factors := range [][2]reg{{x, y}, {x + stride, y + stride}, {x, y + stride}, {x + stride, y}} {
			c.op(opMul64, products.plus(i), factors[0], factors[1])
		}
		c.op(opSub64, to, products, products.plus(1))
		c.op(opAdd64, to+stride, products.plus(2), products.plus(3))
	default:
		c.do(func(_ *guard.Frame, r registers) { r.setComplex(to, r.complex(x)/r.complex(y)) })
	}
}

func (c *compiler) unary(v *ssa.UnOp) {
	to, x := c.result(v), c.value(v.X)
	for i, l := range c.leaves(v.Type()) {
		switch {
		case v.Op == token.NOT:
			c.op(opXor, to, x, c.integer(1))
		case l.class == float64s:
			c.op(opXor, to.plus(i), x.plus(i), c.fixed(guard.Register{Number: 1 << 63}))
		case l.class == float32s:
			c.op(opXor, to.plus(i), x.plus(i), c.fixed(guard.Register{Number: 1 << 31}))
		case v.Op == token.XOR:
			c.op(opXor, to, x, c.integer(-1))
			c.narrow(l.class, to, to)
		default:
			c.op(opSub, to, c.integer(0), x)
			c.narrow(l.class, to, to)
		}
	}
}

// extreme is min or max. It reports whether the machine has them for the operands' type.
func (c *compiler) extreme(v ssa.Value, operands []ssa.Value, greatest bool) bool {
	k := c.class(v)
	if k == stringHeaders || k == words && is(v, types.IsUnsigned) {
		return false
	}
	op := map[bool]opcode{false: opMin, true: opMax}[greatest]
	if is(v, types.IsFloat) {
		op = map[bool]opcode{false: opMin64, true: opMax64}[greatest]
	}
	to, best := c.result(v), c.widened(operands[0])
	if len(operands) == 1 {
		c.op(opMove, to, best, 0)
	}
	for _, next := range operands[1:] {
		c.op(op, to, best, c.widened(next))
		best = to
	}
	if k == float32s {
		c.op(opRound, to, to, 0)
	}
	return true
}

// widened returns the register of a number, where a float32 has become a float64.
func (c *compiler) widened(v ssa.Value) reg {
	if c.class(v) != float32s {
		return c.value(v)
	}
	wide := c.temporary(float64s)
	c.op(opWiden, wide, c.value(v), 0)
	return wide
}

func (c *compiler) convert(v *ssa.Convert) {
	from, to := c.Type(v.X.Type()), c.Type(v.Type())
	source, target := c.class(v.X), c.class(v)
	switch {
	case source == target && source != words || source == pointers && target == pointers:
		c.registers[v] = c.value(v.X)
	case source == pointers:
		c.op(opMove, c.result(v), c.value(v.X)+pointerWord, 0)
	case target == pointers:
		c.op(opMovePointer, c.result(v), c.value(v.X)-pointerWord, 0)
	case !source.number() || !target.number():
		c.do(convertText(from, to, c.result(v), c.value(v.X)))
	case is(v.X, types.IsInteger) && target == words:
		c.registers[v] = c.value(v.X)
	case is(v.X, types.IsInteger) && is(v, types.IsInteger):
		c.narrow(target, c.result(v), c.value(v.X))
	case is(v.X, types.IsInteger):
		c.toFloat(target, c.result(v), c.value(v.X), source == words && is(v.X, types.IsUnsigned))
	case is(v, types.IsInteger):
		c.toInteger(target, c.result(v), c.widened(v.X), is(v, types.IsUnsigned))
	default:
		for i := range c.leaves(v.Type()) {
			c.op(map[class]opcode{float64s: opWiden, float32s: opRound}[target], c.result(v).plus(i), c.value(v.X).plus(i), 0)
		}
	}
}

func (c *compiler) toFloat(k class, to, x reg, unsigned bool) {
	switch {
	case !unsigned:
		c.op(map[class]opcode{float64s: opIntTo64, float32s: opIntTo32}[k], to, x, 0)
	case k == float64s:
		c.do(func(_ *guard.Frame, r registers) { *r.float(to) = float64(*r.word(x)) })
	default:
		c.do(func(_ *guard.Frame, r registers) { r.setSingle(to, float32(*r.word(x))) })
	}
}

// toInteger converts as compiled code does on this processor, also out of range.
func (c *compiler) toInteger(k class, to, x reg, unsigned bool) {
	switch {
	case k == words && unsigned:
		c.do(func(_ *guard.Frame, r registers) { *r.word(to) = uint64(*r.float(x)) })
	case k == words:
		c.op(opToInt, to, x, 0)
	case k == uint32s:
		c.do(func(_ *guard.Frame, r registers) { *r.word(to) = uint64(uint32(*r.float(x))) })
	default:
		c.op(opToInt32, to, x, 0)
		c.narrow(k, to, to)
	}
}

func convertText(from, result reflect.Type, to, x reg) action {
	bytes := func(r registers, x reg) *[]byte { return (*[]byte)(unsafe.Pointer(r.slice(x))) }
	runes := func(r registers, x reg) *[]rune { return (*[]rune)(unsafe.Pointer(r.slice(x))) }
	switch {
	case result.Kind() == reflect.Slice && result.Elem().Size() == 1:
		return func(_ *guard.Frame, r registers) { *bytes(r, to) = []byte(*r.string(x)) }
	case result.Kind() == reflect.Slice:
		return func(_ *guard.Frame, r registers) { *runes(r, to) = []rune(*r.string(x)) }
	case from.Kind() == reflect.Slice && from.Elem().Size() == 1:
		return func(_ *guard.Frame, r registers) { *r.string(to) = string(*bytes(r, x)) }
	case from.Kind() == reflect.Slice:
		return func(_ *guard.Frame, r registers) { *r.string(to) = string(*runes(r, x)) }
	}
	return func(_ *guard.Frame, r registers) { *r.string(to) = string(rune(min(*r.word(x), math.MaxInt32))) }
}
