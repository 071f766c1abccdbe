// Code generated from levelset.cu. DO NOT EDIT.

package cuda

import (
	_ "embed"
	"unsafe"
)

//go:embed levelset.ptx
var levelsetPTX string

// LevelsetModel is the struct of that name in levelset.cu.
type LevelsetModel struct {
	N       Extent
	Fields  int32
	Allowed int32
	Mu      float32
	Rate    float32
	Reach   float32
	CoreLo  Extent
	CoreHi  Extent
	Scales  [9]float32
}

// LevelsetTally is the struct of that name in levelset.cu.
type LevelsetTally struct {
	Counts  [16]int64
	Sums    [16]int64
	Changed int64
	Means   [16]float32
}

var levelsetScheduleKernel = kernel{&levelsetPTX, "levelsetSchedule", 256, "", false}

// LevelsetSchedule launches levelsetSchedule of levelset.cu in blocks of 256 threads.
func LevelsetSchedule(stream *Stream, grid Grid, jobs Buffer, count Buffer, next Buffer, wakes Buffer, tally Buffer, model LevelsetModel) {
	args := &struct {
		jobs  uintptr
		count uintptr
		next  uintptr
		wakes uintptr
		tally uintptr
		model LevelsetModel
	}{jobs.address(), count.address(), next.address(), wakes.address(), tally.address(), model}
	stream.launch(entry{&levelsetScheduleKernel, [3]int{}}, grid, 0, []unsafe.Pointer{unsafe.Pointer(&args.jobs), unsafe.Pointer(&args.count), unsafe.Pointer(&args.next), unsafe.Pointer(&args.wakes), unsafe.Pointer(&args.tally), unsafe.Pointer(&args.model)}, jobs, count, next, wakes, tally)
}

var levelsetStepKernel = kernel{&levelsetPTX, "levelsetStep", 256, "iii", false}

// LevelsetStep launches levelsetStep of levelset.cu in blocks of 256 threads.
func LevelsetStep(stream *Stream, grid Grid, ofSpline int, ofSoft int, ofUneven int, out Buffer, phi Buffer, shape Buffer, image Buffer, mask Buffer, tally Buffer, jobs Buffer, count Buffer, model LevelsetModel) {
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
	}{out.address(), phi.address(), shape.address(), image.address(), mask.address(), tally.address(), jobs.address(), count.address(), model}
	stream.launch(entry{&levelsetStepKernel, [3]int{ofSpline, ofSoft, ofUneven}}, grid, 0, []unsafe.Pointer{unsafe.Pointer(&args.out), unsafe.Pointer(&args.phi), unsafe.Pointer(&args.shape), unsafe.Pointer(&args.image), unsafe.Pointer(&args.mask), unsafe.Pointer(&args.tally), unsafe.Pointer(&args.jobs), unsafe.Pointer(&args.count), unsafe.Pointer(&args.model)}, out, phi, shape, image, mask, tally, jobs, count)
}

var levelsetDistancesKernel = kernel{&levelsetPTX, "levelsetDistances", 256, "i", false}

// LevelsetDistances launches levelsetDistances of levelset.cu in blocks of 256 threads.
func LevelsetDistances(stream *Stream, grid Grid, ofLast int, out Buffer, in Buffer, wakes Buffer, jobs Buffer, count Buffer, model LevelsetModel) {
	args := &struct {
		out   uintptr
		in    uintptr
		wakes uintptr
		jobs  uintptr
		count uintptr
		model LevelsetModel
	}{out.address(), in.address(), wakes.address(), jobs.address(), count.address(), model}
	stream.launch(entry{&levelsetDistancesKernel, [3]int{ofLast}}, grid, 0, []unsafe.Pointer{unsafe.Pointer(&args.out), unsafe.Pointer(&args.in), unsafe.Pointer(&args.wakes), unsafe.Pointer(&args.jobs), unsafe.Pointer(&args.count), unsafe.Pointer(&args.model)}, out, in, wakes, jobs, count)
}
