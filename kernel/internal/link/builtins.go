package link

import (
	"fmt"
	"go/types"
	"math"
	"os"
	"reflect"
	"slices"
	"strconv"
	"strings"

	"github.com/gopherscope/gopherscope/kernel/internal/guard"
	"github.com/goplus/reflectx"
	"golang.org/x/tools/go/ssa"
)

// builtin returns the host's form of a built-in function that engines are not trusted with, or nil.
// Its first operand is the frame.
func (b *builder) builtin(f *ssa.Builtin, operands []ssa.Value) func([]any) any {
	switch f.Name() {
	case "recover":
		return func(args []any) any {
			if frame, ok := args[0].(*guard.Frame); ok {
				return guard.Recover(frame)
			}
			return nil
		}
	case "ssa:deferstack":
		zero := reflect.Zero(b.Type(f.Type().(*types.Signature).Results().At(0).Type())).Interface()
		return func([]any) any { return zero }
	case "Sizeof", "Alignof": // of a type parameter; all others are constants
		size := b.Type(operands[0].Type()).Size()
		if f.Name() == "Alignof" {
			size = uintptr(b.Type(operands[0].Type()).Align())
		}
		return func([]any) any { return size }
	case "panic", "print", "println", "delete", "clear", "close", "min", "max", "ssa:wrapnilchk":
		return hostBuiltin(f.Name())
	}
	return nil
}

// hostBuiltin returns a built-in function as an operation, whose first operand is not used.
func hostBuiltin(name string) func([]any) any {
	call := builtins[name]
	return func(args []any) any { return call(args[1:]) }
}

var builtins = map[string]func([]any) any{
	"panic":   func(args []any) any { raise(args[0]); return nil },
	"print":   func(args []any) any { fmt.Fprint(os.Stderr, printed(args, "")); return nil },
	"println": func(args []any) any { fmt.Fprintln(os.Stderr, printed(args, " ")); return nil },
	"close":   func(args []any) any { reflect.ValueOf(args[0]).Close(); return nil }, //nolint:unparam // all built-ins have one signature
	"copy":    func(args []any) any { return reflect.Copy(reflect.ValueOf(args[0]), reflect.ValueOf(args[1])) },
	"min":     func(args []any) any { return extreme(args, false) },
	"max":     func(args []any) any { return extreme(args, true) },
	"delete": func(args []any) any {
		m := reflect.ValueOf(args[0])
		defer guard.LockMap(m).Unlock()
		m.SetMapIndex(ValueOf(args[1], m.Type().Key()), reflect.Value{})
		return nil
	},
	"clear": func(args []any) any {
		x := reflect.ValueOf(args[0])
		if x.Kind() == reflect.Map {
			defer guard.LockMap(x).Unlock()
		}
		x.Clear()
		return nil
	},
	"ssa:wrapnilchk": func(args []any) any {
		if reflect.ValueOf(args[0]).IsNil() {
			panic(nilReceiver(args[1].(string), args[2].(string)))
		}
		return args[0]
	},
}

func nilReceiver(typeName, method string) error {
	return guard.RuntimeError(fmt.Sprintf("value method %s.%s called using nil *%s pointer", typeName, method, typeName[strings.IndexByte(typeName, '.')+1:]))
}

func printed(args []any, separator string) string {
	words := make([]string, len(args))
	for i, arg := range args {
		switch v := reflect.ValueOf(arg); {
		case arg == nil:
			words[i] = "(0x0,0x0)"
		case v.CanInt():
			words[i] = strconv.FormatInt(v.Int(), 10)
		case v.CanUint():
			words[i] = strconv.FormatUint(v.Uint(), 10)
		case v.CanFloat():
			words[i] = strconv.FormatFloat(v.Float(), 'g', -1, v.Type().Bits())
		case v.Kind() == reflect.String:
			words[i] = v.String()
		case v.Kind() == reflect.Slice:
			words[i] = fmt.Sprintf("[%d/%d]%#x", v.Len(), v.Cap(), v.Pointer())
		case slices.Contains([]reflect.Kind{reflect.Pointer, reflect.Map, reflect.Chan, reflect.Func, reflect.UnsafePointer}, v.Kind()):
			words[i] = fmt.Sprintf("%#x", v.Pointer())
		default:
			words[i] = fmt.Sprint(arg)
		}
	}
	return strings.Join(words, separator)
}

// extreme is min or max, with their rules for NaN and for zeros.
func extreme(args []any, greatest bool) any {
	best := args[0]
	for _, arg := range args[1:] {
		a, b := reflect.ValueOf(best), reflect.ValueOf(arg)
		if greatest {
			a, b = b, a
		}
		var better bool
		switch {
		case a.CanInt():
			better = b.Int() < a.Int()
		case a.CanUint():
			better = b.Uint() < a.Uint()
		case a.CanFloat():
			x, y := a.Float(), b.Float()
			better = y < x || x == y && math.Signbit(y) && !math.Signbit(x) || math.IsNaN(reflect.ValueOf(arg).Float())
		default:
			better = b.String() < a.String()
		}
		if better {
			best = arg
		}
	}
	return best
}

// methodLookups replace the methods of reflect.Type whose Func is broken for a type that was made at run time.
var methodLookups = map[string]any{
	"Method": func(t reflect.Type, i int) reflect.Method { return callable(t, t.Method(i)) },
	"MethodByName": func(t reflect.Type, name string) (reflect.Method, bool) {
		m, ok := t.MethodByName(name)
		return callable(t, m), ok
	},
}

func callable(t reflect.Type, m reflect.Method) reflect.Method {
	if m.Func.IsValid() {
		m.Func = reflectx.MethodByIndex(t, m.Index).Func
	}
	return m
}

// compiledMethod returns a method of a compiled type, or its replacement, as a function that takes the receiver first.
func compiledMethod(receiver reflect.Type, name string) reflect.Value {
	if receiver == reflect.TypeOf(receiver) && methodLookups[name] != nil {
		return reflect.ValueOf(methodLookups[name])
	}
	if receiver.Kind() == reflect.Pointer {
		if f := guard.Replacement("(*" + receiver.Elem().PkgPath() + "." + receiver.Elem().Name() + ")." + name); f != nil {
			return reflect.ValueOf(f)
		}
	}
	method, ok := reflectx.MethodByName(receiver, name)
	if !ok {
		guard.Fail(guard.Errored, fmt.Errorf("a value of type %v was made before it had this method %s; make it again", receiver, name))
	}
	return method.Func
}

// support returns a function that the front end's support package declares without a body.
func (b *builder) support(name string) any {
	outcome := b.outcome
	switch name {
	case "Protect":
		return func(body func(any)) { guard.Protect(func(d *guard.Defers) { body(d) }) }
	case "Commit":
		return func(defers any) { guard.Commit(defers.(*guard.Defers)) }
	case "Defined":
		return func(name string) { outcome.defined.Store(name, true) }
	case "Show":
		return func(values ...any) { outcome.values.Store(&values) }
	case "ShowChecked":
		return func(values ...any) {
			raiseLast(values...)
			values = values[:len(values)-1]
			outcome.values.Store(&values)
		}
	case "Raise":
		return raiseLast
	default:
		return raising
	}
}

func raiseLast(values ...any) {
	if err, ok := values[len(values)-1].(error); ok {
		if v := reflect.ValueOf(err); v.Kind() != reflect.Pointer || !v.IsNil() {
			panic(&guard.Thrown{Err: err, Unreceived: true})
		}
	}
}

func raising(f any) any {
	v := reflect.ValueOf(f)
	return reflect.MakeFunc(v.Type(), func(args []reflect.Value) []reflect.Value {
		results := guard.Call(v, args)
		if !guard.Panicking() { // a Close that fails because of an earlier error must not hide it
			raiseLast(results[len(results)-1].Interface())
		}
		return results
	}).Interface()
}
