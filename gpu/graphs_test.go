package gpu_test

import (
	"bytes"
	"encoding/json"
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"testing"

	_ "embed"

	"github.com/gopherscope/gopherscope/gpu"
	"github.com/gopherscope/gopherscope/gpu/core"
	"github.com/gopherscope/gopherscope/internal/numeric"
	"github.com/gopherscope/gopherscope/tools/devicetest"
	"github.com/gopherscope/gopherscope/tools/testenv"
)

// A step is one operation of a random graph, on earlier steps. testdata/graphs.py knows the same names.
type step struct {
	Name   string
	Args   []int
	Ints   []int // axes, bounds or a type
	Number any   // the second operand, if that is no step

	Type  string
	Shape []int
	Bytes []byte
}

var (
	unaries = map[string]func(*gpu.Array) *gpu.Array{
		"Neg": (*gpu.Array).Neg, "Abs": (*gpu.Array).Abs, "Sign": (*gpu.Array).Sign, "Floor": (*gpu.Array).Floor, "Ceil": (*gpu.Array).Ceil,
		"Round": (*gpu.Array).Round, "Sqrt": (*gpu.Array).Sqrt, "Exp": (*gpu.Array).Exp, "Log": (*gpu.Array).Log, "Sin": (*gpu.Array).Sin,
		"Cos": (*gpu.Array).Cos, "Tanh": (*gpu.Array).Tanh, "Atan": (*gpu.Array).Atan, "Real": (*gpu.Array).Real, "Imag": (*gpu.Array).Imag,
		"Conj": (*gpu.Array).Conj, "Not": (*gpu.Array).Not, "IsNaN": (*gpu.Array).IsNaN,
	}
	binaries = map[string]func(*gpu.Array, any) *gpu.Array{
		"Add": (*gpu.Array).Add, "Sub": (*gpu.Array).Sub, "Mul": (*gpu.Array).Mul, "Div": (*gpu.Array).Div, "Mod": (*gpu.Array).Mod,
		"Minimum": (*gpu.Array).Minimum, "Maximum": (*gpu.Array).Maximum, "Less": (*gpu.Array).Less, "GreaterEqual": (*gpu.Array).GreaterEqual,
		"Equal": (*gpu.Array).Equal, "Atan2": (*gpu.Array).Atan2, "Complex": gpu.Complex,
	}
	reductions = map[string]func(*gpu.Array, ...int) *gpu.Array{
		"Sum": (*gpu.Array).Sum, "Mean": (*gpu.Array).Mean, "Variance": (*gpu.Array).Variance, "Norm": (*gpu.Array).Norm, "Min": (*gpu.Array).Min,
		"Max": (*gpu.Array).Max, "ArgMin": (*gpu.Array).ArgMin, "ArgMax": (*gpu.Array).ArgMax,
	}
)

func (s *step) run(d *gpu.Device, earlier []*gpu.Array) *gpu.Array {
	var x []*gpu.Array
	for _, i := range s.Args {
		x = append(x, earlier[i])
	}
	switch n := s.Ints; {
	case unaries[s.Name] != nil:
		return unaries[s.Name](x[0])
	case binaries[s.Name] != nil && s.Number != nil:
		return binaries[s.Name](x[0], s.Number)
	case binaries[s.Name] != nil:
		return binaries[s.Name](x[0], x[1])
	case reductions[s.Name] != nil:
		return reductions[s.Name](x[0], n...)
	default:
		return map[string]func() *gpu.Array{
			"Input":     func() *gpu.Array { return input(d, uint64(n[0]), gpu.DType(n[1]), n[2:]) },
			"As":        func() *gpu.Array { return x[0].As(gpu.DType(n[0])) },
			"Where":     func() *gpu.Array { return gpu.Where(x[0], x[1], x[2]) },
			"Slice":     func() *gpu.Array { return x[0].SliceStep(n[0], n[1], n[2], n[3]) },
			"Index":     func() *gpu.Array { return x[0].Index(n[0], n[1]) },
			"Flip":      func() *gpu.Array { return x[0].Flip(n[0]) },
			"Transpose": func() *gpu.Array { return x[0].Transpose(n...) },
			"Reshape":   func() *gpu.Array { return x[0].Reshape(n...) },
			"Concat":    func() *gpu.Array { return gpu.Concat(n[0], x...) },
			"CumSum":    func() *gpu.Array { return x[0].CumSum(n[0]) },
			"Take":      func() *gpu.Array { return x[0].Take(n[0], d.FromSlice(n[1:])) },
			"Roll": func() *gpu.Array {
				return gpu.Concat(n[0], x[0].Slice(n[0], n[1], n[2]), x[0].Slice(n[0], 0, n[1]))
			},
		}[s.Name]()
	}
}

// input returns numbers of many sizes, and in every third array some that are not finite.
func input(d *gpu.Device, seed uint64, t gpu.DType, shape []int) *gpu.Array {
	random := rand.New(rand.NewPCG(seed, 1))
	values := make([]complex128, product(shape))
	draw := func() float64 {
		if seed%3 == 0 && random.IntN(60) == 0 {
			return []float64{nan, inf, -inf, math.Copysign(0, -1), 3e9}[random.IntN(5)]
		}
		return []float64{random.NormFloat64(), 200 * random.NormFloat64(), float64(random.IntN(5) - 2)}[random.IntN(3)]
	}
	for i := range values {
		values[i] = complex(draw(), draw())
	}
	a := gpu.CPU().FromSlice(values).Reshape(shape...)
	if t < gpu.Complex64 {
		a = a.Real()
	}
	return a.As(t).To(d).Compute()
}

func pick[T any](random *rand.Rand, list ...T) T { return list[random.IntN(len(list))] }

func pickName[T any](random *rand.Rand, table map[string]T) string {
	var names []string
	for name := range table {
		names = append(names, name)
	}
	slices.Sort(names)
	return pick(random, names...)
}

// propose returns a step that may or may not suit its operands.
func propose(random *rand.Rand, arrays []*gpu.Array) step {
	recent := func() int { return max(len(arrays)-1-random.IntN(4), 0) }
	a := recent()
	shape := arrays[a].Shape()
	axis, n := 0, 0
	if len(shape) > 0 {
		axis = random.IntN(len(shape))
		n = shape[axis]
	}
	upTo := func(n int) int { return random.IntN(n + 1) }
	on := func(name string, ints ...int) step { return step{Name: name, Args: []int{a}, Ints: ints} }
	switch random.IntN(20) {
	case 0, 1, 2:
		return on(pickName(random, unaries))
	case 3, 4, 5, 6, 7:
		return step{Name: pickName(random, binaries), Args: []int{a, pick(random, recent(), random.IntN(len(arrays)))}}
	case 8:
		return step{Name: pickName(random, binaries), Args: []int{a}, Number: pick[any](random, 3, -1, 0.25, -7.5)}
	case 9:
		return on("As", random.IntN(len(allTypes)))
	case 10:
		return step{Name: "Where", Args: []int{recent(), a, recent()}}
	case 11:
		return pick(random, on("Slice", axis, upTo(min(n, 4)), n-upTo(min(n, 4)), pick(random, 1, 1, 2, 3)), on("Index", axis, upTo(n)-1), on("Flip", axis))
	case 12:
		return on("Transpose", random.Perm(len(shape))...)
	case 13:
		random.Shuffle(len(shape), func(i, j int) { shape[i], shape[j] = shape[j], shape[i] })
		return pick(random, on("Reshape", shape...), on("Reshape", product(shape)), on("Reshape", slices.Insert(arrays[a].Shape(), axis, 1)...))
	case 14:
		return step{Name: "Concat", Args: []int{a, recent(), a, recent(), a}[:2+random.IntN(4)], Ints: []int{axis}}
	case 15:
		return pick(random, on("Roll", axis, upTo(n), n), on("Take", axis, upTo(n)-1, -upTo(n), upTo(n)/2))
	case 16:
		return on("CumSum", axis)
	default:
		return on(pickName(random, reductions), random.Perm(len(shape))[:upTo(min(len(shape), 2))]...)
	}
}

// randomGraph returns a graph, with each step computed by itself.
func randomGraph(d *gpu.Device, seed, most int) (steps []step, arrays []*gpu.Array) {
	random := rand.New(rand.NewPCG(uint64(seed), 2))
	var shape []int
	for range 1 + random.IntN(4) {
		if n := pick(random, 1, 2, 3, 4, 7, 8, 16, 20, 33, 64, 128, 1000, 4100, 70_000, seed%7*5); product(shape)*n <= most {
			shape = append(shape, n)
		}
	}
	for len(steps) < 14 {
		var s step
		if len(steps) < 3 {
			own := slices.Clone(shape[random.IntN(len(shape)+1)*min(len(steps)%2, 1):])
			if len(steps) == 1 && len(own) > 0 {
				own[random.IntN(len(own))] = 1
			}
			s = step{Name: "Input", Ints: append([]int{random.IntN(1000), int(pick(random, append(allTypes, gpu.Float32, gpu.Float32, gpu.Float32)...))}, own...)}
		} else {
			s = propose(random, arrays)
		}
		var a *gpu.Array
		if gpu.Try(func() { a = s.run(d, arrays) }) != nil || a.Len() > 4*most {
			core.Abandon() // or a huge broadcast would be computed in the end
			continue
		}
		s.Type, s.Shape, s.Bytes = a.DType().String(), a.Shape(), bitsOf(a)
		steps, arrays = append(steps, s), append(arrays, a)
	}
	return steps, arrays
}

// bitsOf returns the elements' bytes, with one pattern for every NaN.
func bitsOf(a *gpu.Array) []byte {
	_, data, _ := numeric.Describe(a.ToSlice())
	switch a.DType() {
	case gpu.Float32, gpu.Complex64:
		unifyNaNs(numeric.Cast[float32](data))
	case gpu.Float64, gpu.Complex128:
		unifyNaNs(numeric.Cast[float64](data))
	}
	return data
}

func unifyNaNs[T numeric.Float](values []T) {
	for i, x := range values {
		if math.IsNaN(float64(x)) {
			values[i] = T(nan)
		}
	}
}

// sizeOfGraphs returns how many graphs a device is given, and the most elements of their inputs.
func sizeOfGraphs(d *gpu.Device) (graphs, most int) {
	if devicetest.Slow(d) {
		return 250, 5000
	} else if d != gpu.CPU() {
		return 120, 300_000 // each takes some twenty compilations
	}
	return 250, 150_000
}

func TestFusionChangesNoBit(t *testing.T) {
	devicetest.Each(t, func(t *testing.T, d *gpu.Device) {
		graphs, most := sizeOfGraphs(d)
		for seed := range graphs {
			steps, arrays := randomGraph(d, seed, most)
			for i := range steps[3:] {
				arrays[3+i] = steps[3+i].run(d, arrays)
			}
			// The last is read first, so that it takes in all before it; or they are all computed together.
			if seed%4 == 0 {
				gpu.Compute(arrays[len(arrays)-4:]...)
			}
			for i, s := range slices.Backward(steps) {
				if !bytes.Equal(bitsOf(arrays[i]), s.Bytes) {
					t.Fatalf("seed %d: step %d differs when fused:\n%s", seed, i, listing(steps))
				}
			}
		}
	})
}

func listing(steps []step) (text string) {
	for i, s := range steps {
		text += fmt.Sprintln(i, s.Name, s.Args, s.Ints, s.Number, "->", s.Type, s.Shape)
	}
	return text
}

//go:embed testdata/graphs.py
var graphsScript string

func TestRandomGraphsAgreeWithNumPy(t *testing.T) {
	python := testenv.Tool(t, "python")
	devicetest.Each(t, func(t *testing.T, d *gpu.Device) {
		var all bytes.Buffer
		graphs, most := sizeOfGraphs(d)
		for seed := range min(graphs, 250) {
			steps, _ := randomGraph(d, seed, most)
			if err := json.NewEncoder(&all).Encode(steps); err != nil {
				t.Fatal(err)
			}
		}
		check := exec.Command(python, "-c", graphsScript)
		check.Stdin = &all
		if out, err := check.CombinedOutput(); err != nil {
			t.Errorf("%v\n%s", err, out)
		}
	})
}

// Without a GPU, NVIDIA's assembler still reads what the stand-in interprets.
func TestTheAssemblerTakesThePTX(t *testing.T) {
	d := devicetest.CUDA(t)
	if os.Getenv("GOPHERSCOPE_TEST_GPU") != "" || !devicetest.Slow(d) {
		t.Skip("the GPU's driver has assembled it")
	}
	ptxas, folder := testenv.Tool(t, "ptxas"), t.TempDir()
	t.Setenv("GOPHERSCOPE_STANDIN_PTX", folder)
	for seed := range 8 {
		randomGraph(d, 1000+seed, 5000)
	}
	a := d.Normal(gpu.Float32, 1, 40, 24, 32).Compute()
	for _, f := range []any{math.Sin, math.Gamma, math.Erfinv, math.Y1} {
		gpu.Map(f, a.Transpose().Tan()).Compute()
	}
	gpu.Compute(gpu.MapReduce(math.Pow, math.Hypot, a, a), a.Pow(a).CumSum(2), a.Exp().CumSum(0), a.Sin().ArgMin(), a.Cos().ArgMax(0))
	files, _ := filepath.Glob(filepath.Join(folder, "*.ptx"))
	if len(files) < 30 {
		t.Fatalf("only %d kernels were written", len(files))
	}
	for _, file := range files {
		if out, err := exec.Command(ptxas, "-arch=sm_70", "-O0", "--warning-as-error", "-o", os.DevNull, file).CombinedOutput(); err != nil {
			t.Fatalf("%v\n%s", err, out)
		}
	}
}
