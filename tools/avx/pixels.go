package main

import (
	"github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// Operations on 16-bit words and 32-bit sums.
var (
	addWords     = instruction(build.VPADDW).of
	subWords     = instruction(build.VPSUBW).of
	addSums      = instruction(build.VPADDD).of
	pairProducts = instruction(build.VPMADDWD).of
	pick         = instruction(build.VPSHUFB).of
	toWords      = instruction(build.VPACKSSDW).of
	toBytes      = instruction(build.VPACKUSWB).of
	lowWords     = instruction(build.VPUNPCKLWD).of
	highWords    = instruction(build.VPUNPCKHWD).of
)

func shift(op instruction, v vec, by int) vec { return op.of(v, operand.U8(by)) }

func offset(base reg.Register, by int) operand.Mem { return operand.Mem{Base: base, Disp: by} }

// halves loads 16 bytes from each of two places.
func halves(low, high operand.Mem) vec {
	out := build.YMM()
	build.VMOVDQU(low, out.AsX())
	build.VINSERTI128(operand.U8(1), high, out, out)
	return out
}

// byteTable returns a constant whose byte i is value(i).
func byteTable(name string, value func(i int) int) vec {
	table := build.GLOBL(name, build.RODATA|build.NOPTR)
	for i := 0; i < 32; i += 4 {
		build.DATA(i, operand.U32(value(i)|value(i+1)<<8|value(i+2)<<16|value(i+3)<<24))
	}
	return table
}

// grey uses 299 R + 587 G + 114 B = 13 (23 R + 32 G) + 19 (9 G + 6 B), whose inner factors fit a byte.
func grey() {
	function("Grey", "(dst, rgb *byte, n int)")
	dst, rgb := argument("dst"), argument("rgb")
	const early = 4 // the upper half is loaded so many bytes early, so that the last load stays inside the row
	spread := inRegister(byteTable("greySpread", func(i int) int { return i/16*early + i%16/4*3 + []int{0, 1, 1, 2}[i%4] }))
	inner, outer, half := inRegister(pattern(23|32<<8|9<<16|6<<24)), inRegister(pattern(13|19<<16)), inRegister(pattern(500))
	reciprocal := inRegister(pattern(33555 * 0x10001)) // 2^22 / 125, rounded up
	cover("loop", 32, func(i reg.Register) {
		from := build.GP64()
		build.LEAQ(at(i, i, 2), from)
		build.ADDQ(rgb, from)
		const ahead = 4096 // the processor's own prefetching stops at each page
		build.PREFETCHT0(offset(from, ahead))
		build.PREFETCHT0(offset(from, ahead+64))
		eighths := func(k int) vec {
			bytes := pick(halves(offset(from, 12*k), offset(from, 48+12*k-early)), spread)
			return shift(build.VPSRLD, addSums(pairProducts(instruction(build.VPMADDUBSW).of(bytes, inner), outer), half), 3)
		}
		levels := func(k int) vec {
			return shift(build.VPSRLW, instruction(build.VPMULHUW).of(toWords(eighths(k), eighths(k+1)), reciprocal), 6)
		}
		build.VMOVDQU(toBytes(levels(0), levels(2)), at(dst, i, 1))
	})
	finish()
}

func sobelBits() {
	function("SobelBits", "(dst *uint32, above, here, below *byte, limit *int32, n int)")
	dst, rows := argument("dst"), []reg.Register{argument("above"), argument("here"), argument("below")}
	limit := unary(build.VPBROADCASTD, offset(argument("limit"), 0))
	cover("loop", 32, func(i reg.Register) {
		edges := func(first int) vec {
			pixel := func(y, x int) vec { return unary(build.VPMOVZXBW, at(rows[y], i, 1).Offset(first+x)) }
			falling, rising := subWords(pixel(2, 2), pixel(0, 0)), subWords(pixel(0, 2), pixel(2, 0))
			across, down := subWords(pixel(1, 2), pixel(1, 0)), subWords(pixel(2, 1), pixel(0, 1))
			gx, gy := addWords(falling, rising, across, across), addWords(subWords(falling, rising), down, down)
			strong := func(pairs vec) vec { return instruction(build.VPCMPGTD).of(pairProducts(pairs, pairs), limit) }
			return toWords(strong(lowWords(gx, gy)), strong(highWords(gx, gy)))
		}
		const inOrder = 0b11_01_10_00
		found := build.GP32()
		build.VPMOVMSKB(shift(build.VPERMQ, instruction(build.VPACKSSWB).of(edges(0), edges(16)), inOrder), found)
		build.MOVL(found, offset(dst, 0))
		build.ADDQ(operand.U8(4), dst)
	})
	finish()
}

const weightBits = 14

// roundedSums returns n sums that start from a half.
func roundedSums(n int) []vec {
	sums := make([]vec, n)
	for i := range sums {
		sums[i] = inRegister(pattern(1 << (weightBits - 1)))
	}
	return sums
}

func wholeWords(a, b vec, bits int) vec {
	return toWords(shift(build.VPSRAD, a, bits), shift(build.VPSRAD, b, bits))
}

// eachPair runs body for t = 0, 2, ... below taps.
func eachPair(taps reg.Register, body func(t reg.Register)) {
	t := build.GP64()
	build.XORQ(t, t)
	build.Label("pair")
	body(t)
	build.ADDQ(operand.U8(2), t)
	build.CMPQ(t, taps)
	build.JLT(operand.LabelRef("pair"))
}

func blendRows() {
	function("BlendRows", "(dst, src *byte, offsets *int, weights *int16, taps, n int)")
	dst, src, offsets, weights, taps := argument("dst"), argument("src"), argument("offsets"), argument("weights"), argument("taps")
	nothing := zero()
	cover("loop", 32, func(i reg.Register) {
		sums := roundedSums(4)
		eachPair(taps, func(t reg.Register) {
			row := func(k int) vec {
				place := build.GP64()
				build.MOVQ(at(offsets, t, 8).Offset(8*k), place)
				build.ADDQ(i, place)
				return inRegister(at(src, place, 1))
			}
			a, b, pair := row(0), row(1), unary(build.VPBROADCASTD, at(weights, t, 2))
			interleave := []instruction{build.VPUNPCKLBW, build.VPUNPCKHBW}
			for j, outer := range interleave {
				both := outer.of(a, b)
				for k, inner := range interleave {
					build.VPADDD(pairProducts(inner.of(both, nothing), pair), sums[2*j+k], sums[2*j+k])
				}
			}
		})
		build.VMOVDQU(toBytes(wholeWords(sums[0], sums[1], weightBits), wholeWords(sums[2], sums[3], weightBits)), at(dst, i, 1))
	})
	finish()
}

// storeBytes stores 16 words as bytes.
func storeBytes(words vec, to operand.Mem) {
	upper := build.XMM()
	build.VEXTRACTI128(operand.U8(1), words, upper)
	build.VPACKUSWB(upper, words.(reg.VecVirtual).AsX(), upper)
	build.VMOVDQU(upper, to)
}

func resample() {
	function("Resample", "(dst, src *byte, bases *int, tables *int16, taps, n int)")
	dst, src, bases, tables, taps, n := argument("dst"), argument("src"), argument("bases"), argument("tables"), argument("taps"), argument("n")
	build.Label("loop")
	var from [4]reg.Register
	for k := range from {
		from[k] = build.GP64()
		build.MOVQ(offset(bases, 8*k), from[k])
		build.ADDQ(src, from[k])
	}
	sums, picks := roundedSums(2), []vec{inRegister(offset(tables, 0)), inRegister(offset(tables, 32))}
	eachPair(taps, func(t reg.Register) {
		build.ADDQ(operand.U8(64), tables)
		for k, sum := range sums {
			pairs := pick(halves(at(from[2*k], t, 1), at(from[2*k+1], t, 1)), picks[k])
			build.VPADDD(pairProducts(pairs, offset(tables, 32*k)), sum, sum)
		}
	})
	storeBytes(wholeWords(sums[0], sums[1], weightBits), offset(dst, 0))
	build.ADDQ(operand.U8(64), tables)
	build.ADDQ(operand.U8(32), bases)
	build.ADDQ(operand.U8(16), dst)
	build.SUBQ(operand.U8(16), n)
	build.JGT(operand.LabelRef("loop"))
	finish()
}

// colours works on the even and the odd pixels apart, since each pair shares its chroma.
func colours() {
	const colourBits, nothing = 13, 0x80
	function("Colours", "(rgb, y, u, v *byte, factors *int32, n int)")
	rgb, y, u, v, factors := argument("rgb"), argument("y"), argument("u"), argument("v"), argument("factors")
	var places [3][3]vec // for each 16 bytes of the result and each colour
	for part := range places {
		for c := range places[part] {
			places[part][c] = byteTable("colourPlaces"+string(rune('0'+part))+string("RGB"[c]), func(i int) int {
				if place := 16*part + i%16; place%3 == c {
					return place/3%2*8 + place/6
				}
				return nothing
			})
		}
	}
	cover("loop", 32, func(i reg.Register) {
		half, to := build.GP64(), build.GP64()
		build.MOVQ(i, half)
		build.SHRQ(operand.U8(1), half)
		build.LEAQ(at(i, i, 2), to)
		build.ADDQ(rgb, to)
		us, vs := unary(build.VPMOVZXBW, at(u, half, 1)), unary(build.VPMOVZXBW, at(v, half, 1))
		chroma := []vec{lowWords(us, vs), highWords(us, vs)}
		both := inRegister(at(y, i, 1))
		var luma [2][2]vec // of the even and the odd pixels; the same for each colour
		for parity, words := range []vec{and(both, pattern(0x00ff00ff)), shift(build.VPSRLW, both, 8)} {
			luma[parity] = [2]vec{pairProducts(lowWords(words, words), offset(factors, 0)), pairProducts(highWords(words, words), offset(factors, 0))}
		}
		var planes [3]vec
		for c := range planes {
			tint := func(k int) vec {
				return addSums(pairProducts(chroma[k], offset(factors, 96*c+32)), offset(factors, 96*c+64))
			}
			low, high := tint(0), tint(1)
			words := func(l [2]vec) vec { return wholeWords(addSums(l[0], low), addSums(l[1], high), colourBits) }
			planes[c] = toBytes(words(luma[0]), words(luma[1]))
		}
		for part, p := range places {
			bytes := or(pick(planes[0], p[0]), pick(planes[1], p[1]), pick(planes[2], p[2]))
			build.VMOVDQU(bytes.(reg.VecVirtual).AsX(), offset(to, 16*part))
			build.VEXTRACTI128(operand.U8(1), bytes, offset(to, 48+16*part))
		}
	})
	finish()
}
