package link

import (
	"go/types"
	"reflect"
	"slices"
	"strings"
	"sync"

	"golang.org/x/tools/go/ssa"

	"github.com/gopherscope/gopherscope/compiler/ir"
	"github.com/gopherscope/gopherscope/kernel/internal/guard"
)

// This file lowers calls, and go and defer statements.

func (l *lowering) call(instr *ssa.Call) {
	common := &instr.Call
	switch callee := common.Value.(type) {
	case *ssa.Builtin:
		if call := l.builtin(callee, common.Args); call != nil {
			l.host(instr, call, append([]ssa.Value{l.frameOrNil()}, common.Args...)...)
			return
		}
		if callee.Name() == "append" && l.f == l.entry && !slices.ContainsFunc(l.f.Blocks, headsLoop) { // the bytecode checks its own
			l.op(&Op{Call: affordAppend}, voidType, common.Args...)
		}
		l.out = append(l.out, instr)
		return
	case *ssa.Function:
		if callee.Blocks == nil && !l.isSupport(callee) && l.hostFunction(callee).IsValid() {
			for i, arg := range common.Args {
				if callee.Object().Pkg().Path() != "sort" { // which calls back at once, on this goroutine
					common.Args[i] = l.guarded(arg, l.frameOrNil())
				}
			}
			if formats(callee) {
				l.op(&Op{Call: func(args []any) any { guard.CheckPrintable(args[0].([]any)); return nil }}, voidType, common.Args[len(common.Args)-1])
			}
		}
		if g := l.callee(callee); g != nil {
			load := newLoad(g)
			l.out, common.Value = append(l.out, load), load
		}
	}
	if common.IsInvoke() {
		op := l.invoker(common.Method)
		op.For = instr
		l.replaced[instr] = l.op(op, instr.Type(), append([]ssa.Value{common.Value}, common.Args...)...)
	} else {
		l.out = append(l.out, instr)
	}
	l.resume()
}

// formats reports whether f formats its last arguments with package fmt.
func formats(f *ssa.Function) bool {
	path := f.Object().Pkg().Path()
	return f.Signature.Variadic() && (path == "log" || path == "fmt" && !strings.Contains(strings.ToLower(f.Name()), "scan"))
}

// guarded returns a value as compiled code may hold it: a function is made safe to call on any goroutine.
func (l *lowering) guarded(v, frame ssa.Value) ssa.Value {
	if _, ok := v.Type().Underlying().(*types.Signature); !ok {
		return v
	}
	g := l.linker.guard
	return l.op(&Op{Call: func(args []any) any {
		frame, _ := args[0].(*guard.Frame)
		f := reflect.ValueOf(args[1])
		if f.IsNil() {
			return args[1]
		}
		safe := reflect.MakeFunc(f.Type(), g.Callback(frame, f))
		if ir.Recognize(safe) == nil {
			if source := ir.SourceOf(f); source != nil {
				ir.Register(safe, source)
			}
		}
		return safe.Interface()
	}}, v.Type(), frame, v)
}

// later lowers a go or defer statement: it evaluates the call's operands now, and hands the call to start.
func (l *lowering) later(instr ssa.CallInstruction, start func(*guard.Frame, func())) {
	common := instr.Common()
	args := append([]ssa.Value{l.frame, common.Value}, common.Args...)
	var call func([]any) any
	if builtin, ok := common.Value.(*ssa.Builtin); ok {
		call, args[1] = hostBuiltin(builtin.Name()), l.frame
		if _, deferred := instr.(*ssa.Defer); builtin.Name() == "recover" {
			call = func(args []any) any { //nolint:unparam // all operations have one signature
				if deferred {
					guard.RecoverOnReturn(args[0].(*guard.Frame))
				}
				return nil
			}
		}
	} else if common.IsInvoke() {
		call = l.invoker(common.Method).Call
	} else {
		call = func(args []any) any { return callValue(reflect.ValueOf(args[0]), nil, args[1:]) }
	}
	invoke := common.IsInvoke()
	l.op(&Op{Call: func(args []any) any {
		if invoke && args[1] == nil {
			panic(guard.NilDereference)
		}
		operands := slices.Clone(args[1:])
		start(args[0].(*guard.Frame), func() { call(operands) })
		return nil
	}}, voidType, args...)
}

// invoker returns the call of a method on the dynamic value of an interface, which is its first operand.
func (b *builder) invoker(method *types.Func) *Op {
	name, id, methods := method.Name(), method.Id(), &b.linker.methods
	var compiled sync.Map // by receiver type
	find := func(receiver reflect.Type) reflect.Value {
		if f := methods.find(receiver, id); f.IsValid() {
			return f
		}
		known, ok := compiled.Load(receiver)
		if !ok {
			known, _ = compiled.LoadOrStore(receiver, compiledMethod(receiver, name))
		}
		return known.(reflect.Value)
	}
	return &Op{Method: find, Call: func(args []any) any {
		if args[0] == nil {
			panic(guard.NilDereference)
		}
		receiver := reflect.ValueOf(args[0])
		f := find(receiver.Type())
		if t := f.Type().In(0); receiver.Kind() == reflect.Pointer && t == receiver.Type().Elem() {
			if receiver.IsNil() {
				panic(nilReceiver(t.String(), name))
			}
			receiver = receiver.Elem()
		}
		return callValue(f, []reflect.Value{receiver}, args[1:])
	}}
}

// callValue calls f with some values and then some operands.
func callValue(f reflect.Value, in []reflect.Value, args []any) any {
	if f.IsNil() {
		panic(guard.NilDereference)
	}
	for _, arg := range args {
		in = append(in, ValueOf(arg, f.Type().In(len(in))))
	}
	out := guard.Call(f, in)
	if len(out) == 1 {
		return out[0].Interface()
	}
	results := make([]any, len(out))
	for i := range out {
		results[i] = out[i].Interface()
	}
	return results
}
