// Package mesh holds meshes of tetrahedra or triangles, with tissue labels and fields. It builds, checks and samples
// them, and reads and writes their files.
package mesh

import (
	"fmt"
	"maps"
	"math"
	"slices"

	"github.com/gopherscope/gopherscope/stdlib/internal/format/dense"
	"github.com/gopherscope/gopherscope/stdlib/internal/format/grid"
	"github.com/gopherscope/gopherscope/stdlib/internal/raw"
)

// A Mesh is nodes and the cells between them: tetrahedra for a body, or triangles for a surface, but not both.
// It lives in host memory. Its methods never change it, and what they return may share its slices.
type Mesh struct {
	// Nodes holds x, y and z of each node. Files give no unit, and the methods that need one take it to be mm.
	// Some nodes may belong to no cell.
	Nodes [][3]float64

	// Tets holds the four nodes of each tetrahedron, counting from 0.
	Tets [][4]int

	// Triangles holds the three nodes of each triangle, anticlockwise as seen from outside.
	Triangles [][3]int

	// Labels holds the tissue of each cell, or is nil if there are no labels.
	Labels []int

	// NodeFields and CellFields hold, by name, the same number of values for each node, or for each cell, in their order.
	NodeFields, CellFields map[string][]float64
}

// checked returns the mesh for the internal packages, and panics if its indices or lengths do not agree.
func (m *Mesh) checked() *grid.Mesh {
	if m == nil {
		raw.Failf("mesh: want a mesh, have nil")
	}
	if err := (*grid.Mesh)(m).Check(); err != nil {
		raw.Failf("mesh: %v", err)
	}
	return (*grid.Mesh)(m)
}

// Volume returns the total volume of the tetrahedra, whichever way out each is, or what closed triangles enclose.
// It panics if an index is out of range.
func (m *Mesh) Volume() float64 {
	sum := m.checked().Volume()
	for _, t := range m.Triangles {
		from := func(corner int) [3]float64 { return dense.Add(m.Nodes[t[corner]], -1, m.Nodes[0]) }
		sum += dense.Dot(dense.Cross(from(0), from(1)), from(2)) / 6
	}
	return math.Abs(sum)
}

// Surface returns the skin of a body: the faces that belong to one tetrahedron only, with just the nodes that they use.
// Each triangle has the label and the fields of its tetrahedron. A mesh of triangles is returned as it is.
func (m *Mesh) Surface() *Mesh { return (*Mesh)(m.checked().Surface()) }

// WithNodeField returns the mesh with one more field on its nodes, such as a fluence. It panics unless there is the
// same number of values for each node.
func (m *Mesh) WithNodeField(name string, values []float64) *Mesh {
	with := Mesh(*m.checked())
	with.NodeFields = added(m.NodeFields, name, values)
	return (*Mesh)(with.checked())
}

// WithCellField returns the mesh with one more field on its cells. It panics unless there is the same number of values
// for each cell.
func (m *Mesh) WithCellField(name string, values []float64) *Mesh {
	with := Mesh(*m.checked())
	with.CellFields = added(m.CellFields, name, values)
	return (*Mesh)(with.checked())
}

func added(fields map[string][]float64, name string, values []float64) map[string][]float64 {
	more := map[string][]float64{}
	maps.Copy(more, fields)
	more[name] = slices.Clone(values)
	return more
}

// String describes the mesh in one line.
func (m *Mesh) String() string {
	text := fmt.Sprintf("mesh of %d nodes and %d tetrahedra", len(m.Nodes), len(m.Tets))
	if len(m.Triangles) > 0 {
		text = fmt.Sprintf("mesh of %d nodes and %d triangles", len(m.Nodes), len(m.Triangles))
	}
	const mostShown = 32
	if labels := slices.Compact(slices.Sorted(slices.Values(m.Labels))); len(labels) > mostShown {
		text += fmt.Sprintf(", %d labels", len(labels))
	} else if len(labels) > 0 {
		text += fmt.Sprint(", labels ", labels)
	}
	if fields := slices.AppendSeq(slices.Collect(maps.Keys(m.NodeFields)), maps.Keys(m.CellFields)); len(fields) > 0 {
		slices.Sort(fields)
		text += fmt.Sprintf(", fields %q", fields)
	}
	return text
}
