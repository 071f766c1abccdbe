package gpu_test

import (
	"fmt"
	"image"
	"math"

	"gonum.org/v1/gonum/mat"

	"github.com/gopherscope/gopherscope/gpu"
)

func ExampleFromSlice() {
	a := gpu.FromSlice([]int16{1, 2, 3, 40, 50, 60}, 2, 3)
	fmt.Println(a.Shape(), a.DType(), a.Len(), a.Bytes(), a.At(1, -1))
	fmt.Println(a.To(gpu.CPU()))
	// Output:
	// [2 3] int16 6 12 60
	// int16 [2 3] on cpu
	// [[ 1  2  3]
	//  [40 50 60]]
}

func ExampleZeros() {
	fmt.Println(gpu.Zeros(gpu.Uint8, 3).ToSlice(), gpu.Full(gpu.Float32, 0.5, 2).Float32s())
	// Output: [0 0 0] [0.5 0.5]
}

func ExampleArange() {
	fmt.Println(gpu.Arange(gpu.Int32, 1000).Reshape(-1, 20).To(gpu.CPU()))
	// Output:
	// int32 [50 20] on cpu
	// [[  0   1   2 ...  17  18  19]
	//  [ 20  21  22 ...  37  38  39]
	//  [ 40  41  42 ...  57  58  59]
	//  ...
	//  [940 941 942 ... 957 958 959]
	//  [960 961 962 ... 977 978 979]
	//  [980 981 982 ... 997 998 999]]
}

func ExampleUniform() {
	// The share of a square that lies in its quarter circle.
	points := gpu.Uniform(gpu.Float32, 1, 1_000_000, 2)
	fmt.Printf("%.2f\n", 4*points.Norm(1).Less(1).Mean().Item())
	// Output: 3.14
}

func ExampleNormal() {
	noise := gpu.Normal(gpu.Float32, 7, 500, 500).Mul(3).Add(10)
	fmt.Printf("%.1f %.1f\n", noise.Mean().Item(), noise.Std().Item())
	// Output: 10.0 3.0
}

func ExampleOpen() {
	d, err := gpu.Open("cpu")
	if err != nil {
		panic(err)
	}
	fmt.Println(d.Zeros(gpu.Float32, 2).Device().Kind())
	// Output: cpu
}

func ExampleTry() {
	err := gpu.Try(func() { gpu.Zeros(gpu.Uint8, 2).Add(gpu.Zeros(gpu.Uint8, 3)) })
	fmt.Println(err)
	// Output: gpu: shapes [2] and [3] do not broadcast
}

func ExampleArray_Free() {
	a := gpu.Zeros(gpu.Uint8, 2)
	a.Free()
	fmt.Println(gpu.Try(func() { a.Sum() }))
	// Output: gpu: the uint8 array of shape [2] was used after Free
}

func ExampleArray_As() {
	fmt.Println(gpu.FromSlice([]float64{-5, 1.9, 300}).As(gpu.Uint8).Ints())
	// Output: [0 1 255]
}

func ExampleArray_Add() {
	a := gpu.FromSlice([][]float32{{1, 2, 3}, {4, 5, 6}})
	fmt.Println(a.Add(gpu.FromSlice([]float32{10, 20, 30})).Float64s())
	fmt.Println(a.Sub(1).Mul(a).Div(2).Float64s())
	fmt.Println(a.Pow(2).Mod(5).Neg().Round().Ints())
	// Output:
	// [11 22 33 14 25 36]
	// [0 1 3 6 10 15]
	// [-1 -4 -4 -1 0 -1]
}

func ExampleArray_Clamp() {
	a := gpu.FromSlice([]int{-3, 0, 8})
	fmt.Println(a.Clamp(-1, 5).Ints(), a.Minimum(0).Ints(), a.Maximum(0).Ints())
	// Output: [-1 0 5] [-3 0 0] [0 0 8]
}

func ExampleArray_Less() {
	a := gpu.FromSlice([]int{1, 2, 3})
	fmt.Println(a.Less(2).Ints(), a.LessEqual(2).Ints(), a.Greater(2).Ints(), a.GreaterEqual(2).Ints())
	fmt.Println(a.Equal(1).Or(a.Equal(3)).Ints(), a.NotEqual(1).And(a.Equal(3).Not()).Ints())
	// Output:
	// [1 0 0] [1 1 0] [0 0 1] [0 1 1]
	// [1 0 1] [0 1 0]
}

func ExampleWhere() {
	a := gpu.FromSlice([]float64{1, math.NaN(), math.Inf(1)})
	fmt.Println(a.IsNaN().Ints(), gpu.Where(a.IsFinite(), a, 0).Float64s())
	// Output: [0 1 0] [1 0 0]
}

func ExampleArray_Round() {
	a := gpu.FromSlice([]float64{-1.5, 0.5, 2.7})
	fmt.Println(a.Round().Ints(), a.Floor().Ints(), a.Ceil().Ints(), a.Sign().Ints(), a.Abs().Float64s())
	// Output: [-2 0 3] [-2 0 2] [-1 1 3] [-1 1 1] [1.5 0.5 2.7]
}

func ExampleArray_Sqrt() {
	a := gpu.FromSlice([]float64{1, 100})
	fmt.Printf("%.3f %.3f %.3f\n", a.Sqrt().Float64s(), a.Log10().Float64s(), a.Log().Exp().Float64s())
	// Output: [1.000 10.000] [0.000 2.000] [1.000 100.000]
}

func ExampleArray_Sin() {
	a := gpu.Full(gpu.Float64, 0.5)
	back := gpu.Stack(0, a.Sin().Asin(), a.Cos().Acos(), a.Tan().Atan(), a.Sin().Atan2(a.Cos()))
	fmt.Printf("%.3f %.3f\n", back.Float64s(), a.Tanh().Item())
	// Output: [0.500 0.500 0.500 0.500] 0.462
}

func ExampleComplex() {
	z := gpu.Complex(gpu.FromSlice([]float32{3}), 4)
	fmt.Println(z.Conj().Complex128s(), z.Real().Item(), z.Imag().Item())
	fmt.Printf("%.3f %.3f\n", z.Abs().Item(), z.Angle().Item())
	// Output:
	// [(3-4i)] 3 4
	// 5.000 0.927
}

func ExampleArray_Slice() {
	a := gpu.FromSlice([][]float32{{1, 2, 3}, {4, 5, 6}})
	fmt.Println(a.Slice(1, 1, 3).Ints(), a.SliceStep(1, 0, 3, 2).Ints(), a.Index(0, -1).Ints(), a.Flip(1).Ints())
	// Output: [2 3 5 6] [1 3 4 6] [4 5 6] [3 2 1 6 5 4]
}

func ExampleArray_Transpose() {
	a := gpu.FromSlice([][]float32{{1, 2, 3}, {4, 5, 6}})
	fmt.Println(a.Transpose().Shape(), a.Transpose().Ints())
	// Output: [3 2] [1 4 2 5 3 6]
}

func ExampleArray_Take() {
	density, labels := gpu.FromSlice([]float64{0, 0.9, 1.8}), gpu.FromSlice([]uint8{2, 0, 1, 1})
	fmt.Println(density.Take(0, labels).Float64s())
	// Output: [1.8 0 0.9 0.9]
}

func ExampleStack() {
	a := gpu.FromSlice([][]float32{{1, 2, 3}, {4, 5, 6}})
	fmt.Println(gpu.Stack(0, a, a).Shape(), gpu.Concat(0, a, a).Shape())
	// Output: [2 2 3] [4 3]
}

func ExampleArray_Sum() {
	a := gpu.FromSlice([][]float32{{1, 2, 3}, {4, 5, 6}})
	fmt.Println(a.Sum(), a.Sum(0).Float64s(), a.Mean(1).Float64s(), a.Variance(0).Float64s())
	// Output: 21 [5 7 9] [2 5] [2.25 2.25 2.25]
}

func ExampleArray_Max() {
	a := gpu.FromSlice([][]int{{3, 9, 2}, {7, 1, 9}})
	fmt.Println(a.Max(), a.ArgMax(), a.Min(1).Ints(), a.ArgMin(1).Ints())
	// Output: 9 1 [2 1] [2 1]
}

func ExampleArray_Dot() {
	a := gpu.FromSlice([]float64{3, 4})
	fmt.Println(a.Dot(a), a.Norm())
	// Output: 25 5
}

func ExampleArray_CumSum() {
	a := gpu.FromSlice([][]float32{{1, 2, 3}, {4, 5, 6}})
	fmt.Println(a.CumSum(1).Ints())
	// Output: [1 3 6 4 9 15]
}

func ExampleArray_Histogram() {
	fmt.Println(gpu.FromSlice([]float64{0, 1, 1.5, 4, 9}).Histogram(4, 0, 4).Ints())
	// Output: [1 2 0 1]
}

func ExampleArray_Percentiles() {
	fmt.Println(gpu.Arange(gpu.Int32, 11).Percentiles(25, 50, 100))
	// Output: [2.5 5 10]
}

func ExampleFromImage() {
	picture := image.NewGray(image.Rect(0, 0, 3, 2))
	picture.Pix[5] = 200
	negative := gpu.FromImage(picture).Neg().Add(255).As(gpu.Uint8)
	fmt.Println(negative.Shape(), negative.ToImage().At(2, 1))
	// Output: [2 3] {55}
}

func ExampleFromMatrix() {
	m := mat.NewDense(2, 2, []float64{1, 2, 3, 4})
	fmt.Printf("%.0f\n", mat.Det(gpu.FromMatrix(m).Mul(2).ToMatrix()))
	// Output: -8
}
