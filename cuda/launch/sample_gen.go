// Code generated from sample.cu. DO NOT EDIT.

package launch

import (
	_ "embed"
	"unsafe"

	"github.com/gopherscope/gopherscope/cuda"
)

//go:embed sample.ptx
var samplePTX string

var sampleKernel = cuda.Kernel{PTX: &samplePTX, Name: "sample", Threads: 256, Params: "ti", Dynamic: false}

// Sample launches sample of sample.cu in blocks of 256 threads.
func Sample(stream *cuda.Stream, grid cuda.Grid, ofT cuda.Type, ofTaps int, out cuda.Buffer, in cuda.Buffer, n cuda.Extent, positions cuda.Buffer, slack float64, axes int, shape cuda.Extent, stepZ float64, stepY float64, stepX float64, shift float64, replicate int) {
	args := &struct {
		out       uintptr
		in        uintptr
		n         cuda.Extent
		positions uintptr
		slack     float64
		axes      int32
		shape     cuda.Extent
		stepZ     float64
		stepY     float64
		stepX     float64
		shift     float64
		replicate int32
	}{out.Address(), in.Address(), n, positions.Address(), slack, int32(axes), shape, stepZ, stepY, stepX, shift, int32(replicate)}
	stream.Launch(&sampleKernel, [3]int{int(ofT), ofTaps}, grid, 0, []unsafe.Pointer{unsafe.Pointer(&args.out), unsafe.Pointer(&args.in), unsafe.Pointer(&args.n), unsafe.Pointer(&args.positions), unsafe.Pointer(&args.slack), unsafe.Pointer(&args.axes), unsafe.Pointer(&args.shape), unsafe.Pointer(&args.stepZ), unsafe.Pointer(&args.stepY), unsafe.Pointer(&args.stepX), unsafe.Pointer(&args.shift), unsafe.Pointer(&args.replicate)}, out, in, positions)
}
