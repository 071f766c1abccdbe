package levelset

import (
	"context"

	"github.com/gopherscope/gopherscope/gpu"
	"github.com/gopherscope/gopherscope/internal/progress"
	"github.com/gopherscope/gopherscope/stdlib/internal/raw"
	"github.com/gopherscope/gopherscope/stdlib/ndimage"
)

// This file opens the method's parts to users, for one field that is positive inside. Lengths are in voxels.

// fieldExtent returns the planes, rows and columns of a field, and panics as an array operation does.
func fieldExtent(phi *gpu.Array, s Scheme) (n [3]int) {
	must(0, s.check())
	n, _ = extentOf(phi.DType(), phi.Shape(), nil)
	return n
}

// derivatives returns a function for a field's derivative along the given axes.
func derivatives(phi *gpu.Array, s Scheme, keep func(*gpu.Array) *gpu.Array) func(axes ...int) *gpu.Array {
	fieldExtent(phi, s)
	taps := [3][]float64{{1. / 6, 4. / 6, 1. / 6}, {-0.5, 0, 0.5}, {1, -2, 1}}
	switch s {
	case Linear:
		taps[0] = nil
	case Cubic:
		phi = keep(ndimage.SplineCoefficients(phi))
	case Smooth:
	}
	return func(axes ...int) *gpu.Array {
		orders := make([]int, len(phi.Shape()))
		for _, axis := range axes {
			orders[axis]++
		}
		weights := make([][]float64, len(orders))
		for axis, order := range orders {
			weights[axis] = taps[order]
		}
		return keep(ndimage.Separable(phi, ndimage.Mirror, weights...))
	}
}

// flatness keeps the length of a gradient from 0.
const flatness = 1e-8

// Normals returns the unit vectors that point out of a field's level sets, with their components along a new first axis.
// A float64 field gives float64, and any other float32.
func Normals(phi *gpu.Array, s Scheme) *gpu.Array {
	var temp raw.Scope
	defer temp.Free()
	along, keep := derivatives(phi, s, temp.Keep), temp.Keep
	components := make([]*gpu.Array, len(phi.Shape()))
	for axis := range components {
		components[axis] = along(axis)
	}
	gradient := keep(gpu.Stack(0, components...))
	return gradient.Div(keep(keep(keep(gradient.Norm(0)).Maximum(flatness)).Neg())).Compute()
}

// Curvature returns the sum of the principal curvatures of a field's level sets, limited to ±2: -2/r for a ball of radius r.
// A float64 field gives float64, and any other float32.
func Curvature(phi *gpu.Array, s Scheme) *gpu.Array {
	var temp raw.Scope
	defer temp.Free()
	along, keep := derivatives(phi, s, temp.Keep), temp.Keep
	// κ = (|g|² trace H - gᵀHg) / |g|³
	var gradient []*gpu.Array
	var norm, trace, bend any = flatness, 0, 0
	for a := range phi.Shape() {
		gradient = append(gradient, along(a))
		square, second := keep(gradient[a].Mul(gradient[a])), along(a, a)
		norm, trace, bend = keep(square.Add(norm)), keep(second.Add(trace)), keep(keep(square.Mul(second)).Add(bend))
		for b := range a {
			bend = keep(keep(keep(keep(gradient[a].Mul(gradient[b])).Mul(along(a, b))).Mul(2)).Add(bend))
		}
	}
	squared, ok := norm.(*gpu.Array)
	if !ok {
		raw.Failf("levelset: want a field with at least one axis, have a single number")
	}
	top := keep(keep(keep(squared.Sub(flatness)).Mul(trace)).Sub(bend))
	return keep(top.Div(keep(squared.Pow(1.5)))).Clamp(-2, 2).Compute()
}

// alone returns the evolution of a copy of one field, as distances, with no image to pull on it.
func alone(phi *gpu.Array, s Scheme) *evolution {
	m := newModel(fieldExtent(phi, s), cubes, &Options{Scheme: s, Smoothness: 1})
	field := chain(phi, as(gpu.Float32), raw.Copy,
		func(a *gpu.Array) *gpu.Array { return a.Reshape(1, m.n[0], m.n[1], m.n[2]) })
	e := evolve(m, field, nil, nil, tally{}, nil)
	e.settle()
	return e
}

// Distances returns the float32 distance to where a field changes sign, up to 4, with the field's sign. Fields start
// so. It keeps the border's place between voxels, but has a ripple that spoils [Curvature].
func Distances(phi *gpu.Array) *gpu.Array {
	e := alone(phi, Linear)
	defer e.free()
	return e.phi.Reshape(phi.Shape()...)
}

// Flow returns a field after some iterations of curvature alone, each of time 1/4 at μ = 1. A ball's squared radius
// falls by 1/π in each.
func Flow(ctx context.Context, phi *gpu.Array, s Scheme, iterations int) (_ *gpu.Array, err error) {
	defer raw.Catch(&err)
	if iterations < 0 {
		raw.Failf("levelset: want a positive number of iterations, have %d", iterations)
	}
	e := alone(phi, s)
	defer e.free()
	e.image = phi.Device().Zeros(gpu.Uint8, e.voxels())
	defer e.image.Free()
	task := progress.Start(ctx, "curvature flow", "iterations", iterations)
	defer task.Finish()
	for i := range iterations {
		if ctx.Err() != nil {
			return nil, context.Cause(ctx)
		}
		e.iterate()
		phi.Device().Wait()
		task.Set(i + 1)
	}
	return e.phi.Reshape(phi.Shape()...), nil
}
