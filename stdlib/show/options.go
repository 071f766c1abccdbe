package show

import (
	"cmp"
	"encoding/hex"
	"fmt"
	"image/color"
	"math"
	"reflect"
	"slices"
	"strings"

	"golang.org/x/image/colornames"

	"github.com/gopherscope/gopherscope/internal/output"
	"github.com/gopherscope/gopherscope/stdlib/internal/raw"
	"github.com/gopherscope/gopherscope/stdlib/show/internal/paint"
)

// Options say how a figure looks. The zero Options give good defaults. A figure warns of each option that it has no use for,
// and names it in its String.
type Options struct {
	Title string

	// Low and High are the values at the ends of the colour map, of a chart's y axis or of a histogram's bins.
	// If both are 0 they fit the data; pictures and volumes then leave out 0.5% at each end.
	Low, High float64

	// Under is Low and High for the grey picture under a [Tint].
	Under [2]float64

	Log      bool // colours follow the logarithm of the values; those not above Low all get the lowest
	Colormap Colormap
	Unit     string // of the values, for the colour bar; in a chart, for the axis of the values

	// Opacity is that of labels and masks, from 0 to 1. The default is 0.45, and with Outline 0.
	Opacity float64

	// Outline draws a line along the inside of each label's edge.
	Outline bool

	// Names gives the legend's name of each label, from label 0, or of each series of a chart.
	Names []string

	// Colors gives their colours in the same order, each a name of CSS such as "gold", or as "#ffd700". An empty one stays as it is.
	Colors []string

	// Plane makes a still picture of one slice of a volume, in place of the viewer.
	Plane Plane

	// At is the voxel that slices pass through, as one index for each axis in space, slowest first; with Plane, the slice's
	// index alone will do. By default it is the centre, or the thickest part of the labels if they are small.
	At []int

	// Frame chooses a volume or picture of a series: an index for each axis of time or channels that is longer than 1.
	Frame []int

	// Axes gives a picture or a slice axes: in mm, at their places in the world, or in pixels for a bare array or a picture with no spacing.
	Axes bool

	// ScaleBar is the length of a bar in the corner of a picture, in the same unit.
	ScaleBar float64

	XLabel, YLabel string // of the axes; either gives a picture Axes
	LogX, LogY     bool   // make a chart's axes logarithmic; values that are not positive are left out
	YDown          bool   // makes a chart's y grow downwards, as depth does
	Bins           int    // of a histogram; by default from the number of values

	// SharedBar gives the figures of a [Grid] one window and one colour bar.
	SharedBar bool

	// Width is the most pixels of the page that a still figure takes, from 200 to 4000.
	Width int

	// WidthMM and HeightMM are the size of the file that [Save] writes, from 30 to 1000 mm; its smallest text then has 8 points.
	// With no HeightMM it is as high as the figure needs.
	WidthMM, HeightMM float64

	// DPI is the dots to an inch of a PNG file, and of the pictures in an SVG or PDF file, from 72 to 2400.
	// It is 300 by default with WidthMM. Without, a pixel of the page is 1/72 inch, and DPI is 144 by default.
	DPI int

	// MaxBytes is the most that the figure adds to a notebook, and at least 100,000. By default it is 2,000,000, and
	// 8,000,000 for a viewer of three planes. A viewer that has to reduce its data to fit says so.
	MaxBytes int
}

const (
	defaultBytes = 2_000_000
	planesBytes  = 8_000_000
	leastBytes   = 100_000
	pageWidth    = 900
	outlierTail  = 0.005
	printDPI     = 300
)

// settle checks a function's trailing options and fills in their defaults.
func settle(options []Options) Options {
	o := raw.Options(options)
	inPrint := func(mm float64) bool { return mm == 0 || mm >= 30 && mm <= 1000 }
	switch {
	case o.windowed() && (o.Low >= o.High || !paint.Finite(o.Low) || !paint.Finite(o.High)):
		raw.Failf("show: want a finite Low below High, have %v and %v", o.Low, o.High)
	case o.windowed() && o.Log && o.Low <= 0:
		raw.Failf("show: with Log, Low must be above 0, have %v", o.Low)
	case o.Under != [2]float64{} && !(o.Under[0] < o.Under[1] && paint.Finite(o.Under[1]-o.Under[0])):
		raw.Failf("show: want Under as a finite low and high, have %v", o.Under)
	case !(o.Opacity >= 0 && o.Opacity <= 1):
		raw.Failf("show: want an Opacity from 0 to 1, have %v", o.Opacity)
	case o.Colormap < 0 || o.Colormap > BlueRed:
		raw.Failf("show: unknown Colormap %d; use Gray, Viridis, Inferno or BlueRed", o.Colormap)
	case o.Plane < 0 || o.Plane > Sagittal:
		raw.Failf("show: unknown Plane %d; use Axial, Coronal or Sagittal", o.Plane)
	case o.ScaleBar < 0 || !paint.Finite(o.ScaleBar):
		raw.Failf("show: want a ScaleBar of a positive length, have %v", o.ScaleBar)
	case o.Width != 0 && (o.Width < 200 || o.Width > 4000):
		raw.Failf("show: want a Width from 200 to 4000, have %d", o.Width)
	case !inPrint(o.WidthMM) || !inPrint(o.HeightMM) || o.WidthMM == 0 && o.HeightMM != 0:
		raw.Failf("show: want a WidthMM from 30 to 1000, and a HeightMM of that or 0; have %v and %v", o.WidthMM, o.HeightMM)
	case o.WidthMM != 0 && o.Width != 0:
		raw.Failf("show: give Width in pixels or WidthMM, not both")
	case o.DPI != 0 && (o.DPI < 72 || o.DPI > 2400):
		raw.Failf("show: want a DPI from 72 to 2400, have %d", o.DPI)
	case o.MaxBytes != 0 && o.MaxBytes < leastBytes:
		raw.Failf("show: want MaxBytes of at least %d, have %d", leastBytes, o.MaxBytes)
	case len(o.Colors) > len(paint.Palette())+1:
		raw.Failf("show: want at most %d Colors, have %d", len(paint.Palette())+1, len(o.Colors))
	}
	for _, text := range o.Colors {
		if _, ok := parseColor(text); !ok && text != "" {
			raw.Failf(`show: %q is no colour; write a name of CSS such as "gold", or "#ffd700"`, text)
		}
	}
	if o.Opacity == 0 && !o.Outline {
		o.Opacity = 0.45
	}
	o.MaxBytes = cmp.Or(o.MaxBytes, defaultBytes)
	return o
}

// Sets of options, for [Figure.heeding].
const (
	sheetOptions = "Title Width WidthMM HeightMM DPI MaxBytes "
	scaleOptions = "Low High Log Colormap Unit "
	labelOptions = "Opacity Outline Names Colors "
	axesOptions  = "XLabel YLabel LogX LogY YDown "
)

// unheeded warns of the options that are set and are not among some fields, and returns their names.
func unheeded(options []Options, what, fields string) string {
	var names []string
	for field, value := range reflect.ValueOf(raw.Options(options)).Fields() {
		set := !value.IsZero() && (value.Kind() != reflect.Slice || value.Len() > 0)
		if set && !slices.Contains(strings.Fields(fields), field.Name) {
			names = append(names, field.Name)
		}
	}
	list := strings.Join(names, ", ")
	if list != "" {
		output.Warn(fmt.Sprintf("show: %s has no use for %s", what, list))
	}
	return list
}

// heeding says which options the figure has used, besides those of every sheet. It tells of the others that were given.
func (f *Figure) heeding(options []Options, what, fields string) *Figure {
	if list := unheeded(options, what, sheetOptions+fields); list != "" {
		f.describe(f.summary + " (with no use for " + list + ")")
	}
	return f
}

func parseColor(text string) (color.RGBA, bool) {
	if digits, ok := strings.CutPrefix(text, "#"); ok {
		if len(digits) == 3 {
			digits = string([]byte{digits[0], digits[0], digits[1], digits[1], digits[2], digits[2]})
		}
		if c, err := hex.DecodeString(digits); err == nil && len(c) == 3 {
			return color.RGBA{c[0], c[1], c[2], 0xff}, true
		}
	}
	c, ok := colornames.Map[strings.ToLower(text)]
	return c, ok
}

// colorAt returns the i'th of Colors, or else a standard one.
func (o Options) colorAt(i int, standard color.RGBA) color.RGBA {
	if i >= 0 && i < len(o.Colors) {
		if c, ok := parseColor(o.Colors[i]); ok {
			return c
		}
	}
	return standard
}

// labelColors returns a function that gives the colour of each label.
func (o Options) labelColors() func(label int32) color.RGBA {
	chosen := make([]color.RGBA, len(o.Colors))
	for label := range chosen {
		chosen[label] = o.colorAt(label, paint.LabelColor(label))
	}
	return func(label int32) color.RGBA {
		if label >= 0 && int(label) < len(chosen) {
			return chosen[label]
		}
		return paint.LabelColor(int(label))
	}
}

// palette returns the colours of the labels from 1, as the viewers take them.
func (o Options) palette() []color.RGBA {
	colors := slices.Clone(paint.Palette())
	for i, standard := range colors {
		colors[i] = o.colorAt(i+1, standard)
	}
	return colors
}

func (o Options) paper() paint.Paper {
	return paint.Paper{Width: o.WidthMM, Height: o.HeightMM, DPI: cmp.Or(o.DPI, printDPI)}
}

// width returns the width of a figure in pixels of the page, which is otherwise standard.
func (o Options) width(standard int) int { return cmp.Or(o.Width, int(o.paper().Size().X), standard) }

func (o Options) ruled() bool { return o.Axes || o.XLabel != "" || o.YLabel != "" }

func (o Options) windowed() bool { return o.Low != 0 || o.High != 0 }

// scale returns the colour scale for values, whose default window leaves out the fraction tail at each end.
func (o Options) scale(values []float64, standard Colormap, tail float64) *paint.Scale {
	ramps := map[Colormap]*paint.Ramp{Gray: paint.Gray, Viridis: paint.Viridis, Inferno: paint.Inferno, BlueRed: paint.BlueRed}
	s := &paint.Scale{Low: o.Low, High: o.High, Log: o.Log, Ramp: ramps[cmp.Or(o.Colormap, standard)], Unit: o.Unit}
	if o.windowed() {
		return s
	}
	s.Low, s.High = paint.Range(values, o.Log, tail)
	if o.Log {
		_, s.High = paint.Range(values, true, 0) // on this scale a peak is no outlier
	} else if o.Colormap == BlueRed {
		s.High = max(math.Abs(s.Low), math.Abs(s.High))
		s.Low = -s.High
	}
	return s
}
