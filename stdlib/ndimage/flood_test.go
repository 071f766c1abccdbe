package ndimage_test

import (
	"fmt"
	"math"
	"slices"
	"testing"

	"github.com/gopherscope/gopherscope/gpu"
	"github.com/gopherscope/gopherscope/stdlib/ndimage"
	"github.com/gopherscope/gopherscope/stdlib/phantom"
	"github.com/gopherscope/gopherscope/tools/devicetest"
)

// floodComparisons are with scikit-image. No two heights of a watershed are equal, so it has one answer.
func floodComparisons() (all []comparison) {
	for seed, shape := range [][]int{{1, 2}, {23, 17}, {5, 7, 6}} {
		ranks := gpu.CPU().Uniform(gpu.Float64, seed, shape...).Reshape(-1).ArgSort(0).Reshape(shape...)
		markers := gpu.Where(ranks.Mod(41).Equal(1), ranks.Mod(5).Add(1), 0)
		heights := gpu.CPU().Uniform(gpu.Float64, seed+9, shape...).Reshape(-1).ArgSort(0).Reshape(shape...)
		levels, rank := heights.Mod(9), len(shape)
		add := func(code string, keeps bool, x, y *gpu.Array, ours func(x, y *gpu.Array) *gpu.Array) {
			all = append(all, comparison{plain{shape, x.Float64s()}, plain{shape, y.Float64s()}, code, keeps, ours})
		}
		add("ski.graph.MCP_Geometric(x, sampling=[2.5, 1, 0.7][-x.ndim:]).find_costs(np.argwhere(y))[0]", false, levels, markers, func(x, y *gpu.Array) *gpu.Array {
			return ndimage.Geodesic(x, y, ndimage.GeodesicOptions{Spacing: []float64{2.5, 1, 0.7}[3-rank:]})
		})
		add("ski.morphology.local_maxima(x)", false, levels, markers, func(x, _ *gpu.Array) *gpu.Array { return ndimage.Peaks(x).Labels.Greater(0) })
		add("ski.morphology.local_maxima(ski.morphology.reconstruction(y - 30, y))", false, levels, heights.Mul(seed+1).Add(heights.Mul(50).Mod(100)), func(_, y *gpu.Array) *gpu.Array {
			return ndimage.Peaks(y, ndimage.PeakOptions{Prominence: 30}).Labels.Greater(0)
		})
		for _, touching := range []ndimage.Connectivity{ndimage.Faces, ndimage.Corners} {
			footprint := fmt.Sprintf("ni.generate_binary_structure(x.ndim, %d)", touching+1)
			add("ski.segmentation.watershed(y - 50, x.astype(int), "+footprint+", mask=y % 7 != 3)", false, markers, heights, func(x, y *gpu.Array) *gpu.Array {
				return ndimage.Watershed(y.Sub(50), x.As(gpu.Uint8), ndimage.WatershedOptions{Touching: touching, Mask: y.Mod(7).NotEqual(3)})
			})
			add("ski.morphology.reconstruction(np.minimum(y, x), x, 'dilation', "+footprint+")", true, levels, markers.Mul(2), func(x, y *gpu.Array) *gpu.Array {
				return ndimage.Reconstruct(y, x, ndimage.ReconstructOptions{Touching: touching})
			})
		}
		add("ski.morphology.reconstruction(x + 3, x, 'erosion')", true, levels, markers, func(x, _ *gpu.Array) *gpu.Array {
			return ndimage.Reconstruct(x.Add(3), x, ndimage.ReconstructOptions{Touching: ndimage.Corners, Erode: true})
		})
		add("x * (lambda l: np.bincount(l.ravel())[l] >= 3)(ni.label(x)[0])", true, levels.Sub(5).Maximum(0), markers, func(x, _ *gpu.Array) *gpu.Array {
			return ndimage.RemoveSmall(x, 3, ndimage.Faces)
		})
	}
	return all
}

func TestFloodsAreTheSameOnCUDA(t *testing.T) {
	d := devicetest.CUDA(t)
	same := func(name string, f func(a, b *gpu.Array) *gpu.Array, a, b *gpu.Array) {
		t.Helper()
		got := f(a.To(d), b.To(d))
		if devicetest.Close(t, name, got, a.Shape(), f(a, b).Float64s(), 0); got.Device() != d {
			t.Errorf("%s is on %v", name, got.Device())
		}
	}
	watershed := func(a, b *gpu.Array) *gpu.Array { return ndimage.Watershed(a, b) }
	for seed, shape := range [][]int{{1}, {0, 3}, {29}, {19, 14}, {4, 6, 7}} {
		// With three levels, nearly every step is a tie.
		levels, draws := gpu.CPU().Uniform(gpu.Float32, seed, shape...).Mul(3).Floor().Sub(1).Neg(), gpu.CPU().Uniform(gpu.Float32, seed+9, shape...)
		markers := gpu.Where(draws.Less(0.1), draws.Mul(90).As(gpu.Int32), 0)
		same("the watershed", watershed, levels, markers)
		same("the distance", func(a, b *gpu.Array) *gpu.Array {
			return ndimage.Geodesic(a, b, ndimage.GeodesicOptions{Limit: 1.7})
		}, draws, markers)
	}
}

func TestAPathMayWindThroughEveryRow(t *testing.T) {
	const n = 73 // so that the path is too long for a GPU, which hands it over
	cost, sources := slices.Repeat([]float32{1}, n*n), make([]uint8, n*n)
	for y := 1; y < n; y += 2 {
		for x := range n - 1 {
			cost[y*n+x+y/2%2] = float32(math.Inf(1))
		}
	}
	sources[0] = 1
	devicetest.Each(t, func(t *testing.T, d *gpu.Device) {
		open := d.FromSlice(cost, n, n).IsFinite()
		if reached := ndimage.Reconstruct(d.FromSlice(sources, n, n), open); reached.NotEqual(open).Any() || reached.Device() != d {
			t.Errorf("reached %d of %d voxels, on %v", reached.CountNonzero(), open.CountNonzero(), reached.Device())
		}
	})
	// Each turn cuts two corners.
	far, turns := ndimage.Geodesic(gpu.CPU().FromSlice(cost, n, n).As(gpu.Float64), gpu.CPU().FromSlice(sources, n, n)), float64(n/2)
	if want := (turns+1)*(n-1) + turns*(2*math.Sqrt2-2); math.Abs(far.At(n-1, n-1)-want) > 1e-9 || !math.IsInf(far.At(1, 0), 1) {
		t.Errorf("the far end is at %g, want %g; a wall is at %g", far.At(n-1, n-1), want, far.At(1, 0))
	}
}

func TestLevelGroundIsSharedEvenly(t *testing.T) {
	got := ndimage.Watershed(gpu.Zeros(gpu.Uint8, 7), gpu.FromSlice([]uint8{5, 0, 0, 0, 0, 0, 2})).Ints()
	if !slices.Equal(got, []int{5, 5, 5, 2, 2, 2, 2}) {
		t.Errorf("have %v", got)
	}
}

func TestPeaksKeepApartAndWithinTheMask(t *testing.T) {
	a := gpu.FromSlice([]float32{3, 0, 5, 0, 0, 0, 4, 4, 0, 9})
	got := ndimage.Peaks(a, ndimage.PeakOptions{Radius: 1, Spacing: []float64{0.5}, Mask: a.Less(9)}).Labels.Ints()
	if !slices.Equal(got, []int{0, 0, 1, 0, 0, 0, 2, 2, 0, 0}) {
		t.Errorf("have %v", got)
	}
}

func TestTouchingNucleiAreCounted(t *testing.T) {
	for seed := range 8 {
		picture, truth := phantom.Nuclei(phantom.NucleiOptions{Seed: seed})
		smooth := ndimage.Gaussian(picture.Data, 0.5)
		mask := smooth.Greater(ndimage.Otsu(smooth))
		depth := ndimage.Gaussian(ndimage.Distance(mask), 1)
		centres := ndimage.Peaks(depth, ndimage.PeakOptions{Prominence: 0.5, Mask: mask})
		labels := ndimage.Watershed(depth.Neg(), centres.Labels, ndimage.WatershedOptions{Mask: mask})
		shared := labels.Mul(41).Add(truth.Data).Reshape(-1).BinCount(41*(centres.Count()+1)).Reshape(-1, 41)
		if least := shared.Max(0).Div(shared.Sum(0)).Min().Item(); centres.Count() != 40 || least < 0.85 {
			t.Errorf("seed %d: %d nuclei of 40, and one has only %.2f of its pixels together", seed, centres.Count(), least)
		}
	}
}

func TestFloodsRefuse(t *testing.T) {
	a, ones := gpu.FromSlice([]float32{1, float32(math.NaN())}), gpu.FromSlice([]int8{1, 1})
	devicetest.Panics(t, func() { ndimage.Geodesic(a, ones) }, "costs of 0 or more", "NaN")
	devicetest.Panics(t, func() { ndimage.Geodesic(ones.Neg(), ones) }, "costs of 0 or more", "-1")
	devicetest.Panics(t, func() { ndimage.Geodesic(ones, ones, ndimage.GeodesicOptions{Spacing: []float64{0}}) }, "spacing")
	devicetest.Panics(t, func() { ndimage.Watershed(a, ones) }, "NaN")
	devicetest.Panics(t, func() { ndimage.Watershed(ones, a) }, "integer type")
	devicetest.Panics(t, func() { ndimage.Watershed(ones, ones.Neg()) }, "labels from 0")
	devicetest.Panics(t, func() { ndimage.Watershed(ones, ones.Reshape(1, 2)) }, "one shape", "[1 2]")
	devicetest.Panics(t, func() { ndimage.Reconstruct(a, ones) }, "NaN")
	devicetest.Panics(t, func() { ndimage.Peaks(ones, ndimage.PeakOptions{Prominence: -1}) }, "prominence")
}
