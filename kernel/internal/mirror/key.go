package mirror

import (
	"crypto/sha256"
	"fmt"
	"go/types"
	"strings"
)

// A Key identifies a type across cells, each of which is checked on its own.
type Key [16]byte

// Layout returns a key that stays the same as long as a type's values do: methods of concrete types are left out.
func (r *Registry) Layout(t types.Type) Key { return r.key(t, false) }

func (r *Registry) key(t types.Type, methods bool) Key {
	d := describer{Registry: r, methods: methods, seen: map[string]bool{}}
	d.describe(t)
	sum := sha256.Sum256([]byte(d.String()))
	return Key(sum[:16])
}

// A describer writes out a type and everything that it is made of.
type describer struct {
	strings.Builder
	*Registry
	methods bool
	seen    map[string]bool
}

func (d *describer) describe(t types.Type) {
	switch t := types.Unalias(t).(type) {
	case *types.Basic:
		fmt.Fprint(d, t.Kind(), ";")
	case *types.Pointer:
		d.list("pointer", t.Elem())
	case *types.Slice:
		d.list("slice", t.Elem())
	case *types.Array:
		d.list(fmt.Sprint("array", t.Len()), t.Elem())
	case *types.Map:
		d.list("map", t.Key(), t.Elem())
	case *types.Chan:
		d.list(fmt.Sprint("chan", t.Dir()), t.Elem())
	case *types.Signature:
		d.list(fmt.Sprint("func", t.Variadic()), t.Params(), t.Results())
	case *types.Tuple:
		d.WriteString("(")
		for v := range t.Variables() {
			d.describe(v.Type())
		}
		d.WriteString(")")
	case *types.Struct:
		d.WriteString("struct{")
		for i := range t.NumFields() {
			d.list(fmt.Sprintf("%s %v %q", t.Field(i).Id(), t.Field(i).Embedded(), t.Tag(i)), t.Field(i).Type())
		}
		d.WriteString("}")
	case *types.Interface:
		d.WriteString("interface{")
		for m := range t.Methods() {
			d.list(m.Id(), m.Type())
		}
		d.WriteString("}")
	case *types.Named:
		d.named(t)
	default:
		d.WriteString(t.String())
	}
}

func (d *describer) list(head string, parts ...types.Type) {
	d.WriteString(head + "<")
	for _, part := range parts {
		d.describe(part)
	}
	d.WriteString(">")
}

func (d *describer) named(t *types.Named) {
	object := t.Obj()
	name := object.Name()
	if pkg := object.Pkg(); pkg != nil && pkg.Path() != "main" {
		name += fmt.Sprintf(" %s %p", pkg.Path(), pkg) // a package that is loaded again has new types
	}
	if object.Pkg() == nil || d.library.Holds(object.Pkg()) {
		d.WriteString(name + ";")
		return
	}
	if object.Parent() != object.Pkg().Scope() {
		at := d.sources.Position(object.Pos())
		name += fmt.Sprintf(" %p %d", at.Text, at.Offset)
	}
	d.list(name, d.locals.of(object)...)
	d.WriteString("[")
	for arg := range t.TypeArgs().Types() {
		d.describe(arg)
	}
	d.WriteString("]")
	if id := name + " " + d.typeName(t); !d.seen[id] {
		d.seen[id] = true
		d.describe(t.Underlying())
		if d.methods && !types.IsInterface(t) {
			for m := range types.NewMethodSet(types.NewPointer(t)).Methods() {
				signature := m.Obj().(*types.Func).Signature()
				_, byPointer := types.Unalias(signature.Recv().Type()).(*types.Pointer)
				d.list(fmt.Sprint(m.Obj().Id(), byPointer, len(m.Index())), signature)
			}
		}
	}
}
