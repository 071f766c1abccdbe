package tetra

import (
	"math"
	"slices"

	"github.com/gopherscope/gopherscope/internal/parallel"
	"github.com/gopherscope/gopherscope/stdlib/internal/format/dense"
	"github.com/gopherscope/gopherscope/stdlib/internal/raw"
)

// A tree is boxes round cells that follow a Z-shaped curve, then boxes round pairs of those, and so on.
type tree struct {
	order  []int
	levels [][]Box
	slack  float64 // what rounding may put between a cell and a point of it
}

const leafCells = 8

func newTree[Cell [3]int | [4]int](nodes []Point, cells []Cell) tree {
	whole := Bounds(nodes, cells)
	t := tree{order: raw.Make[int](len(cells)), slack: 1e-9 * whole.Size()}
	const bits, indexBits = 11, 30
	scale := (1<<bits - 1) / max(whole.Size(), math.SmallestNonzeroFloat32)
	parallel.For(len(cells), 4096, func(lo, hi int) {
		for i := lo; i < hi; i++ {
			t.order[i] = i
			for axis, x := range Sub(Bounds(nodes, cells[i:i+1]).Centre(), whole.Low) {
				for bit, place := 0, int(x*scale); bit < bits; bit++ {
					t.order[i] |= place >> bit & 1 << (indexBits + 3*bit + axis)
				}
			}
		}
	})
	slices.Sort(t.order)
	level := make([]Box, (len(cells)+leafCells-1)/leafCells)
	parallel.For(len(cells), 512*leafCells, func(lo, hi int) {
		for i := lo; i < hi; i++ {
			t.order[i] &= 1<<indexBits - 1
			if b := Bounds(nodes, cells[t.order[i]:][:1]); i%leafCells == 0 {
				level[i/leafCells] = b
			} else {
				level[i/leafCells].cover(&b.Low, &b.High)
			}
		}
	})
	for t.levels = append(t.levels, level); len(level) > 1; t.levels = append(t.levels, level) {
		var above []Box
		for pair := range slices.Chunk(level, 2) {
			b := pair[0]
			b.cover(&pair[len(pair)-1].Low, &pair[len(pair)-1].High)
			above = append(above, b)
		}
		level = above
	}
	return t
}

// search visits the cells of every box whose distance is within reach, which visit may lower.
func (t *tree) search(distance func(*Box) float64, reach *float64, visit func(cell int)) {
	var descend func(level, i int)
	descend = func(level, i int) {
		if level == 0 {
			for _, cell := range t.order[i*leafCells : min((i+1)*leafCells, len(t.order))] {
				visit(cell)
			}
			return
		}
		boxes, near, far := t.levels[level-1], 2*i, 2*i+1
		toNear, toFar := distance(&boxes[near]), math.NaN()
		if far < len(boxes) {
			toFar = distance(&boxes[far])
		}
		if toFar < toNear {
			near, far, toNear, toFar = far, near, toFar, toNear
		}
		if toNear <= *reach {
			descend(level-1, near)
		}
		if toFar <= *reach {
			descend(level-1, far)
		}
	}
	if len(t.order) > 0 {
		descend(len(t.levels)-1, 0)
	}
}

// A Solid finds points among tetrahedra.
type Solid struct {
	tree
	nodes []Point
	tets  [][4]int
}

// NewSolid keeps its arguments.
func NewSolid(nodes []Point, tets [][4]int) *Solid { return &Solid{newTree(nodes, tets), nodes, tets} }

// Locate returns the tetrahedron that holds p, or -1, and p's barycentric coordinates. The skin counts as inside.
func (s *Solid) Locate(p Point) (tet int, weights [4]float64) {
	tet, deepest, reach := -1, -1e-9, s.slack
	if !Finite(p) {
		return tet, weights
	}
	s.search(func(b *Box) float64 { return b.distance(p) }, &reach, func(cell int) {
		t := TetOf(s.nodes, s.tets[cell])
		if w := t.Weights(p); slices.Min(w[:]) > deepest && !t.Flat() {
			if tet, weights, deepest = cell, w, slices.Min(w[:]); deepest >= 0 {
				reach = -1
			}
		}
	})
	return tet, weights
}

// A Shell finds points among triangles.
type Shell struct {
	tree
	nodes []Point
	faces [][3]int
}

// NewShell keeps its arguments.
func NewShell(nodes []Point, faces [][3]int) *Shell {
	return &Shell{newTree(nodes, faces), nodes, faces}
}

// Corners returns those of a face.
func (s *Shell) Corners(face int) (a, b, c Point) {
	return s.nodes[s.faces[face][0]], s.nodes[s.faces[face][1]], s.nodes[s.faces[face][2]]
}

// At returns the point of a face that has the given barycentric coordinates.
func (s *Shell) At(face int, w [3]float64) Point {
	a, b, c := s.Corners(face)
	return dense.Add(dense.Add(dense.Scale(a, w[0]), w[1], b), w[2], c)
}

// along returns the barycentric coordinates of where the line through p meets the plane of a face.
func (s *Shell) along(face int, p, direction Point) [3]float64 {
	a, b, c := s.Corners(face)
	whole := dense.Dot(Normal(a, b, c), direction)
	u, v := dense.Dot(Normal(a, p, c), direction)/whole, dense.Dot(Normal(a, b, p), direction)/whole
	return [3]float64{1 - u - v, u, v}
}

// Nearest returns the face nearest to p, or -1 if there is none, and the barycentric coordinates of its nearest point.
func (s *Shell) Nearest(p Point) (face int, weights [3]float64) {
	face, reach := -1, math.Inf(1)
	consider := func(cell int, w [3]float64) {
		if d := Distance(s.At(cell, w), p); d < reach && slices.Min(w[:]) >= 0 {
			face, weights, reach = cell, w, d
		}
	}
	s.search(func(b *Box) float64 { return b.distance(p) }, &reach, func(cell int) {
		consider(cell, s.along(cell, p, Normal(s.Corners(cell))))
		for k, node := range s.faces[cell] {
			edge := Sub(s.nodes[s.faces[cell][(k+1)%3]], s.nodes[node])
			t := min(max(dense.Dot(Sub(p, s.nodes[node]), edge)/dense.Dot(edge, edge), 0), 1)
			var w [3]float64
			w[k], w[(k+1)%3] = 1-t, t
			consider(cell, w)
		}
	})
	return face, weights
}

// Near visits every face within the radius of p, and some others.
func (s *Shell) Near(p Point, radius float64, visit func(face int)) {
	s.search(func(b *Box) float64 { return b.distance(p) }, &radius, visit)
}

// Cross visits each face that the line through p meets, with the signed distance from p. The direction has length 1.
func (s *Shell) Cross(p, direction Point, visit func(face int, distance float64)) {
	reach := s.slack
	s.search(func(b *Box) float64 {
		return dense.Length(dense.Cross(Sub(b.Centre(), p), direction)) - b.Size()/2
	}, &reach, func(face int) {
		if w := s.along(face, p, direction); slices.Min(w[:]) >= -1e-9 && slices.Max(w[:]) < 2 {
			visit(face, dense.Dot(Sub(s.At(face, w), p), direction))
		}
	})
}
