package gpu_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"runtime"
	"slices"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"

	"github.com/gopherscope/gopherscope/gpu"
	"github.com/gopherscope/gopherscope/tools/devicetest"
)

// Random indices are compared with NumPy in package tests.

func TestEveryVersionOfAWrittenArrayKeepsItsValues(t *testing.T) {
	devicetest.Each(t, func(t *testing.T, d *gpu.Device) {
		random := rand.New(rand.NewPCG(5, 5))
		for _, dtype := range allTypes {
			const rows, columns = 11, 3
			values := [][]float64{wholeNumbers(1, rows*columns)}
			arrays := []*gpu.Array{d.FromSlice(values[0], rows, columns).As(dtype)}
			for range 60 {
				from := len(arrays) - 1
				if random.IntN(6) == 0 {
					from = random.IntN(len(arrays))
				}
				a, want := arrays[from], slices.Clone(values[from])
				i, j, x := random.IntN(rows), random.IntN(columns), float64(random.IntN(100))
				switch random.IntN(8) {
				case 0:
					a = a.With(x, i)
					copy(want[i*columns:], []float64{x, x, x})
				case 1:
					a, want[i*columns+j] = a.With([]float64{1, 2, x}, []int{i, i, i}, j), x
				case 3:
					a = a.With(a.Get(gpu.Span{Start: -1, Step: -2}, j).Flip(0), gpu.Span{Step: 2}, 0)
					for k := 0; k < rows; k += 2 {
						want[k*columns] = want[k*columns+j]
					}
				case 2:
					a, want[i*columns+j] = a.With(a.Get(0, -1), i, j), want[columns-1]
				default:
					a, want[i*columns+j] = a.With(x, i, j), x
				}
				arrays, values = append(arrays, a), append(values, want)
				k := random.IntN(len(arrays))
				devicetest.Close(t, "an element", arrays[k].Get(i, j), []int{}, values[k][i*columns+j:][:1], 0)
				if k = random.IntN(len(arrays)); j == 0 {
					devicetest.Close(t, "the last rows", arrays[k].Get(gpu.Span{Start: i}), nil, values[k][i*columns:], 0)
				}
			}
			for _, k := range random.Perm(len(arrays)) {
				if k%3 > 0 {
					devicetest.Close(t, fmt.Sprint(dtype, " version ", k), arrays[k], []int{rows, columns}, values[k], 0)
				}
				arrays[k].Free()
			}
		}
	})
}

func TestSmallWritesDoNotEachCopyTheArray(t *testing.T) {
	const n, writes = 1 << 10, 3000
	a := gpu.CPU().Zeros(gpu.Float32, n, n).Compute()
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	for i := 1; i < writes; i++ {
		a = a.With(a.Get((i-1)/n, (i-1)%n).Item()+a.At(n-1, 0)+1, i/n, i%n)
	}
	for i := range 100 {
		three := []any{10, gpu.Span{Start: i, Stop: i + 3}}
		a = a.With(a.Get(three...).Add(1), three...)
	}
	for row := 20; row < 120; row++ {
		a = a.With(a.Get(row).Add(1), row)
	}
	sum := a.Sum().Item()
	runtime.ReadMemStats(&after)
	if copies := int(after.TotalAlloc-before.TotalAlloc) / a.Bytes(); copies > 5 || sum != writes*(writes-1)/2+300+100*n {
		t.Errorf("the sum is %v, and the writes took the memory of %d copies", sum, copies)
	}
}

func TestMasksSelectWhateverLiesOutside(t *testing.T) {
	devicetest.Each(t, func(t *testing.T, d *gpu.Device) {
		for _, n := range append(awkwardSizes[2:], 1<<17+3) {
			values, inside := wholeNumbers(n, n), make([]uint8, n)
			var want, places []float64
			for i, x := range values {
				if x < 40 || i == n-1 {
					inside[i], want, places = uint8(1+i%255), append(want, x), append(places, float64(i))
				} else {
					values[i] = []float64{nan, inf, -inf}[i%3]
				}
			}
			mask := d.FromSlice(inside)
			devicetest.Close(t, "FlatNonzero", mask.FlatNonzero(), []int{len(want)}, places, 0)
			for _, dtype := range []gpu.DType{gpu.Uint8, gpu.Int16, gpu.Uint64, gpu.Float32, gpu.Float64} {
				a := d.FromSlice(values).As(dtype)
				devicetest.Close(t, "Get", a.Get(mask), []int{len(want)}, want, 0)
				mean, variance := stat.PopMeanVariance(want, nil)
				for _, s := range []gpu.Selection{a.Among(mask), a.Among(mask.FlatNonzero())} {
					got := gpu.Stack(0, s.Sum(), s.Mean(), s.Variance(), s.Std(), s.Min(), s.Max())
					devicetest.Close(t, fmt.Sprint(dtype, n), got, nil,
						[]float64{floats.Sum(want), mean, variance, math.Sqrt(variance), floats.Min(want), floats.Max(want)}, max(tolerance(dtype), 1e-12))
				}
			}
		}
		a := d.Arange(gpu.Float32, 3)
		none := a.Among(a.Less(0))
		devicetest.Close(t, "nothing", gpu.Stack(0, none.Sum(), none.Mean()), nil, []float64{0, nan}, 0)
		devicetest.Panics(t, func() { none.Max() }, "no elements")
		devicetest.Close(t, "no elements", d.Zeros(gpu.Uint8, 0, 2).Nonzero(), []int{2, 0}, []float64{}, 0)
	})
}

func TestBitsAndSpecialFunctionsAgreeWithGo(t *testing.T) {
	devicetest.Each(t, func(t *testing.T, d *gpu.Device) {
		x, y := wholeNumbers(1, 70), wholeNumbers(2, 70)
		for _, dtype := range realTypes[:8] {
			a, b := d.FromSlice(x).As(dtype), d.FromSlice(y).As(dtype)
			for name, c := range map[string]struct {
				got  *gpu.Array
				want func(p, q int) int
			}{
				"&": {a.BitwiseAnd(b), func(p, q int) int { return p & q }}, "|": {a.BitwiseOr(9), func(p, _ int) int { return p | 9 }},
				"^": {gpu.Scalar(9).BitwiseXor(b), func(_, q int) int { return 9 ^ q }}, "&^": {a.BitwiseAndNot(b), func(p, q int) int { return p &^ q }},
				"<<": {a.LeftShift(b.BitwiseAnd(15)), func(p, q int) int { return p << (q & 15) }}, ">>": {a.RightShift(b), func(p, q int) int { return p >> q }},
			} {
				devicetest.Close(t, fmt.Sprint(dtype, name), c.got, nil, mapped(x, func(i int, p float64) float64 { return float64(c.want(int(p), int(y[i]))) }), 0)
			}
			if got := a.BitwiseAnd(b).DType(); got != dtype {
				t.Errorf("& of %v gives %v", dtype, got)
			}
		}
		x = []float64{-2.5, -0.75, 0, 0.125, 0.5, 1.5, 3, nan}
		for _, dtype := range realTypes[8:] {
			a := d.FromSlice(x).As(dtype)
			for i, c := range []struct {
				got  *gpu.Array
				want func(float64) float64
			}{
				{a.Sinh(), math.Sinh}, {a.Cosh(), math.Cosh}, {a.Asinh(), math.Asinh}, {a.Acosh(), math.Acosh}, {a.Atanh(), math.Atanh},
				{a.Exp2(), math.Exp2}, {a.Expm1(), math.Expm1}, {a.Log2(), math.Log2}, {a.Log1p(), math.Log1p}, {a.Cbrt(), math.Cbrt},
				{a.Erf(), math.Erf}, {a.Erfc(), math.Erfc}, {a.Erfinv(), math.Erfinv}, {a.Gamma(), math.Gamma}, {a.Trunc(), math.Trunc},
				{a.RoundAway(), math.Round}, {a.Hypot(2), func(x float64) float64 { return math.Hypot(x, 2) }},
				{a.Log2().IsInf(-1), func(x float64) float64 { return mask(x == 0) }},
			} {
				devicetest.Close(t, fmt.Sprint(dtype, " function ", i), c.got, nil, mapped(x, func(_ int, x float64) float64 { return c.want(x) }), tolerance(dtype))
			}
		}
	})
}

func TestMistakesInAnIndexNameTheCause(t *testing.T) {
	a, labels := gpu.Zeros(gpu.Int16, 3, 4), gpu.Zeros(gpu.Uint8, 5)
	for phrase, f := range map[string]func(){
		"index 3 is out of range for axis 0":  func() { a.Get(3, 0) },
		"index -5 is out of range for axis 1": func() { a.With(0, gpu.Span{}, []int{0, -5}) },
		"the index has 3 axes":                func() { a.Get(0, 0, 0) },
		"only one ...":                        func() { a.Get(gpu.Ellipsis, gpu.Ellipsis) },
		"cannot be 0":                         func() { a.Get(gpu.Span{Step: 0}) },
		"the float64 1.5":                     func() { a.Get(gpu.Span{Start: 1.5}) },
		"for indices use As(gpu.Int32)":       func() { a.Get(labels) },
		"a single uint8":                      func() { a.Get(labels.Get(0)) },
		"a.Equal(b)":                          func() { a.Get(true) },
		"a mask or integers, have float32":    func() { a.Get(gpu.Zeros(gpu.Float32, 2)) },
		"do not broadcast":                    func() { a.Get([]int{0, 1}, []int{0, 1, 2}) },
		"shape [5] into a part of shape [4]":  func() { a.With(labels, 0) },
		"int16 cannot hold 40000":             func() { a.With(40000, 0, 0) },
		"int16 cannot hold NaN":               func() { a.With(nan, a.Less(0)) },
		"write !a for a mask":                 func() { labels.Invert() },
		"math.Pow":                            func() { a.Div(2).BitwiseXor(2) },
		"after Free":                          func() { b := a.With(1, 0, 0); b.Free(); b.At(0, 0) },
	} {
		devicetest.Panics(t, f, phrase)
	}
}

func BenchmarkMaskedMean(b *testing.B) {
	a := gpu.Normal(gpu.Float32, 1, 256, 256, 256).Compute()
	b.Run("Among", func(b *testing.B) {
		for b.Loop() {
			a.Among(a.Greater(0)).Mean().Item()
		}
	})
	b.Run("Get", func(b *testing.B) {
		for b.Loop() {
			a.Get(a.Greater(0)).Mean().Item()
		}
	})
}

func BenchmarkWriteOneElement(b *testing.B) {
	a := gpu.Zeros(gpu.Float32, 256, 256, 256)
	for i := 0; b.Loop(); i++ {
		a = a.With(a.At(0, 0, 0)+1, i>>16&255, i>>8&255, i&255)
	}
}
