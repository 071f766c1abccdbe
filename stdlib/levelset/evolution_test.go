package levelset

import (
	"fmt"
	"math"
	"slices"
	"testing"

	"github.com/gopherscope/gopherscope/gpu"
	"github.com/gopherscope/gopherscope/internal/devicetest"
)

// blobs returns an image of a few noisy balls, with wide empty spaces between them.
func blobs(d *gpu.Device, n [3]int, noise float64) *gpu.Array {
	levels := newGrid(n, func(z, y, x int) float64 {
		level := 40.0
		for i, ball := range [][4]float64{{0.2, 0.25, 0.15, 6}, {0.3, 0.3, 0.2, 3.5}, {1, 0.9, 0.97, 5}} {
			dz, dy, dx := float64(z)-ball[0]*float64(n[0]), float64(y)-ball[1]*float64(n[1]), float64(x)-ball[2]*float64(n[2])
			if dz*dz+dy*dy+dx*dx < ball[3]*ball[3] {
				level = 100 + 60*float64(i)
			}
		}
		return level
	})
	return gpu.CPU().Normal(gpu.Float64, 1, len(levels.v)).Mul(noise).Add(gpu.CPU().FromSlice(levels.v)).As(gpu.Uint8).To(d)
}

func begin(t *testing.T, d *gpu.Device, m model, image *gpu.Array, o Options) *evolution {
	k := kernelsFor(d, m)
	e := start(k, m, image, o)
	t.Cleanup(k.free)
	t.Cleanup(e.free)
	return e
}

func grids(phi *gpu.Array) (fields []grid) {
	n := [3]int(phi.Shape()[1:])
	for v := range slices.Chunk(phi.Float64s(), n[0]*n[1]*n[2]) {
		fields = append(fields, grid{n, v})
	}
	return fields
}

// Each is a size that no tile divides, or has axes shorter than a stencil.
var awkwardShapes = [][3]int{{11, 9, 35}, {1, 17, 19}, {2, 3, 17}, {9, 2, 1}}

func TestEachStageMatchesTheFloat64Reference(t *testing.T) {
	// float32 has 6e-8; a step multiplies that by squared intensities, or divides it by a small gradient.
	const distanceTolerance, stepTolerance = 1e-6, 2e-4
	devicetest.Each(t, func(t *testing.T, d *gpu.Device) {
		for i, o := range []Options{
			{Classes: 4}, {Classes: 2, Scheme: Cubic}, {Classes: 4, Scheme: Smooth},
			{Preset: Paper, Scheme: Cubic}, {Preset: Paper, Classes: 2}, {Preset: Paper, Classes: 16}, {Classes: 8},
		} {
			for _, n := range awkwardShapes {
				m, image := newModel(n, o), blobs(d, n, 30)
				m.reach = band
				e := begin(t, d, m, image, o)
				e.iterate()
				before, intensity := grids(e.phi), grid{n, image.Float64s()}
				if math.IsNaN(slices.Max(referenceMeans(before, intensity))) {
					if i < 5 && n == awkwardShapes[0] {
						t.Fatalf("%+v: an empty class leaves nothing to compare", o)
					}
					continue
				}
				shape := e.phi
				if o.Scheme == Cubic {
					shape = e.coefficients()
				}
				e.k.schedule()
				e.k.step(e.spare, e.phi, shape, image)
				stepped := grids(e.spare)
				e.k.distances(e.spare, e.phi)
				mu, dt := 1000.0, 0.00025
				if o.Preset == Paper {
					mu, dt = 0.325125, 0.01
				}
				for f, got := range grids(e.spare) {
					want := referenceStep(before, intensity, f, o.Scheme, o.Preset == Paper, mu, dt)
					for j, v := range want.v {
						if math.IsNaN(v) {
							want.v[j] = stepped[f].v[j]
						}
					}
					name := fmt.Sprintf("%+v %v field %d", o, n, f)
					devicetest.Close(t, name+" step", gpu.CPU().FromSlice(stepped[f].v), nil, want.v, stepTolerance)
					devicetest.Close(t, name+" distances", gpu.CPU().FromSlice(got.v), nil, stepped[f].distances().v, distanceTolerance)
				}
			}
		}
	})
}

func TestDevicesAgreeAndSkippingChangesNoBit(t *testing.T) {
	for _, o := range []Options{
		{Classes: 4}, {Classes: 3, Scheme: Cubic}, {Classes: 5, Scheme: Smooth, Smoothness: 300}, {Classes: 16},
		{Preset: Paper, Classes: 2}, {Preset: Paper, Classes: 6, Seed: 3},
	} {
		for _, n := range append([][3]int{{27, 33, 65}}, awkwardShapes...) {
			run := func(d *gpu.Device, skip bool) (phi []float32, changed int) {
				m := newModel(n, o)
				if !skip {
					m.reach = band
				}
				e := begin(t, d, m, blobs(d, n, 8), o)
				for range 6 {
					e.iterate()
					changed += e.k.changed()
				}
				return e.phi.Float32s(), changed
			}
			want, wantChanged := run(gpu.CPU(), false)
			for _, d := range []*gpu.Device{gpu.CPU(), devicetest.CUDA(t)} {
				if got, changed := run(d, true); !slices.Equal(got, want) || changed != wantChanged {
					t.Errorf("%+v %v on %v: differs from every tile on the CPU; %d and %d voxels changed class", o, n, d, changed, wantChanged)
				}
			}
		}
	}
}

func TestFarTilesSleep(t *testing.T) {
	n, o := [3]int{27, 33, 65}, Options{}
	e := begin(t, gpu.CPU(), newModel(n, o), blobs(gpu.CPU(), n, 8), o)
	e.iterate()
	awake := 0
	for _, b := range e.k.(*cpuKernels).bars {
		for _, span := range b.runs[0] {
			awake += (span.hi - span.lo + tile[2] - 1) / tile[2]
		}
	}
	if _, all := e.tiles(); awake == 0 || awake > all/2 {
		t.Errorf("%d of %d tiles are awake around three small balls", awake, all)
	}
}

func TestABallShrinksByItsCurvature(t *testing.T) {
	// With no image force, R² = 144 - 4μt/π gives 8.96; the distances' ripple makes that 8.6 or 9.9.
	const low, high = 8.3, 10.3
	n := [3]int{40, 40, 40}
	ball := newGrid(n, func(z, y, x int) float64 {
		return 12 - math.Sqrt(math.Pow(float64(z)-19.3, 2)+math.Pow(float64(y)-19.6, 2)+math.Pow(float64(x)-19.9, 2))
	})
	for _, scheme := range []Scheme{Linear, Cubic} {
		o := Options{Scheme: scheme, Smoothness: 1}
		m, d := newModel(n, o), gpu.CPU()
		phi := d.FromSlice(ball.v, 1, n[0], n[1], n[2]).As(gpu.Float32)
		e := startFrom(kernelsFor(d, m), m, d.Zeros(gpu.Uint8, m.voxels()), phi.Greater(0))
		e.phi = phi
		for range 200 {
			e.k.distances(e.phi, e.spare)
		}
		if !slices.Equal(e.phi.Greater(0).Ints(), d.FromSlice(ball.v).Greater(0).Ints()) {
			t.Error("rebuilding the distances changed a sign")
		}
		e.phi = d.FromSlice(ball.v, 1, n[0], n[1], n[2]).As(gpu.Float32)
		e.k.distances(e.phi, e.spare)
		for range 200 {
			e.iterate()
		}
		radius := math.Cbrt(e.phi.Greater(0).Sum().Item() * 3 / 4 / math.Pi)
		if t.Logf("scheme %d: radius %.2f", scheme, radius); radius < low || radius > high {
			t.Errorf("want a radius from %g to %g", low, high)
		}
	}
}
