package saliency

import (
	"context"
	"math"

	"github.com/gopherscope/gopherscope/gpu"
	"github.com/gopherscope/gopherscope/stdlib/flow"
	"github.com/gopherscope/gopherscope/stdlib/graphcut"
	"github.com/gopherscope/gopherscope/stdlib/internal/raw"
	"github.com/gopherscope/gopherscope/stdlib/ndimage"
)

// A decision is the work on one frame's mask. Its maps have the working size, and its masks are float32.
type decision struct {
	*robust
	raw.Scope
	now      *shot
	bins     *gpu.Array
	links    []*gpu.Array
	contrast *gpu.Array
	moving   *gpu.Array // the evidence of motion, from 0 to 1
	carried  *gpu.Array // the last mask, moved along the flow; or nil
	odds     *gpu.Array // of each colour bin
}

func colourLinks(frame *gpu.Array) []*gpu.Array {
	return linkCosts{true, float32(costScale * edgeCost * leastEdge), float32(costScale * edgeCost), float32(1 / (2 * edgeSigma * edgeSigma))}.of(frame, 4)
}

// decide sets the mask of a shot's frame.
func (r *robust) decide(ctx context.Context, now *shot) (err error) {
	f, c := now.frame, &decision{robust: r, now: now}
	defer c.Free()
	keep, watch := c.Keep, f.stopwatch()
	h, w := size(now.small)
	c.bins, c.links, c.contrast = keep(binsOf(now.small)), c.KeepAll(colourLinks(now.small)), keep(contrast(now.small, keep(inner(now.small.Device(), h, w))))
	apart := keep(keep(c.contrast.Div(edgeColour)).Minimum(1))
	agreed := keep(r.regions.verdict(now))
	c.moving = keep(keep(vote(c.reconcile(keep(r.gather()), agreed), now.small)).Mul(blend(&c.Scope, apart, edgeShare)))
	if r.mask != nil {
		c.carried = keep(flow.Warp(r.mask, now.back.field))
	}
	f.note(map[string]*gpu.Array{"contrast": c.contrast, "consensus": agreed, "evidence": c.moving, "carried mask": c.carried})
	watch("evidence")

	var mask *gpu.Array
	switch strength := level(c.moving, r.centre); {
	case r.guide != nil:
		mask, err = c.obey(ctx)
	case r.guided && c.carried == nil:
		mask, err = c.findAgain(ctx)
	case !r.guided && strength >= leastLevel:
		r.moved = true
		mask, err = c.discover(ctx, c.scaled(c.moving, strength))
	case c.carried != nil:
		mask, err = c.follow(ctx)
	case !r.moved:
		mask, err = c.notice(ctx)
	}
	if err != nil {
		return err
	}
	area := 0.0
	if mask != nil {
		area = raw.Item(mask.Sum())
	}
	if r.area = max(area, 0.95*r.area); area == 0 {
		mask = nil
	}
	replace(&r.mask, mask)
	watch("cut")

	if f.Mask, err = c.enlarge(ctx, mask); err != nil {
		return err
	}
	f.Area = int(raw.Item(f.Mask.Sum()))
	watch("full size")
	return nil
}

// reconcile returns the mean of the pixels' own evidence and the consensus, at the level of the first, which says how
// surely anything moves at all. An object that looks like its ground fades in the consensus and loses its outline, so
// the consensus counts less where it has kept under half of the level.
func (c *decision) reconcile(own, agreed *gpu.Array) *gpu.Array {
	kept := (level(agreed, c.centre) + 1e-9) / (level(own, c.centre) + 1e-9)
	share := min(square(2*kept), 1) / 2
	return c.sum(term{own, 0, 1 - share}, term{agreed, 0, share / kept})
}

// scaled returns evidence as a share of its level, up to 1.
func (c *decision) scaled(evidence *gpu.Array, level float64) *gpu.Array {
	return c.Keep(c.Keep(evidence.Div(level + 1e-6)).Minimum(1))
}

func (c *decision) above(a *gpu.Array, threshold float64) *gpu.Array {
	return c.Keep(c.Keep(a.Greater(threshold)).As(gpu.Float32))
}

// A term is a part of the cost of calling a pixel ground: weight times (value - neutral).
type term struct {
	value           *gpu.Array
	neutral, weight float64
}

func (c *decision) sum(terms ...term) *gpu.Array {
	keep, offset := c.Keep, 0.0
	var sum *gpu.Array
	for _, t := range terms {
		part := keep(t.value.Mul(t.weight))
		if offset += t.weight * t.neutral; sum != nil {
			part = keep(part.Add(sum))
		}
		sum = part
	}
	return keep(sum.Sub(offset))
}

// cut returns the best mask for the terms and the colour models.
func (c *decision) cut(ctx context.Context, object, ground *gpu.Array, terms ...term) (*gpu.Array, error) {
	keep := c.Keep
	c.odds = keep(c.colours.odds())
	colour := keep(c.odds.Take(0, c.bins))
	t := keep(integers(c.sum(append(terms, term{colour, 0, colourWeight})...)))
	c.now.frame.note(map[string]*gpu.Array{"colour evidence": colour, "t-links": t, "n-links": c.links[0]})
	mask, err := cut(ctx, graphcut.Grid{Terminals: t, Links: c.links, Object: object, Background: ground})
	if err != nil {
		return nil, err
	}
	return keep(keep(mask).As(gpu.Float32)), nil
}

// mainParts returns the connected parts of a mask that hold a fair share of the weight.
func (c *decision) mainParts(mask, weights *gpu.Array) *gpu.Array {
	return c.partsAbove(mask, weights, leastPart)
}

// partsAbove returns the connected parts of a mask whose weight is above the given share of the heaviest's.
func (c *decision) partsAbove(mask, weights *gpu.Array, share float64) *gpu.Array {
	keep, parts := c.Keep, ndimage.Label(mask, ndimage.Corners)
	masses := keep(tally(keep(parts.Labels), keep(weights.Mul(mask)), len(parts.Sizes)))
	return keep(c.above(masses, share*raw.Item(masses.Max())).Take(0, parts.Labels))
}

// lastMask returns the term for the carried mask, which counts as far as the flow is trusted.
func (c *decision) lastMask(weight float64) term {
	return term{c.Keep(c.Keep(c.carried.Sub(0.5)).Mul(c.now.back.trust)), 0, weight}
}

func (c *decision) near(object *gpu.Array) term { return term{c.Keep(halo(object, reach)), 1, farCost} }

// ring returns weights for the ground round an object.
func (c *decision) ring(object *gpu.Array) *gpu.Array {
	return c.Keep(c.Keep(halo(object, ringReach)).Mul(c.Keep(complement(object))))
}

// discover returns the object that evidence shows, with no regard to where it was.
func (c *decision) discover(ctx context.Context, evidence *gpu.Array) (*gpu.Array, error) {
	keep := c.Keep
	central := keep(evidence.Mul(c.centre))
	central = keep(central.Mul(central))
	seed := c.mainParts(c.above(evidence, threshold), central)
	c.colours.learn(keep(count(c.bins, seed, evidence)))
	terms := []term{{evidence, threshold, motionWeight}, c.near(seed)}
	if c.carried != nil {
		terms = append(terms, c.lastMask(carriedWeight))
	}
	mask, err := c.cut(ctx, nil, nil, terms...)
	if err != nil {
		return nil, err
	}
	return c.mainParts(mask, central), nil
}

// notice returns what stands out by colour where nothing has moved, or nil. A clip in which nothing moves is taken to
// hold an object only if that is unlike all the rest; a lone picture is given the benefit of the doubt.
func (c *decision) notice(ctx context.Context) (*gpu.Array, error) {
	leastRatio, leastOdds := 2.5, 3.0
	if c.pushed == 1 {
		leastRatio, leastOdds = 1.3, 0
	}
	keep := c.Keep
	evidence := keep(keep(vote(c.contrast, c.now.small)).Mul(keep(c.centre.Sqrt())))
	usual := level(keep(evidence.Mul(evidence)), c.centre)
	if usual < faintest*faintest {
		return nil, nil
	}
	replace(&c.colours.recent, nil)
	mask, err := c.discover(ctx, c.scaled(keep(evidence.Mul(evidence)), usual))
	if err != nil {
		return nil, err
	}
	if meanOver(c.contrast, mask) < leastRatio*meanOver(c.contrast, c.ring(mask)) || meanOver(keep(c.odds.Take(0, c.bins)), mask) < leastOdds {
		return nil, nil
	}
	return mask, nil
}

// shown returns the evidence of motion, scaled to its level in a region, and how far, from 0 to 1, it tells that region
// from the ground round it.
func (c *decision) shown(region *gpu.Array) (evidence *gpu.Array, clarity float64) {
	within, around := level(c.moving, region), meanOver(c.moving, c.ring(region))
	lead := max(within-around-0.02, 0) / (within + 0.05)
	return c.scaled(c.moving, within), min(1.6*lead*lead, 1)
}

// inStep returns the pixels that move much as those of the carried mask do.
func (c *decision) inStep() *gpu.Array {
	keep, back := c.Keep, c.now.back
	weights := keep(c.carried.Mul(back.trust))
	mean := []float32{float32(meanOver(keep(back.field.Index(0, 0)), weights)), float32(meanOver(keep(back.field.Index(0, 1)), weights))}
	apart := keep(flow.Speed(keep(back.field.Sub(keep(weights.Device().FromSlice(mean, 2, 1, 1))))))
	return keep(complement(c.above(apart, flowSlack+2*meanOver(apart, weights))))
}

// follow returns the object that the last mask held. Motion counts as far as it shows that object.
func (c *decision) follow(ctx context.Context) (*gpu.Array, error) {
	keep := c.Keep
	// What moves with the last mask and beside it, and is not known for ground by its colours, may be the rest of the
	// object coming out from behind something.
	beside := keep(halo(c.carried, reach*math.Sqrt(c.area/(raw.Item(c.carried.Sum())+1))))
	moves := c.above(c.moving, max(threshold*level(c.moving, beside), leastLevel))
	moves = keep(moves.Mul(c.above(keep(keep(c.colours.odds()).Take(0, c.bins)), strangeOdds)))
	region := keep(c.carried.Maximum(c.partsAbove(keep(moves.Mul(c.inStep())), beside, 0)))

	evidence, clarity := c.shown(region)
	trust := c.now.back.trust
	c.colours.learn(keep(count(c.bins, region, keep(keep(trust.Mul(c.carried)).Mul(blend(&c.Scope, evidence, clarity))))))
	mask, err := c.cut(ctx, nil, nil,
		term{evidence, threshold, clarity * motionWeight}, c.near(region), c.lastMask(carriedWeight))
	if err != nil {
		return nil, err
	}
	return c.mainParts(mask, keep(halo(region, 0))), nil
}

// findAgain returns a given object that was lost, if something that has its colours moves; or nil.
func (c *decision) findAgain(ctx context.Context) (*gpu.Array, error) {
	const leastOdds = 1
	if c.colours.first == nil {
		return nil, nil
	}
	keep, known := c.Keep, palette{recent: c.colours.first}
	odds := keep(keep(known.odds()).Take(0, c.bins))
	strength := level(c.moving, c.above(odds, leastOdds))
	if strength < leastLevel {
		return nil, nil
	}
	mask, err := c.discover(ctx, c.scaled(c.moving, strength))
	if err != nil || meanOver(odds, mask) < leastOdds {
		return nil, err
	}
	return mask, nil
}

// enlarge returns a mask, which may be nil, at the frame's own size. A second cut fits its outline to the finer pixels.
func (c *decision) enlarge(ctx context.Context, mask *gpu.Array) (*gpu.Array, error) {
	keep, picture := c.Keep, c.now.frame.Picture
	h, w := size(picture)
	switch {
	case c.guide != nil && c.guide.exact:
		return raw.Share(c.guide.object), nil
	case mask == nil:
		return picture.Device().Zeros(gpu.Uint8, h, w).Compute(), nil
	case mask.Len() == h*w:
		return mask.As(gpu.Uint8).Compute(), nil
	}
	soft := keep(keep(keep(blur(mask, 1)).Add(mask)).Mul(0.5))
	t := c.sum(term{keep(ndimage.Stretch(soft, h, w)), 0.5, fineWeight}, term{keep(c.odds.Take(0, keep(binsOf(picture)))), 0, colourWeight})
	g := graphcut.Grid{Terminals: keep(integers(t)), Links: c.KeepAll(colourLinks(picture))}
	if c.guide != nil {
		g.Object, g.Background = c.guide.object, c.guide.ground
	}
	return cut(ctx, g)
}
