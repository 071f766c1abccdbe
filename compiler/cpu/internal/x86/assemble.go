// Package x86 writes runs of a program's operations as AVX2 machine code, which keeps values in registers from one
// operation to the next. It has its own encoder for the few instructions that it uses: Go's assemblers, such as avo,
// write source for the toolchain, and users have none.
package x86

import "encoding/binary"

// An opcode is an instruction in the VEX encoding, on 32 bytes unless it is short.
type opcode struct {
	prefix, table, code byte
	wide, short         bool
}

// Prefixes and tables.
const (
	none, p66, pF3    = 0, 1, 2
	t0F, t0F38, t0F3A = 1, 2, 3
)

func plain(code byte) opcode    { return opcode{prefix: none, table: t0F, code: code} }
func packed(code byte) opcode   { return opcode{prefix: p66, table: t0F, code: code} }
func extended(code byte) opcode { return opcode{prefix: p66, table: t0F38, code: code} }
func special(code byte) opcode  { return opcode{prefix: p66, table: t0F3A, code: code} }

func (o opcode) onWide() opcode  { o.wide = true; return o }
func (o opcode) onShort() opcode { o.short = true; return o }

// A pair is an instruction for lanes of 4 bytes and for lanes of 8.
type pair [2]opcode

func floats(code byte) pair { return pair{plain(code), packed(code)} }
func widths(code byte) pair { return pair{extended(code), extended(code).onWide()} }

var (
	vload, vstore          = plain(0x10), plain(0x11)
	vand, vandn, vor, vxor = plain(0x54), plain(0x55), plain(0x56), plain(0x57)

	vadd, vsub, vmul, vdiv  = floats(0x58), floats(0x5c), floats(0x59), floats(0x5e)
	vmin, vmax, vsqrt, vcmp = floats(0x5d), floats(0x5f), floats(0x51), floats(0xc2)
	vround, vblend          = pair{special(0x08), special(0x09)}, pair{special(0x4a), special(0x4b)}
	vfmadd231               = widths(0xb8)

	vpadd, vpsub                       = pair{packed(0xfe), packed(0xd4)}, pair{packed(0xfa), packed(0xfb)}
	vpcmpeq, vpcmpgt                   = pair{packed(0x76), extended(0x29)}, pair{packed(0x66), extended(0x37)}
	vpsllv, vpsrlv, vpsravd            = widths(0x47), widths(0x45), extended(0x46)
	vpmulld, vpmuludq, vptest          = extended(0x40), packed(0xf4), extended(0x17)
	vpminsd, vpminud, vpmaxsd, vpmaxud = extended(0x39), extended(0x3b), extended(0x3d), extended(0x3f)

	vcvtdq2ps, vcvtps2pd, vcvtpd2ps, vcvttpd2dq = plain(0x5b), plain(0x5a), packed(0x5a), packed(0xe6)
	vcvttps2dq, vcvtdq2pd                       = opcode{prefix: pF3, table: t0F, code: 0x5b}, opcode{prefix: pF3, table: t0F, code: 0xe6}

	vpmovsxbd, vpmovzxbd, vpmovsxwd, vpmovzxwd = extended(0x21), extended(0x31), extended(0x23), extended(0x33)
	vpmovsxdq, vpmovzxdq                       = extended(0x25), extended(0x35)
	vpackssdw, vpackusdw, vpacksswb, vpackuswb = packed(0x6b), extended(0x2b), packed(0x63), packed(0x67)

	vshufps, vperm2f128, vpermpd         = plain(0xc6), special(0x06), special(0x01).onWide()
	vmovqStore, vmovqFromRAX, vbroadcast = packed(0xd6).onShort(), packed(0x6e).onShort().onWide(), extended(0x59)
)

// The conditions of vcmp.
const (
	equal, less, lessEqual, unordered, notEqual, ordered = 0, 1, 2, 3, 4, 7
)

// General registers. Code is called with a pointer in rdi, a count in rsi and scratch memory in rdx, and counts in rcx.
const rax, rcx, rdx, rdi = 0, 1, 2, 7

// An operand is a vector register, or memory at base + scale*rcx + offset.
type operand struct {
	register            int
	memory              bool
	base, scale, offset int
}

func ymm(r int) operand                       { return operand{register: r} }
func address(base, scale, offset int) operand { return operand{0, true, base, scale, offset} }

var scales = [...]byte{1: 0, 2: 1, 4: 2, 8: 3}

type assembler []byte

func (a *assembler) raw(bytes ...byte) { *a = append(*a, bytes...) }
func (a *assembler) int32(n int)       { *a = binary.LittleEndian.AppendUint32(*a, uint32(n)) }

func flag(on bool, bit int) byte {
	if on {
		return 1 << bit
	}
	return 0
}

// vex writes an instruction. first is 0 if it has no such operand.
func (a *assembler) vex(o opcode, to, first int, second operand, immediate ...byte) {
	a.raw(0xc4, flag(to < 8, 7)|1<<6|flag(second.register < 8, 5)|o.table, flag(o.wide, 7)|byte(15-first)<<3|flag(!o.short, 2)|o.prefix, o.code)
	switch reg := byte(to&7) << 3; {
	case !second.memory:
		a.raw(0xc0 | reg | byte(second.register&7))
	case second.scale == 0:
		a.raw(0x80 | reg | byte(second.base))
		a.int32(second.offset)
	default:
		a.raw(0x44|reg, scales[second.scale]<<6|rcx<<3|byte(second.base), byte(second.offset))
	}
	a.raw(immediate...)
}

// pointer loads rax from the table at rdi.
func (a *assembler) pointer(index int) { a.raw(0x48, 0x8b, 0x87); a.int32(8 * index) }

// prefetch asks for element rcx of a stream, whose address is in a table at rdx. It cannot fault.
func (a *assembler) prefetch(stream, size int) {
	a.raw(0x48, 0x8b, 0x42, byte(8*stream)) // mov rax
	a.raw(0x0f, 0x18, 0x14, scales[size]<<6|rcx<<3|rax)
}

func (a *assembler) literal(to int, bits uint64) {
	*a = binary.LittleEndian.AppendUint64(append(*a, 0x48, 0xb8), bits)
	a.vex(vmovqFromRAX, to, 0, ymm(rax))
	a.vex(vbroadcast, to, 0, ymm(to))
}

// begin starts rcx from 0.
func (a *assembler) begin() { a.raw(0x31, 0xc9) }

// repeat adds step to rcx, and goes back to top while that is below rsi.
func (a *assembler) repeat(top, step int) {
	a.raw(0x48, 0x81, 0xc1)
	a.int32(step)
	a.raw(0x48, 0x39, 0xf1, 0x0f, 0x8c)
	a.int32(top - len(*a) - 4)
}

// finish clears the upper halves of the registers, and returns.
func (a *assembler) finish() { a.raw(0xc5, 0xf8, 0x77, 0xc3) }
