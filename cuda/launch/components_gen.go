// Code generated from components.cu. DO NOT EDIT.

package launch

import (
	_ "embed"
	"unsafe"

	"github.com/gopherscope/gopherscope/cuda"
)

//go:embed components.ptx
var componentsPTX string

var componentsCountKernel = cuda.Kernel{PTX: &componentsPTX, Name: "componentsCount", Threads: 256, Params: ""}

// ComponentsCount launches componentsCount of components.cu in blocks of 256 threads.
func ComponentsCount(stream *cuda.Stream, grid cuda.Grid, counts cuda.Buffer, bits cuda.Buffer, words cuda.Extent) {
	args := &struct {
		counts uintptr
		bits   uintptr
		words  cuda.Extent
	}{counts.Address(), bits.Address(), words}
	stream.Launch(&componentsCountKernel, [3]int{}, grid, 0, []unsafe.Pointer{unsafe.Pointer(&args.counts), unsafe.Pointer(&args.bits), unsafe.Pointer(&args.words)}, counts, bits)
}

var componentsJoinKernel = cuda.Kernel{PTX: &componentsPTX, Name: "componentsJoin", Threads: 256, Params: ""}

// ComponentsJoin launches componentsJoin of components.cu in blocks of 256 threads.
func ComponentsJoin(stream *cuda.Stream, grid cuda.Grid, parents cuda.Buffer, lengths cuda.Buffer, bits cuda.Buffer, ends cuda.Buffer, words cuda.Extent, reach int) {
	args := &struct {
		parents uintptr
		lengths uintptr
		bits    uintptr
		ends    uintptr
		words   cuda.Extent
		reach   int32
	}{parents.Address(), lengths.Address(), bits.Address(), ends.Address(), words, int32(reach)}
	stream.Launch(&componentsJoinKernel, [3]int{}, grid, 0, []unsafe.Pointer{unsafe.Pointer(&args.parents), unsafe.Pointer(&args.lengths), unsafe.Pointer(&args.bits), unsafe.Pointer(&args.ends), unsafe.Pointer(&args.words), unsafe.Pointer(&args.reach)}, parents, lengths, bits, ends)
}

var componentsFlattenKernel = cuda.Kernel{PTX: &componentsPTX, Name: "componentsFlatten", Threads: 256, Params: ""}

// ComponentsFlatten launches componentsFlatten of components.cu in blocks of 256 threads.
func ComponentsFlatten(stream *cuda.Stream, grid cuda.Grid, parents cuda.Buffer, roots cuda.Buffer, runs int) {
	args := &struct {
		parents uintptr
		roots   uintptr
		runs    int32
	}{parents.Address(), roots.Address(), int32(runs)}
	stream.Launch(&componentsFlattenKernel, [3]int{}, grid, 0, []unsafe.Pointer{unsafe.Pointer(&args.parents), unsafe.Pointer(&args.roots), unsafe.Pointer(&args.runs)}, parents, roots)
}

var componentsNumberKernel = cuda.Kernel{PTX: &componentsPTX, Name: "componentsNumber", Threads: 256, Params: ""}

// ComponentsNumber launches componentsNumber of components.cu in blocks of 256 threads.
func ComponentsNumber(stream *cuda.Stream, grid cuda.Grid, parents cuda.Buffer, sizes cuda.Buffer, lengths cuda.Buffer, numbers cuda.Buffer, runs int) {
	args := &struct {
		parents uintptr
		sizes   uintptr
		lengths uintptr
		numbers uintptr
		runs    int32
	}{parents.Address(), sizes.Address(), lengths.Address(), numbers.Address(), int32(runs)}
	stream.Launch(&componentsNumberKernel, [3]int{}, grid, 0, []unsafe.Pointer{unsafe.Pointer(&args.parents), unsafe.Pointer(&args.sizes), unsafe.Pointer(&args.lengths), unsafe.Pointer(&args.numbers), unsafe.Pointer(&args.runs)}, parents, sizes, lengths, numbers)
}

var componentsPaintKernel = cuda.Kernel{PTX: &componentsPTX, Name: "componentsPaint", Threads: 256, Params: ""}

// ComponentsPaint launches componentsPaint of components.cu in blocks of 256 threads.
func ComponentsPaint(stream *cuda.Stream, grid cuda.Grid, labels cuda.Buffer, ofRuns cuda.Buffer, bits cuda.Buffer, ends cuda.Buffer, words cuda.Extent, width int) {
	args := &struct {
		labels uintptr
		ofRuns uintptr
		bits   uintptr
		ends   uintptr
		words  cuda.Extent
		width  int32
	}{labels.Address(), ofRuns.Address(), bits.Address(), ends.Address(), words, int32(width)}
	stream.Launch(&componentsPaintKernel, [3]int{}, grid, 0, []unsafe.Pointer{unsafe.Pointer(&args.labels), unsafe.Pointer(&args.ofRuns), unsafe.Pointer(&args.bits), unsafe.Pointer(&args.ends), unsafe.Pointer(&args.words), unsafe.Pointer(&args.width)}, labels, ofRuns, bits, ends)
}
