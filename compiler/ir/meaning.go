package ir

import (
	"bytes"
	"math"
	"unsafe"

	"github.com/gopherscope/gopherscope/internal/numeric"
)

// This file is what each operation means, in plain Go. It folds constants, and it is what runs where a back end has
// nothing faster.

// A Loop carries out an operation for some elements, given where each operand's values are.
// It may skip those that are not active; the others are 1.
type Loop func(out unsafe.Pointer, in []unsafe.Pointer, active []uint8)

func view[T any](p unsafe.Pointer, n int) []T { return unsafe.Slice((*T)(p), n) }

// loops has the loops for operands of one type.
type loops struct {
	of      func(Op) Loop
	convert func(to Type) Loop
}

func integers[T numeric.Integer]() loops { return loops{integerLoop[T], convertLoop[T]} }

var byType = [...]loops{
	integers[int8](), integers[uint8](), integers[int16](), integers[uint16](), integers[int32](), integers[uint32](),
	integers[int64](), integers[uint64](), {floatLoop[float32], convertLoop[float32]}, {floatLoop[float64], convertLoop[float64]},
	integers[uint8](),
}

// Loop returns the loop of an operation that depends on its operands alone.
func (v *Value) Loop() Loop {
	switch from := v.Args[0].Type; v.Op {
	case Convert:
		return byType[from].convert(v.Type)
	case Saturate:
		if from == Float32 {
			return saturateLoop[float32](v.Type)
		}
		return saturateLoop[float64](v.Type)
	case BitCast:
		size := v.Type.Size()
		return func(out unsafe.Pointer, in []unsafe.Pointer, active []uint8) {
			copy(view[byte](out, len(active)*size), view[byte](in[0], len(active)*size))
		}
	case Select:
		return [...]Loop{1: choose[uint8], 2: choose[uint16], 4: choose[uint32], 8: choose[uint64]}[v.Type.Size()]
	case Call, Mend:
		if v.Type == Float32 {
			return mathLoop[float32](v.Math, v.Op == Mend)
		}
		return mathLoop[float64](v.Math, v.Op == Mend)
	default:
		return byType[from].of(v.Op)
	}
}

func choose[T uint8 | uint16 | uint32 | uint64](to unsafe.Pointer, in []unsafe.Pointer, active []uint8) {
	n := len(active)
	out, a, b := view[T](to, n), view[T](in[1], n), view[T](in[2], n)
	for i, holds := range view[uint8](in[0], n) {
		out[i] = b[i] ^ (a[i]^b[i])&-T(holds)
	}
}

// pairwise makes a loop of a function on slices of equal length.
func pairwise[R, T, U any](f func(out []R, a []T, b []U)) Loop {
	return func(out unsafe.Pointer, in []unsafe.Pointer, active []uint8) {
		n := len(active)
		f(view[R](out, n), view[T](in[0], n), view[U](in[1], n))
	}
}

func unary[R, T any](f func(out []R, a []T)) Loop {
	return func(out unsafe.Pointer, in []unsafe.Pointer, active []uint8) {
		f(view[R](out, len(active)), view[T](in[0], len(active)))
	}
}

func bit(b bool) uint8 {
	if b {
		return 1
	}
	return 0
}

func compare[T numeric.Real](op Op, out []uint8, a, b []T) {
	a, b = a[:len(out)], b[:len(out)]
	switch op {
	case Less:
		for i := range out {
			out[i] = bit(a[i] < b[i])
		}
	case LessEqual:
		for i := range out {
			out[i] = bit(a[i] <= b[i])
		}
	default:
		flip := bit(op == NotEqual)
		for i := range out {
			out[i] = bit(a[i] == b[i]) ^ flip
		}
	}
}

func arithmetic[T numeric.Real](op Op, out, a, b []T) {
	a, b = a[:len(out)], b[:len(out)]
	switch op {
	case Add:
		for i := range out {
			out[i] = a[i] + b[i]
		}
	case Sub:
		for i := range out {
			out[i] = a[i] - b[i]
		}
	case Mul:
		for i := range out {
			out[i] = a[i] * b[i]
		}
	case Min:
		for i := range out {
			out[i] = min(a[i], b[i])
		}
	default:
		for i := range out {
			out[i] = max(a[i], b[i])
		}
	}
}

func realLoop[T numeric.Real](op Op) Loop {
	switch op {
	case Neg:
		return unary(func(out, a []T) {
			for i, x := range a[:len(out)] {
				out[i] = -x
			}
		})
	case Equal, NotEqual, Less, LessEqual:
		return pairwise(func(out []uint8, a, b []T) { compare(op, out, a, b) })
	default:
		return pairwise(func(out, a, b []T) { arithmetic(op, out, a, b) })
	}
}

func floatLoop[T numeric.Float](op Op) Loop {
	switch {
	case op == Div:
		return pairwise(func(out, a, b []T) {
			for i := range out {
				out[i] = a[i] / b[i]
			}
		})
	case op == FMA:
		return func(to unsafe.Pointer, in []unsafe.Pointer, active []uint8) {
			n := len(active)
			out, a, b, c := view[T](to, n), view[T](in[0], n), view[T](in[1], n), view[T](in[2], n)
			for i := range out {
				out[i] = T(math.FMA(float64(a[i]), float64(b[i]), float64(c[i])))
			}
		}
	case op >= Abs:
		f := [...]func(float64) float64{math.Abs, math.Sqrt, math.Floor, math.Ceil, math.Trunc, math.RoundToEven}[op-Abs]
		return unary(func(out, a []T) {
			for i, x := range a[:len(out)] {
				out[i] = T(f(float64(x)))
			}
		})
	}
	return realLoop[T](op)
}

func integerLoop[T numeric.Integer](op Op) Loop {
	switch op {
	case Div, Rem:
		return pairwise(func(out, a, b []T) {
			for i, by := range b {
				switch {
				case by == 0:
					out[i] = 0
				case op == Div:
					out[i] = a[i] / by
				default:
					out[i] = a[i] % by
				}
			}
		})
	case Shl, Shr:
		return pairwise(func(out, a []T, counts []uint64) {
			for i, count := range counts {
				if op == Shl {
					out[i] = a[i] << count
				} else {
					out[i] = a[i] >> count
				}
			}
		})
	case And, Or, Xor, AndNot:
		// Which of a&b, a&^b and b&^a the result has.
		both, left, right := -T(bit(op == And || op == Or)), -T(bit(op != And)), -T(bit(op == Or || op == Xor))
		return pairwise(func(out, a, b []T) {
			a, b = a[:len(out)], b[:len(out)]
			for i := range out {
				out[i] = a[i]&b[i]&both | a[i]&^b[i]&left | b[i]&^a[i]&right
			}
		})
	default:
		return realLoop[T](op)
	}
}

func converting[To, From numeric.Real]() Loop {
	return unary(func(out []To, a []From) {
		for i, x := range a[:len(out)] {
			out[i] = To(x)
		}
	})
}

func convertLoop[T numeric.Real](to Type) Loop {
	return [...]func() Loop{
		converting[int8, T], converting[uint8, T], converting[int16, T], converting[uint16, T], converting[int32, T],
		converting[uint32, T], converting[int64, T], converting[uint64, T], converting[float32, T], converting[float64, T],
	}[to]()
}

func saturating[To numeric.Integer, From numeric.Float](t Type) Loop {
	least, most := t.Limits()
	bottom, top := To(least), To(most)
	return unary(func(out []To, a []From) {
		for i, x := range a[:len(out)] {
			switch {
			case x >= From(top):
				out[i] = top
			case x > From(bottom):
				out[i] = To(x)
			case x <= From(bottom):
				out[i] = bottom
			default:
				out[i] = 0
			}
		}
	})
}

func saturateLoop[T numeric.Float](to Type) Loop {
	return [...]func(Type) Loop{
		saturating[int8, T], saturating[uint8, T], saturating[int16, T], saturating[uint16, T],
		saturating[int32, T], saturating[uint32, T], saturating[int64, T], saturating[uint64, T],
	}[to](to)
}

func mathLoop[T numeric.Float](f *Function, mend bool) Loop {
	one, _ := f.code.(func(float64) float64)
	two, _ := f.code.(func(_, _ float64) float64)
	return func(to unsafe.Pointer, in []unsafe.Pointer, wanted []uint8) {
		out, operands := view[T](to, len(wanted)), in
		if mend {
			copy(out, view[T](in[0], len(out)))
			wanted, operands = view[uint8](in[1], len(out)), in[2:]
		}
		for i := bytes.IndexByte(wanted, 1); i >= 0 && i < len(out); i++ {
			switch x := float64(view[T](operands[0], len(out))[i]); {
			case wanted[i] == 0:
			case one != nil:
				out[i] = T(one(x))
			default:
				out[i] = T(two(x, float64(view[T](operands[1], len(out))[i])))
			}
		}
	}
}
