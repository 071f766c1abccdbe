// Package yaegi runs units on the interpreter of that name.
//
// yaegi takes source, and gets many Go programs silently wrong. So a unit's SSA form is printed as the plainest Go
// there is: typed variables, one operation to a statement, and goto. Every type is one of the host's, so yaegi
// declares none, and what it would get wrong even then is a call to the host.
package yaegi

import (
	"fmt"
	"go/types"
	"io"
	"reflect"
	"slices"
	"strconv"
	"strings"

	"github.com/gopherscope/gopherscope/kernel/internal/link"
	"github.com/traefik/yaegi/interp"
	"golang.org/x/tools/go/ssa"
)

// A program is the source of a unit, and the package h through which it reaches the host.
type program struct {
	unit    *link.Unit
	source  strings.Builder
	host    map[string]reflect.Value
	types   map[reflect.Type]string
	globals map[*ssa.Global]string
	code    map[*ssa.Function]*reflect.Value // filled once yaegi has compiled the source
}

// Compile is a [link.Engine].
func Compile(u *link.Unit) (functions map[*ssa.Function]reflect.Value, err error) {
	defer func() {
		if r := recover(); r != nil {
			err = fmt.Errorf("%v", r)
		}
		if err != nil {
			err = fmt.Errorf("the yaegi engine cannot run this cell: %w; use --engine ixgo", err)
		}
	}()
	p := &program{
		unit: u, host: helpers(), types: map[reflect.Type]string{},
		globals: map[*ssa.Global]string{}, code: map[*ssa.Function]*reflect.Value{},
	}
	for _, f := range u.Functions {
		p.code[f] = new(reflect.Value)
	}
	p.source.WriteString("package main\nimport \"h\"\n")
	for i, f := range u.Functions {
		p.print("F"+strconv.Itoa(i), f)
	}

	yaegi := interp.New(interp.Options{Stderr: io.Discard}) // it logs each frame of a panic there
	if err := yaegi.Use(interp.Exports{"h/h": p.host}); err != nil {
		return nil, err
	}
	if _, err := yaegi.Eval(p.source.String()); err != nil {
		return nil, err
	}
	compiled := yaegi.Symbols("main")["main"]
	for i, f := range u.Functions {
		*p.code[f] = compiled["F"+strconv.Itoa(i)]
	}
	functions = map[*ssa.Function]reflect.Value{}
	for _, f := range u.Exported {
		functions[f] = closure(u.Type(f.Signature), p.code[f], nil)
	}
	return functions, nil
}

// closure returns a function that calls interpreted code with its free variables and then its arguments.
func closure(typ reflect.Type, code *reflect.Value, free []reflect.Value) reflect.Value {
	return reflect.MakeFunc(typ, func(args []reflect.Value) []reflect.Value {
		// yaegi raises a panic again from a deferred call in each frame. Unless the stack is unwound in between,
		// that takes time in the square of its depth.
		results, failure := try(*code, slices.Concat(free, args))
		if failure != nil {
			panic(failure)
		}
		return results
	})
}

func try(f reflect.Value, args []reflect.Value) (results []reflect.Value, failure any) {
	defer func() { failure = recover() }()
	return f.Call(args), nil
}

// export makes a value of the host a variable of package h.
func (p *program) export(v reflect.Value) string {
	name := "V" + strconv.Itoa(len(p.host))
	p.host[name] = reflect.New(v.Type()).Elem()
	p.host[name].Set(v)
	return "h." + name
}

func (p *program) typeName(t types.Type) string {
	r := p.unit.Type(t)
	if r.PkgPath() == "" && r.Name() != "" && r.Kind() != reflect.Interface {
		return r.Name()
	}
	if p.types[r] == "" {
		name := "T" + strconv.Itoa(len(p.host))
		p.host[name], p.types[r] = reflect.Zero(reflect.PointerTo(r)), "h."+name
	}
	return p.types[r]
}

// results returns the types of the values that an instruction gives.
func results(t types.Type) []types.Type {
	tuple, ok := t.(*types.Tuple)
	if !ok {
		return []types.Type{t}
	}
	var list []types.Type
	for v := range tuple.Variables() {
		list = append(list, v.Type())
	}
	return list
}

// typed exports an operation as a function of the types that it is called with.
func (p *program) typed(call func([]any) any, operands []ssa.Value, result types.Type) string {
	var in, out []reflect.Type
	for _, operand := range operands {
		in = append(in, p.unit.Type(operand.Type()))
	}
	for _, t := range results(result) {
		out = append(out, p.unit.Type(t))
	}
	return p.export(reflect.MakeFunc(reflect.FuncOf(in, out, false), func(values []reflect.Value) []reflect.Value {
		args := make([]any, len(values))
		for i, v := range values {
			args[i] = v.Interface()
		}
		given := []any{call(args)}
		if len(out) > 1 {
			given = given[0].([]any)
		}
		values = make([]reflect.Value, len(out))
		for i, t := range out {
			values[i] = link.ValueOf(given[i], t)
		}
		return values
	}))
}
