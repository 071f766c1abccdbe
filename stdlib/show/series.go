package show

import (
	"cmp"
	"fmt"
	"image/color"
	"math"
	"reflect"
	"slices"
	"strings"

	"github.com/gopherscope/gopherscope/stdlib/internal/raw"
	"github.com/gopherscope/gopherscope/stdlib/show/internal/paint"
)

const (
	mostSeries = 200
	mostBins   = 10000

	chartOptions = axesOptions + "Axes Low High Unit Names Colors "
)

// Line returns a chart of y against x. If x is nil it counts from 0.
//
// y is one series, or a series in each row, as in [][]float64{a, b}; Options.Names then gives the legend.
// x is one row for all, or a row for each. [Figure.With] joins charts of different kinds.
func Line(x, y any, options ...Options) *Figure {
	return newChart(lineKind, x, y, settle(options)).figure().heeding(options, "a chart", chartOptions)
}

// Scatter is [Line] with a dot at each point, and no line.
func Scatter(x, y any, options ...Options) *Figure {
	return newChart(scatterKind, x, y, settle(options)).figure().heeding(options, "a chart", chartOptions)
}

// ErrorBars is [Scatter] with a bar from y - errors to y + errors through each dot. errors has the shape of y.
func ErrorBars(x, y, errors any, options ...Options) *Figure {
	c := newChart(errorBarsKind, x, y, settle(options))
	lengths := rows(errors)
	if !slices.EqualFunc(lengths, c.series, func(e []float64, s series) bool { return len(e) == len(s.y) }) {
		raw.Failf("show: want one error for each y")
	}
	for i := range c.series {
		c.series[i].errors = lengths[i]
	}
	return c.figure().heeding(options, "a chart", chartOptions)
}

// Bars returns a chart with a bar for each name. Several rows of heights stand side by side; Options.Names gives their legend.
func Bars(names []string, heights any, options ...Options) *Figure {
	o := settle(options)
	o.LogX = false
	c := newChart(barsKind, nil, heights, o)
	c.categories = append([]string{}, names...)
	const groupWidth = 0.75
	for i := range c.series {
		s := &c.series[i]
		if len(s.y) != len(names) {
			raw.Failf("show: want a height for each of the %d names, have %d", len(names), len(s.y))
		}
		s.wide = groupWidth / float64(len(c.series))
		s.left = float64(i)*s.wide - groupWidth/2
	}
	return c.figure().heeding(options, "a chart of bars", strings.Replace(chartOptions, "LogX", "", 1))
}

// Histogram returns a chart of how many of data's values fall in each bin, whatever its shape.
//
// The bins are even, or with LogX even in the logarithm, from Options.Low to High or else over all finite values.
// Without those limits, whole numbers get bins that each hold equally many of them, and so perhaps fewer than Options.Bins.
func Histogram(data any, options ...Options) *Figure {
	o := settle(options)
	if o.Bins < 0 || o.Bins > mostBins || o.LogX && o.windowed() && o.Low <= 0 {
		raw.Failf("show: want at most %d Bins, and with LogX a Low above 0; have %d and %v", mostBins, o.Bins, o.Low)
	}
	values, _ := numbers(data)
	span, bins := o.bins(values)
	s := series{kind: histogramKind, y: make([]float64, bins), chosen: o.colorAt(0, color.RGBA{})}
	for i := range bins {
		s.x, s.right = append(s.x, span.Value(float64(i)/float64(bins))), append(s.right, span.Value(float64(i+1)/float64(bins)))
	}
	for _, x := range values {
		if x >= span.Low && x <= span.High {
			s.y[min(int(span.Level(x)*float64(bins)), bins-1)]++
		}
	}
	if len(o.Names) > 0 {
		s.name = o.Names[0]
	}
	if o.Low, o.High = 0, 0; o.YLabel == "" {
		o.YLabel = "count"
	}
	o.XLabel = withUnit(o.XLabel, o.Unit)
	return (&chart{Options: o, series: []series{s}}).figure().heeding(options, "a histogram", chartOptions+"Bins")
}

// bins returns what a histogram spans, and in how many bins.
func (o Options) bins(values []float64) (span paint.Scale, bins int) {
	span = paint.Scale{Low: o.Low, High: o.High, Log: o.LogX}
	if !o.windowed() {
		span.Low, span.High = paint.Range(values, o.LogX, 0)
	}
	bins = cmp.Or(o.Bins, min(max(int(2*math.Cbrt(float64(len(values)))), 9), 128))
	fractional := func(x float64) bool { return paint.Finite(x) && x != math.Round(x) }
	if o.LogX || o.windowed() || max(-span.Low, span.High) > 1e15 || slices.ContainsFunc(values, fractional) {
		return span, bins
	}
	first, count := math.Ceil(span.Low), math.Floor(span.High)-math.Ceil(span.Low)+1
	width := math.Ceil(count / float64(cmp.Or(o.Bins, max(bins, 32))))
	bins = int(math.Ceil(count / width))
	return paint.Scale{Low: first - 0.5, High: first - 0.5 + width*float64(bins)}, bins
}

// rows returns data as series: one, or one for each row. Rows that are slices may differ in length.
func rows(data any) (list [][]float64) {
	if v := reflect.ValueOf(data); v.IsValid() && isList(v.Type()) && v.Type().Elem().Kind() > reflect.Complex128 {
		for _, item := range v.Seq2() {
			list = append(list, rows(item.Interface())...)
		}
		return list
	}
	values, shape := numbers(data)
	switch {
	case len(shape) > 2:
		raw.Failf("show: a chart takes one series or a row for each, have the shape %v", shape)
	case len(shape) < 2 || shape[1] <= 1:
		return [][]float64{values}
	}
	return slices.Collect(slices.Chunk(values, shape[1]))
}

func newChart(kind seriesKind, x, y any, o Options) *chart {
	if y == nil {
		raw.Failf("show: want x and then y, and y is nil; to count x from 0, make that nil")
	}
	o.YLabel = withUnit(o.YLabel, o.Unit)
	c, ys := &chart{Options: o}, rows(y)
	var xs [][]float64
	if x != nil {
		xs = rows(x)
	}
	if len(ys) > mostSeries || len(xs) > 1 && len(xs) != len(ys) {
		raw.Failf("show: want at most %d rows of y, and one row of x or as many; have %d and %d", mostSeries, len(ys), len(xs))
	}
	for i, values := range ys {
		s := series{kind: kind, y: values, x: counting(len(values)), chosen: o.colorAt(i, color.RGBA{})}
		if len(xs) > 0 {
			s.x = xs[min(i, len(xs)-1)]
		}
		if len(s.x) != len(s.y) {
			raw.Failf("show: want as many x as y in each row, have %d and %d", len(s.x), len(s.y))
		}
		if i < len(o.Names) {
			s.name = o.Names[i]
		} else if len(ys) > 1 && len(ys) <= 10 {
			s.name = fmt.Sprint("row ", i)
		}
		c.series = append(c.series, s)
	}
	return c
}

func counting(n int) []float64 {
	list := make([]float64, n)
	for i := range list {
		list[i] = float64(i)
	}
	return list
}
