package paint

import (
	"bytes"
	"image"
	"image/color"
	"io"
	"math"
	"slices"

	"golang.org/x/image/font/sfnt"
	"golang.org/x/image/math/fixed"
	"gonum.org/v1/plot/font"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
	"gonum.org/v1/plot/vg/vgimg"
	"gonum.org/v1/plot/vg/vgpdf"
	"gonum.org/v1/plot/vg/vgsvg"
)

// A Sheet is a drawing laid out on white, with a margin.
type Sheet struct {
	Size  vg.Point
	paint func(draw.Canvas)
}

// NewSheet lays out d within a width.
func NewSheet(d Drawing, width vg.Length) Sheet {
	size, paint := d(width - 2*Gap)
	whole := vg.Point{X: vg.Length(math.Ceil(float64(size.X + 2*Gap))), Y: vg.Length(math.Ceil(float64(size.Y + 2*Gap)))}
	return Sheet{whole, func(c draw.Canvas) {
		c.Canvas = guarded{c.Canvas}
		c.SetColor(color.White)
		c.Fill(c.Path())
		paint(Within(c, vg.Point{X: Gap, Y: Gap}, size))
	}}
}

// guarded leaves out shapes that reach absurdly far or to NaN, on which the rasterizer would never end.
// A user's own plot can hold them.
type guarded struct{ vg.Canvas }

func (c guarded) Fill(path vg.Path) {
	if isNear(path) {
		c.Canvas.Fill(path)
	}
}

func (c guarded) Stroke(path vg.Path) {
	if isNear(path) {
		c.Canvas.Stroke(path)
	}
}

func isNear(path vg.Path) bool {
	const far = 1e6
	return !slices.ContainsFunc(path, func(p vg.PathComp) bool { return !(math.Hypot(float64(p.Pos.X), float64(p.Pos.Y)) < far) })
}

// Raster returns the sheet with so many dots to a pixel.
func (s Sheet) Raster(density float64) image.Image {
	const pixelsPerInch = 72
	c := vgimg.NewWith(vgimg.UseWH(s.Size.X, s.Size.Y), vgimg.UseDPI(max(1, int(pixelsPerInch*density))))
	s.paint(draw.New(c))
	return c.Image()
}

// WriteSVG writes the sheet as SVG, whose text can be edited.
func (s Sheet) WriteSVG(w io.Writer) error {
	c := vgsvg.New(s.Size.X, s.Size.Y)
	s.paint(draw.New(c))
	var svg bytes.Buffer
	if _, err := c.WriteTo(&svg); err != nil {
		return err
	}
	// Few machines have Liberation Sans, and Arial has its widths.
	const family = `style="font-family:Liberation Sans`
	_, err := w.Write(bytes.ReplaceAll(svg.Bytes(), []byte(family), []byte(family+",Arial,sans-serif")))
	return err
}

// WritePDF writes the sheet as PDF.
func (s Sheet) WritePDF(w io.Writer) error {
	c := vgpdf.New(s.Size.X, s.Size.Y)
	s.paint(draw.NewCanvas(outlined{c}, s.Size.X, s.Size.Y))
	_, err := c.WriteTo(w)
	return err
}

// outlined draws text as shapes, since gonum's PDF fonts have no Greek and no minus sign.
type outlined struct{ vg.Canvas }

func (c outlined) FillString(face font.Face, at vg.Point, text string) {
	var (
		buffer sfnt.Buffer
		path   vg.Path
	)
	em := face.Face.UnitsPerEm()
	unit := face.Font.Size / vg.Length(em)
	for i, r := range text {
		glyph, _ := face.Face.GlyphIndex(&buffer, r) // a character that the font lacks is drawn as a box
		segments, _ := face.Face.LoadGlyph(&buffer, glyph, fixed.Int26_6(em), nil)
		left, pen := at.X+face.Width(text[:i]), vg.Point{}
		for _, s := range segments {
			var p [3]vg.Point
			for k, arg := range s.Args {
				p[k] = vg.Point{X: left + vg.Length(arg.X)*unit, Y: at.Y - vg.Length(arg.Y)*unit}
			}
			switch s.Op {
			case sfnt.SegmentOpMoveTo:
				path.Move(p[0])
				pen = p[0]
			case sfnt.SegmentOpLineTo:
				path.Line(p[0])
				pen = p[0]
			case sfnt.SegmentOpQuadTo: // PDF has only cubic curves
				path.CubeTo(pen.Add(p[0].Scale(2)).Scale(1.0/3), p[1].Add(p[0].Scale(2)).Scale(1.0/3), p[1])
				pen = p[1]
			case sfnt.SegmentOpCubeTo:
				path.CubeTo(p[0], p[1], p[2])
				pen = p[2]
			}
		}
	}
	if len(path) > 0 {
		c.Fill(path)
	}
}
