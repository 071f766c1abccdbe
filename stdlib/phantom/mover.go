package phantom

import (
	"cmp"
	"math"

	"github.com/gopherscope/gopherscope/gpu"
	"github.com/gopherscope/gopherscope/internal/numeric"
	"github.com/gopherscope/gopherscope/internal/parallel"
	"github.com/gopherscope/gopherscope/stdlib/internal/raw"
)

// MoverOptions are the settings of [Mover]. Lengths are for the default size, and scale with the frame.
type MoverOptions struct {
	Height, Width int // in pixels; 288 and 352 by default
	Frames        int // 30 by default; the object has left by the 53rd

	Pan        float64 // the ground moves left by so many pixels a frame
	Camouflage bool    // the object has the ground's colours
	Flash      bool    // a yellow square shows in frames 12 to 15
	Seed       int     // of the noise
}

// Mover returns a clip in which a red ellipse weaves to the right over textured ground, and its true masks.
// They are uint8 on the default device: frames by height by width by 3, and frames by height by width.
//
// The ellipse has half-axes of 40 and 30, and in frame t its centre is (80 + 6t, 144 + 40 sin(t/5)). The noise has a deviation of 4.
func Mover(o MoverOptions) (frames, masks *gpu.Array) {
	const usualHeight, usualWidth, noise = 288, 352, 4
	height, width, count := cmp.Or(o.Height, usualHeight), cmp.Or(o.Width, usualWidth), cmp.Or(o.Frames, 30)
	if height < 0 || width < 0 || count < 0 || !(math.Abs(o.Pan) < 1e9) {
		raw.Failf("phantom: want a positive size and a finite pan, have %d frames of %dx%d and %g", count, width, height, o.Pan)
	}
	pictures, truth := raw.Empty(gpu.CPU(), gpu.Uint8, count, height, width, 3), raw.Zeros(gpu.CPU(), gpu.Uint8, count, height, width)
	defer pictures.Free()
	defer truth.Free()
	pixels, inside := raw.Bytes(pictures), raw.Bytes(truth)
	texture := func(x, y float64) float64 { return 20*math.Sin(x/7)*math.Sin(y/9) + 10*math.Sin((x+2*y)/5) }
	parallel.For(count*height, 16, func(lo, hi int) {
		for row := lo; row < hi; row++ {
			t, y := float64(row/height), float64(row%height)*usualHeight/float64(height)
			down := y - 144 - 40*math.Sin(t/5)
			for i := row * width; i < (row+1)*width; i++ {
				x := float64(i-row*width) * usualWidth / float64(width)
				across, colour, shade := x-80-6*t, [3]float64{100, 120, 100}, 0.0
				if across*across/(40*40)+down*down/(30*30) > 1 {
					shade = texture(x+o.Pan*t, y)
				} else if inside[i], shade = 1, texture(across, down); !o.Camouflage {
					colour = [3]float64{200, 60, 50}
				}
				if o.Flash && t >= 12 && t < 16 && x >= 270 && x < 320 && y >= 30 && y < 80 {
					colour, shade = [3]float64{255, 255, 0}, 0
				}
				for c, level := range colour {
					pixels[3*i+c] = uint8(min(max(level+shade+noise*nearlyNormal(numeric.SplitMix(uint64(o.Seed), uint64(3*i+c)))+0.5, 0), 255))
				}
			}
		}
	})
	return pictures.To(gpu.Default()), truth.To(gpu.Default())
}

// nearlyNormal returns the sum of eight random bytes, scaled to a mean of 0 and a deviation of 1.
func nearlyNormal(bits uint64) float64 {
	sum := 0
	for ; bits != 0; bits >>= 8 {
		sum += int(bits & 255)
	}
	return (float64(sum) - 8*127.5) / math.Sqrt(8*(256*256-1)/12.0)
}
