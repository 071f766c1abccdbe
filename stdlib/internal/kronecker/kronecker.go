// Package kronecker lets the project's own packages hand package sparse a matrix in factored form.
package kronecker

import "github.com/gopherscope/gopherscope/gpu"

// A Sum is the symmetric matrix Σ S ⊗ diag(D) + M ⊗ C over some kinds, where S and M are sparse, and D and C are small.
// Finite elements for several coupled fields give such a matrix, with a kind for each material. For blocks of 4 it
// takes a seventh of the memory of the blocks spelled out, and a product is faster by about as much.
//
// A block row is a list of runs, and a run is the entries of S and M of one kind. Its first entry is on the diagonal.
type Sum struct {
	Size    int        // of a block
	Rows    *gpu.Array // int32: the first run of each block row, and the number of runs
	Runs    *gpu.Array // int32: the first entry of each run, and the number of entries
	Kinds   *gpu.Array // int32: of each run
	Columns *gpu.Array // int32: of each entry
	Weights *gpu.Array // float64: S and M of each entry
	Blocks  *gpu.Array // float64: D and then C of each kind
}

// Package sparse sets these. Each returns a *sparse.CSR, whose Free leaves the Sum whole.
var (
	// Factored returns a matrix that is fit only for CG. Its blocks have the size 1, 2 or 4.
	Factored func(*Sum) any
	// Expanded returns an ordinary matrix.
	Expanded func(*Sum) any
)
