package spn

import (
	"context"
	"fmt"

	"gonum.org/v1/gonum/floats"

	"github.com/gopherscope/gopherscope/gpu"
	"github.com/gopherscope/gopherscope/stdlib/internal/raw"
	"github.com/gopherscope/gopherscope/stdlib/sparse"
)

// Solve returns the light of each source, on the model's mesh.
//
// With no Order it chooses the method. It takes SP3, on a mesh that it refines until the estimated error is small, and checks
// that by following some photons. Where the check fails or SPN does not hold (in nearly clear tissue, in a small body, or
// between tissues that differ in n) it takes [MonteCarlo]. The result's Method and Uncertainty say what was done.
//
// With an Order it solves those equations on the mesh as it is, with linear elements, in float64 on the model's device.
// All sources share one assembly, and at orders 1 and 3, four or two share each solve. Where SPN does not hold, it warns.
//
// A source outside the mesh, a label with no tissue and an impossible coefficient are errors.
func Solve(ctx context.Context, m *Model, o Options) (result *Result, err error) {
	defer raw.Catch(&err)
	defer named(ctx, &err)
	const highest = 1e10
	if _, err := o.tolerance(); err != nil {
		return nil, err
	} else if !(o.Frequency >= 0 && o.Frequency <= highest) {
		return nil, fmt.Errorf("the frequency is %g; want from 0 to %g, in Hz", o.Frequency, highest)
	}
	return compose(ctx, m, o, o.solver())
}

func (o Options) solver() method {
	if o.Order == 0 {
		return choose
	}
	return solveAsGiven
}

func solveAsGiven(ctx context.Context, m *Model, o Options) (*Result, error) {
	s, err := newSystem(ctx, m, o)
	if err != nil {
		return nil, err
	}
	defer s.free()
	r, err := s.light(ctx, o.Frequency)
	if err != nil {
		return nil, err
	}
	for _, reason := range s.misfits() {
		r.Warnings = append(r.Warnings, reason+"; give no order, or check with MonteCarlo")
	}
	for i, exitance := range r.Exitance {
		if low := floats.Min(exitance); low < -0.01*floats.Max(exitance) {
			r.Warnings = append(r.Warnings, fmt.Sprintf("the exitance of source %d falls to %.2g, below 0: the elements are too coarse "+
				"for these tissues; give no order, or use a finer mesh or Lumped", i, low))
			break
		}
	}
	return r, nil
}

// Assemble returns the matrix of [Solve] in plain compressed rows, and the right-hand sides with a row for each source.
//
// The unknowns are the (Order + 1) / 2 composite moments of each node in turn. The fluence is their sum with the weights
// 1, -2/3, 8/15 and -16/35. The matrix is symmetric and positive definite.
func Assemble(ctx context.Context, m *Model, o Options) (a *sparse.CSR, b *gpu.Array, err error) {
	defer raw.Catch(&err)
	defer named(ctx, &err)
	if err := o.plain("Assemble"); err != nil {
		return nil, nil, err
	}
	s, err := newSystem(ctx, m, o)
	if err != nil {
		return nil, nil, err
	}
	defer s.free()
	sum := s.sum(s.fields, s.steady)
	defer sum.Free()
	n := len(m.mesh.Nodes) * s.fields
	loads := raw.Make[float64](len(s.emissions) * n)
	for i, e := range s.emissions {
		s.add(loads[i*n:], s.fields, s.emitted(e), e.power)
	}
	return sum.CSR(), m.device.FromSlice(loads, len(s.emissions), n), nil
}

// light solves for every source.
func (s *system) light(ctx context.Context, frequency float64) (*Result, error) {
	r := s.newResult()
	r.Order = 2*s.fields - 1
	var err error
	if frequency > 0 {
		err = s.modulated(ctx, frequency, r)
	} else {
		err = s.solve(ctx, "sources", s.sources(), func(i int, u moments) { r.record(s.emissions[i], s.tally(s.emissions[i], u)) })
	}
	r.Iterations, r.Residual = s.iterations, s.residual
	return r, err
}

func (s *system) tally(e emission, u moments) tally {
	t := s.newTally()
	s.measure(t, e.power, func(node int, run int32) float64 {
		factors := &fluenceOf
		if kind := s.kinds[run]; isSkin(kind) {
			factors = &s.skins[kind/2][0]
		}
		return u.dot(node, factors) * s.measures[run]
	})
	return t
}

// misfits returns what in the tissues the equations do not describe.
func (x *experiment) misfits() (reasons []string) {
	// A tissue is nearly clear if light goes 5 mm in it, or across the whole body, before it has lost its direction.
	longest := min(5, x.bounds.Size()/2)
	var clearOnes []string
	lowest, highest := x.tissues[0], x.tissues[0]
	for _, t := range x.tissues {
		if reduced := t.Scattering * (1 - t.Anisotropy); reduced*longest < 1 {
			clearOnes = append(clearOnes, fmt.Sprintf("%s with mus (1 - g) = %.2g/mm", t.title(), reduced))
		}
		if t.Index < lowest.Index {
			lowest = t
		}
		if t.Index > highest.Index {
			highest = t
		}
	}
	if clearOnes != nil {
		reasons = append(reasons, "SPN does not hold in nearly clear tissue: "+listed(clearOnes))
	}
	if lowest.Index != highest.Index {
		reasons = append(reasons, fmt.Sprintf("the tissues differ in n, from %g for %s to %g for %s, and SPN leaves out the refraction between them",
			lowest.Index, lowest.title(), highest.Index, highest.title()))
	}
	return reasons
}
