package gpu

import (
	"github.com/gopherscope/gopherscope/compiler/ir"
)

var (
	opBitwiseAnd, opBitwiseOr    = define("BitwiseAnd", 1, instruction(ir.And), nil), define("BitwiseOr", 1, instruction(ir.Or), nil)
	opBitwiseXor, opBitwiseClear = define("BitwiseXor", 1, instruction(ir.Xor), nil), define("BitwiseAndNot", 1, instruction(ir.AndNot), nil)
	opLeftShift, opRightShift    = shifting("LeftShift", ir.Shl), shifting("RightShift", ir.Shr)
)

func shifting(name string, op ir.Op) *operation {
	return define(name, 2, func(w writer, x ...*ir.Value) *ir.Value { return w.Apply(op, x[0], w.Convert(ir.Uint64, x[1])) }, nil)
}

// BitwiseAnd returns a & b, where b is an *Array or a number. Here and in its kin both are integers, and the result
// has the type that [Where] would give, so that of two masks is a mask.
func (a *Array) BitwiseAnd(b any) *Array {
	return bitwise(opBitwiseAnd, a, b, "; masks combine as in a > 0 && b < 1")
}

// BitwiseOr returns a | b, where b is an *Array or a number.
func (a *Array) BitwiseOr(b any) *Array {
	return bitwise(opBitwiseOr, a, b, "; masks combine as in a > 0 || b < 1")
}

// BitwiseXor returns a ^ b, where b is an *Array or a number.
func (a *Array) BitwiseXor(b any) *Array {
	return bitwise(opBitwiseXor, a, b, "; a power is math.Pow(a, b)")
}

// BitwiseAndNot returns a &^ b, where b is an *Array or a number.
func (a *Array) BitwiseAndNot(b any) *Array { return bitwise(opBitwiseClear, a, b, "") }

// Invert returns ^a, with every bit flipped. It refuses uint8, since a mask would be true everywhere after that.
func (a *Array) Invert() *Array {
	t := a.DType()
	if t == Uint8 || !t.isInteger() {
		failf("Invert wants integers that cannot be a mask, have %v; write !a for a mask, or a ^ 255 for the bits of a uint8", t)
	}
	return a.withBits(opBitwiseXor, a.node().Device.Scalar(t.core(), [2]uint64{^uint64(0)}), t)
}

// LeftShift returns a << b, where b is an *Array or a number. Small integers widen, as in arithmetic.
// A negative count shifts every bit out.
func (a *Array) LeftShift(b any) *Array { return shift(opLeftShift, a, b) }

// RightShift returns a >> b, as [Array.LeftShift] does a << b.
func (a *Array) RightShift(b any) *Array { return shift(opRightShift, a, b) }

func bitwise(op *operation, a *Array, b any, advice string) *Array {
	x, y := operandOf(a), operandOf(b)
	t := sharedType(x, y)
	if !t.isInteger() {
		failf("%s wants integers that one type holds, have %v and %v%s", op.Name, x.dtype, y.dtype, advice)
	}
	return a.withBits(op, b, t)
}

func shift(op *operation, a *Array, b any) *Array {
	x, y := operandOf(a), operandOf(b)
	if !x.dtype.isInteger() || !y.dtype.isInteger() {
		failf("%s wants integers, have %v and %v", op.Name, x.dtype, y.dtype)
	}
	t := resultType(x, y)
	if !t.isInteger() {
		t = Uint64
	}
	return a.withBits(op, b, t)
}

func (a *Array) withBits(op *operation, b any, t DType) *Array {
	x, y := operandOf(a), operandOf(b)
	d, shape := broadcast(x, y)
	return hand(op.apply(t, shape, x.on(d, t), y.on(d, t)))
}
