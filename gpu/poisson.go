package gpu

import (
	"math"

	"github.com/gopherscope/gopherscope/compiler/ir"
	"github.com/gopherscope/gopherscope/gpu/core"
	"github.com/gopherscope/gopherscope/internal/numeric"
)

// Poisson returns a random count for each element, whose mean is that element, as a float like those of [Array.Sqrt].
// A mean that is negative, NaN or above 2^40 gives NaN. Element i depends only on the seed, i and its mean; the devices
// agree but for draws that rounding decides.
func (a *Array) Poisson(seed int) *Array {
	x := a.node()
	needReal("Poisson", typeOf(x))
	key := x.Device.Scalar(Uint64.core(), [2]uint64{numeric.SplitMix(uint64(seed), 3)})
	return hand(core.Apply(opPoisson, typeOf(x).inexact().core(), core.AsTheyAre, x.Shape, x, key, a.Device().count(x.Shape)))
}

// opPoisson takes the mean, a key and the element's place.
var opPoisson = core.Define("Poisson", 300, func(w writer, x ...number) number {
	p := poisson{w, w.Convert(ir.Float64, x[0][0]), scrambled(w, x[1][0], w.Convert(ir.Uint64, x[2][0]))}
	valid := w.Apply(ir.And, p.op(ir.LessEqual, 0.0, p.mean), p.op(ir.LessEqual, p.mean, 0x1p40))
	const large = 10.0
	count := w.Either(w.Apply(ir.And, valid, p.op(ir.LessEqual, large, p.mean)), p.rejection, func() number { return p.search(valid) })
	return number{w.Apply(ir.Select, valid, count[0], w.Float(ir.Float64, math.NaN()))}
})

type poisson struct {
	writer
	mean, key *ir.Value
}

// op applies an operation to values and float64 constants.
func (p poisson) op(op ir.Op, operands ...any) *ir.Value {
	args := make([]*ir.Value, len(operands))
	for i, operand := range operands {
		if args[i], _ = operand.(*ir.Value); args[i] == nil {
			args[i] = p.Float(ir.Float64, operand.(float64))
		}
	}
	return p.Apply(op, args...)
}

// search walks up the distribution until it passes a uniform number.
func (p poisson) search(valid *ir.Value) number {
	const most = 100.0 // beyond it, only rounding is left of the distribution
	u := fraction(p.writer, p.key, p.Const(ir.Uint64, 0), 53, 0)
	chance := p.Function("Exp", p.op(ir.Neg, p.mean))
	return p.While(number{p.Float(ir.Float64, 0), chance, chance}, func(s number) *ir.Value {
		return p.op(ir.And, p.op(ir.And, valid, p.op(ir.LessEqual, s[2], u)), p.op(ir.Less, s[0], most))
	}, func(s number) number {
		k := p.op(ir.Add, s[0], 1.0)
		chance := p.op(ir.Div, p.op(ir.Mul, s[1], p.mean), k)
		return number{k, chance, p.op(ir.Add, s[2], chance)}
	})[:1]
}

// rejection is Hörmann's transformed rejection with a squeeze (PTRS, 1993). It accepts three draws in four or more.
func (p poisson) rejection() number {
	line := func(slope, x, offset any) *ir.Value { return p.op(ir.Add, p.op(ir.Mul, slope, x), offset) }
	b := line(2.53, p.op(ir.Sqrt, p.mean), 0.931)
	a, sure := line(0.02483, b, -0.059), p.op(ir.Sub, 0.9277, p.op(ir.Div, 3.6224, p.op(ir.Sub, b, 2.0)))
	one := p.Const(ir.Uint64, 1)
	return p.While(number{p.Float(ir.Float64, 0), p.Const(ir.Bool, 1), one}, func(s number) *ir.Value { return s[1] }, func(s number) number {
		second := p.op(ir.Add, s[2], one)
		u, v := p.op(ir.Sub, fraction(p.writer, p.key, s[2], 53, 0), 0.5), fraction(p.writer, p.key, second, 53, 1)
		edge := p.op(ir.Sub, 0.5, p.op(ir.Abs, u))
		k := p.op(ir.Floor, line(line(2.0, p.op(ir.Div, a, edge), b), u, p.op(ir.Add, p.mean, 0.43)))
		squeezed := p.op(ir.And, p.op(ir.LessEqual, 0.07, edge), p.op(ir.LessEqual, v, sure))
		again := p.Either(squeezed, func() number { return number{p.Const(ir.Bool, 0)} }, func() number {
			hat := p.op(ir.Add, 1.1239, p.op(ir.Div, 1.1328, p.op(ir.Sub, b, 3.4)))
			drawn := p.Function("Log", p.op(ir.Div, p.op(ir.Mul, v, hat), p.op(ir.Add, p.op(ir.Div, a, p.op(ir.Mul, edge, edge)), b)))
			chance := p.op(ir.Sub, line(k, p.Function("Log", p.mean), p.op(ir.Neg, p.mean)), p.Function("lgamma", p.op(ir.Add, k, 1.0)))
			return number{p.Not(p.op(ir.And, p.op(ir.LessEqual, 0.0, k), p.op(ir.LessEqual, drawn, chance)))}
		})
		return number{k, again[0], p.op(ir.Add, second, one)}
	})[:1]
}
