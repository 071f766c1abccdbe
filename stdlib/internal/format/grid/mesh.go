// Package grid is what the readers and writers of unstructured meshes share.
package grid

import (
	"cmp"
	"fmt"
	"maps"
	"math"
	"slices"

	"github.com/gopherscope/gopherscope/stdlib/internal/format/dense"
)

// Mesh has the fields of mesh.Mesh, which documents them.
type Mesh struct {
	Nodes      [][3]float64
	Tets       [][4]int
	Triangles  [][3]int
	Labels     []int
	NodeFields map[string][]float64
	CellFields map[string][]float64
}

// Cells returns the number of tetrahedra or triangles.
func (m *Mesh) Cells() int { return len(m.Tets) + len(m.Triangles) }

// Corners returns the nodes of cell i.
func (m *Mesh) Corners(i int) []int {
	if len(m.Tets) > 0 {
		return m.Tets[i][:]
	}
	return m.Triangles[i][:]
}

// Check returns an error that names the first node, cell or field that is not as it must be.
func (m *Mesh) Check() error {
	if len(m.Tets) > 0 && len(m.Triangles) > 0 {
		return fmt.Errorf("the mesh has %d tetrahedra and %d triangles; want one kind of cell", len(m.Tets), len(m.Triangles))
	}
	for i, p := range m.Nodes {
		if !dense.Finite(p[0] + p[1] + p[2]) {
			return fmt.Errorf("node %d, counting from 0, is at %v", i, p)
		}
	}
	for i := range m.Cells() {
		if corners := m.Corners(i); slices.Min(corners) < 0 || slices.Max(corners) >= len(m.Nodes) {
			return fmt.Errorf("cell %d has the nodes %v, counting from 0, and there are %d nodes", i, corners, len(m.Nodes))
		}
	}
	if m.Labels != nil && len(m.Labels) != m.Cells() {
		return fmt.Errorf("there are %d labels for %d cells", len(m.Labels), m.Cells())
	}
	return cmp.Or(checkFields(m.NodeFields, len(m.Nodes), "nodes"), checkFields(m.CellFields, m.Cells(), "cells"))
}

func checkFields(fields map[string][]float64, n int, of string) error {
	for _, name := range slices.Sorted(maps.Keys(fields)) {
		if have := len(fields[name]); have < n || n == 0 && have > 0 || n > 0 && have%n != 0 {
			return fmt.Errorf("the field %.64q has %d values for %d %s", name, have, n, of)
		}
	}
	return nil
}

// SignedVolume returns the volume of tetrahedron i, which is negative if it is inside out.
func (m *Mesh) SignedVolume(i int) float64 {
	edge := func(k int) [3]float64 { return dense.Add(m.Nodes[m.Tets[i][k]], -1, m.Nodes[m.Tets[i][0]]) }
	return dense.Dot(dense.Cross(edge(1), edge(2)), edge(3)) / 6
}

// Volume returns the sum of the volumes of the tetrahedra.
func (m *Mesh) Volume() (sum float64) {
	for i := range m.Tets {
		sum += math.Abs(m.SignedVolume(i))
	}
	return sum
}

// Surface returns the faces that belong to one tetrahedron only, facing outwards, with only the nodes that they use.
// Each has the label and the fields of its tetrahedron. A mesh of triangles is its own surface.
func (m *Mesh) Surface() *Mesh {
	if len(m.Tets) == 0 {
		return m
	}
	outward := [4][3]int{{1, 2, 3}, {0, 3, 2}, {0, 1, 3}, {0, 2, 1}}
	corners := func(face int) [3]int {
		tet, k := m.Tets[face/4], outward[face%4]
		return [3]int{tet[k[0]], tet[k[1]], tet[k[2]]}
	}
	// Faces are grouped by their lowest node, so that each is compared with only a few others.
	type key struct{ middle, top, face int }
	byNode := make([][]key, len(m.Nodes))
	for face := range 4 * len(m.Tets) {
		c := corners(face)
		slices.Sort(c[:])
		byNode[c[0]] = append(byNode[c[0]], key{c[1], c[2], face})
	}
	order := func(a, b key) int { return cmp.Or(a.middle-b.middle, a.top-b.top) }
	s, number := new(Mesh), map[int]int{}
	var nodes, owners []int
	for _, keys := range byNode {
		slices.SortFunc(keys, order)
		for i, k := range keys {
			if i > 0 && order(keys[i-1], k) == 0 || i+1 < len(keys) && order(keys[i+1], k) == 0 {
				continue
			}
			c := corners(k.face)
			if m.SignedVolume(k.face/4) < 0 {
				c[1], c[2] = c[2], c[1]
			}
			for j, node := range c {
				if _, seen := number[node]; !seen {
					number[node], nodes = len(nodes), append(nodes, node)
				}
				c[j] = number[node]
			}
			s.Triangles, owners = append(s.Triangles, c), append(owners, k.face/4)
		}
	}
	s.Nodes, s.Labels = take(m.Nodes, len(m.Nodes), nodes), take(m.Labels, len(m.Tets), owners)
	s.NodeFields, s.CellFields = takeFields(m.NodeFields, len(m.Nodes), nodes), takeFields(m.CellFields, len(m.Tets), owners)
	return s
}

// take returns the chosen items of n, each of which is the same number of values.
func take[T any](values []T, n int, chosen []int) (taken []T) {
	if len(values) == 0 {
		return nil
	}
	width := len(values) / n
	for _, i := range chosen {
		taken = append(taken, values[i*width:][:width]...)
	}
	return taken
}

func takeFields(fields map[string][]float64, n int, chosen []int) map[string][]float64 {
	taken := map[string][]float64{}
	for name, values := range fields {
		taken[name] = take(values, n, chosen)
	}
	return taken
}
