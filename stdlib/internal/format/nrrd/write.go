package nrrd

import (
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
	head.WriteString("NRRD0004\n")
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

func writeAxes(field func(string, ...string), array dense.Header) {
	g := array.InFileUnit()
	// ITK reads a slice only if its space has two dimensions, so a third is written only where it says something.
	space := max(1, len(g.SpaceAxes()))
	for _, v := range append(slices.Clone(g.Direction), g.Origin) {
		if slices.ContainsFunc(v[space:], func(x float64) bool { return x != 0 }) {
			space = 3
		}
	}
	vector := func(v [3]float64) string { return "(" + dense.Join(v[:space], ",") + ")" }

	var kinds, directions, spacings, units []string
	const noSpacing, noUnit = "nan", `""`
	for axis, n := range slices.Backward(array.Shape) {
		kind, direction, spacing, unit := "list", "none", noSpacing, ""
		switch {
		case g.InSpace(axis) && g.Placed():
			kind, direction = "domain", vector(g.Step(axis))
		case g.InSpace(axis):
			kind, unit = "domain", g.FileUnit
		case axis < len(array.Shape)-1 && g.TimeUnit != "":
			kind, unit = "time", g.TimeUnit
		case axis == len(array.Shape)-1 && array.Type == gpu.Uint8 && (n == 3 || n == 4):
			kind = "RGBA"[:n] + "-color"
		case axis == len(array.Shape)-1:
			kind = "vector"
		}
		if direction == "none" && g.Spacing[axis] != 0 && (g.Spacing[axis] != 1 || kind == "domain" || kind == "time") {
			spacing = dense.Join(g.Spacing[axis:axis+1], "")
		}
		kinds, directions = append(kinds, kind), append(directions, direction)
		spacings, units = append(spacings, spacing), append(units, strconv.QuoteToASCII(unit))
	}
	if g.Placed() {
		if space == 3 {
			field("space", "left-posterior-superior")
		} else {
			field("space dimension", strconv.Itoa(space))
		}
		field("space directions", directions...)
		field("space origin", vector(g.Origin))
		if g.FileUnit != "" {
			field("space units", slices.Repeat([]string{strconv.Quote(g.FileUnit)}, space)...)
		}
	}
	field("kinds", kinds...)
	if slices.ContainsFunc(spacings, func(s string) bool { return s != noSpacing }) {
		field("spacings", spacings...)
	}
	if slices.ContainsFunc(units, func(s string) bool { return s != noUnit }) {
		field("units", units...)
	}
}
