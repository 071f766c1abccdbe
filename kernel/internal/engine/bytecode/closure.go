package bytecode

import (
	"go/types"
	"reflect"
	"unsafe"

	"golang.org/x/tools/go/ssa"

	"github.com/gopherscope/gopherscope/compiler/ir"
	"github.com/gopherscope/gopherscope/kernel/internal/guard"
)

// A closure is a function with the values of its free variables. A pointer to one is a Go function value.
type closure struct {
	guard.Made
	*function
	free []guard.Register
}

func newFunction(t reflect.Type) *function {
	return &function{typ: t, pattern: split(reflect.MakeFunc(t, new(closure).call).Interface()).data}
}

// bind returns the pointer that a function value consists of, which any code can call.
func (f *function) bind(free []guard.Register) unsafe.Pointer {
	c := &closure{function: f, free: free}
	c.Like(f.pattern, unsafe.Pointer(c))
	return unsafe.Pointer(c)
}

var closureCode uintptr

func init() {
	closureCode = guard.CodeOf(new(closure).call)
	ir.Recognize = func(f reflect.Value) func() ir.Source {
		if c := closureOf(split(f.Interface()).data); c != nil && c.source != nil {
			return c.describe
		}
		return nil
	}
}

// closureOf returns the closure behind a function value, or nil if that is other code.
func closureOf(f unsafe.Pointer) *closure { return (*closure)(guard.Receiver(f, closureCode)) }

func (c *closure) describe() ir.Source {
	var captured []any
	from := firstReg
	for _, s := range c.captured {
		captured = append(captured, s.box(registers{unsafe.Pointer(unsafe.SliceData(c.free))}, from))
		from = from.plus(len(s.leaves))
	}
	return c.source(captured)
}

// call is the way in for compiled and interpreted code.
func (c *closure) call(args []reflect.Value) []reflect.Value {
	frame := guard.Enter(c.site)
	b, r := c.begin(frame)
	setReflected(r, c.firstParam, c.params, args)
	b.run(frame, r)
	results := allReflected(r, firstReg, c.results)
	b.end(frame)
	return results
}

// predicate returns an argument for package sort. A function that tests or compares by index is put in a form that
// needs no reflection, and that can be called only on this goroutine, until sort returns.
func (c *compiler) predicate(v ssa.Value) reg {
	signature, ok := v.Type().Underlying().(*types.Signature)
	if !ok || !types.Identical(signature.Results().At(0).Type(), types.Typ[types.Bool]) {
		return c.value(v)
	}
	to, from, count := c.temporary(pointers), c.value(v), signature.Params().Len()
	c.do(func(frame *guard.Frame, r registers) {
		switch target := closureOf(*r.pointer(from)); {
		case target == nil:
			*r.pointer(to) = *r.pointer(from)
		case count == 1:
			*r.pointer(to) = split(func(i int) bool { return target.test(frame, i) }).data
		default:
			*r.pointer(to) = split(func(i, j int) bool { return target.test(frame, i, j) }).data
		}
	})
	return to
}

func (c *closure) test(caller *guard.Frame, indices ...int) bool {
	frame := guard.Push(caller, c.site)
	b, r := c.begin(frame)
	for k, index := range indices {
		*r.int(c.firstParam.plus(k)) = index
	}
	b.run(frame, r)
	answer := *r.word(firstReg) != 0
	b.end(frame)
	return answer
}

func (c *compiler) closure(v *ssa.MakeClosure) {
	var from []reg
	for _, binding := range v.Bindings {
		first := c.value(binding)
		for i := range c.leaves(binding.Type()) {
			from = append(from, first.plus(i))
		}
	}
	to, f := c.result(v), c.functions[v.Fn.(*ssa.Function)]
	c.do(func(_ *guard.Frame, r registers) {
		free := make([]guard.Register, len(from))
		for i, x := range from {
			free[i] = *r.whole(x)
		}
		*r.pointer(to) = f.bind(free)
	})
}
