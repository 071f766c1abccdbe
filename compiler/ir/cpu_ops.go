package ir

import (
	"math"
	"unsafe"

	"github.com/gopherscope/gopherscope/compiler/internal/vector"
	"github.com/gopherscope/gopherscope/internal/numeric"
)

// A loop carries out an operation for n elements. It may skip those that are not active; the others are 1.
type loop func(out unsafe.Pointer, in *[3]unsafe.Pointer, active []uint8)

func view[T any](p unsafe.Pointer, n int) []T { return unsafe.Slice((*T)(p), n) }

// fold returns the bits of an operation on constants.
func fold(v *Value) uint64 {
	var in [3]unsafe.Pointer
	for i, arg := range v.args {
		in[i] = unsafe.Pointer(&arg.bits)
	}
	out := new(uint64)
	loopOf(v)(unsafe.Pointer(out), &in, []uint8{1})
	return *out
}

// loops has the loops for operands of one type.
type loops struct {
	of      func(Op) loop
	convert func(to Type) loop
}

func integers[T numeric.Integer]() loops { return loops{integerLoop[T], convertLoop[T]} }

var byType = [...]loops{
	integers[int8](), integers[uint8](), integers[int16](), integers[uint16](), integers[int32](), integers[uint32](),
	integers[int64](), integers[uint64](), {floatLoop[float32], convertLoop[float32]}, {floatLoop[float64], convertLoop[float64]},
	integers[uint8](),
}

func loopOf(v *Value) loop {
	switch v.op {
	case convert:
		return byType[v.args[0].Type].convert(v.Type)
	case bitCast:
		size := v.Type.Size()
		return func(out unsafe.Pointer, in *[3]unsafe.Pointer, active []uint8) {
			copy(view[byte](out, len(active)*size), view[byte](in[0], len(active)*size))
		}
	case mathCall:
		return mathLoop(v.math)
	default:
		return byType[v.args[0].Type].of(v.op)
	}
}

// binary makes a loop of a function on slices of equal length.
func binary[R, T, U any](f func(out []R, a []T, b []U)) loop {
	return func(out unsafe.Pointer, in *[3]unsafe.Pointer, active []uint8) {
		n := len(active)
		f(view[R](out, n), view[T](in[0], n), view[U](in[1], n))
	}
}

func unary[R, T any](f func(out []R, a []T)) loop {
	return func(out unsafe.Pointer, in *[3]unsafe.Pointer, active []uint8) {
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

func realLoop[T numeric.Real](op Op) loop {
	switch op {
	case Neg:
		return unary(func(out, a []T) {
			for i, x := range a[:len(out)] {
				out[i] = -x
			}
		})
	case Equal, NotEqual, Less, LessEqual:
		return binary(func(out []uint8, a, b []T) { compare(op, out, a, b) })
	default:
		return binary(func(out, a, b []T) { arithmetic(op, out, a, b) })
	}
}

func floatLoop[T float32 | float64](op Op) loop {
	if op <= Div {
		return binary(func(out, a, b []T) { vector.Arithmetic("+-*/"[op], out, a, b) })
	} else if op == Neg {
		return unary(vector.Negate[T])
	}
	return realLoop[T](op)
}

func integerLoop[T numeric.Integer](op Op) loop {
	switch op {
	case Div, Rem:
		return binary(func(out, a, b []T) {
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
		return binary(func(out, a []T, counts []uint64) {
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
		return binary(func(out, a, b []T) {
			a, b = a[:len(out)], b[:len(out)]
			for i := range out {
				out[i] = a[i]&b[i]&both | a[i]&^b[i]&left | b[i]&^a[i]&right
			}
		})
	default:
		return realLoop[T](op)
	}
}

func converting[To, From numeric.Real]() loop {
	return unary(func(out []To, a []From) {
		for i, x := range a[:len(out)] {
			out[i] = To(x)
		}
	})
}

func convertLoop[T numeric.Real](to Type) loop {
	switch any(T(0)).(type) {
	case float32:
		if to == Float64 {
			return unary(vector.Widen)
		}
	case float64:
		if to == Float32 {
			return unary(vector.Narrow)
		}
	}
	return [...]func() loop{
		converting[int8, T], converting[uint8, T], converting[int16, T], converting[uint16, T], converting[int32, T],
		converting[uint32, T], converting[int64, T], converting[uint64, T], converting[float32, T], converting[float64, T],
	}[to]()
}

func mathLoop(f *Function) loop {
	switch f {
	case functions["Exp"]:
		return unary(vector.Exp)
	case functions["Sqrt"]:
		return unary(vector.Sqrt)
	case functions["Abs"]:
		return unary(func(out, a []float64) {
			for i, x := range a[:len(out)] {
				out[i] = math.Abs(x)
			}
		})
	}
	one, _ := f.code.(func(float64) float64)
	two, _ := f.code.(func(_, _ float64) float64)
	return func(to unsafe.Pointer, in *[3]unsafe.Pointer, active []uint8) {
		out := view[float64](to, len(active))
		operand := func(k, i int) float64 { return *(*float64)(unsafe.Add(in[k], 8*i)) }
		for i := range out {
			switch {
			case active[i] == 0:
			case one != nil:
				out[i] = one(operand(0, i))
			case two != nil:
				out[i] = two(operand(0, i), operand(1, i))
			default:
				out[i] = math.FMA(operand(0, i), operand(1, i), operand(2, i))
			}
		}
	}
}

// movers are the loops that do not look at values, for one size of them.
type movers interface {
	fill(out unsafe.Pointer, bits uint64, n int)
	blend(out, in unsafe.Pointer, active []uint8)
	stride(out unsafe.Pointer, outStep int, in unsafe.Pointer, inStep, n int)
	load(out unsafe.Pointer, cells []register, table []uint64, index []int, active []uint8)
	store(cells []register, index []int, in unsafe.Pointer, active []uint8)
	gather(out unsafe.Pointer, g *Grid, first int, offsets *[3]unsafe.Pointer, active []uint8)
	shift(out unsafe.Pointer, g *Grid, first, n int, offsets [3]int) unsafe.Pointer
}

type moversOf[T uint8 | uint16 | uint32 | uint64] struct{}

var bySize = [...]movers{1: moversOf[uint8]{}, 2: moversOf[uint16]{}, 4: moversOf[uint32]{}, 8: moversOf[uint64]{}}

func (moversOf[T]) fill(to unsafe.Pointer, bits uint64, n int) {
	for i, out := 0, view[T](to, n); i < n; i++ {
		out[i] = T(bits)
	}
}

func (moversOf[T]) blend(to, from unsafe.Pointer, active []uint8) {
	out, in := view[T](to, len(active)), view[T](from, len(active))
	for i, on := range active {
		out[i] ^= (out[i] ^ in[i]) & -T(on)
	}
}

func (moversOf[T]) stride(to unsafe.Pointer, outStep int, from unsafe.Pointer, inStep, n int) {
	out, in := view[T](to, (n-1)*outStep+1), view[T](from, (n-1)*inStep+1)
	if outStep == 1 && inStep == 1 {
		copy(out, in)
		return
	}
	for i := range n {
		out[i*outStep] = in[i*inStep]
	}
}

func (moversOf[T]) load(to unsafe.Pointer, cells []register, table []uint64, index []int, active []uint8) {
	out := view[T](to, len(active))
	for i, on := range active {
		if on != 0 && table != nil {
			out[i] = T(table[index[i]])
		} else if on != 0 {
			out[i] = view[T](cells[index[i]].pointer(), lanes)[i]
		}
	}
}

func (moversOf[T]) store(cells []register, index []int, from unsafe.Pointer, active []uint8) {
	for i, x := range view[T](from, len(active)) {
		if active[i] != 0 {
			view[T](cells[index[i]].pointer(), lanes)[i] = x
		}
	}
}
