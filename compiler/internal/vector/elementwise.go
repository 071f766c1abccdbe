package vector

import (
	"math"
	"strings"
	"unsafe"
)

// This file is the operations of package ir that Go's loops are too slow for. out must not overlap the operands.

var (
	arithmetic32 = [...]func(out, a, b *float32, n int){add32AVX2, sub32AVX2, mul32AVX2, div32AVX2}
	arithmetic64 = [...]func(out, a, b *float64, n int){add64AVX2, sub64AVX2, mul64AVX2, div64AVX2}
)

// Arithmetic sets out to a op b, where op is '+', '-', '*' or '/'.
func Arithmetic[T float32 | float64](op byte, out, a, b []T) {
	n := len(out)
	if a, b = a[:n], b[:n]; useAVX2 && n >= lanes {
		to, x, y, which := unsafe.Pointer(&out[0]), unsafe.Pointer(&a[0]), unsafe.Pointer(&b[0]), strings.IndexByte("+-*/", op)
		if unsafe.Sizeof(out[0]) == 4 {
			arithmetic32[which]((*float32)(to), (*float32)(x), (*float32)(y), n)
		} else {
			arithmetic64[which]((*float64)(to), (*float64)(x), (*float64)(y), n)
		}
		return
	}
	for i := range out {
		switch op {
		case '+':
			out[i] = a[i] + b[i]
		case '-':
			out[i] = a[i] - b[i]
		case '*':
			out[i] = a[i] * b[i]
		default:
			out[i] = a[i] / b[i]
		}
	}
}

// Negate sets out to -a.
func Negate[T float32 | float64](out, a []T) {
	size := int(unsafe.Sizeof(out[0]))
	if a = a[:len(out)]; useAVX2 && len(out) >= lanes {
		signs := uint64(1<<63) | uint64(size&4)<<29
		flipAVX2((*byte)(unsafe.Pointer(&out[0])), (*byte)(unsafe.Pointer(&a[0])), &signs, len(out)*size)
		return
	}
	for i, x := range a {
		out[i] = -x
	}
}

// Widen converts to float64.
func Widen(out []float64, a []float32) {
	if a = a[:len(out)]; useAVX2 && len(out) >= lanes {
		widenAVX2(&out[0], &a[0], len(out))
		return
	}
	for i, x := range a {
		out[i] = float64(x)
	}
}

// Narrow converts to float32.
func Narrow(out []float32, a []float64) {
	if a = a[:len(out)]; useAVX2 && len(out) >= lanes {
		narrowAVX2(&out[0], &a[0], len(out))
		return
	}
	for i, x := range a {
		out[i] = float32(x)
	}
}

// Sqrt sets out to the square roots.
func Sqrt(out, a []float64) {
	if a = a[:len(out)]; useAVX2 && len(out) >= lanes {
		sqrtAVX2(&out[0], &a[0], len(out))
		return
	}
	for i, x := range a {
		out[i] = math.Sqrt(x)
	}
}

// Exp sets out to e to the power of a. The two forms differ, and each is within an ulp or so.
func Exp(out, a []float64) {
	switch a = a[:len(out)]; {
	case !useAVX2:
		for i, x := range a {
			out[i] = math.Exp(x)
		}
	case len(out) >= lanes:
		expAVX2(&out[0], &a[0], len(out))
	default: // so that a result does not depend on how many there are
		var from, to [lanes]float64
		copy(from[:], a)
		expAVX2(&to[0], &from[0], lanes)
		copy(out, to[:])
	}
}
