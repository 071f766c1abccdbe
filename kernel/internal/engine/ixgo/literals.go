package ixgo

import (
	"go/token"
	"go/types"

	"github.com/gopherscope/gopherscope/kernel/internal/link"
	"golang.org/x/tools/go/ssa"
)

// nameLiterals gives a name to every struct and interface literal in the types of a function. ixgo asks the host only
// for named types, and the literals that it would build itself would differ from the host's and from other cells'.
func (l *loader) nameLiterals(f *ssa.Function) {
	f.Signature = l.name(f.Signature).(*types.Signature)
	rename := func(v ssa.Value) {
		switch v.(type) {
		case nil, *ssa.Function, *ssa.Builtin:
		default:
			if t := l.name(v.Type()); t != v.Type() {
				link.SetType(v, t)
			}
		}
	}
	for _, v := range f.Params {
		rename(v)
	}
	for _, v := range f.FreeVars {
		rename(v)
	}
	var operands []*ssa.Value
	for _, block := range f.Blocks {
		for _, instr := range block.Instrs {
			v, _ := instr.(ssa.Value)
			rename(v)
			operands = instr.Operands(operands[:0])
			for _, operand := range operands {
				rename(*operand)
			}
		}
	}
}

// name returns t itself if it has no such literal.
func (l *loader) name(t types.Type) types.Type {
	if l.named[t] == nil {
		l.named[t] = l.rebuild(t)
	}
	return l.named[t]
}

func (l *loader) rebuild(t types.Type) types.Type {
	switch u := types.Unalias(t).(type) {
	case *types.Struct, *types.Interface:
		if methods, ok := u.(*types.Interface); ok && methods.NumMethods() == 0 {
			return t
		}
		return types.NewNamed(types.NewTypeName(token.NoPos, nil, "literal", nil), u, nil) // in no package, so the host sees through it
	case *types.Pointer:
		if elem := l.name(u.Elem()); elem != u.Elem() {
			return types.NewPointer(elem)
		}
	case *types.Slice:
		if elem := l.name(u.Elem()); elem != u.Elem() {
			return types.NewSlice(elem)
		}
	case *types.Array:
		if elem := l.name(u.Elem()); elem != u.Elem() {
			return types.NewArray(elem, u.Len())
		}
	case *types.Chan:
		if elem := l.name(u.Elem()); elem != u.Elem() {
			return types.NewChan(u.Dir(), elem)
		}
	case *types.Map:
		if key, elem := l.name(u.Key()), l.name(u.Elem()); key != u.Key() || elem != u.Elem() {
			return types.NewMap(key, elem)
		}
	case *types.Signature:
		if params, results := l.name(u.Params()).(*types.Tuple), l.name(u.Results()).(*types.Tuple); params != u.Params() || results != u.Results() {
			return types.NewSignatureType(nil, nil, nil, params, results, u.Variadic())
		}
	case *types.Tuple:
		var vars []*types.Var
		changed := false
		for v := range u.Variables() {
			vars = append(vars, types.NewParam(token.NoPos, nil, "", l.name(v.Type())))
			changed = changed || l.name(v.Type()) != v.Type()
		}
		if changed {
			return types.NewTuple(vars...)
		}
	}
	return t
}
