package nrrd

import (
	"cmp"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/gopherscope/gopherscope/gpu"
	"github.com/gopherscope/gopherscope/stdlib/internal/format/dense"
	"github.com/gopherscope/gopherscope/stdlib/internal/format/input"
)

// Layout returns how path stores an array: gzipped after its header, or for a .nhdr header plain in a .raw file beside it.
func Layout(path string, array dense.Header) (layout dense.Layout, err error) {
	names, ok := types[array.Type]
	if !ok {
		return layout, fmt.Errorf("NRRD cannot hold %v; use NIfTI or .npy", array.Type)
	}
	var head strings.Builder
	field := func(name string, words ...string) { fmt.Fprintf(&head, "%s: %s\n", name, strings.Join(words, " ")) }
	version := "NRRD0004\n"
	if array.Details().Measurement != [3][3]float64{} {
		version = "NRRD0005\n"
	}
	head.WriteString(version)
	array.Geometry = array.AsITK()
	if array.Placed() && array.LacksDepth() {
		fmt.Fprintf(&head, "%s:=%d\n", dense.SpaceAxesKey, len(array.SpaceAxes()))
		array = array.WithDepth()
	}
	field("type", names[0])
	field("dimension", strconv.Itoa(len(array.Shape)))
	field("sizes", dense.Join(dense.Reversed(array.Shape), " "))
	writeAxes(field, array)
	field("endian", "little")
	if _, ext := input.Ext(path); ext == ".nhdr" {
		layout.DataPath = dense.DataPath(path)
		name := filepath.Base(layout.DataPath)
		if strings.ContainsAny(name, "\r\n") {
			return layout, errors.New("a .nhdr header cannot name a data file with a line break; use .nrrd")
		} else if strings.HasPrefix(name, "LIST") || name[0] == ' ' {
			name = "./" + name
		}
		field("encoding", "raw")
		field("data file", name)
	} else {
		layout.GzipData = true
		field("encoding", "gzip")
	}
	layout.Head = []byte(head.String() + "\n")
	return layout, nil
}

// writeAxes writes the geometry, in millimetres as ITK takes it to be, unless it came from NRRD in another unit.
func writeAxes(field func(string, ...string), array dense.Header) {
	g, d := array.Geometry, array.Details()
	if d.UnitUnread {
		g = g.InFileUnit()
	} else if g.FileUnit != "" {
		g.FileUnit = "mm"
	}
	space := max(1, len(g.SpaceAxes()))
	measured := space == 3 && d.Measurement != [3][3]float64{} && len(array.Shape) > 3
	placed := g.Placed() || measured
	// ITK reads only one axis that is not a domain, and every domain must be a dimension of the space.
	timed := placed && space == 3 && len(array.Shape) == 5 && !g.InSpace(0)
	vector := func(v [3]float64, time float64) string {
		if timed {
			return "(" + dense.Join(append(v[:], time), ",") + ")"
		}
		return "(" + dense.Join(v[:space], ",") + ")"
	}

	var kinds, directions, spacings, units []string
	const noSpacing, noUnit = "nan", `""`
	components, named := array.Components()
	for axis, n := range slices.Backward(array.Shape) {
		kind, direction, spacing, unit := "list", "none", noSpacing, ""
		switch {
		case g.InSpace(axis) && placed:
			kind, direction = "domain", vector(g.Step(axis), 0)
		case g.InSpace(axis):
			kind, unit = "domain", g.FileUnit
		case axis == 0 && timed:
			kind, direction = "time", vector([3]float64{}, cmp.Or(g.Spacing[0], 1))
		case axis == components && named != "" && !dense.IsSeries(named):
			kind = named
		case axis == components && named != "" || axis == 0 && axis != components:
			if unit = g.TimeUnit; unit != "" && !placed {
				kind = "time"
			}
		case axis == components && array.Type == gpu.Uint8 && (n == 3 || n == 4):
			kind = "RGBA"[:n] + "-color"
		case axis == components:
			kind = "vector"
		}
		if direction == "none" && g.Spacing[axis] != 0 && (g.Spacing[axis] != 1 || kind == "domain" || unit != "") {
			spacing = dense.Join(g.Spacing[axis:axis+1], "")
		}
		kinds, directions = append(kinds, kind), append(directions, direction)
		spacings, units = append(spacings, spacing), append(units, strconv.QuoteToASCII(unit))
	}
	if placed {
		spaceUnits := slices.Repeat([]string{strconv.Quote(g.FileUnit)}, space)
		switch {
		case timed:
			field("space", "left-posterior-superior-time")
			spaceUnits = append(spaceUnits, strconv.QuoteToASCII(g.TimeUnit))
		case space == 3:
			field("space", "left-posterior-superior")
		default:
			field("space dimension", strconv.Itoa(space))
		}
		field("space directions", directions...)
		field("space origin", vector(g.Origin, 0))
		if slices.ContainsFunc(spaceUnits, func(s string) bool { return s != noUnit }) {
			field("space units", spaceUnits...)
		}
	}
	if measured {
		frame := []string{vector(d.Measurement[0], 0), vector(d.Measurement[1], 0), vector(d.Measurement[2], 0)}
		if timed {
			frame = append(frame, vector([3]float64{}, 1))
		}
		field("measurement frame", frame...)
	}
	field("kinds", kinds...)
	if slices.ContainsFunc(spacings, func(s string) bool { return s != noSpacing }) {
		field("spacings", spacings...)
	}
	if slices.ContainsFunc(units, func(s string) bool { return s != noUnit }) {
		field("units", units...)
	}
}
