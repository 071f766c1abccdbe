package library

import (
	"go/token"
	"go/types"
	"reflect"
	"strings"

	"github.com/goplus/reflectx"
)

// Type returns the checker's form of a compiled type.
func (l *Library) Type(r reflect.Type) types.Type {
	if t := l.types[r]; t != nil {
		return t
	}
	var t types.Type
	switch {
	case r == reflect.TypeFor[error]():
		t = types.Universe.Lookup("error").Type()
	case r == reflect.TypeFor[any]():
		t = types.Universe.Lookup("any").Type()
	case r.PkgPath() == "" || r.PkgPath() == "unsafe":
		t = l.literal(r)
	case r.PkgPath() == "iter":
		t = l.sequence(r)
	default:
		return l.named(r)
	}
	l.types[r] = t
	if r.Name() != "" || r.Kind() == reflect.Struct || r.Kind() == reflect.Interface {
		l.compiled.Set(t, r)
	}
	return t
}

// sequence makes a compiled iter.Seq or iter.Seq2 an instance of the generic type, so that inference sees through it.
func (l *Library) sequence(r reflect.Type) types.Type {
	var args []types.Type
	for arg := range r.In(0).Ins() {
		args = append(args, l.Type(arg))
	}
	name, _, _ := strings.Cut(r.Name(), "[")
	t, _ := types.Instantiate(nil, l.Lookup("iter", name).Type(), args, false) // cannot fail without validation
	return t
}

func (l *Library) named(r reflect.Type) types.Type {
	name, _, _ := strings.Cut(r.String(), ".")
	pkg := l.namedPackage(r.PkgPath(), name)
	t := types.NewNamed(types.NewTypeName(token.NoPos, pkg, r.Name(), nil), nil, nil)
	l.types[r] = t
	l.compiled.Set(t, r)
	t.SetUnderlying(l.literal(r))
	if r.Kind() == reflect.Interface {
		return t
	}
	// Unexported methods count too: they decide which sealed interfaces the type implements.
	add := func(from reflect.Type, receiver types.Type) {
		for i := range reflectx.NumMethodX(from) {
			if m := reflectx.MethodX(from, i); m.Type != nil {
				signature := l.signature(types.NewParam(token.NoPos, pkg, "", receiver), m.Type, 1)
				t.AddMethod(types.NewFunc(token.NoPos, pkg, m.Name, signature)) // keeps the first of a name
			}
		}
	}
	add(r, t)
	add(reflect.PointerTo(r), types.NewPointer(t))
	return t
}

var basics = map[reflect.Kind]types.BasicKind{
	reflect.Bool: types.Bool, reflect.String: types.String, reflect.UnsafePointer: types.UnsafePointer,
	reflect.Int: types.Int, reflect.Int8: types.Int8, reflect.Int16: types.Int16, reflect.Int32: types.Int32, reflect.Int64: types.Int64,
	reflect.Uint: types.Uint, reflect.Uint8: types.Uint8, reflect.Uint16: types.Uint16, reflect.Uint32: types.Uint32, reflect.Uint64: types.Uint64,
	reflect.Uintptr: types.Uintptr, reflect.Float32: types.Float32, reflect.Float64: types.Float64,
	reflect.Complex64: types.Complex64, reflect.Complex128: types.Complex128,
}

var directions = map[reflect.ChanDir]types.ChanDir{
	reflect.BothDir: types.SendRecv, reflect.SendDir: types.SendOnly, reflect.RecvDir: types.RecvOnly,
}

// literal returns the underlying type of r.
func (l *Library) literal(r reflect.Type) types.Type {
	switch r.Kind() {
	case reflect.Pointer:
		return types.NewPointer(l.Type(r.Elem()))
	case reflect.Slice:
		if r.Elem() == reflect.TypeFor[byte]() {
			return types.NewSlice(types.Universe.Lookup("byte").Type())
		}
		return types.NewSlice(l.Type(r.Elem()))
	case reflect.Array:
		return types.NewArray(l.Type(r.Elem()), int64(r.Len()))
	case reflect.Map:
		return types.NewMap(l.Type(r.Key()), l.Type(r.Elem()))
	case reflect.Chan:
		return types.NewChan(directions[r.ChanDir()], l.Type(r.Elem()))
	case reflect.Func:
		return l.signature(nil, r, 0)
	case reflect.Struct:
		var fields []*types.Var
		var tags []string
		for f := range r.Fields() {
			fields = append(fields, types.NewField(token.NoPos, l.owner(f.PkgPath, r), f.Name, l.Type(f.Type), f.Anonymous))
			tags = append(tags, string(f.Tag))
		}
		return types.NewStruct(fields, tags)
	case reflect.Interface:
		var methods []*types.Func
		for m := range r.Methods() {
			methods = append(methods, types.NewFunc(token.NoPos, l.owner(m.PkgPath, r), m.Name, l.signature(nil, m.Type, 0)))
		}
		return types.NewInterfaceType(methods, nil)
	}
	return types.Typ[basics[r.Kind()]]
}

// owner returns the package of a field or method of r. Its path is known only if it is unexported.
func (l *Library) owner(path string, r reflect.Type) *types.Package {
	if path == "" || path == r.PkgPath() {
		return l.packages[r.PkgPath()]
	}
	if pkg := l.Package(path); pkg != nil {
		return pkg
	}
	return l.namedPackage(path, path[strings.LastIndexByte(path, '/')+1:])
}

// signature converts a function type, leaving out its first skip parameters.
func (l *Library) signature(receiver *types.Var, r reflect.Type, skip int) *types.Signature {
	var params, results []*types.Var
	for i := skip; i < r.NumIn(); i++ {
		params = append(params, types.NewParam(token.NoPos, nil, "", l.Type(r.In(i))))
	}
	for result := range r.Outs() {
		results = append(results, types.NewParam(token.NoPos, nil, "", l.Type(result)))
	}
	return types.NewSignatureType(receiver, nil, nil, types.NewTuple(params...), types.NewTuple(results...), r.IsVariadic())
}
