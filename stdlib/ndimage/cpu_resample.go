package ndimage

import (
	"math"
	"slices"
	"unsafe"

	"github.com/gopherscope/gopherscope/compiler/ir"
	"github.com/gopherscope/gopherscope/internal/numeric"
	"github.com/gopherscope/gopherscope/internal/parallel"
	"github.com/gopherscope/gopherscope/stdlib/internal/raw"
	"github.com/gopherscope/gopherscope/stdlib/internal/simd"
	"github.com/gopherscope/gopherscope/stdlib/ndimage/internal/avx2"
)

// A linearAxis gives the positions of a run of places along one axis: scale * values[i] + before + shift + after, in that order.
type linearAxis struct {
	values                      *float64
	before, scale, shift, after float64
	last, stride                float64 // of the input
}

const longestRun = 512

// A linearRun is what one vector loop hands the next.
type linearRun struct {
	index, known [longestRun]int32
	fractions    [3][longestRun]float32
}

// A sampler interpolates runs of places that lie in one row of the result.
type sampler[T float] struct {
	in     []T
	n      [3]int
	taps   int
	slack  float64
	axes   [3]linearAxis
	values [3][]float64
	run    linearRun

	// The taps along each axis are kept while the position stays.
	kept   [3]axisTaps[T]
	keptAt [3]float64
}

func resample[T float](out, in []T, n [3]int, p places, taps int) {
	var positions [3][]float64
	if p.positions != nil {
		all := raw.Slice[float64](p.positions)
		for a := 2; len(all) > 0; a, all = a-1, all[:len(all)-len(out)] {
			positions[a] = all[len(all)-len(out):]
		}
	}
	var columns []float64
	if p.positions == nil {
		columns = numeric.Tabulate(p.shape[2], func(x int) float64 { return float64(x) })
	}
	parallel.For(len(out), taskElements/4, func(lo, hi int) {
		s, grid := sampler[T]{in: in, n: n, taps: taps, slack: slack(n), keptAt: [3]float64{-1, -1, -1}}, ir.Grid{N: p.shape}
		for lo < hi {
			z, y, x := grid.Position(lo)
			run := out[lo:min(hi, lo+p.shape[2]-x, lo+longestRun)]
			for a, stride := range [3]int{n[1] * n[2], n[2], 1} {
				m := p.affine[4*a:][:4]
				s.axes[a] = linearAxis{nil, simd.Mul(m[0], float64(z)), m[2], m[3], simd.Mul(m[1], float64(y)), float64(n[a] - 1), float64(stride)}
				if positions[a] != nil {
					s.values[a], s.axes[a].scale = positions[a][lo:], 1
				} else if columns != nil {
					s.values[a] = columns[x:]
				}
			}
			s.fill(run)
			lo += len(run)
		}
	})
}

func (s *sampler[T]) fill(out []T) {
	started, doubts := s.fillInterior(out)
	if started && !doubts {
		return
	}
	for i, v := range out {
		if !started || math.IsNaN(float64(v)) {
			out[i] = s.at(i)
		}
	}
}

// fillInterior does, if it can, what is linear and clear of the border. It reports whether it has left NaN for any other places.
func (s *sampler[T]) fillInterior(out []T) (started, doubts bool) {
	first := 0
	if s.values[0] == nil || s.n[0] == 1 && s.axes[0] == (linearAxis{stride: s.axes[0].stride}) {
		first = 1
	}
	dst, single := any(&out[0]).(*float32)
	if !simd.UseAVX2 || !single || s.taps != 2 || len(out) < simd.Lanes || len(s.in) > math.MaxInt32 || slices.Contains(s.n[first:], 1) {
		return false, true
	}
	axes := s.axes
	for a := first; a < 3; a++ {
		axes[a].values = &s.values[a][:len(out)][0]
	}
	src, run, list := any(&s.in[0]).(*float32), (*byte)(unsafe.Pointer(&s.run)), (*byte)(unsafe.Pointer(&axes[first]))
	if first == 0 {
		avx2.Locate3(run, list, 2*s.slack, len(out))
		return true, avx2.Blend3(dst, src, run, s.n[1]*s.n[2], s.n[2], len(out)) != 0
	}
	avx2.Locate2(run, list, 2*s.slack, len(out))
	return true, avx2.Blend2(dst, src, run, 0, s.n[2], len(out)) != 0
}

// at returns the value at a place of the run.
func (s *sampler[T]) at(i int) T {
	var at [3]float64
	for a, values := range &s.values {
		if values == nil {
			continue
		}
		axis := &s.axes[a]
		if at[a] = simd.Mul(axis.scale, values[i]) + axis.before + axis.shift + axis.after; !(at[a] >= 0 && at[a] <= axis.last) {
			if !(at[a] >= -s.slack && at[a] <= axis.last+s.slack) {
				return 0
			}
			at[a] = min(max(at[a], 0), axis.last)
		}
	}
	if v := interior(s.in, &s.n, &at, s.taps); !math.IsNaN(float64(v)) {
		return v
	}
	for a, position := range at {
		if position != s.keptAt[a] {
			s.kept[a].set(position, s.n[a], s.taps)
			s.keptAt[a] = position
		}
	}
	return interpolate(s.in, s.n, &s.kept[0], &s.kept[1], &s.kept[2])
}
