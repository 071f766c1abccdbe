package loops

import (
	"math"
	"slices"
	"testing"

	"github.com/gopherscope/gopherscope/stdlib/internal/simd"
	"github.com/gopherscope/gopherscope/tools/simdtest"
)

func TestBothFormsOfTrackingAgree(t *testing.T) {
	t.Run("float32", func(t *testing.T) { trackingAgrees[float32](t, 2e-4) }) // sums of up to 200 products near 4
	t.Run("float64", func(t *testing.T) { trackingAgrees[float64](t, 1e-12) })
}

func trackingAgrees[T float32 | float64](t *testing.T, tolerance float64) {
	for _, n := range []int{1, 7, 8, 9, 64, 97} {
		a, b := simd.Split[T]{Re: simdtest.Randoms[T](1, 900), Im: simdtest.Randoms[T](2, 900)}, simd.Split[T]{Re: simdtest.Randoms[T](3, 900), Im: simdtest.Randoms[T](4, 900)}
		for name, run := range map[string]func(dst []T){
			"LagSums":   func(dst []T) { LagSums(dst, a, b, n, 2*LagGroup) },
			"ScaledSum": func(dst []T) { ScaledSum(dst, a.Re, b.Re, 5, n) },
			"InverseRoots": func(dst []T) {
				for i := range n {
					dst[100+i] = T(i + 1)
				}
				InverseRoots(dst[:n], dst[100:])
			},
			"LagProducts": func(dst []T) { *(*[8]T)(dst) = LagProducts(a, b, n) },
			"Peak": func(dst []T) {
				values := slices.Repeat([]T{T(math.NaN())}, n)
				for i := n - 1; i >= 0; i-- {
					dst[i] = T(Peak(values))
					values[i] = T(int(a.Re[i])) // with ties
				}
			},
		} {
			plain, vector := simdtest.BothForms(t, &simd.UseAVX2, func() []T {
				dst := slices.Repeat([]T{3}, 6*LagGroup)
				run(dst)
				return dst
			})
			if !slices.EqualFunc(plain, vector, func(x, y T) bool { return math.Abs(float64(x-y)) <= tolerance }) {
				t.Errorf("%s of %d:\n%v\n%v", name, n, plain, vector)
			}
		}
	}
}
