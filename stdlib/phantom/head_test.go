package phantom_test

import (
	"fmt"
	"testing"

	"github.com/gopherscope/gopherscope/stdlib/ndimage"
	"github.com/gopherscope/gopherscope/stdlib/phantom"
)

func ExampleHead() {
	head := phantom.Head(128)
	fmt.Printf("skull %.1f, brain %.1f\n", head.At(7, 64), head.At(64, 64))
	// Output: skull 1.0, brain 0.2
}

func ExampleHeadSinogram() {
	totals := phantom.HeadSinogram(200, 3).Sum(1).Div(phantom.Head(200).Sum())
	fmt.Printf("%.2f\n", totals.Float64s())
	// Output: [1.00 1.00 1.00]
}

func TestTheSinogramIsTheHeadsShadow(t *testing.T) {
	const tolerance = 0.02 // pixels blur the skull, which single rays do not
	head, sinogram := phantom.Head(255), phantom.HeadSinogram(255, 6)
	for k := range 6 {
		view := sinogram.Index(0, k)
		if off := ndimage.Rotate(head, ndimage.Linear, -30*float64(k)).Sum(0).Sub(view).Abs().Sum().Div(view.Sum()).Item(); off > tolerance {
			t.Errorf("view %d is off by %.3f", k, off)
		}
	}
}
