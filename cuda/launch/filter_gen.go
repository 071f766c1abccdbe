// Code generated from filter.cu. DO NOT EDIT.

package launch

import (
	_ "embed"
	"unsafe"

	"github.com/gopherscope/gopherscope/cuda"
)

//go:embed filter.ptx
var filterPTX string

var correlateKernel = cuda.Kernel{PTX: &filterPTX, Name: "correlate", Threads: 256, Params: "t", Dynamic: false}

// Correlate launches correlate of filter.cu in blocks of 256 threads.
func Correlate(stream *cuda.Stream, grid cuda.Grid, ofT cuda.Type, out cuda.Buffer, in cuda.Buffer, weights cuda.Buffer, taps int, border int, outer int, n int, inner int) {
	args := &struct {
		out     uintptr
		in      uintptr
		weights uintptr
		taps    int32
		border  int32
		outer   int64
		n       int32
		inner   int64
	}{out.Address(), in.Address(), weights.Address(), int32(taps), int32(border), int64(outer), int32(n), int64(inner)}
	stream.Launch(&correlateKernel, [3]int{int(ofT)}, grid, 0, []unsafe.Pointer{unsafe.Pointer(&args.out), unsafe.Pointer(&args.in), unsafe.Pointer(&args.weights), unsafe.Pointer(&args.taps), unsafe.Pointer(&args.border), unsafe.Pointer(&args.outer), unsafe.Pointer(&args.n), unsafe.Pointer(&args.inner)}, out, in, weights)
}
