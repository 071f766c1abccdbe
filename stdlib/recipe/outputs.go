package recipe

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/gopherscope/gopherscope/gpu"
	"github.com/gopherscope/gopherscope/internal/atomicfile"
	"github.com/gopherscope/gopherscope/internal/ledger"
	"github.com/gopherscope/gopherscope/internal/output"
	"github.com/gopherscope/gopherscope/stdlib/internal/folder"
	"github.com/gopherscope/gopherscope/stdlib/internal/format"
	"github.com/gopherscope/gopherscope/stdlib/internal/format/dense"
	"github.com/gopherscope/gopherscope/stdlib/mesh"
	"github.com/gopherscope/gopherscope/stdlib/volume"
)

// CheckOutput returns the error that writing a file would give, such as for an input or a missing folder, and changes nothing.
// If extensions are given, the name must end in one of them, in any letter case. An empty path is no output, and no error.
func CheckOutput(path string, extensions ...string) error {
	if path == "" {
		return nil
	} else if len(extensions) > 0 && !slices.Contains(extensions, strings.ToLower(filepath.Ext(path))) {
		return fmt.Errorf("cannot write %s: its name must end in %s", path, strings.Join(extensions, " or "))
	}
	return atomicfile.Try(path)
}

// CheckVolume is [CheckOutput] for a volume of labels with the given shape and geometry. It also tries the format, and the
// data file of a pair.
func CheckVolume(path string, shape []int, g volume.Geometry) error {
	if path == "" {
		return nil
	}
	return format.Try(path, dense.Header{Type: gpu.Uint8, Shape: shape, Geometry: dense.Geometry(g)})
}

// Surfaces is a folder for one set of PLY files.
type Surfaces struct{ folder *folder.Folder }

// OpenSurfaces makes or checks a folder for the surfaces whose names, without ".ply", match the patterns of filepath.Match.
// A file of such a name that is not an earlier surface is an error, as is one that was changed since.
func OpenSurfaces(dir string, patterns ...string) (*Surfaces, error) {
	named := func(name string) bool {
		return slices.ContainsFunc(patterns, func(pattern string) bool {
			matches, _ := filepath.Match(pattern+".ply", name) // a bad pattern matches nothing
			return matches
		})
	}
	f, err := folder.Open(dir, folder.Kind{Name: "surfaces", Named: named, Made: func(path string) bool { return named(filepath.Base(path)) && isSurface(path) }}, ledger.Of())
	if err != nil {
		return nil, err
	}
	return &Surfaces{f}, nil
}

// Write saves one surface as name.ply. The first call removes the surfaces of an earlier run, and no other file.
func (s *Surfaces) Write(name string, surface *mesh.Mesh) error {
	_, err := s.folder.Write(name+".ply", func(path string) error { return mesh.Write(path, surface) })
	return err
}

// ourHeader matches the start of a PLY file from mesh.Write. Other programs put a comment there, or write floats.
var ourHeader = regexp.MustCompile(`^ply\nformat \w+ 1\.0\nelement vertex \d+\nproperty double x\n`)

func isSurface(path string) bool {
	content, _ := os.ReadFile(path) // what cannot be read is no surface
	return ourHeader.Match(content)
}

// Save writes a volume and says so, unless the path is empty, as an output that was not asked for is.
func Save(path string, v *volume.Volume) error {
	if path == "" {
		return nil
	} else if err := volume.Write(path, v); err != nil {
		return err
	}
	output.Publish(output.Bundle{"text/plain": "Saved " + path})
	return nil
}
