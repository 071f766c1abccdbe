package gpu

import (
	"image"
	"image/color"

	"gonum.org/v1/gonum/mat"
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
	a := FromSlice(samples, bounds.Dy(), bounds.Dx(), 4)
	if model == color.GrayModel || model == color.Gray16Model {
		a = a.consume(func(a *Array) *Array { return a.Index(2, 0) })
	} else if opaque {
		a = a.consume(func(a *Array) *Array { return a.Slice(2, 0, 3) })
	}
	if model == color.Gray16Model || model == color.RGBA64Model || model == color.NRGBA64Model {
		return a
	}
	return a.consume(func(a *Array) *Array { return a.Div(256) }).into(Uint8)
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
	if a.dtype != Uint8 && a.dtype != Uint16 {
		failf("ToImage wants uint8 or uint16, have %v; scale it and use As(gpu.Uint8)", a.dtype)
	}
	if rank := len(a.shape); rank != 2 && rank != 3 || shape[2] != 1 && shape[2] != 3 && shape[2] != 4 {
		failf("ToImage wants (rows, columns), or 3 or 4 channels after them, have shape %v", a.shape)
	}
	pixels := a.Reshape(a.shape[0]*a.shape[1], shape[2])
	if shape[2] == 3 {
		alpha := a.device.Full(a.dtype, 0xffff, pixels.shape[0], 1)
		defer alpha.Free()
		pixels = pixels.consume(func(rgb *Array) *Array { return Concat(1, rgb, alpha) })
	}
	defer pixels.Free()
	// Go's pictures keep the high byte first.
	bytes := pixels.alias(Uint8, []int{pixels.n, a.dtype.Size()}).consume(func(b *Array) *Array { return b.Flip(1) })
	defer bytes.Free()
	pix, stride, bounds := bytes.ToSlice().([]uint8), shape[1]*pixels.shape[1]*a.dtype.Size(), image.Rect(0, 0, shape[1], shape[0])
	switch grey := shape[2] == 1; {
	case grey && a.dtype == Uint8:
		return &image.Gray{Pix: pix, Stride: stride, Rect: bounds}
	case grey:
		return &image.Gray16{Pix: pix, Stride: stride, Rect: bounds}
	case a.dtype == Uint8:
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
	if rank := len(a.Shape()); rank < 1 || rank > 2 || a.n == 0 {
		failf("ToMatrix wants one or two axes and some elements, have shape %v", a.shape)
	}
	return mat.NewDense(a.shape[0], a.n/a.shape[0], a.Float64s())
}
