package volume_test

import (
	"context"
	"fmt"

	"github.com/gopherscope/gopherscope/gpu"
	"github.com/gopherscope/gopherscope/stdlib/ndimage"
	"github.com/gopherscope/gopherscope/stdlib/volume"
)

func ExampleApply() {
	ct := volume.New(gpu.Full(gpu.Int16, 440, 4, 4, 4))
	ct.Spacing = []float64{2, 1, 1}
	soft := ct.Sub(40).Div(400).Add(0.5)              // (ct - 40) / 400 + 0.5
	smooth := volume.Apply(ndimage.Gaussian, soft, 2) // ndimage.Gaussian(soft, 2)
	fmt.Printf("%v %.3f\n", smooth.Spacing, smooth.Data.At(0, 0, 0))
	// Output: [2 1 1] 1.500
}

func ExampleVolume_Get() {
	v := volume.New(gpu.Arange(gpu.Int32, 24).Reshape(2, 3, 4))
	part := v.Get(1, gpu.Span{Start: 1}, gpu.Span{Step: 2}) // v[1, 1:, ::2]
	fmt.Println(part.Data.Ints(), part.Origin, part.Spacing)
	// Output: [16 18 20 22] [0 1 1] [1 2]
}

func ExampleVolume_With() {
	v := volume.New(gpu.Arange(gpu.Int32, 6).Reshape(2, 3))
	high := v.Greater(3)
	fmt.Println(v.With(0, high).Data.Ints(), v.Pick(high).Ints(), v.Among(high).Mean())
	// Output: [0 1 2 3 0 0] [4 5] 4.5
}

func ExampleChain() {
	s, _ := volume.NewStream(volume.New(gpu.Arange(gpu.Int16, 8).Reshape(2, 2, 2)), volume.StreamOptions{})
	squares := volume.Chain((*gpu.Array).Mul, s, s) // s * s
	fmt.Println(volume.Chain((*gpu.Array).Sub, 49, squares).Percentiles(context.Background(), 0, 100))
	// Output: [0 49] <nil>
}
