// Code generated from sparse.cu. DO NOT EDIT.

package launch

import (
	_ "embed"
	"unsafe"

	"github.com/gopherscope/gopherscope/cuda"
)

//go:embed sparse.ptx
var sparsePTX string

var sparseCountKernel = cuda.Kernel{PTX: &sparsePTX, Name: "sparseCount", Threads: 256, Params: ""}

// SparseCount launches sparseCount of sparse.cu in blocks of 256 threads.
func SparseCount(stream *cuda.Stream, grid cuda.Grid, counts cuda.Buffer, rows cuda.Buffer, size int, n int) {
	args := &struct {
		counts uintptr
		rows   uintptr
		size   int32
		n      int64
	}{counts.Address(), rows.Address(), int32(size), int64(n)}
	stream.Launch(&sparseCountKernel, [3]int{}, grid, 0, []unsafe.Pointer{unsafe.Pointer(&args.counts), unsafe.Pointer(&args.rows), unsafe.Pointer(&args.size), unsafe.Pointer(&args.n)}, counts, rows)
}

var sparseScatterKernel = cuda.Kernel{PTX: &sparsePTX, Name: "sparseScatter", Threads: 256, Params: ""}

// SparseScatter launches sparseScatter of sparse.cu in blocks of 256 threads.
func SparseScatter(stream *cuda.Stream, grid cuda.Grid, keys cuda.Buffer, filled cuda.Buffer, starts cuda.Buffer, rows cuda.Buffer, columns cuda.Buffer, size int, n int) {
	args := &struct {
		keys    uintptr
		filled  uintptr
		starts  uintptr
		rows    uintptr
		columns uintptr
		size    int32
		n       int64
	}{keys.Address(), filled.Address(), starts.Address(), rows.Address(), columns.Address(), int32(size), int64(n)}
	stream.Launch(&sparseScatterKernel, [3]int{}, grid, 0, []unsafe.Pointer{unsafe.Pointer(&args.keys), unsafe.Pointer(&args.filled), unsafe.Pointer(&args.starts), unsafe.Pointer(&args.rows), unsafe.Pointer(&args.columns), unsafe.Pointer(&args.size), unsafe.Pointer(&args.n)}, keys, filled, starts, rows, columns)
}

var sparseSortKernel = cuda.Kernel{PTX: &sparsePTX, Name: "sparseSort", Threads: 256, Params: ""}

// SparseSort launches sparseSort of sparse.cu in blocks of 256 threads.
func SparseSort(stream *cuda.Stream, grid cuda.Grid, sorted cuda.Buffer, leads cuda.Buffer, keys cuda.Buffer, starts cuda.Buffer, rows cuda.Buffer, size int, n int) {
	args := &struct {
		sorted uintptr
		leads  uintptr
		keys   uintptr
		starts uintptr
		rows   uintptr
		size   int32
		n      int64
	}{sorted.Address(), leads.Address(), keys.Address(), starts.Address(), rows.Address(), int32(size), int64(n)}
	stream.Launch(&sparseSortKernel, [3]int{}, grid, 0, []unsafe.Pointer{unsafe.Pointer(&args.sorted), unsafe.Pointer(&args.leads), unsafe.Pointer(&args.keys), unsafe.Pointer(&args.starts), unsafe.Pointer(&args.rows), unsafe.Pointer(&args.size), unsafe.Pointer(&args.n)}, sorted, leads, keys, starts, rows)
}

var sparseMergeKernel = cuda.Kernel{PTX: &sparsePTX, Name: "sparseMerge", Threads: 256, Params: "t"}

// SparseMerge launches sparseMerge of sparse.cu in blocks of 256 threads.
func SparseMerge(stream *cuda.Stream, grid cuda.Grid, ofT cuda.Type, blockColumns cuda.Buffer, blocks cuda.Buffer, sorted cuda.Buffer, numbers cuda.Buffer, rows cuda.Buffer, columns cuda.Buffer, values cuda.Buffer, size int, n int) {
	args := &struct {
		blockColumns uintptr
		blocks       uintptr
		sorted       uintptr
		numbers      uintptr
		rows         uintptr
		columns      uintptr
		values       uintptr
		size         int32
		n            int64
	}{blockColumns.Address(), blocks.Address(), sorted.Address(), numbers.Address(), rows.Address(), columns.Address(), values.Address(), int32(size), int64(n)}
	stream.Launch(&sparseMergeKernel, [3]int{int(ofT)}, grid, 0, []unsafe.Pointer{unsafe.Pointer(&args.blockColumns), unsafe.Pointer(&args.blocks), unsafe.Pointer(&args.sorted), unsafe.Pointer(&args.numbers), unsafe.Pointer(&args.rows), unsafe.Pointer(&args.columns), unsafe.Pointer(&args.values), unsafe.Pointer(&args.size), unsafe.Pointer(&args.n)}, blockColumns, blocks, sorted, numbers, rows, columns, values)
}

var sparsePositionsKernel = cuda.Kernel{PTX: &sparsePTX, Name: "sparsePositions", Threads: 256, Params: ""}

// SparsePositions launches sparsePositions of sparse.cu in blocks of 256 threads.
func SparsePositions(stream *cuda.Stream, grid cuda.Grid, rows cuda.Buffer, columns cuda.Buffer, starts cuda.Buffer, blockColumns cuda.Buffer, size int, blockRows int) {
	args := &struct {
		rows         uintptr
		columns      uintptr
		starts       uintptr
		blockColumns uintptr
		size         int32
		blockRows    int32
	}{rows.Address(), columns.Address(), starts.Address(), blockColumns.Address(), int32(size), int32(blockRows)}
	stream.Launch(&sparsePositionsKernel, [3]int{}, grid, 0, []unsafe.Pointer{unsafe.Pointer(&args.rows), unsafe.Pointer(&args.columns), unsafe.Pointer(&args.starts), unsafe.Pointer(&args.blockColumns), unsafe.Pointer(&args.size), unsafe.Pointer(&args.blockRows)}, rows, columns, starts, blockColumns)
}

var sparseTermsKernel = cuda.Kernel{PTX: &sparsePTX, Name: "sparseTerms", Threads: 256, Params: "t"}

// SparseTerms launches sparseTerms of sparse.cu in blocks of 256 threads.
func SparseTerms(stream *cuda.Stream, grid cuda.Grid, ofT cuda.Type, rows cuda.Buffer, columns cuda.Buffer, values cuda.Buffer, ends cuda.Buffer, aRows cuda.Buffer, aColumns cuda.Buffer, aValues cuda.Buffer, bStarts cuda.Buffer, bColumns cuda.Buffer, bValues cuda.Buffer, n int) {
	args := &struct {
		rows     uintptr
		columns  uintptr
		values   uintptr
		ends     uintptr
		aRows    uintptr
		aColumns uintptr
		aValues  uintptr
		bStarts  uintptr
		bColumns uintptr
		bValues  uintptr
		n        int64
	}{rows.Address(), columns.Address(), values.Address(), ends.Address(), aRows.Address(), aColumns.Address(), aValues.Address(), bStarts.Address(), bColumns.Address(), bValues.Address(), int64(n)}
	stream.Launch(&sparseTermsKernel, [3]int{int(ofT)}, grid, 0, []unsafe.Pointer{unsafe.Pointer(&args.rows), unsafe.Pointer(&args.columns), unsafe.Pointer(&args.values), unsafe.Pointer(&args.ends), unsafe.Pointer(&args.aRows), unsafe.Pointer(&args.aColumns), unsafe.Pointer(&args.aValues), unsafe.Pointer(&args.bStarts), unsafe.Pointer(&args.bColumns), unsafe.Pointer(&args.bValues), unsafe.Pointer(&args.n)}, rows, columns, values, ends, aRows, aColumns, aValues, bStarts, bColumns, bValues)
}
