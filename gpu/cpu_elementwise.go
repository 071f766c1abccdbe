package gpu

import (
	"math"
	"math/cmplx"

	"github.com/gopherscope/gopherscope/cuda/launch"
	"github.com/gopherscope/gopherscope/internal/numeric"
	"github.com/gopherscope/gopherscope/internal/parallel"
)

type complexNumber interface{ ~complex64 | ~complex128 }

// A binaryLoop applies an operation to whole views, computing in type t.
type binaryLoop func(op launch.Op, t DType, out *Array, a, b view)

// blocks makes a binaryLoop of a loop over slices of equal length.
func blocks[Out, T any](loop func(op launch.Op, out []Out, x, y []T)) binaryLoop {
	return func(op launch.Op, t DType, out *Array, a, b view) {
		dst := elements[Out](out)
		eachBlock(out.n, func(lo, hi int, s *scratch) {
			loop(op, dst[lo:hi], load[T](a, t, lo, hi, s, 0), load[T](b, t, lo, hi, s, 1))
		})
	}
}

var (
	arithmeticLoops = [...]binaryLoop{
		Int32: blocks(realArithmetic[int32]), Int64: blocks(realArithmetic[int64]),
		Float32: blocks(realArithmetic[float32]), Float64: blocks(realArithmetic[float64]),
		Complex64: blocks(complexArithmetic[complex64]), Complex128: blocks(complexArithmetic[complex128]),
	}
	mathLoops = [...]binaryLoop{
		Int32: blocks(remainder[int32]), Int64: blocks(remainder[int64]),
		Float32: blocks(floatMath[float32]), Float64: blocks(floatMath[float64]),
		Complex64: blocks(complexMath[complex64]), Complex128: blocks(complexMath[complex128]),
	}
	compareLoops = [...]binaryLoop{
		Int32: blocks(order[int32]), Int64: blocks(order[int64]),
		Float32: blocks(order[float32]), Float64: blocks(order[float64]),
		Complex64: blocks(equality[complex64]), Complex128: blocks(equality[complex128]),
	}
)

func (cpuKernels) arithmetic(op launch.Op, out *Array, a, b view) {
	arithmeticLoops[out.dtype](op, out.dtype, out, a, b)
}

func (cpuKernels) binaryMath(op launch.Op, out *Array, a, b view) {
	mathLoops[out.dtype](op, out.dtype, out, a, b)
}

func (cpuKernels) compare(op launch.Op, in DType, out *Array, a, b view) {
	compareLoops[in](op, in, out, a, b)
}

func ring[T numeric.Number](op launch.Op, out, x, y []T) {
	x, y = x[:len(out)], y[:len(out)]
	switch op {
	case launch.OpAdd:
		for i := range out {
			out[i] = x[i] + y[i]
		}
	case launch.OpSub:
		for i := range out {
			out[i] = x[i] - y[i]
		}
	case launch.OpMul:
		for i := range out {
			out[i] = x[i] * y[i]
		}
	}
}

func realArithmetic[T numeric.Real](op launch.Op, out, x, y []T) {
	switch op {
	case launch.OpMinimum:
		for i := range out {
			out[i] = min(x[i], y[i])
		}
	case launch.OpMaximum:
		for i := range out {
			out[i] = max(x[i], y[i])
		}
	default:
		ring(op, out, x, y)
	}
}

func complexArithmetic[T complexNumber](op launch.Op, out, x, y []T) {
	if op != launch.OpComplex {
		ring(op, out, x, y)
		return
	}
	for i := range out {
		out[i] = T(complex(real(complex128(x[i])), real(complex128(y[i]))))
	}
}

func remainder[T numeric.Integer](_ launch.Op, out, x, y []T) {
	for i := range out {
		var r T
		if y[i] != 0 {
			r = x[i] % y[i]
		}
		out[i] = r
	}
}

var binaryFunctions = map[launch.Op]func(x, y float64) float64{launch.OpPow: math.Pow, launch.OpMod: math.Mod, launch.OpAtan2: math.Atan2}

func floatMath[T numeric.Float](op launch.Op, out, x, y []T) {
	f := binaryFunctions[op]
	for i := range out {
		switch {
		case op == launch.OpDiv:
			out[i] = x[i] / y[i]
		case op == launch.OpPow && y[i] == 2:
			out[i] = x[i] * x[i]
		default:
			out[i] = T(f(float64(x[i]), float64(y[i])))
		}
	}
}

func complexMath[T complexNumber](op launch.Op, out, x, y []T) {
	for i := range out {
		switch {
		case op == launch.OpDiv:
			out[i] = x[i] / y[i]
		case x[i] == 0 && cmplx.IsNaN(complex128(y[i])):
			out[i] = y[i]
		default:
			out[i] = T(cmplx.Pow(complex128(x[i]), complex128(y[i])))
		}
	}
}

func order[T numeric.Real](op launch.Op, out []uint8, x, y []T) {
	x, y = x[:len(out)], y[:len(out)]
	switch op {
	case launch.OpLess:
		for i := range out {
			out[i] = bit(x[i] < y[i])
		}
	case launch.OpLessEqual:
		for i := range out {
			out[i] = bit(x[i] <= y[i])
		}
	default:
		equality(op, out, x, y)
	}
}

func equality[T numeric.Number](op launch.Op, out []uint8, x, y []T) {
	x, y = x[:len(out)], y[:len(out)]
	switch op {
	case launch.OpAnd:
		for i := range out {
			out[i] = bit(x[i] != 0) & bit(y[i] != 0)
		}
	case launch.OpOr:
		for i := range out {
			out[i] = bit(x[i] != 0) | bit(y[i] != 0)
		}
	default:
		flip := bit(op == launch.OpNotEqual)
		for i := range out {
			out[i] = bit(x[i] == y[i]) ^ flip
		}
	}
}

type unaryLoop func(op launch.Op, out *Array, a view)

func unaryBlocks[T any](loop func(op launch.Op, out, x []T)) unaryLoop {
	return func(op launch.Op, out *Array, a view) {
		dst := elements[T](out)
		eachBlock(out.n, func(lo, hi int, s *scratch) { loop(op, dst[lo:hi], load[T](a, out.dtype, lo, hi, s, 0)) })
	}
}

var unaryLoops = [...]unaryLoop{
	Int32: unaryBlocks(integerUnary[int32]), Int64: unaryBlocks(integerUnary[int64]),
	Float32: unaryBlocks(floatUnary[float32]), Float64: unaryBlocks(floatUnary[float64]),
	Complex64: unaryBlocks(complexUnary[complex64]), Complex128: unaryBlocks(complexUnary[complex128]),
}

func (cpuKernels) unary(op launch.Op, out *Array, a view) { unaryLoops[out.dtype](op, out, a) }

func integerUnary[T numeric.Integer](op launch.Op, out, x []T) {
	for i, v := range x {
		switch op {
		case launch.OpNeg:
			v = -v
		case launch.OpAbs:
			v = max(v, -v)
		case launch.OpSign:
			v = T(bit(v > 0)) - T(bit(v < 0))
		}
		out[i] = v
	}
}

var floatFunctions = map[launch.Op]func(float64) float64{
	launch.OpSign: func(v float64) float64 {
		if v > 0 || v < 0 {
			return math.Copysign(1, v)
		}
		return v
	},
	launch.OpFloor: math.Floor, launch.OpCeil: math.Ceil, launch.OpRound: math.RoundToEven, launch.OpExp: math.Exp,
	launch.OpLog: math.Log, launch.OpLog10: math.Log10, launch.OpSin: math.Sin, launch.OpCos: math.Cos, launch.OpTan: math.Tan,
	launch.OpAsin: math.Asin, launch.OpAcos: math.Acos, launch.OpAtan: math.Atan, launch.OpTanh: math.Tanh,
}

func floatUnary[T numeric.Float](op launch.Op, out, x []T) {
	out = out[:len(x)]
	switch op {
	case launch.OpNeg:
		for i, v := range x {
			out[i] = -v
		}
	case launch.OpAbs:
		for i, v := range x {
			out[i] = T(math.Abs(float64(v)))
		}
	case launch.OpSqrt:
		for i, v := range x {
			out[i] = T(math.Sqrt(float64(v)))
		}
	default:
		f := floatFunctions[op]
		for i, v := range x {
			out[i] = T(f(float64(v)))
		}
	}
}

var complexFunctions = map[launch.Op]func(complex128) complex128{
	launch.OpNeg:  func(z complex128) complex128 { return -z },
	launch.OpConj: cmplx.Conj, launch.OpSqrt: cmplx.Sqrt, launch.OpExp: cmplx.Exp, launch.OpLog: cmplx.Log,
}

func complexUnary[T complexNumber](op launch.Op, out, x []T) {
	f := complexFunctions[op]
	for i, z := range x {
		out[i] = T(f(complex128(z)))
	}
}

func (cpuKernels) polar(op launch.Op, out, a *Array) {
	if out.dtype == Float32 {
		polar(op, elements[float32](out), elements[[2]float32](a))
	} else {
		polar(op, elements[float64](out), elements[[2]float64](a))
	}
}

func polar[T numeric.Float](op launch.Op, out []T, z [][2]T) {
	f := math.Atan2
	if op == launch.OpAbs {
		f = math.Hypot
	}
	parallel.For(len(out), taskElements, func(lo, hi int) {
		for i := lo; i < hi; i++ {
			out[i] = T(f(float64(z[i][1]), float64(z[i][0])))
		}
	})
}
