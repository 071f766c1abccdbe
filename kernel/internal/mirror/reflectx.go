package mirror

import (
	"fmt"
	"reflect"
	"slices"
	"strings"
	"sync/atomic"
	"unsafe"

	"github.com/goplus/reflectx"
)

// This file works round two faults of reflectx, by editing types that no running code has seen yet.

// structType and structField mirror the runtime's descriptions of a struct.
type structType struct {
	_      [20]byte
	flags  uint8
	_      [19]byte
	text   int32 // where its String is
	_      int32
	_      unsafe.Pointer
	fields []structField
}

type structField struct {
	name unsafe.Pointer
	_    unsafe.Pointer // type
	_    uintptr        // offset
}

func descriptor(r reflect.Type) unsafe.Pointer { return reflect.ValueOf(r).UnsafePointer() }

var structs atomic.Int64

// structOf makes a struct type. reflectx marks a field as embedded in the type that package reflect has cached,
// which would turn an existing struct{ T T } into struct{ T }. So such a struct is made with a tag that no other
// has, and the field then takes its true name and tag from a struct that is of no other use.
func structOf(fields []reflect.StructField) reflect.Type {
	first := slices.IndexFunc(fields, func(f reflect.StructField) bool { return f.Anonymous })
	if first < 0 {
		return reflectx.NewContext().StructOf(fields)
	}
	apart := slices.Clone(fields)
	apart[first].Tag = reflect.StructTag(fmt.Sprint(structs.Add(1)))
	r := reflectx.NewContext().StructOf(apart)

	type nowhere byte
	named := fields[first]
	named.Type = reflect.TypeFor[nowhere]()
	donor := reflectx.NewContext().StructOf([]reflect.StructField{named})
	(*structType)(descriptor(r)).fields[first].name = (*structType)(descriptor(donor)).fields[0].name

	// Its String has that tag, and names for the embedded fields.
	const textHasStar = 1 << 1
	layout := (*structType)(descriptor(r))
	layout.text = (*structType)(descriptor(reflectx.NamedTypeOf("", structText(fields), donor))).text
	layout.flags |= textHasStar
	return r
}

func structText(fields []reflect.StructField) string {
	texts := make([]string, len(fields))
	for i, f := range fields {
		if texts[i] = f.Type.String(); !f.Anonymous {
			texts[i] = f.Name + " " + texts[i]
		}
		if f.Tag != "" {
			texts[i] += fmt.Sprintf(" %q", f.Tag)
		}
	}
	return "struct { " + strings.Join(texts, "; ") + " }"
}

// setTable fills a type's method table. An interface holds a value of a single pointer in place of its address, but
// of structs reflectx knows that only for struct{ *T }, not for one of a map, say; so these pose as that meanwhile.
func setTable(r reflect.Type, methods []reflectx.Method) error {
	if r.Kind() == reflect.Struct && pointerShaped(r) {
		layout := (*structType)(descriptor(r))
		defer func(fields []structField) { layout.fields = fields }(layout.fields)
		layout.fields = (*structType)(descriptor(reflect.TypeFor[struct{ P *byte }]())).fields
	} else if r.Kind() == reflect.Array && pointerShaped(r) {
		return fmt.Errorf("an array of a single %v cannot have methods in a cell; use a struct", r.Elem().Kind())
	}
	context := reflectx.NewContext()
	// Entry points are few, and compiled code cannot call a cell's unexported methods.
	context.SetHasImethod(func(_ reflect.Type, m reflectx.Method) bool { return m.PkgPath != "main" })
	return context.SetRawMethods(r, methods)
}

// pointerShaped reports whether an interface holds values of type r itself, rather than a pointer to a copy.
func pointerShaped(r reflect.Type) bool {
	zero := reflect.Zero(r).Interface()
	return (*[2]unsafe.Pointer)(unsafe.Pointer(&zero))[1] == nil
}
