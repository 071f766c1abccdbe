package gpu_test

import (
	"fmt"
	"math"
	"strings"
	"testing"

	"github.com/gopherscope/gopherscope/gpu"
)

func ExampleEye() {
	fmt.Println(gpu.Eye(gpu.Float32, 2).Ints())
	// Output: [1 0 0 1]
}

func ExampleIndices() {
	places := gpu.Indices(gpu.Int32, 2, 3)
	fmt.Println(places.Get(0).Ints(), places.Get(1).Ints())
	// Output: [0 0 0 1 1 1] [0 1 2 0 1 2]
}

func ExampleArray_Solve() {
	points := gpu.FromSlice([][]float64{{0, 1}, {1, 1}, {2, 1}})
	fmt.Printf("slope and intercept: %.3g\n", points.Solve(gpu.FromSlice([]float64{1, 4, 4})).Float64s())
	// Output: slope and intercept: [1.5 1.5]
}

func TestSolveRefuses(t *testing.T) {
	ones := gpu.Full(gpu.Float64, 1, 2, 2)
	for cause, c := range map[string][2]*gpu.Array{
		"no single answer": {ones, ones}, "NaN": {ones.With(math.Inf(1), 0, 0), ones}, "[2 2] and [4]": {ones, ones.Reshape(4)},
		"complex": {ones.As(gpu.Complex64), ones}, "[0 0]": {gpu.Eye(gpu.Float64, 0), gpu.Zeros(gpu.Float64, 0)},
	} {
		if err := gpu.Try(func() { c[0].Solve(c[1]) }); err == nil || !strings.Contains(err.Error(), cause) {
			t.Errorf("want an error about %q, have %v", cause, err)
		}
	}
}
