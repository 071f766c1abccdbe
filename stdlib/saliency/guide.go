package saliency

import (
	"context"
	"errors"
	"fmt"
	"math"

	"gonum.org/v1/gonum/stat"

	"github.com/gopherscope/gopherscope/gpu"
	"github.com/gopherscope/gopherscope/internal/numeric"
	"github.com/gopherscope/gopherscope/stdlib/internal/raw"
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
func marks(s *raw.Scope, name string, a, frame *gpu.Array) (*gpu.Array, error) {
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
	if marked = keep(marked.Max(2)); raw.Item(marked.Max()) == 0 && name != "Background" {
		return nil, fmt.Errorf("saliency: %s marks no pixel", name)
	}
	return marked, nil
}

func newGuide(o Options, frame *gpu.Array) (*guide, error) {
	var s raw.Scope
	defer s.Free()
	keep := s.Keep
	if o.Mask != nil {
		mask, err := marks(&s, "Mask", o.Mask, frame)
		if err != nil {
			return nil, err
		}
		return &guide{object: raw.Share(mask), ground: mask.Not(), exact: true}, nil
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
	if both := raw.Item(object.Dot(ground)); both > 0 {
		return nil, fmt.Errorf("saliency: %.0f pixels of the strokes on the object lie outside the box, or under strokes on the background", both)
	}
	if raw.Item(ground.Min()) > 0 {
		return nil, errors.New("saliency: the strokes on the background cover the whole box")
	}
	g.object, g.ground = raw.Share(object), raw.Share(ground)
	return g, nil
}

// depth returns a map of h by w over the frame that is 0 outside the box, and rises inside it to 1 at its middle.
func (g *guide) depth(frame *gpu.Array, h, w int) *gpu.Array {
	var s raw.Scope
	defer s.Free()
	arch := func(first, length, full, n int) []float32 {
		low, high := first*n/full, ((first+length)*n+full-1)/full
		return numeric.Tabulate(n, func(i int) float32 {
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

// spread returns the root mean square distance of a mask's pixels from their centre.
func spread(mask *gpu.Array) float64 {
	variance := 0.0
	for axis := range 2 {
		sums := mask.Sum(axis)
		weights := sums.Float64s()
		sums.Free()
		variance += stat.PopVariance(numeric.Tabulate(len(weights), func(i int) float64 { return float64(i) }), weights)
	}
	return math.Sqrt(max(variance, 0))
}

// fromBox returns the first guess at the object in the guide's box, and what speaks for each pixel besides colour and motion.
func (c *decision) fromBox(ground *gpu.Array) (guess *gpu.Array, terms []term) {
	keep := c.Keep
	h, w := size(ground)
	depth := keep(keep(keep(c.guide.depth(c.now.frame.Picture, h, w)).Sqrt()).Mul(keep(complement(ground))))
	enclosed := keep(contrast(c.now.small, keep(keep(inner(ground.Device(), h, w)).Mul(keep(complement(ground))))))
	return c.above(depth, 0), []term{{depth, 0.5, placeWeight}, {c.scaled(enclosed, max(level(enclosed, depth), faintest)), threshold, enclosedWeight}}
}

// fromStrokes is fromBox for strokes alone. The object is taken to be about as wide as they are long, and a pixel to
// belong to the side that it is parted from by the lower barrier of colour.
func (c *decision) fromStrokes(object, ground *gpu.Array) (guess *gpu.Array, terms []term) {
	keep := c.Keep
	h, w := size(object)
	near := keep(blur(object, 2+strokeReach*spread(object)))
	near = keep(c.scaled(near, meanOver(near, object)).Sqrt())
	toGround := keep(contrast(c.now.small, keep(keep(inner(object.Device(), h, w)).Mul(keep(complement(ground))))))
	toObject := keep(contrast(c.now.small, keep(complement(object))))
	side := keep(keep(toGround.Add(1)).Div(keep(keep(toGround.Add(toObject)).Add(2))))
	return c.above(near, 0.5), []term{{near, 0.5, placeWeight}, {side, 0.5, 2 * enclosedWeight}}
}

// obey returns the object that the guide describes. For a box or strokes it fits colours and cuts in turn, as GrabCut does.
func (c *decision) obey(ctx context.Context) (*gpu.Array, error) {
	const rounds = 4
	keep := c.Keep
	// A working pixel is surely object if a stroke touches it, and surely ground only if all of it is.
	open := keep(c.guide.ground.Not())
	shares := keep(shrunk(keep(keep(keep(gpu.Stack(2, c.guide.object, open, open)).Mul(255)).As(gpu.Uint8))))
	touched := keep(shares.Index(2, 0))
	object, ground := c.above(touched, 0), keep(complement(c.above(keep(shares.Index(2, 1)), 0)))
	ones := keep(object.Device().Full(gpu.Float32, 1, object.Shape()...))
	var mask *gpu.Array
	var terms []term
	switch {
	case c.guide.exact:
		mask = c.above(touched, raw.Item(touched.Max())/2)
		replace(&c.colours.first, keep(count(c.bins, mask, ones)))
		replace(&c.colours.recent, c.colours.first)
		return mask, nil
	case c.guide.box != Box{}:
		mask, terms = c.fromBox(ground)
	case raw.Item(object.Max()) == 0:
		return nil, errors.New("saliency: the strokes on the object are too thin for so large a frame")
	default:
		mask, terms = c.fromStrokes(object, ground)
	}
	evidence, clarity := c.shown(mask)
	weights := keep(keep(blend(&c.Scope, evidence, clarity).Mul(terms[0].value)).Mul(keep(terms[1].value.Add(0.01))))
	terms[1].weight *= 1 - clarity/2
	terms = append(terms, term{evidence, threshold, clarity * motionWeight})
	for range rounds {
		replace(&c.colours.recent, keep(count(c.bins, mask, weights)))
		next, err := c.cut(ctx, object, ground, terms...)
		if err != nil {
			return nil, err
		}
		if raw.Item(next.Max()) == 0 {
			break
		}
		if mask, weights = next, ones; c.guide.box == (Box{}) {
			mask = c.partsAbove(mask, object, 0)
		}
	}
	replace(&c.colours.first, keep(count(c.bins, mask, ones)))
	return mask, nil
}
