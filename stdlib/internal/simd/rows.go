package simd

// RowProducts sets y to the product of compressed rows and x. Row r has the entries from starts[r] to starts[r+1].
// The starts must not fall, and the columns must lie within x: the AVX2 form does not check them.
func RowProducts[T float32 | float64](y []T, starts, columns []int32, values, x []T) {
	if n := len(y); useAVX2 && n > 0 && starts[n] > 0 {
		_, _ = columns[starts[n]-1], values[starts[n]-1]
		if y, ok := any(&y[0]).(*float64); ok {
			rowProductsAVX2(y, &starts[0], &columns[0], any(&values[0]).(*float64), any(&x[0]).(*float64), n)
			return
		}
	}
	for r := range y {
		row := columns[starts[r]:starts[r+1]]
		weights := values[starts[r]:][:len(row)]
		var even, odd T
		k := 1
		for ; k < len(row); k += 2 {
			even += mul(weights[k-1], x[row[k-1]])
			odd += mul(weights[k], x[row[k]])
		}
		if k == len(row) {
			even += mul(weights[k-1], x[row[k-1]])
		}
		y[r] = even + odd
	}
}
