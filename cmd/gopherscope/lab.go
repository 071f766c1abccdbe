package main

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"slices"
	"strconv"
	"strings"
	"syscall"

	"github.com/spf13/pflag"

	"github.com/gopherscope/gopherscope/kernel/jupyter"
)

// examplesDir is where lab puts the built-in notebooks, inside the working folder so that JupyterLab can reach them.
const examplesDir = "gopherscope-examples"

var labCommand = command{
	name:    "lab",
	args:    "[-- JUPYTER_FLAG...]",
	summary: "open JupyterLab in this folder, with the kernel and the examples",
	maxArgs: -1,
	setup: func(flags *pflag.FlagSet) func([]string) error {
		port := flags.Int("port", 0, "listen on this `PORT` of 127.0.0.1 (default 8888, or the next that is free)")
		noBrowser := flags.Bool("no-browser", false, "only print the address")
		session := addSessionFlags(flags)
		return func(args []string) error {
			if len(args) > 0 && flags.ArgsLenAtDash() != 0 {
				return usagef("unexpected argument %q; JupyterLab's own go after --", args[0])
			}
			lab, err := findLab()
			if err != nil {
				return err
			}
			if err := install("", session, jupyter.Name); err != nil {
				return err
			}
			if !slices.ContainsFunc(args, func(arg string) bool { return arg == "--ip" || strings.HasPrefix(arg, "--ip=") }) {
				lab = append(lab, "--ip=127.0.0.1")
			}
			if err := writeExamples(examplesDir); err != nil {
				fmt.Fprintln(os.Stderr, "gopherscope: going on without the examples:", err)
			} else {
				lab = append(lab, "--LabApp.default_url=/lab/tree/"+examplesDir+"/tour.ipynb")
			}
			if *port != 0 {
				lab = append(lab, "--port="+strconv.Itoa(*port))
			}
			if *noBrowser {
				lab = append(lab, "--no-browser")
			}
			if os.Geteuid() == 0 && !slices.Contains(args, "--allow-root") {
				lab = append(lab, "--allow-root") // as in a container; the token still guards it
			}
			return syscall.Exec(lab[0], append(lab, args...), os.Environ())
		}
	},
}

// findLab returns the command that starts JupyterLab.
func findLab() ([]string, error) {
	if path, err := exec.LookPath("jupyter-lab"); err == nil {
		return []string{path}, nil
	}
	// "pip install --user" puts programs in a folder that is often not on the PATH.
	for _, lab := range [][]string{{"jupyter", "lab"}, {"python3", "-m", "jupyterlab"}} {
		path, err := exec.LookPath(lab[0])
		if err == nil && exec.Command(path, append(slices.Clone(lab[1:]), "--version")...).Run() == nil {
			return append([]string{path}, lab[1:]...), nil
		}
	}
	return nil, errors.New("JupyterLab was not found; install it with: python3 -m pip install jupyterlab")
}
