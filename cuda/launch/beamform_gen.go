// Code generated from beamform.cu. DO NOT EDIT.

package launch

import (
	_ "embed"
	"unsafe"

	"github.com/gopherscope/gopherscope/cuda"
)

//go:embed beamform.ptx
var beamformPTX string

// BeamLayout is the struct of that name in beamform.cu.
type BeamLayout struct {
	Pixels   int32
	Frames   int32
	Waves    int32
	Elements int32
	Samples  int32
	Adds     int32
	Rate     float32
	Start    float32
	Cycles   float32
}

var beamDemodulateKernel = cuda.Kernel{PTX: &beamformPTX, Name: "beamDemodulate", Threads: 256, Params: "ti"}

// BeamDemodulate launches beamDemodulate of beamform.cu in blocks of 256 threads.
func BeamDemodulate(stream *cuda.Stream, grid cuda.Grid, sharedBytes int, ofT cuda.Type, ofG int, iq cuda.Buffer, rf cuda.Buffer, mixer cuda.Buffer, weights cuda.Buffer, taps int, l BeamLayout) {
	args := &struct {
		iq      uintptr
		rf      uintptr
		mixer   uintptr
		weights uintptr
		taps    int32
		l       BeamLayout
	}{iq.Address(), rf.Address(), mixer.Address(), weights.Address(), int32(taps), l}
	stream.Launch(&beamDemodulateKernel, [3]int{int(ofT), ofG}, grid, sharedBytes, []unsafe.Pointer{unsafe.Pointer(&args.iq), unsafe.Pointer(&args.rf), unsafe.Pointer(&args.mixer), unsafe.Pointer(&args.weights), unsafe.Pointer(&args.taps), unsafe.Pointer(&args.l)}, iq, rf, mixer, weights)
}

var beamSumKernel = cuda.Kernel{PTX: &beamformPTX, Name: "beamSum", Threads: 128, Params: "i"}

// BeamSum launches beamSum of beamform.cu in blocks of 128 threads.
func BeamSum(stream *cuda.Stream, grid cuda.Grid, ofG int, images cuda.Buffer, iq cuda.Buffer, pixels cuda.Buffer, waves cuda.Buffer, elements cuda.Buffer, l BeamLayout) {
	args := &struct {
		images   uintptr
		iq       uintptr
		pixels   uintptr
		waves    uintptr
		elements uintptr
		l        BeamLayout
	}{images.Address(), iq.Address(), pixels.Address(), waves.Address(), elements.Address(), l}
	stream.Launch(&beamSumKernel, [3]int{ofG}, grid, 0, []unsafe.Pointer{unsafe.Pointer(&args.images), unsafe.Pointer(&args.iq), unsafe.Pointer(&args.pixels), unsafe.Pointer(&args.waves), unsafe.Pointer(&args.elements), unsafe.Pointer(&args.l)}, images, iq, pixels, waves, elements)
}
