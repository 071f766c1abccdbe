package gpu

import (
	"fmt"
	"reflect"
	"runtime"
	"slices"
	"strings"

	"github.com/gopherscope/gopherscope/compiler/ir"
	"github.com/gopherscope/gopherscope/gpu/core"
	"github.com/gopherscope/gopherscope/internal/numeric"
)

// Map returns f of each element: f takes a number from each array, and returns a number or a bool.
//
// The arrays broadcast, and are converted to the types of f's parameters as by [Array.As]. int gives int64 and bool uint8.
// A parameter that is a slice of real numbers takes a whole line along its array's last axis, which the result then lacks;
// [Array.MoveAxis] makes any axis the last. If f returns several numbers, or an array of them, they lie along a new first
// axis, in the type that [Stack] would give.
//
// A function written in a cell is compiled for the arrays' device, together with the operations around it. It may use
// numbers, small arrays and structs of them, if, for and switch, package math, other such functions, and the variables
// that it captures, which it cannot change. Map panics, naming the line, for anything else, and where Go would panic.
// A compiled Go function is called on all cores of the CPU, and its result is on the CPU.
func Map(f any, arrays ...*Array) *Array { return application{name: "Map"}.apply(f, nil, arrays) }

// MapReduce returns the one number that combine makes of all that [Map] would give, without storing those.
// combine takes two of f's results and returns one, and its order must not matter, as for a sum or a maximum.
// If f is nil the elements of one array are combined as they are. Both devices combine in the same fixed order.
func MapReduce(f, combine any, arrays ...*Array) *Array {
	return application{name: "MapReduce", reduces: true}.apply(f, combine, arrays)
}

// Stencil is [Map] for a function that looks at neighbours: f takes a [Point] in each array. The arrays are real and of
// one shape. The last three axes are planes, rows and columns, and any before them are a batch. The border is Reflect.
func Stencil(f any, arrays ...*Array) *Array { return StencilWith(Reflect, f, arrays...) }

// StencilWith is [Stencil] with a choice of border.
func StencilWith(border Border, f any, arrays ...*Array) *Array {
	return application{name: "Stencil", stencil: true, border: border}.apply(f, nil, arrays)
}

// An application is a call of Map, MapReduce or Stencil.
type application struct {
	name             string
	reduces, stencil bool
	border           Border
	region           *core.Region // where the arrays lie in a stream, or nil
	shape            []int        // of the elements that f is called for
}

// A function is one whose signature has been checked.
type function struct {
	reflect.Value
	source  ir.Source   // nil if it is compiled
	params  [][]ir.Type // of a number, or of a line's elements
	lines   []bool
	results [][]ir.Type
	several bool
}

func (a application) functionOf(f any, params int, points bool) *function {
	v := reflect.ValueOf(f)
	if v.Kind() != reflect.Func || v.IsNil() {
		failf("%s wants a function, have %T that is nil or none", a.name, f)
	}
	t, checked := v.Type(), &function{Value: v, source: ir.SourceOf(v)}
	ok := t.NumIn() == params && t.NumOut() > 0 && !t.IsVariadic()
	for param := range t.Ins() {
		isLine := param.Kind() == reflect.Slice
		if isLine {
			param = param.Elem()
		}
		parts, isNumber := ir.PartsOf(param)
		ok = ok && (points && !isLine && param == reflect.TypeFor[Point]() || !points && isNumber && (!isLine || len(parts) == 1 && parts[0] != ir.Bool))
		checked.params, checked.lines = append(checked.params, parts), append(checked.lines, isLine)
	}
	checked.several = t.NumOut() > 1
	for result := range t.Outs() {
		count := 1
		if result.Kind() == reflect.Array {
			count, result, checked.several = result.Len(), result.Elem(), true
		}
		parts, isNumber := ir.PartsOf(result)
		if ok = ok && isNumber && count > 0 && count <= mostResults; ok {
			checked.results = append(checked.results, slices.Repeat([][]ir.Type{parts}, count)...)
		}
	}
	if !ok || a.reduces && checked.several {
		each := map[bool]string{false: "number", true: "gpu.Point"}[points]
		wanted := map[bool]string{false: "one number or several", true: "one number"}[a.reduces]
		failf("%s wants a func(%s) that returns %s, have %v", a.name, strings.Join(slices.Repeat([]string{each}, params), ", "), wanted, t)
	}
	return checked
}

const mostResults = 256

func dtypeOf(parts []ir.Type) DType {
	switch {
	case len(parts) == 2:
		return Complex64 + DType(parts[0]-ir.Float32)
	case parts[0] == ir.Bool:
		return Uint8
	}
	return DType(parts[0])
}

func identity(t []ir.Type) *function {
	same := ir.Builtin(func(_ *ir.Builder, x ...*ir.Value) []*ir.Value { return x })
	return &function{source: same, params: [][]ir.Type{t}, lines: []bool{false}, results: [][]ir.Type{t}}
}

func (a application) apply(mapping, combining any, arrays []*Array) *Array {
	if len(arrays) == 0 {
		failf("%s wants at least one array", a.name)
	}
	var f, combine *function
	if a.reduces {
		combine = a.functionOf(combining, 2, false)
	}
	if a.reduces && mapping == nil && len(arrays) == 1 {
		f = identity(combine.results[0])
	} else {
		f = a.functionOf(mapping, len(arrays), a.stencil)
	}
	other := func(t []ir.Type) bool { return !slices.Equal(t, f.results[0]) }
	if a.reduces && (slices.ContainsFunc(append(combine.params, combine.results[0]), other) || slices.Contains(combine.lines, true)) {
		failf("MapReduce wants to combine two %v into one, have %v", dtypeOf(f.results[0]), combine.Type())
	}
	a.shape, a.region = a.shapeOf(f, arrays), arrays[0].core().Region()
	d := arrays[0].Device()
	if f.source == nil || a.reduces && combine.source == nil {
		d = cpu
	}
	c := a.newCall(d)
	defer c.free()
	mapped := c.mapping(f, arrays)
	if !a.reduces {
		return a.finish(mapped, c.urgent)
	}
	if mapped.Len == 0 {
		failf("MapReduce has nothing to combine in shape %v", a.shape)
	}
	k := a.newCall(d)
	defer k.free()
	op, whole := k.combining(combine)
	// The first pass has enough results to fill a GPU, and each later one takes a few of those for each of its own.
	const most, few = 1 << 18, 32
	for {
		partial := a.finish(core.Combine(op, min(numeric.CeilDiv(mapped.Len, few), most), mapped, whole...), c.urgent || k.urgent)
		defer partial.Free()
		if mapped, a.shape, a.region = partial.node(), partial.Shape(), nil; mapped.Len == 1 {
			return partial.Reshape()
		}
	}
}

// shapeOf checks the arrays, and returns the shape that they broadcast to without their lines.
func (a application) shapeOf(f *function, arrays []*Array) (shape []int) {
	const longest = 1 << 30
	if a.border < Reflect || a.border > Zero {
		failf("%d is not a Border", a.border)
	}
	first := arrays[0].node()
	for i, array := range arrays {
		x := array.node()
		own := x.Shape
		switch sameDevice(first, x); {
		case a.stencil && (!slices.Equal(own, first.Shape) || typeOf(x).isComplex()):
			failf("Stencil wants real arrays of one shape, have %v %v and %v %v", first.Type, first.Shape, x.Type, own)
		case a.stencil && slices.Max(append([]int{0}, own...)) > longest:
			failf("Stencil takes axes of up to %d elements, have shape %v", longest, own)
		case f.lines[i] && (len(own) == 0 || own[len(own)-1] > longestLine):
			failf("%s takes lines of up to %d elements along the last axis, have shape %v", a.name, longestLine, own)
		case f.lines[i]:
			own = own[:len(own)-1]
		}
		shape = stretch(shape, own)
	}
	return shape
}

const longestLine = 1 << 20

// finish hands out a result. One that is urgent is computed now, since it can fail or calls compiled code.
func (a application) finish(n node, urgent bool) *Array {
	result, kept := hand(n), !urgent
	defer func() {
		if kept {
			return
		}
		result.Free()
		switch r := recover().(type) {
		case nil:
		case runtime.Error: // in a compiled function
			failf("%s: %v", a.name, r)
		default:
			panic(r)
		}
	}()
	if urgent {
		a.report(result.core().Check())
	}
	kept = true
	return result
}

func (a application) report(fault *ir.Fault) {
	if fault == nil {
		return
	}
	index, rest := make([]int, len(a.shape)), fault.Element
	for axis, n := range slices.Backward(a.shape) {
		if index[axis], rest = rest%n, rest/n; a.region != nil {
			index[axis] += a.region.Origin[axis]
		}
	}
	first, more, _ := strings.Cut(fault.Message, "\n")
	failf("%s", strings.TrimSpace(fmt.Sprintf("%s: %s, at element %v\n%s", a.name, first, index, more)))
}
