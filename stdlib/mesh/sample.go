package mesh

import (
	"math"
	"slices"

	"github.com/gopherscope/gopherscope/stdlib/internal/format/dense"
	"github.com/gopherscope/gopherscope/stdlib/internal/raw"
	"github.com/gopherscope/gopherscope/stdlib/internal/tetra"
)

// Bounds returns the lowest and the highest x, y and z of the cells.
func (m *Mesh) Bounds() (low, high [3]float64) {
	b := tetra.Bounds(m.checked().Nodes, m.Tets)
	if len(m.Tets) == 0 {
		b = tetra.Bounds(m.Nodes, m.Triangles)
	}
	return b.Low, b.High
}

// Centroids returns the middle of each cell, from which labels can be worked out.
func (m *Mesh) Centroids() [][3]float64 {
	g := m.checked()
	centres := raw.Make[[3]float64](g.Cells())
	for i := range centres {
		for _, node := range g.Corners(i) {
			centres[i] = dense.Add(centres[i], 1/float64(len(g.Corners(i))), m.Nodes[node])
		}
	}
	return centres
}

// Centroid returns the centre of mass of the tetrahedra that have one of the labels, or with no labels given, of all.
// It panics if there are none.
func (m *Mesh) Centroid(labels ...int) [3]float64 {
	var moment [3]float64
	volume := 0.0
	for i, nodes := range m.checked().Tets {
		if len(labels) == 0 || m.Labels != nil && slices.Contains(labels, m.Labels[i]) {
			t := tetra.TetOf(m.Nodes, nodes)
			moment, volume = dense.Add(moment, math.Abs(t.Volume()), t.Centre()), volume+math.Abs(t.Volume())
		}
	}
	if volume == 0 {
		raw.Failf("mesh: the labels %v have no volume in the %v", labels, m)
	}
	return dense.Scale(moment, 1/volume)
}

func (m *Mesh) neighbours() [][4]int32 {
	if m.checked(); len(m.Tets) > tetra.MostTets {
		raw.Failf("mesh: there are %d tetrahedra, and the limit is %d", len(m.Tets), tetra.MostTets)
	}
	return tetra.Neighbours(m.Tets, tetra.IncidenceOf(len(m.Nodes), m.Tets))
}

// SkinFaces returns the faces that belong to one tetrahedron only, anticlockwise as seen from outside. Unlike
// [Mesh.Surface] it keeps the mesh's node numbers. Of a mesh of triangles it returns those.
func (m *Mesh) SkinFaces() [][3]int {
	if len(m.checked().Tets) == 0 {
		return m.Triangles
	}
	return tetra.SkinOf(m.Nodes, m.Tets, m.neighbours()).Faces
}

// A Place is where a point lies in a mesh.
type Place struct {
	Tet     int        // the tetrahedron that holds it, or -1 if it is outside
	Weights [4]float64 // its barycentric coordinates: the share of each of that tetrahedron's nodes
}

// Locate returns the place of each point. The skin counts as inside. Each call indexes the mesh, so give it all the points at once.
func (m *Mesh) Locate(points ...[3]float64) []Place {
	solid, places := tetra.NewSolid(m.checked().Nodes, m.Tets), raw.Make[Place](len(points))
	for i, p := range points {
		places[i].Tet, places[i].Weights = solid.Locate(p)
	}
	return places
}

func (m *Mesh) checkValues(values []float64) {
	if len(values) != len(m.checked().Nodes) {
		raw.Failf("mesh: want a value for each of %d nodes, have %d", len(m.Nodes), len(values))
	}
}

func blend(values []float64, nodes []int, weights []float64) (sum float64) {
	for k, node := range nodes {
		sum += weights[k] * values[node]
	}
	return sum
}

// Sample returns a field at each point, linear between the nodes, or NaN for a point outside the tetrahedra.
// It panics unless there is one value for each node.
func (m *Mesh) Sample(values []float64, points [][3]float64) []float64 {
	m.checkValues(values)
	samples := make([]float64, len(points))
	for i, place := range m.Locate(points...) {
		if samples[i] = math.NaN(); place.Tet >= 0 {
			samples[i] = blend(values, m.Tets[place.Tet][:], place.Weights[:])
		}
	}
	return samples
}

// SampleSkin is like [Mesh.Sample], but takes each value at the nearest point of the skin. That suits a field such as
// exitance, and points on a true surface that the facets cut inside. A point that holds NaN gives NaN.
func (m *Mesh) SampleSkin(values []float64, points [][3]float64) []float64 {
	m.checkValues(values)
	faces, samples := m.SkinFaces(), make([]float64, len(points))
	shell := tetra.NewShell(m.Nodes, faces)
	for i, p := range points {
		samples[i] = math.NaN()
		if face, weights := shell.Nearest(p); face >= 0 {
			samples[i] = blend(values, faces[face][:], weights[:])
		}
	}
	return samples
}

func checkCount(n int) {
	if n < 0 || n > mostBuilt {
		raw.Failf("mesh: want from 0 to %d points, have %d", mostBuilt, n)
	}
}

// Line returns n evenly spaced points from one point to another, both included.
func Line(from, to [3]float64, n int) [][3]float64 {
	checkCount(n)
	points := make([][3]float64, n)
	for i := range points {
		t := float64(i) / float64(max(n-1, 1))
		points[i] = dense.Add(dense.Scale(from, 1-t), t, to)
	}
	return points
}

// Ring returns n evenly spaced points on a circle round an axis, anticlockwise as seen from where the axis points.
// Round z it starts on the side of +x, round x on that of +y, and round y on that of +z. It panics if the axis is zero.
func Ring(centre, axis [3]float64, radius float64, n int) [][3]float64 {
	checkCount(n)
	if dense.Length(axis) == 0 || !tetra.Finite(axis) {
		raw.Failf("mesh: a ring's axis must have a direction, have %v", axis)
	}
	axis = dense.Unit(axis)
	longest := 0
	for k := range axis {
		if math.Abs(axis[k]) > math.Abs(axis[longest]) {
			longest = k
		}
	}
	var first [3]float64
	first[(longest+1)%3] = 1
	first = dense.Unit(dense.Add(first, -dense.Dot(first, axis), axis))
	second, points := dense.Cross(axis, first), make([][3]float64, n)
	for i := range points {
		sin, cos := math.Sincos(2 * math.Pi * float64(i) / float64(n))
		points[i] = dense.Add(dense.Add(centre, radius*cos, first), radius*sin, second)
	}
	return points
}

// SkinRing returns the points where rays from the centre, at the angles of [Ring], last cross the skin: a ring of
// detectors round a body of any shape. It panics if a ray misses the body.
func (m *Mesh) SkinRing(centre, axis [3]float64, n int) [][3]float64 {
	faces, points := m.SkinFaces(), Ring([3]float64{}, axis, 1, n)
	shell := tetra.NewShell(m.Nodes, faces)
	for i, direction := range points {
		farthest := math.Inf(-1)
		shell.Cross(centre, direction, func(_ int, distance float64) { farthest = max(farthest, distance) })
		if farthest < 0 {
			raw.Failf("mesh: the ray from %.6g along %.3g meets no skin; the mesh has %v", centre, direction, tetra.Bounds(m.Nodes, faces))
		}
		points[i] = dense.Add(centre, farthest, direction)
	}
	return points
}
