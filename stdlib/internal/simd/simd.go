// Package simd holds the CPU path's innermost loops. Each has a plain Go form, and on amd64 an AVX2 form. Except for
// [Butterflies] and the loops of speckle tracking, the two give the same bits:
// neither fuses a multiplication with an addition, and both work in the same order.
package simd

import "golang.org/x/sys/cpu"

//go:generate go run ../../../tools/avx -out avx2_amd64.s -stubs avx2_amd64.go -pkg simd

// useAVX2 is a variable so that tests can compare the two forms.
var useAVX2 = cpu.X86.HasAVX2 && cpu.X86.HasFMA

// lanes is the number of float32 in a vector. The AVX2 loops need at least one whole vector, and end on one that
// overlaps the last but one, so their output must not overlap their input.
const lanes = 8

// mul rounds a product, which keeps the compiler from fusing it with an addition.
func mul[T float32 | float64](a, b T) T { return T(a * b) } //nolint:unconvert // the conversion is the rounding
