// Code generated from sparse.cu. DO NOT EDIT.

package cuda

import (
	_ "embed"
	"unsafe"
)

//go:embed sparse.ptx
var sparsePTX string

var sparseCountKernel = kernel{&sparsePTX, "sparseCount", 256, "", false}

// SparseCount launches sparseCount of sparse.cu in blocks of 256 threads.
func SparseCount(stream *Stream, grid Grid, counts Buffer, rows Buffer, size int, n int) {
	args := &struct {
		counts uintptr
		rows   uintptr
		size   int32
		n      int64
	}{counts.address(), rows.address(), int32(size), int64(n)}
	stream.launch(entry{&sparseCountKernel, [3]int{}}, grid, 0, []unsafe.Pointer{unsafe.Pointer(&args.counts), unsafe.Pointer(&args.rows), unsafe.Pointer(&args.size), unsafe.Pointer(&args.n)}, counts, rows)
}

var sparseScatterKernel = kernel{&sparsePTX, "sparseScatter", 256, "", false}

// SparseScatter launches sparseScatter of sparse.cu in blocks of 256 threads.
func SparseScatter(stream *Stream, grid Grid, keys Buffer, filled Buffer, starts Buffer, rows Buffer, columns Buffer, size int, n int) {
	args := &struct {
		keys    uintptr
		filled  uintptr
		starts  uintptr
		rows    uintptr
		columns uintptr
		size    int32
		n       int64
	}{keys.address(), filled.address(), starts.address(), rows.address(), columns.address(), int32(size), int64(n)}
	stream.launch(entry{&sparseScatterKernel, [3]int{}}, grid, 0, []unsafe.Pointer{unsafe.Pointer(&args.keys), unsafe.Pointer(&args.filled), unsafe.Pointer(&args.starts), unsafe.Pointer(&args.rows), unsafe.Pointer(&args.columns), unsafe.Pointer(&args.size), unsafe.Pointer(&args.n)}, keys, filled, starts, rows, columns)
}

var sparseSortKernel = kernel{&sparsePTX, "sparseSort", 256, "", false}

// SparseSort launches sparseSort of sparse.cu in blocks of 256 threads.
func SparseSort(stream *Stream, grid Grid, sorted Buffer, leads Buffer, keys Buffer, starts Buffer, rows Buffer, size int, n int) {
	args := &struct {
		sorted uintptr
		leads  uintptr
		keys   uintptr
		starts uintptr
		rows   uintptr
		size   int32
		n      int64
	}{sorted.address(), leads.address(), keys.address(), starts.address(), rows.address(), int32(size), int64(n)}
	stream.launch(entry{&sparseSortKernel, [3]int{}}, grid, 0, []unsafe.Pointer{unsafe.Pointer(&args.sorted), unsafe.Pointer(&args.leads), unsafe.Pointer(&args.keys), unsafe.Pointer(&args.starts), unsafe.Pointer(&args.rows), unsafe.Pointer(&args.size), unsafe.Pointer(&args.n)}, sorted, leads, keys, starts, rows)
}

var sparseMergeKernel = kernel{&sparsePTX, "sparseMerge", 256, "t", false}

// SparseMerge launches sparseMerge of sparse.cu in blocks of 256 threads.
func SparseMerge(stream *Stream, grid Grid, ofT Type, blockColumns Buffer, blocks Buffer, sorted Buffer, numbers Buffer, rows Buffer, columns Buffer, values Buffer, size int, n int) {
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
	}{blockColumns.address(), blocks.address(), sorted.address(), numbers.address(), rows.address(), columns.address(), values.address(), int32(size), int64(n)}
	stream.launch(entry{&sparseMergeKernel, [3]int{int(ofT)}}, grid, 0, []unsafe.Pointer{unsafe.Pointer(&args.blockColumns), unsafe.Pointer(&args.blocks), unsafe.Pointer(&args.sorted), unsafe.Pointer(&args.numbers), unsafe.Pointer(&args.rows), unsafe.Pointer(&args.columns), unsafe.Pointer(&args.values), unsafe.Pointer(&args.size), unsafe.Pointer(&args.n)}, blockColumns, blocks, sorted, numbers, rows, columns, values)
}

var sparsePositionsKernel = kernel{&sparsePTX, "sparsePositions", 256, "", false}

// SparsePositions launches sparsePositions of sparse.cu in blocks of 256 threads.
func SparsePositions(stream *Stream, grid Grid, rows Buffer, columns Buffer, starts Buffer, blockColumns Buffer, size int, blockRows int) {
	args := &struct {
		rows         uintptr
		columns      uintptr
		starts       uintptr
		blockColumns uintptr
		size         int32
		blockRows    int32
	}{rows.address(), columns.address(), starts.address(), blockColumns.address(), int32(size), int32(blockRows)}
	stream.launch(entry{&sparsePositionsKernel, [3]int{}}, grid, 0, []unsafe.Pointer{unsafe.Pointer(&args.rows), unsafe.Pointer(&args.columns), unsafe.Pointer(&args.starts), unsafe.Pointer(&args.blockColumns), unsafe.Pointer(&args.size), unsafe.Pointer(&args.blockRows)}, rows, columns, starts, blockColumns)
}

var sparseTermsKernel = kernel{&sparsePTX, "sparseTerms", 256, "t", false}

// SparseTerms launches sparseTerms of sparse.cu in blocks of 256 threads.
func SparseTerms(stream *Stream, grid Grid, ofT Type, rows Buffer, columns Buffer, values Buffer, ends Buffer, aRows Buffer, aColumns Buffer, aValues Buffer, bStarts Buffer, bColumns Buffer, bValues Buffer, n int) {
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
	}{rows.address(), columns.address(), values.address(), ends.address(), aRows.address(), aColumns.address(), aValues.address(), bStarts.address(), bColumns.address(), bValues.address(), int64(n)}
	stream.launch(entry{&sparseTermsKernel, [3]int{int(ofT)}}, grid, 0, []unsafe.Pointer{unsafe.Pointer(&args.rows), unsafe.Pointer(&args.columns), unsafe.Pointer(&args.values), unsafe.Pointer(&args.ends), unsafe.Pointer(&args.aRows), unsafe.Pointer(&args.aColumns), unsafe.Pointer(&args.aValues), unsafe.Pointer(&args.bStarts), unsafe.Pointer(&args.bColumns), unsafe.Pointer(&args.bValues), unsafe.Pointer(&args.n)}, rows, columns, values, ends, aRows, aColumns, aValues, bStarts, bColumns, bValues)
}
