package ndimage_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/gopherscope/gopherscope/gpu"
	"github.com/gopherscope/gopherscope/stdlib/internal/simd"
	"github.com/gopherscope/gopherscope/stdlib/ndimage"
	"github.com/gopherscope/gopherscope/tools/devicetest"
	"github.com/gopherscope/gopherscope/tools/simdtest"
)

func tuple[T any](values []T) string { return strings.ReplaceAll(fmt.Sprint(values), " ", ",") }

// randomComparisons draws shapes of one to three axes, and for each the arguments of every function.
func randomComparisons() (all []comparison) {
	r, cpu := rand.New(rand.NewPCG(21, 0)), gpu.CPU()
	random := func(shape ...int) *gpu.Array { return cpu.Uniform(gpu.Float64, r.IntN(1<<30), shape...) }
	for round := range 9 {
		rank := 1 + round%3
		each := func(f func(axis int) int) (values []int) {
			for axis := range rank {
				values = append(values, f(axis))
			}
			return values
		}
		shape := each(func(int) int { return 5 + r.IntN([]int{300, 18, 4}[rank-1]) })
		shape[round/3%rank] += 30 + r.IntN([]int{1, 120, 30}[rank-1])
		x, none := random(shape...).Mul(100).Floor(), random(1)
		add := func(code string, keeps bool, y *gpu.Array, ours func(x, y *gpu.Array) *gpu.Array) {
			all = append(all, comparison{plain{shape, x.Float64s()}, plain{y.Shape(), y.Float64s()}, code, keeps, ours})
		}
		filter := func(code string, ours func(x *gpu.Array) *gpu.Array) {
			add(code, false, none, func(x, _ *gpu.Array) *gpu.Array { return ours(x) })
		}

		small, o := each(func(int) int { return 1 + r.IntN(5) }), ndimage.FilterOptions{Border: ndimage.Border(round % 5)}
		weights, mode := random(small...).Sub(0.5).Mul(random(small...).Greater(0.2)), []string{"reflect", "mirror", "nearest", "wrap", "constant"}[o.Border]
		add("ni.correlate(x, y, mode='"+mode+"')", false, weights, func(x, y *gpu.Array) *gpu.Array { return ndimage.Correlate(x, y, o) })
		add("ni.convolve(x, y, mode='"+mode+"')", false, weights, func(x, y *gpu.Array) *gpu.Array { return ndimage.Convolve(x, y, o) })
		add("ni.correlate(x, np.prod(np.meshgrid(*[y] * x.ndim), 0), mode='"+mode+"')", false, random(3),
			func(x, y *gpu.Array) *gpu.Array { return ndimage.Separable(x, o.Border, y.Float64s()) })
		long := each(func(int) int { return 1 + r.IntN([]int{6, 40, 600}[round/3]) })
		filter("ni.uniform_filter(x, "+tuple(small)+")", func(x *gpu.Array) *gpu.Array { return ndimage.Uniform(x, small...) })
		sigma, order := 0.7+2*r.Float64(), each(func(int) int { return r.IntN(4) })
		filter(fmt.Sprintf("ni.gaussian_filter(x, %v, %s)", sigma, tuple(order)), func(x *gpu.Array) *gpu.Array { return ndimage.GaussianDerivative(x, order, sigma) })
		filter(fmt.Sprintf("ni.gaussian_gradient_magnitude(x, %v)", sigma), func(x *gpu.Array) *gpu.Array { return ndimage.GradientMagnitude(x, sigma) })
		filter(fmt.Sprintf("ni.gaussian_laplace(x, %v)", sigma), func(x *gpu.Array) *gpu.Array { return ndimage.GaussianLaplace(x, sigma) })
		filter("ni.laplace(x)", ndimage.Laplace)

		add("ni.grey_erosion(x, "+tuple(long)+")", true, none, func(x, _ *gpu.Array) *gpu.Array { return ndimage.Erode(x, ndimage.Box(long...)) })
		add("ni.grey_dilation(x, "+tuple(long)+")", true, none, func(x, _ *gpu.Array) *gpu.Array { return ndimage.Dilate(x, ndimage.Box(long...)) })
		wide := each(func(axis int) int { return min(shape[axis], []int{80, 40, 9}[rank-1]-r.IntN(4)) })
		for _, footprint := range []*gpu.Array{random(small...).Greater(0.3).With(1, slices.Repeat([]any{0}, rank)...), random(wide...).Greater(0.02)} {
			index, percent := r.IntN(2*footprint.CountNonzero())-footprint.CountNonzero(), 100*r.Float64()
			// SciPy's rank filters of one axis ignore the holes in a footprint, so these have two.
			add(fmt.Sprintf("ni.rank_filter(x[None], %d, footprint=y[None])[0]", index), true, footprint, func(x, y *gpu.Array) *gpu.Array { return ndimage.Rank(x, y, index) })
			add(fmt.Sprintf("ni.percentile_filter(x[None], %v, footprint=y[None])[0]", percent), true, footprint,
				func(x, y *gpu.Array) *gpu.Array { return ndimage.Percentile(x, y, percent) })
			add("ni.grey_opening(x, footprint=y)", true, footprint, ndimage.Open)
			add("ni.grey_closing(x, footprint=y)", true, footprint, ndimage.Close)
			add("ni.white_tophat(x, footprint=y).clip(0)", false, footprint, ndimage.WhiteTopHat)
			add("ni.black_tophat(x, footprint=y).clip(0)", false, footprint, ndimage.BlackTopHat)
			add("ni.grey_dilation(x > 98, footprint=y)", false, footprint, func(x, y *gpu.Array) *gpu.Array { return ndimage.Dilate(x.Greater(98), y) })
			add("ni.grey_erosion(x > 0, footprint=y)", false, footprint, func(x, y *gpu.Array) *gpu.Array { return ndimage.Erode(x.Greater(0), y) })
		}
		add("ni.rank_filter(x, 2, [5, 5, 5][:x.ndim])", true, none, func(x, _ *gpu.Array) *gpu.Array { return ndimage.Rank(x, ndimage.Box(5), 2) })
		side := []int{3, 5, 7, 9, 5, 3, 15, 7, 5}[round]
		add(fmt.Sprintf("ni.median_filter(x, %d)", side), true, none, func(x, _ *gpu.Array) *gpu.Array { return ndimage.Median(x, ndimage.Box(side)) })
		filter("ni.binary_fill_holes(x > 30)", func(x *gpu.Array) *gpu.Array { return ndimage.FillHoles(x.Greater(30)) })
		add("x[ni.find_objects((x >= np.sort(x, None)[-3]) * 1)[0]]", true, cpu.Full(gpu.Float64, slices.Sorted(slices.Values(x.Float64s()))[x.Len()-3], 1),
			func(x, y *gpu.Array) *gpu.Array { return ndimage.Crop(x, x.GreaterEqual(y)) })

		spacing := ndimage.DistanceOptions{Spacing: random(rank).Mul(3).Add(0.2).Float64s()}
		for _, level := range []float64{x.Min().Item(), 5, 80} {
			code := fmt.Sprintf("ni.distance_transform_edt(x > %v, %s)", level, tuple(spacing.Spacing))
			filter(code, func(x *gpu.Array) *gpu.Array { return ndimage.Distance(x.Greater(level), spacing) })
			filter(code, func(x *gpu.Array) *gpu.Array { return distanceToNearest(x.Greater(level), spacing) })
		}

		matrix, to := random(rank, rank+1).Sub(0.5).Mul(0.4), each(func(int) int { return 3 + r.IntN(12) })
		for axis := range rank {
			matrix = matrix.With(0.5+r.Float64(), axis, axis)
		}
		degrees, turn := 720*r.Float64()-360, ndimage.RotateOptions{Axes: r.Perm(max(rank, 2))[:2], Grow: round%2 == 0}
		for how, order := range []int{ndimage.Linear: 1, ndimage.Nearest: 0, ndimage.Cubic: 3} {
			how := ndimage.Interpolation(how)
			add(fmt.Sprintf("ni.affine_transform(x, y[:, :-1], y[:, -1] + 1.5, %s, order=%d)", tuple(to), order), order == 0, matrix, func(x, y *gpu.Array) *gpu.Array {
				return ndimage.Affine(x, how, y, ndimage.AffineOptions{Offset: []float64{1.5}, Shape: to})
			})
			if rank > 1 && order > 0 {
				filter(fmt.Sprintf("ni.rotate(x, %v, %s, '%v' == 'true', order=%d)", degrees, tuple(turn.Axes), turn.Grow, order),
					func(x *gpu.Array) *gpu.Array { return ndimage.Rotate(x, how, degrees, turn) })
			}
		}
	}
	return all
}

// distanceToNearest measures to what NearestZero gives, so that ties may go either way. It is infinite where that is no zero.
func distanceToNearest(mask *gpu.Array, o ndimage.DistanceOptions) *gpu.Array {
	nearest, sum := ndimage.NearestZero(mask, o), mask.Device().Zeros(gpu.Float64)
	for axis, n := range mask.Shape() {
		shape := slices.Repeat([]int{1}, len(o.Spacing))
		shape[axis] = n
		sum = sum.Add(nearest.Index(0, axis).Sub(mask.Device().Arange(gpu.Float64, n).Reshape(shape...)).Mul(o.Spacing[axis]).Pow(2))
	}
	return gpu.Where(ndimage.Resample(mask, ndimage.Nearest, nearest), math.Inf(1), sum.Sqrt())
}

// Large arrays take other paths on a GPU: threads that go through many planes, and blocks that race.
func TestDevicesAgreeOnLargeArrays(t *testing.T) {
	d, shapes := devicetest.CUDA(t), [][]int{{67, 131, 259}, {1501, 1303}}
	if devicetest.Slow(d) {
		shapes = [][]int{{17, 600}, {11, 6, 7}}
	}
	for _, shape := range shapes {
		x := ndimage.Gaussian(gpu.CPU().Normal(gpu.Float32, 1, shape...), 1)
		to := slices.Clone(shape)
		to[0], to[1] = to[0]*3/2, to[1]*7/8
		for name, f := range map[string]func(*gpu.Array) *gpu.Array{
			"Gaussian":    func(x *gpu.Array) *gpu.Array { return ndimage.Gaussian(x.As(gpu.Float64), 8) },
			"Sobel":       func(x *gpu.Array) *gpu.Array { return ndimage.Sobel(x, 0) },
			"Median":      func(x *gpu.Array) *gpu.Array { return ndimage.Median(x.As(gpu.Float64), ndimage.Box(5)) },
			"a cube of 3": func(x *gpu.Array) *gpu.Array { return ndimage.Median(x, ndimage.Box(3)) },
			"a cube of 5": func(x *gpu.Array) *gpu.Array { return ndimage.Median(x, ndimage.Box(5)) },
			"a box":       func(x *gpu.Array) *gpu.Array { return ndimage.Erode(x, ndimage.Box(21)) },
			"a ball":      func(x *gpu.Array) *gpu.Array { return ndimage.Erode(x, ndimage.Ball(6)) },
			"a mask":      func(x *gpu.Array) *gpu.Array { return ndimage.Dilate(x.Greater(0.5), ndimage.Ball(4)) },
			"Faces":       func(x *gpu.Array) *gpu.Array { return labelsAndSizes(x.Greater(0.05), ndimage.Faces) },
			"Corners":     func(x *gpu.Array) *gpu.Array { return labelsAndSizes(x.Greater(0.15), ndimage.Corners) },
			"Distance":    func(x *gpu.Array) *gpu.Array { return ndimage.Distance(x.Less(0.55)) },
			"Linear":      func(x *gpu.Array) *gpu.Array { return ndimage.Resize(x.As(gpu.Float64), ndimage.Linear, to...) },
			"Rotate":      func(x *gpu.Array) *gpu.Array { return ndimage.Rotate(x.As(gpu.Float64), ndimage.Linear, 30) },
			"Rank":        func(x *gpu.Array) *gpu.Array { return ndimage.Rank(x, ndimage.Box(9, 9), 16) },
			"Cubic":       func(x *gpu.Array) *gpu.Array { return ndimage.Resize(x.As(gpu.Float64), ndimage.Cubic, to...) },
		} {
			const rounding = 1e-14 // interpolation adds in another order
			want := f(x)
			devicetest.Close(t, name, f(x.To(d)), want.Shape(), want.Float64s(), rounding)
		}
	}
}

func labelsAndSizes(mask *gpu.Array, touching ndimage.Connectivity) *gpu.Array {
	c := ndimage.Label(mask, touching)
	return gpu.Concat(0, c.Labels.Reshape(-1), mask.Device().FromSlice(c.Sizes))
}

func TestPlainAndVectorLoopsAgree(t *testing.T) {
	for _, dtype := range []gpu.DType{gpu.Uint8, gpu.Float32, gpu.Float64} {
		x := gpu.CPU().Uniform(gpu.Float64, 1, 23, 211).Mul(255).With(math.NaN(), 9, 100).As(dtype)
		plain, vector := simdtest.BothForms(t, &simd.UseAVX2, func() *gpu.Array {
			return gpu.Stack(0, ndimage.Erode(x, ndimage.Box(11)), ndimage.Dilate(x, ndimage.Ball(7)), ndimage.Rank(x, ndimage.Ball(3), 5))
		})
		devicetest.Close(t, dtype.String(), vector, plain.Shape(), plain.Float64s(), 0)
	}
}

func TestMasksWithNothingToFind(t *testing.T) {
	devicetest.Each(t, func(t *testing.T, d *gpu.Device) {
		ones, empty := d.Full(gpu.Uint8, 1, 2, 20), d.Zeros(gpu.Float32, 0, 4)
		devicetest.Close(t, "Distance", ndimage.Distance(ones), []int{2, 20}, slices.Repeat([]float64{math.Inf(1)}, 40), 0)
		devicetest.Close(t, "NearestZero", ndimage.NearestZero(ones), []int{2, 2, 20}, slices.Repeat([]float64{-1}, 80), 0)
		devicetest.Close(t, "Crop", ndimage.Crop(ones, ones.Not(), ndimage.CropOptions{Margin: 1}), []int{0, 0}, []float64{}, 0)
		devicetest.Close(t, "Label", labelsAndSizes(ones.Not(), ndimage.Faces), nil, append(make([]float64, 40), 40), 0)
		devicetest.Close(t, "no weights", ndimage.Correlate(ones, ones.Not()), nil, make([]float64, 40), 0)
		devicetest.Close(t, "no indices", ndimage.NearestZero(empty), []int{2, 0, 4}, []float64{}, 0)
		for _, got := range []*gpu.Array{
			ndimage.Distance(empty), ndimage.FillHoles(empty), ndimage.Laplace(empty), ndimage.GradientMagnitude(empty, 1),
			ndimage.Convolve(empty, ones), ndimage.WhiteTopHat(empty, ndimage.Ball(2)), ndimage.Uniform(empty, 3),
		} {
			devicetest.Close(t, "empty", got, []int{0, 4}, []float64{}, 0)
		}
	})
}

func TestAllAxesAtOnceMatchOneAtATime(t *testing.T) {
	devicetest.Each(t, func(t *testing.T, d *gpu.Device) {
		for seed, shape := range [][]int{{3, 9, 601}, {101, 8, 33}, {2, 37, 40}, {1, 21, 35}, {5, 10, 32}} {
			x, border := d.Normal(gpu.Float32, seed, shape...), ndimage.Border(seed)
			for _, w := range [][3][]float64{{{1, 2, 3}, {4, -5, 6}, {7, 8, 9}}, {nil, {4, -5, 6}, {7, 8, 9}}, {{1, 2}, {3, 4, 5, 6}, nil}} {
				want := ndimage.Separable(ndimage.Separable(ndimage.Separable(x, border, nil, nil, w[2]), border, nil, w[1], nil), border, w[0], nil, nil)
				devicetest.Close(t, fmt.Sprint(shape, w), ndimage.Separable(x, border, w[:]...), shape, want.Float64s(), 0)
			}
			for _, size := range [][]int{{3, 3, 3}, {2, 4, 9}, {1, 3, 3}} {
				want := ndimage.Dilate(ndimage.Dilate(ndimage.Dilate(x, ndimage.Box(size[0], 1, 1)), ndimage.Box(size[1], 1)), ndimage.Box(1, size[2]))
				devicetest.Close(t, fmt.Sprint(shape, size), ndimage.Dilate(x, ndimage.Box(size...)), shape, want.Float64s(), 0)
			}
		}
	})
}
