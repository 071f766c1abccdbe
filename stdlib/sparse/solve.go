package sparse

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/gopherscope/gopherscope/cuda/launch"
	"github.com/gopherscope/gopherscope/gpu"
	"github.com/gopherscope/gopherscope/internal/progress"
	"github.com/gopherscope/gopherscope/stdlib/internal/raw"
)

// A Preconditioner is a cheap stand-in for the matrix's inverse, which cuts the number of iterations.
type Preconditioner int

const (
	// Jacobi divides by the diagonal.
	Jacobi Preconditioner = iota
	// BlockJacobi inverts the diagonal blocks of a matrix from [CSR.Blocked].
	BlockJacobi
	// Identity leaves the system as it is.
	Identity
)

// Options are the settings of [CG] and [BiCGStab].
type Options struct {
	// Tolerance is the relative residual |b - Ax| / |b| to reach. The default is 1e-8, or 1e-4 for a float32 matrix.
	Tolerance float64
	// MaxIterations is ten times the number of unknowns by default, and at least 1000.
	MaxIterations  int
	Preconditioner Preconditioner
	// Guess is where the iteration starts; zeros by default.
	Guess *gpu.Array

	// ThreadsPerRow and ThreadsPerBlock shape the product on CUDA, for those who study its speed. The first is a power
	// of two up to 32, by default one that suits the rows' length. The second is a multiple of 32 up to the default, 256.
	ThreadsPerRow, ThreadsPerBlock int
}

// A Result is a solution, or the last iterate where the error wraps [ErrNotConverged].
type Result struct {
	X          *gpu.Array
	Iterations int
	Converged  bool
	Residual   float64   // |b - AX| / |b|, worked out afresh from X
	History    []float64 // the relative residual that the method tracks, at the start and after each iteration
}

// String returns a summary on one line.
func (r *Result) String() string {
	state := "converged"
	if !r.Converged {
		state = "not converged"
	}
	return fmt.Sprintf("%s after %d iterations, with a relative residual of %.3g", state, r.Iterations, r.Residual)
}

// The solvers' errors wrap these.
var (
	ErrNotPositiveDefinite = errors.New("sparse: the matrix is not positive definite")
	ErrNotConverged        = errors.New("sparse: the solve did not converge")
)

// CG solves Ax = b by preconditioned conjugate gradients, for a symmetric positive definite matrix.
// A diagonal entry or a search direction that shows the matrix is not is an error, and so is missing the tolerance.
func CG(ctx context.Context, a *CSR, b *gpu.Array, o Options) (*Result, error) {
	return solve(ctx, a, b, o, conjugateGradients)
}

// BiCGStab solves Ax = b by van der Vorst's stabilised biconjugate gradients, for any square matrix.
// An iteration takes two products. Missing the tolerance is an error.
func BiCGStab(ctx context.Context, a *CSR, b *gpu.Array, o Options) (*Result, error) {
	return solve(ctx, a, b, o, biCGStab)
}

// A problem is what the steps of a solve share.
type problem struct {
	a       *CSR
	inverse *gpu.Array // the preconditioner's blocks
	size    int        // of those
	x, r    *gpu.Array
	state   launch.KrylovState

	lanes, threads int // of the product on CUDA; no lanes means the default
}

// steps are the kernels krylovMultiply, krylovUpdate and krylovTurn. They do nothing once the state says to stop.
type steps interface {
	multiply(y, x, u *gpu.Array, phase launch.KrylovPhase)
	update(z, d, q, w *gpu.Array, phase launch.KrylovPhase)
	turn(p, y, base, v *gpu.Array)
}

// A method spells out a solver in steps. It asks vector for its vectors, which start as zeros.
type method struct {
	name     string
	definite bool
	steps    func(r *gpu.Array, vector func() *gpu.Array, shadow *gpu.Array) (begin, iteration func(steps))
}

var conjugateGradients = method{"CG", true, func(_ *gpu.Array, vector func() *gpu.Array, _ *gpu.Array) (begin, iteration func(steps)) {
	p, q, z := vector(), vector(), vector()
	begin = func(s steps) { s.update(z, p, q, nil, launch.PhaseStart) }
	return begin, func(s steps) {
		s.turn(p, nil, z, nil)
		s.multiply(q, p, p, launch.PhaseCurvature)
		s.update(z, p, q, nil, launch.PhaseConjugate)
	}
}}

var biCGStab = method{"BiCGStab", false, func(r *gpu.Array, vector func() *gpu.Array, shadow *gpu.Array) (begin, iteration func(steps)) {
	p, v, y, z, t := vector(), vector(), vector(), vector(), vector()
	begin = func(s steps) { s.update(nil, p, v, shadow, launch.PhaseStart) }
	return begin, func(s steps) {
		s.turn(p, y, r, v)
		s.multiply(v, y, shadow, launch.PhaseAlpha)
		s.update(z, y, v, shadow, launch.PhaseHalf)
		s.multiply(t, z, r, launch.PhaseOmega)
		s.update(nil, z, t, shadow, launch.PhaseStabilise)
	}
}}

func (o Options) check(a *CSR, b *gpu.Array) error {
	switch rows, cols := a.Dims(); {
	case rows != cols || !slices.Equal(b.Shape(), []int{rows}):
		return fmt.Errorf("sparse: want a square matrix and a vector of its size, have %dx%d and shape %v", rows, cols, b.Shape())
	case o.Guess != nil && !slices.Equal(o.Guess.Shape(), b.Shape()):
		return fmt.Errorf("sparse: the guess has shape %v, want %v", o.Guess.Shape(), b.Shape())
	case !(o.Tolerance >= 0) || o.MaxIterations < 0:
		return fmt.Errorf("sparse: want a positive tolerance and iteration limit, have %g and %d", o.Tolerance, o.MaxIterations)
	case o.Preconditioner < Jacobi || o.Preconditioner > Identity:
		return fmt.Errorf("sparse: %d is not a preconditioner", o.Preconditioner)
	case o.Preconditioner == BlockJacobi && a.size == 1:
		return errors.New("sparse: BlockJacobi wants a matrix in blocks; use Blocked")
	case !slices.Contains([]int{0, 1, 2, 4, 8, 16, 32}, o.ThreadsPerRow):
		return fmt.Errorf("sparse: ThreadsPerRow is %d; want a power of two up to 32", o.ThreadsPerRow)
	case o.ThreadsPerBlock < 0 || o.ThreadsPerBlock > threads || o.ThreadsPerBlock%32 != 0:
		return fmt.Errorf("sparse: ThreadsPerBlock is %d; want a multiple of 32 up to %d", o.ThreadsPerBlock, threads)
	}
	return nil
}

func (p *problem) precondition(o Options, m method) error {
	a, d := p.a, p.a.Device()
	if p.size = 1; o.Preconditioner == BlockJacobi {
		p.size = a.size
	}
	if a.factors != nil {
		a = diagonalOf(a.factors)
		defer a.Free()
	}
	p.inverse = raw.Empty(d, a.DType(), a.rows*p.size)
	singular, notPositive := kernelsFor(d).invertDiagonal(p.inverse, a, p.size)
	switch {
	case m.definite && notPositive < a.rows:
		return fmt.Errorf("%w: its diagonal at row %d is not above 0; try BiCGStab", ErrNotPositiveDefinite, notPositive)
	case o.Preconditioner == Identity:
		p.inverse.Free()
		p.inverse = d.Full(a.DType(), 1, a.rows)
	case singular < a.rows && m.definite:
		return fmt.Errorf("%w: its diagonal block at row %d is singular", ErrNotPositiveDefinite, singular)
	case singular < a.rows:
		return fmt.Errorf("sparse: the diagonal at row %d cannot be inverted; use the preconditioner Identity", singular)
	}
	return nil
}

func solve(ctx context.Context, a *CSR, b *gpu.Array, o Options, m method) (result *Result, err error) {
	defer raw.Catch(&err)
	if err := o.check(a, b); err != nil {
		return nil, err
	}
	b = a.vector(b)
	defer b.Free()
	norm := raw.Item(b.Norm())
	if math.IsNaN(norm) || math.IsInf(norm, 0) {
		return nil, errors.New("sparse: the right-hand side holds NaN or infinity")
	}
	p := &problem{a: a, x: raw.Zeros(a.Device(), a.DType(), a.rows), lanes: o.ThreadsPerRow, threads: cmp.Or(o.ThreadsPerBlock, threads)}
	defer func() { raw.Free(p.x, p.inverse) }()
	if norm == 0 {
		return &Result{X: p.x.To(a.Device()), Converged: true, History: []float64{0}}, nil
	}
	if o.Guess != nil {
		zeros, guess := p.x, a.vector(o.Guess)
		p.x = zeros.Add(guess)
		raw.Free(zeros, guess)
	}
	if err := p.precondition(o, m); err != nil {
		return nil, err
	}
	tolerance := cmp.Or(o.Tolerance, map[gpu.DType]float64{gpu.Float64: 1e-8, gpu.Float32: 1e-4}[a.DType()])
	p.state.Limit = int32(min(cmp.Or(o.MaxIterations, max(1000, 10*a.rows)), math.MaxInt32))
	p.state.Target = tolerance * norm * tolerance * norm

	result, err = p.converge(ctx, m, b, norm, tolerance)
	switch {
	case err != nil:
		return nil, err
	case result.Converged:
		return result, nil
	case m.definite && a.factors == nil && !a.looksSymmetric():
		return result, fmt.Errorf("%w: the matrix is not symmetric; use BiCGStab", ErrNotConverged)
	}
	return result, fmt.Errorf("%w: %s reached a relative residual of %.3g in %d iterations, and %.3g was wanted",
		ErrNotConverged, m.name, result.Residual, result.Iterations, tolerance)
}

// converge runs the method, and again from its answer for as long as that helps: the residual that it tracks drifts
// from the true one by rounding, and BiCGStab can break down.
func (p *problem) converge(ctx context.Context, m method, b *gpu.Array, norm, tolerance float64) (*Result, error) {
	task := progress.Start(ctx, m.name, "iterations", 0)
	defer task.Finish()
	result := &Result{Residual: math.Inf(1)}
	for {
		product := p.a.Mul(p.x)
		p.r = b.Sub(product)
		product.Free()
		before := result.Residual
		result.Residual, result.Iterations = raw.Item(p.r.Norm())/norm, int(p.state.Iteration)
		if result.History == nil {
			result.History = []float64{result.Residual}
			if math.IsNaN(result.Residual) || math.IsInf(result.Residual, 0) {
				p.r.Free()
				return nil, errors.New("sparse: the matrix or the guess holds NaN or infinity")
			}
		}
		result.Converged = result.Residual <= tolerance
		if result.Converged || p.state.Status == launch.KrylovExhausted || !(result.Residual < 0.9*before) {
			p.r.Free()
			result.X = p.x.To(p.x.Device())
			return result, nil
		}
		p.run(m, func(squares []float64) bool {
			for _, square := range squares {
				result.History = append(result.History, math.Sqrt(square)/norm)
			}
			task.Set(len(result.History) - 1)
			return ctx.Err() == nil
		})
		if ctx.Err() != nil {
			return nil, context.Cause(ctx)
		}
		if p.state.Status == launch.KrylovIndefinite {
			return nil, fmt.Errorf("%w: xᵀAx is not above 0 along the direction of iteration %d; try BiCGStab", ErrNotPositiveDefinite, p.state.Iteration+1)
		}
	}
}

// run iterates from p.r, which it frees.
func (p *problem) run(m method, watch func([]float64) bool) {
	vectors := []*gpu.Array{p.r, raw.Copy(p.r)}
	defer func() { raw.Free(vectors...) }()
	begin, iteration := m.steps(p.r, func() *gpu.Array {
		vectors = append(vectors, raw.Zeros(p.r.Device(), p.r.DType(), p.r.Len()))
		return vectors[len(vectors)-1]
	}, vectors[1])
	p.state = launch.KrylovState{Target: p.state.Target, Iteration: p.state.Iteration, Limit: p.state.Limit}
	kernelsFor(p.r.Device()).krylov(p, begin, iteration, watch)
}

// looksSymmetric compares the products of the matrix and of its transpose with a random vector.
func (m *CSR) looksSymmetric() bool {
	transposed, x := m.Transpose(), m.Device().Normal(m.DType(), 1, m.rows)
	defer transposed.Free()
	y, z := m.Mul(x), transposed.Mul(x)
	difference := y.Sub(z)
	defer raw.Free(x, y, z, difference)
	return !(raw.Item(difference.Norm()) > 1e-5*raw.Item(y.Norm()))
}
