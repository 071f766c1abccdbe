package mixture

import (
	"github.com/gopherscope/gopherscope/cuda"
	"github.com/gopherscope/gopherscope/cuda/launch"
	"github.com/gopherscope/gopherscope/gpu"
	"github.com/gopherscope/gopherscope/stdlib/internal/raw"
)

type cudaKernels struct {
	device *gpu.Device
	s      *cuda.Stream
}

var buffer = raw.Buffer

// parts returns the number of blocks for n samples. Each block's sums go to the host.
func parts(n int) int { return min((n+255)/256, 128+n>>14, 1024) }

func (k cudaKernels) density(out, labels, samples *gpu.Array, m model) {
	values, n := k.device.FromSlice(m.values), samples.Len()/m.d
	defer values.Free()
	launch.MixtureDensity(k.s, cuda.Blocks(n, 256), m.d, buffer(out), buffer(labels), buffer(samples), buffer(values), m.components, n)
}

func (k cudaKernels) moments(samples, weights *gpu.Array, m model, hard bool) []float64 {
	n, flag := weights.Len(), 0
	if hard {
		flag = 1
	}
	values, sums := k.device.FromSlice(m.values), raw.Empty(k.device, gpu.Float64, parts(n), m.components, m.moments())
	defer values.Free()
	defer sums.Free()
	launch.MixtureMoments(k.s, cuda.Grid{X: parts(n), Y: m.components}, m.d, buffer(sums), buffer(samples), buffer(weights), buffer(values), flag, n)
	return sums.Float64s()
}

func (k cudaKernels) farthest(samples, weights *gpu.Array, m model) []float64 {
	n := weights.Len()
	values, best := k.device.FromSlice(m.values), raw.Empty(k.device, gpu.Float64, parts(n), 2+m.d)
	defer values.Free()
	defer best.Free()
	launch.MixtureFarthest(k.s, cuda.Grid{X: parts(n), Y: 1}, m.d, buffer(best), buffer(samples), buffer(weights), buffer(values), m.components, n)
	return best.Float64s()
}
