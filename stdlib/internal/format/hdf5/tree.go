package hdf5

import (
	"errors"
	"maps"
	"slices"
	"strings"

	"github.com/gopherscope/gopherscope/stdlib/internal/format/dense"
	"github.com/gopherscope/gopherscope/stdlib/internal/format/input"
	"github.com/gopherscope/gopherscope/stdlib/internal/format/mtx"
	"github.com/gopherscope/gopherscope/stdlib/internal/format/tree"
)

// OpenTree opens a file as h5py shows it.
func OpenTree(path string) (*tree.Tree, error) {
	f, err := Open(path)
	if err != nil {
		return nil, err
	}
	t := &tree.Tree{Format: "HDF5", Size: f.Size, Closer: f, Others: f.others}
	if err := (&view{t, path}).object(&t.Node, f.Root, nil); err != nil {
		f.Close()
		return nil, err
	}
	return t, nil
}

// A view makes the nodes of a tree.
type view struct {
	*tree.Tree
	path string
}

// object fills in a node, given the groups above it. A link back to one of those shows no members, so that a walk ends.
func (v *view) object(n *tree.Node, o *Object, above []*Object) error {
	n.Attributes = func() ([]*tree.Node, error) { return attributeNodes(n, o) }
	d, err := o.Dataset()
	switch {
	case err != nil:
		return err
	case d != nil:
		d.fillIn(n)
		v.followConventions(n, d)
		return nil
	case !o.IsGroup():
		n.Class = "datatype"
		return nil
	case slices.Contains(above, o):
		n.Class = "link"
		return nil
	}
	if n.Class = tree.Group; sparse(n, o) {
		return nil
	}
	above = append(slices.Clip(above), o)
	var parts []*tree.Node
	n.Parts = func() ([]*tree.Node, error) {
		if parts != nil {
			return parts, nil
		}
		names, err := o.Members()
		for _, name := range names {
			parts = append(parts, &tree.Node{Name: n.Child("/", name), Load: func(part *tree.Node) error {
				member, err := o.Get(name)
				if errors.As(err, new(tree.Unread)) {
					part.Class, part.Minor, part.Array = "link", true, func() (*dense.File, error) { return nil, err }
					return nil
				} else if err != nil || member == nil {
					return err
				}
				return v.object(part, member, above)
			}})
		}
		return parts, err
	}
	return nil
}

func attributeNodes(of *tree.Node, o *Object) (nodes []*tree.Node, err error) {
	attributes, err := o.Attributes()
	for _, name := range slices.SortedFunc(maps.Keys(attributes), input.Natural) {
		n := &tree.Node{Name: of.Child("@", name)}
		attributes[name].fillIn(n)
		nodes = append(nodes, n)
	}
	return nodes, err
}

func (d *Dataset) fillIn(n *tree.Node) {
	switch n.Class, n.Shape = d.Class(), d.Shape; {
	case d.IsNumbers():
		n.Array = func() (*dense.File, error) { return d.Open(false) }
	case d.IsText():
		n.Text = d.Text
	default:
		n.Parts = func() (parts []*tree.Node, err error) {
			names, fields, err := d.Fields()
			for i, field := range fields {
				parts = append(parts, &tree.Node{Name: n.Child(".", names[i])})
				field.fillIn(parts[i])
			}
			return parts, err
		}
	}
}

// Settings returns a node of only the object's attributes, which are named as "@name".
func (o *Object) Settings() *tree.Node {
	n := new(tree.Node)
	n.Attributes = func() ([]*tree.Node, error) { return attributeNodes(n, o) }
	return n
}

// sparse fills in a group that AnnData or h5sparse made of one of SciPy's matrices, and reports whether it is one.
func sparse(n *tree.Node, o *Object) bool {
	settings := o.Settings()
	kind := strings.TrimSuffix(settings.Word("@encoding-type"), "_matrix") + settings.Word("@h5sparse_format")
	shape := append(settings.Numbers("@shape"), settings.Numbers("@h5sparse_shape")...)
	if kind != "csc" && kind != "csr" || len(shape) != 2 {
		return false
	}
	n.Class, n.Shape = tree.Sparse, []int{int(shape[0]), int(shape[1])}
	n.Matrix = func() (*mtx.Matrix, error) {
		if kind == "csc" {
			return o.Matrix(n.Shape[0], n.Shape[1], "indptr", "indices", "data")
		}
		m, err := o.Matrix(n.Shape[1], n.Shape[0], "indptr", "indices", "data")
		if err == nil {
			m.Rows, m.Cols, m.Row, m.Col = m.Cols, m.Rows, m.Col, m.Row
		}
		return m, err
	}
	return true
}

// Matrix reads a group as a sparse matrix, given the names of the starts of its columns, of its rows and of its values.
// A matrix of zeros may lack the last two.
func (o *Object) Matrix(rows, cols int, starts, indices, values string) (_ *mtx.Matrix, err error) {
	defer catch(&err)
	read := func(name string) *dense.Array {
		member := o.get(name, new(0))
		if member == nil || must(member.Dataset()) == nil {
			return &dense.Array{Header: dense.Header{Type: dense.Types[0]}}
		}
		f := must(member.dataset.Open(false))
		defer f.Close()
		a := must(f.All())
		check(input.Check(int64(8 * len(a.Data) / a.Type.Size())))
		return a
	}
	whole := func(name string) []int {
		a := read(name)
		return dense.Numbers[int](a.Data, a.Type)
	}
	m := must(mtx.FromColumns(rows, cols, whole(starts), whole(indices)))
	return m, m.SetValues(read(values))
}
