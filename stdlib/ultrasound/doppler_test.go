package ultrasound_test

import (
	"fmt"
	"math"
	"testing"

	"github.com/gopherscope/gopherscope/gpu"
	"github.com/gopherscope/gopherscope/stdlib/ultrasound"
	"github.com/gopherscope/gopherscope/tools/devicetest"
)

func TestTheSimulatorGivesTheClosedForm(t *testing.T) {
	devicetest.Each(t, func(t *testing.T, d *gpu.Device) {
		for _, rate := range []float64{40e6, 20e6 / 3} {
			s := ultrasound.Setup{SamplingRate: rate, Carrier: carrier, Start: 5e-6, Elements: 7, Pitch: 0.6, Waves: ultrasound.PlaneWaves(0, 20)}
			z, x, amplitudes := [][]float64{{6, 8, 90}, {6.001, 8.3, 90}}, []float64{1, -2, 0}, []float64{1, -0.5, 3} // the last is too deep
			n, deviation := int(9e-6*rate), math.Sqrt(2*math.Ln2)/(math.Pi*0.6*carrier)
			want := make([]float64, n*7*2)
			for i := range want {
				for k := range x {
					sin, cos := math.Sincos(s.Waves[i%2].Angle * math.Pi / 180)
					aside, depth := x[k]-along(s, i/2%7), z[i%2][k]
					back := math.Hypot(aside, depth)
					late, phase := s.Start+float64(i/14)/rate-(x[k]*sin+depth*cos+back)/sound, math.Pi*s.Pitch/wavelength*aside/back+1e-9
					want[i] += amplitudes[k] * depth / back * math.Sin(phase) / phase * math.Exp(-late*late/(2*deviation*deviation)) * math.Cos(2*math.Pi*carrier*late)
				}
			}
			got := must(ultrasound.Simulate(t.Context(), s, ultrasound.Scene{Depth: d.FromSlice(z), Lateral: d.FromSlice(x), Amplitude: d.FromSlice(amplitudes), Samples: n}))
			devicetest.Close(t, "the RF", got, []int{n, 7, 2}, want, 0.012) // linear interpolation at 20 points to a cycle
		}
	})
}

func TestClutterFiltersRemoveTheirTerms(t *testing.T) {
	devicetest.Each(t, func(t *testing.T, d *gpu.Device) {
		time := d.Arange(gpu.Float64, 16).Reshape(16, 1)
		tone := func(cycles float64, seed int) *gpu.Array { // of whole cycles in time and in space, so all are orthogonal
			phase := time.Mul(cycles * 2 * math.Pi / 16).Add(d.Arange(gpu.Float64, 37).Mul(float64(seed) * 2 * math.Pi / 37))
			return gpu.Complex(phase.Cos(), phase.Sin())
		}
		blood := tone(5, 1)
		got := ultrasound.RemoveClutter(blood.Add(tone(1, 2).Mul(1000)).Add(tone(-2, 3).Mul(30)).As(gpu.Complex64), ultrasound.SVD, 2)
		devicetest.Close(t, "after SVD", got, []int{16, 37}, blood.Complex128s(), 1e-3) // float32, on clutter of 1000
		parabolas := time.Mul(time).Mul(tone(0, 2)).Add(time.Mul(tone(0, 3))).Add(9)
		devicetest.Close(t, "parabolas", ultrasound.RemoveClutter(parabolas, ultrasound.Polynomial, 3), nil, make([]complex128, 16*37), 1e-10)
		devicetest.Close(t, "a tone", ultrasound.RemoveClutter(blood.Add(9), ultrasound.Polynomial, 1), nil, blood.Complex128s(), 1e-10)
		devicetest.Panics(t, func() { ultrasound.RemoveClutter(blood, ultrasound.SVD, 16) }, "one under the frames")
		devicetest.Panics(t, func() { ultrasound.RemoveClutter(blood.Div(0), ultrasound.SVD, 1) }, "NaN")

		flow := ultrasound.Doppler(&ultrasound.Images{IQ: blood, Setup: ultrasound.Setup{Carrier: carrier, PRF: 8e3, Waves: make([]ultrasound.Wave, 2)}})
		near(t, "the velocity", flow.Velocity.At(3), -5.0/16*4e3*wavelength/2e3, 1e-9)
		near(t, "the power", flow.Power.At(3), 1, 1e-9)
		near(t, "the coherence", flow.Coherence.At(3), 1, 1e-9)
	})
}

// The pulse is long, as for Doppler it is: speckle favours the lower frequencies of a short one.
func TestSlowAndFastMotion(t *testing.T) {
	const count, prf = 10000, 5e3
	d, s := gpu.CPU(), ultrasound.Setup{SamplingRate: 20e6, Carrier: carrier, Elements: 96, Pitch: 0.25, PRF: prf}
	z, x := d.Uniform(gpu.Float64, 1, count).Mul(20).Add(6), d.Uniform(gpu.Float64, 2, count).Mul(20).Sub(10)
	for _, speed := range []float64{-0.001, 0.1} {
		rf := must(ultrasound.Simulate(t.Context(), s, ultrasound.Scene{Depth: gpu.Stack(0, z, z.Add(speed*1e3/prf)), Lateral: x, Amplitude: d.Normal(gpu.Float64, 3, count), Bandwidth: 0.2}))
		images := must(ultrasound.Beamform(t.Context(), rf, s, ultrasound.Options{Grid: ultrasound.Grid{Depth: gpu.Linspace(8, 24, 100), Lateral: gpu.Linspace(-6, 6, 40)}, FNumber: 2}))
		near(t, "the mean velocity", ultrasound.Doppler(images).Velocity.Mean().Item(), speed, 0.02*math.Abs(speed))
	}
}

func TestFlowUnderTissue(t *testing.T) {
	const frames, count, prf, speed = 16, 1500, 5e3, 0.2
	d := gpu.CPU()
	s := ultrasound.Setup{SamplingRate: 20e6, Carrier: carrier, Elements: 48, Pitch: 0.25, PRF: prf}
	z, x := d.Uniform(gpu.Float64, 1, count).Mul(8).Add(8), d.Uniform(gpu.Float64, 2, count).Mul(8).Sub(4)
	isBlood := d.Arange(gpu.Int32, count).Mod(2).Equal(0).And(x.Less(0)) // on the left, 30 dB under tissue that creeps
	z = z.Add(d.Arange(gpu.Float64, frames).Reshape(-1, 1).Mul(gpu.Where(isBlood, speed, -1e-4).Mul(1e3 / prf)))
	rf := must(ultrasound.Simulate(t.Context(), s, ultrasound.Scene{
		Depth: z, Lateral: x, Amplitude: d.Normal(gpu.Float64, 3, count).Mul(gpu.Where(isBlood, 0.03, 1)), Noise: 0.002,
	}))
	images := must(ultrasound.Beamform(t.Context(), rf, s, ultrasound.Options{
		Grid: ultrasound.Grid{Depth: gpu.Linspace(10, 14, 40), Lateral: gpu.Linspace(-3, 3, 60)}, FNumber: 2, Taper: 1,
	}))
	left, right := func(a *gpu.Array) float64 { return a.Slice(1, 0, 20).Median().Item() }, func(a *gpu.Array) float64 { return a.Slice(1, 45, 60).Median().Item() }
	near(t, "the velocity with no filter", left(ultrasound.Doppler(images).Velocity), 0, 0.01*speed)
	for filter, terms := range map[ultrasound.Filter]int{ultrasound.Polynomial: 2, ultrasound.SVD: 1} {
		flow := ultrasound.Doppler(images, ultrasound.DopplerOptions{Filter: filter, Clutter: terms})
		near(t, fmt.Sprint("the blood's velocity by filter ", filter), left(flow.Velocity), speed, 0.05*speed)
		// Blood that matches the tissue's speckle by chance tilts the singular vector. Over 100 cells that leaves tissue 20 dB under it.
		if contrast := 10 * math.Log10(left(flow.Power)/right(flow.Power)); contrast < 15 || left(flow.Coherence) < 0.8 {
			t.Errorf("filter %d: the blood is %.1f dB over the tissue, with a coherence of %.2f", filter, contrast, left(flow.Coherence))
		}
	}
}
