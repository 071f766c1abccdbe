package kernel_test

import (
	"encoding/json"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/gopherscope/gopherscope/kernel"
)

// A notebook is some cells, all that they print, and the indices of those that must fail.
type notebook struct {
	Name   string
	Cells  []string
	Stdout string
	Errors []int
}

func (n notebook) check(t *testing.T, engine kernel.Engine) {
	s := newSession(t, kernel.Options{Engine: engine})
	errs := make([]error, len(n.Cells))
	printed := capture(t, &os.Stdout, func() {
		for i, code := range n.Cells {
			_, errs[i] = s.Execute(t.Context(), kernel.Cell{Code: code})
		}
	})
	for i, err := range errs {
		if must := slices.Contains(n.Errors, i); err != nil && !must {
			t.Errorf("%s", full(err))
		} else if err == nil && must {
			t.Errorf("cell %d did not fail", i+1)
		}
	}
	got, want := strings.Split(printed+"(the end)", "\n"), strings.Split(n.Stdout+"(the end)", "\n")
	for i := range min(len(got), len(want)) {
		if got[i] != want[i] {
			t.Fatalf("line %d of the output is\n%s\nwant\n%s", i+1, got[i], want[i])
		}
	}
}

func readCases(t *testing.T) []notebook {
	text, err := os.ReadFile("testdata/cells.json")
	if err != nil {
		t.Fatal(err)
	}
	var cases []notebook
	if err := json.Unmarshal(text, &cases); err != nil {
		t.Fatal(err)
	}
	return cases
}

func TestCases(t *testing.T) {
	eachPart(t, func(t *testing.T, engine kernel.Engine) {
		for _, n := range readCases(t) {
			t.Run(n.Name, func(t *testing.T) { n.check(t, engine) })
		}
	})
}
