package show

import (
	"cmp"
	"fmt"
	"image/color"
	"math"
	"reflect"
	"slices"
	"strings"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/plotter"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"

	"github.com/gopherscope/gopherscope/stdlib/internal/raw"
	"github.com/gopherscope/gopherscope/stdlib/show/internal/paint"
)

const (
	chartWidth  = 640
	chartAspect = 0.6
)

// A chart is series on one pair of axes.
type chart struct {
	Options
	series     []series
	categories []string // the names at 0, 1, ... along x, if it is not a number line
	heat       *heatMap // lies under the series
}

// A series is points, drawn in one colour.
type series struct {
	kind       seriesKind
	name       string
	x, y       []float64
	errors     []float64 // half the length of each error bar
	left, wide float64   // of each bar, from its x
	right      []float64 // where each bin of a histogram ends
	color      color.RGBA
	chosen     color.RGBA // by the user; else zero
}

type seriesKind string

const (
	lineKind      seriesKind = "line"
	scatterKind   seriesKind = "scatter"
	errorBarsKind seriesKind = "error bars"
	barsKind      seriesKind = "bars"
	histogramKind seriesKind = "histogram"
)

// With returns a chart with the series of others added to f's. The title and the axes are f's.
// It panics unless all are charts.
func (f *Figure) With(others ...*Figure) *Figure {
	var c chart
	for i, other := range append([]*Figure{f}, others...) {
		switch {
		case other == nil || other.chart == nil:
			raw.Failf("show: With joins charts, and %v is none; use Grid", other)
		case i == 0:
			c = *other.chart
		case other.chart.heat != nil:
			raw.Failf("show: a heat map must come first in With, since it lies under the rest")
		default:
			unheeded([]Options{other.options.beyond(f.options)}, "a chart that With adds to another", "Names Colors Bins")
			c.series = slices.Concat(c.series, other.chart.series)
		}
	}
	return c.figure()
}

// beyond returns the options that differ from another's, and zero for the rest.
func (o Options) beyond(other Options) Options {
	standard := reflect.ValueOf(settle(nil))
	for field, value := range reflect.ValueOf(&o).Elem().Fields() {
		for _, same := range []reflect.Value{reflect.ValueOf(other), standard} {
			if reflect.DeepEqual(value.Interface(), same.FieldByIndex(field.Index).Interface()) {
				value.SetZero()
			}
		}
	}
	return o
}

// withUnit returns an axis's label with a unit after it.
func withUnit(label, unit string) string {
	if label == "" || unit == "" {
		return label + unit
	} else if strings.HasSuffix(label, "("+unit+")") {
		return label
	}
	return label + " (" + unit + ")"
}

func (c *chart) figure() *Figure {
	if c.LogY && c.windowed() && c.Low <= 0 && c.heat == nil {
		raw.Failf("show: with LogY, Low must be above 0, have %v", c.Low)
	}
	frame := paint.Frame{Title: c.Title}
	var kinds []string
	if c.heat != nil {
		frame.Bar, frame.Inset, kinds = c.heat.scale, paint.LineHeight, []string{"heat map"}
		if c.XLabel != "" {
			frame.Inset += paint.LineHeight
		}
	}
	c.series = slices.Clone(c.series)
	drawn := 0
	for i := range c.series {
		s := &c.series[i]
		if s.color = cmp.Or(s.chosen, paint.SeriesColor(i)); s.name != "" {
			frame.Legend = append(frame.Legend, paint.Key{Name: s.name, Color: s.color})
		}
		n := c.drawable(s)
		if drawn, kinds = drawn+n, append(kinds, string(s.kind)); n > mostMarks && s.kind != lineKind {
			frame.Note = fmt.Sprintf("Where a series' %d points cover each other, only some are drawn.", n)
		}
	}
	if drawn == 0 && c.heat == nil {
		frame.Note = "There are no values to draw."
	}
	f := newFigure("chart: "+cmp.Or(strings.Join(slices.Compact(kinds), ", "), "empty"), c.drawing(frame), chartWidth, c.Options)
	f.chart, f.bar = c, frame.Bar
	f.recolor = func(shared *paint.Scale) paint.Drawing {
		again, heat := *c, *c.heat
		again.heat, heat.scale = &heat, shared
		return again.drawing(frame.Bare())
	}
	return f
}

// drawing returns the chart in a frame. It fills a stated height.
func (c *chart) drawing(frame paint.Frame) paint.Drawing {
	p := c.plot()
	drawing := frame.Around(plotDrawing(p, 0))
	if paper := c.paper().Size(); paper.Y > 0 {
		const trial, least = 1000, 60
		size, _ := frame.Around(plotDrawing(p, trial))(paper.X - 2*paint.Gap)
		drawing = frame.Around(plotDrawing(p, max(least, paper.Y-2*paint.Gap-(size.Y-trial))))
	}
	return drawing
}

// plotDrawing returns a plot at a height, or for 0 at the usual proportions.
func plotDrawing(p *plot.Plot, height vg.Length) paint.Drawing {
	return func(width vg.Length) (vg.Point, func(draw.Canvas)) {
		return vg.Point{X: width, Y: cmp.Or(height, max(chartAspect*width, 180))}, p.Draw
	}
}

// fits reports whether a value has a place on an axis.
func fits(x float64, log bool) bool { return paint.Finite(x) && (x > 0 || !log) }

func (c *chart) has(s *series, i int) bool { return fits(s.x[i], c.LogX) && fits(s.y[i], c.LogY) }

func (c *chart) drawable(s *series) (n int) {
	for i := range s.x {
		if c.has(s, i) {
			n++
		}
	}
	return n
}

// extent returns the values that each axis must hold, and whether bars stand on the x axis.
func (c *chart) extent() (xs, ys []float64, standing bool) {
	for k := range c.series {
		s := &c.series[k]
		for i, x := range s.x {
			switch s.kind {
			case barsKind:
				xs = append(xs, x-0.5, x+0.5)
			case histogramKind:
				xs = append(xs, x, s.right[i])
			}
			if !c.has(s, i) {
				continue
			}
			if xs, ys = append(xs, x), append(ys, s.y[i]); s.errors != nil {
				ys = append(ys, s.y[i]-s.errors[i], s.y[i]+s.errors[i])
			}
		}
		if s.kind == barsKind || s.kind == histogramKind {
			ys, standing = append(ys, 0), true
		}
	}
	return xs, ys, standing
}

func (c *chart) plot() *plot.Plot {
	p := plot.New()
	p.BackgroundColor = nil
	xs, ys, standing := c.extent()
	x, y := padded(xs, c.LogX, 0.02), padded(ys, c.LogY, 0.05)
	if standing && !c.LogY && slices.IndexFunc(ys, func(y float64) bool { return y < 0 }) < 0 {
		y.Low = 0
	}
	if c.heat != nil {
		x, y = c.heat.x.scale(), c.heat.y.scale()
		p.Add(heatPainter{c})
	} else {
		grid := plotter.NewGrid()
		grid.Horizontal = draw.LineStyle{Color: color.Gray{Y: 0xe6}, Width: 0.75}
		if grid.Vertical = grid.Horizontal; c.categories != nil {
			grid.Vertical.Color = nil
		}
		p.Add(grid)
		if c.windowed() {
			y.Low, y.High = c.Low, c.High
		}
	}
	setAxis(&p.X, x, c.XLabel)
	setAxis(&p.Y, y, c.YLabel)
	p.Y.Scale = normalizer(func(value float64) float64 { return c.height(y.Level(value)) })
	if c.categories != nil {
		nameTicks(&p.X, c.categories)
	}
	for i := range c.series {
		p.Add(painter{c, &c.series[i], x, y})
	}
	return p
}

// height returns how far up the chart a level along y lies.
func (c *chart) height(level float64) float64 {
	if c.YDown {
		return 1 - level
	}
	return level
}

// padded returns the range of values, with a margin at each end.
func padded(values []float64, log bool, margin float64) paint.Scale {
	s := paint.Scale{Log: log}
	s.Low, s.High = paint.Range(values, log, 0)
	if low, high := s.Value(-margin), s.Value(1+margin); fits(low, log) && fits(high, log) {
		s.Low, s.High = low, high
	}
	return s
}

// normalizer places values along an axis without the overflow, or the panic at 0, of gonum's own.
type normalizer func(float64) float64

func (n normalizer) Normalize(_, _, x float64) float64 { return n(x) }

func setAxis(a *plot.Axis, s paint.Scale, label string) {
	a.Min, a.Max, a.Scale, a.Padding = s.Low, s.High, normalizer(s.Level), 0
	a.Tick.Marker = plot.ConstantTicks(paint.Ticks(s.Low, s.High, s.Log))
	a.Label.Text, a.Label.Padding = paint.Clip(label, paint.Style(13, paint.Ink), chartWidth), 4
	a.Label.TextStyle.Font, a.Label.TextStyle.Color = paint.Style(13, nil).Font, paint.Ink
	a.Tick.Label.Font, a.Tick.Label.Color = paint.Style(12, nil).Font, paint.Ink
	a.LineStyle = draw.LineStyle{Color: paint.Faint, Width: 0.75}
	a.Tick.LineStyle, a.Tick.Length = a.LineStyle, 5
}

// nameTicks puts names along an axis, slanted and thinned if they would crowd.
func nameTicks(a *plot.Axis, names []string) {
	const mostNames, longest = 40, 140
	var (
		ticks  []plot.Tick
		widest vg.Length
	)
	for i := 0; i < len(names); i += 1 + (len(names)-1)/mostNames {
		tick := plot.Tick{Value: float64(i), Label: paint.Clip(names[i], a.Tick.Label, longest)}
		ticks, widest = append(ticks, tick), max(widest, a.Tick.Label.Width(tick.Label))
	}
	a.Tick.Marker = plot.ConstantTicks(ticks)
	if widest*vg.Length(len(ticks)) > chartWidth/2 {
		a.Tick.Label.Rotation, a.Tick.Label.XAlign, a.Tick.Label.YAlign = math.Pi/5, draw.XRight, draw.YTop
	}
}
