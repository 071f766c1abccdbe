package main

import (
	"fmt"
	"math"

	"github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// beamLoops writes the loops of delay-and-sum. They work on blocks of eight elements, each a struct of whole vectors.
func beamLoops() {
	receive()
	locate()
	beamSum(1)
	beamSum(4)
}

// field returns the k'th vector of a block.
func field(block reg.Register, k int) vec { return operand.Mem{Base: block, Disp: 32 * k} }

// scalars returns a function that broadcasts the k'th float32 of a struct.
func scalars(base reg.Register) func(k int) vec {
	return func(k int) vec { return unary(build.VBROADCASTSS, operand.Mem{Base: base, Disp: 4 * k}) }
}

// series returns the Taylor series of the cosine, or of the sine over its argument, given the argument's square.
func series(square vec, first int) vec {
	term := func(k int) vec { return constant(float32(math.Pow(-1, float64(k)) / math.Gamma(float64(2*k+first+1)))) }
	sum := inRegister(term(5))
	for k := 4; k >= 0; k-- {
		build.VFMADD213PS(term(k), square, sum)
	}
	return sum
}

// eachBlock runs body, and moves each pointer on by so many vectors, for the argument blocks, which is at least 1.
func eachBlock(vectors []int, pointers []reg.Register, body func()) {
	left := argument("blocks")
	build.Label("block")
	body()
	for k, pointer := range pointers {
		build.ADDQ(operand.U32(32*vectors[k]), pointer)
	}
	build.DECQ(left)
	build.JNZ(operand.LabelRef("block"))
}

func receive() {
	const nearest = 0
	function("Receive", "(paths, elements *byte, blocks int, pixel *byte, cycles float32)")
	paths, elements, pixel, cycles := argument("paths"), argument("elements"), scalars(argument("pixel")), broadcastArgument("cycles")
	x, z, centre, edge, slope := pixel(0), pixel(1), pixel(2), pixel(3), pixel(4)
	eachBlock([]int{3, 4}, []reg.Register{paths, elements}, func() {
		dx, dz := sub(x, field(elements, 0)), sub(z, field(elements, 1))
		length := sqrt(add(mul(dx, dx), mul(dz, dz)))
		build.VMOVUPS(length, field(paths, 0))

		rise := mul(sub(edge, abs(sub(centre, field(elements, 2)))), slope)
		rise = mul(least(largest(rise, constant(0)), constant(1)), constant(math.Pi/2))
		weight := mul(rise, series(mul(rise, rise), 1))
		weight = mul(weight, weight)

		turns, whole := mul(length, cycles), build.YMM()
		build.VROUNDPS(operand.U8(nearest), turns, whole)
		half := mul(sub(turns, whole), constant(math.Pi))
		square := mul(half, half)
		sine := mul(half, series(square, 1))
		twice := mul(add(sine, sine), weight)
		build.VMOVUPS(sub(weight, mul(twice, sine)), field(paths, 1))
		build.VMOVUPS(mul(twice, series(square, 0)), field(paths, 2))
	})
	finish()
}

func locate() {
	function("Locate", "(taps, paths, elements *byte, blocks int, wave *byte)")
	taps, paths, elements, wave := argument("taps"), argument("paths"), argument("elements"), scalars(argument("wave"))
	start, rate, last, re, im := wave(0), wave(1), wave(2), wave(3), wave(4)
	eachBlock([]int{4, 3, 4}, []reg.Register{taps, paths, elements}, func() {
		at := add(mul(rate, field(paths, 0)), start)
		inside := and(greater(at, constant(0)), greater(last, at))
		at = and(at, inside)
		whole := unary(build.VCVTTPS2DQ, at)
		build.VMOVUPS(instruction(build.VPADDD).of(whole, field(elements, 3)), field(taps, 0))
		build.VMOVUPS(sub(at, unary(build.VCVTDQ2PS, whole)), field(taps, 1))
		a, b := and(inside, field(paths, 1)), and(inside, field(paths, 2))
		build.VMOVUPS(sub(mul(a, re), mul(b, im)), field(taps, 2))
		build.VMOVUPS(add(mul(a, im), mul(b, re)), field(taps, 3))
	})
	finish()
}

// beamSum is for samples of so many vectors. With one, two sets of sums take turns, to hide the latency of an addition.
func beamSum(vectors int) {
	function(fmt.Sprint("Sum", 8*vectors), "(sums, samples, taps *byte, blocks int)")
	out, samples, taps := argument("sums"), argument("samples"), argument("taps")
	sets := [][]vec{zeros(2 * vectors)}
	if vectors == 1 {
		sets = append(sets, zeros(2))
	}
	eachBlock([]int{4}, []reg.Register{taps}, func() {
		for lane := range 8 {
			row, tap, sums := build.GP64(), scalars(taps), sets[lane%len(sets)]
			build.MOVL(operand.Mem{Base: taps, Disp: 4 * lane}, row.As32())
			build.SHLQ(operand.U8(5+vectors/2), row)
			share, re, im := tap(8+lane), tap(16+lane), tap(24+lane)
			for v := range vectors {
				value := inRegister(at(samples, row, 1).Offset(32 * v))
				build.VFNMADD231PS(sub(value, at(samples, row, 1).Offset(32*(vectors+v))), share, value)
				build.VFMADD231PS(value, re, sums[v])
				build.VFMADD231PS(value, im, sums[vectors+v])
			}
		}
	})
	for _, sums := range sets {
		for k, sum := range sums {
			build.VMOVUPS(add(sum, field(out, k)), field(out, k))
		}
	}
	finish()
}
