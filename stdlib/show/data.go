package show

import (
	"image"
	"image/draw"
	"reflect"

	"gonum.org/v1/gonum/mat"

	"github.com/gopherscope/gopherscope/gpu"
	"github.com/gopherscope/gopherscope/stdlib/internal/format/dense"
	"github.com/gopherscope/gopherscope/stdlib/internal/raw"
	"github.com/gopherscope/gopherscope/stdlib/volume"
)

// A scratch is an array that is being worked on. Each step frees the one before.
type scratch struct{ *gpu.Array }

func (s *scratch) set(next *gpu.Array) {
	s.Free()
	s.Array = next
}

// isNil reports whether a value is nil, of whatever type.
func isNil(value any) bool {
	v := reflect.ValueOf(value)
	return value == nil || (v.Kind() == reflect.Pointer || v.Kind() == reflect.Slice) && v.IsNil()
}

// realArray returns data as a real array of its own, which the caller frees.
func realArray(data any) *scratch {
	var s scratch
	if isNil(data) && reflect.ValueOf(data).Kind() != reflect.Slice {
		raw.Failf("show: want data, have nil")
	}
	switch v := data.(type) {
	case *gpu.Array:
		s.Array = v.Reshape(v.Shape()...)
	case *volume.Volume:
		return realArray(v.Data)
	case image.Image:
		pixels := image.NewNRGBA(image.Rectangle{Max: v.Bounds().Size()})
		draw.Draw(pixels, pixels.Rect, v, v.Bounds().Min, draw.Src)
		s.Array = raw.Wrap(pixels.Pix, pixels.Rect.Dy(), pixels.Rect.Dx(), 4)
	case mat.Matrix:
		rows, columns := v.Dims()
		values := make([]float64, rows*columns)
		for i := range values {
			values[i] = v.At(i/columns, i%columns)
		}
		if s.Array = raw.Wrap(values, rows, columns); isVector(v) {
			s.set(s.Reshape(len(values)))
		}
	default:
		if !isList(reflect.TypeOf(data)) {
			raw.Failf("show: want an array, a volume, a matrix, an image or a slice of numbers, have %T", data)
		}
		s.Array = gpu.CPU().FromSlice(asSlices(reflect.ValueOf(data)).Interface())
	}
	if dense.IsComplex(s.DType()) {
		s.set(s.Abs())
	}
	return &s
}

// alignedTo returns what goes over data on the grid of data, if both are volumes, and a function to free it.
func alignedTo(data, over any) (_ any, free func()) {
	under, _ := data.(*volume.Volume)
	if v, _ := over.(*volume.Volume); v != nil && under != nil {
		v = v.AlignTo(under)
		return v, v.Data.Free
	}
	return over, func() {}
}

func isList(t reflect.Type) bool { return t.Kind() == reflect.Slice || t.Kind() == reflect.Array }

// sliceType returns a type with slices in place of its arrays, such as [][]float64 for [][3]float64.
func sliceType(t reflect.Type) reflect.Type {
	if isList(t) && t.Elem() != t {
		return reflect.SliceOf(sliceType(t.Elem()))
	}
	return t
}

// asSlices returns v as a value of its sliceType.
func asSlices(v reflect.Value) reflect.Value {
	t := sliceType(v.Type())
	if v.Type().AssignableTo(t) {
		return v
	}
	list := reflect.MakeSlice(t, v.Len(), v.Len())
	for i := range v.Len() {
		list.Index(i).Set(asSlices(v.Index(i)))
	}
	return list
}

func isVector(m mat.Matrix) bool {
	_, ok := m.(mat.Vector)
	return ok
}

// numbers returns data's values, in row-major order, and its shape.
func numbers(data any) (values []float64, shape []int) {
	a := realArray(data)
	defer a.Free()
	return a.Float64s(), a.Shape()
}
