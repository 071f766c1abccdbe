// Package raw gives the project's own packages the memory of arrays, which package gpu keeps from its users.
//
// Arrays share memory because they never change. Write only to an array that you made and have not yet handed out,
// and do not keep a slice after the array's Free.
package raw

import (
	"fmt"
	"unsafe"

	"github.com/gopherscope/gopherscope/cuda"
	"github.com/gopherscope/gopherscope/gpu"
	"github.com/gopherscope/gopherscope/gpu/core"
	"github.com/gopherscope/gopherscope/internal/numeric"
)

// Empty returns an array with arbitrary contents: not zeros.
func Empty(d *gpu.Device, t gpu.DType, shape ...int) *gpu.Array {
	return core.NewArray(d, int(t), shape, nil).(*gpu.Array)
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
	return core.NewArray(gpu.CPU(), t, shape, &core.Block{Host: bytes}).(*gpu.Array)
}

// Bytes returns the memory of a CPU array.
func Bytes(a *gpu.Array) []byte {
	if a.Device() != gpu.CPU() {
		Failf("gpu: want an array on the CPU, have one on %v", a.Device())
	}
	return core.BlockOf(a).Host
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
	return core.BlockOf(a).Device
}

// Stream returns the queue of a CUDA device, or nil for the CPU.
func Stream(d *gpu.Device) *cuda.Stream { return core.StreamOf(d) }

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
