package ndimage

import (
	"math"

	"github.com/gopherscope/gopherscope/gpu"
	"github.com/gopherscope/gopherscope/stdlib/internal/raw"
)

// PeakOptions are the options of [Peaks].
type PeakOptions struct {
	// Prominence, in the array's units, drops a peak from which a path leads higher without first falling by more than that.
	// Each peak then covers all that is within so much of its top. It is the cure for noise; 0 by default.
	Prominence float64

	// Radius drops a peak that has a higher voxel within so far, in the units of Spacing; 0 by default.
	Radius  float64
	Spacing []float64 // one value, or one for each axis; 1 by default

	Mask *gpu.Array // if not nil, only its voxels that are not zero count
}

// Peaks returns the local maxima of an array, labelled as the markers of a [Watershed] want them.
//
// A peak is a voxel, or a plateau of equal ones, whose 8 or 26 neighbours are all lower. It may lie at a face. NaN panics.
// With no options it matches scikit-image's local_maxima, except that a constant array is one peak.
func Peaks(a *gpu.Array, options ...PeakOptions) *Components {
	var temp raw.Scope
	defer temp.Free()
	o, keep, bottom := raw.Options(options), temp.Keep, math.Inf(-1)
	if o.Spacing == nil {
		o.Spacing = []float64{1}
	}
	if !(o.Prominence >= 0 && o.Radius >= 0) || math.IsInf(o.Prominence, 0) {
		raw.Failf("ndimage: Peaks wants a finite prominence and radius of 0 or more, have %g and %g", o.Prominence, o.Radius)
	}
	basinOf("Peaks", a, Corners)
	heights := keep(a.As(exactFloat(a)))
	if o.Mask != nil {
		basinOf("Peaks", a, Corners, o.Mask)
		heights = keep(gpu.Where(keep(o.Mask.NotEqual(0)), heights, bottom))
	}
	checkNoNaN("Peaks", heights)
	tops := heights
	if o.Prominence > 0 {
		tops = keep(Reconstruct(keep(heights.Sub(o.Prominence)), heights, ReconstructOptions{Touching: Corners}))
	}
	box := keep(Box(3))
	lower := keep(tops.Less(keep(Dilate(tops, box))))
	peaks := keep(keep(lower.Not()).And(keep(tops.Greater(bottom)))).Compute()
	// A plateau that is no peak goes on into a voxel of its own height that has a higher neighbour.
	ledges := keep(peaks.And(keep(tops.Equal(keep(Dilate(keep(gpu.Where(lower, tops, bottom)), box))))))
	if ledges.Any() {
		peaks = keep(peaks.Greater(keep(touched(peaks, ledges))))
	}
	if o.Radius > 0 {
		var radii []float64
		for _, step := range perAxis("Peaks", a, o.Spacing) {
			radii = append(radii, o.Radius/step)
		}
		peaks = keep(touched(peaks, keep(heights.Equal(keep(Dilate(heights, keep(Ball(radii...))))))))
	}
	return Label(peaks, Corners)
}

// touched returns the parts of a mask, joined by corners, that have a voxel in another.
func touched(mask, marks *gpu.Array) *gpu.Array {
	var temp raw.Scope
	defer temp.Free()
	parts := Label(mask, Corners)
	labels := temp.Keep(parts.Labels)
	hits := temp.Keep(temp.Keep(temp.Keep(gpu.Where(marks, labels, 0)).Reshape(-1)).BinCount(len(parts.Sizes)))
	return temp.Keep(temp.Keep(hits.Greater(0)).Take(0, labels)).And(mask).Compute()
}
