package paint

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"hash/crc32"
	"image"
	"image/color"
	"image/png"
	"io"
	"math"
	"slices"
	"strings"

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
	Size vg.Point

	// PerInch is how many of its units make an inch, and DPI the dots to an inch in its files.
	PerInch float64
	DPI     int

	paint func(c draw.Canvas, density float64)
}

// NewSheet lays out d within a width.
func NewSheet(d Drawing, width vg.Length) Sheet {
	size, paint := d(width - 2*Gap)
	whole := vg.Point{X: vg.Length(math.Ceil(float64(size.X + 2*Gap))), Y: vg.Length(math.Ceil(float64(size.Y + 2*Gap)))}
	return Sheet{whole, pointsPerInch, Density * pointsPerInch, onWhite(size, paint)}
}

const pointsPerInch = 72

// onWhite paints a drawing of a size in the middle of a white canvas, on whole units from its top left.
func onWhite(size vg.Point, paint func(draw.Canvas)) func(draw.Canvas, float64) {
	return func(c draw.Canvas, density float64) {
		c.Canvas = guarded{c.Canvas, density}
		c.SetColor(color.White)
		c.Fill(c.Path())
		margin := func(room vg.Length) vg.Length { return vg.Length(math.Floor(float64(room)/2 + 1e-6)) }
		paint(Within(c, vg.Point{X: margin(c.Size().X - size.X), Y: margin(c.Size().Y - size.Y)}, size))
	}
}

func (s Sheet) density() float64 { return float64(s.DPI) / s.PerInch }

// DensityOf returns how many dots a picture should have to a unit of a sheet's canvas.
func DensityOf(c vg.Canvas) float64 {
	for {
		switch inner := c.(type) {
		case guarded:
			return inner.density
		case draw.Canvas:
			c = inner.Canvas
		default:
			return Density
		}
	}
}

// WritePNG writes the sheet as PNG, which states its resolution.
func (s Sheet) WritePNG(w io.Writer) error {
	const mostDots = 1 << 27
	if dots := s.Size.Scale(vg.Length(s.density())); dots.X*dots.Y > mostDots {
		return fmt.Errorf("show: a picture of %.0f × %.0f dots is too large; lower the DPI, or save it as PDF", dots.X, dots.Y)
	}
	picture, _ := s.Raster(s.density())
	var encoded bytes.Buffer
	if err := png.Encode(&encoded, picture); err != nil {
		return err
	}
	// The chunk pHYs, which package png does not write, goes after the signature and the header.
	const headerEnd, inchesPerMetre, metres = 33, 1000 / 25.4, 1
	perMetre := uint32(math.Round(float64(s.DPI) * inchesPerMetre))
	order := binary.BigEndian
	body := append(order.AppendUint32(order.AppendUint32([]byte("pHYs"), perMetre), perMetre), metres)
	chunk := order.AppendUint32(append(order.AppendUint32(nil, uint32(len(body)-4)), body...), crc32.ChecksumIEEE(body))
	_, err := w.Write(slices.Insert(encoded.Bytes(), headerEnd, chunk...))
	return err
}

// inPoints returns the sheet's size in points, and paintInPoints draws it on a canvas of that size.
func (s Sheet) inPoints() (width, height vg.Length) {
	size := s.Size.Scale(vg.Length(pointsPerInch / s.PerInch))
	return size.X, size.Y
}

func (s Sheet) paintInPoints(c vg.Canvas) {
	if factor := pointsPerInch / s.PerInch; factor != 1 {
		c.Push()
		defer c.Pop()
		c.Scale(factor, factor)
	}
	s.paint(draw.NewCanvas(c, s.Size.X, s.Size.Y), s.density())
}

// guarded leaves out shapes that reach absurdly far or to NaN, on which the rasterizer would never end.
// A user's own plot can hold them.
type guarded struct {
	vg.Canvas
	density float64
}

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

// Raster returns the sheet with so many dots to a pixel, and whether it has characters that no font here can draw.
func (s Sheet) Raster(density float64) (_ image.Image, lacking bool) {
	c := vgimg.NewWith(vgimg.UseWH(s.Size.X, s.Size.Y), vgimg.UseDPI(max(1, int(math.Round(pointsPerInch*density)))))
	s.paint(draw.NewCanvas(lettered{&piecewise{Canvas: c}, &lacking}, s.Size.X, s.Size.Y), density)
	return c.Image(), lacking
}

// piecewise strokes a long solid line in short pieces. The rasterizer's time grows with the square of how often
// one path crosses a row of dots, and a noisy signal crosses it thousands of times.
type piecewise struct {
	vg.Canvas
	dashed bool
}

func (c *piecewise) SetLineDash(pattern []vg.Length, offset vg.Length) {
	c.dashed = len(pattern) > 0
	c.Canvas.SetLineDash(pattern, offset)
}

func (c *piecewise) Stroke(path vg.Path) {
	const long, piece = 256, 32
	if len(path) < long || c.dashed || slices.ContainsFunc(path[1:], func(p vg.PathComp) bool { return p.Type != vg.LineComp }) {
		c.Canvas.Stroke(path)
		return
	}
	for first := 0; first < len(path)-2; first += piece {
		part := slices.Clone(path[first:min(first+piece+2, len(path))]) // the overlap keeps every corner whole
		part[0].Type = vg.MoveComp
		c.Canvas.Stroke(part)
	}
}

// WriteSVG writes the sheet as SVG, whose text can be edited.
func (s Sheet) WriteSVG(w io.Writer) error {
	c := vgsvg.New(s.inPoints())
	s.paintInPoints(c)
	var svg strings.Builder
	if _, err := c.WriteTo(&svg); err != nil {
		return err
	}
	const family = `style="font-family:Liberation Sans`
	_, err := strings.NewReplacer(
		family, family+",Arial,sans-serif", // few machines have it, and Arial has its widths
		`href="data:image/jpg;`, `href="data:image/png;`, // gonum mislabels its pictures, which only browsers forgive
	).WriteString(w, svg.String())
	return err
}

// WritePDF writes the sheet as PDF.
func (s Sheet) WritePDF(w io.Writer) error {
	c := vgpdf.New(s.inPoints())
	s.paintInPoints(lettered{mendedPDF{c}, new(bool)})
	_, err := c.WriteTo(w)
	return err
}

// mendedPDF works round three faults of gonum's PDF canvas.
type mendedPDF struct{ vg.Canvas }

// DrawImage turns the picture over, since the canvas draws it upside down.
func (c mendedPDF) DrawImage(r vg.Rectangle, picture image.Image) {
	c.Push()
	defer c.Pop()
	c.Translate(vg.Point{Y: r.Min.Y + r.Max.Y})
	c.Scale(1, -1)
	c.Canvas.DrawImage(r, picture)
}

// SetColor keeps a translucent colour from darkening: the canvas takes components as not multiplied by alpha.
func (c mendedPDF) SetColor(colour color.Color) {
	if colour != nil {
		colour = color.RGBA(color.NRGBAModel.Convert(colour).(color.NRGBA))
	}
	c.Canvas.SetColor(colour)
}

// FillString draws text as shapes, since the canvas's fonts have no Greek and no minus sign.
func (c mendedPDF) FillString(face font.Face, at vg.Point, text string) {
	var (
		buffer sfnt.Buffer
		path   vg.Path
	)
	em := face.Face.UnitsPerEm()
	unit := face.Font.Size / vg.Length(em)
	for i, r := range text {
		glyph, _ := face.Face.GlyphIndex(&buffer, r)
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
