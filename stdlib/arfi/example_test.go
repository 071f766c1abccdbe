package arfi_test

import (
	"context"
	"fmt"
	"math"

	"github.com/gopherscope/gopherscope/gpu"
	"github.com/gopherscope/gopherscope/stdlib/arfi"
	"github.com/gopherscope/gopherscope/stdlib/ultrasound"
)

// travelling returns a pulse that crosses lines 0.52 mm apart at a speed in m/s, in 100 frames at 10 kHz.
func travelling(lines int, speed float64) *gpu.Array {
	arrivals := gpu.Arange(gpu.Float32, lines).Mul(0.52/speed).Add(2).Reshape(lines, 1)
	late := gpu.Arange(gpu.Float32, 100).Mul(0.1).Sub(arrivals).Div(0.4)
	return late.Mul(late).Div(-2).Exp()
}

// tones returns RF of 8 samples to a cycle, moved by each of the shifts.
func tones(shifts *gpu.Array) *gpu.Array {
	depths := gpu.Arange(gpu.Float32, 256).Sub(shifts.Reshape(append(shifts.Shape(), 1)...))
	return depths.Mul(2 * math.Pi / 8).Cos()
}

func ExampleSimulate() {
	scan, err := arfi.Simulate(context.Background(), arfi.Phantom{Modulus: 10, Rows: 1, Columns: 2, Frames: 30})
	if err != nil {
		panic(err)
	}
	fmt.Println(scan)
	fmt.Printf("the first line moves by %.1f µm\n", scan.Wave.Index(2, 24).Max().Item())
	// Output:
	// simulated scan of 1 × 2 boxes, each of 4 lines × 30 frames × 512 samples
	// the first line moves by 2.9 µm
}

func ExampleExactWave() {
	u := arfi.ExactWave(arfi.Phantom{Modulus: 25, Frames: 20}, []float64{3.12})
	fmt.Printf("%.2f µm in frame %v\n", u.Max().Item(), u.ArgMax())
	// Output: 1.98 µm in frame 11
}

func ExampleMeasure() {
	ctx := context.Background()
	scan, err := arfi.Simulate(ctx, arfi.Phantom{Modulus: 10, Rows: 1, Columns: 3, Frames: 60})
	if err != nil {
		panic(err)
	}
	image, err := arfi.Measure(ctx, scan.RF, arfi.Options{})
	if err != nil {
		panic(err)
	}
	fmt.Printf("%v boxes at %.0f m/s\n", image.Modulus.Shape(), image.Speed.Mean().Item())
	// Output: [1 3] boxes at 2 m/s
}

func ExampleAnalytic() {
	rf := tones(gpu.Zeros(gpu.Float32)).Mul(3).Add(100)
	fmt.Printf("envelope %.3f\n", arfi.Analytic(rf).Abs().Mean().Item())
	// Output: envelope 3.000
}

func ExampleTrack() {
	rf := tones(gpu.FromSlice([]float32{0, 0.25, 0.15}))
	shifts, _ := arfi.Track(rf, arfi.Options{Estimator: arfi.Loupas})
	fmt.Printf("%v %.3f\n", shifts.Shape(), shifts.Mean(-1).Float64s())
	// Output: [2 15] [0.250 -0.100]
}

func ExampleMotion() {
	shifts := gpu.Full(gpu.Float32, 0.1, 3, 47)
	fmt.Printf("%.3f µm\n", arfi.Motion(shifts, arfi.Options{Mode: arfi.Displacement}).Float64s())
	// Output: [0.000 1.925 3.850 5.775] µm
}

func ExampleLowPass() {
	flicker := gpu.Arange(gpu.Float32, 41).Mod(2)
	fmt.Printf("%.2f\n", arfi.LowPass(flicker, arfi.Options{Cutoff: 1000}).Slice(0, 19, 22).Float64s())
	// Output: [0.50 0.50 0.50]
}

func ExampleSpline() {
	fmt.Println(arfi.Spline(gpu.FromSlice([]float32{0, 16, 0}), arfi.Options{Upsampling: 2}).Round().Ints())
	// Output: [0 11 16 11 0]
}

func ExampleRadon() {
	var o arfi.Options
	fmt.Printf("%.1f m/s\n", arfi.Radon(arfi.Spline(travelling(4, 2.5), o), o).Item())
	// Output: 2.5 m/s
}

func ExampleTimeToPeak() {
	var o arfi.Options
	fmt.Printf("%.2f m/s\n", arfi.TimeToPeak(arfi.Spline(travelling(4, 2), o), o).Item())
	// Output: 2.00 m/s
}

func ExampleQuality() {
	var o arfi.Options
	traces := arfi.Spline(gpu.Stack(0, travelling(4, 2), travelling(4, 2)), o)
	fmt.Printf("%.1f\n", arfi.Quality(traces, gpu.FromSlice([]float32{2, 0.8}), o).Float64s())
	// Output: [1.0 -0.1]
}

func ExampleModulus() {
	fmt.Printf("%.1f kPa\n", arfi.Modulus(gpu.FromSlice([]float32{1, 2}), arfi.Options{}).Float64s())
	// Output: [3.0 12.0] kPa
}

func ExampleGate() {
	fmt.Println(arfi.Gate(gpu.FromSlice([]float32{11, 80}), gpu.FromSlice([]float32{0.98, 0.3}), arfi.Options{}).Float64s())
	// Output: [11 NaN]
}

func ExampleField() {
	rf := tones(travelling(8, 2).Mul(0.2))
	field := arfi.Field(rf, arfi.Options{Estimator: arfi.Loupas})
	fmt.Printf("%v, up to %.2f µm\n", field.Shape(), field.Max().Item())
	// Output: [15 8 100], up to 3.85 µm
}

func ExampleMeasureField() {
	r, err := arfi.MeasureField(context.Background(), travelling(8, 2), arfi.FieldOptions{Pitch: 0.52, FrameRate: 10e3})
	if err != nil {
		panic(err)
	}
	fmt.Printf("%.2f m/s, %.1f kPa\n", r.Speed, r.Modulus)
	// Output: 2.00 m/s, 12.0 kPa
}

func ExampleDirectional() {
	wave := travelling(24, 2)
	fmt.Println(arfi.Directional(wave, 1).Norm().Item() > 3*arfi.Directional(wave, -1).Norm().Item())
	// Output: true
}

func ExampleBMode() {
	rf := tones(gpu.Zeros(gpu.Float32, 2)).Mul(gpu.FromSlice([]float32{1000, 10}, 2, 1))
	levels := arfi.BMode(rf, 60)
	fmt.Println(levels.Mean(-1).Round().Ints(), "dB")
	// Output: [0 -40] dB
}

func ExampleRegionOf() {
	image := gpu.FromSlice([]float64{7, 10, 13, 36, 40, 44, math.NaN()})
	lesion := gpu.FromSlice([]bool{false, false, false, true, true, true, true})
	inside, outside := arfi.RegionOf(image, lesion), arfi.RegionOf(image, lesion.Not())
	fmt.Printf("%+v; SNR %g, CNR %g\n", inside, inside.SNR(), inside.CNR(outside))
	// Output: {Mean:40 Std:4 Valid:3 Invalid:1}; SNR 10, CNR 6
}

func ExampleMapField() {
	x, t := gpu.Arange(gpu.Float32, 40).Reshape(40, 1).Mul(0.25), gpu.Arange(gpu.Float32, 80).Mul(0.125)
	late := t.Sub(x.Div(2)).Sub(1).Div(0.4)
	field := late.Mul(late).Neg().Exp().Div(x.Add(1))
	local, _ := arfi.MapField(context.Background(), field, arfi.FieldOptions{Pitch: 0.25, FrameRate: 8e3})
	fmt.Printf("%.1f m/s\n", local.Speed.At(0, 20))
	// Output: 2.0 m/s
}

func ExampleFieldDepths() {
	fmt.Printf("%.2f\n", arfi.FieldDepths(gpu.Zeros(gpu.Int16, 4, 50, 160), arfi.Options{Carrier: 5e6}).Float64s())
	// Output: [1.38 1.53 1.68]
}

func ExampleDisplacements() {
	setup := ultrasound.Setup{SamplingRate: 20e6, Carrier: 5e6, Elements: 32, Pitch: 0.3}
	rf, _ := ultrasound.Simulate(context.Background(), setup, ultrasound.Scene{Depth: gpu.Linspace(10, 10.01, 3).Reshape(3, 1), Lateral: gpu.Zeros(gpu.Float64, 1)})
	grid := ultrasound.Grid{Depth: gpu.Linspace(9.9, 10.1, 3), Lateral: gpu.Linspace(-0.1, 0.1, 3)}
	images, _ := ultrasound.Beamform(context.Background(), rf, setup, ultrasound.Options{Grid: grid, FNumber: 2})
	field, _ := arfi.Displacements(images)
	fmt.Printf("%.0f µm\n", field.Float64s())
	// Output: [0 5 10] µm
}

func ExampleSimulateChannels() {
	scan, _ := arfi.SimulateChannels(context.Background(), arfi.Phantom{LesionModulus: 40, Frames: 2, Device: gpu.CPU()})
	fmt.Println(scan.Data.Shape())
	// Output: [540 96 2]
}
