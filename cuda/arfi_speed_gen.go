// Code generated from arfi_speed.cu. DO NOT EDIT.

package cuda

import (
	_ "embed"
	"unsafe"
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

var arfiReduceKernel = kernel{&arfi_speedPTX, "arfiReduce", 128, "t", true}

// ArfiReduce launches arfiReduce of arfi_speed.cu in blocks of 128 threads.
func ArfiReduce(stream *Stream, grid Grid, sharedBytes int, ofT Type, curvatures Buffer, traces Buffer, factors Buffer, n int, rounds int) {
	args := &struct {
		curvatures uintptr
		traces     uintptr
		factors    uintptr
		n          int32
		rounds     int32
	}{curvatures.address(), traces.address(), factors.address(), int32(n), int32(rounds)}
	stream.launch(entry{&arfiReduceKernel, [3]int{int(ofT)}}, grid, sharedBytes, []unsafe.Pointer{unsafe.Pointer(&args.curvatures), unsafe.Pointer(&args.traces), unsafe.Pointer(&args.factors), unsafe.Pointer(&args.n), unsafe.Pointer(&args.rounds)}, curvatures, traces, factors)
}

var arfiEliminateKernel = kernel{&arfi_speedPTX, "arfiEliminate", 32, "t", false}

// ArfiEliminate launches arfiEliminate of arfi_speed.cu in blocks of 32 threads.
func ArfiEliminate(stream *Stream, grid Grid, ofT Type, curvatures Buffer, traces Buffer, factors Buffer, n int, count int) {
	args := &struct {
		curvatures uintptr
		traces     uintptr
		factors    uintptr
		n          int32
		count      int64
	}{curvatures.address(), traces.address(), factors.address(), int32(n), int64(count)}
	stream.launch(entry{&arfiEliminateKernel, [3]int{int(ofT)}}, grid, 0, []unsafe.Pointer{unsafe.Pointer(&args.curvatures), unsafe.Pointer(&args.traces), unsafe.Pointer(&args.factors), unsafe.Pointer(&args.n), unsafe.Pointer(&args.count)}, curvatures, traces, factors)
}

var arfiInterpolateKernel = kernel{&arfi_speedPTX, "arfiInterpolate", 256, "t", false}

// ArfiInterpolate launches arfiInterpolate of arfi_speed.cu in blocks of 256 threads.
func ArfiInterpolate(stream *Stream, grid Grid, ofT Type, fine Buffer, traces Buffer, curvatures Buffer, n int, factor int, count int) {
	args := &struct {
		fine       uintptr
		traces     uintptr
		curvatures uintptr
		n          int32
		factor     int32
		count      int64
	}{fine.address(), traces.address(), curvatures.address(), int32(n), int32(factor), int64(count)}
	stream.launch(entry{&arfiInterpolateKernel, [3]int{int(ofT)}}, grid, 0, []unsafe.Pointer{unsafe.Pointer(&args.fine), unsafe.Pointer(&args.traces), unsafe.Pointer(&args.curvatures), unsafe.Pointer(&args.n), unsafe.Pointer(&args.factor), unsafe.Pointer(&args.count)}, fine, traces, curvatures)
}

var arfiRadonKernel = kernel{&arfi_speedPTX, "arfiRadon", 128, "t", false}

// ArfiRadon launches arfiRadon of arfi_speed.cu in blocks of 128 threads.
func ArfiRadon(stream *Stream, grid Grid, ofT Type, sums Buffer, traces Buffer, p ARFIPaths) {
	args := &struct {
		sums   uintptr
		traces uintptr
		p      ARFIPaths
	}{sums.address(), traces.address(), p}
	stream.launch(entry{&arfiRadonKernel, [3]int{int(ofT)}}, grid, 0, []unsafe.Pointer{unsafe.Pointer(&args.sums), unsafe.Pointer(&args.traces), unsafe.Pointer(&args.p)}, sums, traces)
}

var arfiCrestKernel = kernel{&arfi_speedPTX, "arfiCrest", 128, "t", false}

// ArfiCrest launches arfiCrest of arfi_speed.cu in blocks of 128 threads.
func ArfiCrest(stream *Stream, grid Grid, ofT Type, speeds Buffer, sums Buffer, traces Buffer, p ARFIPaths) {
	args := &struct {
		speeds uintptr
		sums   uintptr
		traces uintptr
		p      ARFIPaths
	}{speeds.address(), sums.address(), traces.address(), p}
	stream.launch(entry{&arfiCrestKernel, [3]int{int(ofT)}}, grid, 0, []unsafe.Pointer{unsafe.Pointer(&args.speeds), unsafe.Pointer(&args.sums), unsafe.Pointer(&args.traces), unsafe.Pointer(&args.p)}, speeds, sums, traces)
}

var arfiLikenessKernel = kernel{&arfi_speedPTX, "arfiLikeness", 128, "t", false}

// ArfiLikeness launches arfiLikeness of arfi_speed.cu in blocks of 128 threads.
func ArfiLikeness(stream *Stream, grid Grid, ofT Type, likeness Buffer, traces Buffer, speeds Buffer, p ARFIPaths) {
	args := &struct {
		likeness uintptr
		traces   uintptr
		speeds   uintptr
		p        ARFIPaths
	}{likeness.address(), traces.address(), speeds.address(), p}
	stream.launch(entry{&arfiLikenessKernel, [3]int{int(ofT)}}, grid, 0, []unsafe.Pointer{unsafe.Pointer(&args.likeness), unsafe.Pointer(&args.traces), unsafe.Pointer(&args.speeds), unsafe.Pointer(&args.p)}, likeness, traces, speeds)
}
