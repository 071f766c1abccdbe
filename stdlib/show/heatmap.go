package show

import (
	"image"
	"slices"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"

	"github.com/gopherscope/gopherscope/stdlib/internal/raw"
	"github.com/gopherscope/gopherscope/stdlib/show/internal/paint"
)

// HeatMap returns a chart of the values z[row][column] in colour, at y[row] and x[column], with a colour bar.
// Unlike [Image] it fills its axes, and y grows upwards unless YDown is set.
// x and y must each rise or fall throughout; nil counts from 0.
func HeatMap(x, y, z any, options ...Options) *Figure {
	o := settle(options)
	values, shape := numbers(z)
	if len(values) == 0 {
		return blank("no values", o)
	}
	if len(shape) != 2 {
		raw.Failf("show: a heat map needs rows and columns, have the shape %v", shape)
	}
	h := &heatMap{newCells("x", x, shape[1], o.LogX), newCells("y", y, shape[0], o.LogY), values, o.scale(values, Viridis, 0)}
	return (&chart{Options: o, heat: h}).figure().heeding(options, "a heat map", scaleOptions+axesOptions+"Axes")
}

type heatMap struct {
	x, y   cells
	values []float64
	scale  *paint.Scale
}

// cells are the rows or the columns of a heat map.
type cells struct {
	edges    []float64 // rising; one more than there are cells
	reversed bool      // the data run against the edges
	log      bool
}

func newCells(name string, data any, n int, log bool) cells {
	centers := counting(n)
	if data != nil {
		centers, _ = numbers(data)
	}
	if len(centers) != n {
		raw.Failf("show: want %d values of %s, have %d", n, name, len(centers))
	}
	c := cells{reversed: centers[0] > centers[n-1], log: log}
	if c.reversed {
		slices.Reverse(centers)
	}
	for i, x := range centers {
		if !fits(x, log) || i > 0 && x <= centers[i-1] {
			raw.Failf("show: %s must rise or fall throughout, and be above 0 on a log axis; it has %v", name, x)
		}
	}
	if n == 1 {
		low, high := paint.Range(centers, log, 0)
		c.edges = []float64{low, high}
		return c
	}
	between := func(i int, level float64) float64 {
		return paint.Scale{Low: centers[i], High: centers[i+1], Log: log}.Value(level)
	}
	c.edges = []float64{between(0, -0.5)}
	for i := range n - 1 {
		c.edges = append(c.edges, between(i, 0.5))
	}
	c.edges = append(c.edges, between(n-2, 1.5))
	return c
}

func (c cells) scale() paint.Scale {
	return paint.Scale{Low: c.edges[0], High: c.edges[len(c.edges)-1], Log: c.log}
}

// along returns the cell under each of so many dots.
func (c cells) along(dots int) []int {
	indices, last := make([]int, dots), len(c.edges)-2
	for i := range indices {
		above, _ := slices.BinarySearch(c.edges, c.scale().Value((float64(i)+0.5)/float64(dots)))
		if indices[i] = min(max(above-1, 0), last); c.reversed {
			indices[i] = last - indices[i]
		}
	}
	return indices
}

type heatPainter struct{ *chart }

// Plot implements plot.Plotter.
func (p heatPainter) Plot(c draw.Canvas, _ *plot.Plot) {
	h, dots := p.heat, c.Size().Scale(vg.Length(paint.DensityOf(c)))
	picture := image.NewRGBA(image.Rect(0, 0, max(1, int(dots.X)), max(1, int(dots.Y))))
	columns, rows := h.x.along(picture.Rect.Dx()), h.y.along(picture.Rect.Dy())
	if !p.YDown {
		slices.Reverse(rows)
	}
	for y, row := range rows {
		for x, column := range columns {
			picture.SetRGBA(x, y, h.scale.Color(h.values[row*(len(h.x.edges)-1)+column]))
		}
	}
	c.DrawImage(c.Rectangle, picture)
}
