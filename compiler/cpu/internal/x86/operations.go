package x86

import (
	"math"

	"github.com/gopherscope/gopherscope/compiler/ir"
)

// Supports reports whether an operation has machine code.
func Supports(v *ir.Value) bool {
	switch t := v.Type; v.Op {
	case ir.Div:
		return t.IsFloat()
	case ir.Rem:
		return false
	case ir.Shl, ir.Shr:
		return t == ir.Uint64 || t == ir.Int64 && v.Op == ir.Shl || t < ir.Int64 && v.Args[1].Op == ir.Constant
	case ir.Convert, ir.Saturate:
		from := v.Args[0].Type
		big := func(t ir.Type) bool { return t >= ir.Uint32 && t <= ir.Uint64 }
		lacking := from.IsFloat() && big(t) || big(from) && t == ir.Float32
		return !lacking
	default:
		return v.Op <= ir.BitCast
	}
}

func (w *writer) operation(v *ir.Value) (n number) {
	t := v.Args[0].Type
	switch v.Op {
	case ir.BitCast:
		return w.operand(v.Args[0])
	case ir.Convert:
		return w.convert(v.Type, t, w.operand(v.Args[0]))
	case ir.Saturate:
		return w.saturate(v.Type, t, w.operand(v.Args[0]))
	case ir.Select:
		mask, yes, no := w.operand(v.Args[0]), w.operand(v.Args[1]), w.operand(v.Args[2])
		if width(v.Type) == 1 {
			mask = w.spread(vpmovsxdq, mask[0])
		}
		return halves(v.Type, func(i int) vector { return w.blend(width(v.Type), mask[i], yes[i], no[i]) })
	}
	if bound := v.Args[len(v.Args)-1]; t.IsFloat() && (v.Op == ir.Min || v.Op == ir.Max) && isOrdinary(bound) {
		x, y := w.operand(bound), w.operand(v.Args[0])
		return halves(t, func(i int) vector { return w.two([...]pair{vmin, vmax}[v.Op-ir.Min][width(t)], x[i], y[i]) })
	}
	var x [3]number
	for i, arg := range v.Args {
		if i == 1 && (v.Op == ir.Shl || v.Op == ir.Shr) && width(t) == 0 {
			x[i][0] = w.literal(0, min(arg.Bits, 32))
		} else {
			x[i] = w.operand(arg)
		}
	}
	n = halves(t, func(i int) vector {
		if t.IsFloat() {
			return w.float(v.Op, t, x[0][i], x[1][i], x[2][i])
		}
		return w.integer(v.Op, t, x[0][i], x[1][i])
	})
	if v.Type == ir.Bool && width(t) == 1 {
		return number{w.lower(n)}
	}
	return n
}

// isOrdinary reports whether a float is a constant other than 0 and NaN, beside which an extreme takes one instruction.
func isOrdinary(v *ir.Value) bool {
	_, infinity := v.Type.Limits()
	size := v.Bits &^ v.Type.Bits(math.Copysign(0, -1))
	return v.Op == ir.Constant && size > 0 && size <= infinity
}

func halves(t ir.Type, each func(half int) vector) (n number) {
	for i := range 1 + width(t) {
		n[i] = each(i)
	}
	return n
}

func (w *writer) blend(wide int, mask, yes, no vector) vector {
	return w.add(instruction{opcode: vblend[wide], first: no, second: yes, third: mask})
}

func (w *writer) sign(wide int) vector { return w.literal(wide, 1<<(31+32*wide)) }

func (w *writer) float(op ir.Op, t ir.Type, a, b, c vector) vector {
	wide := width(t)
	switch op {
	case ir.Add, ir.Sub, ir.Mul, ir.Div:
		return w.two([...]pair{vadd, vsub, vmul, vdiv}[op][wide], a, b)
	case ir.Min: // each gives its second operand for a NaN or a tie, so both orders together let NaN and -0 win
		return w.two(vor, w.two(vmin[wide], a, b), w.two(vmin[wide], b, a))
	case ir.Max:
		return w.two(vor, w.two(vand, w.two(vmax[wide], a, b), w.two(vmax[wide], b, a)), w.two(vcmp[wide], a, b, unordered))
	case ir.Equal, ir.NotEqual, ir.Less, ir.LessEqual:
		return w.two(vcmp[wide], a, b, [...]byte{equal, notEqual, less, lessEqual}[op-ir.Equal])
	case ir.Neg:
		return w.two(vxor, a, w.sign(wide))
	case ir.Abs:
		return w.two(vand, a, w.literal(wide, 1<<(31+32*wide)-1))
	case ir.Sqrt:
		return w.one(vsqrt[wide], a)
	case ir.FMA:
		return w.add(instruction{opcode: vfmadd231[wide], first: a, second: b, third: c})
	default:
		const quietly = 8
		return w.one(vround[wide], a, quietly|[...]byte{1, 2, 3, 0}[op-ir.Floor])
	}
}

func (w *writer) integer(op ir.Op, t ir.Type, a, b vector) vector {
	wide := width(t)
	not := func(x vector) vector { return w.two(vxor, x, w.literal(1, math.MaxUint64)) }
	greater := func(x, y vector) vector {
		if t == ir.Uint32 || t == ir.Uint64 {
			x, y = w.two(vxor, x, w.sign(wide)), w.two(vxor, y, w.sign(wide))
		}
		return w.two(vpcmpgt[wide], x, y)
	}
	switch op {
	case ir.Add:
		return w.wrap(t, w.two(vpadd[wide], a, b))
	case ir.Sub:
		return w.wrap(t, w.two(vpsub[wide], a, b))
	case ir.Neg:
		return w.wrap(t, w.two(vpsub[wide], w.literal(wide, 0), a))
	case ir.Mul:
		if wide == 0 {
			return w.wrap(t, w.two(vpmulld, a, b))
		}
		half := w.literal(1, 32)
		cross := w.two(vpadd[1], w.two(vpmuludq, w.two(vpsrlv[1], a, half), b), w.two(vpmuludq, w.two(vpsrlv[1], b, half), a))
		return w.two(vpadd[1], w.two(vpmuludq, a, b), w.two(vpsllv[1], cross, half))
	case ir.And, ir.Or, ir.Xor:
		return w.two([...]opcode{vand, vor, vxor}[op-ir.And], a, b)
	case ir.AndNot:
		return w.two(vandn, b, a)
	case ir.Shl:
		return w.wrap(t, w.two(vpsllv[wide], a, b))
	case ir.Shr:
		if t.IsSigned() {
			return w.two(vpsravd, a, b)
		}
		return w.two(vpsrlv[wide], a, b)
	case ir.Min, ir.Max:
		switch {
		case wide == 0 && t.IsSigned():
			return w.two([...]opcode{vpminsd, vpmaxsd}[op-ir.Min], a, b)
		case wide == 0:
			return w.two([...]opcode{vpminud, vpmaxud}[op-ir.Min], a, b)
		case op == ir.Min:
			return w.blend(1, greater(a, b), b, a)
		}
		return w.blend(1, greater(a, b), a, b)
	case ir.Equal:
		return w.two(vpcmpeq[wide], a, b)
	case ir.NotEqual:
		return not(w.two(vpcmpeq[wide], a, b))
	case ir.Less:
		return greater(b, a)
	default:
		return not(greater(a, b))
	}
}

// wrap extends the low bytes of each lane, if t has fewer than 4.
func (w *writer) wrap(t ir.Type, x vector) vector {
	switch bits := uint64(8 * t.Size()); {
	case bits >= 32:
		return x
	case t.IsSigned():
		return w.two(vpsravd, w.two(vpsllv[0], x, w.literal(0, 32-bits)), w.literal(0, 32-bits))
	default:
		return w.two(vand, x, w.literal(0, 1<<bits-1))
	}
}

// truncate returns floats as int32, or the least one where they do not fit.
func (w *writer) truncate(from ir.Type, n number) vector {
	if from == ir.Float32 {
		return w.one(vcvttps2dq, n[0])
	}
	return w.gather(vcvttpd2dq, n)
}

func (w *writer) convert(to, from ir.Type, n number) number {
	if from == ir.Bool {
		n, from = number{w.two(vand, n[0], w.literal(0, 1))}, ir.Uint8
	}
	switch {
	case from == ir.Float32 && to == ir.Float64:
		return w.spread(vcvtps2pd, n[0])
	case from == ir.Float64 && to == ir.Float32:
		return number{w.gather(vcvtpd2ps, n)}
	case from.IsFloat():
		return number{w.wrap(to, w.truncate(from, n))}
	case to == ir.Float32:
		return number{w.one(vcvtdq2ps, n[0])}
	case to == ir.Float64 && from <= ir.Int32:
		return w.spread(vcvtdq2pd, n[0])
	case to == ir.Float64 && from == ir.Uint32:
		return w.convert(to, ir.Uint64, w.spread(vpmovzxdq, n[0]))
	case to == ir.Float64:
		return halves(to, func(i int) vector { return w.double(from, n[i]) })
	case width(from) == 1 && width(to) == 1, to == from:
		return n
	case width(from) == 1:
		return number{w.wrap(to, w.lower(n))}
	case width(to) == 0:
		return number{w.wrap(to, n[0])}
	case from == ir.Uint32:
		return w.spread(vpmovzxdq, n[0])
	}
	return w.spread(vpmovsxdq, n[0])
}

// double converts integers of 8 bytes. Each half is put in the fraction of a large power of two, which is then taken
// away exactly, so that only the last sum rounds.
func (w *writer) double(from ir.Type, x vector) vector {
	literal := func(x float64) vector { return w.literal(1, math.Float64bits(x)) }
	bias := 0.0
	if from == ir.Int64 {
		bias = 0x1p63
	}
	high := w.two(vxor, w.two(vpsrlv[1], x, w.literal(1, 32)), literal(0x1p84+bias))
	low := w.two(vor, w.two(vand, x, w.literal(1, math.MaxUint32)), literal(0x1p52))
	return w.two(vadd[1], w.two(vsub[1], high, literal(0x1p84+bias+0x1p52)), low)
}

func (w *writer) saturate(to, from ir.Type, n number) number {
	wide := width(from)
	least, most := to.Limits()
	bound := func(bits uint64) vector { return w.literal(wide, from.Bits(float64(int64(bits)))) }
	whole := w.truncate(from, halves(from, func(i int) vector {
		return w.two(vmin[wide], w.two(vmax[wide], w.two(vand, n[i], w.two(vcmp[wide], n[i], n[i], ordered)), bound(least)), bound(most))
	}))
	if to == ir.Int32 && from == ir.Float32 { // its largest is no float32, and 2^31 has become its least
		whole = w.two(vxor, whole, w.two(vcmp[0], bound(most), n[0], lessEqual))
	}
	return number{whole}
}
