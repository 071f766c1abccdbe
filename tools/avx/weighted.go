package main

import (
	"fmt"

	"github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

func weightedSum(p precision) {
	function(fmt.Sprintf("WeightedSum%d", p.bits), fmt.Sprintf("(dst, src *float%d, offsets *int, weights *float%[1]d, taps, n int)", p.bits))
	dst, src, offsets, weights, taps := argument("dst"), argument("src"), argument("offsets"), argument("weights"), argument("taps")
	// Several sums at once hide the latency of the additions.
	const wide = 8
	coverWidely(p.lanes(), wide, func(label string, vectors int, i reg.Register) {
		sums := make([]vec, vectors)
		for v := range sums {
			sums[v] = zero()
		}
		k, row := build.GP64(), build.GP64()
		build.XORQ(k, k)
		build.Label(label + "Tap")
		build.MOVQ(at(offsets, k, 8), row)
		build.ADDQ(i, row)
		weight := unary(p.broadcast, at(weights, k, p.size()))
		for v, sum := range sums {
			p.add(p.mul.of(weight, at(src, row, p.size()).Offset(32*v)), sum, sum)
		}
		build.INCQ(k)
		build.CMPQ(k, taps)
		build.JLT(operand.LabelRef(label + "Tap"))
		for v, sum := range sums {
			build.VMOVUPS(sum, at(dst, i, p.size()).Offset(32*v))
		}
	})
}
