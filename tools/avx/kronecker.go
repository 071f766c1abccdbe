package main

import (
	"fmt"

	"github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

func kronecker() {
	for _, size := range []blockSize{2, 4} {
		size.multiply()
		size.descend()
	}
	function("Turn", "(p, z *float64, beta float64, n int)")
	p, z, beta := argument("p"), argument("z"), blockSize(4).argument("beta")
	blockSize(4).each(func(i reg.Register) {
		build.VMOVUPD(double.add.of(double.mul.of(beta, at(p, i, 8)), at(z, i, 8)), at(p, i, 8))
	})
	finish()
}

// A blockSize is the number of float64 that a register holds in these loops.
type blockSize int

func (s blockSize) register() reg.VecVirtual {
	if s == 2 {
		return build.XMM()
	}
	return build.YMM()
}

func (s blockSize) of(op instruction, operands ...vec) reg.VecVirtual {
	out := s.register()
	op(append(operands, out)...)
	return out
}

func (s blockSize) zero() reg.VecVirtual {
	out := s.register()
	build.VXORPD(out, out, out)
	return out
}

func (s blockSize) broadcast(v vec) reg.VecVirtual {
	if s == 2 {
		return s.of(build.VMOVDDUP, v)
	}
	return s.of(build.VBROADCASTSD, v)
}

func (s blockSize) argument(name string) vec {
	return s.broadcast(build.Load(build.Param(name), build.XMM()))
}

// addProduct adds a b to sum. Only a may be in memory.
func (s blockSize) addProduct(sum, a, b vec) { build.VADDPD(s.of(build.VMULPD, a, b), sum, sum) }

// addSymmetric adds to sum the product of a symmetric block and v.
func (s blockSize) addSymmetric(sum vec, block operand.Mem, v vec) {
	for j := range int(s) {
		if s == 2 {
			s.addProduct(sum, block.Offset(16*j), s.of(build.VPERMILPD, operand.U8(3*j), v))
		} else {
			s.addProduct(sum, block.Offset(32*j), s.of(build.VPERMPD, operand.U8(0x55*j), v))
		}
	}
}

// result returns the sum of v's elements as the function's result number i.
func (s blockSize) result(i int, v reg.VecVirtual) {
	sum := build.XMM()
	if s == 2 {
		build.VMOVAPD(v, sum)
	} else {
		build.VEXTRACTF128(operand.U8(1), v, sum)
		build.VADDPD(v.AsX(), sum, sum)
	}
	build.VHADDPD(sum, sum, sum)
	build.Store(sum, build.ReturnIndex(i))
}

// each runs body for each block of [0, n).
func (s blockSize) each(body func(i reg.Register)) {
	i, n := build.GP64(), argument("n")
	build.XORQ(i, i)
	build.Label("block")
	body(i)
	build.ADDQ(operand.U8(s), i)
	build.CMPQ(i, n)
	build.JLT(operand.LabelRef("block"))
}

func index32(from operand.Mem) reg.GPVirtual {
	i := build.GP64()
	build.MOVLQSX(from, i)
	return i
}

func (s blockSize) multiply() {
	function(fmt.Sprintf("Kronecker%d", s), "(y, own, x *float64, rows, runs, kinds, columns *int32, weights, blocks *float64, n int) float64")
	y, own, x, rows, columns, weights, n := argument("y"), argument("own"), argument("x"), argument("rows"), argument("columns"), argument("weights"), argument("n")
	// Runs follow each other in memory, and so do their entries. No row and no run is empty.
	run := index32(operand.Mem{Base: rows})
	entry := index32(at(argument("runs"), run, 4))
	build.LEAQ(at(weights, entry, 8), weights)
	build.LEAQ(at(weights, entry, 8), weights)
	dot := s.zero()

	build.Label("row")
	build.PREFETCHT0(at(columns, entry, 4).Offset(1024))
	build.PREFETCHT0(operand.Mem{Base: y, Disp: 1024})
	total := s.zero()
	build.Label("run")
	u, v, end := s.zero(), s.zero(), index32(at(argument("runs"), run, 4).Offset(4))
	build.Label("entry")
	build.PREFETCHT0(operand.Mem{Base: weights, Disp: 4096}) // the processor's own prefetcher falls behind
	column := index32(at(columns, entry, 4))
	build.SHLQ(operand.U8(s/2), column)
	part := s.of(build.VMOVUPD, at(x, column, 8))
	s.addProduct(u, s.broadcast(operand.Mem{Base: weights}), part)
	s.addProduct(v, s.broadcast(operand.Mem{Base: weights, Disp: 8}), part)
	build.ADDQ(operand.U8(16), weights)
	build.INCQ(entry)
	build.CMPQ(entry, end)
	build.JLT(operand.LabelRef("entry"))

	block := index32(at(argument("kinds"), run, 4))
	build.IMUL3Q(operand.U32(8*(s+s*s)), block, block)
	build.ADDQ(argument("blocks"), block)
	s.addProduct(total, operand.Mem{Base: block}, u)
	s.addSymmetric(total, operand.Mem{Base: block, Disp: 8 * int(s)}, v)
	build.INCQ(run)
	build.CMPQ(run, index32(operand.Mem{Base: rows, Disp: 4}))
	build.JLT(operand.LabelRef("run"))

	build.VMOVUPD(total, operand.Mem{Base: y})
	s.addProduct(dot, operand.Mem{Base: own}, total)
	build.ADDQ(operand.U8(8*s), y)
	build.ADDQ(operand.U8(8*s), own)
	build.ADDQ(operand.U8(4), rows)
	build.DECQ(n)
	build.JNZ(operand.LabelRef("row"))
	s.result(0, dot)
	finish()
}

func (s blockSize) descend() {
	function(fmt.Sprintf("Descend%d", s), "(x, r, z, d, q, inverse *float64, step float64, n int) (rz, rr float64)")
	x, r, z, d, q, inverse := argument("x"), argument("r"), argument("z"), argument("d"), argument("q"), argument("inverse")
	step, rz, rr := s.argument("step"), s.zero(), s.zero()
	s.each(func(i reg.Register) {
		for _, vector := range []reg.Register{x, r, z, d, q} {
			build.PREFETCHT0(at(vector, i, 8).Offset(1024))
		}
		for line := 0; line < int(8*s*s); line += 64 {
			build.PREFETCHT0(operand.Mem{Base: inverse, Disp: 4096 + line})
		}
		position, preconditioned := s.of(build.VMOVUPD, at(x, i, 8)), s.zero()
		s.addProduct(position, at(d, i, 8), step)
		residual := s.of(build.VSUBPD, s.of(build.VMULPD, at(q, i, 8), step), s.of(build.VMOVUPD, at(r, i, 8)))
		s.addSymmetric(preconditioned, operand.Mem{Base: inverse}, residual)
		build.VMOVUPD(position, at(x, i, 8))
		build.VMOVUPD(residual, at(r, i, 8))
		build.VMOVUPD(preconditioned, at(z, i, 8))
		s.addProduct(rz, residual, preconditioned)
		s.addProduct(rr, residual, residual)
		build.ADDQ(operand.U32(8*s*s), inverse)
	})
	s.result(0, rz)
	s.result(1, rr)
	finish()
}
