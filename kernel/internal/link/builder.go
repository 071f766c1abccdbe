package link

import (
	"context"
	"fmt"
	"go/ast"
	"go/token"
	"go/types"
	"reflect"
	"slices"
	"strconv"

	"github.com/goplus/reflectx"
	"golang.org/x/tools/go/ssa"

	"github.com/gopherscope/gopherscope/compiler/ir"
	"github.com/gopherscope/gopherscope/internal/memory"
	"github.com/gopherscope/gopherscope/internal/numeric"
	"github.com/gopherscope/gopherscope/kernel/internal/front"
	"github.com/gopherscope/gopherscope/kernel/internal/guard"
	"github.com/gopherscope/gopherscope/kernel/internal/library"
	"github.com/gopherscope/gopherscope/kernel/internal/mirror"
	"github.com/gopherscope/gopherscope/kernel/internal/translate"
	"github.com/gopherscope/gopherscope/symbols"
)

// A builder gathers the functions of a cell, and resolves the names in them.
type builder struct {
	Unit // the whole cell

	linker  *Linker
	program *front.Program
	prog    *ssa.Program
	mapper  *mirror.Mapper
	entry   *ssa.Function
	inits   map[*front.Package]*ssa.Function
	fills   map[*ssa.Function][]*slot
	outcome *outcome

	added    map[*ssa.Function]bool
	globals  map[*ssa.Global]*ssa.Global
	callees  map[*ssa.Function]*ssa.Global
	names    map[*ssa.Function]string
	routines map[*ssa.Function]*translate.Routine
	wrappers map[*ssa.Function]bool // the functions that only call Protect
}

func newBuilder(l *Linker, p *front.Program, entry *ssa.Function) *builder {
	mapper := l.table.Registry.Mapper(l.methodBody)
	return &builder{
		Unit:   Unit{Addresses: map[*ssa.Global]reflect.Value{}, Ops: map[*ssa.Global]*Op{}, Constants: map[*ssa.Global]bool{}, Type: mapper.Type},
		linker: l, program: p, prog: entry.Prog, mapper: mapper, entry: entry, outcome: &outcome{},
		inits: map[*front.Package]*ssa.Function{}, fills: map[*ssa.Function][]*slot{},
		added: map[*ssa.Function]bool{}, globals: map[*ssa.Global]*ssa.Global{}, callees: map[*ssa.Function]*ssa.Global{},
		names: map[*ssa.Function]string{}, wrappers: map[*ssa.Function]bool{}, routines: map[*ssa.Function]*translate.Routine{},
	}
}

// addPackage adds the functions that a package declares with a body, and its initializer.
func (b *builder) addPackage(pkg *front.Package, built *ssa.Package) {
	for _, file := range pkg.Files {
		for _, decl := range file.Decls {
			decl, ok := decl.(*ast.FuncDecl)
			if !ok || decl.Body == nil || decl.Name.Name == "_" || decl.Name.Name == "init" && decl.Recv == nil {
				continue
			}
			object := pkg.Info.Defs[decl.Name].(*types.Func)
			if f := b.prog.FuncValue(object); front.MadeUp(object.Name()) {
				b.export(f)
			} else if !generic(object) {
				b.compile(f, b.slotOf(f))
			}
		}
	}
	if pkg != b.program.Main {
		b.inits[pkg] = built.Func("init")
		b.export(b.inits[pkg])
		return
	}
	for _, member := range built.Members {
		switch member := member.(type) {
		case *ssa.Global: // it exists even if the cell stops short of it
			if member.Name() != front.Context {
				b.global(member)
			}
		case *ssa.Type: // older values may need its new form, even if this cell does not
			if named, ok := member.Type().(*types.Named); ok && named.TypeParams() == nil {
				b.Type(named)
			}
		}
	}
}

func (b *builder) add(f *ssa.Function) {
	if !b.added[f] {
		b.added[f] = true
		b.Functions = append(b.Functions, f)
	}
}

func (b *builder) export(f *ssa.Function) {
	if b.add(f); !slices.Contains(b.Exported, f) {
		b.Exported = append(b.Exported, f)
	}
}

// compile makes f the code of a slot.
func (b *builder) compile(f *ssa.Function, s *slot) {
	if !slices.Contains(b.fills[f], s) {
		b.export(f)
		b.fills[f] = append(b.fills[f], s)
	}
}

// finish lowers the functions, which brings in others, and the methods of the types that they mention.
func (b *builder) finish() {
	for lowered, listed := 0, 0; lowered < len(b.Functions) || listed < len(b.mapper.Methods); {
		if lowered < len(b.Functions) {
			b.lower(b.Functions[lowered])
			lowered++
			continue
		}
		m := b.mapper.Methods[listed]
		listed++
		s := b.linker.methodSlot(m.Selection.Recv(), m.Selection.Obj().(*types.Func), m.Type)
		if !s.live || b.program.Redefined[s.owner] || b.stale(s) {
			if f := b.prog.MethodValue(m.Selection); f.Blocks != nil {
				b.own(s, f)
				b.compile(f, s)
			}
		}
	}
	for _, f := range b.Functions {
		if receiver := f.Signature.Recv(); receiver != nil {
			f.Signature = mirror.WithReceiver(receiver.Type(), f.Signature)
		}
	}
}

// stale reports whether a slot's method has been dropped, so that a promoted one takes its place.
func (b *builder) stale(s *slot) bool { return s.owner != "" && !b.program.Declares(s.owner) }

// own notes which of the notebook's declarations fills a slot.
func (b *builder) own(s *slot, f *ssa.Function) {
	object, _ := f.Object().(*types.Func)
	if s.owner = ""; object == nil || object.Pkg() != b.program.Main.Types || isWrapper(f) {
		return
	}
	s.owner = object.Name()
	if receiver := object.Signature().Recv(); receiver != nil {
		t := types.Unalias(receiver.Type())
		if pointer, ok := t.(*types.Pointer); ok {
			t = types.Unalias(pointer.Elem())
		}
		s.owner = t.(*types.Named).Obj().Name() + "." + s.owner
	}
}

// isWrapper reports whether go/ssa made f up, to promote a method or to bind its receiver.
func isWrapper(f *ssa.Function) bool { return f.Blocks != nil && f.Syntax() == nil }

func (b *builder) signature(f *ssa.Function) *types.Signature {
	if receiver := f.Signature.Recv(); receiver != nil {
		return mirror.WithReceiver(receiver.Type(), f.Signature)
	}
	return f.Signature
}

// slotOf returns the slot of a declared function or method, or of an instance of one.
func (b *builder) slotOf(f *ssa.Function) *slot {
	object, typ := f.Object().(*types.Func), b.Type(b.signature(f))
	var s *slot
	if receiver := f.Signature.Recv(); receiver != nil {
		s = b.linker.methodSlot(receiver.Type(), types.NewFunc(token.NoPos, object.Pkg(), object.Name(), f.Signature), typ)
	} else {
		parts := []*types.Var{types.NewParam(token.NoPos, nil, "", f.Signature)}
		for _, arg := range f.TypeArgs() {
			parts = append(parts, types.NewParam(token.NoPos, nil, "", arg))
		}
		key := slotKey{b.home(object), object.Name(), b.linker.table.Registry.Layout(types.NewTuple(parts...))}
		s = b.linker.slot(key, "function "+object.Name(), typ)
	}
	b.own(s, f)
	return s
}

// home returns the package of an object, or nil if it is the notebook's.
func (b *builder) home(object types.Object) *types.Package {
	if object.Pkg() == b.program.Main.Types {
		return nil
	}
	return object.Pkg()
}

// direct reports whether f is called without a slot, since nothing can redefine it.
func (b *builder) direct(f *ssa.Function) bool {
	if f.Blocks == nil {
		return false
	}
	object := f.Object()
	return object == nil || isWrapper(f) || object.Name() == "init" && f.Signature.Recv() == nil ||
		front.MadeUp(object.Name()) || f.Origin() != nil && b.home(object) != nil
}

// hostFunction returns the compiled code of f, if it has any.
func (b *builder) hostFunction(f *ssa.Function) reflect.Value {
	object, _ := f.Object().(*types.Func)
	if object == nil {
		return reflect.Value{}
	}
	if native := nativeInstance(f); native.IsValid() {
		return native
	} else if f.Blocks != nil {
		return reflect.Value{}
	}
	if object.Pkg().Path() == front.SupportPath {
		return reflect.ValueOf(b.support(object.Name()))
	}
	if replacement := guard.Replacement(object.FullName()); replacement != nil && b.home(object) != nil {
		return reflect.ValueOf(replacement)
	}
	if !b.linker.table.Library.Holds(object.Pkg()) {
		return reflect.Value{}
	}
	symbol, _ := symbols.Lookup(object.Pkg().Path(), object.Name())
	code := symbol.Value
	if receiver := f.Signature.Recv(); receiver != nil {
		method, _ := reflectx.MethodByName(b.Type(receiver.Type()), object.Name())
		code = method.Func
	}
	if library.Ours(object.Pkg().Path()) && code.Type().NumIn() > 0 && code.Type().In(0) == reflect.TypeFor[context.Context]() {
		return interruptible(code)
	}
	return code
}

// interruptible makes one of our algorithms stop at an interrupt, even if the cell gives it a context of its own.
func interruptible(f reflect.Value) reflect.Value {
	return reflect.MakeFunc(f.Type(), func(args []reflect.Value) []reflect.Value {
		if ctx, ok := args[0].Interface().(context.Context); ok {
			linked, untie := guard.Link(ctx)
			defer untie()
			args[0] = reflect.ValueOf(linked)
		}
		return guard.Call(f, args)
	})
}

// callee returns the global that holds the code of f, or nil if f is in the unit and is called directly.
func (b *builder) callee(f *ssa.Function) *ssa.Global {
	if g, ok := b.callees[f]; ok {
		return g
	}
	signature := b.signature(f)
	var g *ssa.Global
	if code := b.hostFunction(f); code.IsValid() {
		g = b.constant(code, signature)
	} else if b.direct(f) {
		b.add(f)
	} else {
		s := b.slotOf(f)
		if f.Blocks != nil {
			b.compile(f, s)
		}
		g = b.address(s.at(b.Type(signature)), signature)
	}
	b.callees[f] = g
	return g
}

// functionValue returns the global that holds f as a value, or nil as callee does.
func (b *builder) functionValue(f *ssa.Function) *ssa.Global {
	g := b.callee(f)
	if g == nil || b.hostFunction(f).IsValid() {
		return g
	}
	typ := b.Type(f.Signature)
	value := reflect.MakeFunc(typ, b.linker.follow(b.slotOf(f), typ))
	ir.Register(value, &translate.Closure{Outside: b.outside(f)})
	return b.constant(value, f.Signature)
}

// global returns the unit's global for a package-level variable.
func (b *builder) global(g *ssa.Global) *ssa.Global {
	if b.globals[g] != nil {
		return b.globals[g]
	}
	t := g.Type().(*types.Pointer).Elem()
	var pointer reflect.Value
	switch {
	case b.linker.table.Library.Holds(g.Pkg.Pkg):
		symbol, _ := symbols.Lookup(g.Pkg.Pkg.Path(), g.Name())
		pointer = symbol.Value.Addr()
	default:
		key, typ := variableKey{b.home(g.Object()), g.Name()}, b.sized(t)
		if b.linker.variables[key] == nil {
			b.linker.variables[key] = &variable{pointer: reflect.New(typ)}
		}
		pointer = reflect.NewAt(typ, b.linker.variables[key].pointer.UnsafePointer())
	}
	b.globals[g] = b.address(pointer, t)
	return b.globals[g]
}

// sized returns the run-time form of a type of which the machine can hold a value.
func (b *builder) sized(t types.Type) reflect.Type {
	typ := b.Type(t)
	if typ.Size() < memory.Large {
		return typ
	}
	if _, total := memory.Host(); typ.Size() > uintptr(total) {
		panic(fmt.Errorf("%s: out of memory: %s wanted, of %s in all", front.TypeString(t), numeric.ByteSize(int(typ.Size())), numeric.ByteSize(total)))
	}
	return typ
}

func (u *Unit) newGlobal(t types.Type) *ssa.Global {
	g := &ssa.Global{}
	set(g, "name", "g"+strconv.Itoa(len(u.Addresses)+len(u.Ops)))
	set(g, "typ", types.Type(types.NewPointer(t)))
	return g
}

func (u *Unit) address(pointer reflect.Value, t types.Type) *ssa.Global {
	g := u.newGlobal(t)
	u.Addresses[g] = pointer
	return g
}

// constant returns a new global that holds a value of type t.
func (u *Unit) constant(v reflect.Value, t types.Type) *ssa.Global {
	pointer := reflect.New(u.Type(t))
	pointer.Elem().Set(v)
	g := u.address(pointer, t)
	u.Constants[g] = true
	return g
}
