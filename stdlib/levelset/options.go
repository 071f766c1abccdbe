package levelset

import (
	"cmp"
	"fmt"
	"math"
	"math/bits"
)

// A Preset is a choice of start, weights and step size.
type Preset int

const (
	// Tuned starts from multi-Otsu thresholds, lets only a voxel's own neighbouring classes pull on it, and smooths
	// strongly (μ = 1000).
	Tuned Preset = iota
	// Paper has the paper's settings: random seeds, or one ellipsoid for two classes, soft weights, μ = 0.325,
	// a step of 0.01, and 60 iterations. It splits noisy tissues and can lose small ones.
	Paper
)

// A Scheme is a way to take the derivatives for the curvature.
type Scheme int

const (
	// Linear uses central differences: the paper's tri-linear scheme.
	Linear Scheme = iota
	// Cubic differentiates the cubic B-spline through the field: the paper's tri-cubic scheme. It is the slowest.
	Cubic
	// Smooth takes the field itself as the spline's coefficients, which damps its ripple.
	Smooth
)

// Options are the settings of [Segment]. The zero value separates dark from bright.
type Options struct {
	// Classes is the number of classes to look for, from 2 to 16. The default is 2, or 8 for Paper.
	// Spare classes split a tissue along its noise, so ask for as few as will do.
	Classes int

	Preset Preset
	Scheme Scheme

	// Low and High are the intensities, in the volume's units, that map to 0 and 255; those outside are clipped.
	// If both are 0, they are the 0.1th and 99.9th percentiles.
	Low, High float64

	// Smoothness is μ, the weight of border area against squared intensity misfit on the scale 0 to 255.
	// More gives rounder borders and fewer specks. The default is the preset's.
	Smoothness float64

	// Iterations is the exact number to run. By default there are 60, or for Tuned fewer if it converges.
	Iterations int

	// Seed places the seeds of Paper.
	Seed int
}

const (
	maxClasses        = 16
	defaultIterations = 60
)

func (o Options) check() error {
	switch {
	case o.Classes != 0 && (o.Classes < 2 || o.Classes > maxClasses):
		return fmt.Errorf("levelset: want 2 to %d classes, have %d", maxClasses, o.Classes)
	case o.Preset != Tuned && o.Preset != Paper:
		return fmt.Errorf("levelset: %d is not a preset; want Tuned or Paper", o.Preset)
	case o.Scheme < Linear || o.Scheme > Smooth:
		return fmt.Errorf("levelset: %d is not a scheme; want Linear, Cubic or Smooth", o.Scheme)
	case (o.Low != 0 || o.High != 0) && (!(o.Low < o.High) || math.IsInf(o.High-o.Low, 0)):
		return fmt.Errorf("levelset: want an intensity window with low below high, have %g to %g", o.Low, o.High)
	case o.Smoothness != 0 && !(o.Smoothness >= 1e-6 && o.Smoothness <= 1e9):
		return fmt.Errorf("levelset: want a smoothness from 1e-6 to 1e9, have %g", o.Smoothness)
	case o.Iterations < 0:
		return fmt.Errorf("levelset: want a positive number of iterations, have %d", o.Iterations)
	}
	return nil
}

// A model is what the kernels need to know of the options and the volume.
type model struct {
	n          [3]int // planes, rows, columns
	classes    int
	fieldCount int
	allowed    int // bit q is set if code q is a class
	soft       bool
	scheme     Scheme
	mu         float32
	rate       float32 // dt/π
	reach      float32 // a voxel farther than this from an interface cannot change sign in one step
}

// stableStep is the largest dt·μ at which curvature does not make voxels flicker.
const stableStep = 0.25

func newModel(n [3]int, o Options) model {
	m := model{n: n, classes: cmp.Or(o.Classes, 2), scheme: o.Scheme}
	mu := cmp.Or(o.Smoothness, 1000)
	dt := stableStep / mu
	if o.Preset == Paper {
		m.classes, m.soft, mu = cmp.Or(o.Classes, 8), true, cmp.Or(o.Smoothness, 5e-6*255*255)
		dt = min(0.01, stableStep/mu)
	}
	m.fieldCount = bits.Len(uint(m.classes - 1))
	for class := range m.classes {
		m.allowed |= 1 << gray(class)
	}
	m.mu, m.rate = float32(mu), float32(dt/math.Pi)

	// A step moves a field by rate/(1 + φ²) times at most 2μ for curvature and 255² for misfit.
	// The reach is also beyond 1, to take in the interface itself.
	const spare = 1.01
	for m.reach = spare; m.reach < band && m.reach*(1+m.reach*m.reach) < spare*m.rate*(2*m.mu+255*255); {
		m.reach += 0.05
	}
	return m
}

// gray returns the code of the class with the given rank. Neighbours in intensity then differ in one field.
func gray(class int) int { return class ^ class>>1 }

func (m model) voxels() int { return m.n[0] * m.n[1] * m.n[2] }

// tile is the size of the blocks that are worked on or skipped whole, as in levelset.cu.
var tile = [3]int{8, 8, 16}

func (m model) tiles() (n [3]int, count int) {
	for axis := range n {
		n[axis] = (m.n[axis] + tile[axis] - 1) / tile[axis]
	}
	return n, n[0] * n[1] * n[2]
}
