// Package notebooks holds the notebooks that come with the program: the tour, the recipes, the gallery and the papers.
package notebooks

import (
	"embed"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"strings"
	"syscall"

	"github.com/gopherscope/gopherscope/internal/atomicfile"
)

//go:embed *.ipynb */*.ipynb
var files embed.FS

// Scheme before a name on the command line means the built-in notebook even where a file has that name.
const Scheme = "builtin:"

// Paths returns each notebook's path, such as "recipes/segment-volume.ipynb", in order.
func Paths() []string {
	top, _ := fs.Glob(files, "*.ipynb") // only a malformed pattern fails
	nested, _ := fs.Glob(files, "*/*.ipynb")
	return append(top, nested...)
}

// Name returns the name of the notebook at one of the [Paths], such as "segment-volume".
func Name(file string) string { return strings.TrimSuffix(path.Base(file), ".ipynb") }

// Find returns the text of the notebook that has the given name or path.
func Find(name string) (text []byte, ok bool) {
	for _, file := range Paths() {
		if name == Name(file) || name == file {
			text, err := files.ReadFile(file)
			return text, err == nil
		}
	}
	return nil, false
}

// Read reads a file, or else the built-in notebook of that name, whose path is empty.
func Read(name string) (text []byte, path string, err error) {
	if builtIn, ok := strings.CutPrefix(name, Scheme); ok {
		if text, ok := Find(builtIn); ok {
			return text, "", nil
		}
	}
	if text, err = os.ReadFile(name); err == nil {
		return text, name, nil
	}
	missing := errors.Is(err, os.ErrNotExist)
	if text, ok := Find(name); ok && (missing || errors.Is(err, syscall.EISDIR)) {
		return text, "", nil
	}
	if !missing {
		return nil, "", err
	}
	var names []string
	for _, file := range Paths() {
		names = append(names, Name(file))
	}
	return nil, "", fmt.Errorf("%q is neither a file nor a built-in notebook (%s)", name, strings.Join(names, ", "))
}

// Write puts the notebooks into a folder, overwriting nothing, and logs what it does with each.
func Write(dir string, log io.Writer) error {
	for _, file := range Paths() {
		path := filepath.Join(dir, file)
		if _, err := os.Lstat(path); err == nil {
			fmt.Fprintln(log, "kept ", path)
			continue
		} else if !errors.Is(err, fs.ErrNotExist) {
			return err
		}
		if err := os.MkdirAll(filepath.Dir(path), 0o777); err != nil {
			return err
		}
		text, _ := Find(file)
		if err := atomicfile.WriteFile(path, text); err != nil {
			return err
		}
		fmt.Fprintln(log, "wrote", path)
	}
	return nil
}
