package fft_test

import (
	"fmt"
	"math"

	"github.com/gopherscope/gopherscope/gpu"
	"github.com/gopherscope/gopherscope/stdlib/fft"
)

func ExampleForward() {
	// Each row is a signal.
	x := gpu.FromSlice([][]float32{{1, 1, 1, 1}, {1, -1, 1, -1}})
	fmt.Println(fft.Forward(x, -1).Abs().Float64s())
	// Output: [4 0 0 0 0 0 4 0]
}

func ExampleInverse() {
	x := gpu.FromSlice([]float64{3, 1, 4, 1, 5})
	fmt.Printf("%.3f\n", fft.Inverse(fft.Forward(x)).Real().Float64s())
	// Output: [3.000 1.000 4.000 1.000 5.000]
}

func ExampleForwardReal() {
	// A tone of 50 Hz, sampled at 1 kHz.
	x := gpu.Arange(gpu.Float64, 200).Mul(2 * math.Pi * 50 / 1000).Sin()
	peak := fft.ForwardReal(x).Abs().ArgMax()
	fmt.Println(fft.Frequencies(200, 0.001).Take(0, peak), "Hz")
	// Output: 50 Hz
}

func ExampleInverseReal() {
	half := fft.ForwardReal(gpu.FromSlice([]float64{3, 1, 4, 1, 5}))
	fmt.Printf("%v %.3f\n", half.Shape(), fft.InverseReal(half, 5).Float64s())
	// Output: [3] [3.000 1.000 4.000 1.000 5.000]
}

func ExampleAnalytic() {
	x := gpu.Arange(gpu.Float32, 8).Mul(math.Pi / 2).Cos().Mul(3)
	fmt.Printf("envelope %.2f\n", fft.Analytic(x, 0).Abs().Float64s())
	// Output: envelope [3.00 3.00 3.00 3.00 3.00 3.00 3.00 3.00]
}

func ExampleConvolve() {
	a, b := gpu.FromSlice([]float64{1, 2, 3}), gpu.FromSlice([]float64{1, 10})
	fmt.Printf("%.1f\n", fft.Convolve(a, b, fft.Full).Float64s())
	// Output: [1.0 12.0 23.0 30.0]
}

func ExampleCorrelate() {
	pulse, echo := gpu.FromSlice([]float64{1, -2, 1}), gpu.FromSlice([]float64{0, 0, 0, 1, -2, 1, 0})
	fmt.Println("delay", fft.Correlate(echo, pulse, fft.Valid).ArgMax())
	// Output: delay 3
}

func ExampleShift() {
	fmt.Println(fft.Shift(fft.Frequencies(5, 0.2)).Float64s())
	// Output: [-2 -1 0 1 2]
}

func ExampleInverseShift() {
	fmt.Println(fft.InverseShift(gpu.FromSlice([]int{-2, -1, 0, 1, 2})).Ints())
	// Output: [0 1 2 -2 -1]
}

func ExampleFrequencies() {
	fmt.Println(fft.Frequencies(4, 0.25).Float64s())
	// Output: [0 1 -2 -1]
}

func ExampleFastLength() {
	fmt.Println(fft.FastLength(1009), fft.FastLength(97))
	// Output: 1024 100
}
