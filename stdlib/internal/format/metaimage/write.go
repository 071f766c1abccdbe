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
	g, rank, channels := array.Geometry, len(array.Shape), 1
	if g.HasChannels() && array.Shape[rank-1] > 1 {
		rank--
		channels = array.Shape[rank]
	}
	g.Spacing, g.Direction = g.Spacing[:rank], g.Direction[:rank]
	space, axes, steps := min(rank, 3), g.SpaceAxes(), g.Basis()
	kept := len(axes) == 0 || axes[len(axes)-1] == rank-len(axes)
	flat := func(v [3]float64) bool {
		return !slices.ContainsFunc(v[space:], func(x float64) bool { return x != 0 })
	}
	for k := range space {
		kept = kept && flat(steps[k])
	}
	if !kept {
		steps = [3][3]float64{{1, 0, 0}, {0, 1, 0}, {0, 0, 1}}
	}
	if g.Placed() && (!kept || !flat(g.Origin)) {
		layout.Warnings = append(layout.Warnings, "MetaImage cannot hold all of this array's position in space; NRRD can")
	}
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
ElementDataFile = %s
`, rank, dense.Join(matrix, " "), dense.Join(origin, " "), dense.Join(dense.Reversed(g.Spacing), " "),
		dense.Join(dense.Reversed(array.Shape[:rank]), " "), channels, element, name)
	return layout, nil
}
