package arfi_test

import (
	"context"
	"errors"
	"fmt"
	"math"
	"strings"
	"sync"
	"testing"

	"github.com/gopherscope/gopherscope/gpu"
	"github.com/gopherscope/gopherscope/stdlib/arfi"
	"github.com/gopherscope/gopherscope/tools/devicetest"
)

var background = context.Background()

// oneBox is 10 kPa at 40 dB, as (lines, frames, samples).
var oneBox = sync.OnceValue(func() *gpu.Array {
	return must(arfi.Simulate(background, arfi.Phantom{Rows: 1, Columns: 1, Frames: 60, SNR: 40, Device: gpu.CPU()})).RF.Reshape(4, 60, 512)
})

// eachFast runs a test on the CPU and on a real GPU.
func eachFast(t *testing.T, f func(t *testing.T, d *gpu.Device)) {
	devicetest.Each(t, func(t *testing.T, d *gpu.Device) {
		if devicetest.Slow(d) {
			t.Skip("too much work for this device")
		}
		f(t, d)
	})
}

func TestTheGridFollowsTheExactWave(t *testing.T) {
	eachFast(t, func(t *testing.T, d *gpu.Device) {
		for _, c := range []struct {
			modulus, peak float64
			frame         int
		}{{5, 3.88, 28}, {10, 2.94, 19}, {25, 1.98, 11}, {50, 1.44, 8}} {
			for viscosity, tolerance := range map[float64]float64{0.2: 0.0175, -1: 0.0315} {
				p := arfi.Phantom{Modulus: c.modulus, Viscosity: viscosity, Rows: 1, Columns: 1, Lines: 1, Device: d}
				exact := arfi.ExactWave(p, []float64{3.12, 3.64, 4.16, 4.68})
				if viscosity > 0 { // the figures of an integration in SciPy
					near(t, "the exact peak", exact.Max().Item(), c.peak, 0.005)
					near(t, "its frame", exact.ArgMax().Item(), float64(c.frame), 0)
				}
				miss := worst(must(arfi.Simulate(background, p)).Wave.SliceStep(2, 24, 37, 4).Sub(exact), 0) / exact.Max().Item()
				t.Logf("%v kPa, viscosity %v: off by %.2f%% of the peak", c.modulus, viscosity, 100*miss)
				near(t, "the error over the peak", miss, 0, tolerance)
			}
		}
		p := arfi.Phantom{PushLength: 37, Viscosity: 2, Rows: 1, Columns: 1, Lines: 1, Frames: 30, Device: d}
		exact := arfi.ExactWave(p, []float64{3.12})
		near(t, "the error for a push of no whole number of steps", worst(must(arfi.Simulate(background, p)).Wave.Index(2, 24).Sub(exact), 0), 0, 0.0175*exact.Max().Item())
	})
}

func TestDevicesAndPrecisionsSimulateAlike(t *testing.T) {
	p := arfi.Phantom{LesionModulus: 20, LesionRadius: 4, Intensity: 1e4, Rows: 1, Columns: 2, Lines: 2, Frames: 12, Seed: 5, Double: true, Device: gpu.CPU()}
	want := must(arfi.Simulate(background, p))
	near(t, "the RF's level", want.RF.Std().Item(), 2048*math.Sqrt(1.001), 2)
	eachPrecision(t, func(t *testing.T, d *gpu.Device, dtype gpu.DType) {
		p.Device, p.Double = d, dtype == gpu.Float64
		got := must(arfi.Simulate(background, p))
		devicetest.Close(t, "the wave", got.Wave, []int{1, 2, 80, 12}, want.Wave.Float64s(), 10*rounding[dtype])
		near(t, "the difference in the RF", worst(got.RF.To(gpu.CPU()).Sub(want.RF), 0), 0, 1)
	})
}

func TestTrackingRecoversTheSimulatedDisplacement(t *testing.T) {
	eachFast(t, func(t *testing.T, d *gpu.Device) {
		for snr, want := range map[float64]float64{40: 0.055, 30: 0.16, 20: 0.58} {
			scan := must(arfi.Simulate(background, arfi.Phantom{Rows: 1, SNR: snr, Device: d}))
			tracked := arfi.Field(scan.RF, arfi.Options{BoxDepth: 0.01}).Slice(2, 17, 30)
			truth := scan.Wave.SliceStep(2, 24, 37, 4).Reshape(1, 10, 1, 4, 100)
			depth := d.Arange(gpu.Float32, 13).Sub(6).Mul(8*0.01925/4).Reshape(13, 1, 1)
			miss := tracked.Sub(truth.Sub(truth.Slice(-1, 0, 1)).Mul(depth.Mul(depth).Div(-2).Exp()))
			rms := math.Sqrt(miss.Mul(miss).Mean().Item())
			t.Logf("%v dB: RMS error %.3f µm", snr, rms)
			near(t, "the RMS error in µm", rms, want, 0.25*want) // the prototype's, from other draws
		}
	})
}

// The means are those of an independent prototype in NumPy, over 50 other draws.
func TestUniformPhantomsGiveThePrototypesMeans(t *testing.T) {
	eachFast(t, func(t *testing.T, d *gpu.Device) {
		for modulus, means := range map[float64][2]float64{5: {5.62, 4.44}, 10: {10.9, 9.2}, 25: {26.1, 24.0}, 50: {51.5, 48.5}} {
			scan := must(arfi.Simulate(t.Context(), arfi.Phantom{Modulus: modulus, SNR: 40, Rows: 5, Device: d}))
			for mode, want := range means {
				got := arfi.RegionOf(must(arfi.Measure(t.Context(), scan.RF, arfi.Options{Mode: arfi.Mode(mode)})).Modulus, nil)
				t.Logf("%v kPa, mode %d: %.2f ± %.2f, %d invalid", modulus, mode, got.Mean, got.Std, got.Invalid)
				near(t, "the mean modulus", got.Mean, want, 0.05*want)
				near(t, "the number of invalid boxes", float64(got.Invalid), 0, 0)
			}
		}
	})
}

func TestEveryEstimatorGivesTheSameMean(t *testing.T) {
	eachFast(t, func(t *testing.T, d *gpu.Device) {
		rf := must(arfi.Simulate(t.Context(), arfi.Phantom{Rows: 5, Device: d})).RF
		region := func(signal *gpu.Array, o arfi.Options) arfi.Region {
			o.Mode = arfi.Displacement
			return arfi.RegionOf(must(arfi.Measure(t.Context(), signal, o)).Modulus, nil)
		}
		want := region(rf, arfi.Options{})
		for name, got := range map[string]arfi.Region{
			"Kasai": region(rf, arfi.Options{Estimator: arfi.Kasai}), "Loupas": region(rf, arfi.Options{Estimator: arfi.Loupas}),
			"time to peak": region(rf, arfi.Options{Method: arfi.PeakTime}), "LU": region(rf, arfi.Options{Solver: arfi.LU}),
		} {
			t.Logf("%s: %.3f against %.3f", name, got.Mean, want.Mean)
			near(t, name, got.Mean, want.Mean, 0.01*want.Mean)
		}
		unfiltered := region(rf, arfi.Options{Cutoff: -1, MinQuality: -1})
		if t.Logf("without the filter the deviation is %.1f times as large", unfiltered.Std/want.Std); unfiltered.Std < 2*want.Std {
			t.Error("the filter does too little")
		}
	})
}

// There is no noise, since decimating without a filter would fold it into another draw.
func TestIQGivesTheModuliOfRF(t *testing.T) {
	eachFast(t, func(t *testing.T, d *gpu.Device) {
		rf := must(arfi.Simulate(t.Context(), arfi.Phantom{Rows: 1, SNR: math.Inf(1), Device: d})).RF
		iq, baseband := demodulated(arfi.Analytic(rf), 5e6, 4), demodulated(arfi.Analytic(rf), 5e6, 1)
		// Removing the IQ's offset takes the carrier's own frequency out of the speckle.
		notched := demodulated(baseband.Sub(baseband.Mean(-1).Reshape(10, 4, 100, 1)), -5e6, 1)
		for _, estimator := range []arfi.Estimator{arfi.Correlation, arfi.Kasai, arfi.Loupas} {
			estimate := func(signal *gpu.Array, o arfi.Options) (velocity *gpu.Array, modulus float64) {
				o.Estimator, o.Carrier = estimator, 5e6
				shifts, _ := arfi.Track(signal, o)
				return arfi.Motion(shifts, o), must(arfi.Measure(t.Context(), signal, o)).Modulus.Mean().Item()
			}
			want, _ := estimate(notched, arfi.Options{})
			_, wantModulus := estimate(rf, arfi.Options{})
			got, modulus := estimate(iq, arfi.Options{SamplingRate: 10e6, Demodulation: 5e6})
			t.Logf("velocities differ by %.4f; moduli %.3f and %.3f", got.Sub(want).Norm().Div(want.Norm()).Item(), modulus, wantModulus)
			near(t, "the velocity's relative error", got.Sub(want).Norm().Div(want.Norm()).Item(), 0, 0.01)
			near(t, "the mean modulus", modulus, wantModulus, 0.01*wantModulus)
		}
	})
}

func TestMeasureIsItsStages(t *testing.T) {
	want := must(arfi.Measure(t.Context(), oneBox().As(gpu.Float64), arfi.Options{})).Modulus.Item()
	near(t, "the modulus", want, 10.9, 3*0.7) // three deviations of one box
	eachPrecision(t, func(t *testing.T, d *gpu.Device, dtype gpu.DType) {
		var o arfi.Options
		rf := oneBox().To(d).As(dtype)
		near(t, "the modulus", must(arfi.Measure(t.Context(), rf, o)).Modulus.Item(), want, 1e3*rounding[dtype])
		if devicetest.Slow(d) {
			return
		}
		for _, o.Mode = range []arfi.Mode{arfi.Velocity, arfi.Displacement} {
			shifts, _ := arfi.Track(arfi.Analytic(rf), o)
			traces := arfi.Spline(arfi.LowPass(arfi.Motion(shifts, o), o), o)
			speeds := arfi.Radon(traces, o)
			staged := arfi.Gate(arfi.Modulus(speeds, o), arfi.Quality(traces, speeds, o), o)
			near(t, "the stages' modulus", staged.Item(), must(arfi.Measure(t.Context(), rf, o)).Modulus.Item(), 1e3*rounding[dtype])
		}
	})
}

func TestManyBoxesGoInBatches(t *testing.T) {
	eachFast(t, func(t *testing.T, d *gpu.Device) {
		const boxes = 301
		box := oneBox().To(d)
		picks := tabulate(boxes, func(i int) int { return min(i%3, 1) })
		got := must(arfi.Measure(t.Context(), gpu.Stack(0, box, d.Zeros(gpu.Int16, 4, 60, 512)).Take(0, d.FromSlice(picks, 7, 43)), arfi.Options{}))
		alone := []float64{must(arfi.Measure(t.Context(), box, arfi.Options{})).Modulus.Item(), math.NaN()}
		devicetest.Close(t, "moduli", got.Modulus, []int{7, 43}, tabulate(boxes, func(i int) float64 { return alone[picks[i]] }), 1e-4)
	})
}

func TestNoWaveGivesNoModulus(t *testing.T) {
	eachFast(t, func(t *testing.T, d *gpu.Device) {
		still := must(arfi.Simulate(t.Context(), arfi.Phantom{Intensity: -1, Rows: 4, Device: d})).RF
		pushed := must(arfi.Simulate(t.Context(), arfi.Phantom{Rows: 1, Frames: 160, Device: d})).RF
		noise := d.Normal(gpu.Float32, 1, 1, 10, 1, 160, 512).Mul(60)
		cases := map[string]*gpu.Array{
			"no push": still, "no push and a short record": still.Slice(3, 0, 50), "no push and a DC offset": still.Add(3000).As(gpu.Int16),
			"nothing but DC": d.Full(gpu.Int16, 3000, 4, 100, 512), "lines reversed": pushed.Flip(2), "time reversed": pushed.Flip(3),
			"frames and samples swapped": pushed.Transpose(0, 1, 2, 4, 3), "lines and boxes swapped": pushed.Transpose(0, 2, 1, 3, 4),
			"one line repeated": pushed.Take(2, d.Zeros(gpu.Int32, 4)),
		}
		for line := range 4 {
			mask := d.Arange(gpu.Int32, 4).Equal(line).Reshape(4, 1, 1)
			for name, fault := range map[string]any{"zero": 0, "noise": noise, "frozen": pushed.Slice(3, 0, 1), "NaN": math.NaN()} {
				cases[fmt.Sprint("line ", line, " ", name)] = gpu.Where(mask, fault, pushed)
			}
		}
		for name, rf := range cases {
			for _, o := range []arfi.Options{{}, {Mode: arfi.Displacement}, {Estimator: arfi.Loupas, Method: arfi.PeakTime}} {
				if r := must(arfi.Measure(t.Context(), rf, o)); r.Modulus.IsFinite().Max().Item() != 0 || r.Speed.IsFinite().Max().Item() != 0 {
					t.Errorf("%s, mode %v, method %v: %v, with a quality of up to %.2f", name, o.Mode, o.Method, r, r.Quality.Max().Item())
				}
			}
		}
	})
}

func TestADCOffsetChangesNothing(t *testing.T) {
	eachFast(t, func(t *testing.T, d *gpu.Device) {
		modulus := func(rf *gpu.Array) float64 { return must(arfi.Measure(t.Context(), rf, arfi.Options{})).Modulus.Item() }
		rf := oneBox().To(d)
		near(t, "the modulus of offset binary", modulus(rf.Add(32768).As(gpu.Uint16)), modulus(rf), 1e-3)
	})
}

func TestMistakesGetAClearError(t *testing.T) {
	rf := oneBox()
	for _, c := range []struct {
		cause string
		rf    *gpu.Array
		o     arfi.Options
	}{
		{"nil", nil, arfi.Options{}},
		{"lines, frames, samples", rf.Index(0, 0), arfi.Options{}},
		{"2 to 4194304 lines", rf.Slice(0, 0, 1), arfi.Options{}},
		{"frames, have shape [4 1 512]", rf.Slice(1, 0, 1), arfi.Options{}},
		{"Transpose", rf.Transpose(1, 0, 2), arfi.Options{}},
		{"Transpose", rf.Transpose(0, 2, 1), arfi.Options{}},
		{"Transpose", rf.Transpose(), arfi.Options{}},
		{"no boxes", gpu.CPU().Zeros(gpu.Int16, 0, 4, 100, 512), arfi.Options{}},
		{"not MHz", rf, arfi.Options{SamplingRate: 40}},
		{"not MHz", rf, arfi.Options{Carrier: 5}},
		{"not MHz", arfi.Analytic(rf), arfi.Options{Demodulation: 5}},
		{"not kHz", rf, arfi.Options{FrameRate: 10}},
		{"not kHz", rf, arfi.Options{Cutoff: 1}},
		{" mm", rf, arfi.Options{Pitch: 0.52e-3}},
		{"SoundSpeed", rf, arfi.Options{SoundSpeed: 1.54}},
		{"Density is NaN", rf, arfi.Options{Density: math.NaN()}},
		{"Window", rf, arfi.Options{Window: -1}},
		{"Loupas", rf, arfi.Options{Estimator: 3}},
		{"complex", rf, arfi.Options{Demodulation: 5e6}},
		{"twice", rf, arfi.Options{Carrier: 25e6}},
		{"cannot tell speeds", rf, arfi.Options{MinSpeed: 10}},
	} {
		if _, err := arfi.Measure(t.Context(), c.rf, c.o); err == nil || !strings.Contains(err.Error(), c.cause) {
			t.Errorf("%+v gave %v, want an error with %q", c.o, err, c.cause)
		}
	}
	for cause, p := range map[string]arfi.Phantom{
		"kPa": {Modulus: 1e4}, "µs": {PushLength: 200e-6}, "Lines": {Lines: 14}, "Rows": {Rows: -1}, "samples": {Rows: 100, Columns: 100},
	} {
		if _, err := arfi.Simulate(t.Context(), p); err == nil || !strings.Contains(err.Error(), cause) {
			t.Errorf("%+v gave %v, want an error with %q", p, err, cause)
		}
	}
}

func TestWorkCanBeCancelled(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	_, simulating := arfi.Simulate(ctx, arfi.Phantom{Device: gpu.CPU()})
	_, measuring := arfi.Measure(ctx, oneBox(), arfi.Options{})
	_, following := arfi.MeasureField(ctx, gpu.CPU().FromSlice(pulses(8, 2)), arfi.FieldOptions{Pitch: 0.52, FrameRate: 10e3})
	for _, err := range []error{simulating, measuring, following} {
		if !errors.Is(err, context.Canceled) {
			t.Errorf("got %v", err)
		}
	}
}
