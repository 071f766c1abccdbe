package main

import (
	"fmt"

	"github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// interpolate writes linear interpolation in two and in three axes, for four places at a time. An axis is the seven words of
// ndimage's linearAxis.
func interpolate() {
	const (
		values, before, scale, shift, after, last, stride, axisSize = 0, 8, 16, 24, 32, 40, 48, 56
		less, atLeast, above, down                                  = 0x11, 0x1d, 0x1e, 9
	)
	sum, product := double.add.of, double.mul.of
	compare := func(how uint8, a, b vec) vec {
		out := build.YMM()
		build.VCMPPD(operand.U8(how), b, a, out)
		return out
	}
	narrow := func(op instruction, operands ...vec) vec {
		out := build.XMM()
		op(append(operands, out)...)
		return out
	}
	blend := func(t, a, b vec) vec {
		rest := narrow(build.VSUBPS, t, narrow(build.VMOVUPS, constant(1)))
		return narrow(build.VADDPS, narrow(build.VMULPS, b, t), narrow(build.VMULPS, a, rest))
	}
	// unzip returns the first and the second of each of four pairs.
	unzip := func(low, high vec) (first, second vec) {
		return narrow(build.VSHUFPS, operand.U8(0x88), high, low), narrow(build.VSHUFPS, operand.U8(0xdd), high, low)
	}
	halves := func(pairs vec) (first, second vec) {
		high := build.XMM()
		build.VEXTRACTF128(operand.U8(1), pairs, high)
		return unzip(pairs.(reg.VecVirtual).AsX(), high)
	}
	for rank := 2; rank <= 3; rank++ {
		function(fmt.Sprint("Interpolate", rank), "(out, in *float32, axes *byte, margin float64, n int)")
		out, in, axes := argument("out"), argument("in"), argument("axes")
		field := func(axis, offset int) operand.Mem { return operand.Mem{Base: axes, Disp: axis*axisSize + offset} }
		number := func(axis, offset int) vec { return unary(build.VBROADCASTSD, field(axis, offset)) }
		margin := spill(unary(build.VBROADCASTSD, build.Load(build.Param("margin"), build.XMM())))
		var steps [3]reg.Register
		indices := build.AllocLocal(16)
		for axis := range rank - 1 {
			steps[axis] = build.GP64()
			build.VCVTTSD2SIQ(field(axis, stride), steps[axis])
		}
		cover("places", 4, func(i reg.Register) {
			inside, outside, place := inRegister(pattern(1<<32-1)), zero(), zero()
			var fractions [3]vec
			for axis := range rank {
				source := build.GP64()
				build.MOVQ(field(axis, values), source)
				p := sum(product(number(axis, scale), at(source, i, 8)), number(axis, before), number(axis, shift), number(axis, after))
				end, whole := number(axis, last), build.YMM()
				inside = and(inside, compare(atLeast, p, zero()), compare(less, p, end))
				outside = or(outside, compare(less, sum(p, margin), zero()), compare(above, p, sum(end, margin)))
				build.VROUNDPD(operand.U8(down), p, whole)
				place, fractions[axis] = sum(place, product(whole, number(axis, stride))), narrow(build.VCVTPD2PSY, double.sub.of(p, whole))
			}
			// Plain loads are faster than a gather. A place that is not inside reads the first voxels.
			build.VMOVUPS(narrow(build.VCVTTPD2DQY, and(place, inside)), indices)
			var index [4]reg.Register
			for k := range index {
				r := build.GP64()
				build.MOVL(indices.Offset(4*k), r.As32())
				index[k] = r
			}
			var within func(axis int, start reg.Register) vec
			within = func(axis int, start reg.Register) vec {
				if axis == rank-1 {
					two := func(k int) vec {
						return narrow(build.VMOVHPS, at(start, index[k+1], 4), narrow(build.VMOVSD, at(start, index[k], 4)))
					}
					left, right := unzip(two(0), two(2))
					return blend(fractions[axis], left, right)
				}
				next := build.GP64()
				build.LEAQ(at(start, steps[axis], 4), next)
				return blend(fractions[axis], within(axis+1, start), within(axis+1, next))
			}
			// All ones is NaN.
			known, _ := halves(inside)
			doubtful, _ := halves(xor(or(inside, outside), pattern(1<<32-1)))
			build.VMOVUPS(narrow(build.VORPS, doubtful, narrow(build.VANDPS, known, within(0, in))), at(out, i, 4))
		})
		finish()
	}
}
