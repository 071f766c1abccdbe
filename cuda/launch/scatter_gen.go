// Code generated from scatter.cu. DO NOT EDIT.

package launch

import (
	_ "embed"
	"unsafe"

	"github.com/gopherscope/gopherscope/cuda"
)

//go:embed scatter.ptx
var scatterPTX string

var clearOwnersKernel = cuda.Kernel{PTX: &scatterPTX, Name: "clearOwners", Threads: 256, Params: ""}

// ClearOwners launches clearOwners of scatter.cu in blocks of 256 threads.
func ClearOwners(stream *cuda.Stream, grid cuda.Grid, owner cuda.Buffer, places cuda.Buffer, n int) {
	args := &struct {
		owner  uintptr
		places uintptr
		n      int64
	}{owner.Address(), places.Address(), int64(n)}
	stream.Launch(&clearOwnersKernel, [3]int{}, grid, 0, []unsafe.Pointer{unsafe.Pointer(&args.owner), unsafe.Pointer(&args.places), unsafe.Pointer(&args.n)}, owner, places)
}

var claimPlacesKernel = cuda.Kernel{PTX: &scatterPTX, Name: "claimPlaces", Threads: 256, Params: ""}

// ClaimPlaces launches claimPlaces of scatter.cu in blocks of 256 threads.
func ClaimPlaces(stream *cuda.Stream, grid cuda.Grid, owner cuda.Buffer, places cuda.Buffer, n int) {
	args := &struct {
		owner  uintptr
		places uintptr
		n      int64
	}{owner.Address(), places.Address(), int64(n)}
	stream.Launch(&claimPlacesKernel, [3]int{}, grid, 0, []unsafe.Pointer{unsafe.Pointer(&args.owner), unsafe.Pointer(&args.places), unsafe.Pointer(&args.n)}, owner, places)
}

var scatterKernel = cuda.Kernel{PTX: &scatterPTX, Name: "scatter", Threads: 256, Params: "t"}

// Scatter launches scatter of scatter.cu in blocks of 256 threads.
func Scatter(stream *cuda.Stream, grid cuda.Grid, ofT cuda.Type, out cuda.Buffer, places cuda.Buffer, values cuda.Buffer, owner cuda.Buffer, n int) {
	args := &struct {
		out    uintptr
		places uintptr
		values uintptr
		owner  uintptr
		n      int64
	}{out.Address(), places.Address(), values.Address(), owner.Address(), int64(n)}
	stream.Launch(&scatterKernel, [3]int{int(ofT)}, grid, 0, []unsafe.Pointer{unsafe.Pointer(&args.out), unsafe.Pointer(&args.places), unsafe.Pointer(&args.values), unsafe.Pointer(&args.owner), unsafe.Pointer(&args.n)}, out, places, values, owner)
}

var listPlacesKernel = cuda.Kernel{PTX: &scatterPTX, Name: "listPlaces", Threads: 256, Params: ""}

// ListPlaces launches listPlaces of scatter.cu in blocks of 256 threads.
func ListPlaces(stream *cuda.Stream, grid cuda.Grid, places cuda.Buffer, counts cuda.Buffer, n int) {
	args := &struct {
		places uintptr
		counts uintptr
		n      int64
	}{places.Address(), counts.Address(), int64(n)}
	stream.Launch(&listPlacesKernel, [3]int{}, grid, 0, []unsafe.Pointer{unsafe.Pointer(&args.places), unsafe.Pointer(&args.counts), unsafe.Pointer(&args.n)}, places, counts)
}
