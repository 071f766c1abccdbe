// Code generated from sample.cu. DO NOT EDIT.

package launch

import (
	_ "embed"
	"unsafe"

	"github.com/gopherscope/gopherscope/cuda"
)

//go:embed sample.ptx
var samplePTX string

// Affine is the struct of that name in sample.cu.
type Affine struct {
	Rows [12]float64
}

var sampleKernel = cuda.Kernel{PTX: &samplePTX, Name: "sample", Threads: 256, Params: "ti"}

// Sample launches sample of sample.cu in blocks of 256 threads.
func Sample(stream *cuda.Stream, grid cuda.Grid, ofT cuda.Type, ofTaps int, out cuda.Buffer, in cuda.Buffer, n cuda.Extent, positions cuda.Buffer, affine Affine, slack float64, axes int, shape cuda.Extent, rows int) {
	args := &struct {
		out       uintptr
		in        uintptr
		n         cuda.Extent
		positions uintptr
		affine    Affine
		slack     float64
		axes      int32
		shape     cuda.Extent
		rows      int32
	}{out.Address(), in.Address(), n, positions.Address(), affine, slack, int32(axes), shape, int32(rows)}
	stream.Launch(&sampleKernel, [3]int{int(ofT), ofTaps}, grid, 0, []unsafe.Pointer{unsafe.Pointer(&args.out), unsafe.Pointer(&args.in), unsafe.Pointer(&args.n), unsafe.Pointer(&args.positions), unsafe.Pointer(&args.affine), unsafe.Pointer(&args.slack), unsafe.Pointer(&args.axes), unsafe.Pointer(&args.shape), unsafe.Pointer(&args.rows)}, out, in, positions)
}

var resizeKernel = cuda.Kernel{PTX: &samplePTX, Name: "resize", Threads: 256, Params: "ti"}

// Resize launches resize of sample.cu in blocks of 256 threads.
func Resize(stream *cuda.Stream, grid cuda.Grid, ofT cuda.Type, ofTaps int, out cuda.Buffer, in cuda.Buffer, n cuda.Extent, shape cuda.Extent, stepZ float64, stepY float64, stepX float64, shift float64, replicate int, planes int) {
	args := &struct {
		out       uintptr
		in        uintptr
		n         cuda.Extent
		shape     cuda.Extent
		stepZ     float64
		stepY     float64
		stepX     float64
		shift     float64
		replicate int32
		planes    int32
	}{out.Address(), in.Address(), n, shape, stepZ, stepY, stepX, shift, int32(replicate), int32(planes)}
	stream.Launch(&resizeKernel, [3]int{int(ofT), ofTaps}, grid, 0, []unsafe.Pointer{unsafe.Pointer(&args.out), unsafe.Pointer(&args.in), unsafe.Pointer(&args.n), unsafe.Pointer(&args.shape), unsafe.Pointer(&args.stepZ), unsafe.Pointer(&args.stepY), unsafe.Pointer(&args.stepX), unsafe.Pointer(&args.shift), unsafe.Pointer(&args.replicate), unsafe.Pointer(&args.planes)}, out, in)
}
