package main

import (
	"github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/operand"
)

// rowProducts takes a row's entries in pairs. The two lanes are the even and odd sums of the plain form.
func rowProducts() {
	const pair = blockSize(2)
	function("RowProducts", "(y *float64, starts, columns *int32, values, x *float64, n int)")
	y, starts, columns, values, x, n := argument("y"), argument("starts"), argument("columns"), argument("values"), argument("x"), argument("n")
	r, k, last, column := build.GP64(), build.GP64(), build.GP64(), build.GP64()
	entry := func(i int) operand.Mem {
		build.MOVLQSX(at(columns, k, 4).Offset(4*i), column)
		return at(x, column, 8)
	}
	build.XORQ(r, r)

	build.Label("row")
	build.MOVLQSX(at(starts, r, 4), k)
	build.MOVLQSX(at(starts, r, 4).Offset(4), last)
	build.DECQ(last)
	sums := pair.zero()
	build.CMPQ(k, last)
	build.JGE(operand.LabelRef("single"))

	build.Label("pair")
	first := pair.of(build.VMOVSD, entry(0))
	pair.addProduct(sums, at(values, k, 8), pair.of(build.VMOVHPD, entry(1), first))
	build.ADDQ(operand.U8(2), k)
	build.CMPQ(k, last)
	build.JLT(operand.LabelRef("pair"))

	build.Label("single")
	build.JGT(operand.LabelRef("store"))
	alone := pair.of(build.VMOVSD, entry(0))
	build.VADDSD(pair.of(build.VMULSD, at(values, k, 8), alone), sums, sums)

	build.Label("store")
	build.VMOVSD(pair.of(build.VADDSD, pair.of(build.VUNPCKHPD, sums, sums), sums), at(y, r, 8))
	build.INCQ(r)
	build.CMPQ(r, n)
	build.JLT(operand.LabelRef("row"))
	finish()
}
