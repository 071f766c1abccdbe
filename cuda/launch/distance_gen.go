// Code generated from distance.cu. DO NOT EDIT.

package launch

import (
	_ "embed"
	"unsafe"

	"github.com/gopherscope/gopherscope/cuda"
)

//go:embed distance.ptx
var distancePTX string

var nearestAlongKernel = cuda.Kernel{PTX: &distancePTX, Name: "nearestAlong", Threads: 256, Params: "", Dynamic: false}

// NearestAlong launches nearestAlong of distance.cu in blocks of 256 threads.
func NearestAlong(stream *cuda.Stream, grid cuda.Grid, out cuda.Buffer, which cuda.Buffer, in cuda.Buffer, spacing float64, stride int, coarse int, outer int, n int, inner int) {
	args := &struct {
		out     uintptr
		which   uintptr
		in      uintptr
		spacing float64
		stride  int32
		coarse  int32
		outer   int64
		n       int32
		inner   int64
	}{out.Address(), which.Address(), in.Address(), spacing, int32(stride), int32(coarse), int64(outer), int32(n), int64(inner)}
	stream.Launch(&nearestAlongKernel, [3]int{}, grid, 0, []unsafe.Pointer{unsafe.Pointer(&args.out), unsafe.Pointer(&args.which), unsafe.Pointer(&args.in), unsafe.Pointer(&args.spacing), unsafe.Pointer(&args.stride), unsafe.Pointer(&args.coarse), unsafe.Pointer(&args.outer), unsafe.Pointer(&args.n), unsafe.Pointer(&args.inner)}, out, which, in)
}
