package sparse

import (
	"context"
	"slices"

	"gonum.org/v1/gonum/mat"

	"github.com/gopherscope/gopherscope/gpu"
	"github.com/gopherscope/gopherscope/internal/parallel"
	"github.com/gopherscope/gopherscope/stdlib/internal/raw"
)

// A Pattern is where the entries of a [Kronecker] matrix lie. Any number of matrices can share one.
type Pattern struct {
	rows, runs, kinds, columns *gpu.Array
	kindCount                  int
}

// NewPattern checks a pattern and copies it to a device. A block row is one or more runs, and a run is the row's entries
// of one kind, of which the first is on the diagonal and the others are not.
//
// rows has the first run of each block row, and then the number of runs. runs has the first entry of each run, and then
// the number of entries. kinds has the kind of each run, from 0, and columns the block column of each entry.
func NewPattern(d *gpu.Device, rows, runs, kinds, columns []int32) *Pattern {
	divides := func(starts []int32, n int) bool {
		return len(starts) > 1 && starts[0] == 0 && int(starts[len(starts)-1]) == n && slices.IsSorted(starts)
	}
	if !divides(rows, len(kinds)) || !divides(runs, len(columns)) || len(runs) != len(kinds)+1 || slices.Min(kinds) < 0 {
		raw.Failf("sparse: want rows that rise from 0 to the %d kinds, none negative, and for each kind a run, rising from 0 to the %d columns",
			len(kinds), len(columns))
	}
	n := len(rows) - 1
	parallel.For(n, taskRows, func(lo, hi int) {
		for row := lo; row < hi; row++ {
			if rows[row] == rows[row+1] {
				raw.Failf("sparse: row %d has no run; give it one, with weights of 0", row)
			}
			astray := func(column int32) bool { return uint(column) >= uint(n) || int(column) == row }
			for run := rows[row]; run < rows[row+1]; run++ {
				if own := columns[runs[run]:runs[run+1]]; len(own) == 0 || int(own[0]) != row || slices.ContainsFunc(own[1:], astray) {
					raw.Failf("sparse: run %d has the columns %v; want its row, %d, and then others from 0 to %d", run, own, row, n-1)
				}
			}
		}
	})
	return &Pattern{d.FromSlice(rows), d.FromSlice(runs), d.FromSlice(kinds), d.FromSlice(columns), int(slices.Max(kinds)) + 1}
}

// Indices returns the four lists of [NewPattern] as int32 arrays on its device, from which to work out weights there.
func (p *Pattern) Indices() (rows, runs, kinds, columns *gpu.Array) {
	d := p.check().rows.Device()
	return p.rows.To(d), p.runs.To(d), p.kinds.To(d), p.columns.To(d)
}

func (p *Pattern) check() *Pattern {
	if p == nil || p.rows == nil {
		raw.Failf("sparse: the pattern is nil; make one with NewPattern")
	}
	return p
}

// A Kronecker is the float64 matrix Σ S ⊗ diag(D) + M ⊗ C over some kinds, where S and M are sparse, and D and C are small.
// Finite elements for several coupled fields give such a matrix, with a kind for each material. For blocks of 4 it
// takes a seventh of the memory of the blocks spelled out, and a product is faster by about as much.
type Kronecker struct{ matrix *CSR }

// factors are the arguments of [NewKronecker], on the device.
type factors struct {
	*Pattern
	size            int
	weights, blocks *gpu.Array
}

// NewKronecker returns the matrix with blocks of a size from 1 to 4. weights holds S and then M for each entry of the
// pattern, on its device. blocks holds, for each kind, the diagonal D and then the rows of C.
// The factors are used as they are if the size is 2 or 4 and each C is symmetric; other matrices are spelled out.
func NewKronecker(p *Pattern, weights *gpu.Array, size int, blocks []float64) *Kronecker {
	d, each := p.check().rows.Device(), size+size*size
	if size < 1 || size > 4 || len(blocks)%each != 0 || len(blocks) < p.kindCount*each {
		raw.Failf("sparse: want a size from 1 to 4, and size + size² values for each of %d kinds; have %d and %d values", p.kindCount, size, len(blocks))
	}
	if weights.Len() != 2*p.columns.Len() || weights.Device() != d {
		raw.Failf("sparse: want two weights for each of %d entries on %v, have shape %v on %v", p.columns.Len(), d, weights.Shape(), weights.Device())
	}
	// Blocks of size 1 are smaller than their factors, and those of size 3 fill no vector.
	fast := size%2 == 0
	for kind := range p.kindCount {
		c := mat.NewDense(size, size, blocks[kind*each+size:][:size*size])
		fast = fast && mat.EqualApprox(c, c.T(), 1e-14)
	}
	f := &factors{p, size, weights.As(gpu.Float64).Compute(), d.FromSlice(blocks)}
	if n := (p.rows.Len() - 1) * size; fast {
		return &Kronecker{&CSR{rows: n, cols: n, size: size, values: f.weights.To(d), factors: f}}
	}
	m := spelledOut(f)
	m.factors = f
	return &Kronecker{m}
}

func (k *Kronecker) check() *CSR {
	if k == nil || k.matrix == nil {
		raw.Failf("sparse: the matrix is nil; make one with NewKronecker")
	}
	return k.matrix
}

// Mul returns the product with the vector x.
func (k *Kronecker) Mul(x *gpu.Array) *gpu.Array {
	if len(x.Shape()) != 1 {
		raw.Failf("sparse: a Kronecker matrix multiplies one vector, have shape %v", x.Shape())
	}
	return k.check().Mul(x)
}

// CG is [CG] for a Kronecker matrix. Its preconditioner is always the inverse of the blocks on the diagonal.
func (k *Kronecker) CG(ctx context.Context, b *gpu.Array, options ...Options) (_ *Result, err error) {
	defer raw.Catch(&err)
	o := raw.Options(options)
	if o.Preconditioner = Jacobi; k.check().size > 1 {
		o.Preconditioner = BlockJacobi
	}
	return CG(ctx, k.matrix, b, o)
}

// CSR returns the matrix spelled out, in blocks of size 1, for all else that this package does.
func (k *Kronecker) CSR() *CSR {
	unmerged := spelledOut(k.check().factors)
	defer unmerged.Free()
	return unmerged.Blocked(1)
}

// Free gives the matrix's memory back at once, and leaves its pattern.
func (k *Kronecker) Free() {
	if k != nil && k.matrix != nil {
		raw.Free(k.matrix.factors.weights, k.matrix.factors.blocks)
		k.matrix.Free()
	}
}
