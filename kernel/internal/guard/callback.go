package guard

import (
	"reflect"
	"regexp"
	"runtime"
	"sync/atomic"
	"unsafe"
)

// Callback returns the body of a function through which compiled code may call interpreted code on any goroutine.
// A panic on a goroutine that a library started fails the cell and ends that goroutine.
// The cell is the one running in f, or if f is nil, whichever is running at the time.
func (g *Guard) Callback(f *Frame, fn reflect.Value) Body {
	if !fn.CanAddr() {
		held := reflect.New(fn.Type()).Elem()
		held.Set(fn)
		fn = held
	}
	c := &callback{guard: g, fn: fn, place: (*unsafe.Pointer)(fn.Addr().UnsafePointer())}
	if f != nil {
		c.run = f.goroutine.run
	}
	return c.call
}

type callback struct {
	guard *Guard
	run   *Run
	fn    reflect.Value
	place *unsafe.Pointer // of fn, which may be a slot
}

var callbackCode = CodeOf(new(callback).call)

func (c *callback) call(args []reflect.Value) (results []reflect.Value) {
	if current() == nil {
		return c.enter(args)
	}
	if m := made(atomic.LoadPointer(c.place)); m != nil && m.typ == reflect.ValueOf(c.fn.Type()).UnsafePointer() {
		return m.body(args) // spares a second trip through package reflect
	}
	return Call(c.fn, args)
}

func (c *callback) enter(args []reflect.Value) (results []reflect.Value) {
	r := c.guard.owner(c.run)
	r.enter(func() { results = Call(c.fn, args) }, func(state *unwinding, stack []*Site) {
		if !onLibraryGoroutine() {
			panic(state.value) // the program that runs the notebook called a value's method, and can recover
		}
		r.report(state, stack, true)
		if c.fn.Type().NumOut() > 0 { // one with no results may be a finalizer, whose goroutine must go on
			runtime.Goexit()
		}
	})
	return results
}

var (
	programFunction = regexp.MustCompile(`^(main\.|testing\.|[^/]*\.[^/]*/)`)
	libraryFunction = regexp.MustCompile(`^(gonum\.org/|github\.com/goplus/|github\.com/gopherscope/gopherscope/(gpu|stdlib|internal|kernel/internal/(guard|link|engine/bytecode))[./])`)
)

// onLibraryGoroutine reports whether all the callers are in the Go library, or in another that cells can import.
func onLibraryGoroutine() bool {
	callers := make([]uintptr, 256)
	frames := runtime.CallersFrames(callers[:runtime.Callers(0, callers)])
	for {
		frame, more := frames.Next()
		if programFunction.MatchString(frame.Function) && !libraryFunction.MatchString(frame.Function) {
			return false
		} else if !more {
			return true
		}
	}
}

// Call calls a function with one argument for each parameter, so a slice for a variadic one.
func Call(fn reflect.Value, args []reflect.Value) []reflect.Value {
	if fn.Type().IsVariadic() {
		return fn.CallSlice(args)
	}
	return fn.Call(args)
}
