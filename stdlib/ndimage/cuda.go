package ndimage

import (
	"math"
	"slices"

	"github.com/gopherscope/gopherscope/cuda"
	"github.com/gopherscope/gopherscope/cuda/launch"
	"github.com/gopherscope/gopherscope/gpu"
	"github.com/gopherscope/gopherscope/internal/numeric"
	"github.com/gopherscope/gopherscope/stdlib/internal/plane"
	"github.com/gopherscope/gopherscope/stdlib/internal/raw"
)

type cudaKernels struct{ s *cuda.Stream }

const threads = 256

// upload returns values on the device of a, in its type.
func upload(a *gpu.Array, values []float64) *gpu.Array {
	return raw.Wrap(values).As(a.DType()).To(a.Device())
}

// overLines returns how to launch a kernel of lines.cuh. Tiles, of elements of the given size, are for all but few lines,
// short ones and the longest windows. Else a thread makes a run of results.
func overLines(l lines, taps, size, run int) (grid cuda.Grid, sharedBytes, tiled int) {
	const length, lanes, mostShared = 128, 32, 64 << 10
	sharedBytes = (lanes + 1) * (length - 1 + taps) * size
	if sharedBytes > mostShared || l.outer*l.inner < lanes/2 || l.n < lanes {
		return cuda.Blocks(l.outer*numeric.CeilDiv(l.n, run)*l.inner, threads), 0, 0
	}
	return cuda.Blocks(numeric.CeilDiv(l.outer*l.inner, lanes)*numeric.CeilDiv(l.n, length), 1), sharedBytes, 1
}

// planesEach returns how many planes or rows a thread goes through: a small result needs all the threads that it can get.
func planesEach(out *gpu.Array, most int) int { return min(1+out.Len()>>19, most) }

// grid is that of overWindows in window.cuh.
func (w window) grid() cuda.Grid {
	return cuda.Blocks(w.n[0]*numeric.CeilDiv(w.n[1], 4)*w.n[2], threads)
}

func (k cudaKernels) correlate(out, in *gpu.Array, weights []float64, border Border, l lines) {
	w := upload(in, weights)
	defer w.Free()
	grid, shared, tiled := overLines(l, len(weights), in.DType().Size(), 4)
	launch.Correlate(k.s, grid, shared, cuda.Type(in.DType()), tiled, raw.Buffer(out), raw.Buffer(in), raw.Buffer(w), len(weights), int(border), l.outer, l.n, l.inner)
}

func (k cudaKernels) correlateAtOnce(in *gpu.Array, weights [][]float64, border Border) *gpu.Array {
	first := slices.IndexFunc(weights, func(w []float64) bool { return len(w) > 0 })
	axes := len(weights) - first
	if first < 0 || axes < 2 || axes > 3 || axes == 3 && first > 0 || in.Len() == 0 || in.Len() > math.MaxInt32 ||
		slices.ContainsFunc(weights[first:], func(w []float64) bool { return len(w) != 3 }) {
		return nil
	}
	var triples launch.Triples
	copy(triples.Weights[9-3*axes:], slices.Concat(weights...))
	stack, h, w := plane.Size(in)
	out, planes := like(in), planesEach(in, 16)
	launch.CorrelateTriples(k.s, cuda.Blocks(numeric.CeilDiv(stack, planes)*numeric.CeilDiv(h, 4)*w, threads/2), cuda.Type(in.DType()), axes,
		raw.Buffer(out), raw.Buffer(in), triples, int(border), cuda.ExtentOf([3]int{stack, h, w}), planes)
	return out
}

func (k cudaKernels) windowSum(out, in *gpu.Array, w window, weights []float64) {
	offsets, values := in.Device().FromSlice(w.offsets), upload(in, weights)
	defer raw.Free(offsets, values)
	launch.WindowSum(k.s, w.grid(), cuda.Type(in.DType()), raw.Buffer(out), raw.Buffer(in), raw.Buffer(offsets), raw.Buffer(values),
		len(w.offsets), cuda.ExtentOf(w.n), cuda.ExtentOf(w.padded))
}

func (k cudaKernels) windowRank(out, in *gpu.Array, w window, rank int) {
	count, side := len(w.offsets), w.padded[0]-w.n[0]+1
	isCube := w.padded[1]-w.n[1]+1 == side && w.padded[2]-w.n[2]+1 == side && count == side*side*side
	if isCube && (side == 3 || side == 5) && rank == count/2 && in.DType() == gpu.Float32 {
		planes := 2 + 2*planesEach(out, 3*side)
		launch.MedianOfCube(k.s, cuda.Grid{X: numeric.CeilDiv(numeric.CeilDiv(w.n[0], planes)*w.n[1]*w.n[2], threads/2), Y: 1}, side,
			raw.Buffer(out), raw.Buffer(in), cuda.ExtentOf(w.n), cuda.ExtentOf(w.padded), planes)
		return
	}
	offsets := in.Device().FromSlice(w.offsets)
	defer offsets.Free()
	for _, size := range []int{5, 9, 15, 27, 49, 81, 125} {
		network := launch.RankByNetwork
		if max(rank, count-1-rank) > size/2 {
			if network = launch.RankBySorting; size < max(count, 49) {
				continue
			}
		}
		network(k.s, cuda.Grid{X: numeric.CeilDiv(out.Len(), threads/2), Y: 1}, cuda.Type(in.DType()), size, raw.Buffer(out), raw.Buffer(in),
			raw.Buffer(offsets), count, rank, cuda.ExtentOf(w.n), cuda.ExtentOf(w.padded))
		return
	}
	launch.RankByHalving(k.s, cuda.Blocks(out.Len(), threads), cuda.Type(in.DType()), raw.Buffer(out), raw.Buffer(in),
		raw.Buffer(offsets), count, rank, cuda.ExtentOf(w.n), cuda.ExtentOf(w.padded))
}

func (k cudaKernels) sample(out, in *gpu.Array, n [3]int, p places, taps int) {
	rows := planesEach(out, 8)
	launch.Sample(k.s, cuda.Blocks(p.shape[0]*numeric.CeilDiv(p.shape[1], rows)*p.shape[2], threads), cuda.Type(in.DType()), taps, raw.Buffer(out), raw.Buffer(in), cuda.ExtentOf(n),
		raw.Buffer(p.positions), launch.Affine{Rows: p.affine}, slack(n), len(in.Shape()), cuda.ExtentOf(p.shape), rows)
}

func (k cudaKernels) resize(out, in *gpu.Array, n [3]int, l lattice, taps int) {
	if n[0] == 1 && l.shape[0] == 1 && l.shape[2] >= 2*threads { // the rows of a wide picture serve as planes
		n, l.shape, l.step = [3]int{n[1], 1, n[2]}, [3]int{l.shape[1], 1, l.shape[2]}, [3]float64{l.step[1], 1, l.step[2]}
	}
	planes := planesEach(out, 32)
	launch.Resize(k.s, cuda.Blocks(numeric.CeilDiv(l.shape[0], planes)*numeric.CeilDiv(l.shape[1]*l.shape[2], 2*threads), 1), cuda.Type(in.DType()), taps, raw.Buffer(out), raw.Buffer(in),
		cuda.ExtentOf(n), cuda.ExtentOf(l.shape), l.step[0], l.step[1], l.step[2], l.shift, numeric.Bit(l.replicate), planes)
}

func (k cudaKernels) nearestAlong(out, which, in *gpu.Array, spacing float64, l lines) {
	const radix = 8
	stride := 1
	for stride*radix < l.n {
		stride *= radix
	}
	for coarse := 0; stride > 0; coarse, stride = stride, stride/radix {
		launch.NearestAlong(k.s, cuda.Blocks(l.outer*numeric.CeilDiv(l.n, stride)*l.inner, threads), raw.Buffer(out), raw.Buffer(which), raw.Buffer(in),
			spacing, stride, coarse, l.outer, l.n, l.inner)
	}
}

func (k cudaKernels) binomial(out, in *gpu.Array, border Border, step int) {
	planes, h, w := plane.Size(in)
	launch.PlaneBinomial(k.s, plane.Grid(out.Len()), raw.Buffer(out), raw.Buffer(in), planes, h, w, int(border), step)
}

func (cudaKernels) rescale(out, in *gpu.Array, n [3]int, s *plane.Scaler) {
	s.Launch(out, raw.Buffer(in), n[0], 1, n[2], s.To.X)
}
