package format

import (
	"bufio"
	"cmp"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/gopherscope/gopherscope/gpu"
	"github.com/gopherscope/gopherscope/internal/atomicfile"
	"github.com/gopherscope/gopherscope/stdlib/internal/format/dense"
	"github.com/gopherscope/gopherscope/stdlib/internal/format/hdf5"
	"github.com/gopherscope/gopherscope/stdlib/internal/format/matfile"
	"github.com/gopherscope/gopherscope/stdlib/internal/format/tree"
)

const (
	// soleName is that of the array in a MAT-file or an HDF5 file that is written with only one.
	soleName = "data"

	// geometryEnding ends the name of the struct that has an array's geometry in a MAT-file. In HDF5, attributes have the same fields.
	geometryEnding    = "_geometry"
	geometryAttribute = "geometry_"
)

// geometryFields returns what a geometry says, or nil if that is nothing.
func geometryFields(h dense.Header) (fields []tree.Value, err error) {
	g, err := h.Filled(len(h.Shape))
	if err != nil || !g.Placed() && slices.Equal(g.Direction, dense.Axes(len(h.Shape), false)) && g.FileUnit+g.TimeUnit == "" &&
		!slices.ContainsFunc(g.Spacing, func(x float64) bool { return x != 1 }) {
		return nil, err
	}
	g = g.AsITK()
	numbers := func(name string, values []float64, shape ...int) {
		fields = append(fields, tree.Value{Name: name, Array: &dense.Array{Header: dense.Header{Type: gpu.Float64, Shape: shape}, Data: dense.View[byte](values)}})
	}
	numbers("spacing", g.Spacing, len(g.Spacing))
	numbers("origin", g.Origin[:], 3)
	numbers("direction", dense.View[float64](g.Direction), len(g.Direction), 3)
	numbers("normal", g.Normal[:], 3)
	for _, word := range [][2]string{{"frame", g.Frame}, {"file_unit", g.FileUnit}, {"time_unit", g.TimeUnit}} {
		if word[1] != "" {
			fields = append(fields, tree.Value{Name: word[0], Text: &word[1]})
		}
	}
	return fields, nil
}

// restoreGeometry gives an array the geometry that was written with it, if that still fits.
func restoreGeometry(t *tree.Tree, n *tree.Node, f *dense.File) {
	from, prefix := n, n.Child("@", geometryAttribute)
	if t.MATLAB {
		from, prefix = &t.Node, n.Name+geometryEnding+"."
	}
	spacing := from.Numbers(prefix + "spacing")
	if spacing == nil || len(spacing) != len(f.Shape) {
		return
	}
	g := dense.Geometry{
		Spacing: spacing, Direction: dense.View[[3]float64](from.Numbers(prefix + "direction")),
		Frame: from.Word(prefix + "frame"), FileUnit: from.Word(prefix + "file_unit"), TimeUnit: from.Word(prefix + "time_unit"),
	}
	copy(g.Origin[:], from.Numbers(prefix+"origin"))
	copy(g.Normal[:], from.Numbers(prefix+"normal"))
	if _, err := g.Filled(len(f.Shape)); err == nil {
		f.Geometry = g
	}
}

// hdf5Layout stores an array as one dataset, with its geometry in attributes.
func hdf5Layout(_ string, h dense.Header) (dense.Layout, error) {
	item := &hdf5.Item{Name: soleName, Shape: h.Shape, Type: h.Type, Parts: [2]string{"r", "i"}}
	fields, err := geometryFields(h)
	for _, field := range fields {
		attribute := &hdf5.Item{Name: geometryAttribute + field.Name}
		if field.Text != nil {
			attribute.Text = *field.Text
		} else {
			attribute.Type, attribute.Shape, attribute.Data = field.Array.Type, field.Array.Shape, field.Array.Data
		}
		item.Attributes = append(item.Attributes, attribute)
	}
	if fields != nil && len(h.SpaceAxes()) > 1 {
		sizes := []float64{}
		steps := h.Basis()
		for _, step := range slices.Backward(steps[:]) {
			sizes = append(sizes, dense.Tidy(1000*dense.Length(step)))
		}
		item.Attributes = append(item.Attributes, &hdf5.Item{Name: hdf5.SpacingAttribute, Type: gpu.Float64, Shape: []int{3}, Data: dense.View[byte](sizes)})
	}
	head, _ := hdf5.Head(&hdf5.Item{Members: []*hdf5.Item{item}}, 0)
	return dense.Layout{Head: head}, err
}

// withGeometry follows each array that has a geometry with a struct of it, unless its name is taken or too long.
func withGeometry(values []tree.Value) (all []tree.Value, err error) {
	const longestName = 63
	all = []tree.Value{}
	for _, v := range values {
		var fields []tree.Value
		if v.Array != nil {
			fields, err = geometryFields(v.Array.Header)
		} else if v.Fields != nil {
			v.Fields, err = withGeometry(v.Fields)
		}
		if err != nil {
			return nil, err
		}
		name := v.Name + geometryEnding
		if all = append(all, v); fields != nil && len(name) <= longestName && !slices.ContainsFunc(values, func(v tree.Value) bool { return v.Name == name }) {
			all = append(all, tree.Value{Name: name, Fields: fields})
		}
	}
	return all, nil
}

// WriteMAT replaces path with a MAT-file of the given variables.
func WriteMAT(path string, variables []tree.Value, o matfile.Options) error {
	variables, err := withGeometry(variables)
	if err != nil {
		return dense.WriteFailure(path, err)
	}
	return Replace(path, func(w io.Writer) error { return matfile.Write(w, variables, o) })
}

// A matWriter gathers slabs in a nameless file, since a MAT-file starts with the first element of each of them.
type matWriter struct {
	path   string
	header dense.Header
	o      matfile.Options
	file   *os.File
	*bufio.Writer
}

func createMAT(path string, h dense.Header, o matfile.Options) (_ *matWriter, err error) {
	if err := atomicfile.Try(path); err != nil {
		return nil, err
	}
	w := &matWriter{path: path, header: h, o: o}
	if !atomicfile.IsStream(path) {
		w.path, err = filepath.Abs(path) // a cell may change the working folder
		w.o.Scratch = cmp.Or(o.Scratch, filepath.Dir(w.path))
	}
	if err == nil {
		w.file, err = os.CreateTemp(w.o.Scratch, ".gopherscope-*.tmp")
	}
	if err != nil {
		return nil, dense.WriteFailure(path, err)
	}
	w.Writer = bufio.NewWriter(w.file)
	return w, dense.WriteFailure(path, os.Remove(w.file.Name()))
}

func (w *matWriter) Commit() error {
	defer w.Close()
	size, _ := w.header.Size()
	err := w.Flush()
	if have, _ := w.file.Seek(0, io.SeekCurrent); err != nil || have != size {
		return dense.WriteFailure(w.path, cmp.Or(err, fmt.Errorf("it was given %d bytes of data for %d", have, size)))
	}
	return WriteMAT(w.path, []tree.Value{{Name: soleName, Array: &dense.Array{Header: w.header}, Body: w.file}}, w.o)
}

func (w *matWriter) Close() error {
	if err := w.file.Close(); !errors.Is(err, os.ErrClosed) {
		return err
	}
	return nil
}

func isZarrName(path string) bool { return extension(strings.TrimRight(path, "/")) == ".zarr" }
