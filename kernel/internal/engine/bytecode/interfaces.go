package bytecode

import (
	"go/types"
	"reflect"
	"sync/atomic"
	"unsafe"

	"golang.org/x/tools/go/ssa"

	"github.com/gopherscope/gopherscope/kernel/internal/guard"
	"github.com/gopherscope/gopherscope/kernel/internal/link"
)

// retype gives v the value of x, of a type with the same layout or in an interface.
func (c *compiler) retype(v, x ssa.Value) {
	from, into := c.shape(x.Type()), c.shape(v.Type())
	if k, ok := x.(*ssa.Const); ok && into.isInterface() && k.Value != nil {
		var held guard.Register
		into.unbox(registers{unsafe.Pointer(&held)}, firstReg, link.Constant(k.Value, from.typ).Interface())
		c.registers[v] = c.fixed(held)
	} else if !into.isInterface() || from == into {
		c.registers[v] = c.value(x)
	} else {
		c.do(c.boxing(v, x))
	}
}

func (c *compiler) boxing(v, x ssa.Value) action {
	from, into, to, source := c.shape(x.Type()), c.shape(v.Type()), c.result(v), c.value(x)
	return func(_ *guard.Frame, r registers) { into.unbox(r, to, from.box(r, source)) }
}

// boxLatest puts a value in an interface, and leaves it to the host if its type has since been given more methods.
func (c *compiler) boxLatest(v *ssa.Call, op *link.Op) {
	t, latest, quick, slow := c.Type(v.Call.Args[0].Type()), c.Latest, c.boxing(v, v.Call.Args[0]), c.boxed(v, op)
	c.do(func(frame *guard.Frame, r registers) {
		if latest(t) == t {
			quick(frame, r)
		} else {
			slow(frame, r)
		}
	})
}

// assert does an assertion to a concrete type, unless that has to panic.
func (c *compiler) assert(v *ssa.Call, op *link.Op, instr *ssa.TypeAssert) {
	into, slow := c.shape(instr.AssertedType), c.boxed(v, op)
	if into.isInterface() {
		c.do(slow)
		return
	}
	to, x, from, commaOk, latest := c.result(v), c.value(v.Call.Args[0]), c.leaves(v.Call.Args[0].Type())[0], instr.CommaOk, c.Latest
	c.do(func(frame *guard.Frame, r registers) {
		held := from.dynamic(*r.pair(x))
		ok := held.head == into.descriptor || held.head != nil && latest(typeAt(held.head)) == latest(into.typ)
		switch {
		case ok:
			into.setData(r, to, held.data)
		case commaOk:
			into.zero(r, to)
		default:
			slow(frame, r)
		}
		if commaOk {
			r.setBool(to.plus(len(into.leaves)), ok)
		}
	})
}

// A method is what a call through an interface reaches for one dynamic type.
type method struct {
	head     unsafe.Pointer
	place    *unsafe.Pointer
	receiver *shape
	indirect bool // the interface holds a pointer to the receiver
}

// A dispatch remembers the methods that one call has reached.
type dispatch struct {
	find  func(reflect.Type) reflect.Value
	known atomic.Pointer[[]method]
}

func (d *dispatch) method(head unsafe.Pointer) *method {
	known := *d.known.Load()
	for i := range known {
		if known[i].head == head {
			return &known[i]
		}
	}
	dynamic := typeAt(typeInTable(head))
	f := d.find(dynamic)
	m := method{head: head, receiver: newShape(f.Type().In(0))}
	if m.indirect = dynamic.Kind() == reflect.Pointer && m.receiver.typ == dynamic.Elem(); f.CanAddr() {
		m.place = (*unsafe.Pointer)(f.Addr().UnsafePointer())
	} else {
		m.place = new(split(f.Interface()).data)
	}
	known = append([]method{m}, known[:min(len(known), maxCached)]...)
	d.known.Store(new(known))
	return &known[0]
}

// invoke calls a method through an interface.
func (c *compiler) invoke(v *ssa.Call, op *link.Op) {
	x, slow, d := c.value(v.Call.Args[0]), c.boxed(v, op), &dispatch{find: op.Method}
	d.known.Store(new([]method))
	k := c.newCall(v, op.For.(*ssa.Call).Call.Signature(), v.Call.Args[1:], c.value)
	k.foreign.params = append([]*shape{c.shape(types.Typ[types.UnsafePointer])}, k.foreign.params...)
	k.foreign.from = append([]reg{x}, k.foreign.from...)
	c.finishCall(k, func(frame *guard.Frame, r registers) {
		held := *r.pair(x)
		if held.head == nil {
			panic(guard.NilDereference)
		}
		m := d.method(held.head)
		f := atomic.LoadPointer(m.place)
		target := closureOf(f)
		switch {
		case target != nil && (!m.indirect || held.data != nil):
			inner := guard.Push(frame, target.site)
			b, q := target.begin(inner)
			if m.indirect {
				m.receiver.load(q, target.firstParam, held.data)
			} else {
				m.receiver.setData(q, target.firstParam, held.data)
			}
			transfer(k.args, registers{q.at(target.firstParam.plus(len(m.receiver.leaves)))}, r)
			b.run(inner, q)
			transfer(k.results, r, q)
			b.end(inner)
		case m.receiver.direct && !m.indirect && k.foreign.fits:
			k.foreign.call(r, f)
			guard.Resume(frame)
		default:
			slow(frame, r)
		}
	})
}
