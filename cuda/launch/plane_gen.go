// Code generated from plane.cu. DO NOT EDIT.

package launch

import (
	_ "embed"
	"unsafe"

	"github.com/gopherscope/gopherscope/cuda"
)

//go:embed plane.ptx
var planePTX string

var planeBinomialKernel = cuda.Kernel{PTX: &planePTX, Name: "planeBinomial", Threads: 256, Params: "", Dynamic: false}

// PlaneBinomial launches planeBinomial of plane.cu in blocks of 256 threads.
func PlaneBinomial(stream *cuda.Stream, grid cuda.Grid, out cuda.Buffer, in cuda.Buffer, planes int, h int, w int, border int, step int) {
	args := &struct {
		out    uintptr
		in     uintptr
		planes int32
		h      int32
		w      int32
		border int32
		step   int32
	}{out.Address(), in.Address(), int32(planes), int32(h), int32(w), int32(border), int32(step)}
	stream.Launch(&planeBinomialKernel, [3]int{}, grid, 0, []unsafe.Pointer{unsafe.Pointer(&args.out), unsafe.Pointer(&args.in), unsafe.Pointer(&args.planes), unsafe.Pointer(&args.h), unsafe.Pointer(&args.w), unsafe.Pointer(&args.border), unsafe.Pointer(&args.step)}, out, in)
}

var planeRescaleKernel = cuda.Kernel{PTX: &planePTX, Name: "planeRescale", Threads: 256, Params: "i", Dynamic: false}

// PlaneRescale launches planeRescale of plane.cu in blocks of 256 threads.
func PlaneRescale(stream *cuda.Stream, grid cuda.Grid, ofACROSS int, out cuda.Buffer, in cuda.Buffer, starts cuda.Buffer, weights cuda.Buffer, taps int, count int, h int, w int, pitch int, outH int, outW int, outPitch int) {
	args := &struct {
		out      uintptr
		in       uintptr
		starts   uintptr
		weights  uintptr
		taps     int32
		count    int32
		h        int32
		w        int32
		pitch    int32
		outH     int32
		outW     int32
		outPitch int32
	}{out.Address(), in.Address(), starts.Address(), weights.Address(), int32(taps), int32(count), int32(h), int32(w), int32(pitch), int32(outH), int32(outW), int32(outPitch)}
	stream.Launch(&planeRescaleKernel, [3]int{ofACROSS}, grid, 0, []unsafe.Pointer{unsafe.Pointer(&args.out), unsafe.Pointer(&args.in), unsafe.Pointer(&args.starts), unsafe.Pointer(&args.weights), unsafe.Pointer(&args.taps), unsafe.Pointer(&args.count), unsafe.Pointer(&args.h), unsafe.Pointer(&args.w), unsafe.Pointer(&args.pitch), unsafe.Pointer(&args.outH), unsafe.Pointer(&args.outW), unsafe.Pointer(&args.outPitch)}, out, in, starts, weights)
}
