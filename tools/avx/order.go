package main

import (
	"fmt"

	"github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// An ordering is what differs between loops that compare bytes, float32 and float64.
type ordering struct {
	element         string
	size            int
	least, greatest instruction
	compare         func(predicate, a, b, out operand.Op) // nil where there is no NaN
}

func orderLoops() {
	for _, o := range []ordering{
		{"uint8", 1, build.VPMINUB, build.VPMAXUB, nil},
		{"float32", 4, build.VMINPS, build.VMAXPS, func(p, a, b, out operand.Op) { build.VCMPPS(p, a, b, out) }},
		{"float64", 8, build.VMINPD, build.VMAXPD, func(p, a, b, out operand.Op) { build.VCMPPD(p, a, b, out) }},
	} {
		extreme(o, "Least", o.least)
		extreme(o, "Greatest", o.greatest)
		network(o)
	}
}

// orderVectors is how many vectors these loops take at a time.
const orderVectors = 4

func extreme(o ordering, name string, pick instruction) {
	function(fmt.Sprint(name, 8*o.size), fmt.Sprintf("(dst, src *%s, offsets *int, taps, n int)", o.element))
	dst, src, offsets, taps := argument("dst"), argument("src"), argument("offsets"), argument("taps")
	cover("step", orderVectors*32/o.size, func(i reg.Register) {
		var best, undefined [orderVectors]vec
		k, row := build.GP64(), build.GP64()
		build.MOVQ(operand.Mem{Base: offsets}, row)
		build.ADDQ(i, row)
		for v := range best {
			if best[v] = inRegister(at(src, row, o.size).Offset(32 * v)); o.compare != nil {
				undefined[v] = zero()
			}
		}
		build.MOVQ(taps, k)
		build.Label("tap")
		build.MOVQ(at(offsets, k, 8).Offset(-8), row)
		build.ADDQ(i, row)
		for v := range best {
			next := inRegister(at(src, row, o.size).Offset(32 * v))
			if pick(next, best[v], best[v]); o.compare != nil {
				const unordered = 3
				o.compare(operand.U8(unordered), next, next, next)
				build.VORPS(next, undefined[v], undefined[v])
			}
		}
		build.DECQ(k)
		build.JNZ(operand.LabelRef("tap"))
		for v, b := range best {
			if o.compare != nil {
				b = or(b, undefined[v])
			}
			build.VMOVUPS(b, at(dst, i, o.size).Offset(32*v))
		}
	})
	finish()
}

// network copies what lies at each offset to a wire, orders pairs of wires, and stores one. Wires go by their offsets in bytes.
func network(o ordering) {
	function(fmt.Sprint("Network", 8*o.size), fmt.Sprintf("(dst, src *%s, offsets *int, taps int, wires *byte, pairs *[2]uint32, count, result, n int)", o.element))
	dst, src, offsets, wires, pairs := argument("dst"), argument("src"), argument("offsets"), argument("wires"), argument("pairs")
	move := func(from, to operand.Mem) {
		for v := range orderVectors {
			build.VMOVUPS(inRegister(from.Offset(32*v)), to.Offset(32*v))
		}
	}
	cover("step", orderVectors*32/o.size, func(i reg.Register) {
		k, a, b := argument("taps"), build.GP64(), build.GP64()
		build.MOVQ(wires, b)
		build.Label("tap")
		build.MOVQ(at(offsets, k, 8).Offset(-8), a)
		build.ADDQ(i, a)
		move(at(src, a, o.size), operand.Mem{Base: b})
		build.ADDQ(operand.I32(32*orderVectors), b)
		build.DECQ(k)
		build.JNZ(operand.LabelRef("tap"))

		left, pair := argument("count"), build.GP64()
		build.MOVQ(pairs, pair)
		build.Label("pair")
		build.MOVL(operand.Mem{Base: pair}, a.As32())
		build.MOVL(operand.Mem{Base: pair, Disp: 4}, b.As32())
		build.ADDQ(wires, a)
		build.ADDQ(wires, b)
		for v := range orderVectors {
			low, high := operand.Mem{Base: a, Disp: 32 * v}, operand.Mem{Base: b, Disp: 32 * v}
			x, y := inRegister(low), inRegister(high)
			build.VMOVUPS(o.least.of(x, y), low)
			build.VMOVUPS(o.greatest.of(x, y), high)
		}
		build.ADDQ(operand.U8(8), pair)
		build.DECQ(left)
		build.JNZ(operand.LabelRef("pair"))
		move(at(wires, argument("result"), 1), at(dst, i, o.size))
	})
	finish()
}
