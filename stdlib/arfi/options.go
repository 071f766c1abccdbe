package arfi

import (
	"cmp"
	"math"

	"github.com/gopherscope/gopherscope/stdlib/internal/raw"
)

// An Estimator finds the shift of a window from one frame to the next.
type Estimator int

// Kasai and Loupas are quicker than Correlation, but wrap at shifts beyond a quarter of a wavelength.
const (
	Correlation Estimator = iota // the paper's: the best lag, then where the correlation's phase crosses zero
	Kasai                        // the phase at lag 0, over the carrier's frequency
	Loupas                       // the phase at lag 0, over the window's own mean frequency
)

// A Mode says which motion is followed from line to line.
type Mode int

// The modes.
const (
	Velocity     Mode = iota // the particle velocity, which reflections disturb less
	Displacement             // the paper's
)

// A Solver solves the spline's tridiagonal system.
type Solver int

// The solvers agree to rounding.
const (
	CyclicReduction Solver = iota // all rows at once, in a few rounds
	LU                            // one row after another
)

// A Method turns the lines' motion into a speed.
type Method int

// The methods.
const (
	RadonSum Method = iota // the paper's: see [Radon]
	PeakTime               // see [TimeToPeak]
)

// Options describe the acquisition and the estimate. The zero Options suit the data of [Simulate].
// A function ignores the fields that it has no use for.
type Options struct {
	SamplingRate float64 // fs, Hz, of the samples as given; 40e6 by default
	FrameRate    float64 // PRF, Hz; 10e3 by default
	Pitch        float64 // from line to line, mm; 0.52 by default
	SoundSpeed   float64 // m/s; 1540 by default
	Density      float64 // ρ, kg/m³; 1000 by default

	// Carrier is the echoes' centre frequency in Hz. By default it is Demodulation, or else is judged from a few frames.
	// Kasai's shifts are only as true as it is.
	Carrier float64

	// Demodulation, in Hz, marks complex data as IQ: the analytic signal times exp(-2πi·Demodulation·t).
	Demodulation float64

	Estimator Estimator

	// Window is the length of a tracking window, Hop the step between windows, and Lags the reach of the search each
	// way, all in samples. By default they are 64, Window/8 and 40, or about 8, 1 and 5 cycles if Carrier or
	// Demodulation is given. Correlation on CUDA is fastest with 8 hops to a window and a Hop of 2, 4 or 8.
	Window, Hop, Lags int

	BoxDepth float64 // mm; the windows centred within it, about the middle sample, are averaged; 2 by default
	Mode     Mode

	// Cutoff is that of the low-pass filter in time, in Hz: 1000 by default, and negative for no filter.
	Cutoff float64

	Upsampling int // the spline's points to a frame; 10 by default
	Solver     Solver
	Method     Method

	MinSpeed, MaxSpeed float64 // m/s; a speed outside them is invalid; 0.5 and 10 by default
	MinQuality         float64 // below it a result is invalid; 0.7 by default, and -1 for no gate
}

// within panics unless value lies from low to high.
func within(name string, value, low, high float64, unit string) {
	if !(value >= low && value <= high) {
		raw.Failf("arfi: %s is %g; want %g to %g%s", name, value, low, high, unit)
	}
}

// setting gives a zero value its default, and checks it.
func setting[T int | float64](name string, value *T, standard T, low, high float64, unit string) {
	*value = cmp.Or(*value, standard)
	within(name, float64(*value), low, high, unit)
}

// settled returns the options with their defaults. The limits are there to catch a wrong unit.
func (o Options) settled() Options {
	setting("SamplingRate", &o.SamplingRate, 40e6, 1e5, 1e10, " Hz (not MHz)")
	setting("FrameRate", &o.FrameRate, 10e3, 200, 1e6, " Hz (not kHz)")
	setting("Pitch", &o.Pitch, 0.52, 0.005, 20, " mm")
	setting("SoundSpeed", &o.SoundSpeed, 1540, 300, 7000, " m/s")
	setting("Density", &o.Density, 1000, 100, 20000, " kg/m³")
	if o.Demodulation != 0 {
		within("Demodulation", o.Demodulation, 1e5, 16*o.SamplingRate, " Hz (not MHz)")
	}
	if o.Carrier = cmp.Or(o.Carrier, o.Demodulation); o.Carrier != 0 {
		within("Carrier", o.Carrier, 1e5, 16*o.SamplingRate, " Hz (not MHz)")
	}
	cycle := 8 // samples, as a power of two
	if o.Carrier != 0 {
		cycle = 1 << int(max(0, math.Log2(o.SamplingRate/o.Carrier)+0.25))
	}
	const longest = 1 << 16
	setting("Window", &o.Window, 8*cycle, 2, longest, " samples")
	setting("Hop", &o.Hop, max(1, o.Window/8), 1, longest, " samples")
	setting("Lags", &o.Lags, 5*cycle, 1, 4096, " samples")
	setting("BoxDepth", &o.BoxDepth, 2, 0.01, 1000, " mm")
	if !(o.Cutoff < 0) {
		setting("Cutoff", &o.Cutoff, 1000, 20, 1e6, " Hz (not kHz)")
	}
	setting("Upsampling", &o.Upsampling, 10, 1, 100, "")
	setting("MinSpeed", &o.MinSpeed, 0.5, 0.01, 1000, " m/s")
	setting("MaxSpeed", &o.MaxSpeed, 10, o.MinSpeed, 1000, " m/s")
	setting("MinQuality", &o.MinQuality, 0.7, -1, 1, "")
	within("Estimator", float64(o.Estimator), 0, float64(Loupas), ": Correlation, Kasai or Loupas")
	within("Mode", float64(o.Mode), 0, float64(Displacement), ": Velocity or Displacement")
	within("Solver", float64(o.Solver), 0, float64(LU), ": CyclicReduction or LU")
	within("Method", float64(o.Method), 0, float64(PeakTime), ": RadonSum or PeakTime")
	return o
}

// sampleDepth is the depth of one sample in mm.
func (o Options) sampleDepth() float64 { return 1e3 * o.SoundSpeed / (2 * o.SamplingRate) }

// framesPerCycle is the period of the fastest motion that the filter lets through.
func (o Options) framesPerCycle() float64 { return max(2, o.FrameRate/o.Cutoff) }

// boxWindows returns how many of count windows, about the middle, make up a box.
func (o Options) boxWindows(count int) int {
	n := min(count, 1+int(o.BoxDepth/(float64(o.Hop)*o.sampleDepth())))
	if (count-n)%2 == 0 {
		return n
	} else if n == 1 {
		return 2
	}
	return n - 1
}
