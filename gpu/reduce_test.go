package gpu_test

import (
	"fmt"
	"math"
	"slices"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"

	"github.com/gopherscope/gopherscope/gpu"
	"github.com/gopherscope/gopherscope/tools/devicetest"
)

var reductionCases = []struct{ shape, axes []int }{
	{[]int{1}, nil}, {[]int{7}, nil}, {[]int{513}, nil}, {[]int{1<<16 + 1}, nil}, {[]int{3, 8193}, []int{1}},
	{[]int{597, 43}, []int{0}}, {[]int{597, 43}, []int{-1}}, {[]int{70, 1031}, []int{0}}, {[]int{30011, 3}, []int{0}},
	{[]int{5, 7, 11}, []int{0, 2}}, {[]int{5, 7, 11}, []int{2, 1}}, {[]int{2, 3, 5, 7}, []int{1, 3}}, {[]int{5, 1, 3}, []int{1}},
}

// group returns the elements that go into each result, and the results' shape.
func group(values []float64, shape, axes []int) (lines [][]float64, kept []int) {
	goes := func(axis int) bool {
		return axes == nil || slices.Contains(axes, axis) || slices.Contains(axes, axis-len(shape))
	}
	kept, ones := []int{}, slices.Clone(shape)
	for axis, n := range shape {
		if goes(axis) {
			ones[axis] = 1
		} else {
			kept = append(kept, n)
		}
	}
	lines = make([][]float64, product(kept))
	eachIndex(shape, func(flat int, index []int) {
		at := offsetOf(ones, index)
		lines[at] = append(lines[at], values[flat])
	})
	return lines, kept
}

func TestReductionsMatchGonum(t *testing.T) {
	reductions := map[string]struct {
		op      func(*gpu.Array, ...int) *gpu.Array
		want    func([]float64) float64
		ordered bool
	}{
		"Sum":      {(*gpu.Array).Sum, floats.Sum, false},
		"Mean":     {(*gpu.Array).Mean, func(x []float64) float64 { return stat.Mean(x, nil) }, false},
		"Variance": {(*gpu.Array).Variance, func(x []float64) float64 { return stat.Moment(2, x, nil) }, false},
		"Std":      {(*gpu.Array).Std, func(x []float64) float64 { return math.Sqrt(stat.Moment(2, x, nil)) }, false},
		"Norm":     {(*gpu.Array).Norm, func(x []float64) float64 { return math.Sqrt(floats.Dot(x, x)) }, false},
		"Dot": {func(a *gpu.Array, axes ...int) *gpu.Array { return a.Dot(a.Add(1), axes...) },
			func(x []float64) float64 { return floats.Dot(x, x) + floats.Sum(x) }, false},
		"Min":    {(*gpu.Array).Min, floats.Min, true},
		"Max":    {(*gpu.Array).Max, floats.Max, true},
		"ArgMin": {(*gpu.Array).ArgMin, func(x []float64) float64 { return float64(floats.MinIdx(x)) }, true},
		"ArgMax": {(*gpu.Array).ArgMax, func(x []float64) float64 { return float64(floats.MaxIdx(x)) }, true},
	}
	const longSum = 100 // roundings that the plain float64 loop itself gathers, beyond the usual tolerance
	devicetest.Each(t, func(t *testing.T, d *gpu.Device) {
		for i, c := range reductionCases {
			values := wholeNumbers(i, product(c.shape))
			lines, shape := group(values, c.shape, c.axes)
			for _, dtype := range allTypes {
				a := d.FromSlice(values, c.shape...).As(dtype)
				for name, r := range reductions {
					if r.ordered && dtype >= gpu.Complex64 {
						continue
					}
					got, want := r.op(a, c.axes...), mapped(lines, func(_ int, line []float64) float64 { return r.want(line) })
					limit := max(tolerance(got.DType()), longSum*tolerance(gpu.Float64))
					devicetest.Close(t, fmt.Sprint(name, c, dtype), got, shape, want, limit)
				}
			}
		}
	})
}

func TestReductionsOfSpecialValues(t *testing.T) {
	devicetest.Each(t, func(t *testing.T, d *gpu.Device) {
		none := d.Zeros(gpu.Float32, 0, 2)
		devicetest.Close(t, "empty Sum", none.Sum(0), []int{2}, []float64{0, 0}, 0)
		devicetest.Close(t, "empty Mean", none.Mean(), []int{}, []float64{nan}, 0)
		devicetest.Close(t, "no lines", none.Max(1), []int{0}, []float64{}, 0)
		devicetest.Panics(t, func() { none.Min() }, "Min of no elements", "[0 2]")

		values := wholeNumbers(1, 200_000)
		values[70_001], values[150_000] = nan, nan
		a := d.FromSlice(values)
		devicetest.Close(t, "NaN", gpu.Stack(0, a.Min(), a.Max(), a.ArgMin(), a.ArgMax()), nil, []float64{nan, nan, 70_001, 70_001}, 0)

		// A float32 running sum would stall, and a one-pass variance would cancel.
		offset := d.FromSlice([]float32{1e7, 1e7 + 2}).Reshape(2, 1).Add(d.Zeros(gpu.Float32, 50_000))
		devicetest.Close(t, "offset", gpu.Stack(0, offset.Mean(), offset.Variance()), nil, []float64{1e7 + 1, 1}, 0)

		z := d.FromSlice([]complex64{1 + 2i, 3 - 4i})
		devicetest.Close(t, "complex", gpu.Stack(0, z.Sum(), z.Variance(), z.Dot(z)), nil, []complex128{4 - 2i, 10, -10 - 20i}, 0)
	})
}

func TestARerunGivesTheSameBits(t *testing.T) {
	devicetest.Each(t, func(t *testing.T, d *gpu.Device) {
		a := d.Normal(gpu.Float64, 1, 301, 997).Mul(10).Exp()
		run := func() []float64 {
			return gpu.Concat(0, a.Sum(0), a.Variance(1), a.Sum().Reshape(1), a.Reshape(-1).CumSum(0)).Float64s()
		}
		for first, i := run(), 0; i < 3; i++ {
			if !slices.Equal(run(), first) {
				t.Fatal("a rerun differs")
			}
		}
	})
}

func TestCumSum(t *testing.T) {
	devicetest.Each(t, func(t *testing.T, d *gpu.Device) {
		for i, c := range reductionCases {
			values := wholeNumbers(i, product(c.shape))
			for axis := range c.shape {
				want, step := slices.Clone(values), product(c.shape[axis+1:])
				eachIndex(c.shape, func(flat int, index []int) {
					if index[axis] > 0 {
						want[flat] += want[flat-step]
					}
				})
				for _, dtype := range []gpu.DType{gpu.Uint8, gpu.Float32, gpu.Float64, gpu.Complex64, gpu.Complex128} {
					got := d.FromSlice(values, c.shape...).As(dtype).CumSum(axis)
					devicetest.Close(t, fmt.Sprint(c.shape, axis, dtype), got, c.shape, want, 0)
				}
			}
		}
	})
}

func TestHistogram(t *testing.T) {
	devicetest.Each(t, func(t *testing.T, d *gpu.Device) {
		for i, dtype := range realTypes {
			for j, bins := range []int{1, 16, 8192} {
				values, want := wholeNumbers(i, awkwardSizes[(i+j)%len(awkwardSizes)]), make([]float64, bins)
				for _, v := range values {
					if v >= 10 && v <= 74 {
						want[min(int(v-10)*bins/64, bins-1)]++
					}
				}
				devicetest.Close(t, fmt.Sprint(dtype, bins), d.FromSlice(values).As(dtype).Histogram(bins, 10, 74), []int{bins}, want, 0)
			}
		}
		devicetest.Close(t, "NaN", d.FromSlice([]float64{nan, inf, 0.5}).Histogram(1, 0, 1), nil, []float64{1}, 0)
	})
}

func TestPercentilesMatchSorting(t *testing.T) {
	percents := []float64{0, 0.1, 25, 50, 99.9, 100}
	devicetest.Each(t, func(t *testing.T, d *gpu.Device) {
		for _, dtype := range realTypes {
			for _, n := range []int{1, 2, 1009} {
				a := d.Normal(gpu.Float64, n, n).Mul(math.Exp2(float64(6 * dtype.Size()))).As(dtype)
				sorted := slices.Sorted(slices.Values(a.Float64s()))
				want := mapped(percents, func(_ int, p float64) float64 {
					at := p / 100 * float64(n-1)
					return sorted[int(at)] + (at-math.Floor(at))*(sorted[int(math.Ceil(at))]-sorted[int(at)])
				})
				devicetest.Close(t, fmt.Sprint(dtype, n), d.FromSlice(a.Percentiles(percents...)), nil, want, tolerance(gpu.Float64))
			}
		}
		if got := d.FromSlice([]float32{1, float32(nan)}).Percentiles(10)[0]; !math.IsNaN(got) {
			t.Errorf("a percentile with NaN is %v", got)
		}
	})
}
