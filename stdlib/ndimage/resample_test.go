package ndimage_test

import (
	"math"
	"testing"

	"github.com/gopherscope/gopherscope/gpu"
	"github.com/gopherscope/gopherscope/stdlib/internal/simd"
	"github.com/gopherscope/gopherscope/stdlib/ndimage"
)

func TestVectorInterpolationChangesNoValue(t *testing.T) {
	d, vectors := gpu.CPU(), simd.UseAVX2
	defer func() { simd.UseAVX2 = vectors }()
	for seed, shape := range [][]int{{19}, {13, 21}, {1, 17}, {23, 1}, {5, 7, 11}, {1, 9, 14}, {2, 1, 9}, {2, 2, 1100}} {
		rank := len(shape)
		a := d.Normal(gpu.Float32, seed, shape...)
		a = gpu.Where(a.Greater(2), math.Inf(1), gpu.Where(a.Less(-2), math.NaN(), a))
		places := d.Uniform(gpu.Float64, seed, rank, 2003).Mul(d.FromSlice(shape, rank, 1).Add(1)).Sub(1)
		// Some are whole, a hair off that, or nowhere.
		luck := d.Uniform(gpu.Float64, seed+20, rank, 2003)
		places = gpu.Where(luck.Less(0.5), places.Round().Add(gpu.Where(luck.Less(0.2), luck.Sub(0.1).Mul(4e-4), 0)), places)
		places = gpu.Where(luck.Greater(0.97), d.FromSlice([]float64{math.NaN(), 1e300, math.Inf(-1)}).Tile(668).Slice(0, 0, 2003), places)
		matrix := gpu.Eye(gpu.Float64, rank).To(d).PadWith(0, 0, 0, 0, 1)
		var results [2]*gpu.Array
		for k, use := range []bool{vectors, false} {
			simd.UseAVX2 = use
			results[k] = gpu.Concat(0, ndimage.Resample(a, ndimage.Linear, places), ndimage.Affine(a, ndimage.Linear, matrix).Reshape(-1),
				ndimage.Affine(a, ndimage.Linear, matrix.Add(d.Normal(gpu.Float64, seed, rank, rank+1).Div(9))).Reshape(-1)).Compute()
		}
		if same := results[0].Equal(results[1]).Or(results[0].IsNaN().And(results[1].IsNaN())); !same.All() {
			t.Errorf("shape %v: %d values differ", shape, same.Not().CountNonzero())
		}
	}
}
