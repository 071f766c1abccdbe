package levelset_test

import (
	"context"
	"fmt"

	"github.com/gopherscope/gopherscope/gpu"
	"github.com/gopherscope/gopherscope/stdlib/levelset"
	"github.com/gopherscope/gopherscope/stdlib/phantom"
)

func ExampleSegment() {
	image, truth := phantom.Chest(phantom.ChestOptions{Noise: 20})
	seg, err := levelset.Segment(context.Background(), image, levelset.Options{Classes: 4})
	if err != nil {
		panic(err)
	}
	fmt.Printf("means %.0f\n", seg.Means)
	fmt.Printf("%.1f%% of the voxels are right\n", 100*seg.Labels.Data.Equal(truth.Data).Mean().Item())
	// Output:
	// means [31 90 150 221]
	// 99.8% of the voxels are right
}

func ExampleCurvature() {
	x := gpu.Arange(gpu.Float64, 21).Sub(10).Pow(2)
	ball := x.Reshape(21, 1, 1).Add(x.Reshape(21, 1)).Add(x).Sqrt().Neg().Add(8)
	fmt.Printf("curvature %.2f, normal along the columns %.1f\n",
		levelset.Curvature(ball, levelset.Linear).At(10, 10, 18), levelset.Normals(ball, levelset.Cubic).At(2, 10, 10, 16))
	fmt.Println(levelset.Distances(ball.Mul(5)).At(10, 10, 16))
	shrunk, _ := levelset.Flow(context.Background(), ball, levelset.Linear, 50)
	fmt.Println(shrunk.Greater(0).Sum().Item() < ball.Greater(0).Sum().Item())
	// Output:
	// curvature -0.25, normal along the columns 1.0
	// 2
	// true
}
