package mesh

import (
	"context"
	"fmt"

	"github.com/gopherscope/gopherscope/stdlib/internal/raw"
	"github.com/gopherscope/gopherscope/stdlib/volume"
)

// Options are the settings of [FromLabels] and [FromSurface].
type Options struct {
	// Size is the length of an edge, in mm. A body of volume V gets about 2 V / Size³ nodes, and six times as many
	// tetrahedra; the borders between organs add more. The default gives 50,000 nodes and those, but is not below the size of a voxel.
	Size float64
}

// FromLabels returns a mesh of the voxels whose label is not 0, in the volume's world coordinates.
//
// The skin follows a smoothed outline, since the voxels' staircase has up to 1.7 times the true area. That rounds corners
// by a voxel or two, swells the faces beside them by up to a quarter of one, and drops parts that are thinner than two
// voxels or than Size. Elements are cut and moved to fit the borders between organs, and are smaller in organs of a few elements.
// A cavity of label 0 is a hole with a skin of its own.
//
// The method is Labelle and Shewchuk's isosurface stuffing (2007): a body-centred cubic lattice, cut to fit.
func FromLabels(ctx context.Context, v *volume.Volume, o Options) (m *Mesh, err error) {
	defer raw.Catch(&err)
	f, err := newFigure(v)
	if err != nil {
		return nil, fmt.Errorf("mesh: %w", err)
	}
	return stuff(ctx, f, o.Size, f.voxelVolume())
}
