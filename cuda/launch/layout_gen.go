// Code generated from layout.cu. DO NOT EDIT.

package launch

import (
	_ "embed"
	"unsafe"

	"github.com/gopherscope/gopherscope/cuda"
)

//go:embed layout.ptx
var layoutPTX string

// Sequence is the enum of that name in layout.cu.
type Sequence int32

// The values of Sequence.
const (
	SequenceIndex Sequence = iota
	SequenceUniform
	SequenceNormal
)

var generateKernel = cuda.Kernel{PTX: &layoutPTX, Name: "generate", Threads: 256, Params: "t", Dynamic: false}

// Generate launches generate of layout.cu in blocks of 256 threads.
func Generate(stream *cuda.Stream, grid cuda.Grid, ofT cuda.Type, kind Sequence, out cuda.Buffer, seed uint64, n int) {
	args := &struct {
		kind Sequence
		out  uintptr
		seed uint64
		n    int64
	}{kind, out.Address(), seed, int64(n)}
	stream.Launch(&generateKernel, [3]int{int(ofT)}, grid, 0, []unsafe.Pointer{unsafe.Pointer(&args.kind), unsafe.Pointer(&args.out), unsafe.Pointer(&args.seed), unsafe.Pointer(&args.n)}, out)
}

var placeKernel = cuda.Kernel{PTX: &layoutPTX, Name: "place", Threads: 256, Params: "t", Dynamic: false}

// Place launches place of layout.cu in blocks of 256 threads.
func Place(stream *cuda.Stream, grid cuda.Grid, ofT cuda.Type, out cuda.Buffer, in cuda.Buffer, width int, pitch int, n int) {
	args := &struct {
		out   uintptr
		in    uintptr
		width int64
		pitch int64
		n     int64
	}{out.Address(), in.Address(), int64(width), int64(pitch), int64(n)}
	stream.Launch(&placeKernel, [3]int{int(ofT)}, grid, 0, []unsafe.Pointer{unsafe.Pointer(&args.out), unsafe.Pointer(&args.in), unsafe.Pointer(&args.width), unsafe.Pointer(&args.pitch), unsafe.Pointer(&args.n)}, out, in)
}

var swapAxesKernel = cuda.Kernel{PTX: &layoutPTX, Name: "swapAxes", Threads: 256, Params: "t", Dynamic: false}

// SwapAxes launches swapAxes of layout.cu in blocks of 256 threads.
func SwapAxes(stream *cuda.Stream, grid cuda.Grid, ofT cuda.Type, out cuda.Buffer, in cuda.Buffer, batches int, rows int, columns int) {
	args := &struct {
		out     uintptr
		in      uintptr
		batches int64
		rows    int64
		columns int64
	}{out.Address(), in.Address(), int64(batches), int64(rows), int64(columns)}
	stream.Launch(&swapAxesKernel, [3]int{int(ofT)}, grid, 0, []unsafe.Pointer{unsafe.Pointer(&args.out), unsafe.Pointer(&args.in), unsafe.Pointer(&args.batches), unsafe.Pointer(&args.rows), unsafe.Pointer(&args.columns)}, out, in)
}

var takeKernel = cuda.Kernel{PTX: &layoutPTX, Name: "take", Threads: 256, Params: "t", Dynamic: false}

// Take launches take of layout.cu in blocks of 256 threads.
func Take(stream *cuda.Stream, grid cuda.Grid, ofT cuda.Type, out cuda.Buffer, in cuda.Buffer, index cuda.Buffer, count int, length int, inner int, n int) {
	args := &struct {
		out    uintptr
		in     uintptr
		index  uintptr
		count  int64
		length int64
		inner  int64
		n      int64
	}{out.Address(), in.Address(), index.Address(), int64(count), int64(length), int64(inner), int64(n)}
	stream.Launch(&takeKernel, [3]int{int(ofT)}, grid, 0, []unsafe.Pointer{unsafe.Pointer(&args.out), unsafe.Pointer(&args.in), unsafe.Pointer(&args.index), unsafe.Pointer(&args.count), unsafe.Pointer(&args.length), unsafe.Pointer(&args.inner), unsafe.Pointer(&args.n)}, out, in, index)
}
