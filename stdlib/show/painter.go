package show

import (
	"image/color"
	"math"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"

	"github.com/gopherscope/gopherscope/stdlib/show/internal/paint"
)

// mostMarks is about the most points of a series that are all drawn. Of more, those are left out that others would cover.
const mostMarks = 20000

// A painter draws a series. Unlike gonum's plotters it steps over what has no place on the axes.
type painter struct {
	chart *chart
	*series
	xAxis, yAxis paint.Scale
}

// Plot implements plot.Plotter.
func (m painter) Plot(c draw.Canvas, _ *plot.Plot) {
	if m.kind == lineKind {
		m.line(c)
		return
	}
	n := m.chart.drawable(m.series)
	dot := draw.GlyphStyle{Color: m.color, Radius: 3, Shape: draw.CircleGlyph{}}
	if n > 300 {
		dot.Radius, dot.Color = 1.5, color.NRGBA{m.color.R, m.color.G, m.color.B, 0x80}
	}
	stroke := draw.LineStyle{Color: m.color, Width: 1.25}
	stride, drawn := 1+(n-1)/mostMarks, map[[3]int]bool{}
	for i := range m.x {
		if !m.chart.has(m.series, i) {
			continue
		}
		if stride > 1 {
			spot := m.spot(c, i)
			if drawn[spot] && i%stride != 0 {
				continue
			}
			drawn[spot] = true
		}
		x, y := m.x[i], m.y[i]
		switch m.kind {
		case barsKind:
			m.bar(c, x+m.left, x+m.left+m.wide, y, 0xff)
		case histogramKind:
			m.bar(c, x, m.right[i], y, 0xc0)
		default:
			if m.errors != nil && paint.Finite(m.errors[i]) {
				const halfCap = 3
				low, high := m.held(c, x, y-m.errors[i]), m.held(c, x, y+m.errors[i])
				c.StrokeLines(stroke, []vg.Point{low, high},
					[]vg.Point{{X: low.X - halfCap, Y: low.Y}, {X: low.X + halfCap, Y: low.Y}},
					[]vg.Point{{X: high.X - halfCap, Y: high.Y}, {X: high.X + halfCap, Y: high.Y}})
			}
			c.DrawGlyph(dot, m.place(c, x, y))
		}
	}
}

// spot returns where a point's mark lies and how long its error bar is, to within the width of a dot.
func (m painter) spot(c draw.Canvas, i int) [3]int {
	const side = 3
	p, length := m.held(c, m.x[i], m.y[i]), vg.Length(0)
	if m.errors != nil && paint.Finite(m.errors[i]) {
		length = m.held(c, m.x[i], m.y[i]+m.errors[i]).Y - p.Y
	}
	if m.kind == barsKind {
		p.X *= side // bars are thinner than dots
	}
	return [3]int{int(p.X / side), int(p.Y / side), int(length / side)}
}

// held returns the place of a point, or the nearest within the axes.
func (m painter) held(c draw.Canvas, x, y float64) vg.Point {
	return vg.Point{X: c.X(m.xAxis.Level(x)), Y: c.Y(m.chart.height(m.yAxis.Level(y)))}
}

// place returns the place of a point, which may lie beyond the axes.
func (m painter) place(c draw.Canvas, x, y float64) vg.Point {
	const far = 1e4
	return vg.Point{X: c.X(min(max(m.xAxis.Place(x), -far), far)), Y: c.Y(m.chart.height(min(max(m.yAxis.Place(y), -far), far)))}
}

func (m painter) bar(c draw.Canvas, left, right, height float64, opacity uint8) {
	a, b := m.held(c, left, 0), m.held(c, right, height)
	if len(m.x) > 1 && m.kind == histogramKind { // whole pixels leave no seams between bins
		a.X, b.X = vg.Length(math.Round(float64(a.X))), vg.Length(math.Round(float64(b.X)))
	}
	c.FillPolygon(color.NRGBA{m.color.R, m.color.G, m.color.B, opacity}, []vg.Point{a, {X: b.X, Y: a.Y}, b, {X: a.X, Y: b.Y}})
}

// line joins each run of points that have a place. A point alone is a dot.
func (m painter) line(c draw.Canvas) {
	for i := 0; i < len(m.x); i++ {
		var run []vg.Point
		for ; i < len(m.x) && m.chart.has(m.series, i); i++ {
			run = append(run, m.place(c, m.x[i], m.y[i]))
		}
		if len(run) == 1 {
			c.DrawGlyph(draw.GlyphStyle{Color: m.color, Radius: 2, Shape: draw.CircleGlyph{}}, run[0])
		} else if len(run) > 1 {
			c.StrokeLines(draw.LineStyle{Color: m.color, Width: 1.5}, c.ClipLinesXY(thin(run))...)
		}
	}
}

// thin keeps, of each run of points within half a pixel along x, the first, the lowest, the highest and the last.
// They draw the same line, with every spike.
func thin(points []vg.Point) (kept []vg.Point) {
	for first, end := 0, 0; first < len(points); first = end {
		low, high := first, first
		for ; end < len(points) && math.Abs(float64(points[end].X-points[first].X)) < 0.5; end++ {
			if points[end].Y < points[low].Y {
				low = end
			} else if points[end].Y > points[high].Y {
				high = end
			}
		}
		before := -1
		for _, i := range []int{first, min(low, high), max(low, high), end - 1} {
			if i != before {
				kept, before = append(kept, points[i]), i
			}
		}
	}
	return kept
}
