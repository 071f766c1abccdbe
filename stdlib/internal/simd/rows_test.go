package simd

import (
	"math/rand/v2"
	"slices"
	"testing"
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
	values, x := randoms[float64](1, len(columns)), randoms[float64](2, width)
	plain, vector := bothForms(t, func() []float64 {
		y := randoms[float64](3, rows)
		for _, part := range [][2]int{{0, 1}, {1, 1}, {1, 77}, {77, rows}} {
			RowProducts(y[part[0]:part[1]], starts[part[0]:], columns, values, x)
		}
		return y
	})
	if !slices.Equal(plain, vector) {
		t.Errorf("the forms differ: %v and %v", plain[:5], vector[:5])
	}
}
