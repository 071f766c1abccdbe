package core

import (
	"fmt"
	"sync/atomic"

	"github.com/gopherscope/gopherscope/compiler/ir"
)

// An Array is a user's hold on a node. Several may hold one.
type Array struct {
	header Header
	node   atomic.Pointer[Node]  // nil after Free
	draft  atomic.Pointer[draft] // stands for the node until that is needed
	region *Region
	number any
}

// A Region says where an array lies in a larger one, for the functions of gpu.Map and its kin.
type Region struct {
	Origin, Shape []int
	Reach         int // the largest offset that a stencil may use
}

// Header returns the array's, which is zero for an array that nothing made.
func (a *Array) Header() *Header { return &a.header }

// Node returns the array's node, or nil after Free.
func (a *Array) Node() *Node {
	if a.draft.Load() != nil {
		a.settle()
	}
	return a.node.Load()
}

// Within returns another hold on the same node, as a part of a larger array.
func (a *Array) Within(r Region) *Array {
	part := Hand(a.live())
	part.region = &r
	return part
}

// StandFor makes a new array count as a Go number wherever it is an operand.
func (a *Array) StandFor(number any) { a.number = number }

// Number returns what StandFor was given, or nil.
func (a *Array) Number() any { return a.number }

// Region returns what Within was given, or nil.
func (a *Array) Region() *Region { return a.region }

func (a *Array) live() *Node {
	n := a.Node()
	if n == nil {
		a.header.Device.fail(fmt.Errorf("the %v array of shape %v was used after Free", a.header.Type, a.header.Shape))
	}
	return n
}

func (t Type) String() string {
	if t.Parts() == 2 {
		return fmt.Sprint("complex", 8*t.Size())
	}
	return t.Part().String()
}

// Block returns the array's memory, once it has computed the values. Only the maker of an array from Empty may write there.
func (a *Array) Block() *Block {
	n := a.live()
	if b := n.ready.Load(); b != nil {
		return b
	}
	Compute(a)
	return n.ready.Load()
}

// Stored reports whether the values are in memory.
func (a *Array) Stored() bool { return a.live().ready.Load() != nil }

// Check computes an array whose operation can fail, and returns the fault, after which the array is good only for Free.
func (a *Array) Check() *ir.Fault { return demand(a.live()) }

// Strided returns the array that a is a straight view of, or else a itself, as a hold for the caller to free.
// Element (i, j, ...) of a is its element offset + i*strides[0] + j*strides[1] + ...
func (a *Array) Strided() (base *Array, offset int, strides []int) {
	n := a.live()
	graph.Lock()
	axes := Identity(len(n.Shape))
	if n.kind == moved && n.bends() == 1 && n.args[0].kind == stored {
		n.use()
		n, axes = n.args[0], n.axes
	}
	base = n.hold()
	graph.Unlock()
	strides = make([]int, len(a.header.Shape))
	for i, step := len(axes)-1, 1; i >= 0; i, step = i-1, step*n.Shape[i] {
		if offset += step * axes[i].Path[0].Base; axes[i].From >= 0 {
			strides[axes[i].From] += step * axes[i].Path[0].Stride
		}
	}
	return base, offset, strides
}

// Free lets go of the node. Its memory goes back unless another array, or pending work, needs it.
func (a *Array) Free() {
	a.endDraft(func(*draft) {})
	n := a.node.Swap(nil)
	if n == nil {
		return
	}
	graph.Lock()
	n.handles--
	// A result that is dropped unused is still computed, or a loop that times it would time nothing.
	due := n.handles == 0 && n.tip
	graph.Unlock()
	if due {
		attempt(n)
	}
	graph.Lock()
	held := n.ready.Load()
	n.release()
	shrinking := held != nil && n.Bytes() >= large && n.handles == 0 && n.refs > 0
	graph.Unlock()
	if shrinking {
		relieve()
	}
}
