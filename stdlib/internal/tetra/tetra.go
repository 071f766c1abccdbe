// Package tetra is the geometry of tetrahedra that meshing and solving share: who touches whom, and what lies where.
package tetra

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"github.com/gopherscope/gopherscope/internal/parallel"
	"github.com/gopherscope/gopherscope/stdlib/internal/format/dense"
	"github.com/gopherscope/gopherscope/stdlib/internal/raw"
)

// A Point is x, y and z.
type Point = [3]float64

// Sub returns a - b.
func Sub(a, b Point) Point { return Point{a[0] - b[0], a[1] - b[1], a[2] - b[2]} }

// Distance returns the length of a - b.
func Distance(a, b Point) float64 { return dense.Length(Sub(a, b)) }

// Finite reports whether p holds neither NaN nor infinity.
func Finite(p Point) bool { return dense.Finite(p[0]) && dense.Finite(p[1]) && dense.Finite(p[2]) }

// A Tet is the corners of a tetrahedron.
type Tet [4]Point

// TetOf returns the corners that have the given indices.
func TetOf(nodes []Point, tet [4]int) Tet {
	return Tet{nodes[tet[0]], nodes[tet[1]], nodes[tet[2]], nodes[tet[3]]}
}

// Volume is negative if t is inside out.
func (t *Tet) Volume() float64 {
	return dense.Dot(dense.Cross(Sub(t[1], t[0]), Sub(t[2], t[0])), Sub(t[3], t[0])) / 6
}

// Centre returns the mean of the corners.
func (t *Tet) Centre() Point { return t.At([4]float64{0.25, 0.25, 0.25, 0.25}) }

// At returns the point that has the given barycentric coordinates.
func (t *Tet) At(weights [4]float64) (p Point) {
	for k, w := range weights {
		p = dense.Add(p, w, t[k])
	}
	return p
}

// Edges returns the lengths of the six edges.
func (t *Tet) Edges() [6]float64 {
	return [6]float64{Distance(t[0], t[1]), Distance(t[0], t[2]), Distance(t[0], t[3]), Distance(t[1], t[2]), Distance(t[1], t[3]), Distance(t[2], t[3])}
}

// Flat reports whether the volume is no more than rounding leaves of none.
func (t *Tet) Flat() bool {
	size := max(Distance(t[0], t[1]), Distance(t[0], t[2]), Distance(t[0], t[3]))
	return !(math.Abs(t.Volume()) > 1e-14*size*size*max(size, dense.Length(t[0])))
}

// Gradients returns those of the barycentric coordinates. Each points inwards from the face opposite its corner.
func (t *Tet) Gradients() (g [4]Point) {
	a, b, c := Sub(t[1], t[0]), Sub(t[2], t[0]), Sub(t[3], t[0])
	scale := 1 / dense.Dot(dense.Cross(a, b), c)
	g[1], g[2], g[3] = dense.Scale(dense.Cross(b, c), scale), dense.Scale(dense.Cross(c, a), scale), dense.Scale(dense.Cross(a, b), scale)
	g[0] = Sub(Sub(Sub(Point{}, g[1]), g[2]), g[3])
	return g
}

// Cosines returns those of the largest and the smallest angle between two faces.
func (t *Tet) Cosines() (low, high float64) {
	var x, y, z [4]float64 // the unit normals; single numbers, unlike a Point, stay in registers
	for k, c := range outward {
		p, q, r := &t[c[0]], &t[c[1]], &t[c[2]]
		ux, uy, uz, vx, vy, vz := q[0]-p[0], q[1]-p[1], q[2]-p[2], r[0]-p[0], r[1]-p[1], r[2]-p[2]
		nx, ny, nz := uy*vz-uz*vy, uz*vx-ux*vz, ux*vy-uy*vx
		scale := 1 / math.Sqrt(nx*nx+ny*ny+nz*nz)
		x[k], y[k], z[k] = nx*scale, ny*scale, nz*scale
	}
	low, high = 1, -1
	for _, pair := range &Ends {
		i, j := pair[0], pair[1]
		cosine := -(x[i]*x[j] + y[i]*y[j] + z[i]*z[j])
		low, high = min(low, cosine), max(high, cosine)
	}
	return low, high
}

// Weights returns the barycentric coordinates of p.
func (t *Tet) Weights(p Point) [4]float64 {
	w := [4]float64{1}
	for k, g := range t.Gradients() {
		w[k] += dense.Dot(g, Sub(p, t[0]))
	}
	return w
}

// Normal returns the vector at right angles to a triangle whose length is the triangle's area.
func Normal(a, b, c Point) Point { return dense.Scale(dense.Cross(Sub(b, a), Sub(c, a)), 0.5) }

// An Incidence lists the tetrahedra round each node.
type Incidence struct{ starts, corners []int32 }

// MostTets is the size of the largest mesh whose indices fit.
const MostTets = 1 << 27

// IncidenceOf returns the incidence of so many nodes.
func IncidenceOf(nodes int, tets [][4]int) Incidence {
	starts, corners := raw.Make[int32](nodes+2), raw.Make[int32](4*len(tets))
	for _, tet := range tets {
		for _, node := range tet {
			starts[node+2]++
		}
	}
	for i := 1; i < len(starts); i++ {
		starts[i] += starts[i-1]
	}
	for i, tet := range tets {
		for k, node := range tet {
			corners[starts[node+1]] = int32(4*i + k)
			starts[node+1]++
		}
	}
	return Incidence{starts[:nodes+1], corners}
}

// Round returns 4 i + k for each tetrahedron i whose corner k is the node, in rising order.
func (in Incidence) Round(node int) []int32 { return in.corners[in.starts[node]:in.starts[node+1]] }

// outward has the corners of the face opposite each corner, anticlockwise as seen from outside if the volume is positive.
var outward = [4][3]int{{1, 2, 3}, {0, 3, 2}, {0, 1, 3}, {0, 2, 1}}

// What Neighbours gives a face that has not exactly one.
const (
	Outside = -1
	Crowded = -2 // three or more tetrahedra share the face
)

// Neighbours returns the tetrahedron beyond the face opposite each corner.
func Neighbours(tets [][4]int, in Incidence) [][4]int32 {
	next := raw.Make[[4]int32](len(tets))
	parallel.For(len(in.starts)-1, 4096, func(lo, hi int) {
		type face struct{ others, slot int }
		var faces []face
		for node := lo; node < hi; node++ {
			// A face is matched at its lowest node.
			faces = faces[:0]
			for _, corner := range in.Round(node) {
				tet, own := &tets[corner/4], int(corner%4)
				for turn := 1; turn < 4; turn++ {
					if a, b := tet[(own+turn%3+1)%4], tet[(own+(turn+1)%3+1)%4]; a >= node && b >= node {
						faces = append(faces, face{min(a, b)<<32 | max(a, b), int(corner)&^3 + (own+turn)%4})
					}
				}
			}
			slices.SortFunc(faces, func(a, b face) int { return cmp.Compare(a.others, b.others) })
			for i, j := 0, 0; i < len(faces); i = j {
				for j < len(faces) && faces[j].others == faces[i].others {
					j++
				}
				for k, f := range faces[i:j] {
					switch beyond := &next[f.slot/4][f.slot%4]; j - i {
					case 1:
						*beyond = Outside
					case 2:
						*beyond = int32(faces[j-1-k].slot / 4)
					default:
						*beyond = Crowded
					}
				}
			}
		}
	})
	return next
}

// Overlaps reports whether a tetrahedron's neighbours show that it shares space with another.
func Overlaps(next [4]int32) bool {
	return slices.Contains(next[:], Crowded) || next[0] >= 0 && next[0] == next[1]
}

// A Skin is the faces that belong to one tetrahedron only.
type Skin struct {
	Faces  [][3]int // anticlockwise as seen from outside
	Owners []int    // the tetrahedron of each
}

// SkinOf returns the skin of a mesh with the given neighbours.
func SkinOf(nodes []Point, tets [][4]int, next [][4]int32) (s Skin) {
	for i, beyond := range next {
		for k, c := range outward {
			if beyond[k] != Outside {
				continue
			}
			face := [3]int{tets[i][c[0]], tets[i][c[1]], tets[i][c[2]]}
			if t := TetOf(nodes, tets[i]); t.Volume() < 0 {
				face[1], face[2] = face[2], face[1]
			}
			s.Faces, s.Owners = append(s.Faces, face), append(s.Owners, i)
		}
	}
	return s
}

// A Box has its sides along the axes.
type Box struct{ Low, High Point }

func emptyBox() Box {
	far := math.Inf(1)
	return Box{Point{far, far, far}, Point{-far, -far, -far}}
}

func (b *Box) cover(low, high *Point) {
	for axis := range 3 {
		if low[axis] < b.Low[axis] {
			b.Low[axis] = low[axis]
		}
		if high[axis] > b.High[axis] {
			b.High[axis] = high[axis]
		}
	}
}

// Bounds returns the smallest box that holds the cells.
func Bounds[Cell [3]int | [4]int](nodes []Point, cells []Cell) Box {
	b := emptyBox()
	for i := range cells {
		for k := range len(cells[i]) {
			b.cover(&nodes[cells[i][k]], &nodes[cells[i][k]])
		}
	}
	return b
}

// Size returns the length of the diagonal.
func (b Box) Size() float64 { return Distance(b.Low, b.High) }

// Centre returns the middle of the box.
func (b Box) Centre() Point { return dense.Scale(dense.Add(b.Low, 1, b.High), 0.5) }

func (b Box) String() string {
	return fmt.Sprintf("x from %.4g to %.4g, y from %.4g to %.4g and z from %.4g to %.4g", b.Low[0], b.High[0], b.Low[1], b.High[1], b.Low[2], b.High[2])
}

func (b *Box) distance(p Point) float64 {
	var gap Point
	for axis, x := range p {
		if x < b.Low[axis] {
			gap[axis] = b.Low[axis] - x
		} else if x > b.High[axis] {
			gap[axis] = x - b.High[axis]
		}
	}
	return dense.Length(gap)
}
