package bytecode

import (
	"go/types"
	"reflect"
	"slices"
	"unsafe"

	"golang.org/x/tools/go/ssa"

	"github.com/gopherscope/gopherscope/kernel/internal/guard"
	"github.com/gopherscope/gopherscope/kernel/internal/link"
)

// An address is a place that is known not to be nil: so many bytes past a pointer, or a variable that lives in registers.
type address struct {
	base     reg
	offset   int
	resident bool
}

func (c *compiler) pointee(pointer ssa.Value) *shape {
	return c.shape(pointer.Type().Underlying().(*types.Pointer).Elem())
}

// address checks a pointer, unless that has been done.
func (c *compiler) address(v ssa.Value) address {
	if a, ok := c.addresses[v]; ok {
		return a
	}
	base, safe := c.value(v), false
	switch v.(type) {
	case *ssa.Alloc, *ssa.Global, *ssa.IndexAddr:
		safe = true
	case *ssa.FreeVar:
		safe = c.f.Parent() != nil // and so it is not the receiver of a method value
	}
	if !safe && !slices.ContainsFunc(c.checked[v], func(b *ssa.BasicBlock) bool { return b.Dominates(c.block) }) {
		c.emit(instruction{op: opCheckNil, b: base, do: fail(guard.NilDereference)})
		c.checked[v] = append(c.checked[v], c.block)
	}
	return address{base: base}
}

// follows reports whether an instruction uses a pointer only to reach what it points to, or a fixed part of that.
func follows(user ssa.Instruction, pointer ssa.Value) bool {
	switch user := user.(type) {
	case *ssa.UnOp, *ssa.FieldAddr:
		return true
	case *ssa.Store:
		return user.Val != pointer
	case *ssa.IndexAddr:
		_, ok := fixedIndex(user.X, user.Index)
		return ok
	}
	return false
}

// fixedIndex returns an index into an array, or through a pointer to one, if it is constant and in range.
func fixedIndex(x, index ssa.Value) (int, bool) {
	t := x.Type().Underlying()
	if pointer, ok := t.(*types.Pointer); ok {
		t = pointer.Elem().Underlying()
	}
	array, isArray := t.(*types.Array)
	k, isConstant := index.(*ssa.Const)
	if !isArray || !isConstant || k.Uint64() >= uint64(array.Len()) {
		return 0, false
	}
	return int(k.Int64()), true
}

// confined reports whether no code needs the address of a variable, or of any part of it.
func confined(pointer ssa.Value) bool {
	return !slices.ContainsFunc(*pointer.Referrers(), func(user ssa.Instruction) bool {
		switch part := user.(type) {
		case *ssa.FieldAddr, *ssa.IndexAddr:
			return !follows(user, pointer) || !confined(part.(ssa.Value))
		case *ssa.Slice:
			return !appended(part)
		}
		return !follows(user, pointer)
	})
}

func (c *compiler) alloc(v *ssa.Alloc) {
	s := c.pointee(v)
	if s.large || !confined(v) {
		to, t := c.result(v), s.descriptor
		c.do(func(_ *guard.Frame, r registers) { *r.pointer(to) = allocate(t) })
		return
	}
	first := c.reserve(s.leaves...)
	c.addresses[v] = address{base: first, resident: true}
	if store, ok := c.rest[0].(*ssa.Store); ok && store.Addr == v || v.Comment == "varargs" { // it is filled before it is read
		return
	}
	for i, l := range s.leaves {
		c.emit(move{first.plus(i), c.integer(0), l.class}.instruction())
	}
}

// before returns how many registers the fields of a struct take that come before one of them.
func (c *compiler) before(t types.Type, field int) (count int) {
	for i := range field {
		count += len(c.leaves(t.Underlying().(*types.Struct).Field(i).Type()))
	}
	return count
}

func (c *compiler) fieldAddress(v *ssa.FieldAddr) {
	a := c.address(v.X)
	if a.resident {
		a.base = a.base.plus(c.before(v.X.Type().Underlying().(*types.Pointer).Elem(), v.Field))
	} else {
		a.offset += int(c.pointee(v.X).typ.Field(v.Field).Offset)
	}
	c.locate(v, a)
}

// locate says where a pointer points, and works it out if anything needs its value.
func (c *compiler) locate(v ssa.Value, a address) {
	c.addresses[v] = a
	if !a.resident && slices.ContainsFunc(*v.Referrers(), func(user ssa.Instruction) bool { return !follows(user, v) }) {
		c.emit(instruction{op: opOffset, a: c.result(v), b: a.base, n: a.offset})
	}
}

func (c *compiler) indexAddress(v *ssa.IndexAddr) {
	element := c.pointee(v)
	size := int(element.typ.Size())
	if i, ok := fixedIndex(v.X, v.Index); ok {
		a := c.address(v.X)
		if a.resident {
			a.base = a.base.plus(i * len(element.leaves))
		} else {
			a.offset += i * size
		}
		c.locate(v, a)
		return
	}
	in := c.indexing(c.elements(v.X), v.Index, size)
	if k := element.leaves; len(k) == 1 && size == int(sizes[k[0].class]) {
		switch user := c.onlyUser(v).(type) {
		case *ssa.UnOp:
			if k[0].class != int32s { // that needs its sign
				in.op, in.a, c.merged[v] = map[int]opcode{4: opIndexLoad32, 8: opIndexLoad}[size], c.result(user), true
			}
		case *ssa.Store:
			if user.Addr == v {
				in.op, in.a, c.merged[v] = map[int]opcode{4: opIndexStore32, 8: opIndexStore}[size], c.value(user.Val), true
			}
		}
	}
	if !c.merged[v] {
		in.a = c.result(v)
	}
	c.emit(in)
}

// sizes are those of the elements that one instruction indexes and moves. The others' is not a size.
var sizes = func() (s [large + 1]int8) {
	for k := range s {
		s[k] = -1
	}
	s[int32s], s[uint32s], s[float32s], s[words], s[float64s] = 4, 4, 4, 8, 8
	return s
}()

// elements returns a register with the start and the length of a string, a slice, or the array that x points to.
func (c *compiler) elements(x ssa.Value) reg {
	if c.class(x) != pointers {
		return c.value(x)
	}
	length := c.pointee(x).typ.Len()
	if g, ok := x.(*ssa.Global); ok {
		return c.fixed(guard.Register{Pointer: c.Addresses[g].UnsafePointer(), Number: uint64(length), Capacity: uint64(length)})
	}
	a := c.address(x)
	return c.view(a.base, a.offset, length)
}

// view returns a slice of the array at an offset from a pointer.
func (c *compiler) view(pointer reg, offset, length int) reg {
	view := c.temporary(sliceHeaders)
	c.constants = append(c.constants, constant{view, guard.Register{Number: uint64(length), Capacity: uint64(length)}})
	c.emit(instruction{op: opOffset, a: view, b: pointer, n: offset})
	return view
}

// indexing returns an opIndex that has yet to be given a place for its result.
func (c *compiler) indexing(elements reg, index ssa.Value, size int) instruction {
	i, s := c.value(index), c.shape(index.Type())
	return instruction{op: opIndex, b: elements, c: i, n: size, do: func(_ *guard.Frame, r registers) {
		link.CheckIndex(s.box(r, i), *r.int(elements))
	}}
}

var (
	loads = [...]opcode{
		int8s: opLoadInt8, uint8s: opLoadUint8, int16s: opLoadInt16, uint16s: opLoadUint16, int32s: opLoadInt32, uint32s: opLoadUint32,
		words: opLoad, float32s: opLoadUint32, float64s: opLoad,
		pointers: opLoadPointer, stringHeaders: opLoadString, sliceHeaders: opLoadSlice, interfaces: opLoadInterface,
	}
	stores = [...]opcode{
		int8s: opStore8, uint8s: opStore8, int16s: opStore16, uint16s: opStore16, int32s: opStore32, uint32s: opStore32,
		words: opStore, float32s: opStore32, float64s: opStore,
		pointers: opStorePointer, stringHeaders: opStoreString, sliceHeaders: opStoreSlice, interfaces: opStoreInterface,
	}
)

func (c *compiler) load(v *ssa.UnOp) {
	if call, ok := c.onlyUser(v).(*ssa.Call); ok && call.Call.Value == v {
		_, c.merged[v] = v.X.(*ssa.Global)
	}
	if c.merged[v] || c.merged[v.X] || link.OnlyMeasured(v) {
		return
	}
	if g, ok := v.X.(*ssa.Global); ok {
		if earlier := c.loaded[g]; earlier != nil {
			c.registers[v] = c.value(earlier)
			return
		}
		c.loaded[g] = v
	}
	c.read(c.shape(v.Type()), c.result(v), c.address(v.X))
}

func (c *compiler) read(s *shape, to reg, a address) {
	switch {
	case a.resident:
		c.copy(to, a.base, s.leaves)
	case s.large:
		c.do(func(_ *guard.Frame, r registers) { s.load(r, to, unsafe.Add(*r.pointer(a.base), a.offset)) })
	default:
		for i, l := range s.leaves {
			c.emit(instruction{op: loads[l.class], a: to.plus(i), b: a.base, n: a.offset + int(l.offset)})
		}
	}
}

func (c *compiler) store(v *ssa.Store) {
	if !c.addresses[v.Addr].resident {
		clear(c.loaded)
	}
	if c.merged[v.Addr] || link.StoresBlank(v) {
		return
	}
	s, a := c.pointee(v.Addr), c.address(v.Addr)
	if _, zero := v.Val.(*ssa.Const); zero && s.large {
		c.do(func(_ *guard.Frame, r registers) { clearValue(s.descriptor, unsafe.Add(*r.pointer(a.base), a.offset)) })
	} else {
		c.write(s, a, c.value(v.Val))
	}
}

func (c *compiler) write(s *shape, a address, from reg) {
	switch {
	case a.resident:
		c.copy(a.base, from, s.leaves)
	case s.large:
		c.do(func(_ *guard.Frame, r registers) { s.store(r, unsafe.Add(*r.pointer(a.base), a.offset), from) })
	default:
		for i, l := range s.leaves {
			c.emit(instruction{op: stores[l.class], a: from.plus(i), b: a.base, n: a.offset + int(l.offset)})
		}
	}
}

func (c *compiler) field(v *ssa.Field) {
	if s := c.shape(v.X.Type()); s.large {
		c.read(c.shape(v.Type()), c.result(v), address{base: c.value(v.X), offset: int(s.typ.Field(v.Field).Offset)})
	} else {
		c.registers[v] = c.value(v.X).plus(c.before(v.X.Type(), v.Field))
	}
}

// index reads an element of a string, or of an array that is a value.
func (c *compiler) index(v, x, index ssa.Value) {
	s, element, from := c.shape(x.Type()), c.shape(v.Type()), c.value(x)
	if count := len(element.leaves); s.typ.Kind() == reflect.Array && !s.large {
		if i, ok := fixedIndex(x, index); ok {
			c.registers[v] = from.plus(i * count)
			return
		}
		to, i, number, length := c.result(v), c.value(index), c.shape(index.Type()), s.typ.Len()
		c.do(func(_ *guard.Frame, r registers) {
			if *r.word(i) >= uint64(length) {
				link.CheckIndex(number.box(r, i), length)
			}
			for k := range count {
				assign(r.whole(to.plus(k)), r.whole(from.plus(*r.int(i)*count+k)))
			}
		})
		return
	}
	if s.large {
		from = c.view(from, 0, s.typ.Len())
	}
	in := c.indexing(from, index, int(element.typ.Size()))
	in.a = c.temporary(pointers)
	c.emit(in)
	c.read(element, c.result(v), address{base: in.a})
}
