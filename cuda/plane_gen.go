// Code generated from plane.cu. DO NOT EDIT.

package cuda

import (
	_ "embed"
	"unsafe"
)

//go:embed plane.ptx
var planePTX string

var planeBlurKernel = kernel{&planePTX, "planeBlur", 256, "", false}

// PlaneBlur launches planeBlur of plane.cu in blocks of 256 threads.
func PlaneBlur(stream *Stream, grid Grid, out Buffer, in Buffer, planes int, h int, w int, step int) {
	args := &struct {
		out    uintptr
		in     uintptr
		planes int32
		h      int32
		w      int32
		step   int32
	}{out.address(), in.address(), int32(planes), int32(h), int32(w), int32(step)}
	stream.launch(entry{&planeBlurKernel, [3]int{}}, grid, 0, []unsafe.Pointer{unsafe.Pointer(&args.out), unsafe.Pointer(&args.in), unsafe.Pointer(&args.planes), unsafe.Pointer(&args.h), unsafe.Pointer(&args.w), unsafe.Pointer(&args.step)}, out, in)
}

var planeSampleKernel = kernel{&planePTX, "planeSample", 256, "", false}

// PlaneSample launches planeSample of plane.cu in blocks of 256 threads.
func PlaneSample(stream *Stream, grid Grid, out Buffer, in Buffer, planes int, h int, w int, outH int, outW int, stepY float32, stepX float32, shift float32) {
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
	}{out.address(), in.address(), int32(planes), int32(h), int32(w), int32(outH), int32(outW), stepY, stepX, shift}
	stream.launch(entry{&planeSampleKernel, [3]int{}}, grid, 0, []unsafe.Pointer{unsafe.Pointer(&args.out), unsafe.Pointer(&args.in), unsafe.Pointer(&args.planes), unsafe.Pointer(&args.h), unsafe.Pointer(&args.w), unsafe.Pointer(&args.outH), unsafe.Pointer(&args.outW), unsafe.Pointer(&args.stepY), unsafe.Pointer(&args.stepX), unsafe.Pointer(&args.shift)}, out, in)
}
