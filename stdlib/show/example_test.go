package show_test

import (
	"context"
	"fmt"
	"os"
	"path/filepath"

	"github.com/gopherscope/gopherscope/gpu"
	"github.com/gopherscope/gopherscope/stdlib/mesh"
	"github.com/gopherscope/gopherscope/stdlib/show"
	"github.com/gopherscope/gopherscope/stdlib/volume"
)

func ExampleImage() {
	fluence := gpu.Arange(gpu.Float32, 600).Reshape(20, 30).Div(-50).Exp()
	fmt.Println(show.Image(fluence, show.Options{Log: true, Low: 1e-4, High: 1, Colormap: show.Inferno, Unit: "W/mm²"}))
	// Output: picture of float32 [20 30], from 0.0001 to 1
}

func ExampleOverlay() {
	scan := volume.New(gpu.Arange(gpu.Int16, 512).Reshape(8, 8, 8))
	fmt.Println(show.Overlay(scan, scan.Data.Greater(300), show.Options{Low: 0, High: 500, Names: []string{"dark", "bright"}}))
	// Output: slices of int16 [8 8 8], from 0 to 500
}

func ExampleVolume() {
	fmt.Println(show.Volume(gpu.Arange(gpu.Int16, 512).Reshape(8, 8, 8)))
	// Output: 3D view of int16 [8 8 8], from 0 to 511
}

func ExampleIsosurface() {
	mask := gpu.Arange(gpu.Int16, 512).Reshape(8, 8, 8).Greater(300)
	fmt.Println(show.Isosurface(mask, 0.5))
	// Output: isosurface of uint8 [8 8 8], from 0 to 1
}

func ExampleMesh() {
	body := &mesh.Mesh{Nodes: [][3]float64{{0, 0, 0}, {1, 0, 0}, {0, 1, 0}, {0, 0, 1}}, Tets: [][4]int{{0, 1, 2, 3}}}
	show.Mesh(body, []float64{1, 0.1, 0.1, 0.01}, show.Options{Title: "Fluence", Log: true}).Show()
	// Output:
}

func ExampleVideo() {
	frames := gpu.Uniform(gpu.Float32, 1, 10, 24, 32)
	fmt.Println(show.Video(context.Background(), frames, frames.Greater(0.9), frames.Mean(1, 2)))
	// Output: video of 10 frames of 24 x 32 <nil>
}

func ExampleLine() {
	x := gpu.Arange(gpu.Float32, 100).Div(10)
	fmt.Println(show.Line(x, []any{x.Sin(), x.Cos()}, show.Options{XLabel: "time (ms)", Names: []string{"sine", "cosine"}}))
	// Output: chart: line
}

func ExampleScatter() {
	fmt.Println(show.Scatter([]int{64, 128, 256}, []float64{0.01, 0.07, 0.5}, show.Options{LogX: true, LogY: true}))
	// Output: chart: scatter
}

func ExampleErrorBars() {
	fmt.Println(show.ErrorBars([]int{1, 2, 3}, []float64{1.1, 1.9, 3.2}, []float64{0.2, 0.1, 0.3}))
	// Output: chart: error bars
}

func ExampleBars() {
	fmt.Println(show.Bars([]string{"SP1", "SP3"}, [][]float64{{4.1, 1.1}, {3.9, 1.0}}, show.Options{Names: []string{"paper", "ours"}}))
	// Output: chart: bars
}

func ExampleHistogram() {
	fmt.Println(show.Histogram(gpu.Normal(gpu.Float32, 1, 1000), show.Options{Bins: 30}))
	// Output: chart: histogram
}

func ExampleHeatMap() {
	time, place := []float64{0, 0.1, 0.2}, []float64{2, 4}
	fmt.Println(show.HeatMap(time, place, [][]float64{{1, -1, 0}, {0, 1, -1}}, show.Options{Colormap: show.BlueRed, Unit: "µm"}))
	// Output: chart: heat map
}

func ExampleFigure_With() {
	measured := show.Scatter([]int{1, 2, 3}, []float64{1.1, 1.9, 3.2}, show.Options{Title: "Fit"})
	fmt.Println(measured.With(show.Line([]int{1, 3}, []int{1, 3})))
	// Output: Fit: chart: scatter, line
}

func ExampleFigure_Show() {
	for _, bins := range []int{10, 100} {
		show.Histogram(gpu.Normal(gpu.Float32, 1, 1000), show.Options{Bins: bins}).Show()
	}
	// Output:
}

func ExampleFigure_Render() {
	fmt.Println(show.Line(nil, []int{3, 1, 4}).Render().Data["text/plain"])
	// Output: chart: line
}

func ExampleGrid() {
	noise := gpu.Normal(gpu.Float32, 1, 32, 32)
	fmt.Println(show.Grid("Noise", 2, noise, show.Histogram(noise)))
	// Output: Noise: grid of 2 figures
}

func ExampleSave() {
	path := filepath.Join(os.TempDir(), fmt.Sprint("figure-", os.Getpid(), ".pdf"))
	defer os.Remove(path)
	fmt.Println(show.Save(path, show.Line(nil, []int{3, 1, 4})))
	// Output: <nil>
}

func ExampleAuto() {
	fmt.Println(show.Auto(gpu.Zeros(gpu.Uint8, 64, 64)) != nil, show.Auto(42) != nil)
	// Output: true false
}

func ExampleTint() {
	stiffness := [][]float64{{10, 10}, {10, 40}}
	fmt.Println(show.Tint(gpu.Normal(gpu.Float32, 1, 64, 64), stiffness, show.Options{Unit: "kPa"}))
	// Output: tinted picture of float32 [64 64], from 10 to 40
}
