package framefilter

import (
	"image"

	"github.com/gopherscope/gopherscope/internal/parallel"
)

// A picture is a frame in host memory, of 1 or 3 channels.
type picture struct {
	size     image.Point
	channels int
	bytes    []byte
}

// grey fills dst with the grey levels of the pixels from first on, in reading order.
func (p picture) grey(dst []byte, first int) {
	if from := p.bytes[first*p.channels:]; p.channels == 1 {
		copy(dst, from)
	} else {
		toGrey(dst, from)
	}
}

// light returns the brightest channel of the pixel that starts at byte i.
func (p picture) light(i int) int32 {
	if p.channels == 1 {
		return int32(p.bytes[i])
	}
	rgb := p.bytes[i : i+3]
	return max(int32(rgb[0]), int32(rgb[1]), int32(rgb[2]))
}

func (p picture) offset(at image.Point) int { return (at.Y*p.size.X + at.X) * p.channels }

func (p picture) lightAt(at image.Point) int32 { return p.light(p.offset(at)) }

// nearest returns the place, among so many, that holds the centre of place i of n.
func nearest(i, n, among int) int { return (2*i + 1) * among / (2 * n) }

// markAbove sets the bits of b whose nearest pixel has a channel above level.
func (p picture) markAbove(b bitmap, level int32) bitmap {
	columns := make([]int, b.Size.X)
	for x := range columns {
		columns[x] = nearest(x, b.Size.X, p.size.X) * p.channels
	}
	parallel.For(b.Size.Y, band, func(lo, hi int) {
		for y := lo; y < hi; y++ {
			row, start := b.Row(y)[1:], nearest(y, b.Size.Y, p.size.Y)*p.size.X*p.channels
			for first := 0; first < len(columns); first += 32 {
				var word uint32
				for x, column := range columns[first:min(first+32, len(columns))] {
					word |= uint32(level-p.light(start+column)) >> 31 << (x & 31)
				}
				row[first/32] |= word
			}
		}
	})
	return b
}
