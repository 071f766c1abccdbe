// Package show makes pictures of data: images, volumes, meshes, video and charts.
//
// Each function returns a [Figure], which shows itself when it is a cell's last expression. So do arrays, volumes,
// meshes, clips, gonum's matrices and its plots, through [Auto]. Volumes, meshes and video become viewers that need
// no extension, no network and no running kernel; where their script may not run, a still picture stays.
//
// Data may be a *gpu.Array on any device, a *volume.Volume, a gonum matrix or vector, an image.Image, or a slice
// of numbers or of such slices. Complex numbers show their magnitude. NaN and the infinities are magenta in pictures
// and gaps in charts. At most one [Options] may follow the data. A mistake in a call panics with a *gpu.Error.
package show

import (
	"cmp"
	"math"

	"github.com/gopherscope/gopherscope/stdlib/internal/raw"
	"github.com/gopherscope/gopherscope/stdlib/show/internal/paint"
)

// A Colormap turns values into colours. All but BlueRed grow steadily in lightness.
type Colormap int

// The colour maps. The zero Colormap is each figure's default.
const (
	Gray    Colormap = iota + 1 // the default for pictures and slices
	Viridis                     // the default for heat maps and meshes
	Inferno                     // the default for volume rendering
	BlueRed                     // for signed data; its default window is centred on 0
)

// Options say how a figure looks. The zero Options give good defaults, and a figure ignores those that it has no use for.
type Options struct {
	Title string

	// Low and High are the values at the ends of the colour map, of a chart's y axis or of a histogram's bins.
	// If both are 0 they fit the data; pictures and volumes then leave out 0.5% at each end.
	Low, High float64

	Log      bool // colours follow the logarithm of the values; those not above Low all get the lowest
	Colormap Colormap
	Unit     string // of the values, for the colour bar

	// Opacity is that of labels and masks, from 0 to 1. The default is 0.45.
	Opacity float64

	// Names gives the legend's name of each label, from label 0, or of each series of a chart.
	Names []string

	// At is the voxel that slices pass through, as one index for each axis in space, slowest first.
	// By default it is the centre, or the thickest part of the labels if they are small.
	At []int

	XLabel, YLabel string // of a chart's axes
	LogX, LogY     bool   // make a chart's axes logarithmic; values that are not positive are left out
	Bins           int    // of a histogram; by default from the number of values

	// Width is the most pixels of the page that a still figure takes, from 200 to 4000.
	Width int

	// MaxBytes is the most that the figure adds to a notebook: 2,000,000 by default, and at least 100,000.
	// A viewer that has to reduce its data to fit says so.
	MaxBytes int
}

const (
	defaultBytes = 2_000_000
	leastBytes   = 100_000
	pageWidth    = 900
	outlierTail  = 0.005
)

// settle checks a function's trailing options and fills in their defaults.
func settle(options []Options) Options {
	o := raw.Options(options)
	switch {
	case o.windowed() && (o.Low >= o.High || !paint.Finite(o.Low) || !paint.Finite(o.High)):
		raw.Failf("show: want a finite Low below High, have %v and %v", o.Low, o.High)
	case o.windowed() && o.Log && o.Low <= 0:
		raw.Failf("show: with Log, Low must be above 0, have %v", o.Low)
	case !(o.Opacity >= 0 && o.Opacity <= 1):
		raw.Failf("show: want an Opacity from 0 to 1, have %v", o.Opacity)
	case o.Colormap < 0 || o.Colormap > BlueRed:
		raw.Failf("show: unknown Colormap %d; use Gray, Viridis, Inferno or BlueRed", o.Colormap)
	case o.Width != 0 && (o.Width < 200 || o.Width > 4000):
		raw.Failf("show: want a Width from 200 to 4000, have %d", o.Width)
	case o.MaxBytes != 0 && o.MaxBytes < leastBytes:
		raw.Failf("show: want MaxBytes of at least %d, have %d", leastBytes, o.MaxBytes)
	}
	o.Opacity, o.MaxBytes = cmp.Or(o.Opacity, 0.45), cmp.Or(o.MaxBytes, defaultBytes)
	return o
}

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
