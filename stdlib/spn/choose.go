package spn

import (
	"context"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/gopherscope/gopherscope/internal/numeric"
)

// What SPN may differ by from the photons that check it.
const (
	escapeGap = 0.05 // as a share of the escape
	skinGap   = 0.07 // as the share of it that leaves at other places
)

// choose is [Solve] with no order.
func choose(ctx context.Context, m *Model, o Options) (*Result, error) {
	x, err := newExperiment(ctx, m, o, false)
	if err != nil {
		return nil, err
	}
	reasons := x.misfits()
	const leastPaths = 5
	if paths := x.radiusInPaths(); paths < leastPaths {
		reasons = append(reasons, fmt.Sprintf("the body is small for SPN, at %.2g transport mean free paths in radius", paths))
	}
	if reasons == nil {
		r, reason, err := x.checked(ctx, o)
		if reason == "" {
			return r, err
		}
		reasons = []string{reason}
	}
	if o.Frequency > 0 {
		return nil, fmt.Errorf("only SPN gives modulated light, and %s; give an Order to solve it all the same", listed(reasons))
	}
	sharp, halved, err := x.sharpened(ctx, o)
	if err != nil {
		return nil, err
	}
	r, err := sharp.followEnough(ctx, o)
	if err != nil {
		return nil, err
	}
	halved.coarsen(r, sharp.body, x.mesh)
	r.Method = fmt.Sprintf("Monte Carlo was chosen, since %s.", listed(reasons))
	return r, nil
}

// radiusInPaths returns the radius of the ball that has the body's ratio of volume to area, in transport mean free paths.
func (x *experiment) radiusInPaths() (paths float64) {
	_, areas := x.covered()
	for i, t := range x.tissues {
		paths += 3 * x.volumes[i] * t.transport()
	}
	return paths / floats.Sum(areas)
}

// checked returns the light by SP3 on a refined mesh, or else the reason not to trust that.
func (x *experiment) checked(ctx context.Context, o Options) (r *Result, reason string, err error) {
	f, err := refine(ctx, x.Model, o)
	if err != nil && ctx.Err() == nil {
		return nil, fmt.Sprintf("SP3 failed (%v)", err), nil
	} else if err != nil {
		return nil, "", err
	}
	defer f.free()
	r = f.light
	f.halved.coarsen(r, f.body, x.mesh)
	sample := spreadOver(r.Escape)
	few := x.with(numeric.Pick(x.emissions, sample), nil)
	// Other photons than those that may follow, which would else be biased by the verdict.
	walked, err := few.followUntil(ctx, plan{precision: escapeGap / 3, least: 1 << 16, budget: 0.25, seed: ^o.Seed})
	if err != nil {
		return nil, "", err
	}
	gap, noise := 0.0, 0.0
	for k, i := range sample {
		escape, spread := walked.Escape[k], walked.Errors.Escape[k]
		if !(spread < escape/4) { // too few photons came out to tell
			noise = math.Inf(1)
			continue
		}
		own := math.Abs(r.Escape[i]/escape - 1)
		if gap, noise = max(gap, own), max(noise, spread/escape); own > max(escapeGap, 3*spread/escape) && (o.Frequency == 0 || own > 2*escapeGap) {
			return nil, fmt.Sprintf("the escape by SP3 is %.0f%% from that of a sample of photons", 100*own), nil
		} else if moved := x.misplaced(r.Exitance[i], walked.Exitance[k], walked.Errors.Exitance[k]); moved > skinGap && o.Frequency == 0 {
			return nil, fmt.Sprintf("SP3 lets %.0f%% of the light out at other places than a sample of photons", 100*moved), nil
		}
	}
	method := fmt.Sprintf("SP3 was chosen, on %d nodes, where the elements' error is about %.2g%%.", len(f.mesh.Nodes), 100*f.estimate)
	if o.Frequency > 0 {
		if r, err = f.system.light(ctx, o.Frequency); err != nil {
			return nil, "", err
		}
		f.halved.coarsen(r, f.body, x.mesh)
	}
	r.Method, r.Uncertainty = method+fmt.Sprintf(" A sample of photons agrees to %.2g%%.", 100*gap), max(gap+2*noise, f.estimate)
	if math.IsInf(noise, 0) {
		r.Method, r.Uncertainty = method, max(gap, 2*escapeGap)+f.estimate
		r.Warnings = append(r.Warnings, "so little light escapes that photons cannot check SP3; its uncertainty is only the usual one")
	}
	if f.estimate > 2*elementsShare && x.probes != nil { // photons have checked all else
		r.Warnings = append(r.Warnings, fmt.Sprintf("the mesh could not be refined enough: dim readings may be off by more than %.2g%%", 100*f.estimate))
	}
	return r, "", nil
}

// spreadOver returns the places of a few of the values, from the lowest to the highest.
func spreadOver(values []float64) (sample []int) {
	const most = 8
	order := make([]int, len(values))
	floats.Argsort(slices.Clone(values), order)
	n := min(len(values), most)
	for k := range n {
		sample = append(sample, order[k*(len(values)-1)/max(n-1, 1)])
	}
	return sample
}

// misplaced returns the share of the escape by which an exitance differs, over patches of the skin and beyond the noise, from that of photons.
func (x *experiment) misplaced(solved, walked, spread []float64) float64 {
	_, areas := x.covered()
	const across = 12
	var gaps, variances [(across + 1) * (across + 1) * (across + 1)]float64
	for node, area := range areas {
		if area > 0 {
			patch := 0
			for axis, at := range x.mesh.Nodes[node] {
				patch = patch*(across+1) + int((at-x.bounds.Low[axis])*across/x.bounds.Size())
			}
			gaps[patch] += area * (solved[node] - walked[node])
			variances[patch] += area * area * spread[node] * spread[node]
		}
	}
	sum := 0.0
	for patch, gap := range gaps {
		sum += math.Abs(gap) - math.Sqrt(variances[patch]) // a little over the noise's mean size, since it is itself noisy
	}
	return sum / floats.Dot(areas, walked)
}
