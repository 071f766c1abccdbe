package framefilter

import (
	"image"
	"slices"

	"github.com/gopherscope/gopherscope/gpu"
	"github.com/gopherscope/gopherscope/stdlib/internal/bitmask"
)

const dark = 20 // no channel of the border round the field of view is brighter

// Edges within a margin of the field's rim are not counted. It is in pixels after scaling, and wider if the rim is soft.
const leastMargin, mostMargin = 8, 24

// A field is the part of a frame that is judged, at the working size.
type field struct {
	tissue  bitmap // empty if it is the whole frame, or was found on a GPU
	pixels  int    // whose edges count
	counted []bool // for each block, whether half of it is tissue
	blocks  int    // that are counted
}

// fields are those of a batch.
type fields struct {
	mask *gpu.Array // the bits of the pixels whose edges count: one bitmap, one for each frame, or nil for all
	of   func(frame int) *field
}

func wholeFrame(p *plan) fields {
	f := &field{pixels: p.work.X * p.work.Y, counted: slices.Repeat([]bool{true}, p.blocks.count()), blocks: p.blocks.count()}
	return fields{nil, func(int) *field { return f }}
}

// sharedField returns the one field of any number of frames.
func sharedField(d *gpu.Device, p *plan, view bitmap, margin int, ignore []Rectangle) fields {
	tissue := view.without(ignore, p)
	runs := tissue.Runs(true)
	inner := bitmask.Erode(runs, p.work, image.Pt(margin, margin))
	f := newField(p, p.blocks.cover(runs), inner.Count())
	f.tissue = tissue
	return fields{d.FromSlice(inner.Words), func(int) *field { return f }}
}

// newField takes the pixels of tissue in each block.
func newField(p *plan, cover []int32, pixels int) *field {
	f := &field{pixels: pixels, counted: make([]bool, len(cover))}
	for i, n := range cover {
		if f.counted[i] = 2*int(n) >= p.blocks.size*p.blocks.size; f.counted[i] {
			f.blocks++
		}
	}
	return f
}

func fullBitmap(size image.Point) bitmap {
	b := newBitmap(size)
	for y := range size.Y {
		b.Fill(y, 0, size.X, true)
	}
	return b
}

// without returns the bitmap with the boxes clear.
func (b bitmap) without(boxes []Rectangle, p *plan) bitmap {
	if len(boxes) == 0 {
		return b
	}
	b.Words = slices.Clone(b.Words)
	for _, box := range boxes {
		r := box.scaled(p.source, p.work).Intersect(image.Rectangle{Max: p.work})
		for y := r.Min.Y; y < r.Max.Y; y++ {
			b.Fill(y, r.Min.X, r.Max.X, false)
		}
	}
	return b
}
