// Code generated from mixture.cu. DO NOT EDIT.

package cuda

import (
	_ "embed"
	"unsafe"
)

//go:embed mixture.ptx
var mixturePTX string

var mixtureDensityKernel = kernel{&mixturePTX, "mixtureDensity", 256, "i", false}

// MixtureDensity launches mixtureDensity of mixture.cu in blocks of 256 threads.
func MixtureDensity(stream *Stream, grid Grid, ofD int, out Buffer, labels Buffer, samples Buffer, model Buffer, components int, n int) {
	args := &struct {
		out        uintptr
		labels     uintptr
		samples    uintptr
		model      uintptr
		components int32
		n          int64
	}{out.address(), labels.address(), samples.address(), model.address(), int32(components), int64(n)}
	stream.launch(entry{&mixtureDensityKernel, [3]int{ofD}}, grid, 0, []unsafe.Pointer{unsafe.Pointer(&args.out), unsafe.Pointer(&args.labels), unsafe.Pointer(&args.samples), unsafe.Pointer(&args.model), unsafe.Pointer(&args.components), unsafe.Pointer(&args.n)}, out, labels, samples, model)
}

var mixtureMomentsKernel = kernel{&mixturePTX, "mixtureMoments", 64, "i", false}

// MixtureMoments launches mixtureMoments of mixture.cu in blocks of 64 threads.
func MixtureMoments(stream *Stream, grid Grid, ofD int, sums Buffer, samples Buffer, weights Buffer, model Buffer, hard int, n int) {
	args := &struct {
		sums    uintptr
		samples uintptr
		weights uintptr
		model   uintptr
		hard    int32
		n       int64
	}{sums.address(), samples.address(), weights.address(), model.address(), int32(hard), int64(n)}
	stream.launch(entry{&mixtureMomentsKernel, [3]int{ofD}}, grid, 0, []unsafe.Pointer{unsafe.Pointer(&args.sums), unsafe.Pointer(&args.samples), unsafe.Pointer(&args.weights), unsafe.Pointer(&args.model), unsafe.Pointer(&args.hard), unsafe.Pointer(&args.n)}, sums, samples, weights, model)
}

var mixtureFarthestKernel = kernel{&mixturePTX, "mixtureFarthest", 64, "i", false}

// MixtureFarthest launches mixtureFarthest of mixture.cu in blocks of 64 threads.
func MixtureFarthest(stream *Stream, grid Grid, ofD int, best Buffer, samples Buffer, weights Buffer, model Buffer, components int, n int) {
	args := &struct {
		best       uintptr
		samples    uintptr
		weights    uintptr
		model      uintptr
		components int32
		n          int64
	}{best.address(), samples.address(), weights.address(), model.address(), int32(components), int64(n)}
	stream.launch(entry{&mixtureFarthestKernel, [3]int{ofD}}, grid, 0, []unsafe.Pointer{unsafe.Pointer(&args.best), unsafe.Pointer(&args.samples), unsafe.Pointer(&args.weights), unsafe.Pointer(&args.model), unsafe.Pointer(&args.components), unsafe.Pointer(&args.n)}, best, samples, weights, model)
}
