// Package simd holds the CPU path's innermost loops that several packages share, and the rules for all such loops.
//
// Each has a plain Go form, and on amd64 an AVX2 form, which tools/avx writes into a folder avx2 under the loop's
// package. Unless a loop says otherwise, the two give the same bits: neither fuses a multiplication with an addition,
// and both work in the same order.
package simd

import "golang.org/x/sys/cpu"

// UseAVX2 is a variable so that tests can compare the two forms.
var UseAVX2 = cpu.X86.HasAVX2 && cpu.X86.HasFMA

// Lanes is the number of float32 in a vector. The AVX2 loops need at least one whole vector, and end on one that
// overlaps the last but one, so their output must not overlap their input.
const Lanes = 8

// Mul rounds a product, which keeps the compiler from fusing it with an addition.
func Mul[T float32 | float64](a, b T) T { return T(a * b) } //nolint:unconvert // the conversion is the rounding

// Split holds complex numbers with their parts apart.
type Split[T float32 | float64] struct{ Re, Im []T }

// From returns the numbers from the i'th on.
func (s Split[T]) From(i int) Split[T] { return Split[T]{s.Re[i:], s.Im[i:]} }
