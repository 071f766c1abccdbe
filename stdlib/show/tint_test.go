package show

import (
	"image"
	"math"
	"testing"

	"github.com/gopherscope/gopherscope/gpu"
	"github.com/gopherscope/gopherscope/stdlib/show/internal/paint"
	"github.com/gopherscope/gopherscope/stdlib/volume"
	"github.com/gopherscope/gopherscope/tools/devicetest"
)

func TestTintLaysValuesWhereThePictureLies(t *testing.T) {
	for name, c := range map[string]struct {
		direction [][3]float64
		want      image.Point // the way from the lowest value to the highest
	}{
		"plain":      {[][3]float64{{0, 1, 0}, {1, 0, 0}}, image.Pt(1, 0)},
		"mirrored":   {[][3]float64{{0, 1, 0}, {-1, 0, 0}}, image.Pt(-1, 0)},
		"transposed": {[][3]float64{{1, 0, 0}, {0, 1, 0}}, image.Pt(0, 1)},
	} {
		picture := volume.New(gpu.CPU().Zeros(gpu.Uint8, 30, 30))
		picture.Direction = c.direction
		nan := math.NaN()
		drawn, _ := Tint(picture, [][]float64{{nan, nan, nan}, {1, nan, 2}}, Options{Opacity: 1}).sheet().Raster(1)
		var sums [2]image.Point
		var counts [2]int
		for y := range drawn.Bounds().Dy() {
			for x := range drawn.Bounds().Dx() {
				for k := range sums {
					if drawn.At(x, y) == paint.Viridis.At(float64(k)) {
						sums[k], counts[k] = sums[k].Add(image.Pt(x, y)), counts[k]+1
					}
				}
				if drawn.At(x, y) == paint.Missing {
					t.Fatalf("%s: NaN is not clear", name)
				}
			}
		}
		// The middles of the two boxes are two thirds of the picture apart.
		if got := sums[1].Div(max(1, counts[1])).Sub(sums[0].Div(max(1, counts[0]))).Div(tallestImage / 2); got != c.want {
			t.Errorf("%s: the highest value lies towards %v of the lowest, want %v", name, got, c.want)
		}
	}
	devicetest.Panics(t, func() { Tint(gpu.CPU().Zeros(gpu.Uint8, 9, 9, 9), [][]int{{1}}) }, "as many axes")
}
