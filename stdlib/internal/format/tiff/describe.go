package tiff

import (
	"cmp"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"github.com/gopherscope/gopherscope/gpu"
	"github.com/gopherscope/gopherscope/stdlib/internal/format/dense"
)

// axesKey is the field in which a description for ImageJ notes the array's own axes, where ImageJ's differ.
const axesKey = "gopherscope_axes"

// imageJOrder is the only order of axes that ImageJ has.
const imageJOrder = "TZCYXS"

// letters names an array's axes: as its file did if that still fits, else by their directions and places.
func letters(array dense.Header) string {
	names, own := make([]byte, len(array.Shape)), array.Details().Letters
	for k, axis := range array.SpaceAxes() {
		names[axis] = "XYZ"[k]
	}
	components, kind := array.Components()
	for axis, name := range names {
		switch {
		case name != 0:
		case axis == components && dense.IsSeries(kind):
			names[axis] = 'T'
		case axis == len(names)-1:
			names[axis] = 'S'
		case len(own) == len(names) && strings.ContainsAny(own[axis:axis+1], "CS"), axis == components, axis > 0 && !slices.Contains(names, 'C'):
			names[axis] = 'C'
		case !slices.Contains(names, 'T'):
			names[axis] = 'T'
		default:
			names[axis] = 'Q'
		}
	}
	return string(names)
}

// arrange returns the array as it is stored, and its description. That is ImageJ's unless
// ImageJ has no such axes or type, or would change the shape of an array that has no spacing to gain by it.
func arrange(layout *dense.Layout, array dense.Header) (stored dense.Header, text string) {
	names := letters(array)
	g := array.InFileUnit()
	d := shaped{Shape: array.Shape, Axes: names}
	if g.FileUnit != "" || slices.ContainsFunc(g.SpaceAxes(), func(axis int) bool { return g.Spacing[axis] != 1 }) {
		d.Unit, d.Z = cmp.Or(g.FileUnit, "mm"), dense.Tidy(dense.Length(g.Normal))
		if axis := strings.IndexByte(names, 'Z'); axis >= 0 {
			d.Z = g.Spacing[axis]
		}
	}
	measured := d.Unit != "" || g.TimeUnit != ""
	forImageJ := names
	n := array.Shape[len(names)-1]
	if colours := array.Type == gpu.Uint8 && (n == 3 || n == 4) || array.Type == gpu.Uint16 && n == 3; !colours {
		forImageJ = strings.Replace(names, "S", "C", 1) // its only samples are colours
	}
	var order []int
	for _, letter := range []byte(imageJOrder) {
		if axis := strings.IndexByte(forImageJ, letter); axis >= 0 {
			order = append(order, axis)
		}
	}
	same := forImageJ == names && slices.IsSorted(order) && !slices.Contains(array.Shape, 1)
	if len(order) < len(names) || !strings.Contains(names, "Y") || dense.IsComplex(array.Type) || !same && !measured && array.Details().Letters == "" {
		encoded, _ := json.Marshal(d) // its numbers are finite
		return array, string(encoded)
	}

	sizes := map[byte]int{'C': 1, 'Z': 1, 'T': 1}
	for axis, n := range array.Shape {
		sizes[forImageJ[axis]] = n
	}
	text = fmt.Sprintf("ImageJ=1.11a\nimages=%d\n", sizes['C']*sizes['Z']*sizes['T'])
	for _, field := range []string{"Cchannels", "Zslices", "Tframes"} {
		if sizes[field[0]] > 1 {
			text += fmt.Sprintf("%s=%d\n", field[1:], sizes[field[0]])
		}
	}
	if sizes['C'] > 1 || sizes['T'] > 1 {
		text += "hyperstack=true\nmode=grayscale\n"
	}
	if d.Unit != "" {
		text += fmt.Sprintf("unit=%s\n", d.Unit)
	}
	if d.Z > 0 {
		text += fmt.Sprintf("spacing=%v\n", d.Z)
	}
	if axis := strings.IndexByte(names, 'T'); axis >= 0 && timeUnits[g.TimeUnit] != "" && g.Spacing[axis] > 0 {
		text += fmt.Sprintf("finterval=%v\ntunit=%s\n", g.Spacing[axis], strings.Replace(" "+g.TimeUnit, " s", " sec", 1)[1:])
	}
	if !same {
		text += fmt.Sprintf("%s=%s\n", axesKey, forImageJ)
	}
	return layout.Reorder(array, order), text
}
