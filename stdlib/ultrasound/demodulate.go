package ultrasound

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/dsp/fourier"
	"gonum.org/v1/gonum/floats"

	"github.com/gopherscope/gopherscope/gpu"
	"github.com/gopherscope/gopherscope/internal/numeric"
	"github.com/gopherscope/gopherscope/stdlib/internal/format/dense"
	"github.com/gopherscope/gopherscope/stdlib/internal/raw"
	"github.com/gopherscope/gopherscope/stdlib/ndimage"
)

// Demodulate returns the IQ data of real RF along its first axis, as complex64 of the same shape. Their magnitude is the envelope.
//
// It removes each trace's mean, multiplies by 2·exp(-2πi·Carrier·t), and filters with the gain of a Butterworth low-pass of
// order 5 that is run both ways. The RF may be band-pass sampled, so long as the band does not fold onto itself.
// Of the setup it uses SamplingRate, Carrier, Start and Bandwidth.
func Demodulate(rf *gpu.Array, s Setup) *gpu.Array {
	if rf == nil || dense.IsComplex(rf.DType()) || len(rf.Shape()) == 0 || rf.Len() == 0 {
		raw.Failf("ultrasound: Demodulate wants real RF with samples along its first axis, have %.80v", rf)
	}
	var scope raw.Scope
	defer scope.Free()
	s = s.timed()
	parts := scope.Keep(s.baseband(scope.Keep(rf.Reshape(1, rf.Shape()[0], -1)), s.lowPass))
	return scope.Keep(gpu.Complex(scope.Keep(parts.Index(2, 0)), scope.Keep(parts.Index(2, 1)))).Reshape(rf.Shape()...).Compute()
}

// baseband returns RF or IQ with the axes (traces, samples, frames) as the two parts of IQ, with the axes (traces, samples, 2, frames).
func (s Setup) baseband(data *gpu.Array, lowPass func() []float64) *gpu.Array {
	var scope raw.Scope
	defer scope.Free()
	n := data.Shape()
	if dense.IsComplex(data.DType()) {
		return scope.Keep(gpu.Stack(2, scope.Keep(data.Real()), scope.Keep(data.Imag()))).As(gpu.Float32).Compute()
	}
	rf := scope.Keep(scope.Keep(data.As(gpu.Float32)).Reshape(n[0], n[1], 1, n[2]))
	rf = scope.Keep(rf.Sub(scope.Keep(scope.Keep(rf.Mean(1)).Reshape(n[0], 1, 1, n[2]))))
	mixed := scope.Keep(rf.Mul(scope.Keep(data.Device().FromSlice(s.mixer(n[1]), n[1], 2, 1))))
	return ndimage.Separable(mixed, ndimage.Zero, nil, lowPass(), nil, nil)
}

// mixer returns the two parts of 2·exp(-2πi·Carrier·t) at each sample.
func (s Setup) mixer(samples int) []float32 {
	return numeric.Tabulate(2*samples, func(i int) float32 {
		return float32(2 * math.Cos(2*math.Pi*(s.Carrier*(s.Start+float64(i/2)/s.SamplingRate)+float64(i%2)/4)))
	})
}

// lowPass returns the weights of the filter. Mixing leaves an image of the band at twice the carrier, and it cuts halfway to that.
func (s Setup) lowPass() []float64 {
	const narrowest, negligible = 0.02, 1e-3
	cutoff := math.Abs(math.Remainder(2*s.Carrier, s.SamplingRate)) / 2
	if cutoff < narrowest*min(s.Carrier, s.SamplingRate) {
		raw.Failf("ultrasound: sampled at %g Hz, RF about a carrier of %g Hz folds onto itself; check both", s.SamplingRate, s.Carrier)
	} else if s.Bandwidth != 0 {
		cutoff = min(cutoff, s.Bandwidth*s.Carrier/2)
	}
	n := 1 << int(math.Ceil(math.Log2(16*s.SamplingRate/cutoff)))
	half := fourier.NewFFT(n).Sequence(nil, numeric.Tabulate(n/2+1, func(k int) complex128 {
		return complex(1/(1+math.Pow(math.Tan(math.Pi*float64(k)/float64(n))/math.Tan(math.Pi*cutoff/s.SamplingRate), 10)), 0)
	}))[:n/2]
	for math.Abs(half[len(half)-1]) < negligible*half[0] {
		half = half[:len(half)-1]
	}
	weights := slices.Clone(half[1:])
	slices.Reverse(weights)
	weights = append(weights, half...)
	floats.Scale(1/floats.Sum(weights), weights)
	return weights
}
