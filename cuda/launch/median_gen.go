// Code generated from median.cu. DO NOT EDIT.

package launch

import (
	_ "embed"
	"unsafe"

	"github.com/gopherscope/gopherscope/cuda"
)

//go:embed median.ptx
var medianPTX string

var medianOfCubeKernel = cuda.Kernel{PTX: &medianPTX, Name: "medianOfCube", Threads: 128, Params: "i"}

// MedianOfCube launches medianOfCube of median.cu in blocks of 128 threads.
func MedianOfCube(stream *cuda.Stream, grid cuda.Grid, ofSide int, out cuda.Buffer, in cuda.Buffer, n cuda.Extent, padded cuda.Extent, planes int) {
	args := &struct {
		out    uintptr
		in     uintptr
		n      cuda.Extent
		padded cuda.Extent
		planes int32
	}{out.Address(), in.Address(), n, padded, int32(planes)}
	stream.Launch(&medianOfCubeKernel, [3]int{ofSide}, grid, 0, []unsafe.Pointer{unsafe.Pointer(&args.out), unsafe.Pointer(&args.in), unsafe.Pointer(&args.n), unsafe.Pointer(&args.padded), unsafe.Pointer(&args.planes)}, out, in)
}
