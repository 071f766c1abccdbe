package sweep

import (
	"cmp"
	"encoding/base64"
	"fmt"
	"html/template"
	"math"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/gopherscope/gopherscope/stdlib/show"
)

const (
	mostCharts = 24
	mostBars   = 40
	chartWidth = 420
)

// lineColors are Okabe and Ito's. With more series than these, a chart has only dots.
var lineColors = []string{"#0072b2", "#d55e00", "#009e73", "#e69f00", "#cc79a7", "#56b4e9", "#000000", "#9a6bff"}

// A chart is one result against one parameter.
type chart struct {
	Name    string
	Picture template.URL
}

// charts returns those of the results that are numbers, against each parameter that is a number and varies, or else
// against the first that varies. It also returns how many more there are than the page takes.
func (t *table) charts(dir string) (charts []chart, more int) {
	var (
		settings          = make([][]string, len(t.Parameters)) // by parameter, then by row
		varying, numbered []int
	)
	for _, r := range t.Rows {
		for k, value := range r.Shown(dir) {
			settings[k] = append(settings[k], value)
		}
	}
	for k, values := range settings {
		if slices.ContainsFunc(values, func(v string) bool { return v != values[0] }) {
			if varying = append(varying, k); !slices.ContainsFunc(numbers(values), math.IsNaN) {
				numbered = append(numbered, k)
			}
		}
	}
	against := numbered
	if len(against) == 0 {
		against = varying[:min(1, len(varying))]
	}
	// Single numbers come before the items of lists.
	names := slices.SortedStableFunc(slices.Values(t.Values), func(a, b string) int { return strings.Count(a, "[") - strings.Count(b, "[") })
	for _, name := range names {
		var texts []string
		for _, r := range t.Rows {
			texts = append(texts, r.values[name])
		}
		ys := numbers(texts)
		if !slices.ContainsFunc(ys, func(y float64) bool { return !math.IsNaN(y) }) {
			continue
		}
		for _, k := range against {
			if len(charts) == mostCharts {
				more++
				continue
			}
			groups := t.groups(settings, slices.DeleteFunc(slices.Clone(varying), func(other int) bool { return other == k }))
			o := show.Options{XLabel: t.Parameters[k], YLabel: name, Width: chartWidth}
			var figure *show.Figure
			if len(numbered) > 0 {
				figure = lines(numbers(settings[k]), ys, groups, o)
			} else {
				figure = bars(settings[k], ys, groups, o)
			}
			encoded := base64.StdEncoding.EncodeToString(figure.Render().Data["image/png"].([]byte))
			charts = append(charts, chart{name + " against " + o.XLabel, template.URL("data:image/png;base64," + encoded)})
		}
	}
	return charts, more
}

// numbers reads texts, with NaN for what is no finite number.
func numbers(texts []string) []float64 {
	values := make([]float64, len(texts))
	for i, text := range texts {
		var err error
		if values[i], err = strconv.ParseFloat(text, 64); err != nil || math.IsInf(values[i], 0) {
			values[i] = math.NaN()
		}
	}
	return values
}

// A group is the rows that agree in some parameters.
type group struct {
	name string
	rows []int
}

func (t *table) groups(settings [][]string, parameters []int) (groups []group) {
	places := map[string]int{}
	for i := range t.Rows {
		var whole, brief []string
		for _, k := range parameters {
			whole, brief = append(whole, settings[k][i]), append(brief, t.Parameters[k]+" = "+shortened(settings[k][i]))
		}
		key := fmt.Sprintf("%q", whole)
		if _, known := places[key]; !known {
			places[key], groups = len(groups), append(groups, group{name: strings.Join(brief, ", ")})
		}
		groups[places[key]].rows = append(groups[places[key]].rows, i)
	}
	return groups
}

// shortened returns the end of a value that may be a long path.
func shortened(value string) string {
	if dir, file := filepath.Split(value); filepath.Dir(filepath.Clean(dir)) != "." && file != "" {
		return filepath.Join(filepath.Base(dir), file)
	}
	return value
}

// lines returns a chart with a line through each group's points. A run with no result is a gap.
func lines(xs, ys []float64, groups []group, o show.Options) *show.Figure {
	const logSpan = 100
	if o.LogX = slices.Min(xs) > 0 && slices.Max(xs) >= logSpan*slices.Min(xs); len(groups) > len(lineColors) {
		return show.Scatter(xs, ys, o)
	}
	across, up := make([][]float64, len(groups)), make([][]float64, len(groups))
	for i, g := range groups {
		for _, row := range slices.SortedFunc(slices.Values(g.rows), func(a, b int) int { return cmp.Compare(xs[a], xs[b]) }) {
			across[i], up[i] = append(across[i], xs[row]), append(up[i], ys[row])
		}
		o.Names = append(o.Names, g.name)
	}
	o.Colors = lineColors
	return show.Line(across, up, o).With(show.Scatter(across, up, show.Options{Names: make([]string, len(groups)), Colors: lineColors}))
}

// bars returns a chart with a bar for each group at each value of a parameter, or a dot for each run if they are too many.
func bars(values []string, ys []float64, groups []group, o show.Options) *show.Figure {
	var distinct, names []string
	for _, value := range values {
		if len(distinct) <= mostBars && !slices.Contains(distinct, value) {
			distinct, names = append(distinct, value), append(names, shortened(value))
		}
	}
	if len(distinct) > mostBars || len(groups) > len(lineColors) {
		o.XLabel = "run, in the table's order"
		return show.Scatter(nil, ys, o)
	}
	heights := make([][]float64, len(groups))
	for i, g := range groups {
		heights[i], o.Names = slices.Repeat([]float64{math.NaN()}, len(distinct)), append(o.Names, g.name)
		for _, row := range g.rows {
			heights[i][slices.Index(distinct, values[row])] = ys[row]
		}
	}
	return show.Bars(names, heights, o)
}
