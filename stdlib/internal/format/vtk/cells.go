// Package vtk reads VTK's unstructured grids, as legacy files and as VTU, and writes VTU.
package vtk

import (
	"errors"
	"fmt"
	"slices"
	"strconv"

	"github.com/gopherscope/gopherscope/gpu"
	"github.com/gopherscope/gopherscope/stdlib/internal/format/dense"
	"github.com/gopherscope/gopherscope/stdlib/internal/format/grid"
)

const (
	triangle = 5
	polygon  = 7
	quad     = 9
	tetra    = 10
)

// cellKinds gives meshio's name for each of VTK's types of cell.
var cellKinds = map[int]string{
	0: "empty", 1: "vertex", 2: "vertex", 3: "line", 4: "line", triangle: "triangle", 6: "polygon", polygon: "polygon", 8: "quad", quad: "quad",
	tetra: "tetra", 11: "hexahedron", 12: "hexahedron", 13: "wedge", 14: "pyramid", 21: "line3", 22: "triangle6", 23: "quad8",
	24: "tetra10", 25: "hexahedron20", 26: "wedge15", 27: "pyramid13", 28: "quad9", 29: "hexahedron27", 32: "wedge18", 34: "triangle7",
	42: "polyhedron", 68: "line", 69: "triangle", 70: "quad", 71: "tetra", 72: "hexahedron", 73: "wedge",
}

// An array is numbers as a file types them, in this machine's byte order.
type array struct {
	t    gpu.DType
	data []byte
}

func (a array) floats() []float64 { return dense.Numbers[float64](a.data, a.t) }
func (a array) ints() []int       { return dense.Numbers[int](a.data, a.t) }

func addPoints(f *grid.File, points array) {
	values := points.floats()
	for p := range slices.Chunk(values[:len(values)/3*3], 3) {
		f.Nodes = append(f.Nodes, [3]float64(p))
	}
}

// addCells adds cells whose nodes end at the given places in one list.
func addCells(f *grid.File, types, ends, nodes []int) error {
	if len(types) != len(ends) {
		return fmt.Errorf("it has %d cells and %d types of cell", len(ends), len(types))
	}
	start := 0
	for i, end := range ends {
		if end < start || end > len(nodes) {
			return errors.New("the offsets of its cells do not fit their nodes")
		}
		kind, known := cellKinds[types[i]]
		if !known {
			kind = "polyhedron" + strconv.Itoa(end-start)
		} else if types[i] == polygon && end-start == 3 {
			kind = "triangle"
		}
		if err := f.Add(kind, nodes[start:end]); err != nil {
			return err
		}
		start = end
	}
	return nil
}

// addField appends to a field on the cells, or on the nodes.
func addField(f *grid.File, onCells bool, name string, a array) {
	if !onCells {
		f.NodeFields[name] = append(f.NodeFields[name], a.floats()...)
		return
	}
	f.CellFields[name] = append(f.CellFields[name], a.floats()...)
	if !dense.IsFloat(a.t) {
		f.Integers = append(f.Integers, name)
	}
}
