package gpu

import (
	"image"
	"image/color"

	"gonum.org/v1/gonum/mat"

	"github.com/gopherscope/gopherscope/compiler/ir"
	"github.com/gopherscope/gopherscope/gpu/core"
)

// FromImage returns a picture on the default device: (rows, columns) if it is grey, (rows, columns, 3) for red, green
// and blue if it is opaque, and else (rows, columns, 4), with colours that are not multiplied by the alpha.
// The type is uint16 for a 16-bit picture, and else uint8.
func FromImage(picture image.Image) *Array {
	if picture == nil {
		failf("the picture is nil")
	}
	model, bounds := picture.ColorModel(), picture.Bounds()
	if _, isPalette := model.(color.Palette); isPalette {
		model = color.NRGBAModel
	}
	samples, opaque := make([]uint16, 0, 4*bounds.Dx()*bounds.Dy()), true
	for y := bounds.Min.Y; y < bounds.Max.Y; y++ {
		for x := bounds.Min.X; x < bounds.Max.X; x++ {
			c := straight(picture.At(x, y))
			samples, opaque = append(samples, c.R, c.G, c.B, c.A), opaque && c.A == 0xffff
		}
	}
	all := FromSlice(samples, bounds.Dy(), bounds.Dx(), 4)
	defer all.Free()
	x := all.node()
	if model == color.GrayModel || model == color.Gray16Model {
		x = indexed(x, 2, 0)
	} else if opaque {
		x = along(x, 2, 3, ir.Line(0, 1))
	}
	if model != color.Gray16Model && model != color.RGBA64Model && model != color.NRGBA64Model {
		x = as(binary(opDiv, x, 256), Uint8)
	}
	return hand(x).Compute()
}

// straight returns a colour apart from its alpha. Going through RGBA would lose the colour of what is transparent.
func straight(c color.Color) color.NRGBA64 {
	if c, ok := c.(color.NRGBA); ok {
		return color.NRGBA64{R: 257 * uint16(c.R), G: 257 * uint16(c.G), B: 257 * uint16(c.B), A: 257 * uint16(c.A)}
	}
	return color.NRGBA64Model.Convert(c).(color.NRGBA64)
}

// ToImage undoes [FromImage]. The array is uint8 or uint16, and is not scaled: to look at other values, use package show.
func (a *Array) ToImage() image.Image {
	shape := append(a.Shape(), 1)
	if a.DType() != Uint8 && a.DType() != Uint16 {
		failf("ToImage wants uint8 or uint16, have %v; scale it and use As(gpu.Uint8)", a.DType())
	}
	if rank := len(a.Shape()); rank != 2 && rank != 3 || shape[2] != 1 && shape[2] != 3 && shape[2] != 4 {
		failf("ToImage wants (rows, columns), or 3 or 4 channels after them, have shape %v", a.Shape())
	}
	pixels := core.Reshape(a.node(), []int{shape[0] * shape[1], shape[2], 1})
	if shape[2] == 3 {
		pixels = concat(1, pixels, full(pixels.Device, a.DType(), 0xffff, []int{pixels.Shape[0], 1, 1}))
	}
	if a.DType() == Uint16 { // Go's pictures keep the high byte first
		pixels = concat(2, as(binary(opDiv, pixels, 256), Uint8), as(pixels, Uint8))
	}
	bytes := hand(pixels)
	defer bytes.Free()
	pix, stride, bounds := bytes.ToSlice().([]uint8), shape[1]*pixels.Shape[1]*pixels.Shape[2], image.Rect(0, 0, shape[1], shape[0])
	switch grey := shape[2] == 1; {
	case grey && a.DType() == Uint8:
		return &image.Gray{Pix: pix, Stride: stride, Rect: bounds}
	case grey:
		return &image.Gray16{Pix: pix, Stride: stride, Rect: bounds}
	case a.DType() == Uint8:
		return &image.NRGBA{Pix: pix, Stride: stride, Rect: bounds}
	}
	return &image.NRGBA64{Pix: pix, Stride: stride, Rect: bounds}
}

// FromMatrix returns a gonum matrix as a float64 array on the default device. A vector gives one axis, and else there are two.
func FromMatrix(m mat.Matrix) *Array {
	if m == nil {
		failf("the matrix is nil")
	}
	rows, columns := m.Dims()
	shape := []int{rows, columns}
	if _, isVector := m.(mat.Vector); isVector {
		shape = []int{rows * columns}
	}
	if rows*columns == 0 {
		return Zeros(Float64, shape...)
	}
	return FromSlice(mat.DenseCopyOf(m).RawMatrix().Data, shape...)
}

// ToMatrix returns a real array with two axes as a gonum matrix, or one with a single axis as a column.
func (a *Array) ToMatrix() *mat.Dense {
	if rank := len(a.Shape()); rank < 1 || rank > 2 || a.Len() == 0 {
		failf("ToMatrix wants one or two axes and some elements, have shape %v", a.Shape())
	}
	return mat.NewDense(a.Shape()[0], a.Len()/a.Shape()[0], a.Float64s())
}
