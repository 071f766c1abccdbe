package loops

import (
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/gopherscope/gopherscope/stdlib/internal/simd"
	"github.com/gopherscope/gopherscope/tools/simdtest"
)

func TestFactoredStepsGiveTheSameBits(t *testing.T) {
	const rows, kinds = 37, 3
	for _, size := range []int{2, 4} {
		random := rand.New(rand.NewPCG(1, uint64(size)))
		f := &Factors{Size: size, Rows: []int32{0}, Runs: []int32{0}, Blocks: simdtest.Randoms[float64](1, kinds*(size+size*size))}
		for range rows {
			for range 1 + random.IntN(3) {
				for range 1 + random.IntN(9) {
					f.Columns = append(f.Columns, random.Int32N(rows))
				}
				f.Runs, f.Kinds = append(f.Runs, int32(len(f.Columns))), append(f.Kinds, random.Int32N(kinds))
			}
			f.Rows = append(f.Rows, int32(len(f.Kinds)))
		}
		f.Weights = simdtest.Randoms[float64](2, 2*len(f.Columns))
		plain, vector := simdtest.BothForms(t, &simd.UseAVX2, func() []float64 {
			n := rows * size
			x, r, p, q, z := simdtest.Randoms[float64](3, n), simdtest.Randoms[float64](4, n), simdtest.Randoms[float64](5, n), make([]float64, n), make([]float64, n)
			sums := []float64{f.Multiply(q, p, 0, 5), f.Multiply(q, p, 5, 5), f.Multiply(q, p, 6, rows), 0, 0}
			sums[3], sums[4] = Descend(x, r, z, p, q, simdtest.Randoms[float64](6, n*size), size, 0.3)
			Turn(p, z, -0.7)
			return slices.Concat(sums, x, r, p, q, z)
		})
		if !slices.Equal(plain, vector) {
			t.Errorf("blocks of %d differ: %v and %v", size, plain[:5], vector[:5])
		}
	}
}
