package link

import (
	"fmt"
	"go/types"
	"reflect"
	"sync"
	"sync/atomic"
	"unsafe"

	"github.com/gopherscope/gopherscope/kernel/internal/front"
	"github.com/gopherscope/gopherscope/kernel/internal/guard"
	"github.com/gopherscope/gopherscope/kernel/internal/mirror"
	"github.com/gopherscope/gopherscope/kernel/internal/translate"
)

// A variableKey names a package-level variable. Those of cells have no package.
type variableKey struct {
	pkg  *types.Package
	name string
}

type variable struct {
	pointer reflect.Value
	shared  bool // a closure or a pointer may reach it after the notebook has let it go
}

// view returns a variable's value, as the latest form of its type.
func (l *Linker) view(v *variable) reflect.Value {
	return reflect.NewAt(l.table.Registry.Latest(v.pointer.Type().Elem()), v.pointer.UnsafePointer()).Elem()
}

// Value returns one of the table's variables, which can be set.
func (l *Linker) Value(v *front.Variable) reflect.Value {
	return l.view(l.variables[variableKey{name: v.Storage}])
}

// Tidy lets go of the variables and functions that the table no longer has.
func (l *Linker) Tidy() {
	for key, v := range l.variables {
		if key.pkg == nil && !l.table.Stores(key.name) {
			if !v.shared {
				v.pointer.Elem().SetZero() // the code of a live function may be in one unit with code that used it
			}
			delete(l.variables, key)
		}
	}
	for _, s := range l.slots {
		if s.owner != "" && !l.table.Declares(s.owner) {
			s.retire()
		}
	}
}

// Reset lets go of everything.
func (l *Linker) Reset() {
	for _, s := range l.slots {
		s.retire()
	}
	for _, v := range l.variables {
		if !v.shared {
			v.pointer.Elem().SetZero()
		}
	}
}

// A slotKey names a function. One that changes its signature gets a new slot, so that old callers never misread it.
type slotKey struct {
	pkg    *types.Package // nil for the notebook's
	name   string
	layout mirror.Key // of its signature, with any receiver and type arguments
}

// A slot holds the present code of a function.
type slot struct {
	pointer reflect.Value
	owner   string // the name in the notebook whose declaration fills it, if any
	label   string
	live    bool
	routine atomic.Pointer[translate.Routine] // its source, for gpu.Map
}

func (l *Linker) slot(key slotKey, label string, typ reflect.Type) *slot {
	if l.slots[key] == nil {
		l.slots[key] = &slot{pointer: reflect.New(typ), label: label, live: true}
		l.slots[key].retire()
	}
	return l.slots[key]
}

func (l *Linker) methodSlot(receiver types.Type, method *types.Func, typ reflect.Type) *slot {
	layout := l.table.Registry.Layout(mirror.WithReceiver(receiver, method.Signature()))
	return l.slot(slotKey{name: "." + method.Id(), layout: layout}, "method "+method.Name()+" of "+front.TypeString(receiver), typ)
}

// at returns a pointer to the slot, as to a function type with the same layout.
func (s *slot) at(typ reflect.Type) reflect.Value {
	return reflect.NewAt(typ, s.pointer.UnsafePointer())
}

func (s *slot) fill(f reflect.Value) {
	held := reflect.New(f.Type())
	held.Elem().Set(f)
	atomic.StorePointer((*unsafe.Pointer)(s.pointer.UnsafePointer()), *(*unsafe.Pointer)(held.UnsafePointer())) // goroutines may be calling it
	s.live = true
}

func (s *slot) retire() {
	if !s.live {
		return
	}
	s.fill(reflect.MakeFunc(s.pointer.Type().Elem(), func([]reflect.Value) []reflect.Value {
		guard.Fail(guard.Errored, fmt.Errorf("%s has been dropped or changed since the value that calls it was made; run the cell that made that value again", s.label))
		return nil
	}))
	s.live = false
	s.routine.Store(nil)
}

// follow returns a function that calls whatever the slot holds at the time, on any goroutine.
func (l *Linker) follow(s *slot, typ reflect.Type) func([]reflect.Value) []reflect.Value {
	return l.guard.Callback(nil, s.at(typ).Elem())
}

func (l *Linker) methodBody(m mirror.Method) func([]reflect.Value) []reflect.Value {
	return l.follow(l.methodSlot(m.Selection.Recv(), m.Selection.Obj().(*types.Func), m.Type), m.Type)
}

// methodTables finds the slot for a call through an interface.
type methodTables struct{ sync.Map }

type methodKey struct {
	receiver reflect.Type
	id       string
}

func (t *methodTables) add(l *Linker, methods []mirror.Method) {
	for _, m := range methods {
		f := m.Selection.Obj().(*types.Func)
		t.Store(methodKey{m.Type.In(0), f.Id()}, l.methodSlot(m.Selection.Recv(), f, m.Type).at(m.Type).Elem())
	}
}

// find returns a method of one of the notebook's types, or of the type that it points to, or else the zero Value.
func (t *methodTables) find(receiver reflect.Type, id string) reflect.Value {
	f, ok := t.Load(methodKey{receiver, id})
	if !ok && receiver.Kind() == reflect.Pointer {
		f, _ = t.Load(methodKey{receiver.Elem(), id})
	}
	method, _ := f.(reflect.Value)
	return method
}
