// Code generated from levelset_start.cu. DO NOT EDIT.

package launch

import (
	_ "embed"
	"unsafe"

	"github.com/gopherscope/gopherscope/cuda"
)

//go:embed levelset_start.ptx
var levelset_startPTX string

// LevelsetTable is the struct of that name in levelset_start.cu.
type LevelsetTable struct {
	To [256]uint8
}

var levelsetBoxMeanKernel = cuda.Kernel{PTX: &levelset_startPTX, Name: "levelsetBoxMean", Threads: 256, Params: ""}

// LevelsetBoxMean launches levelsetBoxMean of levelset_start.cu in blocks of 256 threads.
func LevelsetBoxMean(stream *cuda.Stream, grid cuda.Grid, out cuda.Buffer, image cuda.Buffer, n cuda.Extent) {
	args := &struct {
		out   uintptr
		image uintptr
		n     cuda.Extent
	}{out.Address(), image.Address(), n}
	stream.Launch(&levelsetBoxMeanKernel, [3]int{}, grid, 0, []unsafe.Pointer{unsafe.Pointer(&args.out), unsafe.Pointer(&args.image), unsafe.Pointer(&args.n)}, out, image)
}

var levelsetSeedsKernel = cuda.Kernel{PTX: &levelset_startPTX, Name: "levelsetSeeds", Threads: 256, Params: ""}

// LevelsetSeeds launches levelsetSeeds of levelset_start.cu in blocks of 256 threads.
func LevelsetSeeds(stream *cuda.Stream, grid cuda.Grid, codes cuda.Buffer, n cuda.Extent, origin cuda.Extent, whole cuda.Extent, fields int, seed uint64) {
	args := &struct {
		codes  uintptr
		n      cuda.Extent
		origin cuda.Extent
		whole  cuda.Extent
		fields int32
		seed   uint64
	}{codes.Address(), n, origin, whole, int32(fields), seed}
	stream.Launch(&levelsetSeedsKernel, [3]int{}, grid, 0, []unsafe.Pointer{unsafe.Pointer(&args.codes), unsafe.Pointer(&args.n), unsafe.Pointer(&args.origin), unsafe.Pointer(&args.whole), unsafe.Pointer(&args.fields), unsafe.Pointer(&args.seed)}, codes)
}

var levelsetTotalsKernel = cuda.Kernel{PTX: &levelset_startPTX, Name: "levelsetTotals", Threads: 128, Params: "t"}

// LevelsetTotals launches levelsetTotals of levelset_start.cu in blocks of 128 threads.
func LevelsetTotals(stream *cuda.Stream, grid cuda.Grid, ofT cuda.Type, totals cuda.Buffer, values cuda.Buffer, codes cuda.Buffer, coarse float64, n int) {
	args := &struct {
		totals uintptr
		values uintptr
		codes  uintptr
		coarse float64
		n      int64
	}{totals.Address(), values.Address(), codes.Address(), coarse, int64(n)}
	stream.Launch(&levelsetTotalsKernel, [3]int{int(ofT)}, grid, 0, []unsafe.Pointer{unsafe.Pointer(&args.totals), unsafe.Pointer(&args.values), unsafe.Pointer(&args.codes), unsafe.Pointer(&args.coarse), unsafe.Pointer(&args.n)}, totals, values, codes)
}

var levelsetLookUpKernel = cuda.Kernel{PTX: &levelset_startPTX, Name: "levelsetLookUp", Threads: 256, Params: ""}

// LevelsetLookUp launches levelsetLookUp of levelset_start.cu in blocks of 256 threads.
func LevelsetLookUp(stream *cuda.Stream, grid cuda.Grid, out cuda.Buffer, in cuda.Buffer, table LevelsetTable, n int) {
	args := &struct {
		out   uintptr
		in    uintptr
		table LevelsetTable
		n     int64
	}{out.Address(), in.Address(), table, int64(n)}
	stream.Launch(&levelsetLookUpKernel, [3]int{}, grid, 0, []unsafe.Pointer{unsafe.Pointer(&args.out), unsafe.Pointer(&args.in), unsafe.Pointer(&args.table), unsafe.Pointer(&args.n)}, out, in)
}
