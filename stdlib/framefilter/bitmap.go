package framefilter

import (
	"image"
	"math/bits"
	"slices"
)

// A bitmap has a bit for each pixel. Pixel x of a row is its bit x + 32, so a row starts with a word of zeros, and it
// ends with two more: a pixel's neighbours can be read without a test.
type bitmap struct {
	size  image.Point
	words []uint32
}

func wordsOf(width int) int { return (width+31)/32 + 3 }

func newBitmap(size image.Point) bitmap { return bitmap{size, make([]uint32, size.Y*wordsOf(size.X))} }

func (b bitmap) row(y int) []uint32 {
	n := wordsOf(b.size.X)
	return b.words[y*n:][:n]
}

func (b bitmap) at(x, y int) bool { return b.row(y)[1+x/32]>>(x%32)&1 != 0 }

// bytes returns the pixels as 0 and 1.
func (b bitmap) bytes() []byte {
	out := make([]byte, b.size.X*b.size.Y)
	for _, r := range b.runs(true) {
		for x := r.from; x < r.to; x++ {
			out[r.y*b.size.X+x] = 1
		}
	}
	return out
}

// A run is the pixels of row y from one column up to another.
type run struct{ y, from, to int }

func (b bitmap) fill(r run, set bool) {
	for x, row := r.from, b.row(r.y); x < r.to; x = x&^31 + 32 {
		part := ^uint32(0) >> max(32-(r.to-x), 0) << (x % 32)
		if row[1+x/32] &^= part; set {
			row[1+x/32] |= part
		}
	}
}

// runs returns the longest runs of pixels that are set, or of those that are not, in reading order.
func (b bitmap) runs(set bool) (found []run) {
	for y := range b.size.Y {
		row := b.row(y)[1:]
		next := func(x int, set bool) int {
			for ; x < b.size.X; x = x&^31 + 32 {
				word := row[x/32]
				if !set {
					word = ^word
				}
				if word >>= x % 32; word != 0 {
					return min(x+bits.TrailingZeros32(word), b.size.X)
				}
			}
			return b.size.X
		}
		for x := next(0, set); x < b.size.X; {
			end := next(x, !set)
			found, x = append(found, run{y, x, end}), next(end, set)
		}
	}
	return found
}

// partsOf returns, for each run, the first run of its 4-connected part.
func partsOf(runs []run) []int {
	first := make([]int, len(runs))
	root := func(i int) int {
		for ; first[i] != i; i = first[i] {
			first[i] = first[first[i]]
		}
		return i
	}
	above := 0
	for i, r := range runs {
		first[i] = i
		for runs[above].y < r.y-1 || runs[above].y < r.y && runs[above].to <= r.from {
			above++
		}
		for j := above; runs[j].y < r.y && runs[j].from < r.to; j++ {
			a, b := root(i), root(j)
			first[max(a, b)] = min(a, b)
		}
	}
	for i := range first {
		first[i] = root(i)
	}
	return first
}

// solid returns the largest 4-connected part, with its holes filled.
func (b bitmap) solid() bitmap {
	out, runs := newBitmap(b.size), b.runs(true)
	if runs == nil {
		return out
	}
	parts, areas := partsOf(runs), make([]int, len(runs))
	for i, r := range runs {
		areas[parts[i]] += r.to - r.from
	}
	largest := slices.Index(areas, slices.Max(areas))
	for i, r := range runs {
		if parts[i] == largest {
			out.fill(r, true)
		}
	}

	runs = out.runs(false)
	parts, open := partsOf(runs), make([]bool, len(runs))
	for i, r := range runs {
		open[parts[i]] = open[parts[i]] || r.y == 0 || r.y == b.size.Y-1 || r.from == 0 || r.to == b.size.X
	}
	for i, r := range runs {
		if !open[parts[i]] {
			out.fill(r, true)
		}
	}
	return out
}

// eroded returns the pixels that are set together with all those up to margin away each way, inside the picture.
func (b bitmap) eroded(margin int) bitmap {
	narrow, out := newBitmap(b.size), newBitmap(b.size)
	for _, r := range b.runs(true) {
		narrow.fill(run{r.y, r.from + margin, r.to - margin}, true)
	}
	for y := margin; y < b.size.Y-margin; y++ {
		row := out.row(y)
		copy(row, narrow.row(y-margin))
		for other := y - margin + 1; other <= y+margin; other++ {
			for i, word := range narrow.row(other) {
				row[i] &= word
			}
		}
	}
	return out
}

func (b bitmap) count() (n int) {
	for _, word := range b.words {
		n += bits.OnesCount32(word)
	}
	return n
}

// A window is 64 pixels of a row, and the same moved by one pixel each way.
type window struct{ left, middle, right uint64 }

// windowAt starts at the pixel x, which lies in the word i. Outside the picture's rows it is empty.
func (b bitmap) windowAt(i int, x uint) window {
	if i < 0 || i >= len(b.words) {
		return window{}
	}
	w, by := b.words[i-1:i+3], x%32
	low, high := uint64(w[2])<<32|uint64(w[1]), uint64(w[3])
	middle := low>>by | high<<32<<(32-by)
	return window{middle<<1 | (low<<1|uint64(w[0]>>31))>>by&1, middle, middle>>1 | high>>by<<63}
}

// links returns the sum of the connectivity in a rectangle of the picture.
func (b bitmap) links(r image.Rectangle) (sum int) {
	pitch := wordsOf(b.size.X)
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
	pitch := wordsOf(b.size.X)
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
