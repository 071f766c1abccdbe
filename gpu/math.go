package gpu

import "github.com/gopherscope/gopherscope/cuda/launch"

// Neg returns -a.
func (a *Array) Neg() *Array { return a.unary(launch.OpNeg, a.DType().computed()) }

// Abs returns the absolute values; for a complex array, the real magnitudes.
func (a *Array) Abs() *Array {
	if a.DType().isComplex() {
		return a.polar(launch.OpAbs)
	}
	return a.unary(launch.OpAbs, a.dtype.computed())
}

// Sign returns -1, 0 or 1 by the sign of each element. NaN stays NaN.
func (a *Array) Sign() *Array { return a.unary(launch.OpSign, a.DType().computed()) }

// Floor returns the elements rounded down.
func (a *Array) Floor() *Array { return a.unary(launch.OpFloor, a.DType().computed()) }

// Ceil returns the elements rounded up.
func (a *Array) Ceil() *Array { return a.unary(launch.OpCeil, a.DType().computed()) }

// Round returns the elements rounded to the nearest whole number, and halves to the even one.
func (a *Array) Round() *Array { return a.unary(launch.OpRound, a.DType().computed()) }

// Sqrt returns the square roots. That of a negative real number is NaN.
func (a *Array) Sqrt() *Array { return a.unary(launch.OpSqrt, a.DType().inexact()) }

// Exp returns e to the power of each element.
func (a *Array) Exp() *Array { return a.unary(launch.OpExp, a.DType().inexact()) }

// Log returns the natural logarithms.
func (a *Array) Log() *Array { return a.unary(launch.OpLog, a.DType().inexact()) }

// Log10 returns the decimal logarithms.
func (a *Array) Log10() *Array { return a.unary(launch.OpLog10, a.DType().inexact()) }

// Sin returns the sines of angles in radians.
func (a *Array) Sin() *Array { return a.unary(launch.OpSin, a.DType().inexact()) }

// Cos returns the cosines of angles in radians.
func (a *Array) Cos() *Array { return a.unary(launch.OpCos, a.DType().inexact()) }

// Tan returns the tangents of angles in radians.
func (a *Array) Tan() *Array { return a.unary(launch.OpTan, a.DType().inexact()) }

// Asin returns the arcsines in radians.
func (a *Array) Asin() *Array { return a.unary(launch.OpAsin, a.DType().inexact()) }

// Acos returns the arccosines in radians.
func (a *Array) Acos() *Array { return a.unary(launch.OpAcos, a.DType().inexact()) }

// Atan returns the arctangents in radians.
func (a *Array) Atan() *Array { return a.unary(launch.OpAtan, a.DType().inexact()) }

// Tanh returns the hyperbolic tangents.
func (a *Array) Tanh() *Array { return a.unary(launch.OpTanh, a.DType().inexact()) }

// Conj returns the complex conjugates. A real array is returned as it is.
func (a *Array) Conj() *Array {
	if !a.DType().isComplex() {
		return a.As(a.dtype)
	}
	return a.unary(launch.OpConj, a.dtype)
}

// Real returns the real parts.
func (a *Array) Real() *Array {
	if !a.DType().isComplex() {
		return a.As(a.dtype)
	}
	return a.part(0)
}

// Imag returns the imaginary parts: zeros for a real array.
func (a *Array) Imag() *Array {
	if !a.DType().isComplex() {
		return a.device.Zeros(a.dtype, a.shape...)
	}
	return a.part(1)
}

// Angle returns the phase of each element in radians, from -π to π.
func (a *Array) Angle() *Array {
	return a.As(a.DType().complexOf()).consume(func(z *Array) *Array { return z.polar(launch.OpAngle) })
}

func (a *Array) part(which int) *Array {
	pairs := a.alias(a.dtype.part(), []int{a.n, 2})
	defer pairs.Free()
	return pairs.Index(1, which).consume(func(flat *Array) *Array { return flat.Reshape(a.shape...) })
}

func (a *Array) unary(op launch.Op, t DType) *Array {
	needReal(realOnly[op], t)
	a.memory()
	out := a.device.empty(t, a.shape...)
	a.device.kernels.unary(op, out, a.whole())
	return out
}

func (a *Array) polar(op launch.Op) *Array {
	a.memory()
	out := a.device.empty(a.dtype.part(), a.shape...)
	a.device.kernels.polar(op, out, a)
	return out
}
