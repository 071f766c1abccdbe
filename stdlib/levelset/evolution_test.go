package levelset

import (
	"fmt"
	"math"
	"slices"
	"testing"

	"github.com/gopherscope/gopherscope/gpu"
	"github.com/gopherscope/gopherscope/stdlib/internal/brick"
	"github.com/gopherscope/gopherscope/tools/devicetest"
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
	j := &job{model: m, ctx: t.Context(), o: &o, place: brick.Place{Device: d, Whole: true}}
	t.Cleanup(j.close)
	levels := j.own(brick.OfArray(image.Reshape(m.n[:]...)))
	c, _ := j.begin(levels, j.firstCodes(levels))
	t.Cleanup(func() { c.finish() })
	return c.(*wholeCourse).evolution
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

// uneven is a spacing whose finest is 1.
var uneven = [3]float64{2.5, 1, 1.3}

func TestEachStageMatchesTheFloat64Reference(t *testing.T) {
	// float32 has 6e-8; a step multiplies that by squared intensities, or divides it by a small gradient.
	const distanceTolerance, stepTolerance = 1e-6, 2e-4
	devicetest.Each(t, func(t *testing.T, d *gpu.Device) {
		for i, o := range []Options{
			{Classes: 4}, {Classes: 2, Scheme: Cubic}, {Classes: 4, Scheme: Smooth},
			{Preset: Paper, Scheme: Cubic}, {Preset: Paper, Classes: 2}, {Preset: Paper, Classes: 16}, {Classes: 8},
		} {
			for k, n := range append(awkwardShapes, awkwardShapes[0]) {
				spacing := cubes
				if k == len(awkwardShapes) {
					spacing = uneven
				}
				m, image := newModel(n, spacing, &o), blobs(d, n, 30)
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
				e.k.step(e.spare, e.phi, shape, image, nil)
				stepped := grids(e.spare)
				e.k.distances(e.spare, e.phi)
				mu, dt := 1000.0, 0.00025
				if o.Preset == Paper {
					mu, dt = 0.325125, 0.01
				}
				for f, got := range grids(e.spare) {
					want := referenceStep(before, intensity, f, o.Scheme, o.Preset == Paper, mu, dt, spacing)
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
	for i, o := range []Options{
		{Classes: 4}, {Classes: 3, Scheme: Cubic}, {Classes: 5, Scheme: Smooth, Smoothness: 300}, {Classes: 16},
		{Preset: Paper, Classes: 2}, {Preset: Paper, Classes: 6, Seed: 3},
	} {
		for _, n := range append([][3]int{{27, 33, 65}}, awkwardShapes...) {
			run := func(d *gpu.Device, skip bool) (phi []float32, changed int) {
				m := newModel(n, [][3]float64{cubes, uneven}[i/2%2], &o)
				if !skip {
					m.reach = band
				}
				e := begin(t, d, m, blobs(d, n, 8), o)
				for range 6 {
					e.iterate()
					changed += e.k.read().changed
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
	e := begin(t, gpu.CPU(), newModel(n, cubes, &o), blobs(gpu.CPU(), n, 8), o)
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

func TestABallOnAnUnevenGridMovesAsABall(t *testing.T) {
	n, o := [3]int{24, 44, 44}, Options{Smoothness: 1}
	offset := func(i int) (z, y, x float64) {
		return 2*float64(i/n[2]/n[1]) - 23.3, float64(i/n[2]%n[1]) - 21.6, float64(i%n[2]) - 21.9
	}
	ball := newGrid(n, func(k, j, i int) float64 {
		z, y, x := offset((k*n[1]+j)*n[2] + i)
		return 18 - math.Sqrt(z*z+y*y+x*x)
	})
	start := func(spacing [3]float64) *evolution {
		phi := gpu.CPU().FromSlice(ball.v, 1, n[0], n[1], n[2]).As(gpu.Float32)
		return evolve(newModel(n, spacing, &o), phi, gpu.CPU().Zeros(gpu.Uint8, phi.Len()), nil, tally{}, nil)
	}

	// One step moves the exact field by dt·δ(φ)·κ along the normal, which is fewer voxels where they are longer.
	const secondOrder = 0.01
	e := start([3]float64{2, 1, 1})
	e.k.schedule()
	e.k.step(e.spare, e.phi, e.phi, e.image, nil)
	for i, got := range e.spare.Sub(e.phi).Float64s() {
		z, y, x := offset(i)
		phi := ball.v[i]
		if want := stableStep / (math.Pi * (1 + phi*phi)) * -2 / math.Sqrt(4*z*z+y*y+x*x); math.Abs(phi) < 1 && math.Abs(got/want-1) > secondOrder {
			t.Fatalf("at %.1f, %.1f, %.1f the field moves by %g, want %g", z, y, x, got, want)
		}
	}

	// The distances' ripple biases a long flow, but far less than taking voxels for cubes.
	flatness := func(spacing [3]float64) float64 {
		e := start(spacing)
		for e.settle(); e.phi.Greater(0).Mean().Item() > 0.12; {
			e.iterate()
		}
		var zz, xx float64
		for i, inside := range e.phi.Greater(0).Float64s() {
			z, _, x := offset(i)
			zz, xx = zz+inside*z*z, xx+inside*x*x
		}
		return math.Sqrt(zz/xx) - 1
	}
	with, without := flatness([3]float64{2, 1, 1}), flatness(cubes)
	if t.Logf("the axes differ by %.0f%%, and by %.0f%% if the spacing is ignored", 100*with, 100*without); math.Abs(with) >= math.Abs(without) {
		t.Error("want the ball to stay rounder")
	}
}
