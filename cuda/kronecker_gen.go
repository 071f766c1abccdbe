// Code generated from kronecker.cu. DO NOT EDIT.

package cuda

import (
	_ "embed"
	"unsafe"
)

//go:embed kronecker.ptx
var kroneckerPTX string

var kroneckerExpandKernel = kernel{&kroneckerPTX, "kroneckerExpand", 256, "", false}

// KroneckerExpand launches kroneckerExpand of kronecker.cu in blocks of 256 threads.
func KroneckerExpand(stream *Stream, grid Grid, values Buffer, rows Buffer, runs Buffer, kinds Buffer, weights Buffer, blocks Buffer, size int, diagonal int, n int) {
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
	}{values.address(), rows.address(), runs.address(), kinds.address(), weights.address(), blocks.address(), int32(size), int32(diagonal), int64(n)}
	stream.launch(entry{&kroneckerExpandKernel, [3]int{}}, grid, 0, []unsafe.Pointer{unsafe.Pointer(&args.values), unsafe.Pointer(&args.rows), unsafe.Pointer(&args.runs), unsafe.Pointer(&args.kinds), unsafe.Pointer(&args.weights), unsafe.Pointer(&args.blocks), unsafe.Pointer(&args.size), unsafe.Pointer(&args.diagonal), unsafe.Pointer(&args.n)}, values, rows, runs, kinds, weights, blocks)
}

var kroneckerMultiplyKernel = kernel{&kroneckerPTX, "kroneckerMultiply", 256, "i", false}

// KroneckerMultiply launches kroneckerMultiply of kronecker.cu in blocks of 256 threads.
func KroneckerMultiply(stream *Stream, grid Grid, ofSize int, y Buffer, rows Buffer, runs Buffer, kinds Buffer, columns Buffer, weights Buffer, blocks Buffer, x Buffer, n int, s Buffer, history Buffer, sums Buffer) {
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
	}{y.address(), rows.address(), runs.address(), kinds.address(), columns.address(), weights.address(), blocks.address(), x.address(), int64(n), s.address(), history.address(), sums.address()}
	stream.launch(entry{&kroneckerMultiplyKernel, [3]int{ofSize}}, grid, 0, []unsafe.Pointer{unsafe.Pointer(&args.y), unsafe.Pointer(&args.rows), unsafe.Pointer(&args.runs), unsafe.Pointer(&args.kinds), unsafe.Pointer(&args.columns), unsafe.Pointer(&args.weights), unsafe.Pointer(&args.blocks), unsafe.Pointer(&args.x), unsafe.Pointer(&args.n), unsafe.Pointer(&args.s), unsafe.Pointer(&args.history), unsafe.Pointer(&args.sums)}, y, rows, runs, kinds, columns, weights, blocks, x, s, history, sums)
}
