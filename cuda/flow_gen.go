// Code generated from flow.cu. DO NOT EDIT.

package cuda

import (
	_ "embed"
	"unsafe"
)

//go:embed flow.ptx
var flowPTX string

var flowWarpKernel = kernel{&flowPTX, "flowWarp", 256, "", false}

// FlowWarp launches flowWarp of flow.cu in blocks of 256 threads.
func FlowWarp(stream *Stream, grid Grid, out Buffer, in Buffer, field Buffer, channels int, h int, w int) {
	args := &struct {
		out      uintptr
		in       uintptr
		field    uintptr
		channels int32
		h        int32
		w        int32
	}{out.address(), in.address(), field.address(), int32(channels), int32(h), int32(w)}
	stream.launch(entry{&flowWarpKernel, [3]int{}}, grid, 0, []unsafe.Pointer{unsafe.Pointer(&args.out), unsafe.Pointer(&args.in), unsafe.Pointer(&args.field), unsafe.Pointer(&args.channels), unsafe.Pointer(&args.h), unsafe.Pointer(&args.w)}, out, in, field)
}

var flowTermsKernel = kernel{&flowPTX, "flowTerms", 256, "", false}

// FlowTerms launches flowTerms of flow.cu in blocks of 256 threads.
func FlowTerms(stream *Stream, grid Grid, terms Buffer, a Buffer, b Buffer, field Buffer, h int, w int) {
	args := &struct {
		terms uintptr
		a     uintptr
		b     uintptr
		field uintptr
		h     int32
		w     int32
	}{terms.address(), a.address(), b.address(), field.address(), int32(h), int32(w)}
	stream.launch(entry{&flowTermsKernel, [3]int{}}, grid, 0, []unsafe.Pointer{unsafe.Pointer(&args.terms), unsafe.Pointer(&args.a), unsafe.Pointer(&args.b), unsafe.Pointer(&args.field), unsafe.Pointer(&args.h), unsafe.Pointer(&args.w)}, terms, a, b, field)
}

var flowStepKernel = kernel{&flowPTX, "flowStep", 256, "", false}

// FlowStep launches flowStep of flow.cu in blocks of 256 threads.
func FlowStep(stream *Stream, grid Grid, out Buffer, field Buffer, terms Buffer, h int, w int) {
	args := &struct {
		out   uintptr
		field uintptr
		terms uintptr
		h     int32
		w     int32
	}{out.address(), field.address(), terms.address(), int32(h), int32(w)}
	stream.launch(entry{&flowStepKernel, [3]int{}}, grid, 0, []unsafe.Pointer{unsafe.Pointer(&args.out), unsafe.Pointer(&args.field), unsafe.Pointer(&args.terms), unsafe.Pointer(&args.h), unsafe.Pointer(&args.w)}, out, field, terms)
}

var flowSearchKernel = kernel{&flowPTX, "flowSearch", 64, "", false}

// FlowSearch launches flowSearch of flow.cu in blocks of 64 threads.
func FlowSearch(stream *Stream, grid Grid, out Buffer, patches Buffer, a Buffer, b Buffer, h int, w int, reach int, radius int) {
	args := &struct {
		out     uintptr
		patches uintptr
		a       uintptr
		b       uintptr
		h       int32
		w       int32
		reach   int32
		radius  int32
	}{out.address(), patches.address(), a.address(), b.address(), int32(h), int32(w), int32(reach), int32(radius)}
	stream.launch(entry{&flowSearchKernel, [3]int{}}, grid, 0, []unsafe.Pointer{unsafe.Pointer(&args.out), unsafe.Pointer(&args.patches), unsafe.Pointer(&args.a), unsafe.Pointer(&args.b), unsafe.Pointer(&args.h), unsafe.Pointer(&args.w), unsafe.Pointer(&args.reach), unsafe.Pointer(&args.radius)}, out, patches, a, b)
}

var flowBlendKernel = kernel{&flowPTX, "flowBlend", 256, "", false}

// FlowBlend launches flowBlend of flow.cu in blocks of 256 threads.
func FlowBlend(stream *Stream, grid Grid, field Buffer, patches Buffer, a Buffer, b Buffer, planes int, h int, w int) {
	args := &struct {
		field   uintptr
		patches uintptr
		a       uintptr
		b       uintptr
		planes  int32
		h       int32
		w       int32
	}{field.address(), patches.address(), a.address(), b.address(), int32(planes), int32(h), int32(w)}
	stream.launch(entry{&flowBlendKernel, [3]int{}}, grid, 0, []unsafe.Pointer{unsafe.Pointer(&args.field), unsafe.Pointer(&args.patches), unsafe.Pointer(&args.a), unsafe.Pointer(&args.b), unsafe.Pointer(&args.planes), unsafe.Pointer(&args.h), unsafe.Pointer(&args.w)}, field, patches, a, b)
}
