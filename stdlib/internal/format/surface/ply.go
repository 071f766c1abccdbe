package surface

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"math"
	"slices"
	"strings"

	"github.com/gopherscope/gopherscope/gpu"
	"github.com/gopherscope/gopherscope/stdlib/internal/format/dense"
	"github.com/gopherscope/gopherscope/stdlib/internal/format/grid"
	"github.com/gopherscope/gopherscope/stdlib/internal/format/input"
)

// MatchesPLY reports whether a file that starts with head is PLY.
func MatchesPLY(head []byte) bool {
	rest, ok := bytes.CutPrefix(bytes.TrimSpace(head), []byte("ply"))
	return ok && bytes.IndexAny(bytes.TrimLeft(rest, " \t"), "\r\n") == 0
}

var plyTypes = map[string]gpu.DType{
	"char": gpu.Int8, "uchar": gpu.Uint8, "short": gpu.Int16, "ushort": gpu.Uint16, "int": gpu.Int32, "uint": gpu.Uint32, "float": gpu.Float32, "double": gpu.Float64,
	"int8": gpu.Int8, "uint8": gpu.Uint8, "int16": gpu.Int16, "uint16": gpu.Uint16, "int32": gpu.Int32, "uint32": gpu.Uint32, "float32": gpu.Float32, "float64": gpu.Float64,
	"int64": gpu.Int64, "uint64": gpu.Uint64,
}

// A column is one property of all the records of an element. Of lists, only the corners of faces are used.
type column struct {
	name      string
	t, length gpu.DType
	isList    bool
	values    []float64
}

type element struct {
	name    string
	count   int
	columns []column
}

type plyReader struct {
	s     *input.Scanner
	f     *grid.File
	order binary.ByteOrder // nil for text
	rest  []byte           // of a binary file
}

// ReadPLY reads text or binary PLY. The other properties of vertices and faces become fields, and nx, ny and nz the field normal.
func ReadPLY(path string) (*grid.File, error) {
	return read(path, "PLY", func(s *input.Scanner, f *grid.File) {
		r := &plyReader{s: s, f: f}
		elements := r.header()
		if r.order != nil && s.Err() == nil {
			var err error
			r.rest, err = io.ReadAll(s)
			s.Fail(err)
		}
		for _, e := range elements {
			if r.records(e); e.name == "vertex" && s.Err() == nil {
				r.keepVertices(e)
			} else if e.name == "face" || e.name == "tristrips" {
				r.keepFaces(e)
			}
		}
		if len(bytes.TrimSpace(r.rest)) > 0 || s.More() {
			s.Fail(errors.New("it holds more than its header counts"))
		}
	})
}

func (r *plyReader) header() (elements []element) {
	typeOf := func(word string) gpu.DType {
		t, ok := plyTypes[word]
		if !ok {
			r.s.Failf("the type %.40q is not one of PLY's", word)
		}
		return t
	}
	for {
		line, ok := r.s.Line()
		if !ok {
			r.s.Fail(input.ErrCutOff)
			return nil
		}
		switch words := append(strings.Fields(string(line)), "", "", "", "", ""); {
		case words[0] == "end_header":
			return elements
		case words[0] == "format" && words[1] != "ascii":
			if r.order = map[string]binary.ByteOrder{"binary_little_endian": binary.LittleEndian, "binary_big_endian": binary.BigEndian}[words[1]]; r.order == nil {
				r.s.Failf("the format %.40q is not one of PLY's", words[1])
			}
		case words[0] == "element":
			elements = append(elements, element{name: words[1], count: r.s.AsCount([]byte(words[2]))})
		case words[0] == "property" && elements == nil:
			r.s.Failf("a property comes before any element")
		case words[0] == "property" && words[1] == "list":
			e := &elements[len(elements)-1]
			e.columns = append(e.columns, column{name: words[4], t: typeOf(words[3]), length: typeOf(words[2]), isList: true})
		case words[0] == "property":
			e := &elements[len(elements)-1]
			e.columns = append(e.columns, column{name: words[2], t: typeOf(words[1])})
		}
	}
}

func (r *plyReader) value(t gpu.DType) float64 {
	if r.order == nil && t == gpu.Float32 {
		return float64(float32(r.s.Float()))
	} else if r.order == nil {
		return r.s.Float()
	}
	size := t.Size()
	if len(r.rest) < size {
		r.s.Fail(input.ErrCutOff)
		return 0
	}
	bits := uint64(r.rest[0])
	switch size {
	case 2:
		bits = uint64(r.order.Uint16(r.rest))
	case 4:
		bits = uint64(r.order.Uint32(r.rest))
	case 8:
		bits = r.order.Uint64(r.rest)
	}
	switch r.rest = r.rest[size:]; {
	case t == gpu.Float32:
		return float64(math.Float32frombits(uint32(bits)))
	case t == gpu.Float64:
		return math.Float64frombits(bits)
	case dense.IsSigned(t):
		return float64(int64(bits) << (64 - 8*size) >> (64 - 8*size))
	}
	return float64(bits)
}

// records reads an element. A face's values are repeated for each of its triangles.
func (r *plyReader) records(e element) {
	var list []int
	if room := min(e.count, len(r.rest)/max(1, 4*len(e.columns))); e.name == "face" { // what the bytes of a binary file can hold
		r.f.Triangles = slices.Grow(r.f.Triangles, room)
	} else if e.name == "vertex" {
		for k := range e.columns {
			e.columns[k].values = slices.Grow(e.columns[k].values, room)
		}
	}
	for i := 0; i < e.count && len(e.columns) > 0 && r.s.Err() == nil; i++ {
		watch(r.s, i)
		for k := range e.columns {
			c := &e.columns[k]
			if !c.isList {
				c.values = append(c.values, r.value(c.t))
				continue
			}
			list = list[:0]
			for n := int(r.value(c.length)); len(list) < n && r.s.Err() == nil; watch(r.s, len(list)) {
				list = append(list, int(r.value(c.t)))
			}
			if isCorners := strings.HasPrefix(c.name, "vertex_ind"); isCorners && e.name == "face" {
				addFace(r.s, r.f, list)
			} else if isCorners && e.name == "tristrips" {
				r.addStrips(list)
			}
		}
		for k := 0; k < len(e.columns) && (e.name == "face" || e.name == "tristrips"); k++ {
			for c := &e.columns[k]; !c.isList && len(c.values) < r.f.Added(); {
				c.values = append(c.values, c.values[len(c.values)-1])
			}
		}
	}
}

// addStrips adds strips of triangles, between which stands -1.
func (r *plyReader) addStrips(list []int) {
	for i, start := 0, 0; i < len(list); i++ {
		if odd := (i - start) % 2; list[i] < 0 {
			start = i + 1
		} else if i >= start+2 {
			addFace(r.s, r.f, []int{list[i-2+odd], list[i-1-odd], list[i]})
		}
	}
}

func (r *plyReader) keepVertices(e element) {
	fields := r.f.NodeFields
	for _, c := range e.columns {
		if !c.isList {
			fields[c.name] = c.values
		}
	}
	vectors := func(names ...string) (all [][3]float64) {
		if slices.ContainsFunc(names, func(name string) bool { return len(fields[name]) != e.count }) {
			return nil
		}
		all = make([][3]float64, e.count)
		for axis, name := range names {
			for i, x := range fields[name] {
				all[i][axis] = x
			}
			delete(fields, name)
		}
		return all
	}
	if r.f.Nodes = vectors("x", "y", "z"); r.f.Nodes == nil {
		r.s.Fail(fmt.Errorf("its %d vertices lack the properties x, y and z", e.count))
	} else if normals := vectors("nx", "ny", "nz"); len(normals) > 0 {
		fields["normal"] = dense.View[float64](normals)
	}
}

func (r *plyReader) keepFaces(e element) {
	for _, c := range e.columns {
		if c.values != nil {
			r.f.CellFields[c.name] = c.values
		}
	}
}
