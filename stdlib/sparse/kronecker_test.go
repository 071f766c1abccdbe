package sparse_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/gonum/mat"

	"github.com/gopherscope/gopherscope/gpu"
	"github.com/gopherscope/gopherscope/stdlib/sparse"
	"github.com/gopherscope/gopherscope/tools/devicetest"
)

func TestKroneckerIsItsSumOfProducts(t *testing.T) {
	const n, kindCount = 23, 3
	devicetest.Each(t, func(t *testing.T, d *gpu.Device) {
		for trial := range 8 {
			size, random := 1+trial%4, rand.New(rand.NewPCG(1, uint64(trial)))
			whole := func(n int) (values []float64) { // so that sums are exact
				for range n {
					values = append(values, float64(random.IntN(9)-4))
				}
				return values
			}
			var blocks, weights []float64
			var s, m [kindCount]*mat.Dense
			for kind := range s {
				s[kind], m[kind] = mat.NewDense(n, n, nil), mat.NewDense(n, n, nil)
			}
			rows, runs, kinds, columns := []int32{0}, []int32{0}, []int32{}, []int32{}
			for row := range n {
				for _, kind := range random.Perm(kindCount)[:1+random.IntN(kindCount)] {
					for _, by := range append([]int{-1}, random.Perm(n - 1)[:random.IntN(12)]...) {
						column, w := (row+1+by)%n, whole(2)
						s[kind].Set(row, column, w[0])
						m[kind].Set(row, column, w[1])
						columns, weights = append(columns, int32(column)), append(weights, w...)
					}
					runs, kinds = append(runs, int32(len(columns))), append(kinds, int32(kind))
				}
				rows = append(rows, int32(len(kinds)))
			}
			want := mat.NewDense(n*size, n*size, nil)
			for kind := range s {
				diagonal, c := whole(size), mat.NewDense(size, size, whole(size*size))
				if trial < 4 {
					c.Add(c, mat.DenseCopyOf(c.T()))
				}
				blocks = slices.Concat(blocks, diagonal, c.RawMatrix().Data)
				var first, second mat.Dense
				first.Kronecker(s[kind], mat.NewDiagDense(size, diagonal))
				second.Kronecker(m[kind], c)
				want.Add(want, &first)
				want.Add(want, &second)
			}
			a, x := sparse.NewKronecker(sparse.NewPattern(d, rows, runs, kinds, columns), d.FromSlice(weights), size, blocks), whole(n*size)
			equals(t, fmt.Sprint("trial ", trial), a.CSR(), want)
			var product mat.VecDense
			product.MulVec(want, mat.NewVecDense(len(x), x))
			if got := a.Mul(d.FromSlice(x)).Float64s(); !slices.Equal(got, product.RawVector().Data) {
				t.Errorf("trial %d: the product is %v, want %v", trial, got, product.RawVector().Data)
			}
		}
	})
}

func TestKroneckerRefusesWhatItCannotIndex(t *testing.T) {
	d, one := gpu.CPU(), []int32{0, 1}
	p := sparse.NewPattern(d, one, one, one[1:], one[:1])
	for want, call := range map[string]func(){
		"rows that rise":     func() { sparse.NewPattern(d, []int32{0, 2}, one, one[:1], one[:1]) },
		"row 0 has no run":   func() { sparse.NewPattern(d, []int32{0, 0, 1}, one, one[:1], one[1:]) },
		"none negative":      func() { sparse.NewPattern(d, one, one, []int32{-1}, one[:1]) },
		"the columns [1]":    func() { sparse.NewPattern(d, one, one, one[:1], one[1:]) },
		"the columns [0 7]":  func() { sparse.NewPattern(d, one, []int32{0, 2}, one[:1], []int32{0, 7}) },
		"each of 2 kinds":    func() { sparse.NewKronecker(p, d.Zeros(gpu.Float64, 2), 1, []float64{1, 1}) },
		"two weights":        func() { sparse.NewKronecker(p, d.Zeros(gpu.Float64, 1), 1, []float64{1, 1, 1, 1}) },
		"the pattern is nil": func() { sparse.NewKronecker(nil, nil, 1, nil) },
	} {
		if err := gpu.Try(call); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("have %v, want an error with %q", err, want)
		}
	}
}
