package ir

import (
	"reflect"
	"runtime"
	"sync"
	"unsafe"
	"weak"
)

// An Operand is a number as its parts, of which a complex one has two, or a stencil's point, or a line of numbers.
type Operand struct {
	Parts []*Value
	Point *Point
	Line  *Memory
}

// A Source is a function whose code is known, so that it can be written into a program.
type Source interface {
	// Inline returns the parts of the function's result, or says at which line it leaves what programs can do.
	Inline(b *Builder, args []Operand) ([]*Value, error)
}

type registration struct {
	function weak.Pointer[byte]
	source   Source
}

// sources holds a *registration by the address of each function value, for as long as that lives.
var sources sync.Map

func addressOf(f reflect.Value) *byte {
	held := reflect.New(f.Type())
	held.Elem().Set(f)
	return *(**byte)(held.UnsafePointer())
}

// Register notes the source of a function value.
func Register(f reflect.Value, source Source) {
	address := addressOf(f)
	key, r := uintptr(unsafe.Pointer(address)), &registration{weak.Make(address), source}
	sources.Store(key, r)
	runtime.AddCleanup(address, func(stale weak.Pointer[registration]) { sources.CompareAndDelete(key, stale.Value()) }, weak.Make(r))
}

// Recognize returns a way to the source of a function value that is not registered, or nil. The kernel sets it,
// since a cell may make closures far more quickly than they can be registered.
var Recognize = func(reflect.Value) func() Source { return nil }

// SourceOf returns the source of a function of a cell or of package math, and else nil.
func SourceOf(f reflect.Value) Source {
	address := addressOf(f)
	if r, ok := sources.Load(uintptr(unsafe.Pointer(address))); ok && r.(*registration).function.Value() == address {
		return r.(*registration).source
	}
	if source := Recognize(f); source != nil {
		return source()
	}
	if known := Library(runtime.FuncForPC(f.Pointer()).Name()); known != nil {
		return known
	}
	return nil
}
