// Code generated from arfi_simulate.cu. DO NOT EDIT.

package launch

import (
	_ "embed"
	"unsafe"

	"github.com/gopherscope/gopherscope/cuda"
)

//go:embed arfi_simulate.ptx
var arfi_simulatePTX string

// ARFISpeckle is the struct of that name in arfi_simulate.cu.
type ARFISpeckle struct {
	Boxes      int32
	Lines      int32
	Frames     int32
	Reach      int32
	PulsePitch int32
	PulseStart int32
}

var arfiAccelerateKernel = cuda.Kernel{PTX: &arfi_simulatePTX, Name: "arfiAccelerate", Threads: 256, Params: "t"}

// ArfiAccelerate launches arfiAccelerate of arfi_simulate.cu in blocks of 256 threads.
func ArfiAccelerate(stream *cuda.Stream, grid cuda.Grid, ofT cuda.Type, planes cuda.Buffer, layers cuda.Buffer, push cuda.Buffer, strength float64, count int) {
	args := &struct {
		planes   uintptr
		layers   uintptr
		push     uintptr
		strength float64
		count    int64
	}{planes.Address(), layers.Address(), push.Address(), strength, int64(count)}
	stream.Launch(&arfiAccelerateKernel, [3]int{int(ofT)}, grid, 0, []unsafe.Pointer{unsafe.Pointer(&args.planes), unsafe.Pointer(&args.layers), unsafe.Pointer(&args.push), unsafe.Pointer(&args.strength), unsafe.Pointer(&args.count)}, planes, layers, push)
}

var arfiStrainKernel = cuda.Kernel{PTX: &arfi_simulatePTX, Name: "arfiStrain", Threads: 256, Params: "t"}

// ArfiStrain launches arfiStrain of arfi_simulate.cu in blocks of 256 threads.
func ArfiStrain(stream *cuda.Stream, grid cuda.Grid, ofT cuda.Type, planes cuda.Buffer, displacement cuda.Buffer, layers cuda.Buffer, moduli cuda.Buffer, drag float64, step float64, count int) {
	args := &struct {
		planes       uintptr
		displacement uintptr
		layers       uintptr
		moduli       uintptr
		drag         float64
		step         float64
		count        int64
	}{planes.Address(), displacement.Address(), layers.Address(), moduli.Address(), drag, step, int64(count)}
	stream.Launch(&arfiStrainKernel, [3]int{int(ofT)}, grid, 0, []unsafe.Pointer{unsafe.Pointer(&args.planes), unsafe.Pointer(&args.displacement), unsafe.Pointer(&args.layers), unsafe.Pointer(&args.moduli), unsafe.Pointer(&args.drag), unsafe.Pointer(&args.step), unsafe.Pointer(&args.count)}, planes, displacement, layers, moduli)
}

var arfiEchoKernel = cuda.Kernel{PTX: &arfi_simulatePTX, Name: "arfiEcho", Threads: 256, Params: "t"}

// ArfiEcho launches arfiEcho of arfi_simulate.cu in blocks of 256 threads.
func ArfiEcho(stream *cuda.Stream, grid cuda.Grid, ofT cuda.Type, rf cuda.Buffer, waves cuda.Buffer, scatterers cuda.Buffer, starts cuda.Buffer, pulses cuda.Buffer, s ARFISpeckle) {
	args := &struct {
		rf         uintptr
		waves      uintptr
		scatterers uintptr
		starts     uintptr
		pulses     uintptr
		s          ARFISpeckle
	}{rf.Address(), waves.Address(), scatterers.Address(), starts.Address(), pulses.Address(), s}
	stream.Launch(&arfiEchoKernel, [3]int{int(ofT)}, grid, 0, []unsafe.Pointer{unsafe.Pointer(&args.rf), unsafe.Pointer(&args.waves), unsafe.Pointer(&args.scatterers), unsafe.Pointer(&args.starts), unsafe.Pointer(&args.pulses), unsafe.Pointer(&args.s)}, rf, waves, scatterers, starts, pulses)
}
