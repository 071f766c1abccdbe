// Package generated keeps a folder of generated files in step with its generator.
package generated

import (
	"bytes"
	"errors"
	"os"
	"path/filepath"
	"slices"
)

// A Folder holds Files, by their names, and no other file that matches Pattern.
type Folder struct {
	Dir, Pattern string
	Files        map[string][]byte
}

// Stale returns the names of the files that are to be written or removed.
func (f Folder) Stale() (names []string) {
	present, _ := filepath.Glob(filepath.Join(f.Dir, f.Pattern)) // only a malformed pattern fails
	for _, path := range present {
		if f.Files[filepath.Base(path)] == nil {
			names = append(names, filepath.Base(path))
		}
	}
	for name, want := range f.Files {
		if have, _ := os.ReadFile(filepath.Join(f.Dir, name)); !bytes.Equal(have, want) {
			names = append(names, name)
		}
	}
	slices.Sort(names)
	return names
}

// Write brings the folder up to date.
func (f Folder) Write() (err error) {
	for _, name := range f.Stale() {
		if path := filepath.Join(f.Dir, name); f.Files[name] == nil {
			err = errors.Join(err, os.Remove(path))
		} else {
			err = errors.Join(err, os.WriteFile(path, f.Files[name], 0o644))
		}
	}
	return err
}
