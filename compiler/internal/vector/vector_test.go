package vector

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"
)

func randoms[T float32 | float64](seed, n int) []T {
	random := rand.New(rand.NewPCG(uint64(seed), 0))
	values := make([]T, n)
	for i := range values {
		if random.IntN(20) > 0 { // and some exact zeros
			values[i] = T(2 * random.NormFloat64())
		}
	}
	return values
}

func TestExpIsWithinTwoUlpsOfGos(t *testing.T) {
	x := append(randoms[float64](1, 4001), 0, 709.7, 709.8, -708.5, -745, -746, math.Inf(1), math.Inf(-1), math.NaN())
	for i := range 4001 {
		x[i] *= float64(i) / 8
	}
	got := make([]float64, len(x))
	Exp(got, x)
	for i, v := range x {
		// Go's own overflows a little early on amd64, so the largest go by halves.
		want := math.Exp(v)
		if v > 709 {
			want = math.Exp(v-1) * math.E
		}
		if ulps := int64(math.Float64bits(got[i]) - math.Float64bits(want)); max(ulps, -ulps) > 2 && !(math.IsNaN(got[i]) && math.IsNaN(want)) {
			t.Errorf("exp(%v) is %v, want %v", v, got[i], want)
		}
	}
}

func TestExpDoesNotDependOnHowManyThereAre(t *testing.T) {
	x, all := randoms[float64](1, 40), make([]float64, 40)
	Exp(all, x)
	for n := range all {
		some := make([]float64, n)
		if Exp(some, x); !slices.Equal(some, all[:n]) {
			t.Errorf("the first %d differ", n)
		}
	}
}
