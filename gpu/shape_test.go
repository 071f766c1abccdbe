package gpu_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"gonum.org/v1/gonum/stat"

	"github.com/gopherscope/gopherscope/gpu"
	"github.com/gopherscope/gopherscope/tools/devicetest"
)

func TestTakingLongRows(t *testing.T) {
	devicetest.Each(t, func(t *testing.T, d *gpu.Device) {
		var want []float64
		for _, row := range []int{4, 0, 0, 3, 9, 5, 5, 8} {
			for i := range 70 {
				want = append(want, float64(70*row+i))
			}
		}
		stacks := d.Arange(gpu.Int16, 700).Reshape(2, 5, 7, 10).Compute()
		devicetest.Close(t, "rows", stacks.Take(1, d.FromSlice([]int8{-1, 0, -5, 3}, 2, 2)), []int{2, 2, 2, 7, 10}, want, 0)
	})
}

func TestRearrangingRandomShapes(t *testing.T) {
	devicetest.Each(t, func(t *testing.T, d *gpu.Device) {
		random := rand.New(rand.NewPCG(3, 3))
		for trial := range 72 {
			shape := make([]int, 1+random.IntN(3))
			for i := range shape {
				shape[i] = []int{1, 2, 5, 9, 33}[random.IntN(5)]
			}
			values := wholeNumbers(trial, product(shape))
			a := d.FromSlice(values, shape...).As(allTypes[trial%len(allTypes)])
			axis := random.IntN(len(shape))
			n := shape[axis]
			// check is given where each element of got comes from.
			check := func(name string, got *gpu.Array, want []int, source func(index []int)) {
				t.Helper()
				elements := make([]float64, product(want))
				eachIndex(want, func(flat int, index []int) {
					source(index)
					elements[flat] = values[offsetOf(shape, index)]
				})
				devicetest.Close(t, fmt.Sprint(name, shape, axis, a.DType()), got, want, elements, 0)
			}
			along := func(length int) []int { return slices.Replace(slices.Clone(shape), axis, axis+1, length) }

			order := random.Perm(len(shape))
			check("Transpose", a.Transpose(order...), mapped(order, func(_, from int) int { return shape[from] }), func(index []int) {
				for i, v := range slices.Clone(index) {
					index[order[i]] = v
				}
			})
			start := random.IntN(n + 1)
			check("SliceStep", a.SliceStep(axis, start, n, 2), along((n-start+1)/2), func(i []int) { i[axis] = start + 2*i[axis] })
			check("Slice", a.Slice(axis-len(shape), 0, -1), along(n-1), func([]int) {})
			check("Flip", a.Flip(axis), shape, func(i []int) { i[axis] = n - 1 - i[axis] })
			check("Index", a.Index(axis, -1).Reshape(along(1)...), along(1), func(i []int) { i[axis] = n - 1 })
			picks := []int{n / 2, -1, 0}
			check("Take", a.Take(axis, d.FromSlice(picks)), along(3), func(i []int) { i[axis] = (picks[i[axis]] + n) % n })
			check("Concat", gpu.Concat(axis, a, a.Slice(axis, 0, start), a.Slice(axis, start, n)), along(2*n), func(i []int) { i[axis] %= n })
			check("Stack", gpu.Stack(axis, a.Flip(axis), a).Index(axis, 1), shape, func([]int) {})
		}
	})
}

func TestFromSliceShapesAndTypes(t *testing.T) {
	devicetest.Each(t, func(t *testing.T, d *gpu.Device) {
		devicetest.Close(t, "nested", d.FromSlice([][]int{{1, 2, 3}, {4, 5, 6}}), []int{2, 3}, []float64{1, 2, 3, 4, 5, 6}, 0)
		devicetest.Close(t, "arrays", d.FromSlice([][2]float32{{1, 2}, {3, 4}}), []int{2, 2}, []float64{1, 2, 3, 4}, 0)
		devicetest.Close(t, "bool", d.FromSlice([]bool{true, false}), []int{2}, []float64{1, 0}, 0)
		devicetest.Close(t, "none", d.FromSlice([][]float64{}), []int{0, 0}, []float64{}, 0)
		devicetest.Close(t, "Full", d.Full(gpu.Int16, -2.7, 2), []int{2}, []float64{-2, -2}, 0)
		devicetest.Close(t, "Arange", d.Arange(gpu.Float32, 3), []int{3}, []float64{0, 1, 2}, 0)
		data := []float32{1, 2, 3, 4}
		a := d.FromSlice(data, 2, 2)
		data[3], a.Float32s()[3] = 9, 9
		if got := a.At(1, -1); got != 4 {
			t.Errorf("the array follows a slice that it was copied from or to: %v", got)
		}
	})
}

func TestRandomNumbers(t *testing.T) {
	const n = 100_000
	limit := 5 / math.Sqrt(n) // five standard errors of a mean or a correlation
	devicetest.Each(t, func(t *testing.T, d *gpu.Device) {
		for _, dtype := range []gpu.DType{gpu.Float32, gpu.Float64} {
			uniform, normal := d.Uniform(dtype, 1, n), d.Normal(dtype, 1, n)
			devicetest.Close(t, "uniform on the CPU", uniform, nil, gpu.CPU().Uniform(dtype, 1, n).Float64s(), 0)
			devicetest.Close(t, "normal on the CPU", normal, nil, gpu.CPU().Normal(dtype, 1, n).Float64s(), tolerance(dtype))
			for name, levels := range map[string][]float64{
				"uniform": uniform.Float64s(),
				"normal":  mapped(normal.Float64s(), func(_ int, v float64) float64 { return math.Erfc(-v/math.Sqrt2) / 2 }),
			} {
				if r := stat.Correlation(levels[1:], levels[:n-1], nil); math.Abs(r) > limit {
					t.Errorf("%s %v: neighbours correlate at %g", name, dtype, r)
				}
				slices.Sort(levels)
				for i, level := range levels {
					if math.Abs(level-float64(i)/n) > limit/2 || level >= 1 { // Kolmogorov's bound at p = 1e-5
						t.Fatalf("%s %v: quantile %g is %g", name, dtype, float64(i)/n, level)
					}
				}
			}
			if r := stat.Correlation(uniform.Float64s(), d.Uniform(dtype, 2, n).Float64s(), nil); math.Abs(r) > limit {
				t.Errorf("seeds 1 and 2 correlate at %g", r)
			}
		}
	})
}

func TestEveryTypeIsMovedWhole(t *testing.T) {
	const rows, columns = 33, 65
	values := wholeNumbers(1, rows*columns)
	transposed := mapped(values, func(i int, _ float64) float64 { return values[i%rows*columns+i/rows] })
	floored := mapped(values, func(_ int, v float64) float64 { return max(v, 50) })
	devicetest.Each(t, func(t *testing.T, d *gpu.Device) {
		plain := d.FromSlice(values, rows, columns)
		for _, dtype := range allTypes {
			a := plain.As(dtype)
			devicetest.Close(t, fmt.Sprint("Transpose ", dtype), a.Transpose(), []int{columns, rows}, transposed, 0)
			devicetest.Close(t, fmt.Sprint("Where ", dtype), gpu.Where(plain.Greater(50), a, 50), a.Shape(), floored, 0)
		}
	})
}
