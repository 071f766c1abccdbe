package measure

import (
	"maps"
	"math"
	"slices"

	"github.com/gopherscope/gopherscope/gpu"
	"github.com/gopherscope/gopherscope/stdlib/internal/raw"
	"github.com/gopherscope/gopherscope/stdlib/internal/space"
	"github.com/gopherscope/gopherscope/stdlib/ndimage"
	"github.com/gopherscope/gopherscope/stdlib/volume"
)

var comparisonColumns = []string{"dice", "hausdorff", "hausdorff95", "mean_distance", "hausdorff_solid", "reference_volume"}

// A reference is other labels on the grid of those that are measured.
type reference struct {
	labels  *gpu.Array
	shapes  map[int]*shape
	volumes map[int]float64 // on its own grid
}

func referenceOf(temp *raw.Scope, labels any, onto *volume.Volume, measured map[int]*shape) *reference {
	const what = "measure: the reference"
	v := labelsOf(temp, what, labels)
	moved, own := temp.Term(space.Onto(what, v, onto, ndimage.Nearest, 0).Data), shapesOf(v.Data)
	// Labels that went by index have taken the other's spacing.
	voxel := v.VoxelVolume()
	if !space.Sized(v) {
		voxel = onto.VoxelVolume()
	}
	if len(measured) == 1 && len(own) == 1 {
		label := slices.Collect(maps.Keys(measured))[0]
		moved, own = moved.Greater(0).As(gpu.Int32).Mul(label), map[int]*shape{label: slices.Collect(maps.Values(own))[0]}
	}
	r := &reference{moved.Compute().A, shapesOf(moved.A), map[int]float64{}}
	for label, s := range own {
		r.volumes[label] = float64(s.voxels) * voxel
	}
	return r
}

// compare returns the comparisonColumns for a label, working within the box that holds it in both.
func (r *reference) compare(v *volume.Volume, label int, s *shape) []any {
	other, inf := r.shapes[label], math.Inf(1)
	if other == nil || s.voxels == 0 {
		return []any{0, inf, inf, inf, inf, r.volumes[label]}
	}
	var temp raw.Scope
	defer temp.Free()
	var low, high []int
	for k := 3 - len(v.Spacing); k < 3; k++ {
		low, high = append(low, min(s.low[k], other.low[k])), append(high, max(s.high[k], other.high[k]))
	}
	var masks, surfaces [2]raw.Term
	for i, labels := range []*gpu.Array{v.Data, r.labels} {
		masks[i] = temp.Term(temp.Borrow(labels).Crop(low, high).Equal(label).A.PadWith(0, slices.Repeat([]int{1}, 2*len(low))...)).Compute()
		core := masks[i]
		for axis := range low {
			core = core.And(masks[i].Neighbour(axis, -1)).And(masks[i].Neighbour(axis, 1))
		}
		surfaces[i] = masks[i].Greater(core).Compute()
	}
	var distances []*gpu.Array
	solid := 0.0
	for i, surface := range surfaces {
		away := temp.Term(ndimage.Distance(surface.Not().A, ndimage.DistanceOptions{Spacing: v.Spacing}))
		distances = append(distances, away.Pick(surfaces[1-i].Do((*gpu.Array).FlatNonzero)).A)
		solid = max(solid, raw.Item(masks[1-i].Greater(masks[i]).Choose(away, 0).A.Max()))
	}
	all := temp.Keep(gpu.Concat(0, distances...)).Compute()
	dice, ranks := 2*float64(masks[0].And(masks[1]).A.CountNonzero())/float64(s.voxels+other.voxels), all.Percentiles(100, 95)
	return []any{dice, ranks[0], ranks[1], raw.Item(all.Mean()), solid, r.volumes[label]}
}
