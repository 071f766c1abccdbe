package gpu

import (
	"github.com/gopherscope/gopherscope/cuda"
	"github.com/gopherscope/gopherscope/cuda/launch"
	"github.com/gopherscope/gopherscope/internal/numeric"
)

type cudaKernels struct{ s *cuda.Stream }

// Elements that a block takes at a time: in elementwise.cu, and in kernels with one to a thread.
const (
	batchElements = 1024
	blockThreads  = 256
)

func (a *Array) buffer() cuda.Buffer {
	if a == nil {
		return cuda.Buffer{}
	}
	return a.memory().Device
}

func (a *Array) kernelType() cuda.Type { return cuda.Type(a.dtype) }

func (v view) onDevice() (cuda.Buffer, launch.View) {
	var out launch.View
	if v.array == nil {
		copy(numeric.Cast[byte](out.Constant[:]), v.constant)
		return cuda.Buffer{}, out
	}
	out.Type, out.Rank = int32(v.array.dtype), int32(len(v.shape))
	if v.shape == nil {
		out.Rank = -1
	}
	for i := range v.shape {
		out.Shape[i], out.Stride[i] = int64(v.shape[i]), int64(v.stride[i])
	}
	return v.array.buffer().At(v.offset * v.array.dtype.Size()), out
}

func (k cudaKernels) write(dst *Array, src []byte) { k.s.Upload(dst.buffer(), src) }
func (k cudaKernels) read(dst []byte, src *Array)  { k.s.Download(dst, src.buffer()) }
func (k cudaKernels) zero(out *Array)              { k.s.Zero(out.buffer(), out.Bytes()) }

func (k cudaKernels) copyView(out *Array, a view) {
	pa, va := a.onDevice()
	launch.CopyView(k.s, cuda.Blocks(out.n, batchElements), out.kernelType(), out.buffer(), pa, va, out.n)
}

func (k cudaKernels) choose(out *Array, mask, a, b view) {
	pm, vm := mask.onDevice()
	pa, va := a.onDevice()
	pb, vb := b.onDevice()
	launch.Choose(k.s, cuda.Blocks(out.n, batchElements), cuda.Type(out.dtype.bits()), out.buffer(), pm, vm, pa, va, pb, vb, out.n)
}

func (k cudaKernels) arithmetic(op launch.Op, out *Array, a, b view) {
	pa, va := a.onDevice()
	pb, vb := b.onDevice()
	launch.Arithmetic(k.s, cuda.Blocks(out.n, batchElements), out.kernelType(), op, out.buffer(), pa, va, pb, vb, out.n)
}

func (k cudaKernels) binaryMath(op launch.Op, out *Array, a, b view) {
	pa, va := a.onDevice()
	pb, vb := b.onDevice()
	launch.BinaryMath(k.s, cuda.Blocks(out.n, batchElements), out.kernelType(), op, out.buffer(), pa, va, pb, vb, out.n)
}

func (k cudaKernels) compare(op launch.Op, in DType, out *Array, a, b view) {
	pa, va := a.onDevice()
	pb, vb := b.onDevice()
	launch.Compare(k.s, cuda.Blocks(out.n, batchElements), cuda.Type(in), op, out.buffer(), pa, va, pb, vb, out.n)
}

func (k cudaKernels) unary(op launch.Op, out *Array, a view) {
	pa, va := a.onDevice()
	launch.Unary(k.s, cuda.Blocks(out.n, batchElements), out.kernelType(), op, out.buffer(), pa, va, out.n)
}

func (k cudaKernels) polar(op launch.Op, out, a *Array) {
	launch.Polar(k.s, cuda.Blocks(out.n, batchElements), out.kernelType(), op, out.buffer(), a.buffer(), out.n)
}

func (k cudaKernels) generate(kind launch.Sequence, out *Array, seed uint64) {
	launch.Generate(k.s, cuda.Blocks(out.n, batchElements), out.kernelType(), kind, out.buffer(), seed, out.n)
}

func (k cudaKernels) place(out *Array, offset int, in *Array, width, pitch int) {
	dst := out.buffer().At(offset * out.dtype.Size())
	if width == in.n {
		k.s.Copy(dst, in.buffer(), in.Bytes())
		return
	}
	launch.Place(k.s, cuda.Blocks(in.n, batchElements), cuda.Type(in.dtype.bits()), dst, in.buffer(), width, pitch, in.n)
}

func (k cudaKernels) swapAxes(out, in *Array, batches, rows, columns int) {
	tiles := batches * ceilDiv(rows, 32) * ceilDiv(columns, 32)
	launch.SwapAxes(k.s, cuda.Blocks(tiles, 1), cuda.Type(in.dtype.bits()), out.buffer(), in.buffer(), batches, rows, columns)
}

func (k cudaKernels) take(out, in, index *Array, length, inner int) {
	launch.Take(k.s, cuda.Blocks(out.n, batchElements), cuda.Type(in.dtype.bits()), out.buffer(), in.buffer(), index.buffer(), index.n, length, inner, out.n)
}

// A reduction aims at this many blocks or threads. They are constants so that every GPU adds in the same order.
const (
	wantedBlocks  = 8192
	wantedThreads = 1 << 18
	shortestRun   = 512     // a shorter line is not worth a block
	shortestSpan  = 1 << 13 // nor is a shorter part
)

func (cudaKernels) split(outer, n, inner int) lines {
	l := lines{outer: outer, n: n, inner: inner}
	if inner == 1 && n >= shortestRun {
		l.span = ceilDiv(ceilDiv(n, ceilDiv(wantedBlocks, outer)), shortestSpan) * shortestSpan
		l.parts = ceilDiv(n, l.span)
		return l
	}
	// Neighbouring threads take neighbouring parts, so a few parts also make narrow arrays read whole sectors.
	l.parts = max(1, min(n/16, max(wantedThreads/(outer*inner), 8/inner)))
	return l
}

func (l lines) onDevice() (cuda.Grid, launch.Lines) {
	grid := cuda.Blocks(l.outer*l.parts*l.inner, blockThreads)
	if l.span != 0 {
		grid = cuda.Blocks(l.outer*l.parts, 1)
	}
	return grid, launch.Lines{Outer: int64(l.outer), N: int64(l.n), Inner: int64(l.inner), Parts: int64(l.parts), Span: int64(l.span)}
}

func (k cudaKernels) sum(out, in *Array, l lines) {
	grid, shape := l.onDevice()
	launch.Sum(k.s, grid, in.kernelType(), out.buffer(), in.buffer(), shape)
}

func (k cudaKernels) sumSquares(out, in, centre *Array, l lines) {
	grid, shape := l.onDevice()
	launch.SumSquares(k.s, grid, in.kernelType(), out.buffer(), in.buffer(), centre.buffer(), shape)
}

func (k cudaKernels) sumProducts(out, in, other *Array, l lines) {
	grid, shape := l.onDevice()
	launch.SumProducts(k.s, grid, in.kernelType(), out.buffer(), in.buffer(), other.buffer(), shape)
}

func (k cudaKernels) extreme(values, positions, in, earlier *Array, largest bool, l lines) {
	grid, shape := l.onDevice()
	launch.Extreme(k.s, grid, in.kernelType(), values.buffer(), positions.buffer(), in.buffer(), earlier.buffer(), int(bit(largest)), shape)
}

func (k cudaKernels) cumulate(out, in, totals *Array, l lines) {
	grid, shape := l.onDevice()
	launch.Cumulate(k.s, grid, in.kernelType(), out.buffer(), in.buffer(), totals.buffer(), shape)
}

// countingGrid gives each block enough elements to pay for its private counts, and too few to overflow them.
func countingGrid(n int) cuda.Grid { return cuda.Blocks(n, min(max(n/2048, 1<<13), 1<<30)) }

func (k cudaKernels) histogram(counts, in *Array, low, high float64) {
	launch.Histogram(k.s, countingGrid(in.n), in.kernelType(), counts.buffer(), counts.n, in.buffer(), in.n, low, high)
}

func (k cudaKernels) countDigits(counts, in *Array, prefix uint64, known int) {
	launch.CountDigits(k.s, countingGrid(in.n), in.kernelType(), counts.buffer(), in.buffer(), in.n, prefix, known)
}
