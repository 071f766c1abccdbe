package bytecode

import (
	"go/types"
	"reflect"
	"unsafe"

	"golang.org/x/tools/go/ssa"

	"github.com/gopherscope/gopherscope/kernel/internal/guard"
)

// An entry is a map and a key, in registers.
type entry struct {
	typ          unsafe.Pointer
	key, element *shape
	m, k         reg
	quick        class // words or stringHeaders, if the runtime has a quicker way for such keys
}

// maxInline is the largest element that a map holds in its own table.
const maxInline = 128

func (c *compiler) entry(m, key ssa.Value) *entry {
	t := m.Type().Underlying().(*types.Map)
	e := &entry{typ: c.shape(m.Type()).descriptor, key: c.shape(t.Key()), element: c.shape(t.Elem()), m: c.value(m), k: c.value(key)}
	if is(key, types.IsInteger|types.IsString) && !types.IsInterface(t.Key()) && e.element.typ.Size() <= maxInline {
		e.quick = e.key.leaves[0].class
	}
	return e
}

// A keyRoom holds a key that is not large. The registers keep alive what that points to.
type keyRoom [maxLeaves * 3]uint64

func (e *entry) keyIn(room *keyRoom, r registers) unsafe.Pointer {
	if e.key.large {
		return *r.pointer(e.k)
	}
	e.key.store(r, unsafe.Pointer(room), e.k)
	return unsafe.Pointer(room)
}

func (c *compiler) lookup(v, m, key ssa.Value, commaOk bool) {
	e, to := c.entry(m, key), c.result(v)
	c.do(func(_ *guard.Frame, r registers) {
		m := *r.pointer(e.m)
		defer guard.LockMapAt(m).Unlock()
		var element unsafe.Pointer
		var found bool
		switch e.quick {
		case words:
			element, found = mapAccessWord(e.typ, m, *r.word(e.k))
		case stringHeaders:
			element, found = mapAccessString(e.typ, m, *r.string(e.k))
		default:
			element, found = mapAccess(e.typ, m, e.keyIn(new(keyRoom), r))
		}
		if found {
			e.element.load(r, to, element)
		} else {
			e.element.zero(r, to)
		}
		if commaOk {
			r.setBool(to.plus(len(e.element.leaves)), found)
		}
	})
}

func (c *compiler) update(m, key, value ssa.Value) {
	e, from := c.entry(m, key), c.value(value)
	c.do(func(_ *guard.Frame, r registers) {
		m := *r.pointer(e.m)
		defer guard.LockMapAt(m).Unlock()
		var element unsafe.Pointer
		switch e.quick {
		case words:
			element = mapAssignWord(e.typ, m, *r.word(e.k))
		case stringHeaders:
			element = mapAssignString(e.typ, m, *r.string(e.k))
		default:
			element = mapAssign(e.typ, m, e.keyIn(new(keyRoom), r))
		}
		e.element.store(r, element, from)
	})
}

// A walk is the state of a range over a map.
type walk struct {
	m            unsafe.Pointer
	entries      *reflect.MapIter
	key, element reflect.Value // variables
}

func (c *compiler) startRange(v, over ssa.Value) {
	to, x, s := c.result(v), c.value(over), c.shape(over.Type())
	if is(over, types.IsString) {
		c.op(opMoveAll, to, x, 0)
		c.emit(instruction{op: opSet, a: to + capacityWord})
		return
	}
	c.do(func(_ *guard.Frame, r registers) {
		entries := reflect.ValueOf(s.box(r, x)).MapRange()
		*r.pointer(to) = unsafe.Pointer(&walk{*r.pointer(x), entries, reflect.New(s.typ.Key()).Elem(), reflect.New(s.typ.Elem()).Elem()})
	})
}

func (c *compiler) nextEntry(v, state ssa.Value) {
	to, x, parts, tuple := c.result(v), c.value(state), c.parts(v.Type()), v.Type().(*types.Tuple)
	wantKey, wantElement := tuple.At(1).Type() != types.Typ[types.Invalid], tuple.At(2).Type() != types.Typ[types.Invalid]
	c.do(func(_ *guard.Frame, r registers) {
		w := (*walk)(*r.pointer(x))
		defer guard.LockMapAt(w.m).Unlock()
		more := w.entries.Next()
		if r.setBool(to, more); more && wantKey {
			w.key.SetIterKey(w.entries)
			parts[1].load(r, to.plus(1), unsafe.Pointer(w.key.UnsafeAddr()))
		}
		if more && wantElement {
			w.element.SetIterValue(w.entries)
			parts[2].load(r, to.plus(1+len(parts[1].leaves)), unsafe.Pointer(w.element.UnsafeAddr()))
		}
	})
}
