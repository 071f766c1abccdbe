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
	c, _, _ := j.begin(levels, j.firstCodes(levels))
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
				e.k.distances(e.spare, e.phi, keptSize)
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
		{Preset: Paper, Classes: 2}, {Preset: Paper, Classes: 6, Seed: 3}, {Smoothness: 50}, {Smoothness: 1e5},
	} {
		for _, n := range append([][3]int{{35, 33, 65}}, awkwardShapes...) {
			run := func(d *gpu.Device, skip bool) (phi []float32, changed int) {
				m := newModel(n, [][3]float64{cubes, uneven}[i/2%2], &o)
				if !skip {
					m.reach = band
				}
				e := begin(t, d, m, blobs(d, n, 8), o)
				for range 6 {
					e.iterate()
					changed += e.k.read().changed[0]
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
	if _, all := e.tilesOf(tile); awake == 0 || awake > all/2 {
		t.Errorf("%d of %d tiles are awake around three small balls", awake, all)
	}
}

func TestABallOnAnUnevenGridStaysABall(t *testing.T) {
	const radius, steps, tolerance = 18, 465, 0.02 // to 40% of its volume
	n := [3]int{24, 44, 44}
	for _, c := range []struct {
		scheme  Scheme
		spacing [3]float64
	}{
		{Linear, [3]float64{2, 1, 1}}, {Cubic, [3]float64{2, 1, 1}}, {Smooth, [3]float64{2, 1, 1}},
		{Linear, [3]float64{3, 1, 1}}, {Linear, [3]float64{1.8, 1.3, 1}},
	} {
		offset := func(i int) [3]float64 {
			return [3]float64{c.spacing[0] * (float64(i/n[2]/n[1]) - 11.65), c.spacing[1] * (float64(i/n[2]%n[1]) - 21.6), float64(i%n[2]) - 21.9}
		}
		ball := newGrid(n, func(z, y, x int) float64 {
			p := offset((z*n[1]+y)*n[2] + x)
			return radius - math.Sqrt(p[0]*p[0]+p[1]*p[1]+p[2]*p[2])
		})
		devicetest.Each(t, func(t *testing.T, d *gpu.Device) {
			if devicetest.Slow(d) {
				t.Skip("too long for the stand-in; TestDevicesAgreeAndSkippingChangesNoBit shows that it does the same")
			}
			phi := d.FromSlice(ball.v, 1, n[0], n[1], n[2]).As(gpu.Float32)
			e := evolve(newModel(n, c.spacing, &Options{Smoothness: 1, Scheme: c.scheme}), phi, d.Zeros(gpu.Uint8, phi.Len()), nil, tally{}, nil)
			e.settle()
			for range steps {
				e.iterate()
			}
			// A ball's mean squared offset along an axis is a fifth of its squared radius.
			var axes [3]float64
			inside := e.phi.Greater(0)
			count := inside.Sum().Item()
			for i, in := range inside.Float64s() {
				for k, x := range offset(i) {
					axes[k] += 5 * in * x * x / count
				}
			}
			want := math.Sqrt(radius*radius - steps/math.Pi)
			for k, square := range axes {
				axes[k] = math.Sqrt(square)
			}
			long, short := slices.Max(axes[:]), slices.Min(axes[:])
			if t.Logf("%v: semi-axes %.2f, %.1f%% apart", c, axes, 100*(long/short-1)); max(long/short, long/want, want/short) > 1+tolerance {
				t.Errorf("want each to be %.2f", want)
			}
		})
	}
}
