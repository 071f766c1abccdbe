package mesh

import (
	"math"
	"slices"

	"github.com/gopherscope/gopherscope/gpu"
	"github.com/gopherscope/gopherscope/internal/parallel"
	"github.com/gopherscope/gopherscope/stdlib/internal/format/dense"
	"github.com/gopherscope/gopherscope/stdlib/internal/raw"
	"github.com/gopherscope/gopherscope/stdlib/ndimage"
	"github.com/gopherscope/gopherscope/stdlib/volume"
)

// Isosurface returns the closed surface round the voxels above a value, as triangles in the volume's world coordinates.
// Where they touch a face of the volume, it is closed half a voxel beyond.
//
// The node field "normal" holds unit vectors that point out, from the cubic B-spline through the voxels.
// It panics unless the volume is 3D and finite. The work on triangles is done on the CPU.
func Isosurface(v *volume.Volume, value float64) *Mesh {
	g := latticeOf(v)
	data := v.Data.As(gpu.Float32)
	defer data.Free()
	size := data.Norm()
	defer size.Free()
	if sum := size.Item() + value; math.IsNaN(sum) || math.IsInf(sum, 0) {
		raw.Failf("mesh: an isosurface needs a finite value and finite voxels; replace NaN and infinity with gpu.Where")
	}
	host := data.To(gpu.CPU())
	defer host.Free()
	c := march(raw.Slice[float32](host), g.n, float32(value), func(from, to float32) float64 {
		const apart = 1e-3 // from the voxel's centre, so that no triangle is without area
		return min(max((value-float64(from))/(float64(to)-float64(from)), apart), 1-apart)
	})
	return g.place(c, ndimage.SplineCoefficients(data))
}

// Boundary returns the smooth, closed surface round the voxels of a mask that are not 0, as triangles in world coordinates.
//
// It takes out the staircase of the voxels, which overstates an area by 8%, and keeps the volume. No node moves by half a
// voxel, so thin parts stay. The node field "normal" is as in [Isosurface], from the spline of the blurred mask.
func Boundary(mask *volume.Volume) *Mesh {
	g := latticeOf(mask)
	inside := mask.Data.NotEqual(0)
	defer inside.Free()
	host := inside.To(gpu.CPU())
	defer host.Free()
	c := march(raw.Slice[uint8](host), g.n, 0, func(_, _ uint8) float64 { return 0.5 })
	c.relax(g.n)
	// The blur spans the steps between the coarsest voxels.
	const blur, mostBlur = 1.5, 6
	var spacing, sigma [3]float64
	for axis, step := range g.steps {
		spacing[axis] = math.Sqrt(dense.Dot(step, step))
	}
	for axis, h := range spacing {
		sigma[2-axis] = min(blur*slices.Max(spacing[:])/h, mostBlur)
	}
	cube := inside.Reshape(g.n[2], g.n[1], g.n[0])
	defer cube.Free()
	return g.place(c, ndimage.Gaussian(cube, sigma[:]...))
}

// Area returns the area of the mesh's surface. It panics if an index is out of range.
func (m *Mesh) Area() (sum float64) {
	skin := m.Surface()
	for _, t := range skin.Triangles {
		a := skin.Nodes[t[0]]
		twice := dense.Cross(dense.Add(skin.Nodes[t[1]], -1, a), dense.Add(skin.Nodes[t[2]], -1, a))
		sum += math.Sqrt(dense.Dot(twice, twice)) / 2
	}
	return sum
}

// A lattice is a volume's columns, rows and planes, and the step in the world along each.
type lattice struct {
	n      [3]int
	origin [3]float64
	steps  [3][3]float64
}

func latticeOf(v *volume.Volume) (g lattice) {
	if v == nil || v.Data == nil {
		raw.Failf("mesh: want a volume, have nil")
	}
	shape := v.Data.Shape()
	var axes []int
	for axis, n := range slices.Backward(shape) {
		if n != 1 || len(shape) == 3 {
			axes = append(axes, axis)
		}
	}
	if len(axes) != 3 || v.Data.Len() == 0 {
		raw.Failf("mesh: a surface needs a 3D volume, have shape %v", shape)
	}
	g.origin = v.Origin
	for i, axis := range axes {
		index := make([]float64, len(shape))
		index[axis] = 1
		g.n[i], g.steps[i] = shape[axis], dense.Add(v.Position(index...), -1, v.Origin)
	}
	if dense.Dot(dense.Cross(g.steps[0], g.steps[1]), g.steps[2]) == 0 {
		raw.Failf("mesh: a surface needs three axes in space, have the directions %v", v.Direction)
	}
	return g
}

// beyond returns the axis along which a node lies outside the voxels' centres, or -1.
func beyond(p [3]float64, n [3]int) int {
	for axis, at := range p {
		if at < 0 || at > float64(n[axis]-1) {
			return axis
		}
	}
	return -1
}

// relax smooths without shrinking, by Taubin's pairs of steps towards the neighbours' mean and away from it.
// Nodes that close the surface at a face of the volume stay in that face.
func (c *contour) relax(n [3]int) {
	const (
		pairs, towards, away = 25, 0.6, -0.615
		farthest             = 0.45 // voxels along each axis
		nodesAtOnce          = 1 << 13
	)
	// On a closed surface each neighbour of a node follows it in exactly one triangle.
	starts := raw.Make[int](len(c.nodes) + 2)
	for _, t := range c.triangles {
		starts[t[0]+2]++
		starts[t[1]+2]++
		starts[t[2]+2]++
	}
	for i := 1; i < len(starts); i++ {
		starts[i] += starts[i-1]
	}
	neighbours := raw.Make[int](3 * len(c.triangles))
	for _, t := range c.triangles {
		for k, node := range t {
			neighbours[starts[node+1]] = t[(k+1)%3]
			starts[node+1]++
		}
	}
	first, next := slices.Clone(c.nodes), slices.Clone(c.nodes)
	for step := range 2 * pairs {
		weight := [2]float64{towards, away}[step%2]
		parallel.For(len(next), nodesAtOnce, func(lo, hi int) {
			for i := lo; i < hi; i++ {
				var x, y, z float64
				for _, other := range neighbours[starts[i]:starts[i+1]] {
					p := &c.nodes[other]
					x, y, z = x+p[0], y+p[1], z+p[2]
				}
				share, fixed := weight/float64(starts[i+1]-starts[i]), beyond(first[i], n)
				for axis, sum := range [3]float64{x, y, z} {
					if moved := (1-weight)*c.nodes[i][axis] + share*sum - first[i][axis]; axis != fixed {
						if step%2 == 1 && math.Abs(moved) > farthest {
							moved = math.Copysign(farthest, moved)
						}
						next[i][axis] = first[i][axis] + moved
					}
				}
			}
		})
		c.nodes, next = next, c.nodes
	}
}

// place turns a contour into a mesh in the world, with normals from the coefficients of a spline, which it frees.
func (g lattice) place(c *contour, coefficients *gpu.Array) *Mesh {
	const nodesAtOnce = 1 << 11
	defer coefficients.Free()
	host := coefficients.To(gpu.CPU())
	defer host.Free()
	values, normals := raw.Slice[float32](host), raw.Make[float64](3*len(c.nodes))
	// Normals go by the inverse transpose of the steps.
	duals := [3][3]float64{dense.Cross(g.steps[1], g.steps[2]), dense.Cross(g.steps[2], g.steps[0]), dense.Cross(g.steps[0], g.steps[1])}
	hand := math.Copysign(1, dense.Dot(g.steps[0], duals[0]))
	parallel.For(len(c.nodes), nodesAtOnce, func(lo, hi int) {
		for i := lo; i < hi; i++ {
			p, out := c.nodes[i], c.outward[i]
			// The spline knows nothing of a cap at a face, or of a part too thin for it.
			downhill := dense.Add([3]float64{}, -1, splineGradient(values, g.n, p))
			if axis := beyond(p, g.n); (axis < 0 || out[axis] == 0) && dense.Dot(downhill, out) > -0.5*math.Sqrt(dense.Dot(downhill, downhill)) {
				out = downhill
			}
			var normal [3]float64
			c.nodes[i] = g.origin
			for axis := range p {
				c.nodes[i], normal = dense.Add(c.nodes[i], p[axis], g.steps[axis]), dense.Add(normal, hand*out[axis], duals[axis])
			}
			normal = dense.Add([3]float64{}, 1/math.Sqrt(dense.Dot(normal, normal)), normal)
			copy(normals[3*i:], normal[:])
		}
	})
	for i := 0; hand < 0 && i < len(c.triangles); i++ {
		slices.Reverse(c.triangles[i][:])
	}
	m := &Mesh{Nodes: c.nodes, Triangles: c.triangles}
	if len(normals) > 0 {
		m.NodeFields = map[string][]float64{"normal": normals}
	}
	return m
}

// splineGradient returns the gradient at p of the cubic B-spline with the given coefficients, mirrored at the faces.
func splineGradient(coefficients []float32, n [3]int, p [3]float64) (gradient [3]float64) {
	var weights, slopes [3][4]float64
	var index [3][4]int
	for axis, at := range p {
		first := math.Floor(at)
		t, s := at-first, 1-(at-first)
		weights[axis] = [4]float64{s * s * s / 6, 2./3 - t*t*(1-t/2), 2./3 - s*s*(1-s/2), t * t * t / 6}
		slopes[axis] = [4]float64{-s * s / 2, t * (1.5*t - 2), s * (2 - 1.5*s), t * t / 2}
		for k := range 4 {
			period := max(2*(n[axis]-1), 1)
			i := ((int(first)+k-1)%period + period) % period
			index[axis][k] = min(i, period-i)
		}
	}
	for k, z := range index[2] {
		for j, y := range index[1] {
			var value, slope float64
			for i, x := range index[0] {
				c := float64(coefficients[(z*n[1]+y)*n[0]+x])
				value, slope = value+weights[0][i]*c, slope+slopes[0][i]*c
			}
			gradient[0] += slope * weights[1][j] * weights[2][k]
			gradient[1] += value * slopes[1][j] * weights[2][k]
			gradient[2] += value * weights[1][j] * slopes[2][k]
		}
	}
	return gradient
}
