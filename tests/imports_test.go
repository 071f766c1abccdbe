package tests

import (
	"go/types"
	"os"
	"os/exec"
	"slices"
	"strings"
	"testing"

	"golang.org/x/tools/go/packages"

	"github.com/gopherscope/gopherscope/tools/testenv"
)

const modulePrefix = "github.com/gopherscope/gopherscope/"

// layers are the top-level folders, lowest first. The product is all below "tools".
var layers = []string{"internal", "notebooks", "cuda", "compiler", "gpu", "stdlib", "symbols", "kernel", "cmd", "tools", "tests"}

func layerOf(path string) int {
	top, _, _ := strings.Cut(path, "/")
	return slices.Index(layers, top)
}

// paperOf returns the paper that a package belongs to, or "". A paper is what has a notebook in notebooks/papers.
func paperOf(path string) string {
	parts := append(strings.Split(path, "/"), "")
	if _, err := os.Stat(testenv.Root() + "/notebooks/papers/" + parts[1] + ".ipynb"); err == nil && parts[0] == "stdlib" {
		return parts[1]
	}
	return ""
}

func mayImport(from, to string) bool {
	if layerOf(from) != layerOf(to) {
		return layerOf(to) >= 0 && layerOf(to) < layerOf(from)
	}
	return paperOf(to) == "" || paperOf(to) == paperOf(from)
}

func TestImportsRunOneWay(t *testing.T) {
	list := exec.Command("go", "list", "-f", `{{.ImportPath}} {{join .Imports " "}}`, "./...")
	list.Dir, list.Stderr = testenv.Root(), t.Output()
	out, err := list.Output()
	must(t, err)
	checked := 0
	for line := range strings.Lines(string(out)) {
		paths := strings.Fields(line)
		from := strings.TrimPrefix(paths[0], modulePrefix)
		if layerOf(from) < 0 {
			t.Errorf("%s is in no layer", from)
		}
		for _, path := range paths[1:] {
			if to, ours := strings.CutPrefix(path, modulePrefix); ours {
				if checked++; !mayImport(from, to) {
					t.Errorf("%s imports %s", from, to)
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
		{"internal/output", "gpu"}, {"compiler/ir", "gpu/core"}, {"cmd/gopherscope", "tools/testenv"},
	} {
		if mayImport(c[0], c[1]) {
			t.Errorf("%s may import %s", c[0], c[1])
		}
	}
}

// A function in an exported variable can be set from above, and then called from below, past the rule of imports.
func TestNoPackageExportsAFunctionVariable(t *testing.T) {
	config := &packages.Config{Mode: packages.NeedName | packages.NeedTypes, Dir: testenv.Root()}
	list, err := packages.Load(config, "./stdlib/...", "./gpu/...", "./internal/...")
	must(t, err)
	if len(list) == 0 || packages.PrintErrors(list) > 0 {
		t.Fatal("the packages do not load")
	}
	for _, p := range list {
		for _, name := range p.Types.Scope().Names() {
			if v, ok := p.Types.Scope().Lookup(name).(*types.Var); ok && v.Exported() {
				if _, ok := v.Type().Underlying().(*types.Signature); ok {
					t.Errorf("%s.%s is a variable that holds a function", p.PkgPath, name)
				}
			}
		}
	}
}
