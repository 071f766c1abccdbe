package mesh_test

import (
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/gopherscope/gopherscope/stdlib/internal/tetra"
	"github.com/gopherscope/gopherscope/stdlib/mesh"
)

// together returns surfaces as one with no labels, in which every triangle has nodes of its own, as in a file of STL.
func together(surfaces ...*mesh.Mesh) *mesh.Mesh {
	all := new(mesh.Mesh)
	for _, s := range surfaces {
		for _, t := range s.Triangles {
			n := len(all.Nodes)
			all.Nodes, all.Triangles = append(all.Nodes, s.Nodes[t[0]], s.Nodes[t[1]], s.Nodes[t[2]]), append(all.Triangles, [3]int{n, n + 1, n + 2})
		}
	}
	return all
}

// turned returns a surface in which the given share of the triangles face the other way.
func turned(surface *mesh.Mesh, share float64) *mesh.Mesh {
	surface, rng := together(surface), rand.New(rand.NewPCG(1, 2))
	for i := range surface.Triangles {
		if rng.Float64() < share {
			slices.Reverse(surface.Triangles[i][:])
		}
	}
	return surface
}

func TestSurfacesAreFilled(t *testing.T) {
	const bent = 0.03 // what the cut corners of elements, and labels by their centres, may cost a volume
	skin, organ, box := mesh.Ball(5, 5).Surface(), mesh.Ball(3, 4).Surface(), mesh.Box(8, 6, 4, 2).Surface()
	labelled := together(organ, skin)
	labelled.Labels = append(slices.Repeat([]int{7}, len(organ.Triangles)), slices.Repeat([]int{4}, len(skin.Triangles))...)
	patchy := together(skin)
	patchy.Labels = append(make([]int, 9), slices.Repeat([]int{5}, len(skin.Triangles)-9)...)
	for name, c := range map[string]struct {
		surface *mesh.Mesh
		want    map[int]float64
	}{
		"a ball":             {skin, map[int]float64{1: skin.Volume()}},
		"a box on the grid":  {box, map[int]float64{1: 8 * 6 * 4}},
		"facing either way":  {turned(skin, 0.5), map[int]float64{1: skin.Volume()}},
		"an organ":           {together(organ, skin), map[int]float64{1: skin.Volume() - organ.Volume(), 2: organ.Volume()}},
		"a cavity":           {together(skin, turned(organ, 1)), map[int]float64{1: skin.Volume() - organ.Volume()}},
		"labels":             {labelled, map[int]float64{4: skin.Volume() - organ.Volume(), 7: organ.Volume()}},
		"labels on its skin": {patchy, map[int]float64{1: skin.Volume()}},
	} {
		body, err := mesh.FromSurface(t.Context(), c.surface, mesh.Options{Size: 0.5})
		if err != nil {
			t.Fatalf("%s: %v", name, err)
		}
		got := map[int]float64{}
		for i, label := range body.Labels {
			tet := tetra.TetOf(body.Nodes, body.Tets[i])
			got[label] += tet.Volume()
		}
		for label, want := range c.want {
			if len(got) != len(c.want) || math.Abs(got[label]-want) > bent*want {
				t.Errorf("%s: the volumes are %v, want %v", name, got, c.want)
			}
		}
		if q := body.Quality(); len(q.Flat)+len(q.Inverted)+len(q.Overlapping) > 0 || q.Pieces != 1 {
			t.Errorf("%s: %v", name, q)
		}
	}
}

func TestWhatEnclosesNothingIsRefused(t *testing.T) {
	ball := mesh.Ball(5, 2)
	holed := together(ball.Surface())
	holed.Triangles = holed.Triangles[1:]
	sheet := &mesh.Mesh{Nodes: holed.Nodes, Triangles: [][3]int{{0, 1, 2}, {2, 1, 0}}}
	for words, surface := range map[string]*mesh.Mesh{"not closed": holed, "no volume": sheet, "want a surface": ball, "have nil": nil} {
		if _, err := mesh.FromSurface(t.Context(), surface); err == nil || !strings.Contains(err.Error(), words) {
			t.Errorf("got %v, want an error with %q", err, words)
		}
	}
}
