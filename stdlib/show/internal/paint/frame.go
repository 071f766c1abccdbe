package paint

import (
	"image"
	"image/color"
	"math"
	"strings"
	"sync"
	"unicode"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/font"
	"gonum.org/v1/plot/text"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
)

// A Drawing lays itself out within a width, and returns its size and the function that draws it on a canvas of that size.
type Drawing func(width vg.Length) (size vg.Point, paint func(draw.Canvas))

// Sizes, in pixels.
const (
	Gap        vg.Length = 8
	LineHeight vg.Length = 20
	swatch     vg.Length = 12
)

// The colours of text.
var (
	Ink   = rgb(0x1c2127)
	Faint = rgb(0x5f6b7a)
)

// Style returns the style of text of a given size, anchored at its left and middle.
func Style(size vg.Length, c color.Color) text.Style {
	return text.Style{
		Color: c, Font: font.Font{Typeface: "Liberation", Variant: "Sans", Size: size},
		YAlign: text.YCenter, Handler: plot.DefaultTextHandler,
	}
}

// Centered returns style anchored at its centre.
func Centered(style text.Style) text.Style {
	style.XAlign = text.XCenter
	return style
}

// Clip returns s on one line, cut short if it is wider than width.
func Clip(s string, style text.Style, width vg.Length) string {
	const mostRunes = 300
	runes := []rune(strings.Map(func(r rune) rune {
		if unicode.IsControl(r) {
			return ' '
		}
		return r
	}, s))
	line := string(runes[:min(len(runes), mostRunes)])
	for n := min(len(runes), mostRunes) - 1; n > 0 && style.Width(line) > width; n-- {
		line = string(runes[:n]) + "…"
	}
	return line
}

// Within returns the part of c that has the given size and whose top left corner is at offset from c's, to the right and down.
func Within(c draw.Canvas, offset, size vg.Point) draw.Canvas {
	corner := vg.Point{X: c.Min.X + offset.X, Y: c.Max.Y - offset.Y - size.Y}
	return draw.Canvas{Canvas: c.Canvas, Rectangle: vg.Rectangle{Min: corner, Max: corner.Add(size)}}
}

// A Key is one entry of a legend.
type Key struct {
	Name  string
	Color color.Color // nil for an empty box
}

// A Frame is what stands round a drawing. Each part may be absent.
type Frame struct {
	Title  string
	Bar    *Scale    // drawn on the right
	Inset  vg.Length // how far above the drawing's bottom the bar ends
	Legend []Key
	Note   string
}

// Bare returns the frame without its colour bar.
func (f Frame) Bare() Frame {
	f.Bar = nil
	return f
}

// Around returns inner with the frame round it.
func (f Frame) Around(inner Drawing) Drawing {
	title, small := Centered(Style(15, Ink)), Style(12, Faint)
	return func(width vg.Length) (vg.Point, func(draw.Canvas)) {
		barWidth := f.barWidth()
		innerSize, paintInner := inner(max(width-barWidth, width/2))
		body := vg.Point{X: innerSize.X + barWidth, Y: innerSize.Y}
		if f.Bar != nil {
			body.Y = max(body.Y, 6*LineHeight)
		}
		size := vg.Point{X: max(body.X, min(width, max(title.Width(f.Title), small.Width(f.Note))))}
		var top vg.Length
		if f.Title != "" {
			top = LineHeight + Gap
		}
		legendHeight, paintLegend := f.legend(size.X)
		if size.Y = top + body.Y + legendHeight; f.Note != "" {
			size.Y += LineHeight
		}
		return size, func(c draw.Canvas) {
			left := (size.X - body.X) / 2
			c.FillText(title, vg.Point{X: c.Center().X, Y: c.Max.Y - LineHeight/2}, Clip(f.Title, title, size.X))
			paintInner(Within(c, vg.Point{X: left, Y: top + (body.Y-innerSize.Y)/2}, innerSize))
			if f.Bar != nil {
				f.paintBar(Within(c, vg.Point{X: left + innerSize.X, Y: top}, vg.Point{X: barWidth, Y: body.Y - f.Inset}))
			}
			paintLegend(Within(c, vg.Point{Y: top + body.Y}, vg.Point{X: size.X, Y: legendHeight}))
			c.FillText(small, vg.Point{X: c.Min.X, Y: c.Min.Y + LineHeight/2}, Clip(f.Note, small, size.X))
		}
	}
}

const barLeft, barThickness = 1.5 * Gap, swatch

func (f Frame) barWidth() (width vg.Length) {
	if f.Bar == nil {
		return 0
	}
	for _, tick := range Ticks(f.Bar.Low, f.Bar.High, f.Bar.Log) {
		width = max(width, Style(12, Ink).Width(tick.Label))
	}
	if f.Bar.Unit != "" {
		width += LineHeight
	}
	return width + barLeft + barThickness + Gap
}

func (f Frame) paintBar(c draw.Canvas) {
	style := Style(12, Ink)
	bar := draw.Crop(c, barLeft, barLeft+barThickness-c.Size().X, Gap, -Gap)
	strip := image.NewRGBA(image.Rect(0, 0, 1, len(f.Bar.Ramp)))
	for i, colour := range f.Bar.Ramp {
		strip.SetRGBA(0, len(f.Bar.Ramp)-1-i, colour)
	}
	Picture(bar, strip)
	line := draw.LineStyle{Color: Faint, Width: 0.75}
	bar.SetLineStyle(line)
	bar.Stroke(bar.Path())
	for _, tick := range Ticks(f.Bar.Low, f.Bar.High, f.Bar.Log) {
		if y := bar.Y(f.Bar.Level(tick.Value)); tick.Label != "" {
			c.StrokeLine2(line, bar.Max.X, y, bar.Max.X+3, y)
			c.FillText(style, vg.Point{X: bar.Max.X + 6, Y: y}, tick.Label)
		}
	}
	unit := Clip(f.Bar.Unit, style, c.Size().Y)
	style = Centered(style)
	style.Rotation = math.Pi / 2
	c.FillText(style, vg.Point{X: c.Max.X - LineHeight/2, Y: c.Center().Y}, unit)
}

// legend lays out the keys in centred lines.
func (f Frame) legend(width vg.Length) (vg.Length, func(draw.Canvas)) {
	if len(f.Legend) == 0 {
		return 0, func(draw.Canvas) {}
	}
	const lead, between = swatch + Gap/2, 2 * Gap
	style := Style(13, Ink)
	lines, widths := [][]Key{nil}, []vg.Length{-between}
	for _, key := range f.Legend {
		key.Name = Clip(key.Name, style, width-lead)
		keyWidth := between + lead + style.Width(key.Name)
		if last := len(lines) - 1; widths[last]+keyWidth > width && lines[last] != nil {
			lines, widths = append(lines, nil), append(widths, -between)
		}
		last := len(lines) - 1
		lines[last], widths[last] = append(lines[last], key), widths[last]+keyWidth
	}
	return Gap + vg.Length(len(lines))*LineHeight, func(c draw.Canvas) {
		for i, line := range lines {
			at := vg.Point{X: (width - widths[i]) / 2, Y: Gap + vg.Length(i)*LineHeight + (LineHeight-swatch)/2}
			for _, key := range line {
				box := Within(c, at, vg.Point{X: swatch, Y: swatch})
				if key.Color != nil {
					box.SetColor(key.Color)
					box.Fill(box.Path())
				} else {
					box.SetLineStyle(draw.LineStyle{Color: Faint, Width: 0.75})
					box.Stroke(box.Path())
				}
				c.FillText(style, vg.Point{X: box.Min.X + lead, Y: box.Center().Y}, key.Name)
				at.X += between + lead + style.Width(key.Name)
			}
		}
	}
}

// Grid returns drawings in rows of so many columns, each centred at the top of its place.
func Grid(columns int, drawings []Drawing) Drawing {
	return func(width vg.Length) (size vg.Point, _ func(draw.Canvas)) {
		const between = 2 * Gap
		sizes, paints := make([]vg.Point, len(drawings)), make([]func(draw.Canvas), len(drawings))
		tops := make([]vg.Length, len(drawings))
		var widest vg.Length
		for i, d := range drawings {
			sizes[i], paints[i] = d((width+between)/vg.Length(columns) - between)
			if i%columns != 0 {
				tops[i] = tops[i-1]
			} else if i > 0 {
				tops[i] = size.Y + between
			}
			widest, size.Y = max(widest, sizes[i].X), max(size.Y, tops[i]+sizes[i].Y)
		}
		size.X = vg.Length(columns)*(widest+between) - between
		return size, func(c draw.Canvas) {
			for i, paint := range paints {
				paint(Within(c, vg.Point{X: vg.Length(i%columns)*(widest+between) + (widest-sizes[i].X)/2, Y: tops[i]}, sizes[i]))
			}
		}
	}
}

// Later returns a drawing that is made when it is first needed.
func Later(build func() Drawing) Drawing {
	made := sync.OnceValue(build)
	return func(width vg.Length) (vg.Point, func(draw.Canvas)) { return made()(width) }
}
