package show

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"image"
	"image/jpeg"
	"maps"
	"math"
	"slices"

	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"

	"github.com/gopherscope/gopherscope/internal/parallel"
	"github.com/gopherscope/gopherscope/stdlib/internal/raw"
	"github.com/gopherscope/gopherscope/stdlib/show/internal/paint"
	"github.com/gopherscope/gopherscope/stdlib/show/internal/viewer"
	"github.com/gopherscope/gopherscope/stdlib/video"
)

const (
	longestFrame  = 720 // pixels, with the default budget
	bytesPerFrame = 10_000
	mostFrames    = 1000
	previewFrames = 100
	stillFrames   = 3
)

// Video returns a viewer that plays frames and scrubs through them, with masks laid over them and scores along a timeline.
//
// frames is a *video.Clip, or data of frames by height by width, perhaps by 3 or 4 colours. masks is nil, or data of
// labels with the same first three axes, or a clip in which whatever is not black is label 1; if that clip was compressed
// with loss, as MP4 and JPEG are, only what is over half as bright as its frame's brightest. scores is nil or has
// a value for each frame; Options.YLabel names them. A clip is read once, in constant memory.
func Video(ctx context.Context, frames, masks, scores any, options ...Options) (_ *Figure, err error) {
	defer raw.Catch(&err)
	r := reel{Options: settle(options)}
	f, err := r.figure(ctx, frames, masks, scores)
	if err != nil {
		return nil, err
	}
	heeded := r.heeded(masks)
	if !isNil(scores) {
		heeded += "XLabel YLabel"
	}
	return f.heeding(options, "this video", heeded), nil
}

// heeded returns the options that bear on the reel's frames.
func (r *reel) heeded(masks any) string {
	fields := "Low High Log "
	if r.bar != nil {
		fields = scaleOptions
	}
	if !isNil(masks) {
		fields += labelOptions
	}
	return fields
}

// clipPreview shows the start of a clip, since showing a value must not take as long as decoding a film.
func clipPreview(clip *video.Clip) *Figure {
	r := reel{Options: settle([]Options{titled(clip)}), limit: previewFrames}
	f, err := r.figure(context.Background(), clip, nil, nil)
	if err != nil {
		f = blank(err.Error(), r.Options)
	}
	return captioned(f, clip)
}

func (r *reel) figure(ctx context.Context, frames, masks, scores any) (*Figure, error) {
	if err := r.read(ctx, frames); err != nil {
		return nil, err
	}
	if r.count == 0 {
		return blank("no frames", r.Options), nil
	}
	if !isNil(masks) {
		masks, free := alignedTo(frames, masks)
		defer free()
		if err := r.readMasks(ctx, masks); err != nil {
			return nil, err
		}
	}
	common := viewer.Settings{
		"count": r.count, "rate": 25, "opacity": r.Opacity, "outline": r.Outline,
		"scoreName": cmp.Or(r.YLabel, "score"), "frameName": cmp.Or(r.XLabel, "frame"),
	}
	if clip, ok := frames.(*video.Clip); ok && clip.Rate > 0 {
		common["rate"] = clip.Rate
	}
	drawing := r.strip()
	if !isNil(scores) {
		values, _ := numbers(scores)
		if r.scores = values; len(values) != r.count {
			return nil, fmt.Errorf("show: want a score for each of %d frames, have %d", r.count, len(values))
		}
		common["timeline"] = timeline(values, r.MaxBytes/100)
		p := newChart(lineKind, nil, values, Options{XLabel: cmp.Or(r.XLabel, "frame"), YLabel: cmp.Or(r.YLabel, "score")}).figure().chart.plot()
		drawing = paint.Grid(1, []paint.Drawing{drawing, func(width vg.Length) (vg.Point, func(draw.Canvas)) {
			return vg.Point{X: width, Y: 140}, p.Draw
		}})
	}
	var labels [][]int32
	for _, f := range r.frames {
		labels = append(labels, f.labels)
	}
	around := paint.Frame{Title: r.Title, Bar: r.bar, Legend: r.legend(labels...), Note: r.note}
	summary := fmt.Sprintf("video of %d frames of %d x %d", r.count, r.full.Y, r.full.X)
	return newFigure(summary, around.Around(drawing), pageWidth, r.Options).withViewer(packing{
		viewer.Video, around, 1, 1,
		func(fraction float64) (viewer.Settings, string) {
			s, reduction := r.settings(fraction)
			maps.Copy(s, common)
			return s, reduction
		},
	}), nil
}

// timeline returns at most so many scores, with nil for what is not finite. Of those that it joins it keeps the least and
// the greatest in turn, so that no dip or peak is smoothed away.
func timeline(values []float64, most int) []any {
	scores := make([]any, min(len(values), most))
	for i := range scores {
		part := values[i*len(values)/len(scores) : (i+1)*len(values)/len(scores)]
		if x := []float64{slices.Min(part), slices.Max(part)}[i%2]; paint.Finite(x) {
			scores[i] = x
		}
	}
	return scores
}

// strip returns a few frames side by side, for the still picture.
func (r *reel) strip() paint.Drawing {
	var panels []paint.Panel
	n := min(stillFrames, len(r.frames))
	for i := range n {
		f := r.frames[i*(len(r.frames)-1)/max(1, n-1)]
		picture, s := image.NewRGBA(f.picture.Rect), slice{size: f.picture.Rect.Size(), labels: f.labels}
		copy(picture.Pix, f.picture.Pix)
		s.fillLabels(picture, r.Options)
		panels = append(panels, paint.Panel{
			Title: fmt.Sprint("frame ", f.index), Picture: picture, Outlines: s.outlines(r.Options), Width: float64(r.full.X), Height: float64(r.full.Y),
		})
	}
	return paint.Row(tallestSlice, panels...)
}

// settings returns a fraction of the reel for the viewer. Half the loss falls on the pixels, and half on the frames.
func (r *reel) settings(fraction float64) (s viewer.Settings, reduction string) {
	from := r.frames[0].picture.Rect.Size()
	size, n := shrunk(from, math.Pow(fraction, 0.25)), max(1, int(math.Sqrt(fraction)*float64(len(r.frames))))
	pictures, indices := make([][]byte, n), make([]int, n)
	var masks []int32
	if r.frames[0].labels != nil {
		masks = make([]int32, n*size.X*size.Y)
	}
	parallel.For(n, 1, func(i, _ int) {
		f := r.frames[i*(len(r.frames)-1)/max(1, n-1)]
		var encoded bytes.Buffer
		_ = jpeg.Encode(&encoded, resized(f.picture, size), nil) // a Buffer takes everything
		pictures[i], indices[i] = encoded.Bytes(), f.index
		for k := 0; masks != nil && k < size.X*size.Y; k++ {
			x, y := (2*(k%size.X)+1)*from.X/(2*size.X), (2*(k/size.X)+1)*from.Y/(2*size.Y)
			masks[i*size.X*size.Y+k] = f.labels[y*from.X+x]
		}
	})
	s = viewer.Settings{"frames": pictures, "index": indices, "width": size.X, "height": size.Y}
	if masks != nil {
		s["masks"] = viewer.Pack(masks, size.X)
	}
	if r.scores != nil {
		own := make([]float64, n)
		for i, index := range indices {
			own[i] = r.scores[index]
		}
		s["scores"] = timeline(own, n)
	}
	if n < r.count || size != r.full {
		reduction = fmt.Sprintf("%d of %d frames at %d × %d pixels", n, r.count, size.Y, size.X)
	}
	return s, reduction
}
