package symbols_test

import (
	"go/constant"
	"go/importer"
	"go/token"
	"go/types"
	"os/exec"
	"strings"
	"testing"

	"github.com/gopherscope/gopherscope/symbols"
)

func TestEveryNameCanBeLookedUp(t *testing.T) {
	for _, path := range symbols.Paths() {
		for _, name := range symbols.Names(path) {
			s, ok := symbols.Lookup(path, name)
			if !ok || s.Untyped != nil && s.Untyped.Kind() == constant.Unknown {
				t.Errorf("%s.%s is %+v, %v", path, name, s, ok)
			}
			if s.Type == nil && strings.Contains(path, "gopherscope") {
				t.Errorf("%s.%s is generic, so no cell can use it", path, name)
			}
		}
	}
}

func TestConstantsAreExact(t *testing.T) {
	if _, err := exec.LookPath("go"); err != nil {
		t.Skip("needs the go command")
	}
	for _, path := range []string{"math", "unicode", "time"} {
		pkg, err := importer.Default().Import(path)
		if err != nil {
			t.Fatal(err)
		}
		for _, name := range symbols.Names(path) {
			s, _ := symbols.Lookup(path, name)
			if s.Untyped != nil && name != "Version" && !constant.Compare(s.Untyped, token.EQL, pkg.Scope().Lookup(name).(*types.Const).Val()) {
				t.Errorf("%s.%s is %s", path, name, s.Untyped.ExactString())
			}
		}
	}
}
