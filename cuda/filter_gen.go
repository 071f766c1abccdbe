// Code generated from filter.cu. DO NOT EDIT.

package cuda

import (
	_ "embed"
	"unsafe"
)

//go:embed filter.ptx
var filterPTX string

var correlateKernel = kernel{&filterPTX, "correlate", 256, "t", false}

// Correlate launches correlate of filter.cu in blocks of 256 threads.
func Correlate(stream *Stream, grid Grid, ofT Type, out Buffer, in Buffer, weights Buffer, taps int, border int, outer int, n int, inner int) {
	args := &struct {
		out     uintptr
		in      uintptr
		weights uintptr
		taps    int32
		border  int32
		outer   int64
		n       int32
		inner   int64
	}{out.address(), in.address(), weights.address(), int32(taps), int32(border), int64(outer), int32(n), int64(inner)}
	stream.launch(entry{&correlateKernel, [3]int{int(ofT)}}, grid, 0, []unsafe.Pointer{unsafe.Pointer(&args.out), unsafe.Pointer(&args.in), unsafe.Pointer(&args.weights), unsafe.Pointer(&args.taps), unsafe.Pointer(&args.border), unsafe.Pointer(&args.outer), unsafe.Pointer(&args.n), unsafe.Pointer(&args.inner)}, out, in, weights)
}
