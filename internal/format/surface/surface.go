// Package surface writes meshes of triangles as binary STL and PLY.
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

	"github.com/gopherscope/gopherscope/internal/format/dense"
	"github.com/gopherscope/gopherscope/internal/format/grid"
)

var order = binary.LittleEndian

// WriteSTL writes a mesh's surface, in float32. STL has no place for labels or fields.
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

func (p property) appendTo(record []byte, i int) []byte {
	return order.AppendUint64(record, math.Float64bits(p.values[i*p.width+p.index]))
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
func WritePLY(w io.Writer, m *grid.Mesh) error {
	m = m.Surface()
	record := fmt.Appendf(nil, "ply\nformat binary_little_endian 1.0\nelement vertex %d\n"+
		"property double x\nproperty double y\nproperty double z\n", len(m.Nodes))
	record, onNodes := declare(record, m.NodeFields, len(m.Nodes), "x", "y", "z")
	record = fmt.Appendf(record, "element face %d\nproperty list uchar int vertex_indices\n", len(m.Triangles))
	if m.Labels != nil {
		record = append(record, "property int label\n"...)
	}
	record, onCells := declare(record, m.CellFields, len(m.Triangles), "vertex_indices", "label")
	_, err := w.Write(append(record, "end_header\n"...))
	for i := 0; i < len(m.Nodes) && err == nil; i++ {
		record = append(record[:0], dense.View[byte](m.Nodes[i][:])...)
		for _, p := range onNodes {
			record = p.appendTo(record, i)
		}
		_, err = w.Write(record)
	}
	for i := 0; i < len(m.Triangles) && err == nil; i++ {
		record = append(record[:0], 3)
		for _, node := range m.Triangles[i] {
			record = order.AppendUint32(record, uint32(node))
		}
		if m.Labels != nil {
			record = order.AppendUint32(record, uint32(m.Labels[i]))
		}
		for _, p := range onCells {
			record = p.appendTo(record, i)
		}
		_, err = w.Write(record)
	}
	return err
}
