package tests

import (
	"os"
	"path/filepath"
	"testing"

	"golang.org/x/mod/modfile"
	"golang.org/x/mod/zip"

	"github.com/gopherscope/gopherscope/tools/testenv"
)

// A build in the checkout does not notice what "go install" refuses. scripts/release-check tries the real thing.
func TestGoInstallWouldAcceptTheModule(t *testing.T) {
	_, err := zip.CheckDir(testenv.Root())
	must(t, err)
	text, err := os.ReadFile(filepath.Join(testenv.Root(), "go.mod"))
	must(t, err)
	file, err := modfile.Parse("go.mod", text, nil)
	must(t, err)
	if len(file.Replace)+len(file.Exclude) > 0 {
		t.Error("go.mod has a replace or exclude line")
	}
}
