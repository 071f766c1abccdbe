package volume_test

import (
	"context"
	"fmt"

	"github.com/gopherscope/gopherscope/gpu"
	"github.com/gopherscope/gopherscope/stdlib/ndimage"
	"github.com/gopherscope/gopherscope/stdlib/volume"
)

func ExampleStream() {
	ctx := context.Background()
	noise := volume.New(gpu.CPU().Normal(gpu.Float32, 1, 64, 64, 64))
	stream, _ := volume.NewStream(noise, volume.StreamOptions{Budget: 8 << 20}) // or volume.OpenStream(path, ...)
	smooth, _ := stream.Map(ctx, 4, func(a *gpu.Array) *gpu.Array { return ndimage.Gaussian(a, 1) })
	statistics, _ := smooth.Statistics(ctx)
	fmt.Printf("%d voxels with variance %.2f\n", statistics.Count, statistics.Variance)
	// Output: 262144 voxels with variance 0.02
}

func ExampleStencil() {
	ctx := context.Background()
	ramp, _ := volume.NewStream(volume.New(gpu.CPU().Arange(gpu.Float32, 40*40*40).Reshape(40, 40, 40)), volume.StreamOptions{Budget: 1 << 20})
	slope, _ := volume.Stencil(ctx, 1, gpu.Replicate, func(p gpu.Point) float32 { return p.At(1, 0, 0) - p.At(0, 0, 0) }, ramp)
	rising, _ := volume.Map(ctx, func(x float32) bool { return x > 0 }, slope)
	count, _ := volume.MapReduce(ctx, nil, func(a, b int) int { return a + b }, rising)
	fmt.Println(count)
	// Output: 62400
}
