package show

import (
	"cmp"
	"fmt"
	"slices"

	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"

	"github.com/gopherscope/gopherscope/stdlib/internal/raw"
	"github.com/gopherscope/gopherscope/stdlib/show/internal/paint"
)

// Grid returns figures in rows of so many columns, under a title that may be empty. Viewers stand as their still pictures.
// An item that is not a Figure gets the picture that [Auto] gives of it.
//
// The last item may be [Options], for the grid's size and for SharedBar. That one bar spans the windows of all the figures
// and has their colour map and unit, unless those options say otherwise. 3D views must have that window already.
func Grid(title string, columns int, figures ...any) *Figure {
	if columns < 1 {
		raw.Failf("show: want at least one column, have %d", columns)
	}
	var options []Options
	if n := len(figures); n > 0 {
		if o, ok := figures[n-1].(Options); ok {
			options, figures = []Options{o}, figures[:n-1]
		}
	}
	o := settle(options)
	if title != "" && o.Title != "" {
		raw.Failf("show: the grid has two titles, %q and %q", title, o.Title)
	}
	if o.Title = cmp.Or(title, o.Title); len(figures) == 0 {
		return blank("no figures", o)
	}
	var parts []*Figure
	for _, item := range figures {
		parts = append(parts, figureOf(item))
	}
	frame, heeded := paint.Frame{Title: o.Title}, ""
	if o.SharedBar {
		frame.Bar, heeded = sharedScale(parts, o), "SharedBar "+scaleOptions
	}
	var drawings []paint.Drawing
	for _, f := range parts {
		drawing, widest := f.drawing, vg.Length(f.width)
		if o.SharedBar && f.bar != nil {
			drawing = f.recolor(frame.Bar)
		}
		unheeded([]Options{{HeightMM: f.options.HeightMM, DPI: f.options.DPI}}, "a figure within a grid", "")
		drawings = append(drawings, func(width vg.Length) (vg.Point, func(draw.Canvas)) { return drawing(min(width, widest)) })
	}
	const narrowest = 160
	columns = min(columns, len(drawings))
	f := newFigure(fmt.Sprintf("grid of %d figures", len(drawings)), frame.Around(paint.Grid(columns, drawings)), max(pageWidth, narrowest*columns), o)
	return f.heeding(options, "a grid", heeded)
}

// sharedScale returns one scale for all the figures that have a colour bar.
func sharedScale(figures []*Figure, o Options) *paint.Scale {
	figures = slices.DeleteFunc(slices.Clone(figures), func(f *Figure) bool { return f.bar == nil })
	if len(figures) == 0 {
		raw.Failf("show: SharedBar needs a figure that has a colour bar")
	}
	shared := *figures[0].bar
	for _, f := range figures[1:] {
		s := f.bar
		if s.Log != shared.Log && !o.Log || s.Ramp != shared.Ramp && o.Colormap == 0 || s.Unit != shared.Unit && o.Unit == "" {
			raw.Failf("show: one bar cannot serve %v and %v, which differ in Log, Colormap or Unit; give that in the grid's Options", figures[0], f)
		}
		shared.Low, shared.High = min(shared.Low, s.Low), max(shared.High, s.High)
	}
	given := o.scale([]float64{shared.Low, shared.High}, Gray, 0)
	if o.Colormap != 0 {
		shared.Ramp = given.Ramp
	}
	if o.windowed() || o.Colormap == BlueRed {
		shared.Low, shared.High = given.Low, given.High
	}
	if shared.Log, shared.Unit = shared.Log || o.Log, cmp.Or(o.Unit, shared.Unit); shared.Log && shared.Low <= 0 {
		raw.Failf("show: with Log, the shared bar needs a Low above 0, and has %v", shared.Low)
	}
	return &shared
}

// withFixedBar notes the colour bar of a figure that cannot be coloured again, and its drawing without that bar.
func (f *Figure) withFixedBar(frame paint.Frame, inner paint.Drawing) *Figure {
	f.bar, f.recolor = frame.Bar, func(shared *paint.Scale) paint.Drawing {
		if *shared != *frame.Bar {
			raw.Failf("show: to share a bar, %v must be made with it: Low %v and High %v", f, shared.Low, shared.High)
		}
		return frame.Bare().Around(inner)
	}
	return f
}
