package gpu

import (
	"math"
	"math/cmplx"

	"github.com/gopherscope/gopherscope/cuda"
	"github.com/gopherscope/gopherscope/internal/parallel"
	"github.com/gopherscope/gopherscope/internal/storage"
)

type complexNumber interface{ ~complex64 | ~complex128 }

// A binaryLoop applies an operation to whole views, computing in type t.
type binaryLoop func(op cuda.Op, t DType, out *Array, a, b view)

// blocks makes a binaryLoop of a loop over slices of equal length.
func blocks[Out, T any](loop func(op cuda.Op, out []Out, x, y []T)) binaryLoop {
	return func(op cuda.Op, t DType, out *Array, a, b view) {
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

func (cpuKernels) arithmetic(op cuda.Op, out *Array, a, b view) {
	arithmeticLoops[out.dtype](op, out.dtype, out, a, b)
}

func (cpuKernels) binaryMath(op cuda.Op, out *Array, a, b view) {
	mathLoops[out.dtype](op, out.dtype, out, a, b)
}

func (cpuKernels) compare(op cuda.Op, in DType, out *Array, a, b view) {
	compareLoops[in](op, in, out, a, b)
}

func ring[T storage.Number](op cuda.Op, out, x, y []T) {
	x, y = x[:len(out)], y[:len(out)]
	switch op {
	case cuda.OpAdd:
		for i := range out {
			out[i] = x[i] + y[i]
		}
	case cuda.OpSub:
		for i := range out {
			out[i] = x[i] - y[i]
		}
	case cuda.OpMul:
		for i := range out {
			out[i] = x[i] * y[i]
		}
	}
}

func realArithmetic[T storage.Real](op cuda.Op, out, x, y []T) {
	switch op {
	case cuda.OpMinimum:
		for i := range out {
			out[i] = min(x[i], y[i])
		}
	case cuda.OpMaximum:
		for i := range out {
			out[i] = max(x[i], y[i])
		}
	default:
		ring(op, out, x, y)
	}
}

func complexArithmetic[T complexNumber](op cuda.Op, out, x, y []T) {
	if op != cuda.OpComplex {
		ring(op, out, x, y)
		return
	}
	for i := range out {
		out[i] = T(complex(real(complex128(x[i])), real(complex128(y[i]))))
	}
}

func remainder[T storage.Integer](_ cuda.Op, out, x, y []T) {
	for i := range out {
		var r T
		if y[i] != 0 {
			r = x[i] % y[i]
		}
		out[i] = r
	}
}

var binaryFunctions = map[cuda.Op]func(x, y float64) float64{cuda.OpPow: math.Pow, cuda.OpMod: math.Mod, cuda.OpAtan2: math.Atan2}

func floatMath[T storage.Float](op cuda.Op, out, x, y []T) {
	f := binaryFunctions[op]
	for i := range out {
		switch {
		case op == cuda.OpDiv:
			out[i] = x[i] / y[i]
		case op == cuda.OpPow && y[i] == 2:
			out[i] = x[i] * x[i]
		default:
			out[i] = T(f(float64(x[i]), float64(y[i])))
		}
	}
}

func complexMath[T complexNumber](op cuda.Op, out, x, y []T) {
	for i := range out {
		switch {
		case op == cuda.OpDiv:
			out[i] = x[i] / y[i]
		case x[i] == 0 && cmplx.IsNaN(complex128(y[i])):
			out[i] = y[i]
		default:
			out[i] = T(cmplx.Pow(complex128(x[i]), complex128(y[i])))
		}
	}
}

func order[T storage.Real](op cuda.Op, out []uint8, x, y []T) {
	x, y = x[:len(out)], y[:len(out)]
	switch op {
	case cuda.OpLess:
		for i := range out {
			out[i] = bit(x[i] < y[i])
		}
	case cuda.OpLessEqual:
		for i := range out {
			out[i] = bit(x[i] <= y[i])
		}
	default:
		equality(op, out, x, y)
	}
}

func equality[T storage.Number](op cuda.Op, out []uint8, x, y []T) {
	x, y = x[:len(out)], y[:len(out)]
	switch op {
	case cuda.OpAnd:
		for i := range out {
			out[i] = bit(x[i] != 0) & bit(y[i] != 0)
		}
	case cuda.OpOr:
		for i := range out {
			out[i] = bit(x[i] != 0) | bit(y[i] != 0)
		}
	default:
		flip := bit(op == cuda.OpNotEqual)
		for i := range out {
			out[i] = bit(x[i] == y[i]) ^ flip
		}
	}
}

type unaryLoop func(op cuda.Op, out *Array, a view)

func unaryBlocks[T any](loop func(op cuda.Op, out, x []T)) unaryLoop {
	return func(op cuda.Op, out *Array, a view) {
		dst := elements[T](out)
		eachBlock(out.n, func(lo, hi int, s *scratch) { loop(op, dst[lo:hi], load[T](a, out.dtype, lo, hi, s, 0)) })
	}
}

var unaryLoops = [...]unaryLoop{
	Int32: unaryBlocks(integerUnary[int32]), Int64: unaryBlocks(integerUnary[int64]),
	Float32: unaryBlocks(floatUnary[float32]), Float64: unaryBlocks(floatUnary[float64]),
	Complex64: unaryBlocks(complexUnary[complex64]), Complex128: unaryBlocks(complexUnary[complex128]),
}

func (cpuKernels) unary(op cuda.Op, out *Array, a view) { unaryLoops[out.dtype](op, out, a) }

func integerUnary[T storage.Integer](op cuda.Op, out, x []T) {
	for i, v := range x {
		switch op {
		case cuda.OpNeg:
			v = -v
		case cuda.OpAbs:
			v = max(v, -v)
		case cuda.OpSign:
			v = T(bit(v > 0)) - T(bit(v < 0))
		}
		out[i] = v
	}
}

var floatFunctions = map[cuda.Op]func(float64) float64{
	cuda.OpSign: func(v float64) float64 {
		if v > 0 || v < 0 {
			return math.Copysign(1, v)
		}
		return v
	},
	cuda.OpFloor: math.Floor, cuda.OpCeil: math.Ceil, cuda.OpRound: math.RoundToEven, cuda.OpExp: math.Exp,
	cuda.OpLog: math.Log, cuda.OpLog10: math.Log10, cuda.OpSin: math.Sin, cuda.OpCos: math.Cos, cuda.OpTan: math.Tan,
	cuda.OpAsin: math.Asin, cuda.OpAcos: math.Acos, cuda.OpAtan: math.Atan, cuda.OpTanh: math.Tanh,
}

func floatUnary[T storage.Float](op cuda.Op, out, x []T) {
	out = out[:len(x)]
	switch op {
	case cuda.OpNeg:
		for i, v := range x {
			out[i] = -v
		}
	case cuda.OpAbs:
		for i, v := range x {
			out[i] = T(math.Abs(float64(v)))
		}
	case cuda.OpSqrt:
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

var complexFunctions = map[cuda.Op]func(complex128) complex128{
	cuda.OpNeg:  func(z complex128) complex128 { return -z },
	cuda.OpConj: cmplx.Conj, cuda.OpSqrt: cmplx.Sqrt, cuda.OpExp: cmplx.Exp, cuda.OpLog: cmplx.Log,
}

func complexUnary[T complexNumber](op cuda.Op, out, x []T) {
	f := complexFunctions[op]
	for i, z := range x {
		out[i] = T(f(complex128(z)))
	}
}

func (cpuKernels) polar(op cuda.Op, out, a *Array) {
	if out.dtype == Float32 {
		polar(op, elements[float32](out), elements[[2]float32](a))
	} else {
		polar(op, elements[float64](out), elements[[2]float64](a))
	}
}

func polar[T storage.Float](op cuda.Op, out []T, z [][2]T) {
	f := math.Atan2
	if op == cuda.OpAbs {
		f = math.Hypot
	}
	parallel.For(len(out), taskElements, func(lo, hi int) {
		for i := lo; i < hi; i++ {
			out[i] = T(f(float64(z[i][1]), float64(z[i][0])))
		}
	})
}
