// Package plane works on stacks of float32 pictures, of shape (..., rows, columns), whose border pixels repeat.
// A stack has fewer than 2^31 elements.
package plane

import (
	"slices"

	"github.com/gopherscope/gopherscope/cuda"
	"github.com/gopherscope/gopherscope/cuda/launch"
	"github.com/gopherscope/gopherscope/gpu"
	"github.com/gopherscope/gopherscope/internal/parallel"
	"github.com/gopherscope/gopherscope/stdlib/internal/raw"
)

// A Scope holds the temporary arrays of a function, which defers Free.
type Scope []*gpu.Array

// Keep adds a to the scope and returns it.
func (s *Scope) Keep(a *gpu.Array) *gpu.Array {
	*s = append(*s, a)
	return a
}

// KeepAll is Keep for several arrays.
func (s *Scope) KeepAll(arrays []*gpu.Array) []*gpu.Array {
	*s = append(*s, arrays...)
	return arrays
}

// Free frees all that was kept.
func (s *Scope) Free() {
	for _, a := range *s {
		a.Free()
	}
	*s = nil
}

// Share returns the same elements under a handle that is freed apart from a's. It passes nil on.
func Share(a *gpu.Array) *gpu.Array {
	if a == nil {
		return nil
	}
	return a.To(a.Device())
}

// Size returns the number of pictures in a stack, and their rows and columns.
func Size(a *gpu.Array) (planes, h, w int) {
	shape := a.Shape()
	h, w = shape[len(shape)-2], shape[len(shape)-1]
	return a.Len() / (h * w), h, w
}

// Like returns an unwritten stack like a, of pictures of another size.
func Like(a *gpu.Array, h, w int) *gpu.Array {
	return raw.Empty(a.Device(), gpu.Float32, slices.Concat(a.Shape()[:len(a.Shape())-2], []int{h, w})...)
}

// Grid returns the grid of a kernel of 256 threads that takes n items.
func Grid(n int) cuda.Grid { return cuda.Blocks(n, 256) }

// Rows calls body with each of h rows of w pixels, on all cores.
func Rows(h, w int, body func(y int)) {
	const taskPixels = 1 << 12
	parallel.For(h, taskPixels/w, func(lo, hi int) {
		for y := lo; y < hi; y++ {
			body(y)
		}
	})
}

// A Plane is one picture in host memory. It is Plane in cuda/plane.cuh.
type Plane struct {
	Values []float32
	H, W   int
}

// Of returns the pictures of a stack on the CPU.
func Of(a *gpu.Array) []Plane {
	n, h, w := Size(a)
	planes, values := make([]Plane, n), raw.Slice[float32](a)
	for c := range planes {
		planes[c] = Plane{values[c*h*w:][:h*w], h, w}
	}
	return planes
}

// Row returns row y, or the nearest one.
func (p *Plane) Row(y int) []float32 { return p.Values[min(max(y, 0), p.H-1)*p.W:][:p.W] }

// At returns a pixel, or the nearest one.
func (p *Plane) At(y, x int) float32 {
	return p.Values[min(max(y, 0), p.H-1)*p.W+min(max(x, 0), p.W-1)]
}

// Holds reports whether a position lies between the outermost pixels.
func (p *Plane) Holds(y, x float32) bool {
	return y >= 0 && x >= 0 && y <= float32(p.H-1) && x <= float32(p.W-1)
}

// Between returns the two pixels of n that lie round a position, and the share of the second. NaN counts as 0.
func Between(at float32, n int) (first, second int, share float32) {
	if !(at > 0) {
		return 0, 0, 0
	} else if at >= float32(n-1) {
		return n - 1, n - 1, 0
	}
	return int(at), int(at) + 1, at - float32(int(at))
}

// Bilinear returns the value at a position.
func (p *Plane) Bilinear(y, x float32) float32 {
	y0, y1, fy := Between(y, p.H)
	x0, x1, fx := Between(x, p.W)
	a, b := p.Values[y0*p.W+x0], p.Values[y1*p.W+x0]
	a, b = a+fx*(p.Values[y0*p.W+x1]-a), b+fx*(p.Values[y1*p.W+x1]-b)
	return a + fy*(b-a)
}

// Blur returns a, blurred by (1, 4, 6, 4, 1)/16 both ways, at every step-th row and column.
func Blur(a *gpu.Array, step int) *gpu.Array {
	planes, h, w := Size(a)
	outH, outW := (h+step-1)/step, (w+step-1)/step
	out := Like(a, outH, outW)
	if s := raw.Stream(a.Device()); s != nil {
		launch.PlaneBlur(s, Grid(out.Len()), raw.Buffer(out), raw.Buffer(a), planes, h, w, step)
		return out
	}
	in, values := Of(a), raw.Slice[float32](out)
	parallel.For(planes*outH, 1<<14/w, func(lo, hi int) {
		padded := make([]float32, w+4)
		for row := lo; row < hi; row++ {
			p, y, sums := &in[row/outH], row%outH*step, padded[2:][:w]
			r0, r1, r2, r3, r4 := p.Row(y - 2)[:w], p.Row(y - 1)[:w], p.Row(y)[:w], p.Row(y + 1)[:w], p.Row(y + 2)[:w]
			for x := range sums {
				sums[x] = r0[x] + r4[x] + 4*(r1[x]+r3[x]) + 6*r2[x]
			}
			padded[0], padded[1], padded[w+2], padded[w+3] = sums[0], sums[0], sums[w-1], sums[w-1]
			for x, dst := 0, values[row*outW:][:outW]; x < outW; x++ {
				c := padded[x*step:][:5]
				dst[x] = (c[0] + c[4] + 4*(c[1]+c[3]) + 6*c[2]) / 256
			}
		}
	})
	return out
}

// Pyramid returns a and ever smaller copies, so many in all. Sizes round up and stop at 1.
func Pyramid(a *gpu.Array, levels int) []*gpu.Array {
	pyramid := []*gpu.Array{Share(a)}
	for len(pyramid) < levels {
		pyramid = append(pyramid, Blur(pyramid[len(pyramid)-1], 2))
	}
	return pyramid
}

// Up returns a level of a pyramid at the size h by w of one that is so many levels finer.
func Up(a *gpu.Array, levels, h, w int) *gpu.Array {
	step := 1 / float32(int(1)<<levels)
	return sample(a, h, w, step, step, 0)
}

// Resize returns a at another size, over the same box.
func Resize(a *gpu.Array, h, w int) *gpu.Array {
	_, fromH, fromW := Size(a)
	if h == fromH && w == fromW {
		return Share(a)
	}
	return sample(a, h, w, float32(fromH)/float32(h), float32(fromW)/float32(w), 0.5)
}

func sample(a *gpu.Array, outH, outW int, stepY, stepX, shift float32) *gpu.Array {
	planes, h, w := Size(a)
	out := Like(a, outH, outW)
	if s := raw.Stream(a.Device()); s != nil {
		launch.PlaneSample(s, Grid(out.Len()), raw.Buffer(out), raw.Buffer(a), planes, h, w, outH, outW, stepY, stepX, shift)
		return out
	}
	type tap struct {
		first, second int
		share         float32
	}
	in, values, taps := Of(a), raw.Slice[float32](out), make([]tap, outW)
	for x := range taps {
		taps[x].first, taps[x].second, taps[x].share = Between((float32(x)+shift)*stepX-shift, w)
	}
	Rows(planes*outH, outW, func(row int) {
		y0, y1, fy := Between((float32(row%outH)+shift)*stepY-shift, h)
		above, below, dst := in[row/outH].Row(y0), in[row/outH].Row(y1), values[row*outW:][:outW]
		for x, t := range taps {
			a, b := above[t.first], below[t.first]
			a, b = a+t.share*(above[t.second]-a), b+t.share*(below[t.second]-b)
			dst[x] = a + fy*(b-a)
		}
	})
	return out
}
