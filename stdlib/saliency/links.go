package saliency

import (
	"context"
	"errors"
	"math"
	"sync"

	"github.com/gopherscope/gopherscope/gpu"
	"github.com/gopherscope/gopherscope/internal/numeric"
	"github.com/gopherscope/gopherscope/stdlib/graphcut"
	"github.com/gopherscope/gopherscope/stdlib/internal/raw"
	"github.com/gopherscope/gopherscope/stdlib/mixture"
	"github.com/gopherscope/gopherscope/stdlib/ndimage"
)

// costScale turns costs, which are natural logarithms of odds, into the integers of the cut.
const costScale = 64

// blur returns a map under a Gaussian that is cut off at three deviations.
func blur(a *gpu.Array, sigma float64) *gpu.Array {
	radius, total := int(3*sigma+0.5), 0.0
	weights := numeric.Tabulate(2*radius+1, func(i int) float64 {
		v := math.Exp(-square(float64(i-radius)/sigma) / 2)
		total += v
		return v
	})
	for i := range weights {
		weights[i] /= total
	}
	return ndimage.Separable(a, ndimage.Replicate, weights, weights)
}

// updateGain returns the weight of the new prior in the n-th update in a row, from 1.
func updateGain(n int) (gain float64) {
	const prior, mask, settled = 0.03 * 0.03, 0.035 * 0.035, 40 // variances, and the rounds after which nothing changes
	for range min(n, settled) {
		gain = (mask + gain*prior) / (prior + mask + gain*prior)
	}
	return gain
}

// Update returns p, the prior q after the paper's sequential update: a blend, by a Kalman gain, of q and the blurred mask of
// the frame before. updates counts the updates in a row, this one included; the gain settles at two thirds.
// If the mask is nil, p is q. Either way p is 0 on the outermost rows and columns.
func Update(q, mask *gpu.Array, updates int) *gpu.Array {
	var s raw.Scope
	defer s.Free()
	keep := s.Keep
	p := checkMap(&s, "the prior", q, q)
	h, w := size(p)
	if mask != nil {
		if updates < 1 {
			raw.Failf("saliency: Update counts the updates from 1, have %d", updates)
		}
		gain, before := updateGain(updates), keep(blur(checkMap(&s, "the mask", keep(mask.NotEqual(0)), p), 0.02*diagonal(h, w)))
		p = keep(keep(p.Mul(gain)).Add(keep(before.Mul(1 - gain))))
	}
	return p.Mul(keep(inner(p.Device(), h, w))).Compute()
}

// Colours are the paper's two colour models, for red, green and blue from 0 to 1.
type Colours struct{ Object, Background *mixture.Mixture }

// binColours holds the colour that each bin stands for.
var binColours = sync.OnceValue(func() []float32 {
	return numeric.Tabulate(3*colourBins, func(i int) float32 { return (float32(i/3>>(10-5*(i%3))&31)*8 + 3.5) / 255 })
})

var errNoPrior = errors.New("saliency: the prior wants to be finite, above 0 somewhere, and at most a tenth of its maximum somewhere else")

// FitColours returns mixtures of three Gaussians for the colours of a frame: one for the pixels where the prior p is above
// 0.3 of its maximum, weighted by p, and one for those where it is at most 0.1 of it, weighted by 1 - p.
func FitColours(ctx context.Context, frame, p *gpu.Array) (_ *Colours, err error) {
	defer raw.Catch(&err)
	var s raw.Scope
	defer s.Free()
	frame = checkFrame(&s, frame)
	p = checkMap(&s, "the prior", p, frame)
	if top := raw.Item(p.Max()); !(top > 0 && top <= math.MaxFloat32 && raw.Item(p.Min()) <= 0.1*top) {
		return nil, errNoPrior
	}
	return fitColours(ctx, s.Keep(frame.Device().FromSlice(binColours(), colourBins, 3)), s.Keep(binsOf(frame)), p)
}

func fitColours(ctx context.Context, palette, bins, p *gpu.Array) (*Colours, error) {
	var s raw.Scope
	defer s.Free()
	keep, top := s.Keep, raw.Item(p.Max())
	fit := func(where, weights *gpu.Array) (*mixture.Mixture, error) {
		return mixture.Fit(quiet(ctx), palette, keep(tally(bins, keep(gpu.Where(where, weights, 0)), colourBins)), mixture.Options{Ridge: 0.001})
	}
	// Dividing by the maximum changes no fit, and keeps a faint prior above the tally's unit.
	object, err := fit(keep(p.Greater(0.3*top)), keep(p.Div(top)))
	if err != nil {
		return nil, err
	}
	background, err := fit(keep(p.LessEqual(0.1*top)), keep(complement(p)))
	if err != nil {
		return nil, err
	}
	return &Colours{object, background}, nil
}

// complement returns 1 - a.
func complement(a *gpu.Array) *gpu.Array {
	negative := a.Neg()
	defer negative.Free()
	return negative.Add(1)
}

// Evidence returns ln Pr(C|O) - ln Pr(C|B) for the colour C of each pixel of a frame, taken at 5 bits a channel.
// It is positive where the colour speaks for the object.
func (c *Colours) Evidence(frame *gpu.Array) *gpu.Array {
	var s raw.Scope
	defer s.Free()
	frame = checkFrame(&s, frame)
	return c.evidence(s.Keep(frame.Device().FromSlice(binColours(), colourBins, 3)), s.Keep(binsOf(frame)))
}

func (c *Colours) evidence(palette, bins *gpu.Array) *gpu.Array {
	var s raw.Scope
	defer s.Free()
	return s.Keep(s.Keep(c.Object.LogDensity(palette)).Sub(s.Keep(c.Background.LogDensity(palette)))).Take(0, bins).Compute()
}

// Links returns the paper's graph for a frame, ready for graphcut.Cut. Its costs are int32, and 64 times the paper's.
//
// The t-link is the colour's evidence plus ln(p/(1-p)), within ±50; on the outermost pixels it forces background.
// The n-links to the next column and row are 10·exp(-ΔI²/(2·0.1²)), for the brightness I from 0 to 1.
func Links(frame, evidence, p *gpu.Array) graphcut.Grid {
	var s raw.Scope
	defer s.Free()
	frame = checkFrame(&s, frame)
	return graphcut.Grid{Terminals: tLinks(checkMap(&s, "the evidence", evidence, frame), checkMap(&s, "the prior", p, frame)), Links: nLinks(frame)}
}

func tLinks(evidence, p *gpu.Array) *gpu.Array {
	var s raw.Scope
	defer s.Free()
	keep := s.Keep
	h, w := size(p)
	p = keep(p.Clamp(0.001, 0.999))
	t := keep(keep(keep(keep(p.Div(keep(complement(p)))).Log()).Add(evidence)).Clamp(-50, 50))
	return integers(keep(gpu.Where(keep(keep(inner(p.Device(), h, w)).Greater(0)), t, -100)))
}

func integers(costs *gpu.Array) *gpu.Array {
	var s raw.Scope
	defer s.Free()
	return s.Keep(s.Keep(costs.Mul(costScale)).Round()).As(gpu.Int32).Compute()
}

func nLinks(frame *gpu.Array) []*gpu.Array {
	const lambda, sigma = 10, 0.1
	return linkCosts{most: costScale * lambda, falloff: 1 / (2 * sigma * sigma)}.of(frame, 2)
}

// cut returns the smallest object of least cost.
func cut(ctx context.Context, g graphcut.Grid) (*gpu.Array, error) {
	r, err := graphcut.Cut(quiet(ctx), g, graphcut.Options{})
	if err != nil {
		if r != nil {
			r.Object.Free()
			return nil, context.Cause(ctx)
		}
		return nil, err
	}
	return r.Object, nil
}
