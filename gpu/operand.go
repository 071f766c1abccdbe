package gpu

import (
	"math"
	"reflect"
	"slices"

	"github.com/gopherscope/gopherscope/compiler/ir"
	"github.com/gopherscope/gopherscope/gpu/core"
)

// An operand is an array's node or a Go number.
type operand struct {
	node   node
	dtype  DType // of the array, or Int64, Float64 or Complex128 for a number
	whole  int64
	number complex128
}

func operandOf(value any) operand {
	switch x := value.(type) {
	case *Array:
		if x != nil && x.core().Number() != nil {
			return operandOf(x.core().Number())
		}
		return operandOf(x.node())
	case node:
		return operand{node: x, dtype: typeOf(x)}
	}
	whole := func(n int64) operand { return operand{dtype: Int64, whole: n, number: complex(float64(n), 0)} }
	switch v := reflect.ValueOf(value); {
	case v.CanInt():
		return whole(v.Int())
	case v.CanUint() && v.Uint() <= math.MaxInt64:
		return whole(int64(v.Uint()))
	case v.CanUint():
		return operand{dtype: Float64, number: complex(float64(v.Uint()), 0)}
	case v.CanFloat():
		return operand{dtype: Float64, number: complex(v.Float(), 0)}
	case v.CanComplex():
		return operand{dtype: Complex128, number: v.Complex()}
	}
	failf("want a *gpu.Array or a number, have %T", value)
	return operand{}
}

// fits reports whether the operand is a whole Go number that integer type t holds.
func (o operand) fits(t DType) bool {
	if o.node != nil || o.dtype != Int64 || !t.isInteger() {
		return false
	}
	least, most := ir.Type(t).Limits()
	return o.whole >= int64(least) && (o.whole < 0 || uint64(o.whole) <= most)
}

// on returns the operand's node. A number is converted to t, as by As.
func (o operand) on(d *core.Device, t DType) node {
	if o.node != nil {
		return o.node
	}
	return d.Scalar(core.Type(t), o.bits(t))
}

// bits returns those of each part of a number as type t.
func (o operand) bits(t DType) (bits [2]uint64) {
	switch part := t.core().Part(); {
	case part.IsFloat():
		bits = [2]uint64{part.Bits(real(o.number)), part.Bits(imag(o.number))}
	case o.dtype == Int64:
		bits[0] = uint64(o.whole)
	default:
		b := ir.NewBuilder(false)
		bits[0], _ = b.Saturate(part, b.Float(ir.Float64, real(o.number))).Constant()
	}
	return bits
}

// resultType is the type that arithmetic between two operands is done in.
func resultType(a, b operand) DType {
	if a.node == nil {
		a, b = b, a
	}
	switch {
	case a.node == nil || b.node != nil:
		return widen(a.dtype, b.dtype)
	case b.dtype == Complex128:
		return a.dtype.complexOf()
	case b.dtype == Float64:
		return a.dtype.inexact()
	case a.dtype.computed() == Int32 && !b.fits(Int32):
		return Int64
	}
	return a.dtype.computed()
}

// broadcast returns the device and the shape that the operands have together.
func broadcast(operands ...operand) (d *core.Device, shape []int) {
	var first node
	for _, o := range operands {
		switch {
		case o.node == nil:
			continue
		case first == nil:
			first, shape = o.node, o.node.Shape
		}
		if sameDevice(first, o.node); !slices.Equal(shape, o.node.Shape) {
			shape = stretch(shape, o.node.Shape)
		}
	}
	if first == nil {
		return Default().core(), nil
	}
	return first.Device, shape
}

// stretch returns the shape that two broadcast to.
func stretch(a, b []int) []int {
	long, short := a, b
	if len(long) < len(short) {
		long, short = short, long
	}
	long = slices.Clone(long)
	for i, n := range short {
		switch m := &long[len(long)-len(short)+i]; {
		case *m == 1:
			*m = n
		case n != 1 && n != *m:
			failf("shapes %v and %v do not broadcast", a, b)
		}
	}
	countElements(long)
	return long
}
