package saliency

import (
	"github.com/gopherscope/gopherscope/gpu"
	"github.com/gopherscope/gopherscope/internal/numeric"
	"github.com/gopherscope/gopherscope/stdlib/internal/raw"
)

// kernels is what a device does. The methods follow cuda/saliency.cu.
type kernels interface {
	opponents(out, frame *gpu.Array)
	gabor(out, in, filters *gpu.Array)
	normalize(out, in, floors *gpu.Array)
	chance(out, means, top *gpu.Array, deviation float64)
	draw(picks, sums *gpu.Array, systematic bool, seed uint64)
	move(out, weights, particles, chance, lengths *gpu.Array, h, w int, seed uint64)
	bins(bins, frame *gpu.Array)
	tally(sums, bins, weights *gpu.Array)
	links(out, frame *gpu.Array, dy, dx int, l linkCosts)
	shrink(out, frame *gpu.Array)
	barrier(lows, highs, values *gpu.Array, down bool)
	vote(out, values, frame, likeness *gpu.Array, stride int)
}

func kernelsFor(a *gpu.Array) kernels {
	if s := raw.Stream(a.Device()); s != nil {
		return cudaKernels{s}
	}
	return cpuKernels{}
}

// mostPixels is twice a frame of 8K video. It keeps indices within 32 bits.
const mostPixels = 1 << 26

// size returns the rows and columns of a frame or a map.
func size(a *gpu.Array) (h, w int) { return a.Shape()[0], a.Shape()[1] }

// checkFrame returns a picture as a frame: uint8, of shape (rows, columns, 3).
func checkFrame(s *raw.Scope, picture *gpu.Array) *gpu.Array {
	if picture == nil {
		raw.Failf("saliency: the picture is nil")
	}
	shape, t := picture.Shape(), picture.DType()
	if len(shape) == 2 {
		shape = []int{shape[0], shape[1], 1}
	}
	if len(shape) != 3 || shape[2] < 1 || shape[2] > 4 || t != gpu.Uint8 && t != gpu.Uint16 {
		raw.Failf("saliency: want a uint8 or uint16 picture of shape (rows, columns) or (rows, columns, 3), have %v %v; scale it to 255 and use As(gpu.Uint8)", t, picture.Shape())
	}
	if n := shape[0] * shape[1]; n == 0 || n > mostPixels {
		raw.Failf("saliency: want from 1 to 2^26 pixels, have %dx%d", shape[1], shape[0])
	}
	frame := s.Keep(picture.Reshape(shape...))
	if t == gpu.Uint16 {
		frame = s.Keep(s.Keep(frame.Div(256)).As(gpu.Uint8))
	}
	switch shape[2] {
	case 1, 2:
		grey := s.Keep(frame.Slice(2, 0, 1))
		return s.Keep(gpu.Concat(2, grey, grey, grey))
	case 4:
		return s.Keep(frame.Slice(2, 0, 3))
	}
	return frame
}

// checkMap returns a map as float32, after checking that it has the rows and columns of another array and is on its device.
func checkMap(s *raw.Scope, name string, a, like *gpu.Array) *gpu.Array {
	if a == nil {
		raw.Failf("saliency: %s is nil", name)
	}
	if len(a.Shape()) != 2 || a.Len() == 0 || a.Len() > mostPixels || a.DType() >= gpu.Complex64 {
		raw.Failf("saliency: %s wants real numbers of shape (rows, columns), from 1 to 2^26 of them; have %v %v", name, a.DType(), a.Shape())
	}
	if h, w := size(like); a.Shape()[0] != h || a.Shape()[1] != w || a.Device() != like.Device() {
		raw.Failf("saliency: %s wants the shape [%d %d] on %v, have %v on %v", name, h, w, like.Device(), a.Shape(), a.Device())
	}
	return s.Keep(a.As(gpu.Float32))
}

// replace frees what a variable holds, and gives it a handle of its own on next, which may be nil.
func replace(held **gpu.Array, next *gpu.Array) {
	next = raw.Share(next)
	(*held).Free()
	*held = next
}

func square(x float64) float64 { return x * x }

// outer returns the map whose value is that of its row times that of its column. profile gives them for index i of n.
func outer(d *gpu.Device, h, w int, profile func(i, n int) float64) *gpu.Array {
	var s raw.Scope
	defer s.Free()
	rows := d.FromSlice(numeric.Tabulate(h, func(i int) float32 { return float32(profile(i, h)) }), h, 1)
	columns := d.FromSlice(numeric.Tabulate(w, func(i int) float32 { return float32(profile(i, w)) }), 1, w)
	return s.Keep(rows).Mul(s.Keep(columns))
}

// inner returns the map that is 0 on the outermost rows and columns, and 1 elsewhere.
func inner(d *gpu.Device, h, w int) *gpu.Array {
	return outer(d, h, w, func(i, n int) float64 { return float64(min(i, n-1-i, 1)) })
}

const colourBins = 32 * 32 * 32

// binsOf returns the colour bin of each pixel.
func binsOf(frame *gpu.Array) *gpu.Array {
	h, w := size(frame)
	bins := raw.Empty(frame.Device(), gpu.Int32, h, w)
	kernelsFor(frame).bins(bins, frame)
	return bins
}

// tally returns the sum of the positive weights in each of count bins.
func tally(bins, weights *gpu.Array, count int) *gpu.Array {
	var s raw.Scope
	defer s.Free()
	sums := s.Keep(raw.Zeros(bins.Device(), gpu.Int64, count))
	kernelsFor(bins).tally(sums, bins, s.Keep(weights.As(gpu.Float32)))
	return s.Keep(sums.As(gpu.Float32)).Mul(0x1p-20)
}

// linkCosts give the cost least + most·exp(-falloff·d) of parting two pixels. d is the squared difference of their
// brightness, from 0 to 1, or the mean of those of their colours.
type linkCosts struct {
	colour               bool
	least, most, falloff float32
}

// of returns the links of a frame for 2 or 4 directions, in the order of graphcut.Grid.
func (l linkCosts) of(frame *gpu.Array, directions int) (links []*gpu.Array) {
	h, w := size(frame)
	for _, step := range [][2]int{{0, 1}, {1, 0}, {1, 1}, {1, -1}}[:directions] {
		out := raw.Empty(frame.Device(), gpu.Int32, h, w)
		kernelsFor(frame).links(out, frame, step[0], step[1], l)
		links = append(links, out)
	}
	return links
}
