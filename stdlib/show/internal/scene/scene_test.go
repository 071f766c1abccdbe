package scene

import (
	"image"
	"image/color"
	"math"
	"slices"
	"testing"

	"gonum.org/v1/gonum/spatial/r3"

	"github.com/gopherscope/gopherscope/stdlib/show/internal/paint"
)

// covered returns how many dots are not background, and their mean place from the centre, with y upwards.
// Both are in the scene's units at a zoom of 1.
func covered(picture *image.RGBA, is func(color.RGBA) bool) (area, x, y float64) {
	size := picture.Rect.Size()
	dot, n := 2/float64(size.Y), 0.0
	for row := range size.Y {
		for column := range size.X {
			if is(picture.RGBAAt(column, row)) {
				n, x, y = n+1, x+float64(2*column+1-size.X)/2, y-float64(2*row+1-size.Y)/2
			}
		}
	}
	return n * dot * dot, x / n * dot, y / n * dot
}

func TestBallIsDrawnWhereItIs(t *testing.T) {
	const n, radius = 64, 0.15
	s := Solid{View: View{Zoom: 1, Half: [3]float64{0.5, 0.5, 0.5}, Cut: -1}, Shape: [3]int{n, n, n}, Ramp: paint.Gray, Threshold: 0.5, Surface: true}
	for i := range n * n * n {
		place := func(k int) float64 { return (float64(k%n)+0.5)/n - 0.5 }
		distance := r3.Norm(r3.Sub(r3.Vec{X: place(i), Y: place(i / n), Z: -place(i / n / n)}, r3.Vec{X: 0.3, Y: -0.1, Z: 0.2}))
		s.Levels = append(s.Levels, uint8(255*min(max(0.5+8*(radius-distance), 0), 1)))
	}
	// From the front x is to the right; a quarter turn brings y there.
	for yaw, wantX := range map[float64]float64{0: 0.3, math.Pi / 2: -0.1} {
		s.Yaw = yaw
		for _, s := range []Solid{s, s.Shrunk([3]int{41, 50, 37})} {
			area, x, y := covered(s.Cast(), func(c color.RGBA) bool { return c != Background })
			if math.Abs(area/(math.Pi*radius*radius)-1) > 0.05 || math.Hypot(x-wantX, y-0.2) > 0.005 {
				t.Errorf("at yaw %v and shape %v: area %v at %v, %v", yaw, s.Shape, area, x, y)
			}
		}
	}
}

func TestSectionOfATetrahedron(t *testing.T) {
	red := color.RGBA{R: 255, A: 255}
	m := Mesh{
		View:  View{Zoom: 1, Cut: 1},
		Nodes: []r3.Vec{{X: -0.6, Y: -0.5}, {X: 0.6, Y: -0.5}, {Y: 0.5, Z: -0.2}, {Y: 0.5, Z: 0.6}},
		Faces: []int32{0, 1, 2, 0, 1, 3, 0, 2, 3, 1, 2, 3}, FaceColors: make([]uint8, 4),
		Tetrahedra: []int32{0, 1, 2, 3}, CellColors: []uint8{1}, Colors: [256]color.RGBA{1: red},
	}
	// Midway between two edges at right angles lies a rectangle of half their lengths.
	for _, m := range []Mesh{m, m.Merged(1e-3)} {
		area, x, y := covered(m.Draw(), func(c color.RGBA) bool { return c == red })
		if math.Abs(area-0.6*0.4) > 0.003 || math.Hypot(x, y-0.1) > 0.003 {
			t.Errorf("area %v at %v, %v", area, x, y)
		}
	}
	if coarse := m.Merged(1); len(coarse.Nodes) != 4 || !slices.Equal(coarse.CellColors, m.CellColors) || len(m.Merged(2).Faces) != 0 {
		t.Errorf("merged into %+v", coarse.Nodes)
	}
}
