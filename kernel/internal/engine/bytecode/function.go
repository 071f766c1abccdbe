package bytecode

import (
	"reflect"
	"sync/atomic"
	"unsafe"

	"github.com/gopherscope/gopherscope/kernel/internal/guard"
)

// A function is compiled code. Its registers begin with its results, its parameters and its free variables.
type function struct {
	typ             reflect.Type
	site            *guard.Site // nil if tracebacks look through it
	results, params []*shape
	firstParam      reg
	firstFree       reg

	plain   body
	inlined atomic.Pointer[body] // made from plain at the first call
}

// A body is the code of a function.
type body struct {
	code      []instruction
	constants []constant
	size      int  // in registers
	holds     bool // its registers may keep memory alive
}

type constant struct {
	to    reg
	value guard.Register
}

// A closure is a function with the values of its free variables.
type closure struct {
	*function
	free []guard.Register
}

// bind returns the pointer that a Go function value consists of, which any code can call.
func (f *function) bind(free []guard.Register) unsafe.Pointer {
	return split(reflect.MakeFunc(f.typ, (&closure{f, free}).call).Interface()).data
}

var closureCode uintptr

func init() { closureCode = guard.CodeOf(new(closure).call) }

// closureOf returns the closure behind a function value, or nil if that is other code.
func closureOf(f unsafe.Pointer) *closure { return (*closure)(guard.Receiver(f, closureCode)) }

// call is the way in for compiled and interpreted code.
func (c *closure) call(args []reflect.Value) []reflect.Value {
	frame := guard.Enter(c.site)
	b, r := c.begin(frame)
	setReflected(r, c.firstParam, c.params, args)
	run(&b.code[0], frame, r)
	results := allReflected(r, firstReg, c.results)
	b.end(frame)
	return results
}

// begin gives a frame its registers, and fills in all but the parameters.
func (c *closure) begin(frame *guard.Frame) (*body, registers) {
	b := c.inlined.Load()
	if b == nil {
		b = c.inline(0)
	}
	if len(frame.Registers) < b.size {
		frame.Registers = make([]guard.Register, b.size)
	}
	r := registers{unsafe.Pointer(unsafe.SliceData(frame.Registers))}
	for i := range b.constants {
		k := &b.constants[i]
		assign(r.whole(k.to), &k.value)
	}
	for i := range c.free {
		assign(r.whole(c.firstFree.plus(i)), &c.free[i])
	}
	return b, r
}

func (b *body) end(frame *guard.Frame) {
	if b.holds {
		clear(frame.Registers[:b.size])
	}
	guard.Leave(frame)
}
