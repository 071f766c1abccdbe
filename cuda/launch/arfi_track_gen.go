// Code generated from arfi_track.cu. DO NOT EDIT.

package launch

import (
	_ "embed"
	"unsafe"

	"github.com/gopherscope/gopherscope/cuda"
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

var arfiTrackKernel = cuda.Kernel{PTX: &arfi_trackPTX, Name: "arfiTrack", Threads: 128, Params: "t"}

// ArfiTrack launches arfiTrack of arfi_track.cu in blocks of 128 threads.
func ArfiTrack(stream *cuda.Stream, grid cuda.Grid, ofT cuda.Type, shifts cuda.Buffer, coefficients cuda.Buffer, signal cuda.Buffer, w ARFIWindows) {
	args := &struct {
		shifts       uintptr
		coefficients uintptr
		signal       uintptr
		w            ARFIWindows
	}{shifts.Address(), coefficients.Address(), signal.Address(), w}
	stream.Launch(&arfiTrackKernel, [3]int{int(ofT)}, grid, 0, []unsafe.Pointer{unsafe.Pointer(&args.shifts), unsafe.Pointer(&args.coefficients), unsafe.Pointer(&args.signal), unsafe.Pointer(&args.w)}, shifts, coefficients, signal)
}

var arfiSlideKernel = cuda.Kernel{PTX: &arfi_trackPTX, Name: "arfiSlide", Threads: 32, Params: "ti"}

// ArfiSlide launches arfiSlide of arfi_track.cu in blocks of 32 threads.
func ArfiSlide(stream *cuda.Stream, grid cuda.Grid, sharedBytes int, ofT cuda.Type, ofHop int, shifts cuda.Buffer, coefficients cuda.Buffer, signal cuda.Buffer, w ARFIWindows) {
	args := &struct {
		shifts       uintptr
		coefficients uintptr
		signal       uintptr
		w            ARFIWindows
	}{shifts.Address(), coefficients.Address(), signal.Address(), w}
	stream.Launch(&arfiSlideKernel, [3]int{int(ofT), ofHop}, grid, sharedBytes, []unsafe.Pointer{unsafe.Pointer(&args.shifts), unsafe.Pointer(&args.coefficients), unsafe.Pointer(&args.signal), unsafe.Pointer(&args.w)}, shifts, coefficients, signal)
}
