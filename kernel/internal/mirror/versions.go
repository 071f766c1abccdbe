package mirror

import (
	"reflect"
	"slices"
	"sync"
	"sync/atomic"
	"unsafe"

	"github.com/gopherscope/gopherscope/kernel/internal/guard"
)

// versions tracks types that differ only in their methods. A run-time type cannot gain a method, so a cell that adds
// one makes a new type with the same layout, and the values made before are taken to be of that type.
type versions struct {
	mutex      sync.RWMutex
	layouts    map[reflect.Type]Key
	latest     map[Key]reflect.Type
	superseded atomic.Bool
}

func (v *versions) add(layouts map[reflect.Type]Key) (superseded bool) {
	v.mutex.Lock()
	defer v.mutex.Unlock()
	if v.layouts == nil {
		v.layouts, v.latest = map[reflect.Type]Key{}, map[Key]reflect.Type{}
	}
	for r, layout := range layouts {
		if old := v.latest[layout]; old != nil && old != r {
			superseded = true
			v.superseded.Store(true)
		}
		v.layouts[r], v.latest[layout] = layout, r
	}
	return superseded
}

// Latest returns the present form of a type that may mention superseded ones.
func (v *versions) Latest(r reflect.Type) reflect.Type {
	if !v.superseded.Load() {
		return r
	}
	v.mutex.RLock()
	defer v.mutex.RUnlock()
	return v.renew(r)
}

func (v *versions) renew(r reflect.Type) reflect.Type {
	if layout, ok := v.layouts[r]; ok {
		return v.latest[layout]
	} else if r.Name() != "" {
		return r
	}
	switch r.Kind() {
	case reflect.Pointer:
		return reflect.PointerTo(v.renew(r.Elem()))
	case reflect.Slice:
		return reflect.SliceOf(v.renew(r.Elem()))
	case reflect.Array:
		return reflect.ArrayOf(r.Len(), v.renew(r.Elem()))
	case reflect.Map:
		return reflect.MapOf(v.renew(r.Key()), v.renew(r.Elem()))
	case reflect.Chan:
		return reflect.ChanOf(r.ChanDir(), v.renew(r.Elem()))
	case reflect.Func:
		in, out := slices.Collect(r.Ins()), slices.Collect(r.Outs())
		for _, list := range [][]reflect.Type{in, out} {
			for i := range list {
				list[i] = v.renew(list[i])
			}
		}
		return reflect.FuncOf(in, out, r.IsVariadic())
	}
	return r
}

// Retype returns a copy of v as a type with the same layout.
func Retype(v reflect.Value, to reflect.Type) reflect.Value {
	if v.Type() == to {
		return v
	}
	p := reflect.New(v.Type())
	p.Elem().Set(v)
	return reflect.NewAt(to, p.UnsafePointer()).Elem()
}

// Renew gives every interface value that can be reached from a variable the latest form of its dynamic type.
func (v *versions) Renew(variable reflect.Value) {
	(&renewer{v, map[visit]bool{}, map[reflect.Type]bool{}}).walk(variable)
}

type visit struct {
	address unsafe.Pointer
	length  int
	typ     reflect.Type
}

type renewer struct {
	*versions
	visited map[visit]bool
	holds   map[reflect.Type]bool
}

var containers = []string{"container/list", "container/ring", "errors", "fmt"}

// holdsInterfaces reports whether a walk through a value of type r can find one. The insides of compiled types,
// which other goroutines may be using, are left alone, except for the lists and wrapped errors of the Go library.
func (w *renewer) holdsInterfaces(r reflect.Type) bool {
	if known, ok := w.holds[r]; ok {
		return known
	}
	w.holds[r] = true // the safe answer within a recursive type
	w.mutex.RLock()
	_, ours := w.layouts[r]
	w.mutex.RUnlock()
	holds := r.Kind() == reflect.Interface
	if ours || r.Name() == "" || slices.Contains(containers, r.PkgPath()) {
		switch r.Kind() {
		case reflect.Pointer, reflect.Slice, reflect.Array:
			holds = w.holdsInterfaces(r.Elem())
		case reflect.Map:
			holds = w.holdsInterfaces(r.Key()) || w.holdsInterfaces(r.Elem())
		case reflect.Struct:
			for f := range r.Fields() {
				holds = holds || w.holdsInterfaces(f.Type)
			}
		}
	}
	w.holds[r] = holds
	return holds
}

// first reports whether a pointer, slice or map has yet to be walked.
func (w *renewer) first(v reflect.Value) bool {
	at := visit{address: v.UnsafePointer(), typ: v.Type()}
	if v.Kind() == reflect.Slice {
		at.length = v.Len()
	}
	seen := w.visited[at]
	w.visited[at] = true
	return !seen && !v.IsNil()
}

// renewed returns a renewed copy of v.
func (w *renewer) renewed(v reflect.Value) reflect.Value {
	c := reflect.New(v.Type()).Elem()
	c.Set(v)
	w.walk(c)
	return c
}

func (w *renewer) walk(v reflect.Value) {
	if !w.holdsInterfaces(v.Type()) {
		return
	}
	switch v.Kind() {
	case reflect.Interface:
		if v.IsNil() {
			return
		}
		if latest := w.Latest(v.Elem().Type()); latest.Implements(v.Type()) {
			v.Set(w.renewed(Retype(v.Elem(), latest)))
		}
	case reflect.Pointer:
		if w.first(v) {
			w.walk(v.Elem())
		}
	case reflect.Slice, reflect.Array:
		if v.Kind() == reflect.Array || w.first(v) {
			for i := range v.Len() {
				w.walk(v.Index(i))
			}
		}
	case reflect.Struct:
		for i := range v.NumField() {
			w.walk(reflect.NewAt(v.Field(i).Type(), unsafe.Pointer(v.Field(i).UnsafeAddr())).Elem())
		}
	case reflect.Map:
		if w.first(v) {
			w.walkMap(v)
		}
	}
}

func (w *renewer) walkMap(m reflect.Value) {
	var keys, values []reflect.Value
	lock := guard.LockMap(m)
	for key, value := range m.Seq2() {
		keys, values = append(keys, key), append(values, value)
	}
	lock.Unlock()
	for i := range keys {
		keys[i], values[i] = w.renewed(keys[i]), w.renewed(values[i])
	}
	defer guard.LockMap(m).Unlock()
	m.Clear()
	for i := range keys {
		m.SetMapIndex(keys[i], values[i])
	}
}
