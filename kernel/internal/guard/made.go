package guard

import (
	"reflect"
	"sync/atomic"
	"unsafe"
)

// This file looks inside the functions that reflect.MakeFunc returns, so that neither making nor calling one
// need go through reflection.

// A Body is what a function is made from.
type Body = func([]reflect.Value) []reflect.Value

// madeFunction mirrors package reflect's makeFuncImpl.
type madeFunction struct {
	code   uintptr
	stack  unsafe.Pointer
	layout [2]uintptr
	typ    unsafe.Pointer
	body   Body
}

// A methodValue is the compiler's closure for a method that is bound to a pointer.
type methodValue struct {
	code     uintptr
	receiver unsafe.Pointer
}

var madeCode = reflect.MakeFunc(reflect.TypeFor[func()](), nil).Pointer()

func made(f unsafe.Pointer) *madeFunction {
	if f == nil || *(*uintptr)(f) != madeCode {
		return nil
	}
	return (*madeFunction)(f)
}

// A Made has room for all that reflect.MakeFunc would allocate, when given a method value.
type Made struct {
	function madeFunction
	body     methodValue
}

// Like makes a pointer to m a function value: the same as pattern, which was made from a method value,
// but for that method's receiver.
func (m *Made) Like(pattern, receiver unsafe.Pointer) {
	m.function = *(*madeFunction)(pattern)
	body := (**methodValue)(unsafe.Pointer(&m.function.body))
	m.body, *body = methodValue{(*body).code, receiver}, &m.body
}

// CodeOf returns what all bodies have in common that are values of one method.
func CodeOf(method Body) uintptr { return reflect.ValueOf(method).Pointer() }

// Receiver takes the pointer that a function value consists of. If the function, or the one behind a [Guard.Callback],
// was made from a value of the method with this code, it returns that method's receiver, and else nil.
func Receiver(f unsafe.Pointer, code uintptr) unsafe.Pointer {
	for m := made(f); m != nil; {
		body := *(*unsafe.Pointer)(unsafe.Pointer(&m.body))
		switch *(*uintptr)(body) {
		case code:
			return (*methodValue)(body).receiver
		case callbackCode:
			m = made(atomic.LoadPointer((*callback)((*methodValue)(body).receiver).place))
		default:
			return nil
		}
	}
	return nil
}

// IsCallback reports whether a function value was made from a [Guard.Callback], and so may follow a slot.
func IsCallback(f unsafe.Pointer) bool { return Receiver(f, callbackCode) != nil }
