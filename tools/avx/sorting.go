package main

import (
	"github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/operand"
)

// exchange writes the loop of a sorting network, whose wires are rows of 16 uint32. A pair has their offsets in bytes.
func exchange() {
	function("Exchange", "(rows *uint32, pairs *[2]uint32, count int)")
	rows, pairs, count := argument("rows"), argument("pairs"), argument("count")
	build.Label("pair")
	low, high := build.GP64(), build.GP64()
	build.MOVL(operand.Mem{Base: pairs}, low.As32())
	build.MOVL(operand.Mem{Base: pairs, Disp: 4}, high.As32())
	for half := range 2 {
		first, second := at(rows, low, 1).Offset(32*half), at(rows, high, 1).Offset(32*half)
		a, b, least := build.YMM(), build.YMM(), build.YMM()
		build.VMOVDQU(first, a)
		build.VMOVDQU(second, b)
		build.VPMINUD(a, b, least)
		build.VPMAXUD(a, b, b)
		build.VMOVDQU(least, first)
		build.VMOVDQU(b, second)
	}
	build.ADDQ(operand.U8(8), pairs)
	build.DECQ(count)
	build.JNZ(operand.LabelRef("pair"))
	finish()
}
