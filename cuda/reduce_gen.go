// Code generated from reduce.cu. DO NOT EDIT.

package cuda

import (
	_ "embed"
	"unsafe"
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

var sumKernel = kernel{&reducePTX, "sum", 256, "t", false}

// Sum launches sum of reduce.cu in blocks of 256 threads.
func Sum(stream *Stream, grid Grid, ofT Type, out Buffer, in Buffer, lines Lines) {
	args := &struct {
		out   uintptr
		in    uintptr
		lines Lines
	}{out.address(), in.address(), lines}
	stream.launch(entry{&sumKernel, [3]int{int(ofT)}}, grid, 0, []unsafe.Pointer{unsafe.Pointer(&args.out), unsafe.Pointer(&args.in), unsafe.Pointer(&args.lines)}, out, in)
}

var sumSquaresKernel = kernel{&reducePTX, "sumSquares", 256, "t", false}

// SumSquares launches sumSquares of reduce.cu in blocks of 256 threads.
func SumSquares(stream *Stream, grid Grid, ofT Type, out Buffer, in Buffer, centre Buffer, lines Lines) {
	args := &struct {
		out    uintptr
		in     uintptr
		centre uintptr
		lines  Lines
	}{out.address(), in.address(), centre.address(), lines}
	stream.launch(entry{&sumSquaresKernel, [3]int{int(ofT)}}, grid, 0, []unsafe.Pointer{unsafe.Pointer(&args.out), unsafe.Pointer(&args.in), unsafe.Pointer(&args.centre), unsafe.Pointer(&args.lines)}, out, in, centre)
}

var sumProductsKernel = kernel{&reducePTX, "sumProducts", 256, "t", false}

// SumProducts launches sumProducts of reduce.cu in blocks of 256 threads.
func SumProducts(stream *Stream, grid Grid, ofT Type, out Buffer, in Buffer, other Buffer, lines Lines) {
	args := &struct {
		out   uintptr
		in    uintptr
		other uintptr
		lines Lines
	}{out.address(), in.address(), other.address(), lines}
	stream.launch(entry{&sumProductsKernel, [3]int{int(ofT)}}, grid, 0, []unsafe.Pointer{unsafe.Pointer(&args.out), unsafe.Pointer(&args.in), unsafe.Pointer(&args.other), unsafe.Pointer(&args.lines)}, out, in, other)
}

var extremeKernel = kernel{&reducePTX, "extreme", 256, "t", false}

// Extreme launches extreme of reduce.cu in blocks of 256 threads.
func Extreme(stream *Stream, grid Grid, ofT Type, values Buffer, positions Buffer, in Buffer, earlier Buffer, largest int, lines Lines) {
	args := &struct {
		values    uintptr
		positions uintptr
		in        uintptr
		earlier   uintptr
		largest   int32
		lines     Lines
	}{values.address(), positions.address(), in.address(), earlier.address(), int32(largest), lines}
	stream.launch(entry{&extremeKernel, [3]int{int(ofT)}}, grid, 0, []unsafe.Pointer{unsafe.Pointer(&args.values), unsafe.Pointer(&args.positions), unsafe.Pointer(&args.in), unsafe.Pointer(&args.earlier), unsafe.Pointer(&args.largest), unsafe.Pointer(&args.lines)}, values, positions, in, earlier)
}

var cumulateKernel = kernel{&reducePTX, "cumulate", 256, "t", false}

// Cumulate launches cumulate of reduce.cu in blocks of 256 threads.
func Cumulate(stream *Stream, grid Grid, ofT Type, out Buffer, in Buffer, totals Buffer, l Lines) {
	args := &struct {
		out    uintptr
		in     uintptr
		totals uintptr
		l      Lines
	}{out.address(), in.address(), totals.address(), l}
	stream.launch(entry{&cumulateKernel, [3]int{int(ofT)}}, grid, 0, []unsafe.Pointer{unsafe.Pointer(&args.out), unsafe.Pointer(&args.in), unsafe.Pointer(&args.totals), unsafe.Pointer(&args.l)}, out, in, totals)
}

var histogramKernel = kernel{&reducePTX, "histogram", 256, "t", false}

// Histogram launches histogram of reduce.cu in blocks of 256 threads.
func Histogram(stream *Stream, grid Grid, ofT Type, counts Buffer, bins int, in Buffer, n int, low float64, high float64) {
	args := &struct {
		counts uintptr
		bins   int32
		in     uintptr
		n      int64
		low    float64
		high   float64
	}{counts.address(), int32(bins), in.address(), int64(n), low, high}
	stream.launch(entry{&histogramKernel, [3]int{int(ofT)}}, grid, 0, []unsafe.Pointer{unsafe.Pointer(&args.counts), unsafe.Pointer(&args.bins), unsafe.Pointer(&args.in), unsafe.Pointer(&args.n), unsafe.Pointer(&args.low), unsafe.Pointer(&args.high)}, counts, in)
}

var countDigitsKernel = kernel{&reducePTX, "countDigits", 256, "t", false}

// CountDigits launches countDigits of reduce.cu in blocks of 256 threads.
func CountDigits(stream *Stream, grid Grid, ofT Type, counts Buffer, in Buffer, n int, prefix uint64, known int) {
	args := &struct {
		counts uintptr
		in     uintptr
		n      int64
		prefix uint64
		known  int32
	}{counts.address(), in.address(), int64(n), prefix, int32(known)}
	stream.launch(entry{&countDigitsKernel, [3]int{int(ofT)}}, grid, 0, []unsafe.Pointer{unsafe.Pointer(&args.counts), unsafe.Pointer(&args.in), unsafe.Pointer(&args.n), unsafe.Pointer(&args.prefix), unsafe.Pointer(&args.known)}, counts, in)
}
