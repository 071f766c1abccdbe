package format

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/gopherscope/gopherscope/stdlib/internal/format/dense"
	"github.com/gopherscope/gopherscope/stdlib/internal/format/gmsh"
	"github.com/gopherscope/gopherscope/stdlib/internal/format/grid"
	"github.com/gopherscope/gopherscope/stdlib/internal/format/input"
	"github.com/gopherscope/gopherscope/stdlib/internal/format/surface"
	"github.com/gopherscope/gopherscope/stdlib/internal/format/tetgen"
	"github.com/gopherscope/gopherscope/stdlib/internal/format/tree"
	"github.com/gopherscope/gopherscope/stdlib/internal/format/vtk"
)

var (
	meshReaders = map[kind]func(path string) (*grid.File, error){
		kindGmsh: gmsh.Read, kindTetGen: tetgen.Read, kindVTK: vtk.ReadLegacy, kindVTU: vtk.ReadXML,
		kindSTL: surface.ReadSTL, kindPLY: surface.ReadPLY, kindOBJ: surface.ReadOBJ,
		kindMAT: readMeshArrays, kindNPZ: readMeshArrays, kindHDF5: readMeshArrays, kindZarr: readMeshArrays,
	}
	meshWriters = map[string]func(io.Writer, *grid.Mesh) error{".vtu": vtk.WriteXML, ".stl": surface.WriteSTL, ".ply": surface.WritePLY}
)

// ErrNoMesh reports a file that is of another kind, such as a volume.
var ErrNoMesh = errors.New("not a mesh")

// ReadMesh reads a mesh, which has tetrahedra or triangles.
func ReadMesh(path string) (f *grid.File, err error) {
	k, _, err := detect(path)
	switch {
	case err != nil:
	case meshReaders[k] == nil:
		err = fmt.Errorf("it is %s, %w", k, ErrNoMesh)
	default:
		if f, err = meshReaders[k](path); err == nil && f.Cells() == 0 {
			err = fmt.Errorf("it has no tetrahedra or triangles; its cells are %s", strings.TrimPrefix(fmt.Sprint(f.Counts), "map"))
		} else if err == nil && f.LeftOut != nil {
			err = fmt.Errorf("it has %d cells of the kind %s, without which it would have holes; split them, as ParaView's filters Tetrahedralize and Triangulate do",
				f.Counts[f.LeftOut[0]], f.LeftOut[0])
		}
	}
	return f, input.Failure(path, err)
}

func readMeshArrays(path string) (*grid.File, error) {
	t, err := OpenTree(path)
	if err != nil {
		return nil, err
	}
	defer t.Close()
	return meshIn(t)
}

// meshIn reads the arrays node and elem of a container, which may be fields of a struct or members of a group.
func meshIn(container *tree.Tree) (*grid.File, error) {
	names, err := arrayNamesIn(container)
	if err != nil {
		return nil, err
	}
	find := func(prefix string, wanted ...string) string {
		for _, name := range wanted {
			if i := slices.IndexFunc(names, func(n string) bool { return strings.EqualFold(n, prefix+name) }); i >= 0 {
				return names[i]
			}
		}
		return ""
	}
	format := ""
	table := func(name string) (t tetgen.Table) {
		if err != nil || name == "" {
			return t
		}
		var (
			f *dense.File
			a *dense.Array
		)
		if f, err = openVariable(container, name); err == nil {
			defer f.Close()
			a, err = f.All()
		}
		if err == nil && len(a.Shape) > 0 && len(a.Shape) <= 2 && !dense.IsComplex(a.Type) {
			if err = input.Check(32 * int64(len(a.Data)/a.Type.Size())); err == nil {
				t, format = tetgen.Table{Columns: a.Shape[len(a.Shape)-1], Values: dense.Numbers[float64](a.Data, a.Type)}, f.Format
			}
		}
		return t
	}
	for _, name := range names {
		prefix := name[:strings.LastIndexAny(name, "./")+1]
		if last := strings.ToLower(name[len(prefix):]); last != "node" && last != "nodes" {
			continue
		}
		if elements := find(prefix, "elem", "elems", "elements", "element"); elements != "" {
			labels := table(find(prefix, "elemprop", "label", "labels", "seg", "region", "prop"))
			nodes, cells := table(name), table(elements)
			if labels.Columns != 1 && labels.Columns != len(labels.Values) {
				labels.Values = nil // a table of optical properties
			}
			if err != nil {
				return nil, err
			}
			return tetgen.FromTables(format, nodes, cells, labels.Values)
		}
	}
	return nil, fmt.Errorf("it is %w: it has no arrays named node and elem, but %s", ErrNoMesh, cmp.Or(list(names), "none"))
}

// WriteMesh replaces path with a mesh, in the format that its extension names.
func WriteMesh(path string, m *grid.Mesh) error {
	write := meshWriters[extension(path)]
	if write == nil {
		return dense.WriteFailure(path, errors.New("the name of a mesh must end in .vtu, .stl or .ply"))
	} else if err := m.Check(); err != nil {
		return dense.WriteFailure(path, err)
	}
	return Replace(path, func(w io.Writer) error { return write(w, m) })
}
