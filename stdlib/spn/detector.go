package spn

import (
	"context"
	"fmt"
	"maps"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/gopherscope/gopherscope/stdlib/internal/format/dense"
	"github.com/gopherscope/gopherscope/stdlib/internal/tetra"
)

// A Detector reads the exitance, in 1/mm², at the point of the skin that is nearest to At.
// If it has a Radius, it reads the mean over the skin within that distance of the point.
type Detector struct {
	At     [3]float64
	Radius float64
}

// A probe is a detector found in the mesh: the weights of some nodes.
type probe struct {
	nodes   []int
	weights []float64
	centre  tetra.Point // on the skin
}

func (p probe) read(exitance []float64) (sum float64) {
	for i, node := range p.nodes {
		sum += p.weights[i] * exitance[node]
	}
	return sum
}

func (b *body) probes(ctx context.Context, detectors []Detector) (probes []probe, err error) {
	for i, d := range detectors {
		p, err := b.probe(d)
		if err != nil {
			return nil, fmt.Errorf("detector %d, at %.6g: %w", i, d.At, err)
		}
		if probes = append(probes, p); ctx.Err() != nil {
			return nil, context.Cause(ctx)
		}
	}
	return probes, nil
}

func (b *body) probe(d Detector) (p probe, err error) {
	face, weights := b.shell.Nearest(d.At)
	if face < 0 || d.Radius < 0 || !dense.Finite(d.Radius) {
		return p, fmt.Errorf("its radius is %g; want finite numbers, and a radius of 0 or more", d.Radius)
	}
	centre := b.shell.At(face, weights)
	if gap := tetra.Distance(centre, d.At); gap > max(d.Radius, b.skinSlack(face)) {
		return p, fmt.Errorf("it is %.3g mm from the skin, whose nearest point is %.4g", gap, centre)
	}
	shares, total := map[int]float64{}, 0.0
	add := func(face int, w [3]float64, area float64) {
		for k, node := range b.skin.Faces[face] {
			shares[node] += w[k] * area
		}
		total += area
	}
	if d.Radius > 0 {
		b.shell.Near(centre, d.Radius, func(face int) { b.integrate(face, centre, d.Radius, add) })
	}
	if total == 0 {
		add(face, weights, 1)
	}
	p = probeOf(shares)
	floats.Scale(1/total, p.weights)
	p.centre = centre
	return p, nil
}

func probeOf(shares map[int]float64) (p probe) {
	p.nodes = slices.Sorted(maps.Keys(shares))
	for _, node := range p.nodes {
		p.weights = append(p.weights, shares[node])
	}
	return p
}

// integrate cuts a face into equal triangles, and visits the centres of those within the radius.
func (b *body) integrate(face int, centre tetra.Point, radius float64, visit func(face int, w [3]float64, area float64)) {
	const perRadius, finest = 24, 128
	p, q, r := b.shell.Corners(face)
	n := min(math.Ceil(perRadius*max(tetra.Distance(p, q), tetra.Distance(q, r), tetra.Distance(r, p))/radius), finest)
	area := dense.Length(tetra.Normal(p, q, r)) / (n * n)
	for i := 0.0; i < n; i++ {
		for j := 0.0; i+j < n; j++ {
			for _, offset := range [2]float64{1. / 3, 2. / 3} {
				u, v := (i+offset)/n, (j+offset)/n
				if w := [3]float64{1 - u - v, u, v}; w[0] > 0 && tetra.Distance(b.shell.At(face, w), centre) <= radius {
					visit(face, w, area)
				}
			}
		}
	}
}
