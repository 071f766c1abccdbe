package guard

import (
	"fmt"
	"reflect"
	"sync"
	"unsafe"

	"github.com/gopherscope/gopherscope/internal/memory"
)

var mapLocks [61]sync.Mutex

// LockMap locks a map for one operation, and returns the lock.
// The runtime ends the process when it sees two goroutines in a map, and that cannot be recovered from.
func LockMap(m reflect.Value) *sync.Mutex { return LockMapAt(m.UnsafePointer()) }

// LockMapAt is [LockMap], given the pointer that the map consists of.
func LockMapAt(m unsafe.Pointer) *sync.Mutex {
	lock := &mapLocks[uintptr(m)%uintptr(len(mapLocks))]
	lock.Lock()
	return lock
}

// Afford fails the cell unless there is room for count values of a size. The runtime would end the process instead.
func Afford(count int, size uintptr) {
	if err := memory.AskFor(count, size); err != nil {
		Fail(Errored, err)
	}
}

// AffordGrowth is [Afford] for adding to a slice. The runtime moves one that is full to a place that is a quarter larger.
func AffordGrowth(length, capacity, more int, size uintptr) {
	if more > capacity-length {
		Afford(max(length+more, capacity+capacity/4), size)
	}
}

// Hold has the run's goroutines wait, each when it next looks at its alarm, until release is called or the run is stopped.
func (r *Run) Hold() (release func()) {
	released := make(chan struct{})
	r.held.Store(&released)
	r.alarm.Store(true)
	return func() {
		r.mutex.Lock()
		defer r.mutex.Unlock()
		r.alarm.Store(r.stopped.Load())
		close(released)
	}
}

func (r *Run) awaitRelease() {
	if released := r.held.Load(); released != nil {
		select {
		case <-*released:
		case <-r.ctx.Done():
		}
	}
}

// Full stops the run for lack of memory.
func (r *Run) Full(err error) { r.fail(&Failure{Kind: Errored, Value: err, outside: true}) }

// maxNesting is deeper than any value that is meant to be printed.
const maxNesting = 10_000

// CheckPrintable fails the cell if package fmt would follow one of the values until the stack overflows.
func CheckPrintable(values []any) {
	for _, value := range values {
		if endless(reflect.ValueOf(value), 0) {
			Fail(Panicked, fmt.Sprintf("cannot print a %T that contains itself", value))
		}
	}
}

func endless(v reflect.Value, depth int) bool {
	flat := func(t reflect.Type) bool { return t.Kind() < reflect.Array || t.Kind() == reflect.String }
	if !v.IsValid() || flat(v.Type()) {
		return false
	}
	if v.CanInterface() && v.Type().NumMethod() > 0 {
		switch v.Interface().(type) {
		case fmt.Formatter, fmt.Stringer, error:
			return false
		}
	}
	found := depth > maxNesting
	switch v.Kind() {
	case reflect.Pointer:
		return depth == 0 && endless(v.Elem(), 1)
	case reflect.Interface:
		return found || endless(v.Elem(), depth+1)
	case reflect.Struct:
		for i := 0; i < v.NumField() && !found; i++ {
			found = endless(v.Field(i), depth+1)
		}
	case reflect.Slice, reflect.Array:
		for i := 0; i < v.Len() && !found && !flat(v.Type().Elem()); i++ {
			found = endless(v.Index(i), depth+1)
		}
	case reflect.Map:
		for entries := v.MapRange(); !found && !flat(v.Type().Elem()) && entries.Next(); {
			found = endless(entries.Value(), depth+1)
		}
	}
	return found
}
