// Code generated from spn.cu. DO NOT EDIT.

package launch

import (
	_ "embed"
	"unsafe"

	"github.com/gopherscope/gopherscope/cuda"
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

var spnAssembleKernel = cuda.Kernel{PTX: &spnPTX, Name: "spnAssemble", Threads: 128, Params: ""}

// SpnAssemble launches spnAssemble of spn.cu in blocks of 128 threads.
func SpnAssemble(stream *cuda.Stream, grid cuda.Grid, weights cuda.Buffer, runs cuda.Buffer, columns cuda.Buffer, firstCells cuda.Buffer, cells cuda.Buffer, nodes cuda.Buffer, lumped int, n int) {
	args := &struct {
		weights    uintptr
		runs       uintptr
		columns    uintptr
		firstCells uintptr
		cells      uintptr
		nodes      uintptr
		lumped     int32
		n          int64
	}{weights.Address(), runs.Address(), columns.Address(), firstCells.Address(), cells.Address(), nodes.Address(), int32(lumped), int64(n)}
	stream.Launch(&spnAssembleKernel, [3]int{}, grid, 0, []unsafe.Pointer{unsafe.Pointer(&args.weights), unsafe.Pointer(&args.runs), unsafe.Pointer(&args.columns), unsafe.Pointer(&args.firstCells), unsafe.Pointer(&args.cells), unsafe.Pointer(&args.nodes), unsafe.Pointer(&args.lumped), unsafe.Pointer(&args.n)}, weights, runs, columns, firstCells, cells, nodes)
}

var spnPhotonsKernel = cuda.Kernel{PTX: &spnPTX, Name: "spnPhotons", Threads: 128, Params: ""}

// SpnPhotons launches spnPhotons of spn.cu in blocks of 128 threads.
func SpnPhotons(stream *cuda.Stream, grid cuda.Grid, tallies cuda.Buffer, cells cuda.Buffer, tissues cuda.Buffer, kinds cuda.Buffer, emitters cuda.Buffer, thresholds cuda.Buffer, run PhotonRun, first int, end int) {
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
	}{tallies.Address(), cells.Address(), tissues.Address(), kinds.Address(), emitters.Address(), thresholds.Address(), run, int64(first), int64(end)}
	stream.Launch(&spnPhotonsKernel, [3]int{}, grid, 0, []unsafe.Pointer{unsafe.Pointer(&args.tallies), unsafe.Pointer(&args.cells), unsafe.Pointer(&args.tissues), unsafe.Pointer(&args.kinds), unsafe.Pointer(&args.emitters), unsafe.Pointer(&args.thresholds), unsafe.Pointer(&args.run), unsafe.Pointer(&args.first), unsafe.Pointer(&args.end)}, tallies, cells, tissues, kinds, emitters, thresholds)
}
