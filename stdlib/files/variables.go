package files

import (
	"fmt"
	"strings"

	"github.com/gopherscope/gopherscope/stdlib/internal/format"
	"github.com/gopherscope/gopherscope/stdlib/internal/format/dense"
	"github.com/gopherscope/gopherscope/stdlib/internal/format/input"
	"github.com/gopherscope/gopherscope/stdlib/internal/format/tree"
)

// A Variable is an array, a group, a field, an element or an attribute in a file.
type Variable struct {
	Name  string // such as "param.fs", "runs(2).x", "list{1}", "scan/rf", or for an attribute "scan/rf@fs"
	Class string // MATLAB's in a MAT-file; else an element type, "text", "group", "record" or "sparse", among others
	Shape []int  // nil for a group
}

// String describes the variable in one line.
func (v Variable) String() string {
	return format.Printable(strings.TrimSpace(fmt.Sprintf("%s: %s %s", v.Name, v.Class, dense.Join(v.Shape, "x"))))
}

// Variables returns all that a MAT-file, an HDF5 file, a Zarr store or a .npz archive holds, at any depth, each before its own parts.
// It does not sum the arrays, as [Describe] does, so it is quick on a large file.
func Variables(path string) (all []Variable, err error) {
	t, err := format.OpenTree(path)
	if err != nil {
		return nil, err
	}
	defer t.Close()
	err = t.Walk(true, func(n, _ *tree.Node) error {
		all = append(all, Variable{n.Name, n.Class, n.Shape})
		return nil
	})
	if err != nil {
		return nil, input.Failure(path, err)
	}
	format.Announce(path, nil, nil)
	return all, nil
}

// Numbers returns the real numbers of a variable that [Variables] lists, with its last axis fastest.
// For a large or a complex array use volume.ReadWith, which takes the same names.
func Numbers(path, name string) ([]float64, error) {
	f, err := format.Open(path, format.Options{Variable: name, Exact: true})
	if err != nil {
		return nil, err
	}
	defer f.Close()
	a, err := f.All()
	if err == nil && dense.IsComplex(a.Type) {
		err = fmt.Errorf("its variable %q is complex; read it with volume.ReadWith", name)
	} else if err == nil {
		err = input.Check(8 * int64(len(a.Data)/a.Type.Size()))
	}
	if err != nil {
		return nil, input.Failure(path, err)
	}
	format.Announce(path, f.Sources, f.Warnings)
	return dense.Numbers[float64](a.Data, a.Type), nil
}

// Number returns a variable that is one real number, such as a setting in a struct or in an attribute.
func Number(path, name string) (float64, error) {
	numbers, err := Numbers(path, name)
	if err != nil {
		return 0, err
	} else if len(numbers) != 1 {
		return 0, input.Failure(path, fmt.Errorf("its variable %q has %d numbers, not one; use Numbers", name, len(numbers)))
	}
	return numbers[0], nil
}

// Text returns a variable that is text. Several strings, or the rows of a char array, are its lines.
func Text(path, name string) (string, error) {
	t, err := format.OpenTree(path)
	if err != nil {
		return "", err
	}
	defer t.Close()
	var lines []string
	n, err := format.Find(t, name)
	if err == nil && n.Text == nil {
		err = fmt.Errorf("its variable %q is of the class %.64q, which is not read as text", name, n.Class)
	} else if err == nil {
		lines, err = n.Text()
	}
	if err != nil {
		return "", input.Failure(path, err)
	}
	format.Announce(path, nil, nil)
	return strings.Join(lines, "\n"), nil
}
