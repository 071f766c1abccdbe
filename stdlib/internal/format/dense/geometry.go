package dense

import (
	"fmt"
	"math"
	"slices"
	"strings"
)

// Geometry has the fields of volume.Geometry, which documents them. Here Spacing is nil where a file gives none.
type Geometry struct {
	Spacing   []float64
	Origin    [3]float64
	Direction [][3]float64
	Normal    [3]float64
	Frame     string
	FileUnit  string
	TimeUnit  string

	FileDetails any // Details, or nil where no file has placed the array
}

// Axes returns the directions of an array that says nothing of them: its last three axes are z, y and x.
// If channels is set, a last axis that is not in space follows those.
func Axes(rank int, channels bool) [][3]float64 {
	directions := make([][3]float64, rank)
	if channels {
		rank--
	}
	for k := range min(rank, 3) {
		directions[rank-1-k][k] = 1
	}
	return directions
}

// Filled returns a copy for an array of the given rank, with defaults in place of nil slices.
func (g Geometry) Filled(rank int) (Geometry, error) {
	g.Spacing, g.Direction = slices.Clone(g.Spacing), slices.Clone(g.Direction)
	if g.Spacing == nil {
		g.Spacing = slices.Repeat([]float64{1}, rank)
	}
	if g.Direction == nil {
		g.Direction = Axes(rank, false)
	}
	if len(g.Spacing) != rank || len(g.Direction) != rank {
		return g, fmt.Errorf("the array has %d axes, but its geometry has %d spacings and %d directions", rank, len(g.Spacing), len(g.Direction))
	}
	for axis, spacing := range g.Spacing {
		if !Finite(spacing+Length(g.Direction[axis])) || g.InSpace(axis) && spacing <= 0 {
			return g, fmt.Errorf("axis %d has the spacing %v and the direction %v; want finite numbers and a spacing above 0", axis, spacing, g.Direction[axis])
		}
	}
	if n := len(g.SpaceAxes()); n > 3 {
		return g, fmt.Errorf("%d axes have a direction; at most 3 can", n)
	}
	if !Finite(Length(g.Origin) + Length(g.Normal)) {
		return g, fmt.Errorf("the origin %v or the normal %v is not finite", g.Origin, g.Normal)
	}
	return g, nil
}

// InSpace reports whether an axis runs through space.
func (g Geometry) InSpace(axis int) bool { return g.Direction[axis] != [3]float64{} }

// SpaceAxes returns the axes that run through space, fastest first.
func (g Geometry) SpaceAxes() []int {
	var axes []int
	for axis := range slices.Backward(g.Direction) {
		if g.InSpace(axis) {
			axes = append(axes, axis)
		}
	}
	return axes
}

// HasChannels reports whether the last axis holds the components of a voxel, such as its colours.
func (g Geometry) HasChannels() bool {
	return len(g.SpaceAxes()) > 0 && !g.InSpace(len(g.Direction)-1)
}

// Placed reports whether the geometry says more than the spacing.
func (g Geometry) Placed() bool {
	for k, axis := range g.SpaceAxes() {
		if g.Direction[axis][k] != 1 {
			return true
		}
	}
	return g.Frame != "" || g.Origin != [3]float64{}
}

// Step returns the move from one voxel to the next along an axis.
func (g Geometry) Step(axis int) [3]float64 { return Scale(g.Direction[axis], g.Spacing[axis]) }

// SetStep sets an axis's spacing and direction from the move between its voxels, and reports whether that is usable.
// A nominal spacing that agrees with the step is kept as it is written.
func (g *Geometry) SetStep(axis int, step [3]float64, nominal float64) bool {
	length := Length(step)
	if !Finite(length) || length == 0 {
		return false
	}
	if math.Abs(nominal-length) <= 1e-5*length {
		length = nominal
	}
	g.Spacing[axis] = length
	g.Direction[axis] = [3]float64{step[0]/length + 0, step[1]/length + 0, step[2]/length + 0}
	return true
}

// Basis returns the steps of the axes in space, fastest first, made up to three by steps at right angles to them.
func (g Geometry) Basis() (steps [3][3]float64) {
	axes := g.SpaceAxes()
	steps[0] = [3]float64{1, 0, 0}
	for k, axis := range axes {
		steps[k] = g.Step(axis)
	}
	if len(axes) < 2 {
		if steps[1] = Unit(Cross([3]float64{0, 0, 1}, steps[0])); steps[1] == [3]float64{} {
			steps[1] = [3]float64{0, 1, 0}
		}
	}
	if len(axes) < 3 {
		if steps[2] = g.Normal; steps[2] == [3]float64{} {
			steps[2] = Unit(Cross(steps[0], steps[1]))
		}
	}
	return steps
}

// units gives the millimetres in each unit of length that a geometry may be in.
var units = map[string]float64{"m": 1e3, "cm": 10, "mm": 1, "um": 1e-3, "nm": 1e-6}

// unitNames gives the other ways to write units, in lower case and the singular: so many of which unit.
var unitNames = map[string]struct {
	count float64
	unit  string
}{
	"km": {1e3, "m"}, "meter": {1, "m"}, "dm": {10, "cm"}, "centimeter": {1, "cm"}, "millimeter": {1, "mm"}, "inch": {25.4, "mm"},
	"inche": {25.4, "mm"}, "in": {25.4, "mm"}, "μm": {1, "um"}, `\u00b5m`: {1, "um"}, `\u03bcm`: {1, "um"},
	"micron": {1, "um"}, "micrometer": {1, "um"}, "nanometer": {1, "nm"}, "å": {0.1, "nm"}, `\u00c5`: {0.1, "nm"},
	`\u212b`: {0.1, "nm"}, "a": {0.1, "nm"}, "angstrom": {0.1, "nm"}, "ångström": {0.1, "nm"}, "angstroem": {0.1, "nm"},
	"pm": {1e-3, "nm"}, "picometer": {1e-3, "nm"},
}

// UnitOfLength returns the millimetres in the named unit, or 0 if the name is not known, and the unit to keep its lengths in.
func UnitOfLength(name string) (millimetres float64, unit string) {
	name = strings.NewReplacer("\xb5m", "um", "\xc5", "a").Replace(strings.ReplaceAll(name, "µ", "u")) // Latin-1
	name = strings.Replace(strings.ToLower(strings.TrimSpace(name)), "metre", "meter", 1)
	if len(name) > 4 {
		name = strings.TrimSuffix(name, "s")
	}
	if other, ok := unitNames[name]; ok {
		return other.count * units[other.unit], other.unit
	} else if units[name] > 0 {
		return units[name], name
	}
	return 0, ""
}

// SetUnit converts lengths that are in the named unit to millimetres. It ignores a name that it does not know.
func (g *Geometry) SetUnit(name string) {
	if scale, unit := UnitOfLength(name); scale > 0 {
		*g = g.scaled(scale)
		g.FileUnit = unit
	}
}

// InFileUnit returns a copy with lengths in FileUnit.
func (g Geometry) InFileUnit() Geometry {
	if scale, ok := units[g.FileUnit]; ok {
		return g.scaled(1 / scale)
	}
	g.FileUnit = ""
	return g
}

func (g Geometry) scaled(scale float64) Geometry {
	if scale == 1 {
		return g
	}
	g.Spacing = slices.Clone(g.Spacing)
	for axis := range g.Spacing {
		if g.InSpace(axis) {
			g.Spacing[axis] = Tidy(g.Spacing[axis] * scale)
		}
	}
	for k := range 3 {
		g.Origin[k], g.Normal[k] = Tidy(g.Origin[k]*scale), Tidy(g.Normal[k]*scale)
	}
	return g
}
