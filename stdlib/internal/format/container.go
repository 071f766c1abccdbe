package format

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/gopherscope/gopherscope/stdlib/internal/format/dense"
	"github.com/gopherscope/gopherscope/stdlib/internal/format/input"
	"github.com/gopherscope/gopherscope/stdlib/internal/format/matfile"
	"github.com/gopherscope/gopherscope/stdlib/internal/format/npy"
	"github.com/gopherscope/gopherscope/stdlib/internal/format/tiff"
)

// A candidate is an array that a container offers.
type candidate struct {
	name  string
	shape []int
}

func (c candidate) String() string { return fmt.Sprintf("%s (%s)", c.name, dense.Join(c.shape, "x")) }

// extent is the number of axes that are longer than 1.
func (c candidate) extent() int {
	return len(slices.DeleteFunc(slices.Clone(c.shape), func(n int) bool { return n <= 1 }))
}

// choose returns the name of the one array with more axes than any other: the volume, beside its scales and settings.
func choose(candidates []candidate) (string, error) {
	if len(candidates) == 0 {
		return "", errors.New("it holds no array of numbers")
	}
	best := slices.MaxFunc(candidates, func(a, b candidate) int { return a.extent() - b.extent() })
	if slices.ContainsFunc(candidates, func(c candidate) bool { return c.extent() == best.extent() && c.name != best.name }) {
		return "", fmt.Errorf("it holds several arrays; name the variable to read: %s", list(candidates))
	}
	return best.name, nil
}

func openNPZ(path, name string) (*dense.File, error) {
	archive, err := npy.OpenArchive(path)
	if err != nil {
		return nil, err
	}
	defer archive.Close()
	if name == "" {
		var candidates []candidate
		for _, name := range archive.Names {
			if h, err := archive.Describe(name); err == nil {
				candidates = append(candidates, candidate{name, h.Shape})
			} else if !errors.Is(err, npy.ErrNotNumbers) {
				return nil, err
			}
		}
		if name, err = choose(candidates); err != nil {
			return nil, err
		}
	} else if !slices.Contains(archive.Names, name) {
		return nil, fmt.Errorf("it has no variable %q; it has %s", name, list(archive.Names))
	}
	return archive.Read(name)
}

// topName returns the variable that a name such as param.fs is a part of.
func topName(name string) string { return name[:strings.IndexAny(name+".", ".({")] }

// loadMAT returns the variable, or the part of one, with the given name.
func loadMAT(path, name string) (found *matfile.Variable, err error) {
	variables, err := matfile.Read(path, func(top string) bool { return top == topName(name) })
	if err != nil {
		return nil, err
	}
	var names []string
	matfile.Walk(variables, func(v *matfile.Variable) {
		if names = append(names, v.Name); v.Name == name {
			found = v
		}
	})
	if found == nil {
		return nil, fmt.Errorf("it has no variable %q; it has %s", name, list(names))
	}
	return found, nil
}

// listMAT returns a MAT-file's variables and all their parts. Only structs and cell arrays are loaded.
func listMAT(path string) (all []*matfile.Variable, err error) {
	variables, err := matfile.Read(path, func(string) bool { return false })
	nested := map[string]bool{}
	for _, v := range variables {
		if v.Class == "struct" || v.Class == "cell" {
			nested[v.Name] = true
		}
	}
	if len(nested) > 0 {
		variables, err = matfile.Read(path, func(name string) bool { return nested[name] })
	}
	matfile.Walk(variables, func(v *matfile.Variable) { all = append(all, v) })
	return all, err
}

func openMAT(path, name string) (*dense.File, error) {
	if name == "" {
		variables, err := listMAT(path)
		if err != nil {
			return nil, err
		}
		var candidates []candidate
		for _, v := range variables {
			if _, ok := matfile.NumberType(v.Class); ok || v.Class == matfile.Sparse {
				candidates = append(candidates, candidate{v.Name, v.Shape})
			}
		}
		if name, err = choose(candidates); err != nil {
			return nil, err
		}
	}
	v, err := loadMAT(path, name)
	switch {
	case err != nil:
		return nil, err
	case v.Matrix != nil:
		return openMatrix(v.Matrix, "MAT-file")
	case v.Array == nil:
		return nil, fmt.Errorf("its variable %q is of the class %s, not an array of numbers", name, v.Class)
	}
	return v.Array, nil
}

// Names returns what can be chosen in a container: the arrays of a MAT-file or a .npz archive, or the series of a
// folder of DICOM files, or of a DICOM or TIFF file that has several. It returns nil for anything else.
func Names(path string) ([]string, error) {
	names, err := containerNames(path)
	return names, input.Failure(path, err)
}

func containerNames(path string) (names []string, err error) {
	k, _, err := detect(path)
	if err != nil {
		return nil, err
	}
	switch k {
	case kindMAT:
		variables, err := listMAT(path)
		for _, v := range variables {
			if _, ok := matfile.NumberType(v.Class); ok || v.Class == matfile.Sparse {
				names = append(names, v.Name)
			}
		}
		return names, err
	case kindNPZ:
		archive, err := npy.OpenArchive(path)
		if err != nil {
			return nil, err
		}
		return archive.Names, archive.Close()
	case kindTIFF:
		return tiff.Names(path)
	case kindDICOM:
		return dicomNames(path)
	case kindFolder:
		all, err := findSeries(path)
		return seriesNames(all), err
	}
	return nil, nil
}
