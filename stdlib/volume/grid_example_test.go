package volume_test

import (
	"context"
	"fmt"

	"github.com/gopherscope/gopherscope/gpu"
	"github.com/gopherscope/gopherscope/stdlib/ndimage"
	"github.com/gopherscope/gopherscope/stdlib/volume"
)

func ExampleVolume_Crop() {
	v := volume.New(gpu.Arange(gpu.Int32, 6).Reshape(1, 2, 3))
	part := v.Crop([]int{0, 1, 1}, []int{1, 2, 3})
	fmt.Println(part.Data.Ints(), part.Origin)
	// Output: [4 5] [1 1 0]
}

func ExampleVolume_Slice() {
	v := volume.New(gpu.Arange(gpu.Int32, 6).Reshape(1, 2, 3))
	fmt.Println(v.Slice(2, 1, 3).Origin)
	// Output: [1 0 0]
}

func ExampleVolume_SliceStep() {
	v := volume.New(gpu.Arange(gpu.Int32, 6).Reshape(1, 2, 3))
	fmt.Println(v.SliceStep(2, 0, 3, 2).Spacing)
	// Output: [1 1 2]
}

func ExampleVolume_Index() {
	v := volume.New(gpu.Arange(gpu.Int32, 6).Reshape(1, 2, 3))
	slice := v.Index(1, 1)
	fmt.Println(slice.Data.Ints(), slice.Origin)
	// Output: [3 4 5] [0 1 0]
}

func ExampleVolume_Flip() {
	v := volume.New(gpu.Arange(gpu.Int32, 6).Reshape(1, 2, 3))
	fmt.Println(v.Flip(2).Data.Ints(), v.Flip(2).Origin)
	// Output: [2 1 0 5 4 3] [2 0 0]
}

func ExampleVolume_Transpose() {
	v := volume.New(gpu.Arange(gpu.Int32, 6).Reshape(1, 2, 3))
	fmt.Println(v.Transpose().Data.Shape(), v.Transpose().Orientation())
	// Output: [3 2 1] SPL
}

func ExampleGeometry_Orientation() {
	v := volume.New(gpu.Arange(gpu.Int32, 6).Reshape(1, 2, 3))
	fmt.Println(v.Orientation(), v.Flip(2).Orientation())
	// Output: LPS RPS
}

func ExampleVolume_Reorient() {
	v := volume.New(gpu.Arange(gpu.Int32, 6).Reshape(1, 2, 3))
	fmt.Println(v.Reorient("RAS").Data.Ints())
	// Output: [5 4 3 2 1 0]
}

func ExampleVolume_AlignTo() {
	v := volume.New(gpu.Arange(gpu.Int32, 6).Reshape(1, 2, 3))
	mask := v.WithData(v.Data.Less(2)).Reorient("RAS")
	fmt.Println(mask.Data.Ints(), mask.AlignTo(v).Data.Ints())
	// Output: [0 0 0 0 1 1] [1 1 0 0 0 0]
}

func ExampleStream_AlignTo() {
	v := volume.New(gpu.Arange(gpu.Int32, 6).Reshape(1, 2, 3))
	turned, _ := volume.NewStream(v.Reorient("RAS"), volume.StreamOptions{})
	aligned, err := turned.AlignTo(context.Background(), v)
	fmt.Println(aligned.Orientation(), err)
	// Output: LPS <nil>
}

func ExampleVolume_Resize() {
	v := volume.New(gpu.Arange(gpu.Int32, 6).Reshape(1, 2, 3))
	fine := v.Resize(ndimage.Nearest, 1, 2, 6)
	fmt.Println(fine.Spacing, fine.Origin)
	// Output: [1 1 0.5] [-0.25 0 0]
}

func ExampleVolume_ResampleOnto() {
	v := volume.New(gpu.Arange(gpu.Int32, 6).Reshape(1, 2, 3))
	part := v.Slice(2, 1, 3)
	fmt.Println(part.ResampleOnto(v, ndimage.Nearest, volume.ResampleOptions{Outside: -1}).Data.Ints())
	// Output: [-1 1 2 -1 4 5]
}

func ExampleVolume_Respace() {
	v := volume.New(gpu.Zeros(gpu.Uint8, 3, 20, 20))
	v.Spacing = []float64{8, 1, 1}
	cubes, coarse := v.Respace(ndimage.Linear), v.Respace(ndimage.Nearest, 4, 5, 3)
	fmt.Printf("%v of %.3g, and %v of %.3g\n", cubes.Data.Shape(), cubes.Spacing, coarse.Data.Shape(), coarse.Spacing)
	// Output: [12 10 10] of [2 2 2], and [6 4 7] of [4 5 2.86]
}
