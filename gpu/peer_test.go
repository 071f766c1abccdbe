package gpu_test

import (
	"bytes"
	"encoding/json"
	"fmt"
	"math"
	"math/rand/v2"
	"os/exec"
	"slices"
	"strings"
	"testing"

	_ "embed"

	"github.com/gopherscope/gopherscope/gpu"
	"github.com/gopherscope/gopherscope/tools/devicetest"
	"github.com/gopherscope/gopherscope/tools/testenv"
)

//go:embed testdata/peer.py
var peerScript string

// A peer collects results, each with the NumPy expression that testdata/peer.py checks it against.
type peer struct{ lines bytes.Buffer }

func (p *peer) send(kind, text string, a *gpu.Array) {
	line, _ := json.Marshal([]any{kind, text, a.DType().String(), a.Shape(), bitsOf(a)})
	p.lines.Write(append(line, '\n'))
}

func (p *peer) let(name string, a *gpu.Array) *gpu.Array {
	p.send("let", name, a)
	return a
}

// same wants NumPy's type and values, and near its values but for rounding.
func (p *peer) same(a *gpu.Array, python string, args ...any) {
	p.send("same", pythonOf(python, args), a)
}
func (p *peer) near(a *gpu.Array, python string, args ...any) {
	p.send("near", pythonOf(python, args), a)
}

func pythonOf(format string, args []any) string {
	for i, arg := range args {
		if list, ok := arg.([]int); ok {
			args[i] = "tuple(" + strings.ReplaceAll(fmt.Sprint(list), " ", ",") + ")"
		}
	}
	return fmt.Sprintf(format, args...)
}

// besideNumPy makes some trials on each device, with arrays of random shapes and of each type in turn.
func besideNumPy(t *testing.T, types []gpu.DType, trial func(p *peer, random *rand.Rand, a *gpu.Array, axis int)) {
	python := testenv.Tool(t, "python")
	devicetest.Each(t, func(t *testing.T, d *gpu.Device) {
		trials, most := 60, 150_000
		if devicetest.Slow(d) {
			trials, most = 24, 5000
		} else if d != gpu.CPU() {
			trials = 36
		}
		var p peer
		for seed := range trials {
			random := rand.New(rand.NewPCG(uint64(seed), 3))
			shape := []int{pick(random, 2, 5, 33, 600, 4500, most)}
			for range random.IntN(3) {
				if n := pick(random, 1, 2, 3, 9, 32, 70, 300, 2100); product(shape)*n <= most {
					shape = slices.Insert(shape, random.IntN(len(shape)+1), n)
				}
			}
			trial(&p, random, p.let("a", input(d, random.Uint64N(99), types[seed%len(types)], shape)), random.IntN(len(shape)))
		}
		check := exec.Command(python, "-c", peerScript)
		check.Stdin = &p.lines
		if out, err := check.CombinedOutput(); err != nil {
			t.Errorf("%v\n%s", err, out)
		}
	})
}

func TestArrangingAgreesWithNumPy(t *testing.T) {
	besideNumPy(t, allTypes, func(p *peer, random *rand.Rand, a *gpu.Array, axis int) {
		shape := a.Shape()
		widths := make([]int, 2*len(shape))
		widths[2*axis], widths[2*axis+1], widths[0] = pick(random, 0, 1, 4, 47), pick(random, 0, 2, 31), 1
		border := pick(random, gpu.Reflect, gpu.Mirror, gpu.Replicate, gpu.Wrap, gpu.Zero)
		mode := map[gpu.Border]string{gpu.Reflect: "symmetric", gpu.Mirror: "reflect", gpu.Replicate: "edge", gpu.Wrap: "wrap", gpu.Zero: "constant"}
		p.same(a.Pad(border, widths...), "padded(a, %v, %q)", widths, mode[border])
		p.same(a.PadWith(7, 1), "np.pad(a, 1, constant_values=7)")
		shift := random.IntN(200) - 100
		p.same(a.Roll(axis, shift), "np.roll(a, %d, %d)", shift, axis)
		counts := []int{2, 1, 1, random.IntN(3)}[random.IntN(4):]
		p.same(a.Tile(counts...), "np.tile(a, %v)", counts)
		p.same(a.Repeat(axis, 3), "a.repeat(3, %d)", axis)
		p.same(a.BroadcastTo(append([]int{2}, shape...)...), "np.stack([a, a])")
		p.near(a.Diff(axis), "np.diff(wrapping(a), axis=%d)", axis)
		if shape[axis] > 1 && a.DType() < gpu.Complex64 {
			p.near(a.Gradient(axis, 0.3), "np.gradient(wide(a), 0.3, axis=%d)", axis)
		}
	})
}

func TestOrderAgreesWithNumPy(t *testing.T) {
	besideNumPy(t, realTypes, func(p *peer, random *rand.Rand, a *gpu.Array, axis int) {
		p.same(a.Sort(axis), "np.sort(a, %d)", axis)
		p.same(a.ArgSort(axis), "a.argsort(%d, kind='stable')", axis)
		p.same(a.TakeAlong(axis, a.ArgSort(axis)), "np.sort(a, %d)", axis)
		values, counts := a.UniqueCounts()
		p.same(a.Unique(), "np.unique(a)")
		p.same(counts, "np.unique(a, return_counts=True)[1]")
		p.same(values.SearchSorted(a), "np.unique(a).searchsorted(a)")
		p.same(a.Reshape(-1).Sort(0).SearchSortedRight(a), "np.sort(a, None).searchsorted(a, 'right')")

		// NumPy makes NaN of an infinity beside a quantile.
		f, q := p.let("f", gpu.Where(a.IsInf(0), 1, a)), pick(random, 0, 0.1, 0.77, 1)
		p.near(f.Median(), "np.median(wide(f))")
		p.near(f.Median(axis), "np.median(wide(f), %d)", axis)
		p.near(f.Quantile(q, axis, gpu.KeepAxes), "np.quantile(wide(f), %g, %d, keepdims=True)", q, axis)
		p.near(f.SkipNaN().Quantile(q, axis), "np.nanquantile(wide(f), %g, %d)", q, axis)
		p.near(f.Among(f.Greater(1)).Median(), "np.median(wide(f[f > 1]))")
	})
}

func TestStatisticsAgreeWithNumPy(t *testing.T) {
	besideNumPy(t, realTypes, func(p *peer, random *rand.Rand, a *gpu.Array, _ int) {
		axes := random.Perm(len(a.Shape()))[random.IntN(len(a.Shape())):]
		kept := append([]int{gpu.KeepAxes}, axes...)
		p.near(a.Std(kept...), "wide(a).std(%v, keepdims=True)", axes)
		p.near(a.Greater(300).AnyAlong(axes...), "(a > 300).any(%v)", axes)
		p.near(a.AllAlong(kept...), "a.all(%v, keepdims=True)", axes)
		p.near(p.let("f", a.Cos().Div(50).Add(1)).Product(axes...), "wide(f).prod(%v)", axes)
		p.same(p.let("k", a.As(gpu.Int16)).Product(axes...), "k.prod(%v)", axes)
		numbers, within := a.SkipNaN(), a.Among(a.Greater(0))
		p.same(numbers.Count(axes...), "(a == a).sum(%v)", axes)
		p.near(numbers.Sum(axes...), "np.nansum(wrapping(a), %v)", axes)
		p.near(numbers.Std(kept...), "np.nanstd(wide(a), %v, keepdims=True)", axes)
		p.same(numbers.Min(axes...), "np.nanmin(a, %v)", axes)
		p.same(numbers.Max(kept...), "np.nanmax(a, %v, keepdims=True)", axes)
		p.near(within.Mean(axes...), "wide(a).mean(%v, where=a > 0)", axes)
		p.near(within.Variance(axes...), "wide(a).var(%v, where=a > 0)", axes)
	})
}

func TestTotalsAgreeWithNumPy(t *testing.T) {
	besideNumPy(t, allTypes, func(p *peer, random *rand.Rand, a *gpu.Array, _ int) {
		d, bins := a.Device(), pick(random, 1, 7, 300, 70_000)
		k := p.let("k", d.Uniform(gpu.Float64, bins, a.Shape()...).Mul(bins).As(gpu.Int32))
		p.same(k.BinCount(9), "np.bincount(k.ravel(), minlength=9)")
		p.near(k.BinSum(a, bins), "added(np.zeros(%d, wrapping(a).dtype), k, a)", bins)
		b := p.let("b", input(d, 1, gpu.Float64, []int{2, bins}))
		p.near(b.AddAt(a, -1, k.Sub(bins)), "added(b.astype(wide(a).dtype), (-1, k), a)")
		p.near(b.AddAt(2, gpu.Ellipsis, k), "added(b.copy(), (..., k), 2)")
	})
}

func TestMatMulAgreesWithNumPy(t *testing.T) {
	types := []gpu.DType{gpu.Float32, gpu.Float64, gpu.Float32, gpu.Complex64, gpu.Int16, gpu.Float32, gpu.Float64}
	besideNumPy(t, types, func(p *peer, random *rand.Rand, a *gpu.Array, _ int) {
		d, sizes := a.Device(), []int{1, 3, 9, 16, 37, 64, 130, 200}
		m, depth, n := pick(random, sizes...), pick(random, append(sizes, 0, 520, 2100)...), pick(random, sizes...)
		if devicetest.Slow(d) {
			depth = min(depth, 1_000_000/(m*n))
		}
		factor := func(name string, shape ...int) *gpu.Array {
			x := d.Normal(gpu.Float64, random.IntN(99), shape...).Mul(50)
			if a.DType() == gpu.Complex64 {
				x = gpu.Complex(x, x.Flip(0))
			}
			return p.let(name, x.As(a.DType()).Compute())
		}
		x, y, v := factor("x", 2, m, depth), factor("y", depth, n), factor("v", depth)
		p.near(x.MatMul(y), "wide(x) @ wide(y)")
		p.near(y.T().MatMul(x.Index(0, 1).T()), "wide(y).T @ wide(x)[1].T")
		p.near(x.Flip(1).Conj().MatMul(x.Transpose(0, 2, 1).SliceStep(2, 0, m, 2)), "wide(x)[:, ::-1].conj() @ wide(x).swapaxes(1, 2)[..., ::2]")
		p.near(x.MatMul(v), "wide(x) @ wide(v)")
		p.near(v.MatMul(y), "wide(v) @ wide(y)")
	})
}

func TestPoissonCountsFollowTheirDistribution(t *testing.T) {
	devicetest.Each(t, func(t *testing.T, d *gpu.Device) {
		n := 400_000
		if devicetest.Slow(d) {
			n = 10_000
		}
		for seed, mean := range []float64{0.05, 1, 9.9, 10, 47.5, 3000, 1e9} {
			counts := d.Full(gpu.Float64, mean, n).Poisson(seed).Float64s()
			slices.Sort(counts)
			// The Kolmogorov distance, which a true sample exceeds once in 100,000 times.
			var below, distance float64
			for k := math.Floor(max(mean-9*math.Sqrt(mean), 0)); k <= counts[n-1]; k++ {
				logFactorial, _ := math.Lgamma(k + 1)
				below += math.Exp(k*math.Log(mean) - mean - logFactorial)
				have, _ := slices.BinarySearch(counts, k+0.5)
				distance = max(distance, math.Abs(float64(have)/float64(n)-below))
			}
			if !(counts[0] >= 0 && distance < 2.5/math.Sqrt(float64(n))) {
				t.Errorf("mean %g: counts from %g, at a distance of %g from the distribution", mean, counts[0], distance)
			}
		}
		if got := fmt.Sprint(d.FromSlice([]float64{0, -1, nan, inf}).Poisson(1).Float64s()); got != "[0 NaN NaN NaN]" {
			t.Errorf("means at and beyond the limits give %s", got)
		}
	})
}

func TestEverydayOperationsNameWhatIsWrong(t *testing.T) {
	a, k := gpu.CPU().Zeros(gpu.Float32, 2, 3), gpu.CPU().FromSlice([]int{-1, 3})
	for want, call := range map[string]func() *gpu.Array{
		"[2 3] and [2 3]":        func() *gpu.Array { return a.MatMul(a) },
		"widths of 0 or more":    func() *gpu.Array { return a.Pad(gpu.Wrap, 1, -1) },
		"cannot repeat -1":       func() *gpu.Array { return a.Tile(-1) },
		"from 0 to 1, have 50":   func() *gpu.Array { return a.Quantile(50) },
		"have the element -1":    func() *gpu.Array { return k.BinCount(0) },
		"counted for integers":   func() *gpu.Array { return a.BinCount(0) },
		"sorted vector":          func() *gpu.Array { return a.SearchSorted(1) },
		"the mask is empty":      func() *gpu.Array { return a.Among(a.Greater(0)).Max(0) },
		"index 3":                func() *gpu.Array { return a.AddAt(1, 0, k) },
		"Meshgrid wants vectors": func() *gpu.Array { return gpu.Meshgrid(a) },
		"cannot broadcast":       func() *gpu.Array { return a.BroadcastTo(3) },
		"at least 2 elements":    func() *gpu.Array { return a.Slice(0, 0, 1).Gradient(0, 1) },
		"wants integer indices":  func() *gpu.Array { return a.TakeAlong(0, a) },
	} {
		if err := gpu.Try(func() { call().Compute() }); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("have %v, want %q", err, want)
		}
	}
}
