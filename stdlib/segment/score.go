package segment

import (
	"math"
	"slices"

	"github.com/gopherscope/gopherscope/gpu"
	"github.com/gopherscope/gopherscope/internal/numeric"
	"github.com/gopherscope/gopherscope/stdlib/internal/raw"
)

// bestRing scores the region within each ring, all at once, and returns the best that has fewer than so many cells.
func (s *Segmenter) bestRing(temp *raw.Scope, v *view, ring raw.Term, tissues []float32, most float64) growth {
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
	contents := v.contents(temp, within, counts)
	all := max(float64(product(s.shape))/float64(product(v.cell)), counts[rings-1])
	best, last, least := growth{voxels: counts[0], openness: 1}, 0, math.Inf(1)
	for r, n := range counts[:rings-1] {
		if border[r] < 0.5/slices.Max(v.Steps) || n >= min(counts[rings-1], most) {
			continue
		}
		openness := max(open[r]/border[r], 0)
		score := math.Log(openness+floor) + unevenness*(math.Log1p(contents[r].spread)+contents[r].strangeness(tissues)) +
			smallness*math.Pow(min(n, all-n), -1/v.Rank()) + largeness*math.Sqrt(n/all)
		if score < least {
			least, last, best.voxels, best.openness = score, r, n, openness
		}
	}
	best.inside = ring.Greater(last).Not().A
	return best
}

// A content is the intensities within a ring. Its spread is their deviation, less most of what a ramp of brightness explains.
type content struct{ mean, deviation, spread float64 }

// strangeness returns by how many deviations the nearest of some tissues is an outlier, as a cyst is in its organ.
func (c content) strangeness(tissues []float32) float64 {
	const usual, least = 2, 0.3
	gap := math.Inf(1)
	for _, tissue := range tissues {
		gap = min(gap, math.Abs(float64(tissue)-c.mean))
	}
	return max(gap/(c.deviation+least)-usual, 0)
}

func (v *view) contents(temp *raw.Scope, within func(raw.Term) []float64, counts []float64) []content {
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
	return numeric.Tabulate(rings, func(r int) content {
		return content{sums[r] / counts[r], math.Sqrt(max(variances[r], 0)), math.Sqrt(max(left[r], leastShare*variances[r], 0))}
	})
}
