package ultrasound

import (
	"github.com/gopherscope/gopherscope/gpu"
	"github.com/gopherscope/gopherscope/internal/numeric"
	"github.com/gopherscope/gopherscope/internal/parallel"
	"github.com/gopherscope/gopherscope/stdlib/internal/format/dense"
	"github.com/gopherscope/gopherscope/stdlib/internal/raw"
	"github.com/gopherscope/gopherscope/stdlib/internal/simd"
)

func (k cpuKernels) baseband(data *gpu.Array, group int) *gpu.Array {
	n := data.Shape()
	out := raw.Empty(gpu.CPU(), gpu.Float32, numeric.CeilDiv(n[2], group)*n[3]*n[1], n[0], 2, group)
	switch {
	case dense.IsComplex(data.DType()):
		single := data.As(gpu.Complex64)
		defer single.Free()
		eachTrace(out, raw.Slice[complex64](single), n, func() func([]float32, func(int) []complex64) {
			return func(dst []float32, row func(int) []complex64) {
				clear(dst)
				for i := range n[0] {
					for f, values := 0, row(i); f*n[3] < len(values); f++ {
						dst[2*i*group+f], dst[(2*i+1)*group+f] = real(values[f*n[3]]), imag(values[f*n[3]])
					}
				}
			}
		})
	case data.DType() == gpu.Int16:
		demodulate(k.Setup, out, raw.Slice[int16](data), n)
	default:
		single := data.As(gpu.Float32)
		defer single.Free()
		demodulate(k.Setup, out, raw.Slice[float32](single), n)
	}
	return out
}

// eachTrace has each trace of out filled from data of the shape n. row gives a sample's values from the first frame of the
// trace's group to its last, with those of the other waves between. A goroutine calls newWorker once.
func eachTrace[T any](out *gpu.Array, data []T, n []int, newWorker func() func(dst []float32, row func(sample int) []T)) {
	traces, group, all := out.Shape()[0], out.Shape()[3], raw.Slice[float32](out)
	size, workers := len(all)/traces, make([]func([]float32, func(int) []T), parallel.Workers())
	// Traces are taken in the order of the data, since neighbours there share cache lines.
	parallel.ForWorker(traces, 8, func(worker, lo, hi int) {
		if workers[worker] == nil {
			workers[worker] = newWorker()
		}
		for i := lo; i < hi; i++ {
			perElement := traces / n[1]
			element, first, wave := i/perElement, i%perElement/n[3]*group, i%n[3]
			start, length := (element*n[2]+first)*n[3]+wave, (min(group, n[2]-first)-1)*n[3]+1
			workers[worker](all[(i%perElement*n[1]+element)*size:][:size], func(sample int) []T { return data[start+sample*n[1]*n[2]*n[3]:][:length] })
		}
	})
}

// demodulate is [Setup.baseband] in one pass over the data.
func demodulate[T int16 | float32](s Setup, out *gpu.Array, data []T, n []int) {
	group, waves, mixer, taps := out.Shape()[3], n[3], s.mixer(n[0]), s.lowPass()
	weights := numeric.Tabulate(len(taps), func(k int) float32 { return float32(taps[k]) })
	offsets := numeric.Tabulate(len(taps), func(k int) int { return 2 * group * k })
	eachTrace(out, data, n, func() func([]float32, func(int) []T) {
		padded := make([]float32, (n[0]+len(taps)-1)*2*group)
		mixed := padded[len(taps)/2*2*group:][:n[0]*2*group]
		return func(dst []float32, row func(int) []T) {
			var sums [largeGroup]float64
			var means [largeGroup]float32
			clear(mixed)
			for i := range n[0] {
				own := mixed[2*i*group:][:group]
				for f, values := 0, row(i); f*waves < len(values); f++ {
					own[f] = float32(values[f*waves])
					sums[f] += float64(own[f])
				}
			}
			for f, sum := range sums {
				means[f] = float32(sum / float64(n[0]))
			}
			for i := range n[0] {
				re, im, cos, sin := mixed[2*i*group:][:group], mixed[(2*i+1)*group:][:group], mixer[2*i], mixer[2*i+1]
				for f, mean := range means[:group] {
					re[f], im[f] = (re[f]-mean)*cos, (re[f]-mean)*sin
				}
			}
			simd.WeightedSum(dst, padded, offsets, weights)
		}
	})
}
