package show

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"image"
	"iter"
	"strings"

	"github.com/gopherscope/gopherscope/gpu"
	"github.com/gopherscope/gopherscope/stdlib/internal/raw"
	"github.com/gopherscope/gopherscope/stdlib/video"
)

// SaveVideo replaces the .mp4 file at path with frames that have masks laid over them, in one step and in constant memory.
//
// The frames, the masks and their colours are as in [Video], but every frame is written, at its full size and at the clip's rate,
// or else at 25 a second. It needs ffmpeg.
func SaveVideo(ctx context.Context, path string, frames, masks any, options ...Options) (err error) {
	defer raw.Catch(&err)
	r, rate := reel{Options: settle(options)}, 0.0
	if isNil(frames) {
		return errors.New("show: want frames, have nil")
	} else if clip, ok := frames.(*video.Clip); ok {
		rate = clip.Rate
	}
	r.setScale(frames)
	unheeded(options, "a saved video", strings.NewReplacer("Names", "", "Unit", "").Replace(r.heeded(masks)))
	w, err := video.Create(ctx, path, rate)
	if err != nil {
		return err
	}
	defer w.Close()
	var next func() (*gpu.Array, error, bool)
	if !isNil(masks) {
		aligned, free := alignedTo(frames, masks)
		defer free()
		var stop func()
		next, stop = iter.Pull2(framesOf(ctx, aligned))
		defer stop()
	}
	lossy := isLossy(masks)
	err = eachFrame(ctx, frames, func(index int, a *gpu.Array) error {
		s := pixelsOf(a, sizeOf(a))
		if next != nil {
			mask, err, ok := next()
			switch {
			case err != nil:
				return err
			case !ok:
				return fmt.Errorf("show: want a mask for each frame, have only %d", index)
			case sizeOf(mask) != s.size:
				return fmt.Errorf("show: want masks of %d x %d pixels, have %d x %d", s.size.Y, s.size.X, sizeOf(mask).Y, sizeOf(mask).X)
			}
			s.labels = maskOf(mask, s.size, lossy)
		}
		r.count++
		return appendPicture(w, r.overlaid(s))
	})
	if err != nil {
		return err
	}
	if next != nil {
		if _, err, more := next(); more {
			return cmp.Or(err, fmt.Errorf("show: want a mask for each of %d frames, have more", r.count))
		}
	}
	return w.Commit()
}

// framesOf is eachFrame as a sequence, whose last may be an error.
func framesOf(ctx context.Context, source any) iter.Seq2[*gpu.Array, error] {
	return func(yield func(*gpu.Array, error) bool) {
		stopped := false
		err := eachFrame(ctx, source, func(_ int, a *gpu.Array) error {
			if stopped = !yield(a, nil); stopped {
				return video.ErrStop
			}
			return nil
		})
		if err != nil && !stopped {
			yield(nil, err)
		}
	}
}

func (r *reel) overlaid(s slice) *image.RGBA {
	const rowsPerDot = 360 // of an outline's width
	picture := s.picture(r.scale)
	if s.fillLabels(picture, r.Options); r.Outline && s.labels != nil {
		s.outlines(r.Options).Draw(picture, 2+s.size.Y/rowsPerDot) // the colours of H.264 have half the pixels
	}
	return picture
}

func appendPicture(w *video.Writer, picture *image.RGBA) error {
	frame := raw.Wrap(picture.Pix, picture.Rect.Dy(), picture.Rect.Dx(), 4)
	defer frame.Free()
	return w.Append(frame)
}
