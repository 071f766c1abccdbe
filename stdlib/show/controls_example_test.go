package show_test

import (
	"context"
	"fmt"

	"github.com/gopherscope/gopherscope/gpu"
	"github.com/gopherscope/gopherscope/stdlib/phantom"
	"github.com/gopherscope/gopherscope/stdlib/segment"
	"github.com/gopherscope/gopherscope/stdlib/show"
)

func ExampleControls() {
	scan, _ := phantom.Chest(phantom.ChestOptions{Size: 16})
	fmt.Println(show.Controls(func(threshold int, outline bool) *show.Figure {
		fmt.Println("drawn at", threshold)
		return show.Overlay(scan, scan.Data.Greater(threshold), show.Options{Outline: outline})
	}, show.Slider("threshold", 0, 255, 120), show.TickBox("outline", true)))
	// Output:
	// drawn at 120
	// <nil>
}

func ExampleSlider() {
	x := gpu.Arange(gpu.Float32, 100).Div(10)
	fmt.Println(show.Controls(func(rate float64) *show.Figure {
		return show.Line(x, x.Mul(rate).Sin())
	}, show.Slider("rate", 0, 4, 1, show.SliderOptions{Step: 0.25})))
	// Output: <nil>
}

func ExampleChoice() {
	noise := gpu.Normal(gpu.Float32, 1, 32, 32)
	fmt.Println(show.Controls(func(colors show.Colormap) *show.Figure {
		return show.Image(noise, show.Options{Colormap: colors, Width: 200})
	}, show.Choice("colours", show.Gray, show.Viridis, show.Inferno)))
	// Output: <nil>
}

func ExampleTickBox() {
	fmt.Println(show.Controls(func(log bool) *show.Figure {
		return show.Line(nil, []int{1, 10, 100}, show.Options{LogY: log})
	}, show.TickBox("logarithmic", false)))
	// Output: <nil>
}

func ExampleAnnotate() {
	marks, err := show.Annotate("landmarks", gpu.Zeros(gpu.Uint8, 20, 30), show.Options{Names: []string{"", "apex", "base"}})
	fmt.Println(marks, err)
	// Output: landmarks: 0 marks <nil>
}

func ExampleNewMarks() {
	scan, _ := phantom.Chest(phantom.ChestOptions{Size: 16})
	fmt.Println(show.Controls(func(seeds segment.Seeds) *show.Figure {
		return show.Image(scan, show.Options{Title: fmt.Sprint(len(seeds), " seeds")})
	}, show.NewMarks("seeds")))
	// Output: <nil>
}

func ExampleMarks_List() {
	marks, _ := show.Annotate("regions", gpu.Zeros(gpu.Uint8, 20, 30))
	for _, mark := range marks.List() {
		if mark.Kind == show.Box {
			fmt.Println("label", mark.Label, "from", mark.Points[0], "to", mark.Points[1])
		}
	}
	// Output:
}

func ExampleMarks_Seeds() {
	marks, _ := show.Annotate("spots", gpu.Zeros(gpu.Uint8, 20, 30))
	fmt.Println(len(marks.Seeds()))
	// Output: 0
}

func ExampleSegment() {
	scan, _ := phantom.Chest(phantom.ChestOptions{Size: 16})
	lungs, err := show.Segment(context.Background(), "lungs", scan, show.Options{Names: []string{"", "left", "right"}})
	fmt.Println(lungs.List(), err)
	// Output: [] <nil>
}

func ExampleSegmentation_Labels() {
	scan, _ := phantom.Chest(phantom.ChestOptions{Size: 16})
	spine, _ := show.Segment(context.Background(), "spine", scan)
	labels, err := spine.Labels(context.Background())
	fmt.Println(labels.Data.Shape(), labels.Data.CountNonzero(), err) // nothing is marked yet
	// Output: [16 16 16] 0 <nil>
}

func ExampleSaveVideo() {
	frames, masks := phantom.Mover(phantom.MoverOptions{})
	fmt.Println(show.SaveVideo(context.Background(), "overlay.mp4", frames, masks, show.Options{Outline: true}))
}

func ExampleOverlay_slice() {
	scan, labels := phantom.Chest(phantom.ChestOptions{Size: 16})
	fmt.Println(show.Overlay(scan, labels, show.Options{
		Plane: show.Coronal, At: []int{8}, Outline: true, Colors: []string{"", "gold", "#00c0ff"}, ScaleBar: 5, WidthMM: 85, DPI: 600,
	}))
	// Output: coronal slice 8 of uint8 [16 16 16], from 30 to 150
}
