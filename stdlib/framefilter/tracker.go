package framefilter

import (
	"image"
	"slices"

	"github.com/gopherscope/gopherscope/internal/parallel"
	"github.com/gopherscope/gopherscope/stdlib/internal/bitmask"
)

// Finding a field costs more than judging a frame, so rays from the frame's sides tell when that is needed.
const (
	raysPerSide = 32
	rayCount    = 4 * raysPerSide
)

// What the rays must show before the view is found again.
const (
	slack     = 2        // steps, which the margin covers
	sharp     = 2 * dark // a rim rises by more within two steps; the side of a dark lumen seldom does
	fewestLit = 3
	fewestRim = 6
)

const rising = 3 // levels a pixel, on a soft rim; it is under a third of an edge's slope

// A hit is where a ray first meets a pixel that is not dark: after so many steps, or -1 for never. The light rises by
// so much from one step before it to one step after.
type hit struct{ steps, rise int32 }

// A ray crosses a frame from its left, right, top or bottom.
type ray struct {
	start, step image.Point
	steps       int
}

func (r ray) at(i int) image.Point { return r.start.Add(r.step.Mul(min(max(i, 0), r.steps-1))) }

// rayStep returns about two pixels of the working size, in those of the source.
func (p *plan) rayStep() int { return max(1, 2*p.source.Y/p.work.Y) }

func (p *plan) ray(i int) ray {
	size, step, side := p.source, p.rayStep(), i/raysPerSide
	if side >= 2 {
		size.X, size.Y = size.Y, size.X
	}
	r := ray{image.Pt(0, nearest(i%raysPerSide, raysPerSide, size.Y)), image.Pt(step, 0), (size.X-1)/step + 1}
	if side%2 == 1 {
		r.start.X, r.step.X = size.X-1, -step
	}
	if side >= 2 {
		r.start, r.step = image.Pt(r.start.Y, r.start.X), image.Pt(0, r.step.X)
	}
	return r
}

// stepPixels returns the length of a ray's step at the working size.
func (p *plan) stepPixels() float64 { return float64(p.rayStep()*p.work.Y) / float64(p.source.Y) }

// hitsOf returns the hits of each frame's rays in turn.
func hitsOf(b batch, p *plan) []hit {
	hits := make([]hit, b.count*rayCount)
	parallel.For(len(hits), rayCount, func(lo, hi int) {
		frame := b.picture(lo / rayCount)
		for i := lo; i < hi; i++ {
			r, steps := p.ray(i-lo), 0
			for at, step := frame.offset(r.start), frame.offset(r.step); steps < r.steps && frame.light(at) <= dark; at += step {
				steps++
			}
			if hits[i] = (hit{int32(steps), frame.lightAt(r.at(steps+1)) - frame.lightAt(r.at(steps-1))}); steps == r.steps {
				hits[i].steps = -1
			}
		}
	})
	return hits
}

// A tracker follows the field of view through a video in host memory.
type tracker struct {
	view   bitmap // empty before the first frame
	margin int
	enters [rayCount]int32 // the steps of each ray to the view, or all its steps
	lit    [rayCount]int32 // its fewest steps to light, in the frames that made the view
}

// compare reports whether a frame is lit where none of the view's frames was, and whether it has a rim inside the view.
func (t *tracker) compare(hits []hit) (wider, moved bool) {
	lit, rim := 0, 0
	for i, h := range hits {
		if h.steps >= 0 && h.steps < t.lit[i]-slack {
			lit++
		}
		if h.steps > t.enters[i]+slack && h.rise > sharp {
			rim++
		}
	}
	return lit >= fewestLit, rim >= fewestRim || t.view.Words == nil
}

// add widens the view by a frame's, or starts afresh from it.
func (t *tracker) add(p *plan, frame picture, hits []hit, afresh bool) {
	if afresh {
		t.view, t.margin = bitmap{}, leastMargin
	}
	lit := newBitmap(p.work)
	copy(lit.Words, t.view.Words)
	t.view = frame.markAbove(lit, dark).solid()
	var rims []int
	var along []int // for the rays of one side, the bits of the view from the start to each step
	for i, h := range hits {
		r, steps := p.ray(i), 0
		start := p.bitOf(r.start)
		if i%raysPerSide == 0 {
			along = along[:0]
			for step := range r.steps {
				along = append(along, p.bitOf(r.at(step))-start)
			}
		}
		for steps < r.steps && t.view.Words[(start+along[steps])>>5]>>((start+along[steps])&31)&1 == 0 {
			steps++
		}
		if t.enters[i] = int32(steps); afresh {
			t.lit[i] = int32(r.steps)
		}
		if h.steps >= 0 {
			t.lit[i] = min(t.lit[i], h.steps)
		}
		if steps > 0 && steps < r.steps {
			rims = append(rims, rimWidth(p, frame, r, steps))
		}
	}
	if slices.Sort(rims); rims != nil {
		t.margin = min(max(t.margin, rims[len(rims)/2]), mostMargin)
	}
}

// bitOf returns the bit of a bitmap at the working size that holds a pixel of the source.
func (p *plan) bitOf(at image.Point) int {
	return 32*(nearest(at.Y, p.source.Y, p.work.Y)*bitmask.Pitch(p.work.X)+1) + nearest(at.X, p.source.X, p.work.X)
}

// rimWidth returns how far the light keeps rising along a ray, from the step at which it enters the view.
func rimWidth(p *plan, frame picture, r ray, enters int) int {
	steps := enters
	for float64(frame.lightAt(r.at(steps+1))-frame.lightAt(r.at(steps))) > rising*p.stepPixels() {
		steps++
	}
	return int(float64(steps-enters) * p.stepPixels())
}
