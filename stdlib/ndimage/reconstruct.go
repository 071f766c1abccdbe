package ndimage

import (
	"math"

	"github.com/gopherscope/gopherscope/gpu"
	"github.com/gopherscope/gopherscope/stdlib/internal/raw"
)

// ReconstructOptions are the options of [Reconstruct].
type ReconstructOptions struct {
	Touching Connectivity // Faces by default; scikit-image's default is Corners
	Erode    bool         // reconstructs by erosion: the marker sinks, and the bound is its floor
}

// Reconstruct returns a marker dilated again and again under a bound, until nothing changes. Of two masks, that is the parts
// of the bound that the marker touches. Of a - h under a, it is a with h taken off its peaks.
//
// The result has the type of the bound, which the marker is first limited to. NaN panics. It matches scikit-image's
// reconstruction. On a GPU, paths that wind for long are left to the CPU, as in [Geodesic].
func Reconstruct(marker, bound *gpu.Array, options ...ReconstructOptions) *gpu.Array {
	var temp raw.Scope
	defer temp.Free()
	o := raw.Options(options)
	b, sign := basinOf("Reconstruct", bound, o.Touching, marker), -1
	checkNoNaN("Reconstruct", marker, bound)
	if o.Erode {
		sign = 1
	}
	floor := temp.Keep(b.enclose(temp.Keep(bound.As(exactFloat(bound))).Mul(sign), math.Inf(1)))
	start := temp.Keep(b.enclose(temp.Keep(marker.As(exactFloat(bound))).Mul(sign), math.Inf(1)))
	start = temp.Keep(start.Maximum(floor))
	out := b.sink(start, floor)
	if out == nil {
		out = onHost(start, floor, func(level, floor *gpu.Array) {
			if level.DType() == gpu.Float32 {
				drain(raw.Slice[float32](level), raw.Slice[float32](floor), b.offsets)
			} else {
				drain(raw.Slice[float64](level), raw.Slice[float64](floor), b.offsets)
			}
		})
	}
	return temp.Keep(temp.Keep(b.release(out)).Mul(sign)).As(bound.DType()).Compute()
}

// sink lowers each level to that of its lowest neighbour, as far as the floor allows, as [basin.settle] does.
func (b *basin) sink(level, floor *gpu.Array) *gpu.Array {
	return b.settle(level, func(temp *raw.Scope, level *gpu.Array) *gpu.Array {
		return temp.Keep(b.lowest(temp, level).Maximum(floor)).Minimum(level)
	})
}

func (b *basin) lowest(temp *raw.Scope, a *gpu.Array) *gpu.Array {
	return b.least(temp, func(_ int, from func(*gpu.Array) *gpu.Array) *gpu.Array { return from(a) })
}

// RemoveSmall returns a mask without its connected parts of fewer than so many voxels. The others keep their values.
// It matches scikit-image's remove_small_objects of a mask.
func RemoveSmall(mask *gpu.Array, least int, touching Connectivity) *gpu.Array {
	parts := Label(mask, touching).Labels
	defer parts.Free()
	return withoutSmall(mask, parts, least)
}

// RemoveSmallLabels returns integer labels with 0 for those that have fewer than so many voxels in all, whether or not they touch.
func RemoveSmallLabels(labels *gpu.Array, least int) *gpu.Array {
	checkLabels("RemoveSmallLabels", labels)
	return withoutSmall(labels, labels, least)
}

func withoutSmall(a, parts *gpu.Array, least int) *gpu.Array {
	var temp raw.Scope
	defer temp.Free()
	large := temp.Keep(temp.Keep(temp.Keep(parts.Reshape(-1)).BinCount(1)).GreaterEqual(least))
	return gpu.Where(temp.Keep(large.Take(0, parts)), a, 0).Compute()
}

func checkLabels(name string, labels *gpu.Array) {
	if labels.DType() >= gpu.Float32 {
		raw.Failf("ndimage: %s wants labels of an integer type, have %v; use As(gpu.Int32)", name, labels.DType())
	} else if labels.Len() == 0 {
		return
	}
	if low, high := raw.Item(labels.Min()), raw.Item(labels.Max()); low < 0 || high > math.MaxInt32 {
		raw.Failf("ndimage: %s wants labels from 0 to 2^31 - 1, have %g to %g", name, low, high)
	}
}
