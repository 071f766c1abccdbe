package matfile

import (
	"slices"
	"strconv"

	"github.com/gopherscope/gopherscope/gpu"
	"github.com/gopherscope/gopherscope/stdlib/internal/format/dense"
	"github.com/gopherscope/gopherscope/stdlib/internal/format/hdf5"
	"github.com/gopherscope/gopherscope/stdlib/internal/format/tree"
)

// A writer73 gathers the objects of a file of version 7.3.
type writer73 struct {
	Options
	elements []*hdf5.Item // of cell arrays
	values   map[*hdf5.Item]piece
}

func (o Options) hdf5(variables []tree.Value) pieces {
	const userBlock = 512
	w, root := &writer73{Options: o, values: map[*hdf5.Item]piece{}}, &hdf5.Item{Members: []*hdf5.Item{}}
	for _, v := range variables {
		root.Members = append(root.Members, w.item(v))
	}
	if w.elements != nil {
		root.Members = slices.Insert(root.Members, 0, &hdf5.Item{Name: "#refs#", Members: w.elements})
	}
	head, datasets := hdf5.Head(root, userBlock)
	all := pieces{literal(header("7.3", " HDF5 schema 1.00 .", levelHDF5)), literal(make([]byte, userBlock-headerSize)), literal(head)}
	for _, item := range datasets {
		all = append(all, w.values[item])
	}
	return all
}

func (w *writer73) dataset(name string, t gpu.DType, shape []int, values piece) *hdf5.Item {
	item := &hdf5.Item{Name: name, Type: t, Shape: dense.Reversed(shape), Parts: [2]string{"real", "imag"}}
	w.values[item] = values
	return item
}

func (w *writer73) list(name string, numbers []int) *hdf5.Item {
	return w.dataset(name, gpu.Uint64, []int{len(numbers)}, literal(dense.View[byte](numbers)))
}

func (w *writer73) item(v tree.Value) *hdf5.Item {
	var (
		item       = &hdf5.Item{Name: v.Name}
		class      string
		shape      []int
		attributes []*hdf5.Item
	)
	note := func(name string, t gpu.DType, n int) {
		attributes = append(attributes, &hdf5.Item{Name: "MATLAB_" + name, Type: t, Data: dense.View[byte]([]int{n})[:t.Size()]})
	}
	switch {
	case v.Array != nil:
		class, shape = className(v.Array.Type), matlabShape(v.Array.Shape)
		if item = w.dataset(v.Name, v.Array.Type, shape, w.columns(v, wholeNumbers)); v.Bool {
			class = "logical"
			note("int_decode", gpu.Int32, 1)
		}
	case v.Matrix != nil:
		starts, rows, values := v.Matrix.Columns()
		t, data := gpu.Complex128, dense.View[byte](values)
		if v.Matrix.Imag == nil {
			t, data = gpu.Float64, partOf(values, realParts)
		}
		if class, item.Members = "double", []*hdf5.Item{w.list("jc", starts)}; len(rows) > 0 {
			item.Members = append(item.Members, w.list("ir", rows), w.dataset("data", t, []int{len(rows)}, literal(data)))
		}
		note("sparse", gpu.Uint64, v.Matrix.Rows)
	case v.Text != nil:
		var units []byte
		units, shape = letters(*v.Text)
		class, item = "char", w.dataset(v.Name, gpu.Uint16, shape, literal(units))
		note("int_decode", gpu.Int32, 2)
	case v.Fields != nil:
		class, item.Members = "struct", []*hdf5.Item{}
		for _, field := range v.Fields {
			item.Members = append(item.Members, w.item(field))
		}
	default:
		class, shape = "cell", []int{min(len(v.Cells), 1), len(v.Cells)}
		item.Shape = dense.Reversed(shape)
		for _, cell := range v.Cells {
			element := w.item(cell)
			element.Name = strconv.Itoa(len(w.elements))
			w.elements, item.References = append(w.elements, element), append(item.References, element)
		}
	}
	if slices.Contains(shape, 0) {
		item, attributes = w.list(v.Name, shape), nil
		note("empty", gpu.Uint8, 1)
	}
	item.Attributes = append([]*hdf5.Item{{Name: "MATLAB_class", Text: class}}, attributes...)
	return item
}
