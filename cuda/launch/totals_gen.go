// Code generated from totals.cu. DO NOT EDIT.

package launch

import (
	_ "embed"
	"unsafe"

	"github.com/gopherscope/gopherscope/cuda"
)

//go:embed totals.ptx
var totalsPTX string

var addWholeKernel = cuda.Kernel{PTX: &totalsPTX, Name: "addWhole", Threads: 512, Params: ""}

// AddWhole launches addWhole of totals.cu in blocks of 512 threads.
func AddWhole(stream *cuda.Stream, grid cuda.Grid, sums cuda.Buffer, places cuda.Buffer, values cuda.Buffer, n int) {
	args := &struct {
		sums   uintptr
		places uintptr
		values uintptr
		n      int64
	}{sums.Address(), places.Address(), values.Address(), int64(n)}
	stream.Launch(&addWholeKernel, [3]int{}, grid, 0, []unsafe.Pointer{unsafe.Pointer(&args.sums), unsafe.Pointer(&args.places), unsafe.Pointer(&args.values), unsafe.Pointer(&args.n)}, sums, places, values)
}

var findScalesKernel = cuda.Kernel{PTX: &totalsPTX, Name: "findScales", Threads: 512, Params: "t"}

// FindScales launches findScales of totals.cu in blocks of 512 threads.
func FindScales(stream *cuda.Stream, grid cuda.Grid, ofT cuda.Type, digits cuda.Buffer, places cuda.Buffer, values cuda.Buffer, n int) {
	args := &struct {
		digits uintptr
		places uintptr
		values uintptr
		n      int64
	}{digits.Address(), places.Address(), values.Address(), int64(n)}
	stream.Launch(&findScalesKernel, [3]int{int(ofT)}, grid, 0, []unsafe.Pointer{unsafe.Pointer(&args.digits), unsafe.Pointer(&args.places), unsafe.Pointer(&args.values), unsafe.Pointer(&args.n)}, digits, places, values)
}

var addDigitsKernel = cuda.Kernel{PTX: &totalsPTX, Name: "addDigits", Threads: 512, Params: "t"}

// AddDigits launches addDigits of totals.cu in blocks of 512 threads.
func AddDigits(stream *cuda.Stream, grid cuda.Grid, ofT cuda.Type, sums cuda.Buffer, digits cuda.Buffer, places cuda.Buffer, values cuda.Buffer, n int) {
	args := &struct {
		sums   uintptr
		digits uintptr
		places uintptr
		values uintptr
		n      int64
	}{sums.Address(), digits.Address(), places.Address(), values.Address(), int64(n)}
	stream.Launch(&addDigitsKernel, [3]int{int(ofT)}, grid, 0, []unsafe.Pointer{unsafe.Pointer(&args.sums), unsafe.Pointer(&args.digits), unsafe.Pointer(&args.places), unsafe.Pointer(&args.values), unsafe.Pointer(&args.n)}, sums, digits, places, values)
}

var joinDigitsKernel = cuda.Kernel{PTX: &totalsPTX, Name: "joinDigits", Threads: 256, Params: ""}

// JoinDigits launches joinDigits of totals.cu in blocks of 256 threads.
func JoinDigits(stream *cuda.Stream, grid cuda.Grid, sums cuda.Buffer, digits cuda.Buffer, n int) {
	args := &struct {
		sums   uintptr
		digits uintptr
		n      int64
	}{sums.Address(), digits.Address(), int64(n)}
	stream.Launch(&joinDigitsKernel, [3]int{}, grid, 0, []unsafe.Pointer{unsafe.Pointer(&args.sums), unsafe.Pointer(&args.digits), unsafe.Pointer(&args.n)}, sums, digits)
}
