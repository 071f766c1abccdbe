package metaimage

import (
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/gopherscope/gopherscope/stdlib/internal/format/dense"
	"github.com/gopherscope/gopherscope/stdlib/internal/format/input"
)

// Layout returns how path stores an array: uncompressed, and for a .mhd header in a .raw file beside it.
// Lengths are in millimetres, since ITK takes them to be.
func Layout(path string, array dense.Header) (layout dense.Layout, err error) {
	element := ""
	for name, t := range types {
		if t == array.Type {
			element = name
		}
	}
	if element == "" {
		return layout, fmt.Errorf("MetaImage cannot hold %v; use NIfTI or .npy", array.Type)
	}
	array.Geometry = array.AsITK()
	if err := layout.IntoWorld(array); err != nil {
		return layout, err
	}
	order, last, channels := array.OtherAxes(), []int(nil), 1
	if axis, kind := array.Components(); axis >= 0 && (!dense.IsSeries(kind) || axis == len(array.Shape)-1) && array.Shape[axis] > 1 {
		order, last, channels = slices.DeleteFunc(order, func(k int) bool { return k == axis }), []int{axis}, array.Shape[axis]
	}
	array = layout.Reorder(array, slices.Concat(order, dense.Reversed(array.SpaceAxes()), last))
	if channels > 1 {
		array = array.Without(len(array.Shape) - 1)
	}
	note := ""
	if array.LacksDepth() {
		note, array = fmt.Sprintln(dense.SpaceAxesKey, "=", len(array.SpaceAxes())), array.WithDepth()
	}
	g, rank := array.Geometry, len(array.Shape)
	space, steps := min(rank, 3), g.Basis()
	matrix, origin := make([]float64, rank*rank), make([]float64, rank)
	for k := range rank {
		if matrix[k*rank+k] = 1; k < space {
			direction := dense.Unit(steps[k])
			copy(matrix[k*rank:], direction[:space])
		}
	}
	copy(origin, g.Origin[:])

	name := "LOCAL"
	if _, ext := input.Ext(path); ext == ".mhd" {
		layout.DataPath = dense.DataPath(path)
		if name = filepath.Base(layout.DataPath); strings.ContainsAny(name, "%\r\n") {
			return layout, errors.New("a .mhd header cannot name a data file with a % or a line break; use .mha")
		} else if strings.HasPrefix(name, "LIST") || name[0] == ' ' {
			name = "./" + name
		}
	}
	layout.Head = fmt.Appendf(nil, `ObjectType = Image
NDims = %d
BinaryData = True
BinaryDataByteOrderMSB = False
CompressedData = False
TransformMatrix = %s
Offset = %s
ElementSpacing = %s
DimSize = %s
ElementNumberOfChannels = %d
ElementType = MET_%s
%sElementDataFile = %s
`, rank, dense.Join(matrix, " "), dense.Join(origin, " "), dense.Join(dense.Reversed(g.Spacing), " "),
		dense.Join(dense.Reversed(array.Shape), " "), channels, element, note, name)
	return layout, nil
}
