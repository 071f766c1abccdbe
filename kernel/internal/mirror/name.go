package mirror

import (
	"fmt"
	"go/types"
	"strings"
)

// typeName returns the name that the compiler gives to a type, with any type arguments.
func typeName(t *types.Named) string {
	if t.TypeArgs() == nil {
		return t.Obj().Name()
	}
	var args []string
	for arg := range t.TypeArgs().Types() {
		args = append(args, argumentName(arg))
	}
	return t.Obj().Name() + "[" + strings.Join(args, ",") + "]"
}

func argumentName(t types.Type) string {
	switch t := types.Unalias(t).(type) {
	case *types.Basic:
		return basics[t.Kind()].String()
	case *types.Named:
		if t.Obj().Pkg() != nil {
			return t.Obj().Pkg().Path() + "." + typeName(t)
		}
	case *types.Pointer:
		return "*" + argumentName(t.Elem())
	case *types.Slice:
		return "[]" + argumentName(t.Elem())
	case *types.Array:
		return fmt.Sprintf("[%d]%s", t.Len(), argumentName(t.Elem()))
	case *types.Map:
		return "map[" + argumentName(t.Key()) + "]" + argumentName(t.Elem())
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
