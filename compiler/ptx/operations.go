package ptx

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/gopherscope/gopherscope/compiler/ir"
)

func (w *writer) constant(t ir.Type, bits uint64) string {
	text := fmt.Sprint(int64(bits))
	switch spare := 64 - 8*t.Size(); {
	case t == ir.Float32:
		text = fmt.Sprintf("0f%08X", bits)
	case t == ir.Float64:
		text = fmt.Sprintf("0d%016X", bits)
	case t == ir.Bool:
		text = fmt.Sprint(-int64(bits))
	case t.Size() == 8:
		text = fmt.Sprintf("0x%X", bits)
	case t.IsSigned():
		text = fmt.Sprint(int64(bits<<spare) >> spare)
	}
	return w.once(t, "mov"+suffix(t), text)
}

func (w *writer) float(t ir.Type, x float64) string { return w.constant(t, t.Bits(x)) }

// operation writes one that depends on its operands alone.
func (w *writer) operation(v *ir.Value, x []string) string {
	switch t := v.Args[0].Type; v.Op {
	case ir.Convert:
		return w.convert(v.Type, t, x[0])
	case ir.Saturate:
		return w.saturate(v.Type, t, x[0])
	case ir.BitCast:
		return w.get(v.Type, "mov"+untyped(t), x[0])
	case ir.Select:
		return w.choose(v.Type, x[0], x[1], x[2])
	case ir.Call:
		return w.call(v.Math.Name, t, x)
	default:
		return w.apply(v.Op, t, x...)
	}
}

// call calls a function of the library, in float64 if it has none for float32.
func (w *writer) call(function string, t ir.Type, x []string) string {
	name := fmt.Sprintf("math%s_%v", function, t)
	if !slices.Contains(w.functions, name) && item(name) == "" {
		wide := make([]string, len(x))
		for i := range x {
			wide[i] = w.convert(ir.Float64, t, x[i])
		}
		if t == ir.Float64 {
			panic("ptx: cuda/src/math.cu has no " + name)
		}
		return w.convert(t, ir.Float64, w.call(function, ir.Float64, wide))
	}
	w.functions = append(w.functions, name)
	r := w.register(t)
	w.do("call", "("+r+")", name, "("+strings.Join(x, ", ")+")")
	return r
}

func (w *writer) choose(t ir.Type, condition, yes, no string) string {
	if t == ir.Bool {
		return w.apply(ir.Or, t, w.apply(ir.And, t, condition, yes), w.apply(ir.AndNot, t, no, condition))
	}
	return w.get(t, "selp"+suffix(t), yes, no, condition)
}

// Every rounding is spelt out, which keeps the assembler from fusing a product with a sum.
var (
	floatNames = map[ir.Op]string{
		ir.Add: "add.rn", ir.Sub: "sub.rn", ir.Mul: "mul.rn", ir.Div: "div.rn", ir.Sqrt: "sqrt.rn", ir.FMA: "fma.rn", ir.Neg: "neg", ir.Abs: "abs",
	}
	roundings    = map[ir.Op]string{ir.Floor: "cvt.rmi", ir.Ceil: "cvt.rpi", ir.Trunc: "cvt.rzi", ir.RoundToEven: "cvt.rni"}
	integerNames = map[ir.Op]string{ir.Add: "add", ir.Sub: "sub", ir.Mul: "mul.lo", ir.Div: "div", ir.Rem: "rem", ir.Min: "min", ir.Max: "max"}
	bitNames     = map[ir.Op]string{ir.And: "and", ir.Or: "or", ir.Xor: "xor"}
	relations    = map[ir.Op]string{ir.Equal: "setp.eq", ir.NotEqual: "setp.ne", ir.Less: "setp.lt", ir.LessEqual: "setp.le"}
)

func (w *writer) apply(op ir.Op, t ir.Type, x ...string) string {
	switch {
	case bitNames[op] != "":
		return w.get(t, bitNames[op]+untyped(t), x...)
	case op == ir.AndNot:
		return w.apply(ir.And, t, x[0], w.get(t, "not"+untyped(t), x[1]))
	case t == ir.Bool && op == ir.NotEqual:
		return w.apply(ir.Xor, t, x...)
	case t == ir.Bool:
		return w.get(t, "not.pred", w.apply(ir.Xor, t, x...))
	case op == ir.NotEqual && t.IsFloat():
		return w.get(ir.Bool, "setp.neu"+suffix(t), x...)
	case relations[op] != "":
		return w.get(ir.Bool, relations[op]+suffix(t), x...)
	case !t.IsFloat():
		return w.integer(op, t, x)
	case floatNames[op] != "":
		return w.get(t, floatNames[op]+suffix(t), x...)
	case roundings[op] != "":
		return w.get(t, roundings[op]+suffix(t)+suffix(t), x...)
	case t == ir.Float32 && w.modern:
		return w.get(t, integerNames[op]+".NaN.f32", x...)
	}
	return w.choose(t, w.get(ir.Bool, "setp.nan"+suffix(t), x...), w.float(t, math.NaN()), w.get(t, integerNames[op]+suffix(t), x...))
}

func (w *writer) integer(op ir.Op, t ir.Type, x []string) string {
	switch op {
	case ir.Neg:
		return w.integer(ir.Sub, t, []string{"0", x[0]})
	case ir.Min, ir.Max:
		return w.get(t, integerNames[op]+suffix(t), x...)
	case ir.Shl, ir.Shr:
		count := w.convert(ir.Uint32, ir.Uint64, w.get(ir.Uint64, "min.u64", x[1], "64"))
		if op == ir.Shr {
			return w.get(t, "shr"+suffix(t), x[0], count)
		}
		return w.wrap(t, w.get(t, "shl"+untyped(t), x[0], count))
	case ir.Div, ir.Rem:
		result := w.get(t, integerNames[op]+suffix(t), x...)
		if t.IsSigned() {
			byMinusOne := "0"
			if op == ir.Div {
				byMinusOne = w.integer(ir.Neg, t, x)
			}
			result = w.choose(t, w.apply(ir.Equal, t, x[1], "-1"), byMinusOne, result)
		}
		return w.choose(t, w.apply(ir.Equal, t, x[1], "0"), "0", result)
	default:
		return w.wrap(t, w.get(t, integerNames[op]+suffix(t), x...))
	}
}

// wrap extends the low bytes of a register, if t has fewer than 4.
func (w *writer) wrap(t ir.Type, x string) string {
	if t.Size() >= 4 {
		return x
	}
	return w.get(t, "bfe"+suffix(t), x, "0", itoa(8*t.Size()))
}

func (w *writer) convert(to, from ir.Type, x string) string {
	cvt := func(rounding string) string { return w.get(to, "cvt"+rounding+suffix(to)+suffix(from), x) }
	switch {
	case to == from:
		return x
	case from == ir.Bool && to.IsFloat():
		return w.choose(to, x, w.float(to, 1), w.float(to, 0))
	case from == ir.Bool:
		return w.choose(to, x, "1", "0")
	case from == ir.Float32 && to == ir.Float64:
		return cvt("")
	case to.IsFloat():
		return cvt(".rn")
	case from.IsFloat():
		return w.truncate(to, from, x)
	case to.Size()/8 == from.Size()/8:
		return w.wrap(to, x)
	}
	return w.wrap(to, cvt(""))
}

// truncate gives for a float that does not fit what amd64 does.
func (w *writer) truncate(to, from ir.Type, x string) string {
	if to == ir.Uint64 {
		top := w.float(from, 0x1p63)
		large := w.apply(ir.Or, to, w.truncate(ir.Int64, from, w.apply(ir.Sub, from, x, top)), w.constant(to, 1<<63))
		return w.choose(to, w.apply(ir.Less, from, x, top), w.truncate(ir.Int64, from, x), large)
	}
	through := ir.Int32
	if to > ir.Int32 {
		through = ir.Int64
	}
	least, most := through.Limits()
	fits := w.apply(ir.Less, from, x, w.float(from, float64(most+1))) // below the least, the instruction saturates to it
	return w.convert(to, through, w.choose(through, fits, w.get(through, "cvt.rzi"+suffix(through)+suffix(from), x), w.constant(through, least)))
}

func (w *writer) saturate(to, from ir.Type, x string) string {
	whole := w.get(to, "cvt.rzi"+suffix(to)+suffix(from), x)
	if least, most := to.Limits(); to.Size() < 4 {
		if whole = w.apply(ir.Min, to, whole, w.constant(to, most)); to.IsSigned() {
			whole = w.apply(ir.Max, to, whole, w.constant(to, least))
		}
	}
	if from == ir.Float32 && to.Size() <= 4 { // only then is NaN 0 already
		return whole
	}
	return w.choose(to, w.apply(ir.Equal, from, x, x), whole, "0")
}
