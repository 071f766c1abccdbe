package mesh

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/gopherscope/gopherscope/stdlib/internal/format/dense"
	"github.com/gopherscope/gopherscope/stdlib/internal/raw"
	"github.com/gopherscope/gopherscope/stdlib/internal/tetra"
)

// Quality is what a mesh of tetrahedra offers finite elements, and what is wrong with it.
type Quality struct {
	Nodes, Tets, SkinFaces int
	Volume, SkinArea       float64 // in mm³ and mm²

	ShortestEdge, MeanEdge, LongestEdge float64 // in mm; the mean is over each tetrahedron's six
	SmallestAngle, LargestAngle         float64 // between two faces of a tetrahedron that is not flat, in degrees

	// Shapes has, for each tetrahedron, Liu and Joe's mean ratio: 1 for a regular one, and 0 for a flat one.
	// Below 0.1 it slows a solver and spoils gradients.
	Shapes []float64
	Worst  int // the tetrahedron with the lowest

	Flat        []int // tetrahedra with no volume
	Inverted    []int // those whose volume is negative
	Overlapping []int // those with a face that more than two share, or that are listed twice
	UnusedNodes []int
	Pieces      int // the parts of the body that share no face
}

// Quality measures the tetrahedra. It panics if there are none.
func (m *Mesh) Quality() *Quality {
	next := m.neighbours()
	if len(m.Tets) == 0 {
		raw.Failf("mesh: Quality wants tetrahedra, have a %v", m)
	}
	skin := tetra.SkinOf(m.Nodes, m.Tets, next)
	q := &Quality{
		Nodes: len(m.Nodes), Tets: len(m.Tets), SkinFaces: len(skin.Faces), ShortestEdge: math.Inf(1),
		Shapes: raw.Make[float64](len(m.Tets)), Pieces: pieces(next),
	}
	for _, f := range skin.Faces {
		q.SkinArea += dense.Length(tetra.Normal(m.Nodes[f[0]], m.Nodes[f[1]], m.Nodes[f[2]]))
	}
	used, lowest, highest := make([]bool, len(m.Nodes)), 1.0, -1.0
	for i, nodes := range m.Tets {
		for _, node := range nodes {
			used[node] = true
		}
		t, squares := tetra.TetOf(m.Nodes, nodes), 0.0
		for _, edge := range t.Edges() {
			q.ShortestEdge, q.LongestEdge, q.MeanEdge = min(q.ShortestEdge, edge), max(q.LongestEdge, edge), q.MeanEdge+edge/float64(6*q.Tets)
			squares += edge * edge
		}
		if tetra.Overlaps(next[i]) {
			q.Overlapping = append(q.Overlapping, i)
		}
		if t.Flat() {
			q.Flat = append(q.Flat, i)
			continue
		}
		volume := t.Volume()
		if q.Volume, q.Shapes[i] = q.Volume+math.Abs(volume), 12*math.Cbrt(9*volume*volume)/squares; volume < 0 {
			q.Inverted = append(q.Inverted, i)
		}
		low, high := t.Cosines()
		lowest, highest = min(lowest, low), max(highest, high)
	}
	q.SmallestAngle, q.LargestAngle = math.Acos(min(highest, 1))*180/math.Pi, math.Acos(max(lowest, -1))*180/math.Pi
	q.Worst = slices.Index(q.Shapes, slices.Min(q.Shapes))
	for node, in := range used {
		if !in {
			q.UnusedNodes = append(q.UnusedNodes, node)
		}
	}
	return q
}

func pieces(next [][4]int32) (count int) {
	seen := make([]bool, len(next))
	for first := range next {
		if seen[first] {
			continue
		}
		count, seen[first] = count+1, true
		for queue := []int32{int32(first)}; len(queue) > 0; queue = queue[1:] {
			for _, beyond := range next[queue[0]] {
				if beyond >= 0 && !seen[beyond] {
					queue, seen[beyond] = append(queue, beyond), true
				}
			}
		}
	}
	return count
}

// String returns the report as a few lines.
func (q *Quality) String() string {
	if len(q.Shapes) == 0 {
		return "no tetrahedra"
	}
	var b strings.Builder
	fmt.Fprintf(&b, "%d nodes, %d tetrahedra and %d skin faces; volume %.6g mm³, skin %.6g mm²\n", q.Nodes, q.Tets, q.SkinFaces, q.Volume, q.SkinArea)
	fmt.Fprintf(&b, "edges from %.3g to %.3g mm, %.3g on average; angles between faces from %.1f° to %.1f°\n",
		q.ShortestEdge, q.LongestEdge, q.MeanEdge, q.SmallestAngle, q.LargestAngle)
	fmt.Fprintf(&b, "shapes, of 1 at best: median %.2f, lowest %.2g in tetrahedron %d", slices.Sorted(slices.Values(q.Shapes))[len(q.Shapes)/2], q.Shapes[q.Worst], q.Worst)
	for _, fault := range []struct {
		name string
		list []int
	}{{"flat tetrahedra", q.Flat}, {"inverted tetrahedra", q.Inverted}, {"overlapping tetrahedra", q.Overlapping}, {"unused nodes", q.UnusedNodes}} {
		if len(fault.list) > 0 {
			fmt.Fprintf(&b, "\n%s: %d, the first being number %d", fault.name, len(fault.list), fault.list[0])
		}
	}
	if q.Pieces > 1 {
		fmt.Fprintf(&b, "\nthe body is in %d pieces", q.Pieces)
	}
	return b.String()
}
