package framefilter_test

import (
	"context"
	"fmt"

	"github.com/gopherscope/gopherscope/gpu"
	"github.com/gopherscope/gopherscope/stdlib/framefilter"
	"github.com/gopherscope/gopherscope/stdlib/phantom"
	"github.com/gopherscope/gopherscope/stdlib/table"
	"github.com/gopherscope/gopherscope/stdlib/video"
)

func ExampleFilter() {
	sharp := phantom.Colon(phantom.ColonOptions{Height: 288, Width: 360})
	blurred := framefilter.Blur(sharp, framefilter.BlurOptions{Defocus: 0.02})
	clip := video.New(gpu.Stack(0, sharp, blurred, sharp), 25) // or video.Open("procedure.mp4")
	result, err := framefilter.Filter(context.Background(), clip, framefilter.Options{
		Answer: func(v framefilter.Verdict) error {
			fmt.Println(v.Index, v.Informative)
			return nil
		},
	})
	fmt.Println(result, err)
	// Output:
	// 0 true
	// 1 false
	// 2 true
	// 2 of 3 frames are informative (IFF#2; tissue) <nil>
}

func ExampleScore() {
	frames := gpu.Stack(0, gpu.Zeros(gpu.Uint8, 64, 128), gpu.Uniform(gpu.Float32, 1, 64, 128).Mul(255).As(gpu.Uint8))
	result, err := framefilter.Score(context.Background(), frames, framefilter.Options{Mode: framefilter.WholeFrame})
	fmt.Println(result.Scores, result.Informative, err)
	// Output: [0 1] [false true] <nil>
}

func ExampleInspect() {
	frame := phantom.Colon(phantom.ColonOptions{Height: 288, Width: 360})
	stages, err := framefilter.Inspect(frame, framefilter.Options{})
	fmt.Println(stages.Edges.Shape(), stages.Sums.Shape(), stages.Informative, err)
	// Output: [512 640] [8 10] true <nil>
}

func ExampleGray() {
	fmt.Println(framefilter.Gray(gpu.FromSlice([]uint8{255, 0, 0, 200, 100, 50}, 1, 2, 3)).Ints())
	// Output: [76 124]
}

func ExampleFindField() {
	frame := gpu.FromSlice([]uint8{90, 90, 90, 0, 255, 90, 5, 90, 0, 0, 90, 90, 90, 0, 0}, 3, 5)
	fmt.Println(framefilter.FindField(frame).Ints())
	// Output: [1 1 1 0 0 1 1 1 0 0 1 1 1 0 0]
}

func ExampleEdges() {
	fmt.Println(framefilter.Edges(gpu.FromSlice([]uint8{100, 100, 121, 121, 143, 143}, 1, 6), 0.33).Ints())
	// Output: [0 0 0 1 1 0]
}

func ExampleConnectivity() {
	fmt.Println(framefilter.Connectivity(gpu.Full(gpu.Uint8, 1, 2, 3)).Ints())
	// Output: [4 6 3 1 1 0]
}

func ExampleBlockSums() {
	fmt.Println(framefilter.BlockSums(gpu.Full(gpu.Uint8, 1, 70, 150), 64).Ints())
	// Output: [4096 4096]
}

func ExampleBlur() {
	frame := gpu.FromSlice([]uint8{0, 30, 30, 90, 30, 30, 30, 30, 30, 0}, 1, 10)
	fmt.Println(framefilter.Blur(frame, framefilter.BlurOptions{Motion: 0.3}).Ints())
	// Output: [0 30 50 50 50 30 30 30 30 0]
}

func ExampleEvaluate() {
	result := &framefilter.Result{Scores: []float64{0.9, 0.1, 0.4, 0.6}, Informative: []bool{true, false, true, true}}
	e, err := framefilter.Evaluate(result, []int{1, 0, 0, 1})
	fmt.Println(e, err)
	fmt.Println(e.Threshold, e.HeldOut.Accuracy)
	// Output:
	// precision 0.667, sensitivity 1.000, specificity 0.500, accuracy 0.750, AUC 1.000 <nil>
	// 0.5 1
}

func ExampleLabels() {
	result := &framefilter.Result{Scores: make([]float64, 3), Names: []string{"a.png", "b.png", "c.png"}}
	labels := table.New("frame", "informative") // or table.Read("labels.csv")
	labels.Add("c.png", 0)
	labels.Add("a", "yes")
	fmt.Println(framefilter.Labels(result, labels))
	// Output: [1 -1 0] <nil>
}

func ExampleCheckLabels() {
	labels := table.New("frame", "informative")
	labels.Add(7, 1)
	err := framefilter.CheckLabels(video.New(gpu.Zeros(gpu.Uint8, 3, 64, 64), 25), labels)
	fmt.Println(err)
	// Output: framefilter: there is a label for frame "7", which is not exactly one of the 3 frames
}
