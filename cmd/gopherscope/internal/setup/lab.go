package setup

import (
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"slices"
	"strconv"
	"strings"
	"syscall"

	"github.com/gopherscope/gopherscope/kernel/jupyter"
	"github.com/gopherscope/gopherscope/notebooks"
)

// examplesDir is where a Lab puts the built-in notebooks, inside the working folder so that JupyterLab can reach them.
const examplesDir = "gopherscope-examples"

// A Lab is a JupyterLab that has the kernel and the examples.
type Lab struct {
	Port        int // 0 for Jupyter's choice
	NoBrowser   bool
	KernelFlags []string
}

// Exec replaces this process with JupyterLab, which gets args too.
func (l Lab) Exec(args []string, log, warnings io.Writer) error {
	lab, err := FindLab()
	if err != nil {
		return err
	}
	if err := Install(log, "", l.KernelFlags, jupyter.Name); err != nil {
		return err
	}
	if !slices.ContainsFunc(args, func(arg string) bool { return arg == "--ip" || strings.HasPrefix(arg, "--ip=") }) {
		lab = append(lab, "--ip=127.0.0.1")
	}
	if err := notebooks.Write(examplesDir, log); err != nil {
		fmt.Fprintln(warnings, "gopherscope: going on without the examples:", err)
	} else {
		lab = append(lab, "--LabApp.default_url=/lab/tree/"+examplesDir+"/tour.ipynb")
	}
	if l.Port != 0 {
		lab = append(lab, "--port="+strconv.Itoa(l.Port))
	}
	if l.NoBrowser {
		lab = append(lab, "--no-browser")
	}
	if os.Geteuid() == 0 && !slices.Contains(args, "--allow-root") {
		lab = append(lab, "--allow-root") // as in a container; the token still guards it
	}
	return syscall.Exec(lab[0], append(lab, args...), os.Environ())
}

// FindLab returns the command that starts JupyterLab.
func FindLab() ([]string, error) {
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
