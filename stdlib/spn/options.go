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
	// Sources shine one at a time: the result has a row for each.
	Sources []Source
	// Detectors give the columns of the result's Readings.
	Detectors []Detector

	// Order is N, for Solve: 1 (the diffusion equation), 3, 5 or 7. The default is 3.
	Order int
	// Tolerance is the relative residual that Solve reaches for each source. Values that are that much smaller than the
	// largest are noise. The default is 1e-8, or 1e-12 if there are detectors, since those far from a source see little light.
	Tolerance float64
	// Lumped makes Solve put the mass matrices on their diagonals. That helps to keep the light above 0 where elements are
	// coarse for a tissue. It lets too much light through, where the default lets too little; both converge.
	Lumped bool

	// Photons is the number for each source, for MonteCarlo: from 32 to 10^11, and a million by default.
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
	switch {
	case m == nil || m.body == nil:
		return nil, errNoModel
	case len(o.Sources) == 0:
		return nil, errors.New("there is no source; add one such as spn.Point(x, y, z)")
	}
	x = &experiment{Model: m, kernels: cpuKernels{}}
	if s := raw.Stream(m.device); s != nil {
		x.kernels = cudaKernels{s}
	}
	if x.tissues, err = m.tissuesFor(o.Tissues); err != nil {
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
	for i, d := range o.Detectors {
		p, err := m.probe(d)
		if err != nil {
			return nil, fmt.Errorf("detector %d, at %.6g: %w", i, d.At, err)
		}
		if x.probes = append(x.probes, p); ctx.Err() != nil {
			return nil, context.Cause(ctx)
		}
	}
	return x, nil
}

// fields returns the number of unknowns at a node.
func (o Options) fields() (int, error) {
	order := cmp.Or(o.Order, 3)
	if order < 1 || order >= 2*mostFields || order%2 == 0 {
		return 0, fmt.Errorf("the order is %d; want 1, 3, 5 or 7", o.Order)
	}
	return (order + 1) / 2, nil
}

// named is deferred to put the package's name before an error, unless that is the context's.
func named(ctx context.Context, err *error) {
	if *err != nil && !errors.Is(*err, context.Cause(ctx)) {
		*err = fmt.Errorf("spn: %w", *err)
	}
}
