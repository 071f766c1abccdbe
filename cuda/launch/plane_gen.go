// Code generated from plane.cu. DO NOT EDIT.

package launch

import (
	_ "embed"
	"unsafe"

	"github.com/gopherscope/gopherscope/cuda"
)

//go:embed plane.ptx
var planePTX string

// PlaneScaling is the struct of that name in plane.cu.
type PlaneScaling struct {
	Count int32
	Taps  int32
	From  int32
	To    int32
	Pitch int32
}

var planeBinomialKernel = cuda.Kernel{PTX: &planePTX, Name: "planeBinomial", Threads: 256, Params: ""}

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

var planeScaleDownKernel = cuda.Kernel{PTX: &planePTX, Name: "planeScaleDown", Threads: 128, Params: "i"}

// PlaneScaleDown launches planeScaleDown of plane.cu in blocks of 128 threads.
func PlaneScaleDown(stream *cuda.Stream, grid cuda.Grid, ofCHANNELS int, out cuda.Buffer, in cuda.Buffer, starts cuda.Buffer, weights cuda.Buffer, s PlaneScaling) {
	args := &struct {
		out     uintptr
		in      uintptr
		starts  uintptr
		weights uintptr
		s       PlaneScaling
	}{out.Address(), in.Address(), starts.Address(), weights.Address(), s}
	stream.Launch(&planeScaleDownKernel, [3]int{ofCHANNELS}, grid, 0, []unsafe.Pointer{unsafe.Pointer(&args.out), unsafe.Pointer(&args.in), unsafe.Pointer(&args.starts), unsafe.Pointer(&args.weights), unsafe.Pointer(&args.s)}, out, in, starts, weights)
}

var planeScaleAcrossKernel = cuda.Kernel{PTX: &planePTX, Name: "planeScaleAcross", Threads: 256, Params: ""}

// PlaneScaleAcross launches planeScaleAcross of plane.cu in blocks of 256 threads.
func PlaneScaleAcross(stream *cuda.Stream, grid cuda.Grid, out cuda.Buffer, in cuda.Buffer, starts cuda.Buffer, weights cuda.Buffer, s PlaneScaling, outPitch int) {
	args := &struct {
		out      uintptr
		in       uintptr
		starts   uintptr
		weights  uintptr
		s        PlaneScaling
		outPitch int32
	}{out.Address(), in.Address(), starts.Address(), weights.Address(), s, int32(outPitch)}
	stream.Launch(&planeScaleAcrossKernel, [3]int{}, grid, 0, []unsafe.Pointer{unsafe.Pointer(&args.out), unsafe.Pointer(&args.in), unsafe.Pointer(&args.starts), unsafe.Pointer(&args.weights), unsafe.Pointer(&args.s), unsafe.Pointer(&args.outPitch)}, out, in, starts, weights)
}
