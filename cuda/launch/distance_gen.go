// Code generated from distance.cu. DO NOT EDIT.

package launch

import (
	_ "embed"
	"unsafe"

	"github.com/gopherscope/gopherscope/cuda"
)

//go:embed distance.ptx
var distancePTX string

// GeodesicSteps is the struct of that name in distance.cu.
type GeodesicSteps struct {
	Halves  [26]float64
	Offsets [26]int32
	Count   int32
	Reach   int32
}

var nearestAlongKernel = cuda.Kernel{PTX: &distancePTX, Name: "nearestAlong", Threads: 256, Params: ""}

// NearestAlong launches nearestAlong of distance.cu in blocks of 256 threads.
func NearestAlong(stream *cuda.Stream, grid cuda.Grid, out cuda.Buffer, which cuda.Buffer, in cuda.Buffer, spacing float64, stride int, coarse int, outer int, n int, inner int) {
	args := &struct {
		out     uintptr
		which   uintptr
		in      uintptr
		spacing float64
		stride  int32
		coarse  int32
		outer   int64
		n       int32
		inner   int64
	}{out.Address(), which.Address(), in.Address(), spacing, int32(stride), int32(coarse), int64(outer), int32(n), int64(inner)}
	stream.Launch(&nearestAlongKernel, [3]int{}, grid, 0, []unsafe.Pointer{unsafe.Pointer(&args.out), unsafe.Pointer(&args.which), unsafe.Pointer(&args.in), unsafe.Pointer(&args.spacing), unsafe.Pointer(&args.stride), unsafe.Pointer(&args.coarse), unsafe.Pointer(&args.outer), unsafe.Pointer(&args.n), unsafe.Pointer(&args.inner)}, out, which, in)
}

var geodesicStepKernel = cuda.Kernel{PTX: &distancePTX, Name: "geodesicStep", Threads: 256, Params: "t"}

// GeodesicStep launches geodesicStep of distance.cu in blocks of 256 threads.
func GeodesicStep(stream *cuda.Stream, grid cuda.Grid, ofT cuda.Type, d cuda.Buffer, changed cuda.Buffer, costs cuda.Buffer, steps GeodesicSteps, limit float64, n int) {
	args := &struct {
		d       uintptr
		changed uintptr
		costs   uintptr
		steps   GeodesicSteps
		limit   float64
		n       int32
	}{d.Address(), changed.Address(), costs.Address(), steps, limit, int32(n)}
	stream.Launch(&geodesicStepKernel, [3]int{int(ofT)}, grid, 0, []unsafe.Pointer{unsafe.Pointer(&args.d), unsafe.Pointer(&args.changed), unsafe.Pointer(&args.costs), unsafe.Pointer(&args.steps), unsafe.Pointer(&args.limit), unsafe.Pointer(&args.n)}, d, changed, costs)
}
