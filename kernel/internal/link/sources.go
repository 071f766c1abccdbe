package link

import (
	"go/types"
	"reflect"
	"slices"

	"golang.org/x/tools/go/ssa"

	"github.com/gopherscope/gopherscope/compiler/ir"
	"github.com/gopherscope/gopherscope/kernel/internal/front"
	"github.com/gopherscope/gopherscope/kernel/internal/translate"
)

// This file lets gpu.Map find the source of a function value, however that has been passed around.

// routine returns the record of a function in the unit, which is filled in before the function is lowered.
func (b *builder) routine(f *ssa.Function) *translate.Routine {
	if b.routines[f] == nil {
		b.routines[f] = &translate.Routine{}
	}
	return b.routines[f]
}

func (b *builder) record(f *ssa.Function) {
	if f != b.entry {
		b.routine(f).Record(f, b.linker.table.Sources.Position, b.outside)
	}
}

func (b *builder) outside(v ssa.Value) translate.Outside {
	f, isFunction := v.(*ssa.Function)
	switch {
	case !isFunction && v.Name() == front.Context:
		return translate.Outside{}
	case !isFunction:
		return translate.Outside{Variable: translate.Refer(b.Addresses[b.global(v.(*ssa.Global))])}
	case b.callee(f) == nil:
		r := b.routine(f)
		return translate.Outside{Routine: func() *translate.Routine { return r }}
	case b.hostFunction(f).IsValid():
		return translate.Outside{Library: f.Object().(*types.Func).FullName()}
	}
	return translate.Outside{Routine: b.slotOf(f).routine.Load}
}

// registered returns a function value whose source is known, given the function and what it has captured.
func (l *lowering) registered(value ssa.Value, f *ssa.Function, captured ...ssa.Value) ssa.Value {
	outside := l.outside(f)
	describe := func(captured []any) ir.Source {
		source := &translate.Closure{Outside: outside}
		for _, arg := range captured {
			source.Captured = append(source.Captured, translate.Refer(reflect.ValueOf(arg)))
		}
		return source
	}
	return l.op(&Op{Source: describe, Call: func(args []any) any {
		ir.Register(reflect.ValueOf(args[0]), describe(args[1:]))
		return args[0]
	}}, value.Type(), append([]ssa.Value{value}, captured...)...)
}

// literal returns the operand for a function in the unit that is used as a value.
func (l *lowering) literal(f *ssa.Function) ssa.Value {
	if !translate.Suits(f.Signature) {
		return f
	}
	defer func(out []ssa.Instruction) { l.prologue, l.out = l.out, out }(l.out)
	l.out = l.prologue
	return l.registered(f, f)
}

func (l *lowering) closure(instr *ssa.MakeClosure) {
	onlyCalled := !slices.ContainsFunc(*instr.Referrers(), func(user ssa.Instruction) bool {
		call, ok := user.(ssa.CallInstruction)
		return !ok || slices.Contains(call.Common().Args, ssa.Value(instr))
	})
	if onlyCalled || len(instr.Bindings) > mostCaptured || !translate.Suits(instr.Type().Underlying().(*types.Signature)) {
		l.out = append(l.out, instr)
		return
	}
	made := *instr // since every use of instr is replaced
	l.out = append(l.out, &made)
	l.replaced[instr] = l.registered(&made, instr.Fn.(*ssa.Function), instr.Bindings...)
}

// mostCaptured is within the operands that an operation can have.
const mostCaptured = 250
