package ndimage

import (
	"math"

	"github.com/gopherscope/gopherscope/gpu"
	"github.com/gopherscope/gopherscope/stdlib/internal/raw"
)

// WatershedOptions are the options of [Watershed].
type WatershedOptions struct {
	Mask     *gpu.Array   // if not nil, only its voxels that are not zero are flooded, and the rest get 0
	Touching Connectivity // Faces by default
}

// Watershed returns the labels of markers, spread as water would that rose from each through a landscape of heights.
//
// Markers are integers, with 0 for none, and the result is int32. A voxel takes the label of the neighbour that is flooded
// first. Level ground floods a voxel at a time, and a tie goes to the lower label, so every device gives the same labels.
// Where no heights are equal, they are those of scikit-image's watershed. NaN within the mask panics.
//
// On a GPU, floods that wind for long are left to the CPU, as in [Geodesic].
func Watershed(heights, markers *gpu.Array, options ...WatershedOptions) *gpu.Array {
	var temp raw.Scope
	defer temp.Free()
	o, keep, t := raw.Options(options), temp.Keep, exactFloat(heights)
	b, highest := basinOf("Watershed", heights, o.Touching, markers), math.MaxFloat64
	checkLabels("Watershed", markers)
	if t == gpu.Float32 {
		highest = math.MaxFloat32
	}
	// Infinity is kept for walls. Adding 0 makes the two zeros one.
	floor, labels := keep(keep(heights.As(t)).Minimum(highest)).Add(0), markers.As(gpu.Int32)
	if o.Mask != nil {
		basinOf("Watershed", heights, o.Touching, o.Mask)
		inside := keep(o.Mask.NotEqual(0))
		floor, labels = gpu.Where(inside, keep(floor), math.Inf(1)), gpu.Where(inside, keep(labels), 0)
	}
	floor, labels = keep(b.enclose(floor, math.Inf(1))), keep(b.enclose(labels, 0))
	checkNoNaN("Watershed", floor)
	out := b.floodAtOnce(labels, floor)
	if out == nil {
		out = b.floodInOrder(labels, floor)
	}
	return b.release(out).Compute()
}

// floodInOrder is the watershed on the CPU.
func (b *basin) floodInOrder(labels, floor *gpu.Array) *gpu.Array {
	var temp raw.Scope
	defer temp.Free()
	host := temp.Term(floor.To(gpu.CPU()))
	open := temp.Term(host.A.Less(math.Inf(1))).Compute()
	places := open.Do((*gpu.Array).FlatNonzero)
	places = places.Pick(temp.Term(host.Pick(places).A.ArgSort(0)))
	state := temp.Term(raw.Copy(open.Choose(temp.Term(labels.To(gpu.CPU())), -1).A))
	if order, heights := raw.Slice[int64](places.Compute().A), host.Pick(places).A; heights.DType() == gpu.Float32 {
		flood(raw.Slice[int32](state.A), order, raw.Slice[float32](heights), b.offsets)
	} else {
		flood(raw.Slice[int32](state.A), order, raw.Slice[float64](heights), b.offsets)
	}
	return state.Maximum(0).A.To(labels.Device())
}

// floodAtOnce is the watershed for a GPU. It finds the level at which each voxel floods, and then passes down from the
// lowest neighbours a key: the steps taken at that level, and under them the label.
func (b *basin) floodAtOnce(labels, floor *gpu.Array) *gpu.Array {
	const step, dry = 1 << 32, 1 << 62
	var temp raw.Scope
	defer temp.Free()
	keep := temp.Keep
	marked := keep(labels.NotEqual(0))
	level := b.sink(keep(gpu.Where(marked, floor, math.Inf(1))), floor)
	if level == nil {
		return nil
	}
	lowest := b.lowest(&temp, keep(level)).Compute()
	fixed, rises := keep(marked.Or(keep(level.IsInf(1)))), keep(lowest.Less(level))
	gpu.Compute(fixed, rises)
	keys := b.settle(keep(gpu.Where(marked, keep(labels.As(gpu.Int64)), dry)), func(temp *raw.Scope, keys *gpu.Array) *gpu.Array {
		keep := temp.Keep
		first := b.least(temp, func(_ int, from func(*gpu.Array) *gpu.Array) *gpu.Array {
			return gpu.Where(keep(from(level).Equal(lowest)), from(keys), dry)
		})
		next := keep(gpu.Where(rises, keep(first.BitwiseAnd(step-1)), keep(first.Add(step))))
		return gpu.Where(keep(fixed.Or(keep(first.Equal(dry)))), keys, next)
	})
	if keys == nil {
		return nil
	}
	return keep(keep(keys).BitwiseAnd(step - 1)).As(gpu.Int32)
}
