package main

import (
	"fmt"

	"github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// These loops fill, weigh and empty the tiles on which the butterflies work.

func tileLoops() {
	gatherRows()
	for _, p := range []precision{single, double} {
		gatherLines(p)
		scatterLines(p)
		scatterRows(p)
		weighRows(p, "Weigh", 1)
		weighRows(p, "Mix", 2)
	}
}

// lineStarts returns the address of each of a tile's lines.
func (p precision) lineStarts() []reg.Register {
	array, starts := argument("array"), argument("starts")
	lines := make([]reg.Register, p.lanes())
	for j := range lines {
		lines[j] = build.GP64()
		build.MOVQ(operand.Mem{Base: starts, Disp: 8 * j}, lines[j])
		build.LEAQ(at(array, lines[j], p.size()), lines[j])
	}
	return lines
}

// repeat runs body n times, and ends the function.
func repeat(body func()) {
	n := argument("n")
	build.Label("next")
	body()
	build.DECQ(n)
	build.JNE(operand.LabelRef("next"))
	finish()
}

// placed returns the row of the tile that element k of places names.
func placed(tile, places reg.Register, k int) operand.Mem {
	offset := build.GP64()
	build.MOVLQSX(operand.Mem{Base: places, Disp: 4 * k}, offset)
	build.SHLQ(operand.U8(6), offset)
	return at(tile, offset, 1)
}

// crossed transposes each 16-byte half of two vectors of complex64. One vector of complex128 needs nothing.
func crossed(v []vec) []vec {
	if len(v) == 1 {
		return v
	}
	return []vec{instruction(build.VUNPCKLPD).of(v[0], v[1]), instruction(build.VUNPCKHPD).of(v[0], v[1])}
}

// gatherLines takes 16 bytes of each line, n times.
func gatherLines(p precision) {
	function(fmt.Sprint("GatherLines", p.bits), "(tile, array *byte, starts *[8]int, n int)")
	lines, tile, i, each := p.lineStarts(), argument("tile"), build.GP64(), 64/p.bits
	build.XORQ(i, i)
	repeat(func() {
		for half := range 2 {
			v := make([]vec, each)
			for j := range v {
				both := build.YMM()
				build.VMOVUPS(at(lines[2*each*half+j], i, 1), both.AsX())
				build.VINSERTF128(operand.U8(1), at(lines[2*each*half+each+j], i, 1), both, both)
				v[j] = both
			}
			for k, z := range crossed(v) {
				build.VMOVUPS(z, operand.Mem{Base: tile, Disp: k*rowBytes + 32*half})
			}
		}
		build.ADDQ(operand.U8(16), i)
		build.ADDQ(operand.U8(each*rowBytes), tile)
	})
}

// scatterLines gives 16 bytes to each line, n times.
func scatterLines(p precision) {
	function(fmt.Sprint("ScatterLines", p.bits), "(array, tile *byte, starts *[8]int, places *int32, scale *byte, n int)")
	scale := unary(p.broadcast, operand.Mem{Base: argument("scale")})
	lines, tile, places, i, each := p.lineStarts(), argument("tile"), argument("places"), build.GP64(), 64/p.bits
	build.XORQ(i, i)
	repeat(func() {
		var halves [2][]vec
		for k := range each {
			row := placed(tile, places, k)
			for half := range halves {
				halves[half] = append(halves[half], p.mul.of(scale, row.Offset(32*half)))
			}
		}
		for half, v := range halves {
			for j, z := range crossed(v) {
				build.VMOVUPS(z.(reg.VecVirtual).AsX(), at(lines[2*each*half+j], i, 1))
				build.VEXTRACTF128(operand.U8(1), z, at(lines[2*each*half+each+j], i, 1))
			}
		}
		build.ADDQ(operand.U8(16), i)
		build.ADDQ(operand.U8(4*each), places)
	})
}

// fetchAhead returns what asks for a later row, since the processor does not foresee long steps.
func fetchAhead(array, step reg.Register) func() {
	const rows = 16
	ahead := build.GP64()
	build.IMUL3Q(operand.U8(rows), step, ahead)
	return func() { build.PREFETCHT1(at(array, ahead, 1).Offset(rowBytes - 1)) }
}

// gatherRows reads n whole rows, step bytes apart.
func gatherRows() {
	function("GatherRows", "(tile, array *byte, step, n int)")
	tile, array, step := argument("tile"), argument("array"), argument("step")
	fetch := fetchAhead(array, step)
	repeat(func() {
		fetch()
		for half := range 2 {
			build.VMOVUPS(inRegister(operand.Mem{Base: array, Disp: 32 * half}), operand.Mem{Base: tile, Disp: 32 * half})
		}
		build.ADDQ(step, array)
		build.ADDQ(operand.U8(rowBytes), tile)
	})
}

// scatterRows writes n whole rows, step bytes apart.
func scatterRows(p precision) {
	function(fmt.Sprint("ScatterRows", p.bits), "(array, tile *byte, step int, places *int32, scale *byte, n int)")
	scale := unary(p.broadcast, operand.Mem{Base: argument("scale")})
	array, tile, step, places := argument("array"), argument("tile"), argument("step"), argument("places")
	fetch := fetchAhead(array, step)
	repeat(func() {
		fetch()
		row := placed(tile, places, 0)
		for half := range 2 {
			build.VMOVUPS(p.mul.of(scale, row.Offset(32*half)), operand.Mem{Base: array, Disp: 32 * half})
		}
		build.ADDQ(step, array)
		build.ADDQ(operand.U8(4), places)
	})
}

// weighRows makes each of n rows a sum of so many rows times factors. The second is conjugated first.
func weighRows(p precision, name string, terms int) {
	function(fmt.Sprint(name, p.bits), "(out, tile *byte, places *int32, factors *byte, n int)")
	out, tile, places, factors := argument("out"), argument("tile"), argument("places"), argument("factors")
	repeat(func() {
		var sums [2][]vec
		for k := range terms {
			part := func(i int) vec { return unary(p.broadcast, operand.Mem{Base: factors, Disp: (2*k + i) * p.size()}) }
			row, re, im := placed(tile, places, k), part(0), part(1)
			for half := range sums {
				var z vec = row.Offset(32 * half)
				if k == 1 {
					z = p.conjugate(z)
				}
				sums[half] = append(sums[half], p.times(z, re, im))
			}
		}
		for half, sum := range sums {
			build.VMOVUPS(p.add.of(sum[0], sum[1:]...), operand.Mem{Base: out, Disp: 32 * half})
		}
		build.ADDQ(operand.U8(rowBytes), out)
		build.ADDQ(operand.U8(4*terms), places)
		build.ADDQ(operand.U8(2*terms*p.size()), factors)
	})
}
