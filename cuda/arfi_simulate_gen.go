// Code generated from arfi_simulate.cu. DO NOT EDIT.

package cuda

import (
	_ "embed"
	"unsafe"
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

var arfiAccelerateKernel = kernel{&arfi_simulatePTX, "arfiAccelerate", 256, "t", false}

// ArfiAccelerate launches arfiAccelerate of arfi_simulate.cu in blocks of 256 threads.
func ArfiAccelerate(stream *Stream, grid Grid, ofT Type, planes Buffer, layers Buffer, push Buffer, strength float64, count int) {
	args := &struct {
		planes   uintptr
		layers   uintptr
		push     uintptr
		strength float64
		count    int64
	}{planes.address(), layers.address(), push.address(), strength, int64(count)}
	stream.launch(entry{&arfiAccelerateKernel, [3]int{int(ofT)}}, grid, 0, []unsafe.Pointer{unsafe.Pointer(&args.planes), unsafe.Pointer(&args.layers), unsafe.Pointer(&args.push), unsafe.Pointer(&args.strength), unsafe.Pointer(&args.count)}, planes, layers, push)
}

var arfiStrainKernel = kernel{&arfi_simulatePTX, "arfiStrain", 256, "t", false}

// ArfiStrain launches arfiStrain of arfi_simulate.cu in blocks of 256 threads.
func ArfiStrain(stream *Stream, grid Grid, ofT Type, planes Buffer, displacement Buffer, layers Buffer, moduli Buffer, drag float64, step float64, count int) {
	args := &struct {
		planes       uintptr
		displacement uintptr
		layers       uintptr
		moduli       uintptr
		drag         float64
		step         float64
		count        int64
	}{planes.address(), displacement.address(), layers.address(), moduli.address(), drag, step, int64(count)}
	stream.launch(entry{&arfiStrainKernel, [3]int{int(ofT)}}, grid, 0, []unsafe.Pointer{unsafe.Pointer(&args.planes), unsafe.Pointer(&args.displacement), unsafe.Pointer(&args.layers), unsafe.Pointer(&args.moduli), unsafe.Pointer(&args.drag), unsafe.Pointer(&args.step), unsafe.Pointer(&args.count)}, planes, displacement, layers, moduli)
}

var arfiEchoKernel = kernel{&arfi_simulatePTX, "arfiEcho", 256, "t", false}

// ArfiEcho launches arfiEcho of arfi_simulate.cu in blocks of 256 threads.
func ArfiEcho(stream *Stream, grid Grid, ofT Type, rf Buffer, waves Buffer, scatterers Buffer, starts Buffer, pulses Buffer, s ARFISpeckle) {
	args := &struct {
		rf         uintptr
		waves      uintptr
		scatterers uintptr
		starts     uintptr
		pulses     uintptr
		s          ARFISpeckle
	}{rf.address(), waves.address(), scatterers.address(), starts.address(), pulses.address(), s}
	stream.launch(entry{&arfiEchoKernel, [3]int{int(ofT)}}, grid, 0, []unsafe.Pointer{unsafe.Pointer(&args.rf), unsafe.Pointer(&args.waves), unsafe.Pointer(&args.scatterers), unsafe.Pointer(&args.starts), unsafe.Pointer(&args.pulses), unsafe.Pointer(&args.s)}, rf, waves, scatterers, starts, pulses)
}
