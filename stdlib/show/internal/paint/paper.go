package paint

import (
	"math"

	"gonum.org/v1/plot/vg"
)

// A Paper is a size in print. Its Height may be 0, for as much as the drawing takes.
type Paper struct {
	Width, Height float64 // in mm
	DPI           int
}

// perInch returns the units to an inch: about 108, at which the smallest text has 8 points, and such that the rasterizer's
// dots to 72 units are a whole number.
func (p Paper) perInch() float64 {
	return pointsPerInch * float64(p.DPI) / math.Round(float64(p.DPI)*2/3)
}

// Size returns the paper's size in units.
func (p Paper) Size() vg.Point {
	const mmPerInch = 25.4
	return vg.Point{X: vg.Length(p.Width), Y: vg.Length(p.Height)}.Scale(vg.Length(p.perInch() / mmPerInch))
}

// Sheet lays out d as large as fits on the paper, and reports whether it does fit.
func (p Paper) Sheet(d Drawing) (_ Sheet, fits bool) {
	whole := p.Size()
	for width := whole.X - 2*Gap; width > 4*Gap; width *= 0.99 {
		size, paint := d(width)
		if p.Height == 0 {
			whole.Y = vg.Length(math.Ceil(float64(size.Y + 2*Gap)))
		}
		if size.Y+2*Gap <= whole.Y+0.5 && size.X <= whole.X {
			return Sheet{whole, p.perInch(), p.DPI, onWhite(size, paint)}, true
		}
	}
	return Sheet{}, false
}
