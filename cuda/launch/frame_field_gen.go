// Code generated from frame_field.cu. DO NOT EDIT.

package launch

import (
	_ "embed"
	"unsafe"

	"github.com/gopherscope/gopherscope/cuda"
)

//go:embed frame_field.ptx
var frame_fieldPTX string

// FrameRules is the struct of that name in frame_field.cu.
type FrameRules struct {
	Step        int32
	Slack       int32
	Sharp       int32
	FewestLit   int32
	FewestRim   int32
	LeastMargin int32
	MostMargin  int32
	Rising      float64
	Pixels      float64
}

// FrameTracker is the struct of that name in frame_field.cu.
type FrameTracker struct {
	View   int32
	Margin int32
	Enters [128]int32
	Lit    [128]int32
}

// FrameShape is the struct of that name in frame_field.cu.
type FrameShape struct {
	Count  int32
	Height int32
	Width  int32
	Pitch  int32
	Words  int32
}

var frameRaysKernel = cuda.Kernel{PTX: &frame_fieldPTX, Name: "frameRays", Threads: 128, Params: ""}

// FrameRays launches frameRays of frame_field.cu in blocks of 128 threads.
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

var frameLitKernel = cuda.Kernel{PTX: &frame_fieldPTX, Name: "frameLit", Threads: 256, Params: "i"}

// FrameLit launches frameLit of frame_field.cu in blocks of 256 threads.
func FrameLit(stream *cuda.Stream, grid cuda.Grid, ofCHANNELS int, views cuda.Buffer, in cuda.Buffer, dark int, from FrameShape, to FrameShape) {
	args := &struct {
		views uintptr
		in    uintptr
		dark  int32
		from  FrameShape
		to    FrameShape
	}{views.Address(), in.Address(), int32(dark), from, to}
	stream.Launch(&frameLitKernel, [3]int{ofCHANNELS}, grid, 0, []unsafe.Pointer{unsafe.Pointer(&args.views), unsafe.Pointer(&args.in), unsafe.Pointer(&args.dark), unsafe.Pointer(&args.from), unsafe.Pointer(&args.to)}, views, in)
}

var frameFollowKernel = cuda.Kernel{PTX: &frame_fieldPTX, Name: "frameFollow", Threads: 1024, Params: ""}

// FrameFollow launches frameFollow of frame_field.cu in blocks of 1024 threads.
func FrameFollow(stream *cuda.Stream, grid cuda.Grid, chosen cuda.Buffer, tracker cuda.Buffer, views cuda.Buffer, room cuda.Buffer, older cuda.Buffer, hits cuda.Buffer, in cuda.Buffer, channels int, rules FrameRules, from FrameShape, to FrameShape) {
	args := &struct {
		chosen   uintptr
		tracker  uintptr
		views    uintptr
		room     uintptr
		older    uintptr
		hits     uintptr
		in       uintptr
		channels int32
		rules    FrameRules
		from     FrameShape
		to       FrameShape
	}{chosen.Address(), tracker.Address(), views.Address(), room.Address(), older.Address(), hits.Address(), in.Address(), int32(channels), rules, from, to}
	stream.Launch(&frameFollowKernel, [3]int{}, grid, 0, []unsafe.Pointer{unsafe.Pointer(&args.chosen), unsafe.Pointer(&args.tracker), unsafe.Pointer(&args.views), unsafe.Pointer(&args.room), unsafe.Pointer(&args.older), unsafe.Pointer(&args.hits), unsafe.Pointer(&args.in), unsafe.Pointer(&args.channels), unsafe.Pointer(&args.rules), unsafe.Pointer(&args.from), unsafe.Pointer(&args.to)}, chosen, tracker, views, room, older, hits, in)
}

var frameFieldsKernel = cuda.Kernel{PTX: &frame_fieldPTX, Name: "frameFields", Threads: 256, Params: ""}

// FrameFields launches frameFields of frame_field.cu in blocks of 256 threads.
func FrameFields(stream *cuda.Stream, grid cuda.Grid, tissue cuda.Buffer, masks cuda.Buffer, views cuda.Buffer, chosen cuda.Buffer, allowed cuda.Buffer, s FrameShape) {
	args := &struct {
		tissue  uintptr
		masks   uintptr
		views   uintptr
		chosen  uintptr
		allowed uintptr
		s       FrameShape
	}{tissue.Address(), masks.Address(), views.Address(), chosen.Address(), allowed.Address(), s}
	stream.Launch(&frameFieldsKernel, [3]int{}, grid, 0, []unsafe.Pointer{unsafe.Pointer(&args.tissue), unsafe.Pointer(&args.masks), unsafe.Pointer(&args.views), unsafe.Pointer(&args.chosen), unsafe.Pointer(&args.allowed), unsafe.Pointer(&args.s)}, tissue, masks, views, chosen, allowed)
}
