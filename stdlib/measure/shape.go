package measure

import (
	"cmp"
	"math"
	"slices"

	"gonum.org/v1/gonum/mat"

	"github.com/gopherscope/gopherscope/stdlib/internal/format/dense"
	"github.com/gopherscope/gopherscope/stdlib/volume"
)

// A grid takes (plane, row, column) to the world. A picture's planes have no step.
type grid struct {
	picture bool
	origin  [3]float64
	steps   [3][3]float64
	voxel   float64 // mm³
}

func gridOf(v *volume.Volume) grid {
	g := grid{picture: len(v.Spacing) == 2, origin: v.Origin, voxel: v.VoxelVolume()}
	for axis := range v.Spacing {
		g.steps[3-len(v.Spacing)+axis] = dense.Geometry(v.Geometry).Step(axis)
	}
	return g
}

// move returns the step in the world for a step in the indices.
func (g grid) move(z, y, x float64) [3]float64 {
	return dense.Add(dense.Add(dense.Scale(g.steps[0], z), y, g.steps[1]), x, g.steps[2])
}

func (g grid) columns() []string {
	names := []string{"voxels", "volume", "surface", "diameter", "major", "middle", "minor"}
	if g.picture {
		names = []string{"voxels", "volume", "area", "surface", "diameter", "major", "minor"}
	}
	return append(names, "major_x", "major_y", "major_z", "centre_x", "centre_y", "centre_z", "first_z", "first_y", "first_x", "last_z", "last_y", "last_x")
}

// row returns the columns for a shape.
func (g grid) row(s *shape) []any {
	n := float64(s.voxels)
	row := []any{s.voxels, n * g.voxel}
	if g.picture {
		row = append(row, n*g.pixel())
	}
	row = append(row, g.surface(s))
	if s.voxels == 0 {
		return append(row, slices.Repeat([]any{math.NaN()}, len(g.columns())-len(row))...)
	}
	axes, major := g.axes(s)
	row = append(row, g.diameter(s))
	at := func(k int) float64 { return float64(s.start[k]) + s.sums[k]/n }
	centre := dense.Add(g.origin, 1, g.move(at(0), at(1), at(2)))
	for _, x := range slices.Concat(axes, major[:], centre[:]) {
		row = append(row, x)
	}
	return append(row, s.low[0], s.low[1], s.low[2], s.high[0]-1, s.high[1]-1, s.high[2]-1)
}

func (g grid) pixel() float64 { return dense.Length(dense.Cross(g.steps[1], g.steps[2])) }

// surface counts where lines of voxels leave the shape, in 13 directions or a picture's 4, as in Lehmann and Legland,
// Efficient N-dimensional surface estimation using Crofton formula and run-length encoding, Insight Journal, 2012.
func (g grid) surface(s *shape) float64 {
	// The share of all directions that is nearest to an axis, to the diagonal of a face, and to that of a cube.
	shares, factor := [4]float64{1: 2 * 0.04577789120476, 2: 2 * 0.03698062787608, 3: 2 * 0.03519563978232}, 4*g.voxel
	rows := nextRows[:]
	if g.picture {
		shares, factor, rows = [4]float64{1: 0.25, 2: 0.25}, math.Pi*g.pixel(), rows[:1]
	}
	sum := shares[1] * float64(s.runs) / dense.Length(g.steps[2])
	for k, step := range rows {
		for i, pairs := range s.pairs[k] {
			z, y, x := step[0], step[1], i-1
			sum += shares[z*z+y*y+x*x] * float64(s.voxels-pairs) / dense.Length(g.move(float64(z), float64(y), float64(x)))
		}
	}
	return factor * sum
}

// axes returns the lengths of the axes, the longest first, and that one's direction, whose largest part is positive.
func (g grid) axes(s *shape) (lengths []float64, major [3]float64) {
	n, moments := float64(s.voxels), mat.NewSymDense(3, nil)
	for j, a := range g.steps {
		for k, b := range g.steps {
			covariance := s.products[j][k]/n - s.sums[j]*s.sums[k]/n/n
			moments.RankTwo(moments, covariance/2, mat.NewVecDense(3, a[:]), mat.NewVecDense(3, b[:]))
		}
	}
	rank := 3
	if g.picture {
		rank = 2
	}
	var eigen mat.EigenSym
	if !eigen.Factorize(moments, true) {
		return slices.Repeat([]float64{math.NaN()}, rank), [3]float64{math.NaN(), math.NaN(), math.NaN()}
	}
	for _, moment := range slices.Backward(eigen.Values(nil)[3-rank:]) {
		lengths = append(lengths, 2*math.Sqrt(float64(rank+2)*max(moment, 0)))
	}
	var vectors mat.Dense
	eigen.VectorsTo(&vectors)
	mat.Col(major[:], 2, &vectors)
	if slices.Max(major[:]) < -slices.Min(major[:]) {
		major = dense.Scale(major, -1)
	}
	return lengths, major
}

// diameter tries only the corners of each plane's convex hull, from the outermost in, until no pair can do better.
func (g grid) diameter(s *shape) float64 {
	type corner struct {
		at     [3]float64
		radius float64
	}
	var corners []corner
	for rest := s.ends; len(rest) > 0; {
		n := 1
		for n < len(rest) && rest[n][0] == rest[0][0] {
			n++
		}
		for _, p := range slices.Concat(halfHull(rest[:n], 1), halfHull(rest[:n], -1)) {
			from := func(k int) float64 { return float64(2*p[k]-s.low[k]-s.high[k]+1) / 2 }
			at := g.move(from(0), from(1), from(2))
			corners = append(corners, corner{at, dense.Length(at)})
		}
		rest = rest[n:]
	}
	slices.SortFunc(corners, func(a, b corner) int { return cmp.Compare(b.radius, a.radius) })
	longest := 0.0
	for i, a := range corners {
		for _, b := range corners[i+1:] {
			if a.radius+b.radius < longest {
				break
			}
			longest = max(longest, dense.Length(dense.Add(a.at, -1, b.at)))
		}
	}
	return longest
}

// halfHull returns one side of the convex hull of points in a plane, which are in order.
func halfHull(points [][3]int, side int) (hull [][3]int) {
	for _, p := range points {
		for n := len(hull); n >= 2; n-- {
			if a, b := hull[n-2], hull[n-1]; side*((b[1]-a[1])*(p[2]-a[2])-(b[2]-a[2])*(p[1]-a[1])) > 0 {
				break
			}
			hull = hull[:n-1]
		}
		hull = append(hull, p)
	}
	return hull
}
