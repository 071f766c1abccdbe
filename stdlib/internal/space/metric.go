package space

import (
	"math"

	"github.com/gopherscope/gopherscope/gpu"
	"github.com/gopherscope/gopherscope/stdlib/internal/raw"
	"github.com/gopherscope/gopherscope/stdlib/ndimage"
)

// A Metric measures a grid in units of the side of a cube as large as one voxel, so that a method behaves alike at every
// scale, and alike in every direction of an uneven grid.
type Metric struct {
	Unit  float64   // in mm
	Steps []float64 // between voxels along each axis, in units
	Axes  []int     // those that are longer than one voxel, which alone count
}

// MetricOf returns the metric of a grid whose spacing is in mm.
func MetricOf(shape []int, spacing []float64) (m Metric) {
	sum := 0.0
	for axis, n := range shape {
		if n > 1 {
			m.Axes, sum = append(m.Axes, axis), sum+math.Log(spacing[axis])
		}
	}
	m.Unit = math.Exp(sum / m.Rank())
	for _, step := range spacing {
		m.Steps = append(m.Steps, step/m.Unit)
	}
	return m
}

// Rank returns the number of axes that count, or 1 for a single voxel.
func (m Metric) Rank() float64 { return float64(max(len(m.Axes), 1)) }

// Blur returns t under a Gaussian whose standard deviation is in units.
func (m Metric) Blur(t raw.Term, sigma float64) raw.Term {
	sigmas := make([]float64, len(m.Steps))
	for _, axis := range m.Axes {
		sigmas[axis] = sigma / m.Steps[axis]
	}
	return t.Do(func(a *gpu.Array) *gpu.Array { return ndimage.Gaussian(a, sigmas...) })
}

// Sum returns the sum of what f gives for each axis that counts, in the shape and type of t.
func (m Metric) Sum(t raw.Term, f func(axis int) raw.Term) raw.Term {
	sum := t.Do(func(a *gpu.Array) *gpu.Array { return a.Device().Zeros(a.DType(), a.Shape()...) })
	for _, axis := range m.Axes {
		sum = sum.Add(f(axis))
	}
	return sum
}

// Slope returns the central difference of t along an axis, per unit.
func (m Metric) Slope(t raw.Term, axis int) raw.Term {
	return t.Neighbour(axis, 1).Sub(t.Neighbour(axis, -1)).Div(2 * m.Steps[axis])
}

// Levels returns the lowest and highest finite value of an array, or zeros if it has none.
func Levels(a *gpu.Array) (low, high float64) {
	finite := a.IsFinite()
	defer finite.Free()
	if !finite.Any() {
		return 0, 0
	}
	return raw.Item(a.Among(finite).Min()), raw.Item(a.Among(finite).Max())
}

// Scaled returns t as float32 from 0 at low to 1 at high. What is not finite becomes 0.
func Scaled(t raw.Term, low, high float64) raw.Term {
	if t.A.DType().Size() > 2 {
		t = t.Do((*gpu.Array).IsFinite).Choose(t.As(gpu.Float64), low)
	} else {
		t = t.As(gpu.Float32)
	}
	if t = t.Sub(low); high > low {
		t = t.Div(high - low)
	}
	return t.As(gpu.Float32)
}
