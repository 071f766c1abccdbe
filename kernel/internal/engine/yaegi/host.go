package yaegi

import (
	"fmt"
	"go/token"
	"go/types"
	"reflect"
	"unsafe"

	"github.com/gopherscope/gopherscope/kernel/internal/guard"
	"github.com/gopherscope/gopherscope/kernel/internal/link"
	"github.com/gopherscope/gopherscope/kernel/internal/mirror"
	"golang.org/x/tools/go/ssa"
)

// helpers returns the functions that every program's package h has.
func helpers() map[string]reflect.Value {
	return map[string]reflect.Value{
		"Enter":         reflect.ValueOf(func(site *guard.Site) any { return guard.Enter(site) }),
		"At":            reflect.ValueOf(func(frame any, site *guard.Site) { guard.At(frame.(*guard.Frame), site) }),
		"Leave":         reflect.ValueOf(func(frame any) { guard.Leave(frame.(*guard.Frame)) }),
		"CheckIndex":    reflect.ValueOf(func(i, length int) { link.CheckIndex(i, length) }),
		"NegativeShift": reflect.ValueOf(func() { panic(guard.RuntimeError("runtime error: negative shift amount")) }),
	}
}

// deref returns what a pointer points to, and any other value as it is.
func deref(x any) reflect.Value {
	v := reflect.ValueOf(x)
	if v.Kind() != reflect.Pointer {
		return v
	} else if v.IsNil() {
		panic(guard.NilDereference)
	}
	return v.Elem()
}

// operation returns the host's form of an instruction whose result has type to.
func operation(instr ssa.Value, to reflect.Type) func([]any) any {
	switch instr := instr.(type) {
	case *ssa.MakeInterface, *ssa.ChangeInterface:
		return func(args []any) any { return args[0] }
	case *ssa.ChangeType:
		if to.Kind() == reflect.Interface {
			return func(args []any) any { return args[0] }
		}
		return func(args []any) any { return mirror.Retype(reflect.ValueOf(args[0]), to).Interface() }
	case *ssa.FieldAddr: // reflection alone cannot reach an unexported field
		field := instr.Field
		return func(args []any) any {
			return reflect.NewAt(to.Elem(), deref(args[0]).Field(field).Addr().UnsafePointer()).Interface()
		}
	case *ssa.Field:
		field := instr.Field
		return func(args []any) any {
			whole := reflect.New(reflect.TypeOf(args[0])).Elem()
			whole.Set(reflect.ValueOf(args[0]))
			return reflect.NewAt(to, whole.Field(field).Addr().UnsafePointer()).Elem().Interface()
		}
	case *ssa.IndexAddr:
		return func(args []any) any {
			x := deref(args[0])
			return x.Index(link.CheckIndex(args[1], x.Len())).Addr().Interface()
		}
	case *ssa.Index, *ssa.Lookup:
		return func(args []any) any {
			x := reflect.ValueOf(args[0])
			return x.Index(link.CheckIndex(args[1], x.Len())).Interface()
		}
	case *ssa.Slice:
		return slicing(instr.Low != nil, instr.High != nil, instr.Max != nil, to)
	case *ssa.SliceToArrayPointer:
		return func(args []any) any {
			x := reflect.ValueOf(args[0])
			link.CheckArray(x.Len(), to.Elem().Len())
			return x.Convert(to).Interface()
		}
	case *ssa.MakeSlice:
		return func(args []any) any {
			return reflect.MakeSlice(to, int(link.Integer(args[0])), int(link.Integer(args[1]))).Interface()
		}
	case *ssa.MakeMap:
		return func([]any) any { return reflect.MakeMap(to).Interface() }
	case *ssa.MakeChan:
		return func(args []any) any {
			return link.MakeChan(to, int(link.Integer(args[0]))).Interface()
		}
	}
	panic(fmt.Sprintf("it has no form for %T", instr))
}

func slicing(hasLow, hasHigh, hasMax bool, to reflect.Type) func([]any) any {
	return func(args []any) any {
		x := deref(args[0])
		room, measure := x.Len(), "length"
		if x.Kind() == reflect.Slice {
			room, measure = x.Cap(), "capacity"
		}
		bound := func(given bool, otherwise int) any {
			if !given {
				return otherwise
			}
			args = args[1:]
			return args[0]
		}
		low, high, limit := bound(hasLow, 0), bound(hasHigh, x.Len()), bound(hasMax, room)
		var third any
		if hasMax {
			third = limit
		}
		link.CheckSlice(low, high, third, room, measure)
		i, j := int(link.Integer(low)), int(link.Integer(high))
		if x.Kind() == reflect.String {
			return x.Slice(i, j).Convert(to).Interface()
		}
		return x.Slice3(i, j, int(link.Integer(limit))).Convert(to).Interface()
	}
}

// equality compares values that are not numbers or strings.
func equality(instr *ssa.BinOp, to reflect.Type) func([]any) any {
	negate, boxed := instr.Op == token.NEQ, types.IsInterface(instr.X.Type())
	return func(args []any) any {
		var equal bool
		switch x, y := reflect.ValueOf(args[0]), reflect.ValueOf(args[1]); {
		case boxed:
			equal = args[0] == args[1]
		case !x.IsValid() || !y.IsValid(): // an untyped nil
			equal = (!x.IsValid() || x.IsNil()) && (!y.IsValid() || y.IsNil())
		case x.Kind() == reflect.Slice || x.Kind() == reflect.Map || x.Kind() == reflect.Func:
			equal = x.IsNil() && y.IsNil() // one of them is nil
		default:
			equal = args[0] == args[1]
		}
		return reflect.ValueOf(equal != negate).Convert(to).Interface()
	}
}

var textSlices = map[reflect.Kind]reflect.Type{reflect.Uint8: reflect.TypeFor[[]byte](), reflect.Int32: reflect.TypeFor[[]rune]()}

// conversion converts as compiled code does on this processor, also out of range and where rounding twice would differ.
func conversion(from, to reflect.Type) func([]any) any {
	return func(args []any) any {
		x := reflect.ValueOf(args[0])
		switch {
		case from.Kind() == reflect.UnsafePointer || to.Kind() == reflect.UnsafePointer:
			return mirror.Retype(x, to).Interface()
		case from.Kind() == reflect.Slice: // of bytes or runes, which may be named
			x = mirror.Retype(x, textSlices[from.Elem().Kind()])
		case to.Kind() == reflect.Slice:
			return mirror.Retype(x.Convert(textSlices[to.Elem().Kind()]), to).Interface()
		case x.CanFloat() && to.Size() <= unsafe.Sizeof(int32(0)) && to.Kind() != reflect.Uint32:
			x = reflect.ValueOf(int32(x.Float()))
		case x.CanInt() && to.Kind() == reflect.Float32:
			x = reflect.ValueOf(float32(x.Int()))
		case x.CanUint() && to.Kind() == reflect.Float32:
			x = reflect.ValueOf(float32(x.Uint()))
		}
		return x.Convert(to).Interface()
	}
}

// builtin returns a built-in function whose result has type to.
func builtin(name string, to reflect.Type) func([]any) any {
	number := func(x any) any { return reflect.ValueOf(x).Convert(to).Interface() }
	switch name {
	case "len":
		return func(args []any) any { return reflect.ValueOf(args[0]).Len() }
	case "cap":
		return func(args []any) any { return reflect.ValueOf(args[0]).Cap() }
	case "copy":
		return func(args []any) any { return reflect.Copy(reflect.ValueOf(args[0]), reflect.ValueOf(args[1])) }
	case "append":
		return func(args []any) any {
			more := reflect.ValueOf(args[1])
			if more.Kind() == reflect.String {
				more = mirror.Retype(reflect.ValueOf([]byte(more.String())), to)
			}
			return reflect.AppendSlice(reflect.ValueOf(args[0]), more).Interface()
		}
	case "real":
		return func(args []any) any { return number(real(reflect.ValueOf(args[0]).Complex())) }
	case "imag":
		return func(args []any) any { return number(imag(reflect.ValueOf(args[0]).Complex())) }
	case "complex":
		return func(args []any) any {
			return number(complex(reflect.ValueOf(args[0]).Float(), reflect.ValueOf(args[1]).Float()))
		}
	}
	panic("it has no unsafe." + name)
}
