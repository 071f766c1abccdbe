package main

import (
	"fmt"
	"math"

	"github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// A vec is 32 bytes in a register or in memory. The functions below let loops be written as expressions.
type vec = operand.Op

type instruction func(...operand.Op)

func inRegister(v vec) vec {
	if operand.IsRegister(v) {
		return v
	}
	r := build.YMM()
	build.VMOVUPS(v, r)
	return r
}

// spill moves a value to the stack, since avo does not when it runs out of registers.
func spill(v vec) vec {
	slot := build.AllocLocal(32)
	build.VMOVUPS(inRegister(v), slot)
	return slot
}

func (op instruction) of(first vec, rest ...vec) vec {
	for _, next := range rest {
		out := build.YMM()
		op(next, inRegister(first), out)
		first = out
	}
	return first
}

var (
	add     = instruction(build.VADDPS).of
	sub     = instruction(build.VSUBPS).of
	mul     = instruction(build.VMULPS).of
	div     = instruction(build.VDIVPS).of
	least   = instruction(build.VMINPS).of
	largest = instruction(build.VMAXPS).of // the second, if either is NaN
	and     = instruction(build.VANDPS).of
	andNot  = instruction(build.VANDNPS).of // not the first, and the second
	or      = instruction(build.VORPS).of
	xor     = instruction(build.VXORPS).of
)

func unary(op instruction, v vec) vec {
	out := build.YMM()
	op(v, out)
	return out
}

func sqrt(v vec) vec { return unary(build.VSQRTPS, v) }

func zero() vec {
	out := build.YMM()
	build.VXORPS(out, out, out)
	return out
}

func greater(a, b vec) vec {
	const greaterOrdered = 0x1e
	out := build.YMM()
	build.VCMPPS(operand.U8(greaterOrdered), b, inRegister(a), out)
	return out
}

func choose(mask, ifSet, ifClear vec) vec {
	out := build.YMM()
	build.VBLENDVPS(inRegister(mask), ifSet, inRegister(ifClear), out)
	return out
}

var constants = map[uint32]vec{}

func pattern(bits uint32) vec {
	if constants[bits] == nil {
		constants[bits] = build.GLOBL(fmt.Sprintf("all%08x", bits), build.RODATA|build.NOPTR)
		for lane := range 8 {
			build.DATA(4*lane, operand.U32(bits))
		}
	}
	return constants[bits]
}

func constant(v float32) vec { return pattern(math.Float32bits(v)) }
func abs(v vec) vec          { return and(v, pattern(1<<31-1)) }
func signOf(v vec) vec       { return and(v, pattern(1<<31)) }

func argument(name string) reg.Register { return build.Load(build.Param(name), build.GP64()) }

func broadcastArgument(name string) vec {
	return unary(build.VBROADCASTSS, build.Load(build.Param(name), build.XMM()))
}

func at(base, index reg.Register, scale int) operand.Mem {
	return operand.Mem{Base: base, Index: index, Scale: uint8(scale)}
}

// cover runs body for steps of width that cover [0, n), where n >= width. The last overlaps the one before.
func cover(label string, width int, body func(i reg.Register)) {
	i, last := build.GP64(), argument("n")
	build.SUBQ(operand.U8(width), last)
	build.MOVQ(operand.I32(-width), i)
	build.Label(label)
	build.ADDQ(operand.U8(width), i)
	build.CMPQ(i, last)
	build.CMOVQGT(last, i)
	body(i)
	build.CMPQ(i, last)
	build.JLT(operand.LabelRef(label))
}

// coverWidely covers [0, n) with so many vectors a step, or with one where n is too short for that, and ends the function.
func coverWidely(lanes, wide int, body func(label string, vectors int, i reg.Register)) {
	build.CMPQ(argument("n"), operand.U8(wide*lanes))
	build.JLT(operand.LabelRef("short"))
	cover("wide", wide*lanes, func(i reg.Register) { body("wide", wide, i) })
	finish()
	build.Label("short")
	cover("narrow", lanes, func(i reg.Register) { body("narrow", 1, i) })
	finish()
}

func finish() {
	build.VZEROUPPER()
	build.RET()
}

// A precision is what differs between loops on float32 and on float64.
type precision struct {
	bits                     int
	add, sub, mul, broadcast instruction
	fmadd, fmaddsub          instruction // the 231 forms
}

var (
	single = precision{32, build.VADDPS, build.VSUBPS, build.VMULPS, build.VBROADCASTSS, build.VFMADD231PS, build.VFMADDSUB231PS}
	double = precision{64, build.VADDPD, build.VSUBPD, build.VMULPD, build.VBROADCASTSD, build.VFMADD231PD, build.VFMADDSUB231PD}
)

func (p precision) size() int  { return p.bits / 8 }
func (p precision) lanes() int { return 256 / p.bits }
