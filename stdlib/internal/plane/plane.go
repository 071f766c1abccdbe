// Package plane is what kernels on stacks of pictures share. A stack has the shape (..., rows, columns), fewer than 2^31
// elements, and border pixels that repeat.
package plane

import (
	"slices"

	"github.com/gopherscope/gopherscope/cuda"
	"github.com/gopherscope/gopherscope/gpu"
	"github.com/gopherscope/gopherscope/internal/parallel"
	"github.com/gopherscope/gopherscope/stdlib/internal/raw"
)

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
