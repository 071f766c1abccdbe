package spn

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"gonum.org/v1/gonum/floats"

	"github.com/gopherscope/gopherscope/stdlib/internal/raw"
	"github.com/gopherscope/gopherscope/stdlib/internal/tetra"
	"github.com/gopherscope/gopherscope/stdlib/mesh"
)

// A Spot is a source that was found.
type Spot struct {
	At    [3]float64
	Power float64 // in the readings' unit times mm², at each wavelength of strength 1; for a dye, the integral of its yield
	// Spread is the standard error of the place in mm, along the direction that is least sure. It is that of the readings' noise:
	// errors in the tissues or the skin add to it.
	Spread float64
}

// Found is the sources that explain some readings.
type Found struct {
	Spots     []Spot    // the strongest first
	Strengths []float64 // of each band: as given, or else as found, with the mean 1
	Fitted    []float64 // what each reading would be
	Misfit    float64   // the length of the readings less Fitted, over that of the readings
	Method    string
	Warnings  []string

	light *mesh.Mesh
}

// Mesh returns the mesh with the node fields "source", the power per mm³, and its "fluence" and "exitance", summed over the
// wavelengths or the exciting sources.
func (f *Found) Mesh() *mesh.Mesh { return f.light }

// String returns a line for each source, one for the fit, and the warnings.
func (f *Found) String() string {
	var lines []string
	for _, s := range f.Spots {
		lines = append(lines, fmt.Sprintf("power %.4g at %.2f, ± %.2g mm", s.Power, s.At, s.Spread))
	}
	return warned(strings.Join(append(lines, fmt.Sprintf("%s The misfit is %.1f%%.", f.Method, 100*f.Misfit)), "\n"), f.Warnings)
}

// FindSources returns the fewest point sources, up to eight, that explain readings on the skin. A round, even source looks
// from outside like a point at its centre.
//
// For bioluminescence, the options have Tissues, or Bands for the readings' wavelengths. For fluorescence they have the
// exciting Sources and their Tissues, and a Dye with the tissues of the emitted light and no Yield.
//
// Every node is a candidate, and is judged by the shape of its light and not by its brightness, so deep sources are not at a
// disadvantage. Places and powers are then fitted freely. A source is added for as long as it makes the readings likelier by
// more than chance would, under a model of their noise that is also taken from them. With no Order, the fit by SP3 is corrected
// by Monte Carlo from the sources so far, so that the answer is that of the transport equation.
//
// Readings that are far from the skin, as in other units of length than the mesh's, are an error.
func FindSources(ctx context.Context, m *Model, readings []Reading, o Options) (_ *Found, err error) {
	defer raw.Catch(&err)
	defer named(ctx, &err)
	v, err := newSurvey(ctx, m, readings, o)
	if err != nil {
		return nil, err
	}
	f := newFit(v)
	if f.spots == nil {
		return nil, errors.New("no source in the body explains the readings")
	}
	for settled := false; !settled; {
		if err := f.correct(ctx, o); err != nil {
			return nil, err
		}
		more := f.withOneMore()
		if settled = more == nil || !more.beats(f); !settled && o.Order == 0 {
			// The correction was made for fewer sources, and what it misses could pass for one.
			if err := more.correct(ctx, o); err != nil {
				return nil, err
			}
			settled = !more.beats(f)
		}
		if !settled {
			f = more
		}
	}
	return f.found(ctx, o)
}

// correct makes the fit agree with photons from its sources, until they no longer move.
func (f *fit) correct(ctx context.Context, o Options) error {
	const rounds, still = 5, 0.15 // mm
	for round := 0; round < rounds && o.Order == 0 && !f.corrected; round++ {
		budget := 0.5
		if round == 0 && len(f.spots) == 1 {
			budget = 0.1
		}
		lights, err := f.shine(ctx, f.spots, budget, o)
		if err != nil {
			return err
		}
		before := slices.Clone(f.spots)
		f.scaleTo(lights)
		f.corrected = budget > 0.1 && slices.EqualFunc(before, f.spots, func(a, b Spot) bool { return tetra.Distance(a.At, b.At) <= still })
	}
	f.corrected = true
	return context.Cause(ctx)
}

func (f *fit) found(ctx context.Context, o Options) (*Found, error) {
	lights, err := f.shine(ctx, f.spots, 0.3, o)
	if err != nil {
		return nil, err
	}
	r := &Found{Spots: f.withSpreads(), Strengths: f.strengths, Fitted: make([]float64, len(f.readings)), Method: "The fit is by SP3, corrected by Monte Carlo."}
	if o.Order != 0 {
		r.Method = fmt.Sprintf("The fit is by SP%d.", o.Order)
		for _, c := range f.colours {
			r.Warnings = append(r.Warnings, c.misfits()...)
		}
	}
	slices.SortStableFunc(r.Spots, func(a, b Spot) int { return cmp.Compare(b.Power, a.Power) })
	nodes := len(f.mesh.Nodes)
	density, fluence, exitance, values := raw.Make[float64](nodes), raw.Make[float64](nodes), raw.Make[float64](nodes), make([]float64, len(f.readings))
	for i, view := range f.views {
		floats.AddScaled(fluence, f.strengths[view.colour], lights[i].fluence)
		floats.AddScaled(exitance, f.strengths[view.colour], lights[i].exitance)
		for _, k := range view.members {
			r.Fitted[k], values[k] = f.strengths[view.colour]*f.probes[k].read(lights[i].exitance), f.readings[k].Value
		}
	}
	volumes, _ := f.covered()
	for _, s := range r.Spots {
		tet, weights := f.solid.Locate(s.At)
		for k, node := range f.mesh.Tets[tet] {
			density[node] += s.Power * max(weights[k], 0) / volumes[node]
		}
	}
	fields := &Result{Light: Light{Fluence: [][]float64{fluence, density}, Exitance: [][]float64{exitance}}}
	f.halved.coarsen(fields, f.body, f.original)
	r.light = fields.Mesh(0).WithNodeField("source", fields.Fluence[1])
	r.Misfit = floats.Distance(r.Fitted, values, 2) / floats.Norm(values, 2)
	const poor, unsure = 0.3, 2
	if r.Misfit > poor {
		r.Warnings = append(r.Warnings, "the sources explain the readings poorly; check the tissues, and that the readings lie on the mesh as they did on the body")
	}
	if !(r.Spots[0].Spread < unsure) {
		r.Warnings = append(r.Warnings, "the readings hardly fix where the strongest source is; take more of them, or more wavelengths")
	}
	return r, nil
}
