package ndimage_test

import (
	"fmt"

	"github.com/gopherscope/gopherscope/gpu"
	"github.com/gopherscope/gopherscope/stdlib/ndimage"
)

func ExampleCorrelate() {
	a, ahead := gpu.FromSlice([]float32{1, 2, 4, 8}), gpu.FromSlice([]float32{0, -1, 1})
	fmt.Println(ndimage.Correlate(a, ahead, ndimage.FilterOptions{Border: ndimage.Wrap}).Float64s())
	// Output: [1 2 4 -7]
}

func ExampleConvolve() {
	spike := gpu.FromSlice([]float32{0, 0, 1, 0, 0})
	fmt.Println(ndimage.Convolve(spike, gpu.FromSlice([]float32{1, 2, 3})).Float64s())
	// Output: [0 1 2 3 0]
}

func ExampleUniform() {
	fmt.Printf("%.0f\n", ndimage.Uniform(gpu.FromSlice([]uint8{0, 0, 9, 0, 0}), 3).Float64s())
	// Output: [0 3 3 3 0]
}

func ExampleRank() {
	// The second greatest of five.
	fmt.Println(ndimage.Rank(gpu.FromSlice([]int{1, 2, 3, 4, 5, 6}), ndimage.Box(5), -2).Ints())
	// Output: [2 3 4 5 6 6]
}

func ExamplePercentile() {
	fmt.Println(ndimage.Percentile(gpu.FromSlice([]int{1, 2, 3, 4, 5, 6}), ndimage.Box(5), 25).Ints())
	// Output: [1 1 2 3 4 5]
}

func ExampleGaussianDerivative() {
	ramp := gpu.Arange(gpu.Float32, 21).Mul(3)
	fmt.Printf("%.2f\n", ndimage.GaussianDerivative(ramp, []int{1}, 2).At(10))
	// Output: 3.00
}

func ExampleGradientMagnitude() {
	x := gpu.Arange(gpu.Float32, 21)
	slope := x.Mul(3).Add(x.Reshape(21, 1).Mul(4))
	fmt.Printf("%.2f\n", ndimage.GradientMagnitude(slope, 1).At(10, 10))
	// Output: 5.00
}

func ExampleGaussianLaplace() {
	blob := gpu.FromSlice([]float32{0, 0, 0, 1, 1, 1, 0, 0, 0, 0})
	fmt.Println(ndimage.GaussianLaplace(blob, 1.5).ArgMin().Item())
	// Output: 4
}

func ExampleLaplace() {
	fmt.Println(ndimage.Laplace(gpu.FromSlice([]uint8{0, 0, 1, 0, 0})).Float64s())
	// Output: [0 1 -2 1 0]
}

func ExampleOpen() {
	fmt.Println(ndimage.Open(gpu.FromSlice([]uint8{0, 1, 0, 1, 1, 1, 0}), ndimage.Box(3)).Ints())
	// Output: [0 0 0 1 1 1 0]
}

func ExampleClose() {
	fmt.Println(ndimage.Close(gpu.FromSlice([]uint8{0, 0, 1, 0, 1, 0, 0}), ndimage.Box(3)).Ints())
	// Output: [0 0 1 1 1 0 0]
}

func ExampleWhiteTopHat() {
	fmt.Println(ndimage.WhiteTopHat(gpu.FromSlice([]uint8{5, 5, 9, 5, 5, 7, 7, 7}), ndimage.Box(3)).Ints())
	// Output: [0 0 4 0 0 0 0 0]
}

func ExampleBlackTopHat() {
	fmt.Println(ndimage.BlackTopHat(gpu.FromSlice([]uint8{5, 5, 2, 5, 5, 3, 3, 3}), ndimage.Box(3)).Ints())
	// Output: [0 0 3 0 0 0 0 0]
}

func ExampleFillHoles() {
	ring := gpu.FromSlice([][]uint8{{0, 1, 0}, {1, 0, 1}, {0, 1, 0}})
	fmt.Println(ndimage.FillHoles(ring).Ints())
	// Output: [0 1 0 1 1 1 0 1 0]
}

func ExampleAffine() {
	a, half := gpu.FromSlice([]float32{0, 10, 20, 30}), gpu.FromSlice([][]float64{{0.5}})
	fmt.Println(ndimage.Affine(a, ndimage.Linear, half, ndimage.AffineOptions{Offset: []float64{1}}).Float64s())
	// Output: [10 15 20 25]
}

func ExampleRotate() {
	a := gpu.FromSlice([][]int{{1, 2, 3}, {4, 5, 6}})
	turned := ndimage.Rotate(a, ndimage.Nearest, 90, ndimage.RotateOptions{Grow: true})
	fmt.Println(turned.Shape(), turned.Ints())
	// Output: [3 2] [3 6 2 5 1 4]
}

func ExampleDistance() {
	mask := gpu.FromSlice([][]uint8{{0, 1}, {1, 1}})
	fmt.Println(ndimage.Distance(mask, ndimage.DistanceOptions{Spacing: []float64{3, 4}}).Float64s())
	// Output: [0 4 3 5]
}

func ExampleNearestZero() {
	// Each voxel without a label takes the nearest one.
	labels := gpu.FromSlice([]int{0, 7, 0, 0, 9, 0})
	fmt.Println(ndimage.Resample(labels, ndimage.Nearest, ndimage.NearestZero(labels.Equal(0))).Ints())
	// Output: [7 7 7 9 9 9]
}

func ExampleBounds() {
	fmt.Println(ndimage.Bounds(gpu.FromSlice([][]uint8{{0, 0, 0, 0}, {0, 1, 1, 0}})))
	// Output: [1 1] [2 3]
}

func ExampleCrop() {
	a := gpu.FromSlice([]int{1, 2, 3, 50, 60, 4, 5})
	fmt.Println(ndimage.Crop(a, a.Greater(10), ndimage.CropOptions{Margin: 1}).Ints())
	// Output: [3 50 60 4]
}
