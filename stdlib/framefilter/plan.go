package framefilter

import (
	"image"

	"github.com/gopherscope/gopherscope/stdlib/internal/bitmask"
	"github.com/gopherscope/gopherscope/stdlib/internal/format/movie"
	"github.com/gopherscope/gopherscope/stdlib/internal/plane"
	"github.com/gopherscope/gopherscope/stdlib/internal/raw"
)

// A plan is how frames of one size are scaled and cut into blocks.
type plan struct {
	source, work image.Point
	scaler       *plane.Scaler // nil if the two sizes are the same
	blocks       grid
}

// newPlan scales the shorter side to the given length, if that is positive.
func newPlan(source image.Point, shorter, blockSize int) *plan {
	p := &plan{source: source, work: source}
	if least := min(source.X, source.Y); shorter > 0 {
		p.work = source.Mul(2 * shorter).Add(image.Pt(least, least)).Div(2 * least)
	}
	if max(source.X*source.Y, p.work.X*p.work.Y) > movie.MostPixels {
		raw.Failf("framefilter: a frame of %dx%d would be judged at %dx%d; the limit is %d pixels", source.X, source.Y, p.work.X, p.work.Y, movie.MostPixels)
	}
	if 32*p.viewWords() > 1<<30 { // a GPU numbers its bits in an int32
		raw.Failf("framefilter: a frame of %dx%d is too narrow for its height; turn it", p.work.X, p.work.Y)
	}
	if p.blocks = centredGrid(p.work, blockSize); p.work != source {
		p.scaler = plane.NewScaler(source, p.work)
	}
	return p
}

func (p *plan) free() {
	if p != nil && p.scaler != nil {
		p.scaler.Free()
	}
}

// pitchOf returns the bytes in a row of grey, which repeats its last pixel up to a multiple of 16.
func pitchOf(width int) int { return (width + 15) &^ 15 }

// A grid is square blocks from a corner. They may reach beyond the picture.
type grid struct{ top, left, size, rows, columns int }

func centredGrid(frame image.Point, size int) grid {
	if size < 1 || min(frame.X, frame.Y) < size {
		raw.Failf("framefilter: a frame of %dx%d holds no block of %dx%d", frame.X, frame.Y, size, size)
	}
	return grid{frame.Y % size / 2, frame.X % size / 2, size, frame.Y / size, frame.X / size}
}

func (g grid) count() int { return g.rows * g.columns }

func (g grid) block(i int) image.Rectangle {
	return image.Rect(0, 0, g.size, g.size).Add(image.Pt(g.left+i%g.columns*g.size, g.top+i/g.columns*g.size))
}

// cover returns how many pixels of each block lie in some runs.
func (g grid) cover(rows [][]bitmask.Run) []int32 {
	pixels := make([]int32, g.count())
	for y, row := range rows[g.top:][:g.rows*g.size] {
		blocks := pixels[y/g.size*g.columns:][:g.columns]
		for _, r := range row {
			lo, hi := max(int(r.Lo)-g.left, 0), int(r.Hi)-g.left
			for i := lo / g.size; i < len(blocks) && lo < hi; i, lo = i+1, (i+1)*g.size {
				blocks[i] += int32(min(hi, (i+1)*g.size) - lo)
			}
		}
	}
	return pixels
}

// widened has one more block on every side, and so covers the whole picture.
func (g grid) widened() grid {
	return grid{g.top - g.size, g.left - g.size, g.size, g.rows + 2, g.columns + 2}
}

func sumOf[T int | int32](values []T) (sum int) {
	for _, v := range values {
		sum += int(v)
	}
	return sum
}
