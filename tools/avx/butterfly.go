package main

import (
	"fmt"
	"math"

	"github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// In this file a vector holds complex numbers as (re, im) pairs, one from each of several lines.

const rowBytes = 64

var pairs = map[string]vec{}

// pair returns a vector of (re, im).
func (p precision) pair(re, im float64) vec {
	name := fmt.Sprintf("pair%d_%x_%x", p.bits, math.Float64bits(re), math.Float64bits(im))
	if pairs[name] == nil {
		pairs[name] = build.GLOBL(name, build.RODATA|build.NOPTR)
		for lane := range p.lanes() {
			if v := []float64{re, im}[lane%2]; p.bits == 32 {
				build.DATA(4*lane, operand.U32(math.Float32bits(float32(v))))
			} else {
				build.DATA(8*lane, operand.U64(math.Float64bits(v)))
			}
		}
	}
	return pairs[name]
}

func (p precision) swapped(z vec) vec {
	out := build.YMM()
	if p.bits == 32 {
		build.VPERMILPS(operand.U8(0b10_11_00_01), z, out)
	} else {
		build.VPERMILPD(operand.U8(0b0101), z, out)
	}
	return out
}

func (p precision) conjugate(z vec) vec   { return xor(z, p.pair(0, math.Copysign(0, -1))) }
func (p precision) timesMinusI(z vec) vec { return p.conjugate(p.swapped(z)) }

// times returns z times the number whose parts fill re and im.
func (p precision) times(z, re, im vec) vec {
	z = inRegister(z)
	out := p.mul.of(p.swapped(z), im)
	p.fmaddsub(re, z, out)
	return out
}

// butterfly passes each result of the forward transform of v to emit, as soon as it is known.
func (p precision) butterfly(v []vec, emit func(k int, z vec)) {
	r := len(v)
	circle := func(k int) (cos, sin vec) {
		s, c := math.Sincos(2 * math.Pi * float64(min(k%r, r-k%r)) / float64(r))
		if k%r > r/2 {
			s = -s
		}
		return p.pair(c, c), p.pair(s, s)
	}
	switch {
	case r == 1:
		emit(0, inRegister(v[0]))
	case r%2 == 0:
		var halves [2][]vec
		for parity := range halves {
			var in []vec
			for k := parity; k < r; k += 2 {
				in = append(in, v[k])
			}
			halves[parity] = make([]vec, r/2)
			p.butterfly(in, func(k int, z vec) { halves[parity][k] = z })
		}
		for k, odd := range halves[1] {
			if 4*k == r {
				odd = p.timesMinusI(odd)
			} else if k > 0 {
				cos, sin := circle(r - k)
				odd = p.times(odd, cos, sin)
			}
			emit(k, p.add.of(halves[0][k], odd))
			emit(k+r/2, p.sub.of(halves[0][k], odd))
		}
	default:
		keep := inRegister
		if r > 7 {
			keep = spill
		}
		first := inRegister(v[0])
		total, sums, differences := first, make([]vec, r), make([]vec, r)
		for j := 1; j <= r/2; j++ {
			sums[j], differences[j] = p.add.of(v[j], v[r-j]), keep(p.sub.of(v[j], v[r-j]))
			total = p.add.of(total, sums[j])
		}
		emit(0, total)
		for k := 1; k <= r/2; k++ {
			along, across := unary(build.VMOVAPS, first), zero()
			for j := 1; j <= r/2; j++ {
				cos, sin := circle(j * k)
				p.fmadd(cos, sums[j], along)
				p.fmadd(sin, inRegister(differences[j]), across)
			}
			across = p.timesMinusI(across)
			emit(k, p.add.of(along, across))
			emit(r-k, p.sub.of(along, across))
		}
	}
}

func butterflies(p precision, radix int) {
	function(fmt.Sprintf("Radix%dOf%d", radix, p.bits), "(tile, twiddles *byte, groups, stride int)")
	tile, groups, apart := argument("tile"), argument("groups"), argument("stride")
	build.CMPQ(apart, operand.U8(1))
	build.JEQ(operand.LabelRef("adjacent"))

	// Rows come in threes, so that few registers address them all.
	build.SHLQ(operand.U8(6), apart)
	end, factors := build.GP64(), build.GP64()
	build.Label("group")
	build.Load(build.Param("twiddles"), factors)
	build.LEAQ(at(tile, apart, 1), end)
	build.Label("row")
	bases := []reg.Register{tile}
	for j := 3; j < radix; j += 3 {
		next := build.GP64()
		build.LEAQ(at(bases[len(bases)-1], apart, 2), next)
		build.ADDQ(apart, next)
		bases = append(bases, next)
	}
	p.bothHalves(radix, func(j int) operand.Mem {
		if j%3 == 0 {
			return operand.Mem{Base: bases[j/3]}
		}
		return at(bases[j/3], apart, j%3)
	}, func(j int, z vec) vec {
		part := func(i int) vec { return unary(p.broadcast, operand.Mem{Base: factors, Disp: (2*(j-1) + i) * p.size()}) }
		return p.times(z, part(0), part(1))
	})
	build.ADDQ(operand.U32(2*(radix-1)*p.size()), factors)
	build.ADDQ(operand.U8(rowBytes), tile)
	build.CMPQ(tile, end)
	build.JLT(operand.LabelRef("row"))
	build.IMUL3Q(operand.U8(radix-1), apart, end)
	build.ADDQ(end, tile)
	build.DECQ(groups)
	build.JNE(operand.LabelRef("group"))
	finish()

	build.Label("adjacent")
	p.bothHalves(radix, func(j int) operand.Mem { return operand.Mem{Base: tile, Disp: j * rowBytes} }, func(_ int, z vec) vec { return z })
	build.ADDQ(operand.U32(radix*rowBytes), tile)
	build.DECQ(groups)
	build.JNE(operand.LabelRef("adjacent"))
	finish()
}

// bothHalves transforms the two vectors of each row in place.
func (p precision) bothHalves(radix int, row func(j int) operand.Mem, twiddle func(j int, z vec) vec) {
	for half := range 2 {
		v := make([]vec, radix)
		for j := range v {
			v[j] = row(j).Offset(32 * half)
		}
		p.butterfly(v, func(j int, z vec) {
			if j > 0 {
				z = twiddle(j, z)
			}
			build.VMOVUPS(z, v[j])
		})
	}
}
