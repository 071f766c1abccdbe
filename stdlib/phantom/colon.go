package phantom

import (
	"cmp"
	"math"

	"github.com/gopherscope/gopherscope/gpu"
	"github.com/gopherscope/gopherscope/internal/numeric"
	"github.com/gopherscope/gopherscope/internal/parallel"
	"github.com/gopherscope/gopherscope/stdlib/internal/raw"
)

// ColonOptions are the settings of [Colon].
type ColonOptions struct {
	Height, Width int     // in pixels; 576 and 720 by default
	Time          float64 // in seconds, as the scope moves along the tube
	Seed          int     // of the tube's shape, colour and light
}

// Colon returns a sharp view along a tube with folds, vessels and highlights, in an eight-sided field on black, as an
// endoscope gives it. It is uint8, height by width by 3, on the default device. It is a drawing, with no claim to anatomy.
func Colon(o ColonOptions) *gpu.Array {
	height, width := cmp.Or(o.Height, 576), cmp.Or(o.Width, 720)
	if height < 0 || width < 0 || !(math.Abs(o.Time) < 1e9) {
		raw.Failf("phantom: want a positive size and a finite time, have %dx%d and %g", width, height, o.Time)
	}
	frame := raw.Empty(gpu.CPU(), gpu.Uint8, height, width, 3)
	defer frame.Free()
	pixels, view, unit := raw.Bytes(frame), newTube(o), 2/float64(min(height, width))
	parallel.For(height, 16, func(lo, hi int) {
		for i := lo * width; i < hi*width; i++ {
			for c, level := range view.colour(unit*(float64(i%width)-float64(width-1)/2), unit*(float64(i/width)-float64(height-1)/2)) {
				pixels[3*i+c] = uint8(min(level, 255))
			}
		}
	})
	return frame.To(gpu.Default())
}

const latticeSide = 64

type tube struct {
	lattice            [latticeSide][latticeSide]float64 // from -1 to 1
	time, x, y         float64                           // x and y are the lumen's
	light, depth, tint float64
}

func newTube(o ColonOptions) *tube {
	t := &tube{time: o.Time}
	for i := range latticeSide * latticeSide {
		t.lattice[i/latticeSide][i%latticeSide] = float64(numeric.SplitMix(uint64(o.Seed), uint64(i))>>11)/(1<<52) - 1
	}
	t.x, t.y = 0.45*t.noise(0.3*o.Time, 7), 0.4*t.noise(0.3*o.Time, 19)
	t.light, t.depth, t.tint = 1+0.2*t.lattice[1][0], 0.36+0.14*t.lattice[2][0], 0.06*t.lattice[3][0]
	return t
}

// ease rises smoothly from 0 to 1 as x does.
func ease(x float64) float64 {
	x = min(max(x, 0), 1)
	return x * x * (3 - 2*x)
}

// noise is smooth, and changes over a distance of about 1.
func (t *tube) noise(x, y float64) float64 {
	i, j := int(math.Floor(y)), int(math.Floor(x))
	along := func(row *[latticeSide]float64) float64 {
		left := row[j&(latticeSide-1)]
		return left + (row[(j+1)&(latticeSide-1)]-left)*ease(x-float64(j))
	}
	upper := along(&t.lattice[i&(latticeSide-1)])
	return upper + (along(&t.lattice[(i+1)&(latticeSide-1)])-upper)*ease(y-float64(i))
}

// colour returns a point of the picture, whose shorter side runs from -1 to 1.
func (t *tube) colour(x, y float64) (rgb [3]float64) {
	if math.Abs(x) > 1.1 || math.Abs(y) > 0.96 || math.Abs(x)+math.Abs(y) > 1.6 {
		return rgb
	}
	x, y = x-t.x, y-t.y
	r := math.Sqrt(x*x+y*y)*(1+0.2*t.noise(2*x+0.2*t.time, 2*y)) + 0.02
	_, fold := math.Modf(64 - 2.6*math.Log(r) + 0.5*math.Mod(t.time, 2))
	shadow := (1 - fold) * ease(fold*r/0.03) // each fold hides the start of the next
	lit := t.light * (0.1 + 1.25*r*r/(r*r+0.14)) * (1 - t.depth*shadow) * (1 + 0.05*t.noise(30*x, 30*y))
	u, v := x+0.04*t.noise(11*x, 11*y+30), y+0.04*t.noise(11*x+30, 11*y)
	vessel := (1 - ease(math.Abs(t.noise(6*u+4*v, 6*v-4*u))/0.1)) * ease(0.5+t.noise(3*x+40, 3*y+0.2*t.time))
	glint := ease((t.noise(19*u+9*v, 19*v-9*u)*t.noise(4*x+20, 4*y+0.5*t.time) - 0.6) / 0.06)
	for c, level := range [3]float64{185 * (1 - 0.15*vessel), 185 * (0.55 + t.tint) * (1 - 0.4*vessel), 85 * (1 - 0.35*vessel)} {
		rgb[c] = 12 + level*lit + 200*glint*min(lit, 1)
	}
	return rgb
}
