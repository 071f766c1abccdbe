package measure_test

import (
	"context"
	"fmt"

	"github.com/gopherscope/gopherscope/gpu"
	"github.com/gopherscope/gopherscope/stdlib/measure"
	"github.com/gopherscope/gopherscope/stdlib/volume"
)

func ExampleLabels() {
	labels := volume.New(gpu.FromSlice([][]uint8{{1, 1, 0, 2}, {1, 1, 0, 0}}))
	labels.Spacing = []float64{2, 2}
	t, _ := measure.Labels(context.Background(), labels, measure.Options{Image: gpu.Arange(gpu.Float32, 8).Reshape(2, 4)})
	area, _ := t.Floats("area")
	mean, _ := t.Floats("mean")
	fmt.Println(area, mean)
	// Output: [16 4] [2.5 3]
}
