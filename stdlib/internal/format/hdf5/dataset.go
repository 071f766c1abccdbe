package hdf5

import (
	"bytes"
	"fmt"
	"slices"
	"strings"

	"github.com/gopherscope/gopherscope/stdlib/internal/format/chunks"
	"github.com/gopherscope/gopherscope/stdlib/internal/format/codec"
	"github.com/gopherscope/gopherscope/stdlib/internal/format/dense"
	"github.com/gopherscope/gopherscope/stdlib/internal/format/input"
	"github.com/gopherscope/gopherscope/stdlib/internal/format/tree"
)

// A Dataset is the values of a dataset or of an attribute, or one field of their records.
type Dataset struct {
	Shape []int // with the axes of an array type last
	*storage
	value  *datatype // which is no array
	fields []field   // the way from an element to the value
}

// A field is a member of each of the records so far, which have a size.
type field struct {
	member
	of int
}

// A storage is the elements of a dataset as the file has them.
type storage struct {
	f             *File
	object        *Object // or nil for an attribute
	element       *datatype
	space, limits []int
	compact       []byte
	index         *chunkIndex
}

func (f *File) newDataset(datatype, c *cursor) *Dataset {
	const null = 2
	need(datatype != nil && c != nil, "a dataset")
	s := &storage{f: f, element: readDatatype(datatype, 0), space: []int{}}
	version, rank, flags, kind := c.number(1), c.number(1), c.number(1), c.number(1)
	if version == 1 {
		c.skip(4)
	} else if kind == null {
		s.space = []int{0}
	}
	for range rank {
		s.space = append(s.space, c.length())
	}
	s.limits = slices.Clone(s.space)
	for axis := range rank * (flags & 1) {
		s.limits[axis] = c.orNowhere(f.lengths)
	}
	value, shape := s.element.unwrapped()
	return &Dataset{Shape: append(slices.Clone(s.space), shape...), storage: s, value: value}
}

// Dataset returns the object's values, or nil if it is no dataset.
func (o *Object) Dataset() (_ *Dataset, err error) {
	defer catch(&err)
	if _, ok := o.find(msgLayout); ok && o.dataset == nil {
		o.dataset = o.f.newDataset(o.message(msgDatatype, "a datatype"), o.message(msgDataspace, "a dataspace"))
		o.dataset.object = o
	}
	return o.dataset, nil
}

// Class returns the name of the stored type of number, or of what else the values are.
func (d *Dataset) Class() string {
	switch n := d.value.asNumber(); {
	case n != nil && n.name != "":
		return n.name
	case n != nil:
		return n.Type.String()
	case d.IsText():
		return tree.Text
	case d.value.class <= classFloat:
		return fmt.Sprintf("%d-bit %s", d.value.precision, classNames[d.value.class])
	}
	return classNames[d.value.class]
}

// IsNumbers reports whether [Dataset.Open] can read the values.
func (d *Dataset) IsNumbers() bool { return d.value.asNumber() != nil }

// IsText reports whether [Dataset.Text] can read the values. MATLAB's names of fields are lists of letters.
func (d *Dataset) IsText() bool {
	t := d.value
	return t.class == classString || t.class == classVarying && t.base.size == 1 && (t.flags&15 == 1 || t.base.class == classString)
}

// IsReferences reports whether [Dataset.References] can read the values.
func (d *Dataset) IsReferences() bool {
	return d.value.class == classReference && d.value.flags&15 == 0
}

// Fields returns the names of the fields of records, and a dataset of each.
func (d *Dataset) Fields() (names []string, fields []*Dataset, err error) {
	defer catch(&err)
	if d.value.class != classCompound || d.IsNumbers() {
		return nil, nil, nil
	}
	for _, m := range d.value.members {
		value, shape := m.unwrapped()
		names = append(names, m.name)
		fields = append(fields, &Dataset{slices.Concat(d.Shape, shape), d.storage, value, append(slices.Clone(d.fields), field{m, d.value.size})})
	}
	return names, fields, nil
}

// values picks the dataset's values out of elements.
func (d *Dataset) values(elements []byte, b *codec.Buffers) []byte {
	for _, f := range d.fields {
		elements = gather(elements, f.of, []int{f.offset}, f.size, b)
	}
	return elements
}

// Open returns an array of numbers, with its axes reversed if that is wanted. If a shape is given, it has only that corner.
func (d *Dataset) Open(reversed bool, corner ...int) (_ *dense.File, err error) {
	defer catch(&err)
	n := d.value.asNumber()
	if n == nil {
		return nil, fmt.Errorf("it holds %s, not numbers", d.Class())
	}
	f := &dense.File{Header: dense.Header{Type: n.Type, Shape: d.Shape}, Format: "HDF5", Stored: n.name}
	size := must(f.Size())
	g, address := d.grid(n.Type.Size(), func(elements []byte, b *codec.Buffers) []byte {
		return n.decode(d.values(elements, b), d.value.size, b)
	})
	if len(corner) == len(d.Shape) && corner != nil {
		g.Shape, f.Shape = corner, corner
	} else if address != nowhere && !reversed && d.fields == nil && n.asStored() && d.value.size == n.Type.Size() {
		f.SetBody(run{d.f.From(d.f.base + int64(address)), size})
		return f, nil
	}
	if reversed {
		g, f.Shape = g.Permuted(dense.Reversed(dense.InOrder(len(g.Shape)))), dense.Reversed(f.Shape)
	}
	f.SetBody(must(chunks.Open(g)))
	return f, nil
}

// bytes returns all the values as they are stored.
func (d *Dataset) bytes() []byte {
	g, _ := d.grid(1, d.values)
	g.Shape, g.Chunk = append(slices.Clone(g.Shape), d.value.size), append(g.Chunk, d.value.size)
	body := must(chunks.Open(g))
	defer body.Close()
	check(body.CheckExpansion())
	check(input.Check(int64(chunks.Count(g.Shape) / d.value.size * (d.value.size + 32)))) // with what is made of each
	data := must(input.Alloc(int64(chunks.Count(g.Shape))))
	must(body.ReadAt(data, 0))
	return data
}

// Text returns the strings, in row-major order.
func (d *Dataset) Text() (text []string, err error) {
	defer catch(&err)
	const spacePadded = 2
	text, total := []string{}, int64(0)
	for s := range slices.Chunk(d.bytes(), d.value.size) {
		if c := d.f.over(s, "a string"); d.value.class == classVarying {
			n, address, index := c.number(4), c.address(), c.number(4)
			if s = nil; n > 0 && address > 0 {
				s = d.f.over(d.f.global(address, index), c.what).bytes(n)
			}
			total += int64(n)
			need(total <= 1<<24+4*d.f.Size, "its strings, which are far longer than the file")
		} else if d.value.flags&15 == spacePadded {
			s = bytes.TrimRight(s, " ")
		}
		s, _, _ = bytes.Cut(s, []byte{0})
		text = append(text, strings.ToValidUTF8(string(s), "\ufffd"))
	}
	return text, nil
}

// References returns, in row-major order, a function for each object that the values point to.
func (d *Dataset) References() (objects []func() (*Object, error), err error) {
	defer catch(&err)
	if must(input.Product(d.Shape...)) > tree.MostParts {
		return nil, tree.ErrTooMany
	}
	for value := range slices.Chunk(d.bytes(), d.value.size) {
		objects = append(objects, func() (_ *Object, err error) {
			defer catch(&err)
			return d.f.object(d.f.over(value, "a reference").address()), nil
		})
	}
	return objects, nil
}
