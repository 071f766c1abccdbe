package translate

import (
	"reflect"
	"unsafe"
	"weak"
)

// A Reference is a value that a function uses. If it is a pointer, the reference does not keep its target alive; the
// function does that. A source is kept until its function is collected, so one that reached its own function, as that
// of a recursive closure would, could never be let go, nor could any array that it names.
type Reference struct {
	pointer weak.Pointer[byte]
	to      reflect.Type
	other   reflect.Value
}

// Refer returns a reference to v.
func Refer(v reflect.Value) Reference {
	if v.Kind() != reflect.Pointer || v.IsNil() {
		return Reference{other: v}
	}
	return Reference{pointer: weak.Make((*byte)(v.UnsafePointer())), to: v.Type().Elem()}
}

// value returns what was referred to, or the zero Value if that is gone.
func (r Reference) value() reflect.Value {
	if p := r.pointer.Value(); p != nil {
		return reflect.NewAt(r.to, unsafe.Pointer(p))
	}
	return r.other
}
