package translate

import (
	"go/types"
	"reflect"

	"github.com/gopherscope/gopherscope/compiler/ir"
)

// alloc returns a pointer to a new variable that holds v.
func (t *translation) alloc(of types.Type, v *value) *value {
	if _, isArray := of.Underlying().(*types.Array); count(of) < 0 && !isArray {
		return &value{box: new(*value)}
	}
	pointer := &value{memory: t.Memory(t.layout(of)), offset: t.Int(0)}
	t.store(pointer, v)
	return pointer
}

func (t *translation) store(pointer, v *value) {
	switch {
	case pointer.host.IsValid() || pointer.memory != nil && pointer.memory.IsTable():
		t.refuse("change a variable outside itself, since its elements are computed all at once; to gather a result, use gpu.MapReduce")
	case pointer.box != nil && (*pointer.box == nil || *pointer.box == v):
		*pointer.box = v
	case pointer.memory == nil:
		t.unknown()
	default:
		for i, part := range t.parts(v) {
			t.Store(pointer.memory, t.Apply(ir.Add, pointer.offset, t.Int(i)), part)
		}
	}
}

// pointee returns what a captured pointer points to.
func (t *translation) pointee(pointer *value) reflect.Value {
	if pointer.host.IsNil() {
		t.unknown()
	}
	return pointer.host.Elem()
}

func (t *translation) load(pointer *value, of types.Type) *value {
	switch {
	case pointer.host.IsValid():
		return t.fromHost(t.pointee(pointer))
	case pointer.box != nil && *pointer.box != nil:
		return *pointer.box
	case pointer.memory == nil:
		t.unknown()
	}
	v := &value{parts: []*ir.Value{}}
	for i, part := range t.layout(of) {
		v.parts = append(v.parts, t.Load(part, pointer.memory, t.Apply(ir.Add, pointer.offset, t.Int(i))))
	}
	return v
}

func pointerTo(v reflect.Value) *value { return &value{host: addressable(addressable(v).Addr())} }

func (t *translation) fieldAddress(pointer *value, of types.Type, field int) *value {
	if pointer.host.IsValid() {
		return pointerTo(t.pointee(pointer).Field(field))
	}
	if t.layout(of); pointer.memory == nil {
		t.unknown()
	}
	return &value{memory: pointer.memory, offset: t.Apply(ir.Add, pointer.offset, t.Int(countFields(of.Underlying().(*types.Struct), field)))}
}

func (t *translation) field(v *value, of *types.Struct, field int) *value {
	if v.host.IsValid() {
		return t.fromHost(v.host.Field(field))
	}
	return &value{parts: t.parts(v)[countFields(of, field):countFields(of, field+1)]}
}

// hostList returns the array or slice that a captured value is or points to.
func (t *translation) hostList(v *value) reflect.Value {
	if v.host.Kind() == reflect.Pointer {
		return t.pointee(v)
	}
	return v.host
}

// asSlice returns a slice, or a pointer to an array, as a slice in the program's memory, and the numbers in an element.
func (t *translation) asSlice(v *value, of types.Type) (slice *value, each *ir.Value) {
	if pointer, ok := of.Underlying().(*types.Pointer); ok {
		of = pointer.Elem()
	}
	each = t.Int(count(of.Underlying().(interface{ Elem() types.Type }).Elem()))
	array, isArray := of.Underlying().(*types.Array)
	switch {
	case v.host.IsValid():
		return t.table(t.hostList(v)), each
	case v.memory == nil:
		t.unknown()
	case isArray:
		v = &value{memory: v.memory, offset: v.offset, length: t.Int(int(array.Len())), capacity: t.Int(int(array.Len()))}
	}
	return v, each
}

// within compares as unsigned numbers, so that a negative one is beyond any limit.
func (t *translation) within(op ir.Op, i, limit *ir.Value) *ir.Value {
	return t.Apply(op, t.Convert(ir.Uint64, i), t.Convert(ir.Uint64, limit))
}

func (t *translation) integer(v *value) *ir.Value { return t.Convert(ir.Int64, t.parts(v)[0]) }

func (t *translation) elementAddress(list *value, of types.Type, i *ir.Value) *value {
	if bits, known := i.Constant(); known && list.host.IsValid() && bits < uint64(t.hostList(list).Len()) {
		return pointerTo(t.hostList(list).Index(int(bits)))
	}
	slice, each := t.asSlice(list, of)
	t.check(t.within(ir.Less, i, slice.length), "index out of range")
	return &value{memory: slice.memory, offset: t.Apply(ir.Add, t.Apply(ir.Mul, i, each), slice.offset)}
}

func (t *translation) element(array *value, of types.Type, i *ir.Value) *value {
	list := of.Underlying().(*types.Array)
	if bits, known := i.Constant(); known && !array.host.IsValid() && bits < uint64(list.Len()) {
		each := count(list.Elem())
		return &value{parts: t.parts(array)[int(bits)*each:][:each]}
	} else if !array.host.IsValid() {
		array = t.alloc(of, array)
	}
	return t.load(t.elementAddress(array, of, i), list.Elem())
}

// slice takes the low, high and most of a slice expression, each of which may be nil.
func (t *translation) slice(list *value, of types.Type, bounds []*value) *value {
	from, each := t.asSlice(list, of)
	limits := []*ir.Value{t.Int(0), from.length, from.capacity, from.capacity}
	for i, bound := range bounds {
		if bound != nil {
			limits[i] = t.integer(bound)
		}
	}
	for i := range bounds {
		t.check(t.within(ir.LessEqual, limits[i], limits[i+1]), "slice bounds out of range")
	}
	return &value{
		memory: from.memory, offset: t.Apply(ir.Add, t.Apply(ir.Mul, limits[0], each), from.offset),
		length: t.Apply(ir.Sub, limits[1], limits[0]), capacity: t.Apply(ir.Sub, limits[2], limits[0]),
	}
}
