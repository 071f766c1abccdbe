package spn

import (
	"context"
	"fmt"
	"math"

	"github.com/gopherscope/gopherscope/gpu"
	"github.com/gopherscope/gopherscope/internal/progress"
	"github.com/gopherscope/gopherscope/stdlib/internal/raw"
	"github.com/gopherscope/gopherscope/stdlib/sparse"
)

// A system is an experiment with its finite elements assembled.
type system struct {
	*experiment
	fields    int
	skins     []block // B of each tissue
	weights   *gpu.Array
	tolerance float64
	lumped    bool

	iterations int     // the most that a solve has taken
	residual   float64 // the largest that one has left
}

func newSystem(ctx context.Context, m *Model, o Options) (*system, error) {
	if _, err := o.fields(); err != nil {
		return nil, err
	}
	x, err := newExperiment(ctx, m, o, true)
	if err != nil {
		return nil, err
	}
	return x.assembled(o)
}

func (x *experiment) assembled(o Options) (s *system, err error) {
	s = &system{experiment: x, lumped: o.Lumped}
	if s.fields, err = o.fields(); err != nil {
		return nil, err
	}
	if s.tolerance, err = o.tolerance(); err != nil {
		return nil, err
	}
	s.weights = raw.Empty(x.device, gpu.Float64, 2*len(x.columns))
	x.assemble(s.weights, x.Model, o.Lumped)
	byIndex := map[float64]block{}
	for _, t := range x.tissues {
		if _, known := byIndex[t.Index]; !known {
			byIndex[t.Index] = skinTerm(t.Index, s.fields)
		}
		s.skins = append(s.skins, byIndex[t.Index])
	}
	return s, nil
}

func (s *system) free() { s.weights.Free() }

// steady returns the factors of the stiffness and the mass for a kind of run.
func (s *system) steady(kind int32) (vector, block) {
	if isSkin(kind) {
		return vector{}, s.skins[kind/2]
	}
	return volumeTerms(s.tissues[kind/2], s.fields)
}

// sum returns the matrix in blocks of the given size, each of which holds the equations as many times as they fit.
// What is left over gets an equation that touches no other.
func (s *system) sum(size int, terms func(kind int32) (vector, block)) *sparse.Kronecker {
	var blocks []float64
	for kind := range int32(2 * len(s.tissues)) {
		d, c := terms(kind)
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
	return sparse.NewKronecker(s.entries, s.weights, size, blocks)
}

// A load is a right-hand side. It visits the multiples of factors that make it up, and a node may come many times.
type load func(add func(node int, amount float64, factors *vector))

// emitted returns the load of a source at the power 1.
func (s *system) emitted(e emission) load {
	return func(add func(int, float64, *vector)) {
		s.loads(e, func(node int, amount float64) { add(node, amount, &fluenceOf) })
	}
}

func (s *system) sources() (loads []load) {
	for _, e := range s.emissions {
		loads = append(loads, s.emitted(e))
	}
	return loads
}

// adjoint returns the load whose product with a solution is what a probe reads, times a factor. The matrix is symmetric,
// so the fluence of this load at a place is the reading that a source there would give.
func (s *system) adjoint(p probe, factor float64) load {
	return func(add func(int, float64, *vector)) {
		for i, node := range p.nodes {
			area := 0.0
			for run := s.rows[node]; run < s.rows[node+1]; run++ {
				area += s.measures[run] * float64(s.kinds[run]&1)
			}
			for run := s.rows[node]; run < s.rows[node+1]; run++ {
				if isSkin(s.kinds[run]) {
					add(node, factor*p.weights[i]*s.measures[run]/area, &s.skins[s.kinds[run]/2][0])
				}
			}
		}
	}
}

func (s *system) adjoints(probes []probe) (loads []load) {
	for _, p := range probes {
		loads = append(loads, s.adjoint(p, 1))
	}
	return loads
}

// add adds a multiple of a load to a right-hand side that has stride values for each node.
func (s *system) add(b []float64, stride int, l load, scale float64) {
	l(func(node int, amount float64, factors *vector) {
		for i, factor := range factors[:s.fields] {
			b[node*stride+i] += scale * amount * factor
		}
	})
}

// putUnit puts a load, scaled to the length 1, into zeros, and returns the length that it had. It visits only the load's own nodes.
func (s *system) putUnit(b []float64, stride int, l load) float64 {
	s.add(b, stride, l, 1)
	squares, sum := 0.0, moments{b, stride, s.fields, 1}
	l(func(node int, amount float64, factors *vector) { squares += amount * sum.dot(node, factors) })
	l(func(node int, _ float64, _ *vector) { clear(b[node*stride:][:s.fields]) })
	s.add(b, stride, l, 1/math.Sqrt(squares))
	return math.Sqrt(squares)
}

// moments is a solution, among others with which it shares memory.
type moments struct {
	values         []float64
	stride, fields int
	scale          float64
}

func (u moments) at(node int) (v vector) {
	for k, moment := range u.values[node*u.stride:][:u.fields] {
		v[k] = moment * u.scale
	}
	return v
}

func (u moments) dot(node int, factors *vector) (sum float64) {
	for k, moment := range u.values[node*u.stride:][:u.fields] {
		sum += factors[k] * moment
	}
	return sum * u.scale
}

func (u moments) fluence(node int) float64 { return u.dot(node, &fluenceOf) }

// solve visits the solution for each load in turn, which lasts only until visit returns. As many loads as fit a block share a solve.
func (s *system) solve(ctx context.Context, what string, loads []load, visit func(i int, u moments)) error {
	together, done := mostFields/s.fields, 0
	if len(loads) > together {
		task := progress.Start(ctx, fmt.Sprint("SP", 2*s.fields-1), what, len(loads))
		defer task.Finish()
		// In place of a report of its own, each solve keeps this one alive.
		ctx = progress.With(ctx, func(progress.Update) { task.Set(done) })
		defer func() { task.Set(done) }()
	}
	for done < len(loads) {
		group := loads[done:min(done+together, len(loads))]
		if err := s.solveTogether(ctx, group, func(i int, u moments) { visit(done+i, u) }); err != nil {
			return err
		}
		done += len(group)
	}
	return nil
}

// solveTogether scales the right-hand sides to the length 1, so that a bound on the whole residual is one on each.
func (s *system) solveTogether(ctx context.Context, group []load, visit func(i int, u moments)) error {
	size := s.fields * len(group)
	if size == 3 {
		size = 4
	}
	a := s.sum(size, s.steady)
	defer a.Free()

	host, norms := raw.Zeros(gpu.CPU(), gpu.Float64, len(s.mesh.Nodes)*size), make([]float64, len(group))
	for i, l := range group {
		norms[i] = s.putUnit(raw.Slice[float64](host)[i*s.fields:], size, l)
	}
	b := raw.Then(host, host.To(s.device))
	defer b.Free()
	whole := math.Sqrt(float64(len(group)))
	solved, err := a.CG(ctx, b, sparse.Options{Tolerance: s.tolerance / whole})
	if err != nil {
		return err
	}
	s.iterations, s.residual = max(s.iterations, solved.Iterations), max(s.residual, solved.Residual*whole)
	host = raw.Then(solved.X, solved.X.To(gpu.CPU()))
	defer host.Free()
	for i, norm := range norms {
		visit(i, moments{raw.Slice[float64](host)[i*s.fields:], size, s.fields, norm})
	}
	return nil
}
