// Code generated from fft.cu. DO NOT EDIT.

package launch

import (
	_ "embed"
	"unsafe"

	"github.com/gopherscope/gopherscope/cuda"
)

//go:embed fft.ptx
var fftPTX string

// FFTPlan is the struct of that name in fft.cu.
type FFTPlan struct {
	Outer     int64
	Inner     int64
	N         int32
	InLength  int32
	OutLength int32
	RealIn    int32
	RealOut   int32
	Inverse   int32
	Scale     float64
	Width     int32
	Shift     int32
	Pitch     int32
	Stages    int32
	Radix     [8]int32
	Stride    [8]int32
	Twiddles  [8]int32
	PerStride [8]uint32
	PerLine   [8]uint32
	PerPart   [8]uint32
	PerLength uint32
}

var fftSingleKernel = cuda.Kernel{PTX: &fftPTX, Name: "fftSingle", Threads: 256, Params: "i", Dynamic: true}

// FftSingle launches fftSingle of fft.cu in blocks of 256 threads.
func FftSingle(stream *cuda.Stream, grid cuda.Grid, sharedBytes int, ofColumns int, out cuda.Buffer, in cuda.Buffer, twiddles cuda.Buffer, places cuda.Buffer, plan FFTPlan) {
	args := &struct {
		out      uintptr
		in       uintptr
		twiddles uintptr
		places   uintptr
		plan     FFTPlan
	}{out.Address(), in.Address(), twiddles.Address(), places.Address(), plan}
	stream.Launch(&fftSingleKernel, [3]int{ofColumns}, grid, sharedBytes, []unsafe.Pointer{unsafe.Pointer(&args.out), unsafe.Pointer(&args.in), unsafe.Pointer(&args.twiddles), unsafe.Pointer(&args.places), unsafe.Pointer(&args.plan)}, out, in, twiddles, places)
}

var fftDoubleKernel = cuda.Kernel{PTX: &fftPTX, Name: "fftDouble", Threads: 256, Params: "i", Dynamic: true}

// FftDouble launches fftDouble of fft.cu in blocks of 256 threads.
func FftDouble(stream *cuda.Stream, grid cuda.Grid, sharedBytes int, ofColumns int, out cuda.Buffer, in cuda.Buffer, twiddles cuda.Buffer, places cuda.Buffer, plan FFTPlan) {
	args := &struct {
		out      uintptr
		in       uintptr
		twiddles uintptr
		places   uintptr
		plan     FFTPlan
	}{out.Address(), in.Address(), twiddles.Address(), places.Address(), plan}
	stream.Launch(&fftDoubleKernel, [3]int{ofColumns}, grid, sharedBytes, []unsafe.Pointer{unsafe.Pointer(&args.out), unsafe.Pointer(&args.in), unsafe.Pointer(&args.twiddles), unsafe.Pointer(&args.places), unsafe.Pointer(&args.plan)}, out, in, twiddles, places)
}
