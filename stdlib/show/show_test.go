package show

import (
	"bytes"
	"image"
	"image/color"
	"image/png"
	"math"
	"testing"

	"github.com/gopherscope/gopherscope/gpu"
	"github.com/gopherscope/gopherscope/internal/devicetest"
	"github.com/gopherscope/gopherscope/internal/format/dense"
	"github.com/gopherscope/gopherscope/stdlib/volume"
)

// corner returns a 60 x 40 x 80 mm box, stored with its axes along the given world axes and signs, whose voxels are 1
// in the eighth that is left, anterior and superior.
func corner(d *gpu.Device, order, signs [3]int) *volume.Volume {
	counts, spacing := [3]int{30, 8, 20}, [3]float64{2, 5, 4}
	g := volume.Geometry{Frame: "scanner", Spacing: make([]float64, 3), Direction: make([][3]float64, 3)}
	var shape [3]int
	for axis, k := range order {
		shape[axis], g.Spacing[axis], g.Direction[axis][k] = counts[k], spacing[k], float64(signs[axis])
		g.Origin[k] = -float64(signs[axis]) * spacing[k] * float64(counts[k]-1) / 2
	}
	values := make([]uint8, shape[0]*shape[1]*shape[2])
	for i := range values {
		if p := g.Position(float64(i/shape[2]/shape[1]), float64(i/shape[2]%shape[1]), float64(i%shape[2])); p[0] > 0 && p[1] < 0 && p[2] > 0 {
			values[i] = 1
		}
	}
	return &volume.Volume{Data: d.FromSlice(values, shape[:]...), Geometry: g}
}

func TestSlicesLieTheRightWayRound(t *testing.T) {
	devicetest.Each(t, func(t *testing.T, d *gpu.Device) {
		for _, order := range [][3]int{{2, 1, 0}, {0, 1, 2}, {1, 2, 0}, {0, 2, 1}} {
			for _, signs := range [][3]int{{1, 1, 1}, {1, -1, -1}, {-1, 1, -1}} {
				v := corner(d, order, signs)
				at := make([]int, 3)
				for axis, n := range v.Data.Shape() {
					if dense.Dot(v.Direction[axis], [3]float64{1, -1, 1}) > 0 {
						at[axis] = n - 1
					}
				}
				for i, view := range cut(v, v, at) {
					// The patient's left is on the right; the front is up in the axial view and left in the sagittal.
					want := []image.Point{{1, 0}, {1, 0}, {0, 0}}[i]
					c := canvas{image.NewRGBA(image.Rect(0, 0, 40, 40)), nil}
					c.slice(c.Rect, view, Options{High: 1, Opacity: 1})
					for _, quarter := range []image.Point{{0, 0}, {0, 1}, {1, 0}, {1, 1}} {
						if lit := c.RGBAAt(10+20*quarter.X, 10+20*quarter.Y) == labelColour(1); lit != (quarter == want) {
							t.Errorf("axes %v %v, %s: quarter %v is lit: %v", order, signs, view.title, quarter, lit)
						}
					}
					if got, want := [2]float64{view.across.length(), view.down.length()}, [][2]float64{{60, 40}, {60, 80}, {40, 80}}[i]; got != want {
						t.Errorf("axes %v %v, %s: %v mm, want %v", order, signs, view.title, got, want)
					}
				}
			}
		}
	})
}

// extent returns the box round the pixels of one colour in a figure as the notebook gets it.
func extent(t *testing.T, f *Figure, colour color.RGBA) (box image.Rectangle) {
	t.Helper()
	img, err := png.Decode(bytes.NewReader(f.SimpleRender()["image/png"].([]byte)))
	if err != nil {
		t.Fatal(err)
	}
	for y := range img.Bounds().Dy() - lineHeight - margin/2 { // above the legend
		for x := range img.Bounds().Dx() {
			if color.RGBAModel.Convert(img.At(x, y)) == colour {
				box = box.Union(image.Rect(x, y, x+1, y+1))
			}
		}
	}
	return box
}

func TestPicturesHaveTheirTrueAspect(t *testing.T) {
	v := volume.New(gpu.Full(gpu.Uint8, 3, 10, 10))
	v.Spacing = []float64{1, 3}
	if box := extent(t, Overlay(v, v, Options{Opacity: 1}), labelColour(3)); box.Empty() || math.Abs(float64(box.Dx()-3*box.Dy())) > 3 {
		t.Errorf("the picture is %v, want it 3 times as wide as high", box.Size())
	}
}

func TestSmallLabelsAreFound(t *testing.T) {
	values := make([]uint8, 20*20*20)
	values[(3*20+17)*20+5] = 2
	labels := volume.New(gpu.FromSlice(values, 20, 20, 20))
	for i, view := range cut(labels, labels, nil) {
		if want := []string{"plane 3", "row 17", "column 5"}[i]; view.title != want {
			t.Errorf("got %s, want %s", view.title, want)
		}
	}
}

func TestOddDataDraws(t *testing.T) {
	grey := color.RGBA{128, 128, 128, 0xff}
	for _, c := range []struct {
		data *gpu.Array
		want color.RGBA
	}{
		{gpu.Full(gpu.Float32, math.NaN(), 4, 5, 6), notANumber},
		{gpu.Full(gpu.Float64, 1e300, 2, 4, 5, 6), grey},
		{gpu.Full(gpu.Complex64, 7, 1, 1, 1), grey},
		{gpu.Zeros(gpu.Int16, 3000), grey},
	} {
		if extent(t, Overlay(volume.New(c.data), nil), c.want).Empty() {
			t.Errorf("%v %v has no pixel of %v", c.data.DType(), c.data.Shape(), c.want)
		}
	}
}

func TestMistakesSayWhatWasGiven(t *testing.T) {
	v := volume.New(gpu.Zeros(gpu.Uint8, 2, 3, 4))
	devicetest.Panics(t, func() { Overlay(v, volume.New(gpu.Zeros(gpu.Uint8, 4, 3, 2))) }, "[4 3 2]", "[2 3 4]")
	devicetest.Panics(t, func() { Overlay(v, nil, Options{At: []int{0, 3, 0}}) }, "[0 3 0]")
	devicetest.Panics(t, func() { Overlay(v, nil, Options{Low: 2, High: 1}) }, "Low below High")
	devicetest.Panics(t, func() { Overlay(nil, nil) }, "want a volume")
}
