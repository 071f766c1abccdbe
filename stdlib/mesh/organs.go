package mesh

import (
	"cmp"
	"context"
	"math"
	"slices"

	"github.com/gopherscope/gopherscope/internal/parallel"
	"github.com/gopherscope/gopherscope/stdlib/internal/format/dense"
	"github.com/gopherscope/gopherscope/stdlib/internal/raw"
	"github.com/gopherscope/gopherscope/stdlib/internal/tetra"
)

// A fitting is a mesh whose faces are being brought onto the borders between a body's organs.
type fitting struct {
	body
	*Mesh
	incidence tetra.Incidence
	next      [][4]int32
	onSkin    []bool
	shortest  float64 // of the edges that are cut; the body says too little about shorter ones
}

// fitOrgans labels a mesh whose edges have the given size. Labels at the centres of the elements as they are would put
// a border up to half an element off, and light through a dark organ depends exponentially on that.
func fitOrgans(ctx context.Context, b body, m *Mesh, size, finest float64) error {
	f := &fitting{body: b, Mesh: m, shortest: 2 * math.Cbrt(finest)}
	if b.organs() == 1 {
		f.relabel()
		return nil
	}
	const leastCubes, halvings = 8, 4
	for range halvings {
		if cube := size * size * size; cube < 2*finest || !f.halveAt(f.specks(leastCubes*cube)) {
			break
		}
		size /= 2
	}
	for _, step := range []func(){f.connect, f.cutAtBorders, f.connect, f.relabel, f.pull, f.relabel, f.pull, f.relabel, f.pull} {
		if step(); ctx.Err() != nil {
			return context.Cause(ctx)
		}
	}
	return nil
}

func (f *fitting) connect() {
	f.incidence = tetra.IncidenceOf(len(f.Nodes), f.Tets)
	f.next, f.onSkin = tetra.Neighbours(f.Tets, f.incidence), raw.Make[bool](len(f.Nodes))
	for _, face := range tetra.SkinOf(f.Nodes, f.Tets, f.next).Faces {
		f.onSkin[face[0]], f.onSkin[face[1]], f.onSkin[face[2]] = true, true, true
	}
}

// relabel gives each tetrahedron the label of most of five points in it.
func (f *fitting) relabel() {
	f.Labels = raw.Make[int](len(f.Tets))
	parallel.For(len(f.Tets), 2048, func(lo, hi int) {
		for i := lo; i < hi; i++ {
			t := tetra.TetOf(f.Nodes, f.Tets[i])
			centre, most := t.Centre(), 0
			votes := [5]int{f.labelAt(centre)}
			for k, corner := range t {
				votes[k+1] = f.labelAt(between(centre, corner, 0.45))
			}
			for k, label := range votes[:4] {
				count := 0
				for _, other := range votes[k:] {
					if other == label {
						count++
					}
				}
				if count > most {
					f.Labels[i], most = label, count
				}
			}
		}
	})
}

func between(a, b tetra.Point, share float64) tetra.Point {
	return dense.Add(a, share, tetra.Sub(b, a))
}

// halveAt halves the tetrahedra that hold the points, and reports whether there are any.
func (f *fitting) halveAt(points []tetra.Point) bool {
	if len(points) == 0 {
		return false
	}
	var chosen []int
	solid := tetra.NewSolid(f.Nodes, f.Tets)
	for _, p := range points {
		if tet, _ := solid.Locate(p); tet >= 0 {
			chosen = raw.Append(chosen, tet)
		}
	}
	f.Nodes, f.Tets, _ = tetra.Split(f.Nodes, f.Tets, tetra.Halving(f.Nodes, f.Tets, chosen))
	return true
}

// cutAtBorders halves the edges that a border crosses too far from both ends for either to be pulled there.
func (f *fitting) cutAtBorders() {
	const chunk = 1024
	found := make([][]tetra.Edge, (len(f.Nodes)+chunk-1)/chunk)
	parallel.For(len(f.Nodes), chunk, func(lo, hi int) {
		var others []int
		for node := lo; node < hi; node++ {
			others = others[:0]
			for _, corner := range f.incidence.Round(node) {
				for _, other := range f.Tets[corner/4] {
					if other <= node || slices.Contains(others, other) {
						continue
					} else if others = append(others, other); f.crossed(node, other) {
						found[lo/chunk] = append(found[lo/chunk], tetra.EdgeOf(node, other))
					}
				}
			}
		}
	})
	edges := slices.Concat(found...)
	tetra.SortEdges(f.Nodes, edges)
	// Only the tetrahedra round an edge that is spared can change, so later rounds try those alone.
	for tried := f.Tets; len(tried) > 0; {
		nodes, pieces, parents := tetra.Split(f.Nodes, tried, edges)
		spared := map[tetra.Edge]bool{}
		for i, piece := range pieces {
			if last := slices.Max(piece[:]) - len(f.Nodes); last >= 0 && isSliver(tetra.TetOf(nodes, piece), tetra.TetOf(nodes, tried[parents[i]])) {
				spared[edges[last]] = true
			}
		}
		tried = nil
		edges = slices.DeleteFunc(edges, func(e tetra.Edge) bool { return spared[e] })
		for e := range spared {
			for _, corner := range f.incidence.Round(int(e[0])) {
				if tet := f.Tets[corner/4]; slices.Contains(tet[:], int(e[1])) {
					tried = append(tried, tet)
				}
			}
		}
	}
	f.Nodes, f.Tets, _ = tetra.Split(f.Nodes, f.Tets, edges)
}

// crossed reports whether there is a border near the middle of an edge, or near an end that is on the skin and so cannot move.
func (f *fitting) crossed(a, b int) bool {
	from, to, ends := f.Nodes[a], f.Nodes[b], [2]float64{0.27, 0.27}
	if tetra.Distance(from, to) < f.shortest {
		return false
	}
	for k, node := range [2]int{a, b} {
		if f.onSkin[node] {
			ends[k] = 0.1
		}
	}
	middle := f.labelAt(between(from, to, 0.5))
	return middle != f.labelAt(between(from, to, ends[0])) || middle != f.labelAt(between(to, from, ends[1]))
}

// isSliver reports whether two faces of a tetrahedron lie within 12° of one plane, and nearer than in what it was made from.
func isSliver(t, from tetra.Tet) bool {
	const flattest = 0.978
	low, high := t.Cosines()
	if max(-low, high) < flattest {
		return false
	}
	lowBefore, highBefore := from.Cosines()
	return !(max(-low, high) <= max(-lowBefore, highBefore))
}

// pull moves each node of a border by the mean gap between its faces and the body's border, which evens out the volume
// that the faces cut off and that they add.
func (f *fitting) pull() {
	moves := raw.Make[tetra.Point](len(f.Nodes))
	parallel.For(len(f.Nodes), 512, func(lo, hi int) {
		for node := lo; node < hi; node++ {
			if !f.onSkin[node] {
				moves[node] = f.gapAt(node)
			}
		}
	})
	for node, move := range moves {
		if move == (tetra.Point{}) {
			continue
		}
		from := f.Nodes[node]
		for _, share := range []float64{1, 0.4, 0} {
			if f.Nodes[node] = dense.Add(from, share, move); share == 0 || !f.spoils(node, from) {
				break
			}
		}
	}
}

// spoils reports whether a node's move has turned a tetrahedron inside out, or made it a sliver.
func (f *fitting) spoils(node int, from tetra.Point) bool {
	return slices.ContainsFunc(f.incidence.Round(node), func(corner int32) bool {
		t := tetra.TetOf(f.Nodes, f.Tets[corner/4])
		before := t
		before[corner%4] = from
		return !(t.Volume() > 0) || isSliver(t, before)
	})
}

func (f *fitting) gapAt(node int) tetra.Point {
	var sum tetra.Point
	area := 0.0
	for _, corner := range f.incidence.Round(node) {
		i, own := corner/4, int(corner%4)
		for k, beyond := range f.next[i] {
			if k == own || beyond < 0 || f.Labels[beyond] <= f.Labels[i] {
				continue
			}
			t := tetra.TetOf(f.Nodes, f.Tets[i])
			a, b, c := t[(k+1)%4], t[(k+2)%4], t[(k+3)%4]
			normal := tetra.Normal(a, b, c)
			if dense.Dot(normal, tetra.Sub(a, t[k])) < 0 {
				normal = dense.Scale(normal, -1)
			}
			// This point stands for the face, weighted by the node's hat function.
			middle := between(dense.Scale(dense.Add(dense.Add(a, 1, b), 1, c), 1./3), t[own], 0.25)
			sum = dense.Add(sum, f.gap(middle, normal, f.Labels[i], f.Labels[beyond]), normal)
			area += dense.Length(normal)
		}
	}
	return dense.Scale(sum, 1/cmp.Or(area, 1))
}

// gap returns how far along a face's normal, whose length is its area, the border from one label to another lies, if that is near.
func (f *fitting) gap(p, normal tetra.Point, before, beyond int) float64 {
	const steps = 10
	own, step := f.labelAt(p), 0.8*math.Sqrt(dense.Length(normal))/steps
	if own == beyond {
		step = -step
	} else if own != before {
		return 0
	}
	direction := dense.Unit(normal)
	for k := 1.0; k <= steps; k++ {
		if f.labelAt(dense.Add(p, k*step, direction)) != own {
			return (k - 0.5) * step
		}
	}
	return steps * step
}
