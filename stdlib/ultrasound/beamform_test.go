package ultrasound_test

import (
	"context"
	"errors"
	"fmt"
	"math"
	"math/cmplx"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/gonum/floats"

	"github.com/gopherscope/gopherscope/gpu"
	"github.com/gopherscope/gopherscope/internal/numeric"
	"github.com/gopherscope/gopherscope/stdlib/internal/simd"
	"github.com/gopherscope/gopherscope/stdlib/ultrasound"
	"github.com/gopherscope/gopherscope/tools/devicetest"
)

func probe(waves ...ultrasound.Wave) ultrasound.Setup {
	return ultrasound.Setup{SamplingRate: 20e6, Carrier: carrier, Elements: 128, Pitch: wavelength / 2, Waves: waves}
}

func TestDemodulationGivesEnvelopeAndPhase(t *testing.T) {
	devicetest.Each(t, func(t *testing.T, d *gpu.Device) {
		for _, rate := range []float64{62.5e6, 20e6, 14e6, 20e6 / 3, 4e6, 20e6 / 7} { // the last three are under the Nyquist rate
			const start, deviation = 3.3e-6, 3e-6
			n := int(40e-6 * rate)
			want := numeric.Tabulate(n, func(i int) complex128 {
				late := (float64(i)/rate - 20e-6) / deviation
				return cmplx.Rect(math.Exp(-late*late/2), 1+late/2)
			})
			rf := d.FromSlice(numeric.Tabulate(n, func(i int) float64 {
				return 7 + real(want[i]*cmplx.Rect(1, 2*math.Pi*carrier*(start+float64(i)/rate)))
			}))
			iq := ultrasound.Demodulate(rf, ultrasound.Setup{SamplingRate: rate, Carrier: carrier, Start: start})
			devicetest.Close(t, fmt.Sprint("IQ at ", rate), iq, []int{n}, want, 0.003) // the filter's tails are cut at 0.001
		}
	})
}

func TestAnyShapeGivesThePlainSum(t *testing.T) {
	const rounding = 1e-3 // phases of 100 cycles in float32, over sums of about 5
	run := func(t *testing.T, d *gpu.Device) {
		random := rand.New(rand.NewPCG(1, 2))
		for trial, frames := range []int{1, 3, 5, 13, 16, 21, 37} {
			s := ultrasound.Setup{SamplingRate: 5e6 + 15e6*random.Float64(), Carrier: carrier, Start: 2e-6, Elements: 2 + random.IntN(40), Pitch: 0.3}
			for range 1 + trial%3 {
				s.Waves = append(s.Waves, ultrasound.Wave{Angle: 40*random.Float64() - 20, Delay: 1e-6 * random.Float64()})
			}
			shape := []int{67, s.Elements, frames * len(s.Waves)}
			data := gpu.CPU().Normal(gpu.Float32, trial, shape...).Mul(100).As(gpu.Int16)
			iq := ultrasound.Demodulate(data, s)
			if trial%2 == 1 {
				iq = gpu.Complex(data.As(gpu.Float64), data.Flip(0))
				data = iq
			}
			pixels := numeric.Tabulate(1+random.IntN(140), func(int) place { return complex(20*random.Float64()-10, 9*random.Float64()) })
			places := d.FromSlice(pixels).Reshape(1, -1)
			o := ultrasound.Options{
				Grid: ultrasound.Grid{Depth: places.Imag(), Lateral: places.Real()}, FNumber: 0.3 + random.Float64(), Taper: float64(trial%3) / 2, Device: d,
			}
			want := plainSum(s, iq.Div(100), pixels, o.FNumber, o.Taper)
			for _, o.Budget = range []int{0, 1} { // the smaller takes a wave of 4 frames at a time
				got := must(ultrasound.Beamform(t.Context(), data, s, o)).IQ
				if got.Device() != gpu.CPU() {
					t.Errorf("the images of data in host memory are on %v", got.Device())
				}
				devicetest.Close(t, fmt.Sprintf("%v of %v", data.DType(), shape), got.Div(100), []int{frames, 1, len(pixels)}, want, rounding)
			}
		}
	}
	devicetest.Each(t, run)
	t.Run("plain Go", func(t *testing.T) {
		defer func(was bool) { simd.UseAVX2 = was }(simd.UseAVX2)
		simd.UseAVX2 = false
		run(t, gpu.CPU())
	})
}

// spot returns the brightest place near a target, and the widths at half its height, across and down.
func spot(t *testing.T, d *gpu.Device, rf *gpu.Array, s ultrasound.Setup, target place, o ultrasound.Options) (peak place, width, height float64) {
	const n, step = 55, wavelength / 10
	line := func(count int, middle float64) *gpu.Array {
		return gpu.Arange(gpu.Float64, count).Sub(count / 2).Mul(step).Add(middle + step/3)
	}
	o.Grid = ultrasound.Grid{Depth: line(21, imag(target)), Lateral: line(n, real(target))}
	envelope := must(ultrasound.Beamform(t.Context(), rf.To(d), s, o)).IQ.Abs().Float64s()
	at := floats.MaxIdx(envelope)
	extent := func(stride int) (pixels float64) {
		for _, way := range []int{-stride, stride} {
			i := at
			for envelope[i+way] > envelope[at]/2 {
				i, pixels = i+way, pixels+1
			}
			pixels += (envelope[i] - envelope[at]/2) / (envelope[i] - envelope[i+way])
		}
		return pixels * step
	}
	return complex(o.Grid.Lateral.At(at%n), o.Grid.Depth.At(at/n)), extent(1), extent(n)
}

func TestPointsLieAtTheirPlaces(t *testing.T) {
	type waves = []ultrasound.Wave
	lines := numeric.Tabulate(9, func(i int) ultrasound.Wave { return ultrasound.Wave{Origin: 0.5 * float64(i), Focus: 18, Aperture: 6} })
	devicetest.Each(t, func(t *testing.T, d *gpu.Device) {
		for name, waves := range map[string]waves{
			"plane": {{}}, "steered right": {{Angle: 12}}, "steered left, late": {{Angle: -9, Delay: 2e-6}}, "compounded": ultrasound.PlaneWaves(-8, 0, 8),
			"diverging": {{Focus: -10}}, "diverging aside": {{Focus: -6, Origin: 3, Angle: -10}, {Focus: -15, Origin: -3}}, "focused": lines,
			"focused and steered": {{Focus: 40, Angle: 5}},
		} {
			for _, radius := range []float64{0, 40} {
				for _, target := range []place{2.1 + 11i, 1.7 + 18.2i, 2.4 + 26i} {
					if devicetest.Slow(d) && (imag(target) != 18.2 || (radius == 0) == (len(waves) == 1) || waves[0].Focus == 0) {
						continue
					}
					s := probe(waves...)
					if s.Radius, s.Start = radius, 4e-6; radius != 0 {
						s.SamplingRate = 20e6 / 3
					}
					peak, _, _ := spot(t, d, huygens(s, target, int(45e-6*s.SamplingRate)), s, target, ultrasound.Options{})
					t.Logf("%s, radius %g, at %v: off by %.3f wavelengths", name, radius, target, cmplx.Abs(peak-target)/wavelength)
					near(t, fmt.Sprintf("%s, radius %g: the distance of %.3f from %v", name, radius, peak, target), cmplx.Abs(peak-target), 0, wavelength/4)
				}
			}
		}
	})
}

func TestPointsAreAsWideAsTheorySays(t *testing.T) {
	const target, tolerance = 0.4 + 20i, 0.06 // the theory is for one frequency and small angles
	for _, angle := range []float64{0, 10, -10} {
		s := probe(ultrasound.Wave{Angle: angle})
		rf := huygens(s, target, 900)
		for o, want := range map[ultrasound.Options]float64{{FNumber: 2}: 1.207 * 2, {FNumber: 3}: 1.207 * 3, {FNumber: 2, Taper: 1}: 2 * 2} {
			_, width, height := spot(t, gpu.CPU(), rf, s, target, o)
			t.Logf("at %g°, f/%g, taper %g: %.3f by %.3f wavelengths", angle, o.FNumber, o.Taper, width/wavelength, height/wavelength)
			near(t, fmt.Sprintf("the width at %g° with %+v", angle, o), width/wavelength, want, tolerance*want)
			tall := 0.9 * math.Sqrt(8*math.Ln2) / (1 + math.Cos(angle*math.Pi/180)) // half the pulse
			near(t, fmt.Sprintf("the height at %g° with %+v", angle, o), height/wavelength, tall, tolerance*tall)
		}
	}
	// Angles that fill the same aperture square the pattern, whose width at half height is 0.886 of the first zero's distance.
	s := probe(ultrasound.PlaneWaves(numeric.Tabulate(11, func(i int) float64 { return float64(i-5) * 2 * math.Atan(1.0/6) / 11 * 180 / math.Pi })...)...)
	_, width, _ := spot(t, gpu.CPU(), huygens(s, target, 900), s, target, ultrasound.Options{FNumber: 3})
	near(t, "the compounded width", width/wavelength, 0.886*3, tolerance*0.886*3)
}

func TestDelaysGiveTheirWave(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for trial := range 120 {
		s := probe()
		want := ultrasound.Wave{Angle: 50*random.Float64() - 25, Delay: 5e-6 * random.Float64(), Focus: float64(trial%3-1) * (12 + 60*random.Float64())}
		if s.Radius = float64(trial % 2 * 50); trial%5 == 0 {
			want.Angle = 0
		} else if want.Focus > 0 {
			want.Origin, want.Aperture = float64(random.IntN(40)-20)*s.Pitch, 48*s.Pitch
		}
		got := must(s.WaveOf(firing(s, want)))
		if want.Focus > 0 && want.Aperture == 0 {
			want.Aperture = 128 * s.Pitch
		}
		numbers := func(w ultrasound.Wave) []float64 {
			return []float64{w.Origin, w.Angle, w.Focus, w.Aperture, w.Delay * sound}
		}
		if !floats.EqualApprox(numbers(got), numbers(want), 1e-3) {
			t.Errorf("radius %g: got %+v, want %+v", s.Radius, got, want)
		}
	}
	s := probe()
	s.Radius = 50
	near(t, "the focus of a convex array that fires at once", must(s.WaveOf(make([]float64, 128))).Focus, -50, 1e-6)
	for name, delays := range map[string][]float64{"seconds": numeric.Tabulate(128, func(int) float64 { return random.Float64() }), "3 delays": {0, 0, 0}} {
		if _, err := s.WaveOf(delays); err == nil || !strings.Contains(err.Error(), name) {
			t.Errorf("got %v, want an error with %q", err, name)
		}
	}
}

func TestMistakesAreNamed(t *testing.T) {
	type setup = ultrasound.Setup
	type options = ultrasound.Options
	rf, point := gpu.Zeros(gpu.Int16, 200, 128, 6), gpu.Full(gpu.Float64, 5, 1)
	for cause, change := range map[string]func(*setup, *options, **gpu.Array){
		"not MHz":             func(s *setup, _ *options, _ **gpu.Array) { s.SamplingRate = 20 },
		"the carrier is 0":    func(s *setup, _ *options, _ **gpu.Array) { s.Carrier = 0 },
		"the pitch is 0.0003": func(s *setup, _ *options, _ **gpu.Array) { s.Pitch = 3e-4 },
		"not µs":              func(s *setup, _ *options, _ **gpu.Array) { s.Start = 9 },
		"folds onto itself":   func(s *setup, _ *options, _ **gpu.Array) { s.SamplingRate = 2 * carrier },
		"runs of 4":           func(s *setup, _ *options, _ **gpu.Array) { s.Waves = make([]ultrasound.Wave, 4) },
		"angle is NaN":        func(s *setup, _ *options, _ **gpu.Array) { s.Waves = ultrasound.PlaneWaves(math.NaN()) },
		"ends before":         func(s *setup, _ *options, _ **gpu.Array) { s.Start = -1e-3 },
		"has 128 elements":    func(_ *setup, _ *options, a **gpu.Array) { *a = rf.Transpose(1, 0, 2) },
		"16 samples":          func(_ *setup, _ *options, a **gpu.Array) { *a = rf.T() },
		"nil":                 func(_ *setup, _ *options, a **gpu.Array) { *a = nil },
		"the taper":           func(_ *setup, o *options, _ **gpu.Array) { o.Taper = 2 },
		"both Depth":          func(_ *setup, o *options, _ **gpu.Array) { o.Grid.Depth = point },
		"or one shape":        func(_ *setup, o *options, _ **gpu.Array) { o.Grid = ultrasound.Grid{Depth: point, Lateral: rf} },
		"pixel's place is NaN": func(_ *setup, o *options, _ **gpu.Array) {
			o.Grid = ultrasound.Grid{Depth: point, Lateral: point.Neg().Sqrt()}
		},
	} {
		s, o, data := probe(), options{}, rf
		change(&s, &o, &data)
		if _, err := ultrasound.Beamform(t.Context(), data, s, o); err == nil || !strings.Contains(err.Error(), cause) {
			t.Errorf("got %v, want an error with %q", err, cause)
		}
	}
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := ultrasound.Beamform(ctx, rf, probe()); !errors.Is(err, context.Canceled) {
		t.Errorf("after an interrupt: %v", err)
	}
}

func TestPicturesHaveTrueLengths(t *testing.T) {
	s := probe()
	s.Waves, s.PRF = ultrasound.PlaneWaves(-3, 3), 4e3
	images := must(ultrasound.Beamform(t.Context(), huygens(s, -3+9i, 400), s, ultrasound.Options{Device: gpu.CPU()}))
	picture := images.BMode(-1, 50)
	values, columns := picture.Data.Float64s(), picture.Data.Shape()[1]
	at := floats.MaxIdx(values)
	near(t, "the point's x", picture.Origin[0]+float64(at%columns)*picture.Spacing[1]*picture.Direction[1][0], -3, wavelength/4)
	near(t, "the point's y", picture.Origin[1]+float64(at/columns)*picture.Spacing[0]*picture.Direction[0][1], 9, wavelength/4)
	if film := images.Place(images.IQ.Abs()); values[at] != 0 || slices.Min(values) != -50 || film.Spacing[0] != 0.5 {
		t.Errorf("the picture is from %v to %v dB, and the frames are %v ms apart", slices.Min(values), values[at], film.Spacing[0])
	}
	images.Grid.Depth = images.Grid.Depth.Sqrt()
	devicetest.Panics(t, func() { images.BMode(0, 50) }, "evenly")
}
