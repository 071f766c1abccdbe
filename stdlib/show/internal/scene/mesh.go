package scene

import (
	"cmp"
	"image"
	"image/color"
	"image/draw"
	"math"
	"slices"

	"gonum.org/v1/gonum/spatial/r3"
)

// A Mesh is a surface of triangles, and the tetrahedra inside it if there are any.
// It has either NodeColors, or FaceColors and CellColors: indices into Colors.
type Mesh struct {
	View
	Nodes      []r3.Vec
	Faces      []int32 // three nodes each
	Tetrahedra []int32 // four nodes each

	NodeColors, FaceColors, CellColors []uint8
	Colors                             [256]color.RGBA
}

// Cube returns the cube, of a grid with the given side, that holds a point of the scene.
func Cube(p r3.Vec, side float64) [3]int32 {
	return [3]int32{int32((p.Z + 1) / side), int32((p.Y + 1) / side), int32((p.X + 1) / side)}
}

// Merged returns a coarser mesh, in which the nodes in each cube of the given side have become one at their mean.
// Nodes and cells come in order of place, which compresses well. A tiny side only sorts them.
func (m Mesh) Merged(side float64) Mesh {
	type entry struct {
		cube [3]int32
		node int32
	}
	entries := make([]entry, len(m.Nodes))
	for i, p := range m.Nodes {
		entries[i] = entry{Cube(p, side), int32(i)}
	}
	// Blocks of cubes keep neighbours near each other in the list, however small the cubes are.
	block := max(1, int32(0.04/side))
	slices.SortFunc(entries, func(a, b entry) int {
		for k := range a.cube {
			if c := cmp.Compare(a.cube[k]/block, b.cube[k]/block); c != 0 {
				return c
			}
		}
		return cmp.Or(slices.Compare(a.cube[:], b.cube[:]), cmp.Compare(a.node, b.node))
	})
	out := Mesh{View: m.View, Colors: m.Colors}
	renamed := make([]int32, len(m.Nodes))
	for first, end := 0, 0; first < len(entries); first = end {
		var sum r3.Vec
		for ; end < len(entries) && entries[end].cube == entries[first].cube; end++ {
			sum, renamed[entries[end].node] = r3.Add(sum, m.Nodes[entries[end].node]), int32(len(out.Nodes))
		}
		if out.Nodes = append(out.Nodes, r3.Scale(1/float64(end-first), sum)); m.NodeColors != nil {
			out.NodeColors = append(out.NodeColors, m.NodeColors[entries[(first+end)/2].node]) // a mean of labels is no label
		}
	}
	out.Faces, out.FaceColors = renameCells(m.Faces, 3, m.FaceColors, renamed)
	out.Tetrahedra, out.CellColors = renameCells(m.Tetrahedra, 4, m.CellColors, renamed)
	return out
}

// renameCells returns the cells that still have distinct corners, each once and in order, with their colours.
func renameCells(cells []int32, corners int, colors []uint8, renamed []int32) (kept []int32, keptColors []uint8) {
	var list [][5]int32 // the corners, then the cell's index
	for i := range len(cells) / corners {
		c := [5]int32{4: int32(i)}
		for k := range corners {
			c[k] = renamed[cells[corners*i+k]]
		}
		if slices.Sort(c[:corners]); c[0] != c[1] && c[1] != c[2] && (corners == 3 || c[2] != c[3]) {
			list = append(list, c)
		}
	}
	slices.SortFunc(list, func(a, b [5]int32) int { return slices.Compare(a[:], b[:]) })
	for _, c := range slices.CompactFunc(list, func(a, b [5]int32) bool { return [4]int32(a[:4]) == [4]int32(b[:4]) }) {
		if kept = append(kept, c[:corners]...); colors != nil {
			keptColors = append(keptColors, colors[c[4]])
		}
	}
	return kept, keptColors
}

// A corner is a point and the index of its colour, which is interpolated.
type corner struct {
	r3.Vec
	color float64
}

func (m *Mesh) corner(node int32, own []uint8, cell int) corner {
	if m.NodeColors != nil {
		return corner{m.Nodes[node], float64(m.NodeColors[node])}
	}
	return corner{m.Nodes[node], float64(own[cell])}
}

// Draw returns the picture of the mesh, with two dots to a pixel each way.
func (m *Mesh) Draw() *image.RGBA {
	f := film{RGBA: image.NewRGBA(image.Rect(0, 0, 2*Width, 2*Height)), camera: m.camera(), scale: m.Zoom * Height, colors: &m.Colors}
	f.depth = slices.Repeat([]float64{math.Inf(1)}, f.Rect.Dx()*f.Rect.Dy())
	draw.Draw(f, f.Rect, image.NewUniform(Background), image.Point{}, draw.Src)
	for i := range len(m.Faces) / 3 {
		var t [3]corner
		for k := range t {
			t[k] = m.corner(m.Faces[3*i+k], m.FaceColors, i)
		}
		f.triangle(t, false)
	}
	var beyond, before, points []corner
	for i := range len(m.Tetrahedra) / 4 {
		beyond, before, points = beyond[:0], before[:0], points[:0]
		for _, node := range m.Tetrahedra[4*i:][:4] {
			if c := m.corner(node, m.CellColors, i); r3.Dot(c.Vec, f.plane) > 0 {
				beyond = append(beyond, c)
			} else {
				before = append(before, c)
			}
		}
		for _, a := range beyond {
			for _, b := range before {
				t := r3.Dot(a.Vec, f.plane) / r3.Dot(r3.Sub(a.Vec, b.Vec), f.plane)
				points = append(points, corner{r3.Add(a.Vec, r3.Scale(t, r3.Sub(b.Vec, a.Vec))), a.color + t*(b.color-a.color)})
			}
		}
		for k := 0; k+3 <= len(points); k++ {
			f.triangle([3]corner(points[k:]), true)
		}
	}
	return f.RGBA
}

// A film is a picture that keeps the nearest surface at each dot.
type film struct {
	*image.RGBA
	camera
	scale  float64 // dots to a unit of length
	depth  []float64
	colors *[256]color.RGBA
}

// triangle draws a face, or a part of the section. That is unlit, so that its colours can be read off the bar.
func (f film) triangle(t [3]corner, section bool) {
	brightness := 1.0
	if !section {
		brightness = f.lit(r3.Cross(r3.Sub(t[1].Vec, t[0].Vec), r3.Sub(t[2].Vec, t[0].Vec)))
	}
	size := f.Rect.Size()
	var x, y [3]float64
	for k, c := range t {
		x[k] = float64(size.X-1)/2 + f.scale*r3.Dot(c.Vec, f.right)
		y[k] = float64(size.Y-1)/2 - f.scale*r3.Dot(c.Vec, f.up)
	}
	area := (x[1]-x[0])*(y[2]-y[0]) - (x[2]-x[0])*(y[1]-y[0])
	if area == 0 {
		return
	}
	const slack = -1e-9 // so that no dot falls between two triangles
	for row := max(0, int(min(y[0], y[1], y[2]))); row <= min(size.Y-1, int(max(y[0], y[1], y[2]))); row++ {
		for column := max(0, int(min(x[0], x[1], x[2]))); column <= min(size.X-1, int(max(x[0], x[1], x[2]))); column++ {
			dx, dy := float64(column)-x[0], float64(row)-y[0]
			b, c := (dx*(y[2]-y[0])-dy*(x[2]-x[0]))/area, (dy*(x[1]-x[0])-dx*(y[1]-y[0]))/area
			if min(1-b-c, b, c) < slack {
				continue
			}
			p := r3.Add(r3.Scale(1-b-c, t[0].Vec), r3.Add(r3.Scale(b, t[1].Vec), r3.Scale(c, t[2].Vec)))
			depth, nearest := r3.Dot(p, f.forward), &f.depth[row*size.X+column]
			if depth < *nearest && (section || r3.Dot(p, f.plane) <= 0) {
				*nearest = depth
				set(f.RGBA, column, row, shade(f.colors[uint8((1-b-c)*t[0].color+b*t[1].color+c*t[2].color+0.5)], brightness))
			}
		}
	}
}
