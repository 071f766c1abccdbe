package nrrd

import (
	"math"
	"regexp"
	"slices"
	"strings"

	"github.com/gopherscope/gopherscope/stdlib/internal/format/dense"
)

// toLPS gives the signs that take each anatomical space to LPS.
var toLPS = map[string][3]float64{
	"lps": {1, 1, 1}, "left-posterior-superior": {1, 1, 1},
	"ras": {-1, -1, 1}, "right-anterior-superior": {-1, -1, 1},
	"las": {1, -1, 1}, "left-anterior-superior": {1, -1, 1},
}

var (
	vectors = regexp.MustCompile(`(?i)\([^)]*\)|none`)
	quoted  = regexp.MustCompile(`"(?:[^"\\]|\\.)*"|[^"\s]+`)
)

// place sets the geometry. The fields list axes fastest first.
func place(f *dense.File, h *dense.Fields) {
	rank := len(f.Shape)
	f.Spacing, f.Direction = slices.Repeat([]float64{1}, rank), make([][3]float64, rank)
	spacings := h.Floats(rank, "spacings")
	mins, maxs := h.Floats(rank, "axis mins"), h.Floats(rank, "axis maxs")
	kinds, units := perAxis(h.Text("kinds"), rank), perAxis(h.Text("units"), rank)
	centres := perAxis(h.Text("centerings", "centers"), rank)
	given, space := false, 0
	unit := ""
	for k := range rank {
		axis, step, cell := rank-1-k, math.NaN(), strings.EqualFold(centres[k], "cell")
		if spacings != nil {
			step = spacings[k]
		}
		if intervals := f.Shape[axis] - 1; math.IsNaN(step) && mins != nil && maxs != nil {
			if cell {
				intervals++
			}
			step = (maxs[k] - mins[k]) / float64(intervals)
		}
		if step != 0 && dense.Finite(step) {
			given = true
		} else {
			step = 1
		}
		f.Spacing[axis] = math.Abs(step)
		switch kind := strings.ToLower(kinds[k]); {
		case kind == "time":
			f.TimeUnit = units[k]
		case space < 3 && slices.Contains([]string{"", "domain", "space", "???", "none"}, kind):
			f.Direction[axis][space], unit = math.Copysign(1, step), units[k]
			if mins != nil && dense.Finite(mins[k]) {
				if f.Origin[space] = mins[k]; cell {
					f.Origin[space] += step / 2
				}
			}
			space++
		}
	}
	if h.Text("space directions") != "" {
		orient(f, h)
	} else {
		f.SetUnit(unit)
		if !given {
			f.Spacing = nil
		}
	}
}

// orient sets the geometry from the fields that place the array in a space.
func orient(f *dense.File, h *dense.Fields) {
	name := strings.ToLower(h.Text("space"))
	signs, anatomical := toLPS[strings.TrimSuffix(strings.TrimSuffix(name, "-time"), "t")]
	if f.Frame = "scanner"; !anatomical {
		signs, f.Frame = [3]float64{1, 1, 1}, ""
	}
	// A fourth component is time.
	vector := func(field, text string) (v [3]float64, time float64) {
		text = strings.Trim(text, "() ")
		parts := h.Parse(field, strings.ReplaceAll(text, ",", " "), max(strings.Count(text, ",")+1, len(strings.Fields(text))))
		for i, x := range parts {
			if i < 3 {
				v[i] = x*signs[i] + 0
			} else {
				time = x
			}
		}
		return v, time
	}
	rank := len(f.Shape)
	directions := vectors.FindAllString(h.Text("space directions"), -1)
	if len(directions) != rank {
		h.Failf("its space directions has %d entries; want %d", len(directions), rank)
		return
	}
	for k, text := range directions {
		axis := rank - 1 - k
		if f.Direction[axis] = [3]float64{}; text[0] != '(' {
			continue
		}
		step, time := vector("space directions", text)
		if !f.SetStep(axis, step, dense.Tidy(dense.Length(step))) && time != 0 && dense.Finite(time) {
			f.Spacing[axis] = math.Abs(time)
		}
	}
	f.Origin = [3]float64{}
	if text := h.Text("space origin"); text != "" && !strings.EqualFold(text, "none") {
		if origin, _ := vector("space origin", text); dense.Finite(dense.Length(origin)) {
			f.Origin = origin
		}
	}
	f.SetUnit(perAxis(h.Text("space units"), 1)[0])
}

// perAxis returns the first n words of a field, which may be quoted, with "" for those that are missing.
func perAxis(text string, n int) []string {
	words := make([]string, n)
	for i, word := range quoted.FindAllString(text, n) {
		words[i] = dense.Unquote(word)
	}
	return words
}
