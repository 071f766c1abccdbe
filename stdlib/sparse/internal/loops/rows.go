// Package loops holds the innermost loops of products and solvers on the CPU, by the rules of package simd.
package loops

import (
	"github.com/gopherscope/gopherscope/stdlib/internal/simd"
	"github.com/gopherscope/gopherscope/stdlib/sparse/internal/avx2"
)

// RowProducts sets y to the product of compressed rows and x. Row r has the entries from starts[r] to starts[r+1].
// The starts must not fall, and the columns must lie within x: the AVX2 form does not check them.
func RowProducts[T float32 | float64](y []T, starts, columns []int32, values, x []T) {
	if n := len(y); simd.UseAVX2 && n > 0 && starts[n] > 0 {
		_, _ = columns[starts[n]-1], values[starts[n]-1]
		if y, ok := any(&y[0]).(*float64); ok {
			avx2.RowProducts(y, &starts[0], &columns[0], any(&values[0]).(*float64), any(&x[0]).(*float64), n)
			return
		}
	}
	for r := range y {
		row := columns[starts[r]:starts[r+1]]
		weights := values[starts[r]:][:len(row)]
		var even, odd T
		k := 1
		for ; k < len(row); k += 2 {
			even += simd.Mul(weights[k-1], x[row[k-1]])
			odd += simd.Mul(weights[k], x[row[k]])
		}
		if k == len(row) {
			even += simd.Mul(weights[k-1], x[row[k-1]])
		}
		y[r] = even + odd
	}
}
