package sweep

import (
	"encoding/base64"
	"math"
	"strings"
	"testing"

	"github.com/gopherscope/gopherscope/kernel/runner"
	"github.com/gopherscope/gopherscope/stdlib/show"
)

// tableOf returns the table of runs that are each written as their parameters' values and then their dice.
func tableOf(parameters []string, runs ...string) *table {
	out := &table{Parameters: parameters, Values: []string{"note", "dice"}}
	for _, run := range runs {
		words := strings.Split(run, " ")
		r := row{values: map[string]string{"dice": words[len(parameters)], "note": "text"}}
		for _, word := range words[:len(parameters)] {
			r.Parameters = append(r.Parameters, runner.Parameter{Value: word})
		}
		out.Rows = append(out.Rows, r)
	}
	return out
}

func TestChartsShowEachResultAgainstTheParameter(t *testing.T) {
	xs, ys := [][]float64{{1, 2, 4}, {1, 2, 4}}, [][]float64{{0.5, 0.75, 0.25}, {0.1, math.NaN(), 0.3}}
	o := show.Options{XLabel: "sigma", YLabel: "dice", Width: chartWidth, Names: []string{"input = a", "input = b"}, Colors: lineColors}
	for _, c := range []struct {
		table *table
		name  string
		want  *show.Figure
	}{
		{
			tableOf([]string{"input", "fixed", "sigma"}, "a 7 4 0.25", "a 7 1 0.5", "a 7 2 0.75", "b 7 4 0.3", "b 7 1 0.1", "b 7 2 "), "dice against sigma",
			show.Line(xs, ys, o).With(show.Scatter(xs, ys, show.Options{Names: []string{"", ""}, Colors: lineColors})),
		},
		{
			tableOf([]string{"input"}, "/data/p1/ct.nii 0.5", "b 0.9"), "dice against input",
			show.Bars([]string{"p1/ct.nii", "b"}, []float64{0.5, 0.9}, show.Options{XLabel: "input", YLabel: "dice", Width: chartWidth}),
		},
	} {
		charts, more := c.table.charts("sweep")
		want := base64.StdEncoding.EncodeToString(c.want.Render().Data["image/png"].([]byte))
		if len(charts) != 1 || more != 0 || charts[0].Name != c.name || !strings.HasSuffix(string(charts[0].Picture), want) {
			t.Errorf("%s: got %d charts, or another picture", c.name, len(charts))
		}
	}
	if charts, _ := tableOf([]string{"input"}, "a 1").charts("sweep"); len(charts) > 0 {
		t.Error("a single run has a chart")
	}
}
