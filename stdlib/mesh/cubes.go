package mesh

import (
	"slices"
	"sync"

	"github.com/gopherscope/gopherscope/stdlib/internal/raw"
)

// This file is marching cubes. Corner c of a cube lies at (c&1, c>>1&1, c>>2) along (column, row, plane).

// A cubeEdge runs from a corner along an axis: 0 for columns, 1 for rows and 2 for planes.
type cubeEdge struct{ corner, axis int }

func edgeBetween(a, b int) cubeEdge { return cubeEdge{a & b, (a ^ b) >> 1} }

func (e cubeEdge) sharesFaceWith(other cubeEdge) bool {
	return 7&^(1<<e.axis)&^(1<<other.axis)&^(e.corner^other.corner) != 0
}

// cubeTriangles holds the triangles for each set of inside corners. On a face whose inside corners lie across from each
// other they are kept apart, which the cubes on both sides agree on, so the surface is closed.
var cubeTriangles = sync.OnceValue(func() (table *[256][][3]cubeEdge) {
	table = new([256][][3]cubeEdge)
	for set := range table {
		inside := func(corner int) bool { return set>>corner&1 != 0 }
		next := map[cubeEdge]cubeEdge{}
		var crossed []cubeEdge
		for face := range 6 {
			u, v, base := 1<<((face+1)%3), 1<<((face+2)%3), face/3<<(face%3)
			ring := []int{base, base + u, base + u + v, base + v} // anticlockwise from outside
			if face < 3 {
				slices.Reverse(ring)
			}
			for i := range ring {
				if inside(ring[i]) || !inside(ring[(i+1)%4]) {
					continue
				}
				last := i + 1
				for inside(ring[(last+1)%4]) {
					last++
				}
				enter := edgeBetween(ring[i], ring[(i+1)%4])
				next[enter], crossed = edgeBetween(ring[last%4], ring[(last+1)%4]), append(crossed, enter)
			}
		}
		var done []cubeEdge
		for _, first := range crossed {
			if slices.Contains(done, first) {
				continue
			}
			loop := []cubeEdge{first}
			for e := next[first]; e != first; e = next[e] {
				loop = append(loop, e)
			}
			done = append(done, loop...)
			table[set] = append(table[set], fan(loop)...)
		}
	}
	return table
})

// fan cuts a loop into triangles, from a node that needs no line across a face: the next cube might draw the same line.
func fan(loop []cubeEdge) (triangles [][3]cubeEdge) {
	for range loop {
		if !slices.ContainsFunc(loop[2:len(loop)-1], loop[0].sharesFaceWith) {
			break
		}
		loop = append(slices.Clone(loop[1:]), loop[0])
	}
	for i := 2; i < len(loop); i++ {
		triangles = append(triangles, [3]cubeEdge{loop[0], loop[i-1], loop[i]})
	}
	return triangles
}

// A contour is a surface in a volume's own coordinates: column, row and plane.
type contour struct {
	nodes     [][3]float64
	outward   [][3]float64 // the way out along each node's edge of the grid
	triangles [][3]int
}

// march returns the surface round the values above a level. It is closed half a voxel beyond the volume's faces.
// n holds the numbers of columns, rows and planes.
func march[T uint8 | float32](values []T, n [3]int, level T, crossing func(from, to T) float64) *contour {
	c, table := &contour{}, cubeTriangles()
	// The planes are padded by one all round.
	width, area := n[0]+2, (n[0]+2)*(n[1]+2)
	inside := [2][]uint8{make([]uint8, area), make([]uint8, area)}
	numbers := [2][]int{make([]int, 3*area), make([]int, 3*area)} // of the node on each edge, plus 1
	at := func(p [3]int) (T, bool) {
		if p[0] < 0 || p[1] < 0 || p[2] < 0 || p[0] >= n[0] || p[1] >= n[1] || p[2] >= n[2] {
			return 0, false
		}
		return values[(p[2]*n[1]+p[1])*n[0]+p[0]], true
	}
	var fresh [2]int // numbers up to this are left over from an earlier plane
	node := func(e cubeEdge, set, x, y, z int) int {
		p, upper := [3]int{x + e.corner&1, y + e.corner>>1&1, z + e.corner>>2}, e.corner>>2
		number := &numbers[upper][3*((p[1]+1)*width+p[0]+1)+e.axis]
		if *number <= fresh[upper] {
			q, share, out := p, 0.5, [3]float64{}
			q[e.axis]++
			from, here := at(p)
			if to, there := at(q); here && there {
				share = crossing(from, to)
			}
			place := [3]float64{float64(p[0]), float64(p[1]), float64(p[2])}
			place[e.axis] += share
			out[e.axis] = float64(set>>e.corner&1*2 - 1)
			c.nodes, c.outward = raw.Append(c.nodes, place), raw.Append(c.outward, out)
			*number = len(c.nodes)
		}
		return *number - 1
	}
	for z := -1; z < n[2]; z++ {
		inside[0], inside[1], numbers[0], numbers[1] = inside[1], inside[0], numbers[1], numbers[0]
		fresh = [2]int{fresh[1], len(c.nodes)}
		clear(inside[1])
		for y := 0; y < n[1] && z+1 < n[2]; y++ {
			row := inside[1][(y+1)*width+1:]
			for x, v := range values[((z+1)*n[1]+y)*n[0]:][:n[0]] {
				if v > level {
					row[x] = 1
				}
			}
		}
		for y := -1; y < n[1]; y++ {
			a, b := inside[0][(y+1)*width:][:2*width], inside[1][(y+1)*width:][:2*width]
			set := 0
			for x := -1; x < n[0]; x++ {
				set = set>>1&0x55 | int(a[x+2]<<1|a[width+x+2]<<3|b[x+2]<<5|b[width+x+2]<<7)
				for _, t := range table[set] {
					c.triangles = raw.Append(c.triangles, [3]int{node(t[0], set, x, y, z), node(t[1], set, x, y, z), node(t[2], set, x, y, z)})
				}
			}
		}
	}
	return c
}
