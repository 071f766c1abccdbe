package jupyter

import (
	"bytes"
	"cmp"
	_ "embed" // for the logo
	"encoding/json"
	"os"
	"path/filepath"
	"runtime"

	"github.com/gopherscope/gopherscope/internal/atomicfile"
)

// Name is the name by which notebooks ask for the kernel.
const Name = "gopherscope"

//go:embed logo.svg
var logo []byte

// A Spec tells Jupyter how to start a kernel.
type Spec struct {
	Name        string   // as notebooks name it
	DisplayName string   // as menus show it
	Command     []string // the connection file's path is added as its last argument

	// Prefix is the root of the Python environment to install into. If it is empty, the kernel is the current user's.
	Prefix string
}

// Dir returns the folder in which Jupyter looks for the kernel.
func (s Spec) Dir() (string, error) {
	data := os.Getenv("JUPYTER_DATA_DIR")
	switch home, err := os.UserHomeDir(); {
	case s.Prefix != "":
		data = filepath.Join(s.Prefix, "share", "jupyter")
	case data != "":
	case err != nil:
		return "", err
	case runtime.GOOS == "darwin":
		data = filepath.Join(home, "Library", "Jupyter")
	default:
		data = filepath.Join(cmp.Or(os.Getenv("XDG_DATA_HOME"), filepath.Join(home, ".local", "share")), "jupyter")
	}
	return filepath.Abs(filepath.Join(data, "kernels", s.Name))
}

// Install registers the kernel, and its extension for JupyterLab and Notebook. If another program had the name, its kernel.json is kept as kernel.json.replaced.
func (s Spec) Install() error {
	dir, err := s.Dir()
	if err != nil {
		return err
	}
	if err := os.MkdirAll(dir, 0o777); err != nil {
		return err
	}
	const mark = "implementation"
	spec, err := json.MarshalIndent(content{
		"argv":           append(s.Command[:len(s.Command):len(s.Command)], "{connection_file}"),
		"display_name":   s.DisplayName,
		"language":       "go",
		"interrupt_mode": "signal", // which also reaches the programs that a cell has started
		"metadata":       content{mark: Name, "supported_encryption": "curve"},
	}, "", "  ")
	if err != nil {
		return err
	}
	path := filepath.Join(dir, "kernel.json")
	if old, err := os.ReadFile(path); err == nil && !bytes.Contains(old, []byte(`"`+mark+`": "`+Name+`"`)) {
		if err := atomicfile.WriteFile(path+".replaced", old); err != nil {
			return err
		}
	}
	if err := atomicfile.WriteFile(filepath.Join(dir, "logo-svg.svg"), logo); err != nil {
		return err
	}
	if err := installExtension(filepath.Join(dir, "..", "..", "labextensions", Name)); err != nil {
		return err
	}
	return atomicfile.WriteFile(path, append(spec, '\n'))
}
