package tiff

import (
	"cmp"
	"encoding/json"
	"encoding/xml"
	"slices"
	"strconv"
	"strings"

	"github.com/gopherscope/gopherscope/stdlib/internal/format/dense"
	"github.com/gopherscope/gopherscope/stdlib/internal/format/input"
)

// A series is the array that a file's pages make, with what their description says of its voxels.
type series struct {
	shape   []int
	letters string           // one for each axis: X, Y, Z, T, C, S for samples, and I or Q where it is not known
	spacing map[byte]float64 // by letter
	unit    string           // of the spacing, and of a resolution that has none
	order   []int            // the page of each plane, where they are not in order
}

// shaped is the description that tifffile writes, with what this package adds to it.
type shaped struct {
	Shape []int   `json:"shape"`
	Axes  string  `json:"axes,omitempty"`
	Z     float64 `json:"spacing,omitempty"`
	Unit  string  `json:"unit,omitempty"`
}

func describe(first *page, pages int) *series {
	s := &series{spacing: map[byte]float64{}}
	s.shape, s.letters = first.axes()
	switch text := first.text(description); {
	case strings.HasPrefix(text, "ImageJ=") && s.imageJ(text, pages):
	case strings.HasPrefix(text, "{") && s.shaped(text, pages):
	case strings.Contains(text, "OME") && s.ome(text, pages):
	default:
		s.prepend('I', pages)
	}
	return s
}

// prepend adds a slower axis, unless its length is 1.
func (s *series) prepend(letter byte, n int) {
	if n > 1 {
		s.shape, s.letters = slices.Insert(s.shape, 0, n), string(letter)+s.letters
	}
}

func (s *series) imageJ(text string, pages int) bool {
	var h dense.Fields
	for line := range strings.Lines(text) {
		name, value, _ := strings.Cut(line, "=")
		h.Set(name, value)
	}
	sizes := map[byte]int{'C': h.Int("channels", 1), 'Z': h.Int("slices", 1), 'T': h.Int("frames", 1)}
	if strings.HasPrefix(s.letters, "S") && s.shape[0] == sizes['C'] {
		sizes['C'] = 1
	}
	images := h.Int("images", pages)
	planes, err := input.Product(sizes['C'], sizes['Z'], sizes['T'])
	if h.Err != nil || err != nil || planes == 0 {
		return false
	}
	if z := h.Floats(1, "spacing"); z != nil {
		s.spacing['Z'], s.spacing['I'] = z[0], z[0]
	}
	s.unit = h.Text("unit")
	order := strings.ToUpper(h.Text("order"))
	if len(order) != 3 || !strings.Contains(order, "C") || !strings.Contains(order, "Z") || !strings.Contains(order, "T") {
		order = "CZT"
	}
	for _, letter := range []byte(order) {
		s.prepend(letter, sizes[letter])
	}
	s.prepend('I', images/int(planes))
	return true
}

func (s *series) shaped(text string, pages int) bool {
	var d shaped
	_ = json.Unmarshal([]byte(text), &d) // a field of another type than ours is left out, and the others stand
	all, err := input.Product(d.Shape...)
	each, _ := input.Product(s.shape...)
	if err != nil || d.Shape == nil || all == 0 || all%each != 0 || all/each > int64(pages) && !strings.Contains(text, `"truncated"`) {
		return false
	}
	// A writer that appends page by page describes each page as a series; together they are one stack.
	stack := all == each && pages > 1
	if len(d.Axes) != len(d.Shape) {
		for len(s.letters) < len(d.Shape) {
			if k := len(d.Shape) - 1; d.Shape[k] == 1 && s.shape[len(s.shape)-1] != 1 && !strings.HasSuffix(s.letters, "S") {
				s.letters += "S"
			} else {
				s.letters = "Q" + s.letters
			}
		}
		d.Axes = s.letters[len(s.letters)-len(d.Shape):]
	}
	s.shape, s.letters, s.unit, s.spacing['Z'] = d.Shape, d.Axes, d.Unit, d.Z
	if stack {
		s.prepend('I', pages)
	}
	return true
}

type omePixels struct {
	Attributes []xml.Attr `xml:",any,attr"`
	Planes     []struct {
		IFD    int `xml:",attr"`
		FirstC int `xml:",attr"`
		FirstZ int `xml:",attr"`
		FirstT int `xml:",attr"`
	} `xml:"TiffData"`
}

func (s *series) ome(text string, pages int) bool {
	var document struct {
		Pixels []omePixels `xml:"Image>Pixels"`
	}
	if xml.Unmarshal([]byte(text), &document) != nil || len(document.Pixels) == 0 {
		return false
	}
	pixels, attribute := document.Pixels[0], map[string]string{}
	for _, a := range pixels.Attributes {
		attribute[a.Name.Local] = a.Value
	}
	order, sizes := strings.TrimPrefix(attribute["DimensionOrder"], "XY"), map[byte]int{}
	for _, letter := range []byte(order) {
		sizes[letter], _ = strconv.Atoi(attribute["Size"+string(letter)])
	}
	if k := strings.IndexByte(s.letters, 'S'); k >= 0 {
		sizes['C'] = max(1, sizes['C']/s.shape[k])
	}
	planes, err := input.Product(sizes['C'], sizes['Z'], sizes['T'])
	if len(order) != 3 || err != nil || planes == 0 || planes > int64(pages) {
		return false // its other planes are in other files
	}
	for _, letter := range []byte(order) {
		s.prepend(letter, sizes[letter])
	}
	s.unit = cmp.Or(attribute["PhysicalSizeXUnit"], "um")
	for _, letter := range "XYZ" {
		size, _ := input.ParseFloat(attribute["PhysicalSize"+string(letter)])
		unit := cmp.Or(attribute["PhysicalSize"+string(letter)+"Unit"], "um")
		s.spacing[byte(letter)] = size * dense.Millimetres(unit) / dense.Millimetres(s.unit)
	}
	if len(pixels.Planes) == int(planes) {
		s.order = make([]int, planes)
		for _, p := range pixels.Planes {
			index, i := map[byte]int{'C': p.FirstC, 'Z': p.FirstZ, 'T': p.FirstT}, 0
			for _, letter := range slices.Backward([]byte(order)) {
				i = i*sizes[letter] + index[letter]
			}
			if i < 0 || i >= len(s.order) || p.IFD < 0 || p.IFD >= pages {
				s.order = nil
				break
			}
			s.order[i] = p.IFD
		}
	}
	return true
}

// geometry returns the directions of the axes, and their spacing if the file gives a real one.
func (s *series) geometry(first *page) (g dense.Geometry) {
	const inch, centimetre = 2, 3
	unit, scale := s.unit, 1.0
	if unit == "inch" {
		unit, scale = "mm", 25.4
	}
	switch code := first.int(resolutionUnit, inch); {
	case dense.Millimetres(unit) > 0:
	case code == inch:
		unit, scale = "mm", 25.4
	case code == centimetre:
		unit, scale = "mm", 10
	}
	for letter, tag := range map[byte]uint16{'X': xResolution, 'Y': yResolution} {
		ratio := first.ints(tag, 2)
		if len(ratio) < 2 || s.spacing[letter] > 0 {
			continue
		}
		// Programs that know no size write one of these.
		if perUnit := float64(ratio[0]) / float64(ratio[1]); unit == s.unit && unit != "" || !slices.Contains([]float64{1, 72, 96}, perUnit) {
			s.spacing[letter] = dense.Tidy(scale * float64(ratio[1]) / float64(ratio[0]))
		}
	}

	g.Spacing, g.Direction = slices.Repeat([]float64{1}, len(s.shape)), make([][3]float64, len(s.shape))
	given := false
	for k, letters := range []string{"X", "Y", "ZIQ"} {
		for _, letter := range []byte(letters) {
			if axis := strings.LastIndexByte(s.letters, letter); axis >= 0 {
				if g.Direction[axis][k] = 1; s.spacing[letter] > 0 && dense.Finite(s.spacing[letter]) {
					g.Spacing[axis], given = s.spacing[letter], true
				}
				break
			}
		}
	}
	if !given {
		g.Spacing = nil
		return g
	}
	g.SetUnit(unit)
	return g
}
