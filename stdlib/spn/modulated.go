package spn

import (
	"context"
	"fmt"
	"math"
	"math/cmplx"

	"github.com/gopherscope/gopherscope/gpu"
	"github.com/gopherscope/gopherscope/internal/progress"
	"github.com/gopherscope/gopherscope/stdlib/internal/raw"
	"github.com/gopherscope/gopherscope/stdlib/sparse"
)

const lightSpeed = 299_792_458_000 // mm/s

// delay returns ω over the speed of light in the tissue, which modulation adds to μa as an imaginary part.
func (t Tissue) delay(frequency float64) float64 {
	return 2 * math.Pi * frequency * t.Index / lightSpeed
}

// modulated adds to r the amplitude and the phase of each source's light.
func (s *system) modulated(ctx context.Context, frequency float64, r *Result) error {
	var terms [2]func(int32) (vector, block)
	var parts [2]*sparse.Kronecker
	for part := range parts {
		terms[part] = func(kind int32) (vector, block) {
			if isSkin(kind) {
				return vector{}, [2]block{s.skins[kind/2]}[part]
			}
			d, c := complexTerms(s.tissues[kind/2], s.fields, s.tissues[kind/2].delay(frequency), 0)
			return d[part], c[part]
		}
		parts[part] = s.sum(s.fields, terms[part])
		defer parts[part].Free()
	}
	inverse := s.inverseDiagonal(terms[0])
	defer inverse.Free()
	task := progress.Start(ctx, fmt.Sprint("SP", r.Order), "sources", len(s.emissions))
	defer task.Finish()
	r.Phase = new(Light)
	for i, e := range s.emissions {
		b := raw.Make[float64](inverse.Len())
		norm := s.putUnit(b, s.fields, s.emitted(e))
		u, err := s.solveComplex(ctx, parts, inverse, b)
		if err != nil {
			return err
		}
		inPhase, across := s.tally(e, moments{u[0], s.fields, s.fields, norm}), s.tally(e, moments{u[1], s.fields, s.fields, -norm})
		r.record(e, combined(across, inPhase, math.Hypot))
		r.Phase.add(combined(across, inPhase, math.Atan2))
		r.Imbalance[i] = 0
		task.Set(i + 1)
	}
	return nil
}

func (s *system) inverseDiagonal(terms func(int32) (vector, block)) *gpu.Array {
	host := s.weights.To(gpu.CPU())
	defer host.Free()
	weights, diagonal := raw.Slice[float64](host), raw.Make[float64](len(s.mesh.Nodes)*s.fields)
	d, c := make([]vector, 2*len(s.tissues)), make([]block, 2*len(s.tissues))
	for kind := range d {
		d[kind], c[kind] = terms(int32(kind))
	}
	for i := range diagonal {
		node, k := i/s.fields, i%s.fields
		for run := s.rows[node]; run < s.rows[node+1]; run++ {
			diagonal[i] += weights[2*s.runs[run]]*d[s.kinds[run]][k] + weights[2*s.runs[run]+1]*c[s.kinds[run]][k][k]
		}
		diagonal[i] = 1 / diagonal[i]
	}
	return onDevice(s.device, diagonal)
}

// solveComplex returns the real and imaginary parts of the solution for a right-hand side of length 1. The matrix is symmetric
// but not Hermitian, so this is conjugate gradients with no conjugates in its products (van der Vorst and Melissen's COCG).
func (s *system) solveComplex(ctx context.Context, a [2]*sparse.Kronecker, inverse *gpu.Array, b []float64) (u [2][]float64, err error) {
	r := onDevice(s.device, b)
	r = raw.Then(r, r.As(gpu.Complex128))
	x, p := s.device.Zeros(gpu.Complex128, len(b)), s.device.Zeros(gpu.Complex128, len(b))
	defer func() { raw.Free(x, r, p) }()
	before, residual, iterations := complex128(1), 1.0, 0
	for limit := max(1000, len(b)); residual > s.tolerance && iterations < limit && ctx.Err() == nil; iterations++ {
		var scope raw.Scope
		sum := func(t raw.Term) complex128 { return scope.Term(t.A.Sum()).A.Complex128s()[0] }
		z := scope.Term(r).Mul(inverse)
		size := sum(z.Mul(r))
		p = scope.Term(p).Mul(size / before).Add(z).Out()
		re, im := scope.Term(p.Real()).Compute().A, scope.Term(p.Imag()).Compute().A
		q := scope.Term(gpu.Complex(scope.Term(a[0].Mul(re)).Sub(scope.Term(a[1].Mul(im))).A, scope.Term(a[0].Mul(im)).Add(scope.Term(a[1].Mul(re))).A))
		step := size / sum(q.Mul(p))
		x, r = scope.Borrow(p).Mul(step).Add(scope.Term(x)).Out(), q.Mul(-step).Add(r).Out()
		scope.Free()
		if before, residual = size, raw.Item(r.Norm()); cmplx.IsNaN(step) {
			residual = math.NaN()
		}
	}
	if ctx.Err() != nil {
		return u, context.Cause(ctx)
	} else if !(residual <= s.tolerance) {
		return u, fmt.Errorf("%w: modulated light reached a relative residual of %.3g in %d iterations", sparse.ErrNotConverged, residual, iterations)
	}
	s.iterations, s.residual = max(s.iterations, iterations), max(s.residual, residual)
	for _, v := range x.Complex128s() {
		u[0], u[1] = append(u[0], real(v)), append(u[1], imag(v))
	}
	return u, nil
}
