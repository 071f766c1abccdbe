package saliency

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/gopherscope/gopherscope/gpu"
	"github.com/gopherscope/gopherscope/internal/progress"
	"github.com/gopherscope/gopherscope/stdlib/internal/raw"
	"github.com/gopherscope/gopherscope/stdlib/video"
)

// A Frame is a picture of a clip with its mask. The arrays are on the default device.
type Frame struct {
	Index   int    // from 0
	Number  int    // its place in the recording, as in video.Frame
	Name    string // of the picture's file, or empty for a frame of a video
	Picture *gpu.Array
	Mask    *gpu.Array // uint8: 1 on the object, and 0 elsewhere
	Area    int        // the pixels of the object; 0 says that nothing is there

	SceneCut bool // Robust found that a new scene starts here, and began afresh

	// With Options.Inspect, the intermediate maps and the milliseconds of each stage, by name. docs/saliency.md lists them.
	Maps  map[string]*gpu.Array
	Times map[string]float64
}

// note keeps some maps, if the frame is being inspected.
func (f *Frame) note(maps map[string]*gpu.Array) {
	for name, a := range maps {
		if f.Maps != nil && a != nil {
			f.Maps[name].Free()
			f.Maps[name] = raw.Share(a)
		}
	}
}

// stopwatch returns a function that charges the time since its last call to a stage, if the frame is being inspected.
func (f *Frame) stopwatch() func(stage string) {
	if f.Times == nil {
		return func(string) {}
	}
	d := f.Picture.Device()
	d.Wait()
	last := time.Now()
	return func(stage string) {
		d.Wait()
		f.Times[stage] += time.Since(last).Seconds() * 1e3
		last = time.Now()
	}
}

// Free gives back the memory of the frame's arrays at once, as [gpu.Array.Free] does.
func (f *Frame) Free() {
	f.Picture.Free()
	f.Mask.Free()
	for _, a := range f.Maps {
		a.Free()
	}
}

// A pipeline takes frames in order and hands them on in order, with their masks, perhaps some frames later.
type pipeline interface {
	push(ctx context.Context, f *Frame) error
	flush(ctx context.Context) error
	free()
}

func newPipeline(o Options, emit func(*Frame) error) pipeline {
	if o.Preset == Paper {
		return &paper{o: o, emit: emit}
	}
	return newRobust(o, emit)
}

// quiet keeps the steps of a stage out of the progress of a clip.
func quiet(ctx context.Context) context.Context { return progress.With(ctx, nil) }

// Each calls visit with every frame of a clip and its mask, in order, and returns its first error, unless that is
// video.ErrStop. visit may keep the frames; if it does not, memory stays flat.
//
// All frames have one size. If one differs, or the clip is cut off, the frames before get their masks and then there is an error.
func Each(ctx context.Context, clip *video.Clip, o Options, visit func(*Frame) error) (err error) {
	defer raw.Catch(&err)
	if err := o.check(); err != nil {
		return err
	}
	if clip == nil {
		return errors.New("saliency: the clip is nil")
	}
	task := progress.Start(ctx, "salient object", "frames", clip.Len)
	defer task.Finish()
	p := newPipeline(o, func(f *Frame) error {
		task.Set(f.Index + 1)
		return visit(f)
	})
	defer p.free()
	var height, width int
	var failure error // of the pipeline, and not of the clip
	err = video.Each(ctx, clip, func(v video.Frame) error {
		var s raw.Scope
		defer s.Free()
		h, w := size(checkFrame(&s, s.Keep(v.Data)))
		if v.Index == 0 {
			height, width = h, w
		} else if h != height || w != width {
			name := fmt.Sprint(v.Index)
			if v.Name != "" {
				name += " (" + v.Name + ")"
			}
			return fmt.Errorf("saliency: frame %s is %dx%d, but those before it are %dx%d; all frames want one size", name, w, h, width, height)
		}
		f := &Frame{Index: v.Index, Number: v.Number, Name: v.Name, Picture: raw.Share(v.Data)}
		if o.Inspect {
			f.Maps, f.Times = map[string]*gpu.Array{}, map[string]float64{}
		}
		if failure = gpu.Try(func() { err = p.push(ctx, f) }); failure == nil {
			failure = err
		}
		return failure
	})
	if failure != nil || ctx.Err() != nil {
		return err
	}
	if last := p.flush(ctx); last != nil {
		if errors.Is(last, video.ErrStop) {
			return nil
		}
		return last
	}
	return err
}

// Cut returns the mask of one picture, as uint8 on its device. The picture is uint8 or uint16, of shape (rows, columns) or
// (rows, columns, 3). Guidance works as on the first frame of a clip. Without it, Robust takes what stands out most in
// colour from the picture's edge.
func Cut(ctx context.Context, picture *gpu.Array, o Options) (mask *gpu.Array, err error) {
	defer raw.Catch(&err)
	if err := o.check(); err != nil {
		return nil, err
	}
	var s raw.Scope
	defer s.Free()
	if o.guided() {
		o.Preset = Robust
	}
	p := newPipeline(o, func(f *Frame) error {
		mask = f.Mask
		return nil
	})
	defer p.free()
	if err := p.push(ctx, &Frame{Picture: checkFrame(&s, picture)}); err != nil {
		return nil, err
	}
	if err := p.flush(ctx); err != nil {
		return nil, err
	}
	return mask, nil
}
