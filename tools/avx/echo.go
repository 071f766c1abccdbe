package main

import (
	"fmt"

	"github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// An echo writes the loops of speckle tracking in one precision.
type echo struct {
	precision
	fnmadd, max, sqrt, div, compare, mask, hadd instruction
}

func echoLoops() {
	for _, e := range []echo{
		{single, build.VFNMADD231PS, build.VMAXPS, build.VSQRTPS, build.VDIVPS, build.VCMPPS, two(build.VMOVMSKPS), three(build.VHADDPS)},
		{double, build.VFNMADD231PD, build.VMAXPD, build.VSQRTPD, build.VDIVPD, build.VCMPPD, two(build.VMOVMSKPD), three(build.VHADDPD)},
	} {
		e.lagSums()
		e.scaledSum()
		e.inverseRoots()
		e.peak()
		e.lagProducts()
	}
}

func two(op func(a, b operand.Op)) instruction {
	return func(o ...operand.Op) { op(o[0], o[1]) }
}

func three(op func(a, b, c operand.Op)) instruction {
	return func(o ...operand.Op) { op(o[0], o[1], o[2]) }
}

func (e echo) function(name, signature string) {
	function(fmt.Sprintf("%s%d", name, e.bits), signature)
}

// groupVectors divides loops.LagGroup in both precisions.
const groupVectors = 5

func zeros(n int) (list []vec) {
	for range n {
		list = append(list, zero())
	}
	return list
}

// count runs body for i = 0, step, ... below limit, and at least once.
func count(label string, step int, limit reg.Register, body func(i reg.Register)) {
	i := build.GP64()
	build.XORQ(i, i)
	build.Label(label)
	body(i)
	build.ADDQ(operand.U8(step), i)
	build.CMPQ(i, limit)
	build.JLT(operand.LabelRef(label))
}

func (e echo) offset(base, i reg.Register) reg.Register {
	moved := build.GP64()
	build.LEAQ(at(base, i, e.size()), moved)
	return moved
}

func (e echo) lagSums() {
	e.function("LagSums", "(dst, ar, ai, br, bi *byte, block, lags, rows int)")
	dst, ar, ai, br, bi := argument("dst"), argument("ar"), argument("ai"), argument("br"), argument("bi")
	block, lags, rows := argument("block"), argument("lags"), argument("rows")
	build.Label("row")
	count("group", groupVectors*e.lanes(), lags, func(k reg.Register) {
		reals, imaginaries, re, im := zeros(groupVectors), zeros(groupVectors), e.offset(br, k), e.offset(bi, k)
		count("sample", 1, block, func(n reg.Register) {
			x, y := unary(e.broadcast, at(ar, n, e.size())), unary(e.broadcast, at(ai, n, e.size()))
			for v := range groupVectors {
				e.fmadd(at(re, n, e.size()).Offset(32*v), x, reals[v])
				e.fmadd(at(im, n, e.size()).Offset(32*v), y, imaginaries[v])
			}
		})
		for v := range groupVectors {
			build.VMOVUPS(e.add.of(reals[v], imaginaries[v]), at(dst, k, e.size()).Offset(32*v))
		}
	})
	for _, pointer := range []reg.Register{ar, ai, br, bi} {
		build.LEAQ(at(pointer, block, e.size()), pointer)
	}
	build.LEAQ(at(dst, lags, e.size()), dst)
	build.DECQ(rows)
	build.JNZ(operand.LabelRef("row"))
	finish()
}

func (e echo) scaledSum() {
	e.function("ScaledSum", "(dst, src, scale *byte, pitch, terms, n int)")
	dst, src, scale, pitch, terms := argument("dst"), argument("src"), argument("scale"), argument("pitch"), argument("terms")
	count("group", groupVectors*e.lanes(), argument("n"), func(i reg.Register) {
		sums, row := zeros(groupVectors), e.offset(src, i)
		count("term", 1, terms, func(reg.Register) {
			for v, sum := range sums {
				e.add(operand.Mem{Base: row, Disp: 32 * v}, sum, sum)
			}
			build.LEAQ(at(row, pitch, e.size()), row)
		})
		for v, sum := range sums {
			build.VMOVUPS(e.mul.of(sum, at(scale, i, e.size()).Offset(32*v)), at(dst, i, e.size()).Offset(32*v))
		}
	})
	finish()
}

func (e echo) inverseRoots() {
	e.function("InverseRoots", "(dst, src *byte, n int)")
	dst, src, one := argument("dst"), argument("src"), inRegister(constant(1))
	if e.bits == 64 {
		build.VCVTPS2PD(constant(1), one)
	}
	cover("roots", e.lanes(), func(i reg.Register) {
		build.VMOVUPS(e.div.of(one, unary(e.sqrt, at(src, i, e.size()))), at(dst, i, e.size()))
	})
	finish()
}

// swaps return a vector with its halves, its neighbouring pairs of float32 or its neighbouring float32 exchanged.
var swaps = []func(v, out vec){
	func(v, out vec) { build.VPERM2F128(operand.U8(1), v, v, out) },
	func(v, out vec) { build.VPERMILPS(operand.U8(0x4e), v, out) },
	func(v, out vec) { build.VPERMILPS(operand.U8(0xb1), v, out) },
}

func (e echo) peak() {
	const equal, greater = 0, 0x1e
	e.function("Peak", "(values, floor *byte, n int) int")
	values, floor := argument("values"), operand.Mem{Base: argument("floor")}
	best, index, bits := inRegister(floor), build.GP64(), build.GP64()
	cover("largest", e.lanes(), func(i reg.Register) { e.max(best, inRegister(at(values, i, e.size())), best) })
	for _, swap := range swaps[:4-e.bits/32] {
		other := build.YMM()
		swap(best, other)
		e.max(other, best, best)
	}
	test := func(how uint8, other vec) {
		mask := build.YMM()
		e.compare(operand.U8(how), other, best, mask)
		e.mask(mask, bits.As32())
		build.TESTL(bits.As32(), bits.As32())
	}
	build.XORQ(index, index)
	test(greater, floor)
	build.JZ(operand.LabelRef("done"))
	cover("find", e.lanes(), func(i reg.Register) {
		build.MOVQ(i, index)
		test(equal, at(values, i, e.size()))
		build.JNZ(operand.LabelRef("found"))
	})
	build.Label("found")
	build.BSFL(bits.As32(), bits.As32())
	build.ADDQ(bits, index)
	build.Label("done")
	build.Store(index, build.ReturnIndex(0))
	finish()
}

func (e echo) lagProducts() {
	e.function("LagProducts", "(out, ar, ai, br, bi *byte, n int)")
	out, ar, ai, br, bi, sums := argument("out"), argument("ar"), argument("ai"), argument("br"), argument("bi"), zeros(8)
	count("samples", e.lanes(), argument("n"), func(i reg.Register) {
		x, y := inRegister(at(ar, i, e.size())), inRegister(at(ai, i, e.size()))
		for k := range 3 {
			re, im := inRegister(at(br, i, e.size()).Offset(k*e.size())), inRegister(at(bi, i, e.size()).Offset(k*e.size()))
			e.fmadd(x, re, sums[2*k])
			e.fmadd(y, im, sums[2*k])
			e.fmadd(x, im, sums[2*k+1])
			e.fnmadd(y, re, sums[2*k+1])
			if k == 1 {
				e.fmadd(re, re, sums[7])
				e.fmadd(im, im, sums[7])
			}
		}
		e.fmadd(x, x, sums[6])
		e.fmadd(y, y, sums[6])
	})
	// Adding neighbours packs the sums until each has one lane in each half of a vector.
	for len(sums) > 16/e.lanes() {
		for i := range len(sums) / 2 {
			sums[i] = e.hadd.of(sums[2*i], sums[2*i+1])
		}
		sums = sums[:len(sums)/2]
	}
	for i := 0; i < len(sums); i += 2 {
		low, high := build.YMM(), build.YMM()
		build.VPERM2F128(operand.U8(0x20), sums[i+1], sums[i], low)
		build.VPERM2F128(operand.U8(0x31), sums[i+1], sums[i], high)
		build.VMOVUPS(e.add.of(low, high), operand.Mem{Base: out, Disp: 16 * i})
	}
	finish()
}
