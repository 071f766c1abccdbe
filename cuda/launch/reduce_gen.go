// Code generated from reduce.cu. DO NOT EDIT.

package launch

import (
	_ "embed"
	"unsafe"

	"github.com/gopherscope/gopherscope/cuda"
)

//go:embed reduce.ptx
var reducePTX string

// Lines is the struct of that name in reduce.cu.
type Lines struct {
	Outer int64
	N     int64
	Inner int64
	Parts int64
	Span  int64
}

var sumKernel = cuda.Kernel{PTX: &reducePTX, Name: "sum", Threads: 256, Params: "t", Dynamic: false}

// Sum launches sum of reduce.cu in blocks of 256 threads.
func Sum(stream *cuda.Stream, grid cuda.Grid, ofT cuda.Type, out cuda.Buffer, in cuda.Buffer, lines Lines) {
	args := &struct {
		out   uintptr
		in    uintptr
		lines Lines
	}{out.Address(), in.Address(), lines}
	stream.Launch(&sumKernel, [3]int{int(ofT)}, grid, 0, []unsafe.Pointer{unsafe.Pointer(&args.out), unsafe.Pointer(&args.in), unsafe.Pointer(&args.lines)}, out, in)
}

var sumSquaresKernel = cuda.Kernel{PTX: &reducePTX, Name: "sumSquares", Threads: 256, Params: "t", Dynamic: false}

// SumSquares launches sumSquares of reduce.cu in blocks of 256 threads.
func SumSquares(stream *cuda.Stream, grid cuda.Grid, ofT cuda.Type, out cuda.Buffer, in cuda.Buffer, centre cuda.Buffer, lines Lines) {
	args := &struct {
		out    uintptr
		in     uintptr
		centre uintptr
		lines  Lines
	}{out.Address(), in.Address(), centre.Address(), lines}
	stream.Launch(&sumSquaresKernel, [3]int{int(ofT)}, grid, 0, []unsafe.Pointer{unsafe.Pointer(&args.out), unsafe.Pointer(&args.in), unsafe.Pointer(&args.centre), unsafe.Pointer(&args.lines)}, out, in, centre)
}

var sumProductsKernel = cuda.Kernel{PTX: &reducePTX, Name: "sumProducts", Threads: 256, Params: "t", Dynamic: false}

// SumProducts launches sumProducts of reduce.cu in blocks of 256 threads.
func SumProducts(stream *cuda.Stream, grid cuda.Grid, ofT cuda.Type, out cuda.Buffer, in cuda.Buffer, other cuda.Buffer, lines Lines) {
	args := &struct {
		out   uintptr
		in    uintptr
		other uintptr
		lines Lines
	}{out.Address(), in.Address(), other.Address(), lines}
	stream.Launch(&sumProductsKernel, [3]int{int(ofT)}, grid, 0, []unsafe.Pointer{unsafe.Pointer(&args.out), unsafe.Pointer(&args.in), unsafe.Pointer(&args.other), unsafe.Pointer(&args.lines)}, out, in, other)
}

var extremeKernel = cuda.Kernel{PTX: &reducePTX, Name: "extreme", Threads: 256, Params: "t", Dynamic: false}

// Extreme launches extreme of reduce.cu in blocks of 256 threads.
func Extreme(stream *cuda.Stream, grid cuda.Grid, ofT cuda.Type, values cuda.Buffer, positions cuda.Buffer, in cuda.Buffer, earlier cuda.Buffer, largest int, lines Lines) {
	args := &struct {
		values    uintptr
		positions uintptr
		in        uintptr
		earlier   uintptr
		largest   int32
		lines     Lines
	}{values.Address(), positions.Address(), in.Address(), earlier.Address(), int32(largest), lines}
	stream.Launch(&extremeKernel, [3]int{int(ofT)}, grid, 0, []unsafe.Pointer{unsafe.Pointer(&args.values), unsafe.Pointer(&args.positions), unsafe.Pointer(&args.in), unsafe.Pointer(&args.earlier), unsafe.Pointer(&args.largest), unsafe.Pointer(&args.lines)}, values, positions, in, earlier)
}

var cumulateKernel = cuda.Kernel{PTX: &reducePTX, Name: "cumulate", Threads: 256, Params: "t", Dynamic: false}

// Cumulate launches cumulate of reduce.cu in blocks of 256 threads.
func Cumulate(stream *cuda.Stream, grid cuda.Grid, ofT cuda.Type, out cuda.Buffer, in cuda.Buffer, totals cuda.Buffer, l Lines) {
	args := &struct {
		out    uintptr
		in     uintptr
		totals uintptr
		l      Lines
	}{out.Address(), in.Address(), totals.Address(), l}
	stream.Launch(&cumulateKernel, [3]int{int(ofT)}, grid, 0, []unsafe.Pointer{unsafe.Pointer(&args.out), unsafe.Pointer(&args.in), unsafe.Pointer(&args.totals), unsafe.Pointer(&args.l)}, out, in, totals)
}

var histogramKernel = cuda.Kernel{PTX: &reducePTX, Name: "histogram", Threads: 256, Params: "t", Dynamic: false}

// Histogram launches histogram of reduce.cu in blocks of 256 threads.
func Histogram(stream *cuda.Stream, grid cuda.Grid, ofT cuda.Type, counts cuda.Buffer, bins int, in cuda.Buffer, n int, low float64, high float64) {
	args := &struct {
		counts uintptr
		bins   int32
		in     uintptr
		n      int64
		low    float64
		high   float64
	}{counts.Address(), int32(bins), in.Address(), int64(n), low, high}
	stream.Launch(&histogramKernel, [3]int{int(ofT)}, grid, 0, []unsafe.Pointer{unsafe.Pointer(&args.counts), unsafe.Pointer(&args.bins), unsafe.Pointer(&args.in), unsafe.Pointer(&args.n), unsafe.Pointer(&args.low), unsafe.Pointer(&args.high)}, counts, in)
}

var countDigitsKernel = cuda.Kernel{PTX: &reducePTX, Name: "countDigits", Threads: 256, Params: "t", Dynamic: false}

// CountDigits launches countDigits of reduce.cu in blocks of 256 threads.
func CountDigits(stream *cuda.Stream, grid cuda.Grid, ofT cuda.Type, counts cuda.Buffer, in cuda.Buffer, n int, prefix uint64, known int) {
	args := &struct {
		counts uintptr
		in     uintptr
		n      int64
		prefix uint64
		known  int32
	}{counts.Address(), in.Address(), int64(n), prefix, int32(known)}
	stream.Launch(&countDigitsKernel, [3]int{int(ofT)}, grid, 0, []unsafe.Pointer{unsafe.Pointer(&args.counts), unsafe.Pointer(&args.in), unsafe.Pointer(&args.n), unsafe.Pointer(&args.prefix), unsafe.Pointer(&args.known)}, counts, in)
}
