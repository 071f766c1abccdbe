// Package notebooks holds the notebooks that come with the program: the tour, the recipes and the papers.
package notebooks

import (
	"embed"
	"io/fs"
	"path"
	"strings"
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
