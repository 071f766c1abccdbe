package numeric

import (
	"reflect"
	"slices"
	"unsafe"
)

// Types lists the Go type of each gpu.DType.
var Types = []reflect.Type{
	reflect.TypeFor[int8](), reflect.TypeFor[uint8](), reflect.TypeFor[int16](), reflect.TypeFor[uint16](),
	reflect.TypeFor[int32](), reflect.TypeFor[uint32](), reflect.TypeFor[int64](), reflect.TypeFor[uint64](),
	reflect.TypeFor[float32](), reflect.TypeFor[float64](), reflect.TypeFor[complex64](), reflect.TypeFor[complex128](),
}

// TypeOf returns the gpu.DType that holds a kind of Go value, or -1.
func TypeOf(kind reflect.Kind) int {
	switch kind {
	case reflect.Int:
		kind = reflect.Int64
	case reflect.Uint:
		kind = reflect.Uint64
	case reflect.Bool:
		kind = reflect.Uint8
	}
	return slices.IndexFunc(Types, func(t reflect.Type) bool { return t.Kind() == kind })
}

// Describe returns the gpu.DType and the memory of a slice of numbers.
func Describe(data any) (dtype int, bytes []byte, ok bool) {
	v := reflect.ValueOf(data)
	if v.Kind() != reflect.Slice {
		return 0, nil, false
	}
	if dtype = TypeOf(v.Type().Elem().Kind()); dtype < 0 {
		return 0, nil, false
	}
	return dtype, unsafe.Slice((*byte)(v.UnsafePointer()), v.Len()*int(Types[dtype].Size())), true
}
