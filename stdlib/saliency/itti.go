package saliency

import (
	"math"
	"slices"
	"sync"

	"github.com/gopherscope/gopherscope/gpu"
	"github.com/gopherscope/gopherscope/internal/numeric"
	"github.com/gopherscope/gopherscope/stdlib/flow"
	"github.com/gopherscope/gopherscope/stdlib/internal/plane"
	"github.com/gopherscope/gopherscope/stdlib/internal/raw"
	"github.com/gopherscope/gopherscope/stdlib/ndimage"
)

const (
	mapLevel  = 3 // of the pyramid: that of the saliency map and of attention
	cell      = 1 << mapLevel
	gaborSide = 9
)

func cells(pixels int) int { return (pixels + cell - 1) / cell }

func diagonal(h, w int) float64 { return math.Hypot(float64(h), float64(w)) }

// Features are a saliency map and what it was made from. The maps are float32, with a cell for every 8x8 pixels.
type Features struct {
	Intensity, Colour, Orientation, Motion *gpu.Array // how conspicuous each cell is by each, from 0 to 1

	Saliency *gpu.Array // their sum, with motion counted three times, weighted toward the centre; its maximum is 1, or 0
	Flow     *gpu.Array // from the frame to the previous one, on every fourth pixel and in units of four pixels
}

func (f *Features) arrays() []*gpu.Array {
	return []*gpu.Array{f.Intensity, f.Colour, f.Orientation, f.Motion, f.Saliency, f.Flow}
}

// Itti returns the saliency of a frame by the model of Itti, Koch and Niebur (1998), with a channel for Lucas-Kanade flow.
// previous is the frame before, or nil for no motion.
func Itti(frame, previous *gpu.Array) *Features {
	var s raw.Scope
	defer s.Free()
	frame = checkFrame(&s, frame)
	var before *gpu.Array
	if previous != nil {
		if previous = checkFrame(&s, previous); !slices.Equal(previous.Shape(), frame.Shape()) {
			raw.Failf("saliency: the frame has shape %v, and the previous one %v", frame.Shape(), previous.Shape())
		}
		before = s.Keep(s.Keep(opponents(previous)).Index(0, 0))
	}
	h, w := size(frame)
	return itti(s.Keep(opponents(frame)), before, s.Keep(centreWeight(frame.Device(), cells(h), cells(w))))
}

// opponents returns the brightness and the two colour opponents, on level 2.
func opponents(frame *gpu.Array) *gpu.Array {
	var s raw.Scope
	defer s.Free()
	h, w := size(frame)
	full := s.Keep(raw.Empty(frame.Device(), gpu.Float32, 3, h, w))
	kernelsFor(frame).opponents(full, frame)
	return ndimage.Binomial(s.Keep(ndimage.Binomial(full, ndimage.Replicate, 2)), ndimage.Replicate, 2)
}

func centreWeight(d *gpu.Device, h, w int) *gpu.Array {
	const deviation = 0.25
	return outer(d, h, w, func(i, n int) float64 {
		return math.Exp(-square((float64(i)/float64(max(n-1, 1))-0.5)/deviation) / 2)
	})
}

// gaborFilters holds the even filter and the odd one for 0, 45, 90 and 135 degrees.
var gaborFilters = sync.OnceValue(func() (filters []float32) {
	const sigma, wavelength, taps = 2, 5, gaborSide * gaborSide
	place := func(i int) (x, y float64) {
		return float64(i%gaborSide - gaborSide/2), float64(i/gaborSide - gaborSide/2)
	}
	total := 0.0
	envelope := numeric.Tabulate(taps, func(i int) float64 {
		x, y := place(i)
		v := math.Exp(-(x*x + y*y) / (2 * sigma * sigma))
		total += v
		return v
	})
	for angle := range 4 {
		sin, cos := math.Sincos(float64(angle) * math.Pi / 4)
		mean := 0.0
		phases := numeric.Tabulate(taps, func(i int) float64 {
			x, y := place(i)
			phase := (x*cos + y*sin) * 2 * math.Pi / wavelength
			mean += envelope[i] / total * math.Cos(phase)
			return phase
		})
		filters = slices.Concat(filters,
			numeric.Tabulate(taps, func(i int) float32 { return float32(envelope[i] / total * (math.Cos(phases[i]) - mean)) }),
			numeric.Tabulate(taps, func(i int) float32 { return float32(envelope[i] / total * math.Sin(phases[i])) }))
	}
	return filters
})

// normalized is Itti's N for each picture of a stack. A picture's floor keeps mere noise from being stretched to full scale.
func normalized(s *raw.Scope, stack, floors *gpu.Array) *gpu.Array {
	_, h, w := plane.Size(stack)
	out := s.Keep(plane.Like(stack, h, w))
	kernelsFor(stack).normalize(out, stack, floors)
	return out
}

// itti takes a frame's opponents, the brightness of the frame before or nil, and the weight of each cell.
func itti(level2, before, weight *gpu.Array) *Features {
	const levels = 7 // from 2 to 8
	var s raw.Scope
	defer s.Free()
	keep, d, f := s.Keep, level2.Device(), &Features{}
	if _, h, w := plane.Size(level2); before == nil {
		f.Flow = d.Zeros(gpu.Float32, 2, h, w)
	} else {
		f.Flow = flow.LucasKanade(keep(level2.Index(0, 0)), before, 3)
	}

	// Each level stacks nine features: brightness, two opponents, u, v and four orientations.
	pyramid, filters := s.KeepAll(ndimage.Pyramids(keep(gpu.Concat(0, level2, f.Flow)), levels)), keep(d.FromSlice(gaborFilters()))
	for i, level := range pyramid {
		_, h, w := plane.Size(level)
		orientations := keep(raw.Empty(d, gpu.Float32, 4, h, w))
		kernelsFor(level).gabor(orientations, level, filters)
		pyramid[i] = keep(gpu.Concat(0, level, orientations))
	}
	floors, ones := keep(d.FromSlice([]float32{0.02, 0.02, 0.02, 0.25, 0.25, 0.005, 0.005, 0.005, 0.005})), keep(d.Full(gpu.Float32, 1, 4))
	var contrasts [3]*gpu.Array
	for centre := range contrasts {
		_, h, w := plane.Size(pyramid[centre])
		against := func(up int) *gpu.Array {
			return normalized(&s, keep(keep(pyramid[centre].Sub(keep(ndimage.Expand(pyramid[centre+up], up, h, w)))).Abs()), floors)
		}
		contrasts[centre] = keep(against(3).Add(against(4)))
	}
	h, w := size(weight)
	sums := keep(keep(keep(ndimage.Binomial(contrasts[0], ndimage.Replicate, 2)).Add(contrasts[1])).Add(keep(ndimage.Expand(contrasts[2], 1, h, w))))
	total := func(stack *gpu.Array, first, end int) *gpu.Array {
		return keep(keep(stack.Slice(0, first, end)).Sum(0))
	}
	orientation := keep(normalized(&s, keep(sums.Slice(0, 5, 9)), ones).Sum(0))
	channels := normalized(&s, keep(gpu.Stack(0, keep(sums.Index(0, 0)), total(sums, 1, 3), orientation, total(sums, 3, 5))), ones)
	f.Intensity, f.Colour, f.Orientation, f.Motion = channels.Index(0, 0), channels.Index(0, 1), channels.Index(0, 2), channels.Index(0, 3)
	gpu.Compute(f.Intensity, f.Colour, f.Orientation, f.Motion)

	sum := keep(keep(total(channels, 0, 3).Add(keep(f.Motion.Mul(3)))).Mul(weight))
	if top := raw.Item(sum.Max()); top >= 0.001 {
		f.Saliency = sum.Div(top).Compute()
	} else {
		f.Saliency = d.Zeros(gpu.Float32, h, w)
	}
	return f
}
