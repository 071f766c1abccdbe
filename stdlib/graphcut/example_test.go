package graphcut_test

import (
	"context"
	"fmt"

	"github.com/gopherscope/gopherscope/gpu"
	"github.com/gopherscope/gopherscope/stdlib/graphcut"
)

func ExampleCut() {
	terminals := gpu.FromSlice([][]int{{9, 4, -1, -6}, {5, -1, 2, -7}, {0, -3, -4, -8}})
	two := gpu.Full(gpu.Int32, 2)
	r, err := graphcut.Cut(context.Background(), graphcut.Grid{Terminals: terminals, Links: []*gpu.Array{two, two}}, graphcut.Options{})
	if err != nil {
		panic(err)
	}
	fmt.Println(r)
	fmt.Println(r.Object.Ints())
	// Output:
	// minimum cut of energy 10
	// [1 1 0 0 1 0 0 0 0 0 0 0]
}
