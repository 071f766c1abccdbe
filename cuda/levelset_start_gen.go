// Code generated from levelset_start.cu. DO NOT EDIT.

package cuda

import (
	_ "embed"
	"unsafe"
)

//go:embed levelset_start.ptx
var levelset_startPTX string

// LevelsetTable is the struct of that name in levelset_start.cu.
type LevelsetTable struct {
	To [256]uint8
}

var levelsetQuantiseKernel = kernel{&levelset_startPTX, "levelsetQuantise", 256, "", false}

// LevelsetQuantise launches levelsetQuantise of levelset_start.cu in blocks of 256 threads.
func LevelsetQuantise(stream *Stream, grid Grid, image Buffer, values Buffer, low float32, scale float32, n int) {
	args := &struct {
		image  uintptr
		values uintptr
		low    float32
		scale  float32
		n      int64
	}{image.address(), values.address(), low, scale, int64(n)}
	stream.launch(entry{&levelsetQuantiseKernel, [3]int{}}, grid, 0, []unsafe.Pointer{unsafe.Pointer(&args.image), unsafe.Pointer(&args.values), unsafe.Pointer(&args.low), unsafe.Pointer(&args.scale), unsafe.Pointer(&args.n)}, image, values)
}

var levelsetBoxMeanKernel = kernel{&levelset_startPTX, "levelsetBoxMean", 256, "", false}

// LevelsetBoxMean launches levelsetBoxMean of levelset_start.cu in blocks of 256 threads.
func LevelsetBoxMean(stream *Stream, grid Grid, out Buffer, image Buffer, n Extent) {
	args := &struct {
		out   uintptr
		image uintptr
		n     Extent
	}{out.address(), image.address(), n}
	stream.launch(entry{&levelsetBoxMeanKernel, [3]int{}}, grid, 0, []unsafe.Pointer{unsafe.Pointer(&args.out), unsafe.Pointer(&args.image), unsafe.Pointer(&args.n)}, out, image)
}

var levelsetSeedsKernel = kernel{&levelset_startPTX, "levelsetSeeds", 256, "", false}

// LevelsetSeeds launches levelsetSeeds of levelset_start.cu in blocks of 256 threads.
func LevelsetSeeds(stream *Stream, grid Grid, codes Buffer, n Extent, origin Extent, whole Extent, fields int, seed uint64) {
	args := &struct {
		codes  uintptr
		n      Extent
		origin Extent
		whole  Extent
		fields int32
		seed   uint64
	}{codes.address(), n, origin, whole, int32(fields), seed}
	stream.launch(entry{&levelsetSeedsKernel, [3]int{}}, grid, 0, []unsafe.Pointer{unsafe.Pointer(&args.codes), unsafe.Pointer(&args.n), unsafe.Pointer(&args.origin), unsafe.Pointer(&args.whole), unsafe.Pointer(&args.fields), unsafe.Pointer(&args.seed)}, codes)
}

var levelsetFieldsKernel = kernel{&levelset_startPTX, "levelsetFields", 256, "", false}

// LevelsetFields launches levelsetFields of levelset_start.cu in blocks of 256 threads.
func LevelsetFields(stream *Stream, grid Grid, phi Buffer, codes Buffer, fields int, n int) {
	args := &struct {
		phi    uintptr
		codes  uintptr
		fields int32
		n      int64
	}{phi.address(), codes.address(), int32(fields), int64(n)}
	stream.launch(entry{&levelsetFieldsKernel, [3]int{}}, grid, 0, []unsafe.Pointer{unsafe.Pointer(&args.phi), unsafe.Pointer(&args.codes), unsafe.Pointer(&args.fields), unsafe.Pointer(&args.n)}, phi, codes)
}

var levelsetCodesKernel = kernel{&levelset_startPTX, "levelsetCodes", 256, "", false}

// LevelsetCodes launches levelsetCodes of levelset_start.cu in blocks of 256 threads.
func LevelsetCodes(stream *Stream, grid Grid, codes Buffer, phi Buffer, fields int, n int) {
	args := &struct {
		codes  uintptr
		phi    uintptr
		fields int32
		n      int64
	}{codes.address(), phi.address(), int32(fields), int64(n)}
	stream.launch(entry{&levelsetCodesKernel, [3]int{}}, grid, 0, []unsafe.Pointer{unsafe.Pointer(&args.codes), unsafe.Pointer(&args.phi), unsafe.Pointer(&args.fields), unsafe.Pointer(&args.n)}, codes, phi)
}

var levelsetTotalsKernel = kernel{&levelset_startPTX, "levelsetTotals", 128, "t", false}

// LevelsetTotals launches levelsetTotals of levelset_start.cu in blocks of 128 threads.
func LevelsetTotals(stream *Stream, grid Grid, ofT Type, totals Buffer, values Buffer, codes Buffer, coarse float64, n int) {
	args := &struct {
		totals uintptr
		values uintptr
		codes  uintptr
		coarse float64
		n      int64
	}{totals.address(), values.address(), codes.address(), coarse, int64(n)}
	stream.launch(entry{&levelsetTotalsKernel, [3]int{int(ofT)}}, grid, 0, []unsafe.Pointer{unsafe.Pointer(&args.totals), unsafe.Pointer(&args.values), unsafe.Pointer(&args.codes), unsafe.Pointer(&args.coarse), unsafe.Pointer(&args.n)}, totals, values, codes)
}

var levelsetLookUpKernel = kernel{&levelset_startPTX, "levelsetLookUp", 256, "", false}

// LevelsetLookUp launches levelsetLookUp of levelset_start.cu in blocks of 256 threads.
func LevelsetLookUp(stream *Stream, grid Grid, out Buffer, in Buffer, table LevelsetTable, n int) {
	args := &struct {
		out   uintptr
		in    uintptr
		table LevelsetTable
		n     int64
	}{out.address(), in.address(), table, int64(n)}
	stream.launch(entry{&levelsetLookUpKernel, [3]int{}}, grid, 0, []unsafe.Pointer{unsafe.Pointer(&args.out), unsafe.Pointer(&args.in), unsafe.Pointer(&args.table), unsafe.Pointer(&args.n)}, out, in)
}
