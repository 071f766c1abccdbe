package spn

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/gopherscope/gopherscope/gpu"
	"github.com/gopherscope/gopherscope/internal/progress"
	"github.com/gopherscope/gopherscope/stdlib/internal/raw"
	"github.com/gopherscope/gopherscope/stdlib/sparse"
)

// Solve returns the light of each source by the SPN equations, assembled and solved in float64 on the model's device.
//
// Elements are linear. All sources share one assembly, and at orders 1 and 3, four or two share each solve.
// The equations do not hold in nearly clear tissue, and know nothing of refraction between tissues: either gives a warning.
// A source outside the mesh, a label with no tissue and an impossible coefficient are errors.
func Solve(ctx context.Context, m *Model, o Options) (result *Result, err error) {
	defer raw.Catch(&err)
	defer named(ctx, &err)
	tolerance := cmp.Or(o.Tolerance, 1e-8)
	if o.Tolerance == 0 && len(o.Detectors) > 0 {
		tolerance = 1e-12
	}
	if !(tolerance > 0 && tolerance < 1) {
		return nil, fmt.Errorf("the tolerance is %g; want it above 0 and below 1", o.Tolerance)
	}
	s, err := newSystem(ctx, m, o)
	if err != nil {
		return nil, err
	}
	defer s.weights.Free()

	result = s.newResult()
	result.Order = 2*s.fields - 1
	if len(s.emissions) > mostFields/s.fields {
		task := progress.Start(ctx, fmt.Sprint("SP", result.Order), "sources", len(s.emissions))
		defer task.Finish()
		// In place of a report of its own, each solve keeps this one alive.
		ctx = progress.With(ctx, func(progress.Update) { task.Set(len(result.Escape)) })
		defer func() { task.Set(len(s.emissions)) }()
	}
	for group := range slices.Chunk(s.emissions, mostFields/s.fields) {
		if err := s.solve(ctx, group, tolerance, result); err != nil {
			return nil, err
		}
	}
	result.Warnings = s.warnings(result)
	return result, nil
}

// Assemble returns the matrix of [Solve] in plain compressed rows, and the right-hand sides with a row for each source.
//
// The unknowns are the (Order + 1) / 2 composite moments of each node in turn. The fluence is their sum with the weights
// 1, -2/3, 8/15 and -16/35. The matrix is symmetric and positive definite.
func Assemble(ctx context.Context, m *Model, o Options) (a *sparse.CSR, b *gpu.Array, err error) {
	defer raw.Catch(&err)
	defer named(ctx, &err)
	s, err := newSystem(ctx, m, o)
	if err != nil {
		return nil, nil, err
	}
	defer s.weights.Free()
	sum := s.sum(s.fields)
	defer sum.Free()
	n := len(m.mesh.Nodes) * s.fields
	loads := raw.Make[float64](len(s.emissions) * n)
	for i, e := range s.emissions {
		s.load(loads[i*n:], s.fields, e, e.power)
	}
	return sum.CSR(), m.device.FromSlice(loads, len(s.emissions), n), nil
}

// A system is an experiment with its finite elements assembled.
type system struct {
	*experiment
	fields  int
	skins   []block // B of each tissue
	weights *gpu.Array
}

func newSystem(ctx context.Context, m *Model, o Options) (*system, error) {
	fields, err := o.fields()
	if err != nil {
		return nil, err
	}
	x, err := newExperiment(ctx, m, o, true)
	if err != nil {
		return nil, err
	}
	s := &system{experiment: x, fields: fields, weights: raw.Empty(m.device, gpu.Float64, 2*len(m.columns))}
	x.assemble(s.weights, m, o.Lumped)
	byIndex := map[float64]block{}
	for _, t := range x.tissues {
		if _, known := byIndex[t.Index]; !known {
			byIndex[t.Index] = skinTerm(t.Index, fields)
		}
		s.skins = append(s.skins, byIndex[t.Index])
	}
	return s, nil
}

// sum returns the matrix in blocks of the given size, each of which holds the equations as many times as they fit.
// What is left over gets an equation that touches no other.
func (s *system) sum(size int) *sparse.Kronecker {
	var blocks []float64
	add := func(d vector, c block) {
		for i := range size {
			blocks = append(blocks, d[i%s.fields])
		}
		for i := range size {
			for j := range size {
				if blocks = append(blocks, 0); i/s.fields == j/s.fields {
					blocks[len(blocks)-1] = c[i%s.fields][j%s.fields]
				}
			}
		}
	}
	for i, t := range s.tissues {
		d, c := volumeTerms(t, s.fields)
		add(d, c)
		add(vector{}, s.skins[i])
	}
	return sparse.NewKronecker(s.entries, s.weights, size, blocks)
}

// load adds a source, scaled to the given power, to a right-hand side that has stride values for each node.
func (s *system) load(b []float64, stride int, e emission, power float64) {
	s.loads(e, func(node int, load float64) {
		for i, factor := range fluenceOf[:s.fields] {
			b[node*stride+i] += power * load * factor
		}
	})
}

// loadNorm returns the length of the right-hand side of a source at power 1.
func (s *system) loadNorm(e emission) float64 {
	loads, squares := map[int]float64{}, 0.0
	s.loads(e, func(node int, load float64) { loads[node] += load })
	s.loads(e, func(node int, load float64) { squares += load * loads[node] })
	return math.Sqrt(squares) * floats.Norm(fluenceOf[:s.fields], 2)
}

// solve adds to the result the light of sources that fit one block together. Their right-hand sides are scaled to the
// length 1, so a bound on the whole residual is one on each.
func (s *system) solve(ctx context.Context, group []emission, tolerance float64, r *Result) error {
	size := s.fields * len(group)
	if size == 3 {
		size = 4
	}
	a := s.sum(size)
	defer a.Free()

	host, norms := raw.Zeros(gpu.CPU(), gpu.Float64, len(s.mesh.Nodes)*size), make([]float64, len(group))
	for i, e := range group {
		norms[i] = s.loadNorm(e)
		s.load(raw.Slice[float64](host)[i*s.fields:], size, e, 1/norms[i])
	}
	b := host.To(s.device)
	host.Free()
	defer b.Free()
	whole := math.Sqrt(float64(len(group)))
	solved, err := a.CG(ctx, b, sparse.Options{Tolerance: tolerance / whole})
	if err != nil {
		return err
	}
	r.Iterations, r.Residual = max(r.Iterations, solved.Iterations), max(r.Residual, solved.Residual*whole)
	host = solved.X.To(gpu.CPU())
	solved.X.Free()
	defer host.Free()

	for i, e := range group {
		u, t := raw.Slice[float64](host)[i*s.fields:], s.newTally()
		s.measure(t, e.power, func(node int, run int32) (value float64) {
			factors := &fluenceOf
			if kind := s.kinds[run]; isSkin(kind) {
				factors = &s.skins[kind/2][0]
			}
			for k, moment := range u[node*size:][:s.fields] {
				value += factors[k] * moment
			}
			return value * norms[i] * s.measures[run]
		})
		r.record(e, t)
	}
	return nil
}

func (s *system) warnings(r *Result) (warnings []string) {
	// A tissue is nearly clear if light goes 5 mm in it, or across the whole body, before it has lost its direction.
	longest := min(5, s.bounds.Size()/2)
	var clearOnes []string
	lowest, highest := s.tissues[0], s.tissues[0]
	for _, t := range s.tissues {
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
		warnings = append(warnings, fmt.Sprintf("SPN does not hold in nearly clear tissue: %s; check with MonteCarlo", listed(clearOnes)))
	}
	if lowest.Index != highest.Index {
		warnings = append(warnings, fmt.Sprintf("the tissues differ in n, from %g for %s to %g for %s; SPN leaves out the refraction between them, "+
			"and MonteCarlo does not", lowest.Index, lowest.title(), highest.Index, highest.title()))
	}
	for i, exitance := range r.Exitance {
		if low := floats.Min(exitance); low < -0.01*floats.Max(exitance) {
			return append(warnings, fmt.Sprintf("the exitance of source %d falls to %.2g, below 0: the elements are too coarse for these tissues; use a finer mesh, or Lumped", i, low))
		}
	}
	return warnings
}
