package show

import (
	"math"

	"github.com/gopherscope/gopherscope/stdlib/internal/raw"
	"github.com/gopherscope/gopherscope/stdlib/show/internal/paint"
	"github.com/gopherscope/gopherscope/stdlib/show/internal/scene"
	"github.com/gopherscope/gopherscope/stdlib/show/internal/viewer"
)

const (
	longestTexture = 512
	stillVoxels    = 2_000_000
	clearBelow     = 0.3 // of the window, in a translucent volume
)

// Volume returns a translucent 3D view of a volume, to turn, zoom and cut. The higher a value, the more opaque it is.
// For slices, use [Image].
func Volume(data any, options ...Options) *Figure { return solidFigure(data, nil, options) }

// Isosurface returns a 3D view of the surface on which a volume has the given value, to turn, zoom and cut.
// For a mask, use 0.5. The viewer can change the value.
func Isosurface(data any, value float64, options ...Options) *Figure {
	o := settle(options)
	if !paint.Finite(value) || o.Log && value <= 0 {
		raw.Failf("show: an isosurface needs a finite value, and with Log a positive one; have %v", value)
	}
	return solidFigure(data, &value, options)
}

func solidFigure(data any, surface *float64, options []Options) *Figure {
	o := settle(options)
	b := newBlock(data, false, o.Frame...)
	if b == nil {
		return blank("no values", o)
	}
	defer b.free()
	if b.checkFrame(o.Frame); b.rank < 3 {
		raw.Failf("show: a 3D view needs three axes in space, have %s", b.summary)
	}
	b.toGray()
	first, most := b.fractions(o.MaxBytes)
	l := b.lattice(most, longestTexture)
	values := append(b.sample(l), b.extremes(o.Log)...)
	view, _ := scene.NewView([3]float64{b.axes[2].length, b.axes[1].length, b.axes[0].length}, -1)
	solid := scene.Solid{View: view, Threshold: clearBelow}
	scale, summary, mode := o.scale(values, Inferno, outlierTail/5), "3D view of ", 0
	if surface != nil {
		scale, summary, mode = o.scale(values, Gray, outlierTail/5), "isosurface of ", 1
		widen(scale, *surface)
		solid.Surface, solid.Threshold = true, scale.Level(*surface)
	}
	solid.Ramp, solid.Shape, solid.Levels = scale.Ramp, l.shape(), asLevels(values[:len(values)-2], scale)

	frame := paint.Frame{Title: o.Title, Bar: scale, Note: b.stillNote()}
	still := frame
	if surface != nil {
		still.Bar = nil // a surface has one colour, until it is cut
	}
	panel := paint.Panel{Picture: solid.Shrunk(b.lattice(min(most, stillVoxels/float64(b.voxels())), longestTexture).shape()).Cast(), Width: scene.Width, Height: scene.Height}
	inner := paint.Row(o.tallest(scene.Height, pageWidth), panel)
	f := newFigure(summary+describe(b, scale), still.Around(inner), pageWidth, o).withFixedBar(still, inner)
	return f.heeding(options, "a 3D view", scaleOptions+"Frame").withViewer(packing{viewer.Solid, frame, first, most, func(fraction float64) (viewer.Settings, string) {
		l := b.lattice(fraction, longestTexture)
		solid := solid.Shrunk(l.shape())
		s := orbitSettings(view, b.oriented)
		s["levels"], s["shape"] = viewer.Pack(solid.Levels, 1), solid.Shape
		s["voxel"], s["stride"], s["density"] = solid.Voxel(), solid.Stride(), scene.Density
		s["mode"], s["threshold"], s["surface"] = mode, solid.Threshold, scene.Intensities(scene.SurfaceColor)
		return s, b.reduction(l)
	}})
}

// widen makes room in a scale on both sides of a value, so that what lies above and below it can be told apart.
func widen(s *paint.Scale, value float64) {
	const room = 0.1
	s.Low, s.High = min(s.Low, value), max(s.High, value)
	if level := s.Level(value); level < room {
		s.Low = s.Value(level - room)
	} else if level > 1-room {
		s.High = s.Value(level + room)
	}
}

// asLevels returns values on a scale from 0 to 255. What is not finite is 0, and so clear.
func asLevels(values []float64, scale *paint.Scale) []uint8 {
	levels := make([]uint8, len(values))
	for i, x := range values {
		if level := scale.Level(x); !math.IsNaN(level) {
			levels[i] = uint8(255*level + 0.5)
		}
	}
	return levels
}

// orbitSettings returns what orbit.js reads.
func orbitSettings(v scene.View, anatomical bool) viewer.Settings {
	letters := "xyz"
	if anatomical {
		letters = "LPS"
	}
	return viewer.Settings{
		"yaw": v.Yaw, "pitch": v.Pitch, "zoom": v.Zoom, "half": v.Half, "cut": v.Cut, "letters": letters,
		"background": scene.Intensities(scene.Background),
	}
}
