package recipe

import (
	"errors"
	"fmt"
	"slices"

	"github.com/gopherscope/gopherscope/stdlib/internal/format/dense"
	"github.com/gopherscope/gopherscope/stdlib/internal/raw"
	"github.com/gopherscope/gopherscope/stdlib/volume"
)

// Read reads a volume that has one finite number at each place, and one of the given numbers of axes. So a method need not
// mind colours, times or NaN, which a filter would spread.
func Read(path string, axes ...int) (_ *volume.Volume, err error) {
	defer raw.Catch(&err)
	if path == "" {
		return nil, errors.New("recipe: the name of an input is missing")
	}
	v, err := volume.Read(path)
	if err != nil {
		return nil, err
	}
	shape, finite := v.Data.Shape(), v.Data.IsFinite()
	defer finite.Free()
	for axis, n := range shape {
		if !dense.Geometry(v.Geometry).InSpace(axis) {
			return nil, fmt.Errorf("recipe: %s has shape %v, with %d colours or times along axis %d; save one of them alone", path, shape, n, axis)
		}
	}
	if !slices.Contains(axes, len(shape)) {
		return nil, fmt.Errorf("recipe: %s has shape %v, but its number of axes must be among %v", path, shape, axes)
	} else if bad := finite.Len() - finite.CountNonzero(); bad > 0 {
		return nil, fmt.Errorf("recipe: %s has NaN or infinity in %d of its voxels; replace them first", path, bad)
	}
	return v, nil
}
