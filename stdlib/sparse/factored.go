package sparse

import (
	"github.com/gopherscope/gopherscope/cuda"
	"github.com/gopherscope/gopherscope/cuda/launch"
	"github.com/gopherscope/gopherscope/gpu"
	"github.com/gopherscope/gopherscope/internal/parallel"
	"github.com/gopherscope/gopherscope/stdlib/internal/raw"
	"github.com/gopherscope/gopherscope/stdlib/sparse/internal/loops"
)

func (m *CSR) isFactored() bool { return m.starts == nil }

// spelledOut returns a block for each entry, so a row's columns are in no order and may repeat.
func spelledOut(s *factors) *CSR {
	return expanded(s, s.runs.Take(0, s.rows), s.columns.To(s.columns.Device()), false)
}

func diagonalOf(s *factors) *CSR {
	d, n := s.rows.Device(), s.rows.Len()-1
	return expanded(s, d.Arange(gpu.Int32, n+1), d.Arange(gpu.Int32, n), true)
}

func expanded(s *factors, starts, columns *gpu.Array, diagonal bool) *CSR {
	d, n, count := s.rows.Device(), (s.rows.Len()-1)*s.size, columns.Len()*s.size*s.size
	if count > mostEntries {
		raw.Failf("sparse: %d blocks of size %d are 2^31 values or more", columns.Len(), s.size)
	}
	m := &CSR{rows: n, cols: n, size: s.size, starts: starts, columns: columns, values: raw.Zeros(d, gpu.Float64, count)}
	kernelsFor(d).expand(m.values, s, diagonal)
	return m
}

// rowLanes is the number of threads that share a block row in kronecker.cu.
const rowLanes = 4

func (k cudaKernels) expand(values *gpu.Array, s *factors, diagonal bool) {
	n, flag := s.rows.Len()-1, 0
	if diagonal {
		flag = 1
	}
	launch.KroneckerExpand(k.s, cuda.Blocks(n*rowLanes, threads), buffer(values), buffer(s.rows), buffer(s.runs), buffer(s.kinds),
		buffer(s.weights), buffer(s.blocks), s.size, flag, n)
}

func multiplyFactors(stream *cuda.Stream, y *gpu.Array, s *factors, x *gpu.Array, state, history, sums cuda.Buffer) {
	n := s.rows.Len() - 1
	grid := summingGrid(n*rowLanes, threads)
	grid.X = min(grid.X, summingBlocks*4/6) // this kernel's registers leave room for four blocks where the others have six
	launch.KroneckerMultiply(stream, grid, s.size, buffer(y), buffer(s.rows), buffer(s.runs), buffer(s.kinds), buffer(s.columns),
		buffer(s.weights), buffer(s.blocks), buffer(x), n, state, history, sums)
}

func factorsOf(s *factors) *loops.Factors {
	return &loops.Factors{
		Size: s.size, Rows: raw.Slice[int32](s.rows), Runs: raw.Slice[int32](s.runs), Kinds: raw.Slice[int32](s.kinds),
		Columns: raw.Slice[int32](s.columns), Weights: raw.Slice[float64](s.weights), Blocks: raw.Slice[float64](s.blocks),
	}
}

func (cpuKernels) expand(out *gpu.Array, s *factors, diagonal bool) {
	f, values, size := factorsOf(s), raw.Slice[float64](out), s.size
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
