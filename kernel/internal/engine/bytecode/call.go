package bytecode

import (
	"go/types"
	"math"
	"reflect"
	"runtime"
	"strings"
	"sync/atomic"
	"unsafe"

	"golang.org/x/tools/go/ssa"

	"github.com/gopherscope/gopherscope/kernel/internal/guard"
)

// A call is the operands of one call, whichever kind of code it reaches.
type call struct {
	place *unsafe.Pointer // of the function, if it is a variable's or in a slot

	args    []move // from the caller's registers, to offsets from the callee's first parameter
	results []move
	foreign foreign
}

// newCall prepares a call with some arguments, whose registers value returns.
func (c *compiler) newCall(v *ssa.Call, signature *types.Signature, args []ssa.Value, value func(ssa.Value) reg) *call {
	k := &call{results: moves(c.result(v), firstReg, c.leaves(v.Type()))}
	k.foreign.results, k.foreign.to = c.parts(v.Type()), c.result(v)
	for i, arg := range args {
		s := c.shape(signature.Params().At(i).Type())
		from := value(arg)
		k.args = append(k.args, moves(reg(0).plus(len(k.args)), from, s.leaves)...)
		k.foreign.params, k.foreign.from = append(k.foreign.params, s), append(k.foreign.from, from)
	}
	return k
}

// finishCall adds a call, and tidies the small integers that compiled code returns.
func (c *compiler) finishCall(k *call, work action) {
	k.foreign.plan()
	c.emit(instruction{op: opDo, do: work, call: k})
	for _, m := range k.results {
		c.narrow(m.class, m.to, m.to)
	}
}

func (c *compiler) call(v *ssa.Call) {
	if op := c.operation(v); op != nil {
		c.host(v, op)
		return
	}
	var place *unsafe.Pointer
	compiled := false
	switch callee := v.Call.Value.(type) {
	case *ssa.Builtin:
		c.builtin(v, callee.Name())
		return
	case *ssa.Function:
		place = c.place(callee)
	case *ssa.UnOp:
		if g, _ := callee.X.(*ssa.Global); c.merged[callee] {
			place = (*unsafe.Pointer)(c.Addresses[g].UnsafePointer())
			if compiled = c.Constants[g] && !guard.IsCallback(*place); compiled && c.mathematics(v, c.Addresses[g].Elem()) {
				return
			}
		}
	}
	value := c.value
	if compiled && strings.HasPrefix(nameOf(*place), "sort.") {
		value = c.predicate
	}
	k := c.newCall(v, v.Call.Signature(), v.Call.Args, value)
	k.place, k.foreign.typ = place, c.Type(v.Call.Signature())
	switch {
	case compiled:
		f := *place
		c.finishCall(k, func(frame *guard.Frame, r registers) {
			k.foreign.call(r, f)
			guard.Resume(frame)
		})
	case place != nil:
		c.finishCall(k, func(frame *guard.Frame, r registers) { k.run(frame, r, atomic.LoadPointer(place)) })
	default:
		f := c.value(v.Call.Value)
		c.finishCall(k, func(frame *guard.Frame, r registers) { k.run(frame, r, *r.pointer(f)) })
	}
}

func (k *call) run(frame *guard.Frame, r registers, f unsafe.Pointer) {
	target := closureOf(f)
	if target == nil {
		k.foreign.call(r, f)
		guard.Resume(frame)
		return
	}
	inner := guard.Push(frame, target.site)
	b, q := target.begin(inner)
	transfer(k.args, registers{q.at(target.firstParam)}, r)
	b.run(inner, q)
	transfer(k.results, r, q)
	b.end(inner)
}

func transfer(moves []move, to, from registers) {
	for _, m := range moves {
		if m.class.number() {
			*to.word(m.to) = *from.word(m.from)
		} else {
			assign(to.whole(m.to), from.whole(m.from))
		}
	}
}

// nameOf returns the name of the compiled code of a function value.
func nameOf(f unsafe.Pointer) string { return runtime.FuncForPC(*(*uintptr)(f)).Name() }

// mathematics calls a function of package math, which cannot block or call back. It reports whether f is one that it knows.
func (c *compiler) mathematics(v *ssa.Call, f reflect.Value) bool {
	name, ok := strings.CutPrefix(nameOf(split(f.Interface()).data), "math.")
	if !ok || len(v.Call.Args) == 0 {
		return false
	}
	to, x, y := c.result(v), c.value(v.Call.Args[0]), c.value(v.Call.Args[len(v.Call.Args)-1])
	switch f := f.Interface().(type) {
	case func(float64) float64:
		switch name {
		case "Sqrt":
			c.op(opSqrt, to, x, 0)
		case "Abs":
			c.op(opAnd, to, x, c.fixed(guard.Register{Number: math.MaxInt64}))
		default:
			c.do(func(_ *guard.Frame, r registers) { *r.float(to) = f(*r.float(x)) })
		}
	case func(float64, float64) float64:
		c.do(func(_ *guard.Frame, r registers) { *r.float(to) = f(*r.float(x), *r.float(y)) })
	default:
		return false
	}
	return true
}
