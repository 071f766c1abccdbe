package main

import (
	"fmt"
	"math"

	"github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

func levelset() {
	interfaceDistance()
	chamfer()
	step("StepLinear", false, false)
	step("StepSpline", true, false)
	step("StepLinearUneven", false, true)
	step("StepSplineUneven", true, true)
	hardForce()
	softForce()
	heaviside()
}

// A stencil holds the addresses of the nine rows of a loops.Row.
type stencil [9]reg.Register

func loadStencil(field string) (s stencil) {
	base, starts := argument(field), argument("starts")
	for row := range s {
		s[row] = build.GP64()
		build.MOVQ(operand.Mem{Base: starts, Disp: 8 * row}, s[row])
		build.LEAQ(at(base, s[row], 4), s[row])
	}
	return s
}

func (s stencil) at(i reg.Register, row, dx int) vec { return at(s[row], i, 4).Offset(4 * dx) }

// prefetch asks for what the same run will need in the next plane. Runs are too short and too far apart for the
// processor to guess.
func (s stencil) prefetch(i, dst reg.Register) {
	ahead := build.GP64()
	build.LEAQ(at(s[7], i, 4), ahead)
	build.SUBQ(s[4], ahead)
	build.PREFETCHT1(at(s[8], ahead, 1).Offset(32))
	build.PREFETCHT1(at(dst, ahead, 1))
}

func interfaceDistance() {
	function("Interface", "(dst, src *float32, starts *[9]int, keep float32, n int)")
	s, dst := loadStencil("src"), argument("dst")
	keep := broadcastArgument("keep")
	cover("next", 8, func(i reg.Register) {
		s.prefetch(i, dst)
		v := inRegister(s.at(i, 4, 0))
		inside, size, slope, near := greater(v, constant(0)), abs(v), zero(), zero()
		for _, sides := range [][2]vec{{s.at(i, 4, -1), s.at(i, 4, 1)}, {s.at(i, 3, 0), s.at(i, 5, 0)}, {s.at(i, 1, 0), s.at(i, 7, 0)}} {
			a, b := inRegister(sides[0]), inRegister(sides[1])
			across := choose(inside, least(a, b), largest(a, b))
			crosses := xor(greater(across, constant(0)), inside)
			g := choose(crosses, add(size, abs(across)), mul(sub(b, a), constant(0.5)))
			slope, near = add(slope, mul(g, g)), or(near, crosses)
		}
		kept := and(greater(keep, size), greater(slope, constant(0.75*0.75)), greater(constant(1.6*1.6), slope))
		d := largest(choose(kept, size, choose(near, div(size, sqrt(slope)), constant(4))), constant(1e-6))
		build.VMOVUPS(or(d, andNot(inside, pattern(1<<31))), at(dst, i, 4))
	})
	finish()
}

func chamfer() {
	function("Chamfer", "(dst, src *float32, starts *[9]int, nearest *float32, n int)")
	s, dst, nearest := loadStencil("src"), argument("dst"), argument("nearest")
	magnitude := inRegister(pattern(1<<31 - 1))
	cover("next", 8, func(i reg.Register) {
		s.prefetch(i, dst)
		var by [4]vec // the least size among the neighbours that differ on so many axes
		for row := range 9 {
			for dx := -1; dx <= 1; dx++ {
				axes, size := (row/3+1)%2+(row%3+1)%2+dx*dx, and(magnitude, s.at(i, row, dx))
				if by[axes] != nil {
					size = least(by[axes], size)
				}
				by[axes] = size
			}
		}
		d := least(by[0], add(by[1], constant(1)), add(by[2], constant(math.Sqrt2)), add(by[3], constant(1.73205081)))
		build.VMOVUPS(or(d, andNot(magnitude, s.at(i, 4, 0))), at(dst, i, 4))
		build.VMOVUPS(least(d, at(nearest, i, 4)), at(nearest, i, 4))
	})
	finish()
}

// curvature takes no scales for even spacing, and then gives no gain.
func curvature(s stencil, i reg.Register, spline bool, scales []vec) (bend, gain vec) {
	// Samples are asked for only when needed, so the linear scheme reads 19 of the 27.
	filter := func(order int, sample func(int) vec) vec {
		switch {
		case order == 1:
			return mul(sub(sample(2), sample(0)), constant(0.5))
		case order == 2:
			here := inRegister(sample(1))
			return sub(add(sample(0), sample(2)), add(here, here))
		case spline:
			return mul(add(sample(0), sample(2), mul(sample(1), constant(4))), constant(1.0/6))
		}
		return sample(1)
	}
	kept := map[[4]int]vec{}
	once := func(key [4]int, compute func() vec) vec {
		if !spline {
			return compute()
		}
		if kept[key] == nil {
			kept[key] = spill(compute())
		}
		return kept[key]
	}
	d := func(inX, inY, inZ int) vec {
		return filter(inZ, func(k int) vec {
			return once([4]int{inX, inY, k, -1}, func() vec {
				return filter(inY, func(j int) vec {
					return once([4]int{inX, -1, k, j}, func() vec {
						return filter(inX, func(x int) vec { return s.at(i, 3*k+j, x-1) })
					})
				})
			})
		})
	}
	scaled := func(i int, derivative vec) vec {
		if scales == nil {
			return derivative
		}
		return mul(derivative, scales[i])
	}
	gx, gy, gz := d(1, 0, 0), d(0, 1, 0), d(0, 0, 1)
	var plain vec
	if scales != nil {
		plain = spill(add(mul(gx, gx), mul(gy, gy), mul(gz, gz), constant(1e-8)))
	}
	gx, gy, gz = scaled(0, gx), scaled(1, gy), scaled(2, gz)
	mixed := add(mul(gx, gy, scaled(6, d(1, 1, 0))), mul(gx, gz, scaled(7, d(1, 0, 1))), mul(gy, gz, scaled(8, d(0, 1, 1))))
	x2, y2, z2 := mul(gx, gx), mul(gy, gy), mul(gz, gz)
	straight := add(mul(scaled(3, d(2, 0, 0)), add(y2, z2)), mul(scaled(4, d(0, 2, 0)), add(x2, z2)), mul(scaled(5, d(0, 0, 2)), add(x2, y2)))
	norm := add(x2, y2, z2, constant(1e-8))
	if scales != nil {
		gain = sqrt(div(norm, plain))
	}
	return least(largest(div(sub(straight, add(mixed, mixed)), norm), constant(-2)), constant(2)), gain
}

func step(name string, spline, uneven bool) {
	function(name, "(dst, phi, shape *float32, starts *[9]int, force *float32, scales *[9]float32, mu, rate, focus float32, n int) int32")
	var scales []vec
	for k := 0; uneven && k < 9; k++ {
		scales = append(scales, spill(unary(build.VBROADCASTSS, operand.Mem{Base: argument("scales"), Disp: 4 * k})))
	}
	s := loadStencil("shape")
	rate, flipped := spill(broadcastArgument("rate")), zero()
	stiffness, focus := spill(mul(rate, broadcastArgument("mu"))), spill(broadcastArgument("focus"))
	cover("next", 8, func(i reg.Register) {
		// The stencil leaves too few registers to keep these addresses in.
		in := func(name string) operand.Mem { return at(argument(name), i, 4) }
		s.prefetch(i, argument("dst"))
		bend, gain := curvature(s, i, spline, scales)
		pull := inRegister(in("force"))
		if uneven {
			pull = mul(pull, gain)
		}
		v := inRegister(in("phi"))
		next := add(v, sub(mul(bend, stiffness), mul(div(rate, add(mul(v, v, focus), constant(1))), pull)))
		build.VMOVUPS(next, in("dst"))
		build.VORPS(xor(greater(v, constant(0)), greater(next, constant(0))), flipped, flipped)
	})
	mask := build.GP32()
	build.VMOVMSKPS(flipped, mask)
	build.Store(mask, build.ReturnIndex(0))
	finish()
}

func intensities(image, i reg.Register) vec {
	return unary(build.VCVTDQ2PS, unary(build.VPMOVZXBD, at(image, i, 1)))
}

func misfit(intensity, mean0, mean1 vec) vec {
	e1, e0 := sub(intensity, mean1), sub(intensity, mean0)
	return sub(mul(e1, e1), mul(e0, e0))
}

func hardForce() {
	function("HardForce", "(force *float32, image *uint8, a, b, c, means *float32, n int)")
	force, image, means := argument("force"), argument("image"), argument("means")
	others := []reg.Register{argument("a"), argument("b"), argument("c")}
	cover("next", 8, func(i reg.Register) {
		k := zero()
		for p, other := range others {
			k = or(k, and(greater(at(other, i, 4), constant(0)), pattern(1<<p)))
		}
		lookUp := func(side int) vec { return instruction(build.VPERMPS).of(k, operand.Mem{Base: means, Disp: 32 * side}) }
		build.VMOVUPS(misfit(intensities(image, i), lookUp(0), lookUp(1)), at(force, i, 4))
	})
	finish()
}

func softForce() {
	function("SoftForce", "(force *float32, image *uint8, a, b, c, means *float32, terms, n int)")
	force, image, means, terms := argument("force"), argument("image"), argument("means"), argument("terms")
	inside := []reg.Register{argument("a"), argument("b"), argument("c")}
	cover("next", 8, func(i reg.Register) {
		var weights [3][2]vec
		for p, row := range inside {
			weights[p] = [2]vec{sub(constant(1), at(row, i, 4)), at(row, i, 4)}
		}
		intensity, sum := intensities(image, i), zero()
		mean := func(index int) vec { return unary(build.VBROADCASTSS, operand.Mem{Base: means, Disp: 4 * index}) }
		for k := range 8 {
			build.Comment(fmt.Sprint("term ", k))
			build.CMPQ(terms, operand.U8(k))
			build.JLE(operand.LabelRef("done"))
			build.VADDPS(mul(misfit(intensity, mean(k), mean(8+k)), weights[0][k&1], weights[1][k>>1&1], weights[2][k>>2]), sum, sum)
		}
		build.Label("done")
		build.VMOVUPS(sum, at(force, i, 4))
	})
	finish()
}

func heaviside() {
	function("Heaviside", "(dst, src, terms *float32, n int)")
	dst, src, terms := argument("dst"), argument("src"), argument("terms")
	cover("next", 8, func(i reg.Register) {
		z := inRegister(at(src, i, 4))
		size := abs(z)
		t := div(least(size, constant(1)), largest(size, constant(1)))
		square, p := mul(t, t), zero()
		for k := range 8 {
			p = add(mul(p, square), unary(build.VBROADCASTSS, operand.Mem{Base: terms, Disp: 4 * k}))
		}
		p = mul(p, t)
		p = choose(greater(size, constant(1)), sub(constant(0.5), p), p)
		build.VMOVUPS(add(or(p, signOf(z)), constant(0.5)), at(dst, i, 4))
	})
	finish()
}
