// Code generated from arfi_track.cu. DO NOT EDIT.

package cuda

import (
	_ "embed"
	"unsafe"
)

//go:embed arfi_track.ptx
var arfi_trackPTX string

// ARFIEstimator is the enum of that name in arfi_track.cu.
type ARFIEstimator int32

// The values of ARFIEstimator.
const (
	ARFICorrelation ARFIEstimator = iota
	ARFIKasai
	ARFILoupas
)

// ARFIWindows is the struct of that name in arfi_track.cu.
type ARFIWindows struct {
	Pairs     int64
	Frames    int32
	Samples   int32
	First     int32
	Count     int32
	Length    int32
	Hop       int32
	Lags      int32
	Estimator int32
	Carrier   float64
}

var arfiAnalyticKernel = kernel{&arfi_trackPTX, "arfiAnalytic", 128, "ti", false}

// ArfiAnalytic launches arfiAnalytic of arfi_track.cu in blocks of 128 threads.
func ArfiAnalytic(stream *Stream, grid Grid, ofT Type, ofEach int, out Buffer, in Buffer, isInt16 int, turns Buffer, gains Buffer, frames int) {
	args := &struct {
		out     uintptr
		in      uintptr
		isInt16 int32
		turns   uintptr
		gains   uintptr
		frames  int64
	}{out.address(), in.address(), int32(isInt16), turns.address(), gains.address(), int64(frames)}
	stream.launch(entry{&arfiAnalyticKernel, [3]int{int(ofT), ofEach}}, grid, 0, []unsafe.Pointer{unsafe.Pointer(&args.out), unsafe.Pointer(&args.in), unsafe.Pointer(&args.isInt16), unsafe.Pointer(&args.turns), unsafe.Pointer(&args.gains), unsafe.Pointer(&args.frames)}, out, in, turns, gains)
}

var arfiTrackKernel = kernel{&arfi_trackPTX, "arfiTrack", 128, "t", false}

// ArfiTrack launches arfiTrack of arfi_track.cu in blocks of 128 threads.
func ArfiTrack(stream *Stream, grid Grid, ofT Type, shifts Buffer, coefficients Buffer, signal Buffer, w ARFIWindows) {
	args := &struct {
		shifts       uintptr
		coefficients uintptr
		signal       uintptr
		w            ARFIWindows
	}{shifts.address(), coefficients.address(), signal.address(), w}
	stream.launch(entry{&arfiTrackKernel, [3]int{int(ofT)}}, grid, 0, []unsafe.Pointer{unsafe.Pointer(&args.shifts), unsafe.Pointer(&args.coefficients), unsafe.Pointer(&args.signal), unsafe.Pointer(&args.w)}, shifts, coefficients, signal)
}

var arfiSlideKernel = kernel{&arfi_trackPTX, "arfiSlide", 32, "ti", true}

// ArfiSlide launches arfiSlide of arfi_track.cu in blocks of 32 threads.
func ArfiSlide(stream *Stream, grid Grid, sharedBytes int, ofT Type, ofHop int, shifts Buffer, coefficients Buffer, signal Buffer, w ARFIWindows) {
	args := &struct {
		shifts       uintptr
		coefficients uintptr
		signal       uintptr
		w            ARFIWindows
	}{shifts.address(), coefficients.address(), signal.address(), w}
	stream.launch(entry{&arfiSlideKernel, [3]int{int(ofT), ofHop}}, grid, sharedBytes, []unsafe.Pointer{unsafe.Pointer(&args.shifts), unsafe.Pointer(&args.coefficients), unsafe.Pointer(&args.signal), unsafe.Pointer(&args.w)}, shifts, coefficients, signal)
}
