package ndimage

import (
	"cmp"
	"math"
	"slices"

	"github.com/gopherscope/gopherscope/cuda"
	"github.com/gopherscope/gopherscope/cuda/launch"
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
	out := b.relax(start, costs, halves, limit)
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

// relax lowers the distances on a GPU until that changes nothing. It returns nil if the CPU should do the work.
func (b *basin) relax(start, costs *gpu.Array, halves []float64, limit float64) *gpu.Array {
	s := raw.Stream(start.Device())
	if s == nil {
		return nil
	}
	steps := launch.GeodesicSteps{Count: int32(len(halves))}
	for k, offset := range b.offsets {
		steps.Halves[k], steps.Offsets[k], steps.Reach = halves[k], int32(offset), max(steps.Reach, int32(offset))
	}
	d := raw.Copy(start)
	for range b.mostSteps() / stepsPerCheck {
		changed := raw.Zeros(d.Device(), gpu.Int32, stepsPerCheck)
		for i := range stepsPerCheck {
			launch.GeodesicStep(s, cuda.Blocks(d.Len(), 256), cuda.Type(d.DType()), raw.Buffer(d), raw.Buffer(changed).At(4*i), raw.Buffer(costs), steps, limit, d.Len())
		}
		last := changed.At(stepsPerCheck - 1)
		if changed.Free(); last == 0 {
			return d
		}
	}
	d.Free()
	return nil
}
