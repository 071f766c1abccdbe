package mesh_test

import (
	"math"
	"testing"

	"github.com/gopherscope/gopherscope/gpu"
	"github.com/gopherscope/gopherscope/stdlib/mesh"
	"github.com/gopherscope/gopherscope/stdlib/volume"
	"github.com/gopherscope/gopherscope/tools/devicetest"
)

// depthInBall returns how far each voxel of a grid lies inside a ball near its middle, and the ball's centre.
func depthInBall(g volume.Geometry, radius float64, n ...int) (*volume.Volume, [3]float64) {
	centre := g.Position(float64(n[0])/2-0.1, float64(n[1])/2-0.4, float64(n[2])/2-0.7)
	depths := make([]float64, n[0]*n[1]*n[2])
	for i := range depths {
		p := g.Position(float64(i/n[2]/n[1]), float64(i/n[2]%n[1]), float64(i%n[2]))
		depths[i] = radius - math.Hypot(math.Hypot(p[0]-centre[0], p[1]-centre[1]), p[2]-centre[2])
	}
	return &volume.Volume{Data: gpu.CPU().FromSlice(depths, n...), Geometry: g}, centre
}

func checkClosed(t *testing.T, m *mesh.Mesh) {
	t.Helper()
	edges := map[[2]int]int{}
	for _, triangle := range m.Triangles {
		for k, node := range triangle {
			edges[[2]int{node, triangle[(k+1)%3]}]++
		}
	}
	for edge, count := range edges {
		if back := edges[[2]int{edge[1], edge[0]}]; count != 1 || back != 1 {
			t.Fatalf("the edge %v is in %d triangles one way and %d the other", edge, count, back)
		}
	}
}

// enclosed is positive only if the triangles face outwards.
func enclosed(m *mesh.Mesh) (sum float64) {
	for _, t := range m.Triangles {
		a, b, c := m.Nodes[t[0]], m.Nodes[t[1]], m.Nodes[t[2]]
		sum += (a[0]*(b[1]*c[2]-b[2]*c[1]) - a[1]*(b[0]*c[2]-b[2]*c[0]) + a[2]*(b[0]*c[1]-b[1]*c[0])) / 6
	}
	return sum
}

func TestASphereHasItsAreaVolumeAndNormals(t *testing.T) {
	mirrored := volume.Geometry{Spacing: []float64{1.6, 1, 0.8}, Origin: [3]float64{5, -70, 3}, Direction: [][3]float64{{0, 0, -1}, {0.6, 0.8, 0}, {0.8, -0.6, 0}}}
	for _, c := range []struct {
		g      volume.Geometry
		radius float64
	}{{volume.Geometry{}, 10}, {volume.Geometry{}, 16}, {volume.Geometry{}, 24}, {mirrored, 18}} {
		depth, centre := depthInBall(c.g, c.radius, 60, 61, 62)
		for name, s := range map[string]struct {
			m       *mesh.Mesh
			degrees float64 // an exact field has an almost exact spline; a mask knows its border only to a voxel
		}{"Isosurface": {mesh.Isosurface(depth, 0), 0.01}, "Boundary": {mesh.Boundary(depth.WithData(depth.Data.Greater(0))), 2}} {
			checkClosed(t, s.m)
			squares := 0.0
			for i, p := range s.m.Nodes {
				normal, d := s.m.NodeFields["normal"][3*i:], [3]float64{p[0] - centre[0], p[1] - centre[1], p[2] - centre[2]}
				cosine := (normal[0]*d[0] + normal[1]*d[1] + normal[2]*d[2]) / math.Hypot(math.Hypot(d[0], d[1]), d[2])
				squares += math.Pow(math.Acos(min(cosine, 1))*180/math.Pi, 2)
			}
			area, inside := s.m.Area()/(4*math.Pi*c.radius*c.radius)-1, enclosed(s.m)/(4./3*math.Pi*c.radius*c.radius*c.radius)-1
			degrees := math.Sqrt(squares / float64(len(s.m.Nodes)))
			t.Logf("%s, radius %g, spacing %v: area %+.2f%%, volume %+.2f%%, normals %.4f°", name, c.radius, c.g.Spacing, 100*area, 100*inside, degrees)
			if !(math.Abs(area) < 0.01 && math.Abs(inside) < 0.01 && degrees < s.degrees && math.Abs(s.m.Volume()/enclosed(s.m)-1) < 1e-9) {
				t.Errorf("want 1%% and %g°; Volume gives %g", s.degrees, s.m.Volume())
			}
		}
	}
}

func TestSurfacesOfNoiseAreClosed(t *testing.T) {
	devicetest.Each(t, func(t *testing.T, d *gpu.Device) {
		for seed, shape := range [][]int{{23, 19, 21}, {1, 5, 7}, {2, 1, 1}, {1, 3, 4, 5}} {
			noise := volume.New(d.Uniform(gpu.Float32, seed, shape...).Mul(4).Ceil())
			for _, m := range []*mesh.Mesh{mesh.Isosurface(noise, 0.5), mesh.Isosurface(noise, 2), mesh.Boundary(noise.WithData(noise.Data.Greater(2)))} {
				checkClosed(t, m)
				if length := gpu.CPU().FromSlice(append(m.NodeFields["normal"], 1)).Norm().Item(); !(math.Abs(length*length-1-float64(len(m.Nodes))) < 1e-6) {
					t.Errorf("%v: the normals are not of unit length", shape)
				}
				if len(m.Triangles) > 0 && !(enclosed(m) > 0) {
					t.Errorf("%v: the surface faces inwards", shape)
				}
			}
		}
	})
}

func TestSurfacesRefuseWhatIsNoVolume(t *testing.T) {
	cpu := gpu.CPU()
	devicetest.Panics(t, func() { mesh.Boundary(volume.New(cpu.Zeros(gpu.Uint8, 4, 4))) }, "3D", "[4 4]")
	devicetest.Panics(t, func() { mesh.Isosurface(volume.New(cpu.Full(gpu.Float32, math.NaN(), 2, 2, 2)), 0) }, "NaN")
	devicetest.Panics(t, func() { mesh.Isosurface(nil, 0) }, "nil")
	if m := mesh.Boundary(volume.New(cpu.Zeros(gpu.Uint8, 3, 3, 3))); len(m.Nodes) != 0 || m.Area() != 0 {
		t.Errorf("an empty mask gives a %v", m)
	}
}
