package spn

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"

	"gonum.org/v1/gonum/floats"

	"github.com/gopherscope/gopherscope/stdlib/internal/format/dense"
)

// A Band is the tissues at one wavelength.
type Band struct {
	Wavelength float64 // in nm; it only names the band
	Tissues    []Tissue
	// Strength is a source's power at this wavelength. It is 1 by default, but [FindSources] then finds it.
	Strength float64
}

// A Dye turns the light that reaches it into light of another wavelength, which it sends equally in all directions.
type Dye struct {
	// Yield is, at each node, the dye's absorption times its quantum yield, in 1/mm. Its absorption is taken to be part of the tissues'.
	Yield []float64
	// Tissues are those at the wavelength that the dye emits.
	Tissues []Tissue
}

// A method finds light of one wavelength.
type method func(context.Context, *Model, Options) (*Result, error)

// compose runs a method for each wavelength that the options have.
func compose(ctx context.Context, m *Model, o Options, run method) (*Result, error) {
	switch {
	case o.Bands == nil && o.Dye == nil:
		return run(ctx, m, o)
	case o.Frequency != 0 || o.Bands != nil && o.Dye != nil:
		return nil, errors.New("give only one of Bands, Dye and Frequency")
	case o.Dye != nil:
		return fluoresce(ctx, m, o, run)
	}
	if err := o.checkBands(); err != nil {
		return nil, err
	}
	var results []*Result
	for i, band := range o.Bands {
		one := o
		one.Tissues, one.Bands, one.Seed = band.Tissues, nil, o.Seed+i
		r, err := run(ctx, m, one)
		if err != nil {
			return nil, band.failure(err)
		}
		results = append(results, r)
	}
	return mixed(o.Bands, results), nil
}

func (b Band) failure(err error) error {
	if b.Wavelength == 0 {
		return err
	}
	return fmt.Errorf("at %g nm: %w", b.Wavelength, err)
}

func (o Options) checkBands() error {
	if len(o.Bands) == 0 || o.Tissues != nil {
		return errors.New("give either Tissues, or one or more Bands")
	}
	for i, band := range o.Bands {
		if band.Strength < 0 || !dense.Finite(band.Strength) {
			return band.failure(fmt.Errorf("the strength is %g; want it above 0", band.Strength))
		} else if slices.ContainsFunc(o.Bands[:i], func(b Band) bool { return b.Wavelength == band.Wavelength }) {
			return fmt.Errorf("two bands have the wavelength %g", band.Wavelength)
		}
	}
	return nil
}

// mixed returns the sum of the bands' light.
func mixed(bands []Band, results []*Result) *Result {
	first, total := results[0], 0.0
	r := &Result{Unit: first.Unit, Tissues: first.Tissues, Bands: results, mesh: first.mesh}
	for i, one := range results {
		total += cmp.Or(bands[i].Strength, 1)
		r.Order, r.Iterations, r.Residual = max(r.Order, one.Order), max(r.Iterations, one.Iterations), max(r.Residual, one.Residual)
		if r.Photons, r.Uncertainty = max(r.Photons, one.Photons), max(r.Uncertainty, one.Uncertainty); one.Method != "" {
			r.Method = strings.TrimSpace(fmt.Sprintf("%s At %g nm: %s", r.Method, bands[i].Wavelength, one.Method))
		}
		for _, warning := range one.Warnings {
			r.Warnings = append(r.Warnings, bands[i].failure(errors.New(warning)).Error())
		}
	}
	if r.Photons > 0 {
		r.Errors = new(Light)
	}
	for source, power := range first.Power {
		sum, reflected := first.of(source).times(0, 0), 0.0
		spread := sum
		for i, one := range results {
			strength := cmp.Or(bands[i].Strength, 1)
			sum = combined(sum, one.of(source).times(strength, strength/total), func(a, b float64) float64 { return a + b })
			if reflected += strength / total * one.Reflected[source]; one.Errors != nil {
				spread = combined(spread, one.Errors.of(source).times(strength, strength/total), math.Hypot)
			}
		}
		r.record(emission{power: power * total, reflected: reflected, at: first.Places[source]}, sum)
		if r.Errors != nil {
			r.Errors.add(spread)
		}
	}
	return r
}

// times returns the tally with its light, and its shares, multiplied.
func (t tally) times(light, shares float64) tally {
	t = t.clone()
	for k, values := range t.parts() {
		floats.Scale([5]float64{light, light, light, shares, shares}[k], values)
	}
	return t
}

func fluoresce(ctx context.Context, m *Model, o Options, run method) (*Result, error) {
	dye, exciting := o.Dye, o
	exciting.Dye = nil
	emitted := exciting
	emitted.Tissues, emitted.Sources, emitted.Seed = dye.Tissues, []Source{Nodal(dye.Yield)}, o.Seed+1
	if _, err := newExperiment(ctx, m, emitted, false); err != nil {
		return nil, fmt.Errorf("the dye: %w", err)
	}
	excitation, err := run(ctx, m, exciting)
	if err != nil {
		return nil, err
	}
	emitted.Sources = nil
	for _, fluence := range excitation.Fluence {
		s := Nodal(dye.Yield)
		for node, value := range fluence {
			s.density[node] *= max(value, 0)
		}
		emitted.Sources = append(emitted.Sources, s)
	}
	r, err := run(ctx, m, emitted)
	if err != nil {
		return nil, fmt.Errorf("the light that the dye emits: %w", err)
	}
	r.Excitation, r.Uncertainty, r.Warnings = excitation, r.Uncertainty+excitation.Uncertainty, append(r.Warnings, excitation.Warnings...)
	return r, nil
}
