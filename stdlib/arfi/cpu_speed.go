package arfi

import (
	"math"
	"slices"

	"github.com/gopherscope/gopherscope/gpu"
	"github.com/gopherscope/gopherscope/internal/numeric"
	"github.com/gopherscope/gopherscope/internal/parallel"
	"github.com/gopherscope/gopherscope/stdlib/arfi/internal/loops"
	"github.com/gopherscope/gopherscope/stdlib/internal/raw"
	"github.com/gopherscope/gopherscope/stdlib/internal/simd"
)

const tracesPerTask = 32

// bends sets the right-hand side of a natural spline's system.
func bends[T float32 | float64](dst, y []T) {
	dst[0], dst[len(y)-1] = 0, 0
	for i := 1; i < len(y)-1; i++ {
		dst[i] = 6 * (y[i-1] - 2*y[i] + y[i+1])
	}
}

func (cpuKernels[T]) reduce(curvatures, traces *gpu.Array, factors []float64) bool {
	n, all, y, m := length(traces, -1), converted[T](factors), raw.Slice[T](traces), raw.Slice[T](curvatures)
	parallel.For(len(y)/n, tracesPerTask, func(lo, hi int) {
		now, next := make([]T, n), make([]T, n)
		for trace := lo; trace < hi; trace++ {
			bends(now, y[trace*n:][:n])
			f := all
			for stride := 1; len(f) > n; stride, f = 2*stride, f[2*n:] {
				for i := range next {
					next[i] = now[i] + f[i]*now[max(i-stride, 0)] + f[n+i]*now[min(i+stride, n-1)]
				}
				now, next = next, now
			}
			for i, r := range now {
				m[trace*n+i] = r * f[i]
			}
		}
	})
	return true
}

func (cpuKernels[T]) eliminate(curvatures, traces *gpu.Array, factors []float64) {
	n, f, y := length(traces, -1), converted[T](factors), raw.Slice[T](traces)
	parallel.For(len(y)/n, tracesPerTask, func(lo, hi int) {
		for trace := lo; trace < hi; trace++ {
			m := raw.Slice[T](curvatures)[trace*n:][:n]
			bends(m, y[trace*n:][:n])
			for i := 1; i < n-1; i++ {
				m[i] = (m[i] - m[i-1]) * f[i]
			}
			for i := n - 2; i > 0; i-- {
				m[i] -= f[i] * m[i+1]
			}
		}
	})
}

func (cpuKernels[T]) interpolate(fine, traces, curvatures *gpu.Array, factor int) {
	n, points := length(traces, -1), length(fine, -1)
	weights := numeric.Tabulate(factor, func(j int) [4]T {
		t := float64(j) / float64(factor)
		s := 1 - t
		return [4]T{T(s), T(t), T((s*s*s - s) / 6), T((t*t*t - t) / 6)}
	})
	parallel.For(traces.Len()/n, tracesPerTask, func(lo, hi int) {
		for trace := lo; trace < hi; trace++ {
			y, m, out := raw.Slice[T](traces)[trace*n:][:n], raw.Slice[T](curvatures)[trace*n:][:n], raw.Slice[T](fine)[trace*points:][:points]
			for i := range n - 1 {
				for j, w := range weights {
					out[i*factor+j] = w[0]*y[i] + w[1]*y[i+1] + (w[2]*m[i] + w[3]*m[i+1])
				}
			}
			out[points-1] = y[n-1]
		}
	})
}

func (cpuKernels[T]) radon(speeds, traces *gpu.Array, p paths) {
	gaps, all, out := p.lines-1, raw.Slice[T](traces), raw.Slice[T](speeds)
	parallel.For(p.boxes, 1, func(box, _ int) {
		y := all[box*p.lines*p.points:][:p.lines*p.points]
		if out[box] = T(math.NaN()); slices.ContainsFunc(y, func(x T) bool { return !isFinite(float64(x)) }) {
			return
		}
		sums, best := make([]T, p.points), make([]T, p.delays)
		var offsets []int
		var weights []T
		for i := range best {
			delay := p.shortest + i
			offsets, weights = offsets[:0], weights[:0]
			for line := range p.lines {
				at, rest := line*p.points+line*delay/gaps, line*delay%gaps
				if offsets, weights = append(offsets, at), append(weights, T(gaps-rest)/T(gaps)); rest > 0 {
					offsets, weights = append(offsets, at+1), append(weights, T(rest)/T(gaps))
				}
			}
			starts := sums[:p.points-delay]
			simd.WeightedSum(starts, y, offsets, weights)
			best[i] = starts[loops.Peak(starts)]
		}
		if at := loops.Peak(best); at > 0 && at < p.delays-1 {
			before, after := float64(best[at-1]), float64(best[at+1])
			out[box] = T(p.pace / (float64(p.shortest+at) + (before-after)/(2*(before-2*float64(best[at])+after))))
		}
	})
}

func (cpuKernels[T]) likeness(out, traces, speeds *gpu.Array, p paths) {
	gaps, all, c, dst := p.lines-1, raw.Slice[T](traces), raw.Slice[T](speeds), raw.Slice[T](out)
	parallel.For(len(dst), tracesPerTask, func(lo, hi int) {
		for item := lo; item < hi; item++ {
			box, line := all[item/gaps*p.lines*p.points:], 1+item%gaps
			dst[item] = 0
			if delay := math.RoundToEven(p.pace / float64(c[item/gaps]) * float64(line) / float64(gaps)); delay >= 0 && delay < float64(p.points) {
				dst[item] = T(pearson(box[:p.points-int(delay)], box[line*p.points+int(delay):]))
			}
		}
	})
}

// pearson returns the correlation of a with the start of b, or 0 if there is none.
func pearson[T float32 | float64](a, b []T) float64 {
	var sumX, sumY, xx, yy, xy float64
	for i := range a {
		x, y := float64(a[i])-float64(a[0]), float64(b[i])-float64(b[0])
		sumX, sumY, xx, yy, xy = sumX+x, sumY+y, xx+x*x, yy+y*y, xy+x*y
	}
	n := float64(len(a))
	if r := (n*xy - sumX*sumY) / math.Sqrt((n*xx-sumX*sumX)*(n*yy-sumY*sumY)); isFinite(r) {
		return r
	}
	return 0
}
