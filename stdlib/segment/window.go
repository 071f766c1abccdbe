package segment

import (
	"math"
	"slices"

	"github.com/gopherscope/gopherscope/gpu"
	"github.com/gopherscope/gopherscope/internal/numeric"
	"github.com/gopherscope/gopherscope/stdlib/internal/raw"
	"github.com/gopherscope/gopherscope/stdlib/internal/space"
)

const (
	fewVoxels   = 200 // an object of fewer cells wants a finer window
	leastBeside = 3   // the cost of a step along an edge
	widening    = 2.5 // from one window to the next
)

// mostCells returns the size of a window. It bounds the time of a click, and the length of a path, beside which an edge
// must stay dear.
func (s *Segmenter) mostCells() int {
	if slices.Contains(s.shape[:], 1) {
		return 256 * 256
	}
	return 400_000
}

// A box runs from the indices low to just before high.
type box struct{ low, high [3]int }

func boxOf(seeds Seeds, label int) box {
	b := box{low: [3]int{math.MaxInt, math.MaxInt, math.MaxInt}}
	for _, seed := range seeds {
		for k, i := range seed.at() {
			if seed.Label == label {
				b.low[k], b.high[k] = min(b.low[k], i), max(b.high[k], i+1)
			}
		}
	}
	return b
}

// margins returns the widths that pad the box to a shape.
func (b box) margins(shape [3]int) (widths []int) {
	for k, n := range shape {
		widths = append(widths, b.low[k], n-b.high[k])
	}
	return widths
}

func (b box) of(t raw.Term) raw.Term { return t.Crop(b.low[:], b.high[:]) }

// A window is a box of the scan, seen in cells of so many voxels along each axis.
type window struct {
	box
	cell [3]int
}

func (w window) shape() (n [3]int) {
	for k := range n {
		n[k] = numeric.CeilDiv(w.high[k]-w.low[k], w.cell[k])
	}
	return n
}

func product(n [3]int) int { return n[0] * n[1] * n[2] }

// windows returns ever wider windows round a box. The last is the whole scan.
func (s *Segmenter) windows(seeds box) (all []window) {
	whole, m := s.window(box{high: s.shape}), space.MetricOf(s.shape[:], s.spacing[:])
	for reach := math.Pow(float64(s.mostCells()), 1/m.Rank()) / 3; ; reach *= widening {
		// The faces lie on a coarse lattice, so that most clicks leave the window as it is.
		around := func(margin int) window {
			var b box
			for k, n := range s.shape {
				step := int(min(math.Ceil(reach/m.Steps[k]/2), float64(n)))
				b.low[k], b.high[k] = max((seeds.low[k]/step-margin)*step, 0), min((numeric.CeilDiv(seeds.high[k], step)+margin)*step, n)
			}
			return s.window(b)
		}
		w := around(2)
		if tight := around(1); all == nil && product(tight.cell) == 1 && product(w.cell) > 1 {
			all = append(all, tight) // clicks all over a small object must not cost it its own voxels
		}
		if product(w.cell) >= product(whole.cell) || w == whole {
			return append(all, whole)
		}
		all = append(all, w)
	}
}

// window returns a box in the smallest cells that keep within mostCells, as near to cubes as they can be.
func (s *Segmenter) window(b box) window {
	w := window{b, [3]int{1, 1, 1}}
	for product(w.shape()) > s.mostCells() {
		var sides [3]float64
		for k, n := range w.shape() {
			if sides[k] = (float64(w.cell[k]) + 0.5) * s.spacing[k]; n == 1 {
				sides[k] = math.Inf(1)
			}
		}
		w.cell[slices.Index(sides[:], slices.Min(sides[:]))]++
	}
	return w
}

// A view is what is known of a window before any seed. Intensities are in units of its noise.
type view struct {
	window
	space.Metric
	noise           float64    // as a share of the scan's range
	image, smoothed *gpu.Array // the cells' means, and those without noise
	cost            *gpu.Array // of a step of one unit
	crossing        *gpu.Array // the same, where only a slope on both sides counts
	roughness       *gpu.Array // the mean slope nearby
}

func (v *view) Free() { raw.Free(v.image, v.smoothed, v.cost, v.crossing, v.roughness) }

// values returns a box of the scan from 0 to 1, with its last voxels repeated up to a whole number of cells.
func (s *Segmenter) values(temp *raw.Scope, w window) raw.Term {
	var widths []int
	for k, n := range w.shape() {
		widths = append(widths, 0, w.low[k]+n*w.cell[k]-w.high[k])
	}
	part := w.of(temp.Borrow(s.scan.Data).Reshape(s.shape[:]...))
	return space.Scaled(temp.Term(part.A.Pad(gpu.Replicate, widths...)), s.low, s.high)
}

func (s *Segmenter) look(w window) *view {
	const (
		diffusions = 6
		edgeSlope  = 0.3 // doubles the cost of a step
		mostCost   = 1e4
	)
	var temp raw.Scope
	defer temp.Free()
	n, spacing, image := w.shape(), s.spacing, s.values(&temp, w)
	for k := range n {
		// One axis at a time keeps the passes long and simple.
		if spacing[k] *= float64(w.cell[k]); w.cell[k] > 1 {
			shape := image.A.Shape()
			image = temp.Term(image.Reshape(slices.Concat(shape[:k], []int{n[k], w.cell[k]}, shape[k+1:])...).A.Mean(k + 1))
		}
	}
	v := &view{window: w, Metric: space.MetricOf(n[:], spacing[:])}
	v.noise = v.noiseOf(image.Compute())
	image = image.Div(v.noise).Compute()
	smoothed, finest := image, math.Inf(1)
	for _, axis := range v.Axes {
		finest = min(finest, v.Steps[axis])
	}
	for range diffusions {
		smoothed = smoothed.Add(v.overNeighbours(smoothed, func(axis, _ int, rise raw.Term) raw.Term {
			return rise.Div(rise.Square().Add(1)).Mul(0.4 / v.Rank() * finest * finest / (v.Steps[axis] * v.Steps[axis]))
		})).Compute()
	}
	slope := v.slope(smoothed)
	v.image, v.smoothed, v.roughness = image.Out(), smoothed.Out(), v.Blur(slope, 1).Out()
	v.crossing = v.Sum(smoothed, func(axis int) raw.Term {
		ahead, behind := smoothed.Neighbour(axis, 1).Sub(smoothed), smoothed.Sub(smoothed.Neighbour(axis, -1))
		return ahead.Mul(behind).Maximum(0).Div(v.Steps[axis] * v.Steps[axis])
	}).Div(v.Rank() * edgeSlope * edgeSlope).Add(leastBeside).Out()
	v.cost = slope.Div(edgeSlope).Square().Add(1).Minimum(mostCost).Out()
	return v
}

// overNeighbours returns the sum of f over each cell's neighbours across its faces, where rise is the neighbour less the cell.
func (v *view) overNeighbours(t raw.Term, f func(axis, step int, rise raw.Term) raw.Term) raw.Term {
	return v.Sum(t, func(axis int) raw.Term {
		return f(axis, -1, t.Neighbour(axis, -1).Sub(t)).Add(f(axis, 1, t.Neighbour(axis, 1).Sub(t)))
	})
}

// slope returns the root mean square of the slopes to the neighbours. A central difference would miss a thin wall.
func (v *view) slope(t raw.Term) raw.Term {
	squares := v.overNeighbours(t, func(axis, _ int, rise raw.Term) raw.Term { return rise.Div(v.Steps[axis]).Square() })
	return squares.Div(2 * v.Rank()).Sqrt().Compute()
}

// noiseOf returns the slope that is usual within a tissue. Ground that is exactly level, as round a masked brain, says
// nothing of it, and nor do the edges beside such ground. Where there is no noise, the contrast sets the scale.
func (v *view) noiseOf(image raw.Term) float64 {
	const usual, gentlest, ofRamp, ofSpread, ofSteepest = 0.4, 0.05, 5, 0.02, 0.005
	slope := v.slope(image)
	noise, noisy := max(ofSpread*raw.Item(image.A.Std()), ofSteepest*raw.Item(slope.A.Max())), slope.Greater(0).Compute()
	for range 2 {
		for _, axis := range v.Axes {
			noisy = noisy.And(noisy.Neighbour(axis, -1)).And(noisy.Neighbour(axis, 1)).Compute()
		}
	}
	if noisy.A.Any() {
		noise = max(noise, raw.Item(slope.A.Among(noisy.A).Quantile(usual)))
		// Where there is little noise, a ramp of brightness must not pass for an edge.
		noise = max(noise, ofRamp*raw.Item(v.slope(v.Blur(image, 2)).A.Among(noisy.A).Quantile(gentlest)))
	}
	return max(noise, 1e-9)
}
