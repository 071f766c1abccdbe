package core

import (
	"cmp"
	"slices"
	"sync/atomic"
	"weak"

	"github.com/gopherscope/gopherscope/compiler/ir"
)

// This file keeps pending work bounded, in length and in the memory that it holds on to.

// A burden is what a node's pending work amounts to. It may be out of date, and then too large.
type burden struct {
	depth   int
	opening uint32 // the look of the first operation on the longest way to it
	largest int    // bytes, of the stored arrays that it reads
	source  int64  // when that one was made
	since   int64  // when the oldest of the work was asked for
	newest  int64  // when the latest of those arrays was made
	later   int    // bytes, of those that were made after the work began
	tip     bool
}

// look tells operations apart well enough to see a loop come round.
func (n *Node) look() uint32 {
	h := int(n.kind)
	if n.op != nil {
		h = 31*h + n.op.id + len(n.op.Key)
	}
	for _, a := range n.axes {
		if h = 31*h + a.From; len(a.Path) > 0 {
			h = 31*h + a.Path[0].Base
		}
	}
	return uint32(h)
}

// weigh works out a node's burden from those of its operands.
func (n *Node) weigh() {
	b := burden{tip: n.tip, opening: n.look(), since: cmp.Or(n.since, clock.Load())}
	if n.block != nil {
		b.largest, b.source, b.newest = n.Bytes(), n.block.born, n.block.born
	}
	var oldest *Node
	for _, arg := range n.args {
		if arg.depth > b.depth {
			b.depth, b.opening = arg.depth, arg.opening
		}
		if arg.largest > b.largest {
			b.largest, b.source = arg.largest, arg.source
		}
		if arg.depth > 0 && (oldest == nil || arg.since < oldest.since) {
			oldest = arg
		}
		b.newest = max(b.newest, arg.newest)
	}
	if oldest != nil {
		b.since, b.later = oldest.since, oldest.later
		for _, arg := range n.args {
			if arg.newest > max(oldest.since, oldest.newest) {
				b.later += arg.largest + arg.later
			}
		}
	}
	if n.burden = b; len(n.args) > 0 {
		n.depth++
	}
}

// walks numbers the walks through the graph.
var walks int

func (n *Node) reweigh() {
	if n.visit != walks && n.pending() {
		n.visit = walks
		for _, arg := range n.args {
			arg.reweigh()
		}
		n.weigh()
	}
}

// A chain is cut from the depth ripe on, where it starts over with the operation that it began with. So the pieces of a
// long loop are alike, and are compiled once. One that never does is cut at the depth overripe.
const ripe, overripe = 48, 128

// slack is memory that is not worth a pass to get back.
const slack = 32 << 20

// overgrown appends the operands of new nodes that should be computed before the graph grows from them.
func (n *Node) overgrown(list []*Node) []*Node {
	if n.adopted {
		return list
	}
	for _, arg := range n.args {
		due := func() bool {
			return arg.depth >= overripe || arg.depth >= ripe && arg.opening == n.look() || arg.later > max(slack, arg.largest)
		}
		if !arg.adopted {
			list = arg.overgrown(list)
		} else if due() {
			walks++
			if arg.reweigh(); due() {
				list = append(list, arg)
			}
		}
	}
	return list
}

// tips are the pending results that nothing has used, oldest first. They are held whether or not their arrays are
// reachable, and each is computed in the end, so that waiting for a device waits for all that was asked of it.
var tips []*Node

const mostTips = 64

// A remnant is a small part or a reduction of a large array. It is computed if it outlives a collection.
type remnant struct {
	array weak.Pointer[Array]
	young weak.Pointer[[4]int] // until the next collection
}

var remnants []remnant

// shrinks reports whether computing the node would let go of far more memory than it takes.
func (n *Node) shrinks() bool { return n.largest >= large && n.Bytes() <= n.largest/4 }

// enlist adds a new tip, and returns one that is due, or nil.
func enlist(n *Node, a *Array) *Node {
	asked.Add(1)
	if n.tip, tips = true, append(tips, n); n.shrinks() && n.largest >= slack/2 {
		const most = 1 << 12
		remnants = append(remnants[max(len(remnants)-most, 0):], remnant{weak.Make(a), weak.Make(new([4]int))})
	}
	if len(tips) > mostTips {
		return tips[0]
	}
	return nil
}

// use takes a node off the tips.
func (n *Node) use() {
	for i := len(tips) - 1; n.tip; i-- {
		if tips[i] == n {
			n.tip, tips = false, slices.Delete(tips, i, i+1)
		}
	}
}

// relieve computes what would otherwise hold on to memory. It is called before a large allocation.
func relieve() {
	var due []*Node
	graph.Lock()
	for _, n := range tips {
		if n.shrinks() || n.largest > 0 && clock.Load()-n.since > int64(max(2*slack, 8*n.largest)) {
			due = append(due, n)
		}
	}
	for ; len(remnants) > 0 && remnants[0].young.Value() == nil; remnants = remnants[1:] {
		if a := remnants[0].array.Value(); a != nil && a.Node() != nil {
			due = append(due, a.Node())
		}
	}
	graph.Unlock()
	for _, n := range due {
		attempt(n)
	}
}

// Asked returns how many pending results have been handed out.
func Asked() int64 { return asked.Load() }

var asked atomic.Int64

// Flush computes each result that nothing has used, by itself.
func Flush() {
	graph.Lock()
	due := slices.Clone(tips)
	graph.Unlock()
	for _, n := range due {
		compute(n)
	}
}

// Abandon forgets the results that nothing has used. Each is still computed if it is read.
func Abandon() {
	graph.Lock()
	defer graph.Unlock()
	for len(tips) > 0 {
		tips[len(tips)-1].use()
	}
}

// Postpone keeps pending arrays from being [Array.Due], as after a failure. Each is still computed if it is read.
func Postpone(arrays ...*Array) {
	for _, a := range arrays {
		if n := a.Node(); n != nil {
			graph.Lock()
			n.failed = true
			graph.Unlock()
		}
	}
}

// attempt computes a node that nobody waits for. If that fails, it will fail again for whoever reads it.
func attempt(n *Node) {
	defer func() { _ = recover() }()
	compute(n)
}

// demand computes a node that is wanted. With a reduction go the unused ones of the same array, which may share its pass.
func demand(n *Node) *ir.Fault {
	roots := []*Node{n}
	graph.Lock()
	if n.use(); n.shrinks() && n.pending() {
		for _, tip := range tips {
			if tip.source == n.source && tip.Len == n.Len && tip.Device == n.Device {
				roots = append(roots, tip)
			}
		}
	}
	graph.Unlock()
	if n.Bytes() >= large {
		relieve()
	}
	return compute(roots...)
}

// Compute stores the values of some arrays, in as few passes as it can.
func Compute(arrays ...*Array) {
	byDevice := map[*Device][]*Node{}
	for _, a := range arrays {
		if len(arrays) == 1 {
			demand(a.live())
		} else if n := a.live(); n.ready.Load() == nil {
			byDevice[n.Device] = append(byDevice[n.Device], n)
		}
	}
	for _, roots := range byDevice {
		compute(roots...)
	}
}

// Due reports whether an array is pending, and has not failed to be computed.
func (a *Array) Due() bool {
	n := a.Node()
	if n == nil || n.ready.Load() != nil {
		return false
	}
	graph.Lock()
	defer graph.Unlock()
	return !n.failed
}
