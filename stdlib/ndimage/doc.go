// Package ndimage filters, resamples and measures images and volumes, on the device that holds them.
//
// The functions take a [gpu.Array] with axes (plane, row, column) or (row, column), and never change it. For a
// volume.Volume v, pass v.Data and put the result back with v.WithData; to resize or resample one, use its own methods,
// which keep its place. Lengths are in voxels.
//
// Linear filters and interpolation give float32, or float64 for a float64 input. What only picks among the values
// keeps their type, exactly up to 2^53. Where a function takes a value for each axis, a single one
// stands for all. As in package gpu, a wrong shape or type panics with a [*gpu.Error].
package ndimage
