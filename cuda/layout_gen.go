// Code generated from layout.cu. DO NOT EDIT.

package cuda

import (
	_ "embed"
	"unsafe"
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

var generateKernel = kernel{&layoutPTX, "generate", 256, "t", false}

// Generate launches generate of layout.cu in blocks of 256 threads.
func Generate(stream *Stream, grid Grid, ofT Type, kind Sequence, out Buffer, seed uint64, n int) {
	args := &struct {
		kind Sequence
		out  uintptr
		seed uint64
		n    int64
	}{kind, out.address(), seed, int64(n)}
	stream.launch(entry{&generateKernel, [3]int{int(ofT)}}, grid, 0, []unsafe.Pointer{unsafe.Pointer(&args.kind), unsafe.Pointer(&args.out), unsafe.Pointer(&args.seed), unsafe.Pointer(&args.n)}, out)
}

var placeKernel = kernel{&layoutPTX, "place", 256, "t", false}

// Place launches place of layout.cu in blocks of 256 threads.
func Place(stream *Stream, grid Grid, ofT Type, out Buffer, in Buffer, width int, pitch int, n int) {
	args := &struct {
		out   uintptr
		in    uintptr
		width int64
		pitch int64
		n     int64
	}{out.address(), in.address(), int64(width), int64(pitch), int64(n)}
	stream.launch(entry{&placeKernel, [3]int{int(ofT)}}, grid, 0, []unsafe.Pointer{unsafe.Pointer(&args.out), unsafe.Pointer(&args.in), unsafe.Pointer(&args.width), unsafe.Pointer(&args.pitch), unsafe.Pointer(&args.n)}, out, in)
}

var swapAxesKernel = kernel{&layoutPTX, "swapAxes", 256, "t", false}

// SwapAxes launches swapAxes of layout.cu in blocks of 256 threads.
func SwapAxes(stream *Stream, grid Grid, ofT Type, out Buffer, in Buffer, batches int, rows int, columns int) {
	args := &struct {
		out     uintptr
		in      uintptr
		batches int64
		rows    int64
		columns int64
	}{out.address(), in.address(), int64(batches), int64(rows), int64(columns)}
	stream.launch(entry{&swapAxesKernel, [3]int{int(ofT)}}, grid, 0, []unsafe.Pointer{unsafe.Pointer(&args.out), unsafe.Pointer(&args.in), unsafe.Pointer(&args.batches), unsafe.Pointer(&args.rows), unsafe.Pointer(&args.columns)}, out, in)
}

var takeKernel = kernel{&layoutPTX, "take", 256, "t", false}

// Take launches take of layout.cu in blocks of 256 threads.
func Take(stream *Stream, grid Grid, ofT Type, out Buffer, in Buffer, index Buffer, count int, length int, inner int, n int) {
	args := &struct {
		out    uintptr
		in     uintptr
		index  uintptr
		count  int64
		length int64
		inner  int64
		n      int64
	}{out.address(), in.address(), index.address(), int64(count), int64(length), int64(inner), int64(n)}
	stream.launch(entry{&takeKernel, [3]int{int(ofT)}}, grid, 0, []unsafe.Pointer{unsafe.Pointer(&args.out), unsafe.Pointer(&args.in), unsafe.Pointer(&args.index), unsafe.Pointer(&args.count), unsafe.Pointer(&args.length), unsafe.Pointer(&args.inner), unsafe.Pointer(&args.n)}, out, in, index)
}
