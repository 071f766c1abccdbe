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

var levelsetQuantiseKernel = cuda.Kernel{PTX: &levelset_startPTX, Name: "levelsetQuantise", Threads: 256, Params: ""}

// LevelsetQuantise launches levelsetQuantise of levelset_start.cu in blocks of 256 threads.
func LevelsetQuantise(stream *cuda.Stream, grid cuda.Grid, image cuda.Buffer, values cuda.Buffer, low float32, scale float32, n int) {
	args := &struct {
		image  uintptr
		values uintptr
		low    float32
		scale  float32
		n      int64
	}{image.Address(), values.Address(), low, scale, int64(n)}
	stream.Launch(&levelsetQuantiseKernel, [3]int{}, grid, 0, []unsafe.Pointer{unsafe.Pointer(&args.image), unsafe.Pointer(&args.values), unsafe.Pointer(&args.low), unsafe.Pointer(&args.scale), unsafe.Pointer(&args.n)}, image, values)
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

var levelsetFieldsKernel = cuda.Kernel{PTX: &levelset_startPTX, Name: "levelsetFields", Threads: 256, Params: ""}

// LevelsetFields launches levelsetFields of levelset_start.cu in blocks of 256 threads.
func LevelsetFields(stream *cuda.Stream, grid cuda.Grid, phi cuda.Buffer, codes cuda.Buffer, fields int, n int) {
	args := &struct {
		phi    uintptr
		codes  uintptr
		fields int32
		n      int64
	}{phi.Address(), codes.Address(), int32(fields), int64(n)}
	stream.Launch(&levelsetFieldsKernel, [3]int{}, grid, 0, []unsafe.Pointer{unsafe.Pointer(&args.phi), unsafe.Pointer(&args.codes), unsafe.Pointer(&args.fields), unsafe.Pointer(&args.n)}, phi, codes)
}

var levelsetCodesKernel = cuda.Kernel{PTX: &levelset_startPTX, Name: "levelsetCodes", Threads: 256, Params: ""}

// LevelsetCodes launches levelsetCodes of levelset_start.cu in blocks of 256 threads.
func LevelsetCodes(stream *cuda.Stream, grid cuda.Grid, codes cuda.Buffer, phi cuda.Buffer, fields int, n int) {
	args := &struct {
		codes  uintptr
		phi    uintptr
		fields int32
		n      int64
	}{codes.Address(), phi.Address(), int32(fields), int64(n)}
	stream.Launch(&levelsetCodesKernel, [3]int{}, grid, 0, []unsafe.Pointer{unsafe.Pointer(&args.codes), unsafe.Pointer(&args.phi), unsafe.Pointer(&args.fields), unsafe.Pointer(&args.n)}, codes, phi)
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
