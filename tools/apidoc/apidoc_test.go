package main

import (
	"go/ast"
	"go/parser"
	"go/token"
	"go/types"
	"strings"
	"testing"
)

func TestTheReferenceIsFresh(t *testing.T) {
	if folder, err := referenceFolder(); err != nil || len(folder.Stale()) > 0 {
		t.Errorf("out of date: %v (%v); run go generate ./symbols", folder.Stale(), err)
	}
}

func TestWhatCountsAsLeavingTheListing(t *testing.T) {
	const before = `package p
		type Mode int
		const (A Mode = iota; B)
		type Options struct{ Size int; hidden int }
		func (o Options) Get(name string) int { return 0 }
		type Source interface{ Read() }
		var V error
		func F(a, b int, more ...float64) (err error) { return }`
	lines := func(source string) []string {
		positions := token.NewFileSet()
		file, err := parser.ParseFile(positions, "p.go", source, 0)
		if err != nil {
			t.Fatal(err)
		}
		p, err := new(types.Config).Check("p", positions, []*ast.File{file}, nil)
		if err != nil {
			t.Fatal(err)
		}
		return describe(p)
	}
	for _, c := range []struct {
		old, new string
		breaks   bool
	}{
		{"func F", "func G", true}, {"a, b int", "a, b int64", true}, {"...float64", "[]float64", true}, {"Size int", "size int", true},
		{"; B", "; C; B", true}, {"(o Options)", "(o *Options)", true}, {"Read()", "Read(); Close()", true}, {"V error", "V any", true},
		{"a, b int", "x int, y int", false}, {"hidden int", "More string", false}, {"; B", "; B; C", false}, {"(err error)", "(_ error)", false},
	} {
		if gone := lost(lines(before), lines(strings.Replace(before, c.old, c.new, 1))); len(gone) > 0 != c.breaks {
			t.Errorf("%s to %s loses %q", c.old, c.new, gone)
		}
	}
}

func TestTheListingIsWhatIsExported(t *testing.T) {
	listed, err := readListing()
	if err != nil {
		t.Fatal(err)
	}
	now, err := exported()
	if err != nil {
		t.Fatal(err)
	}
	for _, line := range lost(listed, now) {
		t.Errorf("promised in docs/api.txt, but gone or changed: %s", line)
	}
	for _, line := range lost(now, listed) {
		t.Errorf("exported but not promised; unexport it, or run go run ./tools/apidoc -list: %s", line)
	}
}
