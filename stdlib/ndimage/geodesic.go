package ndimage

import (
	"cmp"
	"math"
	"slices"

	"github.com/gopherscope/gopherscope/gpu"
	"github.com/gopherscope/gopherscope/stdlib/internal/raw"
)

// GeodesicOptions are the options of [Geodesic].
type GeodesicOptions struct {
	Spacing []float64 // between voxels: one value, or one for each axis in the array's order; 1 by default
	Limit   float64   // distances above it become infinity, and take no time; none by default
}

// Geodesic returns the cost of the cheapest path to each voxel from any where sources is not zero.
//
// A path steps to any of 8 or 26 neighbours, and a step costs its length times the mean of the costs at its ends. Costs are
// not negative, and infinity is a wall; where no path leads, the result is infinity. It is float32, or float64 for float64
// costs, and the same on every device. It matches scikit-image's MCP_Geometric.
//
// On a GPU, paths that wind for over 16 times the array's length along all its axes are left to the CPU.
func Geodesic(cost, sources *gpu.Array, options ...GeodesicOptions) *gpu.Array {
	var temp raw.Scope
	defer temp.Free()
	o, b, inf := raw.Options(options), basinOf("Geodesic", cost, Corners, sources), math.Inf(1)
	if o.Spacing == nil {
		o.Spacing = []float64{1}
	}
	spacing := perAxis("Geodesic", cost, o.Spacing)
	if !(slices.Min(spacing) >= 1e-18 && slices.Max(spacing) <= 1e18 && o.Limit >= 0) {
		raw.Failf("ndimage: Geodesic wants a spacing from 1e-18 to 1e18 and a positive limit, have %v and %g", o.Spacing, o.Limit)
	}
	costs := temp.Keep(b.enclose(asFloat("Geodesic", cost), inf))
	if low := raw.Item(costs.Min()); !(low >= 0) {
		raw.Failf("ndimage: Geodesic wants costs of 0 or more, have %g", low)
	}
	halves := make([]float64, len(b.moves))
	for k, move := range b.moves {
		for axis, m := range move {
			halves[k] = math.Hypot(halves[k], float64(m)*spacing[axis]/2)
		}
	}
	limit, far := cmp.Or(o.Limit, inf), temp.Keep(cost.Device().Full(costs.DType(), inf))
	start := temp.Keep(b.enclose(gpu.Where(temp.Keep(sources.NotEqual(0)), 0, far), inf))
	out := b.settle(start, func(temp *raw.Scope, d *gpu.Array) *gpu.Array {
		best := b.least(temp, func(k int, from func(*gpu.Array) *gpu.Array) *gpu.Array {
			return from(d).Add(temp.Keep(temp.Keep(from(costs).Add(costs)).Mul(halves[k])))
		})
		return gpu.Where(temp.Keep(temp.Keep(best.Less(d)).And(temp.Keep(best.LessEqual(limit)))), best, d)
	})
	if out == nil {
		out = onHost(start, costs, func(d, costs *gpu.Array) {
			if d.DType() == gpu.Float32 {
				cheapestPaths(raw.Slice[float32](d), raw.Slice[float32](costs), b.offsets, halves, float32(limit))
			} else {
				cheapestPaths(raw.Slice[float64](d), raw.Slice[float64](costs), b.offsets, halves, limit)
			}
		})
	}
	return b.release(out).Compute()
}
