package zarr

import (
	"cmp"
	"encoding/json"
	"math"
	"path"
	"slices"
	"strings"

	"github.com/gopherscope/gopherscope/stdlib/internal/format/dense"
)

// image is the attributes of a group that is an image of OME-Zarr: under the name ome from version 0.5 on.
type image struct {
	OME         *image       `json:"ome,omitempty"`
	Version     string       `json:"version,omitempty"`
	Multiscales []multiscale `json:"multiscales,omitempty"`
	Own         *own         `json:"gopherscope,omitempty"`
}

type multiscale struct {
	Version    string      `json:"version,omitempty"`
	Name       string      `json:"name"`
	Axes       []axis      `json:"axes"`
	Datasets   []dataset   `json:"datasets"`
	Transforms []transform `json:"coordinateTransformations,omitempty"`
	Method     string      `json:"type,omitempty"`
}

type axis struct {
	Name string `json:"name"`
	Type string `json:"type,omitempty"`
	Unit string `json:"unit,omitempty"`
}

// UnmarshalJSON also takes a bare name, as version 0.3 has.
func (a *axis) UnmarshalJSON(text []byte) error {
	type fields axis
	if json.Unmarshal(text, &a.Name) == nil {
		return nil
	}
	return json.Unmarshal(text, (*fields)(a))
}

type dataset struct {
	Path       string      `json:"path"`
	Transforms []transform `json:"coordinateTransformations"`
}

type transform struct {
	Type        string    `json:"type"`
	Scale       []float64 `json:"scale,omitempty"`
	Translation []float64 `json:"translation,omitempty"`
}

// own is what OME-Zarr cannot say of an array that we wrote.
type own struct {
	Order     []int        `json:"order,omitempty"`     // the stored axis that each of the array's is
	Direction [][3]float64 `json:"direction,omitempty"` // of each stored axis, in LPS
	Normal    [3]float64   `json:"normal,omitzero"`
	Depth     float64      `json:"depth,omitzero"` // the z of a slice's origin, in mm
	Frame     string       `json:"frame,omitempty"`
}

// A resolution is one level of an image.
type resolution struct {
	own
	number     int
	axes       []axis
	transforms []transform
	damaged    bool
}

// imageMark is the key, among the levels, that says that their group is an image. No file has that name.
const imageMark = "\x00"

// resolutions returns the levels that a group's attributes describe, by their keys within it.
func resolutions(attributes json.RawMessage) map[string]resolution {
	var outer image
	err := json.Unmarshal(attributes, &outer) // it reads on past a field of the wrong type
	levels := map[string]resolution{}
	for k, m := range slices.Backward(cmp.Or(outer.OME, &outer).Multiscales) {
		for number, d := range m.Datasets {
			levels[imageMark] = resolution{}
			levels[path.Clean(d.Path)] = resolution{*cmp.Or(outer.Own, new(own)), k + number, m.Axes, slices.Concat(d.Transforms, m.Transforms), err != nil}
		}
	}
	return levels
}

// seconds gives those in each unit of time.
var seconds = map[string]float64{
	"day": 86400, "hour": 3600, "minute": 60, "second": 1, "millisecond": 1e-3, "microsecond": 1e-6, "nanosecond": 1e-9, "picosecond": 1e-12,
}

// timeUnits gives OME's names for the units of time that a geometry has.
var timeUnits = map[string]string{"s": "second", "ms": "millisecond", "us": "microsecond"}

// place gives an array the geometry of its level.
func (r resolution) place(f *dense.File) {
	rank := len(f.Shape)
	f.Format = "OME-Zarr"
	if r.axes == nil && rank <= 5 { // before version 0.3
		r.axes = []axis{{Name: "t"}, {Name: "c"}, {Name: "z"}, {Name: "y"}, {Name: "x"}}[5-rank:]
	}
	g := dense.Geometry{Spacing: slices.Repeat([]float64{1}, rank), Direction: make([][3]float64, rank), Normal: r.Normal, Frame: r.Frame}
	start, sound := make([]float64, rank), len(r.axes) == rank && !r.damaged
	for _, t := range r.transforms {
		if sound = sound && (t.Type == "identity" || t.Type == "scale" && len(t.Scale) == rank || t.Type == "translation" && len(t.Translation) == rank); !sound {
			break
		}
		for k := range rank {
			switch t.Type {
			case "scale":
				g.Spacing[k], start[k] = g.Spacing[k]*t.Scale[k], start[k]*t.Scale[k]
			case "translation":
				start[k] += t.Translation[k]
			}
		}
	}
	if sound {
		r.orient(f, &g, start)
	}
	if _, err := g.Filled(rank); err != nil || !sound {
		f.Warnf("its axes or their scales are not as OME-Zarr has them, so its spacing is taken to be 1 mm")
		return
	}
	f.Geometry = g
}

// orient gives the axes their directions and units. Those in space go by their names if these are x, y and z, and else by their order.
func (r resolution) orient(f *dense.File, g *dense.Geometry, start []float64) {
	letters, space, named := []byte(strings.Repeat("Q", len(r.axes))), []int{}, ""
	for k, a := range slices.Backward(r.axes) {
		name := strings.ToLower(a.Name)
		switch cmp.Or(a.Type, map[string]string{"x": "space", "y": "space", "z": "space", "t": "time", "c": "channel"}[name]) {
		case "space":
			space, named = append(space, k), named+name
		case "channel":
			letters[k] = 'C'
		case "time":
			letters[k] = 'T'
			for short, long := range timeUnits {
				if long == a.Unit {
					g.TimeUnit = short
				}
			}
			if g.TimeUnit == "" && seconds[a.Unit] > 0 {
				g.Spacing[k], g.TimeUnit = dense.Tidy(g.Spacing[k]*seconds[a.Unit]), "s"
			}
		}
	}
	byName := len(named) == len(space) && string(slices.Sorted(slices.Values([]byte(named)))) == "xyz"[:min(len(space), 3)]
	g.Origin[2] = r.Depth
	for n, k := range space[:min(len(space), 3)] {
		if byName {
			n = int(named[n] - 'x')
		}
		scale, unit := dense.UnitOfLength(r.axes[k].Unit)
		if scale == 0 && r.axes[k].Unit != "" {
			f.Warnf("its unit %.40q is not known, and is taken to be mm", r.axes[k].Unit)
		}
		letters[k], scale, g.FileUnit = "XYZ"[n], cmp.Or(scale, 1), cmp.Or(g.FileUnit, unit)
		g.Direction[k][n], g.Spacing[k], g.Origin[n] = math.Copysign(1, g.Spacing[k]), dense.Tidy(math.Abs(g.Spacing[k])*scale), dense.Tidy(start[k]*scale)
	}
	if len(r.Direction) == len(letters) {
		g.Direction = r.Direction
	}
	if r.Order == nil && slices.Contains(letters, 'C') {
		g.FileDetails = dense.Details{Letters: string(letters)}
	}
}

var lengthUnits = map[string]string{"m": "meter", "cm": "centimeter", "": "millimeter", "mm": "millimeter", "um": "micrometer", "nm": "nanometer"}

// An arrangement is how an array is stored as an image.
type arrangement struct {
	order []int // the array's axis that each stored one is
	axes  []axis
}

// arrange returns time, channels and space in the order that OME-Zarr demands, or nil if it cannot hold the array.
func arrange(h dense.Header) *arrangement {
	space, others := dense.Reversed(h.SpaceAxes()), []int{}
	for k := range h.Shape {
		if !h.InSpace(k) {
			others = append(others, k)
		}
	}
	if len(space) < 2 || len(others) > 2 {
		return nil
	}
	letters := h.Details().Letters
	components, kind := h.Components()
	isChannel := func(k int) bool {
		if len(letters) == len(h.Shape) && strings.ContainsAny(letters[k:k+1], "TCS") {
			return letters[k] != 'T'
		}
		return k > space[0] && (k != components || !dense.IsSeries(kind)) || k == 1
	}
	if len(others) == 2 && isChannel(others[0]) && !isChannel(others[1]) {
		slices.Reverse(others)
	}
	a := &arrangement{order: append(others, space...)}
	for n, k := range others {
		if n == 1 || len(others) == 1 && isChannel(k) {
			a.axes = append(a.axes, axis{"c", "channel", ""})
		} else {
			a.axes = append(a.axes, axis{"t", "time", timeUnits[h.TimeUnit]})
		}
	}
	for _, name := range []string{"z", "y", "x"}[3-len(space):] {
		a.axes = append(a.axes, axis{name, "space", lengthUnits[h.InFileUnit().FileUnit]})
	}
	return a
}

// describe returns the attributes of an image whose levels take every so many voxels along each axis of the array.
func (a *arrangement) describe(h dense.Header, steps [][]int, format int) image {
	m, g := multiscale{Name: "image", Axes: a.axes, Method: "nearest"}, h.InFileUnit()
	for number, every := range steps {
		scale, start := make([]float64, len(a.order)), make([]float64, len(a.order))
		for n, k := range a.order {
			if scale[n] = cmp.Or(math.Abs(g.Spacing[k]), 1) * float64(every[k]); g.InSpace(k) {
				start[n] = g.Origin[len(a.order)-1-n]
			}
		}
		m.Datasets = append(m.Datasets, dataset{levelKey(number), []transform{{Type: "scale", Scale: scale}, {Type: "translation", Translation: start}}})
	}
	extra := &own{Normal: h.Normal, Frame: h.Frame}
	if len(h.SpaceAxes()) == 2 {
		extra.Depth = h.Origin[2]
	}
	if turned(h.Geometry) {
		extra.Direction = h.Only(a.order).Direction
	}
	if !slices.IsSorted(a.order) {
		for k := range a.order {
			extra.Order = append(extra.Order, slices.Index(a.order, k))
		}
	}
	if format == 2 {
		m.Version = "0.4"
		return image{Multiscales: []multiscale{m}, Own: extra}
	}
	return image{OME: &image{Version: "0.5", Multiscales: []multiscale{m}}, Own: extra}
}

// turned reports whether the axes in space are not z, y and x.
func turned(g dense.Geometry) bool { return dense.Geometry{Direction: g.Direction}.Placed() }
