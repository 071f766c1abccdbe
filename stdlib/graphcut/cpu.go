package graphcut

import (
	"sync/atomic"

	"github.com/gopherscope/gopherscope/gpu"
	"github.com/gopherscope/gopherscope/internal/parallel"
	"github.com/gopherscope/gopherscope/stdlib/internal/raw"
)

type cpuKernels struct{ *problem }

const taskNodes = 1 << 14

// arcs are those in one direction from the nodes of a row whose neighbour is in the grid.
type arcs struct {
	d       int
	x       int     // the first such column
	out, in []int32 // their capacities, and those of the arcs back
}

// eachRow calls body with the first node of each row, the arcs from it, and scratch for a number at each of its nodes.
func (k cpuKernels) eachRow(body func(first int, from []arcs, scratch []int)) {
	links, backs, width := raw.Slice[int32](k.links), raw.Slice[int32](k.backs), k.n[2]
	parallel.For(k.n[0]*k.n[1], taskNodes/width, func(lo, hi int) {
		from, scratch := make([]arcs, len(k.steps)), make([]int, width)
		for row := lo; row < hi; row++ {
			for d, s := range k.steps {
				from[d] = arcs{d: d}
				if z, y := row/k.n[1]+s.z, row%k.n[1]+s.y; z < 0 || z >= k.n[0] || y < 0 || y >= k.n[1] || width == 1 && s.x != 0 {
					continue
				}
				x, n := max(-s.x, 0), width-s.x*s.x
				at := d/2*k.nodes + row*width + x + d%2*k.offset(d)
				if from[d] = (arcs{d, x, links[at:][:n], backs[at:][:n]}); d%2 == 1 {
					from[d].out, from[d].in = from[d].in, from[d].out
				}
			}
			clear(scratch)
			body(row*width, from, scratch)
		}
	})
}

func (k cpuKernels) terminals(given, hard *gpu.Array) (terminals *gpu.Array, sum, overflows int) {
	terminals = raw.Empty(gpu.CPU(), gpu.Int32, k.nodes)
	dst, src := raw.Slice[int32](terminals), raw.Slice[int32](given)
	var labels []int8
	if hard != nil {
		labels = raw.Slice[int8](hard)
	}
	var allSum, allOverflows atomic.Int64
	k.eachRow(func(first int, from []arcs, totals []int) {
		for _, a := range from {
			for i, c := range a.out {
				totals[a.x+i] += int(max(c, a.in[i]))
			}
		}
		sum := 0
		for x, total := range totals {
			t := int(src[first+x])
			if labels != nil && labels[first+x] != 0 {
				t = int(labels[first+x]) * (1 + total)
			}
			if dst[first+x], sum = int32(t), sum+t; max(t, -t)+total >= costLimit {
				allOverflows.Add(1)
			}
		}
		allSum.Add(int64(sum))
	})
	return terminals, int(allSum.Load()), int(allOverflows.Load())
}

func (k cpuKernels) solve(r *Result, _ int, keepGoing func() bool) (residuals *gpu.Array, reversed bool) {
	residuals = raw.Zeros(gpu.CPU(), gpu.Int32, len(k.steps), k.nodes)
	dst := raw.Slice[int32](residuals)
	k.eachRow(func(first int, from []arcs, _ []int) {
		for _, a := range from {
			copy(dst[a.d*k.nodes+first+a.x:], a.out)
		}
	})
	finish(k.problem, r, raw.Slice[int32](k.problem.terminals), residuals, false, keepGoing)
	return residuals, false
}

func (k cpuKernels) certify(mask, residualArray *gpu.Array, reversed bool) (flow, energy, faults int) {
	object, residuals, terminals := raw.Slice[uint8](mask), raw.Slice[int32](residualArray), raw.Slice[int32](k.problem.terminals)
	var totals [3]atomic.Int64
	k.eachRow(func(first int, from []arcs, sent []int) {
		var flow, energy, faults int
		for _, a := range from {
			row := residuals[a.d*k.nodes+first:][:len(sent)]
			for _, outside := range [2][]int32{row[:a.x], row[a.x+len(a.out):]} {
				for _, r := range outside {
					faults += int(max(r, -r))
				}
			}
			if len(a.out) == 0 {
				continue
			}
			p, n, along := first+a.x, len(a.out), a.out
			if reversed {
				along = a.in
			}
			here, there := object[p:][:n], object[p+k.offset(a.d):][:n]
			opposite, in, sent := residuals[(a.d^1)*k.nodes+p+k.offset(a.d):][:n], a.in[:n], sent[a.x:][:n]
			for i, r := range row[a.x:][:n] {
				if r < 0 || int(r)+int(opposite[i]) != int(a.out[i])+int(in[i]) {
					faults++
				}
				sent[i] += int(along[i]) - int(r)
				energy += int(here[i]&^there[i]) * int(a.out[i])
			}
		}
		for x, out := range sent {
			t := int(terminals[first+x])
			energy += max(t-2*t*int(object[first+x]), 0)
			t *= signOf(reversed)
			flow += max(t, 0) - max(t-out, 0)
		}
		for i, v := range [3]int{flow, energy, faults} {
			totals[i].Add(int64(v))
		}
	})
	return int(totals[0].Load()), int(totals[1].Load()), int(totals[2].Load())
}
