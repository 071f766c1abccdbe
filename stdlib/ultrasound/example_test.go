package ultrasound_test

import (
	"context"
	"fmt"
	"os"
	"path/filepath"

	"github.com/gopherscope/gopherscope/gpu"
	"github.com/gopherscope/gopherscope/stdlib/files"
	"github.com/gopherscope/gopherscope/stdlib/ultrasound"
)

func ExampleSimulate() {
	setup := ultrasound.Setup{SamplingRate: 20e6, Carrier: 5e6, Elements: 32, Pitch: 0.3, Waves: ultrasound.PlaneWaves(-5, 5)}
	wire := ultrasound.Scene{Depth: gpu.FromSlice([]float64{10}), Lateral: gpu.FromSlice([]float64{1}), Samples: 400}
	rf, _ := ultrasound.Simulate(context.Background(), setup, wire)
	fmt.Println(rf.Shape())
	// Output: [400 32 2]
}

func ExampleBeamform() {
	setup := ultrasound.Setup{SamplingRate: 20e6, Carrier: 5e6, Elements: 32, Pitch: 0.3}
	rf, _ := ultrasound.Simulate(context.Background(), setup, ultrasound.Scene{Depth: gpu.FromSlice([]float64{10}), Lateral: gpu.FromSlice([]float64{1})})
	grid := ultrasound.Grid{Depth: gpu.Linspace(8, 12, 41), Lateral: gpu.Linspace(-2, 2, 41)}
	images, _ := ultrasound.Beamform(context.Background(), rf, setup, ultrasound.Options{Grid: grid})
	brightest := int(images.BMode(0, 40).Data.ArgMax().Item())
	fmt.Printf("%.1f mm deep, %.1f mm across\n", grid.Depth.At(brightest/41), grid.Lateral.At(brightest%41))
	// Output: 10.0 mm deep, 1.0 mm across
}

func ExampleNewBeamformer() {
	setup := ultrasound.Setup{SamplingRate: 20e6, Carrier: 5e6, Elements: 32, Pitch: 0.3}
	former, _ := ultrasound.NewBeamformer(setup, ultrasound.Options{Grid: setup.Cover(200, 0.5)})
	defer former.Free()
	images, _ := former.Form(context.Background(), gpu.Zeros(gpu.Int16, 200, 32, 4))
	fmt.Println(images)
	// Output: 4 frames of [16 19] pixels, 0 to 7.5 mm deep and -4.5 to 4.5 mm across
}

func ExampleDemodulate() {
	rf := gpu.Arange(gpu.Float64, 200).Mul(2 * 3.14159265 / 4).Cos().Mul(3)
	iq := ultrasound.Demodulate(rf, ultrasound.Setup{SamplingRate: 20e6, Carrier: 5e6})
	fmt.Printf("%.1f\n", iq.Abs().At(100))
	// Output: 3.0
}

func ExampleDoppler() {
	setup := ultrasound.Setup{SamplingRate: 20e6, Carrier: 5e6, Elements: 32, Pitch: 0.3, PRF: 10e3}
	sinking := ultrasound.Scene{Depth: gpu.Linspace(10, 10.03, 4).Reshape(4, 1), Lateral: gpu.FromSlice([]float64{0})}
	rf, _ := ultrasound.Simulate(context.Background(), setup, sinking)
	images, _ := ultrasound.Beamform(context.Background(), rf, setup, ultrasound.Options{Grid: ultrasound.Grid{Depth: gpu.FromSlice([]float64{10}), Lateral: sinking.Lateral}})
	fmt.Printf("%.2f m/s\n", ultrasound.Doppler(images).Velocity.Item())
	// Output: 0.10 m/s
}

func ExampleRemoveClutter() {
	frames := gpu.FromSlice([]complex128{101, 99, 101, 99}, 4, 1)
	fmt.Printf("%.0f\n", ultrasound.RemoveClutter(frames, ultrasound.Polynomial, 1).Real().Float64s())
	// Output: [1 -1 1 -1]
}

func ExampleSetup_WaveOf() {
	setup := ultrasound.Setup{SamplingRate: 20e6, Carrier: 5e6, Pitch: 0.308}
	wave, _ := setup.WaveOf([]float64{0, 0.1e-6, 0.2e-6, 0.3e-6, 0.4e-6})
	fmt.Printf("%.0f degrees, %.1f µs\n", wave.Angle, 1e6*wave.Delay)
	// Output: 30 degrees, 0.2 µs
}

func ExampleRead() {
	folder, _ := os.MkdirTemp("", "example")
	defer os.RemoveAll(folder)
	path, iq := filepath.Join(folder, "scan.mat"), gpu.Zeros(gpu.Complex64, 100, 64, 8)
	_ = files.WriteMAT(path, map[string]any{"IQ": iq, "param": map[string]any{"fs": 5e6, "fc": 5e6, "pitch": 3e-4}})
	fmt.Println(ultrasound.Read(path))
	// Output: 100 samples × 64 elements × 8 transmissions of complex64, in runs of 1; 5 MHz sampled at 5 MHz; pitch 0.3 mm; 1540 m/s <nil>
}
