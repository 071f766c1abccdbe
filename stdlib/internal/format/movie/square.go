package movie

import (
	"math"

	"github.com/gopherscope/gopherscope/internal/parallel"
)

// squareWidth returns the width at which players show a frame whose pixels are aspect times as wide as high.
func squareWidth(width int, aspect float64) int {
	if aspect == 0 {
		return width
	}
	return int(min(max(math.Round(float64(width)*aspect), 1), 2*MostPixels))
}

// stretched returns the frame at another width, by linear interpolation, and recycles f.
func (f Frame) stretched(width int) Frame {
	if width == f.Width {
		return f
	}
	defer f.Recycle()
	out := newFrame(f.Height, width)
	out.Rate = f.Rate
	const one = 1 << 8
	places := make([]int, width) // in the source, in parts of a pixel
	for x := range places {
		places[x] = min(max((2*x+1)*f.Width*one/(2*width)-one/2, 0), (f.Width-1)*one)
	}
	parallel.For(f.Height, 32, func(lo, hi int) {
		for y := lo; y < hi; y++ {
			from, to := f.RGB[3*y*f.Width:][:3*f.Width], out.RGB[3*y*width:][:3*width]
			for x, place := range places {
				left, right, share := 3*(place/one), 3*min(place/one+1, f.Width-1), place%one
				for c := range 3 {
					to[3*x+c] = byte((int(from[left+c])*(one-share) + int(from[right+c])*share + one/2) / one)
				}
			}
		}
	})
	return out
}
