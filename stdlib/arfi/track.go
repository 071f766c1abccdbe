package arfi

import (
	"math"
	"math/cmplx"
	"slices"

	"gonum.org/v1/gonum/cmplxs"

	"github.com/gopherscope/gopherscope/gpu"
	"github.com/gopherscope/gopherscope/internal/numeric"
	"github.com/gopherscope/gopherscope/stdlib/fft"
	"github.com/gopherscope/gopherscope/stdlib/internal/format/dense"
	"github.com/gopherscope/gopherscope/stdlib/internal/hilbert"
	"github.com/gopherscope/gopherscope/stdlib/internal/raw"
)

// Analytic returns the analytic signal of real RF along its last axis, without its mean, so a DC offset has no effect.
func Analytic(rf *gpu.Array) *gpu.Array {
	if checkAxes("Analytic", rf, axis{"samples", 1}); dense.IsComplex(rf.DType()) {
		raw.Failf("arfi: Analytic wants real RF, have %v; Track takes complex data as they are", rf.DType())
	}
	var s raw.Scope
	defer s.Free()
	if out := hilbert.Analytic(echoes(&s, rf), false); out != nil {
		return out
	}
	return fft.Analytic(centred(&s, rf), -1)
}

// echoes returns RF or an analytic signal in a type that the kernels read.
func echoes(s *raw.Scope, a *gpu.Array) *gpu.Array {
	if a.DType() == gpu.Int16 || dense.IsComplex(a.DType()) {
		return a
	}
	return s.Keep(a.As(precision(a)))
}

// centred subtracts each frame's mean. Taking its first sample off beforehand makes a constant frame exactly zero.
func centred(s *raw.Scope, a *gpu.Array) *gpu.Array {
	if !dense.IsComplex(a.DType()) {
		a = s.Keep(a.As(precision(a)))
	}
	a = s.Keep(a.Sub(s.Keep(a.Slice(-1, 0, 1))))
	return s.Keep(a.Sub(s.Keep(s.Keep(a.Mean(-1)).Reshape(ending(a, 1, 1)...))))
}

// windows says what to track. No lag of any window leaves the frame.
type windows struct {
	first, count, length, hop, lags int
	estimator                       Estimator
	carrier                         float64 // radians a sample
}

// windowsIn returns all the windows that fit, evenly about the middle of a frame.
func (o Options) windowsIn(function string, signal *gpu.Array) windows {
	checkAxes(function, signal, axis{"frames", 2}, axis{"samples", o.Window + 2*o.Lags})
	room := length(signal, -1) - o.Window - 2*o.Lags
	w := windows{o.Lags + room%o.Hop/2, 1 + room/o.Hop, o.Window, o.Hop, o.Lags, o.Estimator, 2 * math.Pi * o.Carrier / o.SamplingRate}
	switch {
	case o.Demodulation != 0 && !dense.IsComplex(signal.DType()):
		raw.Failf("arfi: Demodulation is for complex IQ data, have %v; join I and Q with gpu.Complex", signal.DType())
	case o.Demodulation == 0 && w.carrier >= math.Pi:
		raw.Failf("arfi: a Carrier of %g Hz needs a SamplingRate above twice that, have %g Hz; for IQ data give Demodulation",
			o.Carrier, o.SamplingRate)
	case w.carrier == 0:
		w.carrier = typicalFrequency(signal)
	}
	return w
}

// typicalFrequency returns the median frequency of stretches of a few frames, in radians a sample.
// The median sets aside the loud, slow swings that often start a line.
func typicalFrequency(signal *gpu.Array) float64 {
	const few, longest, usual, lowest = 8, 128, math.Pi / 4, 0.02
	n := length(signal, -1)
	frames := signal.Len() / n
	var s raw.Scope
	defer s.Free()
	some := s.Keep(s.Keep(signal.Reshape(frames, n)).SliceStep(0, 0, frames, frames/few+1))
	var found []float64
	for frame := range slices.Chunk(raw.Slice[complex128](s.Keep(s.Keep(some.To(gpu.CPU())).As(gpu.Complex128))), n) {
		for stretch := range slices.Chunk(frame, longest) {
			mean := cmplxs.Sum(stretch) / complex(float64(len(stretch)), 0)
			var turn, energy complex128
			for i, z := range stretch[1:] {
				before := stretch[i] - mean
				turn, energy = turn+conj(before)*(z-mean), energy+conj(before)*before
			}
			if cosine := real(turn) / real(energy); !dense.IsComplex(signal.DType()) {
				found = append(found, math.Acos(cosine))
			} else if isFinite(cosine) {
				found = append(found, phase(turn))
			}
		}
	}
	frequency := median(found)
	if math.IsNaN(frequency) {
		return usual
	} else if dense.IsComplex(signal.DType()) && frequency < lowest {
		raw.Failf("arfi: the complex data have no carrier; if they are IQ, give Demodulation")
	}
	return frequency
}

// Track returns how far each window moves from each frame to the next, and how alike it stays.
//
// signal has the axes (..., frames, samples). It is real RF, its [Analytic] signal, or IQ data if Options.Demodulation
// is set. Both results have the axes (..., frames-1, windows). The windows lie evenly about the middle sample, Hop apart,
// as many as leave room for the lags. Shifts are in samples, positive away from the probe, and NaN where a window has no
// echo. Coefficients are the magnitude of the normalised correlation, from 0 to 1.
//
// Each frame's mean is removed from RF and from IQ. Correlation first upsamples a signal that has under 6 samples to
// a cycle, where it would slip by whole cycles.
func Track(signal *gpu.Array, o Options) (shifts, coefficients *gpu.Array) {
	o = o.settled()
	return o.track(signal, o.windowsIn("Track", signal))
}

func (o Options) track(signal *gpu.Array, w windows) (shifts, coefficients *gpu.Array) {
	const fewestPerCycle = 6
	var s raw.Scope
	defer s.Free()
	d, t, factor := signal.Device(), precision(signal), 1
	for w.estimator == Correlation && w.carrier*fewestPerCycle > 2*math.Pi {
		w.first, w.length, w.hop, w.lags, w.carrier, factor = 2*w.first, 2*w.length, 2*w.hop, 2*w.lags, w.carrier/2, 2*factor
	}
	if o.Demodulation != 0 {
		signal = centred(&s, signal)
	}
	if factor > 1 {
		signal = s.Keep(upsampled(signal, factor))
	}
	if o.Demodulation != 0 {
		step := 2 * math.Pi * o.Demodulation / o.SamplingRate / float64(factor)
		carrier := numeric.Tabulate(length(signal, -1), func(n int) complex128 { return cmplx.Rect(1, step*float64(n)) })
		signal = s.Keep(signal.Mul(table(&s, d, signal.DType(), carrier)))
	}
	shape := ending(signal, 2, length(signal, -2)-1, w.count)
	shifts, coefficients = raw.Empty(d, t, shape...), raw.Empty(d, t, shape...)
	kernelsFor(d, t).track(shifts, coefficients, echoes(&s, signal), w)
	if factor > 1 {
		shifts = s.Keep(shifts).Div(factor).Compute()
	}
	return shifts, coefficients
}

// upsampled returns an analytic or IQ signal with more samples, by padding its spectrum. Its scale is arbitrary.
func upsampled(signal *gpu.Array, factor int) *gpu.Array {
	var s raw.Scope
	defer s.Free()
	if !dense.IsComplex(signal.DType()) {
		signal = s.Keep(Analytic(signal))
	}
	n, spectrum := length(signal, -1), s.Keep(fft.Forward(signal, -1))
	gap := s.Keep(signal.Device().Zeros(signal.DType(), ending(signal, 1, (factor-1)*n)...))
	return fft.Inverse(s.Keep(gpu.Concat(-1, s.Keep(spectrum.Slice(-1, 0, n/2+1)), gap, s.Keep(spectrum.Slice(-1, n/2+1, n)))), -1)
}
