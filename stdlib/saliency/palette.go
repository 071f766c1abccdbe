package saliency

import (
	"math"

	"github.com/gopherscope/gopherscope/gpu"
	"github.com/gopherscope/gopherscope/stdlib/internal/raw"
	"github.com/gopherscope/gopherscope/stdlib/ndimage"
)

// A palette is the colour models of Robust: counts of each colour bin, on the object and on the ground, as (2, bins).
type palette struct {
	recent *gpu.Array // they fade from frame to frame
	first  *gpu.Array // of the frame that guidance settled; they stay
}

// halo returns a map that is 1 on an object, and falls to 0 at about the given share of the root of its area from it.
func halo(object *gpu.Array, share float64) *gpu.Array {
	var s raw.Scope
	defer s.Free()
	return s.Keep(s.Keep(blur(object, 2+share*math.Sqrt(raw.Item(object.Sum())))).Mul(5)).Minimum(1)
}

// count returns the counts for a frame, given a mask and the weight of each of its pixels. The ground round the object
// counts most, since that is what it must be told from.
func count(bins, object, weights *gpu.Array) *gpu.Array {
	var s raw.Scope
	defer s.Free()
	keep := s.Keep
	ground := keep(keep(complement(object)).Mul(keep(keep(halo(object, ringReach)).Maximum(farGround))))
	return gpu.Stack(0, keep(tally(bins, keep(object.Mul(weights)), colourBins)), keep(tally(bins, ground, colourBins)))
}

// learn adds a frame's counts.
func (p *palette) learn(counts *gpu.Array) {
	var s raw.Scope
	defer s.Free()
	if p.recent != nil {
		counts = s.Keep(counts.Add(s.Keep(p.recent.Mul(memory))))
	}
	replace(&p.recent, counts)
}

// odds returns, for each bin, the logarithm of how much likelier it is on the object than on the ground, within about ±4.
func (p *palette) odds() *gpu.Array {
	const rare, surest = 1e-6, 0.02
	var s raw.Scope
	defer s.Free()
	keep, counts := s.Keep, p.recent
	if p.first != nil {
		counts = keep(counts.Add(keep(p.first.Mul(firstWeight))))
	}
	density := func(which int) *gpu.Array {
		smooth := keep(keep(ndimage.Gaussian(keep(keep(counts.Index(0, which)).Reshape(32, 32, 32)), binBlur)).Reshape(-1))
		return keep(keep(smooth.Div(keep(keep(smooth.Sum()).Add(1e-9)))).Add(rare))
	}
	object, ground := density(0), density(1)
	slack := keep(keep(object.Add(ground)).Mul(surest))
	return keep(keep(object.Add(slack)).Div(keep(ground.Add(slack)))).Log()
}
