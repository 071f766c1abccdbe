package sparse

import (
	"math"

	"github.com/gopherscope/gopherscope/cuda/launch"
	"github.com/gopherscope/gopherscope/gpu"
	"github.com/gopherscope/gopherscope/internal/parallel"
	"github.com/gopherscope/gopherscope/stdlib/internal/raw"
)

// scalars is the part of a solve on the CPU that does not depend on the type.
type scalars struct {
	*problem
	sums    [][2]float64 // of each task
	squares []float64    // the residuals that watch has yet to see
}

func (cpuKernels) krylov(p *problem, begin, iteration func(steps), watch func([]float64) bool) {
	s := &scalars{problem: p, sums: make([][2]float64, (p.a.rows+taskRows-1)/taskRows)}
	c := typedFor(p.a.DType()).steps(s)
	if p.a.isFactored() {
		c = factoredSteps{cpuSteps[float64]{s}}
	}
	begin(c)
	for going := true; going; {
		s.squares = s.squares[:0]
		iteration(c)
		going = watch(s.squares) && p.state.Status == launch.KrylovRunning
	}
}

// pass runs a step over all rows, and then works out what follows from its two sums.
func (s *scalars) pass(phase launch.KrylovPhase, body func(lo, hi int) (a, b float64)) {
	if s.state.Status != launch.KrylovRunning {
		return
	}
	parallel.For(s.a.rows, taskRows, func(lo, hi int) { s.sums[lo/taskRows][0], s.sums[lo/taskRows][1] = body(lo, hi) })
	var a, b float64
	for _, sum := range s.sums {
		a, b = a+sum[0], b+sum[1]
	}
	s.advance(phase, a, b)
}

func (s *scalars) advance(phase launch.KrylovPhase, a, b float64) {
	switch t := &s.state; {
	case phase == launch.PhaseCurvature && (a <= 0 || t.Rho <= 0):
		t.Status = launch.KrylovIndefinite
	case phase == launch.PhaseCurvature || phase == launch.PhaseAlpha:
		t.Alpha, t.Step = t.Rho/a, t.Rho/a
	case phase == launch.PhaseOmega:
		t.Omega, t.Step = a/b, a/b
	case phase == launch.PhaseHalf && b > t.Target:
	default:
		if phase != launch.PhaseStart {
			t.Beta, t.Iteration, s.squares = a/t.Rho, t.Iteration+1, append(s.squares, b)
		}
		if t.Rho = a; phase == launch.PhaseStabilise {
			t.Beta *= t.Alpha / t.Omega
		}
		if b <= t.Target {
			t.Status = launch.KrylovConverged
		} else if t.Iteration >= t.Limit {
			t.Status = launch.KrylovExhausted
		}
	}
	if t := &s.state; t.Status == launch.KrylovRunning && !(math.Abs(t.Step)+math.Abs(t.Beta) < math.Inf(1)) {
		t.Status = launch.KrylovBrokeDown
	}
}

type cpuSteps[T float] struct{ *scalars }

func (typedAs[T]) steps(s *scalars) steps { return cpuSteps[T]{s} }

func rowsOf[T float](a *gpu.Array, lo, hi int) []T { return raw.Slice[T](a)[lo:hi] }

// dots returns v·u and v·v.
func dots[T float](v, u []T) (a, b float64) {
	u = u[:len(v)]
	for i, x := range v {
		a, b = a+float64(x)*float64(u[i]), b+float64(x)*float64(x)
	}
	return a, b
}

func (c cpuSteps[T]) multiply(y, x, u *gpu.Array, phase launch.KrylovPhase) {
	m := matrixOf[T](c.a)
	c.pass(phase, func(lo, hi int) (a, b float64) {
		m.multiply(raw.Slice[T](y), raw.Slice[T](x), lo, hi)
		return dots(rowsOf[T](y, lo, hi), rowsOf[T](u, lo, hi))
	})
}

// precondition sets out, which starts at row lo, to the preconditioner times in.
func (c cpuSteps[T]) precondition(out, in []T, lo int) {
	inverse := raw.Slice[T](c.inverse)[lo*c.size:]
	if c.size == 1 {
		inverse, out = inverse[:len(in)], out[:len(in)]
		for i, v := range in {
			out[i] = inverse[i] * v
		}
		return
	}
	for first := 0; first < len(in); first += c.size {
		for i := first; i < first+c.size; i++ {
			var sum T
			for j, v := range in[first:][:c.size] {
				sum += inverse[i*c.size+j] * v
			}
			out[i] = sum
		}
	}
}

func (c cpuSteps[T]) update(z, d, q, w *gpu.Array, phase launch.KrylovPhase) {
	if w == nil {
		w = z
	}
	step := T(c.state.Step)
	c.pass(phase, func(lo, hi int) (a, b float64) {
		r := rowsOf[T](c.r, lo, hi)
		x, d, q := rowsOf[T](c.x, lo, hi)[:len(r)], rowsOf[T](d, lo, hi)[:len(r)], rowsOf[T](q, lo, hi)[:len(r)]
		if z != nil && w == z && c.size == 1 {
			return descend(x, r, rowsOf[T](z, lo, hi), d, q, rowsOf[T](c.inverse, lo, hi), step)
		}
		for i := range r {
			x[i] += step * d[i]
			r[i] -= step * q[i]
		}
		if z != nil {
			c.precondition(rowsOf[T](z, lo, hi), r, lo)
		}
		return dots(r, rowsOf[T](w, lo, hi))
	})
}

// descend is update for conjugate gradients with Jacobi, in one pass.
func descend[T float](x, r, z, d, q, inverse []T, step T) (rz, rr float64) {
	x, z, d, q, inverse = x[:len(r)], z[:len(r)], d[:len(r)], q[:len(r)], inverse[:len(r)]
	for i := range r {
		x[i] += step * d[i]
		left := r[i] - step*q[i]
		scaled := inverse[i] * left
		r[i], z[i] = left, scaled
		rz, rr = rz+float64(left)*float64(scaled), rr+float64(left)*float64(left)
	}
	return rz, rr
}

func (c cpuSteps[T]) turn(p, y, base, v *gpu.Array) {
	if c.state.Status != launch.KrylovRunning {
		return
	}
	beta, omega := T(c.state.Beta), T(c.state.Omega)
	parallel.For(c.a.rows, 2*taskRows, func(lo, hi int) {
		p := rowsOf[T](p, lo, hi)
		if v != nil {
			for i, v := range rowsOf[T](v, lo, hi) {
				p[i] -= omega * v
			}
		}
		for i, b := range rowsOf[T](base, lo, hi)[:len(p)] {
			p[i] = b + beta*p[i]
		}
		if v != nil {
			c.precondition(rowsOf[T](y, lo, hi), p, lo)
		}
	})
}
