package sparse

import (
	"fmt"
	"math"

	"github.com/gopherscope/gopherscope/gpu"
	"github.com/gopherscope/gopherscope/stdlib/internal/raw"
)

// A CSR is a sparse matrix in compressed rows of square blocks. Blocks have size 1 unless [CSR.Blocked] made it.
type CSR struct {
	rows, cols int
	size       int
	starts     *gpu.Array // int32: where each block row begins in columns, and where the last ends
	columns    *gpu.Array // int32: the block column of each block, rising along a row
	values     *gpu.Array // each block, row-major

	factors *factors // if set, the matrix is a Kronecker's, and fit only for what that does
}

const (
	mostEntries  = math.MaxInt32 - 1024
	largestBlock = 8 // as in krylov.cu
)

// triplets are the entries of a matrix, in any order: int32 rows and columns, and values.
type triplets struct{ rows, columns, values *gpu.Array }

func (t triplets) free() { raw.Free(t.rows, t.columns, t.values) }

// kernels is what a device does for this package. The methods follow cuda/sparse.cu and krylov.cu.
type kernels interface {
	// assemble fills in the arrays of m. Duplicates are added in the order given.
	assemble(m *CSR, t triplets)
	positions(rows, columns *gpu.Array, m *CSR)
	terms(out triplets, ends *gpu.Array, a triplets, b *CSR)
	multiply(y *gpu.Array, m *CSR, x *gpu.Array)
	// expand adds to values the blocks of s, or only those on its diagonal.
	expand(values *gpu.Array, s *factors, diagonal bool)
	// invertDiagonal returns the first row with a singular block and the first whose diagonal is not positive, or m.rows.
	invertDiagonal(inverse *gpu.Array, m *CSR, size int) (singular, notPositive int)
	// krylov runs begin once, then iteration until the state says to stop or watch returns false.
	krylov(p *problem, begin, iteration func(steps), watch func(squaredResiduals []float64) bool)
}

func kernelsFor(d *gpu.Device) kernels {
	if s := raw.Stream(d); s != nil {
		return cudaKernels{s, d}
	}
	return cpuKernels{}
}

// FromTriplets returns the float64 matrix, on the default device, that has v[k] at row i[k] and column j[k].
// Indices count from 0. Triplets may come in any order, and those with the same place are added.
func FromTriplets(rows, cols int, i, j []int, v []float64) *CSR {
	if min(rows, cols) < 0 || max(rows, cols, len(v)) > mostEntries {
		raw.Failf("sparse: want fewer than 2^31 rows, columns and triplets, and none negative; have %d, %d and %d", rows, cols, len(v))
	}
	if len(i) != len(v) || len(j) != len(v) {
		raw.Failf("sparse: want as many rows and columns as values, have %d, %d and %d", len(i), len(j), len(v))
	}
	for k := range v {
		if uint(i[k]) >= uint(rows) || uint(j[k]) >= uint(cols) {
			raw.Failf("sparse: triplet %d is at (%d, %d), outside a %dx%d matrix; indices count from 0", k, i[k], j[k], rows, cols)
		}
	}
	d := gpu.Default()
	indices := func(index []int) *gpu.Array {
		narrow := raw.Wrap(index).As(gpu.Int32)
		defer narrow.Free()
		return narrow.To(d)
	}
	return assemble(rows, cols, 1, triplets{indices(i), indices(j), raw.Wrap(v).To(d)})
}

// assemble frees t.
func assemble(rows, cols, size int, t triplets) *CSR {
	defer t.free()
	m := &CSR{rows: rows, cols: cols, size: size}
	kernelsFor(t.values.Device()).assemble(m, t)
	return m
}

// newBlocks gives m room for so many blocks of zeros, on the device and in the type of like.
func (m *CSR) newBlocks(blocks int, like *gpu.Array) {
	if blocks*m.size*m.size > mostEntries {
		raw.Failf("sparse: %d blocks of size %d are 2^31 values or more", blocks, m.size)
	}
	m.columns, m.values = raw.Empty(like.Device(), gpu.Int32, blocks), raw.Zeros(like.Device(), like.DType(), blocks*m.size*m.size)
}

func (m *CSR) triplets() triplets {
	n, d := m.Stored(), m.Device()
	t := triplets{raw.Empty(d, gpu.Int32, n), raw.Empty(d, gpu.Int32, n), m.values.To(d)}
	kernelsFor(d).positions(t.rows, t.columns, m)
	return t
}

func (m *CSR) check() *CSR {
	if m == nil || m.values == nil {
		raw.Failf("sparse: the matrix is nil; make one with FromTriplets")
	}
	return m
}

// Dims returns the numbers of rows and columns.
func (m *CSR) Dims() (rows, cols int) { return m.check().rows, m.cols }

// Stored returns the number of values kept, which includes the zeros within blocks and those that were given.
func (m *CSR) Stored() int { return m.check().values.Len() }

// BlockSize returns the side of a block.
func (m *CSR) BlockSize() int { return m.check().size }

// DType returns Float64 or Float32.
func (m *CSR) DType() gpu.DType { return m.check().values.DType() }

// Device returns where the matrix lives.
func (m *CSR) Device() *gpu.Device { return m.check().values.Device() }

// String returns the size, type and device on one line.
func (m *CSR) String() string {
	if m == nil || m.values == nil {
		return "nil sparse matrix"
	}
	text := fmt.Sprintf("%dx%d sparse %v on %s, %d stored", m.rows, m.cols, m.DType(), m.Device().Kind(), m.Stored())
	if m.size > 1 {
		text += fmt.Sprintf(" in %dx%[1]d blocks", m.size)
	}
	return text
}

// Free gives the matrix's memory back at once, as [gpu.Array.Free] does.
func (m *CSR) Free() {
	if m != nil {
		raw.Free(m.starts, m.columns, m.values)
	}
}

// To returns the matrix on device d.
func (m *CSR) To(d *gpu.Device) *CSR {
	return &CSR{m.check().rows, m.cols, m.size, m.starts.To(d), m.columns.To(d), m.values.To(d), nil}
}

// As returns the matrix with values of type Float32 or Float64.
func (m *CSR) As(t gpu.DType) *CSR {
	if t != gpu.Float32 && t != gpu.Float64 {
		raw.Failf("sparse: a matrix is float32 or float64, not %v", t)
	}
	d := m.Device()
	return &CSR{m.rows, m.cols, m.size, m.starts.To(d), m.columns.To(d), m.values.As(t), nil}
}

// Blocked returns the same matrix stored in dense blocks of the given size, from 1 to 8, which must divide both its sides.
// That saves indices, and so time, where each node of a mesh has that many unknowns, numbered together.
func (m *CSR) Blocked(size int) *CSR {
	if m.check(); size < 1 || size > largestBlock || m.rows%size != 0 || m.cols%size != 0 {
		raw.Failf("sparse: want a block size from 1 to %d that divides %dx%d, have %d", largestBlock, m.rows, m.cols, size)
	}
	return assemble(m.rows, m.cols, size, m.triplets())
}

// Transpose returns the matrix with rows and columns exchanged.
func (m *CSR) Transpose() *CSR {
	t := m.triplets()
	return assemble(m.cols, m.rows, m.size, triplets{t.columns, t.rows, t.values})
}

// Triplets returns the row, column and value of everything stored. With blocks of size 1 they are in row-major order.
func (m *CSR) Triplets() (i, j []int, v []float64) {
	t := m.triplets()
	defer t.free()
	return t.rows.Ints(), t.columns.Ints(), t.values.Float64s()
}

// Mul returns the product with the vector x, or with each vector of a batch: x has shape (..., cols) and the result (..., rows).
func (m *CSR) Mul(x *gpu.Array) *gpu.Array {
	shape := x.Shape()
	if m.check(); len(shape) == 0 || shape[len(shape)-1] != m.cols {
		raw.Failf("sparse: a %dx%d matrix cannot multiply shape %v", m.rows, m.cols, shape)
	}
	x = m.vector(x)
	defer x.Free()
	shape[len(shape)-1] = m.rows
	y := raw.Empty(m.Device(), m.DType(), shape...)
	if y.Len() > 0 {
		kernelsFor(m.Device()).multiply(y, m, x)
	}
	return y
}

// vector returns x in the matrix's type.
func (m *CSR) vector(x *gpu.Array) *gpu.Array {
	if x.Device() != m.Device() {
		raw.Failf("sparse: the matrix is on %v and its operand on %v; move one with To", m.Device(), x.Device())
	}
	return x.As(m.DType())
}

// MulSparse returns the matrix product with b, in the type of m and with blocks of size 1.
func (m *CSR) MulSparse(b *CSR) *CSR {
	if m.check().cols != b.check().rows {
		raw.Failf("sparse: a %dx%d matrix cannot multiply a %dx%d one", m.rows, m.cols, b.rows, b.cols)
	}
	right := b.triplets()
	defer right.values.Free()
	right.values = m.vector(right.values)
	b = assemble(b.rows, b.cols, 1, right)
	defer b.Free()
	a := m.triplets()
	defer a.free()

	after, before := b.starts.Slice(0, 1, b.rows+1), b.starts.Slice(0, 0, b.rows)
	lengths := after.Sub(before)
	each := lengths.Take(0, a.columns)
	ends, total := each.CumSum(0), each.Sum()
	defer raw.Free(after, before, lengths, each, ends, total)
	n, d := int(total.Item()), m.Device()
	if n > mostEntries {
		raw.Failf("sparse: the product has %d terms, and the limit is 2^31", n)
	}
	terms := triplets{raw.Empty(d, gpu.Int32, n), raw.Empty(d, gpu.Int32, n), raw.Empty(d, m.DType(), n)}
	kernelsFor(d).terms(terms, ends, a, b)
	return assemble(m.rows, b.cols, 1, terms)
}
