package paint

import (
	"image"
	"image/color"
)

const outlineWidth = 1.25

// Outlines are the edges of the labels in a picture.
type Outlines struct {
	Size   image.Point
	Labels []int32 // row by row
	Color  func(label int32) color.RGBA
}

// Draw draws a line of so many dots along the inside of each edge, on a picture that the labels are stretched over.
// The picture's own border is no edge.
func (o *Outlines) Draw(on *image.RGBA, width int) {
	size := on.Rect.Size()
	under := func(dots, n int) []int { // with a margin of width at each end
		list := make([]int, dots+2*width)
		for i := range list {
			list[i] = (2*min(max(i-width, 0), dots-1) + 1) * n / (2 * dots)
		}
		return list
	}
	columns, rows := under(size.X, o.Size.X), under(size.Y, o.Size.Y)
	at := func(x, y int) int32 { return o.Labels[rows[y+width]*o.Size.X+columns[x+width]] }
	for y := range size.Y {
		for x := range size.X {
			label := at(x, y)
			for d := 1; d <= width && label != 0; d++ {
				if at(x-d, y) != label || at(x+d, y) != label || at(x, y-d) != label || at(x, y+d) != label {
					on.SetRGBA(x, y, o.Color(label))
					break
				}
			}
		}
	}
}
