package loops

import (
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/gopherscope/gopherscope/stdlib/internal/simd"
	"github.com/gopherscope/gopherscope/tools/simdtest"
)

func TestRowProductsGiveTheSameBits(t *testing.T) {
	const rows, width = 200, 31
	random := rand.New(rand.NewPCG(1, 2))
	starts, columns := []int32{0, 0}, []int32{}
	for len(starts) <= rows {
		for range random.IntN(8) {
			columns = append(columns, random.Int32N(width))
		}
		starts = append(starts, int32(len(columns)))
	}
	values, x := simdtest.Randoms[float64](1, len(columns)), simdtest.Randoms[float64](2, width)
	plain, vector := simdtest.BothForms(t, &simd.UseAVX2, func() []float64 {
		y := simdtest.Randoms[float64](3, rows)
		for _, part := range [][2]int{{0, 1}, {1, 1}, {1, 77}, {77, rows}} {
			RowProducts(y[part[0]:part[1]], starts[part[0]:], columns, values, x)
		}
		return y
	})
	if !slices.Equal(plain, vector) {
		t.Errorf("the forms differ: %v and %v", plain[:5], vector[:5])
	}
}
