package ndimage

import (
	"github.com/gopherscope/gopherscope/cuda"
	"github.com/gopherscope/gopherscope/gpu"
	"github.com/gopherscope/gopherscope/internal/raw"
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
	cuda.Correlate(k.s, grid, cuda.Type(in.DType()), raw.Buffer(out), raw.Buffer(in), raw.Buffer(w), len(weights), int(border), l.outer, l.n, l.inner)
}
