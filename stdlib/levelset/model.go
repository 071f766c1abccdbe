package levelset

import (
	"cmp"
	"math"
	"math/bits"

	"github.com/gopherscope/gopherscope/stdlib/internal/brick"
	"github.com/gopherscope/gopherscope/stdlib/levelset/internal/loops"
)

// A model is what the kernels need to know of the options, the volume, and the brick of it that they work on.
type model struct {
	whole      [3]int    // planes, rows and columns of the volume
	n, origin  [3]int    // of the brick
	core       brick.Box // within the brick: the voxels to tally
	classes    int
	fieldCount int
	allowed    int // bit q is set if code q is a class
	soft       bool
	scheme     Scheme
	loops.Motion
	reach float32 // a voxel farther than this from an interface can neither change sign in one step nor keep its value
}

const (
	band = loops.Band

	// stableStep is the largest dt·μ at which curvature does not make voxels flicker.
	stableStep = 0.25

	// keptSize covers the voxels that a border's curvature is taken from. Chamfer distances have a ripple whose curvature
	// is as large as the border's own, so after a step these keep their values for as long as those are nearly distances.
	keptSize = 1.6
)

var cubes = [3]float64{1, 1, 1}

func newModel(n [3]int, spacing [3]float64, o *Options) model {
	m := model{whole: n, n: n, core: brick.Box{Hi: n}, classes: cmp.Or(o.Classes, 2), scheme: o.Scheme}
	mu := cmp.Or(o.Smoothness, 1000)
	dt := stableStep / mu
	m.Focus = 4 // a wider force would gather the noise in the values that are kept
	if o.Preset == Paper {
		m.classes, m.soft, mu = cmp.Or(o.Classes, 8), true, cmp.Or(o.Smoothness, 5e-6*255*255)
		dt, m.Focus = min(0.01, stableStep/mu), 1
	}
	m.fieldCount = bits.Len(uint(m.classes - 1))
	for class := range m.classes {
		m.allowed |= 1 << gray(class)
	}
	m.Spline, m.Mu, m.Rate = o.Scheme != Linear, float32(mu), float32(dt/math.Pi)
	m.scale(spacing)

	// A step brings a field nearer to 0 by at most rate times 2μ for curvature and 255²/(1 + φ²/ε²) for misfit. At the reach
	// that must not change a sign, and one voxel farther it must not give a value that is kept.
	const spare = 1.01
	least := func(phi float32) float32 { return phi - spare*m.Rate*(2*m.Mu+255*255/(1+m.Focus*phi*phi)) }
	for m.reach = keptSize; m.reach < band && (least(m.reach) <= 0 || least(min(m.reach+1, band)) <= keptSize); {
		m.reach += 0.01
	}
	return m
}

// scale makes derivatives be by the finest spacing. Fields stay distances in voxels, so their band is as many voxels
// wide along every axis.
func (m *model) scale(spacing [3]float64) {
	const nearlyEven = 0.999 // files round their spacing
	finest, by := math.Inf(1), cubes
	for axis, h := range spacing {
		if m.n[axis] > 1 {
			finest = min(finest, h)
		}
	}
	for axis, h := range spacing {
		if m.n[axis] > 1 && finest/h < nearlyEven {
			by[axis], m.Uneven = finest/h, true
		}
	}
	z, y, x := by[0], by[1], by[2]
	for i, s := range []float64{x, y, z, x * x, y * y, z * z, x * y, x * z, y * z} {
		m.Scales[i] = float32(s)
	}
}

// within returns the model of a brick.
func (m model) within(b brick.Brick) model {
	m.n, m.origin = b.Outer.Size(), b.Outer.Lo
	for axis, first := range m.origin {
		m.core.Lo[axis], m.core.Hi[axis] = b.Core.Lo[axis]-first, b.Core.Hi[axis]-first
	}
	return m
}

// halo returns how far away an iteration looks.
func (m model) halo() int { return band + 1 + int(bit(m.scheme == Cubic))*splineRadius }

// fieldBytes returns the size of a voxel's fields, and how many more such an iteration makes beside them.
func (m model) fieldBytes() (bytes, more int) {
	return 4 * m.fieldCount, 1 + int(bit(m.scheme == Cubic))*2
}

// gray returns the code of the class with the given rank. Neighbours in intensity then differ in one field.
func gray(class int) int { return class ^ class>>1 }

func (m model) voxels() int { return m.n[0] * m.n[1] * m.n[2] }

// tilesOf counts the blocks that are worked on or skipped whole.
func (m model) tilesOf(tile [3]int) (n [3]int, count int) {
	for axis := range n {
		n[axis] = (m.n[axis] + tile[axis] - 1) / tile[axis]
	}
	return n, n[0] * n[1] * n[2]
}
