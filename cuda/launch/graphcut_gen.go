// Code generated from graphcut.cu. DO NOT EDIT.

package launch

import (
	_ "embed"
	"unsafe"

	"github.com/gopherscope/gopherscope/cuda"
)

//go:embed graphcut.ptx
var graphcutPTX string

// CutGrid is the struct of that name in graphcut.cu.
type CutGrid struct {
	N          cuda.Extent
	Nodes      int32
	Directions int32
	Dz         [8]int32
	Dy         [8]int32
	Dx         [8]int32
	Offset     [8]int32
	Tile       cuda.Extent
}

var cutTerminalsKernel = cuda.Kernel{PTX: &graphcutPTX, Name: "cutTerminals", Threads: 256, Params: ""}

// CutTerminals launches cutTerminals of graphcut.cu in blocks of 256 threads.
func CutTerminals(stream *cuda.Stream, grid cuda.Grid, terminals cuda.Buffer, sums cuda.Buffer, given cuda.Buffer, hard cuda.Buffer, links cuda.Buffer, backs cuda.Buffer, g CutGrid) {
	args := &struct {
		terminals uintptr
		sums      uintptr
		given     uintptr
		hard      uintptr
		links     uintptr
		backs     uintptr
		g         CutGrid
	}{terminals.Address(), sums.Address(), given.Address(), hard.Address(), links.Address(), backs.Address(), g}
	stream.Launch(&cutTerminalsKernel, [3]int{}, grid, 0, []unsafe.Pointer{unsafe.Pointer(&args.terminals), unsafe.Pointer(&args.sums), unsafe.Pointer(&args.given), unsafe.Pointer(&args.hard), unsafe.Pointer(&args.links), unsafe.Pointer(&args.backs), unsafe.Pointer(&args.g)}, terminals, sums, given, hard, links, backs)
}

var cutBeginKernel = cuda.Kernel{PTX: &graphcutPTX, Name: "cutBegin", Threads: 256, Params: ""}

// CutBegin launches cutBegin of graphcut.cu in blocks of 256 threads.
func CutBegin(stream *cuda.Stream, grid cuda.Grid, excess cuda.Buffer, residuals cuda.Buffer, terminals cuda.Buffer, links cuda.Buffer, backs cuda.Buffer, sign int, g CutGrid) {
	args := &struct {
		excess    uintptr
		residuals uintptr
		terminals uintptr
		links     uintptr
		backs     uintptr
		sign      int32
		g         CutGrid
	}{excess.Address(), residuals.Address(), terminals.Address(), links.Address(), backs.Address(), int32(sign), g}
	stream.Launch(&cutBeginKernel, [3]int{}, grid, 0, []unsafe.Pointer{unsafe.Pointer(&args.excess), unsafe.Pointer(&args.residuals), unsafe.Pointer(&args.terminals), unsafe.Pointer(&args.links), unsafe.Pointer(&args.backs), unsafe.Pointer(&args.sign), unsafe.Pointer(&args.g)}, excess, residuals, terminals, links, backs)
}

var cutSeedKernel = cuda.Kernel{PTX: &graphcutPTX, Name: "cutSeed", Threads: 256, Params: ""}

// CutSeed launches cutSeed of graphcut.cu in blocks of 256 threads.
func CutSeed(stream *cuda.Stream, grid cuda.Grid, heights cuda.Buffer, open cuda.Buffer, excess cuda.Buffer, residuals cuda.Buffer, fromExcess int, g CutGrid) {
	args := &struct {
		heights    uintptr
		open       uintptr
		excess     uintptr
		residuals  uintptr
		fromExcess int32
		g          CutGrid
	}{heights.Address(), open.Address(), excess.Address(), residuals.Address(), int32(fromExcess), g}
	stream.Launch(&cutSeedKernel, [3]int{}, grid, 0, []unsafe.Pointer{unsafe.Pointer(&args.heights), unsafe.Pointer(&args.open), unsafe.Pointer(&args.excess), unsafe.Pointer(&args.residuals), unsafe.Pointer(&args.fromExcess), unsafe.Pointer(&args.g)}, heights, open, excess, residuals)
}

var cutRelaxKernel = cuda.Kernel{PTX: &graphcutPTX, Name: "cutRelax", Threads: 256, Params: ""}

// CutRelax launches cutRelax of graphcut.cu in blocks of 256 threads.
func CutRelax(stream *cuda.Stream, grid cuda.Grid, heights cuda.Buffer, woken cuda.Buffer, open cuda.Buffer, round int, g CutGrid) {
	args := &struct {
		heights uintptr
		woken   uintptr
		open    uintptr
		round   int32
		g       CutGrid
	}{heights.Address(), woken.Address(), open.Address(), int32(round), g}
	stream.Launch(&cutRelaxKernel, [3]int{}, grid, 0, []unsafe.Pointer{unsafe.Pointer(&args.heights), unsafe.Pointer(&args.woken), unsafe.Pointer(&args.open), unsafe.Pointer(&args.round), unsafe.Pointer(&args.g)}, heights, woken, open)
}

var cutActiveKernel = cuda.Kernel{PTX: &graphcutPTX, Name: "cutActive", Threads: 256, Params: ""}

// CutActive launches cutActive of graphcut.cu in blocks of 256 threads.
func CutActive(stream *cuda.Stream, grid cuda.Grid, busy cuda.Buffer, copy cuda.Buffer, heights cuda.Buffer, excess cuda.Buffer, sweep int, nodes int) {
	args := &struct {
		busy    uintptr
		copy    uintptr
		heights uintptr
		excess  uintptr
		sweep   int32
		nodes   int32
	}{busy.Address(), copy.Address(), heights.Address(), excess.Address(), int32(sweep), int32(nodes)}
	stream.Launch(&cutActiveKernel, [3]int{}, grid, 0, []unsafe.Pointer{unsafe.Pointer(&args.busy), unsafe.Pointer(&args.copy), unsafe.Pointer(&args.heights), unsafe.Pointer(&args.excess), unsafe.Pointer(&args.sweep), unsafe.Pointer(&args.nodes)}, busy, copy, heights, excess)
}

var cutPushKernel = cuda.Kernel{PTX: &graphcutPTX, Name: "cutPush", Threads: 256, Params: ""}

// CutPush launches cutPush of graphcut.cu in blocks of 256 threads.
func CutPush(stream *cuda.Stream, grid cuda.Grid, excess cuda.Buffer, arriving cuda.Buffer, residuals cuda.Buffer, busy cuda.Buffer, heights cuda.Buffer, sweep int, g CutGrid) {
	args := &struct {
		excess    uintptr
		arriving  uintptr
		residuals uintptr
		busy      uintptr
		heights   uintptr
		sweep     int32
		g         CutGrid
	}{excess.Address(), arriving.Address(), residuals.Address(), busy.Address(), heights.Address(), int32(sweep), g}
	stream.Launch(&cutPushKernel, [3]int{}, grid, 0, []unsafe.Pointer{unsafe.Pointer(&args.excess), unsafe.Pointer(&args.arriving), unsafe.Pointer(&args.residuals), unsafe.Pointer(&args.busy), unsafe.Pointer(&args.heights), unsafe.Pointer(&args.sweep), unsafe.Pointer(&args.g)}, excess, arriving, residuals, busy, heights)
}

var cutRelabelKernel = cuda.Kernel{PTX: &graphcutPTX, Name: "cutRelabel", Threads: 256, Params: ""}

// CutRelabel launches cutRelabel of graphcut.cu in blocks of 256 threads.
func CutRelabel(stream *cuda.Stream, grid cuda.Grid, lifted cuda.Buffer, excess cuda.Buffer, arriving cuda.Buffer, heights cuda.Buffer, residuals cuda.Buffer, busy cuda.Buffer, sweep int, g CutGrid) {
	args := &struct {
		lifted    uintptr
		excess    uintptr
		arriving  uintptr
		heights   uintptr
		residuals uintptr
		busy      uintptr
		sweep     int32
		g         CutGrid
	}{lifted.Address(), excess.Address(), arriving.Address(), heights.Address(), residuals.Address(), busy.Address(), int32(sweep), g}
	stream.Launch(&cutRelabelKernel, [3]int{}, grid, 0, []unsafe.Pointer{unsafe.Pointer(&args.lifted), unsafe.Pointer(&args.excess), unsafe.Pointer(&args.arriving), unsafe.Pointer(&args.heights), unsafe.Pointer(&args.residuals), unsafe.Pointer(&args.busy), unsafe.Pointer(&args.sweep), unsafe.Pointer(&args.g)}, lifted, excess, arriving, heights, residuals, busy)
}

var cutCertifyKernel = cuda.Kernel{PTX: &graphcutPTX, Name: "cutCertify", Threads: 256, Params: ""}

// CutCertify launches cutCertify of graphcut.cu in blocks of 256 threads.
func CutCertify(stream *cuda.Stream, grid cuda.Grid, sums cuda.Buffer, object cuda.Buffer, residuals cuda.Buffer, terminals cuda.Buffer, links cuda.Buffer, backs cuda.Buffer, sign int, g CutGrid) {
	args := &struct {
		sums      uintptr
		object    uintptr
		residuals uintptr
		terminals uintptr
		links     uintptr
		backs     uintptr
		sign      int32
		g         CutGrid
	}{sums.Address(), object.Address(), residuals.Address(), terminals.Address(), links.Address(), backs.Address(), int32(sign), g}
	stream.Launch(&cutCertifyKernel, [3]int{}, grid, 0, []unsafe.Pointer{unsafe.Pointer(&args.sums), unsafe.Pointer(&args.object), unsafe.Pointer(&args.residuals), unsafe.Pointer(&args.terminals), unsafe.Pointer(&args.links), unsafe.Pointer(&args.backs), unsafe.Pointer(&args.sign), unsafe.Pointer(&args.g)}, sums, object, residuals, terminals, links, backs)
}
