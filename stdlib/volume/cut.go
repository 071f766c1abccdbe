package volume

import (
	"slices"

	"github.com/gopherscope/gopherscope/internal/numeric"
	"github.com/gopherscope/gopherscope/stdlib/internal/raw"
)

// Crop returns the box of voxels from low up to but not including high, in its place in the world. Both have an index for
// each axis in space, slowest first, which may count from the end as in [Volume.Slice].
func (v *Volume) Crop(low, high []int) *Volume {
	g := gridOf(v)
	space := g.space()
	if len(low) != len(space) || len(high) != len(space) {
		raw.Failf("volume: Crop wants %d indices at each end, one for each axis in space, have %v and %v", len(space), low, high)
	}
	part := v.WithData(v.Data.As(v.Data.DType()))
	for k, axis := range space {
		defer part.Data.Free()
		part = part.Slice(axis, low[k], high[k])
	}
	return part
}

// fromEnd returns an axis or an index that may count back from n as one that counts from 0.
func fromEnd(i, n int) int {
	if i < 0 {
		return i + n
	}
	return i
}

// Slice is gpu.Array's Slice, and keeps each voxel in its place in the world.
func (v *Volume) Slice(axis, start, end int) *Volume { return v.SliceStep(axis, start, end, 1) }

// SliceStep is gpu.Array's SliceStep, and keeps each voxel in its place in the world.
func (v *Volume) SliceStep(axis, start, end, step int) *Volume {
	g := gridOf(v)
	data := v.Data.SliceStep(axis, start, end, step)
	axis = fromEnd(axis, len(g.shape))
	g.move(axis, float64(fromEnd(start, g.shape[axis])))
	g.Spacing[axis] *= float64(step)
	return &Volume{data, Geometry(g.Geometry)}
}

// Index is gpu.Array's Index: one time, one channel, or one slice, which keeps its place and its thickness.
func (v *Volume) Index(axis, i int) *Volume {
	g := gridOf(v)
	data := v.Data.Index(axis, i)
	axis = fromEnd(axis, len(g.shape))
	g.drop(axis, fromEnd(i, g.shape[axis]))
	return &Volume{data, Geometry(g.Geometry)}
}

// drop leaves of a grid what lies at an index along an axis.
func (g *grid) drop(axis, i int) {
	if g.move(axis, float64(i)); g.InSpace(axis) && len(g.space()) == 3 {
		g.Normal = g.Step(axis)
	}
	g.Spacing, g.Direction = slices.Delete(g.Spacing, axis, axis+1), slices.Delete(g.Direction, axis, axis+1)
	if g.shape = slices.Delete(g.shape, axis, axis+1); len(g.SpaceAxes()) == len(g.Direction) {
		g.TimeUnit = ""
	}
}

// Flip reverses the order in which an axis is stored. Each voxel keeps its place in the world, so nothing is mirrored.
func (v *Volume) Flip(axis int) *Volume {
	g := gridOf(v)
	data := v.Data.Flip(axis)
	g.flip(fromEnd(axis, len(g.shape)))
	return &Volume{data, Geometry(g.Geometry)}
}

// Transpose is gpu.Array's Transpose, and keeps each voxel in its place in the world.
func (v *Volume) Transpose(axes ...int) *Volume {
	g := gridOf(v)
	data := v.Data.Transpose(axes...)
	order := make([]int, len(g.shape))
	for k := range order {
		if order[k] = len(order) - 1 - k; len(axes) > 0 {
			order[k] = fromEnd(axes[k], len(order))
		}
	}
	g.Spacing, g.Direction = numeric.Pick(g.Spacing, order), numeric.Pick(g.Direction, order)
	return &Volume{data, Geometry(g.Geometry)}
}
