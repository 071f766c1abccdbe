// Code generated from morphology.cu. DO NOT EDIT.

package launch

import (
	_ "embed"
	"unsafe"

	"github.com/gopherscope/gopherscope/cuda"
)

//go:embed morphology.ptx
var morphologyPTX string

var extremeAlongKernel = cuda.Kernel{PTX: &morphologyPTX, Name: "extremeAlong", Threads: 256, Params: "ti"}

// ExtremeAlong launches extremeAlong of morphology.cu in blocks of 256 threads.
func ExtremeAlong(stream *cuda.Stream, grid cuda.Grid, sharedBytes int, ofT cuda.Type, ofTiled int, out cuda.Buffer, in cuda.Buffer, taps int, before int, greatest int, outer int, n int, inner int) {
	args := &struct {
		out      uintptr
		in       uintptr
		taps     int32
		before   int32
		greatest int32
		outer    int64
		n        int32
		inner    int64
	}{out.Address(), in.Address(), int32(taps), int32(before), int32(greatest), int64(outer), int32(n), int64(inner)}
	stream.Launch(&extremeAlongKernel, [3]int{int(ofT), ofTiled}, grid, sharedBytes, []unsafe.Pointer{unsafe.Pointer(&args.out), unsafe.Pointer(&args.in), unsafe.Pointer(&args.taps), unsafe.Pointer(&args.before), unsafe.Pointer(&args.greatest), unsafe.Pointer(&args.outer), unsafe.Pointer(&args.n), unsafe.Pointer(&args.inner)}, out, in)
}

var windowExtremeKernel = cuda.Kernel{PTX: &morphologyPTX, Name: "windowExtreme", Threads: 256, Params: "t"}

// WindowExtreme launches windowExtreme of morphology.cu in blocks of 256 threads.
func WindowExtreme(stream *cuda.Stream, grid cuda.Grid, ofT cuda.Type, out cuda.Buffer, in cuda.Buffer, offsets cuda.Buffer, count int, greatest int, n cuda.Extent, padded cuda.Extent) {
	args := &struct {
		out      uintptr
		in       uintptr
		offsets  uintptr
		count    int32
		greatest int32
		n        cuda.Extent
		padded   cuda.Extent
	}{out.Address(), in.Address(), offsets.Address(), int32(count), int32(greatest), n, padded}
	stream.Launch(&windowExtremeKernel, [3]int{int(ofT)}, grid, 0, []unsafe.Pointer{unsafe.Pointer(&args.out), unsafe.Pointer(&args.in), unsafe.Pointer(&args.offsets), unsafe.Pointer(&args.count), unsafe.Pointer(&args.greatest), unsafe.Pointer(&args.n), unsafe.Pointer(&args.padded)}, out, in, offsets)
}

var packBitsKernel = cuda.Kernel{PTX: &morphologyPTX, Name: "packBits", Threads: 256, Params: ""}

// PackBits launches packBits of morphology.cu in blocks of 256 threads.
func PackBits(stream *cuda.Stream, grid cuda.Grid, bits cuda.Buffer, grey cuda.Buffer, mask cuda.Buffer, n cuda.Extent, pad cuda.Extent, words cuda.Extent, invert int) {
	args := &struct {
		bits   uintptr
		grey   uintptr
		mask   uintptr
		n      cuda.Extent
		pad    cuda.Extent
		words  cuda.Extent
		invert int32
	}{bits.Address(), grey.Address(), mask.Address(), n, pad, words, int32(invert)}
	stream.Launch(&packBitsKernel, [3]int{}, grid, 0, []unsafe.Pointer{unsafe.Pointer(&args.bits), unsafe.Pointer(&args.grey), unsafe.Pointer(&args.mask), unsafe.Pointer(&args.n), unsafe.Pointer(&args.pad), unsafe.Pointer(&args.words), unsafe.Pointer(&args.invert)}, bits, grey, mask)
}

var spreadBitsKernel = cuda.Kernel{PTX: &morphologyPTX, Name: "spreadBits", Threads: 256, Params: ""}

// SpreadBits launches spreadBits of morphology.cu in blocks of 256 threads.
func SpreadBits(stream *cuda.Stream, grid cuda.Grid, out cuda.Buffer, bits cuda.Buffer, chords cuda.Buffer, size int, n cuda.Extent, padded cuda.Extent, invert int) {
	args := &struct {
		out    uintptr
		bits   uintptr
		chords uintptr
		size   int32
		n      cuda.Extent
		padded cuda.Extent
		invert int32
	}{out.Address(), bits.Address(), chords.Address(), int32(size), n, padded, int32(invert)}
	stream.Launch(&spreadBitsKernel, [3]int{}, grid, 0, []unsafe.Pointer{unsafe.Pointer(&args.out), unsafe.Pointer(&args.bits), unsafe.Pointer(&args.chords), unsafe.Pointer(&args.size), unsafe.Pointer(&args.n), unsafe.Pointer(&args.padded), unsafe.Pointer(&args.invert)}, out, bits, chords)
}
