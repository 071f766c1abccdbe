package graphcut

import (
	"sync"
	"unsafe"

	"github.com/gopherscope/gopherscope/gpu"
	"github.com/gopherscope/gopherscope/internal/numeric"
	"github.com/gopherscope/gopherscope/internal/parallel"
	"github.com/gopherscope/gopherscope/stdlib/internal/raw"
)

// The CPU solves blocks that fit its cache, on all cores, and then joins them into ever larger ones. The trees of a
// block stay valid when it is joined, so only the nodes at the seams have to look round again.

// A block is the nodes from lo up to hi along each axis.
type block struct{ lo, hi [3]int }

type solver struct {
	*problem
	whole      forest
	grid       []node
	down, up   [3]uint8 // the directions that lower, and raise, each coordinate
	directions uint8
}

// ways returns the directions that stay in the block, as far as one axis decides.
func (s *solver) ways(b block, axis, i int) uint8 {
	ways := s.directions
	if i == b.lo[axis] {
		ways &^= s.down[axis]
	}
	if i == b.hi[axis]-1 {
		ways &^= s.up[axis]
	}
	return ways
}

// rows calls body with the first node of each of the grid's rows that cross the block, and the ways that its place allows.
func (s *solver) rows(b block, body func(first, z, y int, ways uint8)) {
	for z := b.lo[0]; z < b.hi[0]; z++ {
		for y := b.lo[1]; y < b.hi[1]; y++ {
			body((z*s.n[1]+y)*s.n[2], z, y, s.ways(b, 0, z)&s.ways(b, 1, y))
		}
	}
}

func (s *solver) fill(f *forest, b block, excess, residuals []int32) {
	lo, hi := b.lo[2], b.hi[2]
	s.rows(b, func(first, _, _ int, ways uint8) {
		row := s.grid[first+lo : first+hi]
		clear(row)
		for x, e := range excess[first+lo:][:len(row)] {
			row[x].excess, row[x].ways = e, ways
		}
		row[0].ways &^= s.down[2]
		row[len(row)-1].ways &^= s.up[2]
		for d := range s.steps {
			for x, r := range residuals[d*s.nodes+first+lo:][:len(row)] {
				row[x].residual[d&7] = r
			}
		}
	})
	s.rows(b, func(first, _, _ int, _ uint8) {
		for p := 1 + first + lo; p <= first+hi; p++ {
			f.cancel(p)
		}
	})
	s.rows(b, func(first, _, _ int, _ uint8) {
		for p := 1 + first + lo; p <= first+hi; p++ {
			f.plant(p)
		}
	})
}

// join opens the seams between the parts of a block, which have the given side.
func (s *solver) join(f *forest, b block, side int) {
	atSeam := func(axis, i int) bool { return i-b.lo[axis] == side-1 || i-b.lo[axis] == side }
	s.rows(b, func(first, z, y int, ways uint8) {
		lo, hi := b.lo[2], b.hi[2]
		if !atSeam(0, z) && !atSeam(1, y) {
			lo, hi = lo+side-1, min(lo+side+1, hi)
		}
		for x := lo; x < hi; x++ {
			if n, open := &s.grid[first+x], ways&s.ways(b, 2, x); n.ways != open {
				n.ways = open
				f.enqueue(1 + first + x)
			}
		}
	})
}

// finish completes the flow that excess and residuals describe, in place for residuals, and sets r.Object on the CPU.
func finish(p *problem, r *Result, excess []int32, residualArray *gpu.Array, reversed bool, keepGoing func() bool) {
	memory := raw.Empty(gpu.CPU(), gpu.Uint8, (1+p.nodes)*int(unsafe.Sizeof(node{})))
	defer memory.Free()
	s, residuals := &solver{problem: p}, raw.Slice[int32](residualArray)
	s.whole.nodes = numeric.Cast[node](raw.Bytes(memory))
	s.grid = s.whole.nodes[1:]
	for d, step := range p.steps {
		s.whole.offsets[d], s.directions = p.offset(d), s.directions|1<<d
		for axis, move := range [3]int{step.z, step.y, step.x} {
			s.down[axis] |= uint8(max(-move, 0)) << d
			s.up[axis] |= uint8(max(move, 0)) << d
		}
	}
	s.solve(r, excess, residuals, keepGoing)

	objectTree := uint8(sourceTree)
	if reversed {
		objectTree = sinkTree
	}
	r.Object = raw.Zeros(gpu.CPU(), gpu.Uint8, p.shape...)
	object := raw.Slice[uint8](r.Object)
	const cached = 512
	parallel.For(p.nodes, cached, func(lo, hi int) {
		nodes := s.grid[lo:hi]
		for i := range nodes {
			var in uint8
			if nodes[i].tree == objectTree {
				in = 1
			}
			object[lo+i] = in
		}
		for d := range p.steps {
			for i, out := 0, residuals[d*p.nodes+lo:][:len(nodes)]; i < len(out); i++ {
				out[i] = nodes[i].residual[d&7]
			}
		}
	})
}

func (s *solver) solve(r *Result, excess, residuals []int32, keepGoing func() bool) {
	smallest := 64
	if s.n[0] > 1 {
		smallest = 32
	}
	var lock sync.Mutex
	going, before := true, r.Iterations
	for side := smallest; going; side *= 2 {
		count := [3]int{(s.n[0] + side - 1) / side, (s.n[1] + side - 1) / side, (s.n[2] + side - 1) / side}
		s.whole.paths = r.Iterations - before
		parallel.For(count[0]*count[1]*count[2], 1, func(i, _ int) {
			f, b, reported := s.whole, block{}, s.whole.paths
			for axis, at := range [3]int{i / count[2] / count[1], i / count[2] % count[1], i % count[2]} {
				b.lo[axis], b.hi[axis] = at*side, min((at+1)*side, s.n[axis])
			}
			if side == smallest {
				s.fill(&f, b, excess, residuals)
			} else {
				s.join(&f, b, side/2)
			}
			report := func() bool {
				lock.Lock()
				defer lock.Unlock()
				r.Iterations, reported = r.Iterations+f.paths-reported, f.paths
				going = going && keepGoing()
				return going
			}
			if report() {
				f.run(report)
				report()
			}
		})
		if count == [3]int{1, 1, 1} {
			return
		}
	}
}
