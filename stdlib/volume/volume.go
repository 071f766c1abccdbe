// Package volume holds images of any number of axes with their place in the world, and reads and writes their files.
//
// Axes run from the slowest to the fastest: (plane, row, column), after time and before colour where those exist.
// So a NIfTI file that nibabel shows as (x, y, z) has the shape (z, y, x) here, as in SimpleITK.
package volume

import (
	"fmt"
	"slices"

	"github.com/gopherscope/gopherscope/gpu"
	"github.com/gopherscope/gopherscope/internal/numeric"
	"github.com/gopherscope/gopherscope/stdlib/internal/format/dense"
	"github.com/gopherscope/gopherscope/stdlib/internal/raw"
)

// A Volume is an array and the place of its voxels in the world. It may be a picture, a scan or a series of scans.
type Volume struct {
	Data *gpu.Array
	Geometry
}

// New returns a volume of 1 mm voxels whose last three axes run along z, y and x from the origin.
// It panics if data is nil.
func New(data *gpu.Array) *Volume {
	if data == nil {
		raw.Failf("volume: want an array, have nil")
	}
	g, _ := dense.Geometry{}.Filled(len(data.Shape()))
	return &Volume{data, Geometry(g)}
}

// WithData returns a volume that has data and a copy of v's geometry.
//
// The data must have the shape of v's axes in space, and may have other axes before or after them: the labels of a colour
// picture, say, or a vector at each voxel. WithData panics otherwise, since the voxels would lie in the wrong places:
// [Volume.Crop], [Volume.Resize], [Volume.Reorient] and [Volume.ResampleOnto] change the shape and keep the place.
func (v *Volume) WithData(data *gpu.Array) *Volume {
	w := New(data)
	old, shape := v.Data.Shape(), data.Shape()
	g := v.filled(len(old))
	axes := dense.Reversed(g.SpaceAxes())
	if len(shape) == len(old) && slices.Equal(numeric.Pick(shape, axes), numeric.Pick(old, axes)) {
		w.Geometry = Geometry(g)
		return w
	}
	for first := range max(0, len(shape)-len(axes)+1) {
		if !slices.Equal(shape[first:][:len(axes)], numeric.Pick(old, axes)) {
			continue
		}
		spacing, direction := w.Spacing, make([][3]float64, len(shape))
		for k, axis := range axes {
			spacing[first+k], direction[first+k] = g.Spacing[axis], g.Direction[axis]
		}
		w.Geometry = Geometry(g)
		w.Spacing, w.Direction, w.TimeUnit = spacing, direction, ""
		return w
	}
	raw.Failf("volume: the shape %v does not fit the geometry of the shape %v; use the volume's own Crop, Resize, Reorient "+
		"or ResampleOnto, which keep its place, or volume.New for data that have none", shape, old)
	return nil
}

// String describes the volume in one line. A single voxel with no axes is its number.
func (v *Volume) String() string {
	if v == nil || v.Data == nil {
		return "volume with no data"
	} else if len(v.Data.Shape()) == 0 {
		return v.Data.String()
	}
	return fmt.Sprintf("volume of %v %v, spacing %.6g mm, on %s", v.Data.DType(), v.Data.Shape(), v.Spacing, v.Data.Device().Kind())
}
