package main

import (
	"fmt"
	"math"

	"github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

func elementwise() {
	for k, name := range []string{"add", "sub", "mul", "div"} {
		for _, p := range []precision{single, double} {
			op := []instruction{p.add, p.sub, p.mul, map[int]instruction{32: build.VDIVPS, 64: build.VDIVPD}[p.bits]}[k]
			function(fmt.Sprintf("%s%dAVX2", name, p.bits), fmt.Sprintf("(out, a, b *float%d, n int)", p.bits))
			out, a, b := argument("out"), argument("a"), argument("b")
			cover("next", p.lanes(), func(i reg.Register) {
				build.VMOVUPS(op.of(at(a, i, p.size()), at(b, i, p.size())), at(out, i, p.size()))
			})
			finish()
		}
	}

	function("flipAVX2", "(out, a *byte, bits *uint64, n int)")
	out, a, bits := argument("out"), argument("a"), unary(build.VBROADCASTSD, operand.Mem{Base: argument("bits")})
	cover("next", 32, func(i reg.Register) { build.VMOVUPS(xor(bits, at(a, i, 1)), at(out, i, 1)) })
	finish()

	eachDouble("widenAVX2", 32, func(x vec) vec { return unary(build.VCVTPS2PD, x) })
	eachDouble("sqrtAVX2", 64, func(x vec) vec { return unary(build.VSQRTPD, x) })
	exponentials()

	function("narrowAVX2", "(out *float32, a *float64, n int)")
	out, a = argument("out"), argument("a")
	cover("next", 4, func(i reg.Register) {
		narrow := build.XMM()
		build.VCVTPD2PSY(at(a, i, 8), narrow)
		build.VMOVUPS(narrow, at(out, i, 4))
	})
	finish()
}

// eachDouble writes a loop that gives a float64 for each float of so many bits.
func eachDouble(name string, bits int, f func(vec) vec) {
	function(name, fmt.Sprintf("(out *float64, a *float%d, n int)", bits))
	out, a := argument("out"), argument("a")
	cover("next", 4, func(i reg.Register) { build.VMOVUPS(f(at(a, i, bits/8)), at(out, i, 8)) })
	finish()
}

var doubles = map[float64]vec{}

func doubleConstant(v float64) vec {
	if doubles[v] == nil {
		doubles[v] = build.GLOBL(fmt.Sprintf("all%016x", math.Float64bits(v)), build.RODATA|build.NOPTR)
		for lane := range 4 {
			build.DATA(8*lane, operand.U64(math.Float64bits(v)))
		}
	}
	return doubles[v]
}

// exponentials takes several vectors at a time where it can, since each is one long chain of operations.
func exponentials() {
	function("expAVX2", "(out, a *float64, n int)")
	out, a := argument("out"), argument("a")
	const wide = 4
	coverWidely(double.lanes(), wide, func(_ string, vectors int, i reg.Register) {
		xs := make([]vec, vectors)
		for v := range xs {
			xs[v] = at(a, i, 8).Offset(32 * v)
		}
		for v, y := range exponential(xs) {
			build.VMOVUPS(y, at(out, i, 8).Offset(32*v))
		}
	})
}

// exponential is 2^k times Taylor's series in r = x - k ln 2. The power is applied in two halves, so that results
// overflow and underflow as they should.
func exponential(xs []vec) (sums []vec) {
	const (
		ln2High = 0x1.62e42feep-1   // short enough for its product with k to be exact
		terms   = 13                // the next is below 5e-18
		rounder = 0x1.8p52 + 2*1023 // adding it leaves in the low bits the nearest whole number, and the bias of two exponents
	)
	var biased, rs []vec
	for _, x := range xs {
		r := instruction(build.VMINPD).of(doubleConstant(710), instruction(build.VMAXPD).of(doubleConstant(-746), x)) // NaN stays
		bits := inRegister(doubleConstant(rounder))
		build.VFMADD231PD(doubleConstant(math.Log2E), r, bits)
		k := double.sub.of(bits, doubleConstant(rounder))
		build.VFNMADD231PD(doubleConstant(ln2High), k, r)
		build.VFNMADD231PD(doubleConstant(math.Ln2-ln2High), k, r)
		biased, rs, sums = append(biased, bits), append(rs, r), append(sums, inRegister(doubleConstant(1/math.Gamma(terms+1))))
	}
	for n := terms - 1; n >= 0; n-- {
		coefficient := inRegister(doubleConstant(1 / math.Gamma(float64(n+1))))
		for v, sum := range sums {
			build.VFMADD213PD(coefficient, rs[v], sum)
		}
	}
	for v, bits := range biased {
		half := build.YMM()
		build.VPSRLQ(operand.U8(1), bits, half)
		build.VPSUBQ(half, bits, bits)
		for _, power := range []vec{half, bits} {
			build.VPSLLQ(operand.U8(52), power, power)
			sums[v] = double.mul.of(sums[v], power)
		}
	}
	return sums
}
