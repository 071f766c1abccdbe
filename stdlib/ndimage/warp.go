package ndimage

import (
	"math"
	"slices"

	"github.com/gopherscope/gopherscope/gpu"
	"github.com/gopherscope/gopherscope/stdlib/internal/raw"
)

// AffineOptions are the options of [Affine].
type AffineOptions struct {
	Offset []float64 // added to each position, in voxels: one value, or one for each axis
	Shape  []int     // of the result; by default that of the input
}

// Affine returns a warped by a matrix, which takes each voxel of the result to its position in a, as for [Resample].
// For n axes the matrix is n by n; or n by n+1, with an offset as its last column; or that above a row (0, ..., 0, 1).
// It matches SciPy's affine_transform.
func Affine(a *gpu.Array, how Interpolation, matrix *gpu.Array, options ...AffineOptions) *gpu.Array {
	o, rank, size := raw.Options(options), len(a.Shape()), matrix.Shape()
	extentOf("Affine", a.Shape())
	if len(size) != 2 || size[0] < rank || size[1] < size[0] || size[1] > rank+1 {
		raw.Failf("ndimage: Affine of shape %v wants a matrix of %d or %d rows and columns, have shape %v", a.Shape(), rank, rank+1, size)
	}
	values := matrix.Float64s()
	if last := values[rank*size[1]:]; len(last) > 0 && !slices.Equal(last, append(make([]float64, rank), 1)) {
		raw.Failf("ndimage: Affine wants a last row of zeros and a 1, have %v", last)
	}
	if o.Offset == nil {
		o.Offset = []float64{0}
	}
	if o.Shape == nil {
		o.Shape = a.Shape()
	}
	var rows [12]float64
	for i, offset := range perAxis("Affine", a, o.Offset) {
		row := rows[4*(3-rank+i):][:4]
		copy(row[3-rank:], values[i*size[1]:][:size[1]])
		row[3] += offset
	}
	return warp("Affine", a, how, rows, o.Shape)
}

func warp(name string, a *gpu.Array, how Interpolation, rows [12]float64, shape []int) *gpu.Array {
	if len(shape) != len(a.Shape()) || slices.Min(shape) < 0 || slices.Max(shape) > longestAxis {
		raw.Failf("ndimage: %s cannot make shape %v from %v", name, shape, a.Shape())
	}
	for _, v := range rows {
		if math.IsNaN(v) || math.IsInf(v, 0) {
			raw.Failf("ndimage: %s wants finite numbers, have %g", name, v)
		}
	}
	return sample(name, a, how, shape, places{shape: extentOf(name, shape), affine: rows})
}

// RotateOptions are the options of [Rotate].
type RotateOptions struct {
	Axes []int // the two that turn; by default the last two
	Grow bool  // makes the result large enough for the corners, as SciPy does unless it is told reshape=False
}

// Rotate returns a turned about its centre, anticlockwise as a picture is shown. What comes from outside is 0.
// It matches SciPy's rotate, whose default axes are the first two.
func Rotate(a *gpu.Array, how Interpolation, degrees float64, options ...RotateOptions) *gpu.Array {
	o, n, shape := raw.Options(options), extentOf("Rotate", a.Shape()), a.Shape()
	if o.Axes == nil {
		o.Axes = []int{-2, -1}
	}
	if len(o.Axes) != 2 || axisOf(a, o.Axes[0]) == axisOf(a, o.Axes[1]) || math.IsNaN(degrees) || math.IsInf(degrees, 0) {
		raw.Failf("ndimage: Rotate wants two different axes and a finite angle, have %v and %g", o.Axes, degrees)
	}
	missing := 3 - len(shape)
	u, v := missing+axisOf(a, o.Axes[0]), missing+axisOf(a, o.Axes[1])
	u, v = min(u, v), max(u, v)
	sin, cos := math.Sincos(math.Mod(degrees, 360) * math.Pi / 180)
	if math.Mod(degrees, 90) == 0 {
		sin, cos = math.Round(sin), math.Round(cos)
	}
	rows, to := [12]float64{0: 1, 5: 1, 10: 1}, n
	rows[4*u+u], rows[4*u+v], rows[4*v+u], rows[4*v+v] = cos, sin, -sin, cos
	if h, w := float64(n[u]), float64(n[v]); o.Grow {
		to[u], to[v] = int(math.Abs(cos)*h+math.Abs(sin)*w+0.5), int(math.Abs(sin)*h+math.Abs(cos)*w+0.5)
	}
	for _, i := range []int{u, v} {
		rows[4*i+3] = (float64(n[i]-1) - rows[4*i+u]*float64(to[u]-1) - rows[4*i+v]*float64(to[v]-1)) / 2
	}
	return warp("Rotate", a, how, rows, to[missing:])
}
