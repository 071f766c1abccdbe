package show

import (
	"cmp"
	"context"
	"fmt"
	"image"
	"math"
	"path/filepath"
	"slices"
	"strings"

	xdraw "golang.org/x/image/draw"

	"github.com/gopherscope/gopherscope/gpu"
	"github.com/gopherscope/gopherscope/stdlib/internal/format/movie"
	"github.com/gopherscope/gopherscope/stdlib/internal/raw"
	"github.com/gopherscope/gopherscope/stdlib/show/internal/paint"
	"github.com/gopherscope/gopherscope/stdlib/video"
)

// A reel is evenly spaced frames of a video, made small.
type reel struct {
	Options
	limit int // the most frames to read; 0 for all

	frames []frame
	count  int         // of all frames read
	full   image.Point // the size of the first
	scale  *paint.Scale
	bar    *paint.Scale
	note   string
	scores []float64
}

type frame struct {
	index   int
	picture *image.RGBA
	labels  []int32 // of the picture's size; nil if there are no masks
}

// eachFrame calls visit with each frame of a clip, or each part of data along its first axis.
func eachFrame(ctx context.Context, source any, visit func(index int, frame *gpu.Array) error) error {
	if clip, ok := source.(*video.Clip); ok {
		return video.Each(ctx, clip, func(f video.Frame) error {
			defer f.Data.Free()
			return visit(f.Index, f.Data)
		})
	}
	a := realArray(source)
	defer a.Free()
	shape := a.Shape()
	if len(shape) != 3 && (len(shape) != 4 || shape[3] != 3 && shape[3] != 4) {
		return fmt.Errorf("show: want frames by height by width, perhaps by 3 or 4 colours; have the shape %v", shape)
	}
	for i := 0; i < shape[0] && a.Len() > 0; i++ {
		part := a.Index(0, i)
		err := cmp.Or(ctx.Err(), visit(i, part))
		if part.Free(); err != nil {
			return err
		}
	}
	return nil
}

// pixelsOf returns a frame's values at so many pixels each way.
func pixelsOf(a *gpu.Array, size image.Point) slice {
	shape := append(a.Shape(), 1)
	b := block{data: a.Reshape(1, shape[0], shape[1], shape[2]), axes: [3]axis{{n: 1}, {source: 1, n: shape[0]}, {source: 2, n: shape[1]}}}
	defer b.free()
	return slice{size: size, channels: shape[2], values: b.sample(lattice{{0}, b.axes[1].spread(size.Y), b.axes[2].spread(size.X)})}
}

func sizeOf(a *gpu.Array) image.Point { return image.Pt(a.Shape()[1], a.Shape()[0]) }

// shrunk returns size times factor, if that is less than 1.
func shrunk(size image.Point, factor float64) image.Point {
	scale := func(n int) int { return max(1, int(math.Round(min(factor, 1)*float64(n)))) }
	return image.Pt(scale(size.X), scale(size.Y))
}

func resized(picture *image.RGBA, size image.Point) *image.RGBA {
	if picture.Rect.Size() == size {
		return picture
	}
	smaller := image.NewRGBA(image.Rectangle{Max: size})
	xdraw.BiLinear.Scale(smaller, smaller.Rect, picture, picture.Rect, xdraw.Src, nil)
	return smaller
}

// setScale fits one window to all frames, so that brightness means the same in each.
func (r *reel) setScale(frames any) {
	if _, isClip := frames.(*video.Clip); isClip {
		r.scale, _ = r.pictureScale(nil, 3, gpu.Uint8)
		return
	}
	a := realArray(frames)
	defer a.Free()
	channels := 1
	if len(a.Shape()) == 4 {
		channels = a.Shape()[3]
	}
	a.set(a.Reshape(a.Len()))
	a.set(a.SliceStep(0, 0, a.Len(), a.Len()/trialVoxels*2+1))
	r.scale, r.bar = r.pictureScale(a.Float64s(), channels, a.DType())
}

// read keeps every stride'th frame, and doubles the stride whenever it has too many.
func (r *reel) read(ctx context.Context, frames any) error {
	r.setScale(frames)
	stride, most := 1, min(r.MaxBytes/bytesPerFrame, mostFrames)
	return eachFrame(ctx, frames, func(index int, a *gpu.Array) error {
		if index == r.limit && r.limit > 0 {
			r.note = fmt.Sprintf("These are the first %d frames; show.Video shows all.", r.limit)
			return video.ErrStop
		}
		if r.count++; index == 0 {
			r.full = sizeOf(a)
		}
		if index%stride == 0 && len(r.frames) >= most {
			stride *= 2
			r.frames = slices.DeleteFunc(r.frames, func(f frame) bool { return f.index%stride != 0 })
		}
		if index%stride == 0 {
			factor := longestFrame * math.Sqrt(float64(r.MaxBytes)/defaultBytes) / float64(max(r.full.X, r.full.Y))
			picture := pixelsOf(a, shrunk(sizeOf(a), 1.5*factor)).picture(r.scale)
			r.frames = append(r.frames, frame{index: index, picture: resized(picture, shrunk(r.full, factor))})
		}
		return nil
	})
}

func (r *reel) readMasks(ctx context.Context, masks any) error {
	next, count, lossy := 0, 0, isLossy(masks)
	err := eachFrame(ctx, masks, func(index int, a *gpu.Array) error {
		if count++; sizeOf(a) != r.full {
			return fmt.Errorf("show: want masks of %d x %d pixels, have %d x %d", r.full.Y, r.full.X, sizeOf(a).Y, sizeOf(a).X)
		}
		if next == len(r.frames) || r.frames[next].index != index {
			return nil
		}
		r.frames[next].labels, next = maskOf(a, r.frames[next].picture.Rect.Size(), lossy), next+1
		return nil
	})
	if err == nil && count != r.count {
		return fmt.Errorf("show: want a mask for each of %d frames, have %d", r.count, count)
	}
	return err
}

// isLossy reports whether masks are a clip whose black may not be quite black.
func isLossy(masks any) bool {
	clip, ok := masks.(*video.Clip)
	if !ok {
		return false
	}
	played, err := movie.ClipOf(clip)
	if err != nil {
		return false // playing it will fail
	}
	isJPEG := func(path string) bool {
		return slices.Contains([]string{".jpg", ".jpeg"}, strings.ToLower(filepath.Ext(path)))
	}
	return strings.HasSuffix(played.Format, " video") || played.Format == "Y4M" || clip.Live || slices.ContainsFunc(played.Files, isJPEG)
}

// maskOf returns the labels of one frame of masks, at so many pixels each way.
func maskOf(a *gpu.Array, size image.Point, lossy bool) []int32 {
	s := pixelsOf(a, size)
	if s.channels == 1 {
		return asLabels(s.values)
	}
	dark := 0.0
	if lossy {
		const noise = 16 // of 255: a frame with nothing brighter is empty
		dark = max(noise, raw.Item(a.Max())/2)
	}
	labels := make([]int32, size.X*size.Y)
	for i := range labels {
		if slices.Max(s.values[i*s.channels:][:3]) > dark {
			labels[i] = 1
		}
	}
	return labels
}
