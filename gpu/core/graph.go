package core

import (
	"slices"
	"sync"
	"sync/atomic"

	"github.com/gopherscope/gopherscope/compiler/ir"
)

// graph guards every node that has been handed out. It is not held while a pass runs, so goroutines that share pending
// work may each do it; the first to finish gives the node its values.
var graph sync.Mutex

// state is a node's place in the graph.
type state struct {
	ready         atomic.Pointer[Block] // the block of a stored node, for readers without the lock
	refs, handles int32                 // refs counts the handles and the nodes that have it as an operand
	adopted       bool
	evaluated     bool // a pass has computed its values and not kept them
	failed        bool
	origin        any // who asked for it
	slot, visit   int // its number in the latest walk to reach it
	burden
}

// locator says who is making a node.
var locator atomic.Pointer[func() any]

// LocateWith makes late failures name who asked for the work: fmt.Sprint of what locate then returned, unless that was nil.
func LocateWith(locate func() any) { locator.Store(&locate) }

// Hand returns an array for a node.
func Hand(n *Node) *Array {
	var origin any
	if locate := locator.Load(); locate != nil && len(n.args) > 0 {
		origin = (*locate)()
	}
	n.Device.checkRoom(n.Bytes())
	graph.Lock()
	if long := n.overgrown(nil); long != nil {
		graph.Unlock()
		for _, operand := range long {
			demand(operand)
		}
		graph.Lock()
	}
	fresh := !n.adopted
	n.adopt(origin)
	a := n.hold()
	var due *Node
	if fresh && n.pending() {
		due = enlist(n, a)
	}
	graph.Unlock()
	if due != nil {
		compute(due) // a failure is not put off, or a loop would go on asking for what cannot be stored
	}
	return a
}

func (n *Node) hold() *Array {
	n.refs, n.handles = n.refs+1, n.handles+1
	a := &Array{header: n.Header}
	a.node.Store(n)
	return a
}

// adopt makes a new node, and those under it, part of the graph.
func (n *Node) adopt(origin any) {
	if n.adopted {
		return
	}
	for _, arg := range n.args {
		arg.adopt(origin)
		arg.use()
	}
	n.adopted, n.origin = true, origin
	n.simplify()
	for _, arg := range n.args {
		arg.refs++
	}
	if n.kind == stored {
		n.ready.Store(n.block)
	}
	n.weigh()
}

// discard lets go of what a new node holds, if nothing has come to use it.
func (n *Node) discard() {
	if n.refs == 0 {
		n.refs = 1
		n.release()
	}
}

func (n *Node) release() {
	if n.refs--; n.refs > 0 {
		return
	}
	n.use()
	if n.block != nil {
		n.block.Release()
	}
	n.become(nil)
}

// become makes a node stored, and lets go of its operands.
func (n *Node) become(b *Block) {
	for _, arg := range n.args {
		arg.release()
	}
	n.kind, n.block, n.args, n.op, n.axes, n.fold, n.origin = stored, b, nil, nil, nil, nil, nil
	n.ready.Store(b)
	n.use()
	n.weigh()
}

// mostBends is the pieces that a path along one axis may have.
const mostBends = 8

// bends returns the most pieces in any of a moved node's paths.
func (n *Node) bends() int {
	most := 1
	for _, a := range n.axes {
		most = max(most, len(a.Path))
	}
	return most
}

// simplify makes one move of moves upon moves, of a join of views of one array, and of one layer of a join. Nothing else is folded.
func (n *Node) simplify() {
	before := n.args
	switch {
	case n.kind == stored:
	case n.Len == 0:
		n.kind, n.block, n.args = stored, &Block{}, nil
	case n.keepsOrder() && n.args[0].kind == stored:
		n.kind, n.block, n.args = stored, n.args[0].block.Share(), nil
	case n.kind == reshaped:
		if axes, ok := squeezed(n.args[0].Shape, n.Shape); ok {
			n.kind, n.axes = moved, axes
			n.compose()
		}
	case n.kind == moved:
		n.compose()
	case n.kind == joined:
		n.rejoin()
	}
	if len(before) == len(n.args) && (len(before) == 0 || before[0] == n.args[0]) {
		return
	}
	// What the node now names must outlast what it named.
	for _, arg := range n.args {
		arg.refs++
	}
	for _, arg := range before {
		arg.discard()
	}
	for _, arg := range n.args {
		arg.refs--
	}
}

// keepsOrder reports whether a node has its operand's elements in the same order, so that they can share memory.
func (n *Node) keepsOrder() bool {
	if n.kind != moved || n.args[0].Len != n.Len {
		return n.kind == reshaped
	}
	last := -1
	for i, a := range n.axes {
		if n.args[0].Shape[i] == 1 {
			continue
		} else if a.From <= last || !slices.Equal(a.Path, same) {
			return false
		}
		last = a.From
	}
	return true
}

// squeezed returns the move from one shape to another that differs only in axes of length 1.
func squeezed(from, to []int) ([]Axis, bool) {
	axes, next := make([]Axis, len(from)), 0
	for i, length := range from {
		if axes[i] = (Axis{-1, same}); length == 1 {
			continue
		}
		for to[next] == 1 {
			next++
		}
		if to[next] != length {
			return nil, false
		}
		axes[i].From, next = next, next+1
	}
	return axes, true
}

// narrow makes a move that reads a single place along a join's axis a move of the part that holds it.
func (n *Node) narrow() {
	join := n.args[0]
	axis := join.axes[0].From
	if a := n.axes[axis]; a.From >= 0 && n.Shape[a.From] > 1 {
		return
	}
	place := n.axes[axis].Path.At(0)
	for _, part := range join.args {
		if place < part.Shape[axis] {
			n.args, n.axes = []*Node{part}, slices.Clone(n.axes)
			n.axes[axis] = Axis{-1, ir.Line(place, 0)}
			return
		}
		place -= part.Shape[axis]
	}
}

func (n *Node) compose() {
	if n.args[0].kind == joined {
		n.narrow()
	}
	inner := n.args[0]
	if inner.kind != moved || inner.bends()*n.bends() > mostBends {
		return
	}
	axes := slices.Clone(inner.axes)
	for i, a := range axes {
		if a.From < 0 {
			continue
		}
		switch outer := n.axes[a.From]; {
		case outer.From < 0:
			axes[i] = Axis{-1, ir.Line(a.Path.At(outer.Path.At(0)), 0)}
		case &outer.Path[0] == &same[0] && n.Shape[outer.From] == inner.Shape[a.From]:
			axes[i].From = outer.From
		default:
			axes[i] = Axis{outer.From, a.Path.After(outer.Path, n.Shape[outer.From])}
		}
	}
	n.args, n.axes = []*Node{inner.args[0]}, axes
}

// rejoin makes a move of a join whose parts are views of one array that differ along its axis alone, as in a roll or a pad.
func (n *Node) rejoin() {
	var source *Node
	var axes []Axis
	var path ir.Path
	axis, start := n.axes[0].From, 0
	for _, part := range n.args {
		base, own := part, part.axes
		if part.kind == moved {
			base = part.args[0]
		} else {
			own = Identity(len(part.Shape))
		}
		if source == nil {
			source, axes = base, slices.Clone(own)
		}
		along := slices.IndexFunc(own, func(a Axis) bool { return a.From == axis })
		if base != source || along < 0 || len(path) > mostBends {
			return
		}
		for i, a := range own {
			if a.From != axes[i].From || i != along && !slices.Equal(a.Path, axes[i].Path) {
				return
			}
		}
		for _, p := range own[along].Path {
			if p.From < part.Shape[axis] {
				path = append(path, ir.Piece{From: start + p.From, Base: p.At(-start), Stride: p.Stride})
			}
		}
		start, axes[along].Path = start+part.Shape[axis], path
	}
	along := slices.IndexFunc(axes, func(a Axis) bool { return a.From == axis })
	if axes[along].Path = path.Tidy(start); len(axes[along].Path) <= mostBends {
		n.kind, n.args, n.axes = moved, []*Node{source}, axes
	}
}
