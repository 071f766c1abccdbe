package framefilter

import (
	"image"

	"github.com/gopherscope/gopherscope/cuda"
	"github.com/gopherscope/gopherscope/cuda/launch"
	"github.com/gopherscope/gopherscope/gpu"
	"github.com/gopherscope/gopherscope/stdlib/internal/raw"
)

// kernels is the work on pixels. Arrays have a first axis for the frames: grey has rows of pitchOf bytes, and bits are
// bitmaps of uint32. A mask is that of fields.
type kernels interface {
	// place returns frames from host memory as the other kernels want them. The caller frees their array, if any.
	place(b batch) batch

	grey(b batch, p *plan) *gpu.Array
	edges(b batch, p *plan, mask *gpu.Array, limit int) (bits *gpu.Array)
	canny(smooth *gpu.Array, p *plan, mask *gpu.Array, limit float32) (bits *gpu.Array)
	tally(bits *gpu.Array, p *plan, g grid, counted launch.FrameCounted) []int32
	unpack(bits *gpu.Array, p *plan) *gpu.Array

	// laplacian returns for each row the sum of the Laplacian and that of its square.
	laplacian(grey *gpu.Array, p *plan, mask *gpu.Array) []int64
}

func kernelsFor(d *gpu.Device) kernels {
	if s := raw.Stream(d); s != nil {
		return cudaKernels{d, s}
	}
	return newCPUKernels()
}

// A batch is frames of one size and of 1 or 3 channels: in host memory, or end to end on a GPU.
type batch struct {
	count, channels int
	size            image.Point
	host            [][]byte
	device          *gpu.Array
	first           int // of the frames in device
}

func (b batch) frameBytes() int { return b.size.X * b.size.Y * b.channels }

func (b batch) buffer() cuda.Buffer { return raw.Buffer(b.device).At(b.first * b.frameBytes()) }

func (b batch) part(lo, hi int) batch {
	if b.count, b.first = hi-lo, b.first+lo; b.host != nil {
		b.host = b.host[lo:hi]
	}
	return b
}

// picture returns frame i in host memory.
func (b batch) picture(i int) picture {
	if b.host != nil {
		return picture{b.size, b.channels, b.host[i]}
	}
	bytes := make([]byte, b.frameBytes())
	raw.Stream(b.device.Device()).Download(bytes, b.part(i, i+1).buffer())
	return picture{b.size, b.channels, bytes}
}

// batchOf returns the frame or frames of an array. Three axes are one frame if the last is no longer than 4.
func batchOf(s *raw.Scope, a *gpu.Array) batch {
	shape := a.Shape()
	if len(shape) == 2 || len(shape) == 3 && shape[2] > 4 {
		shape = append(shape, 1)
	}
	if len(shape) == 3 {
		shape = append([]int{1}, shape...)
	}
	if len(shape) != 4 || shape[3] > 4 || a.Len() == 0 {
		raw.Failf("framefilter: want frames of height by width, perhaps by up to 4 channels; have the shape %v", a.Shape())
	}
	b := batch{count: shape[0], channels: shape[3], size: image.Pt(shape[2], shape[1])}
	if a.DType() == gpu.Uint16 {
		a = s.Keep(s.Keep(a.Div(256)).As(gpu.Uint8))
	} else if a.DType() != gpu.Uint8 {
		raw.Failf("framefilter: want uint8 or uint16, have %v; scale it to 0..255 and use As(gpu.Uint8)", a.DType())
	}
	if b.channels%2 == 0 {
		b.channels--
		a = s.Keep(s.Keep(a.Reshape(shape...)).Slice(3, 0, b.channels))
	}
	if a.Device() != gpu.CPU() {
		b.device = a
		return b
	}
	for i := range b.count {
		b.host = append(b.host, raw.Bytes(a)[i*b.frameBytes():][:b.frameBytes()])
	}
	return b
}

// frameOf is batchOf for one frame.
func frameOf(s *raw.Scope, a *gpu.Array) batch {
	b := batchOf(s, a)
	if b.count != 1 {
		raw.Failf("framefilter: want one frame, have the shape %v; pick one with Index(0, i)", a.Shape())
	}
	return b
}
