package ndimage

import (
	"github.com/gopherscope/gopherscope/compiler/ir"
	"github.com/gopherscope/gopherscope/gpu"
	"github.com/gopherscope/gopherscope/internal/parallel"
	"github.com/gopherscope/gopherscope/stdlib/internal/raw"
	"github.com/gopherscope/gopherscope/stdlib/internal/simd"
)

type cpuKernels struct{}

// taskElements is what one goroutine takes at a time.
const taskElements = 1 << 15

type float interface{ float32 | float64 }

func (cpuKernels) correlate(out, in *gpu.Array, weights []float64, border Border, l lines) {
	w := raw.Wrap(weights).As(in.DType())
	if in.DType() == gpu.Float32 {
		correlate(raw.Slice[float32](out), raw.Slice[float32](in), raw.Slice[float32](w), border, l)
	} else {
		correlate(raw.Slice[float64](out), raw.Slice[float64](in), raw.Slice[float64](w), border, l)
	}
}

// correlate copies a piece of the input with its border into scratch, where all taps are plain offsets.
// The copy also keeps rows that lie a power of two apart from evicting each other from the cache.
func correlate[T float](out, in, weights []T, border Border, l lines) {
	const widest = 128 + 16
	taps := len(weights)
	strips := (l.inner + widest - 1) / widest
	width := (l.inner + strips - 1) / strips
	length := min(l.n, max(4*taps, taskElements/width))
	runs := (l.n + length - 1) / length
	scratch := make([][]T, parallel.Workers())
	parallel.ForWorker(l.outer*runs*strips, taskElements/(length*width), func(worker, lo, hi int) {
		if scratch[worker] == nil {
			scratch[worker] = make([]T, (length+taps-1)*width)
		}
		offsets := make([]int, taps)
		for task := lo; task < hi; task++ {
			column, first := task%strips*width, task/strips%runs*length
			w, n, base := min(width, l.inner-column), min(length, l.n-first), task/strips/runs*l.n*l.inner+column
			if w <= 0 {
				continue
			}
			padded := scratch[worker][:(n+taps-1)*w]
			for k := 0; k < n+taps-1; k++ {
				switch i := ir.Border(border).Inside(first+k-taps/2, l.n); {
				case i < 0:
					clear(padded[k*w:][:w])
				case strips == 1 && i == first+k-taps/2:
					k += copy(padded[k*w:], in[base+i*w:base+l.n*w])/w - 1
				default:
					copy(padded[k*w:][:w], in[base+i*l.inner:])
				}
			}
			for k := range offsets {
				offsets[k] = k * w
			}
			if strips == 1 {
				simd.WeightedSum(out[base+first*w:][:n*w], padded, offsets, weights)
				continue
			}
			for i := range n {
				simd.WeightedSum(out[base+(first+i)*l.inner:][:w], padded[i*w:], offsets, weights)
			}
		}
	})
}
