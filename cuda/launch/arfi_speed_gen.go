// Code generated from arfi_speed.cu. DO NOT EDIT.

package launch

import (
	_ "embed"
	"unsafe"

	"github.com/gopherscope/gopherscope/cuda"
)

//go:embed arfi_speed.ptx
var arfi_speedPTX string

// ARFIPaths is the struct of that name in arfi_speed.cu.
type ARFIPaths struct {
	Boxes    int64
	Lines    int32
	Points   int32
	Shortest int32
	Delays   int32
	Pace     float64
}

var arfiReduceKernel = cuda.Kernel{PTX: &arfi_speedPTX, Name: "arfiReduce", Threads: 128, Params: "t"}

// ArfiReduce launches arfiReduce of arfi_speed.cu in blocks of 128 threads.
func ArfiReduce(stream *cuda.Stream, grid cuda.Grid, sharedBytes int, ofT cuda.Type, curvatures cuda.Buffer, traces cuda.Buffer, factors cuda.Buffer, n int, rounds int) {
	args := &struct {
		curvatures uintptr
		traces     uintptr
		factors    uintptr
		n          int32
		rounds     int32
	}{curvatures.Address(), traces.Address(), factors.Address(), int32(n), int32(rounds)}
	stream.Launch(&arfiReduceKernel, [3]int{int(ofT)}, grid, sharedBytes, []unsafe.Pointer{unsafe.Pointer(&args.curvatures), unsafe.Pointer(&args.traces), unsafe.Pointer(&args.factors), unsafe.Pointer(&args.n), unsafe.Pointer(&args.rounds)}, curvatures, traces, factors)
}

var arfiEliminateKernel = cuda.Kernel{PTX: &arfi_speedPTX, Name: "arfiEliminate", Threads: 32, Params: "t"}

// ArfiEliminate launches arfiEliminate of arfi_speed.cu in blocks of 32 threads.
func ArfiEliminate(stream *cuda.Stream, grid cuda.Grid, ofT cuda.Type, curvatures cuda.Buffer, traces cuda.Buffer, factors cuda.Buffer, n int, count int) {
	args := &struct {
		curvatures uintptr
		traces     uintptr
		factors    uintptr
		n          int32
		count      int64
	}{curvatures.Address(), traces.Address(), factors.Address(), int32(n), int64(count)}
	stream.Launch(&arfiEliminateKernel, [3]int{int(ofT)}, grid, 0, []unsafe.Pointer{unsafe.Pointer(&args.curvatures), unsafe.Pointer(&args.traces), unsafe.Pointer(&args.factors), unsafe.Pointer(&args.n), unsafe.Pointer(&args.count)}, curvatures, traces, factors)
}

var arfiInterpolateKernel = cuda.Kernel{PTX: &arfi_speedPTX, Name: "arfiInterpolate", Threads: 256, Params: "t"}

// ArfiInterpolate launches arfiInterpolate of arfi_speed.cu in blocks of 256 threads.
func ArfiInterpolate(stream *cuda.Stream, grid cuda.Grid, ofT cuda.Type, fine cuda.Buffer, traces cuda.Buffer, curvatures cuda.Buffer, n int, factor int, count int) {
	args := &struct {
		fine       uintptr
		traces     uintptr
		curvatures uintptr
		n          int32
		factor     int32
		count      int64
	}{fine.Address(), traces.Address(), curvatures.Address(), int32(n), int32(factor), int64(count)}
	stream.Launch(&arfiInterpolateKernel, [3]int{int(ofT)}, grid, 0, []unsafe.Pointer{unsafe.Pointer(&args.fine), unsafe.Pointer(&args.traces), unsafe.Pointer(&args.curvatures), unsafe.Pointer(&args.n), unsafe.Pointer(&args.factor), unsafe.Pointer(&args.count)}, fine, traces, curvatures)
}

var arfiRadonKernel = cuda.Kernel{PTX: &arfi_speedPTX, Name: "arfiRadon", Threads: 128, Params: "t"}

// ArfiRadon launches arfiRadon of arfi_speed.cu in blocks of 128 threads.
func ArfiRadon(stream *cuda.Stream, grid cuda.Grid, ofT cuda.Type, sums cuda.Buffer, traces cuda.Buffer, p ARFIPaths) {
	args := &struct {
		sums   uintptr
		traces uintptr
		p      ARFIPaths
	}{sums.Address(), traces.Address(), p}
	stream.Launch(&arfiRadonKernel, [3]int{int(ofT)}, grid, 0, []unsafe.Pointer{unsafe.Pointer(&args.sums), unsafe.Pointer(&args.traces), unsafe.Pointer(&args.p)}, sums, traces)
}

var arfiCrestKernel = cuda.Kernel{PTX: &arfi_speedPTX, Name: "arfiCrest", Threads: 128, Params: "t"}

// ArfiCrest launches arfiCrest of arfi_speed.cu in blocks of 128 threads.
func ArfiCrest(stream *cuda.Stream, grid cuda.Grid, ofT cuda.Type, speeds cuda.Buffer, sums cuda.Buffer, traces cuda.Buffer, p ARFIPaths) {
	args := &struct {
		speeds uintptr
		sums   uintptr
		traces uintptr
		p      ARFIPaths
	}{speeds.Address(), sums.Address(), traces.Address(), p}
	stream.Launch(&arfiCrestKernel, [3]int{int(ofT)}, grid, 0, []unsafe.Pointer{unsafe.Pointer(&args.speeds), unsafe.Pointer(&args.sums), unsafe.Pointer(&args.traces), unsafe.Pointer(&args.p)}, speeds, sums, traces)
}

var arfiLikenessKernel = cuda.Kernel{PTX: &arfi_speedPTX, Name: "arfiLikeness", Threads: 128, Params: "t"}

// ArfiLikeness launches arfiLikeness of arfi_speed.cu in blocks of 128 threads.
func ArfiLikeness(stream *cuda.Stream, grid cuda.Grid, ofT cuda.Type, likeness cuda.Buffer, traces cuda.Buffer, speeds cuda.Buffer, p ARFIPaths) {
	args := &struct {
		likeness uintptr
		traces   uintptr
		speeds   uintptr
		p        ARFIPaths
	}{likeness.Address(), traces.Address(), speeds.Address(), p}
	stream.Launch(&arfiLikenessKernel, [3]int{int(ofT)}, grid, 0, []unsafe.Pointer{unsafe.Pointer(&args.likeness), unsafe.Pointer(&args.traces), unsafe.Pointer(&args.speeds), unsafe.Pointer(&args.p)}, likeness, traces, speeds)
}
