package arfi_test

import (
	"fmt"
	"math"
	"slices"
	"testing"

	"gonum.org/v1/gonum/interp"
	"gonum.org/v1/gonum/stat"

	"github.com/gopherscope/gopherscope/gpu"
	"github.com/gopherscope/gopherscope/stdlib/arfi"
	"github.com/gopherscope/gopherscope/tools/devicetest"
)

func TestMotionAveragesTheBox(t *testing.T) {
	eachPrecision(t, func(t *testing.T, d *gpu.Device, dtype gpu.DType) {
		// The 13 windows within 1 mm of the middle have a mean square offset of 14, and a sample is 19.25 µm.
		offsets := d.Arange(dtype, 47).Sub(23)
		shifts := offsets.Mul(offsets).Mul(d.FromSlice([]float64{1, -3}, 2, 1).As(dtype))
		const step = 14 * 19.25
		devicetest.Close(t, "velocity", arfi.Motion(shifts, arfi.Options{}), []int{2}, []float64{10 * step, -30 * step}, rounding[dtype])
		devicetest.Close(t, "displacement", arfi.Motion(shifts, arfi.Options{Mode: arfi.Displacement}), []int{3}, []float64{0, step, -2 * step}, rounding[dtype])
	})
}

func TestLowPassHasItsCutoffAndNoDelay(t *testing.T) {
	eachPrecision(t, func(t *testing.T, d *gpu.Device, dtype gpu.DType) {
		for frequency, gain := range map[float64]float64{0: 1, 100: 1, 1000: 0.5, 2500: 0} {
			wave := d.Arange(dtype, 200).Mul(2 * math.Pi * frequency / 10e3).Cos()
			got := arfi.LowPass(wave, arfi.Options{})
			near(t, fmt.Sprint("the error at ", frequency, " Hz"), worst(got.Sub(wave.Mul(gain)).Slice(0, 10, 190), 0), 0, 0.01) // Hamming's ripple
			for _, cutoff := range []float64{-1, 5000} {
				devicetest.Close(t, "unfiltered", arfi.LowPass(wave, arfi.Options{Cutoff: cutoff}), nil, wave.Float64s(), 0)
			}
		}
	})
}

func TestSplineMatchesGonums(t *testing.T) {
	eachPrecision(t, func(t *testing.T, d *gpu.Device, dtype gpu.DType) {
		for n, factor := range map[int]int{2: 4, 3: 10, 17: 1, 100: 10, 129: 3} {
			traces := d.Normal(dtype, n, 3, n)
			var want []float64
			for y := range slices.Chunk(traces.Float64s(), n) {
				var spline interp.NaturalCubic
				if err := spline.Fit(tabulate(n, func(i int) float64 { return float64(i) }), y); err != nil {
					t.Fatal(err)
				}
				want = append(want, tabulate((n-1)*factor+1, func(i int) float64 { return spline.Predict(float64(i) / float64(factor)) })...)
			}
			for _, solver := range []arfi.Solver{arfi.CyclicReduction, arfi.LU} {
				got := arfi.Spline(traces, arfi.Options{Upsampling: factor, Solver: solver})
				devicetest.Close(t, fmt.Sprint(n, " by solver ", solver), got, []int{3, (n-1)*factor + 1}, want, rounding[dtype]/10)
			}
		}
		// Too long for shared memory. The spline of a slow wave is that wave.
		wave := func(n int, step float64) *gpu.Array { return d.Arange(gpu.Float64, n).Mul(step * math.Pi / 1000).Sin() }
		near(t, "the error of a long trace", worst(arfi.Spline(wave(30001, 1).As(dtype), arfi.Options{Upsampling: 2}).Sub(wave(60001, 0.5)), 0), 0, 1e-6)
	})
}

func TestRadonAndQualityMatchTheirDefinitions(t *testing.T) {
	eachPrecision(t, func(t *testing.T, d *gpu.Device, dtype gpu.DType) {
		for _, lines := range []int{2, 4, 7} {
			o, pace := arfi.Options{Upsampling: 1, MinSpeed: 1, Cutoff: -1}, 5.2*float64(lines-1)
			traces := d.FromSlice([][][]float64{pulses(lines, 1.5), pulses(lines, 3), pulses(lines, -3)}).As(dtype)
			traces = traces.Add(d.Normal(dtype, lines, traces.Shape()...).Mul(0.1))
			var speeds, qualities []float64
			for values := range slices.Chunk(traces.Float64s(), lines*100) {
				box := slices.Collect(slices.Chunk(values, 100))
				delay, quality := radonPlainly(box, int(math.Ceil(pace/10)), int(pace)), 0.0
				if last := box[lines-1]; !math.IsNaN(delay) && box[0][0] <= 0.9*slices.Max(box[0]) && last[99] <= 0.9*slices.Max(last) {
					quality = slices.Min(tabulate(lines-1, func(i int) float64 {
						late := int(math.Round(delay * float64(i+1) / float64(lines-1)))
						return stat.Correlation(box[0][:100-late], box[i+1][late:], nil)
					}))
				}
				speeds, qualities = append(speeds, pace/delay), append(qualities, quality)
			}
			got := arfi.Radon(traces, o)
			devicetest.Close(t, "speeds", got, []int{3}, speeds, rounding[dtype])
			devicetest.Close(t, "qualities", arfi.Quality(traces, got, o), []int{3}, qualities, rounding[dtype])
		}
	})
}

func TestPulsesGiveTheirSpeed(t *testing.T) {
	eachPrecision(t, func(t *testing.T, d *gpu.Device, dtype gpu.DType) {
		var o arfi.Options
		speeds := []float64{1, 2, 4, 8, 30, -2, 2}
		boxes := tabulate(len(speeds), func(i int) [][]float64 { return pulses(4, speeds[i]) })
		boxes[6][2][90] = math.NaN()
		traces := arfi.Spline(d.FromSlice(boxes).As(dtype), o)
		want := []float64{1, 2, 4, 8, math.NaN(), math.NaN(), math.NaN()}
		devicetest.Close(t, "Radon", arfi.Radon(traces, o), nil, want, 0.002)
		devicetest.Close(t, "TimeToPeak", arfi.TimeToPeak(traces, o), nil, want, 0.03) // half a point in the 19.5 that 8 m/s takes
	})
}

func TestTheGatePassesNoNoise(t *testing.T) {
	eachFast(t, func(t *testing.T, d *gpu.Device) {
		var o arfi.Options
		for _, lines := range []int{2, 3, 4} {
			for _, frames := range []int{50, 100} {
				traces := arfi.Spline(arfi.LowPass(d.Normal(gpu.Float32, 1, 1000, lines, frames), o), o)
				speeds := arfi.Radon(traces, o)
				passed := arfi.Gate(speeds, arfi.Quality(traces, speeds, o), o).IsFinite().Sum().Item()
				t.Logf("%d lines, %d frames: of 1000 boxes, %v have a speed and %v pass", lines, frames, speeds.IsFinite().Sum(), passed)
				if lines > 2 && passed > 0 {
					t.Error("noise passed the gate")
				}
			}
		}
	})
}

func TestModulusAndGate(t *testing.T) {
	devicetest.Each(t, func(t *testing.T, d *gpu.Device) {
		moduli := arfi.Modulus(d.FromSlice([]int{1, 2, 3}), arfi.Options{Density: 1100})
		quality := d.FromSlice([]float64{0.7, 0.69, math.NaN()})
		devicetest.Close(t, "gated", arfi.Gate(moduli, quality, arfi.Options{}), nil, []float64{3.3, math.NaN(), math.NaN()}, 1e-15)
		devicetest.Close(t, "not gated", arfi.Gate(moduli, quality, arfi.Options{MinQuality: -1}), nil, []float64{3.3, 13.2, math.NaN()}, 1e-15)
	})
}

func TestBModeIsTheEnvelopeInDecibels(t *testing.T) {
	devicetest.Each(t, func(t *testing.T, d *gpu.Device) {
		rf := d.Arange(gpu.Float64, 64).Mul(math.Pi / 4).Cos().Mul(d.FromSlice([]float64{5, 0.5, 0}, 3, 1))
		devicetest.Close(t, "levels", arfi.BMode(rf, 50), []int{3, 64}, tabulate(3*64, func(i int) float64 { return []float64{0, -20, -50}[i/64] }), 1e-9)
		devicetest.Close(t, "silence", arfi.BMode(d.Zeros(gpu.Int16, 2), 50), nil, []float64{-50, -50}, 0)
	})
}
