package graphcut

import (
	"math"
	"unsafe"

	"github.com/gopherscope/gopherscope/gpu"
	"github.com/gopherscope/gopherscope/internal/parallel"
	"github.com/gopherscope/gopherscope/internal/raw"
	"github.com/gopherscope/gopherscope/internal/storage"
)

// A node belongs to the tree that grows from the excesses, to the one that grows from the deficits, or to neither.
const (
	unclaimed = iota
	sourceTree
	sinkTree
)

// A node's parent is a direction, or one of these.
const (
	isRoot   = 8
	isOrphan = 9
)

// A node fills a cache line, with all that a visit needs.
type node struct {
	residual [8]int32
	excess   int32
	depth    int32 // steps to its root, as of checked
	checked  int   // the augmentation at which its way to a root was last known to be whole
	next     int32 // in the queue of nodes that may grow
	queued   bool
	tree     uint8
	parent   uint8
	_        [9]byte
}

// A forest is the state of Boykov and Kolmogorov's method. The grid is padded with idle nodes at both ends, and arcs
// that leave it have no capacity either way, so a neighbour is always just an offset away.
type forest struct {
	nodes       []node
	offsets     []int
	first, last int32 // of the queue; 0 is a padding node, and stands for none
	orphans     []int32
	paths       int
}

// finish completes the flow that excess and residuals describe, in place for residuals, and sets r.Object on the CPU.
func finish(p *problem, r *Result, excess []int32, residualArray *gpu.Array, reversed bool, keepGoing func() bool) {
	f, pad := &forest{}, 1
	for d := range p.steps {
		f.offsets, pad = append(f.offsets, p.offset(d)), max(pad, p.offset(d)+1)
	}
	memory := gpu.CPU().Zeros(gpu.Uint8, (p.nodes+2*pad)*nodeBytes)
	defer memory.Free()
	f.nodes = storage.Cast[node](raw.Bytes(memory))
	grid, residuals := f.nodes[pad:][:p.nodes], raw.Slice[int32](residualArray)
	parallel.For(p.nodes, taskNodes, func(lo, hi int) {
		for i := lo; i < hi; i++ {
			grid[i].excess = excess[i]
			for d := range f.offsets {
				grid[i].residual[d] = residuals[d*p.nodes+i]
			}
		}
	})

	before := r.Iterations
	f.plant(pad, pad+p.nodes)
	f.run(func() bool {
		r.Iterations = before + f.paths
		return keepGoing()
	})
	r.Iterations = before + f.paths

	objectTree := uint8(sourceTree)
	if reversed {
		objectTree = sinkTree
	}
	r.Object = gpu.CPU().Zeros(gpu.Uint8, p.shape...)
	object := raw.Slice[uint8](r.Object)
	parallel.For(p.nodes, taskNodes, func(lo, hi int) {
		for i := lo; i < hi; i++ {
			if grid[i].tree == objectTree {
				object[i] = 1
			}
			for d := range f.offsets {
				residuals[d*p.nodes+i] = grid[i].residual[d]
			}
		}
	})
}

const nodeBytes = int(unsafe.Sizeof(node{}))

// plant first lets neighbours cancel each other, which is most of the flow and needs no trees, and makes roots of the rest.
func (f *forest) plant(lo, hi int) {
	for p := lo; p < hi; p++ {
		n := &f.nodes[p]
		for d := 0; d < len(f.offsets) && n.excess > 0; d++ {
			m := &f.nodes[p+f.offsets[d]]
			sent := max(min(n.excess, n.residual[d&7], -m.excess), 0)
			n.excess, m.excess = n.excess-sent, m.excess+sent
			n.residual[d&7] -= sent
			m.residual[d&7^1] += sent
		}
	}
	for p := lo; p < hi; p++ {
		if n := &f.nodes[p]; n.excess != 0 {
			if n.tree, n.parent, n.depth = sourceTree, isRoot, 1; n.excess < 0 {
				n.tree = sinkTree
			}
			f.enqueue(p)
		}
	}
}

func (f *forest) enqueue(p int) {
	if n := &f.nodes[p]; !n.queued {
		if n.queued, n.next = true, 0; f.first == 0 {
			f.first = int32(p)
		} else {
			f.nodes[f.last].next = int32(p)
		}
		f.last = int32(p)
	}
}

// outward returns the room for flow along the arc from n to m, its neighbour in direction d, if n is the nearer to the
// roots of the given tree. Flow runs away from the source's roots and toward the sink's.
func outward(n, m *node, d int, tree uint8) int32 {
	if tree == sourceTree {
		return n.residual[d&7]
	}
	return m.residual[d&7^1]
}

func (f *forest) run(keepGoing func() bool) {
	const visitsBetweenChecks = 1 << 14
	for visits := 0; f.first != 0; visits++ {
		if visits%visitsBetweenChecks == 0 && !keepGoing() {
			return
		}
		// A node stays at the head of the queue for as long as it finds paths.
		if p := int(f.first); !f.grow(p) {
			f.first, f.nodes[p].queued = f.nodes[p].next, false
		}
	}
}

// grow claims the free neighbours of p. If it meets the other tree, it augments along that path and returns true.
func (f *forest) grow(p int) bool {
	n := &f.nodes[p]
	if n.tree == unclaimed {
		return false
	}
	for d, offset := range f.offsets {
		switch m := &f.nodes[p+offset]; {
		case outward(n, m, d, n.tree) == 0:
		case m.tree == unclaimed:
			m.tree, m.parent, m.depth, m.checked = n.tree, uint8(d^1), n.depth+1, n.checked
			f.enqueue(p + offset)
		case m.tree != n.tree && n.tree == sourceTree:
			f.augment(p, d)
			return true
		case m.tree != n.tree:
			f.augment(p+offset, d^1)
			return true
		case m.checked <= n.checked && m.depth > n.depth:
			m.parent, m.depth, m.checked = uint8(d^1), n.depth+1, n.checked
		}
	}
	return false
}

// augment sends all that fits along the path that crosses from p, in the source's tree, in direction d.
func (f *forest) augment(p, d int) {
	ends := [2]int{p, p + f.offsets[d]}
	sent := f.nodes[p].residual[d]
	for _, at := range ends {
		n := &f.nodes[at]
		for n.parent != isRoot {
			at += f.offsets[n.parent]
			up := &f.nodes[at]
			sent, n = min(sent, outward(up, n, int(n.parent)^1, n.tree)), up
		}
		sent = min(sent, max(n.excess, -n.excess))
	}
	f.nodes[ends[0]].residual[d] -= sent
	f.nodes[ends[1]].residual[d^1] += sent
	for _, at := range ends {
		n := &f.nodes[at]
		for n.parent != isRoot {
			above := at + f.offsets[n.parent]
			up := &f.nodes[above]
			forward, back := &up.residual[n.parent&7^1], &n.residual[n.parent&7]
			if n.tree == sinkTree {
				forward, back = back, forward
			}
			if *forward, *back = *forward-sent, *back+sent; *forward == 0 {
				f.orphan(at)
			}
			at, n = above, up
		}
		if n.tree == sourceTree {
			n.excess -= sent
		} else {
			n.excess += sent
		}
		if n.excess == 0 {
			f.orphan(at)
		}
	}
	f.paths++
	for i := 0; i < len(f.orphans); i++ {
		f.adopt(int(f.orphans[i]))
	}
	f.orphans = f.orphans[:0]
}

func (f *forest) orphan(p int) {
	f.nodes[p].parent = isOrphan
	f.orphans = append(f.orphans, int32(p))
}

// depthOf returns the steps from p to a root, or false if its way there is broken. It remembers what it learns.
func (f *forest) depthOf(p int) (int32, bool) {
	var depth int32
	for at := p; ; depth++ {
		n := &f.nodes[at]
		if n.parent == isOrphan {
			return 0, false
		}
		if n.parent == isRoot {
			n.checked, n.depth = f.paths, 1
		}
		if n.checked == f.paths {
			depth += n.depth
			break
		}
		at += f.offsets[n.parent]
	}
	for d, n := depth, &f.nodes[p]; n.checked != f.paths; d, n = d-1, &f.nodes[p] {
		n.checked, n.depth = f.paths, d
		p += f.offsets[n.parent]
	}
	return depth, true
}

// adopt gives an orphan the neighbour nearest a root as its parent, or else takes it out of its tree.
func (f *forest) adopt(p int) {
	n, best, parent := &f.nodes[p], int32(math.MaxInt32), isOrphan
	for d, offset := range f.offsets {
		if m := &f.nodes[p+offset]; m.tree == n.tree && outward(m, n, d^1, n.tree) > 0 {
			if depth, whole := f.depthOf(p + offset); whole && depth < best {
				best, parent = depth, d
			}
		}
	}
	if parent != isOrphan {
		n.parent, n.depth, n.checked = uint8(parent), best+1, f.paths
		return
	}
	for d, offset := range f.offsets {
		if m := &f.nodes[p+offset]; m.tree == n.tree {
			if outward(m, n, d^1, n.tree) > 0 {
				f.enqueue(p + offset)
			}
			if int(m.parent) == d^1 {
				f.orphan(p + offset)
			}
		}
	}
	n.tree = unclaimed
}
