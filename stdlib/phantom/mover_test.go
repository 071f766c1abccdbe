package phantom_test

import (
	"fmt"

	"github.com/gopherscope/gopherscope/stdlib/phantom"
)

func ExampleMover() {
	frames, masks := phantom.Mover(phantom.MoverOptions{Frames: 2})
	fmt.Println(frames.Shape(), masks.Shape())
	fmt.Printf("area %.2g, where π·40·30 is 3770\n", masks.Index(0, 0).Sum().Item())
	// Output:
	// [2 288 352 3] [2 288 352]
	// area 3.8e+03, where π·40·30 is 3770
}
