package spn

import (
	"context"
	"fmt"
	"math"
	"slices"

	"github.com/gopherscope/gopherscope/stdlib/internal/raw"
)

// A plan says how many photons to follow from each source.
type plan struct {
	precision float64 // the relative standard error to reach in the escape
	least     int
	budget    float64 // the share of the usual work that may be spent
	seed      int
}

// followUntil follows a few photons to learn their cost and their noise, and then as many as the plan asks for.
// Work is counted in steps and not in seconds, so that a rerun gives the same result.
func (x *experiment) followUntil(ctx context.Context, p plan) (*Result, error) {
	const trial = 1 << 12
	tried, err := x.follow(ctx, trial, ^p.seed+1)
	if err != nil {
		return nil, err
	}
	wanted := float64(p.least)
	for i, escape := range tried.Escape {
		noise := 1.0
		if escape > 0 {
			noise = tried.Errors.Escape[i] / escape
		}
		wanted = max(wanted, trial*(noise/p.precision)*(noise/p.precision))
	}
	return x.follow(ctx, int(max(trial, min(wanted, p.budget*x.affordable(tried)))), p.seed)
}

// affordable returns the photons of each source that take some seconds in all.
func (x *experiment) affordable(tried *Result) float64 {
	budget := 6e8
	if raw.Stream(x.device) != nil {
		budget *= 100
	}
	// A photon steps at each scattering and each face, and goes on for longer than its weight shows.
	perLength := make([]float64, len(x.tissues))
	for _, tissue := range x.tissueOf {
		perLength[tissue]++
	}
	for i, t := range x.tissues {
		perLength[i] = t.Scattering + 2*math.Cbrt(perLength[i]/x.volumes[i])
	}
	steps := 0.0
	for i, fluence := range tried.Fluence {
		for node, value := range fluence {
			for run := x.rows[node]; run < x.rows[node+1]; run++ {
				if kind := x.kinds[run]; !isSkin(kind) {
					steps += value / tried.Power[i] * x.measures[run] * perLength[kind/2] * (1 + 3*tried.Absorbed[i])
				}
			}
		}
		steps += 10
	}
	return budget * math.Sqrt(float64(len(tried.Fluence))) / steps
}

// followEnough returns the light by Monte Carlo, with photons enough to trust it, or a warning.
func (x *experiment) followEnough(ctx context.Context, o Options) (*Result, error) {
	const good, fair, poor = 0.005, 0.025, 0.1 // relative standard errors
	r, err := x.followUntil(ctx, plan{precision: good, least: 1_000_000, budget: 1, seed: o.Seed})
	if err != nil {
		return nil, err
	}
	noise := func(values, spreads []float64) (worst float64) {
		for i, v := range values {
			if v <= 0 {
				return 1
			}
			worst = max(worst, spreads[i]/v)
		}
		return worst
	}
	readings := func() float64 { return noise(slices.Concat(r.Readings...), slices.Concat(r.Errors.Readings...)) }
	// A dark body, or a dim detector, is worth a longer wait, unless many sources have had that already.
	excess := max(min(noise(r.Escape, r.Errors.Escape)/fair, 3), min(readings()/poor, 2)) / math.Pow(float64(len(r.Escape)), 0.25)
	if more := int(excess * excess * float64(r.Photons)); excess > 1.3 || o.Photons > r.Photons {
		if r, err = x.follow(ctx, min(max(more, o.Photons), mostPhotons), o.Seed); err != nil {
			return nil, err
		}
	}
	if r.Uncertainty = 2 * noise(r.Escape, r.Errors.Escape); r.Uncertainty > poor {
		r.Warnings = append(r.Warnings, fmt.Sprintf("few photons escape, so the noise is %.0f%%; ask for more photons", 50*r.Uncertainty))
	} else if readings() > poor {
		r.Warnings = append(r.Warnings, "few photons reach some detectors, as the result's Errors show; ask for more photons, or give the detectors a radius")
	}
	return r, nil
}
