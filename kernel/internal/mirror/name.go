package mirror

import (
	"fmt"
	"go/ast"
	"go/types"
	"slices"
	"strings"
)

// locals tells apart the types that each instance of a generic function declares, which go/ssa names all alike.
type locals struct {
	function ast.Node
	current  []types.Type
	args     map[*types.TypeName][]types.Type
}

// of returns the type arguments of the instance that declares a type, if one does.
func (l *locals) of(object *types.TypeName) []types.Type {
	if _, known := l.args[object]; !known && l.current != nil && l.function.Pos() <= object.Pos() && object.Pos() < l.function.End() {
		l.args[object] = l.current
	}
	return l.args[object]
}

// typeName returns the name that the compiler gives to a type, with any type arguments.
func (r *Registry) typeName(t *types.Named) string {
	var groups []string
	for _, args := range [][]types.Type{r.locals.of(t.Obj()), slices.Collect(t.TypeArgs().Types())} {
		var names []string
		for _, arg := range args {
			names = append(names, r.argumentName(arg))
		}
		if names != nil {
			groups = append(groups, strings.Join(names, ","))
		}
	}
	if groups == nil {
		return t.Obj().Name()
	}
	return t.Obj().Name() + "[" + strings.Join(groups, ";") + "]"
}

func (r *Registry) argumentName(t types.Type) string {
	switch t := types.Unalias(t).(type) {
	case *types.Basic:
		return basics[t.Kind()].String()
	case *types.Named:
		if t.Obj().Pkg() != nil {
			return t.Obj().Pkg().Path() + "." + r.typeName(t)
		}
	case *types.Pointer:
		return "*" + r.argumentName(t.Elem())
	case *types.Slice:
		return "[]" + r.argumentName(t.Elem())
	case *types.Array:
		return fmt.Sprintf("[%d]%s", t.Len(), r.argumentName(t.Elem()))
	case *types.Map:
		return "map[" + r.argumentName(t.Key()) + "]" + r.argumentName(t.Elem())
	case *types.Interface:
		if t.NumMethods() == 0 {
			return "interface {}"
		}
	case *types.Struct:
		if t.NumFields() == 0 {
			return "struct {}"
		}
	}
	return types.Unalias(t).String()
}
