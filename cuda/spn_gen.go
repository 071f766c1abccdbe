// Code generated from spn.cu. DO NOT EDIT.

package cuda

import (
	_ "embed"
	"unsafe"
)

//go:embed spn.ptx
var spnPTX string

// PhotonCell is the struct of that name in spn.cu.
type PhotonCell struct {
	Planes [16]float32
	Next   [4]int32
	Runs   [4]int32
}

// PhotonTissue is the struct of that name in spn.cu.
type PhotonTissue struct {
	Absorption float32
	Scattering float32
	Anisotropy float32
	Index      float32
}

// PhotonEmitter is the struct of that name in spn.cu.
type PhotonEmitter struct {
	Corners [12]float32
	Shares  [3]float32
	Cell    int32
}

// PhotonRun is the struct of that name in spn.cu.
type PhotonRun struct {
	Seed      uint64
	Direction [3]float32
	PerLength float32
	Spread    int32
	Emitters  int32
	Runs      int32
	Batches   int32
	Patience  int32
}

var spnAssembleKernel = kernel{&spnPTX, "spnAssemble", 128, "", false}

// SpnAssemble launches spnAssemble of spn.cu in blocks of 128 threads.
func SpnAssemble(stream *Stream, grid Grid, weights Buffer, runs Buffer, columns Buffer, firstCells Buffer, cells Buffer, nodes Buffer, lumped int, n int) {
	args := &struct {
		weights    uintptr
		runs       uintptr
		columns    uintptr
		firstCells uintptr
		cells      uintptr
		nodes      uintptr
		lumped     int32
		n          int64
	}{weights.address(), runs.address(), columns.address(), firstCells.address(), cells.address(), nodes.address(), int32(lumped), int64(n)}
	stream.launch(entry{&spnAssembleKernel, [3]int{}}, grid, 0, []unsafe.Pointer{unsafe.Pointer(&args.weights), unsafe.Pointer(&args.runs), unsafe.Pointer(&args.columns), unsafe.Pointer(&args.firstCells), unsafe.Pointer(&args.cells), unsafe.Pointer(&args.nodes), unsafe.Pointer(&args.lumped), unsafe.Pointer(&args.n)}, weights, runs, columns, firstCells, cells, nodes)
}

var spnPhotonsKernel = kernel{&spnPTX, "spnPhotons", 128, "", false}

// SpnPhotons launches spnPhotons of spn.cu in blocks of 128 threads.
func SpnPhotons(stream *Stream, grid Grid, tallies Buffer, cells Buffer, tissues Buffer, kinds Buffer, emitters Buffer, thresholds Buffer, run PhotonRun, first int, end int) {
	args := &struct {
		tallies    uintptr
		cells      uintptr
		tissues    uintptr
		kinds      uintptr
		emitters   uintptr
		thresholds uintptr
		run        PhotonRun
		first      int64
		end        int64
	}{tallies.address(), cells.address(), tissues.address(), kinds.address(), emitters.address(), thresholds.address(), run, int64(first), int64(end)}
	stream.launch(entry{&spnPhotonsKernel, [3]int{}}, grid, 0, []unsafe.Pointer{unsafe.Pointer(&args.tallies), unsafe.Pointer(&args.cells), unsafe.Pointer(&args.tissues), unsafe.Pointer(&args.kinds), unsafe.Pointer(&args.emitters), unsafe.Pointer(&args.thresholds), unsafe.Pointer(&args.run), unsafe.Pointer(&args.first), unsafe.Pointer(&args.end)}, tallies, cells, tissues, kinds, emitters, thresholds)
}
