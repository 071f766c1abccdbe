// Code generated from levelset.cu. DO NOT EDIT.

package launch

import (
	_ "embed"
	"unsafe"

	"github.com/gopherscope/gopherscope/cuda"
)

//go:embed levelset.ptx
var levelsetPTX string

// LevelsetModel is the struct of that name in levelset.cu.
type LevelsetModel struct {
	N       cuda.Extent
	Fields  int32
	Allowed int32
	Mu      float32
	Rate    float32
	Focus   float32
	Reach   float32
	CoreLo  cuda.Extent
	CoreHi  cuda.Extent
	Scales  [9]float32
}

// LevelsetTally is the struct of that name in levelset.cu.
type LevelsetTally struct {
	Counts  [16]int64
	Sums    [16]int64
	Changed [5]int64
	Means   [16]float32
}

var levelsetScheduleKernel = cuda.Kernel{PTX: &levelsetPTX, Name: "levelsetSchedule", Threads: 256, Params: ""}

// LevelsetSchedule launches levelsetSchedule of levelset.cu in blocks of 256 threads.
func LevelsetSchedule(stream *cuda.Stream, grid cuda.Grid, jobs cuda.Buffer, count cuda.Buffer, next cuda.Buffer, wakes cuda.Buffer, tally cuda.Buffer, model LevelsetModel) {
	args := &struct {
		jobs  uintptr
		count uintptr
		next  uintptr
		wakes uintptr
		tally uintptr
		model LevelsetModel
	}{jobs.Address(), count.Address(), next.Address(), wakes.Address(), tally.Address(), model}
	stream.Launch(&levelsetScheduleKernel, [3]int{}, grid, 0, []unsafe.Pointer{unsafe.Pointer(&args.jobs), unsafe.Pointer(&args.count), unsafe.Pointer(&args.next), unsafe.Pointer(&args.wakes), unsafe.Pointer(&args.tally), unsafe.Pointer(&args.model)}, jobs, count, next, wakes, tally)
}

var levelsetStepKernel = cuda.Kernel{PTX: &levelsetPTX, Name: "levelsetStep", Threads: 128, Params: "iii"}

// LevelsetStep launches levelsetStep of levelset.cu in blocks of 128 threads.
func LevelsetStep(stream *cuda.Stream, grid cuda.Grid, sharedBytes int, ofSpline int, ofSoft int, ofUneven int, out cuda.Buffer, phi cuda.Buffer, shape cuda.Buffer, image cuda.Buffer, mask cuda.Buffer, tally cuda.Buffer, jobs cuda.Buffer, count cuda.Buffer, model LevelsetModel) {
	args := &struct {
		out   uintptr
		phi   uintptr
		shape uintptr
		image uintptr
		mask  uintptr
		tally uintptr
		jobs  uintptr
		count uintptr
		model LevelsetModel
	}{out.Address(), phi.Address(), shape.Address(), image.Address(), mask.Address(), tally.Address(), jobs.Address(), count.Address(), model}
	stream.Launch(&levelsetStepKernel, [3]int{ofSpline, ofSoft, ofUneven}, grid, sharedBytes, []unsafe.Pointer{unsafe.Pointer(&args.out), unsafe.Pointer(&args.phi), unsafe.Pointer(&args.shape), unsafe.Pointer(&args.image), unsafe.Pointer(&args.mask), unsafe.Pointer(&args.tally), unsafe.Pointer(&args.jobs), unsafe.Pointer(&args.count), unsafe.Pointer(&args.model)}, out, phi, shape, image, mask, tally, jobs, count)
}

var levelsetDistancesKernel = cuda.Kernel{PTX: &levelsetPTX, Name: "levelsetDistances", Threads: 128, Params: "i"}

// LevelsetDistances launches levelsetDistances of levelset.cu in blocks of 128 threads.
func LevelsetDistances(stream *cuda.Stream, grid cuda.Grid, ofStage int, out cuda.Buffer, in cuda.Buffer, wakes cuda.Buffer, jobs cuda.Buffer, count cuda.Buffer, keep float32, model LevelsetModel) {
	args := &struct {
		out   uintptr
		in    uintptr
		wakes uintptr
		jobs  uintptr
		count uintptr
		keep  float32
		model LevelsetModel
	}{out.Address(), in.Address(), wakes.Address(), jobs.Address(), count.Address(), keep, model}
	stream.Launch(&levelsetDistancesKernel, [3]int{ofStage}, grid, 0, []unsafe.Pointer{unsafe.Pointer(&args.out), unsafe.Pointer(&args.in), unsafe.Pointer(&args.wakes), unsafe.Pointer(&args.jobs), unsafe.Pointer(&args.count), unsafe.Pointer(&args.keep), unsafe.Pointer(&args.model)}, out, in, wakes, jobs, count)
}
