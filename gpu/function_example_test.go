package gpu_test

import (
	"fmt"
	"math"

	"github.com/gopherscope/gopherscope/gpu"
)

func ExampleMap() {
	hu, weights := gpu.FromSlice([]int16{0, 20, 400}), gpu.Full(gpu.Float32, 2)
	soft := gpu.Map(func(hu, w float32) float32 { return w * float32(math.Exp(float64(-hu*hu/800))) }, hu, weights)
	fmt.Printf("%.3f\n", soft.Float64s())
	// Output: [2.000 1.213 0.000]
}

func ExampleMapReduce() {
	a, b := gpu.FromSlice([]float64{1, 5, 2}), gpu.FromSlice([]float64{2, 1, 2})
	fmt.Println(gpu.MapReduce(func(x, y float64) float64 { return math.Abs(x - y) }, math.Max, a, b))
	// Output: 4
}

func ExampleStencil() {
	squares := gpu.Arange(gpu.Float32, 5).Pow(2)
	second := func(p gpu.Point) float32 { return p.At(0, 0, 1) + p.At(0, 0, -1) - 2*p.At(0, 0, 0) }
	fmt.Println(gpu.Stencil(second, squares).Float64s(), gpu.StencilWith(gpu.Mirror, second, squares).Float64s())
	// Output: [1 2 2 2 -7] [2 2 2 2 -14]
}

func ExampleMap_lines() {
	echoes := gpu.FromSlice([][]float64{{8, 9}, {4, 3}, {2, 1}}) // three echoes of two voxels
	decay := func(line []float64) (start, ratio float64) { return line[0], line[0] / line[1] }
	fmt.Println(gpu.Map(decay, echoes.MoveAxis(0, -1)).Float64s())
	// Output: [8 9 2 3]
}

func ExampleExplain() {
	a := gpu.Uniform(gpu.Float32, 1, 100, 100).Compute()
	for _, pass := range gpu.Explain(func() { a.Mul(a).Add(1).Sqrt() }).Passes {
		fmt.Println(pass.Operations, pass.Read, pass.Written)
	}
	// Output: [Mul Add Sqrt] 40000 40000
}

func ExampleCompute() {
	a := gpu.FromSlice([]int{3, 1, 4, 1, 5, 9})
	least, most := a.Min(), a.Max()
	gpu.Compute(least, most) // in one pass
	fmt.Println(least, most)
	// Output: 1 9
}
