package bench

import (
	"context"
	"fmt"
	"math"

	"github.com/gopherscope/gopherscope/gpu"
	"github.com/gopherscope/gopherscope/stdlib/sparse"
)

// eachEntry visits the 15-point graph Laplacian of a tetrahedral grid of n³ nodes, plus 0.01 on the diagonal.
func eachEntry(n int, visit func(row, column int, value float64)) {
	for row := range n * n * n {
		degree := 0.0
		for step := 1; step < 8; step++ {
			for sign := -1; sign <= 1; sign += 2 {
				z, y, x := row/n/n+sign*(step>>2), row/n%n+sign*(step>>1&1), row%n+sign*(step&1)
				if min(z, y, x) >= 0 && max(z, y, x) < n {
					visit(row, (z*n+y)*n+x, -1)
					degree++
				}
			}
		}
		visit(row, row, degree+0.01)
	}
}

func gridMatrix(n int) *sparse.CSR {
	nodes := n * n * n
	i, j, v := make([]int, 0, 15*nodes), make([]int, 0, 15*nodes), make([]float64, 0, 15*nodes)
	eachEntry(n, func(row, column int, value float64) { i, j, v = append(i, row), append(j, column), append(v, value) })
	return sparse.FromTriplets(nodes, nodes, i, j, v)
}

// mismatch returns |y - Ax| / |y| by a plain loop.
func mismatch(n int, x, y *gpu.Array) float64 {
	in, rest := x.Float64s(), y.Float64s()
	eachEntry(n, func(row, column int, value float64) { rest[row] -= value * in[column] })
	squares := 0.0
	for _, v := range rest {
		squares += v * v
	}
	return math.Sqrt(squares) / y.Norm().Item()
}

func spmvWorkload(_ context.Context, d *gpu.Device, report reporter) error {
	const n = 160
	a, x := gridMatrix(n), d.Uniform(gpu.Float64, 1, n*n*n)
	defer a.Free()
	return report.time(d, "", 15, op(func() *gpu.Array { return a.Mul(x) }), func(y *gpu.Array) error {
		return within("the relative error", mismatch(n, x, y), 1e-14)
	})
}

func cgWorkload(ctx context.Context, d *gpu.Device, report reporter) error {
	for _, n := range []int{36, 100} {
		a, b := gridMatrix(n), d.Uniform(gpu.Float64, 1, n*n*n)
		err := report.time(d, fmt.Sprint("n=", n), 3, func() (*gpu.Array, error) {
			r, err := sparse.CG(ctx, a, b, sparse.Options{Tolerance: 1e-8})
			if err != nil {
				return nil, err
			}
			return r.X, nil
		}, func(x *gpu.Array) error { return within("the relative residual", mismatch(n, x, b), 1e-8) })
		if a.Free(); err != nil {
			return err
		}
	}
	return nil
}
