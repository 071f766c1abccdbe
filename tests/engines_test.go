package tests

import (
	"fmt"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/gopherscope/gopherscope/notebooks"
)

var (
	// timing matches the name of a value or a claim that depends on the clock.
	timing = regexp.MustCompile(`(?i)(^|[^a-z])(times?|timing|ms|µs|seconds?|speed.?up|faster|fps|throughput)($|[^a-z])`)

	// clock matches a cell that reads the clock or names a temporary file. Any text after it may differ between runs.
	clock = regexp.MustCompile(`\btime\.|%time|Elapsed|Temp`)

	duration = regexp.MustCompile(`[\d.]+ ?(ns|µs|ms|s)\b`)
)

// valuesOn runs a notebook, and returns by name what it recorded and what its cells showed, times aside.
func valuesOn(t *testing.T, engine, notebook string) map[string]any {
	d := newDesk(t)
	args := []string{"run", notebook, "--engine", engine, "--results", "out.json", "-o", "out.ipynb"}
	if text, _ := notebooks.Find(notebook); strings.Contains(string(text), `"quick := `) {
		args = append(args, "-p", "quick=true")
	}
	if notebooks.Name(notebook) == "light-in-mesh" { // the default's photons take long, and no engine has a part in them
		args = append(args, "-p", "order=3")
	}
	d.gopherscope(args...)
	results, values := d.results(), map[string]any{}
	if results.Provenance.Engine != engine {
		t.Fatalf("it ran on %s, not %s", results.Provenance.Engine, engine)
	}
	for name, value := range results.Values {
		if !timing.MatchString(name) {
			values["value "+name] = value
		}
	}
	for _, claim := range results.Claims {
		if name := fmt.Sprint(claim["name"]); !timing.MatchString(name) {
			values["claim "+name] = []any{claim["ours"], claim["verdict"]}
		}
	}
	for _, cell := range d.codeCells("out.ipynb") {
		if clock.MatchString(string(cell.Source)) {
			break
		}
		// Progress is display data, and how much of it is shown depends on the clock.
		cell.Outputs = slices.DeleteFunc(cell.Outputs, func(o storedOutput) bool { return o.Type == "display_data" })
		if text := strings.ReplaceAll(cell.text(), d.dir, ""); text != "" {
			values[fmt.Sprint("cell ", cell.Count)] = duration.ReplaceAllString(text, "")
		}
	}
	return values
}

func TestNotebooksGiveTheSameValuesOnBothEngines(t *testing.T) {
	t.Parallel()
	for _, notebook := range notebooks.Paths() {
		t.Run(notebooks.Name(notebook), func(t *testing.T) {
			t.Parallel()
			ixgo, yaegi := valuesOn(t, "ixgo", notebook), valuesOn(t, "yaegi", notebook)
			if t.Log(len(ixgo), "values"); len(ixgo) == 0 || len(ixgo) != len(yaegi) {
				t.Errorf("there are %d values on ixgo and %d on yaegi", len(ixgo), len(yaegi))
			}
			for name, value := range ixgo {
				if !reflect.DeepEqual(value, yaegi[name]) {
					t.Errorf("%s is\n%v\non ixgo, and on yaegi\n%v", name, value, yaegi[name])
				}
			}
		})
	}
}
