package ultrasound_test

import (
	"math"
	"math/cmplx"
	"testing"

	"github.com/gopherscope/gopherscope/gpu"
	"github.com/gopherscope/gopherscope/internal/numeric"
	"github.com/gopherscope/gopherscope/stdlib/ultrasound"
)

// This file works out echoes from the firing of each element, in float64, and shares no formula with the package.

const (
	carrier    = 5e6
	sound      = 1540e3 // mm/s
	wavelength = sound / carrier
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func near(t *testing.T, what string, got, want, tolerance float64) {
	t.Helper()
	if !(math.Abs(got-want) <= tolerance) {
		t.Errorf("%s: got %.5g, want %.5g ± %.2g", what, got, want, tolerance)
	}
}

// A place is lateral + i·depth.
type place = complex128

// onProbe returns the place so far along the array, and its normal.
func onProbe(s ultrasound.Setup, along float64) (at, normal place) {
	if s.Radius == 0 {
		return complex(along, 0), 1i
	}
	normal = cmplx.Rect(1, math.Pi/2-along/s.Radius)
	return complex(s.Radius, 0) * (normal - 1i), normal
}

func along(s ultrasound.Setup, element int) float64 {
	return s.Pitch * (float64(element) - float64(s.Elements-1)/2)
}

// firing returns when each element fires for a wave, or NaN.
func firing(s ultrasound.Setup, w ultrasound.Wave) []float64 {
	origin, normal := onProbe(s, w.Origin)
	axis := normal * cmplx.Rect(1, -w.Angle*math.Pi/180)
	return numeric.Tabulate(s.Elements, func(e int) float64 {
		at, _ := onProbe(s, along(s, e))
		switch {
		case w.Aperture > 0 && math.Abs(along(s, e)-w.Origin) > w.Aperture/2:
			return math.NaN()
		case w.Focus == 0:
			return w.Delay + real((at-origin)/axis)/sound
		}
		return w.Delay + (w.Focus-math.Copysign(cmplx.Abs(origin+complex(w.Focus, 0)*axis-at), w.Focus))/sound
	})
}

// huygens returns the RF of a point, as the sum over all pairs of elements, each of which sends a short pulse.
func huygens(s ultrasound.Setup, target place, samples int) *gpu.Array {
	const deviation, fine = 0.9 / carrier, 200e6
	rf := make([]float64, samples*s.Elements*len(s.Waves))
	distance := func(e int) float64 {
		at, _ := onProbe(s, along(s, e))
		return cmplx.Abs(target - at)
	}
	for k, w := range s.Waves {
		// The field at the target, on a fine line in time. Elements add up to a half-integral of their pulse, so it leads by 45°.
		field := make([]float64, int(80e-6*fine))
		for e, fired := range firing(s, w) {
			arrival := fired + distance(e)/sound
			for i := int((arrival - 4*deviation) * fine); !math.IsNaN(fired) && float64(i) < (arrival+4*deviation)*fine; i++ {
				t := float64(i)/fine - arrival
				field[i] += math.Exp(-t*t/(2*deviation*deviation)) * math.Cos(2*math.Pi*carrier*t+math.Pi/4)
			}
		}
		for e := range s.Elements {
			back := distance(e) / sound
			for n := range samples {
				if i, part := math.Modf((s.Start + float64(n)/s.SamplingRate - back) * fine); i > 0 {
					rf[(n*s.Elements+e)*len(s.Waves)+k] = (1-part)*field[int(i)] + part*field[int(i)+1]
				}
			}
		}
	}
	return gpu.CPU().FromSlice(rf, samples, s.Elements, len(s.Waves))
}

// plainSum returns delay-and-sum of IQ for plane waves on a linear array, as the documentation defines it.
func plainSum(s ultrasound.Setup, iq *gpu.Array, pixels []place, fNumber, taper float64) (images []complex128) {
	values, n := iq.Complex128s(), iq.Shape()
	for frame := range n[2] / len(s.Waves) {
		for _, p := range pixels {
			var sum complex128
			for k, w := range s.Waves {
				for e := range s.Elements {
					edge, aside := imag(p)/(2*fNumber*s.Pitch)+0.5, math.Abs(real(p)-along(s, e))/s.Pitch
					weight := math.Pow(math.Sin(math.Pi/2*min(max((edge-aside)/max(1, taper*edge), 0), 1)), 2)
					sin, cos := math.Sincos(w.Angle * math.Pi / 180)
					delay := w.Delay + (real(p)*sin+imag(p)*cos+cmplx.Abs(p-complex(along(s, e), 0)))/sound
					if i, part := math.Modf((delay - s.Start) * s.SamplingRate); i+part > 0 && int(i) < n[0]-1 {
						at := (int(i)*n[1]+e)*n[2] + frame*len(s.Waves) + k
						echo := complex(1-part, 0)*values[at] + complex(part, 0)*values[at+n[1]*n[2]]
						sum += echo * cmplx.Rect(weight/float64(len(s.Waves)), 2*math.Pi*carrier*(delay-2*imag(p)/sound))
					}
				}
			}
			images = append(images, sum)
		}
	}
	return images
}
