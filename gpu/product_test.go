package gpu_test

import (
	"testing"

	"github.com/gopherscope/gopherscope/gpu"
)

// The CPU has a route for each of these, and integers have another. Small whole numbers add up exactly in any order.
func TestProductsOfFewLinesEqualThoseOfIntegers(t *testing.T) {
	for _, c := range [][4]int{{3000, 3, 3, 3}, {2000, 4, 2, 1}, {300, 6, 6, 6}, {100, 2, 100, 2}, {1, 5, 9000, 5}, {1, 3, 9000, 3}, {2, 8, 2500, 7}} {
		batch, m, depth, n := c[0], c[1], c[2], c[3]
		whole := func(seed int, shape ...int) *gpu.Array {
			return gpu.CPU().Normal(gpu.Float32, seed, shape...).Mul(3).As(gpu.Int32)
		}
		a, b := whole(1, batch, depth, m), whole(2, batch, depth, n)
		want := a.Transpose(0, 2, 1).MatMul(b)
		for _, dtype := range []gpu.DType{gpu.Float32, gpu.Float64} {
			if a.As(dtype).Compute().Transpose(0, 2, 1).MatMul(b.As(dtype)).NotEqual(want).Any() {
				t.Error(c, "differs in", dtype)
			}
		}
	}
}
