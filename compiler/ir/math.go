package ir

import (
	"math"
	"strings"
)

// A Function is one of package math, with float64 for all its numbers.
type Function struct {
	cuda string // with its operands as a, b and c
	code any    // a func of one to three float64
}

func ofOrder(f func(int, float64) float64) func(n, x float64) float64 {
	return func(n, x float64) float64 { return f(int(n), x) }
}

var functions = map[string]*Function{
	"Abs": {"fabs(a)", math.Abs}, "Acos": {"acos(a)", math.Acos}, "Acosh": {"acosh(a)", math.Acosh}, "Asin": {"asin(a)", math.Asin},
	"Asinh": {"asinh(a)", math.Asinh}, "Atan": {"atan(a)", math.Atan}, "Atan2": {"atan2(a, b)", math.Atan2},
	"Atanh": {"atanh(a)", math.Atanh}, "Cbrt": {"cbrt(a)", math.Cbrt}, "Ceil": {"ceil(a)", math.Ceil},
	"Copysign": {"copysign(a, b)", math.Copysign}, "Cos": {"cos(a)", math.Cos}, "Cosh": {"cosh(a)", math.Cosh},
	"Dim": {"a - b <= 0 ? 0. : a - b", math.Dim}, "Erf": {"erf(a)", math.Erf}, "Erfc": {"erfc(a)", math.Erfc},
	"Erfcinv": {"erfcinv(a)", math.Erfcinv}, "Erfinv": {"erfinv(a)", math.Erfinv}, "Exp": {"exp(a)", math.Exp},
	"Exp2": {"exp2(a)", math.Exp2}, "Expm1": {"expm1(a)", math.Expm1}, "FMA": {"fma(a, b, c)", math.FMA},
	"Floor": {"floor(a)", math.Floor}, "Gamma": {"tgamma(a)", math.Gamma}, "Hypot": {"hypot(a, b)", math.Hypot},
	"J0": {"j0(a)", math.J0}, "J1": {"j1(a)", math.J1}, "Log": {"log(a)", math.Log}, "Log10": {"log10(a)", math.Log10},
	"Log1p": {"log1p(a)", math.Log1p}, "Log2": {"log2(a)", math.Log2}, "Logb": {"logb(a)", math.Logb},
	"Mod": {"fmod(a, b)", math.Mod}, "Nextafter": {"nextafter(a, b)", math.Nextafter}, "Pow": {"pow(a, b)", math.Pow},
	"Remainder": {"remainder(a, b)", math.Remainder}, "Round": {"round(a)", math.Round}, "RoundToEven": {"rint(a)", math.RoundToEven},
	"Sin": {"sin(a)", math.Sin}, "Sinh": {"sinh(a)", math.Sinh}, "Sqrt": {"sqrt(a)", math.Sqrt}, "Tan": {"tan(a)", math.Tan},
	"Tanh": {"tanh(a)", math.Tanh}, "Trunc": {"trunc(a)", math.Trunc}, "Y0": {"y0(a)", math.Y0}, "Y1": {"y1(a)", math.Y1},

	"Max":   {"isinf(a) && a > 0 ? a : isinf(b) && b > 0 ? b : most(a, b)", math.Max},
	"Min":   {"isinf(a) && a < 0 ? a : isinf(b) && b < 0 ? b : least(a, b)", math.Min},
	"Jn":    {"a >= 0 ? jn(int(a), b) : jn(int(-a), -b)", ofOrder(math.Jn)},
	"Yn":    {"(a < 0 && int(a) % 2 ? -1 : 1) * yn(int(fabs(a)), b)", ofOrder(math.Yn)},
	"Ldexp": {"ldexp(a, int(fmin(fmax(b, -9999.), 9999.)))", func(x, n float64) float64 { return math.Ldexp(x, int(min(max(n, -9999), 9999))) }},
	"Pow10": {"exp10(a)", func(n float64) float64 { return math.Pow10(int(min(max(n, -9999), 9999))) }},

	// These are parts of functions with several results.
	"lgamma": {"lgamma(a)", func(x float64) float64 { y, _ := math.Lgamma(x); return y }},
	"gammaSign": {"a < 0 && a != floor(a) && fmod(floor(a), 2.) != 0 ? -1. : 1.", func(x float64) float64 {
		_, sign := math.Lgamma(x)
		return float64(sign)
	}},
	"exponent": {"a == 0 || !isfinite(a) ? 0. : logb(a) + 1", func(x float64) float64 { _, n := math.Frexp(x); return float64(n) }},
}

// Math returns a function of package math, whose operands it converts to Float64.
func (b *Builder) Math(name string, args ...*Value) *Value {
	wide := make([]*Value, len(args))
	for i, arg := range args {
		wide[i] = b.Convert(Float64, arg)
	}
	if name == "Pow" && wide[1].op == constant && wide[1].bits == math.Float64bits(2) {
		return b.Apply(Mul, wide[0], wide[0])
	}
	return b.pure(&Value{Type: Float64, op: mathCall, args: wide, math: functions[name]})
}

// A Builtin writes out a function of the Go library. Operands and results are in parts.
type Builtin func(b *Builder, x ...*Value) []*Value

// Inline makes a Builtin a [Source].
func (f Builtin) Inline(b *Builder, args []Operand) ([]*Value, error) {
	var parts []*Value
	for _, arg := range args {
		parts = append(parts, arg.Parts...)
	}
	return f(b, parts...), nil
}

// Library returns the function with a full name such as "math.Sqrt", or nil if programs cannot call it.
func Library(name string) Builtin {
	if short, ok := strings.CutPrefix(name, "math."); ok && functions[short] != nil && short[0] < 'a' {
		return func(b *Builder, x ...*Value) []*Value { return []*Value{b.Math(short, x...)} }
	}
	return composites[name]
}

func reinterpret(t Type) Builtin {
	return func(b *Builder, x ...*Value) []*Value { return []*Value{b.BitCast(t, x[0])} }
}

var composites = map[string]Builtin{
	"math.Float32bits": reinterpret(Uint32), "math.Float32frombits": reinterpret(Float32),
	"math.Float64bits": reinterpret(Uint64), "math.Float64frombits": reinterpret(Float64),

	"math.NaN":   func(b *Builder, _ ...*Value) []*Value { return []*Value{b.Float(Float64, math.NaN())} },
	"math.IsNaN": func(b *Builder, x ...*Value) []*Value { return []*Value{b.Apply(NotEqual, x[0], x[0])} },
	"math.Inf": func(b *Builder, x ...*Value) []*Value {
		return []*Value{b.Math("Copysign", b.Float(Float64, math.Inf(1)), x[0])}
	},
	"math.IsInf": func(b *Builder, x ...*Value) []*Value {
		is := func(sign int, low, high *Value) *Value {
			return b.Apply(And, b.Apply(LessEqual, low, high), b.Apply(Equal, x[0], b.Float(Float64, math.Inf(sign))))
		}
		return []*Value{b.Apply(Or, is(1, b.Int(0), x[1]), is(-1, x[1], b.Int(0)))}
	},
	"math.Signbit": func(b *Builder, x ...*Value) []*Value {
		return []*Value{b.Apply(Less, b.BitCast(Int64, x[0]), b.Int(0))}
	},
	"math.Sincos": func(b *Builder, x ...*Value) []*Value { return []*Value{b.Math("Sin", x[0]), b.Math("Cos", x[0])} },
	"math.Modf": func(b *Builder, x ...*Value) []*Value {
		whole := b.Math("Trunc", x[0])
		return []*Value{whole, b.Math("Copysign", b.Apply(Sub, x[0], whole), x[0])}
	},
	"math.Frexp": func(b *Builder, x ...*Value) []*Value {
		n := b.Math("exponent", x[0])
		return []*Value{b.Math("Ldexp", x[0], b.Apply(Neg, n)), b.Convert(Int64, n)}
	},
	"math.Lgamma": func(b *Builder, x ...*Value) []*Value {
		return []*Value{b.Math("lgamma", x[0]), b.Convert(Int64, b.Math("gammaSign", x[0]))}
	},

	"math/cmplx.Abs":   func(b *Builder, z ...*Value) []*Value { return []*Value{b.Math("Hypot", z...)} },
	"math/cmplx.Phase": func(b *Builder, z ...*Value) []*Value { return []*Value{b.Math("Atan2", z[1], z[0])} },
	"math/cmplx.Conj":  func(b *Builder, z ...*Value) []*Value { return []*Value{z[0], b.Apply(Neg, z[1])} },
	"math/cmplx.Rect":  func(b *Builder, x ...*Value) []*Value { return polar(b, x[0], x[1]) },
	"math/cmplx.Exp":   func(b *Builder, z ...*Value) []*Value { return polar(b, b.Math("Exp", z[0]), z[1]) },
}

func polar(b *Builder, r, angle *Value) []*Value {
	return []*Value{b.Apply(Mul, r, b.Math("Cos", angle)), b.Apply(Mul, r, b.Math("Sin", angle))}
}
