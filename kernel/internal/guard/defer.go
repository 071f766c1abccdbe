package guard

import (
	"fmt"
	"reflect"
	"runtime"
	"strings"
	"sync"
)

// Defers are the deferred calls of one function. The engines' own are not used: they cannot recover in a function
// from another cell, and they unwind deep stacks in quadratic time.
type Defers struct {
	mutex sync.Mutex // the body of a loop over a function may run on any goroutine
	calls []deferred
}

type deferred struct {
	call func()
	site *Site
}

// Stage holds the call of a defer statement until [Commit].
func Stage(f *Frame, call func()) { f.goroutine.staged = deferred{call, f.site} }

// Commit adds the staged call to a function's deferred calls.
func Commit(d *Defers) {
	g := current()
	d.mutex.Lock()
	d.calls, g.staged = append(d.calls, g.staged), deferred{}
	d.mutex.Unlock()
}

// An unwinding is a panic on its way up.
type unwinding struct {
	value     any
	from      *Frame
	recovered bool
}

// Protect runs the body of a function that has defer statements, and then its deferred calls.
func Protect(body func(*Defers)) {
	g := current()
	if g == nil {
		defer Leave(Enter(nil))
		g = current()
	}
	base, defers := g.top, &Defers{}
	state := g.try(func() { body(defers) })
	if state != nil {
		g.setPanicking(true)
	}
	for i := len(defers.calls) - 1; i >= 0; i-- {
		if state != nil && state.value == (abort{skipDefers: true}) {
			break
		}
		g.top = base
		g.push(defers.calls[i].site).unwinding = state
		g.deferring++
		next := g.try(defers.calls[i].call)
		g.deferring--
		if next != nil || state != nil && state.recovered {
			state = next
		}
	}
	if state != nil {
		g.top = state.from
		panic(state.value)
	}
	if g.top = base; g.deferring == 0 {
		g.setPanicking(false)
	}
}

// setPanicking marks the time from a goroutine's first deferred call in a panic until it recovers or has reported it.
func (g *goroutine) setPanicking(on bool) {
	if on && !g.panicking {
		g.run.unwinding.Add(1)
	} else if !on && g.panicking {
		g.run.unwinding.Add(-1)
	}
	g.panicking = on
}

// try calls f, and returns its panic after the stack has been unwound.
func (g *goroutine) try(f func()) (state *unwinding) {
	defer func() {
		if value := recover(); value != nil {
			state = &unwinding{value: normalize(value), from: g.top}
		}
	}()
	f()
	return nil
}

// Recover is the built-in recover, called by the function running in f.
func Recover(f *Frame) any {
	caller := f.parent.visible()
	if caller == nil || caller.unwinding == nil || caller.unwinding.recovered {
		return nil
	}
	state := caller.unwinding
	if _, stopped := state.value.(abort); stopped {
		return nil
	}
	state.recovered = true
	if thrown, ok := state.value.(*Thrown); ok {
		return thrown.Err
	}
	return state.value
}

// Panicking reports whether the caller is a deferred call that a panic is running.
func Panicking() bool {
	g := current()
	return g != nil && g.top.visible() != nil && g.top.visible().unwinding != nil
}

// RecoverOnReturn is `defer recover()` in the function that ran in f: it acts only if that function is returning.
func RecoverOnReturn(f *Frame) {
	if f.goroutine.top.unwinding == nil {
		Recover(f)
	}
}

// A Thrown is a panic whose value is an error. It hides the Error method, which may be a cell's, and which yaegi
// would call in every frame.
type Thrown struct {
	Err        error
	Unreceived bool // it is a function's result that the cell left no place for
}

// Format shows the error where compiled code recovers and prints it.
func (t *Thrown) Format(f fmt.State, verb rune) { fmt.Fprintf(f, fmt.FormatString(f, verb), t.Err) }

// A RuntimeError is a [runtime.Error] with the text that compiled code would give.
type RuntimeError string

func (e RuntimeError) Error() string { return string(e) }

// RuntimeError marks the type as a [runtime.Error].
func (RuntimeError) RuntimeError() {}

// NilDereference is the panic of using a nil pointer, function or interface.
const NilDereference = RuntimeError("runtime error: invalid memory address or nil pointer dereference")

// normalize turns the panics that the engines get from package reflect into the ones that compiled code raises.
func normalize(value any) any {
	switch v := value.(type) {
	case *reflect.ValueError:
		if v.Kind == reflect.Invalid {
			return NilDereference
		}
	case string:
		if strings.HasSuffix(v, "Call: call of nil function") {
			return NilDereference
		}
	case runtime.Error:
		if strings.HasSuffix(v.Error(), string(NilDereference)[len("runtime "):]) {
			return NilDereference
		}
	}
	return value
}
