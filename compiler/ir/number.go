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
		return append(bits, parts[0].Bits(v.Float()))
	case v.CanComplex():
		return append(bits, parts[0].Bits(real(v.Complex())), parts[0].Bits(imag(v.Complex())))
	case v.Kind() == reflect.Bool:
		return append(bits, uint64(bit(v.Bool())))
	}
	return bits
}

// Complex is Add, Sub, Mul or Div of complex numbers, in the precision of their parts. A quotient that is not finite is NaN.
func (b *Builder) Complex(op Op, x, y []*Value) []*Value {
	p, q, r, s := x[0], x[1], y[0], y[1]
	mul := func(u, v *Value) *Value { return b.Apply(Mul, u, v) }
	switch op {
	case Add, Sub:
		return []*Value{b.Apply(op, p, r), b.Apply(op, q, s)}
	case Mul:
		return []*Value{b.Apply(Sub, mul(p, r), mul(q, s)), b.Apply(Add, mul(p, s), mul(q, r))}
	}
	// Smith's method divides by the larger part first, so that nothing overflows on the way.
	direct := b.Apply(LessEqual, b.Apply(Abs, s), b.Apply(Abs, r))
	turned := func(re, im *Value) (_, _ *Value) {
		return b.Apply(Select, direct, re, im), b.Apply(Select, direct, im, b.Apply(Neg, re))
	}
	p, q = turned(p, q)
	r, s = turned(r, s)
	ratio := b.Apply(Div, s, r)
	scale := b.Apply(Add, r, mul(ratio, s))
	return []*Value{b.Apply(Div, b.Apply(Add, p, mul(q, ratio)), scale), b.Apply(Div, b.Apply(Sub, q, mul(p, ratio)), scale)}
}

// ConvertParts converts each part of a number.
func (b *Builder) ConvertParts(t Type, parts []*Value) []*Value {
	converted := make([]*Value, len(parts))
	for i, part := range parts {
		converted[i] = b.Convert(t, part)
	}
	return converted
}
