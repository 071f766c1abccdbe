package ir

import (
	"math"
	"strings"
)

// A Function is one of package math, of one or two floats. cuda/src/math.cu has its twin for the GPU, under its name.
type Function struct {
	Name string
	code any
}

func ofOrder(f func(int, float64) float64) func(n, x float64) float64 {
	return func(n, x float64) float64 { return f(int(n), x) }
}

// logarithm is right for subnormal numbers too, as math.Log on amd64 is not.
func logarithm(x float64) float64 {
	if x < 0x1p-1022 {
		return math.Log(x*0x1p64) - 64*math.Ln2
	}
	return math.Log(x)
}

func exponent(n float64) int { return int(min(max(n, -9999), 9999)) }

var functions = func() map[string]*Function {
	byName := map[string]*Function{}
	for name, code := range map[string]any{
		"Acos": math.Acos, "Acosh": math.Acosh, "Asin": math.Asin, "Asinh": math.Asinh, "Atan": math.Atan, "Atan2": math.Atan2,
		"Atanh": math.Atanh, "Cbrt": math.Cbrt, "Cos": math.Cos, "Cosh": math.Cosh, "Dim": math.Dim, "Erf": math.Erf, "Erfc": math.Erfc,
		"Erfcinv": math.Erfcinv, "Erfinv": math.Erfinv, "Exp": math.Exp, "Exp2": math.Exp2, "Expm1": math.Expm1, "Gamma": math.Gamma,
		"Hypot": math.Hypot, "J0": math.J0, "J1": math.J1, "Log": logarithm, "Log10": math.Log10, "Log1p": math.Log1p, "Log2": math.Log2,
		"Logb": math.Logb, "Max": math.Max, "Min": math.Min, "Mod": math.Mod, "Nextafter": math.Nextafter, "Pow": math.Pow,
		"Remainder": math.Remainder, "Round": math.Round, "Sin": math.Sin, "Sinh": math.Sinh, "Tan": math.Tan, "Tanh": math.Tanh,
		"Y0": math.Y0, "Y1": math.Y1, "Jn": ofOrder(math.Jn), "Yn": ofOrder(math.Yn),
		"Ldexp": func(x, n float64) float64 { return math.Ldexp(x, exponent(n)) },
		"Pow10": func(n float64) float64 { return math.Pow10(exponent(n)) },

		// These are parts of functions with several results.
		"lgamma":    func(x float64) float64 { y, _ := math.Lgamma(x); return y },
		"gammaSign": func(x float64) float64 { _, sign := math.Lgamma(x); return float64(sign) },
		"exponent":  func(x float64) float64 { _, n := math.Frexp(x); return float64(n) },
	} {
		byName[name] = &Function{name, code}
	}
	return byName
}()

// instructions are the functions of package math that are operations.
var instructions = map[string]Op{"Abs": Abs, "Sqrt": Sqrt, "Floor": Floor, "Ceil": Ceil, "Trunc": Trunc, "RoundToEven": RoundToEven, "FMA": FMA}

// Math returns a function of package math, whose operands it converts to Float64.
func (b *Builder) Math(name string, args ...*Value) *Value {
	return b.Function(name, b.ConvertParts(Float64, args)...)
}

// Function returns a function of package math in the float type of its operands.
func (b *Builder) Function(name string, args ...*Value) *Value {
	t := args[0].Type
	if op, ok := instructions[name]; ok {
		return b.Apply(op, args...)
	}
	switch {
	case name == "Pow" && args[1].Op == Constant && args[1].Bits == t.Bits(2):
		return b.Apply(Mul, args[0], args[0])
	case name == "Copysign":
		whole := [...]Type{Float32: Uint32, Float64: Uint64}[t]
		sign := b.Const(whole, 1<<(8*t.Size()-1))
		return b.BitCast(t, b.Apply(Or, b.Apply(AndNot, b.BitCast(whole, args[0]), sign), b.Apply(And, b.BitCast(whole, args[1]), sign)))
	}
	return b.call(functions[name], args)
}

func (b *Builder) call(f *Function, args []*Value) *Value {
	if b.expand != nil {
		if v := b.expand(b, f, args); v != nil {
			return v
		}
	}
	return b.pure(&Value{Type: args[0].Type, Op: Call, Args: args, Math: f})
}

// Mend returns usual, or where unusual is true the function itself, which is slow. It is for an [Expander] on the CPU.
func (b *Builder) Mend(f *Function, usual, unusual *Value, args ...*Value) *Value {
	return b.pure(&Value{Type: usual.Type, Op: Mend, Args: append([]*Value{usual, unusual}, args...), Math: f})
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
	short, inMath := strings.CutPrefix(name, "math.")
	if _, isOp := instructions[short]; inMath && (isOp || short == "Copysign" || functions[short] != nil && short[0] < 'a') {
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
