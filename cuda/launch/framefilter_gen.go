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
func FrameEdges(stream *cuda.Stream, grid cuda.Grid, ofCHANNELS int, bits cuda.Buffer, in cuda.Buffer, mask cuda.Buffer, maskStep int, limit int, s FrameShape) {
	args := &struct {
		bits     uintptr
		in       uintptr
		mask     uintptr
		maskStep int32
		limit    int32
		s        FrameShape
	}{bits.Address(), in.Address(), mask.Address(), int32(maskStep), int32(limit), s}
	stream.Launch(&frameEdgesKernel, [3]int{ofCHANNELS}, grid, 0, []unsafe.Pointer{unsafe.Pointer(&args.bits), unsafe.Pointer(&args.in), unsafe.Pointer(&args.mask), unsafe.Pointer(&args.maskStep), unsafe.Pointer(&args.limit), unsafe.Pointer(&args.s)}, bits, in, mask)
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
func FrameCanny(stream *cuda.Stream, grid cuda.Grid, bits cuda.Buffer, smooth cuda.Buffer, mask cuda.Buffer, maskStep int, limit float32, s FrameShape) {
	args := &struct {
		bits     uintptr
		smooth   uintptr
		mask     uintptr
		maskStep int32
		limit    float32
		s        FrameShape
	}{bits.Address(), smooth.Address(), mask.Address(), int32(maskStep), limit, s}
	stream.Launch(&frameCannyKernel, [3]int{}, grid, 0, []unsafe.Pointer{unsafe.Pointer(&args.bits), unsafe.Pointer(&args.smooth), unsafe.Pointer(&args.mask), unsafe.Pointer(&args.maskStep), unsafe.Pointer(&args.limit), unsafe.Pointer(&args.s)}, bits, smooth, mask)
}

var frameLaplacianKernel = cuda.Kernel{PTX: &framefilterPTX, Name: "frameLaplacian", Threads: 256, Params: ""}

// FrameLaplacian launches frameLaplacian of framefilter.cu in blocks of 256 threads.
func FrameLaplacian(stream *cuda.Stream, grid cuda.Grid, sums cuda.Buffer, grey cuda.Buffer, mask cuda.Buffer, maskStep int, s FrameShape) {
	args := &struct {
		sums     uintptr
		grey     uintptr
		mask     uintptr
		maskStep int32
		s        FrameShape
	}{sums.Address(), grey.Address(), mask.Address(), int32(maskStep), s}
	stream.Launch(&frameLaplacianKernel, [3]int{}, grid, 0, []unsafe.Pointer{unsafe.Pointer(&args.sums), unsafe.Pointer(&args.grey), unsafe.Pointer(&args.mask), unsafe.Pointer(&args.maskStep), unsafe.Pointer(&args.s)}, sums, grey, mask)
}
