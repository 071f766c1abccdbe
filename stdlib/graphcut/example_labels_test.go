package graphcut_test

import (
	"context"
	"fmt"

	"github.com/gopherscope/gopherscope/gpu"
	"github.com/gopherscope/gopherscope/stdlib/graphcut"
)

func ExampleExpand() {
	// Each pixel costs its distance from a label's level, and the lone 2 is not worth two borders.
	image, levels := gpu.FromSlice([][]float64{{0, 0, 1, 2, 1, 1, 2, 2}}), gpu.Arange(gpu.Float64, 3).Reshape(3, 1, 1)
	link := gpu.Scalar(0.8)
	l, _ := graphcut.Expand(context.Background(), image.Sub(levels).Abs(), []*gpu.Array{link, link})
	fmt.Println(l.Labels.Ints(), l.Energy)
	// Output: [0 0 1 1 1 1 2 2] 2.6
}
