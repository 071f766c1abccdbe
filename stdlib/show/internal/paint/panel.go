package paint

import (
	"image"
	"math"

	xdraw "golang.org/x/image/draw"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
)

// Density is how many dots of a raster figure there are to a pixel of the page.
const Density = 2

// A Panel is one picture of a row.
type Panel struct {
	Title         string
	Picture       image.Image
	Width, Height float64 // in any unit that the row shares
	Marks         string  // one letter each for the left, right, top and bottom, or none

	Outlines *Outlines // may be nil
	Bar      ScaleBar  // none if its length is 0
}

// Row returns panels side by side, all at one scale and no taller than tallest.
func Row(tallest vg.Length, panels ...Panel) Drawing {
	const thinnest = 16
	caption := Centered(Style(12, Faint))
	return func(width vg.Length) (vg.Point, func(draw.Canvas)) {
		var across, down float64
		var top vg.Length
		for _, p := range panels {
			if across, down = across+p.Width, max(down, p.Height); p.Title != "" {
				top = LineHeight
			}
		}
		scale := min(float64(width-Gap*vg.Length(len(panels)-1))/across, float64(tallest)/down)
		pixels := func(length float64) vg.Length { return vg.Length(max(thinnest, math.Floor(scale*length))) }
		size := vg.Point{X: -Gap, Y: top + pixels(down)}
		for _, p := range panels {
			size.X += pixels(p.Width) + Gap
		}
		return size, func(c draw.Canvas) {
			var x vg.Length
			for _, p := range panels {
				place := Within(c, vg.Point{X: x, Y: top + (pixels(down)-pixels(p.Height))/2}, vg.Point{X: pixels(p.Width), Y: pixels(p.Height)})
				c.FillText(caption, vg.Point{X: place.Center().X, Y: c.Max.Y - LineHeight/2}, Clip(p.Title, caption, place.Size().X))
				picture(place, p.Picture, p.Outlines)
				p.Bar.paint(place, p.Width)
				paintMarks(place, p.Marks)
				x += place.Size().X + Gap
			}
		}
	}
}

// Picture fills c with a picture. Pixels that are large enough to be seen keep their edges; others are smoothed.
func Picture(c draw.Canvas, p image.Image) { picture(c, p, nil) }

func picture(c draw.Canvas, picture image.Image, outlines *Outlines) {
	density := DensityOf(c)
	dots := func(length vg.Length) int { return max(1, int(math.Round(density*float64(length)))) }
	scaled := image.NewRGBA(image.Rect(0, 0, dots(c.Size().X), dots(c.Size().Y)))
	from, to := picture.Bounds().Size(), scaled.Rect.Size()
	var scaler xdraw.Scaler = xdraw.NearestNeighbor
	if to.X < 2*from.X || to.Y < 2*from.Y {
		scaler = xdraw.BiLinear
	}
	scaler.Scale(scaled, scaled.Rect, picture, picture.Bounds(), xdraw.Src, nil)
	if outlines != nil {
		outlines.Draw(scaled, dots(outlineWidth))
	}
	c.DrawImage(c.Rectangle, scaled)
}

func paintMarks(c draw.Canvas, marks string) {
	if marks == "" || min(c.Size().X, c.Size().Y) < 2*LineHeight {
		return
	}
	const inset = LineHeight / 2
	middle := c.Center()
	for i, at := range []vg.Point{
		{X: c.Min.X + inset, Y: middle.Y}, {X: c.Max.X - inset, Y: middle.Y}, {X: middle.X, Y: c.Max.Y - inset}, {X: middle.X, Y: c.Min.Y + inset},
	} {
		outlined(c, Centered(Style(13, rgb(0xffe08a))), at, marks[i:i+1])
	}
}

// Blank returns a drawing that says why there is nothing to see.
func Blank(reason string) Drawing {
	return func(width vg.Length) (vg.Point, func(draw.Canvas)) {
		return vg.Point{X: min(width, 320), Y: 4 * LineHeight}, func(c draw.Canvas) {
			c.SetColor(rgb(0xf0f2f5))
			c.Fill(c.Path())
			style := Centered(Style(13, Faint))
			c.FillText(style, c.Center(), Clip(reason, style, c.Size().X))
		}
	}
}
