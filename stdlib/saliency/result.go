package saliency

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/gopherscope/gopherscope/gpu"
	"github.com/gopherscope/gopherscope/stdlib/internal/format/picture"
	"github.com/gopherscope/gopherscope/stdlib/internal/raw"
	"github.com/gopherscope/gopherscope/stdlib/ndimage"
	"github.com/gopherscope/gopherscope/stdlib/video"
)

// A Result is what was found in a clip.
type Result struct {
	// Masks is uint8, frames by rows by columns: 1 on the object and 0 elsewhere. It is on the CPU, since a clip can be
	// long. WriteMasks leaves it nil, and gives Files.
	Masks *gpu.Array
	Files []string

	Areas     []int // the object's pixels in each frame; 0 says that nothing is there
	SceneCuts []int // the frames at which Robust began afresh
	Numbers   []int // each frame's place in the recording, which skips those that damage has spoilt

	damaged bool
}

// String returns a summary on one line.
func (r *Result) String() string {
	found := slices.DeleteFunc(slices.Clone(r.Areas), func(area int) bool { return area == 0 })
	text := fmt.Sprintf("an object in %d of %d frames", len(found), len(r.Areas))
	if len(found) > 0 {
		text += fmt.Sprintf(", of %d to %d pixels", slices.Min(found), slices.Max(found))
	}
	if len(r.SceneCuts) > 0 {
		text += fmt.Sprintf("; %d scenes", len(r.SceneCuts)+1)
	}
	return text
}

// collect runs a clip, and gives take each frame before it is freed.
func collect(ctx context.Context, clip *video.Clip, o Options, take func(*Result, *Frame) error) (*Result, error) {
	r := &Result{}
	err := Each(ctx, clip, o, func(f *Frame) error {
		defer f.Free()
		r.Numbers = append(r.Numbers, f.Number)
		if r.Areas = append(r.Areas, f.Area); f.SceneCut {
			r.SceneCuts = append(r.SceneCuts, f.Index)
		}
		return take(r, f)
	})
	if err != nil {
		return nil, err
	} else if len(r.Areas) == 0 {
		return nil, errors.New("saliency: the clip has no frames")
	}
	r.damaged = clip.Warnings() != nil
	return r, nil
}

// Segment returns the masks of a clip, computed on the default device. It keeps a byte for every pixel of every frame, so
// for a long video use [WriteMasks] or [Each].
func Segment(ctx context.Context, clip *video.Clip, o Options) (_ *Result, err error) {
	defer raw.Catch(&err)
	var masks raw.Scope
	defer masks.Free()
	r, err := collect(ctx, clip, o, func(_ *Result, f *Frame) error {
		masks.Keep(f.Mask.To(gpu.CPU()))
		return nil
	})
	if err == nil {
		r.Masks = gpu.Stack(0, masks.Scope...).Compute()
	}
	return r, err
}

// Overlaps returns the IoU of each mask of a result with the true one: the area that they share over the area that either
// covers, or 1 if both are empty. In a true mask, the object is what is more than half as bright as the brightest pixel.
func Overlaps(ctx context.Context, r *Result, truth *video.Clip) (overlaps []float64, err error) {
	defer raw.Catch(&err)
	if r == nil || r.Masks == nil && len(r.Files) != len(r.Areas) {
		return nil, errors.New("saliency: want a result from Segment or WriteMasks")
	}
	count := 0
	err = video.Each(ctx, truth, func(f video.Frame) error {
		var s raw.Scope
		defer s.Free()
		brightness := s.Keep(s.Keep(s.Keep(f.Data).Max(2)).To(gpu.CPU()))
		count++
		i, found := f.Index, f.Index < len(r.Areas)
		if r.damaged {
			i, found = slices.BinarySearch(r.Numbers, f.Number)
		}
		if !found {
			return nil
		}
		mask, err := r.mask(i)
		if err != nil {
			return err
		} else if !slices.Equal(s.Keep(mask).Shape(), brightness.Shape()) {
			return fmt.Errorf("saliency: true mask %d has the shape %v, and its frame %v", f.Index, brightness.Shape(), mask.Shape())
		}
		overlaps = append(overlaps, ndimage.IoU(mask, s.Keep(brightness.Greater(raw.Item(brightness.Max())/2))))
		return nil
	})
	if err != nil {
		return nil, err
	} else if len(overlaps) != len(r.Areas) || count != len(r.Areas) && !r.damaged {
		return nil, fmt.Errorf("saliency: there are %d true masks for %d frames", count, len(r.Areas))
	}
	return overlaps, nil
}

// mask returns that of one frame, on the CPU.
func (r *Result) mask(i int) (*gpu.Array, error) {
	if r.Masks != nil {
		return r.Masks.Index(0, i), nil
	}
	file, err := picture.Open(r.Files[i])
	if err != nil {
		return nil, err
	}
	defer file.Close()
	pixels, err := file.All()
	if err != nil {
		return nil, err
	}
	return pixels.ToDevice(gpu.CPU()), nil
}
