package matfile

import (
	"cmp"
	"slices"
	"strings"
	"sync"

	"github.com/gopherscope/gopherscope/gpu"
	"github.com/gopherscope/gopherscope/stdlib/internal/format/dense"
	"github.com/gopherscope/gopherscope/stdlib/internal/format/hdf5"
	"github.com/gopherscope/gopherscope/stdlib/internal/format/input"
	"github.com/gopherscope/gopherscope/stdlib/internal/format/mtx"
	"github.com/gopherscope/gopherscope/stdlib/internal/format/tree"
)

// openHDF5 opens a file of version 7.3. That is HDF5 in which arrays have their axes reversed, attributes give MATLAB's
// classes, and the elements of cell arrays and struct arrays are references.
func openHDF5(path string) (*tree.Tree, error) {
	f, err := hdf5.Open(path)
	if err != nil {
		return nil, err
	}
	t := &tree.Tree{Format: format, MATLAB: true, Size: f.Size, Closer: f}
	t.Parts = sync.OnceValues(func() ([]*tree.Node, error) {
		names, err := f.Root.Members()
		return members(&t.Node, f.Root, slices.DeleteFunc(names, func(name string) bool { return strings.HasPrefix(name, "#") })), err
	})
	return t, nil
}

// variable returns the node of an object that has yet to be read.
func variable(name string, get func() (*hdf5.Object, error)) *tree.Node {
	return &tree.Node{Name: name, Load: func(n *tree.Node) error {
		o, err := get()
		if err != nil || o == nil {
			return cmp.Or(err, errDamaged)
		} else if _, err := o.Attributes(); err != nil {
			return err
		}
		d, err := o.Dataset()
		if err != nil {
			return err
		}
		settings := o.Settings()
		if n.Class = settings.Word("@MATLAB_class"); d == nil {
			return group(n, o, settings)
		}
		return dataset(n, d, settings)
	}}
}

func members(of *tree.Node, o *hdf5.Object, names []string) (parts []*tree.Node) {
	for _, name := range names {
		parts = append(parts, variable(of.Child(".", name), func() (*hdf5.Object, error) { return o.Get(name) }))
	}
	return parts
}

func dataset(n *tree.Node, d *hdf5.Dataset, settings *tree.Node) error {
	n.Shape, n.Class = dense.Reversed(d.Shape), cmp.Or(n.Class, d.Class())
	if n.Class == "canonical empty" {
		n.Class = "double"
	}
	values := func(reversed bool) (*dense.Array, error) {
		return (&tree.Node{Array: func() (*dense.File, error) { return d.Open(reversed) }}).Values()
	}
	t, numbers := numberType(n.Class)
	switch empty := settings.Numbers("@MATLAB_empty"); {
	case len(empty) == 1 && empty[0] != 0: // its values are its shape
		a, err := values(false)
		if err != nil || len(a.Data) > 8*dense.MostAxes {
			return cmp.Or(err, errDamaged)
		} else if n.Shape = dense.Numbers[int](a.Data, a.Type); !slices.Contains(n.Shape, 0) {
			return errDamaged
		} else if numbers {
			n.Array = emptyArray(t, n.Shape)
		} else if n.Class == "char" {
			n.Text = tree.Ready([]string{})
		}
	case numbers:
		n.Array = func() (*dense.File, error) {
			f, err := d.Open(true)
			if err == nil {
				f.Format = format
			}
			return f, err
		}
	case n.Class == "char":
		n.Text = func() ([]string, error) {
			a, err := values(false)
			if err == nil {
				err = input.Check(24 * int64(len(a.Data)))
			}
			if err != nil {
				return nil, err
			}
			return rows(dense.Numbers[rune](a.Data, a.Type), n.Shape), nil
		}
	case n.Class == "cell" && d.IsReferences():
		n.Parts = func() (parts []*tree.Node, err error) {
			objects, err := d.References()
			for i, get := range objects {
				parts = append(parts, variable(elementName(n, i), get))
			}
			return parts, err
		}
	default: // a string, a table or another object, whose numbers mean something only to MATLAB
		n.Shape = nil
	}
	return nil
}

func emptyArray(t gpu.DType, shape []int) func() (*dense.File, error) {
	return func() (*dense.File, error) {
		return (&dense.Array{Header: dense.Header{Type: t, Shape: shape}, Data: []byte{}}).File(format), nil
	}
}

// member returns the dataset of a name in a group, or nil.
func member(o *hdf5.Object, name string) (*hdf5.Dataset, error) {
	m, err := o.Get(name)
	if m == nil {
		return nil, err
	}
	return m.Dataset()
}

func group(n *tree.Node, o *hdf5.Object, settings *tree.Node) error {
	if height := settings.Numbers("@MATLAB_sparse"); len(height) == 1 {
		starts, err := member(o, "jc")
		if starts == nil || len(starts.Shape) == 0 {
			return cmp.Or(err, errDamaged)
		}
		n.Class, n.Shape = tree.Sparse, []int{int(height[0]), slices.Max(starts.Shape) - 1}
		n.Matrix = func() (*mtx.Matrix, error) { return o.Matrix(n.Shape[0], n.Shape[1], "jc", "ir", "data") }
		return nil
	}
	n.Class, n.Shape = cmp.Or(n.Class, "struct"), []int{1, 1}
	names, err := o.Members()
	if err != nil || len(names) == 0 || n.Class == "function_handle" {
		return err
	}
	if order, _ := settings.Find("@MATLAB_fields"); order != nil && order.Text != nil {
		if ordered, _ := order.Text(); slices.Equal(slices.SortedFunc(slices.Values(ordered), input.Natural), names) {
			names = ordered
		}
	}
	// The fields of a struct array are references without a class, where those of one struct that are cell arrays have one.
	first, err := member(o, names[0])
	if err != nil {
		return err
	} else if first != nil && first.IsReferences() {
		if m, _ := o.Get(names[0]); m.Settings().Word("@MATLAB_class") == "" {
			n.Shape, n.Parts = dense.Reversed(first.Shape), func() ([]*tree.Node, error) { return elements(n, o, names) }
			return nil
		}
	}
	n.Parts = tree.Ready(members(n, o, names))
	return nil
}

// elements returns those of a struct array.
func elements(n *tree.Node, o *hdf5.Object, names []string) (parts []*tree.Node, err error) {
	var fields [][]*tree.Node
	for k, name := range names {
		d, err := member(o, name)
		if d == nil || !d.IsReferences() || !slices.Equal(dense.Reversed(d.Shape), n.Shape) {
			return nil, cmp.Or(err, errDamaged)
		}
		objects, err := d.References()
		if err != nil || len(objects)*len(names) > tree.MostParts {
			return nil, cmp.Or(err, tree.ErrTooMany)
		} else if k == 0 {
			fields = make([][]*tree.Node, len(objects))
		}
		for i, get := range objects {
			element := n.Name
			if len(objects) > 1 {
				element = elementName(n, i)
			}
			fields[i] = append(fields[i], variable(element+"."+name, get))
		}
	}
	if len(fields) == 1 {
		return fields[0], nil
	}
	for i, own := range fields {
		parts = append(parts, &tree.Node{Name: elementName(n, i), Class: n.Class, Shape: []int{1, 1}, Parts: tree.Ready(own)})
	}
	return parts, nil
}
