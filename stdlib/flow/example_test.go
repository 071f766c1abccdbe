package flow_test

import (
	"fmt"

	"github.com/gopherscope/gopherscope/gpu"
	"github.com/gopherscope/gopherscope/stdlib/flow"
	"github.com/gopherscope/gopherscope/stdlib/ndimage"
)

// view returns 48x64 pixels of some ground, from the given column on.
func view(left int) *gpu.Array {
	ground := ndimage.Gaussian(gpu.Normal(gpu.Float32, 1, 48, 80), 2).Add(0.5)
	return ground.Slice(1, left, left+64)
}

func ExampleLucasKanade() {
	field := flow.LucasKanade(view(2), view(0), 3)
	fmt.Printf("%v; u = %.1f\n", field.Shape(), field.At(0, 24, 32))
	// Output: [2 48 64]; u = 2.0
}

func ExampleMatch() {
	field := flow.Match(view(9), view(0))
	fmt.Printf("u = %.1f\n", field.At(0, 24, 32))
	// Output: u = 9.0
}

func ExampleWarp() {
	field := gpu.FromSlice([]float32{0.5, 1, 1, 0, 0, 0}, 2, 1, 3)
	fmt.Println(flow.Warp(gpu.FromSlice([]uint8{10, 20, 30}, 1, 3), field).Float64s())
	// Output: [15 30 0]
}

func ExampleCamera() {
	field := flow.Match(view(3), view(0))
	own := field.Sub(flow.Camera(field))
	fmt.Printf("%.1f pixels in all, and %.1f against the scene\n", flow.Speed(field).At(24, 32), flow.Speed(own).At(24, 32))
	// Output: 3.0 pixels in all, and 0.0 against the scene
}

func ExampleSpeed() {
	fmt.Println(flow.Speed(gpu.FromSlice([]float32{3, 4}, 2, 1, 1)).Item())
	// Output: 5
}
