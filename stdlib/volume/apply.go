package volume

import (
	"reflect"
	"slices"

	"github.com/gopherscope/gopherscope/gpu"
	"github.com/gopherscope/gopherscope/stdlib/internal/raw"
)

// Apply calls a function of arrays that leaves each voxel in its place, and returns its result with the geometry:
// Apply(ndimage.Gaussian, ct, 2), or Apply((*gpu.Array).Sub, 1, ct). A cell writes ndimage.Gaussian(ct, 2) and 1 - ct.
//
// Each volume among the operands stands for its Data, on the grid of the first that has a place, as by [Volume.AlignTo].
// One that lacks the others' time or channels is the same at each. One with no axes is a number. Numbers are converted
// to the types of f's parameters.
func Apply(f any, operands ...any) *Volume {
	var onto, widest *Volume
	for _, operand := range operands {
		if v, ok := operand.(*Volume); ok && (len(gridOf(v).shape) > 0 || onto == nil) {
			if onto == nil || len(onto.Data.Shape()) == 0 || gridOf(v).Placed() && !gridOf(onto).Placed() {
				onto = v
			}
		}
	}
	if onto == nil {
		raw.Failf("volume: Apply wants a volume among the operands")
	}
	args := slices.Clone(operands)
	for i, operand := range operands {
		v, ok := operand.(*Volume)
		if !ok {
			continue
		}
		if v != onto && len(v.Data.Shape()) > 0 {
			v = v.AlignTo(onto)
			defer v.Data.Free()
		}
		if args[i] = v; widest == nil || len(v.Data.Shape()) > len(widest.Data.Shape()) {
			widest = v
		}
	}
	for i, arg := range args {
		if v, ok := arg.(*Volume); ok {
			if args[i] = v.Data; len(v.Data.Shape()) > 0 && len(v.Data.Shape()) < len(widest.Data.Shape()) {
				spread := v.Data.Reshape(gridOf(v).spreadOver(gridOf(widest))...)
				defer spread.Free()
				args[i] = spread
			}
		}
	}
	return widest.WithData(call(f, args))
}

// spreadOver returns the shape in which an aligned grid broadcasts to one with more axes.
func (g grid) spreadOver(to grid) []int {
	if len(g.space()) < len(g.shape) {
		return g.shape
	}
	shape := slices.Repeat([]int{1}, len(to.shape))
	for _, axis := range to.space() {
		shape[axis] = to.shape[axis]
	}
	return shape
}

var arrayType = reflect.TypeFor[*gpu.Array]()

// call returns what a function that gives an array makes of some arguments.
func call(f any, args []any) *gpu.Array {
	function := reflect.ValueOf(f)
	if function.Kind() != reflect.Func || function.IsNil() || function.Type().NumOut() != 1 || function.Type().Out(0) != arrayType {
		raw.Failf("volume: want a function that returns one array, have %T", f)
	}
	t := function.Type()
	last, run := t.NumIn()-1, function.Call
	if len(args) != t.NumIn() && (!t.IsVariadic() || len(args) < last) {
		raw.Failf("volume: a %v cannot take %d operands", t, len(args))
	}
	spread := t.IsVariadic() && len(args) == t.NumIn() && reflect.TypeOf(args[last]) == t.In(last)
	if spread {
		run = function.CallSlice
	}
	in := make([]reflect.Value, len(args))
	for i, arg := range args {
		param := t.In(min(i, last))
		if t.IsVariadic() && i >= last && !spread {
			param = param.Elem()
		}
		if in[i] = converted(arg, param); !in[i].IsValid() {
			raw.Failf("volume: operand %d is the %T %v, where a %v takes a %v", i+1, arg, arg, t, param)
		}
	}
	return run(in)[0].Interface().(*gpu.Array)
}

// converted returns a value as a parameter takes it, or the zero Value if it cannot.
func converted(value any, param reflect.Type) reflect.Value {
	v := reflect.ValueOf(value)
	isReal := func(v reflect.Value) bool { return v.CanInt() || v.CanUint() || v.CanFloat() }
	switch kind := param.Kind(); {
	case value == nil && (kind == reflect.Slice || kind == reflect.Pointer || kind == reflect.Interface):
		return reflect.Zero(param)
	case value == nil || v.Type().AssignableTo(param):
		return v
	case param == arrayType && (isReal(v) || v.CanComplex()):
		return reflect.ValueOf(gpu.Scalar(value))
	case isReal(v) && isReal(reflect.Zero(param)) && v.Convert(param).Convert(v.Type()).Equal(v):
		return v.Convert(param)
	}
	return reflect.Value{}
}
