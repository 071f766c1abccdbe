package raw

import "github.com/gopherscope/gopherscope/gpu"

// A Term is an array in a scope, whose arithmetic stays in that scope, so that a long formula reads as one. Its methods
// are those of the array, and take terms too.
type Term struct {
	A     *gpu.Array
	scope *Scope
}

// Term keeps a and returns it as a term.
func (s *Scope) Term(a *gpu.Array) Term { return Term{s.Keep(a), s} }

// Borrow returns a as a term, and leaves it to its owner to free.
func (s *Scope) Borrow(a *gpu.Array) Term { return Term{a, s} }

func operand(b any) any {
	if t, ok := b.(Term); ok {
		return t.A
	}
	return b
}

// Do returns what f makes of the array.
func (t Term) Do(f func(*gpu.Array) *gpu.Array) Term { return t.scope.Term(f(t.A)) }

// Add returns t + b.
func (t Term) Add(b any) Term { return t.scope.Term(t.A.Add(operand(b))) }

// Sub returns t - b.
func (t Term) Sub(b any) Term { return t.scope.Term(t.A.Sub(operand(b))) }

// Mul returns t × b.
func (t Term) Mul(b any) Term { return t.scope.Term(t.A.Mul(operand(b))) }

// Div returns t / b.
func (t Term) Div(b any) Term { return t.scope.Term(t.A.Div(operand(b))) }

// Square returns t × t.
func (t Term) Square() Term { return t.Mul(t) }

// Sqrt returns the square root.
func (t Term) Sqrt() Term { return t.Do((*gpu.Array).Sqrt) }

// Minimum returns the smaller of t and b.
func (t Term) Minimum(b any) Term { return t.scope.Term(t.A.Minimum(operand(b))) }

// Maximum returns the larger of t and b.
func (t Term) Maximum(b any) Term { return t.scope.Term(t.A.Maximum(operand(b))) }

// Clamp returns t held from low to high.
func (t Term) Clamp(low, high float64) Term { return t.scope.Term(t.A.Clamp(low, high)) }

// Greater returns the mask of t > b.
func (t Term) Greater(b any) Term { return t.scope.Term(t.A.Greater(operand(b))) }

// Equal returns the mask of t == b.
func (t Term) Equal(b any) Term { return t.scope.Term(t.A.Equal(operand(b))) }

// Not returns the mask of t == 0.
func (t Term) Not() Term { return t.Equal(0) }

// And returns the mask of where both masks are set.
func (t Term) And(b Term) Term { return t.scope.Term(t.A.And(b.A)) }

// Choose returns a where the mask t is set, and b elsewhere.
func (t Term) Choose(a, b any) Term { return t.scope.Term(gpu.Where(t.A, operand(a), operand(b))) }

// As returns t in another type.
func (t Term) As(to gpu.DType) Term { return t.scope.Term(t.A.As(to)) }

// Reshape returns t in another shape.
func (t Term) Reshape(shape ...int) Term { return t.scope.Term(t.A.Reshape(shape...)) }

// Pick returns the elements at flat indices, in the shape of those.
func (t Term) Pick(indices Term) Term { return t.scope.Term(t.Reshape(-1).A.Take(0, indices.A)) }

// Crop returns the box from the indices low to just before high.
func (t Term) Crop(low, high []int) Term {
	for axis := range low {
		t = t.scope.Term(t.A.Slice(axis, low[axis], high[axis]))
	}
	return t
}

// Neighbour returns for each element the next along an axis, or for a step of -1 the one before. At the end it is itself.
func (t Term) Neighbour(axis, step int) Term {
	shape := t.A.Shape()
	widths := make([]int, 2*len(shape))
	widths[2*axis], widths[2*axis+1] = 1, 1
	return t.scope.Term(t.scope.Keep(t.A.Pad(gpu.Replicate, widths...)).Slice(axis, 1+step, 1+step+shape[axis]))
}

// Compute computes t and returns it.
func (t Term) Compute() Term {
	t.A.Compute()
	return t
}

// Out returns the computed elements under a handle that outlives the scope.
func (t Term) Out() *gpu.Array { return Share(t.A.Compute()) }
