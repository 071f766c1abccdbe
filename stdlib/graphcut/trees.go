package graphcut

import (
	"math"
	"math/bits"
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
	ways     uint8 // bit d is set if the neighbour in direction d is in the same block
	_        [8]byte
}

// A forest is the state of Boykov and Kolmogorov's method in one block of the grid.
type forest struct {
	nodes       []node
	offsets     [8]int
	first, last int32 // of the queue; node 0 is not in the grid, and stands for none
	orphans     []int32
	paths       int // augmented so far, counting on from the highest checked in the block
}

// cancel lets an excess at p fill the deficits beside it, which is most of the flow and needs no trees.
func (f *forest) cancel(p int) {
	n := &f.nodes[p]
	for ways := n.ways; ways != 0 && n.excess > 0; ways &= ways - 1 {
		d := bits.TrailingZeros8(ways) & 7
		m := &f.nodes[p+f.offsets[d]]
		sent := max(min(n.excess, n.residual[d], -m.excess), 0)
		n.excess, m.excess = n.excess-sent, m.excess+sent
		n.residual[d] -= sent
		m.residual[d^1] += sent
	}
}

// plant makes p a root if it has an excess or a deficit.
func (f *forest) plant(p int) {
	if n := &f.nodes[p]; n.excess != 0 {
		if n.tree, n.parent, n.depth = sourceTree, isRoot, 1; n.excess < 0 {
			n.tree = sinkTree
		}
		f.enqueue(p)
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
	const visitsBetweenChecks = 1 << 12
	for visits := 0; f.first != 0; visits++ {
		if visits%visitsBetweenChecks == visitsBetweenChecks-1 && !keepGoing() {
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
	for ways := n.ways; ways != 0; ways &= ways - 1 {
		d := bits.TrailingZeros8(ways) & 7
		offset := f.offsets[d]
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
			at += f.offsets[n.parent&7]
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
			above := at + f.offsets[n.parent&7]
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
		at += f.offsets[n.parent&7]
	}
	for d, n := depth, &f.nodes[p]; n.checked != f.paths; d, n = d-1, &f.nodes[p] {
		n.checked, n.depth = f.paths, d
		p += f.offsets[n.parent&7]
	}
	return depth, true
}

// adopt gives an orphan the neighbour nearest a root as its parent, or else takes it out of its tree.
func (f *forest) adopt(p int) {
	n, best, parent := &f.nodes[p], int32(math.MaxInt32), isOrphan
	for ways := n.ways; ways != 0; ways &= ways - 1 {
		d := bits.TrailingZeros8(ways) & 7
		offset := f.offsets[d]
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
	for ways := n.ways; ways != 0; ways &= ways - 1 {
		d := bits.TrailingZeros8(ways) & 7
		offset := f.offsets[d]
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
