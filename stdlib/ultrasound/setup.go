package ultrasound

import (
	"cmp"
	"math"
	"slices"

	"github.com/gopherscope/gopherscope/gpu"
	"github.com/gopherscope/gopherscope/stdlib/internal/raw"
)

// A Setup says how channel data were recorded. SamplingRate, Carrier and Pitch have no defaults.
type Setup struct {
	SamplingRate float64 // fs, Hz
	Carrier      float64 // the echoes' centre frequency, Hz; of IQ data, the one that they were mixed down by
	Start        float64 // the time of the first sample, s
	SoundSpeed   float64 // m/s; 1540 by default

	// Bandwidth is the width of the band that demodulation keeps, as a share of the Carrier. By default it is all that the sampling allows.
	Bandwidth float64

	Elements int     // by default as many as the data have
	Pitch    float64 // from element to element, mm
	Radius   float64 // of a convex array, mm; 0 for a linear one

	// Waves are sent in turn, again and again, and each run of them makes a frame. By default there is one plane wave, straight down.
	Waves []Wave

	PRF float64 // transmissions a second; needed only for [Doppler]
}

// Limits, which keep the place of a sample within 32 bits.
const (
	mostElements     = 4096
	mostTraceSamples = 1 << 24 // of all elements
)

// within panics unless value lies from low to high.
func within(name string, value, low, high float64, unit string) {
	if !(value >= low && value <= high) {
		raw.Failf("ultrasound: %s is %g; want %g to %g%s", name, value, low, high, unit)
	}
}

// timed returns the setup with what demodulation needs checked. The limits are there to catch a wrong unit.
func (s Setup) timed() Setup {
	within("the sampling rate", s.SamplingRate, 1e5, 1e10, " Hz (not MHz)")
	within("the carrier", s.Carrier, max(1e4, s.SamplingRate/1000), 16*s.SamplingRate, " Hz (not MHz)")
	within("the time of the first sample", s.Start, -0.01, 0.01, " s (not µs)")
	if s.Bandwidth != 0 {
		within("the bandwidth", s.Bandwidth, 0.02, 2, " of the carrier (not per cent)")
	}
	return s
}

// settled returns the setup with its defaults, and checked.
func (s Setup) settled() Setup {
	s = s.timed()
	s.SoundSpeed = cmp.Or(s.SoundSpeed, 1540)
	within("the speed of sound", s.SoundSpeed, 300, 7000, " m/s")
	within("the pitch", s.Pitch, 0.01, 10, " mm")
	within("the number of elements", float64(s.Elements), 2, mostElements, "")
	if s.Radius != 0 {
		within("the radius", s.Radius, s.width()/math.Pi, 1e4, " mm")
	}
	if s.Waves = slices.Clone(s.Waves); len(s.Waves) == 0 {
		s.Waves = []Wave{{}}
	}
	for _, w := range s.Waves {
		w.check(s)
	}
	return s
}

// of returns the settled setup of some channel data, after checking that their axes fit it.
func (s Setup) of(data *gpu.Array) Setup {
	const fewestSamples = 16
	if data == nil {
		raw.Failf("ultrasound: the channel data are nil")
	}
	shape := data.Shape()
	refuse := func(format string, args ...any) {
		raw.Failf("ultrasound: want the axes (samples, elements, transmissions), have shape %v: "+format, append([]any{shape}, args...)...)
	}
	switch {
	case len(shape) != 2 && len(shape) != 3:
		refuse("it has %d axes", len(shape))
	case shape[0] < fewestSamples:
		refuse("an echo needs %d samples or more", fewestSamples)
	case s.Elements != 0 && shape[1] != s.Elements:
		refuse("the probe has %d elements", s.Elements)
	case shape[1] < 2 || shape[1] > mostElements:
		refuse("a probe has 2 to %d elements", mostElements)
	case shape[0]*shape[1] > mostTraceSamples:
		refuse("a transmission has at most %d samples in all", mostTraceSamples)
	case data.Len() == 0 || data.Len()/shape[0]/shape[1]%max(1, len(s.Waves)) != 0:
		refuse("the transmissions are not whole runs of %d angles or waves", max(1, len(s.Waves)))
	}
	s.Elements = shape[1]
	return s.settled()
}

// Wavelength returns that of the carrier, in mm.
func (s Setup) Wavelength() float64 { return 1e3 * cmp.Or(s.SoundSpeed, 1540) / s.Carrier }

// FrameRate returns the frames a second, which is 0 without a PRF.
func (s Setup) FrameRate() float64 { return s.PRF / float64(max(1, len(s.Waves))) }

func (s Setup) width() float64 { return s.Pitch * float64(s.Elements) }

// speed is that of sound in mm/s.
func (s Setup) speed() float64 { return 1e3 * s.SoundSpeed }

// onArray returns the place that lies so far along the array from its centre, and the angle of its normal in radians.
func (s Setup) onArray(along float64) (x, z, angle float64) {
	if s.Radius == 0 {
		return along, 0, 0
	}
	sin, cos := math.Sincos(along / s.Radius)
	return s.Radius * sin, s.Radius * (cos - 1), along / s.Radius
}

func (s Setup) element(i int) (x, z, angle float64) {
	return s.onArray(s.Pitch * (float64(i) - float64(s.Elements-1)/2))
}
