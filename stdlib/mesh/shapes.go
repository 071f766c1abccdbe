package mesh

import (
	"math"
	"slices"

	"github.com/gopherscope/gopherscope/stdlib/internal/format/dense"
	"github.com/gopherscope/gopherscope/stdlib/internal/raw"
	"github.com/gopherscope/gopherscope/stdlib/internal/tetra"
)

// mostBuilt is the most tetrahedra that this package makes. They take 2 GB.
const mostBuilt = 50_000_000

func checkShape(name string, lengths []float64, steps []int, tets float64) {
	if !(slices.Min(lengths) > 0) || !dense.Finite(slices.Max(lengths)) || slices.Min(steps) < 1 {
		raw.Failf("mesh: a %s wants lengths above 0 and at least one step, have %v and %v", name, lengths, steps)
	}
	if tets > mostBuilt {
		raw.Failf("mesh: that %s has %.3g tetrahedra, and the limit is %d", name, tets, mostBuilt)
	}
}

// addTet adds a tetrahedron, turned to have a positive volume.
func (m *Mesh) addTet(tet [4]int) {
	if t := tetra.TetOf(m.Nodes, tet); t.Volume() < 0 {
		tet[2], tet[3] = tet[3], tet[2]
	}
	m.Tets = raw.Append(m.Tets, tet)
}

// Cylinder returns a cylinder along z, centred on the origin, with no labels.
//
// Each cross-section has so many rings of nodes round its centre, and the layers lie about as far apart as the rings.
// If the height is twice the radius, there are 36 rings³ tetrahedra. Like [Ball] and [Box], it panics if a size is
// not above 0, or if there would be more than 50 million.
func Cylinder(radius, height float64, rings int) *Mesh {
	tall := max(1, math.Round(height/radius*float64(rings)))
	checkShape("cylinder", []float64{radius, height}, []int{rings}, 18*float64(rings)*float64(rings)*tall)
	layers, disc := int(tall), 1+3*rings*(rings+1)
	m := &Mesh{Nodes: raw.Make[[3]float64](disc * (layers + 1))[:0], Tets: raw.Make[[4]int](18 * rings * rings * layers)[:0]}
	for layer := range layers + 1 {
		z := height * (float64(layer)/tall - 0.5)
		m.Nodes = append(m.Nodes, [3]float64{0, 0, z})
		for ring := 1; ring <= rings; ring++ {
			for j := range 6 * ring {
				sin, cos := math.Sincos(math.Pi * float64(j) / float64(3*ring))
				r := radius * float64(ring) / float64(rings)
				m.Nodes = append(m.Nodes, [3]float64{r * cos, r * sin, z})
			}
		}
	}
	triangles := discTriangles(rings)
	for layer := range layers {
		for _, t := range triangles {
			// Cutting each prism in the order of its nodes makes neighbours agree on the diagonals.
			a, b, c := layer*disc+t[0], layer*disc+t[1], layer*disc+t[2]
			m.addTet([4]int{a, b, c, a + disc})
			m.addTet([4]int{b, c, a + disc, b + disc})
			m.addTet([4]int{c, a + disc, b + disc, c + disc})
		}
	}
	return m
}

// discTriangles returns triangles whose nodes rise. Node 0 is the centre, and ring k has 6k nodes.
func discTriangles(rings int) (triangles [][3]int) {
	node := func(ring, j int) int {
		if ring == 0 {
			return 0
		}
		return 1 + 3*ring*(ring-1) + j%(6*ring)
	}
	for ring := 1; ring <= rings; ring++ {
		for outer := range 6 * ring {
			inner := outer - outer/ring
			triangles = append(triangles, [3]int{node(ring, outer), node(ring, outer+1), node(ring-1, inner)})
			if outer%ring < ring-1 {
				triangles = append(triangles, [3]int{node(ring-1, inner), node(ring, outer+1), node(ring-1, inner+1)})
			}
		}
	}
	for i := range triangles {
		slices.Sort(triangles[i][:])
	}
	return triangles
}

// Ball returns a ball centred on the origin, with so many shells of nodes round its centre, 48 shells³ tetrahedra and no labels.
func Ball(radius float64, shells int) *Mesh {
	checkShape("ball", []float64{radius}, []int{shells}, 48*math.Pow(float64(shells), 3))
	return cubes([3]int{2 * shells, 2 * shells, 2 * shells}, shells, func(p [3]float64) [3]float64 {
		p = dense.Add(p, -float64(shells), [3]float64{1, 1, 1})
		return dense.Scale(dense.Unit(p), max(math.Abs(p[0]), math.Abs(p[1]), math.Abs(p[2]))*radius/float64(shells))
	})
}

// Box returns a box from the origin to the corner (x, y, z), with no labels. It is cut into equal bricks whose sides are
// at most step, and each brick into six tetrahedra.
func Box(x, y, z, step float64) *Mesh {
	count := func(length float64) float64 { return max(1, math.Ceil(length/step*(1-1e-12))) }
	checkShape("box", []float64{x, y, z, step}, []int{1}, 6*count(x)*count(y)*count(z))
	return cubes([3]int{int(count(x)), int(count(y)), int(count(z))}, 0, func(p [3]float64) [3]float64 {
		return [3]float64{x * (p[0] / count(x)), y * (p[1] / count(y)), z * (p[2] / count(z))}
	})
}

// cubes returns a grid of cubes whose corners place has moved. Each is cut into six tetrahedra round the diagonal that
// points away from the corner with the index (mirror, mirror, mirror).
func cubes(n [3]int, mirror int, place func([3]float64) [3]float64) *Mesh {
	m := &Mesh{Tets: raw.Make[[4]int](6 * n[0] * n[1] * n[2])[:0]}
	strides := [3]int{(n[1] + 1) * (n[2] + 1), n[2] + 1, 1}
	for node := range (n[0] + 1) * strides[0] {
		m.Nodes = raw.Append(m.Nodes, place([3]float64{float64(node / strides[0]), float64(node % strides[0] / strides[1]), float64(node % strides[1])}))
	}
	for cube := range n[0] * n[1] * n[2] {
		first, steps := 0, strides
		for axis, i := range [3]int{cube / n[2] / n[1], cube / n[2] % n[1], cube % n[2]} {
			if i < mirror {
				i, steps[axis] = i+1, -steps[axis]
			}
			first += i * strides[axis]
		}
		for _, way := range [6][2]int{{0, 1}, {0, 2}, {1, 0}, {1, 2}, {2, 0}, {2, 1}} {
			second := first + steps[way[0]]
			m.addTet([4]int{first, second, second + steps[way[1]], first + steps[0] + steps[1] + steps[2]})
		}
	}
	return m
}
