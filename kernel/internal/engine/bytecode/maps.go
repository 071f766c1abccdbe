package bytecode

import (
	"go/token"
	"go/types"
	"reflect"
	"slices"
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

// assign returns the place of an element, which it adds if need be. The map must be locked.
func (e *entry) assign(r registers) unsafe.Pointer {
	switch m := *r.pointer(e.m); e.quick {
	case words:
		return mapAssignWord(e.typ, m, *r.word(e.k))
	case stringHeaders:
		return mapAssignString(e.typ, m, *r.string(e.k))
	default:
		return mapAssign(e.typ, m, e.keyIn(new(keyRoom), r))
	}
}

func (c *compiler) update(m, key, value ssa.Value) {
	e, from := c.entry(m, key), c.value(value)
	c.do(func(_ *guard.Frame, r registers) {
		defer guard.LockMapAt(*r.pointer(e.m)).Unlock()
		e.element.store(r, e.assign(r), from)
	})
}

func (c *compiler) remove(m, key ssa.Value) {
	e := c.entry(m, key)
	c.do(func(_ *guard.Frame, r registers) {
		defer guard.LockMapAt(*r.pointer(e.m)).Unlock()
		mapDelete(e.typ, *r.pointer(e.m), e.keyIn(new(keyRoom), r))
	})
}

// accumulate does m[k] += x with one search, and reports whether that is what a lookup is part of.
func (c *compiler) accumulate(lookup *ssa.Call) bool {
	sum, _ := c.onlyUser(lookup).(*ssa.BinOp)
	if sum == nil || sum.Op != token.ADD || sum.X != lookup || c.class(sum) != words && c.class(sum) != float64s || is(sum, types.IsComplex) {
		return false
	}
	update, _ := c.onlyUserIn(c.rest[slices.Index(c.rest, ssa.Instruction(sum))+1:], sum).(*ssa.Call)
	if update == nil || c.operation(update) == nil {
		return false
	}
	m, key := lookup.Call.Args[0], lookup.Call.Args[1]
	if _, ok := c.operation(update).For.(*ssa.MapUpdate); !ok || !slices.Equal(update.Call.Args, []ssa.Value{m, key, sum}) {
		return false
	}
	e, x, float := c.entry(m, key), c.value(sum.Y), is(sum, types.IsFloat)
	c.merged[sum] = true
	c.do(func(_ *guard.Frame, r registers) {
		defer guard.LockMapAt(*r.pointer(e.m)).Unlock()
		if element := e.assign(r); float {
			*(*float64)(element) += *r.float(x)
		} else {
			*(*int)(element) += *r.int(x)
		}
	})
	return true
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
