package nrrd

import (
	"cmp"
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

// inSpace lists the kinds of axis that may be in space.
var inSpace = []string{"", "domain", "space", "???", "none"}

var (
	knownKind = regexp.MustCompile(`(?i)^(list|time|point|(covariant-)?vector|normal|complex|quaternion|[234]-(vector|gradient|normal|color)|` +
		`(RGBA?|HSV|XYZ)-color|[23]D-(masked-)?(symmetric-)?matrix)$`)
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
	var spaceUnits []string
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
		case kind == "time" || kind == "list" && units[k] != "":
			f.TimeUnit = units[k]
		case space < 3 && slices.Contains(inSpace, kind):
			f.Direction[axis][space], spaceUnits = math.Copysign(1, step), append(spaceUnits, units[k])
			if mins != nil && dense.Finite(mins[k]) {
				if f.Origin[space] = mins[k]; cell {
					f.Origin[space] += step / 2
				}
			}
			space++
		}
	}
	d := dense.Details{UnitUnread: true}
	if h.Text("space directions") != "" {
		d.Measurement = orient(f, h)
	} else {
		scales := setUnits(f, spaceUnits)
		for k, axis := range f.SpaceAxes() {
			f.Spacing[axis], f.Origin[k] = dense.Tidy(f.Spacing[axis]*scales[k]), dense.Tidy(f.Origin[k]*scales[k])
		}
		if !given {
			f.Spacing = nil
		}
	}
	for _, axis := range slices.Backward(f.OtherAxes()) {
		if kind := kinds[rank-1-axis]; knownKind.MatchString(kind) {
			d.Kind, d.Count = kind, f.Shape[axis]
		}
	}
	f.FileDetails = d
}

// setUnits notes the unit of the first of x, y and z that has one, and returns the millimetres in the unit of each.
func setUnits(f *dense.File, names []string) (scales [3]float64) {
	first := 1.0
	for k, name := range slices.Backward(names) {
		if scale, unit := dense.UnitOfLength(name); scale > 0 {
			scales[k], first, f.FileUnit = scale, scale, unit
		}
	}
	for k := range scales {
		scales[k] = cmp.Or(scales[k], first)
	}
	return scales
}

// orient sets the geometry from the fields that place the array in a space, and returns the measurement frame.
func orient(f *dense.File, h *dense.Fields) (measurement [3][3]float64) {
	name := strings.ToLower(h.Text("space"))
	signs, anatomical := toLPS[strings.TrimSuffix(strings.TrimSuffix(name, "-time"), "t")]
	if f.Frame = "scanner"; !anatomical {
		signs, f.Frame = [3]float64{1, 1, 1}, ""
	}
	units := perAxis(h.Text("space units"), 4)
	scales := setUnits(f, units[:3])
	// A fourth component is time.
	vector := func(field, text string, scales [3]float64) (v [3]float64, time float64) {
		text = strings.Trim(text, "() ")
		parts := h.Parse(field, strings.ReplaceAll(text, ",", " "), max(strings.Count(text, ",")+1, len(strings.Fields(text))))
		for i, x := range parts {
			if i < 3 {
				if v[i] = x*signs[i] + 0; scales[i] != 1 {
					v[i] = dense.Tidy(v[i] * scales[i])
				}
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
		return measurement
	}
	for k, text := range directions {
		axis := rank - 1 - k
		if f.Direction[axis] = [3]float64{}; text[0] != '(' {
			continue
		}
		step, time := vector("space directions", text, scales)
		if !f.SetStep(axis, step, dense.Tidy(dense.Length(step))) && time != 0 && dense.Finite(time) {
			f.Spacing[axis], f.TimeUnit = math.Abs(time), cmp.Or(units[3], f.TimeUnit)
		}
	}
	f.Origin = [3]float64{}
	if text := h.Text("space origin"); text != "" && !strings.EqualFold(text, "none") {
		if origin, _ := vector("space origin", text, scales); dense.Finite(dense.Length(origin)) {
			f.Origin = origin
		}
	}
	if axes := vectors.FindAllString(h.Text("measurement frame"), -1); len(axes) >= 3 && !slices.Contains(axes, "none") {
		for k := range measurement {
			measurement[k], _ = vector("measurement frame", axes[k], [3]float64{1, 1, 1})
		}
	}
	return measurement
}

// perAxis returns the first n words of a field, which may be quoted, with "" for those that are missing.
func perAxis(text string, n int) []string {
	words := make([]string, n)
	for i, word := range quoted.FindAllString(text, n) {
		words[i] = dense.Unquote(word)
	}
	return words
}
