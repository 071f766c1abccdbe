package ndimage_test

import (
	"fmt"

	"github.com/gopherscope/gopherscope/gpu"
	"github.com/gopherscope/gopherscope/stdlib/ndimage"
)

func ExampleGeodesic() {
	cost, sources := gpu.FromSlice([]float32{1, 1, 9, 1}), gpu.FromSlice([]uint8{1, 0, 0, 0})
	fmt.Println(ndimage.Geodesic(cost, sources).Float64s())
	// Output: [0 1 6 11]
}

func ExampleWatershed() {
	heights, markers := gpu.FromSlice([]uint8{0, 1, 2, 3, 9, 4}), gpu.FromSlice([]uint8{1, 0, 0, 0, 0, 2})
	fmt.Println(ndimage.Watershed(heights, markers).Ints())
	// Output: [1 1 1 1 1 2]
}

func ExampleReconstruct() {
	hills := gpu.FromSlice([]int16{0, 5, 4, 5, 0, 9, 0})
	fmt.Println(ndimage.Reconstruct(hills.Sub(2), hills).Ints())
	// Output: [0 3 3 3 0 7 0]
}

func ExamplePeaks() {
	hills := gpu.FromSlice([]int16{0, 6, 4, 5, 0, 9, 0})
	fmt.Println(ndimage.Peaks(hills).Labels.Ints(), ndimage.Peaks(hills, ndimage.PeakOptions{Prominence: 1}).Labels.Ints())
	// Output: [0 1 0 2 0 3 0] [0 1 0 0 0 2 0]
}

func ExampleRemoveSmall() {
	fmt.Println(ndimage.RemoveSmall(gpu.FromSlice([]uint8{1, 0, 1, 1, 0, 1}), 2, ndimage.Faces).Ints())
	// Output: [0 0 1 1 0 0]
}

func ExampleRemoveSmallLabels() {
	fmt.Println(ndimage.RemoveSmallLabels(gpu.FromSlice([]uint8{7, 2, 3, 3, 0, 7}), 2).Ints())
	// Output: [7 0 3 3 0 7]
}
