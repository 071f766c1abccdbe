package simd

import (
	"slices"
	"testing"

	"github.com/gopherscope/gopherscope/tools/simdtest"
)

func TestLoopsOnPixelsGiveTheSameBytes(t *testing.T) {
	weights := []int16{1000, 9000, 6000, 384}
	resample := func(dst, src []byte, ratio float64) {
		starts := make([]int32, len(dst)/4)
		for i := range starts {
			starts[i] = int32(ratio * float64(i))
		}
		NewResampler(starts, slices.Repeat(weights, len(starts)), len(weights)).Apply(dst, src)
		clear(dst[len(starts):])
	}
	for _, n := range []int{9, 31, 32, 33, 64, 97, 250} {
		src := simdtest.RandomBytes(n, 9*n)
		for name, run := range map[string]func(dst []byte){
			"BlendRows": func(dst []byte) { BlendRows(dst[:n], src, []int{3, 0, 8 * n, n}, weights) },
			"enlarging": func(dst []byte) { resample(dst, src, 0.6) },
			"shrinking": func(dst []byte) { resample(dst, src, 4.6) },
			"far apart": func(dst []byte) { resample(dst, src, 5) },
		} {
			simdtest.Same(t, &UseAVX2, name, slices.Repeat([]byte{3}, 4*n), run)
		}
	}
}
