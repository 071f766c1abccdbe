package framefilter

import (
	"image"

	"github.com/gopherscope/gopherscope/gpu"
	"github.com/gopherscope/gopherscope/stdlib/internal/format/movie"
	"github.com/gopherscope/gopherscope/stdlib/internal/raw"
	"github.com/gopherscope/gopherscope/stdlib/internal/simd"
)

// A plan is how frames of one size are scaled and cut into blocks.
type plan struct {
	source, work image.Point
	down, across *axis // nil if the two sizes are the same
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
	if p.blocks = centredGrid(p.work, blockSize); p.work != source {
		p.down, p.across = newAxis(source.Y, p.work.Y), newAxis(source.X, p.work.X)
	}
	return p
}

func (p *plan) free() {
	if p != nil && p.down != nil {
		freeAll(p.down.tables...)
		freeAll(p.across.tables...)
	}
}

func freeAll(arrays ...*gpu.Array) {
	for _, a := range arrays {
		a.Free()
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

// widened has one more block on every side, and so covers the whole picture.
func (g grid) widened() grid {
	return grid{g.top - g.size, g.left - g.size, g.size, g.rows + 2, g.columns + 2}
}

// An axis makes place i from the sum over t < taps of weights[i*taps+t] times the source's place starts[i] + t.
type axis struct {
	starts  []int32
	weights []int16
	taps    int

	resampler *simd.Resampler // made by the CPU's kernels
	tables    []*gpu.Array    // starts and weights, uploaded by CUDA's
}

// newAxis returns linear interpolation, whose triangle widens when it shrinks. Positions are in units of 1/(2 to) of
// a source pixel, which makes them whole numbers.
func newAxis(from, to int) *axis {
	reach := 2 * max(from, to)
	a := &axis{starts: make([]int32, to)}
	heights := make([][]int, to)
	for i := range to {
		centre := (2*i + 1) * from
		start := max(0, (centre-reach+to)/(2*to))
		for at := (2*start + 1) * to; at < min(centre+reach, 2*from*to); at += 2 * to {
			heights[i] = append(heights[i], reach-max(at-centre, centre-at))
		}
		a.starts[i], a.taps = int32(start), max(a.taps, (len(heights[i])+1)&^1)
	}
	a.weights = make([]int16, to*a.taps)
	for i, list := range heights {
		// Rounding the running sum makes the weights add up to exactly 1.
		sum, total, given := 0, sumOf(list), 0
		for t, height := range list {
			sum += height
			due := (sum<<simd.WeightBits + total/2) / total
			a.weights[i*a.taps+t], given = int16(due-given), due
		}
	}
	return a
}

func sumOf[T int | int32](values []T) (sum int) {
	for _, v := range values {
		sum += int(v)
	}
	return sum
}
