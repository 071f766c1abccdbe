package phantom_test

import (
	"fmt"

	"github.com/gopherscope/gopherscope/stdlib/phantom"
)

func ExampleColon() {
	frame := phantom.Colon(phantom.ColonOptions{Height: 96, Width: 128, Seed: 1})
	fmt.Println(frame.Shape(), "corner:", frame.At(0, 0, 0), "red at the side:", frame.At(48, 20, 0) > frame.At(48, 20, 2))
	// Output: [96 128 3] corner: 0 red at the side: true
}
