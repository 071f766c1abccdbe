// Code generated from framefilter.cu. DO NOT EDIT.

package cuda

import (
	_ "embed"
	"unsafe"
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

var frameGreyKernel = kernel{&framefilterPTX, "frameGrey", 256, "", false}

// FrameGrey launches frameGrey of framefilter.cu in blocks of 256 threads.
func FrameGrey(stream *Stream, grid Grid, out Buffer, in Buffer, channels int, s FrameShape) {
	args := &struct {
		out      uintptr
		in       uintptr
		channels int32
		s        FrameShape
	}{out.address(), in.address(), int32(channels), s}
	stream.launch(entry{&frameGreyKernel, [3]int{}}, grid, 0, []unsafe.Pointer{unsafe.Pointer(&args.out), unsafe.Pointer(&args.in), unsafe.Pointer(&args.channels), unsafe.Pointer(&args.s)}, out, in)
}

var frameResizeKernel = kernel{&framefilterPTX, "frameResize", 256, "i", false}

// FrameResize launches frameResize of framefilter.cu in blocks of 256 threads.
func FrameResize(stream *Stream, grid Grid, ofACROSS int, out Buffer, in Buffer, starts Buffer, weights Buffer, taps int, from FrameShape, to FrameShape) {
	args := &struct {
		out     uintptr
		in      uintptr
		starts  uintptr
		weights uintptr
		taps    int32
		from    FrameShape
		to      FrameShape
	}{out.address(), in.address(), starts.address(), weights.address(), int32(taps), from, to}
	stream.launch(entry{&frameResizeKernel, [3]int{ofACROSS}}, grid, 0, []unsafe.Pointer{unsafe.Pointer(&args.out), unsafe.Pointer(&args.in), unsafe.Pointer(&args.starts), unsafe.Pointer(&args.weights), unsafe.Pointer(&args.taps), unsafe.Pointer(&args.from), unsafe.Pointer(&args.to)}, out, in, starts, weights)
}

var frameEdgesKernel = kernel{&framefilterPTX, "frameEdges", 128, "i", false}

// FrameEdges launches frameEdges of framefilter.cu in blocks of 128 threads.
func FrameEdges(stream *Stream, grid Grid, ofCHANNELS int, bits Buffer, in Buffer, mask Buffer, limit int, s FrameShape) {
	args := &struct {
		bits  uintptr
		in    uintptr
		mask  uintptr
		limit int32
		s     FrameShape
	}{bits.address(), in.address(), mask.address(), int32(limit), s}
	stream.launch(entry{&frameEdgesKernel, [3]int{ofCHANNELS}}, grid, 0, []unsafe.Pointer{unsafe.Pointer(&args.bits), unsafe.Pointer(&args.in), unsafe.Pointer(&args.mask), unsafe.Pointer(&args.limit), unsafe.Pointer(&args.s)}, bits, in, mask)
}

var frameTallyKernel = kernel{&framefilterPTX, "frameTally", 128, "i", false}

// FrameTally launches frameTally of framefilter.cu in blocks of 128 threads.
func FrameTally(stream *Stream, grid Grid, ofCOUNTED int, sums Buffer, bits Buffer, b FrameBlocks, s FrameShape) {
	args := &struct {
		sums uintptr
		bits uintptr
		b    FrameBlocks
		s    FrameShape
	}{sums.address(), bits.address(), b, s}
	stream.launch(entry{&frameTallyKernel, [3]int{ofCOUNTED}}, grid, 0, []unsafe.Pointer{unsafe.Pointer(&args.sums), unsafe.Pointer(&args.bits), unsafe.Pointer(&args.b), unsafe.Pointer(&args.s)}, sums, bits)
}

var frameUnpackKernel = kernel{&framefilterPTX, "frameUnpack", 256, "", false}

// FrameUnpack launches frameUnpack of framefilter.cu in blocks of 256 threads.
func FrameUnpack(stream *Stream, grid Grid, out Buffer, bits Buffer, s FrameShape) {
	args := &struct {
		out  uintptr
		bits uintptr
		s    FrameShape
	}{out.address(), bits.address(), s}
	stream.launch(entry{&frameUnpackKernel, [3]int{}}, grid, 0, []unsafe.Pointer{unsafe.Pointer(&args.out), unsafe.Pointer(&args.bits), unsafe.Pointer(&args.s)}, out, bits)
}

var frameCannyKernel = kernel{&framefilterPTX, "frameCanny", 256, "", false}

// FrameCanny launches frameCanny of framefilter.cu in blocks of 256 threads.
func FrameCanny(stream *Stream, grid Grid, bits Buffer, smooth Buffer, mask Buffer, limit float32, s FrameShape) {
	args := &struct {
		bits   uintptr
		smooth uintptr
		mask   uintptr
		limit  float32
		s      FrameShape
	}{bits.address(), smooth.address(), mask.address(), limit, s}
	stream.launch(entry{&frameCannyKernel, [3]int{}}, grid, 0, []unsafe.Pointer{unsafe.Pointer(&args.bits), unsafe.Pointer(&args.smooth), unsafe.Pointer(&args.mask), unsafe.Pointer(&args.limit), unsafe.Pointer(&args.s)}, bits, smooth, mask)
}

var frameLaplacianKernel = kernel{&framefilterPTX, "frameLaplacian", 256, "", false}

// FrameLaplacian launches frameLaplacian of framefilter.cu in blocks of 256 threads.
func FrameLaplacian(stream *Stream, grid Grid, sums Buffer, grey Buffer, mask Buffer, s FrameShape) {
	args := &struct {
		sums uintptr
		grey uintptr
		mask uintptr
		s    FrameShape
	}{sums.address(), grey.address(), mask.address(), s}
	stream.launch(entry{&frameLaplacianKernel, [3]int{}}, grid, 0, []unsafe.Pointer{unsafe.Pointer(&args.sums), unsafe.Pointer(&args.grey), unsafe.Pointer(&args.mask), unsafe.Pointer(&args.s)}, sums, grey, mask)
}

var frameRaysKernel = kernel{&framefilterPTX, "frameRays", 128, "", false}

// FrameRays launches frameRays of framefilter.cu in blocks of 128 threads.
func FrameRays(stream *Stream, grid Grid, hits Buffer, in Buffer, channels int, step int, dark int, s FrameShape) {
	args := &struct {
		hits     uintptr
		in       uintptr
		channels int32
		step     int32
		dark     int32
		s        FrameShape
	}{hits.address(), in.address(), int32(channels), int32(step), int32(dark), s}
	stream.launch(entry{&frameRaysKernel, [3]int{}}, grid, 0, []unsafe.Pointer{unsafe.Pointer(&args.hits), unsafe.Pointer(&args.in), unsafe.Pointer(&args.channels), unsafe.Pointer(&args.step), unsafe.Pointer(&args.dark), unsafe.Pointer(&args.s)}, hits, in)
}

var frameLightsKernel = kernel{&framefilterPTX, "frameLights", 256, "", false}

// FrameLights launches frameLights of framefilter.cu in blocks of 256 threads.
func FrameLights(stream *Stream, grid Grid, lights Buffer, steps int, in Buffer, channels int, step int, s FrameShape) {
	args := &struct {
		lights   uintptr
		steps    int32
		in       uintptr
		channels int32
		step     int32
		s        FrameShape
	}{lights.address(), int32(steps), in.address(), int32(channels), int32(step), s}
	stream.launch(entry{&frameLightsKernel, [3]int{}}, grid, 0, []unsafe.Pointer{unsafe.Pointer(&args.lights), unsafe.Pointer(&args.steps), unsafe.Pointer(&args.in), unsafe.Pointer(&args.channels), unsafe.Pointer(&args.step), unsafe.Pointer(&args.s)}, lights, in)
}

var frameLitKernel = kernel{&framefilterPTX, "frameLit", 256, "", false}

// FrameLit launches frameLit of framefilter.cu in blocks of 256 threads.
func FrameLit(stream *Stream, grid Grid, bits Buffer, in Buffer, channels int, dark int, from FrameShape, to FrameShape) {
	args := &struct {
		bits     uintptr
		in       uintptr
		channels int32
		dark     int32
		from     FrameShape
		to       FrameShape
	}{bits.address(), in.address(), int32(channels), int32(dark), from, to}
	stream.launch(entry{&frameLitKernel, [3]int{}}, grid, 0, []unsafe.Pointer{unsafe.Pointer(&args.bits), unsafe.Pointer(&args.in), unsafe.Pointer(&args.channels), unsafe.Pointer(&args.dark), unsafe.Pointer(&args.from), unsafe.Pointer(&args.to)}, bits, in)
}
