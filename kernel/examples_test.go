package kernel_test

import (
	"go/ast"
	"go/doc"
	"go/parser"
	"go/token"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/gopherscope/gopherscope/kernel"
	"github.com/gopherscope/gopherscope/tools/testenv"
)

// An example is one of a package's, as cells: the other declarations of its file, and then its body.
type example struct {
	*doc.Example
	dir   string
	cells []string
}

func examplesIn(t *testing.T, path string) []example {
	text, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	file, err := parser.ParseFile(token.NewFileSet(), path, text, parser.ParseComments)
	if err != nil {
		t.Fatal(err)
	}
	between := func(from, to token.Pos) string { return string(text[from-file.FileStart : to-file.FileStart]) }
	var rest string
	bodies := map[string]string{}
	for _, decl := range file.Decls {
		if f, ok := decl.(*ast.FuncDecl); ok && strings.HasPrefix(f.Name.Name, "Example") {
			bodies[f.Name.Name] = between(f.Body.Lbrace+1, f.Body.Rbrace)
		} else {
			rest += between(decl.Pos(), decl.End()) + "\n"
		}
	}
	var list []example
	for _, e := range doc.Examples(file) {
		list = append(list, example{e, filepath.Dir(path), []string{rest, bodies["Example"+e.Name]}})
	}
	return list
}

func TestEveryExampleRunsAsACell(t *testing.T) {
	var examples []example
	for _, top := range []string{"gpu", "stdlib"} {
		err := filepath.WalkDir(filepath.Join(testenv.Root(), top), func(path string, _ fs.DirEntry, err error) error {
			if strings.HasSuffix(path, "_test.go") && !strings.Contains(path, filepath.Join(top, "internal")) {
				examples = append(examples, examplesIn(t, path)...)
			}
			return err
		})
		if err != nil {
			t.Fatal(err)
		}
	}
	if len(examples) == 0 {
		t.Fatal("found no examples")
	}
	t.Log(len(examples), "examples")
	lines := func(text string, unordered bool) []string {
		list := strings.Split(strings.TrimSpace(text), "\n")
		if unordered {
			slices.Sort(list)
		}
		return list
	}
	eachEngine(t, func(t *testing.T, engine kernel.Engine) {
		for _, e := range examples {
			t.Run(filepath.Base(e.dir)+"/"+e.Name, func(t *testing.T) {
				s := newSession(t, kernel.Options{Engine: engine})
				if e.Output == "" && !e.EmptyOutput { // go test only compiles it
					run(t, s, e.cells[0], "func example() {"+e.cells[1]+"}")
					return
				}
				t.Chdir(e.dir)
				printed := capture(t, &os.Stdout, func() { run(t, s, e.cells...) })
				if !slices.Equal(lines(printed, e.Unordered), lines(e.Output, e.Unordered)) {
					t.Errorf("printed\n%s\nwant\n%s", printed, e.Output)
				}
			})
		}
	})
}
