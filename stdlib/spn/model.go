package spn

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"sync"

	"github.com/gopherscope/gopherscope/gpu"
	"github.com/gopherscope/gopherscope/internal/numeric"
	"github.com/gopherscope/gopherscope/internal/parallel"
	"github.com/gopherscope/gopherscope/stdlib/internal/format/dense"
	"github.com/gopherscope/gopherscope/stdlib/internal/format/grid"
	"github.com/gopherscope/gopherscope/stdlib/internal/raw"
	"github.com/gopherscope/gopherscope/stdlib/internal/tetra"
	"github.com/gopherscope/gopherscope/stdlib/mesh"
	"github.com/gopherscope/gopherscope/stdlib/sparse"
)

// A Model is a mesh made ready on a device, for any order, tissues and sources.
type Model struct {
	*body
	device   *gpu.Device
	resident struct{ nodes, runs, kinds, columns, firstCells, cells *gpu.Array }
	entries  *sparse.Pattern
	walkable *gpu.Array // the cells for photons, once they are wanted
	walkLock sync.Mutex
}

// A body is the part of a model that stays on the host.
type body struct {
	mesh     *mesh.Mesh
	bounds   tetra.Box
	labels   []int     // each once, rising; a tissue's number is its place here
	volumes  []float64 // of each tissue
	tissueOf []int32   // of each tetrahedron
	next     [][4]int32
	skin     tetra.Skin
	solid    *tetra.Solid
	shell    *tetra.Shell
	pattern
}

// NewModel checks a mesh of tetrahedra, whose lengths are in mm, and puts it and its matrix's pattern on the default device.
//
// Tetrahedra may be either way out, and nodes that none uses are allowed. An index out of range, a flat tetrahedron and
// a face that three share are errors. The model keeps the mesh, which must not change afterwards.
func NewModel(m *mesh.Mesh) (model *Model, err error) {
	defer raw.Catch(&err)
	b, err := newBody(m)
	if err != nil {
		return nil, fmt.Errorf("spn: %w", err)
	}
	return b.on(gpu.Default()), nil
}

func newBody(m *mesh.Mesh) (*body, error) {
	switch {
	case m == nil:
		return nil, errors.New("the mesh is nil")
	case len(m.Tets) == 0:
		return nil, fmt.Errorf("want a mesh of tetrahedra, have a %v", m)
	case max(len(m.Tets), len(m.Nodes)) > tetra.MostTets:
		return nil, fmt.Errorf("the mesh has %d nodes and %d tetrahedra, and the limit of each is %d", len(m.Nodes), len(m.Tets), tetra.MostTets)
	}
	if err := (*grid.Mesh)(m).Check(); err != nil {
		return nil, err
	}
	own := *m
	b := &body{mesh: &own, bounds: tetra.Bounds(m.Nodes, m.Tets), labels: []int{0}, tissueOf: raw.Make[int32](len(m.Tets))}
	if m.Labels != nil {
		b.labels = slices.Compact(slices.Clone(m.Labels))
		slices.Sort(b.labels)
		b.labels = slices.Clone(slices.Compact(b.labels))
	}
	for i, label := range m.Labels {
		tissue, _ := slices.BinarySearch(b.labels, label)
		b.tissueOf[i] = int32(tissue)
	}
	b.volumes = make([]float64, len(b.labels))
	volumes := raw.Make[float64](len(m.Tets))
	for i, nodes := range m.Tets {
		t := b.tet(i)
		if t.Flat() {
			return nil, fmt.Errorf("tetrahedron %d, counting from 0, is flat: its nodes %v lie in one plane, near %.4g", i, nodes, t.Centre())
		}
		volumes[i] = math.Abs(t.Volume())
		b.volumes[b.tissueOf[i]] += volumes[i]
	}
	incidence := tetra.IncidenceOf(len(m.Nodes), m.Tets)
	b.next = tetra.Neighbours(m.Tets, incidence)
	for i, next := range b.next {
		if tetra.Overlaps(next) {
			return nil, fmt.Errorf("tetrahedron %d, counting from 0, with the nodes %v, overlaps another: is one listed twice?", i, m.Tets[i])
		}
	}
	b.skin = tetra.SkinOf(m.Nodes, m.Tets, b.next)
	b.solid, b.shell = tetra.NewSolid(m.Nodes, m.Tets), tetra.NewShell(m.Nodes, b.skin.Faces)
	return b, b.findPattern(incidence, volumes)
}

func (b *body) tet(i int) tetra.Tet { return tetra.TetOf(b.mesh.Nodes, b.mesh.Tets[i]) }

// onDevice returns an array that on the CPU shares the slice's memory.
func onDevice(d *gpu.Device, data any, shape ...int) *gpu.Array {
	host := raw.Wrap(data, shape...)
	defer host.Free()
	return host.To(d)
}

func (b *body) on(d *gpu.Device) *Model {
	m := &Model{body: b, device: d, entries: sparse.NewPattern(d, b.rows, b.runs, b.kinds, b.columns)}
	r := &m.resident
	_, r.runs, r.kinds, r.columns = m.entries.Indices()
	r.nodes, r.firstCells = onDevice(d, numeric.Cast[float64](b.mesh.Nodes)), onDevice(d, b.firstCells)
	r.cells = onDevice(d, numeric.Cast[uint16](b.cells))
	return m
}

func (m *Model) free() {
	r := &m.resident
	raw.Free(r.nodes, r.runs, r.kinds, r.columns, r.firstCells, r.cells)
}

// To returns the model on device d.
func (m *Model) To(d *gpu.Device) *Model {
	if m == nil || m.body == nil {
		raw.Failf("spn: %v", errNoModel)
	}
	return m.on(d)
}

var errNoModel = errors.New("the model is empty; make one with NewModel")

// String describes the model in one line.
func (m *Model) String() string {
	if m == nil || m.body == nil {
		return "empty model"
	}
	return fmt.Sprintf("model on %s of a %v, with %v mm", m.device.Kind(), m.mesh, m.bounds)
}

// A pattern is the indices of a sparse.Pattern, and the cells that add to each run. A run is a node's share of one
// tissue, whose kind is twice the tissue's number, or of the skin over it, whose kind is one more.
type pattern struct {
	rows, runs, kinds, columns []int32

	firstCells []int32     // of each run, and the number of cells
	cells      [][3]uint16 // as for spnAssemble in spn.cu
	measures   []float64   // the volume or area that each run's hat function covers
}

// covered returns the volume and the area of skin that each node's hat function covers.
func (p *pattern) covered() (volumes, areas []float64) {
	volumes, areas = raw.Make[float64](len(p.rows)-1), raw.Make[float64](len(p.rows)-1)
	for node := range volumes {
		for run := p.rows[node]; run < p.rows[node+1]; run++ {
			[2][]float64{volumes, areas}[p.kinds[run]&1][node] += p.measures[run]
		}
	}
	return volumes, areas
}

func isSkin(kind int32) bool { return kind%2 == 1 }

// A piece is a tetrahedron or a skin triangle as one of its nodes sees it. A triangle's third node is that node.
type piece struct {
	kind    int32
	others  [3]int
	measure float64
}

func (b *body) piecesRound(pieces []piece, node int, corners []int32, volumes []float64) []piece {
	for _, corner := range corners {
		i, nodes := corner/4, b.mesh.Nodes
		var others [3]int
		for k := range others {
			others[k] = b.mesh.Tets[i][(int(corner)+k+1)%4]
		}
		pieces = append(pieces, piece{2 * b.tissueOf[i], others, volumes[i] / 4})
		for k := range others {
			if u, v := others[(k+1)%3], others[(k+2)%3]; b.next[i][(int(corner)+k+1)%4] == tetra.Outside {
				pieces = append(pieces, piece{2*b.tissueOf[i] + 1, [3]int{u, v, node}, dense.Length(tetra.Normal(nodes[node], nodes[u], nodes[v])) / 3})
			}
		}
	}
	slices.SortStableFunc(pieces, func(a, b piece) int { return int(a.kind - b.kind) })
	return pieces
}

// addRun adds pieces of one kind. places is scratch, of zeros, with an item for each node.
func (p *pattern) addRun(node int, kind int32, pieces []piece, places []uint16) {
	first, measure := len(p.columns), 0.0
	p.kinds, p.runs, p.firstCells = append(p.kinds, kind), append(p.runs, int32(first)), append(p.firstCells, int32(len(p.cells)))
	p.columns = append(p.columns, int32(node))
	for _, c := range pieces {
		for _, other := range c.others {
			if other != node && places[other] == 0 {
				p.columns, places[other] = append(p.columns, int32(other)), 1
			}
		}
	}
	slices.Sort(p.columns[first+1:])
	for place, column := range p.columns[first:] {
		places[column] = uint16(place)
	}
	for _, c := range pieces {
		p.cells, measure = append(p.cells, [3]uint16{places[c.others[0]], places[c.others[1]], places[c.others[2]]}), measure+c.measure
	}
	for _, column := range p.columns[first:] {
		places[column] = 0
	}
	p.measures = append(p.measures, measure)
}

func (b *body) findPattern(incidence tetra.Incidence, volumes []float64) error {
	const chunk, mostRound = 4096, math.MaxUint16 / 3
	n := len(b.mesh.Nodes)
	for node := range n {
		if count := len(incidence.Round(node)); count > mostRound {
			return fmt.Errorf("node %d, counting from 0, is in %d tetrahedra, and the limit is %d", node, count, mostRound)
		}
	}
	parts, scratch := make([]pattern, (n+chunk-1)/chunk), make([][]uint16, parallel.Workers())
	parallel.ForWorker(n, chunk, func(worker, lo, hi int) {
		if scratch[worker] == nil {
			scratch[worker] = make([]uint16, n)
		}
		p, pieces := &parts[lo/chunk], []piece(nil)
		for node := lo; node < hi; node++ {
			p.rows = append(p.rows, int32(len(p.kinds)))
			// A node in no tetrahedron gets a run with no cells, which assembly turns into the equation D u = 0.
			if pieces = b.piecesRound(pieces[:0], node, incidence.Round(node), volumes); len(pieces) == 0 {
				p.addRun(node, 0, nil, scratch[worker])
			}
			for i, j := 0, 0; i < len(pieces); i = j {
				for j < len(pieces) && pieces[j].kind == pieces[i].kind {
					j++
				}
				p.addRun(node, pieces[i].kind, pieces[i:j], scratch[worker])
			}
		}
	})
	b.cells = raw.Make[[3]uint16](4*len(b.mesh.Tets) + 3*len(b.skin.Faces))[:0]
	for _, p := range append(parts, pattern{rows: []int32{0}, runs: []int32{0}, firstCells: []int32{0}}) {
		if len(b.columns)+len(p.columns) > math.MaxInt32 {
			return errors.New("the matrix has 2^31 entries or more")
		}
		b.rows, b.runs = shifted(b.rows, p.rows, len(b.kinds)), shifted(b.runs, p.runs, len(b.columns))
		b.firstCells, b.cells = shifted(b.firstCells, p.firstCells, len(b.cells)), append(b.cells, p.cells...)
		b.kinds, b.columns, b.measures = append(b.kinds, p.kinds...), append(b.columns, p.columns...), append(b.measures, p.measures...)
	}
	return nil
}

func shifted(list, more []int32, by int) []int32 {
	for _, i := range more {
		list = append(list, i+int32(by))
	}
	return list
}
