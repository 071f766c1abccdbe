// Code generated from sample.cu. DO NOT EDIT.

package cuda

import (
	_ "embed"
	"unsafe"
)

//go:embed sample.ptx
var samplePTX string

var sampleKernel = kernel{&samplePTX, "sample", 256, "ti", false}

// Sample launches sample of sample.cu in blocks of 256 threads.
func Sample(stream *Stream, grid Grid, ofT Type, ofTaps int, out Buffer, in Buffer, n Extent, positions Buffer, axes int, shape Extent) {
	args := &struct {
		out       uintptr
		in        uintptr
		n         Extent
		positions uintptr
		axes      int32
		shape     Extent
	}{out.address(), in.address(), n, positions.address(), int32(axes), shape}
	stream.launch(entry{&sampleKernel, [3]int{int(ofT), ofTaps}}, grid, 0, []unsafe.Pointer{unsafe.Pointer(&args.out), unsafe.Pointer(&args.in), unsafe.Pointer(&args.n), unsafe.Pointer(&args.positions), unsafe.Pointer(&args.axes), unsafe.Pointer(&args.shape)}, out, in, positions)
}
