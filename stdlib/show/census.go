package show

import (
	"maps"
	"math"
	"slices"

	"github.com/gopherscope/gopherscope/gpu"
	"github.com/gopherscope/gopherscope/stdlib/internal/raw"
	"github.com/gopherscope/gopherscope/stdlib/ndimage"
)

// This file looks at every voxel of a block, for what a sample of them would miss.

// eachSlab calls visit with the block's planes, a few million values at a time.
func (b *block) eachSlab(visit func(slab *scratch, first int)) {
	const slabValues = 1 << 22
	shape := b.data.Shape()
	planes := max(1, slabValues/(b.data.Len()/shape[0]))
	for first := 0; first < shape[0]; first += planes {
		slab := &scratch{b.data.Slice(0, first, min(first+planes, shape[0]))}
		visit(slab, first)
		slab.Free()
	}
}

// extremes returns the least and the greatest of the finite values, or with log of the positive ones.
func (b *block) extremes(log bool) []float64 {
	low, high := math.Inf(1), math.Inf(-1)
	b.eachSlab(func(slab *scratch, _ int) {
		least, most := raw.Item(slab.Min()), raw.Item(slab.Max())
		if !fits(least, log) || !fits(most, log) {
			slab.set(slab.As(max(slab.DType(), gpu.Float32)))
			counted := &scratch{slab.IsFinite()}
			if log {
				positive := slab.Greater(0)
				counted.set(counted.And(positive))
				positive.Free()
			}
			above, below := gpu.Where(counted.Array, slab.Array, math.Inf(1)), gpu.Where(counted.Array, slab.Array, math.Inf(-1))
			least, most = raw.Item(above.Min()), raw.Item(below.Max())
			counted.Free()
			above.Free()
			below.Free()
		}
		low, high = min(low, least), max(high, most)
	})
	return []float64{low, high}
}

// A census has a voxel of each label in a block but 0, as indices of its data.
type census struct {
	*block
	voxels map[int32][3]int
	what   string // the labels stand for
}

func (b *block) census(what string) census {
	c := census{b, map[int32][3]int{}, what}
	b.eachSlab(func(slab *scratch, first int) {
		switch t := slab.DType(); {
		case t == gpu.Uint8:
			slab.set(slab.To(gpu.CPU()))
			enrol(c, raw.Slice[uint8](slab.Array), first)
		case t <= gpu.Int32:
			slab.set(slab.As(gpu.Int32))
			slab.set(slab.To(gpu.CPU()))
			enrol(c, raw.Slice[int32](slab.Array), first)
		default:
			enrol(c, asLabels(slab.Float64s()), first)
		}
	})
	return c
}

// enrol adds the labels of some planes, from the first of them, to a census.
func enrol[T uint8 | int32](c census, labels []T, first int) {
	shape, last := c.data.Shape(), T(0)
	for i, label := range labels {
		if label == 0 || label == last {
			continue
		}
		last = label
		if _, known := c.voxels[int32(label)]; !known {
			c.voxels[int32(label)] = [3]int{first + i/shape[2]/shape[1], i / shape[2] % shape[1], i % shape[2]}
		}
	}
}

// pieces returns the census of the connected parts of labels that are sparse, such as the nodules of one mask, or false.
// The caller frees it.
func (b *block) pieces() (census, bool) {
	const sparse, most = 20, 1 << 28
	mask := &scratch{b.data.NotEqual(0)}
	defer func() { mask.Free() }()
	if mask.Len() > most || raw.Item(mask.Sum()) > float64(mask.Len()/sparse) {
		return census{}, false
	}
	mask.set(mask.Reshape(b.data.Shape()[:3]...))
	parts := ndimage.Label(mask.Array, ndimage.Corners).Labels
	defer parts.Free()
	return (&block{data: parts.Reshape(b.data.Shape()...), axes: b.axes}).census("separate pieces"), true
}

// missing returns the labels that a lattice does not pass through.
func (c census) missing(l lattice) []int32 {
	absent := maps.Clone(c.voxels)
	labels := c.sampleLabels(l)
	for i, label := range labels {
		if i == 0 || label != labels[i-1] {
			delete(absent, label)
		}
	}
	return slices.Sorted(maps.Keys(absent))
}
