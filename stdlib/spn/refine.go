package spn

import (
	"context"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/gopherscope/gopherscope/internal/parallel"
	"github.com/gopherscope/gopherscope/stdlib/internal/format/dense"
	"github.com/gopherscope/gopherscope/stdlib/internal/raw"
	"github.com/gopherscope/gopherscope/stdlib/internal/tetra"
	"github.com/gopherscope/gopherscope/stdlib/mesh"
)

const (
	elementsShare = 0.025     // of a result that the elements may get wrong
	mostAdded     = 1_500_000 // tetrahedra, beyond which photons are cheaper
)

// halvings are the edges whose middles are the nodes that were added to a mesh, in order.
type halvings []tetra.Edge

// A refinement is a system on a mesh that was made finer, and its steady light.
type refinement struct {
	*system
	halved   halvings
	light    *Result
	estimate float64 // of the relative error that the elements leave
}

// refine solves on ever finer meshes, until the estimated error is small or the mesh too large. The caller frees the result.
func refine(ctx context.Context, m *Model, o Options) (*refinement, error) {
	f := new(refinement)
	for model := m; ; {
		var shares []float64
		var err error
		if f.system, err = newSystem(ctx, model, o); err != nil {
			return nil, err
		}
		if f.light, shares, err = f.estimated(ctx, o.Frequency); err != nil {
			f.free()
			return nil, err
		}
		f.estimate = floats.Sum(shares)
		chosen := worst(shares, f.estimate)
		room := (len(m.mesh.Tets) + mostAdded - len(model.mesh.Tets)) / 12 // a halved tetrahedron gives eight, and splits its neighbours
		if len(chosen) == 0 || room <= len(chosen)/4 {
			return f, nil
		}
		finer, edges := model.halved(chosen[max(len(chosen)-room, 0):])
		if finer == nil {
			return f, nil
		}
		o = f.carriedOver(o, edges)
		f.free()
		f.halved, model = append(f.halved, edges...), finer
	}
}

func (f *refinement) free() {
	if f.system.free(); f.halved != nil {
		f.Model.free()
	}
}

// worst returns, the worst last, the fewest tetrahedra whose halving, which quarters their errors, would make the total small enough; but no more
// than hold most of the total, since estimates from a coarse mesh are rough.
func worst(shares []float64, total float64) []int {
	if !(total > elementsShare) {
		return nil
	}
	order, sorted := make([]int, len(shares)), slices.Clone(shares)
	floats.Argsort(sorted, order)
	first := len(order)
	for wanted := min((total-0.7*elementsShare)*4/3, 0.85*total); wanted > 0 && first > 0; wanted -= sorted[first] {
		first--
	}
	return order[first:]
}

// halved returns the model with some tetrahedra halved, and the edges that were. It returns nil if there are none, or if
// the pieces of a sliver count as flat.
func (m *Model) halved(chosen []int) (*Model, []tetra.Edge) {
	if len(chosen) == 0 {
		return nil, nil
	}
	edges := tetra.Halving(m.mesh.Nodes, m.mesh.Tets, chosen)
	nodes, tets, parents := tetra.Split(m.mesh.Nodes, m.mesh.Tets, edges)
	finer := &mesh.Mesh{Nodes: nodes, Tets: tets}
	for i := 0; m.mesh.Labels != nil && i < len(tets); i++ {
		finer.Labels = raw.Append(finer.Labels, m.mesh.Labels[parents[i]])
	}
	if b, err := newBody(finer); err == nil {
		return b.on(m.device), edges
	}
	return nil, nil
}

// carriedOver returns options that put the sources and detectors at the same places when the edges have been halved.
func (x *experiment) carriedOver(o Options, edges []tetra.Edge) Options {
	o.Sources, o.Detectors = slices.Clone(o.Sources), slices.Clone(o.Detectors)
	for i := range o.Sources {
		s := &o.Sources[i]
		if s.at, s.density = x.emissions[i].at, slices.Clip(s.density); s.form == organForm {
			s.form = ballForm
		}
		for k := 0; s.form == nodalForm && k < len(edges); k++ {
			s.density = append(s.density, (s.density[edges[k][0]]+s.density[edges[k][1]])/2)
		}
	}
	for i, p := range x.probes {
		o.Detectors[i].At = p.centre
	}
	return o
}

// estimated returns the steady light, and each tetrahedron's part in the relative error of the escape and the mean reading.
// That is the product of how badly it holds the light, and how badly the adjoint: the worth of light there to those figures.
func (s *system) estimated(ctx context.Context, frequency float64) (*Result, []float64, error) {
	r, err := s.light(ctx, 0)
	if err != nil {
		return nil, nil, err
	}
	whole := probe{}
	_, areas := s.covered()
	for node, area := range areas {
		if area > 0 {
			whole.nodes, whole.weights = append(whole.nodes, node), append(whole.weights, area)
		}
	}
	var goals []load
	for i, e := range s.emissions {
		goals = append(goals, func(add func(int, float64, *vector)) {
			share := 1 / float64(1+min(len(s.probes), 1))
			s.adjoint(whole, share/e.power/max(math.Abs(r.Escape[i]), 1e-100))(add)
			noise := max(10*s.tolerance*floats.Norm(r.Fluence[i], math.Inf(1)), 1e-100)
			for k, p := range s.probes {
				s.adjoint(p, share/float64(len(s.probes))/max(math.Abs(r.Readings[i][k]), noise))(add)
			}
		})
	}
	shares, worth := raw.Make[float64](len(s.mesh.Tets)), raw.Make[float64](len(s.mesh.Nodes))
	err = s.solve(ctx, "estimates", goals, func(i int, u moments) {
		for node := range worth {
			worth[node] = u.fluence(node)
		}
		parallel.For(len(shares), 4096, func(lo, hi int) {
			for tet := lo; tet < hi; tet++ {
				shares[tet] = max(shares[tet], s.errorIn(tet, r.Fluence[i], worth, frequency))
			}
		})
	})
	return r, shares, err
}

// errorIn is h² D V φ″ ψ″ / 20, whose divisor comes from a sphere's closed form. A field's second derivative is taken as its size
// times the square of the rate at which it fades: the tissue's own, or next to a source the steeper one that is seen.
func (s *system) errorIn(tet int, light, worth []float64, frequency float64) float64 {
	t, tissue, squares := s.tet(tet), s.tissues[s.tissueOf[tet]], 0.0
	for _, edge := range t.Edges() {
		squares += edge * edge / 6
	}
	diffusion, gradients := 1/(3*tissue.transport()), t.Gradients()
	curvature := func(field []float64) float64 {
		var slope tetra.Point
		size := math.SmallestNonzeroFloat64
		for k, node := range s.mesh.Tets[tet] {
			slope, size = dense.Add(slope, field[node], gradients[k]), size+math.Abs(field[node])/4
		}
		return max(size*(tissue.Absorption+tissue.delay(frequency))/diffusion, dense.Dot(slope, slope)/size)
	}
	return squares * diffusion * math.Abs(t.Volume()) * curvature(light) * curvature(worth) / 20
}

// sharpened returns the experiment for photons on a mesh that is fine round the detectors. Photons are counted by nodes, so
// a reading is blurred over the elements under it, which matters where the light fades within a few of them.
func (x *experiment) sharpened(ctx context.Context, o Options) (_ *experiment, h halvings, err error) {
	const rounds, fading = 3, 0.5
	for range rounds {
		var chosen []int
		for i, p := range x.probes {
			nearest := math.Inf(1)
			for _, e := range x.emissions {
				if !e.spread {
					nearest = min(nearest, tetra.Distance(e.at, p.centre))
				}
			}
			x.shell.Near(p.centre, o.Detectors[i].Radius+1e-6*x.bounds.Size(), func(face int) {
				a, b, c := x.shell.Corners(face)
				t, edge := x.tissues[x.tissueOf[x.skin.Owners[face]]], max(tetra.Distance(a, b), tetra.Distance(b, c), tetra.Distance(c, a))
				rate := max(math.Sqrt(3*t.Absorption*t.transport()), 2/max(nearest, o.Detectors[i].Radius))
				if edge*rate > fading && edge*t.transport() > 1 && tetra.Distance(a, p.centre) < o.Detectors[i].Radius+2*edge {
					chosen = append(chosen, x.skin.Owners[face])
				}
			})
		}
		finer, edges := x.halved(chosen)
		if finer == nil {
			break
		}
		o, h = x.carriedOver(o, edges), append(h, edges...)
		if x, err = newExperiment(ctx, finer, o, false); err != nil {
			return nil, nil, err
		}
	}
	return x, h, nil
}

// coarsen brings a result back to the mesh that was refined. Each node gets the mean under its hat function, as in
// Monte Carlo, which keeps the integrals.
func (h halvings) coarsen(r *Result, from *body, to *mesh.Mesh) {
	if r.mesh = to; h == nil {
		return
	}
	gathered := func(values []float64) []float64 {
		for i, e := range slices.Backward(h) {
			values[e[0]] += values[len(to.Nodes)+i] / 2
			values[e[1]] += values[len(to.Nodes)+i] / 2
		}
		return slices.Clone(values[:len(to.Nodes)])
	}
	volumes, areas := from.covered()
	for k, measures := range [2][]float64{volumes, areas} {
		fields, whole := [2][][]float64{r.Fluence, r.Exitance}[k], gathered(slices.Clone(measures))
		mean := func(values []float64) []float64 {
			floats.Mul(values, measures)
			values = gathered(values)
			for node, measure := range whole {
				values[node] /= max(measure, math.SmallestNonzeroFloat64)
			}
			return values
		}
		for i, field := range fields {
			if r.Errors != nil {
				spreads := [2][][]float64{r.Errors.Fluence, r.Errors.Exitance}[k]
				floats.Mul(spreads[i], measures)
				floats.Mul(spreads[i], spreads[i])
				spreads[i] = gathered(spreads[i]) // a little too much, since the halves are not squared
				for node, square := range spreads[i] {
					spreads[i][node] = math.Sqrt(square) / max(whole[node], math.SmallestNonzeroFloat64)
				}
			}
			if r.Phase == nil {
				fields[i] = mean(field)
				continue
			}
			phases := [2][][]float64{r.Phase.Fluence, r.Phase.Exitance}[k]
			for node, amplitude := range field {
				field[node], phases[i][node] = amplitude*math.Cos(phases[i][node]), amplitude*math.Sin(phases[i][node])
			}
			fields[i], phases[i] = mean(field), mean(phases[i])
			for node, across := range phases[i] {
				fields[i][node], phases[i][node] = math.Hypot(across, fields[i][node]), math.Atan2(across, fields[i][node])
			}
		}
	}
}
