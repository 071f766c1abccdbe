package gpu_test

import (
	"fmt"
	"math"

	"github.com/gopherscope/gopherscope/gpu"
)

func ExampleArray_Pad() {
	a := gpu.FromSlice([]int{1, 2, 3})
	fmt.Println(a.Pad(gpu.Mirror, 2).Ints(), a.PadWith(9, 0, 1).Ints())
	// Output: [3 2 1 2 3 2 1] [1 2 3 9]
}

func ExampleArray_Tile() {
	a := gpu.FromSlice([]int{1, 2, 3})
	fmt.Println(a.Tile(2).Ints(), a.Repeat(0, 2).Ints(), a.Roll(0, 1).Ints(), a.BroadcastTo(4, 3).Shape())
	// Output: [1 2 3 1 2 3] [1 1 2 2 3 3] [3 1 2] [4 3]
}

func ExampleMeshgrid() {
	grids := gpu.Meshgrid(gpu.FromSlice([]int{1, 2}), gpu.FromSlice([]int{7, 8, 9}))
	fmt.Println(grids.Get(0).Ints(), grids.Get(1).Ints())
	// Output: [1 1 1 2 2 2] [7 8 9 7 8 9]
}

func ExampleArray_Gradient() {
	a := gpu.FromSlice([]float64{0, 1, 4, 9})
	fmt.Println(a.Diff(0).Float64s(), a.Gradient(0, 0.5).Float64s())
	// Output: [1 3 5] [2 4 8 10]
}

func ExampleArray_Sort() {
	a := gpu.FromSlice([]int{30, 10, 20})
	order := a.ArgSort(0)
	fmt.Println(a.Sort(0).Ints(), order.Ints(), a.Neg().TakeAlong(0, order).Ints())
	// Output: [10 20 30] [1 2 0] [-10 -20 -30]
}

func ExampleArray_Quantile() {
	a := gpu.FromSlice([][]float64{{4, 0, 8}, {1, 9, 5}})
	fmt.Println(a.Median(1).Float64s(), a.Quantile(0.25, 1).Float64s())
	// Output: [4 5] [2 3]
}

func ExampleArray_UniqueCounts() {
	labels := gpu.FromSlice([]int{40, 7, 40, 9})
	values, counts := labels.UniqueCounts()
	fmt.Println(values.Ints(), counts.Ints(), labels.Unique().SearchSorted(labels).Ints(), values.SearchSortedRight(9).Item())
	// Output: [7 9 40] [1 1 2] [2 0 2 1] 2
}

func ExampleArray_BinSum() {
	labels, image := gpu.FromSlice([]int{0, 2, 2, 1}), gpu.FromSlice([]float64{5, 1, 2, 7})
	fmt.Println(labels.BinSum(image, 0).Div(labels.BinCount(0)).Float64s())
	// Output: [5 7 1.5]
}

func ExampleArray_AddAt() {
	fmt.Println(gpu.Zeros(gpu.Int32, 3).AddAt(5, []int{2, 0, 2}).Ints())
	// Output: [5 0 10]
}

func ExampleArray_MatMul() {
	turn := gpu.FromSlice([][]float64{{0, -1}, {1, 0}})
	fmt.Println(turn.MatMul(gpu.FromSlice([]float64{3, 4})).Float64s(), turn.MatMul(turn.T()).Ints())
	// Output: [-4 3] [1 0 0 1]
}

func ExampleArray_Product() {
	a := gpu.FromSlice([][]int{{2, 3}, {0, 4}})
	fmt.Println(a.Product(1).Ints(), a.AnyAlong(1).Ints(), a.AllAlong(1, gpu.KeepAxes).Shape())
	// Output: [6 0] [1 1] [2 1]
}

func ExampleArray_SkipNaN() {
	numbers := gpu.FromSlice([][]float64{{1, math.NaN(), 5}, {2, 4, 9}}).SkipNaN()
	fmt.Println(numbers.Mean(1).Float64s(), numbers.Count(1).Ints(), numbers.Median().Item(), numbers.Quantile(1, 0).Float64s())
	// Output: [3 5] [2 3] 4 [2 4 9]
}

func ExampleArray_Poisson() {
	photons := gpu.Full(gpu.Float32, 40, 10_000).Poisson(1)
	fmt.Printf("%.0f\n", photons.Mean().Item())
	// Output: 40
}
