package gpu

import "github.com/gopherscope/gopherscope/cuda/launch"

// Add returns a + b. Here and in the other binary operations, b is an *Array or a Go number.
func (a *Array) Add(b any) *Array { return binary(launch.OpAdd, a, b) }

// Sub returns a - b, where b is an *Array or a number.
func (a *Array) Sub(b any) *Array { return binary(launch.OpSub, a, b) }

// Mul returns a * b element by element, where b is an *Array or a number.
func (a *Array) Mul(b any) *Array { return binary(launch.OpMul, a, b) }

// Div returns a / b in floating point, even for integers, where b is an *Array or a number.
func (a *Array) Div(b any) *Array { return binary(launch.OpDiv, a, b) }

// Pow returns a to the power b in floating point, where b is an *Array or a number.
func (a *Array) Pow(b any) *Array { return binary(launch.OpPow, a, b) }

// Mod returns the remainder of a / b with the sign of a, as Go's % and math.Mod do, where b is an *Array or a number.
// An integer remainder by 0 is 0.
func (a *Array) Mod(b any) *Array { return binary(launch.OpMod, a, b) }

// Atan2 returns the angle of the point (x, a) in radians, where x is an *Array or a number.
func (a *Array) Atan2(x any) *Array { return binary(launch.OpAtan2, a, x) }

// Minimum returns the smaller of a and b element by element, or NaN if either is, where b is an *Array or a number.
func (a *Array) Minimum(b any) *Array { return binary(launch.OpMinimum, a, b) }

// Maximum returns the larger of a and b element by element, or NaN if either is, where b is an *Array or a number.
func (a *Array) Maximum(b any) *Array { return binary(launch.OpMaximum, a, b) }

// Clamp returns the elements limited to [low, high]. Each bound is an *Array or a number. NaN stays NaN.
func (a *Array) Clamp(low, high any) *Array {
	return a.Maximum(low).consume(func(raised *Array) *Array { return raised.Minimum(high) })
}

// Complex returns re + im·i for a real array re, where im is a real *Array or a number.
func Complex(re *Array, im any) *Array { return binary(launch.OpComplex, re, im) }

// Less returns the mask a < b, where b is an *Array or a number.
func (a *Array) Less(b any) *Array { return binary(launch.OpLess, a, b) }

// LessEqual returns the mask a <= b, where b is an *Array or a number.
func (a *Array) LessEqual(b any) *Array { return binary(launch.OpLessEqual, a, b) }

// Greater returns the mask a > b, where b is an *Array or a number.
func (a *Array) Greater(b any) *Array { return binary(launch.OpLess, b, a) }

// GreaterEqual returns the mask a >= b, where b is an *Array or a number.
func (a *Array) GreaterEqual(b any) *Array { return binary(launch.OpLessEqual, b, a) }

// Equal returns the mask a == b, where b is an *Array or a number.
func (a *Array) Equal(b any) *Array { return binary(launch.OpEqual, a, b) }

// NotEqual returns the mask a != b, where b is an *Array or a number.
func (a *Array) NotEqual(b any) *Array { return binary(launch.OpNotEqual, a, b) }

// And returns the mask of where neither a nor b is zero.
func (a *Array) And(b *Array) *Array { return binary(launch.OpAnd, a, b) }

// Or returns the mask of where a or b is not zero.
func (a *Array) Or(b *Array) *Array { return binary(launch.OpOr, a, b) }

// Not returns the mask of where a is zero.
func (a *Array) Not() *Array { return a.Equal(0) }

// IsNaN returns the mask of where a is NaN.
func (a *Array) IsNaN() *Array { return a.NotEqual(a) }

// IsFinite returns the mask of where a is neither NaN nor infinite.
func (a *Array) IsFinite() *Array { return a.Sub(a).consume((*Array).Not) }

// realOnly names the operations that complex numbers do not have.
var realOnly = map[launch.Op]string{
	launch.OpMinimum: "Minimum", launch.OpMaximum: "Maximum", launch.OpComplex: "Complex", launch.OpMod: "Mod", launch.OpAtan2: "Atan2",
	launch.OpLess: "an ordering", launch.OpLessEqual: "an ordering", launch.OpSign: "Sign", launch.OpFloor: "Floor", launch.OpCeil: "Ceil",
	launch.OpRound: "Round", launch.OpLog10: "Log10", launch.OpSin: "Sin", launch.OpCos: "Cos", launch.OpTan: "Tan", launch.OpAsin: "Asin",
	launch.OpAcos: "Acos", launch.OpAtan: "Atan", launch.OpTanh: "Tanh",
}

func needReal(what string, t DType) {
	if what != "" && t.isComplex() {
		failf("%s wants real numbers, have %v; use Real, Imag or Abs", what, t)
	}
}

func binary(op launch.Op, left, right any) *Array {
	a, b := operandOf(left), operandOf(right)
	t := resultType(a, b)
	needReal(realOnly[op], t)
	if op == launch.OpComplex || op == launch.OpDiv || op == launch.OpPow || op == launch.OpAtan2 {
		t = resultType(a.inexact(), b.inexact())
	}
	if op == launch.OpComplex {
		t = t.complexOf()
	}
	d, shape := broadcast(a, b)
	va, vb := a.view(t, shape), b.view(t, shape)
	if op >= launch.OpLess {
		out := d.empty(Uint8, shape...)
		d.kernels.compare(op, t, out, va, vb)
		return out
	}
	out := d.empty(t, shape...)
	if op >= launch.OpDiv {
		d.kernels.binaryMath(op, out, va, vb)
	} else {
		d.kernels.arithmetic(op, out, va, vb)
	}
	return out
}

// inexact returns the operand with the type that it takes beside a float.
func (o operand) inexact() operand {
	o.dtype = o.dtype.inexact()
	return o
}

// Where returns a where mask is not zero, and b elsewhere. Each of a and b is an *Array or a number. The result keeps
// an array's type if the other has it too, or is a whole number that fits it; otherwise both widen as for arithmetic.
func Where(mask *Array, a, b any) *Array {
	x, y := operandOf(a), operandOf(b)
	var t DType
	switch {
	case x.array != nil && y.array != nil:
		t = commonType(x.dtype, y.dtype)
	case x.array != nil && y.fits(x.dtype):
		t = x.dtype
	case y.array != nil && x.fits(y.dtype):
		t = y.dtype
	default:
		t = resultType(x, y)
	}
	if mask.DType() != Uint8 {
		mask = mask.NotEqual(0)
		defer mask.Free()
	}
	m := operandOf(mask)
	d, shape := broadcast(m, x, y)
	for _, o := range []*operand{&x, &y} {
		if o.array == nil {
			o.array = d.filled(t, constantOf(o.number, t))
		} else {
			o.array = o.array.As(t)
		}
		defer o.array.Free()
	}
	out := d.empty(t, shape...)
	d.kernels.choose(out, m.view(Uint8, shape), x.view(t, shape), y.view(t, shape))
	return out
}
