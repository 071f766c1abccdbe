package ndimage

import (
	"unsafe"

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

func correlate[T float](out, in, weights []T, border Border, l lines) {
	eachStrip(in, len(weights), len(weights)/2, border, l, func() func(strip[T]) {
		var offsets []int
		return func(s strip[T]) {
			offsets = multiples(offsets, len(weights), s.width)
			s.write(out, func(dst, src []T) { simd.WeightedSum(dst, src, offsets, weights) })
		}
	})
}

// multiples returns the first n multiples of step from 0, in the memory of list.
func multiples(list []int, n, step int) []int {
	list = list[:0]
	for k := range n {
		list = append(list, k*step)
	}
	return list
}

// A strip is a copy of some rows of neighbouring lines, with their border, in which all taps are plain offsets.
// The copy also keeps rows that lie a power of two apart from evicting each other from the cache.
type strip[T any] struct {
	padded        []T
	rows, width   int
	start, stride int // of the rows in the array
}

// write has fill make the strip's part of out, from what lies at the start of each window.
func (s strip[T]) write(out []T, fill func(dst, src []T)) {
	if s.width == s.stride {
		fill(out[s.start:][:s.rows*s.width], s.padded)
		return
	}
	for i := range s.rows {
		fill(out[s.start+i*s.stride:][:s.width], s.padded[i*s.width:])
	}
}

// eachStrip covers an array with strips for a window that starts so far before each place. A goroutine calls
// newWorker once, and gives its strips to the result.
func eachStrip[T any](in []T, taps, before int, border Border, l lines, newWorker func() func(strip[T])) {
	const widestBytes = 512 + 64
	widest := widestBytes / int(unsafe.Sizeof(in[0]))
	strips := (l.inner + widest - 1) / widest
	width := (l.inner + strips - 1) / strips
	length := min(l.n, max(4*taps, taskElements/width))
	runs := (l.n + length - 1) / length
	scratch, bodies := make([][]T, parallel.Workers()), make([]func(strip[T]), parallel.Workers())
	parallel.ForWorker(l.outer*runs*strips, taskElements/(length*width), func(worker, lo, hi int) {
		if scratch[worker] == nil {
			scratch[worker], bodies[worker] = make([]T, (length+taps-1)*width), newWorker()
		}
		for task := lo; task < hi; task++ {
			column, first := task%strips*width, task/strips%runs*length
			w, n, base := min(width, l.inner-column), min(length, l.n-first), task/strips/runs*l.n*l.inner+column
			if w <= 0 {
				continue
			}
			padded := scratch[worker][:(n+taps-1)*w]
			for k := 0; k < n+taps-1; k++ {
				switch i := ir.Border(border).Inside(first+k-before, l.n); {
				case i < 0:
					clear(padded[k*w:][:w])
				case strips == 1 && i == first+k-before:
					k += copy(padded[k*w:], in[base+i*w:base+l.n*w])/w - 1
				case w == 1:
					padded[k] = in[base+i*l.inner]
				default:
					copy(padded[k*w:][:w], in[base+i*l.inner:])
				}
			}
			bodies[worker](strip[T]{padded, n, w, base + first*l.inner, l.inner})
		}
	})
}

func (cpuKernels) windowSum(out, in *gpu.Array, w window, weights []float64) {
	if in.DType() == gpu.Float32 {
		windowSum[float32](out, in, w, weights)
	} else {
		windowSum[float64](out, in, w, weights)
	}
}

func windowSum[T float](out, in *gpu.Array, w window, weights []float64) {
	rounded := raw.Slice[T](raw.Wrap(weights).As(in.DType()))
	eachSpan(out, in, w, func(_ int, dst, src []T) { simd.WeightedSum(dst, src, w.offsets, rounded) })
}
