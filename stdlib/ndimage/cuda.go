package ndimage

import (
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

func (k cudaKernels) correlate(out, in *gpu.Array, weights []float64, border Border, l lines) {
	const outputs = 4 // of each thread
	w := upload(in, weights)
	defer w.Free()
	grid := cuda.Blocks(l.outer*((l.n+outputs-1)/outputs)*l.inner, threads)
	launch.Correlate(k.s, grid, cuda.Type(in.DType()), raw.Buffer(out), raw.Buffer(in), raw.Buffer(w), len(weights), int(border), l.outer, l.n, l.inner)
}

func (k cudaKernels) windowExtreme(out, in *gpu.Array, n [3]int, f footprint, greatest bool) {
	offsets, which := in.Device().FromSlice(f.offsets), 0
	defer offsets.Free()
	if greatest {
		which = 1
	}
	launch.WindowExtreme(k.s, cuda.Blocks(in.Len(), threads), cuda.Type(in.DType()), raw.Buffer(out), raw.Buffer(in),
		raw.Buffer(offsets), len(f.offsets), cuda.ExtentOf(n), cuda.ExtentOf(f.reach), which)
}

func (k cudaKernels) windowMedian(out, in *gpu.Array, n [3]int, f footprint) {
	offsets := in.Device().FromSlice(f.offsets)
	defer offsets.Free()
	launch.WindowMedian(k.s, cuda.Blocks(in.Len(), threads), cuda.Type(in.DType()), raw.Buffer(out), raw.Buffer(in),
		raw.Buffer(offsets), len(f.offsets), cuda.ExtentOf(n), cuda.ExtentOf(f.reach))
}

func (k cudaKernels) sample(out, in *gpu.Array, n [3]int, positions *gpu.Array, l lattice, taps int) {
	each := min(1+out.Len()>>18, 4) // a small result needs all the threads that it can get
	launch.Sample(k.s, cuda.Blocks(out.Len(), each*threads), cuda.Type(in.DType()), taps, raw.Buffer(out), raw.Buffer(in), cuda.ExtentOf(n),
		raw.Buffer(positions), slack(n), len(in.Shape()), cuda.ExtentOf(l.shape), l.step[0], l.step[1], l.step[2], l.shift, numeric.Bit(l.replicate))
}

func (k cudaKernels) binomial(out, in *gpu.Array, border Border, step int) {
	planes, h, w := plane.Size(in)
	launch.PlaneBinomial(k.s, plane.Grid(out.Len()), raw.Buffer(out), raw.Buffer(in), planes, h, w, int(border), step)
}

func (cudaKernels) rescale(out, in *gpu.Array, n [3]int, s *plane.Scaler) {
	s.Launch(out, in, n[0], n[2], s.To.X)
}

func (k cudaKernels) components(labels, mask *gpu.Array, n [3]int, reach int) []int {
	d, count, grid := mask.Device(), mask.Len(), cuda.Blocks(mask.Len(), threads)
	parents, roots := raw.Empty(d, gpu.Int32, count), raw.Empty(d, gpu.Uint8, count)
	defer parents.Free()
	defer roots.Free()
	launch.ComponentsBegin(k.s, grid, raw.Buffer(parents), raw.Buffer(mask), cuda.ExtentOf(n))
	launch.ComponentsJoin(k.s, grid, raw.Buffer(parents), raw.Buffer(mask), cuda.ExtentOf(n), reach)
	launch.ComponentsFlatten(k.s, grid, raw.Buffer(parents), raw.Buffer(roots), count)
	numbers := roots.CumSum(0)
	defer numbers.Free()
	sizes := raw.Zeros(d, gpu.Int64, 1+int(numbers.At(-1)))
	defer sizes.Free()
	launch.ComponentsNumber(k.s, grid, raw.Buffer(labels), raw.Buffer(sizes), raw.Buffer(parents), raw.Buffer(numbers), count)
	return sizes.Ints()
}
