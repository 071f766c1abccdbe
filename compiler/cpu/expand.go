package cpu

import (
	"math"

	"github.com/gopherscope/gopherscope/compiler/ir"
)

// Expand writes the commonest functions of package math in operations that have machine code. They compute in float64.
// Series are cut where float32 results are rounded correctly all but once in hundreds, and float64 within two ulps.
// Operands for which a formula does not hold are left to Go's function.
func Expand(b *ir.Builder, f *ir.Function, args []*ir.Value) *ir.Value {
	t := args[0].Type
	formula := formulas[f.Name]
	if !native() || formula.write == nil || t == ir.Float64 && !formula.double {
		return nil
	}
	e := expansion{b, t == ir.Float32}
	var wide [2]number
	for i, arg := range args {
		wide[i] = e.of(b.Convert(ir.Float64, arg))
	}
	y, holds := formula.write(e, wide[0], wide[1])
	if holds == nil {
		return b.Convert(t, y.Value)
	}
	return b.Mend(f, b.Convert(t, y.Value), b.Not(holds), args...)
}

// A formula gives a function's value, and where that holds unless it always does.
type formula struct {
	write  func(e expansion, x, y number) (value number, holds *ir.Value)
	double bool // it is exact enough for float64
}

var formulas = map[string]formula{
	"Exp": {func(e expansion, x, _ number) (number, *ir.Value) { return e.exp(x), nil }, true},
	"Log": {func(e expansion, x, _ number) (number, *ir.Value) { return e.log(x), nil }, true},
	"Sin": {func(e expansion, x, _ number) (number, *ir.Value) { return e.sine(x, 0), x.abs().below(largeAngle) }, true},
	"Cos": {func(e expansion, x, _ number) (number, *ir.Value) { return e.sine(x, 1), x.abs().below(largeAngle) }, true},

	"Log10": {func(e expansion, x, _ number) (number, *ir.Value) { return e.log(x).mul(1 / math.Ln10), nil }, false},
	"Log2":  {func(e expansion, x, _ number) (number, *ir.Value) { return e.log(x).mul(1 / math.Ln2), nil }, false},
	"Tan":   {expansion.tan, false},
	"Tanh":  {expansion.tanh, false},
	"Pow":   {expansion.pow, false},
	"Atan":  {func(e expansion, x, _ number) (number, *ir.Value) { return e.atan2(x, e.of(1.0)) }, false},
	"Atan2": {expansion.atan2, false},
	"Hypot": {expansion.hypot, false},
}

type expansion struct {
	*ir.Builder
	single bool
}

// A number is a Float64 that formulas can be written on. Its methods take a number, an *ir.Value or a float64.
type number struct {
	*ir.Value
	e expansion
}

func (e expansion) of(x any) number {
	switch x := x.(type) {
	case float64:
		return number{e.Float(ir.Float64, x), e}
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
func (x number) bits() *ir.Value       { return x.e.BitCast(ir.Uint64, x.Value) }

func (e expansion) choose(condition *ir.Value, yes, no any) number {
	return e.of(condition).apply(ir.Select, yes, no)
}

func (e expansion) word(op ir.Op, x *ir.Value, n uint64) *ir.Value {
	return e.Apply(op, x, e.Const(ir.Uint64, n))
}

func (e expansion) fromBits(x *ir.Value) number { return e.of(e.BitCast(ir.Float64, x)) }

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

// Adding this to a small float rounds it to a whole number, which the low bits of the sum then hold.
const shifter = 0x1.8p52

// ln 2 and π/2 as the nearest float64, and what that leaves.
const (
	ln2High    = 0x1.62e42fefa39efp-1
	ln2Low     = math.Ln2 - ln2High
	halfPiHigh = 0x1.921fb54442d18p0
	halfPiLow  = math.Pi/2 - halfPiHigh
)

// power returns 2 to the power of what has been added to the shifter.
func (e expansion) power(shifted number) number {
	return e.fromBits(e.word(ir.Shl, e.word(ir.Add, shifted.bits(), 1023), 52))
}

// expm1 returns e^r - 1, where x is r + n ln 2, and n added to the shifter.
func (e expansion) expm1(x number) (y, shifted number) {
	shifted = x.fma(1/math.Ln2, shifter)
	n := shifted.sub(shifter)
	r := n.fma(-ln2High, x)
	if !e.single {
		r = n.fma(-ln2Low, r)
	}
	return e.series(r, 7, 12, func(k int) float64 { return inverseFactorial(k + 2) }).fma(r.mul(r), r), shifted
}

func (x number) within(limit float64) number { return x.apply(ir.Max, -limit).apply(ir.Min, limit) }

func (e expansion) exp(x number) number {
	if e.single {
		y, shifted := e.expm1(x.within(200))
		return y.fma(e.power(shifted), e.power(shifted))
	}
	// The power goes in two halves, each of which is an ordinary number even where the result is not.
	y, shifted := e.expm1(x.within(800))
	n := shifted.sub(shifter)
	half := n.fma(0.5, shifter)
	return y.add(1.0).mul(e.power(half)).mul(e.power(n.sub(half.sub(shifter)).add(shifter)))
}

// log takes x as (1+f) 2^n, where 1+f lies between √½ and √2, and ln(1+f) as 2 atanh(s) with s = f/(2+f).
func (e expansion) log(x number) number {
	normal, bias := x, e.of(shifter+1024)
	if !e.single {
		tiny := x.below(0x1p-1022)
		normal, bias = x.mul(e.choose(tiny, 0x1p54, 1.0)), e.choose(tiny, shifter+1024+54, bias)
	}
	root := math.Float64bits(math.Sqrt2 / 2)
	moved := e.word(ir.Add, normal.bits(), 1024<<52-root)
	n := e.fromBits(e.word(ir.Or, e.word(ir.Shr, moved, 52), math.Float64bits(shifter))).sub(bias)
	f := e.fromBits(e.word(ir.Add, e.word(ir.And, moved, 1<<52-1), root)).sub(1.0)
	s := f.div(f.add(2.0))
	rest := e.series(s.mul(s), 6, 10, func(k int) float64 { return 2 / float64(2*k+3) }).mul(s.mul(s))
	y := n.fma(ln2High, n.fma(ln2Low, s.fma(rest.sub(f), f)))
	ordinary := e.Apply(ir.And, e.of(0.0).below(x), x.below(math.Inf(1)))
	return e.choose(ordinary, y, e.choose(x.apply(ir.Equal, 0.0).Value, math.Inf(-1), e.choose(x.below(0.0), math.NaN(), x)))
}

// largeAngle is where two parts of π/2 stop being enough.
const largeAngle = 1e6

// sine returns the sine of x plus some quarter turns.
func (e expansion) sine(x number, quarters uint64) number {
	shifted := x.fma(2/math.Pi, shifter)
	n := shifted.sub(shifter)
	r := n.fma(-halfPiLow, n.fma(-halfPiHigh, x))
	square := r.mul(r)
	alternating := func(first int) func(int) float64 {
		return func(k int) float64 { return float64(k%2*2-1) * inverseFactorial(2*k+first) }
	}
	sin := e.series(square, 5, 8, alternating(3)).fma(square.mul(r), r)
	cos := e.series(square, 5, 8, alternating(2)).fma(square, 1.0)
	turned := e.word(ir.Add, shifted.bits(), quarters)
	y := e.choose(e.word(ir.Equal, e.word(ir.And, turned, 1), 0), sin, cos)
	y = e.fromBits(e.Apply(ir.Xor, y.bits(), e.word(ir.Shl, e.word(ir.Shr, turned, 1), 63)))
	if quarters == 0 {
		return e.choose(x.apply(ir.Equal, 0.0).Value, x, y) // which keeps the sign of a zero
	}
	return y
}

func (e expansion) tan(x, _ number) (number, *ir.Value) {
	return e.sine(x, 0).div(e.sine(x, 1)), x.abs().below(largeAngle)
}

func (e expansion) copysign(size, sign number) number {
	return e.of(e.Function("Copysign", size.Value, sign.Value))
}

func (e expansion) tanh(x, _ number) (number, *ir.Value) {
	y, shifted := e.expm1(x.abs().apply(ir.Min, 20.0).mul(2.0))
	scale := e.power(shifted)
	y = y.fma(scale, scale.sub(1.0))
	return e.copysign(y.div(y.add(2.0)), x), nil
}

func (e expansion) pow(x, y number) (number, *ir.Value) {
	size, half := e.exp(e.log(x.abs()).mul(y)), y.mul(0.5)
	whole, odd := y.apply(ir.Equal, y.apply(ir.Floor)).Value, half.apply(ir.NotEqual, half.apply(ir.Floor)).Value
	signed := e.choose(whole, e.choose(odd, e.copysign(size, x), size), e.choose(x.below(0.0), math.NaN(), size))
	finite := x.abs().add(y.abs()).below(math.Inf(1))
	return signed, e.Apply(ir.And, finite, y.apply(ir.NotEqual, 0.0).Value)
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
