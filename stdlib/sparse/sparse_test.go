package sparse_test

import (
	"context"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/gonum/mat"

	"github.com/gopherscope/gopherscope/gpu"
	"github.com/gopherscope/gopherscope/internal/progress"
	"github.com/gopherscope/gopherscope/stdlib/sparse"
	"github.com/gopherscope/gopherscope/tools/devicetest"
)

// A pair is one matrix as triplets and as gonum's dense matrix.
type pair struct {
	i, j  []int
	v     []float64
	dense *mat.Dense
}

func (p *pair) add(i, j int, v float64) {
	p.i, p.j, p.v = append(p.i, i), append(p.j, j), append(p.v, v)
	p.dense.Set(i, j, p.dense.At(i, j)+v)
}

func (p *pair) on(d *gpu.Device) *sparse.CSR {
	defer gpu.SetDefault(gpu.Default())
	gpu.SetDefault(d)
	rows, cols := p.dense.Dims()
	return sparse.FromTriplets(rows, cols, p.i, p.j, p.v)
}

// randomPair has whole values, so that sums are exact; duplicates; empty rows; and one long row.
func randomPair(random *rand.Rand, rows, cols, count int) *pair {
	p := &pair{dense: mat.NewDense(rows, cols, nil)}
	for k := range count {
		p.add([]int{0, random.IntN(rows), random.IntN(rows)}[k%3], random.IntN(cols), float64(random.IntN(19)-9))
	}
	return p
}

func equals(t *testing.T, name string, m *sparse.CSR, want mat.Matrix) {
	t.Helper()
	rows, cols := m.Dims()
	got, seen := mat.NewDense(rows, cols, nil), map[[2]int]bool{}
	i, j, v := m.Triplets()
	for k := range v {
		if got.Set(i[k], j[k], v[k]); seen[[2]int{i[k], j[k]}] {
			t.Fatalf("%s: (%d, %d) is stored twice", name, i[k], j[k])
		}
		seen[[2]int{i[k], j[k]}] = true
	}
	if !mat.Equal(got, want) {
		t.Errorf("%s: %v differs from the dense matrix", name, m)
	}
}

func TestProductsMatchGonum(t *testing.T) {
	devicetest.Each(t, func(t *testing.T, d *gpu.Device) {
		random := rand.New(rand.NewPCG(1, 1))
		for n, c := range [][4]int{{1, 1, 0, 1}, {1, 1, 3, 1}, {7, 13, 30, 1}, {257, 43, 900, 1}, {12, 600, 3000, 3}, {3368, 16, 2000, 8}, {34, 34, 200, 2}} {
			rows, cols := c[0], c[1]
			a, b := randomPair(random, rows, cols, c[2]), randomPair(random, cols, 5, 2*cols)
			m := a.on(d).As([]gpu.DType{gpu.Float64, gpu.Float32}[n%2]).Blocked(c[3])
			name := fmt.Sprint(c)
			equals(t, name, m, a.dense)
			equals(t, name+" transposed", m.Transpose(), a.dense.T())
			var product mat.Dense
			product.Mul(a.dense, b.dense)
			equals(t, name+" times sparse", m.MulSparse(b.on(d)), &product)
			vectors := d.FromSlice(b.dense.RawMatrix().Data, cols, 5).Transpose()
			devicetest.Close(t, name+" times a batch", m.Mul(vectors).Transpose(), []int{rows, 5}, product.RawMatrix().Data, 0)
			devicetest.Close(t, name+" times a vector", m.Mul(vectors.Index(0, 2).As(gpu.Int32)), []int{rows}, mat.Col(nil, 2, &product), 0)
		}
		none := sparse.FromTriplets(0, 3, nil, nil, nil).To(d)
		devicetest.Close(t, "no rows", none.Mul(d.Zeros(gpu.Float64, 3)), []int{0}, []float64{}, 0)
		devicetest.Close(t, "no columns", none.Transpose().Mul(d.Zeros(gpu.Float64, 0)), []int{3}, []float64{0, 0, 0}, 0)
	})
}

// chain returns n nodes of three strongly coupled unknowns, each tied to the next node's. A drift makes it unsymmetric.
func chain(nodes int, drift float64) *pair {
	p := &pair{dense: mat.NewDense(3*nodes, 3*nodes, nil)}
	for i := range 3 * nodes {
		p.add(i, i, 2.1)
		for j := i / 3 * 3; j < i/3*3+3; j++ {
			p.add(i, j, float64(5*(1+i%3)*(1+j%3)*(1+i/3%7)))
		}
		if i >= 3 {
			p.add(i, i-3, -1-drift)
			p.add(i-3, i, -1+drift)
		}
	}
	return p
}

type solver func(context.Context, *sparse.CSR, *gpu.Array, sparse.Options) (*sparse.Result, error)

func TestSolversMatchGonum(t *testing.T) {
	devicetest.Each(t, func(t *testing.T, d *gpu.Device) {
		for name, c := range map[string]struct {
			solve solver
			drift float64
		}{"CG": {sparse.CG, 0}, "BiCGStab": {sparse.BiCGStab, 0.3}} {
			for _, nodes := range []int{1, 89} {
				p, b := chain(nodes, c.drift), d.Normal(gpu.Float64, nodes, 3*nodes)
				var want mat.VecDense
				if err := want.SolveVec(p.dense, mat.NewVecDense(3*nodes, b.Float64s())); err != nil {
					t.Fatal(err)
				}
				iterations := map[sparse.Preconditioner]int{}
				for _, pre := range []sparse.Preconditioner{sparse.Jacobi, sparse.BlockJacobi, sparse.Identity} {
					m := p.on(d)
					if pre != sparse.Jacobi {
						m = m.Blocked(3)
					}
					r, err := c.solve(t.Context(), m, b, sparse.Options{Preconditioner: pre, Tolerance: 1e-11})
					if err != nil {
						t.Fatal(name, pre, err)
					}
					// The error is at most the residual, 1e-11 of |b| = 16, over the least eigenvalue, 0.1.
					devicetest.Close(t, fmt.Sprint(name, pre), r.X, b.Shape(), want.RawVector().Data, 2e-9)
					if !r.Converged || len(r.History) != r.Iterations+1 || r.History[0] != 1 || r.History[r.Iterations] > 1e-11 {
						t.Errorf("%s %d: %v with history %v", name, pre, r, r.History)
					}
					iterations[pre] = r.Iterations
				}
				if iterations[sparse.BlockJacobi] >= iterations[sparse.Jacobi] {
					t.Errorf("%s: block Jacobi does not help: %v", name, iterations)
				}
				o := sparse.Options{Preconditioner: sparse.BlockJacobi, Tolerance: 1e-3}
				single, err := c.solve(t.Context(), p.on(d).As(gpu.Float32).Blocked(3), b, o)
				if err != nil || single.X.DType() != gpu.Float32 || p.on(d).Mul(single.X).Sub(b).Norm().Item() > 1.1e-3*b.Norm().Item() {
					t.Errorf("%s in float32: %v, %v", name, single, err)
				}
				guess := d.FromSlice(want.RawVector().Data)
				if r, err := c.solve(t.Context(), p.on(d), b, sparse.Options{Guess: guess}); err != nil || r.Iterations != 0 {
					t.Errorf("%s from the solution: %v, %v", name, r, err)
				}
			}
		}
	})
}

func TestCGOnALongRodHasTheClosedForm(t *testing.T) {
	// -u'' + 0.01 u = a point source has u = ratio^distance / sqrt(2.01² - 4), far from the ends.
	const n = 7001
	i, j, v, source := []int{0}, []int{0}, []float64{2.01}, make([]float64, n)
	for k := 1; k < n; k++ {
		i, j, v = append(i, k, k, k-1), append(j, k, k-1, k), append(v, 2.01, -1, -1)
	}
	source[n/2] = 1
	want, root := make([]float64, n), math.Sqrt(2.01*2.01-4)
	for k := range want {
		want[k] = math.Pow((2.01-root)/2, math.Abs(float64(k-n/2))) / root
	}
	devicetest.Each(t, func(t *testing.T, d *gpu.Device) {
		var first []float64
		for range 2 {
			r, err := sparse.CG(t.Context(), sparse.FromTriplets(n, n, i, j, v).To(d), d.FromSlice(source), sparse.Options{})
			if err != nil {
				t.Fatal(err)
			}
			devicetest.Close(t, "u", r.X, nil, want, 1e-8/0.01)
			if first != nil && !slices.Equal(first, r.X.Float64s()) {
				t.Error("a rerun differs")
			}
			first = r.X.Float64s()
		}
	})
}

func TestFailuresAreReported(t *testing.T) {
	devicetest.Each(t, func(t *testing.T, d *gpu.Device) {
		of := func(v ...float64) *sparse.CSR {
			return sparse.FromTriplets(2, 2, []int{0, 0, 1, 1}, []int{0, 1, 0, 1}, v).To(d)
		}
		b, long := d.FromSlice([]float64{1, 0}), d.Normal(gpu.Float64, 1, 60)
		for _, c := range []struct {
			solve solver
			a     *sparse.CSR
			b     *gpu.Array
			o     sparse.Options
			kind  error
			want  string
		}{
			{sparse.CG, of(1, 2, 2, 1), b, sparse.Options{}, sparse.ErrNotPositiveDefinite, "iteration 2"},
			{sparse.CG, of(1, 0, 0, -1), b, sparse.Options{}, sparse.ErrNotPositiveDefinite, "row 1"},
			{sparse.CG, of(1, 1, 1, 1), b, sparse.Options{}, sparse.ErrNotPositiveDefinite, ""},
			{sparse.CG, of(1, 5, -5, 1), b, sparse.Options{MaxIterations: 30}, sparse.ErrNotConverged, "not symmetric"},
			{sparse.CG, chain(20, 0).on(d), long, sparse.Options{MaxIterations: 3}, sparse.ErrNotConverged, "in 3 iterations"},
			{sparse.CG, chain(20, 0).on(d).As(gpu.Float32), long, sparse.Options{Tolerance: 1e-9}, sparse.ErrNotConverged, "1e-09 was wanted"},
			{sparse.BiCGStab, of(1, 1, 1, 1), b, sparse.Options{}, sparse.ErrNotConverged, "BiCGStab"},
			{sparse.BiCGStab, of(0, 1, 1, 0), b, sparse.Options{}, nil, "row 0 cannot be inverted"},
			{sparse.CG, of(1, math.NaN(), 0, 1), b, sparse.Options{}, nil, "NaN"},
			{sparse.CG, of(1, 0, 0, 1), b.Log(), sparse.Options{}, nil, "right-hand side"},
			{sparse.CG, of(1, 0, 0, 1), long, sparse.Options{}, nil, "2x2 and shape [60]"},
			{sparse.CG, of(1, 0, 0, 1), b, sparse.Options{Preconditioner: sparse.BlockJacobi}, nil, "Blocked"},
			{sparse.CG, nil, b, sparse.Options{}, nil, "nil"},
		} {
			r, err := c.solve(t.Context(), c.a, c.b, c.o)
			if err == nil || !strings.Contains(err.Error(), c.want) || c.kind != nil && !errors.Is(err, c.kind) || r != nil && r.Converged {
				t.Errorf("%v, %v; want %v with %q", r, err, c.kind, c.want)
			}
		}
		if r, err := sparse.CG(t.Context(), of(1, 0, 0, 1), b.Mul(0), sparse.Options{}); err != nil || r.X.Norm().Item() != 0 {
			t.Errorf("for zeros: %v, %v", r, err)
		}
		ctx, cancel := context.WithCancel(t.Context())
		ctx = progress.With(ctx, func(u progress.Update) {
			if u.Done > 0 {
				cancel()
			}
		})
		if _, err := sparse.CG(ctx, chain(20, 0).on(d), long, sparse.Options{}); !errors.Is(err, context.Canceled) {
			t.Errorf("cancelled: %v", err)
		}
		devicetest.Panics(t, func() { of(1, 0, 0, 1).Mul(long) }, "2x2", "[60]")
		devicetest.Panics(t, func() { of(1, 0, 0, 1).Blocked(3) }, "divides 2x2, have 3")
	})
	devicetest.Panics(t, func() { sparse.FromTriplets(2, 2, []int{2}, []int{0}, []float64{1}) }, "(2, 0)", "2x2")
	devicetest.Panics(t, func() { chain(1, 0).on(gpu.CPU()).Mul(devicetest.CUDA(t).Zeros(gpu.Float64, 3)) }, "cpu", "cuda")
}
