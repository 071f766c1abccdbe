// Code generated from rank.cu. DO NOT EDIT.

package launch

import (
	_ "embed"
	"unsafe"

	"github.com/gopherscope/gopherscope/cuda"
)

//go:embed rank.ptx
var rankPTX string

var rankByNetworkKernel = cuda.Kernel{PTX: &rankPTX, Name: "rankByNetwork", Threads: 128, Params: "ti"}

// RankByNetwork launches rankByNetwork of rank.cu in blocks of 128 threads.
func RankByNetwork(stream *cuda.Stream, grid cuda.Grid, ofT cuda.Type, ofSize int, out cuda.Buffer, in cuda.Buffer, offsets cuda.Buffer, count int, rank int, n cuda.Extent, padded cuda.Extent) {
	args := &struct {
		out     uintptr
		in      uintptr
		offsets uintptr
		count   int32
		rank    int32
		n       cuda.Extent
		padded  cuda.Extent
	}{out.Address(), in.Address(), offsets.Address(), int32(count), int32(rank), n, padded}
	stream.Launch(&rankByNetworkKernel, [3]int{int(ofT), ofSize}, grid, 0, []unsafe.Pointer{unsafe.Pointer(&args.out), unsafe.Pointer(&args.in), unsafe.Pointer(&args.offsets), unsafe.Pointer(&args.count), unsafe.Pointer(&args.rank), unsafe.Pointer(&args.n), unsafe.Pointer(&args.padded)}, out, in, offsets)
}

var rankBySortingKernel = cuda.Kernel{PTX: &rankPTX, Name: "rankBySorting", Threads: 128, Params: "ti"}

// RankBySorting launches rankBySorting of rank.cu in blocks of 128 threads.
func RankBySorting(stream *cuda.Stream, grid cuda.Grid, ofT cuda.Type, ofSize int, out cuda.Buffer, in cuda.Buffer, offsets cuda.Buffer, count int, rank int, n cuda.Extent, padded cuda.Extent) {
	args := &struct {
		out     uintptr
		in      uintptr
		offsets uintptr
		count   int32
		rank    int32
		n       cuda.Extent
		padded  cuda.Extent
	}{out.Address(), in.Address(), offsets.Address(), int32(count), int32(rank), n, padded}
	stream.Launch(&rankBySortingKernel, [3]int{int(ofT), ofSize}, grid, 0, []unsafe.Pointer{unsafe.Pointer(&args.out), unsafe.Pointer(&args.in), unsafe.Pointer(&args.offsets), unsafe.Pointer(&args.count), unsafe.Pointer(&args.rank), unsafe.Pointer(&args.n), unsafe.Pointer(&args.padded)}, out, in, offsets)
}

var rankByHalvingKernel = cuda.Kernel{PTX: &rankPTX, Name: "rankByHalving", Threads: 256, Params: "t"}

// RankByHalving launches rankByHalving of rank.cu in blocks of 256 threads.
func RankByHalving(stream *cuda.Stream, grid cuda.Grid, ofT cuda.Type, out cuda.Buffer, in cuda.Buffer, offsets cuda.Buffer, count int, rank int, n cuda.Extent, padded cuda.Extent) {
	args := &struct {
		out     uintptr
		in      uintptr
		offsets uintptr
		count   int32
		rank    int32
		n       cuda.Extent
		padded  cuda.Extent
	}{out.Address(), in.Address(), offsets.Address(), int32(count), int32(rank), n, padded}
	stream.Launch(&rankByHalvingKernel, [3]int{int(ofT)}, grid, 0, []unsafe.Pointer{unsafe.Pointer(&args.out), unsafe.Pointer(&args.in), unsafe.Pointer(&args.offsets), unsafe.Pointer(&args.count), unsafe.Pointer(&args.rank), unsafe.Pointer(&args.n), unsafe.Pointer(&args.padded)}, out, in, offsets)
}
