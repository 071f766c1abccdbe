package spn

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/gopherscope/gopherscope/gpu"
	"github.com/gopherscope/gopherscope/stdlib/internal/format/dense"
	"github.com/gopherscope/gopherscope/stdlib/internal/raw"
	"github.com/gopherscope/gopherscope/stdlib/internal/tetra"
	"github.com/gopherscope/gopherscope/stdlib/mesh"
	"github.com/gopherscope/gopherscope/stdlib/sparse"
)

// An AbsorptionMap is how a body's absorption differs from that of its tissues.
type AbsorptionMap struct {
	Change []float64  // of μa at each node, in 1/mm
	Peak   [3]float64 // the centre of the part round the largest change that has at least half of it
	Total  float64    // the integral of the change, in mm²

	// Before and After are the root mean square of the readings' relative gaps from the model, with no change and with it.
	Before, After float64
	Warnings      []string

	mesh *mesh.Mesh
}

// Mesh returns the mesh with the change as the node field "absorption_change".
func (a *AbsorptionMap) Mesh() *mesh.Mesh { return a.mesh.WithNodeField("absorption_change", a.Change) }

// String returns a summary on one line, and then the warnings.
func (a *AbsorptionMap) String() string {
	return warned(fmt.Sprintf("absorption changes by %.3g to %.3g/mm, most at %.4g; the readings' misfit falls from %.1f%% to %.1f%%",
		floats.Min(a.Change), floats.Max(a.Change), a.Peak, 100*a.Before, 100*a.After), a.Warnings)
}

// mostPairs bounds the dense system of FindAbsorption.
const mostPairs = 4096

// FindAbsorption returns the change of μa that explains measured readings, which have a row for each of the options' sources and a
// column for each detector. NaN, or a value that is not above 0, stands for one that is missing; their unit does not matter.
//
// reference is the same measurement without the change, which cancels the errors of the model and of each fibre. If it is nil,
// that of [Solve] is used. The change is of first order in the readings' logarithms, so a strong absorber comes out too weak.
// Depth is compensated, compact changes are favoured, and the strength of regularisation is the likeliest one for the data.
func FindAbsorption(ctx context.Context, m *Model, measured, reference [][]float64, o Options) (_ *AbsorptionMap, err error) {
	defer raw.Catch(&err)
	defer named(ctx, &err)
	for _, readings := range [2][][]float64{measured, reference} {
		if (readings != nil || measured == nil) && (len(readings) != len(o.Sources) || slices.ContainsFunc(readings, func(row []float64) bool { return len(row) != len(o.Detectors) })) {
			return nil, fmt.Errorf("want readings with a row for each of %d sources, and a column for each of %d detectors", len(o.Sources), len(o.Detectors))
		}
	}
	if n := len(o.Sources) * len(o.Detectors); n > mostPairs {
		return nil, fmt.Errorf("there are %d readings, and the limit is %d; give fewer detectors a larger radius", n, mostPairs)
	}
	smooth := o
	smooth.Lumped = true // which keeps the light above 0
	p, err := newPairs(ctx, m, smooth, "FindAbsorption")
	if err != nil {
		return nil, err
	}
	a := &AbsorptionMap{mesh: m.mesh}
	var spreads []float64
	if reference == nil {
		model, err := compose(ctx, m, o, o.solver())
		if err != nil {
			return nil, err
		} else if reference = model.Readings; model.Errors != nil {
			spreads = slices.Concat(model.Errors.Readings...)
		}
	}
	rows, err := p.relative(ctx, slices.Concat(measured...), slices.Concat(reference...), spreads)
	if err != nil {
		return nil, err
	}
	// The unknowns are the strengths of blobs. Single nodes beside a fibre would take up its noise.
	const blobsInRadius = 10
	volumes, areas := m.covered()
	mean, rounds := m.blur(volumes, 3*floats.Sum(volumes)/floats.Sum(areas)/blobsInRadius)
	spread := mean.Transpose()
	defer func() { mean.Free(); spread.Free(); rows.jacobian.Free() }()
	for range rounds {
		rows.jacobian = raw.Then(rows.jacobian, spread.Mul(rows.jacobian))
	}
	if err := rows.invert(ctx, a, volumes); err != nil {
		return nil, err
	}
	change := m.device.FromSlice(a.Change)
	for range rounds {
		change = raw.Then(change, mean.Mul(change))
	}
	a.Change = change.Float64s()
	change.Free()
	a.Total, a.Peak = floats.Dot(a.Change, volumes), m.peakOf(a.Change, volumes)
	if a.After > 0.9*a.Before {
		a.Warnings = append(a.Warnings, "the change explains little of the readings, so it may be only their noise")
	}
	return a, nil
}

// blur returns the float32 matrix that takes the mean round each node, and how many times it must be applied to blur by the given length.
func (m *Model) blur(volumes []float64, length float64) (mean *sparse.CSR, rounds int) {
	var rows, columns []int
	var shares []float64
	variance := 0.0 // of one round, along one axis
	for node, at := range m.mesh.Nodes {
		round := slices.Compact(slices.Sorted(slices.Values(m.columns[m.runs[m.rows[node]]:m.runs[m.rows[node+1]]])))
		total := math.SmallestNonzeroFloat64
		for _, other := range round {
			total += volumes[other]
		}
		for _, other := range round {
			share, distance := volumes[other]/total, tetra.Distance(at, m.mesh.Nodes[other])
			rows, columns, shares = append(rows, node), append(columns, int(other)), append(shares, share)
			variance += volumes[node] * share * distance * distance / 3
		}
	}
	const mostRounds = 40
	wide := sparse.FromTriplets(len(volumes), len(volumes), rows, columns, shares)
	narrow := wide.As(gpu.Float32)
	defer wide.Free()
	defer narrow.Free()
	return narrow.To(m.device), int(min(math.Ceil(length*length*floats.Sum(volumes)/variance), mostRounds))
}

// A linearFit is the equations jacobian × change + gain × weights = gaps, whose rows have been weighted to the same noise.
type linearFit struct {
	jacobian      *gpu.Array // float32: readings × nodes
	gaps, weights []float64
}

// relative returns the equations for the logarithms of the readings that are there.
func (p *pairs) relative(ctx context.Context, measured, reference, spreads []float64) (f linearFit, err error) {
	const usualNoise = 0.03 // against which that of a reference from photons is weighed
	nodes, modelled := len(p.mesh.Nodes), slices.Concat(p.readings...)
	all := raw.Make[float64](len(measured) * nodes)
	err = p.derivatives(ctx, false, func(pair int) (_, _ []float64) { return all[pair*nodes:], make([]float64, len(p.tissues)) })
	if err != nil {
		return f, err
	}
	rows := raw.Make[float32](len(all))[:0]
	for i, value := range measured {
		gap, weight := math.Log(value)-math.Log(reference[i]), 1.0
		if !dense.Finite(gap) || !(modelled[i] > 0) {
			continue
		} else if spreads != nil {
			weight = usualNoise / math.Hypot(usualNoise, spreads[i]/reference[i])
		}
		f.gaps, f.weights = append(f.gaps, weight*gap), append(f.weights, weight)
		for _, derivative := range all[i*nodes:][:nodes] {
			rows = append(rows, float32(derivative*weight/modelled[i]))
		}
	}
	if len(f.gaps) < 4 {
		return f, fmt.Errorf("%d readings are above 0, and at least 4 are needed", len(f.gaps))
	}
	f.jacobian = onDevice(p.device, rows, len(f.gaps), nodes)
	return f, nil
}

// invert takes each node's change as drawn with a variance of its own: first one that is larger where less is seen (by the
// fourth root in size: more would push a change out of sight), and then, some times over,
// one that is larger where the last answer was.
func (f linearFit) invert(ctx context.Context, a *AbsorptionMap, volumes []float64) error {
	const rounds, dimmest, background = 4, 0.01, 0.01
	var scope raw.Scope
	defer scope.Free()
	d, jacobian := f.jacobian.Device(), scope.Borrow(f.jacobian)
	variances := scope.Term(f.jacobian.Norm(0)).A.Float64s()
	for node, volume := range volumes {
		variances[node] /= max(volume, math.SmallestNonzeroFloat64)
	}
	floor := dimmest * slices.Sorted(slices.Values(variances))[len(volumes)*99/100]
	for node, seen := range variances {
		variances[node] = 1 / math.Sqrt(seen+floor)
	}
	for range rounds {
		if ctx.Err() != nil {
			return context.Cause(ctx)
		}
		var round raw.Scope
		for node, volume := range volumes {
			if variances[node] /= volume; volume == 0 {
				variances[node] = 0
			}
		}
		floats.Scale(1/floats.Max(variances), variances)
		weighted := round.Term(d.FromSlice(variances)).As(gpu.Float32).Mul(jacobian).Compute()
		gram := round.Term(weighted.A.MatMul(round.Term(f.jacobian.T()).A)).A.Float64s()
		factors, err := f.likeliest(mat.NewSymDense(len(f.gaps), gram), a)
		if err == nil {
			a.Change = round.Term(round.Term(d.FromSlice(factors)).As(gpu.Float32).A.MatMul(weighted.A)).A.Float64s()
		}
		if round.Free(); err != nil {
			return err
		}
		for node, change := range a.Change {
			variances[node] = math.Abs(change)
		}
		floats.AddConst(background*floats.Max(variances)+math.SmallestNonzeroFloat32, variances)
	}
	return nil
}

// likeliest returns (G + λ)⁻¹ gaps, apart from the unknown gain, for the λ under which the gaps are likeliest. It sets the map's misfits.
func (f linearFit) likeliest(gram *mat.SymDense, a *AbsorptionMap) ([]float64, error) {
	n, size := len(f.gaps), mat.Trace(gram)
	gain := mat.NewVecDense(n, slices.Clone(f.weights))
	gain.ScaleVec(1/mat.Norm(gain, 2), gain)
	gaps := mat.NewVecDense(n, slices.Clone(f.gaps))
	gaps.AddScaledVec(gaps, -mat.Dot(gaps, gain), gain)
	gram.SymRankOne(gram, 1e4*size, gain) // so large a variance leaves the gain free
	var eigen mat.EigenSym
	if !(size > 0) || !eigen.Factorize(gram, true) {
		return nil, errors.New("the readings do not depend on the absorption")
	}
	var vectors mat.Dense
	var parts, factors mat.VecDense
	eigen.VectorsTo(&vectors)
	parts.MulVec(vectors.T(), gaps)
	values, best, least := eigen.Values(nil)[:n-1], 0.0, math.Inf(1)
	// The model is trusted no further than a tenth of the gaps, even if they have no noise.
	distrust := 0.01 * mat.Dot(gaps, gaps) / float64(n)
	for strength := 1e-6 * size; strength < 100*size; strength *= 1.25 {
		squares, logs := math.SmallestNonzeroFloat64, 0.0
		for i, value := range values {
			squares, logs = squares+(parts.AtVec(i)*parts.AtVec(i)+distrust)/(max(value, 0)+strength), logs+math.Log(max(value, 0)+strength)
		}
		if cost := float64(n-1)*math.Log(squares) + logs; cost < least {
			best, least = strength, cost
		}
	}
	for i, value := range eigen.Values(nil) {
		parts.SetVec(i, parts.AtVec(i)/(max(value, 0)+best))
	}
	factors.MulVec(&vectors, &parts)
	whole := floats.Norm(f.weights, 2)
	a.Before, a.After = mat.Norm(gaps, 2)/whole, best*mat.Norm(&factors, 2)/whole
	return factors.RawVector().Data, nil
}

// peakOf returns the centre of the connected part round a field's largest value, in size, that has at least half of it.
func (b *body) peakOf(field, volumes []float64) (centre [3]float64) {
	top := floats.MaxIdx(field)
	if low := floats.MinIdx(field); -field[low] > field[top] {
		top = low
	}
	taken, total := map[int32]bool{int32(top): true}, 0.0
	for queue := []int32{int32(top)}; len(queue) > 0 && field[top] != 0; queue = queue[1:] {
		node := queue[0]
		weight := volumes[node] * field[node] / field[top]
		centre, total = dense.Add(centre, weight, b.mesh.Nodes[node]), total+weight
		for _, other := range b.columns[b.runs[b.rows[node]]:b.runs[b.rows[node+1]]] {
			if !taken[other] && field[other]/field[top] >= 0.5 {
				taken[other], queue = true, append(queue, other)
			}
		}
	}
	return dense.Scale(centre, 1/max(total, math.SmallestNonzeroFloat32))
}
