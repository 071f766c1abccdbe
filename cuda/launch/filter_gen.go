// Code generated from filter.cu. DO NOT EDIT.

package launch

import (
	_ "embed"
	"unsafe"

	"github.com/gopherscope/gopherscope/cuda"
)

//go:embed filter.ptx
var filterPTX string

// Triples is the struct of that name in filter.cu.
type Triples struct {
	Weights [9]float64
}

var correlateKernel = cuda.Kernel{PTX: &filterPTX, Name: "correlate", Threads: 256, Params: "ti"}

// Correlate launches correlate of filter.cu in blocks of 256 threads.
func Correlate(stream *cuda.Stream, grid cuda.Grid, sharedBytes int, ofT cuda.Type, ofTiled int, out cuda.Buffer, in cuda.Buffer, weights cuda.Buffer, taps int, border int, outer int, n int, inner int) {
	args := &struct {
		out     uintptr
		in      uintptr
		weights uintptr
		taps    int32
		border  int32
		outer   int64
		n       int32
		inner   int64
	}{out.Address(), in.Address(), weights.Address(), int32(taps), int32(border), int64(outer), int32(n), int64(inner)}
	stream.Launch(&correlateKernel, [3]int{int(ofT), ofTiled}, grid, sharedBytes, []unsafe.Pointer{unsafe.Pointer(&args.out), unsafe.Pointer(&args.in), unsafe.Pointer(&args.weights), unsafe.Pointer(&args.taps), unsafe.Pointer(&args.border), unsafe.Pointer(&args.outer), unsafe.Pointer(&args.n), unsafe.Pointer(&args.inner)}, out, in, weights)
}

var correlateTriplesKernel = cuda.Kernel{PTX: &filterPTX, Name: "correlateTriples", Threads: 128, Params: "ti"}

// CorrelateTriples launches correlateTriples of filter.cu in blocks of 128 threads.
func CorrelateTriples(stream *cuda.Stream, grid cuda.Grid, ofT cuda.Type, ofAxes int, out cuda.Buffer, in cuda.Buffer, triples Triples, border int, n cuda.Extent, planes int) {
	args := &struct {
		out     uintptr
		in      uintptr
		triples Triples
		border  int32
		n       cuda.Extent
		planes  int32
	}{out.Address(), in.Address(), triples, int32(border), n, int32(planes)}
	stream.Launch(&correlateTriplesKernel, [3]int{int(ofT), ofAxes}, grid, 0, []unsafe.Pointer{unsafe.Pointer(&args.out), unsafe.Pointer(&args.in), unsafe.Pointer(&args.triples), unsafe.Pointer(&args.border), unsafe.Pointer(&args.n), unsafe.Pointer(&args.planes)}, out, in)
}

var windowSumKernel = cuda.Kernel{PTX: &filterPTX, Name: "windowSum", Threads: 256, Params: "t"}

// WindowSum launches windowSum of filter.cu in blocks of 256 threads.
func WindowSum(stream *cuda.Stream, grid cuda.Grid, ofT cuda.Type, out cuda.Buffer, in cuda.Buffer, offsets cuda.Buffer, weights cuda.Buffer, count int, n cuda.Extent, padded cuda.Extent) {
	args := &struct {
		out     uintptr
		in      uintptr
		offsets uintptr
		weights uintptr
		count   int32
		n       cuda.Extent
		padded  cuda.Extent
	}{out.Address(), in.Address(), offsets.Address(), weights.Address(), int32(count), n, padded}
	stream.Launch(&windowSumKernel, [3]int{int(ofT)}, grid, 0, []unsafe.Pointer{unsafe.Pointer(&args.out), unsafe.Pointer(&args.in), unsafe.Pointer(&args.offsets), unsafe.Pointer(&args.weights), unsafe.Pointer(&args.count), unsafe.Pointer(&args.n), unsafe.Pointer(&args.padded)}, out, in, offsets, weights)
}
