package saliency

import (
	"context"
	"errors"
	"fmt"
	"math"

	"github.com/gopherscope/gopherscope/gpu"
	"github.com/gopherscope/gopherscope/internal/plane"
)

// A guide is what the user knows of the first frame, at its full size.
type guide struct {
	object, ground *gpu.Array // masks of the pixels that are surely so
	exact          bool       // they cover the frame
	box            Box        // within the frame; zero if there is none
}

func (g *guide) free() {
	if g != nil {
		g.object.Free()
		g.ground.Free()
	}
}

// marks returns the pixels of a user's picture that are not 0, on the frame's device. An alpha channel counts only to hide.
func marks(s *plane.Scope, name string, a, frame *gpu.Array) (*gpu.Array, error) {
	keep := s.Keep
	h, w := size(frame)
	if a == nil {
		return keep(frame.Device().Zeros(gpu.Uint8, h, w)), nil
	}
	shape := a.Shape()
	if len(shape) < 2 || len(shape) > 3 || shape[0] != h || shape[1] != w || a.Len() == 0 {
		return nil, fmt.Errorf("saliency: %s has the shape %v, but the first frame has %d rows and %d columns", name, shape, h, w)
	}
	marked, channels := keep(keep(keep(a.To(frame.Device())).NotEqual(0)).Reshape(h, w, -1)), a.Len()/(h*w)
	if channels == 2 || channels == 4 {
		marked = keep(keep(marked.Slice(2, 0, channels-1)).And(keep(marked.Slice(2, channels-1, channels))))
	}
	if marked = keep(marked.Max(2)); item(marked.Max()) == 0 && name != "Background" {
		return nil, fmt.Errorf("saliency: %s marks no pixel", name)
	}
	return marked, nil
}

func newGuide(o Options, frame *gpu.Array) (*guide, error) {
	var s plane.Scope
	defer s.Free()
	keep := s.Keep
	if o.Mask != nil {
		mask, err := marks(&s, "Mask", o.Mask, frame)
		if err != nil {
			return nil, err
		}
		return &guide{object: plane.Share(mask), ground: mask.Not(), exact: true}, nil
	}
	object, err := marks(&s, "Object", o.Object, frame)
	if err != nil {
		return nil, err
	}
	ground, err := marks(&s, "Background", o.Background, frame)
	if err != nil {
		return nil, err
	}
	g := &guide{}
	if h, w := size(frame); o.Box != (Box{}) {
		clip := func(first, length, n int) (int, int) {
			return max(first, 0), int(max(min(float64(first)+float64(length), float64(n))-float64(max(first, 0)), 0))
		}
		g.box.X, g.box.Width = clip(o.Box.X, o.Box.Width, w)
		g.box.Y, g.box.Height = clip(o.Box.Y, o.Box.Height, h)
		if g.box.Width == 0 || g.box.Height == 0 {
			return nil, fmt.Errorf("saliency: the box %d,%d,%d,%d (x,y,width,height) lies outside the frame of %dx%d", o.Box.X, o.Box.Y, o.Box.Width, o.Box.Height, w, h)
		}
		ground = keep(ground.Or(keep(keep(g.depth(frame, h, w)).Equal(0))))
	}
	if both := item(object.Dot(ground)); both > 0 {
		return nil, fmt.Errorf("saliency: %.0f pixels of the strokes on the object lie outside the box, or under strokes on the background", both)
	}
	if item(ground.Min()) > 0 {
		return nil, errors.New("saliency: the strokes on the background cover the whole box")
	}
	g.object, g.ground = plane.Share(object), plane.Share(ground)
	return g, nil
}

// depth returns a map of h by w over the frame that is 0 outside the box, and rises inside it to 1 at its middle.
func (g *guide) depth(frame *gpu.Array, h, w int) *gpu.Array {
	var s plane.Scope
	defer s.Free()
	arch := func(first, length, full, n int) []float32 {
		low, high := first*n/full, ((first+length)*n+full-1)/full
		return tabulate(n, func(i int) float32 {
			if i < low || i >= high {
				return 0
			}
			return float32(math.Sin(math.Pi * (float64(i-low) + 0.5) / float64(high-low)))
		})
	}
	fullH, fullW := size(frame)
	d := frame.Device()
	return s.Keep(d.FromSlice(arch(g.box.Y, g.box.Height, fullH, h), h, 1)).Mul(s.Keep(d.FromSlice(arch(g.box.X, g.box.Width, fullW, w), 1, w)))
}

// obey returns the object that the guide describes. For a box or strokes it fits colours and cuts in turn, as GrabCut does.
func (c *decision) obey(ctx context.Context) (mask *gpu.Array, err error) {
	const rounds = 4
	keep := c.Keep
	h, w := size(c.now.small)
	both := keep(keep(gpu.Stack(2, c.guide.object, c.guide.ground, c.guide.ground)).Mul(255))
	both = keep(shrunk(keep(both.As(gpu.Uint8))))
	touched := keep(both.Index(2, 0))
	object := c.above(touched, 0)
	ones := keep(object.Device().Full(gpu.Float32, 1, h, w))
	if c.guide.exact {
		mask = c.above(touched, item(touched.Max())/2)
		replace(&c.colours.first, keep(count(c.bins, mask, ones)))
		return mask, nil
	}
	ground := keep(c.above(keep(both.Index(2, 1)), 0).Mul(keep(complement(object))))

	var place term
	if c.guide.box != (Box{}) {
		depth := keep(c.guide.depth(c.now.frame.Picture, h, w))
		ground = keep(ground.Mul(keep(depth.Less(0.5 * item(depth.Max())).Or(keep(keep(both.Index(2, 1)).Less(255)).Not()))))
		mask, place = c.above(depth, 0), term{keep(depth.Sqrt()), 0.5, boxWeight}
	} else {
		mask, place = object, term{keep(halo(object, 2)), 1, boxWeight / 2}
	}
	mask = keep(mask.Mul(keep(complement(ground))))
	evidence, clarity := c.shown(mask)
	weights := keep(blend(&c.Scope, evidence, clarity).Mul(place.value))
	for range rounds {
		replace(&c.colours.recent, keep(count(c.bins, mask, weights)))
		next, err := c.cut(ctx, object, ground, term{evidence, threshold, clarity * motionWeight}, place)
		if err != nil {
			return nil, err
		}
		if item(next.Max()) == 0 {
			break
		}
		mask, weights = next, ones
	}
	replace(&c.colours.first, keep(count(c.bins, mask, ones)))
	return mask, nil
}
