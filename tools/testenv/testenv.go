// Package testenv finds what tests need from outside the module: public data, and tools such as Python.
package testenv

import (
	"flag"
	"os"
	"os/exec"
	"path/filepath"
	"testing"
)

// Root returns the module's folder, or the working folder where the test binary runs outside a checkout.
func Root() string {
	start, _ := os.Getwd()
	for dir := start; dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		if _, err := os.Stat(filepath.Join(dir, "go.mod")); err == nil {
			return dir
		}
	}
	return start
}

// Data returns the path of a public data file, such as "volumes/thorax_ct_256.nii.gz", and skips the test if it is absent.
func Data(t testing.TB, name string) string {
	t.Helper()
	dir := os.Getenv("GOPHERSCOPE_DATA")
	if dir == "" {
		dir = filepath.Join(Root(), "..", "shared", "data")
	}
	path := filepath.Join(dir, filepath.FromSlash(name))
	if _, err := os.Stat(path); err != nil {
		t.Skipf("public data file %s is absent; set GOPHERSCOPE_DATA", name)
	}
	return path
}

// Tool returns the path of a program that scripts/tools installs, such as "python".
// scripts/test names their folder in GOPHERSCOPE_TOOLS_BIN; a bare go test skips the tests that need one.
func Tool(t testing.TB, name string) string {
	t.Helper()
	dir := os.Getenv("GOPHERSCOPE_TOOLS_BIN")
	if dir == "" {
		t.Skipf("needs %s; run scripts/test, or set GOPHERSCOPE_TOOLS_BIN=$(scripts/tools)", name)
	}
	path, err := exec.LookPath(filepath.Join(dir, name))
	if err != nil {
		t.Fatalf("%v; add it to scripts/environment.yml", err)
	}
	return path
}

var long = flag.Bool("long", false, "also run the tests that are too long for CI")

// Long skips a test that is too long for CI, unless go test was given -long.
func Long(t testing.TB) {
	t.Helper()
	if !*long {
		t.Skip("takes long; run with -long")
	}
}
