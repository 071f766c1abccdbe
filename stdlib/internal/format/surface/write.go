package surface

import (
	"encoding/binary"
	"fmt"
	"io"
	"maps"
	"math"
	"regexp"
	"slices"
	"strconv"

	"github.com/gopherscope/gopherscope/stdlib/internal/format/dense"
	"github.com/gopherscope/gopherscope/stdlib/internal/format/grid"
)

var order = binary.LittleEndian

// WriteSTL writes a mesh's surface, in binary and float32. STL has no place for labels or fields.
func WriteSTL(w io.Writer, m *grid.Mesh) error {
	m = m.Surface()
	record := order.AppendUint32(fmt.Appendf(nil, "%-80s", "gopherscope"), uint32(len(m.Triangles)))
	_, err := w.Write(record)
	for i := 0; i < len(m.Triangles) && err == nil; i++ {
		t := m.Triangles[i]
		a, b, c := m.Nodes[t[0]], m.Nodes[t[1]], m.Nodes[t[2]]
		record = record[:0]
		for _, v := range [][3]float64{dense.Unit(dense.Cross(dense.Add(b, -1, a), dense.Add(c, -1, a))), a, b, c} {
			for _, x := range v {
				record = order.AppendUint32(record, math.Float32bits(float32(x)))
			}
		}
		record = append(record, 0, 0)
		_, err = w.Write(record)
	}
	return err
}

// A property is one component of a field.
type property struct {
	values       []float64
	width, index int
}

var notInName = regexp.MustCompile(`[^A-Za-z0-9_]`)

// declare appends the fields' properties to a header, under names that PLY allows and that are not yet taken.
func declare(header []byte, fields map[string][]float64, n int, taken ...string) ([]byte, []property) {
	var properties []property
	for _, field := range slices.Sorted(maps.Keys(fields)) {
		width := len(fields[field]) / max(n, 1)
		for k := range width {
			name := notInName.ReplaceAllString(field, "_")
			if (field == "normal" || field == "normals") && width == 3 {
				name = "n" + "xyz"[k:k+1]
			} else if width > 1 {
				name += "_" + strconv.Itoa(k)
			}
			for name == "" || slices.Contains(taken, name) {
				name += "_"
			}
			header, taken = fmt.Appendf(header, "property double %s\n", name), append(taken, name)
			properties = append(properties, property{fields[field], width, k})
		}
	}
	return header, properties
}

// WritePLY writes a mesh's surface with its labels and fields. A node field named normal becomes nx, ny and nz.
// The file is binary unless there are values on the triangles, which meshio reads only from text.
func WritePLY(w io.Writer, m *grid.Mesh) error {
	m = m.Surface()
	r, encoding := record{text: m.Labels != nil || len(m.CellFields) > 0}, "binary_little_endian"
	if r.text {
		encoding = "ascii"
	}
	header := fmt.Appendf(nil, "ply\nformat %s 1.0\nelement vertex %d\n"+
		"property double x\nproperty double y\nproperty double z\n", encoding, len(m.Nodes))
	header, onNodes := declare(header, m.NodeFields, len(m.Nodes), "x", "y", "z")
	header = fmt.Appendf(header, "element face %d\nproperty list uchar int vertex_indices\n", len(m.Triangles))
	if m.Labels != nil {
		header = append(header, "property int label\n"...)
	}
	header, onCells := declare(header, m.CellFields, len(m.Triangles), "vertex_indices", "label")
	_, err := w.Write(append(header, "end_header\n"...))
	for i := 0; i < len(m.Nodes) && err == nil; i++ {
		for _, x := range m.Nodes[i] {
			r.double(x)
		}
		err = r.finish(w, onNodes, i)
	}
	for i := 0; i < len(m.Triangles) && err == nil; i++ {
		r.integer(3, 1)
		for _, node := range m.Triangles[i] {
			r.integer(node, 4)
		}
		if m.Labels != nil {
			r.integer(m.Labels[i], 4)
		}
		err = r.finish(w, onCells, i)
	}
	return err
}

// A record is one vertex or face of a PLY file.
type record struct {
	text bool
	data []byte
}

func (r *record) double(x float64) {
	if r.text {
		r.data = append(strconv.AppendFloat(r.data, x, 'g', -1, 64), ' ')
	} else {
		r.data = order.AppendUint64(r.data, math.Float64bits(x))
	}
}

func (r *record) integer(n, size int) {
	if r.text {
		r.data = append(strconv.AppendInt(r.data, int64(n), 10), ' ')
	} else {
		r.data = order.AppendUint32(r.data, uint32(n))[:len(r.data)+size]
	}
}

// finish adds item i of the properties, writes the record and empties it.
func (r *record) finish(w io.Writer, properties []property, i int) error {
	for _, p := range properties {
		r.double(p.values[i*p.width+p.index])
	}
	if r.text {
		r.data[len(r.data)-1] = '\n'
	}
	_, err := w.Write(r.data)
	r.data = r.data[:0]
	return err
}
