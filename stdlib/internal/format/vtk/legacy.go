package vtk

import (
	"bytes"
	"errors"
	"fmt"
	"net/url"
	"slices"
	"strings"

	"github.com/gopherscope/gopherscope/gpu"
	"github.com/gopherscope/gopherscope/stdlib/internal/format/dense"
	"github.com/gopherscope/gopherscope/stdlib/internal/format/grid"
	"github.com/gopherscope/gopherscope/stdlib/internal/format/input"
)

var legacyTypes = map[string]gpu.DType{
	"char": gpu.Int8, "signed_char": gpu.Int8, "unsigned_char": gpu.Uint8, "short": gpu.Int16, "unsigned_short": gpu.Uint16,
	"int": gpu.Int32, "unsigned_int": gpu.Uint32, "long": gpu.Int64, "unsigned_long": gpu.Uint64, "float": gpu.Float32,
	"double": gpu.Float64, "vtkidtype": gpu.Int32,
}

// MatchesLegacy reports whether text that starts with head is a legacy VTK file.
func MatchesLegacy(head []byte) bool {
	return bytes.HasPrefix(bytes.ToLower(bytes.TrimSpace(head)), []byte("# vtk datafile"))
}

type legacy struct {
	*input.Scanner
	*grid.File
	binary      bool
	ends, nodes []int // of the cells, until their types are read
	onCells     bool
	tuples      int // in each attribute; -1 before any
}

// ReadLegacy reads a legacy file, as text or binary, that holds an unstructured grid or polygons.
func ReadLegacy(path string) (*grid.File, error) {
	s, err := input.Scan(path)
	if err != nil {
		return nil, err
	}
	defer s.Close()
	r := &legacy{Scanner: s, File: grid.New("VTK"), tuples: -1}
	r.More()
	if line, _ := r.Line(); !MatchesLegacy(line) {
		r.Fail(errors.New("it is not a VTK file"))
	}
	r.Line() // the title
	r.binary = r.keyword() == "BINARY"
	if first, dataset := r.keyword(), r.keyword(); first != "DATASET" || dataset != "UNSTRUCTURED_GRID" && dataset != "POLYDATA" {
		r.Fail(fmt.Errorf("its data set is %.40q; want UNSTRUCTURED_GRID or POLYDATA", dataset))
	}
	for r.More() {
		r.section(r.keyword())
	}
	if r.Added() == 0 {
		r.Fail(fmt.Errorf("%w: it has no cells", input.ErrCutOff))
	}
	if r.Err() != nil {
		return nil, r.Err()
	}
	return r.File, r.Finish()
}

func (r *legacy) keyword() string { return strings.ToUpper(string(r.Word())) }

// next reports whether a word comes next. Binary data may start with blanks, so they are passed only in text.
func (r *legacy) next(word string) bool {
	if !r.binary {
		r.More()
	}
	return bytes.EqualFold(r.Peek(len(word)), []byte(word))
}

func (r *legacy) section(keyword string) {
	switch keyword {
	case "POINTS":
		n := r.Count()
		r.Fail(grid.Reserve(n))
		addPoints(r.File, r.typed(n, 3))
	case "CELLS":
		r.cells()
	case "CELL_TYPES":
		n := r.Count()
		r.Line()
		if types := r.values("int", n, 1).ints(); r.Err() == nil {
			r.Fail(addCells(r.File, types, r.ends, r.nodes))
		}
		r.ends = nil
	case "VERTICES", "LINES", "POLYGONS", "TRIANGLE_STRIPS":
		r.cells()
		kind := map[string]int{"VERTICES": 1, "LINES": 3, "POLYGONS": polygon, "TRIANGLE_STRIPS": 6}[keyword]
		r.Fail(addCells(r.File, slices.Repeat([]int{kind}, len(r.ends)), r.ends, r.nodes))
	case "CELL_DATA", "POINT_DATA":
		r.onCells, r.tuples = keyword == "CELL_DATA", r.Count()
	case "FIELD":
		r.Word()
		for n := r.Count(); n > 0 && r.Err() == nil; n-- {
			if name := string(r.Word()); name == "METADATA" {
				r.metadata()
				n++
			} else if name != "NULL_ARRAY" {
				width, tuples := r.Count(), r.Count()
				r.attribute(name, tuples, r.typed(tuples, width))
			}
		}
	case "METADATA":
		r.metadata()
	default:
		r.attributeSection(keyword)
	}
}

func (r *legacy) attributeSection(keyword string) {
	widths := map[string]int{"VECTORS": 3, "NORMALS": 3, "TENSORS": 9, "TENSORS6": 6, "GLOBAL_IDS": 1, "PEDIGREE_IDS": 1, "EDGE_FLAGS": 1}
	if !r.More() || r.tuples < 0 {
		if !r.More() {
			r.Fail(input.ErrCutOff)
		}
		r.Failf("%.40q is not expected here", keyword)
		return
	}
	colour := map[bool]string{true: "unsigned_char", false: "float"}[r.binary]
	switch name := string(r.Word()); keyword {
	case "SCALARS":
		kind, width := string(r.Word()), 1
		if rest, _ := r.Line(); len(bytes.TrimSpace(rest)) > 0 {
			width = r.AsCount(bytes.TrimSpace(rest))
		}
		if r.next("LOOKUP_TABLE") {
			r.Line()
		}
		r.attribute(name, r.tuples, r.values(kind, r.tuples, width))
	case "TEXTURE_COORDINATES":
		r.attribute(name, r.tuples, r.typed(r.tuples, r.Count()))
	case "COLOR_SCALARS", "LOOKUP_TABLE":
		n := r.Count()
		r.Line()
		r.values(colour, n, map[bool]int{true: 4, false: r.tuples}[keyword == "LOOKUP_TABLE"])
	default:
		if widths[keyword] == 0 {
			r.Failf("%.40q is not expected here", keyword)
		}
		r.attribute(name, r.tuples, r.typed(r.tuples, widths[keyword]))
	}
}

func (r *legacy) attribute(name string, tuples int, a array) {
	if plain, err := url.PathUnescape(name); err == nil {
		name = plain
	}
	if tuples == r.tuples && len(a.data) > 0 {
		delete(map[bool]map[string][]float64{true: r.CellFields, false: r.NodeFields}[r.onCells], name)
		addField(r.File, r.onCells, name, a)
	}
}

// metadata passes the notes on an array, which end at an empty line.
func (r *legacy) metadata() {
	r.Line()
	for {
		if line, ok := r.Line(); !ok || len(bytes.TrimSpace(line)) == 0 {
			return
		}
	}
}

// typed reads a type's name, then the values.
func (r *legacy) typed(tuples, width int) array {
	kind := string(r.Word())
	if r.binary || strings.EqualFold(kind, "string") {
		r.Line()
	}
	return r.values(kind, tuples, width)
}

func (r *legacy) values(kind string, tuples, width int) (a array) {
	kind = strings.ToLower(kind)
	n, err := input.Product(tuples, width)
	if r.Fail(err); err == nil {
		r.Fail(input.Check(16 * n))
	}
	t, known := legacyTypes[kind]
	if !known {
		t, known = dense.TypeNamed(strings.TrimPrefix(kind, "vtktype"))
	}
	switch {
	case kind == "string":
		r.skipStrings(int(n))
	case kind == "bit" && r.binary:
		r.Binary(int(n+7)/8, 1)
	case kind == "bit":
		dense.AppendText(nil, r.Scanner, gpu.Uint8, int(n))
	case !known || dense.IsComplex(t):
		r.Failf("the type %.40q is not supported", kind)
	case r.binary:
		a = array{t, r.Binary(int(n), t.Size())}
		dense.Swap(a.data, t.Size())
	default:
		a = array{t, dense.AppendText(nil, r.Scanner, t, int(n))}
	}
	return a
}

func (r *legacy) skipStrings(n int) {
	for ; n > 0 && r.Err() == nil; n-- {
		if !r.binary {
			if _, ok := r.Line(); !ok {
				r.Fail(input.ErrCutOff)
			}
		} else if first := r.Binary(1, 1); first != nil {
			// The top two bits say whether the length has 1, 2, 4 or 8 bytes.
			length := int(first[0] & 0x3f)
			for _, b := range r.Binary(8>>(first[0]>>6)-1, 1) {
				length = length<<8 | int(b)
			}
			r.Binary(length, 1)
		}
	}
}

// cells reads lists of nodes: each after its length, or since version 5 as offsets and then connectivity.
func (r *legacy) cells() {
	count, size := r.Count(), r.Count()
	r.Fail(grid.Reserve(count))
	r.Line()
	r.ends, r.nodes = nil, nil
	if r.next("OFFSETS") {
		r.Word()
		offsets := r.typed(count, 1).ints()
		for r.keyword() == "METADATA" {
			r.metadata()
		}
		r.ends, r.nodes = offsets[min(1, len(offsets)):], r.typed(size, 1).ints()
		return
	}
	for list := r.values("int", size, 1).ints(); count > 0 && r.Err() == nil; count-- {
		if len(list) == 0 || list[0] < 0 || list[0] >= len(list) {
			r.Fail(errors.New("the lengths of its cells do not add up to the size of their list"))
			return
		}
		r.nodes = append(r.nodes, list[1:1+list[0]]...)
		r.ends, list = append(r.ends, len(r.nodes)), list[1+list[0]:]
	}
}
