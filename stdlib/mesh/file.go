package mesh

import (
	"errors"

	"github.com/gopherscope/gopherscope/stdlib/internal/format"
	"github.com/gopherscope/gopherscope/stdlib/internal/format/dense"
	"github.com/gopherscope/gopherscope/stdlib/internal/format/grid"
)

// ErrNoMesh is wrapped by the error of [Read] for a file of another kind, such as a volume.
var ErrNoMesh = format.ErrNoMesh

// Read returns the mesh in a file: its tetrahedra, or if it has none its triangles.
//
// It reads Gmsh 2.2 and 4.1, legacy VTK and VTU; the pairs of TetGen (NAME.node, NAME.ele) and of MMC (node_NAME.dat,
// elem_NAME.dat), by either name; and iso2mesh's arrays node and elem in a MAT-file or a .npz archive.
// It reads surfaces from STL, PLY and OBJ, with polygons cut into triangles; [FromSurface] fills them.
// Nodes keep their order. Every tetrahedron is turned to have a positive volume, and a curved one keeps only its corners.
func Read(path string) (*Mesh, error) {
	f, err := format.ReadMesh(path)
	if err != nil {
		return nil, err
	}
	format.Announce(path, f.Sources, f.Warnings)
	return (*Mesh)(&f.Mesh), nil
}

// Write replaces the file at path with m, in one step, so that a failure leaves the old file whole.
//
// The extension chooses the format. A .vtu file holds the cells, the fields, and the labels as the cell field "label".
// A .ply file holds the same for the mesh's surface, and a .stl file only that surface's triangles.
func Write(path string, m *Mesh) error {
	if m == nil {
		return dense.WriteFailure(path, errors.New("the mesh is nil"))
	}
	return format.WriteMesh(path, (*grid.Mesh)(m))
}
