package bytecode

import (
	"reflect"
	"slices"
	"sync/atomic"
	"unsafe"

	"github.com/gopherscope/gopherscope/compiler/ir"
	"github.com/gopherscope/gopherscope/kernel/internal/guard"
)

// A function is compiled code. Its registers begin with its results, its parameters and its free variables.
type function struct {
	typ                       reflect.Type
	site                      *guard.Site // nil if tracebacks look through it
	results, params, captured []*shape
	pattern                   unsafe.Pointer                 // a function value of its type, for bind
	source                    func(captured []any) ir.Source // for gpu.Map, if it could be a kernel
	firstParam                reg
	firstFree                 reg

	plain    body
	prepared atomic.Pointer[body] // made from plain at the first call, and again when it has become hot
	cold     atomic.Int64         // how many more calls it takes to become so
}

// A body is the code of a function.
type body struct {
	code        []instruction
	constants   []constant
	size        int // in registers
	translation *translation
	warming     bool // it is yet to be translated
	holds       bool // its registers, other than its constants, may keep memory alive
}

type constant struct {
	to    reg
	value guard.Register
}

// prepare makes the body that calls run.
func (f *function) prepare() *body {
	b := f.inline(maxNesting)
	if len(b.code) != len(f.plain.code) {
		noteInlining(f)
	}
	b.code = slices.Grow(b.code, 1) // the interpreter points past the last instruction
	if b.warming = f.cold.Load() > 0; !b.warming {
		b.translation = translate(b.code)
	}
	f.prepared.Store(&b)
	return &b
}

// begin gives a frame its registers, and fills in all but the parameters.
func (c *closure) begin(frame *guard.Frame) (*body, registers) {
	b := c.prepared.Load()
	if b == nil || b.warming && c.cold.Add(-1) <= 0 {
		b = c.prepare()
	}
	if len(frame.Registers) < b.size {
		frame.Registers = make([]guard.Register, b.size)
	}
	r := registers{unsafe.Pointer(unsafe.SliceData(frame.Registers))}
	if frame.Filled != unsafe.Pointer(b) { // else the last call has left its constants
		for i := range b.constants {
			assign(r.whole(b.constants[i].to), &b.constants[i].value)
		}
		if frame.Filled = nil; !b.holds {
			frame.Filled = unsafe.Pointer(b)
		}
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
