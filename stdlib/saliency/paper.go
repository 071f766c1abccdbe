package saliency

import (
	"context"

	"github.com/gopherscope/gopherscope/gpu"
	"github.com/gopherscope/gopherscope/stdlib/graphcut"
	"github.com/gopherscope/gopherscope/stdlib/internal/raw"
	"github.com/gopherscope/gopherscope/stdlib/ndimage"
)

// paper chains the paper's stages, frame by frame.
type paper struct {
	o    Options
	emit func(*Frame) error

	palette    *gpu.Array
	brightness *gpu.Array // of the last frame, on level 2
	mask       *gpu.Array // of the last frame; nil if that was empty
	gaze       *Gaze
	updates    int
}

func (p *paper) flush(context.Context) error { return nil }

func (p *paper) free() {
	raw.Free(p.palette, p.brightness, p.mask)
	p.gaze.free()
}

func (p *paper) push(ctx context.Context, f *Frame) (err error) {
	var s raw.Scope
	defer s.Free()
	keep, d := s.Keep, f.Picture.Device()
	h, w := size(f.Picture)
	if p.palette == nil {
		p.palette = d.FromSlice(binColours(), colourBins, 3)
	}
	guided := p.o.guided() && f.Index == 0
	if guided {
		if f.Mask, err = Cut(ctx, f.Picture, p.o); err != nil {
			return err
		}
		replace(&p.mask, f.Mask)
	}
	watch := f.stopwatch()

	weight := keep(centreWeight(d, cells(h), cells(w)))
	if p.o.guided() && p.mask != nil {
		near := keep(blur(s.KeepAll(ndimage.Pyramids(keep(p.mask.As(gpu.Float32)), mapLevel+1))[mapLevel], 0.02*diagonal(h, w)/cell))
		weight = keep(near.Div(max(raw.Item(near.Max()), 1e-9)))
	}
	level2 := keep(opponents(f.Picture))
	features := itti(level2, p.brightness, weight)
	s.KeepAll(features.arrays())
	replace(&p.brightness, keep(level2.Index(0, 0)))
	saliency := features.Saliency
	if p.o.CentreOnly {
		saliency = keep(weight.Div(raw.Item(weight.Max())))
	}
	gaze := Attend(p.gaze, saliency, h, w, p.o.Seed)
	p.gaze.free()
	p.gaze = gaze
	watch("attention")

	q := keep(d.Zeros(gpu.Float32, h, w))
	if raw.Item(saliency.Max()) > 0 {
		if q, err = Prior(ctx, gaze); err != nil {
			return err
		}
		keep(q)
	}
	before := p.mask
	if p.updates++; p.o.NoUpdate || before == nil {
		before, p.updates = nil, 0
	}
	prior := keep(Update(q, before, p.updates))
	watch("prior")
	f.note(map[string]*gpu.Array{
		"intensity": features.Intensity, "colour": features.Colour, "orientation": features.Orientation, "motion": features.Motion,
		"flow": features.Flow, "saliency": saliency, "chance": gaze.Chance, "particles": gaze.Particles, "prior": q, "updated prior": prior,
	})

	switch {
	case guided:
	case raw.Item(prior.Max()) == 0:
		f.Mask = d.Zeros(gpu.Uint8, h, w)
	default:
		if f.Mask, err = p.segment(ctx, f, prior, watch); err != nil {
			return err
		}
	}
	if f.Area = int(raw.Item(f.Mask.Sum())); f.Area > 0 {
		replace(&p.mask, f.Mask)
	} else {
		replace(&p.mask, nil)
	}
	return p.emit(f)
}

func (p *paper) segment(ctx context.Context, f *Frame, prior *gpu.Array, watch func(stage string)) (*gpu.Array, error) {
	var s raw.Scope
	defer s.Free()
	bins := s.Keep(binsOf(f.Picture))
	colours, err := fitColours(ctx, p.palette, bins, prior)
	if err != nil {
		return nil, err
	}
	evidence := s.Keep(colours.evidence(p.palette, bins))
	g := graphcut.Grid{Terminals: s.Keep(tLinks(evidence, prior))}
	watch("t-link")
	g.Links = s.KeepAll(nLinks(f.Picture))
	watch("n-link")
	f.note(map[string]*gpu.Array{"colour evidence": evidence, "t-links": g.Terminals, "n-links": g.Links[0]})
	defer watch("cut")
	return cut(ctx, g)
}
