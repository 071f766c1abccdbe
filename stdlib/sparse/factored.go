package sparse

import (
	"github.com/gopherscope/gopherscope/cuda"
	"github.com/gopherscope/gopherscope/cuda/launch"
	"github.com/gopherscope/gopherscope/gpu"
	"github.com/gopherscope/gopherscope/internal/parallel"
	"github.com/gopherscope/gopherscope/stdlib/internal/kronecker"
	"github.com/gopherscope/gopherscope/stdlib/internal/raw"
	"github.com/gopherscope/gopherscope/stdlib/sparse/internal/loops"
)

func init() {
	kronecker.Factored = func(s *kronecker.Sum) any { return factored(s) }
	kronecker.Expanded = func(s *kronecker.Sum) any {
		unmerged := spelledOut(s)
		defer unmerged.Free()
		return unmerged.Blocked(1)
	}
}

// factored returns a matrix whose products use the factors. Blocks of size 1 are smaller than their factors, so those are spelled out.
func factored(s *kronecker.Sum) *CSR {
	if s.Size == 1 {
		m := spelledOut(s)
		m.factors = s
		return m
	}
	n := (s.Rows.Len() - 1) * s.Size
	return &CSR{rows: n, cols: n, size: s.Size, values: s.Weights.To(s.Weights.Device()), factors: s}
}

func (m *CSR) isFactored() bool { return m.factors != nil && m.size > 1 }

// spelledOut returns a block for each entry, so a row's columns are in no order and may repeat.
func spelledOut(s *kronecker.Sum) *CSR {
	return expanded(s, s.Runs.Take(0, s.Rows), s.Columns.To(s.Columns.Device()), false)
}

func diagonalOf(s *kronecker.Sum) *CSR {
	d, n := s.Rows.Device(), s.Rows.Len()-1
	return expanded(s, d.Arange(gpu.Int32, n+1), d.Arange(gpu.Int32, n), true)
}

func expanded(s *kronecker.Sum, starts, columns *gpu.Array, diagonal bool) *CSR {
	d, n, count := s.Rows.Device(), (s.Rows.Len()-1)*s.Size, columns.Len()*s.Size*s.Size
	if count > mostEntries {
		raw.Failf("sparse: %d blocks of size %d are 2^31 values or more", columns.Len(), s.Size)
	}
	m := &CSR{rows: n, cols: n, size: s.Size, starts: starts, columns: columns, values: raw.Zeros(d, gpu.Float64, count)}
	kernelsFor(d).expand(m.values, s, diagonal)
	return m
}

// rowLanes is the number of threads that share a block row in kronecker.cu.
const rowLanes = 4

func (k cudaKernels) expand(values *gpu.Array, s *kronecker.Sum, diagonal bool) {
	n, flag := s.Rows.Len()-1, 0
	if diagonal {
		flag = 1
	}
	launch.KroneckerExpand(k.s, cuda.Blocks(n*rowLanes, threads), buffer(values), buffer(s.Rows), buffer(s.Runs), buffer(s.Kinds),
		buffer(s.Weights), buffer(s.Blocks), s.Size, flag, n)
}

func multiplyFactors(stream *cuda.Stream, y *gpu.Array, s *kronecker.Sum, x *gpu.Array, state, history, sums cuda.Buffer) {
	n := s.Rows.Len() - 1
	grid := summingGrid(n*rowLanes, threads)
	grid.X = min(grid.X, summingBlocks*4/6) // this kernel's registers leave room for four blocks where the others have six
	launch.KroneckerMultiply(stream, grid, s.Size, buffer(y), buffer(s.Rows), buffer(s.Runs), buffer(s.Kinds), buffer(s.Columns),
		buffer(s.Weights), buffer(s.Blocks), buffer(x), n, state, history, sums)
}

func factorsOf(s *kronecker.Sum) *loops.Factors {
	return &loops.Factors{
		Size: s.Size, Rows: raw.Slice[int32](s.Rows), Runs: raw.Slice[int32](s.Runs), Kinds: raw.Slice[int32](s.Kinds),
		Columns: raw.Slice[int32](s.Columns), Weights: raw.Slice[float64](s.Weights), Blocks: raw.Slice[float64](s.Blocks),
	}
}

func (cpuKernels) expand(out *gpu.Array, s *kronecker.Sum, diagonal bool) {
	f, values, size := factorsOf(s), raw.Slice[float64](out), s.Size
	parallel.For(len(f.Rows)-1, taskRows, func(lo, hi int) {
		for row := lo; row < hi; row++ {
			for run := f.Rows[row]; run < f.Rows[row+1]; run++ {
				d := f.Blocks[int(f.Kinds[run])*(size+size*size):]
				e, end, place := int(f.Runs[run]), int(f.Runs[run+1]), int(f.Runs[run])
				if diagonal {
					end, place = e+1, row
				}
				for ; e < end; e, place = e+1, place+1 {
					block := values[place*size*size:][:size*size]
					for i, c := range d[size:][:len(block)] {
						block[i] += f.Weights[2*e+1] * c
					}
					for i := range size {
						block[i*size+i] += f.Weights[2*e] * d[i]
					}
				}
			}
		}
	})
}

// factoredSteps are those of conjugate gradients with block Jacobi.
type factoredSteps struct{ cpuSteps[float64] }

func (c factoredSteps) multiply(y, x, _ *gpu.Array, phase launch.KrylovPhase) {
	f := factorsOf(c.a.factors)
	c.pass(phase, func(lo, hi int) (a, b float64) {
		return f.Multiply(raw.Slice[float64](y), raw.Slice[float64](x), lo/f.Size, hi/f.Size), 0
	})
}

func (c factoredSteps) update(z, d, q, _ *gpu.Array, phase launch.KrylovPhase) {
	part := rowsOf[float64]
	c.pass(phase, func(lo, hi int) (a, b float64) {
		return loops.Descend(part(c.x, lo, hi), part(c.r, lo, hi), part(z, lo, hi), part(d, lo, hi), part(q, lo, hi),
			part(c.inverse, lo*c.size, hi*c.size), c.size, c.state.Step)
	})
}

func (c factoredSteps) turn(p, _, z, _ *gpu.Array) {
	parallel.For(c.a.rows, 2*taskRows, func(lo, hi int) { loops.Turn(rowsOf[float64](p, lo, hi), rowsOf[float64](z, lo, hi), c.state.Beta) })
}
