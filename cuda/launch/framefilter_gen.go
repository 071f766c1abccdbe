// Code generated from framefilter.cu. DO NOT EDIT.

package launch

import (
	_ "embed"
	"unsafe"

	"github.com/gopherscope/gopherscope/cuda"
)

//go:embed framefilter.ptx
var framefilterPTX string

// FrameCounted is the enum of that name in framefilter.cu.
type FrameCounted int32

// The values of FrameCounted.
const (
	FrameLinks FrameCounted = iota
	FrameEdgePixels
	FrameIsolatedPixels
)

// FrameShape is the struct of that name in framefilter.cu.
type FrameShape struct {
	Count  int32
	Height int32
	Width  int32
	Pitch  int32
	Words  int32
}

// FrameBlocks is the struct of that name in framefilter.cu.
type FrameBlocks struct {
	Top     int32
	Left    int32
	Size    int32
	Rows    int32
	Columns int32
}

var frameGreyKernel = cuda.Kernel{PTX: &framefilterPTX, Name: "frameGrey", Threads: 256, Params: ""}

// FrameGrey launches frameGrey of framefilter.cu in blocks of 256 threads.
func FrameGrey(stream *cuda.Stream, grid cuda.Grid, out cuda.Buffer, in cuda.Buffer, channels int, s FrameShape) {
	args := &struct {
		out      uintptr
		in       uintptr
		channels int32
		s        FrameShape
	}{out.Address(), in.Address(), int32(channels), s}
	stream.Launch(&frameGreyKernel, [3]int{}, grid, 0, []unsafe.Pointer{unsafe.Pointer(&args.out), unsafe.Pointer(&args.in), unsafe.Pointer(&args.channels), unsafe.Pointer(&args.s)}, out, in)
}

var frameEdgesKernel = cuda.Kernel{PTX: &framefilterPTX, Name: "frameEdges", Threads: 128, Params: "i"}

// FrameEdges launches frameEdges of framefilter.cu in blocks of 128 threads.
func FrameEdges(stream *cuda.Stream, grid cuda.Grid, ofCHANNELS int, bits cuda.Buffer, in cuda.Buffer, mask cuda.Buffer, limit int, s FrameShape) {
	args := &struct {
		bits  uintptr
		in    uintptr
		mask  uintptr
		limit int32
		s     FrameShape
	}{bits.Address(), in.Address(), mask.Address(), int32(limit), s}
	stream.Launch(&frameEdgesKernel, [3]int{ofCHANNELS}, grid, 0, []unsafe.Pointer{unsafe.Pointer(&args.bits), unsafe.Pointer(&args.in), unsafe.Pointer(&args.mask), unsafe.Pointer(&args.limit), unsafe.Pointer(&args.s)}, bits, in, mask)
}

var frameTallyKernel = cuda.Kernel{PTX: &framefilterPTX, Name: "frameTally", Threads: 128, Params: "i"}

// FrameTally launches frameTally of framefilter.cu in blocks of 128 threads.
func FrameTally(stream *cuda.Stream, grid cuda.Grid, ofCOUNTED int, sums cuda.Buffer, bits cuda.Buffer, b FrameBlocks, s FrameShape) {
	args := &struct {
		sums uintptr
		bits uintptr
		b    FrameBlocks
		s    FrameShape
	}{sums.Address(), bits.Address(), b, s}
	stream.Launch(&frameTallyKernel, [3]int{ofCOUNTED}, grid, 0, []unsafe.Pointer{unsafe.Pointer(&args.sums), unsafe.Pointer(&args.bits), unsafe.Pointer(&args.b), unsafe.Pointer(&args.s)}, sums, bits)
}

var frameUnpackKernel = cuda.Kernel{PTX: &framefilterPTX, Name: "frameUnpack", Threads: 256, Params: ""}

// FrameUnpack launches frameUnpack of framefilter.cu in blocks of 256 threads.
func FrameUnpack(stream *cuda.Stream, grid cuda.Grid, out cuda.Buffer, bits cuda.Buffer, s FrameShape) {
	args := &struct {
		out  uintptr
		bits uintptr
		s    FrameShape
	}{out.Address(), bits.Address(), s}
	stream.Launch(&frameUnpackKernel, [3]int{}, grid, 0, []unsafe.Pointer{unsafe.Pointer(&args.out), unsafe.Pointer(&args.bits), unsafe.Pointer(&args.s)}, out, bits)
}

var frameCannyKernel = cuda.Kernel{PTX: &framefilterPTX, Name: "frameCanny", Threads: 256, Params: ""}

// FrameCanny launches frameCanny of framefilter.cu in blocks of 256 threads.
func FrameCanny(stream *cuda.Stream, grid cuda.Grid, bits cuda.Buffer, smooth cuda.Buffer, mask cuda.Buffer, limit float32, s FrameShape) {
	args := &struct {
		bits   uintptr
		smooth uintptr
		mask   uintptr
		limit  float32
		s      FrameShape
	}{bits.Address(), smooth.Address(), mask.Address(), limit, s}
	stream.Launch(&frameCannyKernel, [3]int{}, grid, 0, []unsafe.Pointer{unsafe.Pointer(&args.bits), unsafe.Pointer(&args.smooth), unsafe.Pointer(&args.mask), unsafe.Pointer(&args.limit), unsafe.Pointer(&args.s)}, bits, smooth, mask)
}

var frameLaplacianKernel = cuda.Kernel{PTX: &framefilterPTX, Name: "frameLaplacian", Threads: 256, Params: ""}

// FrameLaplacian launches frameLaplacian of framefilter.cu in blocks of 256 threads.
func FrameLaplacian(stream *cuda.Stream, grid cuda.Grid, sums cuda.Buffer, grey cuda.Buffer, mask cuda.Buffer, s FrameShape) {
	args := &struct {
		sums uintptr
		grey uintptr
		mask uintptr
		s    FrameShape
	}{sums.Address(), grey.Address(), mask.Address(), s}
	stream.Launch(&frameLaplacianKernel, [3]int{}, grid, 0, []unsafe.Pointer{unsafe.Pointer(&args.sums), unsafe.Pointer(&args.grey), unsafe.Pointer(&args.mask), unsafe.Pointer(&args.s)}, sums, grey, mask)
}

var frameRaysKernel = cuda.Kernel{PTX: &framefilterPTX, Name: "frameRays", Threads: 128, Params: ""}

// FrameRays launches frameRays of framefilter.cu in blocks of 128 threads.
func FrameRays(stream *cuda.Stream, grid cuda.Grid, hits cuda.Buffer, in cuda.Buffer, channels int, step int, dark int, s FrameShape) {
	args := &struct {
		hits     uintptr
		in       uintptr
		channels int32
		step     int32
		dark     int32
		s        FrameShape
	}{hits.Address(), in.Address(), int32(channels), int32(step), int32(dark), s}
	stream.Launch(&frameRaysKernel, [3]int{}, grid, 0, []unsafe.Pointer{unsafe.Pointer(&args.hits), unsafe.Pointer(&args.in), unsafe.Pointer(&args.channels), unsafe.Pointer(&args.step), unsafe.Pointer(&args.dark), unsafe.Pointer(&args.s)}, hits, in)
}

var frameLightsKernel = cuda.Kernel{PTX: &framefilterPTX, Name: "frameLights", Threads: 256, Params: ""}

// FrameLights launches frameLights of framefilter.cu in blocks of 256 threads.
func FrameLights(stream *cuda.Stream, grid cuda.Grid, lights cuda.Buffer, steps int, in cuda.Buffer, channels int, step int, s FrameShape) {
	args := &struct {
		lights   uintptr
		steps    int32
		in       uintptr
		channels int32
		step     int32
		s        FrameShape
	}{lights.Address(), int32(steps), in.Address(), int32(channels), int32(step), s}
	stream.Launch(&frameLightsKernel, [3]int{}, grid, 0, []unsafe.Pointer{unsafe.Pointer(&args.lights), unsafe.Pointer(&args.steps), unsafe.Pointer(&args.in), unsafe.Pointer(&args.channels), unsafe.Pointer(&args.step), unsafe.Pointer(&args.s)}, lights, in)
}

var frameLitKernel = cuda.Kernel{PTX: &framefilterPTX, Name: "frameLit", Threads: 256, Params: ""}

// FrameLit launches frameLit of framefilter.cu in blocks of 256 threads.
func FrameLit(stream *cuda.Stream, grid cuda.Grid, bits cuda.Buffer, in cuda.Buffer, channels int, dark int, from FrameShape, to FrameShape) {
	args := &struct {
		bits     uintptr
		in       uintptr
		channels int32
		dark     int32
		from     FrameShape
		to       FrameShape
	}{bits.Address(), in.Address(), int32(channels), int32(dark), from, to}
	stream.Launch(&frameLitKernel, [3]int{}, grid, 0, []unsafe.Pointer{unsafe.Pointer(&args.bits), unsafe.Pointer(&args.in), unsafe.Pointer(&args.channels), unsafe.Pointer(&args.dark), unsafe.Pointer(&args.from), unsafe.Pointer(&args.to)}, bits, in)
}
