// Package space finds the picture or the scan in what a user hands over: a volume or a bare array.
package space

import (
	"math"
	"slices"

	"github.com/gopherscope/gopherscope/gpu"
	"github.com/gopherscope/gopherscope/stdlib/internal/format/dense"
	"github.com/gopherscope/gopherscope/stdlib/internal/raw"
	"github.com/gopherscope/gopherscope/stdlib/ndimage"
	"github.com/gopherscope/gopherscope/stdlib/volume"
)

// Volume returns a volume or an array as a volume of real numbers with all its geometry filled in. It shares the caller's
// array. Its failures start with what, such as "segment: the scan".
func Volume(what string, given any) *volume.Volume {
	var v *volume.Volume
	switch given := given.(type) {
	case *volume.Volume:
		v = given
	case *gpu.Array:
		v = &volume.Volume{Data: given}
	default:
		raw.Failf("%s must be a *volume.Volume or a *gpu.Array, have %T", what, given)
	}
	if v == nil || v.Data == nil {
		raw.Failf("%s is nil", what)
	}
	if v.Data.DType() >= gpu.Complex64 || v.Data.Len() == 0 || v.Data.Len() >= math.MaxInt32 {
		raw.Failf("%s must have from 1 to 2^31 real numbers, have %v of shape %v", what, v.Data.DType(), v.Data.Shape())
	}
	g, err := dense.Geometry(v.Geometry).Filled(len(v.Data.Shape()))
	if err != nil {
		raw.Failf("%s: %v", what, err)
	}
	return &volume.Volume{Data: v.Data, Geometry: volume.Geometry(g)}
}

// Grey is [Volume] for a picture or a scan with one value at each place. Other axes of length 1 are dropped, and if colours
// is set, a last axis of colours is averaged. The caller frees the result's array.
func Grey(what string, given any, colours bool) *volume.Volume {
	v := Volume(what, given)
	shape, data := v.Data.Shape(), raw.Share(v.Data)
	g := v.Geometry
	for axis, n := range slices.Backward(shape) {
		switch {
		case dense.Geometry(v.Geometry).InSpace(axis):
			continue
		case n == 1:
			data = raw.Then(data, data.Index(axis, 0))
		case colours && axis == len(shape)-1 && n <= 4:
			// A second or a fourth channel is opacity.
			data = raw.Then(data, data.Slice(axis, 0, n-1+n%2))
			data = raw.Then(data, data.Mean(axis))
		default:
			data.Free()
			raw.Failf("%s has shape %v, with %d values at each place along axis %d; take one with Index", what, shape, n, axis)
		}
		g.Spacing, g.Direction = slices.Delete(slices.Clone(g.Spacing), axis, axis+1), slices.Delete(slices.Clone(g.Direction), axis, axis+1)
		g.TimeUnit = ""
	}
	if len(g.Spacing) < 2 {
		data.Free()
		raw.Failf("%s must have two or three axes in space, have shape %v", what, shape)
	}
	return &volume.Volume{Data: data, Geometry: g}
}

// Three returns the values for a picture's or a scan's axes as those of (plane, row, column), with fill for a picture's plane.
func Three[T any](values []T, fill T) [3]T {
	out := [3]T{fill, fill, fill}
	copy(out[3-len(values):], values)
	return out
}

// Onto returns a volume from [Grey] on another's grid and device: by turning it if the voxels are the same, and else by
// resampling, with outside where it does not reach. The caller frees the result's array.
func Onto(what string, v, grid *volume.Volume, how ndimage.Interpolation, outside float64) (on *volume.Volume) {
	if v.Data.Device() != grid.Data.Device() {
		raw.Failf("%s is on %v and the rest on %v; move one with To", what, v.Data.Device(), grid.Data.Device())
	}
	err := gpu.Try(func() { on = v.AlignTo(grid) })
	if err != nil && Sized(v) && Sized(grid) {
		err = gpu.Try(func() { on = v.ResampleOnto(grid, how, volume.ResampleOptions{Outside: outside}) })
	} else if err != nil {
		raw.Failf("%s has shape %v and the rest %v, and one of them does not say where it lies", what, v.Data.Shape(), grid.Data.Shape())
	}
	if err != nil {
		raw.Failf("%s: %v", what, err)
	}
	return on
}

// Sized reports whether a volume says anything of its place or of the size of its voxels, as a bare array does not.
func Sized(v *volume.Volume) bool {
	return dense.Geometry(v.Geometry).Placed() || v.FileUnit != "" || slices.ContainsFunc(v.Spacing, func(h float64) bool { return h != 1 })
}
