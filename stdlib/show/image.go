package show

import (
	"cmp"
	"fmt"
	"image"
	"maps"
	"slices"
	"strings"

	"gonum.org/v1/plot/vg"

	"github.com/gopherscope/gopherscope/gpu"
	"github.com/gopherscope/gopherscope/stdlib/internal/raw"
	"github.com/gopherscope/gopherscope/stdlib/show/internal/paint"
	"github.com/gopherscope/gopherscope/stdlib/show/internal/viewer"
)

const (
	longestSide  = 2048 // the most voxels of a slice that are drawn each way
	pictureWidth = 640
	tallestImage = 440
)

// Image returns a picture of two-dimensional data, or a viewer of three planes through a volume, with a colour bar.
// With Options.Plane it returns a picture of one slice.
//
// Pixels have their true aspect. Slices lie as radiologists expect, with the patient's left on the right and the head
// up, and are marked so if the file gave an orientation. They follow the array's axes, so an oblique scan is not
// resampled. An array whose last axis has 3 or 4 elements, after a longer one, is a colour picture: from 0 to 255
// for uint8, else from 0 to 1 if its values fit that. A series has a viewer with a slider for time or channel.
func Image(data any, options ...Options) *Figure { return Overlay(data, nil, options...) }

// Overlay is [Image] with labels or a mask laid over the data in colour, and a legend. Label 0 is left clear.
// If both are volumes, the labels are brought onto the data's grid, as by a volume's AlignTo. It panics if that fails,
// or if labels has another shape in space than data. Over a series, the labels may be one volume or a series as long.
func Overlay(data, labels any, options ...Options) *Figure {
	return layered(data, labels, nil, settle(options), options)
}

// A view is what a picture or a viewer of planes shows, and how.
type view struct {
	Options
	stack   *stack
	outline block   // of the first frame shown, without its data
	planes  []plane // one or three
	at      [3]int  // as indices of the data
	frame   paint.Frame

	scale, tintScale *paint.Scale
	span             paint.Scale // of the viewer's levels, which is wider than the window that the reader may change
	presets          []viewer.Settings
	labelVoxels      map[int32][3]int // as in a census
}

// layered returns the figure of data with labels or tints over them. Either or both may be nil.
func layered(data, labels, tints any, o Options, given []Options) *Figure {
	forControls := drafting.Load() > 0
	v := &view{Options: o, stack: newStack(data, labels, tints, forControls)}
	y := v.stack.at(o.Frame)
	if y.block == nil {
		return blank("no values", o)
	}
	defer y.free()
	y.checkFrame(o.Frame)
	v.outline, v.planes = *y.block, planes
	v.outline.data = nil
	flat := slices.IndexFunc(planes, func(p plane) bool { return y.axes[p.through].n == 1 })
	heeded := "Frame ScaleBar "
	if flat >= 0 && (o.Plane == 0 || y.rank < 3 || int(o.Plane)-1 == flat) {
		if v.planes = planes[flat:][:1]; y.rank == 3 && o.Plane != 0 {
			heeded += "Plane "
		}
	} else if v.at, heeded = y.chosen(o.At, o.Plane, y.labels), heeded+"At Plane "; o.Plane != 0 {
		v.planes = planes[o.Plane-1:][:1]
	}
	isViewer := len(v.planes) > 1 || len(y.series) > 0 && o.Plane == 0 && o.Frame == nil && !o.ruled()
	if len(v.planes) > 1 && raw.Options(given).MaxBytes == 0 {
		v.MaxBytes = planesBytes
	}

	var f *Figure
	if isViewer {
		f = v.overview(y)
	} else {
		f, heeded = v.picture(y), heeded+"Axes XLabel YLabel "
	}
	f.heeding(given, v.what(), heeded+v.heeded())
	finish := func() {
		p, done := v.packing(f.maxBytes, viewer.Settings{"id": serve(v)})
		defer done()
		f.setViewer(p)
		if !forControls {
			loosen(mostHeld, true)
		}
	}
	switch {
	case forControls && isViewer:
		f.view, f.finished = v, finish
	case forControls:
		f.view = v
	case isViewer:
		f.once.Do(finish)
	}
	return f
}

// what names the kind of figure, by what bears on its options.
func (v *view) what() string {
	text := "a picture"
	switch {
	case len(v.planes) > 1:
		text = "a view of three planes"
	case v.outline.channels > 1:
		text = "a colour picture"
	}
	if v.stack.labels == nil && v.stack.tints == nil {
		text += " with no labels"
	}
	return text
}

// heeded returns the options that bear on the view's colours.
func (v *view) heeded() string {
	fields := scaleOptions
	if v.frame.Bar == nil {
		fields = "Low High Log "
	}
	if v.stack.labels != nil {
		return fields + labelOptions
	} else if v.stack.tints != nil {
		return fields + "Opacity Under"
	}
	return fields
}

// setScales fits the windows to samples of the values and of the tints.
func (v *view) setScales(y layers, values, tints []float64) {
	if y.tints == nil {
		v.scale, v.frame.Bar = v.pictureScale(values, y.channels, y.data.DType())
	} else {
		v.scale, _ = Options{Low: v.Under[0], High: v.Under[1]}.pictureScale(values, y.channels, y.data.DType())
		v.tintScale = v.Options.scale(tints, Viridis, 0)
		v.frame.Bar = v.tintScale
	}
	if v.span = *v.scale; v.windowed() || v.Under != [2]float64{} { // a window that was fitted spans the values already
		low, high := paint.Range(values, v.scale.Log, outlierTail)
		v.span.Low, v.span.High = min(low, v.scale.Low), max(high, v.scale.High)
	}
	v.presets = presets(values, v.scale)
}

// overview returns the still picture of a viewer, whose windows and legend come from all its voxels and frames.
func (v *view) overview(y layers) *Figure {
	var (
		cuts          []slice
		values, tints []float64
		present       = map[int32]bool{}
	)
	for _, p := range v.planes {
		s := y.cut(p, v.at[y.axes[p.through].source])
		cuts, values = append(cuts, s), append(values, s.values...)
	}
	trial := y.lattice(trialVoxels/float64(y.voxels()*y.frames()), longestSide)
	for number := range y.frames() {
		other := v.stack.at(y.frameAt(number))
		values = append(append(values, other.sample(trial)...), other.extremes(v.Log && y.tints == nil)...)
		if other.tints != nil {
			tints = append(tints, other.tints.extremes(v.Log)...)
		}
		isShown := slices.Equal(other.frame, y.frame)
		if other.labels != nil && (isShown || len(other.labels.series) > 0) {
			voxels := other.labels.census("labels").voxels
			for label := range voxels {
				present[label] = true
			}
			if isShown {
				v.labelVoxels = voxels
			}
		}
		other.free()
	}
	v.frame = paint.Frame{Title: v.Title, Legend: v.legend(slices.Collect(maps.Keys(present))), Note: y.stillNote()}
	v.setScales(y, values, tints)
	if len(v.planes) == 1 {
		return v.figure("pictures of ", pictureWidth, tallestImage, cuts, nil)
	}
	return v.figure("slices of ", pageWidth, tallestSlice, cuts, nil)
}

// picture returns the figure of one slice.
func (v *view) picture(y layers) *Figure {
	p := v.planes[0]
	index := v.at[y.axes[p.through].source]
	v.frame = paint.Frame{Title: v.Title, Note: y.stillNote()}
	var (
		s     slice
		photo *image.RGBA
		lost  string
	)
	across, down := y.axes[p.across].n, y.axes[p.down].n
	reduced := max(across, down) > longestSide
	switch {
	case y.channels > 1 && y.data.DType() == gpu.Uint8 && y.labels == nil && y.tints == nil && !v.windowed() && !v.Log:
		photo = photograph(y.block, p, index)
		s.size = photo.Rect.Size()
	case reduced && y.labels != nil && y.axes[p.through].n == 1:
		l, _ := p.lattice(y.block, index, longestSide)
		k := newKeeper(y.block, l)
		lost = k.keep(y.labels.census("labels"))
		l = k.lattice
		s = slice{image.Pt(len(l[p.across]), len(l[p.down])), y.channels, y.sample(l), y.labels.sampleLabels(l), nil}
	default:
		s = y.cut(p, index)
	}
	values, tints := s.values, []float64(nil)
	if y.tints != nil {
		tints = y.tints.extremes(v.Log)
	}
	if reduced && photo == nil {
		values = slices.Concat(values, y.extremes(v.Log && y.tints == nil))
	}
	if v.setScales(y, values, tints); reduced {
		v.frame.Note = strings.TrimSpace(fmt.Sprintf("Drawn from %d × %d of %d × %d pixels%s. %s",
			s.size.Y, s.size.X, down, across, strings.TrimSuffix(", "+lost, ", "), v.frame.Note))
	}
	if y.labels != nil {
		v.frame.Legend = v.legend(s.labels)
	}
	summary := "picture of "
	if y.axes[p.through].n > 1 {
		summary = fmt.Sprintf("%s slice %d of ", p.name, index)
	}
	if v.ruled() {
		v.frame.Inset = paint.RuledBottom
	}
	return v.figure(summary, pictureWidth, tallestImage, []slice{s}, photo)
}

// tallest returns how high pictures may be in a figure, given how high they may be at its standard width.
func (o Options) tallest(standard vg.Length, width int) vg.Length {
	if o.WidthMM != 0 {
		return 4 * o.paper().Size().X
	}
	return standard * max(1, vg.Length(o.Width)/vg.Length(width))
}

// figure lays out a slice for each plane. If photo is not nil, it is the picture of the one slice.
func (v *view) figure(summary string, width int, tallest vg.Length, cuts []slice, photo *image.RGBA) *Figure {
	// The drawing must not hold the view, and through it the data.
	o, b, ways, at, grey, frame := v.Options, v.outline, v.planes, v.at, v.scale, v.frame
	for _, p := range ways {
		if across := b.axes[p.across].length; o.ScaleBar > across {
			raw.Failf("show: a ScaleBar of %v does not fit in a picture that is %.4g %s wide", o.ScaleBar, across, b.unit())
		}
	}
	inner := func(bar *paint.Scale) paint.Drawing {
		return paint.Later(func() paint.Drawing {
			var panels []paint.Panel
			for i, p := range ways {
				p, s, picture := p.of(&b), cuts[i], photo
				if s.tints != nil {
					picture = s.picture(grey)
					s.fillTints(picture, bar, o.Opacity)
				} else if picture == nil {
					picture = s.picture(cmp.Or(bar, grey))
					s.fillLabels(picture, o)
				}
				panel := paint.Panel{
					Picture: picture, Outlines: s.outlines(o), Width: b.axes[p.across].length, Height: b.axes[p.down].length, Marks: p.marks,
					Bar: paint.ScaleBar{Length: o.ScaleBar, Text: b.lengthText(o.ScaleBar)},
				}
				if len(ways) > 1 {
					panel.Title = fmt.Sprint(p.name, " ", at[b.axes[p.through].source])
				}
				panels = append(panels, panel)
			}
			row := paint.Row(o.tallest(tallest, width), panels...)
			if frame.Inset == 0 {
				return row
			}
			return paint.Ruled(b.ruler(ways[0].across, o.XLabel), b.ruler(ways[0].down, o.YLabel), row)
		})
	}
	if v.tintScale != nil {
		summary = "tinted " + summary
	}
	f := newFigure(summary+describe(&b, cmp.Or(frame.Bar, grey)), frame.Around(inner(frame.Bar)), width, o)
	f.bar, f.recolor = frame.Bar, func(shared *paint.Scale) paint.Drawing { return frame.Bare().Around(inner(shared)) }
	return f
}

// lengthText writes a length with its unit, in µm if it is small.
func (b *block) lengthText(length float64) string {
	if b.metric && length < 1 {
		return paint.Number(1000*length, 6) + " µm"
	}
	return paint.Number(length, 6) + " " + b.unit()
}

// ruler returns the scale along an axis of the screen.
func (b *block) ruler(k int, label string) paint.Ruler {
	a := b.axes[k]
	if label = cmp.Or(label, withUnit("zyx"[k:k+1], b.unit())); k == 0 { // z grows upwards
		return paint.Ruler{From: a.start, To: a.start - a.length, Label: label}
	}
	return paint.Ruler{From: a.start, To: a.start + a.length, Label: label}
}
