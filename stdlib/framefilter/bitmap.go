package framefilter

import (
	"image"
	"math/bits"
	"slices"

	"github.com/gopherscope/gopherscope/stdlib/internal/bitmask"
)

// A bitmap is a mask of edges or of tissue, with the counts that this method takes of it.
type bitmap struct{ bitmask.Mask }

func newBitmap(size image.Point) bitmap { return bitmap{bitmask.New(size)} }

// solid returns the largest 4-connected part, with its holes filled.
func (b bitmap) solid() bitmap {
	out, rows := newBitmap(b.Size), b.Runs(true)
	sizes := bitmask.Label(rows, b.Size.Y, 1)
	largest := int32(slices.Index(sizes, slices.Max(sizes)))
	out.Add(rows, func(part int32) bool { return part == largest })

	parted := func(row []bitmask.Run) bool {
		return len(row) > 1 && slices.ContainsFunc(row[1:], func(r bitmask.Run) bool { return r.Part == largest })
	}
	if !slices.ContainsFunc(rows, parted) { // a hole has the part on both its sides
		return out
	}

	rows = out.Runs(false)
	open := make([]bool, len(bitmask.Label(rows, b.Size.Y, 1)))
	for y, row := range rows {
		for _, r := range row {
			open[r.Part] = open[r.Part] || y == 0 || y == b.Size.Y-1 || r.Lo == 0 || int(r.Hi) == b.Size.X
		}
	}
	out.Add(rows, func(part int32) bool { return !open[part] })
	return out
}

// A window is 64 pixels of a row, and the same moved by one pixel each way.
type window struct{ left, middle, right uint64 }

// windowAt starts at the pixel x, which lies in the word i. Outside the picture's rows it is empty.
func (b bitmap) windowAt(i int, x uint) window {
	if i < 0 || i >= len(b.Words) {
		return window{}
	}
	w, by := b.Words[i-1:i+3], x%32
	low, high := uint64(w[2])<<32|uint64(w[1]), uint64(w[3])
	middle := low>>by | high<<32<<(32-by)
	return window{middle<<1 | (low<<1|uint64(w[0]>>31))>>by&1, middle, middle>>1 | high>>by<<63}
}

// links returns the sum of the connectivity in a rectangle of the picture.
func (b bitmap) links(r image.Rectangle) (sum int) {
	pitch := bitmask.Pitch(b.Size.X)
	for x := r.Min.X; x < r.Max.X; x += 64 {
		own, i := ^uint64(0)>>max(64-(r.Max.X-x), 0), r.Min.Y*pitch+1+x/32
		here := b.windowAt(i, uint(x))
		for range r.Dy() {
			i += pitch
			e, below := here.middle&own, b.windowAt(i, uint(x))
			sum += bits.OnesCount64(e&here.right) + bits.OnesCount64(e&below.middle) + 2*(bits.OnesCount64(e&below.left)+bits.OnesCount64(e&below.right))
			here = below
		}
	}
	return sum
}

// pixels returns how many pixels of a rectangle of the picture are set, or how many of those have no neighbour that is.
func (b bitmap) pixels(r image.Rectangle, isolated bool) (sum int) {
	pitch := bitmask.Pitch(b.Size.X)
	for x := r.Min.X; x < r.Max.X; x += 64 {
		for y := r.Min.Y; y < r.Max.Y; y++ {
			i := y*pitch + 1 + x/32
			here := b.windowAt(i, uint(x))
			e := here.middle & (^uint64(0) >> max(64-(r.Max.X-x), 0))
			if isolated && e != 0 {
				above, below := b.windowAt(i-pitch, uint(x)), b.windowAt(i+pitch, uint(x))
				e &^= above.left | above.middle | above.right | here.left | here.right | below.left | below.middle | below.right
			}
			sum += bits.OnesCount64(e)
		}
	}
	return sum
}
