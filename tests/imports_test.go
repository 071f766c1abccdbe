package tests

import (
	"os/exec"
	"slices"
	"strings"
	"testing"

	"github.com/gopherscope/gopherscope/internal/testenv"
)

const modulePrefix = "github.com/gopherscope/gopherscope/"

var (
	layers = []string{"cuda", "gpu", "primitives", "papers", "symbols", "kernel", "cmd"}
	papers = []string{"levelset", "spn", "arfi", "framefilter", "saliency"}
)

// layerOf returns a package's place in layers, or -1 for those that any layer may use, and the paper that it belongs to.
func layerOf(path string) (layer int, paper string) {
	parts := append(strings.Split(path, "/"), "")
	switch {
	case parts[0] != "stdlib":
		return slices.Index(layers, parts[0]), ""
	case slices.Contains(papers, parts[1]):
		return slices.Index(layers, "papers"), parts[1]
	}
	return slices.Index(layers, "primitives"), ""
}

func mayImport(from, to string) bool {
	upper, fromPaper := layerOf(from)
	lower, toPaper := layerOf(to)
	return upper < 0 || lower <= upper && (fromPaper == "" || toPaper == "" || fromPaper == toPaper)
}

// The check is of all dependencies, so that no package gets round the rule through internal/.
func TestImportsRunOneWay(t *testing.T) {
	list := exec.Command("go", "list", "-f", `{{.ImportPath}} {{join .Deps " "}}`, "./...")
	list.Dir, list.Stderr = testenv.Root(), t.Output()
	out, err := list.Output()
	must(t, err)
	checked := 0
	for line := range strings.Lines(string(out)) {
		paths := strings.Fields(line)
		from := strings.TrimPrefix(paths[0], modulePrefix)
		if top, _, _ := strings.Cut(from, "/"); !slices.Contains(slices.Concat(layers, []string{"stdlib", "internal", "notebooks", "tests"}), top) {
			t.Errorf("%s is in no layer", from)
		}
		for _, path := range paths[1:] {
			if to, ours := strings.CutPrefix(path, modulePrefix); ours {
				if checked++; !mayImport(from, to) {
					t.Errorf("%s depends on %s", from, to)
				}
			}
		}
	}
	if checked == 0 {
		t.Error("go list showed no imports")
	}
}

func TestTheImportRuleForbids(t *testing.T) {
	for _, c := range [][2]string{
		{"cuda", "gpu"}, {"gpu", "stdlib/fft"}, {"stdlib/volume", "stdlib/levelset"}, {"stdlib/spn", "stdlib/arfi"},
		{"stdlib/levelset", "symbols"}, {"symbols/internal/own", "kernel"}, {"kernel/runner", "cmd/gopherscope"},
	} {
		if mayImport(c[0], c[1]) {
			t.Errorf("%s may import %s", c[0], c[1])
		}
	}
}
