// Code generated from matrix.cu. DO NOT EDIT.

package launch

import (
	_ "embed"
	"unsafe"

	"github.com/gopherscope/gopherscope/cuda"
)

//go:embed matrix.ptx
var matrixPTX string

// Factor is the struct of that name in matrix.cu.
type Factor struct {
	Lines int64
	Apart int64
	Step  int64
}

var multiplySingleKernel = cuda.Kernel{PTX: &matrixPTX, Name: "multiplySingle", Threads: 256, Params: "i"}

// MultiplySingle launches multiplySingle of matrix.cu in blocks of 256 threads.
func MultiplySingle(stream *cuda.Stream, grid cuda.Grid, ofSide int, out cuda.Buffer, a cuda.Buffer, fa Factor, b cuda.Buffer, fb Factor, starts cuda.Buffer, batches int, depth int, span int) {
	args := &struct {
		out     uintptr
		a       uintptr
		fa      Factor
		b       uintptr
		fb      Factor
		starts  uintptr
		batches int64
		depth   int64
		span    int32
	}{out.Address(), a.Address(), fa, b.Address(), fb, starts.Address(), int64(batches), int64(depth), int32(span)}
	stream.Launch(&multiplySingleKernel, [3]int{ofSide}, grid, 0, []unsafe.Pointer{unsafe.Pointer(&args.out), unsafe.Pointer(&args.a), unsafe.Pointer(&args.fa), unsafe.Pointer(&args.b), unsafe.Pointer(&args.fb), unsafe.Pointer(&args.starts), unsafe.Pointer(&args.batches), unsafe.Pointer(&args.depth), unsafe.Pointer(&args.span)}, out, a, b, starts)
}

var multiplyDoubleKernel = cuda.Kernel{PTX: &matrixPTX, Name: "multiplyDouble", Threads: 256, Params: "i"}

// MultiplyDouble launches multiplyDouble of matrix.cu in blocks of 256 threads.
func MultiplyDouble(stream *cuda.Stream, grid cuda.Grid, ofSide int, out cuda.Buffer, a cuda.Buffer, fa Factor, b cuda.Buffer, fb Factor, starts cuda.Buffer, batches int, depth int, span int) {
	args := &struct {
		out     uintptr
		a       uintptr
		fa      Factor
		b       uintptr
		fb      Factor
		starts  uintptr
		batches int64
		depth   int64
		span    int32
	}{out.Address(), a.Address(), fa, b.Address(), fb, starts.Address(), int64(batches), int64(depth), int32(span)}
	stream.Launch(&multiplyDoubleKernel, [3]int{ofSide}, grid, 0, []unsafe.Pointer{unsafe.Pointer(&args.out), unsafe.Pointer(&args.a), unsafe.Pointer(&args.fa), unsafe.Pointer(&args.b), unsafe.Pointer(&args.fb), unsafe.Pointer(&args.starts), unsafe.Pointer(&args.batches), unsafe.Pointer(&args.depth), unsafe.Pointer(&args.span)}, out, a, b, starts)
}

var multiplyOnTensorCoresKernel = cuda.Kernel{PTX: &matrixPTX, Name: "multiplyOnTensorCores", Threads: 256, Params: "i"}

// MultiplyOnTensorCores launches multiplyOnTensorCores of matrix.cu in blocks of 256 threads.
func MultiplyOnTensorCores(stream *cuda.Stream, grid cuda.Grid, ofSide int, out cuda.Buffer, a cuda.Buffer, fa Factor, b cuda.Buffer, fb Factor, starts cuda.Buffer, batches int, depth int, span int) {
	args := &struct {
		out     uintptr
		a       uintptr
		fa      Factor
		b       uintptr
		fb      Factor
		starts  uintptr
		batches int64
		depth   int64
		span    int32
	}{out.Address(), a.Address(), fa, b.Address(), fb, starts.Address(), int64(batches), int64(depth), int32(span)}
	stream.Launch(&multiplyOnTensorCoresKernel, [3]int{ofSide}, grid, 0, []unsafe.Pointer{unsafe.Pointer(&args.out), unsafe.Pointer(&args.a), unsafe.Pointer(&args.fa), unsafe.Pointer(&args.b), unsafe.Pointer(&args.fb), unsafe.Pointer(&args.starts), unsafe.Pointer(&args.batches), unsafe.Pointer(&args.depth), unsafe.Pointer(&args.span)}, out, a, b, starts)
}
