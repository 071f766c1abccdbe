package cuda

import (
	"bytes"
	"os"
	"strings"
	"testing"

	"github.com/gopherscope/gopherscope/tools/cudagen"
)

func TestGeneratedFilesAreFresh(t *testing.T) {
	files, err := cudagen.Load("src")
	if err != nil {
		t.Fatal(err)
	}
	for _, f := range files {
		ptx, _ := os.ReadFile("launch/" + f.Name + ".ptx")
		if !bytes.HasPrefix(ptx, []byte(f.Stamp())) {
			t.Errorf("%s.ptx is stale; run go generate ./cuda", f.Name)
		}
		want, err := f.Launchers()
		if got, _ := os.ReadFile("launch/" + f.Name + "_gen.go"); err != nil || !bytes.Equal(got, want) {
			t.Errorf("%s_gen.go is stale (%v); run go generate ./cuda", f.Name, err)
		}
		for _, name := range f.EntryNames() {
			one := onlyEntry(string(ptx), name)
			if strings.Count(one, ".entry ") != 1 || strings.Count(one, "{") != strings.Count(one, "}") {
				t.Errorf("%s cannot be cut out of %s.ptx", name, f.Name)
			}
		}
	}
}
