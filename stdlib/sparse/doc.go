// Package sparse provides sparse matrices in compressed rows, plain or in blocks, and iterative solvers for them.
//
// A [CSR] lives on a device, holds float64 or float32, and never changes. Vectors are arrays of package gpu, and are
// converted to the matrix's type. Sums are taken in a fixed order, so a rerun gives the same bits. As in package gpu,
// a mistake in a call panics with a [*gpu.Error]; the solvers return theirs.
//
// A [Kronecker] keeps the matrix of several coupled fields as its factors.
//
// A matrix has fewer than 2^31 rows, columns and stored values.
package sparse
