// Package library presents the compiled packages of package symbols to the type checker.
// A name enters its package's scope only when a cell mentions it, so an import costs next to nothing.
package library

import (
	"go/constant"
	"go/token"
	"go/types"
	"reflect"

	"github.com/gopherscope/gopherscope/symbols"
	"golang.org/x/tools/go/types/typeutil"
)

// A Library holds the checker's view of the compiled packages. It is not safe for concurrent use.
type Library struct {
	packages map[string]*types.Package
	types    map[reflect.Type]types.Type
	compiled typeutil.Map // the inverse of types, for named types and for struct and interface literals
	generic  func(path string) *types.Package
}

// New returns a library. generic returns the checked form of [GenericSource] for an import path.
func New(generic func(path string) *types.Package) *Library {
	return &Library{packages: map[string]*types.Package{"unsafe": types.Unsafe}, types: map[reflect.Type]types.Type{}, generic: generic}
}

// Package returns the package with an import path, or nil if none is built in.
func (l *Library) Package(path string) *types.Package {
	name := symbols.PackageName(path)
	if name == "" && path != "unsafe" {
		return nil
	}
	return l.namedPackage(path, name)
}

func (l *Library) namedPackage(path, name string) *types.Package {
	if l.packages[path] == nil {
		l.packages[path] = types.NewPackage(path, name)
		l.packages[path].MarkComplete()
	}
	return l.packages[path]
}

// Lookup returns an exported name of a built-in package, or nil, and enters it in the package's scope.
func (l *Library) Lookup(path, name string) types.Object {
	pkg := l.Package(path)
	if pkg == nil {
		return nil
	}
	if object := pkg.Scope().Lookup(name); object != nil {
		return object
	}
	symbol, ok := symbols.Lookup(path, name)
	if !ok {
		return nil
	}
	object := l.object(pkg, name, symbol)
	if object != nil {
		pkg.Scope().Insert(object)
	}
	return object
}

func (l *Library) object(pkg *types.Package, name string, symbol symbols.Symbol) types.Object {
	if symbol.Type == nil {
		if GenericSource(pkg.Path()) == "" {
			return nil
		}
		return l.generic(pkg.Path()).Scope().Lookup(name)
	}
	t := l.Type(symbol.Type)
	switch symbol.Kind {
	case token.FUNC:
		return types.NewFunc(token.NoPos, pkg, name, l.signature(nil, symbol.Type, 0))
	case token.VAR:
		return types.NewVar(token.NoPos, pkg, name, t)
	case token.CONST:
		if symbol.Untyped != nil {
			return types.NewConst(token.NoPos, pkg, name, types.Typ[untyped[symbol.Type.Kind()]], symbol.Untyped)
		}
		return types.NewConst(token.NoPos, pkg, name, t, constantOf(symbol.Value))
	}
	if named, ok := t.(*types.Named); ok && named.Obj().Pkg() == pkg && named.Obj().Name() == name {
		return named.Obj()
	}
	return types.NewAlias(types.NewTypeName(token.NoPos, pkg, name, nil), t).Obj()
}

var untyped = map[reflect.Kind]types.BasicKind{
	reflect.Bool: types.UntypedBool, reflect.Int: types.UntypedInt, reflect.Int32: types.UntypedRune,
	reflect.Float64: types.UntypedFloat, reflect.String: types.UntypedString,
}

func constantOf(v reflect.Value) constant.Value {
	switch {
	case v.CanInt():
		return constant.MakeInt64(v.Int())
	case v.CanUint():
		return constant.MakeUint64(v.Uint())
	case v.CanFloat():
		return constant.MakeFloat64(v.Float())
	case v.CanComplex():
		c := v.Complex()
		return constant.BinaryOp(constant.MakeFloat64(real(c)), token.ADD, constant.MakeImag(constant.MakeFloat64(imag(c))))
	case v.Kind() == reflect.Bool:
		return constant.MakeBool(v.Bool())
	}
	return constant.MakeString(v.String())
}

// Holds reports whether pkg is one of the compiled packages.
func (l *Library) Holds(pkg *types.Package) bool { return pkg != nil && l.packages[pkg.Path()] == pkg }

// Compiled returns the run-time type of a named type, struct or interface that compiled code declares, or else nil.
func (l *Library) Compiled(t types.Type) reflect.Type {
	r, _ := l.compiled.At(t).(reflect.Type)
	return r
}
