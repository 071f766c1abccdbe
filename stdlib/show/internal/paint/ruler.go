package paint

import (
	"image/color"
	"math"
	"slices"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
)

// A ScaleBar is a known length in the bottom right corner of a panel.
type ScaleBar struct {
	Length float64 // in the panel's unit
	Text   string
}

func (b ScaleBar) paint(c draw.Canvas, panelWidth float64) {
	if b.Length == 0 {
		return
	}
	const thickness = 3
	length, style := c.Size().X*vg.Length(b.Length/panelWidth), Style(12, color.White)
	right, bottom := c.Max.X-min(Gap, (c.Size().X-length)/2), c.Min.Y+Gap
	fill := func(colour color.Color, margin vg.Length) {
		c.SetColor(colour)
		c.Fill(vg.Rectangle{Min: vg.Point{X: right - length - margin, Y: bottom - margin}, Max: vg.Point{X: right + margin, Y: bottom + thickness + margin}}.Path())
	}
	fill(color.Black, 0.75)
	fill(color.White, 0)
	outlined(c, Centered(style), vg.Point{X: right - max(length, style.Width(b.Text))/2, Y: bottom + thickness + LineHeight/2}, b.Text)
}

// outlined writes text that can be read on any picture.
func outlined(c draw.Canvas, style draw.TextStyle, at vg.Point, text string) {
	dark := style
	dark.Color = color.Black
	for _, shift := range []vg.Point{{X: 1}, {X: -1}, {Y: 1}, {Y: -1}} {
		c.FillText(dark, at.Add(shift), text)
	}
	c.FillText(style, at, text)
}

// A Ruler is an axis along the side of a picture.
type Ruler struct {
	From, To float64 // at the left and the right, or the top and the bottom
	Label    string
}

// ticks returns the ticks that have room along a length, each needing so much.
func (r Ruler) ticks(length, each vg.Length) []plot.Tick {
	ticks := Ticks(min(r.From, r.To), max(r.From, r.To), false)
	if len(ticks) < 2 {
		return ticks
	}
	step := ticks[1].Value - ticks[0].Value
	every := math.Ceil(float64(each) / (float64(length) * step / math.Abs(r.To-r.From)))
	return slices.DeleteFunc(ticks, func(t plot.Tick) bool { return math.Mod(math.Round(t.Value/step), every) != 0 })
}

func (r Ruler) place(value float64) float64 { return (value - r.From) / (r.To - r.From) }

func (r Ruler) widest(style draw.TextStyle) (width vg.Length) {
	for _, t := range Ticks(min(r.From, r.To), max(r.From, r.To), false) {
		width = max(width, style.Width(t.Label))
	}
	return width
}

// RuledBottom is how much higher [Ruled] makes a drawing.
const RuledBottom = 2 * LineHeight

// Ruled returns a drawing with an axis below it and one on its left.
func Ruled(x, y Ruler, inner Drawing) Drawing {
	const tick = 4
	numbers, names, line := Style(12, Ink), Centered(Style(13, Ink)), draw.LineStyle{Color: Faint, Width: 0.75}
	left, right := LineHeight+y.widest(numbers)+2*tick, x.widest(numbers)/2
	return func(width vg.Length) (vg.Point, func(draw.Canvas)) {
		size, paint := inner(max(width-left-right, width/4))
		return size.Add(vg.Point{X: left + right, Y: RuledBottom}), func(c draw.Canvas) {
			in := Within(c, vg.Point{X: left}, size)
			paint(in)
			in.SetLineStyle(line)
			in.Stroke(in.Path())
			for _, t := range x.ticks(size.X, x.widest(numbers)+Gap) {
				at := in.X(x.place(t.Value))
				c.StrokeLine2(line, at, in.Min.Y, at, in.Min.Y-tick)
				c.FillText(Centered(numbers), vg.Point{X: at, Y: in.Min.Y - tick - Gap}, t.Label)
			}
			for _, t := range y.ticks(size.Y, LineHeight) {
				at := in.Y(1 - y.place(t.Value))
				c.StrokeLine2(line, in.Min.X, at, in.Min.X-tick, at)
				c.FillText(numbers, vg.Point{X: in.Min.X - 1.5*tick - numbers.Width(t.Label), Y: at}, t.Label)
			}
			c.FillText(names, vg.Point{X: in.Center().X, Y: c.Min.Y + LineHeight/2}, Clip(x.Label, names, c.Size().X))
			upright := names
			upright.Rotation = math.Pi / 2
			c.FillText(upright, vg.Point{X: c.Min.X + Gap, Y: in.Center().Y}, Clip(y.Label, names, c.Size().Y))
		}
	}
}
