package cpu

import (
	"math"

	"github.com/gopherscope/gopherscope/compiler/ir"
)

// Expand writes the commonest functions of package math in operations that have machine code. Each is a power series on
// a reduced range, within an ulp or two. Operands for which a formula does not hold are left to Go's function.
func Expand(b *ir.Builder, f *ir.Function, args []*ir.Value) *ir.Value {
	t := args[0].Type
	formula := formulas[f.Name]
	if !native() || formula.write == nil || t == ir.Float64 && formula.widens {
		return nil
	}
	e := expansion{b, t, t == ir.Float32}
	if formula.widens || f.Name == "Pow" {
		e.t = ir.Float64
	}
	var x [2]number
	for i, arg := range args {
		x[i] = e.of(b.Convert(e.t, arg))
	}
	y, holds := formula.write(e, x[0], x[1])
	if holds == nil {
		return b.Convert(t, y.Value)
	}
	return b.Mend(f, b.Convert(t, y.Value), b.Not(holds), args...)
}

// A formula gives a function's value, and where that holds unless it always does.
type formula struct {
	write  func(e expansion, x, y number) (value number, holds *ir.Value)
	widens bool // it is for float32 alone, and computes in float64
}

var formulas = map[string]formula{
	"Exp": {func(e expansion, x, _ number) (number, *ir.Value) { return e.exp(x), nil }, false},
	"Log": {func(e expansion, x, _ number) (number, *ir.Value) { return e.log(x), nil }, false},
	"Sin": {func(e expansion, x, _ number) (number, *ir.Value) { return e.sine(x, 0), e.modest(x) }, false},
	"Pow": {expansion.pow, false},
	"Cos": {func(e expansion, x, _ number) (number, *ir.Value) { return e.sine(x, 1), e.modest(x) }, false},

	"Log10": {func(e expansion, x, _ number) (number, *ir.Value) { return e.log(x).mul(1 / math.Ln10), nil }, true},
	"Log2":  {func(e expansion, x, _ number) (number, *ir.Value) { return e.log(x).mul(1 / math.Ln2), nil }, true},
	"Tan":   {expansion.tan, true},
	"Tanh":  {expansion.tanh, true},
	"Expm1": {func(e expansion, x, _ number) (number, *ir.Value) {
		return e.copysign(e.lessOne(x.within(200)), x), nil
	}, true},
	"Log1p": {func(e expansion, x, _ number) (number, *ir.Value) {
		return e.choose(x.abs().below(0x1p-26), x, e.log(x.add(1.0))), nil
	}, true},
	"Asin":  {func(e expansion, x, _ number) (number, *ir.Value) { return e.atan2(x, x.otherSide()) }, true},
	"Acos":  {func(e expansion, x, _ number) (number, *ir.Value) { return e.atan2(x.otherSide(), x) }, true},
	"Atan":  {func(e expansion, x, _ number) (number, *ir.Value) { return e.atan2(x, e.of(1.0)) }, true},
	"Atan2": {expansion.atan2, true},
	"Hypot": {expansion.hypot, true},
}

type expansion struct {
	*ir.Builder
	t      ir.Type // that it computes in
	single bool    // the result is a float32
}

// byType returns the first for float32 and the second for float64.
func byType[T any](e expansion, single, double T) T {
	if e.t == ir.Float32 {
		return single
	}
	return double
}

// A number is a float that formulas can be written on. Its methods take a number, an *ir.Value or a float64.
type number struct {
	*ir.Value
	e expansion
}

func (e expansion) of(x any) number {
	switch x := x.(type) {
	case float64:
		return number{e.Float(e.t, x), e}
	case *ir.Value:
		return number{x, e}
	}
	return x.(number)
}

func (x number) apply(op ir.Op, others ...any) number {
	args := []*ir.Value{x.Value}
	for _, other := range others {
		args = append(args, x.e.of(other).Value)
	}
	return x.e.of(x.e.Apply(op, args...))
}

func (x number) add(y any) number      { return x.apply(ir.Add, y) }
func (x number) sub(y any) number      { return x.apply(ir.Sub, y) }
func (x number) mul(y any) number      { return x.apply(ir.Mul, y) }
func (x number) div(y any) number      { return x.apply(ir.Div, y) }
func (x number) fma(y, z any) number   { return x.apply(ir.FMA, y, z) }
func (x number) abs() number           { return x.apply(ir.Abs) }
func (x number) below(y any) *ir.Value { return x.apply(ir.Less, y).Value }
func (x number) bits() *ir.Value       { return x.e.BitCast(byType(x.e, ir.Uint32, ir.Uint64), x.Value) }

func (e expansion) choose(condition *ir.Value, yes, no any) number {
	return e.of(condition).apply(ir.Select, yes, no)
}

func (e expansion) word(op ir.Op, x *ir.Value, n uint64) *ir.Value {
	if op == ir.Shl || op == ir.Shr {
		return e.Apply(op, x, e.Const(ir.Uint64, n))
	}
	return e.Apply(op, x, e.Const(x.Type, n))
}

func (e expansion) fromBits(x *ir.Value) number { return e.of(e.BitCast(e.t, x)) }

// series returns the sum of coefficient(k) x^k over the terms that the precision needs. Even and odd terms are added
// apart, so that two operations are under way.
func (e expansion) series(x number, single, double int, coefficient func(k int) float64) number {
	terms := double
	if e.single {
		terms = single
	}
	square := x.mul(x)
	var halves [2]number
	for k := terms - 1; k >= 0; k-- {
		if k >= terms-2 {
			halves[k%2] = e.of(coefficient(k))
		} else {
			halves[k%2] = halves[k%2].fma(square, coefficient(k))
		}
	}
	return halves[1].fma(x, halves[0])
}

func inverseFactorial(n int) float64 { return 1 / math.Round(math.Gamma(float64(n+1))) }

// fraction returns the bits of a float's fraction, and bias that of its exponent.
func (e expansion) fraction() uint64 { return byType[uint64](e, 23, 52) }
func (e expansion) bias() uint64     { return byType[uint64](e, 127, 1023) }

// shifter returns a float that rounds a small one that is added to it, which the low bits of the sum then hold.
func (e expansion) shifter() float64 { return byType(e, 0x1.8p23, 0x1.8p52) }

// ln 2 and π/2 in pieces: the nearest float, and the nearest to what is then left.
var (
	ln2    = [2][]float64{{0x1.62e43p-1, math.Ln2 - 0x1.62e43p-1}, {0x1.62e42fefa39efp-1, math.Ln2 - 0x1.62e42fefa39efp-1}}
	halfPi = [2][]float64{
		{0x1.921fb6p0, -0x1.777a5cp-25, math.Pi/2 - 0x1.921fb6p0 + 0x1.777a5cp-25},
		{0x1.921fb54442d18p0, math.Pi/2 - 0x1.921fb54442d18p0},
	}
)

// reduce returns x less the nearest multiple of a constant, and which that is, added to the shifter.
func (e expansion) reduce(x number, constant [2][]float64) (rest, shifted number) {
	pieces := byType(e, constant[0], constant[1])
	shifted = x.fma(1/constant[1][0], e.shifter())
	for _, piece := range pieces {
		x = shifted.sub(e.shifter()).fma(-piece, x)
	}
	return x, shifted
}

// power returns 2 to the power of what has been added to the shifter.
func (e expansion) power(shifted number) number {
	return e.fromBits(e.word(ir.Shl, e.word(ir.Add, shifted.bits(), e.bias()), e.fraction()))
}

// expm1 returns e^r - 1, where x is r + n ln 2, and n added to the shifter.
func (e expansion) expm1(x number) (y, shifted number) {
	r, shifted := e.reduce(x, ln2)
	return e.series(r, 7, 12, func(k int) float64 { return inverseFactorial(k + 2) }).fma(r.mul(r), r), shifted
}

func (x number) within(limit float64) number { return x.apply(ir.Max, -limit).apply(ir.Min, limit) }

func (e expansion) exp(x number) number {
	if e.single && e.t == ir.Float64 {
		y, shifted := e.expm1(x.within(200))
		return y.fma(e.power(shifted), e.power(shifted))
	}
	// The power goes in two halves, each of which is an ordinary number even where the result is not.
	y, shifted := e.expm1(x.within(byType(e, 110.0, 800)))
	half := shifted.sub(e.shifter()).fma(0.5, e.shifter())
	rest := e.fromBits(e.Apply(ir.Sub, shifted.bits(), half.bits()))
	return y.fma(e.power(half), e.power(half)).mul(e.power(rest))
}

// split takes x as (1+f) 2^n, where 1+f lies between √½ and √2.
func (e expansion) split(x number) (f, n number) {
	normal, offset := x, e.of(e.shifter()+float64(e.bias()+1))
	if !e.single || e.t == ir.Float32 {
		tiny := x.below(byType(e, 0x1p-126, 0x1p-1022))
		normal, offset = x.mul(e.choose(tiny, 0x1p54, 1.0)), e.choose(tiny, offset.add(54.0), offset)
	}
	root := e.t.Bits(math.Sqrt2 / 2)
	moved := e.word(ir.Add, normal.bits(), (e.bias()+1)<<e.fraction()-root)
	n = e.fromBits(e.word(ir.Or, e.word(ir.Shr, moved, e.fraction()), e.t.Bits(e.shifter()))).sub(offset)
	return e.fromBits(e.word(ir.Add, e.word(ir.And, moved, 1<<e.fraction()-1), root)).sub(1.0), n
}

func atanhTerm(k int) float64 { return 2 / float64(2*k+3) }

// log takes ln(1+f) as 2 atanh(s), with s = f/(2+f).
func (e expansion) log(x number) number {
	f, n := e.split(x)
	s, pieces := f.div(f.add(2.0)), byType(e, ln2[0], ln2[1])
	rest := e.series(s.mul(s), byType(e, 4, 6), 10, atanhTerm).fma(s.mul(s), f.apply(ir.Neg))
	y := n.fma(pieces[0], s.fma(rest, n.fma(pieces[1], f)))
	ordinary := e.Apply(ir.And, e.of(0.0).below(x), x.below(math.Inf(1)))
	return e.choose(ordinary, y, e.choose(x.apply(ir.Equal, 0.0).Value, math.Inf(-1), e.choose(x.below(0.0), math.NaN(), x)))
}

// modest reports whether an angle is small enough for the pieces of π/2.
func (e expansion) modest(x number) *ir.Value { return x.abs().below(byType(e, 1e5, 1e6)) }

// sine returns the sine of x plus some quarter turns.
func (e expansion) sine(x number, quarters uint64) number {
	r, shifted := e.reduce(x, halfPi)
	square := r.mul(r)
	alternating := func(first int) func(int) float64 {
		return func(k int) float64 { return float64(k%2*2-1) * inverseFactorial(2*k+first) }
	}
	sin := e.series(square, byType(e, 4, 5), 8, alternating(3)).fma(square.mul(r), r)
	cos := e.series(square, 5, 8, alternating(2)).fma(square, 1.0)
	turned := e.word(ir.Add, shifted.bits(), quarters)
	y := e.choose(e.word(ir.Equal, e.word(ir.And, turned, 1), 0), sin, cos)
	y = e.fromBits(e.Apply(ir.Xor, y.bits(), e.word(ir.Shl, e.word(ir.Shr, turned, 1), byType[uint64](e, 31, 63))))
	if quarters == 0 {
		return e.choose(x.apply(ir.Equal, 0.0).Value, x, y) // which keeps the sign of a zero
	}
	return y
}

func (e expansion) tan(x, _ number) (number, *ir.Value) {
	return e.sine(x, 0).div(e.sine(x, 1)), e.modest(x)
}

func (e expansion) copysign(size, sign number) number {
	return e.of(e.Function("Copysign", size.Value, sign.Value))
}

// lessOne returns e^x - 1, where e^x is an ordinary number.
func (e expansion) lessOne(x number) number {
	y, shifted := e.expm1(x)
	return y.fma(e.power(shifted), e.power(shifted).sub(1.0))
}

// otherSide returns the root of 1 - x².
func (x number) otherSide() number { return x.apply(ir.Neg).fma(x, 1.0).apply(ir.Sqrt) }

func (e expansion) tanh(x, _ number) (number, *ir.Value) {
	y := e.lessOne(x.abs().apply(ir.Min, 20.0).mul(2.0))
	return e.copysign(y.div(y.add(2.0)), x), nil
}

func (e expansion) pow(x, y number) (number, *ir.Value) {
	half, holds := y.mul(0.5), e.Apply(ir.And, x.abs().add(y.abs()).below(math.Inf(1)), y.apply(ir.NotEqual, 0.0).Value)
	var size number
	if e.single {
		size = e.exp(e.log(x.abs()).mul(y))
	} else {
		size, holds = e.precisePower(x.abs(), y), e.Apply(ir.And, holds, y.abs().below(32.0))
	}
	whole, odd := y.apply(ir.Equal, y.apply(ir.Floor)).Value, half.apply(ir.NotEqual, half.apply(ir.Floor)).Value
	signed := e.choose(whole, e.choose(odd, e.copysign(size, x), size), e.choose(x.below(0.0), math.NaN(), size))
	return signed, holds
}

// precisePower keeps the logarithm as the sum of two floats, which is enough for a modest y.
func (e expansion) precisePower(x, y number) number {
	const short = 0x1.62e42fefa38p-1 // ln 2, in so few bits that its multiples are exact
	f, n := e.split(x)
	s := f.div(f.add(2.0))
	square, missed := s.mul(s), s.apply(ir.Neg).fma(f, s.fma(-2.0, f)).mul(e.of(1.0).sub(s)) // twice what s falls short by
	rough := n.fma(short, s.mul(2.0))
	rest := e.series(square, 0, 11, atanhTerm).fma(square.mul(s), missed.fma(square, missed)).add(n.fma(math.Ln2-short, s.fma(2.0, n.fma(short, rough.apply(ir.Neg)))))
	high := rough.add(rest)
	power := high.mul(y)
	size := e.exp(power).mul(rest.sub(high.sub(rough)).fma(y, high.fma(y, power.apply(ir.Neg))).add(1.0))
	return e.choose(x.apply(ir.Equal, 0.0).Value, e.choose(y.below(0.0), math.Inf(1), 0.0), size)
}

// atan2 brings the angle within π/8 of 0 or of π/4.
func (e expansion) atan2(y, x number) (number, *ir.Value) {
	steep := x.abs().below(y.abs())
	small, large := e.choose(steep, x.abs(), y.abs()), e.choose(steep, y.abs(), x.abs())
	diagonal := large.mul(math.Sqrt2 - 1).below(small)
	t := e.choose(diagonal, small.sub(large), small).div(e.choose(diagonal, small.add(large), large.add(0x1p-1000)))
	angle := e.series(t.mul(t), 11, 0, func(k int) float64 { return float64(1-k%2*2) / float64(2*k+1) }).fma(t, e.choose(diagonal, math.Pi/4, 0.0))
	angle = e.choose(steep, e.of(math.Pi/2).sub(angle), angle)
	angle = e.choose(e.copysign(e.of(1.0), x).below(0.0), e.of(math.Pi).sub(angle), angle)
	return e.copysign(angle, y), x.abs().add(y.abs()).below(math.Inf(1))
}

func (e expansion) hypot(x, y number) (number, *ir.Value) {
	squares := x.fma(x, y.mul(y))
	return squares.apply(ir.Sqrt), squares.apply(ir.Equal, squares).Value
}
