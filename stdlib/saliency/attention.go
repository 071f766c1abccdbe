package saliency

import (
	"context"
	"errors"
	"math"
	"sync"

	"github.com/gopherscope/gopherscope/gpu"
	"github.com/gopherscope/gopherscope/internal/numeric"
	"github.com/gopherscope/gopherscope/stdlib/internal/raw"
	"github.com/gopherscope/gopherscope/stdlib/mixture"
	"github.com/gopherscope/gopherscope/stdlib/ndimage"
)

const (
	particleCount = 2000
	chanceSteps   = 64
	lengthBins    = 256
)

// Chance returns, for each cell of a map, the chance that it is the largest, if each is drawn from a normal law with the
// map's value as its mean and the given standard deviation. The result is float64.
func Chance(means *gpu.Array, deviation float64) *gpu.Array {
	var s raw.Scope
	defer s.Free()
	if means = checkMap(&s, "the map", means, means); !(deviation > 0) || math.IsNaN(raw.Item(means.Sum())*0) {
		raw.Failf("saliency: Chance wants a finite map and a positive deviation, have the deviation %g", deviation)
	}
	out := s.Keep(raw.Empty(means.Device(), gpu.Float64, means.Shape()...))
	kernelsFor(means).chance(out, means, s.Keep(means.Max()), deviation)
	return out.Div(s.Keep(out.Sum())).Compute()
}

// A Gaze is where a viewer may be looking in one frame: the state of the paper's stochastic model of attention.
type Gaze struct {
	Mean     *gpu.Array // of each cell's saliency, by a Kalman filter over the frames so far
	Variance float64    // of that filter, the same in all cells
	Chance   *gpu.Array // that each cell is the most salient

	Particles *gpu.Array // float32, (2000, 3): x and y in pixels, then 1 for an eye in flight and 0 for one at rest
	Weights   *gpu.Array // float64, one for each particle; they add up to 1

	height, width int
	frames        uint64
}

func (g *Gaze) free() {
	if g != nil {
		raw.Free(g.Mean, g.Chance, g.Particles, g.Weights)
	}
}

// stepLengths holds the running sums of the chances of each length of step, for an eye at rest and for one in flight.
var stepLengths = sync.OnceValue(func() (sums []float64) {
	for _, law := range []struct{ mean, deviation float64 }{{0, 0.03}, {0.15, 0.15}} {
		sum := 0.0
		for bin := range lengthBins {
			r := (float64(bin) + 0.5) / lengthBins
			sum += r * math.Exp(-square((r-law.mean)/law.deviation)/2)
			sums = append(sums, sum)
		}
	}
	return sums
})

// Attend returns the gaze after one more frame, of height by width pixels, whose saliency map is given. previous is the
// gaze of the frame before, or nil for the first. It is one step of a particle filter: the particles are resampled, move
// as eyes do, and are weighted by the chance of their cell. Both devices draw the same random numbers for a seed.
func Attend(previous *Gaze, saliency *gpu.Array, height, width, seed int) *Gaze {
	const observed, drift = 0.5 * 0.5, 0.25 * 0.25 // variances of the Kalman filter
	var s raw.Scope
	defer s.Free()
	keep := s.Keep
	saliency = checkMap(&s, "the saliency map", saliency, saliency)
	if h, w := size(saliency); h != cells(height) || w != cells(width) {
		raw.Failf("saliency: a map of shape %v is not that of a frame of %d rows and %d columns", saliency.Shape(), height, width)
	}
	d, k, g := saliency.Device(), kernelsFor(saliency), &Gaze{Variance: observed, height: height, width: width}
	if previous == nil {
		g.Mean = raw.Share(saliency)
	} else {
		previous.check()
		gain := (previous.Variance + drift) / (previous.Variance + drift + observed)
		mean := checkMap(&s, "the previous gaze's mean", previous.Mean, saliency)
		g.Mean, g.Variance, g.frames = mean.Add(keep(keep(saliency.Sub(mean)).Mul(gain))), gain*observed, previous.frames+1
	}
	g.Chance = keep(Chance(g.Mean, math.Sqrt(g.Variance))).Add(1e-12)

	random := func(use uint64) uint64 { return numeric.SplitMix(uint64(seed), 3*g.frames+use) }
	picks := keep(raw.Empty(d, gpu.Int32, particleCount))
	if previous != nil {
		k.draw(picks, keep(previous.Weights.CumSum(0)), true, random(0))
		moved, weights := keep(raw.Empty(d, gpu.Float32, particleCount, 3)), keep(raw.Empty(d, gpu.Float64, particleCount))
		k.move(moved, weights, keep(previous.Particles.Take(0, picks)), g.Chance, keep(d.FromSlice(stepLengths())), height, width, random(1))
		if total := raw.Item(weights.Sum()); total > 0 {
			g.Particles, g.Weights = raw.Share(moved), weights.Div(total)
			return g
		}
	}
	k.draw(picks, keep(keep(g.Chance.Reshape(-1)).CumSum(0)), false, random(2))
	places := keep(keep(keep(cellPlaces(d, height, width)).Reshape(-1, 2)).Take(0, picks))
	g.Particles, g.Weights = gpu.Concat(1, places, keep(d.Zeros(gpu.Float32, particleCount, 1))), d.Full(gpu.Float64, 1.0/particleCount, particleCount)
	return g
}

var errNoGaze = errors.New("saliency: want a gaze as Attend made it")

func (g *Gaze) check() {
	if g == nil || g.height == 0 || g.Particles == nil || g.Weights == nil || g.Particles.Len() != 3*particleCount || g.Weights.Len() != particleCount ||
		g.Particles.DType() != gpu.Float32 || g.Weights.DType() != gpu.Float64 {
		raw.Failf("%v", errNoGaze)
	}
}

// cellPlaces returns the x and y of each cell of a frame, in pixels.
func cellPlaces(d *gpu.Device, height, width int) *gpu.Array {
	h, w := cells(height), cells(width)
	places := make([]float32, 0, 2*h*w)
	for y := range h {
		for x := range w {
			places = append(places, float32(x*cell), float32(y*cell))
		}
	}
	return d.FromSlice(places, h, w, 2)
}

// Prior returns q, the chance that each pixel is object before its colour is seen. It is a mixture of three Gaussians,
// fitted to the particles and scaled to a maximum of 0.95.
func Prior(ctx context.Context, g *Gaze) (_ *gpu.Array, err error) {
	defer raw.Catch(&err)
	g.check()
	var s raw.Scope
	defer s.Free()
	keep := s.Keep
	m, err := mixture.Fit(quiet(ctx), keep(g.Particles.Slice(1, 0, 2)), g.Weights, mixture.Options{Ridge: square(0.06 * diagonal(g.height, g.width))})
	if err != nil {
		return nil, err
	}
	logs := keep(m.LogDensity(keep(cellPlaces(g.Particles.Device(), g.height, g.width))))
	return ndimage.Expand(keep(keep(keep(logs.Sub(keep(logs.Max()))).Exp()).Mul(0.95)), mapLevel, g.height, g.width), nil
}
