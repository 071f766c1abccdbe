package mesh

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/gopherscope/gopherscope/stdlib/internal/format/dense"
	"github.com/gopherscope/gopherscope/stdlib/internal/raw"
	"github.com/gopherscope/gopherscope/stdlib/internal/tetra"
)

// FromSurface returns a mesh of the tetrahedra that fill closed surfaces, such as those of an STL, PLY or OBJ file.
//
// A surface within another is an organ, unless it faces the other way, which makes it a cavity. A tetrahedron has the label of
// the smallest surface round it. Unless each label of the triangles is a closed surface, the surfaces are numbered
// from 1, the largest first. The skin's nodes lie on the triangles; edges sharper, and parts thinner, than Size are lost.
//
// It is an error if the surface has a hole.
func FromSurface(ctx context.Context, surface *Mesh, options ...Options) (m *Mesh, err error) {
	defer raw.Catch(&err)
	if len(surface.checked().Triangles) == 0 {
		return nil, errors.New("mesh: want a surface of triangles to fill; use Surface for the skin of tetrahedra")
	}
	s := &solid{nodes: surface.Nodes, box: tetra.Bounds(surface.Nodes, surface.Triangles)}
	if surface.Labels == nil || s.findShells(surface.Triangles, surface.Labels) != nil {
		if err := s.findShells(surface.Triangles, nil); err != nil {
			return nil, err
		}
	}
	s.sortIntoColumns()
	s.nearby = tetra.NewShell(s.nodes, s.triangles)
	if s.nest(); !(s.filled > 0) {
		return nil, errors.New("mesh: the surface encloses no volume")
	}
	return stuff(ctx, s, raw.Options(options).Size, 0)
}

// A solid is the inside of closed surfaces. A point is in one if a line from it along z crosses that an odd number of times.
type solid struct {
	nodes     []tetra.Point
	triangles [][3]int // whose corners at one place are one node
	shellOf   []int
	shells    []shell
	box       tetra.Box
	filled    float64
	nearby    *tetra.Shell

	side    int       // columns along x, and along y
	columns [][]int32 // the triangles that may cross each
}

// A shell is a connected, closed surface.
type shell struct {
	label  int
	volume float64 // negative if most of its triangles face inwards
	corner tetra.Point
	cavity bool
}

// findShells joins the triangles that have the same label and share an edge.
func (s *solid) findShells(triangles [][3]int, labels []int) error {
	type place struct {
		tetra.Point
		label int
	}
	first, edges := map[place]int{}, map[[2]int][]int{}
	s.triangles, s.shells, s.shellOf = nil, nil, nil
	var kept []int
	for i, t := range triangles {
		label := 0
		if labels != nil {
			label = labels[i]
		}
		for k, node := range t {
			if _, known := first[place{s.nodes[node], label}]; !known {
				first[place{s.nodes[node], label}] = node
			}
			t[k] = first[place{s.nodes[node], label}]
		}
		if t[0] != t[1] && t[1] != t[2] && t[2] != t[0] {
			s.triangles, kept = raw.Append(s.triangles, t), raw.Append(kept, label)
		}
	}
	numbers := map[[2]int]int{} // a node that two labels share is two
	edge := func(i, k int) (key [2]int, forwards bool) {
		for end := range key {
			node := [2]int{s.triangles[i][(k+end)%3], kept[i]}
			if numbers[node] == 0 {
				numbers[node] = len(numbers) + 1
			}
			key[end] = numbers[node]
		}
		return [2]int{min(key[0], key[1]), max(key[0], key[1])}, key[0] < key[1]
	}
	for i := range s.triangles {
		for k := range 3 {
			key, _ := edge(i, k)
			edges[key] = append(edges[key], 3*i+k)
		}
	}
	facing := make([]float64, len(s.triangles)) // 1 or -1, as the first of its shell
	s.shellOf = make([]int, len(s.triangles))
	for start, t := range s.triangles {
		if facing[start] != 0 {
			continue
		}
		found, votes := shell{label: kept[start], corner: s.nodes[t[0]]}, 0.0
		facing[start] = 1
		for queue := []int{start}; len(queue) > 0; queue = queue[1:] {
			i := queue[0]
			cone := tetra.Tet{found.corner, s.nodes[s.triangles[i][0]], s.nodes[s.triangles[i][1]], s.nodes[s.triangles[i][2]]}
			s.shellOf[i], found.volume, votes = len(s.shells), found.volume+facing[i]*cone.Volume(), votes+facing[i]
			for k := range 3 {
				key, forwards := edge(i, k)
				if len(edges[key])%2 == 1 {
					return fmt.Errorf("mesh: the surface is not closed: it has a free edge at %.6g; fill its holes first, as MeshLab's Close Holes does", s.nodes[s.triangles[i][k]])
				}
				for _, other := range edges[key] {
					if j := other / 3; facing[j] == 0 && len(edges[key]) == 2 {
						if _, same := edge(j, other%3); same == forwards {
							facing[j] = -facing[i]
						} else {
							facing[j] = facing[i]
						}
						queue = append(queue, j)
					} else if facing[j] == 0 { // where several sheets meet, the file's own order is all that tells
						facing[j], queue = facing[i], append(queue, j)
					}
				}
			}
		}
		found.volume *= math.Copysign(1, votes)
		s.shells = append(s.shells, found)
	}
	if labels == nil {
		for i := range s.shells {
			s.shells[i].label = -1
		}
	}
	return nil
}

// column returns the index along x or y of the column that holds a coordinate.
func (s *solid) column(axis int, x float64) int {
	share := (x - s.box.Low[axis]) / cmp.Or(s.box.High[axis]-s.box.Low[axis], 1)
	return min(max(int(share*float64(s.side)), 0), s.side-1)
}

func (s *solid) sortIntoColumns() {
	const mostAcross = 256 // bounds the work for long, thin triangles
	s.side = min(int(math.Sqrt(float64(len(s.triangles))/4))+1, mostAcross)
	s.columns = make([][]int32, s.side*s.side)
	for i := range s.triangles {
		box := tetra.Bounds(s.nodes, s.triangles[i:i+1])
		for y := s.column(1, box.Low[1]); y <= s.column(1, box.High[1]); y++ {
			for x := s.column(0, box.Low[0]); x <= s.column(0, box.High[0]); x++ {
				s.columns[y*s.side+x] = raw.Append(s.columns[y*s.side+x], int32(i))
			}
		}
	}
}

// nest finds the cavities, the volume, and the labels of shells that have none.
func (s *solid) nest() {
	order, next := dense.InOrder(len(s.shells)), 1
	slices.SortStableFunc(order, func(a, b int) int { return cmp.Compare(math.Abs(s.shells[b].volume), math.Abs(s.shells[a].volume)) })
	for _, i := range order {
		own := &s.shells[i]
		outer := s.smallestRound(own.corner, math.Abs(own.volume))
		if outer == nil || outer.cavity {
			s.filled += math.Abs(own.volume)
		} else if own.cavity = own.label < 0 && outer.volume*own.volume < 0; own.cavity {
			s.filled -= math.Abs(own.volume)
		}
		if own.label < 0 && !own.cavity {
			own.label, next = next, next+1
		}
	}
}

// smallestRound returns the smallest shell that holds p and more than the given volume, or nil.
func (s *solid) smallestRound(p tetra.Point, least float64) (found *shell) {
	crossed := make([]int, 0, 16)
	for _, i := range s.columns[s.column(1, p[1])*s.side+s.column(0, p[0])] {
		if !s.isAbove(s.triangles[i], p) {
			continue
		} else if k := slices.Index(crossed, s.shellOf[i]); k >= 0 {
			crossed = slices.Delete(crossed, k, k+1)
		} else {
			crossed = append(crossed, s.shellOf[i])
		}
	}
	for _, i := range crossed {
		if volume := math.Abs(s.shells[i].volume); volume > least && (found == nil || volume < math.Abs(found.volume)) {
			found = &s.shells[i]
		}
	}
	return found
}

// isAbove reports whether the line from p along z crosses a triangle. Each edge is judged the same way for both its
// triangles, so a line through an edge or a corner crosses the surface once.
func (s *solid) isAbove(t [3]int, p tetra.Point) bool {
	var weights [3]float64
	inside := false
	for k := range 3 {
		a, b, sign := &s.nodes[t[(k+1)%3]], &s.nodes[t[(k+2)%3]], 1.0
		if a[1] > b[1] {
			a, b, sign = b, a, -1
		}
		side := float64((b[0]-a[0])*(p[1]-a[1])) - float64((b[1]-a[1])*(p[0]-a[0]))
		if weights[k] = sign * side; a[1] <= p[1] && p[1] < b[1] && side > 0 {
			inside = !inside
		}
	}
	if !inside {
		return false
	}
	height := 0.0
	for k, weight := range weights {
		height += weight * (s.nodes[t[k]][2] - p[2])
	}
	return height*(weights[0]+weights[1]+weights[2]) > 0
}

func (s *solid) volume() float64   { return s.filled }
func (s *solid) bounds() tetra.Box { return s.box }

func (s *solid) inside(p tetra.Point) bool {
	found := s.smallestRound(p, 0)
	return found != nil && !found.cavity
}

func (s *solid) organs() int { return len(s.shells) }

func (s *solid) specks(volume float64) (points []tetra.Point) {
	for i, t := range s.triangles {
		if own := s.shells[s.shellOf[i]]; !own.cavity && math.Abs(own.volume) < volume {
			points = raw.Append(points, s.nodes[t[0]])
		}
	}
	return points
}

// labelAt returns the label at p, or just outside the skin, that of the nearest surface.
func (s *solid) labelAt(p tetra.Point) int {
	if found := s.smallestRound(p, 0); found != nil && !found.cavity {
		return found.label
	}
	face, _ := s.nearby.Nearest(p)
	own := &s.shells[s.shellOf[face]]
	if own.cavity {
		own = s.smallestRound(own.corner, math.Abs(own.volume))
	}
	return own.label
}
