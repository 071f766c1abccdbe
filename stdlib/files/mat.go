package files

import (
	"cmp"
	"encoding/binary"
	"errors"
	"fmt"
	"reflect"
	"slices"
	"strings"

	"github.com/gopherscope/gopherscope/gpu"
	"github.com/gopherscope/gopherscope/stdlib/internal/format"
	"github.com/gopherscope/gopherscope/stdlib/internal/format/dense"
	"github.com/gopherscope/gopherscope/stdlib/internal/format/matfile"
	"github.com/gopherscope/gopherscope/stdlib/internal/format/mtx"
	"github.com/gopherscope/gopherscope/stdlib/internal/format/tree"
	"github.com/gopherscope/gopherscope/stdlib/internal/raw"
	"github.com/gopherscope/gopherscope/stdlib/sparse"
	"github.com/gopherscope/gopherscope/stdlib/volume"
)

// MATOptions say how [WriteMAT] writes.
type MATOptions struct {
	// HDF5 asks for MATLAB's version 7.3. By default that is written only if a variable has 2 GiB or more, and otherwise
	// version 6, which Octave and SciPy read too.
	HDF5 bool
}

// WriteMAT replaces the file at path with a MAT-file of the given variables, in one step.
//
// A value may be an array, whose indices keep their order, or a sparse matrix. A volume named x is its array, with a struct
// x_geometry that reading x finds again. A number, or nested slices of numbers, is an array of that type, but int gives
// double, and bool logical. A string is a char array, a struct or a map with strings for keys a struct, and any other slice a cell array.
func WriteMAT(path string, variables map[string]any, options ...MATOptions) (err error) {
	defer raw.Catch(&err)
	var c converter
	defer func() {
		for _, release := range c.releases {
			release()
		}
	}()
	all, err := c.value("", reflect.ValueOf(variables), 0)
	if err != nil {
		return dense.WriteFailure(path, err)
	}
	return format.WriteMAT(path, all.Fields, matfile.Options{HDF5: raw.Options(options).HDF5})
}

// A converter turns Go's values into MATLAB's.
type converter struct {
	releases []func()
	parts    int
}

func (c *converter) value(name string, x reflect.Value, depth int) (v tree.Value, err error) {
	v.Name = name
	if c.parts++; depth > tree.Deepest || c.parts > tree.MostParts {
		return v, tree.ErrTooMany
	} else if !x.IsValid() || x.Kind() == reflect.Pointer && x.IsNil() {
		return tree.Value{Name: name, Array: &dense.Array{Header: dense.Header{Type: gpu.Float64, Shape: []int{0, 0}}}}, nil
	}
	switch own := x.Interface().(type) {
	case *gpu.Array:
		var release func()
		v.Array, release = dense.FromDevice(own)
		c.releases = append(c.releases, release)
		return v, nil
	case *volume.Volume:
		if v, err = c.value(name, reflect.ValueOf(own.Data), depth); own.Data != nil {
			v.Array.Geometry = dense.Geometry(own.Geometry)
		}
		return v, err
	case *volume.Stream:
		return v, errors.New("a stream is written by its own Write, or after Load")
	case *sparse.CSR:
		v.Matrix = new(mtx.Matrix)
		v.Matrix.Rows, v.Matrix.Cols = own.Dims()
		v.Matrix.Row, v.Matrix.Col, v.Matrix.Real = own.Triplets()
		return v, nil
	}
	if numbers(&v, x) {
		return v, nil
	}
	add := func(to *[]tree.Value, name string, x reflect.Value) {
		if err == nil {
			var part tree.Value
			part, err = c.value(name, x, depth+1)
			*to = append(*to, part)
		}
	}
	switch kind := x.Kind(); {
	case kind == reflect.Interface:
		return c.value(name, x.Elem(), depth)
	case kind == reflect.Pointer:
		return c.value(name, x.Elem(), depth+1)
	case kind == reflect.String:
		v.Text = new(x.String())
	case kind == reflect.Slice || kind == reflect.Array:
		for i := range x.Len() {
			add(&v.Cells, name, x.Index(i))
		}
	case kind == reflect.Map && x.Type().Key().Kind() == reflect.String:
		v.Fields = []tree.Value{}
		for _, key := range slices.SortedFunc(slices.Values(x.MapKeys()), func(a, b reflect.Value) int { return strings.Compare(a.String(), b.String()) }) {
			add(&v.Fields, key.String(), x.MapIndex(key))
		}
	case kind == reflect.Struct:
		for field, value := range x.Fields() {
			if field.IsExported() {
				add(&v.Fields, field.Name, value)
			}
		}
		if v.Fields == nil {
			err = fmt.Errorf("%s is a %v, which has no exported fields to write", name, x.Type())
		}
	default:
		err = fmt.Errorf("%s is a %v, which MATLAB has nothing for", name, x.Type())
	}
	return v, err
}

// numbers makes v the array of a number, or of nested slices of them that are of one length, and reports whether x is that.
func numbers(v *tree.Value, x reflect.Value) bool {
	element, rank := x.Type(), 0
	for ; (element.Kind() == reflect.Slice || element.Kind() == reflect.Array) && rank < dense.MostAxes; rank++ {
		element = element.Elem()
	}
	t, ok := dense.TypeNamed(cmp.Or(map[reflect.Kind]string{reflect.Int: "float64", reflect.Uint: "float64", reflect.Bool: "uint8"}[element.Kind()], element.Kind().String()))
	if !ok {
		return false
	}
	a := &dense.Array{Header: dense.Header{Type: t, Shape: make([]int, rank)}}
	for inner, axis := x, 0; axis < rank && inner.Len() > 0; inner, axis = inner.Index(0), axis+1 {
		a.Shape[axis] = inner.Len()
	}
	var gather func(x reflect.Value, axis int) bool
	gather = func(x reflect.Value, axis int) bool {
		if axis == rank {
			if t == gpu.Float64 {
				x = x.Convert(reflect.TypeFor[float64]())
			}
			a.Data, _ = binary.Append(a.Data, binary.LittleEndian, x.Interface()) // it is of a fixed size
			return true
		}
		ok := x.Len() == a.Shape[axis]
		for i := 0; ok && i < x.Len(); i++ {
			ok = gather(x.Index(i), axis+1)
		}
		return ok
	}
	if ok = gather(x, 0); ok {
		v.Array, v.Bool = a, element.Kind() == reflect.Bool
	}
	return ok
}
