package gpu_test

import (
	"fmt"
	"math"
	"math/cmplx"
	"math/rand/v2"
	"reflect"
	"testing"

	"github.com/gopherscope/gopherscope/gpu"
	"github.com/gopherscope/gopherscope/tools/devicetest"
)

var binaryCases = map[string]struct {
	op   func(*gpu.Array, any) *gpu.Array
	want func(x, y float64) float64
}{
	"Add":          {(*gpu.Array).Add, func(x, y float64) float64 { return x + y }},
	"Sub":          {(*gpu.Array).Sub, func(x, y float64) float64 { return x - y }},
	"Mul":          {(*gpu.Array).Mul, func(x, y float64) float64 { return x * y }},
	"Div":          {(*gpu.Array).Div, func(x, y float64) float64 { return x / y }},
	"Pow":          {(*gpu.Array).Pow, math.Pow},
	"Mod":          {(*gpu.Array).Mod, math.Mod},
	"Atan2":        {(*gpu.Array).Atan2, math.Atan2},
	"Minimum":      {(*gpu.Array).Minimum, math.Min},
	"Maximum":      {(*gpu.Array).Maximum, math.Max},
	"Less":         {(*gpu.Array).Less, func(x, y float64) float64 { return mask(x < y) }},
	"LessEqual":    {(*gpu.Array).LessEqual, func(x, y float64) float64 { return mask(x <= y) }},
	"Greater":      {(*gpu.Array).Greater, func(x, y float64) float64 { return mask(x > y) }},
	"GreaterEqual": {(*gpu.Array).GreaterEqual, func(x, y float64) float64 { return mask(x >= y) }},
	"Equal":        {(*gpu.Array).Equal, func(x, y float64) float64 { return mask(x == y) }},
	"NotEqual":     {(*gpu.Array).NotEqual, func(x, y float64) float64 { return mask(x != y) }},
}

func TestBinaryOperationsMatchFloat64(t *testing.T) {
	devicetest.Each(t, func(t *testing.T, d *gpu.Device) {
		for name, c := range binaryCases {
			for i, left := range realTypes {
				right, n := realTypes[(3*i+len(name))%len(realTypes)], awkwardSizes[(i+len(name))%len(awkwardSizes)]
				x, y := wholeNumbers(i, n), mapped(wholeNumbers(i+50, n), func(_ int, v float64) float64 { return 1 + math.Mod(v, 7) })
				a := d.FromSlice(x).As(left)
				got := c.op(a, d.FromSlice(y).As(right))
				want := mapped(x, func(i int, v float64) float64 { return c.want(v, y[i]) })
				devicetest.Close(t, fmt.Sprint(left, name, right), got, []int{n}, want, tolerance(got.DType()))
				got, want = c.op(a, 2.5), mapped(x, func(_ int, v float64) float64 { return c.want(v, 2.5) })
				devicetest.Close(t, fmt.Sprint(left, name, 2.5), got, []int{n}, want, tolerance(got.DType()))
			}
			x, y := []float64{nan, 1, nan, -3, 0, inf, -7.5}, []float64{2, nan, nan, 0, 0, 2, 2}
			want := mapped(x, func(i int, v float64) float64 { return c.want(v, y[i]) })
			devicetest.Close(t, name+" of special values", c.op(d.FromSlice(x), d.FromSlice(y)), nil, want, tolerance(gpu.Float64))
		}
	})
}

func TestUnaryOperationsMatchFloat64(t *testing.T) {
	cases := map[string]func(float64) float64{
		"Abs": math.Abs, "Floor": math.Floor, "Ceil": math.Ceil, "Round": math.RoundToEven, "Sqrt": math.Sqrt, "Exp": math.Exp,
		"Log": math.Log, "Log10": math.Log10, "Sin": math.Sin, "Cos": math.Cos, "Tan": math.Tan, "Asin": math.Asin,
		"Acos": math.Acos, "Atan": math.Atan, "Tanh": math.Tanh,
		"Neg":      func(v float64) float64 { return -v },
		"Sign":     func(v float64) float64 { return math.Max(-1, math.Min(1, v*1e9)) },
		"Not":      func(v float64) float64 { return mask(v == 0) },
		"IsNaN":    func(v float64) float64 { return mask(math.IsNaN(v)) },
		"IsFinite": func(v float64) float64 { return mask(math.Abs(v) < inf) },
		"Angle":    func(v float64) float64 { return math.Atan2(0, v) },
		"Real":     func(v float64) float64 { return v },
		"Conj":     func(v float64) float64 { return v },
		"Imag":     func(float64) float64 { return 0 },
	}
	devicetest.Each(t, func(t *testing.T, d *gpu.Device) {
		for _, dtype := range []gpu.DType{gpu.Int8, gpu.Int64, gpu.Float32, gpu.Float64} {
			a := d.FromSlice([]float64{-7, -2.5, -0.75, 0, 0.25, 0.5, 1, 1.5, 20, nan}).As(dtype)
			for name, f := range cases {
				got := reflect.ValueOf(a).MethodByName(name).Call(nil)[0].Interface().(*gpu.Array)
				want := mapped(a.Float64s(), func(_ int, v float64) float64 { return f(v) })
				devicetest.Close(t, fmt.Sprint(dtype, name), got, a.Shape(), want, tolerance(got.DType()))
			}
		}
	})
}

func TestComplexOperations(t *testing.T) {
	x, y := []complex128{1 + 2i, -3 + 0.5i, -4, 0, -1i, -2 - 2i}, []complex128{2 - 1i, 0.25i, 0.5, 2, 1 + 1i, -2 - 2i}
	devicetest.Each(t, func(t *testing.T, d *gpu.Device) {
		for _, dtype := range []gpu.DType{gpu.Complex64, gpu.Complex128} {
			a, b := d.FromSlice(x).As(dtype), d.FromSlice(y).As(dtype)
			check := func(name string, got *gpu.Array, f func(x, y complex128) complex128) {
				t.Helper()
				want := mapped(x, func(i int, v complex128) complex128 { return f(v, y[i]) })
				devicetest.Close(t, fmt.Sprint(dtype, name), got, nil, want, tolerance(dtype))
			}
			check("Add", a.Add(b), func(x, y complex128) complex128 { return x + y })
			check("Sub", a.Sub(2i), func(x, _ complex128) complex128 { return x - 2i })
			check("Mul", a.Mul(b), func(x, y complex128) complex128 { return x * y })
			check("Div", a.Div(b), func(x, y complex128) complex128 { return x / y })
			check("Pow", a.Pow(b), cmplx.Pow)
			check("Equal", a.Equal(b), func(x, y complex128) complex128 { return complex(mask(x == y), 0) })
			check("Sqrt", a.Sqrt(), func(x, _ complex128) complex128 { return cmplx.Sqrt(x) })
			check("Exp", a.Exp(), func(x, _ complex128) complex128 { return cmplx.Exp(x) })
			check("Log", b.Log(), func(_, y complex128) complex128 { return cmplx.Log(y) })
			check("Conj", a.Conj().Neg(), func(x, _ complex128) complex128 { return -cmplx.Conj(x) })
			check("polar", gpu.Complex(a.Abs(), a.Angle()), func(x, _ complex128) complex128 { return complex(cmplx.Polar(x)) })
			check("parts", gpu.Complex(a.Imag(), a.Real()), func(x, _ complex128) complex128 { return complex(imag(x), real(x)) })
		}
	})
}

func TestWideningRules(t *testing.T) {
	of := func(t gpu.DType) *gpu.Array { return gpu.CPU().Zeros(t, 1) }
	for i, c := range []struct {
		got  *gpu.Array
		want gpu.DType
	}{
		{of(gpu.Uint8).Add(of(gpu.Uint8)), gpu.Int32}, {of(gpu.Uint32).Add(of(gpu.Int8)), gpu.Int64},
		{of(gpu.Uint64).Add(of(gpu.Int8)), gpu.Float64}, {of(gpu.Int16).Add(of(gpu.Float32)), gpu.Float32},
		{of(gpu.Int32).Add(of(gpu.Float32)), gpu.Float64}, {of(gpu.Float64).Add(of(gpu.Complex64)), gpu.Complex128},
		{of(gpu.Uint8).Add(1), gpu.Int32}, {of(gpu.Uint8).Add(1 << 40), gpu.Int64}, {of(gpu.Int16).Mul(0.5), gpu.Float32},
		{of(gpu.Float32).Mul(0.5), gpu.Float32}, {of(gpu.Float32).Mul(1i), gpu.Complex64}, {of(gpu.Uint8).Div(2), gpu.Float32},
		{of(gpu.Uint8).Div(of(gpu.Uint8)), gpu.Float32}, {of(gpu.Int64).Sqrt(), gpu.Float64}, {of(gpu.Float32).Less(1), gpu.Uint8},
		{gpu.Where(of(gpu.Uint8), of(gpu.Uint8), 3), gpu.Uint8}, {gpu.Where(of(gpu.Uint8), of(gpu.Uint8), -1), gpu.Int32},
		{gpu.Where(of(gpu.Uint8), 1.5, 0), gpu.Float64}, {gpu.Complex(of(gpu.Float32), 0), gpu.Complex64},
		{of(gpu.Uint8).Sum(), gpu.Int64}, {of(gpu.Float32).Sum(), gpu.Float32}, {of(gpu.Int16).Mean(), gpu.Float64},
		{of(gpu.Complex64).Variance(), gpu.Float32}, {of(gpu.Int16).Max(), gpu.Int16},
	} {
		if c.got.DType() != c.want {
			t.Errorf("case %d is %v, want %v", i, c.got.DType(), c.want)
		}
	}
}

func TestIntegersBehaveAsInGo(t *testing.T) {
	devicetest.Each(t, func(t *testing.T, d *gpu.Device) {
		a := d.FromSlice([]int32{math.MaxInt32, math.MinInt32, -7})
		devicetest.Close(t, "wrap", a.Add(1), nil, []float64{math.MinInt32, math.MinInt32 + 1, -6}, 0)
		devicetest.Close(t, "Mod", a.Mod(d.FromSlice([]int32{0, -1, 3})), nil, []float64{0, 0, -1}, 0)
		if got := d.FromSlice([]int64{1<<62 + 1}).Add(2).Ints()[0]; got != 1<<62+3 {
			t.Errorf("int64 lost bits: %d", got)
		}
	})
}

func TestAs(t *testing.T) {
	devicetest.Each(t, func(t *testing.T, d *gpu.Device) {
		values := wholeNumbers(1, 1025)
		for _, from := range realTypes {
			for _, to := range allTypes {
				devicetest.Close(t, fmt.Sprint(from, " as ", to), d.FromSlice(values).As(from).As(to), nil, values, 0)
			}
		}
		floats := d.FromSlice([]float32{-1e30, -1.9, 1.9, 300, float32(inf), float32(nan)})
		for to, want := range map[gpu.DType]any{
			gpu.Uint8: []uint8{0, 0, 1, 255, 255, 0}, gpu.Int8: []int8{-128, -1, 1, 127, 127, 0},
			gpu.Int32:  []int32{math.MinInt32, -1, 1, 300, math.MaxInt32, 0},
			gpu.Int64:  []int64{math.MinInt64, -1, 1, 300, math.MaxInt64, 0},
			gpu.Uint64: []uint64{0, 0, 1, 300, math.MaxUint64, 0},
		} {
			if got := floats.As(to).ToSlice(); !reflect.DeepEqual(got, want) {
				t.Errorf("floats as %v: %v, want %v", to, got, want)
			}
		}
		devicetest.Close(t, "wrap", d.FromSlice([]int{-1, 300}).As(gpu.Uint8), nil, []float64{255, 44}, 0)
	})
}

func TestBroadcastingOfRandomShapes(t *testing.T) {
	devicetest.Each(t, func(t *testing.T, d *gpu.Device) {
		random := rand.New(rand.NewPCG(2, 2))
		for trial := range 60 {
			var full []int
			for range random.IntN(5) {
				full = append(full, 1+random.IntN(9))
			}
			var shapes [3][]int
			var values [3][]float64
			var arrays [3]*gpu.Array
			for i := range arrays {
				shapes[i] = mapped(full[random.IntN(len(full)+1):], func(_, n int) int { return []int{1, n, n}[random.IntN(3)] })
				values[i] = wholeNumbers(3*trial+i, product(shapes[i]))
				arrays[i] = d.FromSlice(values[i]).Reshape(shapes[i]...).As(realTypes[random.IntN(len(realTypes))])
			}
			got := gpu.Where(arrays[0].Greater(30).And(arrays[1].Less(80).Or(arrays[2].Not())), arrays[1].Sub(arrays[2]), arrays[0].Clamp(10, 20))
			want := make([]float64, got.Len())
			eachIndex(got.Shape(), func(flat int, index []int) {
				at := func(i int) float64 { return values[i][offsetOf(shapes[i], index)] }
				if want[flat] = min(max(at(0), 10), 20); at(0) > 30 && (at(1) < 80 || at(2) == 0) {
					want[flat] = at(1) - at(2)
				}
			})
			devicetest.Close(t, fmt.Sprint(shapes), got, nil, want, 0)
		}
	})
}
