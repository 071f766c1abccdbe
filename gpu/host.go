package gpu

import (
	"fmt"
	"reflect"
	"strings"
	"unsafe"

	"github.com/gopherscope/gopherscope/compiler/ir"
	"github.com/gopherscope/gopherscope/gpu/core"
	"github.com/gopherscope/gopherscope/internal/numeric"
)

// ToSlice returns a copy of the elements, in row-major order, as a slice of their own type: a []uint8 for Uint8.
func (a *Array) ToSlice() any {
	x, t := a.Compute().node(), numeric.Types[a.DType()]
	if x.Len == 0 {
		return reflect.MakeSlice(reflect.SliceOf(t), 0, 0).Interface()
	}
	host, err := core.NewHost(x.Bytes())
	if err != nil {
		fail(err)
	}
	a.core().Read(host.Host, 0)
	return reflect.SliceAt(t, unsafe.Pointer(&host.Host[0]), x.Len).Interface()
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
		failf("Item wants one element, have shape %v", a.Shape())
	}
	return a.element(0)
}

// element returns one of a real array's, by its place in row-major order.
func (a *Array) element(i int) float64 {
	t := a.DType()
	if t.isComplex() {
		as(a.node(), Float64) // it says what to do
	}
	v, e := reflect.New(numeric.Types[t]), a.core().Element(i)
	copy(unsafe.Slice((*byte)(v.UnsafePointer()), t.Size()), e[:])
	return v.Elem().Convert(numeric.Types[Float64]).Float()
}

// At returns the element of a real array at an index for each axis. On CUDA each call waits for the device:
// to read many elements, use Float64s.
func (a *Array) At(index ...int) float64 {
	x, offset := a.header(), 0
	if len(index) != len(x.Shape) {
		failf("At wants %d indices for shape %v, have %d", len(x.Shape), x.Shape, len(index))
	}
	for axis, i := range index {
		offset = offset*x.Shape[axis] + position(x.Shape, axis, i)
	}
	return a.element(offset)
}

// Arrays of more than printedElements print only the first and last printedEnds along each axis.
const (
	printedElements = 100
	printedEnds     = 3
)

// String returns a single number as Go prints it, and otherwise the type, shape and device, then the elements.
// A large array shows only its corners.
func (a *Array) String() string {
	if a == nil || a.core().Header().Device == nil {
		return "nil array"
	}
	x, shape := a.core().Node(), a.Shape()
	heading := fmt.Sprintf("%v %v on %s", a.DType(), shape, a.Device().Kind())
	switch {
	case x == nil:
		return heading + " (freed)"
	case len(shape) == 0:
		return fmt.Sprint(reflect.ValueOf(a.ToSlice()).Index(0))
	case x.Len == 0:
		return heading
	}
	for axis, n := range shape {
		if a.Len() > printedElements && n > 2*printedEnds {
			x = along(x, axis, 2*printedEnds, ir.Path{{Stride: 1}, {From: printedEnds, Base: n - 2*printedEnds, Stride: 1}})
		}
	}
	if x.Len > 3*printedElements {
		return heading
	}
	corners := hand(x)
	defer corners.Free()
	values := reflect.ValueOf(corners.ToSlice())
	texts, width := make([]string, x.Len), 0
	for i := range texts {
		if texts[i] = fmt.Sprint(values.Index(i)); !a.DType().isInteger() {
			texts[i] = fmt.Sprintf("%.6g", values.Index(i).Interface())
		}
		width = max(width, len(texts[i]))
	}
	for i := range texts {
		if len(shape) > 1 {
			texts[i] = fmt.Sprintf("%*s", width, texts[i])
		}
	}
	return heading + "\n" + bracket(texts, x.Shape, shape, 1)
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
