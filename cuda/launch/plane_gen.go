// Code generated from plane.cu. DO NOT EDIT.

package launch

import (
	_ "embed"
	"unsafe"

	"github.com/gopherscope/gopherscope/cuda"
)

//go:embed plane.ptx
var planePTX string

var planeBlurKernel = cuda.Kernel{PTX: &planePTX, Name: "planeBlur", Threads: 256, Params: "", Dynamic: false}

// PlaneBlur launches planeBlur of plane.cu in blocks of 256 threads.
func PlaneBlur(stream *cuda.Stream, grid cuda.Grid, out cuda.Buffer, in cuda.Buffer, planes int, h int, w int, step int) {
	args := &struct {
		out    uintptr
		in     uintptr
		planes int32
		h      int32
		w      int32
		step   int32
	}{out.Address(), in.Address(), int32(planes), int32(h), int32(w), int32(step)}
	stream.Launch(&planeBlurKernel, [3]int{}, grid, 0, []unsafe.Pointer{unsafe.Pointer(&args.out), unsafe.Pointer(&args.in), unsafe.Pointer(&args.planes), unsafe.Pointer(&args.h), unsafe.Pointer(&args.w), unsafe.Pointer(&args.step)}, out, in)
}

var planeSampleKernel = cuda.Kernel{PTX: &planePTX, Name: "planeSample", Threads: 256, Params: "", Dynamic: false}

// PlaneSample launches planeSample of plane.cu in blocks of 256 threads.
func PlaneSample(stream *cuda.Stream, grid cuda.Grid, out cuda.Buffer, in cuda.Buffer, planes int, h int, w int, outH int, outW int, stepY float32, stepX float32, shift float32) {
	args := &struct {
		out    uintptr
		in     uintptr
		planes int32
		h      int32
		w      int32
		outH   int32
		outW   int32
		stepY  float32
		stepX  float32
		shift  float32
	}{out.Address(), in.Address(), int32(planes), int32(h), int32(w), int32(outH), int32(outW), stepY, stepX, shift}
	stream.Launch(&planeSampleKernel, [3]int{}, grid, 0, []unsafe.Pointer{unsafe.Pointer(&args.out), unsafe.Pointer(&args.in), unsafe.Pointer(&args.planes), unsafe.Pointer(&args.h), unsafe.Pointer(&args.w), unsafe.Pointer(&args.outH), unsafe.Pointer(&args.outW), unsafe.Pointer(&args.stepY), unsafe.Pointer(&args.stepX), unsafe.Pointer(&args.shift)}, out, in)
}
