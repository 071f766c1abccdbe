package mesh_test

import (
	"fmt"
	"math"

	"github.com/gopherscope/gopherscope/gpu"
	"github.com/gopherscope/gopherscope/stdlib/mesh"
	"github.com/gopherscope/gopherscope/stdlib/volume"
)

func ExampleIsosurface() {
	x := gpu.Arange(gpu.Float32, 32).Sub(15.5).Pow(2)
	distance := x.Reshape(32, 1, 1).Add(x.Reshape(32, 1)).Add(x).Sqrt()
	ball := mesh.Isosurface(volume.New(distance.Neg()), -12)
	fmt.Printf("radius %.1f by area, and %.1f by volume\n", math.Sqrt(ball.Area()/4/math.Pi), math.Cbrt(ball.Volume()*3/4/math.Pi))
	// Output: radius 12.0 by area, and 12.0 by volume
}

func ExampleBoundary() {
	x := gpu.Arange(gpu.Float32, 32).Sub(15.5).Pow(2)
	mask := x.Reshape(32, 1, 1).Add(x.Reshape(32, 1)).Add(x).Less(12 * 12)
	fmt.Printf("radius %.0f\n", math.Sqrt(mesh.Boundary(volume.New(mask)).Area()/4/math.Pi))
	// Output: radius 12
}
