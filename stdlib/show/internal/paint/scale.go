// Package paint draws the parts of still figures on gonum's canvases: colour scales, pictures, titles and legends.
// One unit of length is one pixel of a page.
package paint

import (
	"image/color"
	"math"
	"slices"
)

// A Ramp is a colour map, from its lowest colour to its highest.
type Ramp [256]color.RGBA

// The ramps. Viridis and inferno are van der Walt and Smith's, and blue-red is Moreland's, each through nine of its colours.
var (
	Gray    = newRamp(0x000000, 0xffffff)
	Viridis = newRamp(0x440154, 0x472d7b, 0x3b528b, 0x2c728e, 0x21918c, 0x28ae80, 0x5ec962, 0xaddc30, 0xfde725)
	Inferno = newRamp(0x000004, 0x210c4a, 0x57106e, 0x8a226a, 0xbc3754, 0xe45a31, 0xf98e09, 0xf9cb35, 0xfcffa4)
	BlueRed = newRamp(0x3b4cc0, 0x6282ea, 0x8db0fe, 0xb8d0f9, 0xdddddd, 0xf5c4ad, 0xf49a7b, 0xde604d, 0xb40426)
)

// Missing is the colour of NaN and the infinities. No ramp comes near it.
var Missing = rgb(0xe060e0)

func rgb(hex uint32) color.RGBA {
	return color.RGBA{uint8(hex >> 16), uint8(hex >> 8), uint8(hex), 0xff}
}

func newRamp(stops ...uint32) *Ramp {
	var r Ramp
	for i := range r {
		place := float64(i*(len(stops)-1)) / 255
		k := min(int(place), len(stops)-2)
		r[i] = Blend(rgb(stops[k]), rgb(stops[k+1]), place-float64(k))
	}
	return &r
}

// Blend returns over laid on under with an opacity from 0 to 1.
func Blend(under, over color.RGBA, opacity float64) color.RGBA {
	mix := func(a, b uint8) uint8 { return uint8(float64(a)*(1-opacity) + float64(b)*opacity + 0.5) }
	return color.RGBA{mix(under.R, over.R), mix(under.G, over.G), mix(under.B, over.B), 0xff}
}

// A Scale maps values to colours.
type Scale struct {
	Low, High float64
	Log       bool
	Ramp      *Ramp
	Unit      string
}

// Finite reports whether x is neither NaN nor infinite.
func Finite(x float64) bool { return math.Abs(x) <= math.MaxFloat64 }

// Level returns where x lies from Low to High, held within 0 and 1. It is NaN if x is not finite.
func (s Scale) Level(x float64) float64 {
	switch {
	case !Finite(x):
		return math.NaN()
	case x <= s.Low:
		return 0
	case x >= s.High:
		return 1
	}
	return s.Place(x)
}

// Place is Level without its limits.
func (s Scale) Place(x float64) float64 {
	if s.Log {
		return (math.Log2(x) - math.Log2(s.Low)) / (math.Log2(s.High) - math.Log2(s.Low))
	}
	return (x/2 - s.Low/2) / (s.High/2 - s.Low/2) // halves cannot overflow
}

// Value is the inverse of Place, held within the finite numbers.
func (s Scale) Value(level float64) float64 {
	if s.Log {
		return min(max(math.Exp2((1-level)*math.Log2(s.Low)+level*math.Log2(s.High)), math.SmallestNonzeroFloat64), math.MaxFloat64)
	}
	return min(max((1-level)*s.Low+level*s.High, -math.MaxFloat64), math.MaxFloat64)
}

// Color returns the colour of x.
func (s Scale) Color(x float64) color.RGBA { return s.Ramp.At(s.Level(x)) }

// At returns the colour at a level from 0 to 1, or [Missing] for NaN.
func (r *Ramp) At(level float64) color.RGBA {
	if math.IsNaN(level) {
		return Missing
	}
	return r[int(255*level+0.5)]
}

// Range returns the least and greatest of the finite values, or with log of the positive ones, after leaving out
// the fraction tail at each end. It is never empty: constant data lie in its middle.
func Range(values []float64, log bool, tail float64) (low, high float64) {
	const mostSorted = 1 << 17
	low, high = math.Inf(1), math.Inf(-1)
	var sample []float64
	step := len(values)/mostSorted*2 + 1 // odd, so as not to fall in step with rows
	for i, x := range values {
		if Finite(x) && (x > 0 || !log) {
			if low, high = min(low, x), max(high, x); tail > 0 && i%step == 0 {
				sample = append(sample, x)
			}
		}
	}
	slices.Sort(sample)
	if n := int(tail * float64(len(sample))); n > 0 && sample[n] < sample[len(sample)-1-n] {
		return sample[n], sample[len(sample)-1-n]
	}
	switch {
	case low > high && log:
		return 1, 10
	case low > high:
		return 0, 1
	case high-low > 1e-12*math.Abs(low) && high-low > 1e-300:
		return low, high
	case log:
		return max(low/10, math.SmallestNonzeroFloat64), min(high*10, math.MaxFloat64)
	}
	margin := math.Abs(low) / 10
	if margin < 1e-300 {
		margin = 1
	}
	return max(low-margin, -math.MaxFloat64), min(high+margin, math.MaxFloat64)
}
