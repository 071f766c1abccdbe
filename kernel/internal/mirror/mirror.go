// Package mirror gives the types that cells declare a real run-time form, so that fmt, encoding/json, errors and
// every other compiled package treat them as they treat compiled types, whichever engine runs the cell.
package mirror

import (
	"go/ast"
	"go/token"
	"go/types"
	"maps"
	"reflect"
	"slices"
	"strconv"
	"unsafe"

	"github.com/gopherscope/gopherscope/kernel/internal/library"
	"github.com/gopherscope/gopherscope/kernel/internal/source"
	"github.com/goplus/reflectx"
	"golang.org/x/tools/go/types/typeutil"
)

// A Registry holds the run-time types of one notebook. A type that is declared again unchanged is not made again.
type Registry struct {
	library *library.Library
	sources *source.Set
	made    map[Key]reflect.Type
	locals  locals

	versions
}

// NewRegistry returns an empty registry.
func NewRegistry(l *library.Library, sources *source.Set) *Registry {
	return &Registry{library: l, sources: sources, made: map[Key]reflect.Type{}}
}

// A Method is an entry in the method table of a type.
type Method struct {
	Selection *types.Selection // its receiver is the type itself wherever that has the method, else a pointer
	Type      reflect.Type     // of the function that takes the receiver first
}

// A Mapper converts the types of one cell.
type Mapper struct {
	// Methods lists the method tables of all the notebook's types met so far.
	Methods []Method

	registry *Registry
	body     func(Method) func([]reflect.Value) []reflect.Value
	memo     typeutil.Map
	made     map[Key]reflect.Type
	layouts  map[reflect.Type]Key
}

// Mapper returns a mapper whose new types get their methods from body.
func (r *Registry) Mapper(body func(Method) func([]reflect.Value) []reflect.Value) *Mapper {
	r.locals = locals{args: map[*types.TypeName][]types.Type{}}
	return &Mapper{registry: r, body: body, made: map[Key]reflect.Type{}, layouts: map[reflect.Type]Key{}}
}

// Within says that the types met next are in an instance of a generic function.
func (m *Mapper) Within(function ast.Node, args []types.Type) {
	m.registry.locals.function, m.registry.locals.current = function, args
}

// Commit keeps the mapper's new types for later cells. It reports whether one of them supersedes an older type.
func (m *Mapper) Commit() bool {
	maps.Copy(m.registry.made, m.made)
	return m.registry.add(m.layouts)
}

// Declares reports whether a run-time type is made from one of the notebook's.
func (m *Mapper) Declares(r reflect.Type) bool {
	if _, ok := m.layouts[r]; ok || r.Name() != "" {
		return ok
	}
	switch r.Kind() {
	case reflect.Map:
		return m.Declares(r.Key()) || m.Declares(r.Elem())
	case reflect.Pointer, reflect.Slice, reflect.Array, reflect.Chan:
		return m.Declares(r.Elem())
	}
	return false
}

// Type returns the run-time form of t. It panics with an error if there can be none.
func (m *Mapper) Type(t types.Type) reflect.Type {
	t = types.Unalias(t)
	if basic, ok := t.(*types.Basic); ok {
		return basics[types.Default(basic).(*types.Basic).Kind()]
	}
	if r, ok := m.memo.At(t).(reflect.Type); ok {
		return r
	}
	r := m.convert(t)
	m.memo.Set(t, r)
	return r
}

var basics = map[types.BasicKind]reflect.Type{
	types.Bool: reflect.TypeFor[bool](), types.String: reflect.TypeFor[string](), types.UnsafePointer: reflect.TypeFor[unsafe.Pointer](),
	types.Int: reflect.TypeFor[int](), types.Int8: reflect.TypeFor[int8](), types.Int16: reflect.TypeFor[int16](),
	types.Int32: reflect.TypeFor[int32](), types.Int64: reflect.TypeFor[int64](), types.Uintptr: reflect.TypeFor[uintptr](),
	types.Uint: reflect.TypeFor[uint](), types.Uint8: reflect.TypeFor[uint8](), types.Uint16: reflect.TypeFor[uint16](),
	types.Uint32: reflect.TypeFor[uint32](), types.Uint64: reflect.TypeFor[uint64](),
	types.Float32: reflect.TypeFor[float32](), types.Float64: reflect.TypeFor[float64](),
	types.Complex64: reflect.TypeFor[complex64](), types.Complex128: reflect.TypeFor[complex128](),
	types.UntypedNil: reflect.TypeFor[any](), types.Invalid: reflect.TypeFor[any](),
}

var directions = map[types.ChanDir]reflect.ChanDir{
	types.SendRecv: reflect.BothDir, types.SendOnly: reflect.SendDir, types.RecvOnly: reflect.RecvDir,
}

func (m *Mapper) convert(t types.Type) reflect.Type {
	switch t := t.(type) {
	case *types.Pointer:
		return reflect.PointerTo(m.Type(t.Elem()))
	case *types.Slice:
		return reflect.SliceOf(m.Type(t.Elem()))
	case *types.Array:
		return reflect.ArrayOf(int(t.Len()), m.Type(t.Elem()))
	case *types.Map:
		return reflect.MapOf(m.Type(t.Key()), m.Type(t.Elem()))
	case *types.Chan:
		return reflect.ChanOf(directions[t.Dir()], m.Type(t.Elem()))
	case *types.Signature:
		return reflect.FuncOf(m.Tuple(t.Params()), m.Tuple(t.Results()), t.Variadic())
	case *types.Interface:
		if t.NumMethods() == 0 {
			return reflect.TypeFor[any]()
		}
	case *types.Named:
		if t == types.Universe.Lookup("error").Type() {
			return reflect.TypeFor[error]()
		} else if t.Obj().Pkg() == nil { // a type of go/ssa's own
			return m.Type(t.Underlying())
		}
	}
	if r := m.registry.library.Compiled(t); r != nil {
		return r
	}
	return m.declared(t)
}

// Tuple returns the run-time types of a list of variables.
func (m *Mapper) Tuple(t *types.Tuple) []reflect.Type {
	list := make([]reflect.Type, t.Len())
	for i := range list {
		list[i] = m.Type(t.At(i).Type())
	}
	return list
}

// declared finds or makes a named type, or a struct or interface literal.
func (m *Mapper) declared(t types.Type) reflect.Type {
	key := m.registry.key(t, true)
	selections, byValue := methodTable(t)
	r, known := m.registry.made[key]
	named, isNamed := t.(*types.Named)
	if !known && isNamed {
		// The type must exist before its parts, which may refer to it: a stand-in of the same shape holds its place.
		r = withMethods(reflectx.NamedTypeOf(named.Obj().Pkg().Path(), m.registry.typeName(named), standIn(t)), byValue, len(selections))
	}
	if r != nil {
		m.memo.Set(t, r)
	}
	underlying := m.literal(t.Underlying()) // also for a known type, since its parts may have methods to list
	if r == nil {
		if again, ok := m.memo.At(t).(reflect.Type); ok { // made meanwhile, as a part of one of its parts
			return again
		}
		r = withMethods(underlying, byValue, len(selections))
		m.memo.Set(t, r)
	}
	methods := make([]Method, len(selections))
	for i, selection := range selections {
		methods[i] = Method{selection, m.Type(WithReceiver(selection.Recv(), selection.Obj().Type().(*types.Signature)))}
	}
	m.Methods = append(m.Methods, methods...)
	if !known {
		if isNamed {
			reflectx.SetUnderlying(r, underlying)
		}
		m.setMethods(r, methods)
		m.made[key] = r
	}
	m.layouts[r] = m.registry.Layout(t)
	return r
}

// WithReceiver returns the type of a method as a function whose first parameter is the receiver.
func WithReceiver(receiver types.Type, method *types.Signature) *types.Signature {
	params := slices.AppendSeq([]*types.Var{types.NewParam(token.NoPos, nil, "", receiver)}, method.Params().Variables())
	return types.NewSignatureType(nil, nil, nil, types.NewTuple(params...), method.Results(), method.Variadic())
}

func (m *Mapper) literal(t types.Type) reflect.Type {
	switch t := t.(type) {
	case *types.Struct:
		fields := make([]reflect.StructField, t.NumFields())
		for i := range fields {
			f := t.Field(i)
			fields[i] = reflect.StructField{Name: f.Name(), PkgPath: hiddenIn(f), Type: m.Type(f.Type()), Tag: reflect.StructTag(t.Tag(i)), Anonymous: f.Embedded()}
		}
		return structOf(fields)
	case *types.Interface:
		var methods []reflect.Method
		for f := range t.Methods() {
			methods = append(methods, reflect.Method{Name: f.Name(), PkgPath: hiddenIn(f), Type: m.Type(f.Type())})
		}
		if len(methods) > 0 {
			return reflectx.NewContext().InterfaceOf(nil, methods)
		}
	}
	return m.Type(t)
}

// hiddenIn returns the path of the package that an unexported name belongs to.
func hiddenIn(object types.Object) string {
	if object.Exported() {
		return ""
	}
	return object.Pkg().Path()
}

// standIn returns a type with the size, the pointers and the kind of t.
func standIn(t types.Type) reflect.Type {
	switch t := t.Underlying().(type) {
	case *types.Basic:
		return basics[t.Kind()]
	case *types.Pointer:
		return reflect.TypeFor[*byte]()
	case *types.Slice:
		return reflect.TypeFor[[]byte]()
	case *types.Map:
		return reflect.TypeFor[map[byte]byte]()
	case *types.Chan:
		return reflect.TypeFor[chan byte]()
	case *types.Array:
		return reflect.ArrayOf(int(t.Len()), standIn(t.Elem()))
	case *types.Signature: // its parameters are stored in line
		list := func(n int) []reflect.Type { return slices.Repeat([]reflect.Type{reflect.TypeFor[[]byte]()}, n) }
		return reflect.FuncOf(list(t.Params().Len()), list(t.Results().Len()), t.Variadic())
	case *types.Struct:
		fields := make([]reflect.StructField, t.NumFields())
		for i := range fields {
			fields[i] = reflect.StructField{Name: "F" + strconv.Itoa(i), Type: standIn(t.Field(i).Type())}
		}
		return reflect.StructOf(fields)
	}
	return reflect.TypeFor[any]()
}
