package gpu

import (
	"math"
	"reflect"
	"slices"

	"github.com/gopherscope/gopherscope/internal/numeric"
)

// An operand is an array or a Go number.
type operand struct {
	array  *Array
	number any   // a slice of one int64, float64 or complex128
	dtype  DType // of the array or the number
}

func operandOf(value any) operand {
	if a, ok := value.(*Array); ok {
		a.memory()
		return operand{array: a, dtype: a.dtype}
	}
	switch v := reflect.ValueOf(value); {
	case v.CanInt():
		return operand{number: []int64{v.Int()}, dtype: Int64}
	case v.CanUint() && v.Uint() <= math.MaxInt64:
		return operand{number: []int64{int64(v.Uint())}, dtype: Int64}
	case v.CanUint():
		return operand{number: []float64{float64(v.Uint())}, dtype: Float64}
	case v.CanFloat():
		return operand{number: []float64{v.Float()}, dtype: Float64}
	case v.CanComplex():
		return operand{number: []complex128{v.Complex()}, dtype: Complex128}
	}
	failf("want a *gpu.Array or a number, have %T", value)
	return operand{}
}

// fits reports whether the operand is a whole Go number that integer type t holds.
func (o operand) fits(t DType) bool {
	n, ok := o.number.([]int64)
	if !ok || !t.isInteger() {
		return false
	}
	zero := reflect.Zero(numeric.Types[t])
	if zero.CanInt() {
		return !zero.OverflowInt(n[0])
	}
	return n[0] >= 0 && !zero.OverflowUint(uint64(n[0]))
}

// resultType is the type that arithmetic between two operands is done in.
func resultType(a, b operand) DType {
	if a.array == nil {
		a, b = b, a
	}
	switch {
	case a.array == nil || b.array != nil:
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

// broadcast returns the device and the shape that the operands have together. At least one is an array.
func broadcast(operands ...operand) (d *Device, shape []int) {
	var first *Array
	for _, o := range operands {
		if o.array == nil {
			continue
		}
		if first == nil {
			first = o.array
		}
		sameDevice(first, o.array)
		long, short := slices.Clone(o.array.shape), shape
		if len(long) < len(short) {
			long, short = slices.Clone(short), long
		}
		for i, n := range short {
			switch m := &long[len(long)-len(short)+i]; {
			case *m == 1:
				*m = n
			case n != 1 && n != *m:
				failf("shapes %v and %v do not broadcast", shape, o.array.shape)
			}
		}
		shape = long
	}
	return first.device, shape
}

// view returns the operand stretched to shape. A number is converted to t.
func (o operand) view(t DType, shape []int) view {
	if o.array == nil {
		return constantOf(o.number, t)
	}
	stride := append(make([]int, len(shape)-len(o.array.shape)), o.array.strides()...)
	for i, n := range o.array.shape {
		if n == 1 {
			stride[len(shape)-len(o.array.shape)+i] = 0
		}
	}
	return o.array.strided(0, shape, stride)
}
