// Code generated from components.cu. DO NOT EDIT.

package launch

import (
	_ "embed"
	"unsafe"

	"github.com/gopherscope/gopherscope/cuda"
)

//go:embed components.ptx
var componentsPTX string

var componentsBeginKernel = cuda.Kernel{PTX: &componentsPTX, Name: "componentsBegin", Threads: 256, Params: "", Dynamic: false}

// ComponentsBegin launches componentsBegin of components.cu in blocks of 256 threads.
func ComponentsBegin(stream *cuda.Stream, grid cuda.Grid, parents cuda.Buffer, mask cuda.Buffer, n cuda.Extent) {
	args := &struct {
		parents uintptr
		mask    uintptr
		n       cuda.Extent
	}{parents.Address(), mask.Address(), n}
	stream.Launch(&componentsBeginKernel, [3]int{}, grid, 0, []unsafe.Pointer{unsafe.Pointer(&args.parents), unsafe.Pointer(&args.mask), unsafe.Pointer(&args.n)}, parents, mask)
}

var componentsJoinKernel = cuda.Kernel{PTX: &componentsPTX, Name: "componentsJoin", Threads: 256, Params: "", Dynamic: false}

// ComponentsJoin launches componentsJoin of components.cu in blocks of 256 threads.
func ComponentsJoin(stream *cuda.Stream, grid cuda.Grid, parents cuda.Buffer, mask cuda.Buffer, n cuda.Extent, reach int) {
	args := &struct {
		parents uintptr
		mask    uintptr
		n       cuda.Extent
		reach   int32
	}{parents.Address(), mask.Address(), n, int32(reach)}
	stream.Launch(&componentsJoinKernel, [3]int{}, grid, 0, []unsafe.Pointer{unsafe.Pointer(&args.parents), unsafe.Pointer(&args.mask), unsafe.Pointer(&args.n), unsafe.Pointer(&args.reach)}, parents, mask)
}

var componentsFlattenKernel = cuda.Kernel{PTX: &componentsPTX, Name: "componentsFlatten", Threads: 256, Params: "", Dynamic: false}

// ComponentsFlatten launches componentsFlatten of components.cu in blocks of 256 threads.
func ComponentsFlatten(stream *cuda.Stream, grid cuda.Grid, parents cuda.Buffer, roots cuda.Buffer, n int) {
	args := &struct {
		parents uintptr
		roots   uintptr
		n       int32
	}{parents.Address(), roots.Address(), int32(n)}
	stream.Launch(&componentsFlattenKernel, [3]int{}, grid, 0, []unsafe.Pointer{unsafe.Pointer(&args.parents), unsafe.Pointer(&args.roots), unsafe.Pointer(&args.n)}, parents, roots)
}

var componentsNumberKernel = cuda.Kernel{PTX: &componentsPTX, Name: "componentsNumber", Threads: 256, Params: "", Dynamic: false}

// ComponentsNumber launches componentsNumber of components.cu in blocks of 256 threads.
func ComponentsNumber(stream *cuda.Stream, grid cuda.Grid, labels cuda.Buffer, sizes cuda.Buffer, parents cuda.Buffer, numbers cuda.Buffer, n int) {
	args := &struct {
		labels  uintptr
		sizes   uintptr
		parents uintptr
		numbers uintptr
		n       int32
	}{labels.Address(), sizes.Address(), parents.Address(), numbers.Address(), int32(n)}
	stream.Launch(&componentsNumberKernel, [3]int{}, grid, 0, []unsafe.Pointer{unsafe.Pointer(&args.labels), unsafe.Pointer(&args.sizes), unsafe.Pointer(&args.parents), unsafe.Pointer(&args.numbers), unsafe.Pointer(&args.n)}, labels, sizes, parents, numbers)
}
