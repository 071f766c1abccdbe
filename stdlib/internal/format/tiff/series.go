package tiff

import (
	"cmp"
	"encoding/json"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/gopherscope/gopherscope/stdlib/internal/format/dense"
	"github.com/gopherscope/gopherscope/stdlib/internal/format/input"
)

// A series is the array that a file's pages make, with what their description says of its voxels.
type series struct {
	first    *page
	planes   []place
	shape    []int
	letters  string           // one for each axis: X, Y, Z, T, C, S for samples, and I or Q where it is not known
	wanted   string           // the axes of the array that was written, where ImageJ made them differ
	spacing  map[byte]float64 // by letter
	units    map[byte]string  // of the spacing, and of a resolution that has none
	ownSizes bool             // the units are not those of the resolution
	whole    bool             // its description is of the whole file
}

// A place is the page of a file that holds a plane.
type place struct {
	path string
	page int
}

func newSeries(first *page) *series {
	s := &series{first: first, spacing: map[byte]float64{}, units: map[byte]string{}}
	s.shape, s.letters = first.axes()
	return s
}

// count returns the number of planes in the shape.
func (s *series) count() int {
	own, _ := s.first.axes()
	all, _ := input.Product(s.shape...)
	each, _ := input.Product(own...)
	return int(all / max(1, each))
}

// split returns the series of a file's pages.
func split(path string, all []*page) (list []*series, err error) {
	document, err := readOME(path, all[0].text(description))
	if err != nil {
		return nil, err
	} else if document != nil {
		for _, pixels := range document.Pixels {
			s, err := document.series(pixels, all)
			if err != nil {
				return nil, err
			}
			list = append(list, s)
		}
		// Where each position of a plate has a file, the file that was asked for chooses.
		own := slices.DeleteFunc(slices.Clone(list), func(s *series) bool {
			return !slices.ContainsFunc(s.planes, func(p place) bool { return p.path == path })
		})
		if len(own) > 0 {
			return own, nil
		}
		return list, nil
	}
	isThumbnail := func(p *page) bool { return p.int(subfileType, 0)&1 != 0 }
	onlyThumbnails := !slices.ContainsFunc(all, func(p *page) bool { return !isThumbnail(p) })
	var kinds []plane
	alike := map[plane][]place{}
	for i, p := range all {
		if onlyThumbnails || !isThumbnail(p) {
			if alike[p.plane] = append(alike[p.plane], place{path, i}); len(alike[p.plane]) == 1 {
				kinds = append(kinds, p.plane)
			}
		}
	}
	for _, kind := range kinds {
		for left := alike[kind]; len(left) > 0; {
			s := describe(all[left[0].page], len(left))
			n := min(max(1, s.count()), len(left))
			if s.whole && n < len(left) {
				return nil, fmt.Errorf("its ImageJ description accounts for only %d of its %d pages; correct it, or empty it with: tiffset -u 270 FILE", n, len(left))
			}
			s.planes, left, list = left[:n], left[n:], append(list, s)
		}
	}
	return list, nil
}

// shaped is the description that tifffile writes, with what this package adds to it.
type shaped struct {
	Shape []int   `json:"shape"`
	Axes  string  `json:"axes,omitempty"`
	Z     float64 `json:"spacing,omitempty"`
	Unit  string  `json:"unit,omitempty"`
}

func describe(first *page, pages int) *series {
	s := newSeries(first)
	switch text := first.text(description); {
	case strings.HasPrefix(text, "ImageJ=") && s.imageJ(text, pages):
	case strings.HasPrefix(text, "{") && s.shaped(text, pages):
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
	s.spacing['Z'], _ = input.ParseFloat(h.Text("spacing"))
	s.spacing['T'], _ = input.ParseFloat(h.Text("finterval"))
	s.units = map[byte]string{'X': h.Text("unit"), 'Y': h.Text("yunit", "unit"), 'Z': h.Text("zunit", "unit"), 'T': cmp.Or(h.Text("tunit"), "s")}
	s.wanted, s.whole = h.Text(axesKey), images > 1
	order := strings.ToUpper(h.Text("order"))
	if len(order) != 3 || !strings.Contains(order, "C") || !strings.Contains(order, "Z") || !strings.Contains(order, "T") {
		order = "CZT"
	}
	for _, letter := range []byte(order) {
		s.prepend(letter, sizes[letter])
	}
	if images == 1 && planes == 1 {
		images = pages // some writers describe each page by itself
	}
	s.prepend('I', images/int(planes))
	return true
}

func (s *series) shaped(text string, pages int) bool {
	var d shaped
	_ = json.Unmarshal([]byte(text), &d) // a field of another type than ours is left out, and the others stand
	all, err := input.Product(d.Shape...)
	each, _ := input.Product(s.shape...)
	if err != nil || d.Shape == nil || all == 0 || each == 0 || all%each != 0 || all/each > int64(pages) && !strings.Contains(text, `"truncated"`) {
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
	s.shape, s.letters, s.spacing['Z'] = d.Shape, d.Axes, d.Z
	s.units = map[byte]string{'X': d.Unit, 'Y': d.Unit, 'Z': d.Unit}
	if stack {
		s.prepend('I', pages)
	}
	return true
}

// timeUnits gives the units of time by the names that files have for them.
var timeUnits = map[string]string{
	"s": "s", "sec": "s", "second": "s", "seconds": "s", "ms": "ms", "msec": "ms", "us": "us", "µs": "us", "min": "min", "h": "h", "hr": "h",
}

// sizes returns the millimetres between voxels by letter, where the file gives them, and the unit to keep them in.
func (s *series) sizes() (sizes map[byte]float64, unit string) {
	const inch, centimetre = 2, 3
	sizes = map[byte]float64{}
	for _, letter := range []byte("ZYX") {
		size := s.spacing[letter]
		scale, name := dense.UnitOfLength(s.units[letter])
		if tag, ok := map[byte]uint16{'X': xResolution, 'Y': yResolution}[letter]; ok && !(size > 0) {
			ratio := s.first.ints(tag, 2)
			if s.ownSizes {
				scale, name = 0, ""
			}
			// Programs that know no size write one of these.
			if len(ratio) < 2 || scale == 0 && slices.Contains([]float64{1, 72, 96}, float64(ratio[0])/float64(ratio[1])) {
				continue
			}
			size = float64(ratio[1]) / float64(ratio[0])
			if known := map[int]float64{inch: 25.4, centimetre: 10}[s.first.int(resolutionUnit, inch)]; scale == 0 && known > 0 {
				scale, name = known, "mm"
			}
		}
		if size = dense.Tidy(math.Abs(size) * cmp.Or(scale, 1)); size > 0 && dense.Finite(size) {
			sizes[letter], unit = size, cmp.Or(name, unit)
		}
	}
	return sizes, unit
}

// geometry returns the directions of the axes, and their spacing if the file gives a real one.
func (s *series) geometry() (g dense.Geometry) {
	sizes, unit := s.sizes()
	// A gap that is not given is one unit, as in ImageJ.
	gap, _ := dense.UnitOfLength(cmp.Or(s.units['Z'], unit))
	g.Spacing, g.Direction = slices.Repeat([]float64{1}, len(s.shape)), make([][3]float64, len(s.shape))
	for k, letters := range []string{"X", "Y", "ZIQ"} {
		at := strings.IndexFunc(letters, func(letter rune) bool { return strings.ContainsRune(s.letters, letter) })
		if at >= 0 {
			axis := strings.LastIndexByte(s.letters, letters[at])
			if g.Direction[axis][k] = 1; len(sizes) > 0 {
				g.Spacing[axis] = cmp.Or(sizes[letters[0]], gap, 1)
			}
		} else if k == 2 {
			g.Normal[2] = sizes['Z']
		}
	}
	if axis, step := strings.IndexByte(s.letters, 'T'), s.spacing['T']; axis >= 0 && step > 0 && dense.Finite(step) {
		g.Spacing[axis], g.TimeUnit = step, timeUnits[s.units['T']]
		if seconds := map[string]float64{"min": 60, "h": 3600}[g.TimeUnit]; seconds > 0 {
			g.Spacing[axis], g.TimeUnit = step*seconds, "s"
		}
	} else if len(sizes) == 0 {
		g.Spacing = nil
	}
	if g.FileUnit = unit; strings.ContainsAny(s.letters, "CT") || strings.HasPrefix(strings.TrimLeft(s.letters, "IQ"), "S") {
		g.FileDetails = dense.Details{Letters: cmp.Or(s.wanted, s.letters)}
	}
	return g
}

// restore gives an array that was written for ImageJ the axes that it had. It returns the order to put them in.
func (s *series) restore() (order []int) {
	if s.wanted == "" || strings.Trim(s.letters, s.wanted) != "" || len(s.wanted) > len(imageJOrder) {
		s.wanted = ""
		return nil
	}
	sizes := map[byte]int{}
	for axis, n := range s.shape {
		sizes[s.letters[axis]] = n
	}
	var shape []int
	letters := ""
	for _, letter := range []byte(imageJOrder) {
		if strings.Count(s.wanted, string(letter)) == 1 {
			shape, letters = append(shape, cmp.Or(sizes[letter], 1)), letters+string(letter)
		}
	}
	if len(letters) != len(s.wanted) || !slices.Equal(slices.DeleteFunc(slices.Clone(shape), isOne), slices.DeleteFunc(slices.Clone(s.shape), isOne)) {
		s.wanted = ""
		return nil
	}
	for _, letter := range s.wanted {
		order = append(order, strings.IndexRune(letters, letter))
	}
	s.shape, s.letters = shape, letters
	return order
}

func isOne(n int) bool { return n == 1 }
