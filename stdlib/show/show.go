// Package show makes pictures of data. A figure shows itself when it is a cell's last expression.
package show

import (
	"bytes"
	"fmt"
	"image"
	"image/png"
	"math"
	"slices"

	"github.com/gopherscope/gopherscope/internal/raw"
	"github.com/gopherscope/gopherscope/stdlib/volume"
)

// Options say how a figure looks. The zero Options give good defaults.
type Options struct {
	Title string

	// Low and High are the values that show as black and as white.
	// If both are 0, they are the 0.5 and 99.5 percentiles of the slices shown.
	Low, High float64

	// Opacity is that of the labels' colours, from 0 to 1. The default is 0.45.
	Opacity float64

	// Names gives the legend's name of each label, from label 0.
	Names []string

	// At is the voxel that the slices pass through, as one index for each axis in space, slowest first.
	// By default it is the centre, or the thickest part of the labels if they are small.
	At []int
}

// A Figure is a finished picture.
type Figure struct {
	picture *image.RGBA
	summary string
}

// String says in one line what the figure shows.
func (f *Figure) String() string { return f.summary }

// SimpleRender returns the figure as PNG and its summary as text, which is how a notebook shows it.
func (f *Figure) SimpleRender() map[string]any {
	var encoded bytes.Buffer
	_ = png.Encode(&encoded, f.picture) // it fails only for an empty picture or a failing writer
	return map[string]any{"image/png": encoded.Bytes(), "text/plain": f.summary}
}

// Overlay returns a figure of a volume's slices in three planes, plain and with labels laid over them in colour.
//
// Slices have their true aspect and lie as radiologists expect, with the patient's left on the right and the head up,
// and are marked so if the file gave an orientation. They follow the array's axes, so an oblique scan is not resampled.
// Label 0 is left clear. A picture gives one plane, and a series of volumes shows its first. labels may be nil.
// At most one Options may follow. Overlay panics if labels has another shape in space than v.
func Overlay(v, labels *volume.Volume, options ...Options) *Figure {
	if len(options) > 1 {
		raw.Failf("show: want at most one Options, have %d", len(options))
	}
	o := append(options, Options{})[0]
	if !(o.Opacity >= 0 && o.Opacity <= 1) || !(o.Low < o.High || o.Low == 0 && o.High == 0) || math.IsInf(o.High-o.Low, 0) {
		raw.Failf("show: want an Opacity from 0 to 1 and Low below High, have %v, %v and %v", o.Opacity, o.Low, o.High)
	}
	if o.Opacity == 0 {
		o.Opacity = 0.45
	}
	views := cut(v, labels, o.At)
	if o.Low == o.High {
		o.Low, o.High = window(views)
	}
	summary := fmt.Sprintf("slices of %v %v, from %.4g to %.4g", v.Data.DType(), v.Data.Shape(), o.Low, o.High)
	return &Figure{compose(views, o), summary}
}

// window returns the values that show as black and white.
func window(views []view) (low, high float64) {
	var values []float64
	for _, v := range views {
		for i := 0; i < len(v.values); i += 1 + len(v.values)>>18 {
			if x := v.values[i]; !math.IsNaN(x) && !math.IsInf(x, 0) {
				values = append(values, x)
			}
		}
	}
	if values == nil {
		return 0, 1
	}
	slices.Sort(values)
	for _, tail := range []int{len(values) / 200, 0} {
		if low, high = values[tail], values[len(values)-1-tail]; low < high {
			return low, high
		}
	}
	margin := max(1, math.Abs(low)/2)
	return low - margin, low + margin
}
