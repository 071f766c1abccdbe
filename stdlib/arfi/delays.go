package arfi

import (
	"github.com/gopherscope/gopherscope/gpu"
	"github.com/gopherscope/gopherscope/stdlib/fft"
	"github.com/gopherscope/gopherscope/stdlib/internal/raw"
	"github.com/gopherscope/gopherscope/stdlib/ndimage"
)

// A correlator finds the delays between the traces of a field.
//
// The plain correlation loses terms as the delay grows, so where an end of the record cuts the pulse, it peaks at too short
// a delay. It only says where to look. The delay is the peak of Pearson's coefficient over the times that both traces have.
type correlator struct {
	s             *raw.Scope
	down, across  int        // the places whose correlations are averaged
	points        int        // of a trace
	spectra       *gpu.Array // of the traces, scaled to a norm of 1
	sums, spreads *gpu.Array // for each delay, over the overlap of the earlier trace: Σx/√n, and the norm about the mean
}

// correlate takes traces with the axes (depth, lateral, time), and a mean of about 0.
func correlate(s *raw.Scope, traces *gpu.Array, down, across int) *correlator {
	const least = 0.01 // of a trace's energy: an overlap with less is not magnified further
	k, n := s.Keep, length(traces, -1)
	norms := k(k(traces.Norm(-1)).Reshape(ending(traces, 1, 1)...))
	traces = k(traces.Div(k(gpu.Where(k(norms.Equal(0)), 1, norms))))
	// overlaps returns the sum at each delay from 1-n to n-1.
	overlaps := func(a *gpu.Array) *gpu.Array {
		return k(gpu.Concat(-1, k(k(k(a.Flip(-1)).CumSum(-1)).Slice(-1, 0, n-1)), k(k(a.CumSum(-1)).Flip(-1))))
	}
	c := &correlator{s: s, down: down, across: across, points: n}
	c.spectra = k(fft.ForwardReal(k(traces.PadWith(0, 0, 0, 0, 0, 0, 2*fft.FastLength(n)-n)), -1))
	c.sums = k(overlaps(traces).Div(k(overlaps(k(traces.Device().Full(traces.DType(), 1, n))).Sqrt())))
	c.spreads = k(k(k(overlaps(k(traces.Mul(traces))).Sub(k(c.sums.Mul(c.sums)))).Maximum(least)).Sqrt()).Compute()
	return c
}

// delays returns at each place the delay in points, from the place so many steps before it along an axis to that as far
// beyond, and how alike the two are.
func (c *correlator) delays(axis, half int) (delays, likeness *gpu.Array) {
	k, places, n := c.s.Keep, c.spectra.Shape()[axis], c.points
	before := func(a *gpu.Array) *gpu.Array { return k(a.Slice(axis, 0, places-2*half)) }
	beyond := func(a *gpu.Array) *gpu.Array { return k(a.Slice(axis, 2*half, places)) }
	mean := func(a *gpu.Array) *gpu.Array {
		return k(ndimage.Uniform(k(a.Pad(gpu.Replicate, (1-axis)*half, axis*half, 0)), c.down, c.across, 1))
	}
	cross := k(k(before(c.spectra).Conj()).Mul(beyond(c.spectra)))
	plain := k(k(k(fft.InverseReal(cross, 2*(length(cross, -1)-1), -1)).Roll(-1, n-1)).Slice(-1, 0, 2*n-1))
	// The later trace's overlap is what the earlier one's would be at the opposite delay.
	pair := func(a *gpu.Array) *gpu.Array { return k(before(a).Mul(k(beyond(a).Flip(-1)))) }
	coefficients := mean(k(k(plain.Sub(pair(c.sums))).Div(pair(c.spreads))))
	plain = mean(plain)

	each := func(a *gpu.Array) *gpu.Array { return k(k(a).Reshape(ending(plain, 1, 1)...)) }
	near := k(plain.Greater(k(each(plain.Max(-1)).Div(2))))
	best := k(each(k(gpu.Where(near, coefficients, -1)).ArgMax(-1)).Clamp(1, 2*n-3))
	at := func(offset int) *gpu.Array { return k(coefficients.TakeAlong(-1, k(best.Add(offset)))) }
	early, peak, late := at(-1), at(0), at(1)
	between := k(k(early.Sub(late)).Div(k(k(k(early.Add(late)).Sub(k(peak.Mul(2)))).Mul(2))))
	// A best delay at the edge of those that were searched is no peak. Over a short overlap noise can look alike, so the
	// plain correlation bounds the likeness.
	likeness = k(gpu.Where(k(peak.GreaterEqual(k(early.Maximum(late)))), k(k(peak.Minimum(k(plain.TakeAlong(-1, best)))).Minimum(1)), 0))
	shape := ending(plain, 1)
	return k(k(between.Add(k(k(best.As(peak.DType())).Sub(n - 1)))).Reshape(shape...)), k(likeness.Reshape(shape...))
}
