package gpu

// Neg returns -a.
func (a *Array) Neg() *Array { return hand(unary(opNeg, a.node())) }

// Abs returns the absolute values; for a complex array, the real magnitudes.
func (a *Array) Abs() *Array { return hand(unary(opAbs, a.node())) }

// Sign returns -1, 0 or 1 by the sign of each element. NaN stays NaN.
func (a *Array) Sign() *Array { return hand(unary(opSign, a.node())) }

// Floor returns the elements rounded down.
func (a *Array) Floor() *Array { return hand(unary(opFloor, a.node())) }

// Ceil returns the elements rounded up.
func (a *Array) Ceil() *Array { return hand(unary(opCeil, a.node())) }

// Round returns the elements rounded to the nearest whole number, and halves to the even one.
func (a *Array) Round() *Array { return hand(unary(opRound, a.node())) }

// Sqrt returns the square roots. That of a negative real number is NaN.
func (a *Array) Sqrt() *Array { return hand(unary(opSqrt, a.node())) }

// Exp returns e to the power of each element.
func (a *Array) Exp() *Array { return hand(unary(opExp, a.node())) }

// Log returns the natural logarithms.
func (a *Array) Log() *Array { return hand(unary(opLog, a.node())) }

// Log10 returns the decimal logarithms.
func (a *Array) Log10() *Array { return hand(unary(opLog10, a.node())) }

// Sin returns the sines of angles in radians.
func (a *Array) Sin() *Array { return hand(unary(opSin, a.node())) }

// Cos returns the cosines of angles in radians.
func (a *Array) Cos() *Array { return hand(unary(opCos, a.node())) }

// Tan returns the tangents of angles in radians.
func (a *Array) Tan() *Array { return hand(unary(opTan, a.node())) }

// Asin returns the arcsines in radians.
func (a *Array) Asin() *Array { return hand(unary(opAsin, a.node())) }

// Acos returns the arccosines in radians.
func (a *Array) Acos() *Array { return hand(unary(opAcos, a.node())) }

// Atan returns the arctangents in radians.
func (a *Array) Atan() *Array { return hand(unary(opAtan, a.node())) }

// Tanh returns the hyperbolic tangents.
func (a *Array) Tanh() *Array { return hand(unary(opTanh, a.node())) }

// Conj returns the complex conjugates. A real array is returned as it is.
func (a *Array) Conj() *Array {
	if !a.DType().isComplex() {
		return hand(a.node())
	}
	return hand(unary(opConj, a.node()))
}

// Real returns the real parts.
func (a *Array) Real() *Array { return hand(realOf(a.node())) }

func realOf(x node) node {
	if !typeOf(x).isComplex() {
		return x
	}
	return unary(opReal, x)
}

// Imag returns the imaginary parts: zeros for a real array.
func (a *Array) Imag() *Array {
	x := a.node()
	if !typeOf(x).isComplex() {
		return hand(full(x.Device, typeOf(x), 0, x.Shape))
	}
	return hand(unary(opImag, x))
}

// Angle returns the phase of each element in radians, from -π to π.
func (a *Array) Angle() *Array { return hand(unary(opAngle, as(a.node(), a.DType().complexOf()))) }

func unary(op *operation, x node) node {
	in := typeOf(x).computed()
	if op.inexact {
		in = typeOf(x).inexact()
	}
	return op.apply(in, x.Shape, x)
}
