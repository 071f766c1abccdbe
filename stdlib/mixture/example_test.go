package mixture_test

import (
	"context"
	"fmt"

	"github.com/gopherscope/gopherscope/gpu"
	"github.com/gopherscope/gopherscope/stdlib/mixture"
)

func ExampleFit() {
	samples := gpu.FromSlice([]float32{1, 2, 3, 21}, 4, 1)
	m, err := mixture.Fit(context.Background(), samples, nil, mixture.Options{Components: 2})
	fmt.Println(m, err)
	// Output: mixture of 2 Gaussians; 0.75 at [2]; 0.25 at [21] <nil>
}

func ExampleMixture_LogDensity() {
	m := &mixture.Mixture{Components: []mixture.Component{{Weight: 1, Mean: []float64{0}, Covariance: [][]float64{{1}}}}}
	fmt.Printf("%.4f\n", m.LogDensity(gpu.FromSlice([]float32{0, 1}, 2, 1)).Exp().Float64s())
	// Output: [0.3989 0.2420]
}

func ExampleMixture_Labels() {
	picture := gpu.FromSlice([]uint8{200, 0, 0, 210, 5, 0, 0, 0, 250, 205, 0, 5}, 2, 2, 3)
	m, _ := mixture.Fit(context.Background(), picture, nil, mixture.Options{Components: 2, Ridge: 25})
	fmt.Println(m.Labels(picture).Ints())
	// Output: [0 0 1 0]
}
