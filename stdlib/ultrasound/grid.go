package ultrasound

import (
	"cmp"
	"math"
	"slices"

	"github.com/gopherscope/gopherscope/gpu"
	"github.com/gopherscope/gopherscope/internal/parallel"
	"github.com/gopherscope/gopherscope/stdlib/internal/raw"
	"github.com/gopherscope/gopherscope/stdlib/ultrasound/internal/loops"
)

// A Grid is the places of an image's pixels, in mm. Two vectors make a rectangle, with a row for each depth.
// Otherwise the two have one shape, which is the image's, as for a sector; a list of points is one row.
type Grid struct{ Depth, Lateral *gpu.Array }

const mostPixels = 1 << 26

// Cover returns the rectangle that records of so many samples reach: under a linear array, and further out for a convex one
// or for diverging waves. Its pixels are step mm apart, or with 0 a quarter of a wavelength. The setup must give Elements.
func (s Setup) Cover(samples int, step float64) Grid {
	s = s.settled()
	step = cmp.Or(step, s.Wavelength()/4)
	within("the step", step, 1e-4, 100, " mm")
	delay := slices.MinFunc(s.Waves, func(a, b Wave) int { return cmp.Compare(a.Delay, b.Delay) }).Delay
	near, far := s.speed()*(s.Start-delay)/2, s.speed()*(s.Start-delay+float64(samples-1)/s.SamplingRate)/2
	side, top, spread := s.element(s.Elements - 1)
	for _, w := range s.Waves {
		if w.Focus < 0 {
			spread = max(spread, math.Atan(side/-w.Focus))
		} else if w.Focus > 0 {
			spread = max(spread, math.Abs(w.Angle)*math.Pi/180)
		}
	}
	near, side = max(0, top+near*math.Cos(spread)), side+far*math.Sin(min(spread, math.Pi/3))
	if far <= near {
		raw.Failf("ultrasound: the record ends before the wave is sent; check the time of its first sample, %g s", s.Start)
	}
	within("the number of pixels", (far-near)/step*2*side/step, 0, mostPixels, "; take a larger step")
	steps := func(from, to float64) *gpu.Array {
		first, last := math.Ceil(from/step), math.Floor(to/step)
		return gpu.CPU().Arange(gpu.Float64, max(1, int(last-first)+1)).Add(first).Mul(step).Compute()
	}
	return Grid{steps(near, far), steps(-side, side)}
}

func (g Grid) isRectangle() bool { return len(g.Depth.Shape()) == 1 && len(g.Lateral.Shape()) == 1 }

// shape returns that of an image, after checking the grid.
func (g Grid) shape() []int {
	if g.Depth == nil || g.Lateral == nil {
		raw.Failf("ultrasound: the grid needs both Depth and Lateral; Setup.Cover makes one")
	}
	shape := g.Depth.Shape()
	if g.isRectangle() {
		shape = append(shape, g.Lateral.Len())
	} else if !slices.Equal(shape, g.Lateral.Shape()) {
		raw.Failf("ultrasound: the grid's Depth has shape %v and its Lateral %v; want two vectors, or one shape", shape, g.Lateral.Shape())
	}
	pixels := 1.0
	for _, n := range shape {
		pixels *= float64(n)
	}
	within("the number of pixels", pixels, 1, mostPixels, "")
	return shape
}

// pixels returns the grid's places, each with its aperture, and the gain that makes the sum over the waves a mean.
func (s Setup) pixels(o Options, fronts []front) []loops.Pixel {
	depths, laterals := o.Grid.Depth.Float64s(), o.Grid.Lateral.Float64s()
	for _, place := range slices.Concat(depths, laterals) {
		within("a pixel's place", place, -1e4, 1e4, " mm")
	}
	rowLength, focused := 1, slices.ContainsFunc(fronts, func(f front) bool { return f.focus > 0 })
	if o.Grid.isRectangle() {
		rowLength = len(laterals)
	}
	pixels := raw.Make[loops.Pixel](len(depths) * rowLength)
	parallel.For(len(pixels), 1<<12, func(lo, hi int) {
		for i := lo; i < hi; i++ {
			x, z := laterals[i%len(laterals)], depths[i/rowLength]
			centre, half := s.aperture(x, z, o.FNumber)
			// Even without a taper the weight falls over one element, so that it has no jump from pixel to pixel.
			p := loops.Pixel{X: float32(x), Z: float32(z), Centre: float32(centre), Edge: float32(half + 0.5), Slope: float32(1 / max(1, o.Taper*(half+0.5)))}
			total := float32(len(fronts))
			if focused {
				total = 0
				for k := range fronts {
					_, weight := fronts[k].path(p.X, p.Z)
					total += weight
				}
			}
			p.Gain = 1 / max(1, total)
			pixels[i] = p
		}
	})
	return pixels
}

// aperture returns the middle and half the number of the elements that see a place within the angle of an f-number.
// Half is -1 for a place that is not in front of the array.
func (s Setup) aperture(x, z, fNumber float64) (centre, half float64) {
	middle := float64(s.Elements-1) / 2
	switch reach := math.Hypot(x, z+s.Radius); {
	case s.Radius == 0 && z < 0 || reach < s.Radius:
		return middle, -1
	case s.Radius != 0:
		angle := math.Atan2(0.5, max(0, fNumber))
		return middle + math.Atan2(x, z+s.Radius)*s.Radius/s.Pitch, (angle - math.Asin(s.Radius*math.Sin(angle)/reach)) * s.Radius / s.Pitch
	case fNumber < 0:
		return middle, middle + 0.5
	}
	return middle + x/s.Pitch, z / (2 * fNumber * s.Pitch)
}
