package show

import (
	"cmp"
	"image"
	"math"
	"slices"

	"gonum.org/v1/plot/vg"

	"github.com/gopherscope/gopherscope/stdlib/internal/format/dense"
	"github.com/gopherscope/gopherscope/stdlib/internal/raw"
	"github.com/gopherscope/gopherscope/stdlib/ndimage"
	"github.com/gopherscope/gopherscope/stdlib/show/internal/paint"
	"github.com/gopherscope/gopherscope/stdlib/volume"
)

// Tint returns a picture with values laid over it in colour, such as stiffness over a B-mode image.
//
// Both are two-dimensional. The values are stretched to cover the picture, so they may be coarser, and NaN is left clear.
// Two volumes that have places in the world must cover the same box, in any orientation.
// The window, the colour map and the colour bar are those of the values. Options.Opacity is 0.6 by default.
func Tint(picture, values any, options ...Options) *Figure {
	o := settle(options)
	o.Opacity = cmp.Or(raw.Options(options).Opacity, 0.6)
	b := newBlock(picture, true)
	if b == nil {
		return blank("no values", o)
	}
	defer b.free()
	tints, shape := numbers(turnedLike(picture, values))
	if b.rank != 2 || len(shape) != 2 || len(tints) == 0 {
		raw.Failf("show: Tint wants a flat picture and values in rows and columns, have %s and the shape %v", b.summary, shape)
	}
	p := planes[slices.IndexFunc(planes, func(p plane) bool { return b.axes[p.through].source == 0 })]
	const fewestPixels, mostPixels = 800, 1600
	s := cut(b, nil, p, 0, mostPixels)
	grey, _ := Options{}.pictureScale(s.values, b.channels, b.data.DType())
	under, scale := s.picture(grey, 0), o.scale(tints, Viridis, 0)

	// The picture is enlarged first, so that the values keep their edges where its pixels are few.
	size := image.Pt(s.size.X*(1+(fewestPixels-1)/s.size.X), s.size.Y*(1+(fewestPixels-1)/s.size.Y))
	tinted, across, down := image.NewRGBA(image.Rectangle{Max: size}), b.axes[p.across], b.axes[p.down]
	across.n, down.n = shape[across.source-1], shape[down.source-1]
	strides := [3]int{1: shape[1], 2: 1}
	columns := across.spread(size.X)
	for y, row := range down.spread(size.Y) {
		for x, column := range columns {
			c := under.RGBAAt(x*s.size.X/size.X, y*s.size.Y/size.Y)
			if v := tints[row*strides[down.source]+column*strides[across.source]]; paint.Finite(v) {
				c = paint.Blend(c, scale.Color(v), o.Opacity)
			}
			tinted.SetRGBA(x, y, c)
		}
	}
	panel := paint.Panel{Picture: tinted, Width: across.length, Height: down.length, Marks: p.of(b).marks}
	tallest := tallestImage * max(1, float64(o.Width)/pictureWidth)
	frame := paint.Frame{Title: o.Title, Bar: scale}
	return newFigure("tinted picture of "+describe(b, scale), frame.Around(paint.Row(vg.Length(tallest), panel)), pictureWidth, o)
}

// turnedLike returns the values with the picture's orientation, if both are volumes with a place.
func turnedLike(picture, values any) any {
	under, _ := picture.(*volume.Volume)
	v, _ := values.(*volume.Volume)
	if under == nil || v == nil || len(v.Data.Shape()) != 2 {
		return values
	}
	g, _ := dense.Geometry(under.Geometry).Filled(len(under.Data.Shape())) // newBlock has checked it
	own, err := dense.Geometry(v.Geometry).Filled(2)
	if err != nil || !g.Placed() || !own.Placed() || len(g.SpaceAxes()) != 2 {
		return values
	}
	shape := v.Data.Shape()
	if math.Abs(dense.Dot(dense.Unit(g.Basis()[0]), own.Direction[0])) > math.Sqrt2/2 {
		slices.Reverse(shape)
	}
	return v.AlignTo(under.Resize(ndimage.Nearest, shape...))
}
