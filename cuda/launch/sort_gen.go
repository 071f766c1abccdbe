// Code generated from sort.cu. DO NOT EDIT.

package launch

import (
	_ "embed"
	"unsafe"

	"github.com/gopherscope/gopherscope/cuda"
)

//go:embed sort.ptx
var sortPTX string

// Ordering is the enum of that name in sort.cu.
type Ordering int32

// The values of Ordering.
const (
	OrderUnsigned Ordering = iota
	OrderSigned
	OrderFloat
)

var sortShortKernel = cuda.Kernel{PTX: &sortPTX, Name: "sortShort", Threads: 256, Params: "ti"}

// SortShort launches sortShort of sort.cu in blocks of 256 threads.
func SortShort(stream *cuda.Stream, grid cuda.Grid, ofK cuda.Type, ofIndexed int, values cuda.Buffer, indices cuda.Buffer, in cuda.Buffer, order Ordering, n int, shift int, lines int) {
	args := &struct {
		values  uintptr
		indices uintptr
		in      uintptr
		order   Ordering
		n       int32
		shift   int32
		lines   int64
	}{values.Address(), indices.Address(), in.Address(), order, int32(n), int32(shift), int64(lines)}
	stream.Launch(&sortShortKernel, [3]int{int(ofK), ofIndexed}, grid, 0, []unsafe.Pointer{unsafe.Pointer(&args.values), unsafe.Pointer(&args.indices), unsafe.Pointer(&args.in), unsafe.Pointer(&args.order), unsafe.Pointer(&args.n), unsafe.Pointer(&args.shift), unsafe.Pointer(&args.lines)}, values, indices, in)
}

var countBytesKernel = cuda.Kernel{PTX: &sortPTX, Name: "countBytes", Threads: 256, Params: "t"}

// CountBytes launches countBytes of sort.cu in blocks of 256 threads.
func CountBytes(stream *cuda.Stream, grid cuda.Grid, ofK cuda.Type, counts cuda.Buffer, in cuda.Buffer, order Ordering, indexed int, shift int, n int, tiles int) {
	args := &struct {
		counts  uintptr
		in      uintptr
		order   Ordering
		indexed int32
		shift   int32
		n       int32
		tiles   int32
	}{counts.Address(), in.Address(), order, int32(indexed), int32(shift), int32(n), int32(tiles)}
	stream.Launch(&countBytesKernel, [3]int{int(ofK)}, grid, 0, []unsafe.Pointer{unsafe.Pointer(&args.counts), unsafe.Pointer(&args.in), unsafe.Pointer(&args.order), unsafe.Pointer(&args.indexed), unsafe.Pointer(&args.shift), unsafe.Pointer(&args.n), unsafe.Pointer(&args.tiles)}, counts, in)
}

var spreadBytesKernel = cuda.Kernel{PTX: &sortPTX, Name: "spreadBytes", Threads: 256, Params: "ti"}

// SpreadBytes launches spreadBytes of sort.cu in blocks of 256 threads.
func SpreadBytes(stream *cuda.Stream, grid cuda.Grid, ofK cuda.Type, ofIndexed int, out cuda.Buffer, outIndices cuda.Buffer, in cuda.Buffer, indices cuda.Buffer, ends cuda.Buffer, order Ordering, outOrder Ordering, shift int, n int, tiles int) {
	args := &struct {
		out        uintptr
		outIndices uintptr
		in         uintptr
		indices    uintptr
		ends       uintptr
		order      Ordering
		outOrder   Ordering
		shift      int32
		n          int32
		tiles      int32
	}{out.Address(), outIndices.Address(), in.Address(), indices.Address(), ends.Address(), order, outOrder, int32(shift), int32(n), int32(tiles)}
	stream.Launch(&spreadBytesKernel, [3]int{int(ofK), ofIndexed}, grid, 0, []unsafe.Pointer{unsafe.Pointer(&args.out), unsafe.Pointer(&args.outIndices), unsafe.Pointer(&args.in), unsafe.Pointer(&args.indices), unsafe.Pointer(&args.ends), unsafe.Pointer(&args.order), unsafe.Pointer(&args.outOrder), unsafe.Pointer(&args.shift), unsafe.Pointer(&args.n), unsafe.Pointer(&args.tiles)}, out, outIndices, in, indices, ends)
}
