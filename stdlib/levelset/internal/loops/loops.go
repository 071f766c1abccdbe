// Package loops holds the level set's innermost loops on the CPU, by the rules of package simd.
package loops

import (
	"math"

	"github.com/gopherscope/gopherscope/stdlib/internal/simd"
	"github.com/gopherscope/gopherscope/stdlib/levelset/internal/avx2"
)

// This file is the arithmetic of cuda/levelset.cu, a run of voxels in one row at a time.

// Band is the distance at which the level set's fields are cut off.
const Band = 4

// A Row is a row of a volume with the eight around it, mirrored at the volume's faces.
type Row struct {
	Starts [9]int // of each row in the field, by 3*(dz+1) + dy+1; all lie within it
	Length int
}

// Start returns the offset of the row itself.
func (r *Row) Start() int { return r.Starts[4] }

// vectors returns the part of [lo, hi) for the AVX2 loop, which cannot mirror, and calls one for each other voxel
// with the columns before it and after.
func (r *Row) vectors(lo, hi int, one func(x [3]int)) (first, n int) {
	first = max(lo, 1)
	if n = min(hi, r.Length-1) - first; !simd.UseAVX2 || n < simd.Lanes {
		first, n = hi, 0
	}
	for x := lo; x < hi; x++ {
		if x == first {
			x += n - 1
			continue
		}
		before, after := x-1, x+1
		if before < 0 {
			before = min(1, r.Length-1)
		}
		if after == r.Length {
			after = max(x-1, 0)
		}
		one([3]int{before, x, after})
	}
	return first, n
}

func abs(v float32) float32  { return math.Float32frombits(math.Float32bits(v) &^ (1 << 31)) }
func sqrt(v float32) float32 { return float32(math.Sqrt(float64(v))) }

func withSignOf(size, sign float32) float32 {
	return math.Float32frombits(math.Float32bits(size) | math.Float32bits(sign)&(1<<31))
}

// The squares of the slopes between which a field counts as a distance.
const flattest, steepest = 0.75 * 0.75, 1.6 * 1.6

// Interface copies a voxel of src to dst if it is smaller than keep and has about the slope of a distance. Otherwise it
// sets it to the signed distance to the interface if it is next to one, and else to ±Band.
func Interface(dst, src []float32, r *Row, lo, hi int, keep float32) {
	first, n := r.vectors(lo, hi, func(x [3]int) {
		at := func(row, column int) float32 { return src[r.Starts[row]+x[column]] }
		v, slope, near := at(4, 1), float32(0), false
		for _, s := range [3][2]float32{{at(4, 0), at(4, 2)}, {at(3, 1), at(5, 1)}, {at(1, 1), at(7, 1)}} {
			across, g := max(s[0], s[1]), simd.Mul(s[1]-s[0], 0.5)
			if v > 0 {
				across = min(s[0], s[1])
			}
			if (across > 0) != (v > 0) {
				g, near = abs(v)+abs(across), true
			}
			slope += simd.Mul(g, g)
		}
		d := float32(Band)
		if abs(v) < keep && slope > flattest && slope < steepest {
			d = abs(v)
		} else if near {
			d = abs(v) / sqrt(slope)
		}
		if !(d > 1e-6) {
			d = 1e-6
		}
		if v <= 0 {
			d = -d
		}
		dst[r.Start()+x[1]] = d
	})
	if n > 0 {
		avx2.Interface(&dst[r.Start()+first:][:n][0], &src[first], &r.Starts, keep, n)
	}
}

// Chamfer sets each voxel of dst to the least of its distance in src and its 26 neighbours' plus the way there, with its
// sign kept. It lowers nearest[x] to that distance.
func Chamfer(dst, src, nearest []float32, r *Row, lo, hi int) {
	first, n := r.vectors(lo, hi, func(x [3]int) {
		// Sizes compare as their bits do, and integers have the quicker minimum.
		var by [4]uint32
		for column, at := range x {
			size := func(row int) uint32 { return math.Float32bits(src[r.Starts[row]+at]) &^ (1 << 31) }
			here, edge, corner := size(4), min(size(1), size(3), size(5), size(7)), min(size(0), size(2), size(6), size(8))
			switch column {
			case 0:
				by[1], by[2], by[3] = here, edge, corner
			case 1:
				by[0], by[1], by[2] = here, min(by[1], edge), min(by[2], corner)
			default:
				by[1], by[2], by[3] = min(by[1], here), min(by[2], edge), min(by[3], corner)
			}
		}
		via := func(axes int, way float32) uint32 { return math.Float32bits(math.Float32frombits(by[axes]) + way) }
		d := math.Float32frombits(min(by[0], via(1, 1), via(2, math.Sqrt2), via(3, sqrt3)))
		dst[r.Start()+x[1]] = withSignOf(d, src[r.Start()+x[1]])
		nearest[x[1]] = min(nearest[x[1]], d)
	})
	if n > 0 {
		avx2.Chamfer(&dst[r.Start()+first:][:n][0], &src[first], &r.Starts, &nearest[first:][:n][0], n)
	}
}

const sqrt3 = 1.73205081

// filter is one of the three 3-tap filters: a sample itself or its B-spline value, and the first and second differences.
func filter(spline bool, order int, before, here, after float32) float32 {
	switch {
	case order == 1:
		return simd.Mul(after-before, 0.5)
	case order == 2:
		return (before + after) - (here + here)
	case spline:
		return simd.Mul((before+after)+4*here, 1.0/6)
	}
	return here
}

// A Motion is how a step moves a field.
type Motion struct {
	Spline   bool // derivatives are those of a cubic B-spline, not plain differences
	Mu, Rate float32
	Focus    float32    // 1/ε², where ε is the distance from the interface at which the force has halved
	Uneven   bool       // voxels are not cubes
	Scales   [9]float32 // if so, of the derivatives x, y, z, xx, yy, zz, xy, xz and yz; else 1
}

// curvature returns κ|∇φ|, limited to ±2, and how much of a move along the normal, in the finest voxels, shows in the field.
func curvature(shape []float32, r *Row, x [3]int, m *Motion) (bend, gain float32) {
	spline, s := m.Spline, &m.Scales
	// The derivatives in each plane: none, x, y, xx, yy, xy.
	var planes [6][3]float32
	for k := range 3 {
		var rows [3][3]float32
		for j, start := range r.Starts[3*k:][:3] {
			a, b, c := shape[start+x[0]], shape[start+x[1]], shape[start+x[2]]
			rows[0][j], rows[1][j], rows[2][j] = filter(spline, 0, a, b, c), filter(spline, 1, a, b, c), filter(spline, 2, a, b, c)
		}
		inY := func(inX, order int) float32 { return filter(spline, order, rows[inX][0], rows[inX][1], rows[inX][2]) }
		planes[0][k], planes[1][k], planes[2][k] = inY(0, 0), inY(1, 0), inY(0, 1)
		planes[3][k], planes[4][k], planes[5][k] = inY(2, 0), inY(0, 2), inY(1, 1)
	}
	inZ := func(i, order int) float32 { return filter(spline, order, planes[i][0], planes[i][1], planes[i][2]) }
	px, py, pz := inZ(1, 0), inZ(2, 0), inZ(0, 1)
	gx, gy, gz := px*s[0], py*s[1], pz*s[2]
	x2, y2, z2 := simd.Mul(gx, gx), simd.Mul(gy, gy), simd.Mul(gz, gz)
	straight := simd.Mul(inZ(3, 0)*s[3], y2+z2) + simd.Mul(inZ(4, 0)*s[4], x2+z2) + simd.Mul(inZ(0, 2)*s[5], x2+y2)
	mixed := simd.Mul(gx*gy, inZ(5, 0)*s[6]) + simd.Mul(gx*gz, inZ(1, 1)*s[7]) + simd.Mul(gy*gz, inZ(2, 1)*s[8])
	norm := x2 + y2 + z2 + 1e-8
	if gain = 1; m.Uneven {
		gain = sqrt(norm / (simd.Mul(px, px) + simd.Mul(py, py) + simd.Mul(pz, pz) + 1e-8))
	}
	return min(max((straight-(mixed+mixed))/norm, -2), 2), gain
}

// Step sets dst to phi + rate·(mu·κ|∇shape| - force[x]/(1 + focus·phi²)), where κ is the curvature of shape.
// It reports whether any voxel changed sign.
func Step(dst, phi, shape, force []float32, r *Row, lo, hi int, m *Motion) (flipped bool) {
	first, n := r.vectors(lo, hi, func(x [3]int) {
		v := phi[r.Start()+x[1]]
		bend, gain := curvature(shape, r, x, m)
		next := v + (simd.Mul(m.Rate*m.Mu, bend) - simd.Mul(m.Rate/(1+simd.Mul(v*v, m.Focus)), force[x[1]]*gain))
		dst[r.Start()+x[1]], flipped = next, flipped || (next > 0) != (v > 0)
	})
	if n == 0 {
		return flipped
	}
	out, in, pull := &dst[r.Start()+first:][:n][0], &phi[r.Start()+first:][:n][0], &force[first:][:n][0]
	var flips int32
	switch {
	case m.Spline && m.Uneven:
		flips = avx2.StepSplineUneven(out, in, &shape[first], &r.Starts, pull, &m.Scales, m.Mu, m.Rate, m.Focus, n)
	case m.Spline:
		flips = avx2.StepSpline(out, in, &shape[first], &r.Starts, pull, &m.Scales, m.Mu, m.Rate, m.Focus, n)
	case m.Uneven:
		flips = avx2.StepLinearUneven(out, in, &shape[first], &r.Starts, pull, &m.Scales, m.Mu, m.Rate, m.Focus, n)
	default:
		flips = avx2.StepLinear(out, in, &shape[first], &r.Starts, pull, &m.Scales, m.Mu, m.Rate, m.Focus, n)
	}
	return flips != 0 || flipped
}

// Means holds the class means that one field chooses between: [0] where it is negative and [1] where it is positive,
// by the signs of the other fields as the bits of an index.
type Means [2][8]float32

func (m *Means) misfit(intensity uint8, k int) float32 {
	e1, e0 := float32(intensity)-m[1][k], float32(intensity)-m[0][k]
	return simd.Mul(e1, e1) - simd.Mul(e0, e0)
}

// HardForce sets force to (image - m[1][k])² - (image - m[0][k])², where bit p of k is set if others[p] is positive.
func HardForce(force []float32, image []uint8, others *[3][]float32, m *Means) {
	n := len(force)
	a, b, c, image := others[0][:n], others[1][:n], others[2][:n], image[:n]
	if simd.UseAVX2 && n >= simd.Lanes {
		avx2.HardForce(&force[0], &image[0], &a[0], &b[0], &c[0], &m[0][0], n)
		return
	}
	for i := range force {
		k := 0
		for p, v := range [3]float32{a[i], b[i], c[i]} {
			if v > 0 {
				k |= 1 << p
			}
		}
		force[i] = m.misfit(image[i], k)
	}
}

// SoftForce sets force to the sum of those differences over the first terms values of k, each weighted by inside[p]
// where bit p of k is set and by 1 - inside[p] where it is not.
func SoftForce(force []float32, image []uint8, inside *[3][]float32, m *Means, terms int) {
	n := len(force)
	a, b, c, image := inside[0][:n], inside[1][:n], inside[2][:n], image[:n]
	if simd.UseAVX2 && n >= simd.Lanes {
		avx2.SoftForce(&force[0], &image[0], &a[0], &b[0], &c[0], &m[0][0], terms, n)
		return
	}
	for i := range force {
		var sum float32
		for k := range terms {
			term := m.misfit(image[i], k)
			for p, h := range [3]float32{a[i], b[i], c[i]} {
				if k>>p&1 == 0 {
					h = 1 - h
				}
				term = simd.Mul(term, h)
			}
			sum += term
		}
		force[i] = sum
	}
}

// atanTerms is a minimax fit of atan(t)/(πt) as a polynomial in t² on [0, 1], highest power first. It errs by 1.2e-8.
var atanTerms = [8]float32{
	-0.00129060622, 0.00695918687, -0.0177974347, 0.0306920595, -0.0442725383, 0.0634918883, -0.106092244, 0.318309665,
}

// Heaviside sets dst to 1/2 + atan(src)/π.
func Heaviside(dst, src []float32) {
	if dst = dst[:len(src)]; simd.UseAVX2 && len(src) >= simd.Lanes {
		avx2.Heaviside(&dst[0], &src[0], &atanTerms[0], len(src))
		return
	}
	for i, z := range src {
		size, p := abs(z), float32(0)
		t := min(size, 1) / max(size, 1)
		for _, c := range atanTerms {
			p = simd.Mul(p, t*t) + c
		}
		if p = simd.Mul(p, t); size > 1 {
			p = 0.5 - p
		}
		dst[i] = 0.5 + withSignOf(p, z)
	}
}
