package gpu

import (
	"fmt"
	"reflect"
	"runtime"
	"slices"
	"strings"
	"unsafe"

	"github.com/gopherscope/gopherscope/compiler/ir"
	"github.com/gopherscope/gopherscope/cuda"
	"github.com/gopherscope/gopherscope/gpu/core"
)

// Map returns f of each element: f takes a number from each array, and returns one number or a bool.
//
// The arrays broadcast, and are converted to the types of f's parameters as by [Array.As]. int gives int64 and bool uint8.
//
// A function written in a cell is compiled for the arrays' device: on CUDA by NVRTC, once for each source. It may use
// numbers, small arrays and structs of them, if, for and switch, package math, other such functions, and the variables
// that it captures, which it cannot change. Map panics, naming the line, for anything else, and where Go would panic.
// A compiled Go function is called on all cores of the CPU, and its result is on the CPU.
func Map(f any, arrays ...*Array) *Array { return application{name: "Map", f: f}.apply(arrays) }

// MapReduce returns the one number that combine makes of all that [Map] would give, without storing those.
// combine takes two of f's results and returns one, and its order must not matter, as for a sum or a maximum.
// If f is nil the elements of one array are combined as they are. Both devices combine in the same fixed order.
func MapReduce(f, combine any, arrays ...*Array) *Array {
	return application{name: "MapReduce", f: f, combine: combine, reduces: true}.apply(arrays)
}

// Stencil is [Map] for a function that looks at neighbours: f takes a [Point] in each array. The arrays are real and of
// one shape. The last three axes are planes, rows and columns, and any before them are a batch. The border is Reflect.
func Stencil(f any, arrays ...*Array) *Array { return StencilWith(Reflect, f, arrays...) }

// StencilWith is [Stencil] with a choice of border.
func StencilWith(border Border, f any, arrays ...*Array) *Array {
	return application{name: "Stencil", f: f, stencil: true, border: border}.apply(arrays)
}

// An application is a call of Map, MapReduce or Stencil.
type application struct {
	name             string
	f, combine       any
	reduces, stencil bool
	border           Border
	brick            *core.Brick // where the arrays lie in a stream, or nil
}

func applyInBrick(b *core.Brick, f, combine any, arrays []any) any {
	a := application{name: b.Name, f: f, combine: combine, reduces: b.Name == "MapReduce", stencil: b.Name == "Stencil", border: Border(b.Border), brick: b}
	typed := make([]*Array, len(arrays))
	for i, array := range arrays {
		typed[i] = array.(*Array)
	}
	return a.apply(typed)
}

// A function is one whose signature has been checked.
type function struct {
	reflect.Value
	source ir.Source // nil if it is compiled
	params [][]ir.Type
	result []ir.Type
}

func (a application) functionOf(f any, params int, points bool) function {
	v := reflect.ValueOf(f)
	if v.Kind() != reflect.Func || v.IsNil() {
		failf("%s wants a function, have %T that is nil or none", a.name, f)
	}
	t, checked := v.Type(), function{Value: v, source: ir.SourceOf(v)}
	ok := t.NumIn() == params && t.NumOut() == 1
	for i := 0; ok && i < params; i++ {
		parts, isNumber := ir.PartsOf(t.In(i))
		checked.params, ok = append(checked.params, parts), isNumber && !points || points && t.In(i) == reflect.TypeFor[Point]()
	}
	if ok {
		checked.result, ok = ir.PartsOf(t.Out(0))
	}
	if !ok {
		each := map[bool]string{false: "number", true: "gpu.Point"}[points]
		failf("%s wants a func(%s) that returns one number, have %v", a.name, strings.Join(slices.Repeat([]string{each}, params), ", "), t)
	}
	return checked
}

func dtypeOf(parts []ir.Type) DType {
	switch {
	case len(parts) == 2:
		return Complex64 + DType(parts[0]-ir.Float32)
	case parts[0] == ir.Bool:
		return Uint8
	}
	return DType(parts[0])
}

func (a application) apply(arrays []*Array) *Array {
	if len(arrays) == 0 {
		failf("%s wants at least one array", a.name)
	}
	var f, combine function
	if a.reduces {
		combine = a.functionOf(a.combine, 2, false)
	}
	if a.reduces && a.f == nil && len(arrays) == 1 {
		f = identity(combine.result)
	} else {
		f = a.functionOf(a.f, len(arrays), a.stencil)
	}
	if a.reduces && slices.ContainsFunc(append(combine.params, combine.result), func(t []ir.Type) bool { return !slices.Equal(t, f.result) }) {
		failf("MapReduce wants to combine two %v into one, have %v", dtypeOf(f.result), combine.Type())
	}
	compiled := f.source == nil || a.reduces && combine.source == nil
	inputs := a.prepare(f, arrays, compiled)
	defer func() {
		for _, input := range inputs {
			input.Free()
		}
	}()
	if !a.reduces {
		return a.run(f, combine, inputs, inputs[0].shape)
	}
	if inputs[0].n == 0 {
		failf("MapReduce has nothing to combine in shape %v", inputs[0].shape)
	}
	// The first pass has enough results to fill a GPU, and each later one takes a few of those for each of its own.
	const most, few = 1 << 18, 32
	for {
		partial := a.run(f, combine, inputs, []int{min(ceilDiv(inputs[0].n, few), most)})
		if partial.n == 1 {
			return partial.consume(func(one *Array) *Array { return one.Reshape() })
		}
		defer partial.Free()
		defer func(used []*Array) { inputs = used }(inputs)
		f, inputs = identity(f.result), []*Array{partial}
	}
}

func identity(t []ir.Type) function {
	return function{source: ir.Builtin(func(_ *ir.Builder, x ...*ir.Value) []*ir.Value { return x }), params: [][]ir.Type{t}, result: t}
}

// prepare returns the arrays in one shape, on the device that will run f, and in types that the program can convert.
func (a application) prepare(f function, arrays []*Array, compiled bool) []*Array {
	operands := make([]operand, len(arrays))
	for i, array := range arrays {
		operands[i] = operandOf(array)
		if a.stencil && (!slices.Equal(array.shape, arrays[0].shape) || array.dtype.isComplex()) {
			failf("Stencil wants real arrays of one shape, have %v %v and %v %v", arrays[0].dtype, arrays[0].shape, array.dtype, array.shape)
		}
	}
	if a.border < Reflect || a.border > Zero {
		failf("%d is not a Border", a.border)
	}
	d, shape := broadcast(operands...)
	if compiled {
		d = cpu
	}
	inputs := make([]*Array, len(arrays))
	for i, array := range arrays {
		t := array.dtype
		if !a.stencil && (t.isComplex() || !t.isInteger() && f.params[i][0] <= ir.Uint64) {
			t = dtypeOf(f.params[i]) // As saturates, where the program would not
		}
		inputs[i] = array.As(t).consume(func(converted *Array) *Array {
			if converted.n == countElements(shape) {
				return converted.alias(t, shape)
			}
			out := converted.device.empty(t, shape...)
			if out.n > 0 {
				out.device.kernels.copyView(out, operandOf(converted).view(t, shape))
			}
			return out
		}).consume(func(whole *Array) *Array { return whole.To(d) })
	}
	return inputs
}

// run makes the program and runs it, for results of the given shape.
func (a application) run(f, combine function, inputs []*Array, shape []int) *Array {
	b, job := ir.NewBuilder(inputs[0].device != cpu), &ir.Job{Len: inputs[0].n, Results: countElements(shape), Border: ir.Border(a.border)}
	var grids []*grid
	if a.stencil {
		grids = a.grids(inputs)
		job.N = grids[0].N
	}
	args := make([]ir.Operand, len(inputs))
	for i, input := range inputs {
		if job.Complex = append(job.Complex, input.dtype.isComplex()); a.stencil {
			args[i].Point = grids[i].point(b, i)
			continue
		}
		for part, t := range f.params[i] {
			v := b.Const(t, 0)
			if part == 0 || input.dtype.isComplex() {
				v = b.Convert(t, b.Input(ir.Type(input.dtype.part()), i, part))
			}
			args[i].Parts = append(args[i].Parts, v)
		}
	}
	result := a.write(b, f, args, grids)
	if mapped := result; a.reduces {
		result = b.Either(b.First(), func() []*ir.Value { return mapped }, func() []*ir.Value {
			var previous []*ir.Value
			for part, t := range f.result {
				previous = append(previous, b.Previous(t, part))
			}
			return a.write(b, combine, []ir.Operand{{Parts: previous}, {Parts: mapped}}, nil)
		})
	}
	program := b.Finish(result)
	if program.Arguments() > ir.MostArguments {
		failf("%s: a kernel cannot capture more than %d single numbers, have %d", a.name, ir.MostArguments, program.Arguments())
	}
	out, kept := inputs[0].device.empty(dtypeOf(f.result), shape...), false
	defer func() {
		if !kept {
			out.Free()
		}
	}()
	if out.n > 0 {
		a.report(a.execute(program, job, out, inputs), inputs[0].shape)
	}
	kept = true
	return out
}

func (a application) write(b *ir.Builder, f function, args []ir.Operand, grids []*grid) []*ir.Value {
	if f.source == nil {
		return f.callCompiled(b, args, grids)
	}
	parts, err := f.source.Inline(b, args)
	runtime.KeepAlive(f.Value) // it holds the variables that its source names
	if err != nil {
		failf("%s: %v", a.name, err)
	}
	return parts
}

func (a application) execute(program *ir.Program, job *ir.Job, out *Array, inputs []*Array) *ir.Fault {
	defer runtime.KeepAlive(inputs)
	if s := out.device.stream; s != nil {
		buffers := make([]cuda.Buffer, len(inputs))
		for i, input := range inputs {
			buffers[i] = input.memory().Device
		}
		fault, err := program.RunCUDA(s, job, out.memory().Device, buffers)
		if err != nil {
			failf("%s: %v", a.name, err)
		}
		return fault
	}
	defer func() {
		switch r := recover().(type) {
		case nil:
		case runtime.Error: // in a compiled function
			failf("%s: %v", a.name, r)
		default:
			panic(r)
		}
	}()
	pointers := make([]unsafe.Pointer, len(inputs))
	for i, input := range inputs {
		pointers[i] = input.start()
	}
	return program.RunCPU(job, out.start(), pointers)
}

func (a *Array) start() unsafe.Pointer { return unsafe.Pointer(unsafe.SliceData(a.memory().Host)) }

func (a application) report(fault *ir.Fault, shape []int) {
	if fault == nil {
		return
	}
	index, rest := make([]int, len(shape)), fault.Element
	for axis, n := range slices.Backward(shape) {
		if index[axis], rest = rest%n, rest/n; a.brick != nil {
			index[axis] += a.brick.Origin[axis]
		}
	}
	first, more, _ := strings.Cut(fault.Message, "\n")
	failf("%s", strings.TrimSpace(fmt.Sprintf("%s: %s, at element %v\n%s", a.name, first, index, more)))
}
