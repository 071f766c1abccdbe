// Package measure adds up the data that a variable refers to.
package measure

import (
	"fmt"
	"reflect"
	"slices"
	"strings"

	"github.com/gopherscope/gopherscope/gpu"
	"github.com/gopherscope/gopherscope/gpu/core"
	"github.com/gopherscope/gopherscope/kernel/internal/guard"
)

// How far into a variable it looks. The rest of a longer collection is taken to be like its start.
const (
	mostDepth  = 8
	mostVisits = 1 << 16
)

// A Size is what a value holds.
type Size struct {
	Shape   string // of the first array met
	Devices []string
	Bytes   int
	Pending int // of the bytes, those of arrays that take no memory of their own yet
}

type walk struct {
	Size
	seen   map[uintptr]bool
	visits int
}

// Of measures a value.
func Of(value any) Size {
	w, v := walk{seen: map[uintptr]bool{}}, reflect.ValueOf(value)
	w.add(v, 0)
	if !slices.Contains([]reflect.Kind{reflect.Invalid, reflect.Slice, reflect.Map, reflect.String, reflect.Pointer}, v.Kind()) {
		w.Bytes += int(v.Type().Size())
	}
	return w.Size
}

func isNumber(t reflect.Type) bool { return t.Kind() <= reflect.Complex128 }

func (w *walk) add(v reflect.Value, depth int) {
	if w.visits++; depth > mostDepth {
		return
	}
	switch v.Kind() {
	case reflect.String:
		w.Bytes += v.Len()
	case reflect.Map:
		if w.Bytes += v.Len() * int(v.Type().Key().Size()+v.Type().Elem().Size()); !isNumber(v.Type().Elem()) {
			values := someValues(v)
			w.addItems(v.Len(), len(values), func(i int) reflect.Value { return values[i] }, depth)
		}
	case reflect.Interface:
		w.add(v.Elem(), depth)
	case reflect.Pointer:
		if v.IsNil() || w.seen[v.Pointer()] || v.Type() == reflect.TypeFor[*gpu.Device]() {
			return
		}
		if w.seen[v.Pointer()] = true; v.Type() == reflect.TypeFor[*gpu.Array]() {
			w.addArray((*gpu.Array)(v.UnsafePointer())) // Interface would refuse an unexported field
			return
		}
		if depth > 0 || v.Elem().Kind() == reflect.Array {
			w.Bytes += int(v.Type().Elem().Size())
		}
		w.add(v.Elem(), depth+1)
	case reflect.Struct:
		for i := range v.NumField() {
			w.add(v.Field(i), depth+1)
		}
	case reflect.Slice, reflect.Array:
		if v.Kind() == reflect.Slice {
			w.Bytes += v.Len() * int(v.Type().Elem().Size())
		}
		if !isNumber(v.Type().Elem()) {
			w.addItems(v.Len(), v.Len(), v.Index, depth)
		}
	}
}

// addItems adds a collection of n items, of which item gives the first few.
func (w *walk) addItems(n, few int, item func(int) reflect.Value, depth int) {
	before, i := w.Bytes, 0
	for ; i < few && (i == 0 || w.visits < mostVisits); i++ {
		w.add(item(i), depth+1)
	}
	if 0 < i && i < n {
		w.Bytes += (w.Bytes - before) / i * (n - i)
	}
}

// someValues returns a sample of a map's values, under the lock that goroutines of cells write with.
// A map in an unexported field may be one that compiled code writes without it.
func someValues(m reflect.Value) (values []reflect.Value) {
	if !m.CanInterface() || m.Type().Elem().Kind() == reflect.Array && isNumber(m.Type().Elem().Elem()) {
		return nil
	}
	defer guard.LockMap(m).Unlock()
	for entries := m.MapRange(); len(values) < 1024 && entries.Next(); {
		values = append(values, entries.Value())
	}
	return values
}

func (w *walk) addArray(a *gpu.Array) {
	place := "freed"
	if held := (*core.Array)(a); held.Node() != nil {
		if place, w.Bytes = a.Device().Kind(), w.Bytes+a.Bytes(); !held.Stored() {
			w.Pending += a.Bytes()
		}
	} else if held.Header().Device == nil {
		return
	}
	if !slices.Contains(w.Devices, place) {
		w.Devices = append(w.Devices, place)
	}
	if w.Shape == "" {
		w.Shape = strings.TrimSpace(strings.ReplaceAll(strings.Trim(fmt.Sprint(a.Shape()), "[]"), " ", "x") + " " + a.DType().String())
	}
}
