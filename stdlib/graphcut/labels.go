package graphcut

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/gopherscope/gopherscope/gpu"
	"github.com/gopherscope/gopherscope/stdlib/internal/raw"
)

// ExpandOptions are the settings of [Expand].
type ExpandOptions struct {
	// Fixed, if not nil, has the grid's shape: the label that a node must have, or a negative number where it is free.
	Fixed *gpu.Array

	MaxRounds int // of all the labels; 20 by default
}

// A Labelling is a cut into several labels.
type Labelling struct {
	Labels    *gpu.Array // int32, from 0, on the costs' device
	Energy    float64
	Cuts      int
	Converged bool // no label can lower the energy by taking any set of nodes
}

// String returns a summary on one line.
func (l *Labelling) String() string {
	if !l.Converged {
		return fmt.Sprintf("unfinished labelling of energy %.10g after %d cuts", l.Energy, l.Cuts)
	}
	return fmt.Sprintf("labelling of energy %.10g after %d cuts", l.Energy, l.Cuts)
}

// Expand returns a label for each node of a grid, for a low sum of the nodes' costs and of the links between different labels.
//
// The first axis of costs runs over the labels, and the others over the grid. Links are as in [Grid]. Each label in turn takes
// the best set of nodes, by one [Cut], as in Boykov, Veksler and Zabih, IEEE TPAMI 23(11), 2001. For two labels the energy
// ends as the least possible, and for more, with costs that are not negative, within twice that.
func Expand(ctx context.Context, costs *gpu.Array, links []*gpu.Array, options ...ExpandOptions) (_ *Labelling, err error) {
	defer raw.Catch(&err)
	var temp raw.Scope
	defer temp.Free()
	o := raw.Options(options)
	if o.MaxRounds == 0 {
		o.MaxRounds = 20
	}
	if costs == nil || len(costs.Shape()) < 3 || costs.Len() == 0 || o.MaxRounds < 0 {
		return nil, errors.New("graphcut: Expand wants costs of shape (labels, rows, columns) or (labels, planes, rows, columns), and a positive number of rounds")
	}
	e := &expansion{costs: temp.Keep(costs.As(gpu.Float64)), fixed: temp.Keep(costs.Device().Full(gpu.Int32, -1))}
	if err := e.prepare(&temp, links, o.Fixed); err != nil {
		return nil, err
	}
	labels := temp.Borrow(e.fixed).Greater(-1).Choose(e.fixed, temp.Term(costs.ArgMin(0)).As(gpu.Int32)).Out()
	defer func() { labels.Free() }()
	l, count := &Labelling{Energy: e.energy(labels)}, costs.Shape()[0]
	for idle := 0; !l.Converged && l.Cuts < o.MaxRounds*count; l.Cuts++ {
		next, err := e.move(ctx, labels, l.Cuts%count)
		if err != nil {
			return nil, err
		}
		// The cut's costs are rounded, so its move is checked.
		if energy := e.energy(next); energy < l.Energy {
			labels, next, l.Energy, idle = next, labels, energy, 0
		}
		next.Free()
		idle++
		l.Converged = idle == count
	}
	l.Labels = raw.Share(labels)
	return l, nil
}

type expansion struct {
	problem
	costs, fixed *gpu.Array
	weights      []*gpu.Array // the links, with 0 for those that leave the grid
}

func (e *expansion) prepare(temp *raw.Scope, links []*gpu.Array, fixed *gpu.Array) error {
	g := Grid{Terminals: temp.Keep(e.costs.Index(0, 0)), Links: links, Object: fixed}
	if err := e.layOut(g); err != nil {
		return err
	} else if err := e.checkFit(g); err != nil {
		return err
	} else if size := raw.Item(e.costs.Norm()); math.IsNaN(size) || math.IsInf(size, 0) {
		return errors.New("graphcut: the costs hold NaN or infinity; for hard labels use Fixed")
	}
	if fixed != nil {
		if most := raw.Item(fixed.Max()); !(most < float64(e.costs.Shape()[0])) {
			return fmt.Errorf("graphcut: a node is fixed to the label %g, but the costs have only %d labels", most, e.costs.Shape()[0])
		}
		e.fixed = temp.Keep(fixed.As(gpu.Int32))
	}
	ones := temp.Term(e.costs.Device().Full(gpu.Float64, 1, e.shape...))
	for d, link := range links {
		if low := raw.Item(link.Min()); !(low >= 0) {
			return fmt.Errorf("graphcut: a link costs %g, but none may be negative", low)
		}
		e.weights = append(e.weights, e.next(ones, 2*d).Mul(link).A)
	}
	return nil
}

// next returns each node's neighbour in a direction, or 0 if that is outside.
func (e *expansion) next(t raw.Term, d int) raw.Term {
	s := e.steps[d]
	var low, high []int
	for axis, move := range []int{s.z, s.y, s.x}[3-len(e.shape):] {
		low, high = append(low, 1+move), append(high, 1+move+e.shape[axis])
	}
	return t.Do(func(a *gpu.Array) *gpu.Array { return a.PadWith(0, slices.Repeat([]int{1}, 2*len(e.shape))...) }).Crop(low, high)
}

// paid returns the cost of each node's label.
func (e *expansion) paid(temp *raw.Scope, labels *gpu.Array) raw.Term {
	return temp.Term(e.costs.TakeAlong(0, temp.Keep(labels.Reshape(append([]int{1}, e.shape...)...)))).Reshape(e.shape...)
}

func (e *expansion) energy(labels *gpu.Array) float64 {
	var temp raw.Scope
	defer temp.Free()
	sum, l := e.paid(&temp, labels), temp.Borrow(labels)
	for d, w := range e.weights {
		sum = sum.Add(l.Equal(e.next(l, 2*d)).Choose(0, w))
	}
	return raw.Item(sum.A.Sum())
}

// move returns the labels after one of them has taken the nodes that lower the energy most.
func (e *expansion) move(ctx context.Context, labels *gpu.Array, label int) (*gpu.Array, error) {
	var temp raw.Scope
	defer temp.Free()
	l := temp.Borrow(labels)
	has, gain := l.Equal(label), e.paid(&temp, labels).Sub(temp.Keep(e.costs.Index(0, label)))
	g := Grid{Object: has.A, Background: temp.Borrow(e.fixed).Greater(-1).And(has.Not()).A}
	for d, w := range e.weights {
		// A link between two other labels is paid unless both nodes change: half of it by each that stays, and half again
		// if just one does.
		other := e.next(l, 2*d)
		half := l.Equal(other).Maximum(has).Maximum(other.Equal(label)).Choose(0, w).Div(2)
		gain, g.Links = gain.Add(half).Add(e.next(half, 2*d+1)), append(g.Links, temp.Borrow(w).Sub(half).A)
	}
	g.Terminals = gain.Compute().A
	cut, err := Cut(ctx, g, Options{})
	if cut != nil {
		temp.Keep(cut.Object)
	}
	if err != nil {
		return nil, err
	}
	return temp.Borrow(cut.Object).Choose(label, labels).Out(), nil
}
