package gpu

import (
	"math"

	"gonum.org/v1/gonum/mat"
)

// Eye returns the identity matrix of n rows on the default device.
func Eye(t DType, n int) *Array {
	places := Indices(Int32, n, n)
	rows, columns := places.Index(0, 0), places.Index(0, 1)
	diagonal := rows.Equal(columns)
	defer free(places, rows, columns, diagonal)
	return diagonal.As(t)
}

// Solve returns x such that a.MatMul(x) is b, for a small real matrix a and a vector or a matrix b. If a has more rows than
// columns it gives the least squares, and if fewer, the least norm. It works in float64 on the CPU, and the result is
// float64 on the device of a. A matrix that is singular to rounding, or not finite, panics.
func (a *Array) Solve(b *Array) *Array {
	sameDevice(a.node(), b.node())
	left, right := a.Shape(), b.Shape()
	if len(left) != 2 || len(right) < 1 || len(right) > 2 || left[0] != right[0] || a.Len() == 0 || b.Len() == 0 {
		failf("Solve wants a matrix, and a vector or a matrix of as many rows; have shapes %v and %v", left, right)
	}
	var x mat.Dense
	if m := a.ToMatrix(); math.IsNaN(0 * mat.Sum(m)) {
		failf("Solve wants a finite matrix, but it holds NaN or infinity")
	} else if err := x.Solve(m, b.ToMatrix()); err != nil {
		failf("Solve has no single answer: %v", err)
	}
	right[0] = left[1]
	return a.Device().FromSlice(x.RawMatrix().Data, right...)
}

func free(arrays ...*Array) {
	for _, a := range arrays {
		a.Free()
	}
}
