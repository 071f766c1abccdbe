package gpu

import "github.com/gopherscope/gopherscope/gpu/core"

// Add returns a + b. Here and in the other binary operations, b is an *Array or a Go number.
func (a *Array) Add(b any) *Array { return hand(binary(opAdd, a, b)) }

// Sub returns a - b, where b is an *Array or a number.
func (a *Array) Sub(b any) *Array { return hand(binary(opSub, a, b)) }

// Mul returns a * b element by element, where b is an *Array or a number.
func (a *Array) Mul(b any) *Array { return hand(binary(opMul, a, b)) }

// Div returns a / b in floating point, even for integers, where b is an *Array or a number.
func (a *Array) Div(b any) *Array { return hand(binary(opDiv, a, b)) }

// Pow returns a to the power b in floating point, where b is an *Array or a number.
func (a *Array) Pow(b any) *Array {
	if o := operandOf(b); o.node == nil && o.dtype != Complex128 && o.number == 2 && !a.DType().isComplex() {
		return hand(unary(opSquare, a.node()))
	}
	return hand(binary(opPow, a, b))
}

// Mod returns the remainder of a / b with the sign of a, as Go's % and math.Mod do, where b is an *Array or a number.
// An integer remainder by 0 is 0.
func (a *Array) Mod(b any) *Array { return hand(binary(opMod, a, b)) }

// Atan2 returns the angle of the point (x, a) in radians, where x is an *Array or a number.
func (a *Array) Atan2(x any) *Array { return hand(binary(opAtan2, a, x)) }

// Minimum returns the smaller of a and b element by element, or NaN if either is, where b is an *Array or a number.
func (a *Array) Minimum(b any) *Array { return hand(binary(opMinimum, a, b)) }

// Maximum returns the larger of a and b element by element, or NaN if either is, where b is an *Array or a number.
func (a *Array) Maximum(b any) *Array { return hand(binary(opMaximum, a, b)) }

// Clamp returns the elements limited to [low, high]. Each bound is an *Array or a number. NaN stays NaN.
func (a *Array) Clamp(low, high any) *Array {
	return hand(binary(opMinimum, binary(opMaximum, a, low), high))
}

// Complex returns re + im·i for a real array re, where im is a real *Array or a number.
func Complex(re *Array, im any) *Array { return hand(binary(opComplex, re, im)) }

// Less returns the mask a < b, where b is an *Array or a number.
func (a *Array) Less(b any) *Array { return hand(binary(opLess, a, b)) }

// LessEqual returns the mask a <= b, where b is an *Array or a number.
func (a *Array) LessEqual(b any) *Array { return hand(binary(opLessEqual, a, b)) }

// Greater returns the mask a > b, where b is an *Array or a number.
func (a *Array) Greater(b any) *Array { return hand(binary(opLess, b, a)) }

// GreaterEqual returns the mask a >= b, where b is an *Array or a number.
func (a *Array) GreaterEqual(b any) *Array { return hand(binary(opLessEqual, b, a)) }

// Equal returns the mask a == b, where b is an *Array or a number.
func (a *Array) Equal(b any) *Array { return hand(binary(opEqual, a, b)) }

// NotEqual returns the mask a != b, where b is an *Array or a number.
func (a *Array) NotEqual(b any) *Array { return hand(binary(opNotEqual, a, b)) }

// And returns the mask of where neither a nor b is zero.
func (a *Array) And(b *Array) *Array { return hand(binary(opAnd, a, b)) }

// Or returns the mask of where a or b is not zero.
func (a *Array) Or(b *Array) *Array { return hand(binary(opOr, a, b)) }

// Not returns the mask of where a is zero.
func (a *Array) Not() *Array { return a.Equal(0) }

// IsNaN returns the mask of where a is NaN.
func (a *Array) IsNaN() *Array { return a.NotEqual(a) }

// IsFinite returns the mask of where a is neither NaN nor infinite.
func (a *Array) IsFinite() *Array { return hand(binary(opEqual, binary(opSub, a, a), 0)) }

func needReal(what string, t DType) {
	if t.isComplex() {
		failf("%s wants real numbers, have %v; use Real, Imag or Abs", what, t)
	}
}

// binary applies an operation to two operands, each an *Array, a node or a Go number.
func binary(op *operation, left, right any) node {
	a, b := operandOf(left), operandOf(right)
	in := resultType(a, b)
	if op.inexact {
		in = resultType(a.inexact(), b.inexact())
	}
	d, shape := broadcast(a, b)
	return op.apply(in, shape, a.on(d, in), b.on(d, in))
}

// inexact returns the operand with the type that it takes beside a float.
func (o operand) inexact() operand {
	o.dtype = o.dtype.inexact()
	return o
}

// Where returns a where mask is not zero, and b elsewhere. Each of a and b is an *Array or a number. The result keeps
// an array's type if the other has it too, or is a whole number that fits it; otherwise both widen as for arithmetic.
func Where(mask *Array, a, b any) *Array { return hand(where(mask.node(), a, b)) }

func where(mask node, a, b any) node {
	x, y := operandOf(a), operandOf(b)
	t := sharedType(x, y)
	d, shape := broadcast(operandOf(mask), x, y)
	return core.Apply(opWhere, core.Type(t), core.AsTheyAre, shape, mask, x.on(d, t), y.on(d, t))
}

// sharedType is that of a result whose elements come from either operand.
func sharedType(x, y operand) DType {
	switch {
	case x.node != nil && y.node != nil:
		return commonType(x.dtype, y.dtype)
	case x.node != nil && y.fits(x.dtype):
		return x.dtype
	case y.node != nil && x.fits(y.dtype):
		return y.dtype
	}
	return resultType(x, y)
}
