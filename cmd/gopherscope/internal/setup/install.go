// Package setup fits the program to this machine: it examines that, registers the kernel, and starts JupyterLab.
package setup

import (
	"fmt"
	"io"
	"os"
	"path/filepath"
	"regexp"
	"slices"

	"github.com/gopherscope/gopherscope/internal/atomicfile"
	"github.com/gopherscope/gopherscope/kernel"
	"github.com/gopherscope/gopherscope/kernel/jupyter"
)

// Install registers this program, with these flags, as a kernel under each name.
func Install(log io.Writer, prefix string, flags []string, names ...string) error {
	home, err := jupyter.Spec{Name: jupyter.Name, Prefix: prefix}.Dir()
	if err != nil {
		return err
	}
	program, err := LastingProgram(home)
	if err != nil {
		return err
	}
	for _, name := range names {
		label := jupyter.Name
		if name != jupyter.Name {
			label += " as " + name
		}
		if slices.Contains(flags, string(kernel.Yaegi)) {
			label += ", yaegi"
		}
		spec := jupyter.Spec{
			Name: name, DisplayName: "Go (" + label + ")", Prefix: prefix,
			Command: append([]string{program, "kernel"}, flags...),
		}
		if err := spec.Install(); err != nil {
			return err
		}
		dir, _ := spec.Dir() // Install has found it
		fmt.Fprintf(log, "Installed the kernel %s in %s\n", name, dir)
	}
	return nil
}

// builtByGoRun matches where "go run" puts a program: a temporary folder, or an entry of the build cache.
var builtByGoRun = regexp.MustCompile(`/go-build\d+/b\d+/|/[0-9a-f]{64}-d/`)

// LastingProgram returns this program's path. One that "go run" will delete is first copied into dir.
func LastingProgram(dir string) (string, error) {
	program, err := os.Executable()
	if err != nil || !builtByGoRun.MatchString(program) {
		return program, err
	}
	if err := os.MkdirAll(dir, 0o777); err != nil {
		return "", err
	}
	source, err := os.Open(program)
	if err != nil {
		return "", err
	}
	defer source.Close()
	copied := filepath.Join(dir, "gopherscope")
	if err := atomicfile.Write(copied, func(w io.Writer) error { _, err := source.WriteTo(w); return err }); err != nil {
		return "", err
	}
	return copied, os.Chmod(copied, 0o755)
}
