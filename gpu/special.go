package gpu

import (
	"math"

	"github.com/gopherscope/gopherscope/compiler/ir"
)

// This file has the less common functions of package math. They take real numbers.

var (
	opSinh      = library("Sinh", 25, nil)
	opCosh      = library("Cosh", 25, nil)
	opAsinh     = library("Asinh", 40, nil)
	opAcosh     = library("Acosh", 40, nil)
	opAtanh     = library("Atanh", 40, nil)
	opExp2      = library("Exp2", 15, nil)
	opExpm1     = library("Expm1", 25, nil)
	opLog2      = library("Log2", 20, nil)
	opLog1p     = library("Log1p", 25, nil)
	opCbrt      = library("Cbrt", 30, nil)
	opErf       = library("Erf", 40, nil)
	opErfc      = library("Erfc", 40, nil)
	opErfinv    = library("Erfinv", 60, nil)
	opGamma     = library("Gamma", 100, nil)
	opHypot     = library("Hypot", 20, nil)
	opCopysign  = library("Copysign", 2, nil)
	opTrunc     = rounding("Trunc", ir.Trunc)
	opRoundAway = define("RoundAway", 8, func(w writer, x ...*ir.Value) *ir.Value {
		if !x[0].Type.IsFloat() {
			return x[0]
		}
		return w.Function("Round", x[0])
	}, nil)
)

// Sinh returns the hyperbolic sines.
func (a *Array) Sinh() *Array { return hand(unary(opSinh, a.node())) }

// Cosh returns the hyperbolic cosines.
func (a *Array) Cosh() *Array { return hand(unary(opCosh, a.node())) }

// Asinh returns the inverse hyperbolic sines.
func (a *Array) Asinh() *Array { return hand(unary(opAsinh, a.node())) }

// Acosh returns the inverse hyperbolic cosines.
func (a *Array) Acosh() *Array { return hand(unary(opAcosh, a.node())) }

// Atanh returns the inverse hyperbolic tangents.
func (a *Array) Atanh() *Array { return hand(unary(opAtanh, a.node())) }

// Exp2 returns 2 to the power of each element.
func (a *Array) Exp2() *Array { return hand(unary(opExp2, a.node())) }

// Expm1 returns exp(a) - 1, which stays exact near 0.
func (a *Array) Expm1() *Array { return hand(unary(opExpm1, a.node())) }

// Log2 returns the binary logarithms.
func (a *Array) Log2() *Array { return hand(unary(opLog2, a.node())) }

// Log1p returns log(1 + a), which stays exact near 0.
func (a *Array) Log1p() *Array { return hand(unary(opLog1p, a.node())) }

// Cbrt returns the cube roots.
func (a *Array) Cbrt() *Array { return hand(unary(opCbrt, a.node())) }

// Erf returns the error function.
func (a *Array) Erf() *Array { return hand(unary(opErf, a.node())) }

// Erfc returns 1 - erf(a), which stays exact for large a.
func (a *Array) Erfc() *Array { return hand(unary(opErfc, a.node())) }

// Erfinv returns the inverse of the error function.
func (a *Array) Erfinv() *Array { return hand(unary(opErfinv, a.node())) }

// Gamma returns the gamma function.
func (a *Array) Gamma() *Array { return hand(unary(opGamma, a.node())) }

// Trunc returns the elements rounded towards 0.
func (a *Array) Trunc() *Array { return hand(unary(opTrunc, a.node())) }

// RoundAway returns the elements rounded to the nearest whole number, and halves away from 0, as math.Round does.
func (a *Array) RoundAway() *Array { return hand(unary(opRoundAway, a.node())) }

// Hypot returns √(a² + b²) without overflow, where b is an *Array or a number.
func (a *Array) Hypot(b any) *Array { return hand(binary(opHypot, a, b)) }

// Copysign returns the size of a with the sign of b, which is an *Array or a number.
func (a *Array) Copysign(b any) *Array { return hand(binary(opCopysign, a, b)) }

// Signbit returns the mask of where a is negative, or is -0.
func (a *Array) Signbit() *Array { return hand(binary(opLess, binary(opCopysign, 1, a), 0)) }

// IsInf returns the mask of where a is +Inf if sign > 0, -Inf if sign < 0, or either if sign is 0.
func (a *Array) IsInf(sign int) *Array {
	x := a.node()
	if sign == 0 {
		x = unary(opAbs, x)
	}
	return hand(binary(opEqual, x, math.Inf(sign)))
}
