package gpu_test

import (
	"fmt"

	"github.com/gopherscope/gopherscope/gpu"
)

func ExampleArray_Get() {
	a := gpu.Arange(gpu.Int32, 12).Reshape(3, 4)
	fmt.Println(a.Get(-1, gpu.Span{Step: -2}).Ints())     // a[-1, ::-2]
	fmt.Println(a.Get(gpu.Ellipsis, gpu.NewAxis).Shape()) // a[..., nil]
	fmt.Println(a.Get(a.Greater(8)).Ints())               // a[a > 8]
	fmt.Println(a.Get([]int{0, 2}, []int{1, 3}).Ints())
	// Output:
	// [11 9]
	// [3 4 1]
	// [9 10 11]
	// [1 11]
}

func ExampleArray_With() {
	a := gpu.Arange(gpu.Int32, 5)
	b := a.With(0, a.Greater(2))     // b[b > 2] = 0
	b = b.With(7, gpu.Span{Stop: 2}) // b[:2] = 7
	fmt.Println(a.Ints(), b.Ints())
	// Output: [0 1 2 3 4] [7 7 2 0 0]
}

func ExampleSpan_Indices() {
	fmt.Println(gpu.Span{Start: -2, Step: -3}.Indices(10))
	// Output: 8 3 -3
}

func ExampleArray_Among() {
	a := gpu.FromSlice([]float64{-1, 4, 16})
	roots := a.Sqrt().Among(a.Greater(0))
	fmt.Println(roots.Sum(), roots.Mean(), roots.Variance(), roots.Std(), roots.Min(), roots.Max())
	// Output: 6 3 1 1 2 4
}

func ExampleArray_Nonzero() {
	a := gpu.FromSlice([][]int{{0, 5, 0}, {7, 0, 0}})
	fmt.Println(a.Nonzero().Ints(), a.FlatNonzero().Ints(), a.CountNonzero(), a.Any(), a.All())
	// Output: [0 1 1 0] [1 3] 2 true false
}

func ExampleScalar() {
	b := gpu.Scalar(1).Div(gpu.FromSlice([]float32{2, 4}))
	fmt.Println(b.DType(), b.Float64s())
	// Output: float32 [0.5 0.25]
}

func ExampleArray_BitwiseAnd() {
	a := gpu.FromSlice([]int16{5, 6})
	fmt.Println(a.BitwiseAnd(3).Ints(), a.BitwiseOr(3).Ints(), a.BitwiseXor(3).Ints(), a.BitwiseAndNot(3).Ints())
	fmt.Println(a.Invert().Ints(), a.LeftShift(1).Ints(), a.RightShift(1).Ints())
	// Output:
	// [1 2] [7 7] [6 5] [4 4]
	// [-6 -7] [10 12] [2 3]
}

func ExampleArray_Hypot() {
	a := gpu.FromSlice([]float64{-2.5, 3})
	fmt.Println(a.Trunc().Float64s(), a.RoundAway().Float64s(), a.Copysign(-1).Float64s(), a.Signbit().Ints(), a.IsInf(0).Ints())
	fmt.Printf("%.3f %.3f %.3f\n", a.Hypot(4).Float64s(), a.Exp2().Log2().Float64s(), a.Erf().Float64s())
	// Output:
	// [-2 3] [-3 3] [-2.5 -3] [1 0] [0 0]
	// [4.717 5.000] [-2.500 3.000] [-1.000 1.000]
}

func ExampleLinspace() {
	fmt.Println(gpu.Linspace(1, 2, 5).Float64s(), gpu.Linspace(1, 2, 1).Float64s(), gpu.Linspace(1, 2, 6).Reshape(2, 3).T().Shape())
	// Output: [1 1.25 1.5 1.75 2] [1] [3 2]
}
