package ir

import "reflect"

// This file is Go's numbers as the parts that programs compute with.

var partsByKind = map[reflect.Kind][]Type{
	reflect.Bool: {Bool}, reflect.Int: {Int64}, reflect.Int8: {Int8}, reflect.Int16: {Int16}, reflect.Int32: {Int32}, reflect.Int64: {Int64},
	reflect.Uint: {Uint64}, reflect.Uint8: {Uint8}, reflect.Uint16: {Uint16}, reflect.Uint32: {Uint32}, reflect.Uint64: {Uint64},
	reflect.Uintptr: {Uint64}, reflect.Float32: {Float32}, reflect.Float64: {Float64},
	reflect.Complex64: {Float32, Float32}, reflect.Complex128: {Float64, Float64},
}

// PartsOf returns the types of the parts of a number or a bool.
func PartsOf(t reflect.Type) (parts []Type, ok bool) {
	parts, ok = partsByKind[t.Kind()]
	return parts, ok
}

// AppendBits appends the bits of each part of v, which has none unless it is a number or a bool.
func AppendBits(bits []uint64, v reflect.Value) []uint64 {
	switch parts, _ := PartsOf(v.Type()); {
	case v.CanInt():
		return append(bits, uint64(v.Int()))
	case v.CanUint():
		return append(bits, v.Uint())
	case v.CanFloat():
		return append(bits, floatBits(parts[0], v.Float()))
	case v.CanComplex():
		return append(bits, floatBits(parts[0], real(v.Complex())), floatBits(parts[0], imag(v.Complex())))
	case v.Kind() == reflect.Bool:
		return append(bits, uint64(bit(v.Bool())))
	}
	return bits
}

// Same reports whether two values are surely equal.
func Same(a, b *Value) bool {
	return a == b || a.op == constant && b.op == constant && a.bits == b.bits
}

// Either returns the parts that one of two functions makes, as the condition says.
func (b *Builder) Either(condition *Value, ifTrue, ifFalse func() []*Value) (parts []*Value) {
	first, second := b.Branch(condition)
	met := &Block{}
	for k, block := range []*Block{first, second} {
		b.Enter(block)
		for i, part := range []func() []*Value{ifTrue, ifFalse}[k]() {
			if k == 0 {
				parts = append(parts, b.Variable(part.Type))
			}
			b.Move(parts[i], part)
		}
		b.Jump(met)
	}
	b.Enter(met)
	return parts
}

// Complex is Add, Sub, Mul or Div of complex numbers. Like Go, it multiplies and divides in float64.
// A quotient that is not finite is NaN.
func (b *Builder) Complex(op Op, x, y []*Value) []*Value {
	if op == Add || op == Sub {
		return []*Value{b.Apply(op, x[0], y[0]), b.Apply(op, x[1], y[1])}
	}
	p, q, r, s := b.Convert(Float64, x[0]), b.Convert(Float64, x[1]), b.Convert(Float64, y[0]), b.Convert(Float64, y[1])
	mul := func(u, v *Value) *Value { return b.Apply(Mul, u, v) }
	var parts []*Value
	if op == Mul {
		parts = []*Value{b.Apply(Sub, mul(p, r), mul(q, s)), b.Apply(Add, mul(p, s), mul(q, r))}
	} else {
		// Smith's method divides by the larger part first, so that nothing overflows on the way.
		smith := func(p, q, large, small *Value) []*Value {
			ratio := b.Apply(Div, small, large)
			scale := b.Apply(Add, large, mul(ratio, small))
			return []*Value{b.Apply(Div, b.Apply(Add, p, mul(q, ratio)), scale), b.Apply(Div, b.Apply(Sub, q, mul(p, ratio)), scale)}
		}
		parts = b.Either(b.Apply(LessEqual, b.Math("Abs", s), b.Math("Abs", r)),
			func() []*Value { return smith(p, q, r, s) },
			func() []*Value { return smith(q, b.Apply(Neg, p), s, b.Apply(Neg, r)) })
	}
	return []*Value{b.Convert(x[0].Type, parts[0]), b.Convert(x[0].Type, parts[1])}
}
