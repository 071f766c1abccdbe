package arfi_test

import (
	"fmt"
	"math"
	"math/cmplx"
	"slices"
	"testing"

	"github.com/gopherscope/gopherscope/gpu"
	"github.com/gopherscope/gopherscope/stdlib/arfi"
	"github.com/gopherscope/gopherscope/stdlib/volume"
	"github.com/gopherscope/gopherscope/tools/devicetest"
	"github.com/gopherscope/gopherscope/tools/testenv"
)

func TestAnalyticMatchesItsDefinition(t *testing.T) {
	eachPrecision(t, func(t *testing.T, d *gpu.Device, dtype gpu.DType) {
		for _, n := range []int{2, 6, 37, 74, 130, 256, 512, 1024, 2048} {
			const frames, level = 11, 1000
			rf := d.Normal(dtype, n, frames, n).Mul(level).Add(5 * level).Round()
			var want []complex128
			for x := range slices.Chunk(rf.Div(level).Float64s(), n) {
				want = append(want, shifted(oneSided(x), 0)...)
			}
			devicetest.Close(t, fmt.Sprint(n), arfi.Analytic(rf).Div(level), []int{frames, n}, want, rounding[dtype])
			if dtype == gpu.Float32 {
				devicetest.Close(t, fmt.Sprint(n, " int16"), arfi.Analytic(rf.As(gpu.Int16)).Div(level), nil, want, rounding[dtype])
			}
		}
		if got := arfi.Analytic(d.Zeros(dtype, 0, 512)).Shape(); !slices.Equal(got, []int{0, 512}) {
			t.Errorf("no frames gave shape %v", got)
		}
	})
}

func TestTrackMatchesItsDefinition(t *testing.T) {
	eachPrecision(t, func(t *testing.T, d *gpu.Device, dtype gpu.DType) {
		for i, c := range []struct {
			samples, frames, window, hop, lags int
			estimator                          arfi.Estimator
		}{
			{512, 3, 64, 8, 40, arfi.Correlation}, {144, 2, 64, 8, 40, arfi.Correlation}, {601, 2, 64, 8, 13, arfi.Correlation},
			{256, 2, 32, 4, 7, arfi.Correlation}, {150, 2, 16, 2, 2, arfi.Correlation}, {200, 3, 45, 10, 50, arfi.Correlation},
			{130, 2, 20, 33, 1, arfi.Correlation}, {40, 130, 24, 3, 5, arfi.Correlation},
			{256, 10, 64, 8, 40, arfi.Kasai}, {210, 3, 37, 5, 3, arfi.Loupas},
		} {
			o := arfi.Options{SamplingRate: 40e6, Carrier: 5e6, Window: c.window, Hop: c.hop, Lags: c.lags, Estimator: c.estimator}
			const lines = 2
			moves := tabulate(lines*c.frames, func(k int) float64 { return float64(k%3) * min(1.3, 0.2*float64(c.lags)) })
			rf := d.FromSlice(speckle(uint64(i), c.samples, 8, moves...)).Real().As(dtype)
			rf = rf.Add(d.Normal(dtype, i, rf.Shape()...).Mul(0.05)).Reshape(lines, c.frames, c.samples)
			var frames [][]complex128
			for x := range slices.Chunk(rf.Float64s(), c.samples) {
				frames = append(frames, shifted(oneSided(x), 0))
			}
			var shifts, coefficients []float64
			room := c.samples - c.window - 2*c.lags
			for k := range frames {
				for w := 0; w <= room/c.hop && (k+1)%c.frames != 0; w++ {
					shift, coefficient := trackPlainly(frames[k], frames[k+1], c.lags+room%c.hop/2+w*c.hop, o)
					shifts, coefficients = append(shifts, shift), append(coefficients, coefficient)
				}
			}
			for _, signal := range []*gpu.Array{rf, arfi.Analytic(rf)} {
				gotShifts, gotCoefficients := arfi.Track(signal, o)
				shape := []int{lines, c.frames - 1, 1 + room/c.hop}
				devicetest.Close(t, fmt.Sprint(c, " shifts"), gotShifts, shape, shifts, rounding[dtype])
				devicetest.Close(t, fmt.Sprint(c, " coefficients"), gotCoefficients, shape, coefficients, rounding[dtype])
			}
		}
	})
}

func worst(shifts *gpu.Array, want float64) float64 { return shifts.Sub(want).Abs().Max().Item() }

func TestKnownShiftsComeBack(t *testing.T) {
	eachPrecision(t, func(t *testing.T, d *gpu.Device, dtype gpu.DType) {
		for _, shift := range []float64{0.05, 0.3, 3.7, 10.3, -35.6} {
			rf := d.FromSlice(speckle(1, 512, 8, 0, shift)).Real().As(dtype)
			got, _ := arfi.Track(rf, arfi.Options{})
			t.Logf("shift %v: mean off by %.5f, worst window by %.5f", shift, got.Mean().Item()-shift, worst(got, shift))
			near(t, "the worst window's error", worst(got, shift), 0, 0.001)
			for _, estimator := range []arfi.Estimator{arfi.Kasai, arfi.Loupas} {
				got, _ = arfi.Track(rf, arfi.Options{Estimator: estimator, Carrier: 5e6})
				if shift > 0 && shift < 1 { // speckle's mean frequency strays from the carrier, which Kasai does not see
					near(t, "the shift by phase alone", got.Mean().Item(), shift, map[arfi.Estimator]float64{arfi.Kasai: 0.05, arfi.Loupas: 0.002}[estimator]*shift)
				}
			}
		}
		// Frames this far apart are hardly alike at lag 0, so the phases scatter round the circle.
		draws := d.FromSlice(tabulate(50, func(seed int) [][]complex128 { return speckle(uint64(seed), 512, 8, 0, 10.3) })).Real().As(dtype)
		wrapped, _ := arfi.Track(draws, arfi.Options{Estimator: arfi.Loupas})
		angles := wrapped.Mul(2 * math.Pi / 8)
		centre := angles.Sin().Sum().Atan2(angles.Cos().Sum()).Item() * 8 / (2 * math.Pi)
		t.Logf("for 10.3, Loupas gives a mean of %.2f, and a circular mean of %.2f", wrapped.Mean().Item(), centre)
		near(t, "Loupas's shift, wrapped by a cycle of 8 samples", centre, 10.3-8, 0.25)
	})
}

// demodulated returns every step-th IQ sample of an analytic signal at 40 MHz.
func demodulated(analytic *gpu.Array, frequency float64, step int) *gpu.Array {
	n := analytic.Shape()[len(analytic.Shape())-1]
	mixer := tabulate(n, func(i int) complex128 { return cmplx.Rect(1, -2*math.Pi*frequency/40e6*float64(i)) })
	return analytic.Mul(analytic.Device().FromSlice(mixer).As(analytic.DType())).SliceStep(-1, 0, n, step)
}

func TestIQGivesTheShiftsOfRF(t *testing.T) {
	devicetest.Each(t, func(t *testing.T, d *gpu.Device) {
		for _, step := range []int{1, 4, 6} {
			for estimator, shift := range map[arfi.Estimator]float64{arfi.Correlation: 10.3, arfi.Loupas: 0.3, arfi.Kasai: -0.3} {
				iq := demodulated(d.FromSlice(speckle(2, 768, 8, 0, shift)).As(gpu.Complex64), 5e6, step).Add(3)
				got, _ := arfi.Track(iq, arfi.Options{SamplingRate: 40e6 / float64(step), Demodulation: 5e6, Estimator: estimator})
				near(t, fmt.Sprint("the shift by estimator ", estimator, " at step ", step), got.Mean().Item()*float64(step), shift, 0.02)
			}
		}
		iq := demodulated(d.FromSlice(speckle(2, 768, 8, 0, 0)), 5.5e6, 1)
		devicetest.Panics(t, func() { arfi.Track(iq, arfi.Options{}) }, "Demodulation")
	})
}

func TestFewSamplesToACycleSlipNoCycle(t *testing.T) {
	devicetest.Each(t, func(t *testing.T, d *gpu.Device) {
		for _, samplesPerCycle := range []float64{3.5, 4.5} {
			got, _ := arfi.Track(d.FromSlice(speckle(3, 1024, samplesPerCycle, 0, 0.5)).Real(), arfi.Options{})
			near(t, "the worst window's error", worst(got, 0.5), 0, 0.02)
		}
	})
}

func TestAWindowWithNoEchoHasNoShift(t *testing.T) {
	devicetest.Each(t, func(t *testing.T, d *gpu.Device) {
		for _, estimator := range []arfi.Estimator{arfi.Correlation, arfi.Kasai, arfi.Loupas} {
			for _, n := range []int{256, 149} {
				shifts, coefficients := arfi.Track(d.Full(gpu.Float32, 0.1, 2, n), arfi.Options{Estimator: estimator})
				if shifts.IsNaN().Min().Item() != 1 || coefficients.Max().Item() != 0 {
					t.Errorf("a constant gave %v and %v", shifts, coefficients)
				}
			}
		}
		frames := speckle(4, 512, 8, 0, 0.3)
		frames[1][20] = cmplx.NaN()
		shifts, _ := arfi.Track(d.FromSlice(frames), arfi.Options{})
		near(t, "the error beyond a NaN", worst(shifts.Slice(1, 4, 47), 0.3), 0, 0.02)
	})
}

func TestMeasuredLiverIsTracked(t *testing.T) {
	liver := must(volume.ReadWith(testenv.Data(t, "ultrasound/MouseLiverRF.mha"), volume.Options{Device: gpu.CPU()}))
	devicetest.Each(t, func(t *testing.T, d *gpu.Device) {
		step, moves := 1, []float64{0.1, 0.25, 0.5, -0.75, 2.4}
		if devicetest.Slow(d) {
			step = 128
		}
		lines := liver.Data.Index(0, 0).SliceStep(0, 0, 128, step).Float64s()
		for _, shift := range moves {
			var frames [][]complex128
			for x := range slices.Chunk(lines, 1536) {
				spectrum := oneSided(x)
				frames = append(frames, shifted(spectrum, 0), shifted(spectrum, shift))
			}
			rf := d.FromSlice(frames).Real().As(gpu.Float32).Reshape(-1, 2, 1536)
			for _, carrier := range []float64{0, 14e6} {
				got, _ := arfi.Track(rf, arfi.Options{SamplingRate: 60e6, Carrier: carrier})
				misses := got.Sub(shift).Abs()
				t.Logf("shift %v, carrier %v: median error %.4f; worst line's mean %.4f; %v of %d windows beyond 0.02",
					shift, carrier, misses.Percentiles(50)[0], worst(got.Mean(-1), shift), misses.Greater(0.02).Sum(), got.Len())
				near(t, "the mean shift", got.Mean().Item(), shift, 0.02)
				// Where the echo rings at one frequency, a rare window slips by a cycle.
				near(t, "the error of 99.8% of the windows", misses.Percentiles(99.8)[0], 0, 0.02)
			}
		}
	})
}
