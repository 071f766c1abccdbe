package gpu

import (
	"sync"
	"unsafe"

	"github.com/gopherscope/gopherscope/internal/numeric"
	"github.com/gopherscope/gopherscope/internal/parallel"
)

// Element-wise work goes a block at a time: operands are gathered and converted into scratch that stays in the cache,
// so that each operation is one plain loop for each computed type.
const blockElements = 1024

// scratch has room for three operands, and one more to convert from.
type scratch [4][2 * blockElements]uint64

var scratches = sync.Pool{New: func() any { return new(scratch) }}

func eachBlock(n int, body func(lo, hi int, s *scratch)) {
	parallel.For(n, taskElements, func(lo, hi int) {
		s := scratches.Get().(*scratch)
		defer scratches.Put(s)
		for ; lo < hi; lo += blockElements {
			body(lo, min(hi, lo+blockElements), s)
		}
	})
}

// load returns elements lo to hi of a view as type t: in place if it can, and else in the given slot of s.
func load[T any](v view, t DType, lo, hi int, s *scratch, slot int) []T {
	if v.array != nil && v.shape == nil && v.array.dtype == t {
		return elements[T](v.array)[v.offset+lo : v.offset+hi]
	}
	dst := numeric.Cast[T](s[slot][:])[:hi-lo]
	v.copyTo(numeric.Cast[byte](dst), t, lo, s)
	return dst
}

// copyTo fills dst, a block at most, with the view's elements from first on, as type t.
func (v view) copyTo(dst []byte, t DType, first int, s *scratch) {
	if v.array == nil {
		for filled := copy(dst, v.constant); filled < len(dst); {
			filled += copy(dst[filled:], dst[:filled])
		}
		return
	}
	from := v.array.dtype
	size, n := from.Size(), len(dst)/t.Size()
	switch {
	case from == t:
		moversBySize[size].gather(dst, v, first)
	case v.shape == nil:
		converters[from](dst, t, elements[byte](v.array)[(v.offset+first)*size:][:n*size])
	default:
		src := numeric.Cast[byte](s[3][:])[:n*size]
		moversBySize[size].gather(src, v, first)
		converters[from](dst, t, src)
	}
}

func (cpuKernels) copyView(out *Array, a view) {
	dst, size := elements[byte](out), out.dtype.Size()
	eachBlock(out.n, func(lo, hi int, s *scratch) { a.copyTo(dst[lo*size:hi*size], out.dtype, lo, s) })
}

func (moversOf[T]) gather(bytes []byte, v view, first int) {
	dst, src := numeric.Cast[T](bytes), elements[T](v.array)
	if v.shape == nil {
		copy(dst, src[v.offset+first:])
		return
	}
	var index [maxAxes]int
	at := v.offset
	for axis, n := range v.shape {
		index[axis], first = first%n, first/n
		at += index[axis] * v.stride[axis]
	}
	for step := v.stride[0]; len(dst) > 0; {
		run := dst[:min(len(dst), v.shape[0]-index[0])]
		if step == 1 {
			copy(run, src[at:])
		} else {
			for i := range run {
				run[i] = src[at+i*step]
			}
		}
		dst, at, index[0] = dst[len(run):], at-index[0]*step, 0
		for axis := 1; axis < len(v.shape); axis++ {
			at += v.stride[axis]
			if index[axis]++; index[axis] < v.shape[axis] {
				break
			}
			at, index[axis] = at-v.shape[axis]*v.stride[axis], 0
		}
	}
}

// converters holds, for each type, the function that converts it to another.
var converters = [...]func(dst []byte, to DType, src []byte){
	convertReal[int8], convertReal[uint8], convertReal[int16], convertReal[uint16],
	convertReal[int32], convertReal[uint32], convertReal[int64], convertReal[uint64],
	convertReal[float32], convertReal[float64], convertParts[float32], convertParts[float64],
}

func convertParts[From numeric.Float](dst []byte, to DType, src []byte) {
	convertReal[From](dst, to.part(), src)
}

func convertReal[From numeric.Real](dst []byte, to DType, bytes []byte) {
	src := numeric.Cast[From](bytes)
	switch to {
	case Int8:
		toInteger[int8](dst, src)
	case Uint8:
		toInteger[uint8](dst, src)
	case Int16:
		toInteger[int16](dst, src)
	case Uint16:
		toInteger[uint16](dst, src)
	case Int32:
		toInteger[int32](dst, src)
	case Uint32:
		toInteger[uint32](dst, src)
	case Int64:
		toInteger[int64](dst, src)
	case Uint64:
		toInteger[uint64](dst, src)
	case Float32:
		toReal[float32](dst, src)
	case Float64:
		toReal[float64](dst, src)
	case Complex64:
		toComplex[float32](dst, src)
	case Complex128:
		toComplex[float64](dst, src)
	}
}

func isFloat[T numeric.Real]() bool { return T(1)/2 != 0 }

func toReal[To, From numeric.Real](bytes []byte, src []From) {
	dst := numeric.Cast[To](bytes)[:len(src)]
	for i, v := range src {
		dst[i] = To(v)
	}
}

func toComplex[To numeric.Float, From numeric.Real](bytes []byte, src []From) {
	dst := numeric.Cast[[2]To](bytes)[:len(src)]
	for i, v := range src {
		dst[i] = [2]To{To(v), 0}
	}
}

func toInteger[To numeric.Integer, From numeric.Real](bytes []byte, src []From) {
	if !isFloat[From]() {
		toReal[To](bytes, src)
		return
	}
	var bottom To
	if ^bottom < 0 {
		bottom = 1 << (8*unsafe.Sizeof(bottom) - 1)
	}
	dst := numeric.Cast[To](bytes)[:len(src)]
	for i, v := range src {
		switch {
		case v > From(bottom) && v < From(^bottom):
			dst[i] = To(v)
		case v > 0:
			dst[i] = ^bottom
		case v < 0:
			dst[i] = bottom
		default:
			dst[i] = 0
		}
	}
}
