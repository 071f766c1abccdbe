package tetra

import (
	"cmp"
	"slices"

	"github.com/gopherscope/gopherscope/stdlib/internal/format/dense"
	"github.com/gopherscope/gopherscope/stdlib/internal/raw"
)

// An Edge is two nodes, the lower first.
type Edge [2]int32

// EdgeOf returns the edge between two nodes.
func EdgeOf(a, b int) Edge { return Edge{int32(min(a, b)), int32(max(a, b))} }

// Ends has the corners of each of a tetrahedron's edges, in the order of [Tet.Edges].
var Ends = [6][2]int{{0, 1}, {0, 2}, {0, 3}, {1, 2}, {1, 3}, {2, 3}}

// Split halves the edges, and the tetrahedra round them. It returns the nodes with the edges' middles added, the pieces, and the
// tetrahedron that each came from. Neighbours cut their common face in the order of the list, so they still fit.
func Split(nodes []Point, tets [][4]int, edges []Edge) (more []Point, pieces [][4]int, parents []int32) {
	first, places := len(nodes), make(map[Edge]int, len(edges))
	more, touched := raw.Make[Point](first+len(edges)), raw.Make[bool](first+len(edges))
	copy(more, nodes)
	for i, e := range edges {
		places[e], touched[e[0]], touched[e[1]] = i, true, true
		more[first+i] = dense.Scale(dense.Add(nodes[e[0]], 1, nodes[e[1]]), 0.5)
	}
	var split func(tet [4]int, parent int32)
	split = func(tet [4]int, parent int32) {
		place, ends := len(edges), [2]int{}
		for _, e := range Ends {
			if !touched[tet[e[0]]] || !touched[tet[e[1]]] {
				continue
			} else if i, cut := places[EdgeOf(tet[e[0]], tet[e[1]])]; cut && i < place {
				place, ends = i, e
			}
		}
		if place == len(edges) {
			pieces, parents = raw.Append(pieces, tet), raw.Append(parents, parent)
			return
		}
		for _, end := range ends {
			half := tet
			half[end] = first + place
			split(half, parent)
		}
	}
	for i, tet := range tets {
		split(tet, int32(i))
	}
	return more, pieces, parents
}

func longerFirst(nodes []Point) func(a, b Edge) int {
	return func(a, b Edge) int {
		u, v := Sub(nodes[a[0]], nodes[a[1]]), Sub(nodes[b[0]], nodes[b[1]])
		return cmp.Or(cmp.Compare(dense.Dot(v, v), dense.Dot(u, u)), slices.Compare(a[:], b[:]))
	}
}

// SortEdges puts the longest first, which is the order in which [Split] leaves the best shapes.
func SortEdges(nodes []Point, edges []Edge) { slices.SortFunc(edges, longerFirst(nodes)) }

// Halving returns the edges for [Split] that halve the chosen tetrahedra. Any other that has an edge cut
// has its longest cut first, which keeps it from growing thin (Plaza and Carey, 2000).
func Halving(nodes []Point, tets [][4]int, chosen []int) (edges []Edge) {
	edgesOf := func(tet [4]int) (six [6]Edge) {
		for k, e := range Ends {
			six[k] = EdgeOf(tet[e[0]], tet[e[1]])
		}
		return six
	}
	marked := map[Edge]bool{}
	mark := func(e Edge) {
		if !marked[e] {
			marked[e], edges = true, raw.Append(edges, e)
		}
	}
	for _, i := range chosen {
		for _, e := range edgesOf(tets[i]) {
			mark(e)
		}
	}
	incidence, seen := IncidenceOf(len(nodes), tets), raw.Make[bool](len(tets))
	for next := 0; next < len(edges); next++ {
		for _, corner := range incidence.Round(int(edges[next][0])) {
			if i := corner / 4; !seen[i] && slices.Contains(tets[i][:], int(edges[next][1])) {
				six := edgesOf(tets[i])
				mark(slices.MinFunc(six[:], longerFirst(nodes)))
				seen[i] = true
			}
		}
	}
	SortEdges(nodes, edges)
	return edges
}
