// Package measure gives the size, the shape and the intensities of each label of a segmentation, and compares it with another.
//
// Lengths are in mm, and places are in the volume's world, as x, y and z. The work on voxels is done on their device, which
// hands the CPU only the ends of each label's runs along the rows.
package measure

import (
	"context"
	"maps"
	"math"
	"slices"

	"github.com/gopherscope/gopherscope/gpu"
	"github.com/gopherscope/gopherscope/internal/progress"
	"github.com/gopherscope/gopherscope/stdlib/internal/raw"
	"github.com/gopherscope/gopherscope/stdlib/internal/space"
	"github.com/gopherscope/gopherscope/stdlib/ndimage"
	"github.com/gopherscope/gopherscope/stdlib/table"
	"github.com/gopherscope/gopherscope/stdlib/volume"
)

// Options are the options of [Labels]. Each is nil, a *volume.Volume or a *gpu.Array, on the labels' device.
type Options struct {
	// Image adds the statistics of its values within each label. On another grid it is interpolated linearly.
	// NaN, and places that it does not reach, are left out.
	Image any

	// Reference adds a comparison with the same label in it. On another grid, each voxel of the labels takes the nearest
	// of the reference. If each has just one label, those two are compared, whatever their numbers.
	Reference any
}

// Labels returns a table with a row for each label but 0, rising. The labels are a *volume.Volume or a *gpu.Array of whole
// numbers, with two or three axes in space.
//
//	label, voxels
//	volume                        mm³; a picture is as thick as its geometry says, or 1 mm
//	area                          mm², for a picture only
//	surface                       mm², or a picture's perimeter in mm, by Crofton's formula, as SimpleITK's Perimeter
//	diameter                      the greatest distance between two voxels' centres, as SimpleITK's FeretDiameter
//	major, middle, minor          the axes of the ellipsoid with the same second moments; a picture has no middle
//	major_x, major_y, major_z     the direction of the major axis
//	centre_x, centre_y, centre_z  the centroid
//	first_z, ..., last_x          the indices of the box round it, both ends included
//
// With an image:
//
//	mean, std, min, median, max   std divides by the number of voxels, as in SciPy
//
// With a reference, whose labels get a row even if they were missed:
//
//	dice, reference_volume        the volume is measured on the reference's own grid
//	hausdorff, hausdorff95        the greatest, and the 95th percentile, of the distances from each voxel of either surface
//	mean_distance                 to the other, and their mean. A surface is the voxels that have a face on the outside.
//	hausdorff_solid               the greatest distance from any voxel of either to the other, as in SimpleITK
//
// What does not exist is NaN, and the distance to nothing is infinite. Distances between labels take the axes to be at right angles.
func Labels(ctx context.Context, labels any, options ...Options) (_ *table.Table, err error) {
	defer raw.Catch(&err)
	var temp raw.Scope
	defer temp.Free()
	o, v := raw.Options(options), labelsOf(&temp, "measure: the labels", labels)
	g, shapes := gridOf(v), shapesOf(v.Data)
	var other *reference
	if given(o.Reference) {
		other = referenceOf(&temp, o.Reference, v, shapes)
		for label := range other.volumes {
			if shapes[label] == nil {
				shapes[label] = newShape()
			}
		}
	}
	all, names := slices.Sorted(maps.Keys(shapes)), append([]string{"label"}, g.columns()...)
	var levels [][]any
	if given(o.Image) {
		const what = "measure: the image"
		image := space.Grey(what, o.Image, false)
		temp.Keep(image.Data)
		names, levels = append(names, intensityColumns...), intensities(v.Data, temp.Keep(space.Onto(what, image, v, ndimage.Linear, math.NaN()).Data), all)
	}
	if other != nil {
		names = append(names, comparisonColumns...)
	}
	t, task := table.New(names...), progress.Start(ctx, "measuring", "labels", len(all))
	defer task.Finish()
	for i, label := range all {
		if ctx.Err() != nil {
			return nil, context.Cause(ctx)
		}
		row := append([]any{label}, g.row(shapes[label])...)
		if levels != nil {
			row = append(row, levels[i]...)
		}
		if other != nil {
			row = append(row, other.compare(v, label, shapes[label])...)
		}
		t.Add(row...)
		task.Set(i + 1)
	}
	return t, nil
}

func given(a any) bool { return a != nil && a != (*volume.Volume)(nil) && a != (*gpu.Array)(nil) }

// labelsOf returns labels in an integer type, which files often hold as floats.
func labelsOf(temp *raw.Scope, what string, labels any) *volume.Volume {
	v := space.Grey(what, labels, false)
	a := temp.Term(v.Data)
	if low, high := raw.Item(a.A.Min()), raw.Item(a.A.Max()); !(low >= 0 && high <= math.MaxInt32) {
		raw.Failf("%s must be whole numbers from 0 to 2^31 - 1, have %g to %g", what, low, high)
	}
	if a.A.DType() >= gpu.Float32 {
		if !a.Do((*gpu.Array).Floor).Equal(a).A.All() {
			raw.Failf("%s must be whole numbers, but some are fractions; for a map of probabilities, take a threshold first", what)
		}
		v.Data = a.As(gpu.Int32).Compute().A
	}
	return v
}

var intensityColumns = []string{"mean", "std", "min", "median", "max"}

// intensities returns those columns for each of the labels, which rise.
func intensities(labels, image *gpu.Array, all []int) [][]any {
	var temp raw.Scope
	defer temp.Free()
	rows, nan := make([][]any, len(all)), math.NaN()
	for i := range rows {
		rows[i] = []any{nan, nan, nan, nan, nan}
	}
	places := temp.Borrow(labels).Greater(0).And(temp.Borrow(image).Equal(image)).Do((*gpu.Array).FlatNonzero)
	if places.A.Len() == 0 {
		return rows
	}
	d := labels.Device()
	values := temp.Borrow(image).Pick(places)
	row := temp.Term(temp.Keep(d.FromSlice(all)).SearchSorted(temp.Borrow(labels).Pick(places).A)).As(gpu.Int32).Compute()
	counts, wide := temp.Term(row.A.BinCount(len(all))), values.As(gpu.Float64)
	means := temp.Term(row.A.BinSum(wide.A, len(all))).Div(counts).Compute()
	spreads := temp.Term(row.A.BinSum(wide.Sub(means.Pick(row)).Square().A, len(all))).Div(counts).Sqrt()
	// The second sort is stable, so it leaves each label's values in order.
	order := temp.Term(values.A.ArgSort(0))
	order = order.Pick(temp.Term(row.Pick(order).A.ArgSort(0)))
	var ranks []int
	first, sizes := 0, counts.A.Ints()
	for _, n := range sizes {
		if n > 0 {
			ranks, first = append(ranks, first, first+(n-1)/2, first+n/2, first+n-1), first+n
		}
	}
	picked, mean, spread := values.Pick(order.Pick(temp.Term(d.FromSlice(ranks)))).A.Float64s(), means.A.Float64s(), spreads.A.Float64s()
	for i, n := range sizes {
		if n > 0 {
			rows[i], picked = []any{mean[i], spread[i], picked[0], picked[1]/2 + picked[2]/2, picked[3]}, picked[4:]
		}
	}
	return rows
}
