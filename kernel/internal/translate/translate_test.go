package translate_test

import (
	_ "embed"
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"reflect"
	"runtime"
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/gonum/stat"

	"github.com/gopherscope/gopherscope/gpu"
	"github.com/gopherscope/gopherscope/gpu/core"
	"github.com/gopherscope/gopherscope/kernel"
	"github.com/gopherscope/gopherscope/stdlib/ndimage"
	"github.com/gopherscope/gopherscope/stdlib/volume"
	"github.com/gopherscope/gopherscope/tools/devicetest"
)

var (
	//go:embed generated_test.go
	generatedSource string
	//go:embed samples_test.go
	sampleSource string
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// notebook returns a function that runs a cell and returns its value, in a session that has run a file.
func notebook(t *testing.T, engine kernel.Engine, file string) func(code string) any {
	s := must(kernel.New(kernel.Options{Engine: engine}))
	run := func(code string) any {
		t.Helper()
		result, err := s.Execute(t.Context(), kernel.Cell{Code: code})
		if err != nil {
			t.Fatalf("%v\n%s", err, strings.Join(err.(*kernel.Error).Traceback, "\n")) //nolint:errorlint // Execute says so
		}
		return append(result.Values, nil)[0]
	}
	run(strings.Replace(file, "package translate_test", "package main", 1))
	return run
}

func TestGeneratedFunctionsAgreeWithTheCompiler(t *testing.T) {
	const n = 8 * 513
	random, run := rand.New(rand.NewPCG(1, 2)), notebook(t, kernel.Ixgo, generatedSource)
	a, b := make([]int64, n), make([]int64, n)
	for i := range a {
		draw := func() int64 {
			return []int64{int64(random.Uint64()), int64(random.Uint64()) >> random.IntN(64), -1, math.MinInt64 >> (8 * random.IntN(8))}[random.IntN(4)]
		}
		a[i], b[i] = draw(), draw()
	}
	devicetest.Each(t, func(t *testing.T, d *gpu.Device) {
		for group, compiled := range generated {
			got := gpu.Map(run(fmt.Sprint("group", group)), d.Arange(gpu.Int32, n), d.FromSlice(a), d.FromSlice(b))
			if got.Device() != d {
				t.Fatalf("it ran on %v", got.Device())
			}
			for i, value := range got.ToSlice().([]uint64) {
				if want := compiled(i, a[i], b[i]); value != want {
					t.Fatalf("function%d%d(%d, %d) is %d, want %d", group, i%functionsInGroup, a[i], b[i], value, want)
				}
			}
		}
	})
}

// oneByOne calls a compiled function for each element.
func oneByOne(f any, arrays ...*gpu.Array) (results []complex128) {
	call := reflect.ValueOf(f)
	var columns []reflect.Value
	for _, a := range arrays {
		columns = append(columns, reflect.ValueOf(a.ToSlice()))
	}
	for i := range arrays[0].Len() {
		var args []reflect.Value
		for _, column := range columns {
			args = append(args, column.Index(i))
		}
		result := reflect.Append(reflect.Zero(reflect.SliceOf(call.Type().Out(0))), call.Call(args)[0])
		results = append(results, gpu.CPU().FromSlice(result.Interface()).Complex128s()[0])
	}
	return results
}

func TestSamplesAgreeWithTheCompiler(t *testing.T) {
	tolerance := 0.0
	if runtime.GOARCH != "amd64" {
		tolerance = 1e-5 // there the compiler fuses products with sums
	}
	types := map[string]gpu.DType{}
	for dtype := gpu.Int8; dtype <= gpu.Complex128; dtype++ {
		types[dtype.String()] = dtype
	}
	for _, engine := range []kernel.Engine{kernel.Ixgo, kernel.Yaegi} {
		interpreted := notebook(t, engine, sampleSource)("samples").(map[string]any)
		devicetest.Each(t, func(t *testing.T, d *gpu.Device) {
			for name, compiled := range samples {
				var arrays []*gpu.Array
				for param := range reflect.TypeOf(compiled).Ins() {
					a := d.Uniform(gpu.Float32, len(arrays), 1031).Mul(20).Sub(10)
					if types[param.Name()] >= gpu.Complex64 {
						a = gpu.Complex(a, a.Flip(0))
					}
					arrays = append(arrays, a.As(types[param.Name()]))
				}
				want, got := oneByOne(compiled, arrays...), gpu.Map(interpreted[name], arrays...)
				devicetest.Close(t, fmt.Sprint(name, " on ", engine), got, nil, want, tolerance)
				called := gpu.Map(compiled, arrays...)
				devicetest.Close(t, name+" compiled", called, nil, want, 0)
				if got.Device() != d || called.Device() != gpu.CPU() {
					t.Errorf("%s ran on %v, and compiled on %v", name, got.Device(), called.Device())
				}
			}
		})
	}
}

func TestMaths(t *testing.T) {
	// CUDA promises a few ulps for most, and 5e-12 for Bessel's functions. Go's inverse error functions lose more near 0.
	const tolerance = 1e-11
	one := []any{
		math.Abs, math.Acos, math.Acosh, math.Asin, math.Asinh, math.Atan, math.Atanh, math.Cbrt, math.Ceil, math.Cos, math.Cosh, math.Erf, math.Erfc,
		math.Exp, math.Exp2, math.Expm1, math.Floor, math.Gamma, math.J0, math.J1, math.Log, math.Log10, math.Log1p, math.Log2, math.Logb,
		math.Round, math.RoundToEven, math.Sin, math.Sinh, math.Sqrt, math.Tan, math.Tanh, math.Trunc, math.Y0, math.Y1, math.Erfinv, math.Erfcinv,
	}
	two := []any{math.Atan2, math.Copysign, math.Dim, math.Hypot, math.Max, math.Min, math.Mod, math.Nextafter, math.Pow, math.Remainder}
	values := append(gpu.CPU().Normal(gpu.Float64, 1, 40).Mul(2).Float64s(), 0, 0.5, -2.5, 1, 700, -740, math.Inf(1), math.Inf(-1), math.NaN())
	devicetest.Each(t, func(t *testing.T, d *gpu.Device) {
		all := slices.Concat(one, two)
		code, names := "func(which int, x, y float64) float64 {\nswitch which {\n", []string{}
		for i, f := range all {
			names = append(names, strings.Replace(runtime.FuncForPC(reflect.ValueOf(f).Pointer()).Name(), "arch", "", 1))
			code += fmt.Sprintf("case %d: return %s(%s)\n", i, names[i], "x, y"[:3*reflect.TypeOf(f).NumIn()-2])
		}
		n := len(values)
		x, y := d.FromSlice(values).Add(d.Zeros(gpu.Float64, n, 1)), d.FromSlice(values, n, 1).Add(d.Zeros(gpu.Float64, n))
		got := gpu.Map(notebook(t, kernel.Ixgo, "")("f := "+code+"}\nreturn 0\n}\nf"), d.Arange(gpu.Int32, len(all)).Reshape(-1, 1, 1), x, y)
		for i, f := range all {
			var want []float64
			for _, w := range oneByOne(f, []*gpu.Array{x, y}[:reflect.TypeOf(f).NumIn()]...) {
				want = append(want, real(w))
			}
			devicetest.Close(t, names[i], got.Index(0, i), nil, want, tolerance)
		}
	})
}

func TestFloatsThatDoNotFit(t *testing.T) {
	if runtime.GOARCH != "amd64" {
		t.Skip("Go leaves these results open, and kernels give those of amd64")
	}
	compiled := func(x float64) uint64 {
		return uint64(uint8(x)) ^ uint64(int32(float32(x)))<<8 ^ uint64(uint32(x))*3 ^ uint64(int(x))*5 ^ uint64(x)*7
	}
	f := notebook(t, kernel.Ixgo, "")(`f := func(x float64) uint64 { return uint64(uint8(x)) ^ uint64(int32(float32(x)))<<8 ^ uint64(uint32(x))*3 ^ uint64(int(x))*5 ^ uint64(x)*7 }; f`)
	values := []float64{300.7, -1.5, 3e9, -3e9, 1e19, 1e30, -1e30, math.NaN(), math.Inf(1)}
	devicetest.Each(t, func(t *testing.T, d *gpu.Device) {
		for i, got := range gpu.Map(f, d.FromSlice(values)).ToSlice().([]uint64) {
			if want := compiled(values[i]); got != want {
				t.Errorf("%g gives %#x, want %#x", values[i], got, want)
			}
		}
	})
}

func TestStencils(t *testing.T) {
	run := notebook(t, kernel.Ixgo, sampleSource)
	devicetest.Each(t, func(t *testing.T, d *gpu.Device) {
		for i, shape := range [][]int{{9, 7, 67}, {2, 3, 5, 4}, {13, 515}, {1}, {17, 1, 2}} {
			a, border := d.Uniform(gpu.Float32, i, shape...).Mul(20).Sub(10).As(gpu.Int16), gpu.Border(i)
			// The same through other code: filters that pass one axis at a time.
			var want any = 0
			for axis := max(len(shape)-3, 0); axis < len(shape); axis++ {
				weights := make([][]float64, len(shape))
				weights[axis] = []float64{1, -2, 1}
				want = ndimage.Separable(a, border, weights...).Add(want)
			}
			devicetest.Close(t, fmt.Sprint("laplacian ", shape), gpu.StencilWith(border, run("laplacian"), a), shape, want.(*gpu.Array).Float64s(), 0)
			b := a.Flip(-1).As(gpu.Int32).Mul(30)
			devicetest.Close(t, fmt.Sprint("wander ", shape), gpu.StencilWith(border, run("wander"), a, b), shape,
				gpu.StencilWith(border, wander, a, b).Float64s(), 0)
		}
		picture := d.Normal(gpu.Float32, 1, 21, 40)
		want := ndimage.Median(picture, ndimage.Box(3, 3).To(d)).Float64s()
		devicetest.Close(t, "median", gpu.Stencil(run("median"), picture), nil, want, 0)
		devicetest.Close(t, "compiled median", gpu.Stencil(median, picture), nil, want, 0)
	})
}

func TestSeveralResultsAndWholeLines(t *testing.T) {
	// fit returns the straight line through some points, by least squares, and how many lie above it.
	const source = `func fit(y, x []float64) (slope, offset float64, above int) {
		var sx, sy, sxx, sxy float64
		for i, v := range y {
			sx, sy, sxx, sxy = sx+x[i], sy+v, sxx+x[i]*x[i], sxy+x[i]*v
		}
		n := float64(len(y))
		slope = (n*sxy - sx*sy) / (n*sxx - sx*sx)
		offset = (sy - slope*sx) / n
		for i, v := range y[1:] {
			if v > slope*x[i+1]+offset {
				above++
			}
		}
		return slope, offset, above
	}
	func ends(line []float32, gain float32) [2]float32 { return [2]float32{gain * line[0], line[len(line)-1]} }`
	for _, engine := range []kernel.Engine{kernel.Ixgo, kernel.Yaegi} {
		run := notebook(t, engine, source)
		devicetest.Each(t, func(t *testing.T, d *gpu.Device) {
			for _, echoes := range []int{5, 32, 70} { // the last is too long to be unrolled
				times, signal := d.Arange(gpu.Float64, echoes).Mul(0.5), d.Normal(gpu.Float32, echoes, echoes, 7, 9).Compute()
				want := make([]float64, 3*63)
				for i := range 63 {
					y := signal.Reshape(echoes, 63).Index(1, i).Float64s()
					want[63+i], want[i] = stat.LinearRegression(times.Float64s(), y, nil, false)
					for k, v := range y[1:] {
						if v > want[i]*0.5*float64(k+1)+want[63+i] {
							want[126+i]++
						}
					}
				}
				lines := signal.MoveAxis(0, -1)
				devicetest.Close(t, "fit", gpu.Map(run("fit"), lines, times), []int{3, 7, 9}, want, 1e-12)
				ends := gpu.Stack(0, signal.Index(0, 0).Mul(2), signal.Index(0, -1)).Float64s()
				devicetest.Close(t, "ends", gpu.Map(run("ends"), lines, d.Full(gpu.Int8, 2)), []int{2, 7, 9}, ends, 0)
				compiled := func(line []float32, gain float32) (float32, [1]float32) {
					return gain * line[0], [1]float32{line[len(line)-1]}
				}
				devicetest.Close(t, "compiled", gpu.Map(compiled, lines, d.Full(gpu.Int8, 2)), []int{2, 7, 9}, ends, 0)
			}
			devicetest.Panics(t, func() { gpu.Map(run("fit"), d.Zeros(gpu.Uint8, 2, 5), d.Zeros(gpu.Uint8, 4)) }, "line 4: index out of range, at element [0]")
			devicetest.Panics(t, func() { gpu.Map(run("ends"), d.Zeros(gpu.Uint8), d.Zeros(gpu.Uint8)) }, "along the last axis, have shape []")
		})
	}
}

func TestFunctionsFuseWithWhatIsAroundThem(t *testing.T) {
	run := notebook(t, kernel.Ixgo, sampleSource+"\nfunc soft(x float32) float32 { if x < 0 { return 0.1 * x }; return x }")
	devicetest.Each(t, func(t *testing.T, d *gpu.Device) {
		a := d.Normal(gpu.Float32, 1, 9, 10, 12).Compute()
		chain := func(step func(*gpu.Array) *gpu.Array) *gpu.Array {
			return step(step(gpu.Map(run("soft"), step(gpu.Stencil(run("laplacian"), step(a.Mul(2)))))).Add(a)).Sum(2)
		}
		var fused *gpu.Array
		passes := gpu.Explain(func() { fused = chain(func(a *gpu.Array) *gpu.Array { return a }) }).Passes
		if devicetest.Close(t, "sums", fused, nil, chain((*gpu.Array).Compute).Float64s(), 0); len(passes) != 1 {
			t.Errorf("it took %+v", passes)
		}
	})
}

func TestAFunctionMayCaptureMoreThanAKernelsParametersHold(t *testing.T) {
	var fields, terms []string
	for i := range 600 {
		fields, terms = append(fields, fmt.Sprintf("var c%d float64 = %[1]d", i)), append(terms, fmt.Sprint("c", i))
	}
	f := notebook(t, kernel.Ixgo, strings.Join(fields, "\n"))("f := func(x float64) float64 { return x + " + strings.Join(terms, " + ") + " }; f")
	devicetest.Each(t, func(t *testing.T, d *gpu.Device) {
		devicetest.Close(t, "sum", gpu.Map(f, d.Arange(gpu.Int32, 2)), nil, []float64{179700, 179701}, 0)
	})
}

func TestReductionsAreTheSameOnBothDevices(t *testing.T) {
	run := notebook(t, kernel.Ixgo, "func product(x, y float32) float32 { return x * y }\nfunc sum(a, b float32) float32 { return a + b }")
	for _, n := range []int{1, 33, 100003} {
		x, y := gpu.CPU().Uniform(gpu.Float32, 1, n), gpu.CPU().Uniform(gpu.Float32, 2, n)
		d, got := devicetest.CUDA(t), gpu.MapReduce(run("product"), run("sum"), x, y)
		devicetest.Close(t, "dot", got, []int{}, []float64{x.As(gpu.Float64).Dot(y).Item()}, 1e-6)
		onCUDA := gpu.MapReduce(run("product"), run("sum"), x.To(d), y.To(d))
		compiled := gpu.MapReduce(func(x, y float32) float32 { return x * y }, func(a, b float32) float32 { return a + b }, x, y)
		if onCUDA.Item() != got.Item() || compiled.Item() != got.Item() || onCUDA.Device() != d {
			t.Errorf("%d: %v on the CPU, %v on CUDA and %v compiled", n, got, onCUDA, compiled)
		}
	}
}

func TestStreamsGiveWhatWholeVolumesDo(t *testing.T) {
	run := notebook(t, kernel.Yaegi, sampleSource)
	placed := run(`f := func(p gpu.Point) float32 { z, y, x := p.Position(); n, _, _ := p.Size(); return laplacian(p) + float32(z*n+y-x) }; f`)
	devicetest.Each(t, func(t *testing.T, d *gpu.Device) {
		a := d.Normal(gpu.Float32, 1, 21, 33, 29)
		s := must(volume.NewStream(volume.New(a), volume.StreamOptions{Budget: 300 << 10, Device: d}))
		got := must(volume.Stencil(t.Context(), 1, gpu.Mirror, placed, s))
		want := gpu.StencilWith(gpu.Mirror, placed, a)
		devicetest.Close(t, "stencil", must(got.Load(t.Context())).Data, nil, want.Float64s(), 0)
		devicetest.Close(t, "reduction", must(volume.MapReduce(t.Context(), math.Hypot, math.Max, s, got)), nil, gpu.Map(math.Hypot, a, want).Max().Float64s(), 0)
		for _, f := range []any{placed, laplacian} {
			if _, err := volume.Stencil(t.Context(), 0, gpu.Mirror, f, s); err == nil || !strings.Contains(err.Error(), "larger than the reach") {
				t.Errorf("too short a reach gives %v", err)
			}
		}
	})
}

func TestChangesAreFollowedAndNumbersCompileNothing(t *testing.T) {
	for _, engine := range []kernel.Engine{kernel.Ixgo, kernel.Yaegi} {
		run := notebook(t, engine, "gain, table := 2.0, []int{5, 6}\nfunc inner(x float64) float64 { return x + 1 }")
		f, d := run(`f := func(x float64) float64 { return gain*inner(x) + float64(table[int(x)%2]) }; f`), devicetest.CUDA(t)
		compiled := 0
		for i, c := range []struct {
			code string
			want float64
		}{{"", 14}, {"gain = 3", 18}, {"gain := 10.0; table = []int{0, -1}", 39}, {"func inner(x float64) float64 { return -x }", -31}} {
			run(c.code)
			if got := gpu.Map(f, d.Full(gpu.Float64, 3, 2+i)).At(0); got != c.want {
				t.Errorf("after %q on %s: %v, want %v", c.code, engine, got, c.want)
			}
			if now := core.Compilations(); (i == 1 || i == 2) && now != compiled {
				t.Errorf("%q compiled a kernel", c.code)
			} else {
				compiled = now
			}
		}
	}
}

func TestFaultsNameTheLineAndTheElement(t *testing.T) {
	run := notebook(t, kernel.Ixgo, `func faulty(kind, n int) int {
		list := [3]int{1, 2, 3}
		switch kind {
		case 0:
			return 100 / (n - 700)
		case 1:
			return list[n/300]
		case 2:
			return 1 << (800 - n)
		case 3:
			return len(list[n/250:])
		case 4:
			for n > 998 {
			}
		}
		if n == 5 && kind == 5 {
			panic("five")
		}
		return n
	}`)
	devicetest.Each(t, func(t *testing.T, d *gpu.Device) {
		n := d.Arange(gpu.Int32, 1100).Reshape(11, 100)
		for kind, want := range []string{
			"line 5: integer divide by zero, at element [7 0]\n    return 100 / (n - 700)", "line 7: index out of range, at element [9 0]",
			"line 9: negative shift amount, at element [8 1]", "line 11: slice bounds out of range, at element [10 0]",
			"loops went round more than 4194304 times for one element, at element [9 99]", `line 17: panic: "five", at element [0 5]`,
		} {
			if kind != 4 || d != gpu.CPU() && !devicetest.Slow(d) {
				devicetest.Panics(t, func() { gpu.Map(run("faulty"), d.Full(gpu.Int8, float64(kind)), n) }, want)
			}
		}
		devicetest.Panics(t, func() { gpu.Map(run("faulty"), d.Full(gpu.Int8, 4), d.Full(gpu.Int16, 999)) }, "loops went round")
		devicetest.Close(t, "afterwards", gpu.Map(run("faulty"), d.Full(gpu.Int8, 6), n), nil, n.Float64s(), 0)
	})
	devicetest.Panics(t, func() { gpu.Map(func(n int) int { return 1 / n }, gpu.CPU().Zeros(gpu.Int8, 3)) }, "divide by zero")
}

func TestRefusalsNameTheLine(t *testing.T) {
	run := notebook(t, kernel.Ixgo, `count, ages, other, words := 0, map[int]int{}, gpu.Zeros(gpu.Uint8, 2), []string{"a"}
		func down(n int) int { if n <= 0 { return 0 }; return down(n-1) }`)
	for body, want := range map[string]string{
		"count++":                        "line 2: a kernel cannot change a variable outside itself",
		"fmt.Println(n)":                 "line 2: a kernel cannot print",
		"n = ages[n]":                    "line 2: a kernel cannot use maps",
		"n = len(words[0])":              "line 2: a kernel cannot use strings",
		"n = rand.Intn(n)":               "line 2: a kernel cannot call math/rand.Intn",
		"n = other.Len()":                "line 2: a kernel cannot call (*github.com/gopherscope/gopherscope/gpu.Array).Len",
		"n = down(n)":                    "cell 1, line 2: a kernel cannot call down from within itself",
		"n = len(make([]int, n))":        "line 2: a kernel cannot make a slice",
		"n = len(append([]int{1}, n))":   "line 2: a kernel cannot call append",
		"var big [999]int; n = big[n]":   "line 2: a kernel cannot hold a [999]int",
		"go down(n)":                     "line 2: a kernel cannot use go",
		"defer down(n)":                  "defer",
		"n = any(n).(int)":               "line 2: a kernel cannot use interfaces",
		"var p *int; n = *p":             "line 2: a kernel cannot compare pointers, slices or functions, use one that is nil",
		"_ = ctx.Err()":                  "a kernel cannot use ctx",
		"n = <-make(chan int)":           "a kernel cannot use channels",
		"n = len(strconv.Itoa(n) + `a`)": "line 2: a kernel cannot call strconv.Itoa",
	} {
		f := run("f := func(n int) int {\n" + body + "\nreturn n\n}\nf")
		devicetest.Panics(t, func() { gpu.Map(f, gpu.CPU().Zeros(gpu.Int8, 3)) }, want)
	}
}

func TestMistakesInTheCall(t *testing.T) {
	a := gpu.CPU().Zeros(gpu.Float32, 2, 3)
	for want, call := range map[string]func(){
		"wants a function, have int":                    func() { gpu.Map(3, a) },
		"wants a func(number, number) that returns one": func() { gpu.Map(math.Sqrt, a, a) },
		"wants a func(gpu.Point)":                       func() { gpu.Stencil(math.Sqrt, a) },
		"at least one array":                            func() { gpu.Map(math.Sqrt) },
		"[2 3] and [2] do not broadcast":                func() { gpu.Map(math.Max, a, a.Index(1, 0)) },
		"real arrays of one shape":                      func() { gpu.Stencil(wander, a, a.Index(0, 0)) },
		"cannot convert complex64":                      func() { gpu.Map(math.Sqrt, a.As(gpu.Complex64)) },
		"combine two float32 into one":                  func() { gpu.MapReduce(scaling(2), math.Max, a) },
		"nothing to combine":                            func() { gpu.MapReduce(nil, math.Max, a.Slice(0, 0, 0)) },
		"not a Border":                                  func() { gpu.StencilWith(9, laplacian, a) },
		"another on cuda":                               func() { gpu.Map(math.Max, a, a.To(devicetest.CUDA(t))) },
	} {
		devicetest.Panics(t, call, want)
	}
	t.Setenv("GOPHERSCOPE_NVRTC", "absent.so") // a function needs only the driver
	devicetest.Close(t, "without NVRTC", gpu.Map(math.Cos, a.To(devicetest.CUDA(t))), nil, []float64{1, 1, 1, 1, 1, 1}, 0)
	if got := gpu.Map(math.Sqrt, a.Slice(1, 0, 0)); !slices.Equal(got.Shape(), []int{2, 0}) {
		t.Errorf("an empty array gives %v", got)
	}
}

// Without a GPU, the real compiler still reads what the stand-in would have run.
func TestNVRTCTakesTheSource(t *testing.T) {
	d, bin := devicetest.CUDA(t), os.Getenv("GOPHERSCOPE_TOOLS_BIN")
	library, _ := filepath.Glob(filepath.Join(bin, "..", "lib", "libnvrtc.so.1?"))
	if os.Getenv("GOPHERSCOPE_TEST_GPU") != "" || !devicetest.Slow(d) || bin == "" {
		t.Skip("it needs the stand-in, and the tools of scripts/test")
	} else if len(library) == 0 {
		t.Fatal("the tools have no NVRTC")
	}
	t.Setenv("GOPHERSCOPE_NVRTC", library[0])
	a := d.Zeros(gpu.Uint16, 9, 9, 9)
	defer gpu.SetDefault(gpu.Default())
	gpu.SetDefault(d)
	source := "typedef double2 C;\n__global__ void k(C *out, const uint8_t *__restrict__ in, size_t n) {\n out[0].x = in[n];\n}"
	devicetest.Panics(t, func() { must(gpu.Compile(source, "k")).Run(gpu.Threads(1), a, a, 0) }, "wants a complex128 array on cuda for out")
	if _, err := gpu.Compile(strings.Replace(source, "in[n]", "inn", 1), "k"); err == nil || !strings.Contains(err.Error(), `line 3: identifier "inn" is undefined`) {
		t.Errorf("a mistake gives %v", err)
	}
}
