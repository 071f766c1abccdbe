package paint

import (
	"slices"
	"sync"

	"codeberg.org/go-fonts/dejavu/dejavusans"
	"golang.org/x/image/font/opentype"
	"gonum.org/v1/plot/font"
	"gonum.org/v1/plot/vg"
)

// spareFont has most of what Liberation lacks: superscripts, mathematics, arrows and several scripts.
var spareFont = sync.OnceValue(func() *opentype.Font {
	parsed, err := opentype.Parse(dejavusans.TTF)
	if err != nil {
		panic(err) // it is built in
	}
	return parsed
})

func has(f *opentype.Font, r rune) bool {
	glyph, err := f.GlyphIndex(nil, r)
	return err == nil && glyph != 0
}

// lettered draws the characters that a font lacks from the spare one, and as � if that lacks them too.
// The canvases would leave them out.
type lettered struct {
	vg.Canvas
	lacking *bool // is set if any was drawn as �
}

func (c lettered) FillString(face font.Face, at vg.Point, text string) {
	for runes := []rune(text); len(runes) > 0; {
		own, part := has(face.Face, runes[0]), face
		n := slices.IndexFunc(runes, func(r rune) bool { return has(face.Face, r) != own })
		if n < 0 {
			n = len(runes)
		}
		if !own {
			part = font.Face{Font: font.Font{Typeface: "DejaVu", Variant: "Sans", Size: face.Font.Size}, Face: spareFont()}
			for i, r := range runes[:n] {
				if !has(part.Face, r) {
					runes[i], *c.lacking = '�', true
				}
			}
		}
		c.Canvas.FillString(part, at, string(runes[:n]))
		at.X, runes = at.X+part.Width(string(runes[:n])), runes[n:]
	}
}
