package gpu

import (
	"math"
	"reflect"
	"slices"

	"github.com/gopherscope/gopherscope/gpu/core"
	"github.com/gopherscope/gopherscope/internal/numeric"
)

// Zeros returns an array of zeros on the default device.
func Zeros(t DType, shape ...int) *Array { return Default().Zeros(t, shape...) }

// Full returns an array on the default device with every element set to value, converted as by [Array.As].
func Full(t DType, value float64, shape ...int) *Array { return Default().Full(t, value, shape...) }

// Arange returns 0, 1, ..., n-1 on the default device.
func Arange(t DType, n int) *Array { return Default().Arange(t, n) }

// Linspace returns n evenly spaced float64 numbers from first to last, both included, on the default device.
func Linspace(first, last float64, n int) *Array {
	i := as(Default().count([]int{n}), Float64)
	spaced := binary(opAdd, binary(opMul, i, (last-first)/float64(max(n-1, 1))), first)
	return hand(where(binary(opEqual, i, max(n-1, 1)), last, spaced))
}

// Uniform returns random numbers in [0, 1) on the default device. The type is Float32 or Float64.
// Element i depends only on the seed, the type and i, so every device gives the same numbers.
func Uniform(t DType, seed int, shape ...int) *Array { return Default().Uniform(t, seed, shape...) }

// Normal returns random numbers of mean 0 and standard deviation 1 on the default device. The type is Float32 or
// Float64. Element i depends only on the seed and i; devices agree to rounding.
func Normal(t DType, seed int, shape ...int) *Array { return Default().Normal(t, seed, shape...) }

// FromSlice returns a copy of data on the default device. Data is a slice of any number type or of bool, or a slice of
// such slices of equal length. An int becomes int64 and a bool uint8. Without a shape, the array has that of data.
func FromSlice(data any, shape ...int) *Array { return Default().FromSlice(data, shape...) }

// Zeros is the function [Zeros] on device d.
func (d *Device) Zeros(t DType, shape ...int) *Array { return d.Full(t, 0, shape...) }

// Full is the function [Full] on device d.
func (d *Device) Full(t DType, value float64, shape ...int) *Array {
	return hand(full(d.core(), t, value, checked(shape)))
}

func full(d *core.Device, t DType, value any, shape []int) node {
	return core.Move(operandOf(value).on(d, t), shape, nil)
}

// Arange is the function [Arange] on device d.
func (d *Device) Arange(t DType, n int) *Array { return hand(as(d.count([]int{n}), t)) }

// count returns each element's place in row-major order, as an int32 if that holds it.
func (d *Device) count(shape []int) node {
	n, t := countElements(shape), Int32
	if n > math.MaxInt32 {
		t = Int64
	}
	return core.Reshape(d.core().Count(t.core(), []int{n}, core.Identity(1)...), slices.Clone(shape))
}

// Uniform is the function [Uniform] on device d.
func (d *Device) Uniform(t DType, seed int, shape ...int) *Array {
	return d.random(opUniform, 1, t, seed, shape)
}

// Normal is the function [Normal] on device d.
func (d *Device) Normal(t DType, seed int, shape ...int) *Array {
	return d.random(opNormal, 2, t, seed, shape)
}

func (d *Device) random(op *core.Operation, kind uint64, t DType, seed int, shape []int) *Array {
	if t != Float32 && t != Float64 {
		failf("random numbers are float32 or float64, not %v", t)
	}
	// Mixing the seed keeps the streams of neighbouring seeds, and of the kinds, apart.
	places, key := d.count(shape), d.core().Scalar(Uint64.core(), [2]uint64{numeric.SplitMix(uint64(seed), kind)})
	return hand(core.Apply(op, t.core(), Uint64.core(), places.Shape, key, places))
}

// FromSlice is the function [FromSlice] on device d.
func (d *Device) FromSlice(data any, shape ...int) *Array {
	flat, own := flatten(data)
	t, bytes, ok := numeric.Describe(flat)
	if !ok {
		failf("FromSlice wants a slice of numbers, have %T", data)
	}
	if len(shape) == 0 {
		shape = own
	}
	if n := countElements(own); n != countElements(shape) {
		failf("%d elements do not fill shape %v", n, shape)
	}
	out := d.empty(DType(t), shape...)
	out.core().Write(bytes)
	return out
}

// flatten joins nested slices or arrays into one slice, and returns their shape.
func flatten(data any) (flat any, shape []int) {
	nests := func(t reflect.Type) bool { return t.Kind() == reflect.Slice || t.Kind() == reflect.Array }
	if data == nil || !nests(reflect.TypeOf(data)) {
		return nil, nil
	}
	level, element := []reflect.Value{reflect.ValueOf(data)}, reflect.TypeOf(data).Elem()
	for ; len(shape) <= core.MostAxes; element = element.Elem() {
		length := 0
		if len(level) > 0 {
			length = level[0].Len()
		}
		if i := slices.IndexFunc(level, func(v reflect.Value) bool { return v.Len() != length }); i >= 0 {
			failf("FromSlice wants rows of one length, have %d and %d", length, level[i].Len())
		}
		if shape = append(shape, length); !nests(element) {
			break
		}
		var next []reflect.Value
		for _, v := range level {
			for i := range length {
				next = append(next, v.Index(i))
			}
		}
		level = next
	}
	if len(shape) == 1 && level[0].Kind() == reflect.Slice {
		return data, shape
	}
	n, length := countElements(shape), shape[len(shape)-1]
	joined := reflect.MakeSlice(reflect.SliceOf(element), n, n)
	for i, row := range level {
		reflect.Copy(joined.Slice(i*length, n), row)
	}
	return joined.Interface(), shape
}
