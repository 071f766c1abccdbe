// Code generated from hilbert.cu. DO NOT EDIT.

package launch

import (
	_ "embed"
	"unsafe"

	"github.com/gopherscope/gopherscope/cuda"
)

//go:embed hilbert.ptx
var hilbertPTX string

var hilbertAnalyticKernel = cuda.Kernel{PTX: &hilbertPTX, Name: "hilbertAnalytic", Threads: 128, Params: "ti"}

// HilbertAnalytic launches hilbertAnalytic of hilbert.cu in blocks of 128 threads.
func HilbertAnalytic(stream *cuda.Stream, grid cuda.Grid, ofT cuda.Type, ofEach int, out cuda.Buffer, in cuda.Buffer, isInt16 int, withMean int, turns cuda.Buffer, gains cuda.Buffer, frames int) {
	args := &struct {
		out      uintptr
		in       uintptr
		isInt16  int32
		withMean int32
		turns    uintptr
		gains    uintptr
		frames   int64
	}{out.Address(), in.Address(), int32(isInt16), int32(withMean), turns.Address(), gains.Address(), int64(frames)}
	stream.Launch(&hilbertAnalyticKernel, [3]int{int(ofT), ofEach}, grid, 0, []unsafe.Pointer{unsafe.Pointer(&args.out), unsafe.Pointer(&args.in), unsafe.Pointer(&args.isInt16), unsafe.Pointer(&args.withMean), unsafe.Pointer(&args.turns), unsafe.Pointer(&args.gains), unsafe.Pointer(&args.frames)}, out, in, turns, gains)
}
