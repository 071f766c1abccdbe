package gpu

import (
	"fmt"
	"reflect"
	"strings"

	"github.com/gopherscope/gopherscope/internal/numeric"
)

// ToSlice returns a copy of the elements, in row-major order, as a slice of their own type: a []uint8 for Uint8.
func (a *Array) ToSlice() any {
	a.memory()
	host := cpu.empty(a.dtype, a.n) // not freed: the caller keeps its memory
	bytes := host.memory().Host
	a.device.kernels.read(bytes, a)
	if a.n == 0 {
		return reflect.MakeSlice(reflect.SliceOf(numeric.Types[a.dtype]), 0, 0).Interface()
	}
	return reflect.SliceAt(numeric.Types[a.dtype], reflect.ValueOf(bytes).UnsafePointer(), a.n).Interface()
}

func sliceAs[T any](a *Array, t DType) []T {
	converted := a.As(t)
	defer converted.Free()
	return converted.ToSlice().([]T)
}

// Float64s returns a copy of the elements, in row-major order, converted as by [Array.As].
func (a *Array) Float64s() []float64 { return sliceAs[float64](a, Float64) }

// Float32s returns a copy of the elements, in row-major order, converted as by [Array.As].
func (a *Array) Float32s() []float32 { return sliceAs[float32](a, Float32) }

// Complex128s returns a copy of the elements, in row-major order, converted as by [Array.As].
func (a *Array) Complex128s() []complex128 { return sliceAs[complex128](a, Complex128) }

// Ints returns a copy of the elements, in row-major order, converted as by [Array.As].
func (a *Array) Ints() []int { return numeric.Cast[int](sliceAs[int64](a, Int64)) }

// Item returns the only element of a real array.
func (a *Array) Item() float64 {
	if a.Len() != 1 {
		failf("Item wants one element, have shape %v", a.shape)
	}
	return a.To(cpu).Float64s()[0]
}

// At returns the element of a real array at an index for each axis. On CUDA each call waits for the device:
// to read many elements, use Float64s.
func (a *Array) At(index ...int) float64 {
	if len(index) != len(a.Shape()) {
		failf("At wants %d indices for shape %v, have %d", len(a.shape), a.shape, len(index))
	}
	offset := 0
	for axis, i := range index {
		offset = offset*a.shape[axis] + a.position(axis, i)
	}
	one := a.gather(offset, nil, nil)
	defer one.Free()
	return one.Item()
}

// Arrays of more than printedElements print only the first and last printedEnds along each axis.
const (
	printedElements = 100
	printedEnds     = 3
)

// String returns a single number as Go prints it, and otherwise the type, shape and device, then the elements.
// A large array shows only its corners.
func (a *Array) String() string {
	if a == nil || a.device == nil {
		return "nil array"
	}
	heading := fmt.Sprintf("%v %v on %s", a.dtype, a.shape, a.device.Kind())
	switch {
	case a.block.Load() == nil:
		return heading + " (freed)"
	case len(a.shape) == 0:
		return fmt.Sprint(reflect.ValueOf(a.ToSlice()).Index(0))
	case a.n == 0:
		return heading
	}
	corners := a.alias(a.dtype, a.shape)
	for axis, n := range a.shape {
		if a.n > printedElements && n > 2*printedEnds {
			ends := a.device.FromSlice([]int{0, 1, 2, -3, -2, -1})
			corners = corners.consume(func(c *Array) *Array { return c.Take(axis, ends) })
			ends.Free()
		}
	}
	defer corners.Free()
	if corners.n > 3*printedElements {
		return heading
	}
	values := reflect.ValueOf(corners.ToSlice())
	texts, width := make([]string, corners.n), 0
	for i := range texts {
		if texts[i] = fmt.Sprint(values.Index(i)); !a.dtype.isInteger() {
			texts[i] = fmt.Sprintf("%.6g", values.Index(i).Interface())
		}
		width = max(width, len(texts[i]))
	}
	for i := range texts {
		if len(a.shape) > 1 {
			texts[i] = fmt.Sprintf("%*s", width, texts[i])
		}
	}
	return heading + "\n" + bracket(texts, corners.shape, a.shape, 1)
}

// bracket nests the texts of the shown elements, with dots where the full shape has more.
func bracket(texts []string, shown, full []int, depth int) string {
	if len(shown) == 0 {
		return texts[0]
	}
	var items []string
	for i, each := 0, len(texts)/shown[0]; i < shown[0]; i++ {
		if i == printedEnds && shown[0] < full[0] {
			items = append(items, "...")
		}
		items = append(items, bracket(texts[i*each:(i+1)*each], shown[1:], full[1:], depth+1))
	}
	separator := " "
	if len(shown) > 1 {
		separator = "\n" + strings.Repeat(" ", depth)
	}
	return "[" + strings.Join(items, separator) + "]"
}
