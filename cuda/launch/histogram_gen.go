// Code generated from histogram.cu. DO NOT EDIT.

package launch

import (
	_ "embed"
	"unsafe"

	"github.com/gopherscope/gopherscope/cuda"
)

//go:embed histogram.ptx
var histogramPTX string

var histogramKernel = cuda.Kernel{PTX: &histogramPTX, Name: "histogram", Threads: 256, Params: "t"}

// Histogram launches histogram of histogram.cu in blocks of 256 threads.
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

var countDigitsKernel = cuda.Kernel{PTX: &histogramPTX, Name: "countDigits", Threads: 256, Params: "t"}

// CountDigits launches countDigits of histogram.cu in blocks of 256 threads.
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
