package spn

import (
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/gopherscope/gopherscope/stdlib/internal/format/dense"
	"github.com/gopherscope/gopherscope/stdlib/internal/tetra"
)

// A Source is light that goes into the body. [Point], [Ball], [InOrgan], [Nodal] and [Beam] make one.
type Source struct {
	form      sourceForm
	at        tetra.Point
	radius    float64
	direction tetra.Point
	density   []float64
	label     int
}

type sourceForm int

const (
	ballForm sourceForm = iota + 1
	nodalForm
	beamForm
	organForm
)

// Point returns a source of power 1 at a point inside the body, which shines equally in all directions.
func Point(x, y, z float64) Source { return Ball(x, y, z, 0) }

// Ball returns a source of power 1 that fills a ball inside the body. It is a grid of 900 points or more.
func Ball(x, y, z, radius float64) Source {
	return Source{form: ballForm, at: tetra.Point{x, y, z}, radius: radius}
}

// InOrgan returns a [Ball], or for the radius 0 a [Point], at the centre of mass of the organ that has the label.
// Where that is not in the organ, as for a pair of kidneys, it is at the place in the organ that is farthest from its border.
func InOrgan(label int, radius float64) Source {
	return Source{form: organForm, label: label, radius: radius}
}

// Nodal returns a source that has the given power per mm³ at each node of the mesh, and is linear between them.
// Its power is the integral of that, which need not be 1.
func Nodal(density []float64) Source { return Source{form: nodalForm, density: slices.Clone(density)} }

// Beam returns a thin beam of power 1 that passes through a point, on the skin or outside it, in a direction.
//
// Part of it is reflected where it meets the skin, and the rest is refracted. [MonteCarlo] follows it from there;
// [Solve] replaces it with a point source one transport mean free path further in.
func Beam(through, direction [3]float64) Source {
	return Source{form: beamForm, at: through, direction: direction}
}

// String describes the source in one line.
func (s Source) String() string {
	switch {
	case s.form == nodalForm:
		return fmt.Sprintf("density at %d nodes", len(s.density))
	case s.form == beamForm:
		return fmt.Sprintf("beam through %.6g along %.6g", s.at, s.direction)
	case s.form == organForm:
		return fmt.Sprintf("source of radius %.6g in label %d", s.radius, s.label)
	case s.form != ballForm:
		return "empty source"
	case s.radius == 0:
		return fmt.Sprintf("point at %.6g", s.at)
	}
	return fmt.Sprintf("ball of radius %.6g at %.6g", s.radius, s.at)
}

// An emission is a source found in the mesh.
type emission struct {
	spots     []spot
	spread    bool        // the spots are whole tetrahedra, not points
	direction tetra.Point // of a beam
	at        tetra.Point // the centre of a ball, or where a beam enters
	power     float64
	reflected float64 // the share of a beam that never gets in
}

// A spot is a point, by its barycentric coordinates, or the density at the corners of a tetrahedron.
type spot struct {
	tet     int
	corners [4]float64
	power   float64
}

// emit finds a source in the mesh. If diffuse is set, a beam becomes a point.
func (b *body) emit(s Source, tissues []Tissue, diffuse bool) (emission, error) {
	switch {
	case s.form == 0:
		return emission{}, errors.New("make one with Point, Ball, InOrgan, Nodal or Beam")
	case !tetra.Finite(s.at) || !tetra.Finite(s.direction) || !dense.Finite(s.radius) || s.radius < 0:
		return emission{}, errors.New("want finite numbers, and a radius of 0 or more")
	case s.form == nodalForm:
		return b.emitNodal(s.density)
	case s.form == beamForm:
		return b.emitBeam(s.at, dense.Unit(s.direction), tissues, diffuse)
	case s.form == organForm:
		at, err := b.middleOf(s.label)
		if err != nil {
			return emission{}, err
		}
		return b.emitBall(at, s.radius)
	}
	return b.emitBall(s.at, s.radius)
}

func (b *body) middleOf(label int) (at tetra.Point, err error) {
	tissue, found := slices.BinarySearch(b.labels, label)
	if !found || b.mesh.Labels == nil {
		return at, fmt.Errorf("the %v has no such label", b.mesh)
	}
	at = b.mesh.Centroid(label)
	if tet, _ := b.solid.Locate(at); tet >= 0 && b.mesh.Labels[tet] == label {
		return at, nil
	}
	var own [][4]int
	for i, tet := range b.mesh.Tets {
		if int(b.tissueOf[i]) == tissue {
			own = append(own, tet)
		}
	}
	nodes, deepest := b.mesh.Nodes, -1.0
	border := tetra.NewShell(nodes, tetra.SkinOf(nodes, own, tetra.Neighbours(own, tetra.IncidenceOf(len(nodes), own))).Faces)
	const mostTried = 20_000
	for i := 0; i < len(own); i += 1 + len(own)/mostTried {
		t := tetra.TetOf(nodes, own[i])
		if depth := tetra.Distance(t.Centre(), border.At(border.Nearest(t.Centre()))); depth > deepest {
			at, deepest = t.Centre(), depth
		}
	}
	return at, nil
}

func (b *body) emitBall(centre tetra.Point, radius float64) (emission, error) {
	tet, weights := b.solid.Locate(centre)
	if tet < 0 {
		return emission{}, fmt.Errorf("it is outside the mesh, %.3g mm from the skin; the mesh has %v", tetra.Distance(b.onSkin(centre), centre), b.bounds)
	}
	if radius == 0 {
		return emission{spots: []spot{{tet, weights, 1}}, at: centre, power: 1}, nil
	}
	// Enough points for two along the side of an element.
	t := b.tet(tet)
	side := min(max(12, 2*math.Ceil(2*radius/math.Cbrt(6*math.Abs(t.Volume())))), 48)
	e := emission{at: centre, power: 1}
	for i := range int(side * side * side) {
		n := int(side)
		step := dense.Add(tetra.Point{1/side - 1, 1/side - 1, 1/side - 1}, 2/side, tetra.Point{float64(i / n / n), float64(i / n % n), float64(i % n)})
		if dense.Dot(step, step) > 1 {
			continue
		}
		if tet, weights = b.solid.Locate(dense.Add(centre, radius, step)); tet < 0 {
			return emission{}, fmt.Errorf("it reaches outside the mesh: its centre is %.3g mm under the skin", tetra.Distance(b.onSkin(centre), centre))
		}
		e.spots = append(e.spots, spot{tet: tet, corners: weights})
	}
	for i := range e.spots {
		e.spots[i].power = 1 / float64(len(e.spots))
	}
	return e, nil
}

func (b *body) onSkin(p tetra.Point) tetra.Point {
	face, weights := b.shell.Nearest(p)
	if face < 0 {
		return b.bounds.Centre() // p is so far off that distances overflow
	}
	return b.shell.At(face, weights)
}

func (b *body) emitNodal(density []float64) (emission, error) {
	e := emission{spread: true}
	if len(density) != len(b.mesh.Nodes) {
		return e, fmt.Errorf("the mesh has %d nodes", len(b.mesh.Nodes))
	}
	for node, q := range density {
		if q < 0 || !dense.Finite(q) {
			return e, fmt.Errorf("it is %g at node %d; want 0 or more", q, node)
		}
	}
	for i, nodes := range b.mesh.Tets {
		s := spot{tet: i}
		for k, node := range nodes {
			s.corners[k], s.power = density[node], s.power+density[node]
		}
		if s.power > 0 {
			t := b.tet(i)
			s.power *= math.Abs(t.Volume()) / 4
			e.spots, e.power = append(e.spots, s), e.power+s.power
		}
	}
	if !(e.power > 0) || !dense.Finite(e.power) {
		return e, fmt.Errorf("its power is %g", e.power)
	}
	return e, nil
}

func (b *body) emitBeam(through, direction tetra.Point, tissues []Tissue, diffuse bool) (emission, error) {
	if direction == (tetra.Point{}) {
		return emission{}, errors.New("it has no direction")
	}
	face, distance := -1, math.Inf(1)
	b.shell.Cross(through, direction, func(f int, d float64) {
		if dense.Dot(tetra.Normal(b.shell.Corners(f)), direction) < 0 && math.Abs(d) < math.Abs(distance) {
			face, distance = f, d
		}
	})
	// A point on the true skin may lie a little under its facets, but one that has passed the body does not shine on it.
	if face < 0 || -distance > b.skinSlack(face) {
		return emission{}, fmt.Errorf("it does not enter the mesh, which has %v", b.bounds)
	}
	tet, entry, normal := b.skin.Owners[face], dense.Add(through, distance, direction), dense.Unit(tetra.Normal(b.shell.Corners(face)))
	tissue, cosine := tissues[b.tissueOf[tet]], -dense.Dot(normal, direction)
	reflected, beyond := fresnel(cosine, 1/tissue.Index)
	direction = dense.Add(dense.Scale(direction, 1/tissue.Index), cosine/tissue.Index-beyond, normal)
	t := b.tet(tet)
	s := spot{tet, t.Weights(entry), 1 - reflected}
	if diffuse {
		if s.tet, s.corners = b.solid.Locate(dense.Add(entry, 1/tissue.transport(), direction)); s.tet < 0 {
			return emission{}, fmt.Errorf("the body there is thinner than the transport mean free path, %.3g mm; use MonteCarlo", 1/tissue.transport())
		}
	}
	return emission{spots: []spot{s}, direction: direction, at: entry, power: 1, reflected: reflected}, nil
}

// skinSlack is how far from a face a point may be that is meant to lie on the skin.
func (b *body) skinSlack(face int) float64 {
	p, q, r := b.shell.Corners(face)
	return max(min(tetra.Distance(p, q), tetra.Distance(q, r), tetra.Distance(r, p)), 0.02*b.bounds.Size())
}

// loads visits the integral of the source times the hat function of a node, over its power. A node may come many times.
func (b *body) loads(e emission, add func(node int, load float64)) {
	for _, s := range e.spots {
		sum := s.corners[0] + s.corners[1] + s.corners[2] + s.corners[3]
		for k, node := range b.mesh.Tets[s.tet] {
			share := s.corners[k] / sum
			if e.spread {
				share = (1 + share) / 5
			}
			add(node, s.power/e.power*share)
		}
	}
}
