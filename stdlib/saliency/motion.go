package saliency

import (
	"math"
	"slices"

	"github.com/gopherscope/gopherscope/gpu"
	"github.com/gopherscope/gopherscope/internal/numeric"
	"github.com/gopherscope/gopherscope/stdlib/flow"
	"github.com/gopherscope/gopherscope/stdlib/internal/plane"
	"github.com/gopherscope/gopherscope/stdlib/internal/raw"
	"github.com/gopherscope/gopherscope/stdlib/ndimage"
)

// A shot is a frame that waits for its mask, at the working size.
type shot struct {
	frame       *Frame
	small       *gpu.Array
	ahead, back *link      // to the next frame and the last; nil at the ends of a scene
	evidence    *gpu.Array // (rows, columns, 2): weight times evidence of motion, and weight
	opinion     *opinion
	labels      *gpu.Array // the region of each pixel
	held        raw.Scope
}

// A link is what the flow from one frame to another says. All but field are maps from 0 to 1.
type link struct {
	field            *gpu.Array
	trust            *gpu.Array // that the flow is right
	evidence, weight *gpu.Array // that a pixel moves against the scene
}

// shrunk returns a frame at the working size.
func shrunk(frame *gpu.Array) *gpu.Array {
	h, w := size(frame)
	scale := math.Sqrt(workingPixels / float64(h*w))
	if scale >= 1 {
		return raw.Share(frame)
	}
	side := func(n int) int { return min(max(1, int(float64(n)*scale+0.5)), workingPixels) }
	out := raw.Empty(frame.Device(), gpu.Uint8, side(h), side(w), 3)
	kernelsFor(frame).shrink(out, frame)
	return out
}

// barrier returns, for each picture of a stack, the least span of values on a path from each pixel to one where open is 0.
// It is the minimum barrier distance, as Zhang and others (2015) approximate it by sweeps.
func barrier(stack, open *gpu.Array) *gpu.Array {
	const sweeps = 3
	var s raw.Scope
	defer s.Free()
	unknown := s.Keep(open.Mul(1e9))
	lows, highs := s.Keep(stack.Sub(unknown)), s.Keep(stack.Add(unknown))
	for sweep := range sweeps {
		kernelsFor(stack).barrier(lows, highs, stack, sweep%2 == 0)
	}
	return highs.Sub(lows)
}

// mostlyEnclosed returns the barrier of motion that parts each pixel from at least three sides of the frame. It works at
// a third of the size, which is about as fine as the flow is.
func mostlyEnclosed(field *gpu.Array) *gpu.Array {
	const step = 3
	var s raw.Scope
	defer s.Free()
	keep := s.Keep
	_, fullH, fullW := plane.Size(field)
	h, w := (fullH+step-1)/step, (fullW+step-1)/step
	few := keep(ndimage.Stretch(field, h, w))
	values := slices.Repeat([]float32{1}, 4*h*w)
	for y := range h {
		values[y*w], values[(h+y)*w+w-1] = 0, 0
	}
	clear(values[2*h*w:][:w])
	clear(values[4*h*w-w:])
	open := keep(keep(keep(field.Device().FromSlice(values, 4, 1, h, w)).BroadcastTo(4, 2, h, w)).Reshape(8, h, w))
	spans := keep(keep(barrier(keep(gpu.Concat(0, few, few, few, few)), open)).Reshape(4, 2, h, w))
	side := func(i int) *gpu.Array { return keep(flow.Speed(keep(spans.Index(0, i)))) }
	left, right, top, foot := side(0), side(1), side(2), side(3)
	// The second least of the four.
	second := keep(keep(left.Minimum(right)).Maximum(keep(top.Minimum(foot))))
	second = keep(second.Minimum(keep(keep(left.Maximum(right)).Minimum(keep(top.Maximum(foot))))))
	return ndimage.Stretch(second, fullH, fullW)
}

// contrast returns the barrier of colour between each pixel and those where open is 0, summed over the channels.
func contrast(frame, open *gpu.Array) *gpu.Array {
	var s raw.Scope
	defer s.Free()
	keep := s.Keep
	return keep(barrier(keep(ndimage.Binomial(keep(keep(frame.Transpose(2, 0, 1)).As(gpu.Float32)), ndimage.Replicate, 1)), open)).Sum(0)
}

// level returns the value that is typical of a map's high ground, whatever its area, where focus gives it weight.
func level(a, focus *gpu.Array) float64 {
	var s raw.Scope
	defer s.Free()
	weights := s.Keep(a.Mul(focus))
	return meanOver(a, s.Keep(weights.Mul(weights)))
}

// meanOver returns the weighted mean of a map, or 0 if there is no weight.
func meanOver(a, weights *gpu.Array) float64 {
	return raw.Item(weights.Dot(a)) / (raw.Item(weights.Sum()) + 1e-12)
}

// blend returns 1 - share + share·a: a factor of which only a share depends on a.
func blend(s *raw.Scope, a *gpu.Array, share float64) *gpu.Array {
	return s.Keep(s.Keep(a.Mul(share)).Add(1 - share))
}

// connect links two frames both ways, unless a new scene starts between them.
func connect(a, b *shot, centre *gpu.Array) (sameScene bool) {
	there, back := a.held.Keep(flow.Match(a.small, b.small)), b.held.Keep(flow.Match(b.small, a.small))
	ahead := judge(a, b, there, back, centre)
	if raw.Item(ahead.trust.Mean()) < sceneMatch {
		return false
	}
	a.ahead, b.back = ahead, judge(b, a, back, there, centre)
	return true
}

// judge returns the link for a field from one frame to another, given the field of the other way.
func judge(from, to *shot, field, reverse, centre *gpu.Array) *link {
	var s raw.Scope
	defer s.Free()
	keep, l := s.Keep, &link{field: field}
	h, w := size(from.small)
	camera := keep(flow.Camera(field))
	residual := keep(field.Sub(camera))
	speed, here, there := keep(flow.Speed(residual)), keep(from.small.As(gpu.Float32)), keep(to.small.As(gpu.Float32))
	misfit := func(field *gpu.Array) *gpu.Array {
		return keep(blur(keep(keep(keep(keep(flow.Warp(there, field)).Sub(here)).Abs()).Sum(2)), 1.5))
	}
	own, still := misfit(field), misfit(camera)

	returned := keep(gpu.Stack(0, keep(flow.Warp(keep(reverse.Index(0, 0)), field)), keep(flow.Warp(keep(reverse.Index(0, 1)), field))))
	miss := keep(keep(flow.Speed(keep(returned.Add(field)))).Div(keep(keep(speed.Mul(flowSlackShare)).Add(flowSlack))))
	unlike := keep(own.Div(colourSlack))
	unlike = keep(unlike.Mul(unlike))
	inside := keep(flow.Warp(keep(field.Device().Full(gpu.Float32, 1, h, w)), field))
	l.trust = from.held.Keep(inside.Div(keep(keep(keep(miss.Mul(miss)).Add(keep(unlike.Mul(unlike)))).Add(1))))
	// Flow also fails on fast limbs, so what is not trusted still counts a little.
	l.weight = from.held.Keep(blend(&s, l.trust, 0.8).Mul(inside))

	// Parallax and things in front of the camera move against the scene too, but they reach to the frame's edge.
	// So does an object that is partly out of view, though seldom to more than one side.
	enclosed := keep(flow.Speed(keep(barrier(residual, keep(inner(field.Device(), h, w))))))
	enclosed = keep(keep(enclosed.Minimum(speed)).Maximum(keep(keep(keep(mostlyEnclosed(residual)).Minimum(speed)).Mul(oneSideShare))))
	motion := keep(keep(enclosed.Mul(1 - openShare)).Add(keep(speed.Mul(openShare))))
	// What streams past faster than the scene does is near the camera, and is not what the camera follows.
	sweep := keep(flow.Speed(camera))
	along := keep(keep(keep(residual.Mul(camera)).Sum(0)).Div(keep(keep(speed.Add(1e-6)).Mul(keep(sweep.Add(2))))))
	motion = keep(motion.Mul(blend(&s, keep(complement(keep(along.Maximum(0)))), passingShare)))
	// Where there is no texture the flow is a guess, and fits the colours no better than the camera's motion does.
	// Where it is wrong it fits worse.
	gain := keep(keep(keep(still.Sub(own)).Div(keep(keep(own.Minimum(still)).Add(colourNoise)))).Clamp(-1, 1))
	usualGain := meanOver(keep(gain.Maximum(0)), keep(keep(motion.Mul(l.trust)).Mul(centre)))
	proven := keep(blend(&s, keep(gain.Div(max(usualGain, 0.1))), provenShare).Clamp(0, 1))

	usual := square(level(keep(keep(keep(motion.Mul(proven)).Mul(l.trust)).Sqrt()), centre))
	least := leastSpeed + leastShare*raw.Item(sweep.Mean())
	l.evidence = from.held.Keep(keep(keep(keep(motion.Sub(least)).Div(max(usual, slowest))).Clamp(0, 1)).Mul(proven))
	from.frame.note(map[string]*gpu.Array{"flow": field, "motion against the scene": residual, "trust": l.trust})
	return l
}

// weigh sets a shot's evidence from the links that it has so far.
func (now *shot) weigh() {
	var s raw.Scope
	defer s.Free()
	keep := s.Keep
	var evidence, weight *gpu.Array
	switch a, b := now.ahead, now.back; {
	case a == nil && b == nil:
		h, w := size(now.small)
		weight = keep(now.small.Device().Zeros(gpu.Float32, h, w))
		evidence = weight
	case a == nil:
		evidence, weight = b.evidence, b.weight
	case b == nil:
		evidence, weight = a.evidence, a.weight
	default:
		// Ground that the object covers or uncovers seems to move one way only, so the lesser evidence counts most.
		weight = keep(a.weight.Add(b.weight))
		mean := keep(keep(keep(a.evidence.Mul(a.weight)).Add(keep(b.evidence.Mul(b.weight)))).Div(keep(weight.Add(1e-6))))
		evidence = keep(keep(mean.Add(keep(a.evidence.Minimum(b.evidence)))).Mul(0.5))
	}
	weight = keep(weight.Mul(0.5))
	now.evidence = now.held.Keep(gpu.Stack(2, keep(evidence.Mul(weight)), weight))
}

// carry returns the sums of evidence of the frame at the far end of a link, as they count in the frame at the near end.
func (l *link) carry(s *raw.Scope, sums *gpu.Array) *gpu.Array {
	h, w := size(sums)
	lasting := s.Keep(l.trust.Mul(decay))
	return s.Keep(s.Keep(flow.Warp(sums, l.field)).Mul(s.Keep(lasting.Reshape(h, w, 1))))
}

// vote returns a map in which each pixel has the mean of the pixels of like colour within 14 of it.
func vote(values, frame *gpu.Array) *gpu.Array {
	var s raw.Scope
	defer s.Free()
	h, w := size(frame)
	likeness := s.Keep(frame.Device().FromSlice(numeric.Tabulate(3*255+1, func(i int) float32 { return float32(math.Exp(-float64(i) / likeColour)) })))
	coarse, fine := s.Keep(plane.Like(values, h, w)), plane.Like(values, h, w)
	kernelsFor(frame).vote(coarse, values, frame, likeness, 5)
	kernelsFor(frame).vote(fine, coarse, frame, likeness, 2)
	return fine
}
