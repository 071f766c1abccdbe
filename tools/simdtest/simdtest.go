// Package simdtest compares the two forms of a vector loop.
package simdtest

import (
	"math/rand/v2"
	"slices"
	"testing"
)

// Randoms returns normal values, and some exact zeros.
func Randoms[T float32 | float64](seed, n int) []T {
	random := rand.New(rand.NewPCG(uint64(seed), 0))
	values := make([]T, n)
	for i := range values {
		if random.IntN(20) > 0 {
			values[i] = T(2 * random.NormFloat64())
		}
	}
	return values
}

// RandomBytes has many of the extremes, where an overflow would show.
func RandomBytes(seed, n int) []byte {
	random := rand.New(rand.NewPCG(uint64(seed), 1))
	values := make([]byte, n)
	for i := range values {
		values[i] = byte(min(max(random.IntN(400)-72, 0), 255))
	}
	return values
}

// BothForms returns what run gives in plain Go and with AVX2, between which the variable chooses.
func BothForms[T any](t *testing.T, useAVX2 *bool, run func() T) (plain, vector T) {
	if !*useAVX2 {
		t.Skip("this processor has no AVX2")
	}
	*useAVX2 = false
	plain = run()
	*useAVX2 = true
	return plain, run()
}

// Same checks that both forms of a loop write the same into a copy of dst.
func Same[T comparable](t *testing.T, useAVX2 *bool, name string, dst []T, run func(dst []T)) {
	plain, vector := BothForms(t, useAVX2, func() []T {
		own := slices.Clone(dst)
		run(own)
		return own
	})
	if !slices.Equal(plain, vector) {
		t.Errorf("%s, into %d values:\n%v\n%v", name, len(dst), plain, vector)
	}
}
