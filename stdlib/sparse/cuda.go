package sparse

import (
	"cmp"
	"math/bits"
	"unsafe"

	"github.com/gopherscope/gopherscope/cuda"
	"github.com/gopherscope/gopherscope/cuda/launch"
	"github.com/gopherscope/gopherscope/gpu"
	"github.com/gopherscope/gopherscope/internal/numeric"
	"github.com/gopherscope/gopherscope/stdlib/internal/raw"
)

type cudaKernels struct {
	s      *cuda.Stream
	device *gpu.Device
}

const threads = 256

var buffer = raw.Buffer

func (k cudaKernels) assemble(m *CSR, t triplets) {
	n, d := t.values.Len(), k.device
	grid, blockRows := cuda.Blocks(n, threads), m.rows/m.size
	counts, filled := raw.Zeros(d, gpu.Int32, blockRows+1), raw.Zeros(d, gpu.Int32, blockRows)
	keys, sorted, leads := raw.Empty(d, gpu.Uint64, n), raw.Empty(d, gpu.Uint64, n), raw.Zeros(d, gpu.Uint8, 1+n)
	defer raw.Free(counts, filled, keys, sorted, leads)
	launch.SparseCount(k.s, grid, buffer(counts), buffer(t.rows), m.size, n)
	starts := counts.CumSum(0)
	launch.SparseScatter(k.s, grid, buffer(keys), buffer(filled), buffer(starts), buffer(t.rows), buffer(t.columns), m.size, n)
	launch.SparseSort(k.s, grid, buffer(sorted), buffer(leads).At(1), buffer(keys), buffer(starts), buffer(t.rows), m.size, n)
	numbers := leads.CumSum(0)
	merged := numbers.Take(0, starts)
	defer raw.Free(starts, numbers, merged)
	m.starts = merged.As(gpu.Int32)
	m.newBlocks(int(numbers.At(n)), t.values)
	launch.SparseMerge(k.s, grid, m.kernelType(), buffer(m.columns), buffer(m.values), buffer(sorted), buffer(numbers).At(8),
		buffer(t.rows), buffer(t.columns), buffer(t.values), m.size, n)
}

func (m *CSR) kernelType() cuda.Type { return cuda.Type(m.DType()) }

// shape gives each thread about four blocks of an average row.
func (m *CSR) shape() (shape launch.SparseShape, blocked int) {
	quarter := m.columns.Len() * m.size / max(m.rows, 1) / 4
	return launch.SparseShape{Rows: int32(m.rows), Size: int32(m.size), Lanes: 1 << min(bits.Len(uint(quarter)), 5)}, min(m.size-1, 1)
}

func (k cudaKernels) positions(rows, columns *gpu.Array, m *CSR) {
	launch.SparsePositions(k.s, cuda.Blocks(m.rows/m.size, threads), buffer(rows), buffer(columns), buffer(m.starts), buffer(m.columns), m.size, m.rows/m.size)
}

func (k cudaKernels) terms(out triplets, ends *gpu.Array, a triplets, b *CSR) {
	launch.SparseTerms(k.s, cuda.Blocks(ends.Len(), threads), b.kernelType(), buffer(out.rows), buffer(out.columns), buffer(out.values), buffer(ends),
		buffer(a.rows), buffer(a.columns), buffer(a.values), buffer(b.starts), buffer(b.columns), buffer(b.values), ends.Len())
}

func (k cudaKernels) multiply(y *gpu.Array, m *CSR, x *gpu.Array) {
	if m.isFactored() {
		multiplyFactors(k.s, y, m.factors, x, cuda.Buffer{}, cuda.Buffer{}, cuda.Buffer{})
		return
	}
	const tallestGrid = 65535
	shape, blocked := m.shape()
	batch := y.Len() / m.rows
	grid := cuda.Blocks(m.rows*int(shape.Lanes), threads)
	grid.Y = min(batch, tallestGrid)
	launch.SparseMultiply(k.s, grid, m.kernelType(), blocked, buffer(y), buffer(m.starts), buffer(m.columns), buffer(m.values), buffer(x), shape, m.cols, batch)
}

func (k cudaKernels) invertDiagonal(inverse *gpu.Array, m *CSR, size int) (singular, notPositive int) {
	faults := raw.Full(k.device, gpu.Int32, float64(m.rows), 2)
	defer faults.Free()
	shape, _ := m.shape()
	launch.SparseInvertDiagonal(k.s, cuda.Blocks(m.rows/size, 128), m.kernelType(), buffer(inverse), buffer(faults),
		buffer(m.starts), buffer(m.columns), buffer(m.values), shape, size)
	rows := faults.ToSlice().([]int32)
	return int(rows[0]), int(rows[1])
}

// A progressRecord is what the host reads back after a run of iterations.
type progressRecord struct {
	state   launch.KrylovState
	history [64]float64 // a ring, as in krylov.cu
}

type cudaSteps struct {
	*problem
	s            *cuda.Stream
	record, sums *gpu.Array
	near         *gpu.Array // the matrix's columns as steps from its diagonal, or nil
}

// leastStreamed is the number of entries from which a matrix does not stay in a GPU's cache.
var leastStreamed = 1 << 22

// near returns the columns of a large matrix in half the bytes, or nil if that cannot be done.
func (k cudaKernels) near(m *CSR) *gpu.Array {
	if m.isFactored() || m.size > 1 || m.Stored() < leastStreamed {
		return nil
	}
	steps, far := raw.Empty(k.device, gpu.Int16, m.Stored()), raw.Zeros(k.device, gpu.Int32)
	shape, _ := m.shape()
	launch.SparseSteps(k.s, cuda.Blocks(m.rows*int(shape.Lanes), threads), cuda.Type(steps.DType()), buffer(steps), buffer(far), buffer(m.starts), buffer(m.columns), shape)
	if raw.Item(far) != 0 {
		steps.Free()
		return nil
	}
	return steps
}

// summingBlocks is a constant, not the device's size, so that every GPU adds in the same order.
const summingBlocks = 792

func (k cudaKernels) krylov(p *problem, begin, iteration func(steps), watch func([]float64) bool) {
	host := []progressRecord{{state: p.state}}
	record, sums := k.device.FromSlice(numeric.Cast[uint64](host)), raw.Empty(k.device, gpu.Complex128, summingBlocks*threads/p.threads)
	near := k.near(p.a)
	defer raw.Free(record, sums, near)
	begin(cudaSteps{p, k.s, record, sums, near})
	// Enough iterations to hide the wait for the state, and few enough that little is launched in vain after the last.
	const together = 24
	graph := k.s.Record(func(s *cuda.Stream) {
		for range together {
			iteration(cudaSteps{p, s, record, sums, near})
		}
	})
	defer graph.Free()
	for going := true; going; {
		graph.Launch()
		k.s.Download(numeric.Cast[byte](host), buffer(record))
		var squares []float64
		for i := p.state.Iteration + 1; i <= host[0].state.Iteration; i++ {
			squares = append(squares, host[0].history[int(i)%len(host[0].history)])
		}
		p.state = host[0].state
		going = watch(squares) && p.state.Status == launch.KrylovRunning
	}
}

func summingGrid(items, perBlock int) cuda.Grid {
	return cuda.Grid{X: min(cuda.Blocks(items, perBlock).X, summingBlocks*threads/perBlock), Y: 1}
}

func (c cudaSteps) history() cuda.Buffer {
	return buffer(c.record).At(int(unsafe.Offsetof(progressRecord{}.history)))
}

func (c cudaSteps) multiply(y, x, u *gpu.Array, phase launch.KrylovPhase) {
	if c.a.isFactored() {
		multiplyFactors(c.s, y, c.a.factors, x, buffer(c.record), c.history(), buffer(c.sums))
		return
	}
	shape, layout := c.a.shape()
	columns := c.a.columns
	if c.near != nil {
		layout, columns = int(launch.SparseNear), c.near
	}
	shape.Lanes = cmp.Or(int32(c.lanes), shape.Lanes)
	c.s.Narrow(c.threads, func(s *cuda.Stream) {
		launch.KrylovMultiply(s, summingGrid(c.a.rows*int(shape.Lanes), c.threads), c.a.kernelType(), layout, buffer(y), buffer(c.a.starts),
			buffer(columns), buffer(c.a.values), buffer(x), buffer(u), shape, buffer(c.record), c.history(), buffer(c.sums), phase)
	})
}

func (c cudaSteps) update(z, d, q, w *gpu.Array, phase launch.KrylovPhase) {
	items := c.a.rows / c.size
	if c.size == 2 || c.size == 4 {
		items = c.a.rows
	}
	launch.KrylovUpdate(c.s, summingGrid(items, threads), c.a.kernelType(), buffer(c.x), buffer(c.r), buffer(z), buffer(d), buffer(q), buffer(w),
		buffer(c.inverse), c.size, c.a.rows, buffer(c.record), c.history(), buffer(c.sums), phase)
}

func (c cudaSteps) turn(p, y, base, v *gpu.Array) {
	launch.KrylovTurn(c.s, cuda.Blocks(c.a.rows, 2*threads), c.a.kernelType(), buffer(p), buffer(y), buffer(base), buffer(v),
		buffer(c.inverse), c.size, c.a.rows, buffer(c.record))
}
