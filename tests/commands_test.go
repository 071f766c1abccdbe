package tests

import (
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/gopherscope/gopherscope/notebooks"
)

func TestHelpAndUsage(t *testing.T) {
	t.Parallel()
	d := newDesk(t)
	contains(t, d.gopherscope("help"), "run NOTEBOOK", "install", "lab", "examples DIR", "kernel CONNECTION_FILE")
	contains(t, d.gopherscope("help", "run"), "--allow-errors", "-p, --parameter name=value")
	d.fails(2, `unknown command "rnu"`, "rnu")
	d.fails(2, "ixgo or yaegi", "install", "--engine", "gomacro")
	d.fails(1, "absent.json", "kernel", "absent.json")
	d.write("empty.json", "{}")
	d.fails(1, "not a connection file", "kernel", "empty.json")
}

func TestInstall(t *testing.T) {
	t.Parallel()
	d := newDesk(t)
	const kernels, theirs = "env/share/jupyter/kernels/", `{"argv": ["gophernotes"]}`
	d.write(kernels+"gophernotes/kernel.json", theirs)
	for range 2 {
		d.gopherscope("install", "--prefix", "env", "--as-gophernotes", "--engine", "yaegi")
	}
	for _, name := range []string{"gopherscope", "gophernotes"} {
		var spec struct {
			Argv     []string
			Language string
		}
		d.readJSON(kernels+name+"/kernel.json", &spec)
		if !slices.Equal(spec.Argv[1:], []string{"kernel", "--engine", "yaegi", "{connection_file}"}) || spec.Language != "go" {
			t.Errorf("%s: %+v", name, spec)
		}
	}
	if d.read(kernels+"gophernotes/kernel.json.replaced") != theirs {
		t.Error("the other program's kernel.json was lost")
	}
}

func TestInstallOutlivesGoRun(t *testing.T) {
	t.Parallel()
	d := newDesk(t)
	built := d.path("go-build123/b001/exe/gopherscope")
	must(t, os.MkdirAll(filepath.Dir(built), 0o777))
	d.ok("cp", program(t), built) // not written here: a parallel test's fork would hold the file open, and make it busy
	d.ok(built, "install", "--prefix", "env")
	must(t, os.Remove(built))
	var spec struct{ Argv []string }
	d.readJSON("env/share/jupyter/kernels/gopherscope/kernel.json", &spec)
	contains(t, d.ok(spec.Argv[0], "version"), "gopherscope")
}

func TestExamplesOverwriteNothing(t *testing.T) {
	t.Parallel()
	d := newDesk(t)
	d.write("ex/tour.ipynb", "my edits")
	contains(t, d.gopherscope("examples", "ex"), "kept  ex/tour.ipynb", "wrote ex/recipes/segment-volume.ipynb")
	if d.read("ex/tour.ipynb") != "my edits" {
		t.Error("a file was overwritten")
	}
	d.gopherscope("examples", "fresh")
	var written []string
	for _, file := range notebooks.Paths() {
		written = append(written, "fresh/"+file)
	}
	d.validate(written...)
}

func TestLabSaysHowToGetJupyter(t *testing.T) {
	t.Parallel()
	d := newDesk(t)
	d.env = append(d.env, "PATH="+d.dir)
	d.fails(1, "pip install jupyterlab", "lab")
	if entries, _ := os.ReadDir(d.dir); len(entries) > 0 {
		t.Errorf("it left %v", entries)
	}
}
