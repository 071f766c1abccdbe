package spn

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"github.com/gopherscope/gopherscope/gpu"
	"github.com/gopherscope/gopherscope/stdlib/internal/raw"
)

// Options describe an experiment. [Solve] and [MonteCarlo] take the same ones, and each ignores the other's settings.
type Options struct {
	// Tissues has one tissue for each label of the mesh, in any order. A mesh with no labels takes just one.
	Tissues []Tissue
	// Bands, in place of Tissues, are several wavelengths at once. The result is their sum, and has each in its Bands.
	Bands []Band
	// Sources shine one at a time: the result has a row for each.
	Sources []Source
	// Detectors give the columns of the result's Readings.
	Detectors []Detector
	// Dye makes the result the fluorescence that the sources excite.
	Dye *Dye

	// Order is N, for Solve: 1 (the diffusion equation), 3, 5 or 7. By default Solve chooses the method, and all else takes 3.
	Order int
	// Tolerance is the relative residual that Solve reaches for each source. Values that are that much smaller than the
	// largest are noise. The default is 1e-8, or 1e-12 if there are detectors, since those far from a source see little light.
	Tolerance float64
	// Lumped makes Solve put the mass matrices on their diagonals. That helps to keep the light above 0 where elements are
	// coarse for a tissue. It lets too much light through, where the default lets too little; both converge.
	Lumped bool
	// Frequency, in Hz, modulates the sources of Solve. The result then holds amplitudes, and has a Phase.
	Frequency float64

	// Photons is the number for each source, for MonteCarlo: from 32 to 10^11, and a million by default.
	// Where Solve chooses Monte Carlo, it takes at least as many. FindSources takes as many for each correction.
	Photons int
	// Seed picks the random numbers of MonteCarlo. The same seed on the same kind of device gives the same result.
	Seed int
}

// An experiment is options that have been checked and found in the mesh.
type experiment struct {
	*Model
	kernels
	tissues   []Tissue
	emissions []emission
	probes    []probe
}

// kernels is what a device does for this package. The methods follow cuda/spn.cu.
type kernels interface {
	assemble(weights *gpu.Array, m *Model, lumped bool)
	photons(w *walk, first, end int)
}

func newExperiment(ctx context.Context, m *Model, o Options, diffuse bool) (x *experiment, err error) {
	if m != nil && m.body != nil && len(o.Sources) == 0 {
		return nil, errors.New("there is no source; add one such as spn.Point(x, y, z)")
	}
	return placed(ctx, m, o, diffuse)
}

// placed is newExperiment for options that need no source.
func placed(ctx context.Context, m *Model, o Options, diffuse bool) (x *experiment, err error) {
	if x, err = m.filledWith(o.Tissues); err != nil {
		return nil, err
	}
	for i, s := range o.Sources {
		e, err := m.emit(s, x.tissues, diffuse)
		if err != nil {
			return nil, fmt.Errorf("source %d, the %v: %w", i, s, err)
		}
		if x.emissions = append(x.emissions, e); ctx.Err() != nil {
			return nil, context.Cause(ctx)
		}
	}
	x.probes, err = m.probes(ctx, o.Detectors)
	return x, err
}

// filledWith returns an experiment that has no sources or detectors yet.
func (m *Model) filledWith(tissues []Tissue) (x *experiment, err error) {
	if m == nil || m.body == nil {
		return nil, errNoModel
	}
	x = &experiment{Model: m, kernels: cpuKernels{}}
	if s := raw.Stream(m.device); s != nil {
		x.kernels = cudaKernels{s}
	}
	x.tissues, err = m.tissuesFor(tissues)
	return x, err
}

// with returns the experiment with other sources and detectors.
func (x *experiment) with(emissions []emission, probes []probe) *experiment {
	return &experiment{x.Model, x.kernels, x.tissues, emissions, probes}
}

// fields returns the number of unknowns at a node.
func (o Options) fields() (int, error) {
	order := cmp.Or(o.Order, 3)
	if order < 1 || order >= 2*mostFields || order%2 == 0 {
		return 0, fmt.Errorf("the order is %d; want 1, 3, 5 or 7", o.Order)
	}
	return (order + 1) / 2, nil
}

func (o Options) tolerance() (float64, error) {
	switch {
	case !(o.Tolerance >= 0 && o.Tolerance < 1):
		return 0, fmt.Errorf("the tolerance is %g; want it above 0 and below 1", o.Tolerance)
	case len(o.Detectors) > 0:
		return cmp.Or(o.Tolerance, 1e-12), nil
	}
	return cmp.Or(o.Tolerance, 1e-8), nil
}

// plain returns an error unless the light is steady and of one wavelength.
func (o Options) plain(what string) error {
	if o.Bands != nil || o.Dye != nil || o.Frequency != 0 {
		return fmt.Errorf("%s is for steady light of one wavelength; give Tissues, and no Bands, Dye or Frequency", what)
	}
	return nil
}

// named is deferred to put the package's name before an error, unless that is the context's.
func named(ctx context.Context, err *error) {
	if *err != nil && !errors.Is(*err, context.Cause(ctx)) {
		*err = fmt.Errorf("spn: %w", *err)
	}
}
