package ndimage

import (
	"math"

	"github.com/gopherscope/gopherscope/compiler/ir"
	"github.com/gopherscope/gopherscope/gpu"
	"github.com/gopherscope/gopherscope/internal/parallel"
	"github.com/gopherscope/gopherscope/stdlib/internal/raw"
	"github.com/gopherscope/gopherscope/stdlib/internal/simd"
)

// axisTaps are the samples along one axis that a position draws on, and their weights, none of which is 0.
type axisTaps[T float] struct {
	count  int
	index  [4]int
	weight [4]T
}

func (a *axisTaps[T]) set(position float64, n, taps int) {
	if n == 1 {
		a.count, a.index[0], a.weight[0] = 1, 0, 1
		return
	}
	if taps == 1 {
		position += 0.5
	}
	base := math.Floor(position)
	t := T(position - base)
	s := 1 - t
	weights := [4]T{1}
	switch taps {
	case 2:
		weights = [4]T{s, t}
	case 4:
		weights = [4]T{s * s * s / 6, (4 - 3*t*t*(1+s)) / 6, (4 - 3*s*s*(1+t)) / 6, t * t * t / 6}
	}
	a.count = 0
	for k, w := range weights[:taps] {
		if w != 0 {
			a.index[a.count], a.weight[a.count] = ir.Mirror.Inside(int(base)+k-taps/4, n), w
			a.count++
		}
	}
}

func interpolate[T float](in []T, n [3]int, z, y, x *axisTaps[T]) (sum T) {
	for a := range z.count {
		for b := range y.count {
			row, w := in[(z.index[a]*n[1]+y.index[b])*n[2]:], z.weight[a]*y.weight[b]
			for c := range x.count {
				sum += w * x.weight[c] * row[x.index[c]]
			}
		}
	}
	return sum
}

func (cpuKernels) sample(out, in *gpu.Array, n [3]int, p places, taps int) {
	if in.DType() == gpu.Float32 {
		resample(raw.Slice[float32](out), raw.Slice[float32](in), n, p, taps)
	} else {
		resample(raw.Slice[float64](out), raw.Slice[float64](in), n, p, taps)
	}
}

func (cpuKernels) resize(out, in *gpu.Array, n [3]int, l lattice, taps int) {
	if in.DType() == gpu.Float32 {
		resize(raw.Slice[float32](out), raw.Slice[float32](in), n, l, taps)
	} else {
		resize(raw.Slice[float64](out), raw.Slice[float64](in), n, l, taps)
	}
}

// resize blends the rows that a row of the result draws on, and then interpolates along the blend.
func resize[T float](out, in []T, n [3]int, l lattice, taps int) {
	var axes [3][]axisTaps[T]
	for a := range axes {
		axes[a] = make([]axisTaps[T], l.shape[a])
		for i := range axes[a] {
			p := float64((float64(i)+l.shift)*l.step[a]) - l.shift
			if l.replicate {
				p = min(max(p, 0), float64(n[a]-1))
			}
			axes[a][i].set(p, n[a], taps)
		}
	}
	height, width := l.shape[1], l.shape[2]
	parallel.For(l.shape[0]*height, taskElements/2/width, func(lo, hi int) {
		blend, offsets, weights := make([]T, n[2]), make([]int, 0, 16), make([]T, 0, 16)
		for row := lo; row < hi; row++ {
			z, y := &axes[0][row/height], &axes[1][row%height]
			offsets, weights = offsets[:0], weights[:0]
			for k := range z.count * y.count {
				a, b := k/y.count, k%y.count
				offsets, weights = append(offsets, (z.index[a]*n[1]+y.index[b])*n[2]), append(weights, z.weight[a]*y.weight[b])
			}
			simd.WeightedSum(blend, in, offsets, weights)
			for i, dst := 0, out[row*width:][:len(axes[2])]; i < len(dst); i++ {
				x := &axes[2][i]
				sum := x.weight[0] * blend[x.index[0]]
				for c := 1; c < x.count; c++ {
					sum += x.weight[c&3] * blend[x.index[c&3]]
				}
				dst[i] = sum
			}
		}
	})
}

func resample[T float](out, in []T, n [3]int, p places, taps int) {
	var positions [3][]float64
	if p.positions != nil {
		all := raw.Slice[float64](p.positions)
		for a := 2; len(all) > 0; a, all = a-1, all[:len(all)-len(out)] {
			positions[a] = all[len(all)-len(out):]
		}
	}
	slack, last := slack(n), [3]float64{float64(n[0] - 1), float64(n[1] - 1), float64(n[2] - 1)}
	parallel.For(len(out), taskElements/8, func(lo, hi int) {
		var axes [3]axisTaps[T]
		before, grid := [3]float64{math.NaN(), math.NaN(), math.NaN()}, ir.Grid{N: p.shape}
		z, y, x := grid.Position(lo)
		for i := lo; i < hi; i++ {
			var at [3]float64
			within := true
			for a := range at {
				if m := p.affine[4*a:][:4]; positions[a] == nil {
					at[a] = m[0]*float64(z) + m[1]*float64(y) + m[2]*float64(x) + m[3]
				} else {
					at[a] = positions[a][i]
				}
				if !(at[a] >= 0 && at[a] <= last[a]) {
					within = within && at[a] >= -slack && at[a] <= last[a]+slack
					at[a] = min(max(at[a], 0), last[a])
				}
			}
			if z, y, x = grid.Advance(z, y, x); !within {
				out[i] = 0
				continue
			}
			for a, position := range at {
				if position != before[a] {
					axes[a].set(position, n[a], taps)
					before[a] = position
				}
			}
			out[i] = interpolate(in, n, &axes[0], &axes[1], &axes[2])
		}
	})
}
