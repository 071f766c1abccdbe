package arfi

import (
	"math"

	"github.com/gopherscope/gopherscope/gpu"
	"github.com/gopherscope/gopherscope/internal/numeric"
	"github.com/gopherscope/gopherscope/internal/parallel"
	"github.com/gopherscope/gopherscope/stdlib/arfi/internal/loops"
	"github.com/gopherscope/gopherscope/stdlib/internal/format/dense"
	"github.com/gopherscope/gopherscope/stdlib/internal/hilbert"
	"github.com/gopherscope/gopherscope/stdlib/internal/raw"
	"github.com/gopherscope/gopherscope/stdlib/internal/simd"
)

type cpuKernels[T float32 | float64] struct{ t gpu.DType }

func converted[T float32 | float64](values []float64) []T {
	return numeric.Tabulate(len(values), func(i int) T { return T(values[i]) })
}

func (cpuKernels[T]) track(shifts, coefficients, signal *gpu.Array, w windows) {
	var h *hilbert.Plan[T]
	if !dense.IsComplex(signal.DType()) {
		if h = hilbert.NewPlan[T](length(signal, -1)); h == nil {
			signal = Analytic(signal)
			defer signal.Free()
		}
	}
	const longestRun = 127 // pairs of frames; each run analyses one frame again
	perLine := length(signal, -2) - 1
	runs := (perLine + longestRun - 1) / longestRun
	moved, alike, trackers := raw.Slice[T](shifts), raw.Slice[T](coefficients), make([]*tracker[T], parallel.Workers())
	parallel.ForWorker(shifts.Len()/w.count/perLine*runs, 1, func(worker, item, _ int) {
		if trackers[worker] == nil {
			trackers[worker] = newTracker(signal, h, w)
		}
		t, line, skipped := trackers[worker], item/runs, item%runs*longestRun
		first := line*(perLine+1) + skipped
		t.Each(first, first+min(longestRun, perLine-skipped)+1, func(frame int, a, b simd.Split[T]) {
			if at := (frame - 1 - line) * w.count; frame > first {
				t.pair(moved[at:][:w.count], alike[at:][:w.count], a, b)
			}
		})
	})
}

// A tracker is one worker's scratch. Windows share the sums over blocks, the longest runs of samples that tile them all.
type tracker[T float32 | float64] struct {
	windows
	*hilbert.Reader[T]
	block, width             int // width is the number of lags tried, rounded up to a whole group
	sums, scores, weights, e []T
	running                  []float64
}

func newTracker[T float32 | float64](signal *gpu.Array, h *hilbert.Plan[T], w windows) *tracker[T] {
	span := (w.count-1)*w.hop + w.length
	t := &tracker[T]{windows: w, Reader: hilbert.NewReader(signal, h, w.first-w.lags, span+2*w.lags, loops.LagGroup), block: w.hop}
	if w.estimator != Correlation {
		return t
	}
	for rest := w.length; rest > 0; {
		t.block, rest = rest, t.block%rest
	}
	t.width = (2*w.lags - 1 + loops.LagGroup - 1) / loops.LagGroup * loops.LagGroup
	t.sums, t.scores = make([]T, span/t.block*t.width), make([]T, t.width)
	starts := (w.count-1)*w.hop + t.width
	t.weights, t.e, t.running = make([]T, starts), make([]T, starts), make([]float64, starts+w.length)
	return t
}

// pair tracks all windows. The frames begin one reach of the lags before the first window.
func (t *tracker[T]) pair(shifts, coefficients []T, a, b simd.Split[T]) {
	if a = a.From(t.lags); t.estimator == Correlation {
		loops.LagSums(t.sums, a, b.From(1), t.block, t.width)
		t.weigh(b.From(1))
	}
	for i := range shifts {
		start, lag := i*t.hop, 0
		if t.estimator == Correlation {
			loops.ScaledSum(t.scores, t.sums[start/t.block*t.width:], t.weights[start:], t.width, t.length/t.block)
			lag = loops.Peak(t.scores[:2*t.lags-1]) + 1 - t.lags
		}
		m := loops.LagProducts(a.From(start), b.From(start+t.lags+lag-1), t.length)
		scale := 1 / (math.Sqrt(float64(m[6])) * math.Sqrt(float64(m[7])))
		unit := func(k int) complex128 { return complex(scale*float64(m[2*k]), scale*float64(m[2*k+1])) }
		at, slope := unit(1), t.carrier
		angle := phase(at)
		switch t.estimator {
		case Correlation:
			up, down := phase(unit(2)*conj(at)), phase(at*conj(unit(0)))
			slope = (up + down) / 2
			slope += (up - down) / 2 * max(-1, min(1, -angle/slope))
		case Loupas:
			turn := t.turn(a.From(start)) + t.turn(b.From(start+t.lags))
			slope += math.Remainder(phase(turn)-slope, 2*math.Pi)
		}
		shifts[i], coefficients[i] = T(math.NaN()), 0
		if size := math.Sqrt(real(at * conj(at))); slope > 0 && size > 0 {
			shifts[i], coefficients[i] = T(float64(lag)-angle/slope), T(size)
		}
	}
}

// weigh finds one over the root of the energy of a window at each sample.
func (t *tracker[T]) weigh(b simd.Split[T]) {
	sum, running := 0.0, t.running[1:]
	re, im := b.Re[:len(running)], b.Im[:len(running)]
	for i := range running {
		if power := re[i]*re[i] + im[i]*im[i]; isFinite(float64(power)) { // a NaN must spoil only its own windows
			sum += float64(power)
		}
		running[i] = sum
	}
	before, after := t.running[:len(t.e)], t.running[t.length:][:len(t.e)]
	for i := range t.e {
		t.e[i] = T(after[i] - before[i])
	}
	loops.InverseRoots(t.weights, t.e)
}

// turn returns a window's correlation with itself one sample later.
func (t *tracker[T]) turn(z simd.Split[T]) complex128 {
	m := loops.LagProducts(z, z, t.length-1)
	return complex(float64(m[2]), float64(m[3]))
}

func conj(z complex128) complex128 { return complex(real(z), -imag(z)) }

func phase(z complex128) float64 { return math.Atan2(imag(z), real(z)) }
