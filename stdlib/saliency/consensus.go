package saliency

import (
	"slices"

	"github.com/gopherscope/gopherscope/gpu"
	"github.com/gopherscope/gopherscope/internal/parallel"
	"github.com/gopherscope/gopherscope/stdlib/internal/raw"
)

// An opinion is one frame's part in a consensus. Its slices, but for bonds, have a value for each region.
type opinion struct {
	*mosaic
	looks            []look
	bonds            []bond
	evidence, weight []float32 // weight times evidence of motion, and weight
	focus            []float32 // the weight for the middle of the frame
	belief, voice    []float32 // that the region is object; and that as the others hear it
	rounds           int       // of debate so far
}

func newOpinion(frame *gpu.Array) *opinion {
	m := newMosaic(frame)
	return &opinion{mosaic: m, looks: looksOf(m), bonds: []bond{{0, borderTies(m)}}}
}

// A bond is the ties from a frame to the one that is so many frames later.
type bond struct {
	gap  int
	ties []tie
}

// A consensus spreads the evidence of motion among the regions of a run of frames, on the host. Each region's belief is
// a weighted mean of its own evidence and the beliefs of those that it touches, flows to and looks like. So a part that
// rests learns from the frames in which it moves, and ground that seems to move learns from the ground that does not.
// The three kinds of tie are those of Hu, Huang and Schwing (2018).
type consensus []*opinion

// join adds the last shot of a queue. Those before it are of its scene, and have joined.
func (c *consensus) join(queue []*shot, centre *gpu.Array) {
	next := queue[len(queue)-1]
	o, m := next.opinion, next.opinion.mosaic
	next.labels = next.held.Keep(next.small.Device().FromSlice(m.labels, m.h, m.w))
	o.focus = next.means(centre)
	next.testify()
	if len(queue) > 1 {
		last := queue[len(queue)-2]
		before := last.opinion
		before.bonds = append(before.bonds, bond{1, flowTies(before.mosaic, m, last.ahead)})
		o.bonds = append(o.bonds, bond{-1, flowTies(m, before.mosaic, next.back)})
		before.labels = nil // most of a mosaic's memory, and of no more use
		last.testify()
	}
	*c = append(*c, o)
	for gap := 0; gap <= 2*lookGap && gap < len(*c); gap += lookGap {
		earlier := (*c)[len(*c)-1-gap]
		if o.bonds = append(o.bonds, bond{-gap, lookTies(o, earlier)}); gap > 0 {
			earlier.bonds = append(earlier.bonds, bond{gap, lookTies(earlier, o)})
		}
	}
}

// trim forgets the frames that have no tie to the last so many.
func (c *consensus) trim(waiting int) {
	*c = slices.Delete(*c, 0, max(len(*c)-waiting-2*lookGap, 0))
}

// means returns the mean of a map over each of a shot's regions.
func (now *shot) means(a *gpu.Array) []float32 {
	sums := tally(now.labels, a, len(now.opinion.regions))
	defer sums.Free()
	means := sums.Float32s()
	for i, r := range now.opinion.regions {
		means[i] /= max(r.area, 1)
	}
	return means
}

// testify gives a shot's regions the evidence that it has so far.
func (now *shot) testify() {
	const leastWeight = 0.05
	var s raw.Scope
	defer s.Free()
	o := now.opinion
	o.evidence, o.weight = now.means(s.Keep(now.evidence.Index(2, 0))), now.means(s.Keep(now.evidence.Index(2, 1)))
	o.belief = make([]float32, len(o.regions))
	for i, r := range o.regions {
		// Stillness counts twice, since the flow spills an object's motion on to the ground beside it.
		if o.weight[i] += o.weight[i] - o.evidence[i] + leastWeight; r.onEdge {
			o.weight[i] += rimWeight
		}
		o.belief[i] = o.evidence[i] / o.weight[i]
	}
	o.voice = slices.Clone(o.belief)
}

// verdict returns the beliefs of a shot's regions as a map, after more debate.
func (c consensus) verdict(now *shot) *gpu.Array {
	const leastRounds = 2 // so that the newest frames are heard
	for range max(debateRounds-now.opinion.rounds, leastRounds) {
		c.debate()
	}
	beliefs := now.labels.Device().FromSlice(now.opinion.belief)
	return raw.Then(beliefs, beliefs.Take(0, now.labels))
}

// debate brings the beliefs one round nearer to agreement.
func (c consensus) debate() {
	grain := taskPixels / 8 / len(c[0].regions)
	each := func(do func(t int)) {
		parallel.For(len(c), grain, func(lo, hi int) {
			for t := lo; t < hi; t++ {
				do(t)
			}
		})
	}
	each(c.listen)
	high := c.level()
	each(func(t int) { c[t].speak(high) })
}

// listen sets the beliefs of one frame from its evidence and the voices that it is tied to.
func (c consensus) listen(t int) {
	o := c[t]
	totals := slices.Clone(o.weight)
	copy(o.belief, o.evidence)
	for _, b := range o.bonds {
		if t+b.gap < 0 {
			continue
		}
		voice := c[t+b.gap].voice
		for _, k := range b.ties {
			o.belief[k.from] += k.strength * voice[k.to]
			totals[k.from] += k.strength
		}
	}
	for i, total := range totals {
		o.belief[i] /= total
	}
	o.rounds++
}

// level returns the belief that is typical of the object, as the function level does for a map. It is above 0.
func (c consensus) level() float32 {
	var sum, total float64
	for _, o := range c {
		for i, b := range o.belief {
			weight := square(float64(b * o.focus[i]))
			sum, total = sum+float64(b)*weight, total+weight
		}
	}
	return float32(sum/(total+1e-12) + 1e-6)
}

// speak pushes each belief towards 0 or the level, so that a small object is not averaged away.
func (o *opinion) speak(level float32) {
	const silent = 1e-9 // beliefs would go on fading into subnormal numbers, which are slow
	for i, b := range o.belief {
		z := min(max(1.5*b/level-0.25, 0), 1)
		if o.voice[i] = b + conviction*(level*z*z*(3-2*z)-b); b < silent {
			o.voice[i] = 0
		}
	}
}
