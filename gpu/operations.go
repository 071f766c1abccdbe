package gpu

import (
	"math"

	"github.com/gopherscope/gopherscope/compiler/ir"
	"github.com/gopherscope/gopherscope/gpu/core"
)

// This file is the one definition of each operation on elements, for all types and both devices.

type (
	number = core.Number
	writer = *core.Writer
)

// An operation is one that users call, with its rules for types.
type operation struct {
	*core.Operation
	inexact  bool              // it takes integers as if beside a float
	realOnly string            // what to call it, if complex numbers do not have it
	result   func(DType) DType // unless that is the type that it computes in
}

// define returns an operation that is written in one way for real numbers, and unless that is nil in another for complex ones.
func define(name string, cost int, forReal func(w writer, x ...*ir.Value) *ir.Value, forComplex func(w writer, z ...number) number) *operation {
	op := &operation{Operation: core.Define(name, cost, func(w writer, x ...number) number {
		if len(x[0]) == 2 {
			return forComplex(w, x...)
		}
		parts := make([]*ir.Value, len(x))
		for i := range x {
			parts[i] = x[i][0]
		}
		return number{forReal(w, parts...)}
	})}
	if forComplex == nil {
		op.realOnly = name
	}
	return op
}

func (op *operation) onFloats() *operation {
	op.inexact = true
	return op
}

func (op *operation) giving(result func(DType) DType) *operation {
	op.result = result
	return op
}

func mask(DType) DType { return Uint8 }

// apply returns the operation's results on operands that are converted to the type in.
func (op *operation) apply(in DType, shape []int, args ...node) node {
	if op.realOnly != "" {
		needReal(op.realOnly, in)
	}
	t := in
	if op.result != nil {
		t = op.result(in)
	}
	return core.Apply(op.Operation, core.Type(t), core.Type(in), shape, args...)
}

func instruction(op ir.Op) func(writer, ...*ir.Value) *ir.Value {
	return func(w writer, x ...*ir.Value) *ir.Value { return w.Apply(op, x...) }
}

func arithmetic(name string, op ir.Op) *operation {
	return define(name, 1, instruction(op), func(w writer, z ...number) number { return w.Complex(op, z[0], z[1]) })
}

// library returns a function of package math.
func library(name string, cost int, forComplex func(writer, ...number) number) *operation {
	return define(name, cost, func(w writer, x ...*ir.Value) *ir.Value { return w.Function(name, x...) }, forComplex).onFloats()
}

func rounding(name string, op ir.Op) *operation {
	return define(name, 1, func(w writer, x ...*ir.Value) *ir.Value {
		if !x[0].Type.IsFloat() {
			return x[0]
		}
		return w.Apply(op, x[0])
	}, nil)
}

func ordering(name string, op ir.Op) *operation {
	o := define(name, 1, instruction(op), nil).giving(mask)
	o.realOnly = "an ordering"
	return o
}

func equality(name string, op, both ir.Op) *operation {
	return define(name, 1, instruction(op), func(w writer, z ...number) number {
		return number{w.Apply(both, w.Apply(op, z[0][0], z[1][0]), w.Apply(op, z[0][1], z[1][1]))}
	}).giving(mask)
}

// truth returns whether a number is not zero.
func truth(w writer, x number) *ir.Value {
	if len(x) == 2 {
		return w.Apply(ir.Or, w.Convert(ir.Bool, x[0]), w.Convert(ir.Bool, x[1]))
	}
	return w.Convert(ir.Bool, x[0])
}

func logic(name string, op ir.Op) *operation {
	write := func(w writer, x ...number) number { return number{w.Apply(op, truth(w, x[0]), truth(w, x[1]))} }
	return &operation{Operation: core.Define(name, 1, write), result: mask}
}

func part(name string, which int) *operation {
	return define(name, 0, nil, func(_ writer, z ...number) number { return z[0][which:][:1] }).giving(DType.part)
}

func zero(w writer, like *ir.Value) *ir.Value { return w.Const(like.Type, 0) }

var (
	opAdd, opSub, opMul  = arithmetic("Add", ir.Add), arithmetic("Sub", ir.Sub), arithmetic("Mul", ir.Mul)
	opDiv                = define("Div", 6, instruction(ir.Div), complexQuotient).onFloats()
	opMinimum, opMaximum = define("Minimum", 1, instruction(ir.Min), nil), define("Maximum", 1, instruction(ir.Max), nil)
	opMod                = define("Mod", 20, remainder, nil)
	opComplex            = &operation{core.Define("Complex", 0, func(_ writer, x ...number) number { return number{x[0][0], x[1][0]} }), true, "Complex", DType.complexOf}

	opLess, opLessEqual = ordering("Less", ir.Less), ordering("LessEqual", ir.LessEqual)
	opEqual, opNotEqual = equality("Equal", ir.Equal, ir.And), equality("NotEqual", ir.NotEqual, ir.Or)
	opAnd, opOr         = logic("And", ir.And), logic("Or", ir.Or)

	opNeg  = define("Neg", 1, instruction(ir.Neg), func(w writer, z ...number) number { return number{w.Apply(ir.Neg, z[0][0]), w.Apply(ir.Neg, z[0][1])} })
	opConj = define("Conj", 1, nil, func(w writer, z ...number) number { return number{z[0][0], w.Apply(ir.Neg, z[0][1])} })
	opAbs  = define("Abs", 1, absolute, func(w writer, z ...number) number { return number{w.Function("Hypot", z[0]...)} }).giving(DType.part)
	opSign = define("Sign", 4, sign, nil)

	opReal, opImag = part("Real", 0), part("Imag", 1)
	opAngle        = define("Angle", 30, nil, func(w writer, z ...number) number { return number{w.Function("Atan2", z[0][1], z[0][0])} }).giving(DType.part)

	opFloor, opCeil, opRound = rounding("Floor", ir.Floor), rounding("Ceil", ir.Ceil), rounding("Round", ir.RoundToEven)

	// opSquare is that of the magnitude.
	opSquare = define("Square", 1, square, func(w writer, z ...number) number {
		return number{w.Apply(ir.Add, square(w, z[0][0]), square(w, z[0][1]))}
	}).onFloats().giving(DType.part)

	opSqrt, opExp, opLog   = library("Sqrt", 6, complexRoot), library("Exp", 12, complexExp), library("Log", 20, complexLog)
	opPow, opLog10         = library("Pow", 50, complexPower), library("Log10", 20, nil)
	opSin, opCos, opTan    = library("Sin", 25, nil), library("Cos", 25, nil), library("Tan", 30, nil)
	opAsin, opAcos, opAtan = library("Asin", 30, nil), library("Acos", 30, nil), library("Atan", 30, nil)
	opAtan2, opTanh        = library("Atan2", 30, nil), library("Tanh", 20, nil)
)

func square(w writer, x ...*ir.Value) *ir.Value { return w.Apply(ir.Mul, x[0], x[0]) }

func remainder(w writer, x ...*ir.Value) *ir.Value {
	if x[0].Type.IsFloat() {
		return w.Function("Mod", x...)
	}
	return w.Apply(ir.Rem, x...)
}

func absolute(w writer, x ...*ir.Value) *ir.Value {
	if x[0].Type.IsFloat() {
		return w.Apply(ir.Abs, x[0])
	}
	return w.Apply(ir.Max, x[0], w.Apply(ir.Neg, x[0]))
}

func sign(w writer, x ...*ir.Value) *ir.Value {
	whole := func(n int) *ir.Value { return w.Convert(x[0].Type, w.Int(n)) }
	return w.Apply(ir.Select, w.Apply(ir.Less, whole(0), x[0]), whole(1), w.Apply(ir.Select, w.Apply(ir.Less, x[0], whole(0)), whole(-1), x[0]))
}

func choose(w writer, condition *ir.Value, yes, no number) (chosen number) {
	for i := range yes {
		chosen = append(chosen, w.Apply(ir.Select, condition, yes[i], no[i]))
	}
	return chosen
}

func complexQuotient(w writer, z ...number) number {
	byZero := number{w.Apply(ir.Div, z[0][0], z[1][0]), w.Apply(ir.Div, z[0][1], z[1][0])}
	return choose(w, truth(w, z[1]), w.Complex(ir.Div, z[0], z[1]), byZero)
}

func complexExp(w writer, z ...number) number {
	size := w.Function("Exp", z[0][0])
	return number{w.Apply(ir.Mul, size, w.Function("Cos", z[0][1])), w.Apply(ir.Mul, size, w.Function("Sin", z[0][1]))}
}

func complexLog(w writer, z ...number) number {
	return number{w.Function("Log", w.Function("Hypot", z[0]...)), w.Function("Atan2", z[0][1], z[0][0])}
}

func complexRoot(w writer, z ...number) number {
	re, im := z[0][0], z[0][1]
	half := func(x *ir.Value) *ir.Value { return w.Apply(ir.Mul, x, w.Float(x.Type, 0.5)) }
	large := w.Apply(ir.Sqrt, w.Apply(ir.Add, half(w.Function("Hypot", re, im)), half(w.Apply(ir.Abs, re))))
	small := half(w.Apply(ir.Div, im, large))
	root := choose(w, w.Apply(ir.LessEqual, zero(w, re), re), number{large, small}, number{w.Apply(ir.Abs, small), w.Function("Copysign", large, im)})
	return choose(w, w.Convert(ir.Bool, large), root, number{zero(w, re), im})
}

// complexPower computes in float64, since the exponent multiplies the error of the logarithm.
func complexPower(w writer, z ...number) number {
	x, y := w.ConvertParts(ir.Float64, z[0]), w.ConvertParts(ir.Float64, z[1])
	float := func(x float64) *ir.Value { return w.Float(ir.Float64, x) }
	ofZero := w.Apply(ir.Select, truth(w, y), w.Apply(ir.Select, w.Apply(ir.Less, y[0], float(0)), float(math.Inf(1)), float(0)), float(1))
	return choose(w, truth(w, x), complexExp(w, w.Complex(ir.Mul, complexLog(w, x), y)), number{ofZero, float(0)})
}

// These are used only within the package, which gives them the types that they need.
var (
	opAs    = core.Unchanged
	opWhere = core.Define("Where", 2, func(w writer, x ...number) number {
		return choose(w, truth(w, x[0]), core.As(w.Builder, w.Type, x[1]), core.As(w.Builder, w.Type, x[2]))
	})

	// opPlace takes an index that may count from the end, the length and the stride of its axis, and the rest of a place.
	opPlace = core.Define("Take", 4, func(w writer, x ...number) number {
		i := w.Apply(ir.Select, w.Apply(ir.Less, x[0][0], w.Int(0)), w.Apply(ir.Add, x[0][0], x[1][0]), x[0][0])
		return number{w.Apply(ir.Add, w.Apply(ir.Mul, i, x[2][0]), x[3][0])}
	})
	opGather = core.Define("Take", 16, func(w writer, x ...number) (parts number) {
		for part := range w.Type.Parts() {
			parts = append(parts, w.Gather(w.Type.Part(), w.Buffers[0], w.Apply(ir.Add, w.Apply(ir.Mul, x[0][0], w.Int(w.Type.Parts())), w.Int(part))))
		}
		return parts
	}).Reading(1)

	// opVariance takes the sum of some numbers, that of their squares, and their count.
	opVariance = core.Define("Variance", 20, func(w writer, x ...number) number {
		sum, squares, n := x[0], x[1][0], x[2][0]
		if n.Type == ir.Int64 { // moving the numbers by about their mean is exact, and leaves nothing large to cancel
			shift := w.Convert(ir.Int64, w.Apply(ir.RoundToEven, w.Apply(ir.Div, w.Convert(ir.Float64, sum[0]), w.Convert(ir.Float64, n))))
			rest := w.Apply(ir.Sub, sum[0], w.Apply(ir.Mul, n, shift))
			sum, squares = number{rest}, w.Apply(ir.Sub, squares, w.Apply(ir.Mul, shift, w.Apply(ir.Add, sum[0], rest)))
		}
		squares, n = w.Convert(ir.Float64, squares), w.Convert(ir.Float64, n)
		excess := opSquare.Write(w, w.ConvertParts(ir.Float64, sum))[0]
		return number{w.Apply(ir.Max, w.Apply(ir.Div, w.Apply(ir.Sub, squares, w.Apply(ir.Div, excess, n)), n), zero(w, n))}
	})

	// The random numbers take a key and each element's place.
	opUniform = core.Define("Uniform", 30, func(w writer, x ...number) number {
		bits := map[ir.Type]int{ir.Float32: 24, ir.Float64: 53}[w.Type.Part()]
		return number{fraction(w, x[0][0], x[1][0], bits, 0)}
	})
	opNormal = core.Define("Normal", 200, func(w writer, x ...number) number {
		even := w.Apply(ir.Add, x[1][0], x[1][0])
		u, v := fraction(w, x[0][0], even, 53, 1), fraction(w, x[0][0], w.Apply(ir.Add, even, w.Const(ir.Uint64, 1)), 53, 0)
		radius := w.Apply(ir.Sqrt, w.Apply(ir.Mul, w.Float(ir.Float64, -2), w.Function("Log", u)))
		return number{w.Apply(ir.Mul, radius, w.Function("Cos", w.Apply(ir.Mul, w.Float(ir.Float64, 2*math.Pi), v)))}
	})
)

// scrambled is numeric.SplitMix.
func scrambled(w writer, key, i *ir.Value) *ir.Value {
	with := func(op ir.Op, x *ir.Value, n uint64) *ir.Value { return w.Apply(op, x, w.Const(ir.Uint64, n)) }
	stir := func(z *ir.Value, shift uint64) *ir.Value { return w.Apply(ir.Xor, z, with(ir.Shr, z, shift)) }
	z := w.Apply(ir.Add, key, with(ir.Mul, with(ir.Add, i, 1), 0x9e3779b97f4a7c15))
	return stir(with(ir.Mul, stir(with(ir.Mul, stir(z, 30), 0xbf58476d1ce4e5b9), 27), 0x94d049bb133111eb), 31)
}

// fraction returns the top bits of scrambled, plus extra, over the power of two that they reach.
func fraction(w writer, key, i *ir.Value, bits int, extra uint64) *ir.Value {
	whole := w.Apply(ir.Add, w.Apply(ir.Shr, scrambled(w, key, i), w.Const(ir.Uint64, uint64(64-bits))), w.Const(ir.Uint64, extra))
	return w.Apply(ir.Mul, w.Convert(ir.Float64, whole), w.Float(ir.Float64, math.Ldexp(1, -bits)))
}
