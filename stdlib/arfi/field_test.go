package arfi_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/gopherscope/gopherscope/gpu"
	"github.com/gopherscope/gopherscope/stdlib/arfi"
	"github.com/gopherscope/gopherscope/stdlib/volume"
	"github.com/gopherscope/gopherscope/tools/devicetest"
	"github.com/gopherscope/gopherscope/tools/testenv"
)

func TestDirectionalKeepsOneWay(t *testing.T) {
	eachPrecision(t, func(t *testing.T, d *gpu.Device, dtype gpu.DType) {
		forward := d.FromSlice(tabulate(47*101, func(i int) float64 {
			late := float64(i%101 - 20 - i/101)
			return math.Exp(-late*late/18) * math.Sin(late/2)
		}), 1, 47, 101).As(dtype)
		both := forward.Add(forward.Flip(1))
		kept := arfi.Directional(both, 1)
		miss := kept.Sub(forward).Norm().Item() / forward.Norm().Item()
		near(t, "the share of energy that is wrong", miss*miss, 0, 0.03) // a wave cut off at the edges has some of both ways
		devicetest.Close(t, "the sum of both ways", kept.Add(arfi.Directional(both, -1)), both.Shape(), both.Float64s(), rounding[dtype])
	})
}

// spreading returns a field of 3 depths in which a pulse leaves one column both ways at 0.5 ms, and weakens.
func spreading(d *gpu.Device, columns, push int, speed float64, o arfi.FieldOptions) *gpu.Array {
	const frames = 90
	return d.FromSlice(tabulate(3*columns*frames, func(i int) float64 {
		r := o.Pitch * math.Abs(float64(i/frames%columns-push))
		late := (1e3*float64(i%frames)/o.FrameRate - 1.5 - r/speed) / 0.4
		return math.Exp(-late*late/2) / math.Sqrt(0.5+r)
	}), 3, columns, frames).As(gpu.Float32)
}

func TestFieldsOfAnyLayoutGiveTheirSpeed(t *testing.T) {
	devicetest.Each(t, func(t *testing.T, d *gpu.Device) {
		random, trials := rand.New(rand.NewPCG(1, 2)), 60
		if devicetest.Slow(d) {
			trials = 2
		}
		for trial := range trials {
			columns, speed, scale := 20+random.IntN(60), 0.8+5*random.Float64(), math.Pow(-1e3, float64(random.IntN(4)-2))
			push := []int{0, columns - 1, random.IntN(columns), -12, columns + 12}[trial%5]
			o := arfi.FieldOptions{
				Pitch: 0.2 + 0.1*random.Float64(), FrameRate: 5e3 + 4e3*random.Float64(), Mode: arfi.Mode(random.IntN(2)), Method: arfi.Method(random.IntN(2)),
			}
			field := spreading(d, columns, push, speed, o)
			field = field.Add(d.Normal(gpu.Float32, trial, field.Shape()...).Mul(0.003)).Mul(scale)
			r := must(arfi.MeasureField(t.Context(), field, o))
			near(t, fmt.Sprintf("the speed from column %d of %d, scaled by %g, with %+v (%v)", push, columns, scale, o, r), r.Speed, speed, 0.03*speed)
		}
	})
}

func TestTheStretchCanBeGivenAndReflectionsRemoved(t *testing.T) {
	eachFast(t, func(t *testing.T, d *gpu.Device) {
		o := arfi.FieldOptions{Pitch: 0.2, FrameRate: 8e3, From: 10, To: 2}
		field := spreading(d, 64, 63, 2, o).Add(spreading(d, 64, -10, 3, o).Mul(1.5))
		plain := must(arfi.MeasureField(t.Context(), field, o))
		o.Directional = true
		r := must(arfi.MeasureField(t.Context(), field, o))
		near(t, "the speed", r.Speed, 2, 0.06)
		if r.From != 10 || r.To != 2 || plain.Quality >= r.Quality {
			t.Errorf("with the filter: %v; without: %v", r, plain)
		}
	})
}

func TestEachDepthHasItsOwnSpeed(t *testing.T) {
	eachFast(t, func(t *testing.T, d *gpu.Device) {
		o := arfi.FieldOptions{Pitch: 0.2, FrameRate: 8e3, From: 2, To: 7}
		field := gpu.Concat(0, spreading(d, 40, 0, 1.5, o), spreading(d, 40, 0, 3, o), d.Full(gpu.Float32, math.NaN(), 1, 40, 90))
		r := must(arfi.MeasureField(t.Context(), field, o))
		devicetest.Close(t, "speeds", r.Speeds, []int{7}, []float64{1.5, 1.5, 1.5, 3, 3, 3, math.NaN()}, 0.005)
		if !strings.Contains(fmt.Sprint(r.Warnings), "varies with depth") {
			t.Errorf("the warnings are %q", r.Warnings)
		}
	})
}

func TestAFaintDepthNeedsOneCleanWave(t *testing.T) {
	eachFast(t, func(t *testing.T, d *gpu.Device) {
		o := arfi.FieldOptions{Pitch: 0.2, FrameRate: 8e3, From: 4, To: 11}
		shear, fast := spreading(d, 60, 0, 1.5, o), spreading(d, 60, 0, 6, o)
		field := gpu.Concat(0, shear, spreading(d, 60, 0, 3, o).Mul(0.1), fast.Add(shear.Mul(0.5)).Mul(0.1)).SliceStep(0, 0, 9, 3)
		devicetest.Close(t, "speeds", must(arfi.MeasureField(t.Context(), field, o)).Speeds, []int{3}, []float64{1.5, 3, math.NaN()}, 0.005)
	})
}

func TestTheRecordMayBeShortOrLong(t *testing.T) {
	eachFast(t, func(t *testing.T, d *gpu.Device) {
		for _, frames := range []int{14, 22, 30, 80, 2000} {
			for _, columns := range []int{6, 10, 32} {
				field := d.FromSlice(tabulate(columns*frames, func(i int) float64 {
					x := float64(i / frames)
					late := (0.1*float64(i%frames) - 1 - 0.3*x/2) / 0.4
					return math.Exp(-late*late) / math.Sqrt(1+x)
				}), columns, frames).As(gpu.Float32).Add(d.Normal(gpu.Float32, 1, 9, columns, frames).Mul(0.01))
				for _, field := range []*gpu.Array{field, field.Flip(1)} {
					r := must(arfi.MeasureField(t.Context(), field, arfi.FieldOptions{Pitch: 0.3, FrameRate: 10e3}))
					if frames > 14 {
						near(t, fmt.Sprintf("the speed in %d columns and %d frames (%v)", columns, frames, r), r.Speed, 2, 0.1)
					} else if !math.IsNaN(r.Speed) { // the crest passes two columns
						t.Errorf("in %d columns and %d frames: %v", columns, frames, r)
					}
				}
			}
		}
	})
}

func TestAFrontThatLeavesTheTissueDisplaced(t *testing.T) {
	eachFast(t, func(t *testing.T, d *gpu.Device) {
		for _, frames := range []int{90, 400} {
			for seed := range 4 {
				field := d.FromSlice(tabulate(24*frames, func(i int) float64 {
					x := float64(i / frames)
					return (1 + math.Erf((0.1*float64(i%frames)-1-0.3*x/2)/0.4)) / math.Sqrt(1+x)
				}), 24, frames).Add(d.Normal(gpu.Float64, seed, 5, 24, frames).Mul(0.002 * float64(seed)))
				r := must(arfi.MeasureField(t.Context(), field, arfi.FieldOptions{Pitch: 0.3, FrameRate: 10e3}))
				near(t, fmt.Sprintf("the speed in %d frames (%v)", frames, r), r.Speed, 2, 0.1)
			}
		}
	})
}

func TestAFieldFromRFGivesItsSpeed(t *testing.T) {
	eachFast(t, func(t *testing.T, d *gpu.Device) {
		for _, lines := range []int{4, 13} {
			rf := must(arfi.Simulate(t.Context(), arfi.Phantom{Rows: 1, Columns: 1, Lines: lines, SNR: 40, Device: d})).RF.Reshape(lines, 100, 512)
			for _, rf := range []*gpu.Array{rf, rf.Flip(0)} {
				r := must(arfi.MeasureField(t.Context(), arfi.Field(rf, arfi.Options{}), arfi.FieldOptions{Pitch: 0.52, FrameRate: 10e3}))
				t.Log(r)
				near(t, "the modulus", r.Modulus, 10.9, 1.4) // two deviations of one box
			}
		}
	})
}

func TestAFieldWithNoWaveGivesNoSpeed(t *testing.T) {
	eachFast(t, func(t *testing.T, d *gpu.Device) {
		o := arfi.FieldOptions{Pitch: 0.2, FrameRate: 8e3}
		wave := spreading(d, 40, 0, 2, o)
		fields := map[string]*gpu.Array{
			"zeros": wave.Mul(0), "all columns alike": wave.Take(1, d.Full(gpu.Int32, 5, 40)), "depth and lateral swapped": wave.Transpose(1, 0, 2),
			"drift": wave.Mul(0).Add(d.Arange(gpu.Float32, 90)),
		}
		for seed := range 20 {
			fields[fmt.Sprint("noise ", seed)] = d.Normal(gpu.Float32, seed, 5, 3+seed, 20+4*seed)
		}
		for name, field := range fields {
			for _, o.Mode = range []arfi.Mode{arfi.Velocity, arfi.Displacement} {
				if r := must(arfi.MeasureField(t.Context(), field, o)); !math.IsNaN(r.Speed) || !math.IsNaN(r.Modulus) || len(r.Warnings) != 1 {
					t.Errorf("%s: %v, with the warnings %q", name, r, r.Warnings)
				}
			}
		}
		for cause, field := range map[string]*gpu.Array{
			"NaN": wave.Mul(math.NaN()), "lateral, have": wave.Slice(1, 0, 1), "time, have": wave.Slice(2, 0, 1), "real": gpu.Complex(wave, 0), "(depth,": gpu.Stack(0, wave),
		} {
			if _, err := arfi.MeasureField(t.Context(), field, o); err == nil || !strings.Contains(err.Error(), cause) {
				t.Errorf("got %v, want an error with %q", err, cause)
			}
		}
		for cause, o := range map[string]arfi.FieldOptions{"Pitch": {}, "To is 9": {Pitch: 0.2, FrameRate: 8e3, To: 9}, "under 3": {Pitch: 0.2, FrameRate: 8e3, To: 0.2}} {
			if _, err := arfi.MeasureField(t.Context(), wave, o); err == nil || !strings.Contains(err.Error(), cause) {
				t.Errorf("got %v, want an error with %q", err, cause)
			}
		}
	})
}

// The input deck has E = 10 kPa, Poisson's ratio 0.45 and 1000 kg/m³.
func TestDukesFieldGivesItsSpeed(t *testing.T) {
	duke := must(volume.ReadWith(testenv.Data(t, "ultrasound/duke_fem_10kPa_pml.mat"), volume.Options{Device: gpu.CPU()}))
	eachFast(t, func(t *testing.T, d *gpu.Device) {
		const want = 1.857
		field, o := duke.Data.To(d), arfi.FieldOptions{Pitch: 0.2, FrameRate: 2000}
		for _, o.Mode = range []arfi.Mode{arfi.Displacement, arfi.Velocity} {
			for _, o.Method = range []arfi.Method{arfi.PeakTime, arfi.RadonSum} {
				r := must(arfi.MeasureField(t.Context(), field, o))
				t.Logf("mode %d, method %d: %v %q", o.Mode, o.Method, r, r.Warnings)
				near(t, "the speed", r.Speed, want, 0.05*want)
				valid := slices.DeleteFunc(r.Speeds.Float64s(), math.IsNaN)
				near(t, "the slowest valid depth", slices.Min(valid), want, 0.1*want)
				near(t, "the fastest valid depth", slices.Max(valid), want, 0.1*want)
				if len(valid) < 100 {
					t.Errorf("only %d depths are valid", len(valid))
				}
			}
		}
		for name, changed := range map[string]*gpu.Array{
			"mirrored": field.Flip(1), "on both sides": gpu.Concat(1, field.Slice(1, 1, 76).Flip(1), field), "in metres, upwards": field.Mul(-1e-6),
			"with noise": field.Add(d.Normal(gpu.Float32, 1, field.Shape()...).Mul(0.3)), "of one depth": field.Index(0, 75),
			"after the push": field.Slice(2, 2, 20), "every third column": field.SliceStep(1, 0, 76, 3),
		} {
			o := o
			if name == "every third column" {
				o.Pitch *= 3
			}
			r := must(arfi.MeasureField(t.Context(), changed, o))
			t.Logf("%s: %v", name, r)
			near(t, "the speed "+name, r.Speed, want, 0.05*want)
		}
		for _, order := range [][]int{{0, 2, 1}, {1, 0, 2}, {1, 2, 0}, {2, 0, 1}, {2, 1, 0}} {
			if r := must(arfi.MeasureField(t.Context(), field.Transpose(order...), o)); !math.IsNaN(r.Modulus) {
				t.Errorf("with the axes %v: %v %q", order, r, r.Warnings)
			}
		}
		for _, wrong := range []arfi.FieldOptions{{Pitch: 0.2, FrameRate: 100}, {Pitch: 0.2, FrameRate: 1e5}, {Pitch: 0.2, FrameRate: 2e6}, {Pitch: 2e-4, FrameRate: 2000}} {
			if r := must(arfi.MeasureField(t.Context(), field, wrong)); !strings.Contains(fmt.Sprint(r.Warnings), "units") || !math.IsNaN(r.Modulus) {
				t.Errorf("%+v: %v, with the warnings %q", wrong, r, r.Warnings)
			}
		}
	})
}
