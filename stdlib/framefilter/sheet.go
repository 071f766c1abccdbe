package framefilter

import (
	"fmt"
	"image"
	"image/color"
	"math"

	"golang.org/x/image/draw"
	"golang.org/x/image/font"
	"golang.org/x/image/font/basicfont"
	"golang.org/x/image/math/fixed"
)

var (
	thumbnailSize = image.Pt(280, 210)
	passColour    = color.NRGBA{30, 255, 120, 160}
	failColour    = color.NRGBA{200, 0, 0, 180}
)

// fit returns the largest size of a picture's shape within room.
func fit(size, room image.Point) image.Point {
	if size.X*room.Y > size.Y*room.X {
		return image.Pt(room.X, max(1, size.Y*room.X/size.X))
	}
	return image.Pt(max(1, size.X*room.Y/size.Y), room.Y)
}

func centred(size image.Point, room image.Rectangle) image.Rectangle {
	return image.Rectangle{Max: size}.Add(room.Min.Add(room.Size().Sub(size).Div(2)))
}

// image returns the picture at another size, as the mean of four samples to a pixel.
func (p picture) image(size image.Point) *image.RGBA {
	out, columns := image.NewRGBA(image.Rectangle{Max: size}), make([]int, 2*size.X)
	for x := range columns {
		columns[x] = nearest(x, 2*size.X, p.size.X) * p.channels
	}
	for y := range size.Y {
		row := func(half int) []byte { return p.bytes[nearest(2*y+half, 2*size.Y, p.size.Y)*p.size.X*p.channels:] }
		upper, lower, to := row(0), row(1), out.Pix[y*out.Stride:]
		for x := range size.X {
			for c := range 3 {
				l, r := columns[2*x]+min(c, p.channels-1), columns[2*x+1]+min(c, p.channels-1)
				to[4*x+c] = byte((int(upper[l]) + int(upper[r]) + int(lower[l]) + int(lower[r]) + 2) / 4)
			}
			to[4*x+3] = 255
		}
	}
	return out
}

// overlay returns a frame at the given size with its blocks laid over it.
func overlay(frame picture, p *plan, j judgement, size image.Point) *image.RGBA {
	out := frame.image(size)
	for y := 0; y < size.Y && j.field.tissue.Words != nil; y++ {
		for x := range size.X {
			if pixel := out.Pix[out.PixOffset(x, y):]; !j.field.tissue.At(nearest(x, size.X, p.work.X), nearest(y, size.Y, p.work.Y)) {
				pixel[0], pixel[1], pixel[2] = pixel[0]/3, pixel[1]/3, pixel[2]/3
			}
		}
	}
	scale := func(at image.Point) image.Point { return image.Pt(at.X*size.X/p.work.X, at.Y*size.Y/p.work.Y) }
	for i, counted := range j.field.counted {
		if !counted || j.passes == nil {
			continue
		}
		// Those that pass are also lighter and drawn thicker, for eyes that cannot tell red from green.
		block, colour, thickness := p.blocks.block(i), failColour, 1+size.Y/512
		if j.passes(i) {
			colour, thickness = passColour, 2*thickness
		}
		outer := image.Rectangle{scale(block.Min), scale(block.Max)}.Inset(1)
		in := outer.Inset(thickness)
		for _, side := range []image.Rectangle{
			image.Rect(outer.Min.X, outer.Min.Y, in.Max.X, in.Min.Y), image.Rect(in.Max.X, outer.Min.Y, outer.Max.X, in.Max.Y),
			image.Rect(in.Min.X, in.Max.Y, outer.Max.X, outer.Max.Y), image.Rect(outer.Min.X, in.Min.Y, in.Min.X, outer.Max.Y),
		} {
			draw.Draw(out, side, image.NewUniform(colour), image.Point{}, draw.Over)
		}
	}
	return out
}

// thumbnail returns a small overlay, above the frame's name and score.
func thumbnail(frame picture, p *plan, j judgement, v Verdict) *image.RGBA {
	face, small := basicfont.Face7x13, overlay(frame, p, j, fit(frame.size, thumbnailSize))
	out := image.NewRGBA(image.Rect(0, 0, thumbnailSize.X, small.Rect.Dy()+face.Height+face.Descent))
	draw.Draw(out, out.Rect, image.Black, image.Point{}, draw.Src)
	draw.Draw(out, small.Rect.Add(image.Pt((thumbnailSize.X-small.Rect.Dx())/2, 0)), small, image.Point{}, draw.Src)
	caption := []rune(fmt.Sprintf("%s: %.2f", v.label(), v.Score))
	if most := thumbnailSize.X/face.Advance - 1; len(caption) > most {
		caption = append([]rune("..."), caption[len(caption)-most+3:]...) // names tend to differ at their ends
	}
	start := fixed.P((thumbnailSize.X-len(caption)*face.Advance)/2, out.Rect.Dy()-face.Descent)
	(&font.Drawer{Dst: out, Src: image.White, Face: face, Dot: start}).DrawString(string(caption))
	return out
}

// A sampler keeps evenly spaced pictures of a series whose length is not known.
type sampler struct {
	pictures []*image.RGBA
	offered  int
	halvings int // one in 2^halvings is kept
}

// offer makes a picture only if it is to be kept. At least want are, and fewer than twice as many.
func (s *sampler) offer(want int, picture func() *image.RGBA) {
	if s.offered%(1<<s.halvings) == 0 {
		s.pictures = append(s.pictures, picture())
	}
	if s.offered++; len(s.pictures) == 2*want {
		for i := range want {
			s.pictures[i] = s.pictures[2*i]
		}
		s.pictures, s.halvings = s.pictures[:want], s.halvings+1
	}
}

// sheet returns so many of the pictures in rows, or nil if there are none.
func (s *sampler) sheet(want int) image.Image {
	const gap, fewestColumns = 4, 4
	n := min(want, len(s.pictures))
	if n == 0 {
		return nil
	}
	var cell image.Point
	for _, p := range s.pictures {
		cell = image.Pt(p.Rect.Dx()+gap, max(cell.Y, p.Rect.Dy()+gap))
	}
	columns := min(n, max(fewestColumns, int(math.Ceil(math.Sqrt(float64(n))))))
	out := image.NewRGBA(image.Rect(0, 0, columns*cell.X+gap, (n+columns-1)/columns*cell.Y+gap))
	draw.Draw(out, out.Rect, image.NewUniform(color.Gray{Y: 60}), image.Point{}, draw.Src)
	for i := range n {
		p := s.pictures[nearest(i, n, len(s.pictures))]
		draw.Draw(out, p.Rect.Add(image.Pt(gap+i%columns*cell.X, gap+i/columns*cell.Y)), p, image.Point{}, draw.Src)
	}
	return out
}
