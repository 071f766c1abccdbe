package mesh

import (
	"context"
	"fmt"
	"math"
	"slices"

	"github.com/gopherscope/gopherscope/internal/progress"
	"github.com/gopherscope/gopherscope/stdlib/internal/format/dense"
	"github.com/gopherscope/gopherscope/stdlib/internal/raw"
	"github.com/gopherscope/gopherscope/stdlib/internal/tetra"
)

// A body is what a lattice is cut to fit.
type body interface {
	inside(p tetra.Point) bool
	labelAt(p tetra.Point) int
	organs() int
	// specks returns points all over the organs that have less than the given volume.
	specks(volume float64) []tetra.Point
	bounds() tetra.Box
	volume() float64
}

// stuff meshes a body. With no size, a cube of the lattice has at least the volume finest.
func stuff(ctx context.Context, b body, size, finest float64) (*Mesh, error) {
	const defaultCubes = 25_000
	if size < 0 || !dense.Finite(size) {
		return nil, fmt.Errorf("mesh: the size is %g; want a length in mm, or 0 for the default", size)
	} else if size == 0 {
		size = math.Cbrt(max(b.volume()/defaultCubes, finest))
	}
	l, err := newStuffing(b, size)
	if err != nil {
		return nil, err
	}
	task := progress.Start(ctx, "meshing", "planes", 3*l.n[2])
	defer task.Finish()
	for stage, visit := range []func(node int){l.classify, l.warp, l.fill} {
		for plane := range l.n[2] {
			if ctx.Err() != nil {
				return nil, context.Cause(ctx)
			}
			for node := plane * l.strides[2]; node < (plane+1)*l.strides[2]; node++ {
				visit(node)
			}
			task.Set(stage*l.n[2] + plane + 1)
		}
	}
	if len(l.mesh.Tets) == 0 {
		return nil, fmt.Errorf("mesh: nothing is left of the body at the size %.3g mm: it is thinner than that, or than two voxels", l.size)
	}
	if err := fitOrgans(ctx, b, &l.mesh, size, finest); err != nil {
		return nil, err
	}
	return &l.mesh, nil
}

// A stuffing is a lattice on its way to becoming a mesh. It has two nodes for each cube: its lowest corner, and then its centre.
type stuffing struct {
	body
	size    float64
	first   tetra.Point
	n       [3]int // cubes along x, y and z
	strides [3]int
	sides   []side
	moved   map[int]tetra.Point // the nodes that were pulled onto the skin
	numbers map[vertex]int      // in the mesh
	mesh    Mesh
}

type side int8

const (
	outside side = iota
	onSkin
	inside
)

// A vertex is where the skin cuts the edge from a node inside to one outside, or if the two are the same, that node.
type vertex struct{ in, out int }

func newStuffing(b body, size float64) (*stuffing, error) {
	const mostCubes = 1 << 28
	box := b.bounds()
	l := &stuffing{body: b, size: size, moved: map[int]tetra.Point{}, numbers: map[vertex]int{}}
	cubes := 1.0
	for axis, length := range tetra.Sub(box.High, box.Low) {
		// With two more cubes at each end, a node near the body has all its neighbours.
		count := 2 * math.Ceil(length/size/2+2)
		l.n[axis], l.strides[axis], l.first[axis] = int(count), 2*int(cubes), box.Centre()[axis]-size*count/2
		cubes *= count
	}
	if tets := 12 * b.volume() / (size * size * size); tets > mostBuilt || cubes > mostCubes {
		return nil, fmt.Errorf("mesh: the size %.3g mm is too fine for a body of %.4g mm³ with %v: it would take %.2g tetrahedra; check its unit of length too",
			size, b.volume(), box, max(tets, cubes))
	}
	l.sides = raw.Make[side](2 * int(cubes))
	return l, nil
}

func (l *stuffing) position(node int) tetra.Point {
	if l.sides[node] == onSkin {
		return l.moved[node]
	}
	p := l.first
	for axis, stride := range l.strides {
		p[axis] += l.size * (float64(node/stride%l.n[axis]) + float64(node%2)/2)
	}
	return p
}

func (l *stuffing) classify(node int) {
	if l.inside(l.position(node)) {
		l.sides[node] = inside
	}
}

// inRim reports whether a node is in the outermost cubes.
func (l *stuffing) inRim(node int) bool {
	for axis, stride := range l.strides {
		if i := node / stride % l.n[axis]; i == 0 || i == l.n[axis]-1 {
			return true
		}
	}
	return false
}

// cut returns where the skin crosses the edge between two nodes on opposite sides, and how far along the edge that is.
func (l *stuffing) cut(from, to int) (p tetra.Point, share float64) {
	start, edge := l.position(from), tetra.Sub(l.position(to), l.position(from))
	share = 0.5
	for step := 0.25; step > 1e-5; step /= 2 {
		if l.inside(dense.Add(start, share, edge)) == (l.sides[from] == inside) {
			share += step
		} else {
			share -= step
		}
	}
	return dense.Add(start, share, edge), share
}

// warp pulls a node onto the skin if that cuts one of its edges so near to it that a sliver would be left.
func (l *stuffing) warp(node int) {
	// Smaller shares leave thinner slivers, and larger ones can flatten a tetrahedron.
	const longShare, shortShare = 0.24999, 0.41189
	if l.inRim(node) {
		return
	}
	nearest, target := math.Inf(1), tetra.Point{}
	try := func(other int, limit float64) {
		if l.sides[node]+l.sides[other] != inside+outside || l.sides[node] == onSkin {
			return
		}
		if p, share := l.cut(node, other); share < limit && tetra.Distance(p, l.position(node)) < nearest {
			nearest, target = tetra.Distance(p, l.position(node)), p
		}
	}
	for _, stride := range l.strides {
		try(node-stride, longShare)
		try(node+stride, longShare)
	}
	for corner := range 8 {
		step := (corner&1)*l.strides[0] + (corner>>1&1)*l.strides[1] + (corner>>2)*l.strides[2]
		if node%2 == 1 {
			try(node-1+step, shortShare)
		} else {
			try(node+1-step, shortShare)
		}
	}
	if nearest < l.size {
		l.sides[node], l.moved[node] = onSkin, target
	}
}

// fill adds what is inside of the twelve tetrahedra that join a cube's centre to those of the next three cubes.
func (l *stuffing) fill(node int) {
	if node%2 == 0 || l.inRim(node) {
		return
	}
	for axis, stride := range l.strides {
		corner, u, v := node-1+stride, l.strides[(axis+1)%3], l.strides[(axis+2)%3]
		face := [5]int{corner, corner + u, corner + u + v, corner + v, corner}
		for k := range 4 {
			l.clip([4]int{node, node + stride, face[k], face[k+1]})
		}
	}
}

func (l *stuffing) place(v vertex) tetra.Point {
	if v.in == v.out {
		return l.position(v.in)
	}
	p, _ := l.cut(v.in, v.out)
	return p
}

func (l *stuffing) add(corners ...vertex) {
	var tet [4]int
	for k, v := range corners {
		number, known := l.numbers[v]
		if !known {
			number, l.numbers[v], l.mesh.Nodes = len(l.mesh.Nodes), len(l.mesh.Nodes), raw.Append(l.mesh.Nodes, l.place(v))
		}
		tet[k] = number
	}
	l.mesh.addTet(tet)
}

// clip adds the part of a tetrahedron that is inside.
func (l *stuffing) clip(nodes [4]int) {
	var counts [3]int
	for _, node := range nodes {
		counts[l.sides[node]]++
	}
	if counts[inside] == 0 && counts[onSkin] < 4 {
		return
	}
	slices.SortStableFunc(nodes[:], func(a, b int) int { return int(l.sides[b] - l.sides[a]) })
	whole := func(k int) vertex { return vertex{nodes[k], nodes[k]} }
	// towards is the end of the edge from one node to another, or where it is cut.
	towards := func(from, to int) vertex {
		if l.sides[nodes[to]] == outside {
			return vertex{nodes[from], nodes[to]}
		}
		return whole(to)
	}
	switch {
	case counts[inside] == 0:
		t := tetra.Tet{l.position(nodes[0]), l.position(nodes[1]), l.position(nodes[2]), l.position(nodes[3])}
		if math.Abs(t.Volume()) > l.size*l.size*l.size/60 && l.inside(t.Centre()) { // a fifth of its volume before the warp
			l.add(whole(0), whole(1), whole(2), whole(3))
		}
	case counts[inside] == 1 || counts[outside] == 0:
		l.add(whole(0), towards(0, 1), towards(0, 2), towards(0, 3))
	case counts[inside] == 3:
		l.prism([6]vertex{whole(0), whole(1), whole(2), towards(0, 3), towards(1, 3), towards(2, 3)})
	case counts[outside] == 2:
		l.prism([6]vertex{whole(0), towards(0, 2), towards(0, 3), whole(1), towards(1, 2), towards(1, 3)})
	default:
		l.pyramid(whole(2), [4]vertex{whole(0), whole(1), towards(1, 3), towards(0, 3)})
	}
}

// firstOf returns the place of the vertex that comes first in an order that all tetrahedra share. Each quadrilateral is
// cut from its first vertex, so the two solids beside it agree.
func firstOf(vertices []vertex) (first int) {
	for k, v := range vertices {
		if best := vertices[first]; v.in < best.in || v.in == best.in && v.out < best.out {
			first = k
		}
	}
	return first
}

func (l *stuffing) pyramid(apex vertex, base [4]vertex) {
	k := firstOf(base[:])
	l.add(apex, base[k], base[(k+1)%4], base[(k+2)%4])
	l.add(apex, base[k], base[(k+2)%4], base[(k+3)%4])
}

// prism takes the three vertices of one end, and then those that they are joined to.
func (l *stuffing) prism(v [6]vertex) {
	k := firstOf(v[:])
	near, far := v[k/3*3:][:3], v[3-k/3*3:][:3]
	l.add(v[k], far[0], far[1], far[2])
	l.pyramid(v[k], [4]vertex{near[(k+1)%3], near[(k+2)%3], far[(k+2)%3], far[(k+1)%3]})
}
