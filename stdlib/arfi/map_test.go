package arfi_test

import (
	"fmt"
	"math"
	"slices"
	"testing"

	"github.com/gopherscope/gopherscope/gpu"
	"github.com/gopherscope/gopherscope/stdlib/arfi"
	"github.com/gopherscope/gopherscope/stdlib/ultrasound"
	"github.com/gopherscope/gopherscope/stdlib/volume"
	"github.com/gopherscope/gopherscope/tools/devicetest"
	"github.com/gopherscope/gopherscope/tools/testenv"
)

func valid(a *gpu.Array) []float64 { return slices.DeleteFunc(a.Float64s(), math.IsNaN) }

func TestTheMapOfASlantingWave(t *testing.T) {
	devicetest.Each(t, func(t *testing.T, d *gpu.Device) {
		const depths, columns, frames, push = 5, 60, 70, 25
		sin, cos := math.Sincos(0.4)
		field := d.FromSlice(tabulate(depths*columns*frames, func(i int) float64 {
			z, x, speed := 0.4*float64(i/frames/columns), 0.25*float64(i/frames%columns-push), 2.0
			if x < 0 {
				speed = 3
			}
			late := (0.125*float64(i%frames) - 1.5 - (math.Abs(x)*cos+z*sin)/speed) / 0.3
			return -math.Exp(-late*late/2) / math.Sqrt(0.5+math.Abs(x))
		}), depths, columns, frames).As(gpu.Float32)
		for step, want := range map[float64]float64{0.4: 1, 0: 1 / cos} {
			speeds := must(arfi.MapField(t.Context(), field, arfi.FieldOptions{Pitch: 0.25, DepthStep: step, FrameRate: 8e3})).Speed
			devicetest.Close(t, "on the left", speeds.Slice(1, 6, 11), nil, slices.Repeat([]float64{3 * want}, 5*depths), 0.01)
			devicetest.Close(t, "on the right", speeds.Slice(1, 42, 52), nil, slices.Repeat([]float64{2 * want}, 10*depths), 0.01)
			if inPush := valid(speeds.Slice(1, push-5, push+6)); len(inPush) > 0 {
				t.Errorf("in the push the speeds are %.3g", inPush)
			}
		}
	})
}

func TestNoWaveGivesAnEmptyMap(t *testing.T) {
	eachFast(t, func(t *testing.T, d *gpu.Device) {
		o := arfi.FieldOptions{Pitch: 0.2, DepthStep: 0.2, FrameRate: 8e3}
		wave := spreading(d, 40, 0, 2, o)
		fields := map[string]*gpu.Array{"zeros": wave.Mul(0), "all columns alike": wave.Take(1, d.Full(gpu.Int32, 5, 40))}
		for seed := range 10 {
			fields[fmt.Sprint("noise ", seed)] = d.Normal(gpu.Float32, seed, 1+3*seed, 50, 20+10*seed)
		}
		for name, field := range fields {
			if r := must(arfi.MapField(t.Context(), field, o)); len(valid(r.Speed)) > 0 {
				t.Errorf("%s: %v", name, r)
			}
		}
	})
}

func TestTheMapOfDukesField(t *testing.T) {
	duke := must(volume.ReadWith(testenv.Data(t, "ultrasound/duke_fem_10kPa_pml.mat"), volume.Options{Device: gpu.CPU()}))
	r := must(arfi.MapField(t.Context(), duke.Data, arfi.FieldOptions{Pitch: 0.2, DepthStep: 0.2, FrameRate: 2000}))
	speeds := gpu.FromSlice(valid(r.Speed)).Percentiles(0, 5, 50, 95, 100)
	t.Logf("%d places, with the percentiles %.3f", len(valid(r.Speed)), speeds)
	near(t, "the median", speeds[2], 1.857, 0.05*1.857)
	near(t, "the slowest", speeds[0], 1.857, 0.25*1.857) // where the compression wave has yet to part from the shear wave
	near(t, "the fastest", speeds[4], 1.857, 0.25*1.857)
}

func TestChannelsGiveTheStiffnessOfGroundAndLesion(t *testing.T) {
	eachFast(t, func(t *testing.T, d *gpu.Device) {
		scan := must(arfi.SimulateChannels(t.Context(), arfi.Phantom{Modulus: 10, LesionModulus: 40, Device: d}))
		step := scan.Setup.Wavelength() / 2
		field, grid := arfi.Displacements(must(ultrasound.Beamform(t.Context(), scan.Data, scan.Setup,
			ultrasound.Options{Grid: scan.Setup.Cover(scan.Data.Shape()[0], step), Taper: 0.5})))
		moduli := must(arfi.MapField(t.Context(), field, arfi.FieldOptions{Pitch: 2 * step, DepthStep: 2 * step, FrameRate: scan.Setup.FrameRate()})).Modulus
		// The regions keep 1 mm and 1.5 mm from the lesion's border, which half a span blurs. Behind it, two waves cross.
		distance := grid.Depth.Reshape(-1, 1).Sub(arfi.LesionDepth).Hypot(grid.Lateral)
		lesion, ground := arfi.RegionOf(moduli, distance.Less(4)), arfi.RegionOf(moduli, distance.Greater(6.5).And(grid.Lateral.Less(0)))
		all := arfi.RegionOf(moduli, distance.Greater(6.5))
		t.Logf("lesion %+.4v, ground %+.4v, and with the wake %+.4v", lesion, ground, all)
		near(t, "the lesion", lesion.Mean, 40, 4)
		near(t, "the ground", ground.Mean, 10, 1)
		near(t, "the ground with the wake", all.Mean, 10, 1)
		if lesion.Invalid > lesion.Valid/20 || ground.Valid < 200 || all.Valid < 2*ground.Valid {
			t.Errorf("too few places are valid: %+v, %+v, %+v", lesion, ground, all)
		}
	})
}
