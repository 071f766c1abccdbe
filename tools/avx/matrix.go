package main

import (
	"fmt"

	"github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// matrixTiles writes the innermost loop of a matrix product, for panels of two AVX2 vectors or of four of AVX-512.
func matrixTiles() {
	for _, p := range []precision{single, double} {
		matrixTile(p, 2, 32, build.YMM)
		matrixTile(p, 4, 64, build.ZMM)
	}
}

func matrixTile(p precision, vectors, bytes int, register func() reg.VecVirtual) {
	const rows = 6
	function(fmt.Sprintf("Tile%dx%d", p.bits, vectors), "(out *byte, pitch int, a *byte, apart int, step int, panel *byte, depth int)")
	out, pitch, a, apart, step, panel, depth := argument("out"), argument("pitch"), argument("a"), argument("apart"), argument("step"), argument("panel"), argument("depth")
	lower := build.GP64() // the last three rows of a
	build.LEAQ(at(apart, apart, 2), lower)
	build.ADDQ(a, lower)
	sums := make([]reg.VecVirtual, rows*vectors)
	for i := range sums {
		if sums[i] = register(); bytes == 64 {
			build.VPXORD(sums[i], sums[i], sums[i])
		} else {
			build.VXORPS(sums[i], sums[i], sums[i])
		}
	}

	build.Label("depth")
	row := make([]reg.VecVirtual, vectors)
	for v := range row {
		row[v] = register()
		build.VMOVUPS(operand.Mem{Base: panel, Disp: v * bytes}, row[v])
	}
	for r := range rows {
		from, x := operand.Mem{Base: []reg.Register{a, lower}[r/3]}, register()
		if r%3 > 0 {
			from = at(from.Base, apart, r%3)
		}
		p.broadcast(from, x)
		for v := range row {
			p.fmadd(row[v], x, sums[r*vectors+v])
		}
	}
	build.ADDQ(operand.U32(vectors*bytes), panel)
	build.ADDQ(step, a)
	build.ADDQ(step, lower)
	build.DECQ(depth)
	build.JNZ(operand.LabelRef("depth"))

	for i, sum := range sums {
		to := operand.Mem{Base: out, Disp: i % vectors * bytes}
		p.add(to, sum, sum)
		if build.VMOVUPS(sum, to); i%vectors == vectors-1 {
			build.ADDQ(pitch, out)
		}
	}
	finish()
}

// thinLoops writes the loops of a product with a few vectors. Each takes a whole number of groups of four AVX2 vectors.
func thinLoops() {
	const group = 4
	sweep := func(a, b, bytes reg.Register, each func(v int, a, b operand.Mem)) {
		build.Label("group")
		for v := range group {
			each(v, operand.Mem{Base: a, Disp: 32 * v}, operand.Mem{Base: b, Disp: 32 * v})
		}
		build.ADDQ(operand.U32(32*group), a)
		build.ADDQ(operand.U32(32*group), b)
		build.SUBQ(operand.U32(32*group), bytes)
		build.JNZ(operand.LabelRef("group"))
	}
	for _, p := range []precision{single, double} {
		function(fmt.Sprint("Dot", p.bits), "(lanes *byte, a *byte, b *byte, bytes int)")
		var sums [group]reg.VecVirtual
		for v := range sums {
			sums[v] = build.YMM()
			build.VXORPS(sums[v], sums[v], sums[v])
		}
		sweep(argument("a"), argument("b"), argument("bytes"), func(v int, a, b operand.Mem) {
			x := build.YMM()
			build.VMOVUPS(a, x)
			p.fmadd(b, x, sums[v])
		})
		for _, sum := range sums[1:] {
			p.add(sum, sums[0], sums[0])
		}
		build.VMOVUPS(sums[0], operand.Mem{Base: argument("lanes")})
		finish()

		function(fmt.Sprint("AddScaled", p.bits), "(sums *byte, a *byte, factor *byte, bytes int)")
		factor := build.YMM()
		p.broadcast(operand.Mem{Base: argument("factor")}, factor)
		sweep(argument("sums"), argument("a"), argument("bytes"), func(_ int, sum, a operand.Mem) {
			x := build.YMM()
			build.VMOVUPS(sum, x)
			p.fmadd(a, factor, x)
			build.VMOVUPS(x, sum)
		})
		finish()
	}
}

// shortLines writes the product of many short lines with four vectors, whose weights lie side by side. It stores four
// sums for each line, whatever the pitch, and rounds as plain Go does.
func shortLines() {
	for i, p := range []precision{single, double} {
		register := []func() reg.VecVirtual{build.XMM, build.YMM}[i]
		function(fmt.Sprint("ShortLines", p.bits), "(sums *byte, pitch int, a *byte, apart int, step int, weights *byte, bytes int, lines int)")
		sums, pitch, a, apart, step := argument("sums"), argument("pitch"), argument("a"), argument("apart"), argument("step")
		weights, bytes, lines := argument("weights"), argument("bytes"), argument("lines")
		sum, x, from, k := register(), register(), build.GP64(), build.GP64()
		build.Label("line")
		build.VXORPS(sum, sum, sum)
		build.MOVQ(a, from)
		build.XORQ(k, k)
		build.Label("depth")
		p.broadcast(operand.Mem{Base: from}, x)
		p.mul(at(weights, k, 1), x, x)
		p.add(x, sum, sum)
		build.ADDQ(step, from)
		build.ADDQ(operand.U8(p.bits/2), k)
		build.CMPQ(k, bytes)
		build.JLT(operand.LabelRef("depth"))
		build.VMOVUPS(sum, operand.Mem{Base: sums})
		build.ADDQ(pitch, sums)
		build.ADDQ(apart, a)
		build.DECQ(lines)
		build.JNZ(operand.LabelRef("line"))
		finish()
	}
}
