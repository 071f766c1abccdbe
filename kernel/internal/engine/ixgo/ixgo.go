// Package ixgo runs units on the interpreter of that name, which takes SSA form as it is.
package ixgo

import (
	"go/token"
	"go/types"
	"reflect"
	"strconv"

	"github.com/gopherscope/gopherscope/kernel/internal/guard"
	"github.com/gopherscope/gopherscope/kernel/internal/link"
	"github.com/goplus/ixgo"
	"golang.org/x/tools/go/ssa"
)

// hostPath is the package that holds a unit's globals and the functions that carry out its operations.
const hostPath = "gopherscope/host"

// maxOperands is the most operands of an operation: one adapter is registered for each count.
const maxOperands = 255

var opNames = map[link.OpKind]string{link.Enter: "enter", link.At: "at", link.Leave: "leave"}

// Operations are ixgo's direct calls, which cost a tenth of one through reflection.
func init() {
	frame := func(c ixgo.DirectCallContext) *guard.Frame { return ixgo.DirectCallArg[*guard.Frame](c, 1) }
	op := func(c ixgo.DirectCallContext) *link.Op { return ixgo.DirectCallArg[*link.Op](c, 0) }
	adapters := map[string]ixgo.DirectCallAdapter{
		"enter": func(c ixgo.DirectCallContext) { c.SetResult(guard.Enter(op(c).Site)) },
		"at":    func(c ixgo.DirectCallContext) { guard.At(frame(c), op(c).Site) },
		"leave": func(c ixgo.DirectCallContext) { guard.Leave(frame(c)) },
	}
	for count := range maxOperands + 1 {
		call := func(c ixgo.DirectCallContext) any {
			args := make([]any, count)
			for i := range args {
				args[i] = ixgo.DirectCallArg[any](c, i+1)
			}
			return op(c).Call(args)
		}
		adapters["value"+strconv.Itoa(count)] = func(c ixgo.DirectCallContext) { c.SetResult(call(c)) }
		adapters["tuple"+strconv.Itoa(count)] = func(c ixgo.DirectCallContext) { c.SetResult(ixgo.Tuple(call(c).([]any))) }
	}
	host := &ixgo.Package{Name: "host", Path: hostPath, Funcs: map[string]reflect.Value{}}
	for name := range adapters {
		host.Funcs[name] = reflect.ValueOf(func() {}) // ixgo looks for it, and then calls the adapter
	}
	ixgo.RegisterPackage(host)
	ixgo.RegisterDirectCalls(hostPath, adapters)
}

// A loader answers ixgo's questions about the host.
type loader struct {
	ixgo.Loader // nil: the other methods serve ixgo's own front end
	unit        *link.Unit
	host        *ixgo.Package
	named       map[types.Type]types.Type // see name
}

func (l *loader) Installed(path string) (*ixgo.Package, bool) { return l.host, path == hostPath }

func (l *loader) LookupTypes(reflect.Type) (types.Type, bool) { return nil, false }

func (l *loader) LookupReflect(t types.Type) (reflect.Type, bool) {
	return l.unit.Type(t), true
}

// Compile is a [link.Engine].
func Compile(u *link.Unit) (map[*ssa.Function]reflect.Value, error) {
	l := &loader{
		unit: u, host: &ixgo.Package{Vars: map[string]reflect.Value{}},
		named: map[types.Type]types.Type{},
	}
	// A program of its own hides from ixgo the types that it would otherwise build, methods and all.
	prog := ssa.NewProgram(token.NewFileSet(), ssa.BareInits)
	host := prog.CreatePackage(types.NewPackage(hostPath, "host"), nil, nil, false)
	main := prog.CreatePackage(types.NewPackage("main", "main"), nil, &types.Info{}, false)
	main.Build()

	for g, pointer := range u.Addresses {
		g.Pkg, l.host.Vars[g.Name()] = host, pointer
	}
	for g, op := range u.Ops {
		g.Pkg, l.host.Vars[g.Name()] = host, reflect.ValueOf(op)
	}
	adapters := map[string]*ssa.Function{}
	for _, f := range u.Functions {
		l.nameLiterals(f)
		for _, block := range f.Blocks {
			for _, instr := range block.Instrs {
				if call, ok := instr.(*ssa.Call); ok {
					callAdapter(u, call, host, adapters)
				}
			}
		}
	}
	for i, f := range u.Exported {
		main.Members[strconv.Itoa(i)] = f
	}

	// Memoization would skip the guards, and a frame's result is not the only effect that it has.
	context := ixgo.NewContext(ixgo.SupportMultipleInterp | ixgo.DisableAutoLoadPatchs | ixgo.OptionLoadAllImethod | ixgo.DisableMemo)
	context.Loader = l
	interp, err := context.NewInterp(main)
	if err != nil {
		return nil, err
	}
	functions := map[*ssa.Function]reflect.Value{}
	for i, f := range u.Exported {
		code, _ := interp.GetFunc(strconv.Itoa(i))
		functions[f] = reflect.ValueOf(code)
	}
	return functions, nil
}

// callAdapter makes the call of an operation a call of its adapter.
func callAdapter(u *link.Unit, call *ssa.Call, host *ssa.Package, adapters map[string]*ssa.Function) {
	g, _ := call.Call.Value.(*ssa.Global)
	op := u.Ops[g]
	if op == nil {
		return
	}
	name := opNames[op.Kind]
	if tuple, _ := call.Type().(*types.Tuple); tuple.Len() > 0 {
		name = "tuple" + strconv.Itoa(len(call.Call.Args))
	} else if op.Kind == link.Host {
		name = "value" + strconv.Itoa(len(call.Call.Args))
	}
	if adapters[name] == nil {
		adapters[name] = host.Prog.NewFunction(name, types.NewSignatureType(nil, nil, nil, nil, nil, false), "operation")
		adapters[name].Pkg = host
	}
	call.Call.Value, call.Call.Args = adapters[name], append([]ssa.Value{g}, call.Call.Args...)
}
