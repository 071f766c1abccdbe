package link

import (
	"go/token"
	"go/types"
	"reflect"
	"unsafe"

	"golang.org/x/tools/go/ssa"
)

// set sets an unexported field of an SSA node, which go/ssa gives no other way to make.
func set[T any](node any, field string, value T) {
	f := reflect.ValueOf(node).Elem().FieldByName(field)
	reflect.NewAt(f.Type(), unsafe.Pointer(f.UnsafeAddr())).Elem().Set(reflect.ValueOf(&value).Elem())
}

// SetType changes the type of an SSA value.
func SetType(v ssa.Value, t types.Type) { set(v, "typ", t) }

var (
	anyType  = types.Universe.Lookup("any").Type()
	voidType = types.NewTuple()
)

func newCall(callee ssa.Value, result types.Type, args ...ssa.Value) *ssa.Call {
	call := &ssa.Call{Call: ssa.CallCommon{Value: callee, Args: args}}
	SetType(call, result)
	return call
}

func newLoad(g *ssa.Global) *ssa.UnOp {
	load := &ssa.UnOp{Op: token.MUL, X: g}
	SetType(load, g.Type().(*types.Pointer).Elem())
	return load
}

// rewire makes the instructions of f use the replacements of values, and renews what go/ssa records about them.
func rewire(f *ssa.Function, replaced map[ssa.Value]ssa.Value) {
	for _, block := range f.Blocks {
		for _, instr := range block.Instrs {
			if instr.Block() == nil {
				set(instr, "block", block)
			}
			if v, ok := instr.(ssa.Value); ok {
				*v.Referrers() = nil
			}
		}
	}
	var operands []*ssa.Value
	for _, block := range f.Blocks {
		for _, instr := range block.Instrs {
			operands = instr.Operands(operands[:0])
			for _, operand := range operands {
				if by, ok := replaced[*operand]; ok {
					*operand = by
				}
				if _, ok := (*operand).(ssa.Instruction); ok {
					users := (*operand).Referrers()
					*users = append(*users, instr)
				}
			}
		}
	}
}
