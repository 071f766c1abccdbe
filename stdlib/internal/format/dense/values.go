package dense

import (
	"math"
	"math/bits"
	"slices"
	"strconv"
	"unsafe"

	"github.com/gopherscope/gopherscope/gpu"
	"github.com/gopherscope/gopherscope/internal/parallel"
	"github.com/gopherscope/gopherscope/stdlib/internal/format/input"
)

// Real is the element types that are not complex.
type Real interface {
	~int | ~int8 | ~uint8 | ~int16 | ~uint16 | ~int32 | ~uint32 | ~int64 | ~uint64 | ~float32 | ~float64
}

// View returns the same memory as a slice of another element type. Neither type may hold pointers.
func View[To, From any](s []From) []To {
	var (
		from From
		to   To
	)
	n := len(s) * int(unsafe.Sizeof(from)) / int(unsafe.Sizeof(to))
	if n == 0 {
		return []To{}
	}
	return unsafe.Slice((*To)(unsafe.Pointer(&s[0])), n)
}

// IsComplex reports whether t has a real and an imaginary part.
func IsComplex(t gpu.DType) bool { return t == gpu.Complex64 || t == gpu.Complex128 }

// IsFloat reports whether t is float32 or float64.
func IsFloat(t gpu.DType) bool { return t == gpu.Float32 || t == gpu.Float64 }

// IsSigned reports whether t is a signed integer.
func IsSigned(t gpu.DType) bool {
	return t == gpu.Int8 || t == gpu.Int16 || t == gpu.Int32 || t == gpu.Int64
}

// Part returns the type of a complex type's parts, and any other type itself.
func Part(t gpu.DType) gpu.DType {
	switch t {
	case gpu.Complex64:
		return gpu.Float32
	case gpu.Complex128:
		return gpu.Float64
	}
	return t
}

// Types lists every element type.
var Types = []gpu.DType{
	gpu.Int8, gpu.Uint8, gpu.Int16, gpu.Uint16, gpu.Int32, gpu.Uint32, gpu.Int64, gpu.Uint64,
	gpu.Float32, gpu.Float64, gpu.Complex64, gpu.Complex128,
}

// TypeOf returns the type of a kind ("int", "uint", "float" or "complex") that has so many bits.
func TypeOf(kind string, bits int) (gpu.DType, bool) { return TypeNamed(kind + strconv.Itoa(bits)) }

// TypeNamed returns the type with a name such as "uint8".
func TypeNamed(name string) (gpu.DType, bool) {
	i := slices.IndexFunc(Types, func(t gpu.DType) bool { return t.String() == name })
	return Types[max(i, 0)], i >= 0
}

// Swap reverses the bytes of each element of the given size.
func Swap(data []byte, size int) {
	switch size {
	case 2:
		apply(View[uint16](data), bits.ReverseBytes16)
	case 4:
		apply(View[uint32](data), bits.ReverseBytes32)
	case 8:
		apply(View[uint64](data), bits.ReverseBytes64)
	}
}

func apply[T any](s []T, f func(T) T) {
	for i, x := range s {
		s[i] = f(x)
	}
}

func convert[To, From Real](dst []To, src []From) {
	for i := range min(len(dst), len(src)) {
		dst[i] = To(src[i])
	}
}

// Convert fills dst from data, whose elements have the real type t.
func Convert[T Real](dst []T, data []byte, t gpu.DType) {
	switch t {
	case gpu.Int8:
		convert(dst, View[int8](data))
	case gpu.Uint8:
		convert(dst, data)
	case gpu.Int16:
		convert(dst, View[int16](data))
	case gpu.Uint16:
		convert(dst, View[uint16](data))
	case gpu.Int32:
		convert(dst, View[int32](data))
	case gpu.Uint32:
		convert(dst, View[uint32](data))
	case gpu.Int64:
		convert(dst, View[int64](data))
	case gpu.Uint64:
		convert(dst, View[uint64](data))
	case gpu.Float32:
		convert(dst, View[float32](data))
	case gpu.Float64:
		convert(dst, View[float64](data))
	}
}

// Numbers returns data, whose elements have the real type t, as a new slice.
func Numbers[T Real](data []byte, t gpu.DType) []T {
	dst := make([]T, len(data)/t.Size())
	Convert(dst, data, t)
	return dst
}

// Store writes src into data, whose elements have the real type t.
func Store[T Real](data []byte, t gpu.DType, src []T) {
	switch t {
	case gpu.Int8:
		convert(View[int8](data), src)
	case gpu.Uint8:
		convert(data, src)
	case gpu.Int16:
		convert(View[int16](data), src)
	case gpu.Uint16:
		convert(View[uint16](data), src)
	case gpu.Int32:
		convert(View[int32](data), src)
	case gpu.Uint32:
		convert(View[uint32](data), src)
	case gpu.Int64:
		convert(View[int64](data), src)
	case gpu.Uint64:
		convert(View[uint64](data), src)
	case gpu.Float32:
		convert(View[float32](data), src)
	case gpu.Float64:
		convert(View[float64](data), src)
	}
}

// Cast returns data, whose elements have the real type from, in the real type to.
func Cast(data []byte, from, to gpu.DType) ([]byte, error) {
	if from == to {
		return data, nil
	}
	n := len(data) / from.Size()
	out, err := input.Alloc(int64(n * to.Size()))
	if err != nil {
		return nil, err
	}
	parallel.For(n, 1<<14, func(lo, hi int) {
		if run := data[lo*from.Size() : hi*from.Size()]; IsFloat(from) || IsFloat(to) {
			Store(out[lo*to.Size():], to, Numbers[float64](run, from))
		} else {
			Store(out[lo*to.Size():], to, Numbers[int64](run, from))
		}
	})
	return out, nil
}

// Half returns the value of a 16-bit floating-point number.
func Half(h uint16) float32 {
	exponent, fraction := int(h>>10&31), float64(h&1023)
	var x float64
	switch {
	case exponent == 0:
		x = math.Ldexp(fraction, -24)
	case exponent < 31:
		x = math.Ldexp(1024+fraction, exponent-25)
	case fraction == 0:
		x = math.Inf(1)
	default:
		x = math.NaN()
	}
	if h>>15 == 1 {
		x = -x
	}
	return float32(x)
}

// RowMajor returns column-major data of the given shape and element size in row-major order.
func RowMajor(data []byte, shape []int, size int) []byte {
	shape = slices.DeleteFunc(slices.Clone(shape), func(n int) bool { return n == 1 })
	if len(shape) < 2 || len(data) == 0 {
		return data
	}
	out := make([]byte, len(data))
	switch size {
	case 1:
		transpose(out, data, shape)
	case 2:
		transpose(View[uint16](out), View[uint16](data), shape)
	case 4:
		transpose(View[uint32](out), View[uint32](data), shape)
	case 8:
		transpose(View[uint64](out), View[uint64](data), shape)
	default:
		transpose(View[complex128](out), View[complex128](data), shape)
	}
	return out
}

// transpose works in bands of the first axis, so that what it reads of a cache line is used before it is evicted.
func transpose[T any](dst, src []T, shape []int) {
	first, last, middle := shape[0], shape[len(shape)-1], shape[1:len(shape)-1]
	planes := len(src) / first / last
	const band = 32
	parallel.For(planes, max(1, 1<<16/(first*last)), func(lo, hi int) {
		for from := lo; from < hi; from++ {
			to, rest := 0, from
			for _, n := range middle {
				to, rest = to*n+rest%n, rest/n
			}
			for top := 0; top < first; top += band {
				for k := range last {
					for i, x := range src[(k*planes+from)*first:][top:min(top+band, first)] {
						dst[((top+i)*planes+to)*last+k] = x
					}
				}
			}
		}
	})
}
