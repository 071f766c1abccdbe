package mesh_test

import (
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"

	"github.com/gopherscope/gopherscope/stdlib/internal/format/dense"
	"github.com/gopherscope/gopherscope/stdlib/mesh"
	"github.com/gopherscope/gopherscope/tools/devicetest"
)

// cube returns n by n by n unit cubes, each cut into six tetrahedra of both orientations, labelled by their layer.
func cube(n int) *mesh.Mesh {
	m, side := new(mesh.Mesh), n+1
	strides := [3]int{1, side, side * side}
	for i := range side * side * side {
		x, y, z := i%side, i/side%side, i/side/side
		if m.Nodes = append(m.Nodes, [3]float64{float64(x), float64(y), float64(z)}); max(x, y, z) == n {
			continue
		}
		for _, order := range [][2]int{{0, 1}, {0, 2}, {1, 0}, {1, 2}, {2, 0}, {2, 1}} {
			a := i + strides[order[0]]
			m.Tets, m.Labels = append(m.Tets, [4]int{i, a, a + strides[order[1]], i + 1 + side + side*side}), append(m.Labels, z+1)
		}
	}
	return m
}

func TestSurfaceOfACube(t *testing.T) {
	const n = 4
	m := cube(n)
	s := m.WithNodeField("place", dense.View[float64](m.Nodes)).Surface()
	enclosed := 0.0
	for i, triangle := range s.Triangles {
		a, b, c := s.Nodes[triangle[0]], s.Nodes[triangle[1]], s.Nodes[triangle[2]]
		enclosed += dense.Dot(a, dense.Cross(b, c)) / 6
		if layer := min(int((a[2]+b[2]+c[2])/3), n-1) + 1; s.Labels[i] != layer {
			t.Errorf("triangle %d has the label %d, want %d", i, s.Labels[i], layer)
		}
	}
	if len(s.Triangles) != 12*n*n || len(s.Nodes) != 6*n*n+2 || math.Abs(enclosed-n*n*n) > 1e-12 || math.Abs(m.Volume()-n*n*n) > 1e-12 {
		t.Errorf("got %v, enclosing %v of the volume %v", s, enclosed, m.Volume())
	}
	if !reflect.DeepEqual(s.NodeFields["place"], dense.View[float64](s.Nodes)) || m.NodeFields != nil {
		t.Error("the field does not follow its nodes, or changed the mesh that it was added to")
	}
}

func TestVTUKeepsEverything(t *testing.T) {
	rng, m := rand.New(rand.NewPCG(1, 1)), cube(22) // with arrays of several compressed blocks
	for _, m := range []*mesh.Mesh{m, m.Surface()} {
		values := make([]float64, 2*len(m.Labels))
		for i := range values {
			values[i] = rng.NormFloat64()
		}
		m = m.WithCellField(`<"µ" & 'x'>`, values).WithNodeField("place", dense.View[float64](m.Nodes))
		path := filepath.Join(t.TempDir(), "m.vtu")
		if err := mesh.Write(path, m); err != nil {
			t.Fatal(err)
		}
		back, err := mesh.Read(path)
		if err != nil {
			t.Fatal(err)
		}
		for i, tet := range m.Tets {
			if back.Tets[i] == [4]int{tet[0], tet[1], tet[3], tet[2]} {
				back.Tets[i] = tet
			}
		}
		if !reflect.DeepEqual(back, m) {
			t.Errorf("got %v, want %v", back, m)
		}
	}
}

func TestMistakesNameTheCulprit(t *testing.T) {
	m, path := cube(1), filepath.Join(t.TempDir(), "m.vtu")
	devicetest.Panics(t, func() { m.WithNodeField("heat", make([]float64, 7)) }, `"heat" has 7 values for 8 nodes`)
	m.Tets[5][2] = 8
	devicetest.Panics(t, func() { m.Volume() }, "cell 5", "8 nodes")
	if err := mesh.Write(path, m); err == nil || !strings.Contains(err.Error(), "cell 5") {
		t.Errorf("got the error %v, want cell 5 named", err)
	}
	if _, err := os.Stat(path); err == nil {
		t.Error("a file was written")
	}
}
