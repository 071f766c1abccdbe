package framefilter

import (
	"image"

	"github.com/gopherscope/gopherscope/cuda"
	"github.com/gopherscope/gopherscope/cuda/launch"
	"github.com/gopherscope/gopherscope/gpu"
	"github.com/gopherscope/gopherscope/internal/numeric"
	"github.com/gopherscope/gopherscope/stdlib/internal/bitmask"
	"github.com/gopherscope/gopherscope/stdlib/internal/plane"
	"github.com/gopherscope/gopherscope/stdlib/internal/raw"
)

type cudaKernels struct {
	device *gpu.Device
	s      *cuda.Stream
}

// As in framefilter.cu.
const (
	stripSide    = 16
	blockParts   = 8
	fewThreads   = 128
	usualThreads = 256
	warp         = 32
)

func shapeOf(count int, size image.Point) launch.FrameShape {
	return launch.FrameShape{Count: int32(count), Height: int32(size.Y), Width: int32(size.X), Pitch: int32(pitchOf(size.X)), Words: int32(bitmask.Pitch(size.X))}
}

// eachFrame is a grid of so many threads for each of count frames.
func eachFrame(count, threads, perBlock int) cuda.Grid {
	return cuda.Grid{X: (threads + perBlock - 1) / perBlock, Y: count}
}

// fetch returns the n values that launch writes.
func fetch[T any](k cudaKernels, n int, launch func(out cuda.Buffer)) []T {
	values := make([]T, n)
	bytes := numeric.Cast[byte](values)
	out := raw.Empty(k.device, gpu.Uint8, len(bytes))
	defer out.Free()
	launch(raw.Buffer(out))
	k.s.Download(bytes, raw.Buffer(out))
	return values
}

// place sends grey: making it is as quick as the copy into pinned memory that it replaces, and leaves a third of the bytes.
func (k cudaKernels) place(b batch) batch {
	each := b.size.X * b.size.Y
	placed := batch{count: b.count, channels: 1, size: b.size, device: raw.Empty(k.device, gpu.Uint8, b.count, each)}
	k.s.Gather(placed.buffer(), b.count*each, func(part []byte, offset int) {
		for len(part) > 0 {
			n := min(len(part), each-offset%each)
			b.picture(offset/each).grey(part[:n], offset%each)
			part, offset = part[n:], offset+n
		}
	})
	return placed
}

// maskStep returns the words from one frame's mask to the next.
func maskStep(mask *gpu.Array) int {
	if mask == nil || len(mask.Shape()) == 1 {
		return 0
	}
	return mask.Len() / mask.Shape()[0]
}

func (k cudaKernels) grey(b batch, p *plan) *gpu.Array {
	in, channels, pitch := b.buffer(), b.channels, pitchOf(b.size.X)
	if p.scaler == nil || !b.inStrips() {
		grey := raw.Empty(k.device, gpu.Uint8, b.count, b.size.Y, pitch)
		launch.FrameGrey(k.s, cuda.Blocks(b.count*b.size.Y, 1), raw.Buffer(grey), in, channels, shapeOf(b.count, b.size))
		if p.scaler == nil {
			return grey
		}
		defer grey.Free()
		in, channels = raw.Buffer(grey), 1
	}
	scaled := raw.Empty(k.device, gpu.Uint8, b.count, p.work.Y, pitchOf(p.work.X))
	p.scaler.Launch(scaled, in, b.count, channels, pitch, pitchOf(p.work.X))
	return scaled
}

// inStrips reports whether kernels can read the frames' rows in aligned strips.
func (b batch) inStrips() bool {
	return b.size.X%plane.Strip == 0 && b.buffer().Address()%plane.Strip == 0
}

func (k cudaKernels) edges(b batch, p *plan, mask *gpu.Array, limit int) *gpu.Array {
	in, channels, pitch := b.buffer(), b.channels, pitchOf(p.work.X)
	if p.scaler != nil || !b.inStrips() {
		grey := k.grey(b, p)
		defer grey.Free()
		in, channels = raw.Buffer(grey), 1
	}
	bits := raw.Empty(k.device, gpu.Uint32, b.count, p.work.Y, bitmask.Pitch(p.work.X))
	strips := pitch / stripSide * ((p.work.Y + stripSide - 1) / stripSide)
	launch.FrameEdges(k.s, eachFrame(b.count, strips, fewThreads), channels, raw.Buffer(bits), in, raw.Buffer(mask), 2*maskStep(mask), limit, shapeOf(b.count, p.work))
	return bits
}

func (k cudaKernels) canny(smooth *gpu.Array, p *plan, mask *gpu.Array, limit float32) *gpu.Array {
	count, words := smooth.Shape()[0], bitmask.Pitch(p.work.X)
	bits := raw.Empty(k.device, gpu.Uint32, count, p.work.Y, words)
	launch.FrameCanny(k.s, eachFrame(count, warp*p.work.Y*words, usualThreads), raw.Buffer(bits), raw.Buffer(smooth), raw.Buffer(mask), maskStep(mask), limit, shapeOf(count, p.work))
	return bits
}

func (k cudaKernels) tally(bits *gpu.Array, p *plan, g grid, counted launch.FrameCounted) []int32 {
	count := bits.Shape()[0]
	blocks := launch.FrameBlocks{Top: int32(g.top), Left: int32(g.left), Size: int32(g.size), Rows: int32(g.rows), Columns: int32(g.columns)}
	return fetch[int32](k, count*g.count(), func(sums cuda.Buffer) {
		launch.FrameTally(k.s, eachFrame(count, blockParts*g.count(), fewThreads), int(counted), sums, raw.Buffer(bits), blocks, shapeOf(count, p.work))
	})
}

func (k cudaKernels) unpack(bits *gpu.Array, p *plan) *gpu.Array {
	out := raw.Empty(k.device, gpu.Uint8, p.work.Y, p.work.X)
	launch.FrameUnpack(k.s, cuda.Blocks(out.Len(), usualThreads), raw.Buffer(out), raw.Buffer(bits), shapeOf(1, p.work))
	return out
}

func (k cudaKernels) laplacian(grey *gpu.Array, p *plan, mask *gpu.Array) []int64 {
	count := grey.Shape()[0]
	return fetch[int64](k, 2*count*p.work.Y, func(sums cuda.Buffer) {
		launch.FrameLaplacian(k.s, eachFrame(count, warp*p.work.Y, usualThreads), sums, raw.Buffer(grey), raw.Buffer(mask), maskStep(mask), shapeOf(count, p.work))
	})
}
