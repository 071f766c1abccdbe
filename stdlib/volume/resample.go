package volume

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/stat"

	"github.com/gopherscope/gopherscope/gpu"
	"github.com/gopherscope/gopherscope/internal/numeric"
	"github.com/gopherscope/gopherscope/stdlib/internal/format/dense"
	"github.com/gopherscope/gopherscope/stdlib/internal/raw"
	"github.com/gopherscope/gopherscope/stdlib/ndimage"
)

// Resize returns v with another number of voxels along each axis in space, slowest first, as ndimage.Resize gives them.
// They fill the same box in the world, so the spacing and the origin change. Each time and channel is resized alone.
func (v *Volume) Resize(how ndimage.Interpolation, shape ...int) *Volume {
	g := gridOf(v)
	space := g.space()
	if len(shape) != len(space) || len(shape) == 0 || slices.Min(shape) < 1 {
		raw.Failf("volume: Resize wants a positive length for each axis in space of the shape %v, have %v", numeric.Pick(g.shape, space), shape)
	}
	for k, axis := range space {
		ratio := float64(g.shape[axis]) / float64(shape[k])
		g.move(axis, (ratio-1)/2)
		g.shape[axis], g.Spacing[axis] = shape[k], g.Spacing[axis]*ratio
	}
	return v.eachFrame(g, func(frame *gpu.Array) *gpu.Array { return ndimage.Resize(frame, how, shape...) })
}

// Respace is [Volume.Resize] to voxels of about a size in mm: one for all axes in space, or one for each. With none they
// become cubes of the volume that they had, as filters and rotations that go by voxels want them. A whole number of voxels
// fills the same box, so the spacing may differ a little from what was asked.
func (v *Volume) Respace(how ndimage.Interpolation, spacing ...float64) *Volume {
	g := gridOf(v)
	shape, before := numeric.Pick(g.shape, g.space()), numeric.Pick(g.Spacing, g.space())
	if len(spacing) == 0 {
		spacing = []float64{stat.GeometricMean(before, nil)}
	}
	if len(spacing) != 1 && len(spacing) != len(shape) || !(slices.Min(spacing) > 0) || math.IsInf(slices.Max(spacing), 0) {
		raw.Failf("volume: Respace wants one positive spacing, or one for each of %d axes in space; have %v", len(shape), spacing)
	}
	for k, n := range shape {
		shape[k] = int(min(max(math.Round(float64(n)*before[k]/spacing[k%len(spacing)]), 1), math.MaxInt32))
	}
	return v.Resize(how, shape...)
}

// ResampleOptions are the settings of [Volume.ResampleOnto].
type ResampleOptions struct {
	Outside float64 // the value where the volume does not reach, such as -1000 for air in a CT
}

// ResampleOnto returns the values of v at the voxels of another volume or stream, on that grid, as SimpleITK's Resample does.
//
// Use ndimage.Nearest for labels, which keeps their type; the others give floats. The volume reaches half a voxel beyond its
// outer centres. Each time and channel is resampled alone, and nothing is smoothed. It panics if the two do not overlap.
// It goes by the geometry alone: a volume that says nothing of its place lies as [New] puts it.
func (v *Volume) ResampleOnto(other Source, how ndimage.Interpolation, options ...ResampleOptions) *Volume {
	o := raw.Options(options)
	from, to := gridOf(v), gridOf(other)
	if len(from.space()) == 0 || len(to.space()) == 0 || v.Data.Len() == 0 || slices.Contains(to.shape, 0) {
		raw.Failf("volume: ResampleOnto wants voxels in space, have the shapes %v and %v", from.shape, to.shape)
	}
	onto, _ := from.withSpaceOf(to)
	if from.FileDetails != nil && to.FileDetails != nil && from.Details().NIfTI != to.Details().NIfTI {
		from.Geometry, to.Geometry = from.AsITK(), to.AsITK() // files of other formats meet NIfTI only in ITK's world
	}
	return v.eachFrame(onto, func(frame *gpu.Array) *gpu.Array {
		const slabVoxels = 1 << 23 // their positions take 200 MB
		shape := numeric.Pick(to.shape, to.space())
		planes := max(1, slabVoxels/numeric.Product(shape[1:]))
		var slabs []*gpu.Array
		defer func() { raw.Free(slabs...) }()
		overlap := 0.0
		for first := 0; first < shape[0]; first += planes {
			positions, inside := from.positionsOf(to, first, min(planes, shape[0]-first), frame.Device())
			values := raw.Then(positions, ndimage.Resample(frame, how, positions))
			outside, count := frame.Device().Full(values.DType(), o.Outside), inside.Sum()
			slabs, overlap = append(slabs, gpu.Where(inside, values, outside)), overlap+count.Item()
			raw.Free(inside, values, outside, count)
		}
		if overlap == 0 {
			raw.Failf("volume: the grids do not overlap: one has %v, and the other %v", from, to)
		}
		return gpu.Concat(0, slabs...).Compute()
	})
}

// positionsOf returns the indices in g, held within its centres, of so many planes of another grid, and the mask of those
// that lie in g.
func (g grid) positionsOf(to grid, first, planes int, d *gpu.Device) (positions, inside *gpu.Array) {
	// A place half way between two voxels goes to the later, whichever way rounding has moved it.
	const nudge = 1e-9
	space, toSpace := g.SpaceAxes(), to.space()
	shape := append([]int{planes}, numeric.Pick(to.shape, toSpace[1:])...)
	start := dense.Add(dense.Add(to.Origin, float64(first), to.Step(toSpace[0])), -1, g.Origin)
	var indices []*gpu.Array
	defer func() { raw.Free(indices...) }()
	inside = d.Full(gpu.Uint8, 1)
	for k, dual := range g.duals() {
		index := d.Full(gpu.Float64, dense.Dot(dual, start)+nudge)
		for j, axis := range toSpace {
			along := d.Arange(gpu.Float64, shape[j])
			along = raw.Then(along, along.Mul(dense.Dot(dual, to.Step(axis))))
			along = raw.Then(along, along.Reshape(append([]int{-1}, slices.Repeat([]int{1}, len(shape)-1-j)...)...))
			index = raw.Then(index, raw.Then(along, index.Add(along)))
		}
		last := 0.0 // a slice is one voxel thick
		if k < len(space) {
			last = float64(g.shape[space[k]] - 1)
			indices = slices.Insert(indices, 0, index.Clamp(0, last))
		}
		for _, within := range []*gpu.Array{index.GreaterEqual(-0.5), index.Less(last + 0.5)} {
			inside = raw.Then(inside, raw.Then(within, inside.And(within)))
		}
		index.Free()
	}
	return gpu.Stack(0, indices...), inside
}

// eachFrame returns the volume on a grid that has what f makes of v's axes in space, at each index of its other axes.
func (v *Volume) eachFrame(onto grid, f func(frame *gpu.Array) *gpu.Array) *Volume {
	spaceLast := func(g grid) []int {
		return append(g.axesWhere(func(axis int) bool { return !g.InSpace(axis) }), g.space()...)
	}
	g := gridOf(v)
	if len(g.space()) == len(g.shape) {
		return &Volume{f(v.Data), Geometry(onto.Geometry)}
	}
	all := v.Data.Transpose(spaceLast(g)...)
	all = raw.Then(all, all.Reshape(append([]int{-1}, numeric.Pick(g.shape, g.space())...)...))
	defer all.Free()
	var frames []*gpu.Array
	defer func() { raw.Free(frames...) }()
	for i := range all.Shape()[0] {
		frame := all.Index(0, i)
		frames = append(frames, raw.Then(frame, f(frame)))
	}
	order := spaceLast(onto)
	back := make([]int, len(order))
	for k, axis := range order {
		back[axis] = k
	}
	out := gpu.Stack(0, frames...)
	out = raw.Then(out, out.Reshape(numeric.Pick(onto.shape, order)...))
	return &Volume{raw.Then(out, out.Transpose(back...)).Compute(), Geometry(onto.Geometry)}
}
