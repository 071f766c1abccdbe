package spn

import (
	"context"
	"errors"
	"fmt"
	"math"

	"github.com/gopherscope/gopherscope/gpu"
	"github.com/gopherscope/gopherscope/internal/parallel"
	"github.com/gopherscope/gopherscope/stdlib/internal/format/dense"
	"github.com/gopherscope/gopherscope/stdlib/internal/raw"
	"github.com/gopherscope/gopherscope/stdlib/internal/tetra"
)

// A Sensitivity is how the readings change with the sources and the tissues. Its arrays are float64, on the model's device.
type Sensitivity struct {
	// Source has the shape (detectors, nodes): what each would read from a point source of power 1 at each node.
	Source *gpu.Array

	// Readings is the source-to-detector matrix. It and the fields below are nil if the options have no source.
	Readings [][]float64
	// Absorption and Scattering have the shape (sources, detectors, nodes): each reading's derivative by μa and by μs at a node,
	// where a tetrahedron changes by the mean of its four nodes' changes.
	Absorption, Scattering *gpu.Array
	// AbsorptionIn and ScatteringIn have the shape (sources, detectors, tissues): the derivatives by a whole tissue, by rising label.
	AbsorptionIn, ScatteringIn *gpu.Array
}

// String describes the sensitivities in one line.
func (s *Sensitivity) String() string {
	shape := s.Source.Shape()
	return fmt.Sprintf("sensitivities of %d detectors, for %d sources, at %d nodes", shape[0], len(s.Readings), shape[1])
}

// mostSensitivities is the most values in one array of derivatives.
const mostSensitivities = 1 << 29

// Sensitivities returns the derivatives of the readings of [Solve] at the options' Order, which is 3 by default, on the mesh as it is.
//
// It solves the adjoint equations, so the cost is that of one source for each detector, and all share one assembly.
// A beam's point under the skin is taken to stay where it is. It is an error if an array would have over 2^29 values.
func Sensitivities(ctx context.Context, m *Model, o Options) (_ *Sensitivity, err error) {
	defer raw.Catch(&err)
	defer named(ctx, &err)
	p, err := newPairs(ctx, m, o, "Sensitivities")
	if err != nil {
		return nil, err
	}
	nodes, tissues, sources, detectors := len(m.mesh.Nodes), len(p.tissues), len(p.forward), len(p.backward)
	worth := raw.Make[float64](detectors * nodes)
	for i := range worth {
		worth[i] = p.backward[i/nodes].fluence(i % nodes)
	}
	s := &Sensitivity{Source: onDevice(m.device, worth, detectors, nodes), Readings: p.readings}
	for k := 0; k < 2 && sources > 0; k++ {
		atNodes, inTissues := raw.Make[float64](sources*detectors*nodes), make([]float64, sources*detectors*tissues)
		err := p.derivatives(ctx, k == 1, func(pair int) (_, _ []float64) { return atNodes[pair*nodes:], inTissues[pair*tissues:] })
		if err != nil {
			return nil, err
		}
		s.Absorption, s.AbsorptionIn = s.Scattering, s.ScatteringIn
		s.Scattering, s.ScatteringIn = onDevice(m.device, atNodes, sources, detectors, nodes), onDevice(m.device, inTissues, sources, detectors, tissues)
	}
	return s, nil
}

// pairs is the light of each source and the adjoint light of each detector.
type pairs struct {
	*system
	forward, backward []moments
	readings          [][]float64
}

func newPairs(ctx context.Context, m *Model, o Options, what string) (*pairs, error) {
	if err := o.plain(what); err != nil {
		return nil, err
	} else if len(o.Detectors) == 0 {
		return nil, errors.New("there is no detector")
	}
	x, err := placed(ctx, m, o, true)
	if err != nil {
		return nil, err
	}
	if max(len(o.Sources), 1)*len(o.Detectors)*len(m.mesh.Nodes) > mostSensitivities {
		return nil, fmt.Errorf("%d sources, %d detectors and %d nodes give over 2^29 derivatives; use fewer, or a coarser mesh", len(o.Sources), len(o.Detectors), len(m.mesh.Nodes))
	}
	p := new(pairs)
	if p.system, err = x.assembled(o); err != nil {
		return nil, err
	}
	defer p.free()
	err = p.solve(ctx, "sources and detectors", append(p.sources(), p.adjoints(p.probes)...), func(i int, u moments) {
		own := moments{raw.Make[float64](len(m.mesh.Nodes) * p.fields), p.fields, p.fields, 1}
		for node := range m.mesh.Nodes {
			v := u.at(node)
			copy(own.values[node*p.fields:], v[:p.fields])
		}
		if i >= len(p.emissions) {
			p.backward = append(p.backward, own)
			return
		}
		own.scale = p.emissions[i].power
		p.forward, p.readings = append(p.forward, own), append(p.readings, p.tally(p.emissions[i], u).readings)
	})
	return p, err
}

// derivatives adds those of each pair's reading, by μa or μs, to the slices for the nodes and the tissues that into gives.
// With A u = b and A v the detector's load, that is -v·(dA u), tetrahedron by tetrahedron.
func (p *pairs) derivatives(ctx context.Context, scattering bool, into func(pair int) (atNodes, inTissues []float64)) error {
	const step = 1e-30 // an imaginary step gives a derivative with no cancellation
	d, c := make([][2]vector, len(p.tissues)), make([][2]block, len(p.tissues))
	for i, t := range p.tissues {
		if d[i], c[i] = complexTerms(t, p.fields, step, 0); scattering {
			d[i], c[i] = complexTerms(t, p.fields, 0, step)
		}
	}
	each := 4 * p.fields
	changes := raw.Make[float64](len(p.mesh.Tets) * each)
	for source, u := range p.forward {
		parallel.For(len(p.mesh.Tets), 2048, func(lo, hi int) {
			for tet := lo; tet < hi; tet++ {
				p.apply(changes[tet*each:][:each], tet, u, &d[p.tissueOf[tet]][1], &c[p.tissueOf[tet]][1], -1/step)
			}
		})
		parallel.For(len(p.backward), 1, func(detector, _ int) {
			if ctx.Err() != nil {
				return
			}
			v, fields := p.backward[detector].values, p.fields
			atNodes, inTissues := into(source*len(p.backward) + detector)
			for tet := range p.mesh.Tets {
				sum, nodes := 0.0, &p.mesh.Tets[tet]
				for k, node := range nodes {
					for l, change := range changes[tet*each+k*fields:][:fields] {
						sum += change * v[node*fields+l]
					}
				}
				inTissues[p.tissueOf[tet]] += sum
				for _, node := range nodes {
					atNodes[node] += sum / 4
				}
			}
		})
	}
	return context.Cause(ctx)
}

// apply sets out to a multiple of one tetrahedron's matrix, with the factors d and c, times u.
func (p *pairs) apply(out []float64, tet int, u moments, d *vector, c *block, scale float64) {
	t := p.tet(tet)
	gradients, volume := t.Gradients(), scale*math.Abs(t.Volume())
	var corners [4]vector
	var sum vector
	var slopes [mostFields]tetra.Point
	for k, node := range p.mesh.Tets[tet] {
		corners[k] = u.at(node)
		for l, value := range corners[k][:p.fields] {
			sum[l], slopes[l] = sum[l]+value, dense.Add(slopes[l], value, gradients[k])
		}
	}
	for k := range corners {
		for l := range p.fields {
			value := d[l] * dense.Dot(gradients[k], slopes[l])
			for j := range p.fields {
				if p.lumped {
					value += c[l][j] * corners[k][j] / 4
				} else {
					value += c[l][j] * (corners[k][j] + sum[j]) / 20
				}
			}
			out[k*p.fields+l] = volume * value
		}
	}
}
