// Code generated from neighbourhood.cu. DO NOT EDIT.

package launch

import (
	_ "embed"
	"unsafe"

	"github.com/gopherscope/gopherscope/cuda"
)

//go:embed neighbourhood.ptx
var neighbourhoodPTX string

var windowExtremeKernel = cuda.Kernel{PTX: &neighbourhoodPTX, Name: "windowExtreme", Threads: 256, Params: "t", Dynamic: false}

// WindowExtreme launches windowExtreme of neighbourhood.cu in blocks of 256 threads.
func WindowExtreme(stream *cuda.Stream, grid cuda.Grid, ofT cuda.Type, out cuda.Buffer, in cuda.Buffer, offsets cuda.Buffer, count int, n cuda.Extent, reach cuda.Extent, greatest int) {
	args := &struct {
		out      uintptr
		in       uintptr
		offsets  uintptr
		count    int32
		n        cuda.Extent
		reach    cuda.Extent
		greatest int32
	}{out.Address(), in.Address(), offsets.Address(), int32(count), n, reach, int32(greatest)}
	stream.Launch(&windowExtremeKernel, [3]int{int(ofT)}, grid, 0, []unsafe.Pointer{unsafe.Pointer(&args.out), unsafe.Pointer(&args.in), unsafe.Pointer(&args.offsets), unsafe.Pointer(&args.count), unsafe.Pointer(&args.n), unsafe.Pointer(&args.reach), unsafe.Pointer(&args.greatest)}, out, in, offsets)
}

var windowMedianKernel = cuda.Kernel{PTX: &neighbourhoodPTX, Name: "windowMedian", Threads: 256, Params: "t", Dynamic: false}

// WindowMedian launches windowMedian of neighbourhood.cu in blocks of 256 threads.
func WindowMedian(stream *cuda.Stream, grid cuda.Grid, ofT cuda.Type, out cuda.Buffer, in cuda.Buffer, offsets cuda.Buffer, count int, n cuda.Extent, reach cuda.Extent) {
	args := &struct {
		out     uintptr
		in      uintptr
		offsets uintptr
		count   int32
		n       cuda.Extent
		reach   cuda.Extent
	}{out.Address(), in.Address(), offsets.Address(), int32(count), n, reach}
	stream.Launch(&windowMedianKernel, [3]int{int(ofT)}, grid, 0, []unsafe.Pointer{unsafe.Pointer(&args.out), unsafe.Pointer(&args.in), unsafe.Pointer(&args.offsets), unsafe.Pointer(&args.count), unsafe.Pointer(&args.n), unsafe.Pointer(&args.reach)}, out, in, offsets)
}
