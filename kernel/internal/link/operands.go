package link

import (
	"go/types"

	"golang.org/x/tools/go/ssa"

	"github.com/gopherscope/gopherscope/internal/memory"
	"github.com/gopherscope/gopherscope/kernel/internal/front"
	"github.com/gopherscope/gopherscope/kernel/internal/guard"
)

// This file binds the types, variables and functions that an instruction names.

// mapTypes gives the types in an instruction their run-time form now, since that may add methods to the unit.
func (l *lowering) mapTypes(instr ssa.Instruction) {
	values := instr.Operands(nil)
	if v, ok := instr.(ssa.Value); ok {
		values = append(values, &v)
	}
	for _, v := range values {
		switch (*v).(type) {
		case nil, *ssa.Range, *ssa.Builtin, *ssa.Function:
		default:
			if tuple, ok := (*v).Type().(*types.Tuple); ok {
				l.mapper.Tuple(tuple)
			} else {
				l.Type((*v).Type())
			}
		}
	}
	if alloc, ok := instr.(*ssa.Alloc); ok {
		if size := l.sized(alloc.Type().Underlying().(*types.Pointer).Elem()).Size(); size >= memory.Large { // as make of a constant length is
			l.op(&Op{Call: func([]any) any { guard.Afford(1, size); return nil }}, voidType)
		}
	}
}

// operands replaces the variables and functions that an instruction names with the unit's globals.
func (l *lowering) operands(instr ssa.Instruction) {
	var callee *ssa.Value
	if call, ok := instr.(ssa.CallInstruction); ok {
		callee = &call.Common().Value
	}
	for _, operand := range instr.Operands(nil) {
		switch v := (*operand).(type) {
		case *ssa.Global:
			if v.Name() == front.Context {
				*operand = l.context(v.Type())
				continue
			}
			l.noteSharing(instr, v)
			*operand = l.global(v)
		case *ssa.Function:
			if _, called := instr.(*ssa.Call); called && operand == callee {
				continue // see call
			} else if operand == callee {
				if g := l.callee(v); g != nil {
					l.out = append(l.out, newLoad(g))
					*operand = l.out[len(l.out)-1].(ssa.Value)
				}
			} else if g := l.functionValue(v); g != nil {
				l.prologue = append(l.prologue, newLoad(g))
				*operand = l.prologue[len(l.prologue)-1].(ssa.Value)
			} else if len(v.FreeVars) == 0 {
				*operand = l.literal(v)
			}
		}
	}
}

// context returns the address of the predeclared ctx, which is that of the cell that the goroutine belongs to.
func (l *lowering) context(t types.Type) ssa.Value {
	defer func(out []ssa.Instruction) { l.prologue, l.out = l.out, out }(l.out)
	l.out = l.prologue
	return l.op(&Op{Call: func(args []any) any { return guard.Context(args[0].(*guard.Frame)) }}, t, l.frame)
}

// noteSharing marks a variable that code may use without being compiled again when the variable is replaced.
func (l *lowering) noteSharing(instr ssa.Instruction, g *ssa.Global) {
	l.global(g)
	store, isStore := instr.(*ssa.Store)
	_, isLoad := instr.(*ssa.UnOp)
	if v := l.linker.variables[variableKey{name: g.Name()}]; v != nil && (l.f != l.entry || !isLoad && (!isStore || store.Val == g)) {
		v.shared = true
	}
}
