// Code generated from graphcut.cu. DO NOT EDIT.

package cuda

import (
	_ "embed"
	"unsafe"
)

//go:embed graphcut.ptx
var graphcutPTX string

// CutGrid is the struct of that name in graphcut.cu.
type CutGrid struct {
	N          Extent
	Nodes      int32
	Directions int32
	Dz         [8]int32
	Dy         [8]int32
	Dx         [8]int32
	Offset     [8]int32
	Tile       Extent
}

var cutTerminalsKernel = kernel{&graphcutPTX, "cutTerminals", 256, "", false}

// CutTerminals launches cutTerminals of graphcut.cu in blocks of 256 threads.
func CutTerminals(stream *Stream, grid Grid, terminals Buffer, sums Buffer, given Buffer, hard Buffer, links Buffer, backs Buffer, g CutGrid) {
	args := &struct {
		terminals uintptr
		sums      uintptr
		given     uintptr
		hard      uintptr
		links     uintptr
		backs     uintptr
		g         CutGrid
	}{terminals.address(), sums.address(), given.address(), hard.address(), links.address(), backs.address(), g}
	stream.launch(entry{&cutTerminalsKernel, [3]int{}}, grid, 0, []unsafe.Pointer{unsafe.Pointer(&args.terminals), unsafe.Pointer(&args.sums), unsafe.Pointer(&args.given), unsafe.Pointer(&args.hard), unsafe.Pointer(&args.links), unsafe.Pointer(&args.backs), unsafe.Pointer(&args.g)}, terminals, sums, given, hard, links, backs)
}

var cutBeginKernel = kernel{&graphcutPTX, "cutBegin", 256, "", false}

// CutBegin launches cutBegin of graphcut.cu in blocks of 256 threads.
func CutBegin(stream *Stream, grid Grid, excess Buffer, residuals Buffer, terminals Buffer, links Buffer, backs Buffer, sign int, g CutGrid) {
	args := &struct {
		excess    uintptr
		residuals uintptr
		terminals uintptr
		links     uintptr
		backs     uintptr
		sign      int32
		g         CutGrid
	}{excess.address(), residuals.address(), terminals.address(), links.address(), backs.address(), int32(sign), g}
	stream.launch(entry{&cutBeginKernel, [3]int{}}, grid, 0, []unsafe.Pointer{unsafe.Pointer(&args.excess), unsafe.Pointer(&args.residuals), unsafe.Pointer(&args.terminals), unsafe.Pointer(&args.links), unsafe.Pointer(&args.backs), unsafe.Pointer(&args.sign), unsafe.Pointer(&args.g)}, excess, residuals, terminals, links, backs)
}

var cutSeedKernel = kernel{&graphcutPTX, "cutSeed", 256, "", false}

// CutSeed launches cutSeed of graphcut.cu in blocks of 256 threads.
func CutSeed(stream *Stream, grid Grid, heights Buffer, open Buffer, excess Buffer, residuals Buffer, fromExcess int, g CutGrid) {
	args := &struct {
		heights    uintptr
		open       uintptr
		excess     uintptr
		residuals  uintptr
		fromExcess int32
		g          CutGrid
	}{heights.address(), open.address(), excess.address(), residuals.address(), int32(fromExcess), g}
	stream.launch(entry{&cutSeedKernel, [3]int{}}, grid, 0, []unsafe.Pointer{unsafe.Pointer(&args.heights), unsafe.Pointer(&args.open), unsafe.Pointer(&args.excess), unsafe.Pointer(&args.residuals), unsafe.Pointer(&args.fromExcess), unsafe.Pointer(&args.g)}, heights, open, excess, residuals)
}

var cutRelaxKernel = kernel{&graphcutPTX, "cutRelax", 256, "", false}

// CutRelax launches cutRelax of graphcut.cu in blocks of 256 threads.
func CutRelax(stream *Stream, grid Grid, heights Buffer, woken Buffer, open Buffer, round int, g CutGrid) {
	args := &struct {
		heights uintptr
		woken   uintptr
		open    uintptr
		round   int32
		g       CutGrid
	}{heights.address(), woken.address(), open.address(), int32(round), g}
	stream.launch(entry{&cutRelaxKernel, [3]int{}}, grid, 0, []unsafe.Pointer{unsafe.Pointer(&args.heights), unsafe.Pointer(&args.woken), unsafe.Pointer(&args.open), unsafe.Pointer(&args.round), unsafe.Pointer(&args.g)}, heights, woken, open)
}

var cutActiveKernel = kernel{&graphcutPTX, "cutActive", 256, "", false}

// CutActive launches cutActive of graphcut.cu in blocks of 256 threads.
func CutActive(stream *Stream, grid Grid, busy Buffer, copy Buffer, heights Buffer, excess Buffer, sweep int, nodes int) {
	args := &struct {
		busy    uintptr
		copy    uintptr
		heights uintptr
		excess  uintptr
		sweep   int32
		nodes   int32
	}{busy.address(), copy.address(), heights.address(), excess.address(), int32(sweep), int32(nodes)}
	stream.launch(entry{&cutActiveKernel, [3]int{}}, grid, 0, []unsafe.Pointer{unsafe.Pointer(&args.busy), unsafe.Pointer(&args.copy), unsafe.Pointer(&args.heights), unsafe.Pointer(&args.excess), unsafe.Pointer(&args.sweep), unsafe.Pointer(&args.nodes)}, busy, copy, heights, excess)
}

var cutPushKernel = kernel{&graphcutPTX, "cutPush", 256, "", false}

// CutPush launches cutPush of graphcut.cu in blocks of 256 threads.
func CutPush(stream *Stream, grid Grid, excess Buffer, arriving Buffer, residuals Buffer, busy Buffer, heights Buffer, sweep int, g CutGrid) {
	args := &struct {
		excess    uintptr
		arriving  uintptr
		residuals uintptr
		busy      uintptr
		heights   uintptr
		sweep     int32
		g         CutGrid
	}{excess.address(), arriving.address(), residuals.address(), busy.address(), heights.address(), int32(sweep), g}
	stream.launch(entry{&cutPushKernel, [3]int{}}, grid, 0, []unsafe.Pointer{unsafe.Pointer(&args.excess), unsafe.Pointer(&args.arriving), unsafe.Pointer(&args.residuals), unsafe.Pointer(&args.busy), unsafe.Pointer(&args.heights), unsafe.Pointer(&args.sweep), unsafe.Pointer(&args.g)}, excess, arriving, residuals, busy, heights)
}

var cutRelabelKernel = kernel{&graphcutPTX, "cutRelabel", 256, "", false}

// CutRelabel launches cutRelabel of graphcut.cu in blocks of 256 threads.
func CutRelabel(stream *Stream, grid Grid, lifted Buffer, excess Buffer, arriving Buffer, heights Buffer, residuals Buffer, busy Buffer, sweep int, g CutGrid) {
	args := &struct {
		lifted    uintptr
		excess    uintptr
		arriving  uintptr
		heights   uintptr
		residuals uintptr
		busy      uintptr
		sweep     int32
		g         CutGrid
	}{lifted.address(), excess.address(), arriving.address(), heights.address(), residuals.address(), busy.address(), int32(sweep), g}
	stream.launch(entry{&cutRelabelKernel, [3]int{}}, grid, 0, []unsafe.Pointer{unsafe.Pointer(&args.lifted), unsafe.Pointer(&args.excess), unsafe.Pointer(&args.arriving), unsafe.Pointer(&args.heights), unsafe.Pointer(&args.residuals), unsafe.Pointer(&args.busy), unsafe.Pointer(&args.sweep), unsafe.Pointer(&args.g)}, lifted, excess, arriving, heights, residuals, busy)
}

var cutCertifyKernel = kernel{&graphcutPTX, "cutCertify", 256, "", false}

// CutCertify launches cutCertify of graphcut.cu in blocks of 256 threads.
func CutCertify(stream *Stream, grid Grid, sums Buffer, object Buffer, residuals Buffer, terminals Buffer, links Buffer, backs Buffer, sign int, g CutGrid) {
	args := &struct {
		sums      uintptr
		object    uintptr
		residuals uintptr
		terminals uintptr
		links     uintptr
		backs     uintptr
		sign      int32
		g         CutGrid
	}{sums.address(), object.address(), residuals.address(), terminals.address(), links.address(), backs.address(), int32(sign), g}
	stream.launch(entry{&cutCertifyKernel, [3]int{}}, grid, 0, []unsafe.Pointer{unsafe.Pointer(&args.sums), unsafe.Pointer(&args.object), unsafe.Pointer(&args.residuals), unsafe.Pointer(&args.terminals), unsafe.Pointer(&args.links), unsafe.Pointer(&args.backs), unsafe.Pointer(&args.sign), unsafe.Pointer(&args.g)}, sums, object, residuals, terminals, links, backs)
}
