package saliency

import (
	"cmp"
	"context"
	"math"

	"github.com/gopherscope/gopherscope/gpu"
	"github.com/gopherscope/gopherscope/internal/parallel"
	"github.com/gopherscope/gopherscope/stdlib/internal/raw"
)

// robust holds frames back until it has seen those that follow, then cuts each in turn.
type robust struct {
	o      Options
	emit   func(*Frame) error
	queue  []*shot // all of one scene
	pushed int
	centre *gpu.Array
	guide  *guide // until the first frame is cut
	scene
}

// A scene is what Robust remembers, and forgets at a scene cut.
type scene struct {
	past    *gpu.Array // the sums of evidence up to the last frame
	mask    *gpu.Array // of the last frame; nil if that was empty
	colours palette
	regions consensus
	guided  bool    // the object was given
	moved   bool    // something has moved against the scene
	area    float64 // of the largest recent mask, fading
}

func (s *scene) forget() {
	raw.Free(s.past, s.mask, s.colours.recent, s.colours.first)
	*s = scene{}
}

func newRobust(o Options, emit func(*Frame) error) *robust {
	o.Lookahead = cmp.Or(o.Lookahead, usualLookahead)
	return &robust{o: o, emit: emit}
}

func (r *robust) free() {
	for _, waiting := range r.queue {
		waiting.held.Free()
		waiting.frame.Free()
	}
	r.centre.Free()
	r.guide.free()
	r.forget()
}

func (r *robust) push(ctx context.Context, f *Frame) (err error) {
	watch, next := f.stopwatch(), &shot{frame: f}
	next.small = next.held.Keep(shrunk(f.Picture))
	if r.pushed++; r.pushed == 1 {
		h, w := size(next.small)
		r.centre = outer(f.Picture.Device(), h, w, func(i, n int) float64 {
			return math.Exp(-square(((float64(i)+0.5)/float64(n)-0.5)/centreSpread) / 2)
		})
		if r.guided = r.o.guided(); r.guided {
			if r.guide, err = newGuide(r.o, f.Picture); err != nil {
				return err
			}
		}
	}
	// The host finds the regions while the device finds the flow.
	stages := []func(){func() {
		if len(r.queue) > 0 {
			last := r.queue[len(r.queue)-1]
			f.SceneCut = !connect(last, next, r.centre)
			last.weigh()
		}
		next.weigh()
	}, func() { next.opinion = newOpinion(next.small) }}
	parallel.For(len(stages), 1, func(i, _ int) { stages[i]() })
	watch("flow")
	if f.SceneCut {
		if err := r.flush(ctx); err != nil {
			return err
		}
		r.forget()
	}
	watch = f.stopwatch()
	r.queue = append(r.queue, next)
	r.regions.join(r.queue, r.centre)
	watch("regions")
	if len(r.queue) > r.o.Lookahead {
		return r.settle(ctx)
	}
	return nil
}

func (r *robust) flush(ctx context.Context) error {
	for len(r.queue) > 0 {
		if err := r.settle(ctx); err != nil {
			return err
		}
	}
	return nil
}

// settle cuts the first frame of the queue and hands it on.
func (r *robust) settle(ctx context.Context) error {
	now := r.queue[0]
	if err := r.decide(ctx, now); err != nil {
		return err
	}
	now.held.Free()
	r.guide.free()
	r.queue[0], r.queue, r.guide = nil, r.queue[1:], nil
	r.regions.trim(len(r.queue))
	return r.emit(now.frame)
}

// gather returns the mean evidence of motion along the path of each pixel of the queue's first frame, back to the start
// of the scene and ahead by pathFrames, or to the end of the queue.
func (r *robust) gather() *gpu.Array {
	var s raw.Scope
	defer s.Free()
	keep, now := s.Keep, r.queue[0]
	sums := now.evidence
	if r.past != nil {
		sums = keep(sums.Add(now.back.carry(&s, r.past)))
	}
	replace(&r.past, sums)
	var future *gpu.Array
	for i := min(len(r.queue)-1, pathFrames); i > 0; i-- {
		later := r.queue[i].evidence
		if future != nil {
			later = keep(later.Add(future))
		}
		future = r.queue[i-1].ahead.carry(&s, later)
	}
	if future != nil {
		sums = keep(sums.Add(future))
	}
	return keep(sums.Index(2, 0)).Div(keep(keep(sums.Index(2, 1)).Add(doubt)))
}
