package ndimage

import (
	"math"

	"github.com/gopherscope/gopherscope/gpu"
	"github.com/gopherscope/gopherscope/internal/numeric"
	"github.com/gopherscope/gopherscope/internal/parallel"
	"github.com/gopherscope/gopherscope/stdlib/internal/raw"
)

// nearestAlong copies a few neighbouring lines at a time, so that it uses all of each line of the cache. The indices may be
// nil, and out may be in.
func (cpuKernels) nearestAlong(outArray, whichArray, inArray *gpu.Array, spacing float64, l lines) {
	const widest = 32
	var which []int32
	if whichArray != nil {
		which = raw.Slice[int32](whichArray)
	}
	out, in := raw.Slice[float64](outArray), raw.Slice[float64](inArray)
	width, strips, pitch := min(widest, l.inner), numeric.CeilDiv(l.inner, widest), l.n+8
	parallel.For(l.outer*strips, 8*taskElements/(l.n*width), func(lo, hi int) {
		heights, found, hull := make([]float64, width*pitch), make([]int32, width*pitch), make([]parabola, l.n)
		for task := lo; task < hi; task++ {
			column := task % strips * widest
			w, base := min(width, l.inner-column), task/strips*l.n*l.inner+column
			transpose(heights, pitch, in[base:], l.inner, l.n, w)
			for c := range w {
				lowerEnvelope(heights[c*pitch:][:l.n], found[c*pitch:][:l.n], hull, spacing)
			}
			if transpose(out[base:], l.inner, heights, pitch, w, l.n); which != nil {
				transpose(which[base:], l.inner, found, pitch, w, l.n)
			}
		}
	})
}

// transpose copies the rows of src to the columns of dst, four at a time. Each has the given step from one row to the next.
func transpose[T any](dst []T, dstStep int, src []T, srcStep, rows, columns int) {
	if columns == 1 && srcStep == 1 || rows == 1 && dstStep == 1 {
		copy(dst, src[:rows*columns])
		return
	}
	i := 0
	for ; i+4 <= rows; i += 4 {
		a, b, c, d := src[i*srcStep:][:columns], src[(i+1)*srcStep:][:columns], src[(i+2)*srcStep:][:columns], src[(i+3)*srcStep:][:columns]
		for j := range a {
			to := dst[j*dstStep+i:][:4]
			to[0], to[1], to[2], to[3] = a[j], b[j], c[j], d[j]
		}
	}
	for ; i < rows; i++ {
		for j, v := range src[i*srcStep:][:columns] {
			dst[j*dstStep+i] = v
		}
	}
}

// A parabola has its vertex at a place and a height, and is the lowest from some place on.
type parabola struct{ at, height, from float64 }

// lowerEnvelope replaces each height by the least of heights[j] + (spacing * (i - j))², and gives that j, as in
// Felzenszwalb and Huttenlocher, Distance transforms of sampled functions, 2012.
func lowerEnvelope(heights []float64, found []int32, hull []parabola, spacing float64) {
	top, scale := -1, 1/(spacing*spacing)
	for j, height := range heights {
		// Within a run of zeros, each is its own nearest and no other's.
		if height > math.MaxFloat64 || height == 0 && j > 0 && j+1 < len(heights) && heights[j-1] == 0 && heights[j+1] == 0 {
			continue
		}
		p := parabola{float64(j), height, math.Inf(-1)}
		for ; top >= 0; top-- {
			q := &hull[top]
			if cross := ((height-q.height)*scale/(p.at-q.at) + p.at + q.at) / 2; cross > q.from {
				p.from = cross
				break
			}
		}
		top++
		hull[top] = p
	}
	k := 0
	for i, height := range heights {
		switch {
		case top < 0:
			found[i] = -1
		case height == 0:
			found[i] = int32(i)
		default:
			for k < top && hull[k+1].from < float64(i) {
				k++
			}
			step := spacing * (float64(i) - hull[k].at)
			heights[i], found[i] = hull[k].height+step*step, int32(hull[k].at)
		}
	}
}
