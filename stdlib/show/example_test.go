package show_test

import (
	"fmt"

	"github.com/gopherscope/gopherscope/gpu"
	"github.com/gopherscope/gopherscope/stdlib/show"
	"github.com/gopherscope/gopherscope/stdlib/volume"
)

func ExampleOverlay() {
	scan := volume.New(gpu.Arange(gpu.Int16, 512).Reshape(8, 8, 8))
	labels := scan.WithData(scan.Data.Greater(300))
	figure := show.Overlay(scan, labels, show.Options{Low: 0, High: 500, Names: []string{"dark", "bright"}})
	fmt.Println(figure)
	// Output: slices of int16 [8 8 8], from 0 to 500
}
