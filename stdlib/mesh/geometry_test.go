package mesh_test

import (
	"context"
	"errors"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/gopherscope/gopherscope/gpu"
	"github.com/gopherscope/gopherscope/stdlib/internal/tetra"
	"github.com/gopherscope/gopherscope/stdlib/mesh"
	"github.com/gopherscope/gopherscope/stdlib/volume"
	"github.com/gopherscope/gopherscope/tools/devicetest"
)

type point = [3]float64

func within(t *testing.T, name string, got, want, tolerance float64) {
	t.Helper()
	if !(math.Abs(got-want) <= tolerance) {
		t.Errorf("%s is %.9g, want %.9g within %.2g", name, got, want, tolerance)
	}
}

// sound checks that a mesh has no fault, and that its skin is closed, faces outwards and holds its volume.
func sound(t *testing.T, m *mesh.Mesh) *mesh.Quality {
	t.Helper()
	q := m.Quality()
	if len(q.Flat)+len(q.Inverted)+len(q.Overlapping)+len(q.UnusedNodes) > 0 {
		t.Error(q)
	}
	held := 0.0
	for _, f := range m.SkinFaces() {
		cone := tetra.Tet{{1, 2, 3}, m.Nodes[f[0]], m.Nodes[f[1]], m.Nodes[f[2]]}
		held += cone.Volume()
	}
	within(t, "the volume in the skin", held/q.Volume, 1, 1e-10)
	return q
}

func TestShapes(t *testing.T) {
	q := sound(t, mesh.Box(1, 2, 0.3, 0.1))
	within(t, "a box's tetrahedra", float64(q.Tets), 6*10*20*3, 0)
	within(t, "its volume", q.Volume, 0.6, 1e-12)
	within(t, "its area", q.SkinArea, 5.8, 1e-12)
	within(t, "its smallest angle", q.SmallestAngle, 45, 1e-9)
	within(t, "its largest angle", q.LargestAngle, 90, 1e-9)
	within(t, "its longest edge", q.LongestEdge, 0.1*math.Sqrt(3), 1e-12)
	for _, rings := range []int{1, 2, 5} {
		sides := float64(6 * rings)
		base, q := sides*2*math.Sin(2*math.Pi/sides), sound(t, mesh.Cylinder(2, 7, rings))
		within(t, "a cylinder's volume", q.Volume, 7*base, 1e-10)
		within(t, "its area", q.SkinArea, 2*base+7*sides*4*math.Sin(math.Pi/sides), 1e-10)
	}
	within(t, "a ball's area", sound(t, mesh.Ball(3, 7)).SkinArea/(36*math.Pi), 1, 0.005)

	devicetest.Panics(t, func() { mesh.Cylinder(0, 1, 1) }, "cylinder", "[0 1]")
	devicetest.Panics(t, func() { mesh.Ball(1, 0) }, "ball", "[0]")
	devicetest.Panics(t, func() { mesh.Box(1, math.NaN(), 1, 1) }, "NaN")
	devicetest.Panics(t, func() { mesh.Box(1, 1, 1, 1e-9) }, "limit")
	devicetest.Panics(t, func() { mesh.Ball(1, 1<<40) }, "limit")
}

func TestQualityFindsFaults(t *testing.T) {
	m := &mesh.Mesh{
		Nodes: []point{{1, 1, 1}, {1, -1, -1}, {-1, -1, 1}, {-1, 1, -1}, {9, 9, 9}, {5, 0, 0}, {6, 0, 0}, {5, 1, 0}, {6, 1, 0}},
		Tets:  [][4]int{{0, 1, 2, 3}, {5, 6, 7, 8}, {0, 1, 3, 2}},
	}
	q := m.Quality()
	within(t, "a regular shape", q.Shapes[0], 1, 1e-12)
	within(t, "its angle", q.SmallestAngle, math.Acos(1./3)*180/math.Pi, 1e-9)
	if got := slices.Concat(q.Flat, q.Inverted, q.Overlapping, q.UnusedNodes, []int{q.Worst, q.Pieces}); !slices.Equal(got, []int{1, 2, 0, 2, 4, 1, 2}) {
		t.Errorf("got %v from\n%v", got, q)
	}
	devicetest.Panics(t, func() { (&mesh.Mesh{}).Quality() }, "wants tetrahedra")
}

func TestSamplingIsExactForALinearField(t *testing.T) {
	m, random := mesh.Box(3, 2, 1, 0.3), rand.New(rand.NewPCG(1, 2))
	linear := func(p point) float64 { return 1 + p[0] - 2*p[1] + 3*p[2] }
	var values []float64
	for _, p := range m.Nodes {
		values = append(values, linear(p))
	}
	points := slices.Concat(m.Nodes, mesh.Line(point{0, 0, 0}, point{3, 2, 1}, 7), mesh.Ring(point{1, 1, 0.5}, point{1, 2, 3}, 0.9, 50))
	for range 500 {
		points = append(points, point{5*random.Float64() - 1, 3*random.Float64() - 0.5, 2*random.Float64() - 0.5})
	}
	inside, skin, size := m.Sample(values, points), m.SampleSkin(values, points), point{3, 2, 1}
	for i, p := range points {
		var clamped point
		for axis := range p {
			clamped[axis] = min(max(p[axis], 0), size[axis])
		}
		if clamped == p {
			within(t, "a sample", inside[i], linear(p), 1e-12)
			continue
		}
		within(t, "a sample of the skin", skin[i], linear(clamped), 1e-7) // a distance fixes a point to half its digits
		if !math.IsNaN(inside[i]) {
			t.Errorf("%v is outside, and has the value %g", p, inside[i])
		}
	}
	for _, p := range m.SkinRing(point{1, 1, 0.25}, point{0, 0, 1}, 24) {
		within(t, "the gap between a ring and the skin", min(p[0], p[1], 3-p[0], 2-p[1])+math.Abs(p[2]-0.25), 0, 1e-12)
	}
	lost := []point{{math.NaN(), 0, 0}}
	if !math.IsNaN(m.Sample(values, lost)[0]) || !math.IsNaN(m.SampleSkin(values, lost)[0]) || (&mesh.Mesh{}).Locate(point{})[0].Tet != -1 {
		t.Error("a point was found that is nowhere")
	}
	devicetest.Panics(t, func() { m.Sample(values[1:], points) }, "each of 440 nodes")
	devicetest.Panics(t, func() { m.SkinRing(point{1, 1, 5}, point{0, 0, 1}, 4) }, "meets no skin")
	devicetest.Panics(t, func() { mesh.Ring(point{}, point{}, 1, 4) }, "axis")
}

// labelled returns a volume with the given geometry and the label that a function gives each voxel's position.
func labelled(d *gpu.Device, g volume.Geometry, n [3]int, label func(point) int32) *volume.Volume {
	var labels []int32
	for i := range n[0] * n[1] * n[2] {
		labels = append(labels, label(g.Position(float64(i/n[2]/n[1]), float64(i/n[2]%n[1]), float64(i%n[2]))))
	}
	return &volume.Volume{Data: d.FromSlice(labels, n[:]...), Geometry: g}
}

func fromLabels(t *testing.T, v *volume.Volume, size float64) *mesh.Mesh {
	t.Helper()
	m, err := mesh.FromLabels(t.Context(), v, mesh.Options{Size: size})
	if err != nil {
		t.Fatal(err)
	}
	return m
}

func TestABallOfVoxelsGetsTheAreaOfABall(t *testing.T) {
	// Uneven voxels, turned and mirrored.
	g := volume.Geometry{Spacing: []float64{0.5, 0.3, 0.4}, Origin: point{100, -50, 7}, Direction: []point{{0, 0, -1}, {-0.6, 0.8, 0}, {0.8, 0.6, 0}}}
	centre := g.Position(12.3, 21.1, 15.6)
	v := labelled(devicetest.CUDA(t), g, [3]int{26, 42, 32}, func(p point) int32 {
		switch r := tetra.Distance(p, centre); {
		case r < 3:
			return 300
		case r < 5:
			return 2
		}
		return 0
	})
	for _, size := range []float64{1, 0.4} {
		m := fromLabels(t, v, size)
		q := sound(t, m)
		t.Log(q)
		within(t, "the area", q.SkinArea/(100*math.Pi), 1, 0.015)
		within(t, "the volume", q.Volume/(500*math.Pi/3), 1, 0.02)
		within(t, "the mean edge with no organs", fromLabels(t, v.WithData(v.Data.Minimum(1)), size).Quality().MeanEdge/size, 0.95, 0.1)
		for _, p := range m.Surface().Nodes {
			within(t, "the skin's radius", tetra.Distance(p, centre), 5, 0.25) // the voxels say no more than half their longest side
		}
		volumes := map[int]float64{}
		for i, nodes := range m.Tets {
			tet := tetra.TetOf(m.Nodes, nodes)
			volumes[m.Labels[i]] += tet.Volume()
		}
		within(t, "the core", volumes[300]/(36*math.Pi), 1, 0.03)
		if len(volumes) != 2 || q.Pieces != 1 || q.SmallestAngle < 10 {
			t.Errorf("got the volumes %v in\n%v", volumes, q)
		}
	}
}

func TestOrgansKeepTheirSizesAndBorders(t *testing.T) {
	balls := []struct {
		centre point
		radius float64
	}{{point{7, 7, 7}, 6.5}, {point{6.3, 7.2, 5}, 3}, {point{8, 4.6, 10.1}, 1.4}, {point{9.5, 9.1, 9.2}, 0.5}}
	v := labelled(gpu.CPU(), volume.Geometry{Spacing: []float64{0.2, 0.2, 0.2}}, [3]int{71, 71, 71}, func(p point) (label int32) {
		for i, b := range balls {
			if tetra.Distance(p, b.centre) < b.radius {
				label = int32(i + 1)
			}
		}
		return label
	})
	for _, size := range []float64{1, 1.5, 2} {
		m := fromLabels(t, v, size)
		if q := sound(t, m); q.SmallestAngle < 10 {
			t.Error(q)
		}
		for i, b := range balls[1:] {
			organ := &mesh.Mesh{Nodes: m.Nodes}
			for k, tet := range m.Tets {
				if m.Labels[k] == i+2 {
					organ.Tets = append(organ.Tets, tet)
				}
			}
			within(t, "an organ's volume", organ.Volume()/(v.Data.Equal(i+2).Sum().Item()*0.008), 1, 0.06)
			border, squares := organ.Surface().Nodes, 0.0
			for _, p := range border {
				squares += math.Pow(tetra.Distance(p, b.centre)-b.radius, 2)
			}
			// The voxels say no more than half their side, and a border that follows no faces is a third of the size off.
			within(t, "its border's distance from the ball", math.Sqrt(squares/float64(len(border))), 0, math.Hypot(0.1, 0.08*size))
		}
	}
}

func TestAFieldAsVoxels(t *testing.T) {
	g := volume.Geometry{Spacing: []float64{0.5, 0.3, 0.4}, Origin: point{10, -5, 7}, Direction: []point{{0, 0, -1}, {-0.6, 0.8, 0}, {0.8, 0.6, 0}}}
	centre, n := g.Position(6, 10, 8), [3]int{13, 21, 17}
	v := labelled(gpu.CPU(), g, n, func(p point) int32 { return map[bool]int32{true: 3}[tetra.Distance(p, centre) < 2.7] })
	m, linear := fromLabels(t, v, 0.8), func(p point) float64 { return 100 + p[0] - 2*p[1] + 3*p[2] }
	var values []float64
	for _, p := range m.Nodes {
		values = append(values, linear(p))
	}
	voxels, labels := m.Voxels(values, v), v.Data.Ints()
	for i, got := range voxels.Data.Float64s() {
		p := voxels.Position(float64(i/n[2]/n[1]), float64(i/n[2]%n[1]), float64(i%n[2]))
		switch {
		case labels[i] == 0:
			within(t, "a voxel outside", got, 0, 0)
		case tetra.Distance(p, centre) < 2.3:
			within(t, "a voxel inside", got, linear(p), 1e-4)
		default:
			within(t, "a voxel at the skin", got, linear(p), 0.25*math.Sqrt(14))
		}
	}
}

func TestRaggedVolumesGiveSoundMeshes(t *testing.T) {
	for seed := range 12 {
		random := rand.New(rand.NewPCG(uint64(seed), 0))
		v := labelled(gpu.CPU(), volume.New(gpu.CPU().Zeros(gpu.Uint8, 1, 1, 1)).Geometry, [3]int{9, 14, 11}, func(point) int32 { return max(0, random.Int32N(7)-2) })
		m := fromLabels(t, v, 0.7+0.2*float64(seed))
		if q := sound(t, m); slices.Contains(m.Labels, 0) || q.SmallestAngle < 5 {
			t.Errorf("seed %d: %v\n%v", seed, m, q)
		}
	}
}

func TestAFullVolumeIsABox(t *testing.T) {
	m := fromLabels(t, volume.New(gpu.CPU().Full(gpu.Float32, 1, 1, 20, 30, 40)), 2)
	low, high := m.Bounds()
	const swelling = 0.25 // of the faces beside a corner, as documented
	for axis, voxels := range []float64{40, 30, 20} {
		within(t, "the low side", low[axis], -0.5, swelling)
		within(t, "the high side", high[axis], voxels-0.5, swelling)
	}
	within(t, "the volume", sound(t, m).Volume/24000, 1, 0.015)
}

func TestFromLabelsRefuses(t *testing.T) {
	cpu := gpu.CPU()
	cube := volume.New(cpu.Full(gpu.Uint8, 1, 8, 8, 8))
	for want, c := range map[string]struct {
		v    *volume.Volume
		size float64
	}{
		"nil": {nil, 0}, "size is -1": {cube, -1}, "too fine": {cube, 1e-3}, "1e-300 mm is too fine": {cube, 1e-300}, "nothing is left": {cube, 500},
		"every voxel":    {volume.New(cpu.Zeros(gpu.Uint8, 4, 4, 4)), 0},
		"shape [4 4]":    {volume.New(cpu.Zeros(gpu.Uint8, 4, 4)), 0},
		"holds 0.5":      {volume.New(cpu.Arange(gpu.Float32, 64).Div(2).Reshape(4, 4, 4)), 0},
		"holds NaN":      {volume.New(cpu.Full(gpu.Float32, math.NaN(), 4, 4, 4)), 0},
		"holds 1e+12":    {volume.New(cpu.Full(gpu.Int64, 1e12, 4, 4, 4)), 0},
		"than two voxel": {volume.New(cpu.Full(gpu.Uint8, 1, 1, 3, 3)), 0},
	} {
		if _, err := mesh.FromLabels(t.Context(), c.v, mesh.Options{Size: c.size}); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := mesh.FromLabels(ctx, cube, mesh.Options{}); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
}
