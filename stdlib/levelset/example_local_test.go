package levelset_test

import (
	"context"
	"fmt"

	"github.com/gopherscope/gopherscope/gpu"
	"github.com/gopherscope/gopherscope/stdlib/levelset"
	"github.com/gopherscope/gopherscope/stdlib/ndimage"
)

func ExampleLocal() {
	// The discs at the left are darker than the ground at the right.
	x := gpu.Arange(gpu.Float32, 144)
	truth := x.Mod(24).Sub(12).Hypot(x.Mod(24).Sub(12).Reshape(-1, 1)).Less(8)
	image := truth.As(gpu.Float32).Mul(50).Add(100).Mul(x.Div(144).Add(0.5))
	contour, _ := levelset.Local(context.Background(), image)
	fmt.Printf("%.2f\n", ndimage.Dice(contour.Mask.Data, truth))
	// Output: 1.00
}
