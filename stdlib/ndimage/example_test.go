package ndimage_test

import (
	"fmt"

	"github.com/gopherscope/gopherscope/gpu"
	"github.com/gopherscope/gopherscope/stdlib/ndimage"
)

func ExampleGaussian() {
	spike := gpu.FromSlice([]float32{0, 0, 0, 100, 0, 0, 0})
	fmt.Printf("%.0f\n", ndimage.Gaussian(spike, 1).Float64s())
	// Output: [0 5 24 40 24 5 0]
}

func ExampleSeparable() {
	// Sums of three along the rows only.
	a := gpu.FromSlice([][]float32{{1, 2, 3}, {4, 5, 6}})
	fmt.Println(ndimage.Separable(a, ndimage.Zero, nil, []float64{1, 1, 1}).Float64s())
	// Output: [3 6 5 9 15 11]
}

func ExampleSobel() {
	edge := gpu.FromSlice([][]uint8{{0, 0, 1, 1}, {0, 0, 1, 1}})
	fmt.Println(ndimage.Sobel(edge, 1).Index(0, 0).Float64s())
	// Output: [0 4 4 0]
}

func ExampleSplineCoefficients() {
	c := ndimage.SplineCoefficients(gpu.FromSlice([]float64{1, 0, 4, 2}))
	fmt.Printf("%.3f\n", ndimage.Separable(c, ndimage.Mirror, []float64{1. / 6, 4. / 6, 1. / 6}).Abs().Float64s())
	// Output: [1.000 0.000 4.000 2.000]
}

func ExampleMedian() {
	fmt.Println(ndimage.Median(gpu.FromSlice([]int{1, 1, 99, 1, 5, 5}), ndimage.Box(3)).Ints())
	// Output: [1 1 1 5 5 5]
}

func ExampleErode() {
	fmt.Println(ndimage.Erode(gpu.FromSlice([]uint8{0, 1, 0, 1, 1, 1, 0}), ndimage.Box(3)).Ints())
	// Output: [0 0 0 0 1 0 0]
}

func ExampleDilate() {
	fmt.Println(ndimage.Dilate(gpu.FromSlice([]uint8{0, 0, 1, 0, 0}), ndimage.Ball(1)).Ints())
	// Output: [0 1 1 1 0]
}

func ExampleBall() {
	fmt.Println(ndimage.Ball(1, 1).Ints(), ndimage.Ball(2, 2, 2).Sum())
	// Output: [0 1 0 1 1 1 0 1 0] 33
}

func ExampleBox() {
	fmt.Println(ndimage.Box(1, 3, 3).Shape())
	// Output: [1 3 3]
}

func ExampleResize() {
	labels := gpu.FromSlice([]uint8{1, 2, 3})
	fmt.Println(ndimage.Resize(labels, ndimage.Nearest, 6).Ints())
	// Output: [1 1 2 2 3 3]
}

func ExampleResample() {
	a := gpu.FromSlice([][]float32{{0, 10}, {20, 30}})
	rows, columns := gpu.FromSlice([]float64{0, 0.5, 9}), gpu.FromSlice([]float64{0.25, 0.5, 0})
	fmt.Println(ndimage.Resample(a, ndimage.Linear, gpu.Stack(0, rows, columns)).Float64s())
	// Output: [2.5 15 0]
}

func ExamplePyramid() {
	for _, level := range ndimage.Pyramid(gpu.Zeros(gpu.Uint8, 9, 16), 3) {
		fmt.Println(level.Shape())
	}
	// Output:
	// [9 16]
	// [5 8]
	// [3 4]
}

func ExampleLabel() {
	parts := ndimage.Label(gpu.FromSlice([][]uint8{{1, 0, 1}, {0, 0, 1}}), ndimage.Faces)
	fmt.Println(parts)
	fmt.Println("the largest:", parts.Labels.Equal(parts.BySize()[0]).Ints())
	// Output:
	// 2 components of 1 to 2 voxels
	// the largest: [0 0 1 0 0 1]
}

func ExampleOtsu() {
	a := gpu.FromSlice([]uint8{10, 12, 11, 200, 190})
	fmt.Println(a.Greater(ndimage.Otsu(a)).Ints())
	// Output: [0 0 0 1 1]
}

func ExampleMultiOtsu() {
	fmt.Println(ndimage.MultiOtsu(gpu.FromSlice([]uint8{0, 1, 10, 11, 20, 21}), 3))
	// Output: [5.5 15.5]
}

func ExampleDice() {
	fmt.Println(ndimage.Dice(gpu.FromSlice([]uint8{1, 1, 0}), gpu.FromSlice([]uint8{0, 1, 1})))
	// Output: 0.5
}

func ExampleIoU() {
	fmt.Println(ndimage.IoU(gpu.FromSlice([]uint8{1, 1, 1, 0}), gpu.FromSlice([]uint8{0, 1, 1, 1})))
	// Output: 0.5
}

func ExampleBinomial() {
	fmt.Println(ndimage.Binomial(gpu.FromSlice([]float32{0, 0, 16, 0, 0}, 1, 5), ndimage.Replicate, 2).Float64s())
	// Output: [1 6 1]
}

func ExamplePyramids() {
	for _, level := range ndimage.Pyramids(gpu.Zeros(gpu.Uint8, 3, 9, 16), 3) {
		fmt.Print(level.Shape())
	}
	// Output: [3 9 16][3 5 8][3 3 4]
}

func ExampleExpand() {
	fmt.Println(ndimage.Expand(gpu.FromSlice([]float32{0, 4}, 1, 2), 1, 1, 4).Float64s())
	// Output: [0 2 4 4]
}

func ExampleStretch() {
	fmt.Println(ndimage.Stretch(gpu.FromSlice([]float32{0, 4}, 1, 2), 1, 4).Float64s())
	// Output: [0 1 3 4]
}

func ExampleRescale() {
	stripes := gpu.FromSlice([]uint8{0, 200, 0, 200, 0, 200, 0, 200}, 1, 8)
	fmt.Println(ndimage.Rescale(stripes, 1, 4).Ints())
	// Output: [86 100 100 114]
}

func ExampleOtsuCuts() {
	fmt.Println(ndimage.OtsuCuts([]int{5, 9, 0, 0, 7, 3}, 2))
	// Output: [3]
}
