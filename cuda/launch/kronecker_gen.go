// Code generated from kronecker.cu. DO NOT EDIT.

package launch

import (
	_ "embed"
	"unsafe"

	"github.com/gopherscope/gopherscope/cuda"
)

//go:embed kronecker.ptx
var kroneckerPTX string

var kroneckerExpandKernel = cuda.Kernel{PTX: &kroneckerPTX, Name: "kroneckerExpand", Threads: 256, Params: ""}

// KroneckerExpand launches kroneckerExpand of kronecker.cu in blocks of 256 threads.
func KroneckerExpand(stream *cuda.Stream, grid cuda.Grid, values cuda.Buffer, rows cuda.Buffer, runs cuda.Buffer, kinds cuda.Buffer, weights cuda.Buffer, blocks cuda.Buffer, size int, diagonal int, n int) {
	args := &struct {
		values   uintptr
		rows     uintptr
		runs     uintptr
		kinds    uintptr
		weights  uintptr
		blocks   uintptr
		size     int32
		diagonal int32
		n        int64
	}{values.Address(), rows.Address(), runs.Address(), kinds.Address(), weights.Address(), blocks.Address(), int32(size), int32(diagonal), int64(n)}
	stream.Launch(&kroneckerExpandKernel, [3]int{}, grid, 0, []unsafe.Pointer{unsafe.Pointer(&args.values), unsafe.Pointer(&args.rows), unsafe.Pointer(&args.runs), unsafe.Pointer(&args.kinds), unsafe.Pointer(&args.weights), unsafe.Pointer(&args.blocks), unsafe.Pointer(&args.size), unsafe.Pointer(&args.diagonal), unsafe.Pointer(&args.n)}, values, rows, runs, kinds, weights, blocks)
}

var kroneckerMultiplyKernel = cuda.Kernel{PTX: &kroneckerPTX, Name: "kroneckerMultiply", Threads: 256, Params: "i"}

// KroneckerMultiply launches kroneckerMultiply of kronecker.cu in blocks of 256 threads.
func KroneckerMultiply(stream *cuda.Stream, grid cuda.Grid, ofSize int, y cuda.Buffer, rows cuda.Buffer, runs cuda.Buffer, kinds cuda.Buffer, columns cuda.Buffer, weights cuda.Buffer, blocks cuda.Buffer, x cuda.Buffer, n int, s cuda.Buffer, history cuda.Buffer, sums cuda.Buffer) {
	args := &struct {
		y       uintptr
		rows    uintptr
		runs    uintptr
		kinds   uintptr
		columns uintptr
		weights uintptr
		blocks  uintptr
		x       uintptr
		n       int64
		s       uintptr
		history uintptr
		sums    uintptr
	}{y.Address(), rows.Address(), runs.Address(), kinds.Address(), columns.Address(), weights.Address(), blocks.Address(), x.Address(), int64(n), s.Address(), history.Address(), sums.Address()}
	stream.Launch(&kroneckerMultiplyKernel, [3]int{ofSize}, grid, 0, []unsafe.Pointer{unsafe.Pointer(&args.y), unsafe.Pointer(&args.rows), unsafe.Pointer(&args.runs), unsafe.Pointer(&args.kinds), unsafe.Pointer(&args.columns), unsafe.Pointer(&args.weights), unsafe.Pointer(&args.blocks), unsafe.Pointer(&args.x), unsafe.Pointer(&args.n), unsafe.Pointer(&args.s), unsafe.Pointer(&args.history), unsafe.Pointer(&args.sums)}, y, rows, runs, kinds, columns, weights, blocks, x, s, history, sums)
}
