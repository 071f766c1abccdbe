// Package raw gives the project's own packages the memory of arrays, which package gpu keeps from its users.
//
// Any array's memory may be read, which computes it first. Only an array from this package's Empty, Zeros, Full or Copy
// may be written, and only while no pending work has it as an operand: such work reads it later. So compute what was made
// from it before writing again. Do not keep a slice after the array's Free.
package raw

import (
	"fmt"
	"reflect"
	"slices"
	"unsafe"

	"github.com/gopherscope/gopherscope/cuda"
	"github.com/gopherscope/gopherscope/gpu"
	"github.com/gopherscope/gopherscope/gpu/core"
	"github.com/gopherscope/gopherscope/internal/memory"
	"github.com/gopherscope/gopherscope/internal/numeric"
)

// Empty returns an array with arbitrary contents: not zeros.
func Empty(d *gpu.Device, t gpu.DType, shape ...int) *gpu.Array {
	return (*gpu.Array)((*core.Device)(d).Empty(core.Type(t), slices.Clone(shape)))
}

// Make is make for a slice that grows with an algorithm's input. It fails as an array does if there is no room.
func Make[T any](n int) []T {
	if err := memory.AskFor(n, reflect.TypeFor[T]().Size()); err != nil {
		Failf("%v", err)
	}
	return make([]T, n)
}

// Append is append for such a slice.
func Append[T any](s []T, v T) []T {
	if len(s) == cap(s) {
		s = append(Make[T](len(s) + max(len(s)/2, 16))[:0], s...)
	}
	return append(s, v)
}

// Zeros returns zeros to write into.
func Zeros(d *gpu.Device, t gpu.DType, shape ...int) *gpu.Array {
	return (*gpu.Array)((*core.Device)(d).Zeros(core.Type(t), slices.Clone(shape)))
}

// Full returns an array of one value, to write into.
func Full(d *gpu.Device, t gpu.DType, value float64, shape ...int) *gpu.Array {
	return d.Full(t, value, shape...).Compute()
}

// Copy returns the elements of an array in memory of their own, to write into.
func Copy(a *gpu.Array) *gpu.Array {
	from, out := block(a), Empty(a.Device(), a.DType(), a.Shape()...)
	if s := Stream(a.Device()); s != nil {
		s.Copy(Buffer(out), from.Device, a.Bytes())
	} else {
		(*core.Array)(out).Write(from.Host)
	}
	return out
}

// HostCopy is Copy to the CPU, from any device.
func HostCopy(a *gpu.Array) *gpu.Array {
	if a.Device() == gpu.CPU() {
		return Copy(a)
	}
	return a.To(gpu.CPU())
}

// Wrap returns a CPU array on the memory of data, a slice of an element type. With no shape it has one axis.
func Wrap(data any, shape ...int) *gpu.Array {
	t, bytes, ok := numeric.Describe(data)
	if !ok {
		Failf("gpu: want a slice of numbers, have %T", data)
	}
	if len(shape) == 0 {
		shape = []int{len(bytes) / gpu.DType(t).Size()}
	}
	return WrapBytes(gpu.DType(t), bytes, shape)
}

// WrapBytes is Wrap for the bytes of elements.
func WrapBytes(t gpu.DType, bytes []byte, shape []int) *gpu.Array {
	return (*gpu.Array)((*core.Device)(gpu.CPU()).Wrap(core.Type(t), slices.Clone(shape), bytes))
}

func block(a *gpu.Array) *core.Block {
	a.Device() // which fails for nil
	return (*core.Array)(a).Block()
}

// Bytes returns the memory of a CPU array.
func Bytes(a *gpu.Array) []byte {
	if a.Device() != gpu.CPU() {
		Failf("gpu: want an array on the CPU, have one on %v", a.Device())
	}
	return block(a).Host
}

// Slice returns the memory of a CPU array whose elements have the size of T.
func Slice[T numeric.Number](a *gpu.Array) []T {
	var zero T
	if int(unsafe.Sizeof(zero)) != a.DType().Size() {
		Failf("gpu: want an array of %T, have %v", zero, a.DType())
	}
	return numeric.Cast[T](Bytes(a))
}

// Buffer returns the memory of a CUDA array, or the null pointer for nil.
func Buffer(a *gpu.Array) cuda.Buffer {
	if a == nil {
		return cuda.Buffer{}
	}
	return block(a).Device
}

// Stream returns the queue of a CUDA device, or nil for the CPU.
func Stream(d *gpu.Device) *cuda.Stream { return (*core.Device)(d).Stream() }

// Failf panics with a *gpu.Error.
func Failf(format string, args ...any) { panic(&gpu.Error{Message: fmt.Sprintf(format, args...)}) }

// Catch is deferred to turn a panic with a *gpu.Error into the function's error.
func Catch(err *error) {
	switch r := recover().(type) {
	case nil:
	case *gpu.Error:
		*err = r
	default:
		panic(r)
	}
}
