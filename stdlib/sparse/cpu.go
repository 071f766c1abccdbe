package sparse

import (
	"math"
	"slices"
	"sync"

	"github.com/gopherscope/gopherscope/gpu"
	"github.com/gopherscope/gopherscope/internal/parallel"
	"github.com/gopherscope/gopherscope/stdlib/internal/raw"
	"github.com/gopherscope/gopherscope/stdlib/sparse/internal/loops"
)

type cpuKernels struct{}

// taskRows is what one goroutine takes at a time. Every block size divides it.
const taskRows = 4 * 840

type float interface{ float32 | float64 }

// typed is what depends on the type of the values.
type typed interface {
	merge(m *CSR, t triplets, keys []uint64, starts []int32)
	terms(out triplets, ends *gpu.Array, a triplets, b *CSR)
	multiply(y *gpu.Array, m *CSR, x *gpu.Array)
	invertDiagonal(inverse *gpu.Array, m *CSR, size int) (singular, notPositive int)
	steps(s *scalars) steps
}

type typedAs[T float] struct{}

func typedFor(t gpu.DType) typed {
	if t == gpu.Float32 {
		return typedAs[float32]{}
	}
	return typedAs[float64]{}
}

func (cpuKernels) terms(out triplets, ends *gpu.Array, a triplets, b *CSR) {
	typedFor(b.DType()).terms(out, ends, a, b)
}

func (cpuKernels) multiply(y *gpu.Array, m *CSR, x *gpu.Array) {
	if !m.isFactored() {
		typedFor(m.DType()).multiply(y, m, x)
		return
	}
	f := factorsOf(m.factors)
	parallel.For(m.rows, taskRows, func(lo, hi int) { f.Multiply(raw.Slice[float64](y), raw.Slice[float64](x), lo/m.size, hi/m.size) })
}

func (cpuKernels) invertDiagonal(inverse *gpu.Array, m *CSR, size int) (singular, notPositive int) {
	return typedFor(m.DType()).invertDiagonal(inverse, m, size)
}

// A key is a triplet's block column above its number, so that sorting keys orders duplicates too.
func columnOf(key uint64) int32 { return int32(key >> 32) }

func (cpuKernels) assemble(m *CSR, t triplets) {
	rows, columns, size := raw.Slice[int32](t.rows), raw.Slice[int32](t.columns), int32(m.size)
	starts := raw.Make[int32](m.rows/m.size + 2) // one place further on, until the scatter has moved each to the next row's
	for _, row := range rows {
		starts[row/size+2]++
	}
	for r := 1; r < len(starts); r++ {
		starts[r] += starts[r-1]
	}
	keys := raw.Make[uint64](len(rows))
	for k, row := range rows {
		next := &starts[row/size+1]
		keys[*next] = uint64(columns[k]/size)<<32 | uint64(k)
		*next++
	}

	m.starts = raw.Zeros(gpu.CPU(), gpu.Int32, len(starts)-1)
	merged := raw.Slice[int32](m.starts)
	parallel.For(len(merged)-1, taskRows, func(lo, hi int) {
		for r := lo; r < hi; r++ {
			row := keys[starts[r]:starts[r+1]]
			slices.Sort(row)
			for k, key := range row {
				if k == 0 || columnOf(key) != columnOf(row[k-1]) {
					merged[r+1]++
				}
			}
		}
	})
	for r := 1; r < len(merged); r++ {
		merged[r] += merged[r-1]
	}
	m.newBlocks(int(merged[len(merged)-1]), t.values)
	typedFor(m.DType()).merge(m, t, keys, starts)
}

// A matrix is the memory of a CSR.
type matrix[T float] struct {
	size            int
	starts, columns []int32
	values          []T
}

func matrixOf[T float](m *CSR) matrix[T] {
	return matrix[T]{m.size, raw.Slice[int32](m.starts), raw.Slice[int32](m.columns), raw.Slice[T](m.values)}
}

func (typedAs[T]) merge(out *CSR, t triplets, keys []uint64, starts []int32) {
	m, size := matrixOf[T](out), int32(out.size)
	rows, columns, values := raw.Slice[int32](t.rows), raw.Slice[int32](t.columns), raw.Slice[T](t.values)
	parallel.For(len(m.starts)-1, taskRows, func(lo, hi int) {
		for r := lo; r < hi; r++ {
			block := m.starts[r] - 1
			for k, key := range keys[starts[r]:starts[r+1]] {
				if k == 0 || columnOf(key) != m.columns[block] {
					block++
					m.columns[block] = columnOf(key)
				}
				i := uint32(key)
				m.values[(block*size+rows[i]%size)*size+columns[i]%size] += values[i]
			}
		}
	})
}

func (cpuKernels) positions(rowsOut, columnsOut *gpu.Array, m *CSR) {
	rows, columns, size := raw.Slice[int32](rowsOut), raw.Slice[int32](columnsOut), int32(m.size)
	starts, blockColumns := raw.Slice[int32](m.starts), raw.Slice[int32](m.columns)
	parallel.For(len(starts)-1, taskRows, func(lo, hi int) {
		for r, at := lo, starts[lo]*size*size; r < hi; r++ {
			for _, column := range blockColumns[starts[r]:starts[r+1]] {
				for i := range size {
					for j := range size {
						rows[at], columns[at] = int32(r)*size+i, column*size+j
						at++
					}
				}
			}
		}
	})
}

func (typedAs[T]) terms(out triplets, ends *gpu.Array, a triplets, right *CSR) {
	rows, columns, values := raw.Slice[int32](out.rows), raw.Slice[int32](out.columns), raw.Slice[T](out.values)
	aRows, aColumns, aValues := raw.Slice[int32](a.rows), raw.Slice[int32](a.columns), raw.Slice[T](a.values)
	b, end := matrixOf[T](right), raw.Slice[int64](ends)
	parallel.For(len(end), taskRows, func(lo, hi int) {
		for t := lo; t < hi; t++ {
			first, last := b.starts[aColumns[t]], b.starts[aColumns[t]+1]
			for k, to := first, end[t]-int64(last-first); k < last; k, to = k+1, to+1 {
				rows[to], columns[to], values[to] = aRows[t], b.columns[k], aValues[t]*b.values[k]
			}
		}
	})
}

// multiply sets rows lo to hi of y.
func (m matrix[T]) multiply(y, x []T, lo, hi int) {
	if m.size == 1 {
		loops.RowProducts(y[lo:hi], m.starts[lo:hi+1], m.columns, m.values, x)
		return
	}
	for r := lo / m.size; r < hi/m.size; r++ {
		sums := y[r*m.size:][:m.size]
		clear(sums)
		for k := int(m.starts[r]); k < int(m.starts[r+1]); k++ {
			part, block := x[int(m.columns[k])*m.size:][:m.size], m.values[k*m.size*m.size:]
			for i, sum := range sums {
				for j, v := range block[i*m.size:][:len(part)] {
					sum += v * part[j]
				}
				sums[i] = sum
			}
		}
	}
}

func (typedAs[T]) multiply(out *gpu.Array, a *CSR, in *gpu.Array) {
	m, y, x := matrixOf[T](a), raw.Slice[T](out), raw.Slice[T](in)
	batch, tasks := len(y)/a.rows, (a.rows+taskRows-1)/taskRows
	// The vectors of a batch follow each other, so a task's rows come from the cache after the first.
	parallel.For(tasks*batch, max(1, taskRows/a.rows), func(lo, hi int) {
		for task := lo; task < hi; task++ {
			b, first := task%batch, task/batch*taskRows
			m.multiply(y[b*a.rows:], x[b*a.cols:], first, min(first+taskRows, a.rows))
		}
	})
}

func (typedAs[T]) invertDiagonal(out *gpu.Array, a *CSR, size int) (singular, notPositive int) {
	m, inverse := matrixOf[T](a), raw.Slice[T](out)
	singular, notPositive = a.rows, a.rows
	var lock sync.Mutex
	note := func(first *int, row int) {
		lock.Lock()
		defer lock.Unlock()
		*first = min(*first, row)
	}
	parallel.For(a.rows, taskRows, func(lo, hi int) {
		var block augmented
		for first := lo; first < hi; first += size {
			r := first / m.size
			k, found := slices.BinarySearch(m.columns[m.starts[r]:m.starts[r+1]], int32(r))
			for i := range size {
				clear(block[i][:2*size])
				for j := 0; found && j < size; j++ {
					block[i][j] = float64(m.values[((int(m.starts[r])+k)*m.size+first%m.size+i)*m.size+first%m.size+j])
				}
				if block[i][size+i] = 1; !(block[i][i] > 0) {
					note(&notPositive, first+i)
				}
			}
			if !block.eliminate(size) {
				note(&singular, first)
			}
			for i := range size {
				for j := range size {
					inverse[(first+i)*size+j] = T(block[i][size+j])
				}
			}
		}
	})
	return singular, notPositive
}

// augmented is a block beside the identity.
type augmented [largestBlock][2 * largestBlock]float64

// eliminate leaves the block's inverse in place of the identity, and reports whether there is one.
func (a *augmented) eliminate(size int) bool {
	for i := range size {
		pivot := i
		for r := i + 1; r < size; r++ {
			if math.Abs(a[r][i]) > math.Abs(a[pivot][i]) {
				pivot = r
			}
		}
		scale := a[pivot][i]
		if scale == 0 {
			return false
		}
		for j := range 2 * size {
			a[pivot][j], a[i][j] = a[i][j], a[pivot][j]/scale
		}
		for r := range size {
			for j, factor := 0, a[r][i]; r != i && j < 2*size; j++ {
				a[r][j] -= factor * a[i][j]
			}
		}
	}
	return true
}
