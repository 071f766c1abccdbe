package main

import (
	"fmt"

	"github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// The offsets in ndimage's linearAxis and linearRun.
const (
	axisValues, axisBefore, axisScale, axisShift, axisAfter, axisLast, axisStride, axisSize = 0, 8, 16, 24, 32, 40, 48, 56

	runLength                        = 512
	runIndex, runKnown, runFractions = 0, 4 * runLength, 8 * runLength
)

// interpolate writes linear interpolation in two and in three axes. It takes two loops, since one would wait on its own long chain.
func interpolate() {
	for rank := 2; rank <= 3; rank++ {
		locatePlaces(rank)
		blendPlaces(rank)
	}
}

func narrow(op instruction, operands ...vec) vec {
	out := build.XMM()
	op(append(operands, out)...)
	return out
}

// locatePlaces finds each place's first voxel and its fractions. One that is not inside gets the voxel 0 and a fraction of NaN,
// and if it is clear of the margin, a mask of 0.
func locatePlaces(rank int) {
	const notBelow, notAtLeast, notAbove, down = 0x15, 0x19, 0x1a, 9
	function(fmt.Sprint("Locate", rank), "(run, axes *byte, margin float64, n int)")
	run, axes := argument("run"), argument("axes")
	sum, product := double.add.of, double.mul.of
	compare := func(how uint8, a, b vec) vec {
		out := build.YMM()
		build.VCMPPD(operand.U8(how), b, a, out)
		return out
	}
	field := func(axis, offset int) operand.Mem { return operand.Mem{Base: axes, Disp: axis*axisSize + offset} }
	number := func(axis, offset int) vec { return unary(build.VBROADCASTSD, field(axis, offset)) }
	margin, none := unary(build.VBROADCASTSD, build.Load(build.Param("margin"), build.XMM())), zero()
	below := double.sub.of(none, margin)
	var sources [3]reg.Register
	for axis := range rank {
		sources[axis] = build.GP64()
		build.MOVQ(field(axis, axisValues), sources[axis])
	}
	cover("places", 4, func(i reg.Register) {
		beyond, near, place := none, pattern(1<<32-1), none
		for axis := range rank {
			p := sum(product(number(axis, axisScale), at(sources[axis], i, 8)), number(axis, axisBefore), number(axis, axisShift), number(axis, axisAfter))
			last, whole := number(axis, axisLast), build.YMM()
			off := or(compare(notAtLeast, p, none), compare(notBelow, p, last))
			beyond, near = or(off, beyond), and(compare(notBelow, p, below), compare(notAbove, p, sum(last, margin)), near)
			build.VROUNDPD(operand.U8(down), p, whole)
			place = sum(place, product(whole, number(axis, axisStride)))
			build.VMOVUPS(narrow(build.VCVTPD2PSY, or(double.sub.of(p, whole), off)), at(run, i, 4).Offset(runFractions+4*runLength*axis))
		}
		build.VMOVUPS(narrow(build.VCVTTPD2DQY, andNot(beyond, place)), at(run, i, 4).Offset(runIndex))
		high := build.XMM()
		build.VEXTRACTF128(operand.U8(1), near, high)
		build.VMOVUPS(narrow(build.VSHUFPS, operand.U8(0x88), high, near.(reg.VecVirtual).AsX()), at(run, i, 4).Offset(runKnown))
	})
	finish()
}

// blendPlaces interpolates at located places, and says whether any result is NaN. Plain loads are faster than a gather.
func blendPlaces(rank int) {
	const unordered = 3
	function(fmt.Sprint("Blend", rank), "(out, in *float32, run *byte, area, width, n int) (doubts uint32)")
	out, in, run := argument("out"), argument("in"), argument("run")
	starts := []reg.Register{in}
	for _, name := range []string{"width", "area"}[:rank-1] {
		step := argument(name)
		for _, start := range starts {
			next := build.GP64()
			build.LEAQ(at(start, step, 4), next)
			starts = append(starts, next)
		}
	}
	doubts := zero()
	cover("places", 8, func(i reg.Register) {
		// For each row, the pairs of neighbours of the places 0, 1, 4 and 5, and of the others.
		pairs := make([][2]vec, len(starts))
		for _, k := range []int{0, 2, 4, 6} {
			first, second := build.GP64(), build.GP64()
			build.MOVL(at(run, i, 4).Offset(runIndex+4*k), first.As32())
			build.MOVL(at(run, i, 4).Offset(runIndex+4*k+4), second.As32())
			for r, start := range starts {
				if k < 4 {
					both := build.YMM()
					build.VMOVHPS(at(start, second, 4), narrow(build.VMOVSD, at(start, first, 4)), both.AsX())
					pairs[r][k/2] = both
				} else {
					build.VINSERTF128(operand.U8(1), narrow(build.VMOVHPS, at(start, second, 4), narrow(build.VMOVSD, at(start, first, 4))), pairs[r][k/2%2], pairs[r][k/2%2])
				}
			}
		}
		blender := func(axis int) func(a, b vec) vec {
			t := inRegister(at(run, i, 4).Offset(runFractions + 4*runLength*axis))
			rest := sub(constant(1), t)
			return func(a, b vec) vec { return add(mul(rest, a), mul(t, b)) }
		}
		var values []vec
		alongRow := blender(rank - 1)
		for _, pair := range pairs {
			left, right := build.YMM(), build.YMM()
			build.VSHUFPS(operand.U8(0x88), pair[1], pair[0], left)
			build.VSHUFPS(operand.U8(0xdd), pair[1], pair[0], right)
			values = append(values, alongRow(left, right))
		}
		for axis := rank - 2; axis >= 0; axis-- {
			blend := blender(axis)
			for k := range len(values) / 2 {
				values[k] = blend(values[2*k], values[2*k+1])
			}
			values = values[:len(values)/2]
		}
		result, nan := and(values[0], at(run, i, 4).Offset(runKnown)), build.YMM()
		build.VMOVUPS(result, at(out, i, 4))
		build.VCMPPS(operand.U8(unordered), result, result, nan)
		build.VORPS(nan, doubts, doubts)
	})
	mask := build.GP32()
	build.VMOVMSKPS(doubts, mask)
	build.Store(mask, build.Return("doubts"))
	finish()
}
