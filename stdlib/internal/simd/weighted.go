package simd

import (
	"slices"

	"github.com/gopherscope/gopherscope/stdlib/internal/simd/avx2"
)

// WeightedSum sets dst[i] to the sum over k of weights[k] * src[offsets[k]+i], added in that order.
func WeightedSum[T float32 | float64](dst, src []T, offsets []int, weights []T) {
	if n := len(dst); UseAVX2 && n >= Lanes && len(offsets) > 0 {
		_, _ = src[slices.Min(offsets):slices.Max(offsets)+len(dst):len(src)], weights[len(offsets)-1]
		switch dst := any(&dst[0]).(type) {
		case *float32:
			avx2.WeightedSum32(dst, any(&src[0]).(*float32), &offsets[0], any(&weights[0]).(*float32), len(offsets), n)
		case *float64:
			avx2.WeightedSum64(dst, any(&src[0]).(*float64), &offsets[0], any(&weights[0]).(*float64), len(offsets), n)
		}
		return
	}
	clear(dst)
	for k, offset := range offsets {
		w, row := weights[k], src[offset:][:len(dst)]
		for i := range dst {
			dst[i] += Mul(w, row[i])
		}
	}
}
