// Code generated from flow.cu. DO NOT EDIT.

package launch

import (
	_ "embed"
	"unsafe"

	"github.com/gopherscope/gopherscope/cuda"
)

//go:embed flow.ptx
var flowPTX string

var flowWarpKernel = cuda.Kernel{PTX: &flowPTX, Name: "flowWarp", Threads: 256, Params: ""}

// FlowWarp launches flowWarp of flow.cu in blocks of 256 threads.
func FlowWarp(stream *cuda.Stream, grid cuda.Grid, out cuda.Buffer, in cuda.Buffer, field cuda.Buffer, channels int, h int, w int) {
	args := &struct {
		out      uintptr
		in       uintptr
		field    uintptr
		channels int32
		h        int32
		w        int32
	}{out.Address(), in.Address(), field.Address(), int32(channels), int32(h), int32(w)}
	stream.Launch(&flowWarpKernel, [3]int{}, grid, 0, []unsafe.Pointer{unsafe.Pointer(&args.out), unsafe.Pointer(&args.in), unsafe.Pointer(&args.field), unsafe.Pointer(&args.channels), unsafe.Pointer(&args.h), unsafe.Pointer(&args.w)}, out, in, field)
}

var flowTermsKernel = cuda.Kernel{PTX: &flowPTX, Name: "flowTerms", Threads: 256, Params: ""}

// FlowTerms launches flowTerms of flow.cu in blocks of 256 threads.
func FlowTerms(stream *cuda.Stream, grid cuda.Grid, terms cuda.Buffer, a cuda.Buffer, b cuda.Buffer, field cuda.Buffer, h int, w int) {
	args := &struct {
		terms uintptr
		a     uintptr
		b     uintptr
		field uintptr
		h     int32
		w     int32
	}{terms.Address(), a.Address(), b.Address(), field.Address(), int32(h), int32(w)}
	stream.Launch(&flowTermsKernel, [3]int{}, grid, 0, []unsafe.Pointer{unsafe.Pointer(&args.terms), unsafe.Pointer(&args.a), unsafe.Pointer(&args.b), unsafe.Pointer(&args.field), unsafe.Pointer(&args.h), unsafe.Pointer(&args.w)}, terms, a, b, field)
}

var flowStepKernel = cuda.Kernel{PTX: &flowPTX, Name: "flowStep", Threads: 256, Params: ""}

// FlowStep launches flowStep of flow.cu in blocks of 256 threads.
func FlowStep(stream *cuda.Stream, grid cuda.Grid, out cuda.Buffer, field cuda.Buffer, terms cuda.Buffer, h int, w int) {
	args := &struct {
		out   uintptr
		field uintptr
		terms uintptr
		h     int32
		w     int32
	}{out.Address(), field.Address(), terms.Address(), int32(h), int32(w)}
	stream.Launch(&flowStepKernel, [3]int{}, grid, 0, []unsafe.Pointer{unsafe.Pointer(&args.out), unsafe.Pointer(&args.field), unsafe.Pointer(&args.terms), unsafe.Pointer(&args.h), unsafe.Pointer(&args.w)}, out, field, terms)
}

var flowSearchKernel = cuda.Kernel{PTX: &flowPTX, Name: "flowSearch", Threads: 64, Params: ""}

// FlowSearch launches flowSearch of flow.cu in blocks of 64 threads.
func FlowSearch(stream *cuda.Stream, grid cuda.Grid, out cuda.Buffer, patches cuda.Buffer, a cuda.Buffer, b cuda.Buffer, h int, w int, reach int, radius int) {
	args := &struct {
		out     uintptr
		patches uintptr
		a       uintptr
		b       uintptr
		h       int32
		w       int32
		reach   int32
		radius  int32
	}{out.Address(), patches.Address(), a.Address(), b.Address(), int32(h), int32(w), int32(reach), int32(radius)}
	stream.Launch(&flowSearchKernel, [3]int{}, grid, 0, []unsafe.Pointer{unsafe.Pointer(&args.out), unsafe.Pointer(&args.patches), unsafe.Pointer(&args.a), unsafe.Pointer(&args.b), unsafe.Pointer(&args.h), unsafe.Pointer(&args.w), unsafe.Pointer(&args.reach), unsafe.Pointer(&args.radius)}, out, patches, a, b)
}

var flowBlendKernel = cuda.Kernel{PTX: &flowPTX, Name: "flowBlend", Threads: 256, Params: ""}

// FlowBlend launches flowBlend of flow.cu in blocks of 256 threads.
func FlowBlend(stream *cuda.Stream, grid cuda.Grid, field cuda.Buffer, patches cuda.Buffer, a cuda.Buffer, b cuda.Buffer, planes int, h int, w int) {
	args := &struct {
		field   uintptr
		patches uintptr
		a       uintptr
		b       uintptr
		planes  int32
		h       int32
		w       int32
	}{field.Address(), patches.Address(), a.Address(), b.Address(), int32(planes), int32(h), int32(w)}
	stream.Launch(&flowBlendKernel, [3]int{}, grid, 0, []unsafe.Pointer{unsafe.Pointer(&args.field), unsafe.Pointer(&args.patches), unsafe.Pointer(&args.a), unsafe.Pointer(&args.b), unsafe.Pointer(&args.planes), unsafe.Pointer(&args.h), unsafe.Pointer(&args.w)}, field, patches, a, b)
}
