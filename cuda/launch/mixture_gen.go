// Code generated from mixture.cu. DO NOT EDIT.

package launch

import (
	_ "embed"
	"unsafe"

	"github.com/gopherscope/gopherscope/cuda"
)

//go:embed mixture.ptx
var mixturePTX string

var mixtureDensityKernel = cuda.Kernel{PTX: &mixturePTX, Name: "mixtureDensity", Threads: 256, Params: "i"}

// MixtureDensity launches mixtureDensity of mixture.cu in blocks of 256 threads.
func MixtureDensity(stream *cuda.Stream, grid cuda.Grid, ofD int, out cuda.Buffer, labels cuda.Buffer, samples cuda.Buffer, model cuda.Buffer, components int, n int) {
	args := &struct {
		out        uintptr
		labels     uintptr
		samples    uintptr
		model      uintptr
		components int32
		n          int64
	}{out.Address(), labels.Address(), samples.Address(), model.Address(), int32(components), int64(n)}
	stream.Launch(&mixtureDensityKernel, [3]int{ofD}, grid, 0, []unsafe.Pointer{unsafe.Pointer(&args.out), unsafe.Pointer(&args.labels), unsafe.Pointer(&args.samples), unsafe.Pointer(&args.model), unsafe.Pointer(&args.components), unsafe.Pointer(&args.n)}, out, labels, samples, model)
}

var mixtureMomentsKernel = cuda.Kernel{PTX: &mixturePTX, Name: "mixtureMoments", Threads: 64, Params: "i"}

// MixtureMoments launches mixtureMoments of mixture.cu in blocks of 64 threads.
func MixtureMoments(stream *cuda.Stream, grid cuda.Grid, ofD int, sums cuda.Buffer, samples cuda.Buffer, weights cuda.Buffer, model cuda.Buffer, hard int, n int) {
	args := &struct {
		sums    uintptr
		samples uintptr
		weights uintptr
		model   uintptr
		hard    int32
		n       int64
	}{sums.Address(), samples.Address(), weights.Address(), model.Address(), int32(hard), int64(n)}
	stream.Launch(&mixtureMomentsKernel, [3]int{ofD}, grid, 0, []unsafe.Pointer{unsafe.Pointer(&args.sums), unsafe.Pointer(&args.samples), unsafe.Pointer(&args.weights), unsafe.Pointer(&args.model), unsafe.Pointer(&args.hard), unsafe.Pointer(&args.n)}, sums, samples, weights, model)
}

var mixtureFarthestKernel = cuda.Kernel{PTX: &mixturePTX, Name: "mixtureFarthest", Threads: 64, Params: "i"}

// MixtureFarthest launches mixtureFarthest of mixture.cu in blocks of 64 threads.
func MixtureFarthest(stream *cuda.Stream, grid cuda.Grid, ofD int, best cuda.Buffer, samples cuda.Buffer, weights cuda.Buffer, model cuda.Buffer, components int, n int) {
	args := &struct {
		best       uintptr
		samples    uintptr
		weights    uintptr
		model      uintptr
		components int32
		n          int64
	}{best.Address(), samples.Address(), weights.Address(), model.Address(), int32(components), int64(n)}
	stream.Launch(&mixtureFarthestKernel, [3]int{ofD}, grid, 0, []unsafe.Pointer{unsafe.Pointer(&args.best), unsafe.Pointer(&args.samples), unsafe.Pointer(&args.weights), unsafe.Pointer(&args.model), unsafe.Pointer(&args.components), unsafe.Pointer(&args.n)}, best, samples, weights, model)
}
