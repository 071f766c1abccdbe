package segment

import (
	"crypto/sha256"
	"maps"
	"math"
	"slices"

	"github.com/gopherscope/gopherscope/gpu"
	"github.com/gopherscope/gopherscope/internal/numeric"
	"github.com/gopherscope/gopherscope/stdlib/internal/raw"
	"github.com/gopherscope/gopherscope/stdlib/ndimage"
)

// marks are the cells of a window that hold seeds: for each label, their flat indices, rising.
type marks map[int][]int

func (w window) marksOf(seeds Seeds) marks {
	m, n := marks{}, w.shape()
	for _, seed := range seeds {
		cell, inside := 0, true
		for k, i := range seed.at() {
			cell, inside = cell*n[k]+(i-w.low[k])/w.cell[k], inside && i >= w.low[k] && i < w.high[k]
		}
		if inside {
			m[seed.Label] = append(m[seed.Label], cell)
		}
	}
	for label, cells := range m {
		slices.Sort(cells)
		m[label] = slices.Compact(cells)
	}
	return m
}

type digest [sha256.Size]byte

func (m marks) digest() digest {
	var all []int
	for _, label := range slices.Sorted(maps.Keys(m)) {
		all = append(append(all, label, len(m[label])), m[label]...)
	}
	return sha256.Sum256(numeric.Cast[byte](all))
}

// mask returns float32 ones at the cells, and zeros elsewhere.
func (v *view) mask(temp *raw.Scope, cells []int) raw.Term {
	ones := make([]uint8, v.image.Len())
	for _, cell := range cells {
		ones[cell] = 1
	}
	return temp.Term(v.image.Device().FromSlice(ones, v.image.Shape()...)).As(gpu.Float32)
}

// A growth is the region that a label grows to in a window.
type growth struct {
	inside   *gpu.Array
	voxels   float64
	openness float64 // the share of its border that is no edge
	cut      bool    // it reaches a face of the window that is not the scan's
}

func (g *growth) Free() { g.inside.Free() }

const (
	mostOpenness = 0.5  // of an object that a wider window need not look at
	noBorder     = 0.75 // the openness of a patch of noise
	rings        = 128  // of distance, of which the last holds what other labels have won
	ringsPerE    = 8    // each is so many times as far as the last: e^(1/8)
)

func (s *Segmenter) grow(v *view, label int, m marks) *growth {
	type key struct {
		window
		label int
		marks digest
	}
	// The distances are wanted even if the growth is known, so that they are kept for the next click.
	var own, rivals []*gpu.Array
	var doubtful source
	for _, other := range slices.Sorted(maps.Keys(m)) {
		sources, rest := v.sources(other, m[other])
		for _, from := range sources {
			if distance := s.distance(v, from); other == label {
				own, doubtful = append(own, distance), rest
			} else {
				rivals = append(rivals, distance)
			}
		}
	}
	return recall(&s.kept, key{v.window, label, m.digest()}, func() *growth {
		var temp raw.Scope
		defer temp.Free()
		g, inside := &growth{}, temp.Term(v.image.Device().Zeros(gpu.Uint8))
		spread := func(distance *gpu.Array) {
			nearest := temp.Borrow(distance)
			ring := nearest.Do((*gpu.Array).Log1p).Mul(ringsPerE).Do((*gpu.Array).Floor).Minimum(rings - 2)
			for _, rival := range rivals {
				nearest = nearest.Minimum(rival)
			}
			ring = temp.Borrow(distance).Greater(nearest).Choose(rings-1, ring).Compute()
			best, last := s.bestRing(&temp, v, ring)
			g.voxels, g.openness, inside = g.voxels+best.voxels, max(g.openness, best.openness), inside.Maximum(ring.Greater(last).Not())
		}
		for _, distance := range own {
			spread(distance)
		}
		if far := v.beyond(&temp, doubtful, inside); len(far.cells) > 0 {
			spread(s.distance(v, far))
		}
		g.inside = inside.Out()
		low, high := ndimage.Bounds(g.inside)
		for k, n := range v.shape() {
			g.cut = g.cut || low[k] == 0 && v.low[k] > 0 || high[k] == n && v.high[k] < s.shape[k]
		}
		return g
	})
}

// bestRing scores the region within each ring, all at once, and returns the best.
func (s *Segmenter) bestRing(temp *raw.Scope, v *view, ring raw.Term) (best *growth, last int) {
	const (
		halfOpen   = 0.5 // the step in intensity that is half an edge
		floor      = 0.2 // of the openness, so that the skin does not outshine every organ
		unevenness = 0.5 // the weights of the spread of intensities,
		smallness  = 1.2 // of being few cells across,
		largeness  = 1.0 // and of filling the scan
	)
	image, index := temp.Borrow(v.smoothed), ring.As(gpu.Int32).Reshape(-1).Compute()
	within := func(t raw.Term) []float64 {
		return temp.Keep(temp.Keep(index.A.BinSum(t.As(gpu.Float64).Reshape(-1).A, rings)).CumSum(0)).Float64s()
	}
	// A face joins the border with the inner of its two cells, and leaves it with the outer.
	face := func(axis, step int) raw.Term {
		return ring.Neighbour(axis, step).Sub(ring).Clamp(-1, 1).Div(v.Steps[axis])
	}
	border := within(v.overNeighbours(image, func(axis, step int, _ raw.Term) raw.Term { return face(axis, step) }))
	open := within(v.overNeighbours(image, func(axis, step int, rise raw.Term) raw.Term {
		return face(axis, step).Div(rise.Div(halfOpen).Square().Add(1))
	}))
	counts := within(ring.Greater(-1))
	spreads := v.spreads(temp, within, counts)
	all := max(float64(product(s.shape))/float64(product(v.cell)), counts[rings-1])
	best, least := &growth{voxels: counts[0], openness: 1}, math.Inf(1)
	for r, n := range counts[:rings-1] {
		if border[r] < 0.5/slices.Max(v.Steps) || n >= counts[rings-1] {
			continue
		}
		openness := max(open[r]/border[r], 0)
		score := math.Log(openness+floor) + unevenness*math.Log1p(spreads[r]) +
			smallness*math.Pow(min(n, all-n), -1/v.Rank()) + largeness*math.Sqrt(n/all)
		if score < least {
			least, last, best.voxels, best.openness = score, r, n, openness
		}
	}
	return best, last
}

// spreads returns the standard deviation of the intensities within each ring, less most of what a ramp of brightness explains.
func (v *view) spreads(temp *raw.Scope, within func(raw.Term) []float64, counts []float64) []float64 {
	const leastShare = 0.1 // of the variance, since two tissues side by side also look like a ramp
	image := temp.Borrow(v.smoothed).As(gpu.Float64)
	covariance := func(products, a, b []float64) []float64 {
		return numeric.Tabulate(rings, func(r int) float64 { return (products[r] - a[r]*b[r]/counts[r]) / counts[r] })
	}
	sums := within(image)
	variances := covariance(within(image.Square()), sums, sums)
	left := slices.Clone(variances)
	for _, axis := range v.Axes {
		shape := []int{1, 1, 1}
		shape[axis] = -1
		place := temp.Term(v.image.Device().Arange(gpu.Float64, v.shape()[axis])).Reshape(shape...)
		place = temp.Term(place.A.BroadcastTo(v.image.Shape()...))
		places := within(place)
		together, apart := covariance(within(place.Mul(image)), places, sums), covariance(within(place.Square()), places, places)
		for r := range left {
			left[r] -= together[r] * together[r] / (apart[r] + 1)
		}
	}
	return numeric.Tabulate(rings, func(r int) float64 { return math.Sqrt(max(left[r], leastShare*variances[r], 0)) })
}
