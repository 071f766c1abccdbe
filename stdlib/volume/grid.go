package volume

import (
	"fmt"
	"math"
	"slices"

	"github.com/gopherscope/gopherscope/internal/numeric"
	"github.com/gopherscope/gopherscope/stdlib/internal/format/dense"
	"github.com/gopherscope/gopherscope/stdlib/internal/raw"
)

// A grid is where the voxels of a volume or a stream lie. Its geometry is filled, and its own.
type grid struct {
	dense.Geometry
	shape []int
}

func gridOf(source Source) grid {
	switch s := source.(type) {
	case *Volume:
		if s != nil && s.Data != nil {
			return grid{s.filled(len(s.Data.Shape())), s.Data.Shape()}
		}
	case *Stream:
		if s != nil {
			return grid{s.filled(len(s.Shape())), s.Shape()}
		}
	}
	raw.Failf("volume: want a volume or a stream, have nil")
	return grid{}
}

func (g grid) String() string {
	space := g.space()
	return fmt.Sprintf("%v voxels of %.6g mm from %.6g, oriented %s", numeric.Pick(g.shape, space), numeric.Pick(g.Spacing, space), g.Origin, Geometry(g.Geometry).Orientation())
}

// axesWhere returns the axes that pass a test, slowest first.
func (g grid) axesWhere(test func(axis int) bool) (axes []int) {
	for axis := range g.shape {
		if test(axis) {
			axes = append(axes, axis)
		}
	}
	return axes
}

func (g grid) space() []int { return g.axesWhere(g.InSpace) }

// longSpace leaves out the axes of one voxel, which lie the same whichever way they point.
func (g grid) longSpace() []int {
	return g.axesWhere(func(axis int) bool { return g.InSpace(axis) && g.shape[axis] != 1 })
}

func (g grid) long() []int { return g.axesWhere(func(axis int) bool { return g.shape[axis] != 1 }) }

// move puts the origin at an index along an axis.
func (g *grid) move(axis int, index float64) { g.Origin = dense.Add(g.Origin, index, g.Step(axis)) }

func (g *grid) flip(axis int) {
	g.move(axis, float64(g.shape[axis]-1))
	g.Direction[axis] = dense.Add([3]float64{}, -1, g.Direction[axis])
}

// A turn takes an array onto another grid with no interpolation: it is flipped, transposed, and then given that grid's
// shape, which changes only axes of length 1.
type turn struct {
	flips, order []int
	onto         grid
}

// turnOnto returns the turn that gives g the axes in space of another grid, or false if their voxels lie in other places.
func (g grid) turnOnto(to grid) (turn, bool) {
	// A bare array beside a scan goes by index, even if the scan happens to fill its box the other way round.
	if g.Placed() || to.Frame == "" {
		if sources, flips, ok := g.match(to); ok {
			return g.arranged(to, sources, flips), true
		}
	}
	if !g.Placed() || !to.Placed() {
		return g.byIndex(to)
	}
	// A mask that was drawn in ITK lies where that puts its scan.
	if sources, flips, ok := (grid{g.AsITK(), g.shape}).match(grid{to.AsITK(), to.shape}); ok {
		return g.arranged(to, sources, flips), true
	}
	return turn{}, false
}

// byIndex is turnOnto for where one of the two says nothing of its place.
func (g grid) byIndex(to grid) (turn, bool) {
	from, want := g.longSpace(), to.longSpace()
	if len(from) != len(want) { // an array cannot say that an axis is time
		return turn{order: g.axesWhere(func(int) bool { return true }), onto: to}, slices.Equal(numeric.Pick(g.shape, g.long()), numeric.Pick(to.shape, to.long()))
	}
	a, b := numeric.Pick(g.Spacing, from), numeric.Pick(to.Spacing, want)
	sized := func(spacing float64) bool { return spacing != 1 }
	similar := func(x, y float64) bool { return math.Abs(x/y-1) < 1e-3 }
	if !slices.Equal(numeric.Pick(g.shape, from), numeric.Pick(to.shape, want)) ||
		slices.ContainsFunc(a, sized) && slices.ContainsFunc(b, sized) && !slices.EqualFunc(a, b, similar) {
		return turn{}, false
	}
	return g.arranged(to, from, nil), true
}

// match returns g's axis for each long axis in space of another grid, and those of them that run against it.
// It reports whether every voxel then lies on one of the other's.
func (g grid) match(to grid) (sources, flips []int, ok bool) {
	const tolerance = 0.1 // voxels; files round their directions, and that adds up along an axis
	left, want := g.longSpace(), to.longSpace()
	if len(left) != len(want) {
		return nil, nil, false
	}
	origin := g.Origin
	var drifts [][3]float64 // how far apart the two grids grow along each axis
	for _, axis := range want {
		k := slices.IndexFunc(left, func(a int) bool {
			return g.shape[a] == to.shape[axis] && math.Abs(dense.Dot(dense.Unit(g.Step(a)), dense.Unit(to.Step(axis)))) > 0.99
		})
		if k < 0 {
			return nil, nil, false
		}
		source, last := left[k], float64(to.shape[axis]-1)
		step := g.Step(source)
		if dense.Dot(step, to.Step(axis)) < 0 {
			origin, step, flips = dense.Add(origin, last, step), dense.Scale(step, -1), append(flips, source)
		}
		sources, left = append(sources, source), slices.Delete(left, k, k+1)
		drifts = append(drifts, dense.Scale(dense.Add(step, -1, to.Step(axis)), last))
	}
	duals := to.duals()
	for corner := range 1 << len(drifts) {
		apart := dense.Add(origin, -1, to.Origin)
		for k, drift := range drifts {
			apart = dense.Add(apart, float64(corner>>k&1), drift)
		}
		for _, dual := range duals {
			if !(math.Abs(dense.Dot(dual, apart)) <= tolerance) {
				return nil, nil, false
			}
		}
	}
	return sources, flips, true
}

// duals returns the gradients in the world of the indices along the steps of the Basis.
func (g grid) duals() (duals [3][3]float64) {
	steps := g.Basis()
	for k := range duals {
		across := dense.Cross(steps[(k+1)%3], steps[(k+2)%3])
		duals[k] = dense.Scale(across, 1/dense.Dot(across, steps[k]))
	}
	return duals
}

// arranged returns the turn that makes the given axes of g the long axes in space of another grid.
func (g grid) arranged(to grid, sources, flips []int) turn {
	onto, others := g.withSpaceOf(to)
	t := turn{flips: flips, onto: onto}
	for axis, n := range onto.shape {
		if !onto.InSpace(axis) {
			t.order, others = append(t.order, others[0]), others[1:]
		} else if n != 1 {
			t.order, sources = append(t.order, sources[0]), sources[1:]
		}
	}
	t.order = append(t.order, g.axesWhere(func(axis int) bool { return !slices.Contains(t.order, axis) })...)
	return t
}

// withSpaceOf returns a grid with another's axes in space in place of g's, and with g's other axes, which it also lists.
func (g grid) withSpaceOf(to grid) (out grid, others []int) {
	out.Geometry = to.Geometry
	out.Spacing, out.Direction, out.TimeUnit = []float64{}, [][3]float64{}, g.TimeUnit
	if own, d := g.Details(), to.Details(); own != d {
		// What a file says of its components stays with the data, and what it says of the world goes with the grid.
		d.Letters, d.Count, d.Kind, d.Intent, d.Parameters, d.Measurement = own.Letters, own.Count, own.Kind, own.Intent, own.Parameters, own.Measurement
		out.FileDetails = d
	}
	take := func(from grid, axis int) {
		out.shape, out.Spacing, out.Direction = append(out.shape, from.shape[axis]), append(out.Spacing, from.Spacing[axis]), append(out.Direction, from.Direction[axis])
	}
	space, slots := to.space(), len(g.space())
	for axis := range g.shape {
		if !g.InSpace(axis) {
			take(g, axis)
			others = append(others, axis)
			continue
		}
		for slots--; len(space) > slots; space = space[1:] {
			take(to, space[0])
		}
	}
	for _, axis := range space {
		take(to, axis)
	}
	return out, others
}

// mustTurnOnto is turnOnto, and panics where that fails.
func (g grid) mustTurnOnto(to grid) turn {
	t, ok := g.turnOnto(to)
	if !ok {
		raw.Failf("volume: the grids differ: one has %v, and the other %v; bring one onto the other, as with "+
			"labels.ResampleOnto(scan, ndimage.Nearest), or if its geometry is wrong, use scan.WithData(labels.Data); to go by index, use the Data of both", g, to)
	}
	return t
}

// keepsOrder reports whether the turn leaves every element of an array with the given shape where it is in memory.
func (t turn) keepsOrder(shape []int) bool {
	return len(t.flips) == 0 && slices.IsSorted(slices.DeleteFunc(slices.Clone(t.order), func(axis int) bool { return shape[axis] == 1 }))
}
