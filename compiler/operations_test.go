package compiler_test

import (
	"cmp"
	"fmt"
	"math"
	"math/big"
	"math/rand/v2"
	"runtime"
	"slices"
	"testing"
	"unsafe"

	"github.com/gopherscope/gopherscope/compiler/ir"
	"github.com/gopherscope/gopherscope/gpu"
	"github.com/gopherscope/gopherscope/gpu/core"
	"github.com/gopherscope/gopherscope/internal/numeric"
	"github.com/gopherscope/gopherscope/tools/devicetest"
)

const count = 2001

// awkward returns values of a type, among them its limits and those of the others. Bool is kept as Uint8.
func awkward(t ir.Type, seed int) *gpu.Array {
	random := rand.New(rand.NewPCG(uint64(seed), uint64(t)))
	floats, wholes := make([]float64, count), make([]int64, count)
	for i := range floats {
		power := math.Ldexp(1, []int{0, 7, 8, 15, 16, 31, 32, 63, 64}[random.IntN(9)])
		special := []float64{0, math.NaN(), math.Inf(1), 0.5, 1.5, 2.5, 1e-40, 1e-310}[random.IntN(8)]
		floats[i] = []float64{special, power, power - 1, power + 0.5, random.NormFloat64()}[random.IntN(5)] * float64(1-2*random.IntN(2))
		wholes[i] = []int64{int64(random.Uint64()), int64(random.IntN(70)), -1, 0, math.MinInt64 >> (8 * random.IntN(8))}[random.IntN(5)]
	}
	if t.IsFloat() {
		return gpu.CPU().FromSlice(floats).As(gpu.DType(t))
	} else if t == ir.Bool {
		return gpu.CPU().FromSlice(wholes).Greater(0)
	}
	return gpu.CPU().FromSlice(wholes).As(gpu.DType(t))
}

func stored(t ir.Type) core.Type {
	if t == ir.Bool {
		return core.Type(ir.Uint8)
	}
	return core.Type(t)
}

func bytesOf(a *gpu.Array) []byte {
	_, data, _ := numeric.Describe(a.ToSlice())
	return data
}

// agree compares one operation on a device with its meaning in plain Go.
func agree(t *testing.T, d *gpu.Device, name string, types []ir.Type, write func(b *ir.Builder, x ...*ir.Value) *ir.Value) {
	t.Helper()
	b := ir.NewBuilder(false)
	var inputs []*ir.Value
	var nodes []*core.Node
	var data []unsafe.Pointer
	for i, of := range types {
		a := awkward(of, i)
		inputs, nodes = append(inputs, b.Input(of, i)), append(nodes, (*core.Array)(a.To(d).Compute()).Node())
		data = append(data, unsafe.Pointer(&bytesOf(a)[0]))
	}
	v := write(b, inputs...)
	if v.Op == ir.Input {
		return
	}
	for _, arg := range v.Args[len(data):] {
		data = append(data, unsafe.Pointer(&slices.Repeat(unsafe.Slice((*byte)(unsafe.Pointer(&arg.Bits)), arg.Type.Size()), count)[0]))
	}
	size := v.Type.Size()
	want := make([]byte, count*size)
	v.Loop()(unsafe.Pointer(&want[0]), data, slices.Repeat([]uint8{1}, count))
	op := core.Define(name, 1, func(w *core.Writer, x ...core.Number) core.Number {
		var args []*ir.Value
		for i, of := range types {
			args = append(args, w.Convert(of, x[i][0]))
		}
		return core.Number{write(w.Builder, args...)}
	})
	got := bytesOf((*gpu.Array)(core.Hand(core.Apply(op, stored(v.Type), core.AsTheyAre, []int{count}, nodes...))))
	isNaN := func(bits []byte) bool {
		return v.Type == ir.Float32 && math.IsNaN(float64(numeric.Cast[float32](bits)[0])) || v.Type == ir.Float64 && math.IsNaN(numeric.Cast[float64](bits)[0])
	}
	for i := range count {
		if g, w := got[i*size:][:size], want[i*size:][:size]; !slices.Equal(g, w) && (!isNaN(g) || !isNaN(w)) {
			t.Errorf("%s on %v: element %d, of %v, has the bytes %v, want %v", name, types, i, awkward(types[0], 0).At(i), g, w)
			return
		}
	}
}

func TestBackEndsGiveEachOperationItsMeaning(t *testing.T) {
	devicetest.Each(t, func(t *testing.T, d *gpu.Device) {
		for of := range ir.Bool + 1 {
			apply := func(op ir.Op, types ...ir.Type) {
				agree(t, d, fmt.Sprint("operation ", op), types, func(b *ir.Builder, x ...*ir.Value) *ir.Value { return b.Apply(op, x...) })
			}
			binary := []ir.Op{ir.Equal, ir.NotEqual}
			if !of.IsFloat() {
				binary = append(binary, ir.And, ir.Or, ir.Xor, ir.AndNot)
			}
			if apply(ir.Select, ir.Bool, of, of); of != ir.Bool {
				binary = append(binary, ir.Add, ir.Sub, ir.Mul, ir.Div, ir.Min, ir.Max, ir.Less, ir.LessEqual)
				apply(ir.Neg, of)
			}
			for _, op := range binary {
				apply(op, of, of)
			}
			for op := ir.Abs; op <= ir.RoundToEven && of.IsFloat(); op++ {
				apply(op, of)
			}
			for op := ir.Shl; op <= ir.Shr && of <= ir.Uint64; op++ {
				apply(op, of, ir.Uint64)
				for _, by := range []uint64{3, 70} {
					agree(t, d, "a shift", []ir.Type{of}, func(b *ir.Builder, x ...*ir.Value) *ir.Value { return b.Apply(op, x[0], b.Const(ir.Uint64, by)) })
				}
			}
			if of <= ir.Uint64 {
				apply(ir.Rem, of, of)
			}
			for to := range ir.Bool {
				// What Go makes of a float that does not fit is the processor's choice, and programs follow amd64.
				if runtime.GOARCH == "amd64" || !of.IsFloat() {
					agree(t, d, fmt.Sprint("conversion to ", to), []ir.Type{of}, func(b *ir.Builder, x ...*ir.Value) *ir.Value { return b.Convert(to, x[0]) })
				}
				if of.IsFloat() && !to.IsFloat() {
					agree(t, d, fmt.Sprint("saturation to ", to), []ir.Type{of}, func(b *ir.Builder, x ...*ir.Value) *ir.Value { return b.Saturate(to, x[0]) })
				}
			}
		}
	})
}

// ulps returns how many floats of a type lie between a result and the truth.
func ulps(t gpu.DType, got, want float64) float64 {
	spacing := math.Nextafter(math.Abs(want), math.Inf(1)) - math.Abs(want)
	if rounded := float32(math.Abs(want)); t == gpu.Float32 {
		if spacing = float64(math.Nextafter32(rounded, float32(math.Inf(1))) - rounded); math.IsInf(float64(rounded), 0) {
			want = math.Copysign(math.Inf(1), want)
		}
	}
	if got == want && math.Signbit(got) == math.Signbit(want) || math.IsNaN(got) && math.IsNaN(want) {
		return 0
	} else if got == want {
		return math.Inf(1)
	}
	return math.Abs(got-want) / spacing
}

// power is math.Pow, which can be off by many ulps, but for a modest y a product of repeated roots and squares in 96 bits.
func power(x, y float64) float64 {
	rough := math.Pow(x, y)
	if !(math.Abs(y) < 32) || x == 0 || math.IsNaN(0*x) || math.IsNaN(rough) {
		return rough
	}
	factor, product := big.NewFloat(math.Abs(x)).SetPrec(96), big.NewFloat(1).SetPrec(96)
	whole, fraction := math.Modf(math.Abs(y))
	for range int(whole) {
		product.Mul(product, factor)
	}
	for range 24 {
		factor.Sqrt(factor)
		if whole, fraction = math.Modf(2 * fraction); whole > 0 {
			product.Mul(product, factor)
		}
	}
	rest := big.NewFloat(math.Expm1(fraction * 0x1p-24 * (math.Log(math.Sqrt(math.Abs(x))) * 2))).SetPrec(96)
	if product.Add(product, rest.Mul(rest, product)); y < 0 {
		product.Quo(big.NewFloat(1), product)
	}
	size, _ := product.Float64()
	return math.Copysign(size, rough)
}

// The truth is Go's function in float64, which is itself off by up to an ulp of that.
func TestTheCPUsFormulasAreExact(t *testing.T) {
	type array = *gpu.Array
	one := func(f func(float64) float64) func(x, _ float64) float64 {
		return func(x, _ float64) float64 { return f(x) }
	}
	// The others compute float32 in float64, and so round almost always correctly. CUDA's own are within 2 to 4 ulps.
	inFloat32 := map[string]float64{"Exp": 1, "Log": 1.5, "Sin": 1.5, "Cos": 1.5}
	// Go's Exp overflows a little early on amd64, its Log misreads subnormal numbers there, and its Sin and Cos lose digits near their zeros.
	exp := func(x float64) float64 { return math.Exp(x/2) * math.Exp(x/2) }
	log := func(x float64) float64 { return math.Log(x*0x1p60) - 60*math.Ln2 }
	for name, c := range map[string]struct {
		ours  func(x, y array) array
		truth func(x, y float64) float64
	}{
		"Exp":   {func(x, _ array) array { return x.Exp() }, one(func(x float64) float64 { return cmp.Or(map[bool]float64{true: exp(x)}[x > 709], math.Exp(x)) })},
		"Log":   {func(x, _ array) array { return x.Log() }, one(func(x float64) float64 { return cmp.Or(map[bool]float64{true: log(x)}[x < 1e-300], math.Log(x)) })},
		"Log10": {func(x, _ array) array { return x.Log10() }, one(math.Log10)},
		"Sin":   {func(x, _ array) array { return x.Sin() }, one(math.Sin)},
		"Cos":   {func(x, _ array) array { return x.Cos() }, one(math.Cos)},
		"Tan":   {func(x, _ array) array { return x.Tan() }, one(math.Tan)},
		"Tanh":  {func(x, _ array) array { return x.Tanh() }, one(math.Tanh)},
		"Atan":  {func(x, _ array) array { return x.Atan() }, one(math.Atan)},
		"Expm1": {func(x, _ array) array { return x.Expm1() }, one(math.Expm1)},
		"Log1p": {func(x, _ array) array { return x.Log1p() }, one(math.Log1p)},
		"Asin":  {func(x, _ array) array { return x.Asin() }, one(math.Asin)},
		"Acos":  {func(x, _ array) array { return x.Acos() }, one(math.Acos)},
		"Atan2": {func(x, y array) array { return x.Atan2(y) }, math.Atan2},
		"Pow":   {func(x, y array) array { return x.Pow(y) }, power},
		"Abs":   {func(x, y array) array { return gpu.Complex(x, y).Abs() }, math.Hypot},
	} {
		for dtype, limit := range map[gpu.DType]float64{gpu.Float32: cmp.Or(inFloat32[name], 0.51), gpu.Float64: 3} {
			numbers := func(seed int) array {
				d := gpu.CPU()
				spread := d.Normal(dtype, seed, 4, 5000).Mul(d.FromSlice([]float32{1e-3, 1, 30, 400}, 4, 1)).Reshape(-1)
				return gpu.Concat(0, spread, awkward(ir.Type(dtype), seed)).Compute()
			}
			x, y := numbers(1), numbers(2)
			xs, ys := x.Float64s(), y.Float64s()
			for i, got := range c.ours(x, y).Float64s() {
				if off := ulps(dtype, got, c.truth(xs[i], ys[i])); !(off <= limit) {
					t.Errorf("%s(%v, %v) in %v is %v, %.3g ulps from %v", name, xs[i], ys[i], dtype, got, off, c.truth(xs[i], ys[i]))
					break
				}
			}
		}
	}
}
