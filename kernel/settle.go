package kernel

import (
	"reflect"
	"sync"
	"unsafe"

	"github.com/gopherscope/gopherscope/gpu"
	"github.com/gopherscope/gopherscope/gpu/core"
	"github.com/gopherscope/gopherscope/kernel/internal/guard"
)

func init() { core.LocateWith(guard.Here) }

// settle computes the arrays that a cell leaves in its values and in the notebook's variables, together, and then
// whatever else it asked for. So a failure belongs to the cell, and no variable holds on to the arrays that it was made of.
func (s *Session) settle(values []any) {
	core.Compute(s.due(values)...)
	core.Flush()
}

// due returns the pending arrays in some values and in the notebook's variables.
func (s *Session) due(values []any) []*core.Array {
	finder := arrayFinder{seen: map[unsafe.Pointer]bool{}}
	for _, v := range values {
		finder.visit(reflect.ValueOf(v))
	}
	s.state.Lock()
	for _, v := range s.table.Variables() {
		finder.visit(reflect.ValueOf(s.linker.Value(v).Interface()))
	}
	s.state.Unlock()
	return finder.due
}

// An arrayFinder looks for pending arrays. It does not look in maps and interfaces, which a goroutine may be changing,
// nor far into large collections. What it misses is computed when it is read.
type arrayFinder struct {
	due    []*core.Array
	seen   map[unsafe.Pointer]bool
	visits int
}

const mostVisits = 1 << 16

var arrayType = reflect.TypeFor[*gpu.Array]()

func (f *arrayFinder) visit(v reflect.Value) {
	if !v.IsValid() || f.visits > mostVisits || !mayHoldArrays(v.Type()) {
		return
	}
	switch f.visits++; v.Kind() {
	case reflect.Pointer:
		p := v.UnsafePointer()
		if p == nil || f.seen[p] {
			return
		}
		if f.seen[p] = true; v.Type() != arrayType {
			f.visit(v.Elem())
		} else if a := (*core.Array)(p); a.Due() {
			f.due = append(f.due, a)
		}
	case reflect.Struct:
		for i := range v.NumField() {
			f.visit(v.Field(i))
		}
	default:
		for i := 0; i < v.Len() && f.visits <= mostVisits; i++ {
			f.visit(v.Index(i))
		}
	}
}

var holders sync.Map // of types, whether they may hold arrays

func mayHoldArrays(t reflect.Type) bool {
	holds, known := holders.Load(t)
	if !known {
		holds = reaches(t, map[reflect.Type]bool{})
		holders.Store(t, holds)
	}
	return holds.(bool)
}

func reaches(t reflect.Type, seen map[reflect.Type]bool) bool {
	if t == arrayType || seen[t] {
		return t == arrayType
	}
	switch seen[t] = true; t.Kind() {
	case reflect.Pointer, reflect.Slice, reflect.Array:
		return reaches(t.Elem(), seen)
	case reflect.Struct:
		for field := range t.Fields() {
			if reaches(field.Type, seen) {
				return true
			}
		}
	}
	return false
}
