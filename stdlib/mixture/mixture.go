// Package mixture fits mixtures of Gaussians with full covariances to weighted samples, by k-means and then
// expectation-maximisation (EM), on the device that holds the samples.
//
// Samples have the shape (..., d), with 1 to 8 dimensions along the last axis: a colour picture is such an array.
// They are rounded to float32, and all sums are kept in float64. Nothing is random, so a rerun gives the same mixture.
package mixture

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/gopherscope/gopherscope/gpu"
	"github.com/gopherscope/gopherscope/internal/progress"
	"github.com/gopherscope/gopherscope/stdlib/internal/raw"
)

const (
	mostDimensions = 8
	mostComponents = 256
)

// Options are the settings of [Fit].
type Options struct {
	Components int     // the most Gaussians, up to 256; 3 by default
	Ridge      float64 // added to the diagonal of each covariance; by default a millionth of the samples' variance
	KMeans     int     // rounds of k-means; 5 by default
	EM         int     // rounds of EM; 5 by default
}

// A Component is one Gaussian of a mixture.
type Component struct {
	Weight     float64 // its share; the shares add up to 1
	Mean       []float64
	Covariance [][]float64
}

// A Mixture is a probability density: the weighted sum of its components.
type Mixture struct{ Components []Component }

// String returns a summary on one line.
func (m *Mixture) String() string {
	text := fmt.Sprintf("mixture of %d Gaussians", len(m.Components))
	for _, c := range m.Components[:min(len(m.Components), 4)] {
		text += fmt.Sprintf("; %.3g at %.3g", c.Weight, c.Mean)
	}
	return text
}

// kernels is what a device does. The methods follow cuda/mixture.cu; moments and farthest return a result for each part
// of the samples.
type kernels interface {
	density(out, labels, samples *gpu.Array, m model)
	moments(samples, weights *gpu.Array, m model, hard bool) []float64
	farthest(samples, weights *gpu.Array, m model) []float64
}

func kernelsFor(a *gpu.Array) kernels {
	if s := raw.Stream(a.Device()); s != nil {
		return cudaKernels{a.Device(), s}
	}
	return cpuKernels{}
}

// dimensions checks the samples and returns the shape of a value for each, and their dimensions.
func dimensions(samples *gpu.Array) (shape []int, d int) {
	if samples == nil {
		raw.Failf("mixture: the samples are nil")
	}
	shape = samples.Shape()
	if len(shape) < 2 || shape[len(shape)-1] < 1 || shape[len(shape)-1] > mostDimensions || samples.DType() >= gpu.Complex64 {
		raw.Failf("mixture: want real samples of shape (..., d) with d from 1 to %d, have %v %v; for single numbers use Reshape(-1, 1)",
			mostDimensions, samples.DType(), shape)
	}
	return shape[:len(shape)-1], shape[len(shape)-1]
}

// Fit returns the mixture for the samples. weights has a value for each sample, none negative; nil weighs them alike.
//
// The first seed is the mean, and each further one the sample with the largest weight times squared distance to its nearest
// seed. A component whose share falls to a millionth is dropped, so there may be fewer than were asked for.
func Fit(ctx context.Context, samples, weights *gpu.Array, o Options) (_ *Mixture, err error) {
	defer raw.Catch(&err)
	if o.Components < 0 || o.Components > mostComponents || o.KMeans < 0 || o.EM < 0 || !(o.Ridge >= 0 && o.Ridge <= math.MaxFloat64) {
		return nil, fmt.Errorf("mixture: want up to %d components, and no negative rounds or ridge; have %+v", mostComponents, o)
	}
	o.Components, o.KMeans, o.EM = cmp.Or(o.Components, 3), cmp.Or(o.KMeans, 5), cmp.Or(o.EM, 5)
	shape, d := dimensions(samples)
	var s raw.Scope
	defer s.Free()
	switch {
	case samples.Len() == 0:
		return nil, fmt.Errorf("mixture: there are no samples in shape %v", samples.Shape())
	case weights == nil:
		weights = s.Keep(samples.Device().Full(gpu.Float32, 1, shape...))
	case !slices.Equal(weights.Shape(), shape) || weights.Device() != samples.Device():
		return nil, fmt.Errorf("mixture: want weights of shape %v on %v, have %v on %v", shape, samples.Device(), weights.Shape(), weights.Device())
	case s.Keep(weights.Min()).Item() < 0:
		return nil, errors.New("mixture: a weight is negative")
	}
	samples, weights = s.Keep(samples.As(gpu.Float32)), s.Keep(weights.As(gpu.Float32))
	k := kernelsFor(samples)

	seeds := centres(d, make([]float64, d))
	sums := k.moments(samples, weights, seeds, true)
	if slices.ContainsFunc(sums, func(v float64) bool { return math.IsNaN(v - v) }) {
		return nil, errors.New("mixture: the samples or their weights hold NaN or infinity")
	}
	m := seeds.update(sums, 0)
	if len(m.Components) == 0 {
		return nil, errors.New("mixture: all the weights are 0")
	}
	if o.Ridge == 0 {
		for i, row := range m.Components[0].Covariance {
			o.Ridge += 1e-6 * row[i] / float64(d)
		}
		o.Ridge = cmp.Or(max(o.Ridge, 0), 1e-12)
	}
	task := progress.Start(ctx, "Gaussian mixture", "rounds", o.KMeans+o.EM)
	defer task.Finish()
	means := m.means()
	for len(means) < o.Components && ctx.Err() == nil {
		farthest := slices.MaxFunc(slices.Collect(slices.Chunk(k.farthest(samples, weights, centres(d, means...)), 2+d)),
			func(a, b []float64) int { return cmp.Or(cmp.Compare(a[0], b[0]), cmp.Compare(b[1], a[1])) })
		means = append(means, farthest[2:])
	}
	for round := range o.KMeans + o.EM {
		if ctx.Err() != nil {
			return nil, context.Cause(ctx)
		}
		hard, current := round < o.KMeans, centres(d, means...)
		if !hard {
			current = m.model(d)
		}
		m = current.update(k.moments(samples, weights, current, hard), o.Ridge)
		means = m.means()
		task.Set(round + 1)
	}
	return m, nil
}

func (m *Mixture) means() (means [][]float64) {
	for _, c := range m.Components {
		means = append(means, c.Mean)
	}
	return means
}

// LogDensity returns the natural logarithm of the density at each sample, as float32. It panics with a [*gpu.Error] if
// the dimensions differ, or a covariance is not positive definite.
func (m *Mixture) LogDensity(samples *gpu.Array) *gpu.Array { return m.evaluate(samples, gpu.Float32) }

// Labels returns the number of the likeliest component at each sample, as int32. It panics as [Mixture.LogDensity] does.
func (m *Mixture) Labels(samples *gpu.Array) *gpu.Array { return m.evaluate(samples, gpu.Int32) }

func (m *Mixture) evaluate(samples *gpu.Array, t gpu.DType) *gpu.Array {
	shape, d := dimensions(samples)
	model := m.model(d)
	samples = samples.As(gpu.Float32)
	defer samples.Free()
	out := raw.Empty(samples.Device(), t, shape...)
	if t == gpu.Int32 {
		kernelsFor(samples).density(nil, out, samples, model)
	} else {
		kernelsFor(samples).density(out, nil, samples, model)
	}
	return out
}
