package bytecode

import (
	"reflect"
	"sync/atomic"
	"unsafe"

	"github.com/gopherscope/gopherscope/kernel/internal/guard"
)

// A reg names a register by the offset of its number, which is also the length of a string or a slice.
// Numbers fill that word: integers are extended by their sign or by zeros, and a float32 has the lower half.
type reg int32

// The distance to the next register, and to the other words of this one.
const (
	stride       = reg(unsafe.Sizeof(guard.Register{}))
	firstReg     = reg(unsafe.Offsetof(guard.Register{}.Number))
	headWord     = -firstReg
	pointerWord  = headWord + 8
	capacityWord = 8
)

func (r reg) plus(n int) reg { return r + reg(n)*stride }

// registers are those of one call.
type registers struct{ base unsafe.Pointer }

func (r registers) at(x reg) unsafe.Pointer { return unsafe.Add(r.base, x) }
func (r registers) word(x reg) *uint64      { return (*uint64)(r.at(x)) }
func (r registers) int(x reg) *int          { return (*int)(r.at(x)) }
func (r registers) float(x reg) *float64    { return (*float64)(r.at(x)) }
func (r registers) single(x reg) float32    { return *(*float32)(r.at(x)) }
func (r registers) pointer(x reg) *unsafe.Pointer {
	return (*unsafe.Pointer)(unsafe.Add(r.at(x), pointerWord))
}
func (r registers) string(x reg) *string { return (*string)(unsafe.Add(r.at(x), pointerWord)) }
func (r registers) slice(x reg) *slice   { return (*slice)(unsafe.Add(r.at(x), pointerWord)) }
func (r registers) pair(x reg) *pair     { return (*pair)(unsafe.Add(r.at(x), headWord)) }
func (r registers) whole(x reg) *guard.Register {
	return (*guard.Register)(unsafe.Add(r.at(x), headWord))
}

func (r registers) setSingle(x reg, f float32) { *r.word(x) = uint64(*(*uint32)(unsafe.Pointer(&f))) }

func (r registers) setBool(x reg, b bool) {
	if *r.word(x) = 0; b {
		*r.word(x) = 1
	}
}

// assign copies word by word. A wider read of what has just been written in words would stall the processor.
func assign(to, from *guard.Register) {
	to.Type, to.Pointer = from.Type, from.Pointer
	to.Number, to.Capacity = from.Number, from.Capacity
}

// A class is the way in which a register holds a value.
type class uint8

const (
	int8s class = iota
	uint8s
	int16s
	uint16s
	int32s
	uint32s
	words
	float32s
	float64s
	pointers // also maps, channels and functions
	stringHeaders
	sliceHeaders
	interfaces
	large // a pointer to a copy, which never changes
)

func (c class) number() bool { return c <= float64s }

var classes = map[reflect.Kind]class{
	reflect.Bool: uint8s, reflect.Int8: int8s, reflect.Uint8: uint8s, reflect.Int16: int16s, reflect.Uint16: uint16s,
	reflect.Int32: int32s, reflect.Uint32: uint32s, reflect.Int: words, reflect.Uint: words, reflect.Int64: words,
	reflect.Uint64: words, reflect.Uintptr: words, reflect.Float32: float32s, reflect.Float64: float64s,
	reflect.Complex64: float32s, reflect.Complex128: float64s,
	reflect.Pointer: pointers, reflect.UnsafePointer: pointers, reflect.Map: pointers, reflect.Chan: pointers, reflect.Func: pointers,
	reflect.String: stringHeaders, reflect.Slice: sliceHeaders, reflect.Interface: interfaces,
}

// A leaf is a part of a value that takes one register.
type leaf struct {
	class      class
	offset     uintptr
	blank      bool // it is in a field named _
	hasMethods bool // of an interface
}

// maxLeaves is the most registers that one value takes. A value of more parts is large.
const maxLeaves = 16

// A shape says how registers hold the values of a type.
type shape struct {
	typ        reflect.Type
	descriptor unsafe.Pointer
	leaves     []leaf
	large      bool
	direct     bool // an interface holds the value's one pointer, and not a pointer to a copy
	stacked    bool // compiled code passes it in memory

	table atomic.Pointer[[]pair] // of an interface with methods: tables, and the types that they are for
}

func newShape(t reflect.Type) *shape {
	s := &shape{typ: t, descriptor: descriptor(t)}
	if s.add(t, 0, false); len(s.leaves) > maxLeaves {
		s.leaves, s.large, s.stacked = []leaf{{class: large}}, true, true
	}
	s.direct = len(s.leaves) == 1 && s.leaves[0].class == pointers && split(reflect.Zero(t).Interface()).data == nil
	return s
}

func (s *shape) add(t reflect.Type, offset uintptr, blank bool) {
	switch kind := t.Kind(); kind {
	case reflect.Struct:
		for f := range t.Fields() {
			s.add(f.Type, offset+f.Offset, blank || f.Name == "_")
		}
	case reflect.Array:
		s.stacked = s.stacked || t.Len() > 1
		for i := 0; i < t.Len() && t.Size() > 0 && len(s.leaves) <= maxLeaves; i++ {
			s.add(t.Elem(), offset+uintptr(i)*t.Elem().Size(), blank)
		}
	default:
		s.leaves = append(s.leaves, leaf{classes[kind], offset, blank, kind == reflect.Interface && t.NumMethod() > 0})
		if kind == reflect.Complex64 || kind == reflect.Complex128 {
			s.leaves = append(s.leaves, leaf{class: classes[kind], offset: offset + t.Size()/2, blank: blank})
		}
	}
}

func leavesOf(shapes []*shape) []leaf {
	var all []leaf
	for _, s := range shapes {
		all = append(all, s.leaves...)
	}
	return all
}

func (s *shape) isInterface() bool { return s.typ.Kind() == reflect.Interface }

// load reads a value from memory.
func (s *shape) load(r registers, to reg, from unsafe.Pointer) {
	for _, l := range s.leaves {
		switch p := unsafe.Add(from, l.offset); l.class {
		case int8s:
			*r.int(to) = int(*(*int8)(p))
		case uint8s:
			*r.int(to) = int(*(*uint8)(p))
		case int16s:
			*r.int(to) = int(*(*int16)(p))
		case uint16s:
			*r.int(to) = int(*(*uint16)(p))
		case int32s:
			*r.int(to) = int(*(*int32)(p))
		case uint32s, float32s:
			*r.int(to) = int(*(*uint32)(p))
		case words, float64s:
			*r.int(to) = *(*int)(p)
		case pointers:
			*r.pointer(to) = *(*unsafe.Pointer)(p)
		case stringHeaders:
			*r.string(to) = *(*string)(p)
		case sliceHeaders:
			*r.slice(to) = *(*slice)(p)
		case interfaces:
			*r.pair(to) = *(*pair)(p)
		case large:
			*r.pointer(to) = allocate(s.descriptor)
			copyValue(s.descriptor, *r.pointer(to), p)
		}
		to += stride
	}
}

// store writes a value to memory.
func (s *shape) store(r registers, to unsafe.Pointer, from reg) {
	for _, l := range s.leaves {
		switch p := unsafe.Add(to, l.offset); l.class {
		case int8s, uint8s:
			*(*uint8)(p) = uint8(*r.word(from))
		case int16s, uint16s:
			*(*uint16)(p) = uint16(*r.word(from))
		case int32s, uint32s, float32s:
			*(*uint32)(p) = uint32(*r.word(from))
		case words, float64s:
			*(*uint64)(p) = *r.word(from)
		case pointers:
			*(*unsafe.Pointer)(p) = *r.pointer(from)
		case stringHeaders:
			*(*string)(p) = *r.string(from)
		case sliceHeaders:
			*(*slice)(p) = *r.slice(from)
		case interfaces:
			*(*pair)(p) = *r.pair(from)
		case large:
			copyValue(s.descriptor, p, *r.pointer(from))
		}
		from += stride
	}
}

func (s *shape) zero(r registers, to reg) {
	for i := range s.leaves {
		*r.whole(to.plus(i)) = guard.Register{}
	}
	if s.large {
		*r.pointer(to) = allocate(s.descriptor)
	}
}

// data returns the second word of an interface that holds a value.
func (s *shape) data(r registers, from reg) unsafe.Pointer {
	if s.direct || s.large {
		return *r.pointer(from)
	}
	p := allocate(s.descriptor)
	s.store(r, p, from)
	return p
}

// setData is the inverse of data.
func (s *shape) setData(r registers, to reg, data unsafe.Pointer) {
	if s.direct || s.large {
		*r.pointer(to) = data
	} else {
		s.load(r, to, data)
	}
}

// box returns a value as an operand of the host: for an interface, its dynamic value.
func (s *shape) box(r registers, from reg) any {
	if s.isInterface() {
		return s.leaves[0].dynamic(*r.pair(from)).join()
	}
	return pair{s.descriptor, s.data(r, from)}.join()
}

// dynamic returns an interface value as one without methods.
func (l leaf) dynamic(p pair) pair {
	if l.hasMethods && p.head != nil {
		p.head = typeInTable(p.head)
	}
	return p
}

// unbox is the inverse of box.
func (s *shape) unbox(r registers, to reg, x any) {
	switch p := split(x); {
	case x == nil:
		s.zero(r, to)
	case s.isInterface():
		*r.pair(to) = pair{s.head(x), p.data}
	default:
		s.setData(r, to, p.data)
	}
}

// maxCached bounds the dynamic types that one cache remembers, since it is searched in order.
const maxCached = 32

// head returns the first word of an interface of this shape that holds x.
func (s *shape) head(x any) unsafe.Pointer {
	typ := split(x).head
	if !s.leaves[0].hasMethods {
		return typ
	}
	var known []pair
	if p := s.table.Load(); p != nil {
		known = *p
	}
	for _, entry := range known {
		if entry.data == typ {
			return entry.head
		}
	}
	held := reflect.New(s.typ)
	held.Elem().Set(reflect.ValueOf(x))
	table := (*pair)(held.UnsafePointer()).head
	s.table.Store(new(append([]pair{{table, typ}}, known[:min(len(known), maxCached)]...)))
	return table
}

// reflected returns a copy of a value for package reflect.
func (s *shape) reflected(r registers, from reg) reflect.Value {
	if !s.isInterface() {
		return reflect.ValueOf(s.box(r, from))
	}
	return reflect.NewAt(s.typ, unsafe.Pointer(new(*r.pair(from)))).Elem()
}

// setReflected puts values in successive registers.
func setReflected(r registers, to reg, shapes []*shape, values []reflect.Value) {
	for i, s := range shapes {
		s.unbox(r, to, values[i].Interface())
		to = to.plus(len(s.leaves))
	}
}

// allReflected is the inverse of setReflected.
func allReflected(r registers, from reg, shapes []*shape) []reflect.Value {
	values := make([]reflect.Value, len(shapes))
	for i, s := range shapes {
		values[i], from = s.reflected(r, from), from.plus(len(s.leaves))
	}
	return values
}
