package show

import (
	"fmt"
	"image"
	"image/color"
	"image/draw"
	"maps"
	"math"
	"slices"
	"strconv"
	"sync"

	"golang.org/x/image/font"
	"golang.org/x/image/font/gofont/goregular"
	"golang.org/x/image/font/opentype"
	"golang.org/x/image/math/fixed"
)

// The layout, in pixels.
const (
	widest     = 1000
	tallest    = 340 // of one slice
	margin     = 12
	lineHeight = 22
	textSize   = 13
	swatch     = 13
	barWidth   = 120
	mostLabels = 48 // in the legend
)

var (
	background = color.RGBA{0x1b, 0x1e, 0x23, 0xff}
	ink        = color.RGBA{0xe4, 0xe6, 0xea, 0xff}
	markInk    = color.RGBA{0xff, 0xe0, 0x8a, 0xff}
	notANumber = color.RGBA{0x5c, 0x14, 0x5c, 0xff}

	// palette starts with Okabe and Ito's colours, which colour-blind readers can tell apart.
	palette = []color.RGBA{
		{0x56, 0xb4, 0xe9, 0xff}, {0xf0, 0xe4, 0x42, 0xff}, {0xd5, 0x5e, 0x00, 0xff}, {0x00, 0x9e, 0x73, 0xff},
		{0xcc, 0x79, 0xa7, 0xff}, {0x00, 0x72, 0xb2, 0xff}, {0xe6, 0x9f, 0x00, 0xff}, {0x9a, 0x6b, 0xff, 0xff},
		{0x8c, 0xe0, 0x4a, 0xff}, {0xff, 0x4d, 0x6d, 0xff}, {0x2e, 0xe6, 0xd6, 0xff}, {0xa8, 0x7a, 0x4f, 0xff},
		{0xff, 0x9f, 0xf3, 0xff}, {0x6b, 0x8e, 0x23, 0xff}, {0xb0, 0x1e, 0x8c, 0xff}, {0xff, 0xc9, 0xa3, 0xff},
		{0x4b, 0x4b, 0xe0, 0xff},
	}

	typeface = sync.OnceValue(func() *opentype.Font {
		f, _ := opentype.Parse(goregular.TTF) // the font is built in
		return f
	})
)

func labelColour(label int) color.RGBA { return palette[uint(label-1)%uint(len(palette))] }

// A canvas is a picture being drawn.
type canvas struct {
	*image.RGBA
	face font.Face
}

func (c canvas) width(text string) int { return font.MeasureString(c.face, text).Ceil() }

// text writes in the line whose top left is at x and y, and returns the x of its end.
func (c canvas) text(x, y int, colour color.RGBA, text string) int {
	d := font.Drawer{Dst: c, Src: image.NewUniform(colour), Face: c.face, Dot: fixed.P(x, y+(lineHeight+textSize)/2-2)}
	d.DrawString(text)
	return d.Dot.X.Ceil()
}

func (c canvas) fill(r image.Rectangle, colour color.RGBA) {
	draw.Draw(c, r, image.NewUniform(colour), image.Point{}, draw.Src)
}

// compose lays out the slices at one scale: a row of plain ones, a row with labels, and the legend.
func compose(views []view, o Options) *image.RGBA {
	rows := [][]view{views}
	if views[0].labels != nil {
		plain := slices.Clone(views)
		for i := range plain {
			plain[i].labels = nil
		}
		if rows = [][]view{plain, views}; len(views) == 1 {
			rows = [][]view{{plain[0], views[0]}}
		}
	}
	across, down := 0.0, 0.0
	for _, v := range rows[0] {
		across, down = across+v.across.length(), max(down, v.down.length())
	}
	scale := min(float64(widest-margin*(len(rows[0])+1))/across, tallest*map[bool]float64{true: 1.5, false: 1}[len(views) == 1]/down)
	pixels := func(length float64) int { return max(1, int(math.Round(scale*length))) }

	face, _ := opentype.NewFace(typeface(), &opentype.FaceOptions{Size: textSize, DPI: 72, Hinting: font.HintingFull})
	width := max(pixels(across)+margin*(len(rows[0])+1), widest/2)
	c := canvas{image.NewRGBA(image.Rect(0, 0, width, 2*tallest+(mostLabels+8)*lineHeight)), face}
	c.fill(c.Rect, background)
	y := margin / 2
	if o.Title != "" {
		c.text(margin, y, ink, o.Title)
		y += lineHeight
	}
	for i, row := range rows {
		if y += margin / 2; i == 0 && row[0].title != "" {
			y += lineHeight - margin/2
		}
		x := margin
		for _, v := range row {
			size := image.Pt(pixels(v.across.length()), pixels(v.down.length()))
			if i == 0 {
				c.text(x+(size.X-c.width(v.title))/2, y-lineHeight, ink, v.title)
			}
			c.slice(image.Rectangle{Max: size}.Add(image.Pt(x, y+(pixels(down)-size.Y)/2)), v, o)
			x += size.X + margin
		}
		y += pixels(down) + margin/2
	}
	y = c.legend(y, views, o)
	return c.SubImage(image.Rect(0, 0, width, y+margin/2)).(*image.RGBA)
}

// slice draws a view into r, smoothing its values but not its labels.
func (c canvas) slice(r image.Rectangle, v view, o Options) {
	for y := range r.Dy() {
		row := (float64(y)+0.5)*float64(v.down.n)/float64(r.Dy()) - 0.5
		for x := range r.Dx() {
			column := (float64(x)+0.5)*float64(v.across.n)/float64(r.Dx()) - 0.5
			colour := v.colour(column, row, o)
			if v.labels != nil {
				if label := v.labels[v.across.offset(int(column+0.5))+v.down.offset(int(row+0.5))]; label != 0 {
					colour = blend(colour, labelColour(label), o.Opacity)
				}
			}
			c.SetRGBA(r.Min.X+x, r.Min.Y+y, colour)
		}
	}
	if v.across.marks == "" || min(r.Dx(), r.Dy()) < 2*lineHeight {
		return
	}
	middle := r.Min.Add(r.Max).Div(2).Sub(image.Pt(4, lineHeight/2))
	for i, p := range []image.Point{{r.Min.X + 4, middle.Y}, {r.Max.X - 13, middle.Y}, {middle.X, r.Min.Y}, {middle.X, r.Max.Y - lineHeight}} {
		letter := (v.across.marks + v.down.marks)[i : i+1]
		c.text(p.X+1, p.Y+1, color.RGBA{A: 0xff}, letter)
		c.text(p.X, p.Y, markInk, letter)
	}
}

// colour returns the windowed value at a place on the screen, given in voxels.
func (v view) colour(column, row float64, o Options) color.RGBA {
	x, y := math.Floor(column), math.Floor(row)
	var levels [3]uint8
	for channel := range levels {
		at := func(i, j float64) float64 {
			value := v.values[(v.across.offset(int(i))+v.down.offset(int(j)))*v.channels+min(channel, v.channels-1)]
			return min(max((value-o.Low)/(o.High-o.Low), 0), 1)
		}
		s, t := column-x, row-y
		level := (1-t)*((1-s)*at(x, y)+s*at(x+1, y)) + t*((1-s)*at(x, y+1)+s*at(x+1, y+1))
		if math.IsNaN(level) {
			if level = at(math.Round(column), math.Round(row)); math.IsNaN(level) {
				return notANumber
			}
		}
		if levels[channel] = uint8(255*level + 0.5); v.channels == 1 {
			return color.RGBA{levels[0], levels[0], levels[0], 0xff}
		}
	}
	return color.RGBA{levels[0], levels[1], levels[2], 0xff}
}

func blend(under, over color.RGBA, opacity float64) color.RGBA {
	mix := func(a, b uint8) uint8 { return uint8(float64(a)*(1-opacity) + float64(b)*opacity + 0.5) }
	return color.RGBA{mix(under.R, over.R), mix(under.G, over.G), mix(under.B, over.B), 0xff}
}

// legend draws the grey scale and the labels that the slices hold, from the line at y, and returns the y below it.
func (c canvas) legend(y int, views []view, o Options) int {
	number := func(x float64) string {
		if math.Abs(x) >= 1e3 && math.Abs(x) < 1e7 {
			return strconv.FormatFloat(x, 'f', 0, 64)
		}
		return strconv.FormatFloat(x, 'g', 4, 64)
	}
	const gap, top = 6, (lineHeight - swatch) / 2
	x := c.text(margin, y, ink, number(o.Low)) + gap
	for i := range barWidth {
		grey := uint8(255 * i / (barWidth - 1))
		c.fill(image.Rect(x+i, y+top, x+i+1, y+top+swatch), color.RGBA{grey, grey, grey, 0xff})
	}
	x = c.text(x+barWidth+gap, y, ink, number(o.High)) + 2*margin

	present := map[int]bool{}
	for _, v := range views {
		for _, label := range v.labels {
			present[label] = true
		}
	}
	for i, label := range slices.Sorted(maps.Keys(present)) {
		name := strconv.Itoa(label)
		if i == mostLabels {
			name = fmt.Sprintf("and %d more", len(present)-i)
		} else if label >= 0 && label < len(o.Names) && o.Names[label] != "" {
			name = o.Names[label]
		} else if label == 0 {
			continue
		}
		if x+swatch+gap+c.width(name) > c.Rect.Dx()-margin {
			x, y = margin, y+lineHeight
		}
		if i == mostLabels {
			c.text(x, y, ink, name)
			break
		}
		box := image.Rect(x, y+top, x+swatch, y+top+swatch)
		if c.fill(box, labelColour(label)); label == 0 {
			c.fill(box, ink)
			c.fill(box.Inset(1), background)
		}
		x = c.text(x+swatch+gap, y, ink, name) + 3*gap
	}
	return y + lineHeight
}
