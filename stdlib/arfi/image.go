package arfi

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/stat"

	"github.com/gopherscope/gopherscope/gpu"
	"github.com/gopherscope/gopherscope/stdlib/internal/format/dense"
	"github.com/gopherscope/gopherscope/stdlib/internal/raw"
)

// BMode returns the envelope of RF, analytic or IQ data along their last axis, in dB below the brightest sample, and no
// lower than -dynamicRange. The shape stays, so transpose (lines, samples) to have depth run down a picture.
func BMode(signal *gpu.Array, dynamicRange float64) *gpu.Array {
	checkAxes("BMode", signal, axis{"samples", 1})
	within("the dynamic range", dynamicRange, 1, 300, " dB")
	var s raw.Scope
	defer s.Free()
	if !dense.IsComplex(signal.DType()) {
		signal = s.Keep(Analytic(signal))
	}
	envelope := s.Keep(signal.Abs())
	if envelope.Len() == 0 {
		return envelope.Neg()
	}
	brightest := s.Keep(s.Keep(gpu.Where(s.Keep(envelope.IsFinite()), envelope, 0)).Max())
	brightest = s.Keep(gpu.Where(s.Keep(brightest.Greater(0)), brightest, 1))
	return s.Keep(s.Keep(s.Keep(envelope.Div(brightest)).Log10()).Mul(20)).Maximum(-dynamicRange).Compute()
}

// A Region is the statistics of some boxes of an image.
type Region struct {
	Mean, Std      float64 // of the valid boxes; the deviation is the sample's, with n - 1
	Valid, Invalid int
}

// RegionOf returns the statistics of an image where mask is not zero, or of all of it if mask is nil.
func RegionOf(image, mask *gpu.Array) Region {
	checkAxes("RegionOf", image)
	values := image.Float64s()
	if mask != nil {
		if !slices.Equal(mask.Shape(), image.Shape()) {
			raw.Failf("arfi: the mask has shape %v, and the image %v", mask.Shape(), image.Shape())
		}
		chosen := values[:0]
		for i, m := range mask.Float64s() {
			if m != 0 {
				chosen = append(chosen, values[i])
			}
		}
		values = chosen
	}
	valid := finite(values)
	r := Region{math.NaN(), math.NaN(), len(valid), len(values) - len(valid)}
	if len(valid) > 0 {
		r.Mean, r.Std = stat.MeanStdDev(valid, nil)
	}
	return r
}

// SNR returns the region's mean over its deviation: the paper's equation (1).
func (r Region) SNR() float64 { return r.Mean / r.Std }

// CNR returns the contrast-to-noise ratio against a background: the difference of the means, over the root of the sum of
// the variances. The other form in common use is 2·CNR².
func (r Region) CNR(background Region) float64 {
	return math.Abs(r.Mean-background.Mean) / math.Hypot(r.Std, background.Std)
}
