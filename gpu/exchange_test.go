package gpu_test

import (
	"image"
	"image/color"
	"image/color/palette"
	"testing"

	"gonum.org/v1/gonum/mat"

	"github.com/gopherscope/gopherscope/gpu"
	"github.com/gopherscope/gopherscope/tools/devicetest"
)

func TestPicturesGoThereAndBack(t *testing.T) {
	devicetest.Each(t, func(t *testing.T, d *gpu.Device) {
		for _, dtype := range []gpu.DType{gpu.Uint8, gpu.Uint16} {
			for _, shape := range [][]int{{5, 7}, {5, 7, 3}, {5, 7, 4}} {
				a := d.Uniform(gpu.Float64, 1, shape...).Mul(1 << (8 * dtype.Size())).As(dtype)
				back := gpu.FromImage(a.ToImage())
				if devicetest.Close(t, dtype.String(), back, shape, a.Float64s(), 0); back.DType() != dtype {
					t.Errorf("%v came back as %v", dtype, back.DType())
				}
			}
		}
		if got := d.FromSlice([]uint16{0x1234, 2, 3}, 1, 1, 3).ToImage().At(0, 0); got != (color.NRGBA64{0x1234, 2, 3, 0xffff}) {
			t.Errorf("the pixel is %v", got)
		}
		devicetest.Panics(t, func() { d.Zeros(gpu.Float32, 2, 2).ToImage() }, "have float32")
		devicetest.Panics(t, func() { d.Zeros(gpu.Uint8, 2, 2, 2).ToImage() }, "[2 2 2]")
	})
	part := image.NewPaletted(image.Rect(-4, 10, -2, 11), palette.WebSafe)
	part.Set(-3, 10, color.RGBA{255, 51, 0, 255})
	devicetest.Close(t, "a palette off the origin", gpu.FromImage(part), []int{1, 2, 3}, []float64{0, 0, 0, 255, 51, 0}, 0)
}

func TestMatricesGoThereAndBack(t *testing.T) {
	m := mat.NewDense(2, 3, []float64{1, 2, 3, 4, 5, 6})
	devicetest.Close(t, "a view", gpu.FromMatrix(m.Slice(0, 2, 1, 3).T()), []int{2, 2}, []float64{2, 5, 3, 6}, 0)
	devicetest.Close(t, "a vector", gpu.FromMatrix(m.ColView(1)), []int{2}, []float64{2, 5}, 0)
	if back := gpu.FromMatrix(m).As(gpu.Int8).ToMatrix(); !mat.Equal(back, m) {
		t.Errorf("came back as %v", back)
	}
}
