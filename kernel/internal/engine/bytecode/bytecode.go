// Package bytecode compiles a unit for a register machine, which runs loops and calls without boxing a number and
// without reflection.
//
// Each SSA value has registers of its own, in the guard's frame: one for each part of a struct or small array. The
// frequent operations are instructions of the machine, and the others are closures. The notebook's variables stay in
// their own memory and are written at once, so they outlast a panic. A line is recorded only where an instruction
// fails or calls, and every loop looks for an interrupt.
//
// On amd64, code that is hot is translated into the processor's own, so that an instruction takes a few cycles.
package bytecode

import (
	"go/types"
	"reflect"
	"runtime"
	"slices"
	"unsafe"

	"golang.org/x/tools/go/ssa"

	"github.com/gopherscope/gopherscope/kernel/internal/link"
)

// Over returns an engine that compiles loops and functions, and leaves to an interpreter the statements that run only
// once, and the units that call the functions of package unsafe.
func Over(interpreter link.Engine) link.Engine {
	if runtime.GOARCH != "amd64" && runtime.GOARCH != "arm64" { // see foreign.go
		return interpreter
	}
	return func(u *link.Unit) (map[*ssa.Function]reflect.Value, error) {
		forgetInlining()
		if u.Statements && len(u.Functions) == 1 && !hasLoop(u.Functions[0]) {
			return interpreter(u)
		}
		if functions, err := Compile(u); err == nil {
			return functions, nil
		}
		return interpreter(u)
	}
}

func hasLoop(f *ssa.Function) bool {
	seen := make([]bool, len(f.Blocks))
	for _, block := range blockOrder(f) {
		seen[block.Index] = true
		if slices.ContainsFunc(block.Succs, func(next *ssa.BasicBlock) bool { return seen[next.Index] }) {
			return true
		}
	}
	return false
}

// A refusal is a use of Go that the machine has no form for.
type refusal string

func (r refusal) Error() string { return "the bytecode has no form for " + string(r) }

// A unit is the state of one call of Compile. Nothing that runs may refer to it, or it would keep the whole cell alive.
type unit struct {
	*link.Unit
	functions map[*ssa.Function]*function
	values    map[*ssa.Function]*unsafe.Pointer
	shapes    map[reflect.Type]*shape
}

// Compile is a [link.Engine]. It leaves the unit unchanged. A function is translated into the processor's code at its
// first call if it has a loop, and else when it has been called often.
func Compile(u *link.Unit) (map[*ssa.Function]reflect.Value, error) {
	const hot = 500 // calls, which take about as long as a translation
	return compile(u, func(f *ssa.Function) int64 {
		if hasLoop(f) {
			return 0
		}
		return hot
	})
}

// TranslatingAfter returns an engine like [Compile] that translates every function after so many calls.
func TranslatingAfter(calls int64) link.Engine {
	return func(u *link.Unit) (map[*ssa.Function]reflect.Value, error) {
		return compile(u, func(*ssa.Function) int64 { return calls })
	}
}

func compile(u *link.Unit, patience func(*ssa.Function) int64) (functions map[*ssa.Function]reflect.Value, err error) {
	defer func() {
		switch r := recover().(type) {
		case nil:
		case refusal:
			err = r
		default:
			panic(r)
		}
	}()
	all := &unit{u, map[*ssa.Function]*function{}, map[*ssa.Function]*unsafe.Pointer{}, map[reflect.Type]*shape{}}
	for _, f := range u.Functions {
		all.functions[f] = newFunction(u.Type(f.Signature))
		all.functions[f].cold.Store(patience(f))
	}
	for _, f := range u.Functions {
		all.compile(f)
	}
	functions = map[*ssa.Function]reflect.Value{}
	for _, f := range u.Exported {
		functions[f] = reflect.NewAt(all.functions[f].typ, unsafe.Pointer(all.place(f))).Elem()
	}
	return functions, nil
}

// place returns where the value of a function without free variables is kept.
func (u *unit) place(f *ssa.Function) *unsafe.Pointer {
	if u.functions[f] == nil {
		panic(refusal("a function that the interpreter has rewritten"))
	}
	if u.values[f] == nil {
		u.values[f] = new(u.functions[f].bind(nil))
	}
	return u.values[f]
}

func (u *unit) shape(t types.Type) *shape {
	typ := u.Type(t)
	if u.shapes[typ] == nil {
		u.shapes[typ] = newShape(typ)
	}
	return u.shapes[typ]
}

// parts returns the shapes of the values in a tuple, or of a single one.
func (u *unit) parts(t types.Type) []*shape {
	tuple, ok := t.(*types.Tuple)
	if !ok {
		return []*shape{u.shape(t)}
	}
	var shapes []*shape
	for v := range tuple.Variables() {
		shapes = append(shapes, u.shape(v.Type()))
	}
	return shapes
}

func (u *unit) leaves(t types.Type) []leaf { return leavesOf(u.parts(t)) }
