// Package numeric describes the twelve element types, as Go sees them, and makes and writes numbers for every layer.
package numeric

import "unsafe"

// Number is the set of element types.
type Number interface {
	Real | ~complex64 | ~complex128
}

// Real is the set of ordered element types.
type Real interface {
	Integer | Float
}

// Integer is the set of whole element types.
type Integer interface {
	~int8 | ~uint8 | ~int16 | ~uint16 | ~int32 | ~uint32 | ~int64 | ~uint64
}

// Float is the set of floating-point element types.
type Float interface{ ~float32 | ~float64 }

// Cast returns the same memory as a slice of another type.
func Cast[To, From any](s []From) []To {
	var to To
	var from From
	return unsafe.Slice((*To)(unsafe.Pointer(unsafe.SliceData(s))), uintptr(len(s))*unsafe.Sizeof(from)/unsafe.Sizeof(to))
}

// Tabulate returns the values at 0 to n-1, which it finds in that order.
func Tabulate[T any](n int, value func(i int) T) []T {
	values := make([]T, n)
	for i := range values {
		values[i] = value(i)
	}
	return values
}

// Bit returns 1 for true and 0 for false.
func Bit(b bool) int {
	if b {
		return 1
	}
	return 0
}

// CeilDiv returns a/b, rounded up. a is not negative, and b is positive.
func CeilDiv(a, b int) int { return (a + b - 1) / b }

// Product returns the number of elements in an array of these lengths.
func Product(lengths []int) int {
	n := 1
	for _, length := range lengths {
		n *= length
	}
	return n
}

// Pick returns the values at some indices.
func Pick[T any](values []T, indices []int) []T {
	return Tabulate(len(indices), func(k int) T { return values[indices[k]] })
}
