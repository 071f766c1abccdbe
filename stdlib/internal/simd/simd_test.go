package simd

import (
	"math"
	"slices"
	"testing"

	"github.com/gopherscope/gopherscope/tools/simdtest"
)

func TestBothButterfliesAgree(t *testing.T) {
	for _, radix := range []int{2, 3, 4, 5, 7, 11, 13} {
		for _, stride := range []int{1, 3} {
			twiddles := make([][2]float64, stride*(radix-1))
			for i := range twiddles {
				twiddles[i][1], twiddles[i][0] = math.Sincos(float64(i))
			}
			plain, vector := simdtest.BothForms(t, &UseAVX2, func() []float64 {
				tile := simdtest.Randoms[float64](radix, 2*radix*stride*RowBytes/8)
				Butterflies(tile, twiddles, radix, stride)
				return tile
			})
			if !slices.EqualFunc(plain, vector, func(a, b float64) bool { return math.Abs(a-b) < 1e-13 }) {
				t.Errorf("radix %d, stride %d:\n%v\n%v", radix, stride, plain, vector)
			}
		}
	}
}

func TestWeightedSumGivesTheSameBits(t *testing.T) {
	for _, n := range []int{1, 2, 8, 9, 10, 17, 64, 97} {
		simdtest.Same(t, &UseAVX2, "WeightedSum", make([]float32, n+9), func(dst []float32) {
			WeightedSum(dst[:n], simdtest.Randoms[float32](n, 9*n), []int{3, 0, 8 * n}, []float32{0.3, -2, 1.7})
		})
	}
}
