package show_test

import (
	"bytes"
	"image/png"
	"math"
	"testing"

	"github.com/gopherscope/gopherscope/gpu"
	"github.com/gopherscope/gopherscope/stdlib/show"
)

func pngOf(f *show.Figure) []byte { return f.Render().Data["image/png"].([]byte) }

func TestEightBitColoursLookAsTheSameInFloats(t *testing.T) {
	for _, channels := range []int{3, 4} {
		pixels := gpu.CPU().Uniform(gpu.Float32, channels, 23, 31, channels).Mul(256).As(gpu.Uint8)
		if !bytes.Equal(pngOf(show.Image(pixels)), pngOf(show.Image(pixels.As(gpu.Float32)))) {
			t.Errorf("the pictures of %d channels differ", channels)
		}
	}
}

func TestALongLineHasNoGaps(t *testing.T) {
	for _, n := range []int{256, 257, 258, 259} { // the last piece has each length near none
		picture, err := png.Decode(bytes.NewReader(pngOf(show.Line(nil, gpu.CPU().Arange(gpu.Float64, n)))))
		if err != nil {
			t.Fatal(err)
		}
		first, last, count := math.MaxInt, 0, 0
		for x := range picture.Bounds().Dx() {
			for y := range picture.Bounds().Dy() {
				if r, _, b, _ := picture.At(x, y).RGBA(); b > r+0x6000 {
					first, last, count = min(first, x), x, count+1
					break
				}
			}
		}
		if count != last-first+1 || count < picture.Bounds().Dx()*3/4 {
			t.Errorf("%d points are drawn in %d of the columns from %d to %d", n, count, first, last)
		}
	}
}
