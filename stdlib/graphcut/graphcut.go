package graphcut

import (
	"context"
	"fmt"

	"github.com/gopherscope/gopherscope/gpu"
	"github.com/gopherscope/gopherscope/internal/progress"
	"github.com/gopherscope/gopherscope/stdlib/internal/raw"
)

// Options are the settings of [Cut].
type Options struct {
	// Scale multiplies the costs before they are rounded. By default it is 1 if all are of integer types, and otherwise
	// a power of two that takes them near the limit: a node's terminal and links must add up to less than 2^30.
	// Terminals that dwarf the links are limited first, which changes no cut.
	Scale float64

	// Budget is the number of CUDA launches after which the CPU takes over; 20,000 by default.
	// Long thin paths are slow on a GPU, and this bounds the loss.
	Budget int
}

// A Result is a cut with its certificate.
type Result struct {
	Object *gpu.Array // uint8: 1 in the object, on the grid's device

	// Energy is that of Object, and Flow a bound that no mask's energy is below. Both are of the rounded costs,
	// which are Scale times the given ones.
	Energy, Flow int
	Scale        float64

	Converged     bool // Energy equals Flow, and Object is the smallest minimum
	Iterations    int  // sweeps on CUDA, and augmenting paths on the CPU
	FinishedOnCPU bool // the budget ran out
}

// String returns a summary on one line.
func (r *Result) String() string {
	text := fmt.Sprintf("minimum cut of energy %.10g", float64(r.Energy)/r.Scale)
	if !r.Converged {
		text = fmt.Sprintf("unfinished cut of energy %.10g, at most %.10g above the minimum", float64(r.Energy)/r.Scale, float64(r.Energy-r.Flow)/r.Scale)
	}
	if r.FinishedOnCPU {
		text += ", finished on the CPU"
	}
	return text
}

// kernels is what a device does for one problem. The methods follow cuda/graphcut.cu.
type kernels interface {
	terminals(given, hard *gpu.Array) (terminals *gpu.Array, sum, overflows int)
	// solve pushes flow until no more goes, or keepGoing says no. It sets r.Object and the counts, and returns the residuals
	// as (direction, node). If reversed, they are those of a flow from the negative terminals to the positive ones.
	solve(r *Result, budget int, keepGoing func() bool) (residuals *gpu.Array, reversed bool)
	certify(object, residuals *gpu.Array, reversed bool) (flow, energy, faults int)
}

func kernelsFor(p *problem) kernels {
	if s := raw.Stream(p.links.Device()); s != nil {
		return newCUDAKernels(p, s)
	}
	return cpuKernels{p}
}

// Cut returns the smallest object of least energy, computed on the grid's device.
//
// If ctx ends first, it returns the context's error together with the mask so far; Energy - Flow then bounds how far
// that is from the minimum.
func Cut(ctx context.Context, g Grid, o Options) (result *Result, err error) {
	defer raw.Catch(&err)
	if o.Budget < 0 {
		return nil, fmt.Errorf("graphcut: want a positive budget, have %d", o.Budget)
	}
	if o.Budget == 0 {
		o.Budget = 20_000
	}
	p := &problem{}
	defer p.free()
	if err := p.prepare(g, o); err != nil {
		return nil, err
	}
	task := progress.Start(ctx, "graph cut", "iterations", 0)
	defer task.Finish()
	k, r, stopped := kernelsFor(p), &Result{Scale: p.scale}, false
	residuals, reversed := k.solve(r, o.Budget, func() bool {
		task.Set(r.Iterations)
		stopped = ctx.Err() != nil
		return !stopped
	})
	defer residuals.Free()
	var faults int
	r.Flow, r.Energy, faults = k.certify(r.Object, residuals, reversed)
	switch r.Converged = !stopped; {
	case faults > 0 || r.Energy < r.Flow || r.Converged && r.Energy != r.Flow:
		return nil, fmt.Errorf("graphcut: the certificate failed, which is a bug: energy %d, flow %d, %d impossible arcs", r.Energy, r.Flow, faults)
	case stopped:
		return r, fmt.Errorf("graphcut: %v: %w", r, context.Cause(ctx))
	}
	return r, nil
}
