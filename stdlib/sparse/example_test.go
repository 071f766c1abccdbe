package sparse_test

import (
	"context"
	"fmt"
	"os"

	"github.com/gopherscope/gopherscope/gpu"
	"github.com/gopherscope/gopherscope/stdlib/sparse"
)

func ExampleFromTriplets() {
	// The two triplets at (0, 0) add up.
	a := sparse.FromTriplets(2, 3, []int{0, 1, 0, 0}, []int{0, 1, 2, 0}, []float64{1, 3, 2, 4})
	fmt.Println(a.Dims())
	fmt.Println(a.Triplets())
	// Output:
	// 2 3
	// [0 0 1] [0 2 1] [5 2 3]
}

func ExampleCSR_Mul() {
	a := sparse.FromTriplets(2, 3, []int{0, 0, 1}, []int{0, 2, 1}, []float64{5, 2, 3})
	fmt.Println(a.Mul(gpu.FromSlice([]float64{1, 10, 100})).Float64s())
	// Output: [205 30]
}

func ExampleCSR_MulSparse() {
	a := sparse.FromTriplets(2, 3, []int{0, 0, 1}, []int{0, 2, 1}, []float64{5, 2, 3})
	fmt.Println(a.MulSparse(a.Transpose()).Triplets())
	// Output: [0 1] [0 1] [29 9]
}

func ExampleCSR_Blocked() {
	a := sparse.FromTriplets(4, 4, []int{0, 1, 3}, []int{0, 1, 2}, []float64{1, 2, 3})
	fmt.Println(a.Blocked(2).As(gpu.Float32).To(gpu.CPU()))
	// Output: 4x4 sparse float32 on cpu, 8 stored in 2x2 blocks
}

func ExampleCG() {
	a := sparse.FromTriplets(2, 2, []int{0, 0, 1, 1}, []int{0, 1, 0, 1}, []float64{4, 1, 1, 3})
	r, err := sparse.CG(context.Background(), a, gpu.FromSlice([]float64{6, 7}), sparse.Options{})
	if err != nil {
		panic(err)
	}
	fmt.Printf("%.6g after %d iterations\n", r.X.Float64s(), r.Iterations)
	// Output: [1 2] after 2 iterations
}

func ExampleBiCGStab() {
	a := sparse.FromTriplets(2, 2, []int{0, 0, 1, 1}, []int{0, 1, 0, 1}, []float64{4, 2, -1, 3})
	r, err := sparse.BiCGStab(context.Background(), a, gpu.FromSlice([]float64{8, 5}), sparse.Options{})
	if err != nil {
		panic(err)
	}
	fmt.Printf("%.6g\n", r.X.Float64s())
	// Output: [1 2]
}

func ExampleNewKronecker() {
	// Two nodes of one kind, with two fields at each: S = [2 -1; -1 2], M = I, D = (1, 3) and C = [1 1; 1 2].
	d := gpu.Default()
	pattern := sparse.NewPattern(d, []int32{0, 1, 2}, []int32{0, 2, 4}, []int32{0, 0}, []int32{0, 1, 1, 0})
	a := sparse.NewKronecker(pattern, d.FromSlice([]float64{2, 1, -1, 0, 2, 1, -1, 0}), 2, []float64{1, 3, 1, 1, 1, 2})
	b := a.Mul(d.FromSlice([]float64{1, 2, 3, 4}))
	solved, _ := a.CG(context.Background(), b)
	fmt.Printf("%v %.3f %d\n", b.Float64s(), solved.X.Float64s(), a.CSR().Stored())
	// Output: [2 5 12 29] [1.000 2.000 3.000 4.000] 16
}

func ExampleRead() {
	dir, _ := os.MkdirTemp("", "example")
	defer os.RemoveAll(dir)
	if err := sparse.Write(dir+"/a.mtx.gz", sparse.FromTriplets(2, 3, []int{1, 0}, []int{2, 1}, []float64{0.1, -4})); err != nil {
		panic(err)
	}
	m, err := sparse.Read(dir + "/a.mtx.gz")
	if err != nil {
		panic(err)
	}
	fmt.Println(m.Triplets())
	// Output: [0 1] [1 2] [-4 0.1]
}
