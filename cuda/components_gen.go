// Code generated from components.cu. DO NOT EDIT.

package cuda

import (
	_ "embed"
	"unsafe"
)

//go:embed components.ptx
var componentsPTX string

var componentsBeginKernel = kernel{&componentsPTX, "componentsBegin", 256, "", false}

// ComponentsBegin launches componentsBegin of components.cu in blocks of 256 threads.
func ComponentsBegin(stream *Stream, grid Grid, parents Buffer, mask Buffer, n Extent) {
	args := &struct {
		parents uintptr
		mask    uintptr
		n       Extent
	}{parents.address(), mask.address(), n}
	stream.launch(entry{&componentsBeginKernel, [3]int{}}, grid, 0, []unsafe.Pointer{unsafe.Pointer(&args.parents), unsafe.Pointer(&args.mask), unsafe.Pointer(&args.n)}, parents, mask)
}

var componentsJoinKernel = kernel{&componentsPTX, "componentsJoin", 256, "", false}

// ComponentsJoin launches componentsJoin of components.cu in blocks of 256 threads.
func ComponentsJoin(stream *Stream, grid Grid, parents Buffer, mask Buffer, n Extent, reach int) {
	args := &struct {
		parents uintptr
		mask    uintptr
		n       Extent
		reach   int32
	}{parents.address(), mask.address(), n, int32(reach)}
	stream.launch(entry{&componentsJoinKernel, [3]int{}}, grid, 0, []unsafe.Pointer{unsafe.Pointer(&args.parents), unsafe.Pointer(&args.mask), unsafe.Pointer(&args.n), unsafe.Pointer(&args.reach)}, parents, mask)
}

var componentsFlattenKernel = kernel{&componentsPTX, "componentsFlatten", 256, "", false}

// ComponentsFlatten launches componentsFlatten of components.cu in blocks of 256 threads.
func ComponentsFlatten(stream *Stream, grid Grid, parents Buffer, roots Buffer, n int) {
	args := &struct {
		parents uintptr
		roots   uintptr
		n       int32
	}{parents.address(), roots.address(), int32(n)}
	stream.launch(entry{&componentsFlattenKernel, [3]int{}}, grid, 0, []unsafe.Pointer{unsafe.Pointer(&args.parents), unsafe.Pointer(&args.roots), unsafe.Pointer(&args.n)}, parents, roots)
}

var componentsNumberKernel = kernel{&componentsPTX, "componentsNumber", 256, "", false}

// ComponentsNumber launches componentsNumber of components.cu in blocks of 256 threads.
func ComponentsNumber(stream *Stream, grid Grid, labels Buffer, sizes Buffer, parents Buffer, numbers Buffer, n int) {
	args := &struct {
		labels  uintptr
		sizes   uintptr
		parents uintptr
		numbers uintptr
		n       int32
	}{labels.address(), sizes.address(), parents.address(), numbers.address(), int32(n)}
	stream.launch(entry{&componentsNumberKernel, [3]int{}}, grid, 0, []unsafe.Pointer{unsafe.Pointer(&args.labels), unsafe.Pointer(&args.sizes), unsafe.Pointer(&args.parents), unsafe.Pointer(&args.numbers), unsafe.Pointer(&args.n)}, labels, sizes, parents, numbers)
}
