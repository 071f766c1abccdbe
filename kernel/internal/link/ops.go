package link

import (
	"fmt"
	"go/token"
	"go/types"
	"reflect"
	"runtime"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/gopherscope/gopherscope/kernel/internal/guard"
	"github.com/gopherscope/gopherscope/kernel/internal/mirror"
	"golang.org/x/tools/go/ssa"
)

// replace lowers the instructions, other than calls, that the host carries out. It reports whether instr is one.
func (l *lowering) replace(instr ssa.Instruction) bool {
	switch instr := instr.(type) {
	case *ssa.Panic:
		if fault, ok := iteratorFault(instr); ok {
			l.host(instr, func([]any) any { panic(fault) })
			return false
		}
		l.host(instr, func(args []any) any { raise(args[0]); return nil }, instr.X)
		return false // it stays, to end its block
	case *ssa.TypeAssert:
		l.host(instr, l.assertion(instr), instr.X)
	case *ssa.MakeInterface:
		return l.box(instr)
	case *ssa.Store:
		if field, ok := instr.Addr.(*ssa.FieldAddr); ok && l.compiled(field.X.Type().Underlying().(*types.Pointer).Elem()) {
			instr.Val = l.guarded(instr.Val, ssa.NewConst(nil, anyType))
		}
		return false
	case *ssa.BinOp: // one side of == need only be assignable to the other, but engines compare their types too
		x, y := l.Type(instr.X.Type()), l.Type(instr.Y.Type())
		if x != y && x.Kind() == y.Kind() && slices.Contains([]reflect.Kind{reflect.Struct, reflect.Array, reflect.Chan, reflect.Pointer}, x.Kind()) {
			instr.Y = l.op(&Op{Call: func(args []any) any { return mirror.Retype(reflect.ValueOf(args[0]), x).Interface() }}, instr.X.Type(), instr.Y)
		}
		return false
	case *ssa.MakeSlice:
		size := l.Type(instr.Type()).Elem().Size()
		l.op(&Op{Call: func(args []any) any { checkMake(args[0], args[1], size); return nil }, For: instr}, voidType, instr.Len, instr.Cap)
		return false
	case *ssa.Slice: // which is how go/ssa makes a slice of a constant capacity
		if alloc, ok := instr.X.(*ssa.Alloc); ok && alloc.Comment == "makeslice" && instr.High != nil {
			capacity := l.Type(alloc.Type()).Elem().Len()
			l.op(&Op{Call: func(args []any) any { checkMake(args[0], capacity, 0); return nil }, For: instr}, voidType, instr.High)
		}
		return false
	case *ssa.MakeChan:
		size := l.Type(instr.Type()).Elem().Size()
		l.op(&Op{Call: func(args []any) any { checkChannel(Integer(args[0]), size); return nil }}, voidType, instr.Size)
		return false
	case *ssa.MakeMap:
		instr.Reserve = nil // only a hint, and a wild one would exhaust memory
		return false
	case *ssa.Lookup:
		if _, ok := instr.X.Type().Underlying().(*types.Map); !ok {
			return false
		}
		l.host(instr, lookup(instr.CommaOk), instr.X, instr.Index)
	case *ssa.MapUpdate:
		l.host(instr, update, instr.Map, instr.Key, instr.Value)
	case *ssa.Range:
		l.replaced[instr] = l.op(&Op{Call: startRange, For: instr}, anyType, instr.X)
	case *ssa.Next:
		l.host(instr, func(args []any) any { return args[0].(func() []any)() }, instr.Iter)
	case *ssa.UnOp:
		if instr.Op != token.ARROW {
			return false
		}
		l.host(instr, receive(instr.CommaOk), l.frame, instr.X)
	case *ssa.Send:
		l.host(instr, send, l.frame, instr.Chan, instr.X)
	case *ssa.Select:
		l.choose(instr)
	default:
		return false
	}
	return true
}

// iteratorFaults are the compiler's panics for the ones that go/ssa adds to a loop over a function.
var iteratorFaults = map[string]guard.RuntimeError{
	`"yield function called after range loop exit"`: "runtime error: range function continued iteration after function for loop body returned false",
	`"iterator call did not preserve panic"`:        "runtime error: range function recovered a loop body panic and did not resume panicking",
}

func iteratorFault(instr *ssa.Panic) (fault guard.RuntimeError, ok bool) {
	if boxed, isBoxed := instr.X.(*ssa.MakeInterface); isBoxed && !instr.Pos().IsValid() {
		if c, isConst := boxed.X.(*ssa.Const); isConst {
			fault, ok = iteratorFaults[c.Value.ExactString()]
		}
	}
	return fault, ok
}

func raise(value any) {
	if value == nil {
		value = new(runtime.PanicNilError)
	}
	// Compiled code that recovers may look for an error of its own.
	if err, ok := value.(error); ok && strings.Contains(reflect.TypeOf(err).String(), "main.") {
		value = &guard.Thrown{Err: err}
	}
	panic(value)
}

func (b *builder) compiled(t types.Type) bool {
	named, ok := types.Unalias(t).(*types.Named)
	return ok && b.linker.table.Library.Holds(named.Obj().Pkg())
}

// box lowers a conversion to an interface where compiled code could call a function through it,
// or where the code may outlive the form of the type that it was compiled for.
func (l *lowering) box(instr *ssa.MakeInterface) bool {
	instr.X = l.guarded(instr.X, ssa.NewConst(nil, anyType))
	typ, target := l.Type(instr.X.Type()), l.Type(instr.Type())
	if l.f.Parent() == nil || !l.mapper.Declares(typ) {
		return false
	}
	registry := l.linker.table.Registry
	l.host(instr, func(args []any) any {
		if latest := registry.Latest(typ); latest != typ && latest.Implements(target) {
			return mirror.Retype(reflect.ValueOf(args[0]), latest).Interface()
		}
		return args[0]
	}, instr.X)
	return true
}

func (l *lowering) assertion(instr *ssa.TypeAssert) func([]any) any {
	from, to, commaOk, registry := l.Type(instr.X.Type()), l.Type(instr.AssertedType), instr.CommaOk, l.linker.table.Registry
	isInterface := to.Kind() == reflect.Interface
	// go/ssa also asserts an interface to its own type, to check the receiver of a method value.
	nilCheck := from == to && len(*instr.Referrers()) == 0
	return func(args []any) any {
		x, ok := args[0], false
		if v := reflect.ValueOf(x); x != nil {
			latest := registry.Latest(v.Type())
			switch {
			case isInterface && latest.Implements(registry.Latest(to)):
				x, ok = mirror.Retype(v, latest).Interface(), true
			case !isInterface && latest == registry.Latest(to):
				x, ok = mirror.Retype(v, to).Interface(), true
			}
		}
		switch {
		case commaOk && ok:
			return []any{x, true}
		case commaOk:
			return []any{reflect.Zero(to).Interface(), false}
		case ok:
			return x
		case nilCheck:
			panic(guard.NilDereference)
		}
		panic(failedAssertion(from, reflect.TypeOf(x), to))
	}
}

func failedAssertion(from, dynamic, to reflect.Type) error {
	text := fmt.Sprintf("%v is %v, not %v", from, dynamic, to)
	switch {
	case dynamic == nil && to.Kind() == reflect.Interface:
		text = fmt.Sprintf("interface is nil, not %v", to)
	case dynamic == nil:
		text = fmt.Sprintf("%v is nil, not %v", from, to)
	case to.Kind() == reflect.Interface:
		text = fmt.Sprintf("%v is not %v", dynamic, to)
		for method := range to.Methods() {
			if _, has := dynamic.MethodByName(method.Name); !has {
				text += ": missing method " + method.Name
				break
			}
		}
	case dynamic.String() == to.String():
		text += " (types from different scopes)"
	}
	return guard.RuntimeError("interface conversion: " + text)
}

// maxAllocation is the size beyond which the runtime refuses to make a slice.
const maxAllocation = 1 << 48

func checkMake(length, capacity any, size uintptr) {
	n, c := Integer(length), Integer(capacity)
	switch {
	case n < 0 || float64(n)*float64(size) > maxAllocation:
		panic(guard.RuntimeError("runtime error: makeslice: len out of range"))
	case c < n || float64(c)*float64(size) > maxAllocation:
		panic(guard.RuntimeError("runtime error: makeslice: cap out of range"))
	}
	guard.Afford(int(c), size)
}

func checkChannel(n int64, size uintptr) {
	if n < 0 || float64(n)*float64(size) > maxAllocation {
		panic(guard.RuntimeError("makechan: size out of range"))
	}
	guard.Afford(int(n), size)
}

// affordAppend checks a call of append, given its operands.
func affordAppend(args []any) any {
	if onto, more := reflect.ValueOf(args[0]), reflect.ValueOf(args[1]); onto.IsValid() && more.IsValid() {
		guard.AffordGrowth(onto.Len(), onto.Cap(), more.Len(), onto.Type().Elem().Size())
	}
	return nil
}

func lookup(commaOk bool) func([]any) any {
	return func(args []any) any {
		m := reflect.ValueOf(args[0])
		defer guard.LockMap(m).Unlock()
		v := m.MapIndex(ValueOf(args[1], m.Type().Key()))
		found := v.IsValid()
		if !found {
			v = reflect.Zero(m.Type().Elem())
		}
		if commaOk {
			return []any{v.Interface(), found}
		}
		return v.Interface()
	}
}

func update(args []any) any {
	m := reflect.ValueOf(args[0])
	defer guard.LockMap(m).Unlock()
	m.SetMapIndex(ValueOf(args[1], m.Type().Key()), ValueOf(args[2], m.Type().Elem()))
	return nil
}

// startRange returns a function that gives the next (ok, key, value) of a map or a string.
func startRange(args []any) any {
	x := reflect.ValueOf(args[0])
	if x.Kind() == reflect.String {
		text, next := x.String(), 0
		return func() []any {
			r, size := utf8.DecodeRuneInString(text[next:])
			next += size
			return []any{size > 0, next - size, r}
		}
	}
	entries := x.MapRange()
	return func() []any {
		defer guard.LockMap(x).Unlock()
		if !entries.Next() {
			return []any{false, nil, nil}
		}
		return []any{true, entries.Key().Interface(), entries.Value().Interface()}
	}
}

func receive(commaOk bool) func([]any) any {
	return func(args []any) any {
		_, v, ok := guard.Select(args[0].(*guard.Frame), []reflect.SelectCase{{Dir: reflect.SelectRecv, Chan: reflect.ValueOf(args[1])}})
		if commaOk {
			return []any{v.Interface(), ok}
		}
		return v.Interface()
	}
}

func sendCase(channel, value any) reflect.SelectCase {
	c := reflect.ValueOf(channel)
	return reflect.SelectCase{Dir: reflect.SelectSend, Chan: c, Send: ValueOf(value, c.Type().Elem())}
}

func send(args []any) any {
	guard.Select(args[0].(*guard.Frame), []reflect.SelectCase{sendCase(args[1], args[2])})
	return nil
}

// choose lowers a select statement. Its results are the chosen case, whether it received, and a value for each receive.
func (l *lowering) choose(instr *ssa.Select) {
	operands, blocking := []ssa.Value{l.frame}, instr.Blocking
	var sends []bool
	for _, state := range instr.States {
		operands, sends = append(operands, state.Chan), append(sends, state.Send != nil)
		if state.Send != nil {
			operands = append(operands, state.Send)
		}
	}
	l.host(instr, func(args []any) any {
		frame, args := args[0].(*guard.Frame), args[1:]
		var cases []reflect.SelectCase
		for _, isSend := range sends {
			if isSend {
				cases, args = append(cases, sendCase(args[0], args[1])), args[2:]
			} else {
				cases, args = append(cases, reflect.SelectCase{Dir: reflect.SelectRecv, Chan: reflect.ValueOf(args[0])}), args[1:]
			}
		}
		if !blocking {
			cases = append(cases, reflect.SelectCase{Dir: reflect.SelectDefault})
		}
		chosen, received, ok := guard.Select(frame, cases)
		results := []any{chosen, ok}
		if chosen == len(sends) {
			results[0] = -1
		}
		for i, isSend := range sends {
			if !isSend && i == chosen {
				results = append(results, received.Interface())
			} else if !isSend {
				results = append(results, reflect.Zero(cases[i].Chan.Type().Elem()).Interface())
			}
		}
		return results
	}, operands...)
}
