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
	weights := [4]T{1}
	switch taps {
	case 2:
		weights = [4]T{1 - t, t}
	case 4:
		weights[0], weights[1], weights[2], weights[3] = splineWeights(t)
	}
	a.count = 0
	for k, w := range weights[:taps] {
		if w != 0 {
			a.index[a.count], a.weight[a.count] = ir.Mirror.Inside(int(base)+k-taps/4, n), w
			a.count++
		}
	}
}

func splineWeights[T float](t T) (_, _, _, _ T) {
	s := 1 - t
	return s * s * s / 6, (4 - 3*t*t*(1+s)) / 6, (4 - 3*s*s*(1+t)) / 6, t * t * t / 6
}

// interior interpolates where no border is drawn on. It gives NaN elsewhere, and may where a weight of 0 meets a value
// that is not finite.
func interior[T float](in []T, n *[3]int, at *[3]float64, taps int) T {
	z, y, x := int(at[0]), int(at[1]), int(at[2])
	tz, ty, tx := T(at[0]-float64(z)), T(at[1]-float64(y)), T(at[2]-float64(x))
	before, width, area := taps/4, n[2], n[1]*n[2]
	if taps == 1 || min(y, x) < before || y+taps/2 >= n[1] || x+taps/2 >= width || n[0] > 1 && (z < before || z+taps/2 >= n[0]) {
		return T(math.NaN())
	}
	i := z*area + (y-before)*width + x - before
	if taps == 2 {
		plane := func(p []T) T { return (1-ty)*((1-tx)*p[0]+tx*p[1]) + ty*((1-tx)*p[width]+tx*p[width+1]) }
		if tz == 0 {
			return plane(in[i:])
		}
		return (1-tz)*plane(in[i:]) + tz*plane(in[i+area:])
	}
	x0, x1, x2, x3 := splineWeights(tx)
	y0, y1, y2, y3 := splineWeights(ty)
	plane := func(p []T) T {
		row := func(r []T) T { return x3*r[3] + x2*r[2] + x1*r[1] + x0*r[0] }
		return y0*row(p) + y1*row(p[width:]) + y2*row(p[2*width:]) + y3*row(p[3*width:])
	}
	if n[0] == 1 {
		return plane(in[i:])
	}
	z0, z1, z2, z3 := splineWeights(tz)
	return z0*plane(in[i-area:]) + z1*plane(in[i:]) + z2*plane(in[i+area:]) + z3*plane(in[i+2*area:])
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
