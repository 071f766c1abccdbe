package saliency_test

import (
	"context"
	"fmt"
	"os"
	"path/filepath"

	"github.com/gopherscope/gopherscope/gpu"
	"github.com/gopherscope/gopherscope/stdlib/graphcut"
	"github.com/gopherscope/gopherscope/stdlib/ndimage"
	"github.com/gopherscope/gopherscope/stdlib/phantom"
	"github.com/gopherscope/gopherscope/stdlib/saliency"
	"github.com/gopherscope/gopherscope/stdlib/video"
)

// mover returns three frames of 72x88 in which a red ellipse starts at (20, 36), and its true masks.
func mover() (frames, truth *gpu.Array) {
	return phantom.Mover(phantom.MoverOptions{Height: 72, Width: 88, Frames: 3})
}

func ExampleSegment() {
	frames, truth := mover()
	result, _ := saliency.Segment(context.Background(), video.New(frames, 25), saliency.Options{})
	fmt.Printf("%v; IoU %.1f\n", result.Masks.Shape(), ndimage.IoU(result.Masks, truth.To(gpu.CPU())))
	// Output: [3 72 88]; IoU 1.0
}

func ExampleEach() {
	frames, _ := mover()
	err := saliency.Each(context.Background(), video.New(frames, 25), saliency.Options{Inspect: true}, func(f *saliency.Frame) error {
		fmt.Println(f.Index, f.Area > 0, f.Maps["flow"].Shape())
		return video.ErrStop
	})
	fmt.Println(err)
	// Output:
	// 0 true [2 72 88]
	// <nil>
}

func ExampleWriteMasks() {
	folder, _ := os.MkdirTemp("", "masks")
	frames, _ := mover()
	result, _ := saliency.WriteMasks(context.Background(), folder, video.New(frames, 25), saliency.Options{})
	fmt.Println(filepath.Base(result.Files[2]), os.RemoveAll(folder))
	// Output: 00002.png <nil>
}

func ExampleCut() {
	frames, truth := mover()
	mask, _ := saliency.Cut(context.Background(), frames.Index(0, 0), saliency.Options{Box: saliency.Box{X: 6, Y: 24, Width: 30, Height: 24}})
	fmt.Printf("IoU %.1f\n", ndimage.IoU(mask, truth.Index(0, 0)))
	// Output: IoU 1.0
}

func ExampleParsePreset() {
	preset, _ := saliency.ParsePreset("paper")
	fmt.Println(preset == saliency.Paper)
	// Output: true
}

func ExampleItti() {
	frames, truth := mover()
	features := saliency.Itti(frames.Index(0, 1), frames.Index(0, 0))
	peak := int(features.Saliency.ArgMax().Item())
	fmt.Println(features.Saliency.Shape(), "on the object:", truth.At(1, peak/11*8, peak%11*8))
	// Output: [9 11] on the object: 1
}

func ExampleChance() {
	fmt.Printf("%.4f\n", saliency.Chance(gpu.FromSlice([]float32{1, 0.5, 0}, 1, 3), 0.5).Float64s())
	// Output: [0.7288 0.2241 0.0472]
}

func ExampleAttend() {
	frames, _ := mover()
	var gaze *saliency.Gaze
	for i := range 3 {
		gaze = saliency.Attend(gaze, saliency.Itti(frames.Index(0, i), nil).Saliency, 72, 88, 0)
	}
	fmt.Printf("%v particles; variance %.4f\n", gaze.Particles.Shape(), gaze.Variance)
	// Output: [2000 3] particles; variance 0.1115
}

func ExamplePrior() {
	frames, _ := mover()
	q, _ := saliency.Prior(context.Background(), saliency.Attend(nil, saliency.Itti(frames.Index(0, 0), nil).Saliency, 72, 88, 0))
	fmt.Printf("%v; at most %.2f\n", q.Shape(), q.Max().Item())
	// Output: [72 88]; at most 0.95
}

func ExampleUpdate() {
	q, mask := gpu.Zeros(gpu.Float32, 9, 9), gpu.Full(gpu.Uint8, 1, 9, 9)
	fmt.Printf("the last mask counts %.2f, and later %.2f\n", saliency.Update(q, mask, 1).At(4, 4), saliency.Update(q, mask, 9).At(4, 4))
	// Output: the last mask counts 0.42, and later 0.33
}

func ExampleFitColours() {
	frames, truth := mover()
	colours, _ := saliency.FitColours(context.Background(), frames.Index(0, 0), truth.Index(0, 0))
	fmt.Println(len(colours.Object.Components), "Gaussians; red:", colours.Object.Components[0].Mean[0] > 0.6)
	// Output: 3 Gaussians; red: true
}

func ExampleColours_Evidence() {
	frames, truth := mover()
	colours, _ := saliency.FitColours(context.Background(), frames.Index(0, 0), truth.Index(0, 0))
	fmt.Println(ndimage.IoU(colours.Evidence(frames.Index(0, 2)).Greater(0), truth.Index(0, 2)))
	// Output: 1
}

func ExampleLinks() {
	ctx := context.Background()
	frames, truth := mover()
	frame, p := frames.Index(0, 1), saliency.Update(gpu.Full(gpu.Float32, 0.02, 72, 88), truth.Index(0, 0), 1)
	colours, _ := saliency.FitColours(ctx, frame, p)
	cut, _ := graphcut.Cut(ctx, saliency.Links(frame, colours.Evidence(frame), p), graphcut.Options{})
	fmt.Printf("IoU %.1f\n", ndimage.IoU(cut.Object, truth.Index(0, 1)))
	// Output: IoU 1.0
}

func ExampleOverlaps() {
	frames, truth := mover()
	result, _ := saliency.Segment(context.Background(), video.New(frames, 25), saliency.Options{})
	overlaps, _ := saliency.Overlaps(context.Background(), result, video.New(truth, 25))
	fmt.Printf("%.1f\n", overlaps)
	// Output: [1.0 1.0 1.0]
}
