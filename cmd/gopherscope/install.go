package main

import (
	"fmt"
	"io"
	"os"
	"path/filepath"
	"regexp"

	"github.com/spf13/pflag"

	"github.com/gopherscope/gopherscope/internal/atomicfile"
	"github.com/gopherscope/gopherscope/kernel"
	"github.com/gopherscope/gopherscope/kernel/jupyter"
)

var installCommand = command{
	name:    "install",
	summary: "register the kernel with Jupyter",
	setup: func(flags *pflag.FlagSet) func([]string) error {
		prefix := flags.String("prefix", "", "install into the Python environment at `DIR`, not for the current user")
		alias := flags.Bool("as-gophernotes", false, "also register it as gophernotes, for notebooks that name that kernel")
		session := addSessionFlags(flags)
		return func([]string) error {
			if *alias {
				return install(*prefix, session, jupyter.Name, "gophernotes")
			}
			return install(*prefix, session, jupyter.Name)
		}
	},
}

// install registers this program as a kernel under each name.
func install(prefix string, session *sessionFlags, names ...string) error {
	if err := session.check(); err != nil {
		return err
	}
	home, err := jupyter.Spec{Name: jupyter.Name, Prefix: prefix}.Dir()
	if err != nil {
		return err
	}
	program, err := lastingProgram(home)
	if err != nil {
		return err
	}
	for _, name := range names {
		label := jupyter.Name
		if name != jupyter.Name {
			label += " as " + name
		}
		if session.engine == string(kernel.Yaegi) {
			label += ", yaegi"
		}
		spec := jupyter.Spec{
			Name: name, DisplayName: "Go (" + label + ")", Prefix: prefix,
			Command: append([]string{program, "kernel"}, session.args()...),
		}
		if err := spec.Install(); err != nil {
			return err
		}
		dir, _ := spec.Dir() // Install has found it
		fmt.Printf("Installed the kernel %s in %s\n", name, dir)
	}
	return nil
}

// builtByGoRun matches where "go run" puts a program: a temporary folder, or an entry of the build cache.
var builtByGoRun = regexp.MustCompile(`/go-build\d+/b\d+/|/[0-9a-f]{64}-d/`)

// lastingProgram returns this program's path. One that "go run" will delete is first copied into dir.
func lastingProgram(dir string) (string, error) {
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
