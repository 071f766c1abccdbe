// Code generated from neighbourhood.cu. DO NOT EDIT.

package cuda

import (
	_ "embed"
	"unsafe"
)

//go:embed neighbourhood.ptx
var neighbourhoodPTX string

var windowExtremeKernel = kernel{&neighbourhoodPTX, "windowExtreme", 256, "t", false}

// WindowExtreme launches windowExtreme of neighbourhood.cu in blocks of 256 threads.
func WindowExtreme(stream *Stream, grid Grid, ofT Type, out Buffer, in Buffer, offsets Buffer, count int, n Extent, reach Extent, greatest int) {
	args := &struct {
		out      uintptr
		in       uintptr
		offsets  uintptr
		count    int32
		n        Extent
		reach    Extent
		greatest int32
	}{out.address(), in.address(), offsets.address(), int32(count), n, reach, int32(greatest)}
	stream.launch(entry{&windowExtremeKernel, [3]int{int(ofT)}}, grid, 0, []unsafe.Pointer{unsafe.Pointer(&args.out), unsafe.Pointer(&args.in), unsafe.Pointer(&args.offsets), unsafe.Pointer(&args.count), unsafe.Pointer(&args.n), unsafe.Pointer(&args.reach), unsafe.Pointer(&args.greatest)}, out, in, offsets)
}

var windowMedianKernel = kernel{&neighbourhoodPTX, "windowMedian", 256, "t", false}

// WindowMedian launches windowMedian of neighbourhood.cu in blocks of 256 threads.
func WindowMedian(stream *Stream, grid Grid, ofT Type, out Buffer, in Buffer, offsets Buffer, count int, n Extent, reach Extent) {
	args := &struct {
		out     uintptr
		in      uintptr
		offsets uintptr
		count   int32
		n       Extent
		reach   Extent
	}{out.address(), in.address(), offsets.address(), int32(count), n, reach}
	stream.launch(entry{&windowMedianKernel, [3]int{int(ofT)}}, grid, 0, []unsafe.Pointer{unsafe.Pointer(&args.out), unsafe.Pointer(&args.in), unsafe.Pointer(&args.offsets), unsafe.Pointer(&args.count), unsafe.Pointer(&args.n), unsafe.Pointer(&args.reach)}, out, in, offsets)
}
