package ndimage_test

import (
	"math"
	"slices"
	"testing"

	"github.com/gopherscope/gopherscope/gpu"
	"github.com/gopherscope/gopherscope/stdlib/ndimage"
	"github.com/gopherscope/gopherscope/tools/devicetest"
)

func TestOtsuSeparatesClusters(t *testing.T) {
	devicetest.Each(t, func(t *testing.T, d *gpu.Device) {
		// Three equal clusters at -500, 0 and 500 split midway.
		levels := d.Arange(gpu.Int32, 30_000).Mod(3).Sub(1).Mul(500).Add(d.Normal(gpu.Float32, 1, 30_000).Mul(90))
		for _, a := range []*gpu.Array{levels, levels.As(gpu.Int16)} {
			const bin = 7
			if got := ndimage.MultiOtsu(a, 3); math.Abs(got[0]+250) > bin || math.Abs(got[1]-250) > bin {
				t.Errorf("%v: thresholds %v", a.DType(), got)
			}
		}
		mask := d.FromSlice([]uint8{0, 0, 1})
		if got := ndimage.MultiOtsu(mask, 3); !slices.Equal(got, []float64{0.5, 1}) || ndimage.Otsu(mask.Mul(0)) != 0 {
			t.Errorf("a mask: %v", got)
		}
	})
}

func TestSpecialValues(t *testing.T) {
	nan, inf := math.NaN(), math.Inf(1)
	devicetest.Each(t, func(t *testing.T, d *gpu.Device) {
		a, three := d.FromSlice([]float64{-inf, inf, 2, inf, 5, 6, nan}), ndimage.Box(3)
		devicetest.Close(t, "Median", ndimage.Median(a, three), nil, []float64{-inf, 2, inf, 5, 6, nan, nan}, 0)
		devicetest.Close(t, "Erode", ndimage.Erode(a, three), nil, []float64{-inf, -inf, 2, 2, 5, nan, nan}, 0)
		devicetest.Close(t, "the same size", ndimage.Resize(a, ndimage.Linear, 7), nil, a.Float64s(), 0)
		devicetest.Close(t, "nowhere", ndimage.Resample(a, ndimage.Linear, d.FromSlice([]float64{nan, inf, 4.5}, 1, 3)), nil, []float64{0, 0, 5.5}, 0)
		devicetest.Close(t, "a long footprint", ndimage.Median(d.FromSlice([]int{1, 9}), ndimage.Box(31)), nil, []float64{9, 1}, 0)

		none := d.Zeros(gpu.Uint8, 0, 4)
		for _, got := range []*gpu.Array{ndimage.Gaussian(none, 1), ndimage.Median(none, three), ndimage.Label(none, ndimage.Faces).Labels} {
			devicetest.Close(t, "empty", got, []int{0, 4}, []float64{}, 0)
		}
		if ndimage.Dice(none, none) != 1 || ndimage.IoU(none, none) != 1 {
			t.Error("two empty masks do not agree")
		}
	})
}

func TestALargeSpiralIsOneComponent(t *testing.T) {
	devicetest.Each(t, func(t *testing.T, d *gpu.Device) {
		n := 2001
		if devicetest.Slow(d) {
			n = 101
		}
		// Every second column, joined at the top and the bottom in turn: many blocks race to merge one path.
		rows, columns := d.Arange(gpu.Int32, n).Reshape(n, 1), d.Arange(gpu.Int32, n)
		path := columns.Mod(2).Not().Or(rows.Equal(columns.Mod(4).Equal(1).Mul(n - 1)))
		if c := ndimage.Label(path, ndimage.Faces); !slices.Equal(c.Sizes[1:], []int{n*(n+1)/2 + n/2}) {
			t.Errorf("%v", c)
		}
	})
}

func TestMistakesSayWhatWasGiven(t *testing.T) {
	a := gpu.Zeros(gpu.Float32, 2, 3)
	for want, call := range map[string]func(){
		"have complex64":            func() { ndimage.Gaussian(a.As(gpu.Complex64), 1) },
		"shape [2 3], have 3":       func() { ndimage.Gaussian(a, 1, 1, 1) },
		"have -1":                   func() { ndimage.Gaussian(a, -1) },
		"no axis 2":                 func() { ndimage.Sobel(a, 2) },
		"have [3 3 3]":              func() { ndimage.Median(a, ndimage.Box(3, 3, 3)) },
		"footprint of Erode is":     func() { ndimage.Erode(a, a) },
		"have [1e+09]":              func() { ndimage.Ball(1e9) },
		"shape [2 3] to [4]":        func() { ndimage.Resize(a, ndimage.Linear, 4) },
		"(2, ...); have [3 2]":      func() { ndimage.Resample(a, ndimage.Linear, a.Transpose()) },
		"have shape [1 1 2 3]":      func() { ndimage.Label(a.Reshape(1, 1, 2, 3), ndimage.Faces) },
		"9 voxels has no rank 9":    func() { ndimage.Rank(a, ndimage.Box(3), 9) },
		"0 to 100, have 101":        func() { ndimage.Percentile(a, ndimage.Box(3), 101) },
		"2 axes, have [1 2 3]":      func() { ndimage.Convolve(a, a.Reshape(1, 2, 3)) },
		"have [3 0]":                func() { ndimage.Uniform(a, 3, 0) },
		"differentiates, have 0":    func() { ndimage.GaussianDerivative(a, []int{1}, 0) },
		"columns, have shape [3 2]": func() { ndimage.Affine(a, ndimage.Linear, a.Transpose()) },
		"and a 1, have [0 0 0]":     func() { ndimage.Affine(a, ndimage.Linear, gpu.Zeros(gpu.Float32, 3, 3)) },
		"numbers, have -Inf":        func() { ndimage.Affine(a, ndimage.Linear, a.Log()) },
		"have [1 -1] and 5":         func() { ndimage.Rotate(a, ndimage.Linear, 5, ndimage.RotateOptions{Axes: []int{1, -1}}) },
		"have [1 0]":                func() { ndimage.Distance(a, ndimage.DistanceOptions{Spacing: []float64{1, 0}}) },
		"have [3 2] and 0":          func() { ndimage.Crop(a, a.Transpose()) },
		"finite values":             func() { ndimage.Otsu(a.Log()) },
		"have [2 3] and [3 2]":      func() { ndimage.Dice(a, a.Transpose()) },
		"1 to 32 levels, have 100":  func() { ndimage.Pyramid(a, 100) },
	} {
		devicetest.Panics(t, call, want)
	}
}

func TestTurnsKeepTheEdge(t *testing.T) {
	devicetest.Each(t, func(t *testing.T, d *gpu.Device) {
		const n, centre = 64, 31.5
		picture := d.Uniform(gpu.Float32, 1, n, n).Add(1)
		for _, dtype := range []gpu.DType{gpu.Float32, gpu.Float64} {
			y, want := d.Arange(dtype, n).Sub(centre).Reshape(n, 1), picture
			for quarters := 1.0; quarters <= 4; quarters++ {
				sin, cos := math.Sincos(d.Full(dtype, quarters*math.Pi/2).Item())
				x := y.Reshape(1, n)
				at := gpu.Stack(0, y.Mul(cos).Sub(x.Mul(sin)), y.Mul(sin).Add(x.Mul(cos))).Add(centre)
				want = want.Transpose().Flip(1)
				for how := ndimage.Linear; how <= ndimage.Cubic; how++ {
					devicetest.Close(t, "turned", ndimage.Resample(picture, how, at), nil, want.Float64s(), 1e-4) // the angle's rounding
				}
			}
		}
		outside := d.FromSlice([]float64{-0.001, 1.001}, 1, 2)
		devicetest.Close(t, "truly outside", ndimage.Resample(d.Full(gpu.Float32, 1, 2), ndimage.Linear, outside), nil, []float64{0, 0}, 0)
	})
}

func TestOneSizeStandsForAllAxes(t *testing.T) {
	devicetest.Each(t, func(t *testing.T, d *gpu.Device) {
		for rank := 1; rank <= 3; rank++ {
			for _, r := range []float64{0, 1, 1.5, 2, 3} {
				shape := slices.Repeat([]int{7}, rank)
				want := make([]float64, int(math.Pow(7, float64(rank))))
				for i := range want {
					squared := 0
					for axis, rest := 0, i; axis < rank; axis, rest = axis+1, rest/7 {
						squared += (rest%7 - 3) * (rest%7 - 3)
					}
					if float64(squared) <= r*r {
						want[i] = 1
					}
				}
				point := d.Arange(gpu.Int32, len(want)).Equal(len(want) / 2).Reshape(shape...)
				devicetest.Close(t, "a ball", ndimage.Dilate(point, ndimage.Ball(r).To(d)), shape, want, 0)
				if got := ndimage.Dilate(point, ndimage.Box(3)).Sum().Item(); got != math.Pow(3, float64(rank)) {
					t.Errorf("Box(3) has %v voxels in %d axes", got, rank)
				}
			}
		}
		devicetest.Panics(t, func() { ndimage.Erode(d.Zeros(gpu.Uint8, 2, 2, 2), ndimage.Ball(60)) }, "[121 121 121]")
	})
}

func TestOverlapOfMasksAndOfLabels(t *testing.T) {
	devicetest.Each(t, func(t *testing.T, d *gpu.Device) {
		of := func(values ...float32) *gpu.Array { return d.FromSlice(values) }
		for _, c := range []struct {
			a, b      *gpu.Array
			dice, iou float64
		}{
			{of(0, 1, 1, 2), of(0, 2, 2, 1), 0, 0},
			{of(0, 1, 1, 2).As(gpu.Uint8), of(0, 1, 1, 2), 1, 1},
			{of(0, 1, 1, 2, 2), of(3, 1, 2, 2, 0), 0.5, 1. / 3},
			{of(0, 255, 255, 0), of(0, 1, 1, 1), 0.8, 2. / 3},
			{of(0, -1, -1, 0), of(0, 0.5, 0.5, 0), 1, 1},
			{of(0, 1, 2), of(0, 0, 0), 0, 0},
		} {
			if dice, iou := ndimage.Dice(c.a, c.b), ndimage.IoU(c.a, c.b); dice != c.dice || iou != c.iou {
				t.Errorf("%v and %v: Dice %v and IoU %v", c.a.Ints(), c.b.Ints(), dice, iou)
			}
		}
		devicetest.Panics(t, func() { ndimage.Dice(of(0, 1, 2), of(0, 1, 1)) }, "several labels", "Equal(label)")
		devicetest.Panics(t, func() { ndimage.IoU(of(0.1, 0.9), of(0, 1)) }, "fractions")
		devicetest.Panics(t, func() { ndimage.Dice(of(1, float32(math.NaN())), of(1, 1)) }, "NaN")
	})
}
