package phantom_test

import (
	"fmt"
	"math"
	"testing"

	"github.com/gopherscope/gopherscope/stdlib/phantom"
)

func ExampleChest() {
	image, truth := phantom.Chest(phantom.ChestOptions{})
	fmt.Println(image.Data.Shape(), truth.Data.Histogram(4, 0, 4).Ints())
	// Output: [64 64 64] [188624 57252 13172 3096]
}

func TestChestNoise(t *testing.T) {
	clean, truth := phantom.Chest(phantom.ChestOptions{})
	noisy, _ := phantom.Chest(phantom.ChestOptions{Noise: 20, Seed: 5})
	body := truth.Data.Equal(1) // too far from 0 and 255 to be clipped
	noise := noisy.Data.Sub(clean.Data).Mul(body)
	n := body.Sum().Item()
	if sigma := noise.Norm().Item() / math.Sqrt(n); math.Abs(sigma-20) > 5*20/math.Sqrt(2*n) {
		t.Errorf("the noise is %g, more than five standard errors from 20", sigma)
	}
}
