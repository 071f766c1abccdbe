// Package folder writes a set of results into a folder that may have been used, so that old results never stand among the
// new, and no file of another origin is removed or replaced. A hidden list in the folder has the hash of each result.
package folder

import (
	"bytes"
	"cmp"
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/gopherscope/gopherscope/internal/atomicfile"
	"github.com/gopherscope/gopherscope/internal/ledger"
)

// A Kind is a sort of result.
type Kind struct {
	Name string // in the plural, such as "masks"

	// Named reports whether a file of this name would be taken for one of the new results.
	Named func(name string) bool

	// Made reports whether a file is just as we write such results. It stands in for the list, which format 1 lacks.
	Made func(path string) bool
}

// A Folder takes one set of results.
type Folder struct {
	dir, list string
	old       []string // the results that are to go
	begun     bool
}

// Open makes the folder if need be, and refuses one that cannot take the results. It changes no file.
// It also refuses to remove an input: one that guards the process, or one of inputs.
func Open(dir string, kind Kind, inputs *ledger.Ledger) (*Folder, error) {
	f := &Folder{dir: dir, list: filepath.Join(dir, "."+kind.Name+".gopherscope")}
	if err := os.MkdirAll(dir, 0o777); err != nil {
		return nil, fmt.Errorf("cannot make the folder for the %s: %w", kind.Name, err)
	} else if err := atomicfile.Try(f.list); err != nil {
		return nil, err
	}
	entries, err := os.ReadDir(dir)
	if err != nil {
		return nil, err
	}
	hashes := f.readList()
	for _, entry := range entries {
		name, path := entry.Name(), filepath.Join(dir, entry.Name())
		recorded, listed := hashes[name]
		switch {
		case entry.Type().IsRegular() && (listed && recorded == hash(path) || !listed && kind.Named(name) && kind.Made(path)):
			f.old = append(f.old, path)
			if err := cmp.Or(inputs.Check(path), ledger.Check(path)); err != nil {
				return nil, err
			}
		case kind.Named(name):
			return nil, fmt.Errorf("%s is not one of the %s as gopherscope wrote them, and would be replaced or taken for one; "+
				"move it, or give the %[2]s a folder of their own", path, kind.Name)
		case hashes == nil && entry.Type().IsRegular() && kind.Made(path):
			return nil, fmt.Errorf("%s seems to be one of the %s of another input; move those, or give the new ones a folder of their own", path, kind.Name)
		}
	}
	return f, nil
}

// readList returns the hash of each result by its name, or nil if there is no list.
func (f *Folder) readList() map[string]string {
	text, err := os.ReadFile(f.list)
	if err != nil {
		return nil
	}
	hashes := map[string]string{}
	for line := range bytes.Lines(text) {
		var sum, name string
		if _, err := fmt.Sscanf(string(line), "%s %q", &sum, &name); err == nil {
			hashes[name] = sum
		}
	}
	return hashes
}

func hash(path string) string {
	content, _ := os.ReadFile(path) // a file that cannot be read matches no result
	return fmt.Sprintf("%x", sha256.Sum256(content))
}

// Write has save write one result, and returns its path. The first call removes the old results.
func (f *Folder) Write(name string, save func(path string) error) (path string, err error) {
	if strings.Contains(name, "/") {
		return "", fmt.Errorf("cannot write %q in %s: the name has a slash", name, f.dir)
	}
	if !f.begun {
		for _, old := range f.old {
			if err := os.Remove(old); err != nil && !errors.Is(err, fs.ErrNotExist) {
				return "", err
			}
		}
		if err := atomicfile.WriteFile(f.list, nil); err != nil {
			return "", err
		}
		f.begun = true
	}
	path = filepath.Join(f.dir, name)
	if err := save(path); err != nil {
		return "", err
	}
	list, err := os.OpenFile(f.list, os.O_WRONLY|os.O_APPEND, 0)
	if err != nil {
		return "", err
	}
	_, err = fmt.Fprintf(list, "%s %q\n", hash(path), name)
	return path, errors.Join(err, list.Close())
}
