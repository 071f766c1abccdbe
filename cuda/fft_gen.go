// Code generated from fft.cu. DO NOT EDIT.

package cuda

import (
	_ "embed"
	"unsafe"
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

var fftSingleKernel = kernel{&fftPTX, "fftSingle", 256, "i", true}

// FftSingle launches fftSingle of fft.cu in blocks of 256 threads.
func FftSingle(stream *Stream, grid Grid, sharedBytes int, ofColumns int, out Buffer, in Buffer, twiddles Buffer, places Buffer, plan FFTPlan) {
	args := &struct {
		out      uintptr
		in       uintptr
		twiddles uintptr
		places   uintptr
		plan     FFTPlan
	}{out.address(), in.address(), twiddles.address(), places.address(), plan}
	stream.launch(entry{&fftSingleKernel, [3]int{ofColumns}}, grid, sharedBytes, []unsafe.Pointer{unsafe.Pointer(&args.out), unsafe.Pointer(&args.in), unsafe.Pointer(&args.twiddles), unsafe.Pointer(&args.places), unsafe.Pointer(&args.plan)}, out, in, twiddles, places)
}

var fftDoubleKernel = kernel{&fftPTX, "fftDouble", 256, "i", true}

// FftDouble launches fftDouble of fft.cu in blocks of 256 threads.
func FftDouble(stream *Stream, grid Grid, sharedBytes int, ofColumns int, out Buffer, in Buffer, twiddles Buffer, places Buffer, plan FFTPlan) {
	args := &struct {
		out      uintptr
		in       uintptr
		twiddles uintptr
		places   uintptr
		plan     FFTPlan
	}{out.address(), in.address(), twiddles.address(), places.address(), plan}
	stream.launch(entry{&fftDoubleKernel, [3]int{ofColumns}}, grid, sharedBytes, []unsafe.Pointer{unsafe.Pointer(&args.out), unsafe.Pointer(&args.in), unsafe.Pointer(&args.twiddles), unsafe.Pointer(&args.places), unsafe.Pointer(&args.plan)}, out, in, twiddles, places)
}
