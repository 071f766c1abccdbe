package link

import (
	"go/types"
	"reflect"
	"slices"

	"golang.org/x/tools/go/ssa"

	"github.com/gopherscope/gopherscope/compiler/ir"
	"github.com/gopherscope/gopherscope/kernel/internal/guard"
)

// A Unit is code for an engine to compile.
//
// Its functions take any receiver as their first parameter, and call only each other, function values, built-ins that
// cannot block, and Ops. They have no defer, go, select, send, range, map or type assertion instructions.
// An engine may change them, and may find some of them again in the cell's other unit.
type Unit struct {
	Functions  []*ssa.Function
	Exported   []*ssa.Function // those that the engine must return as Go functions
	Statements bool            // it is the cell's statements, and not what later cells call

	Addresses map[*ssa.Global]reflect.Value // the pointer that each global stands for
	Ops       map[*ssa.Global]*Op           // the globals that are called
	Constants map[*ssa.Global]bool          // the globals whose value never changes

	Type   func(types.Type) reflect.Type
	Latest func(reflect.Type) reflect.Type // the present form of a type, which later cells may give more methods
}

// An Op is an operation of the host, which a unit calls like a function.
// An interface value is passed and returned as its dynamic value, and several results as a []any.
type Op struct {
	Kind OpKind
	Site *guard.Site          // of Enter and At
	Call func(args []any) any // of Host

	// For is the instruction that the operation carries out or checks, if there is one. An engine may do that itself.
	For ssa.Instruction

	// Method, in a call through an interface, returns the code for a dynamic type. Its first parameter is of that type,
	// or of the type that it points to.
	Method func(reflect.Type) reflect.Value

	// Source is set if all that the operation does is to register the source of its first operand, a function,
	// given what that has captured. An engine that answers [ir.Recognize] need not call it.
	Source func(captured []any) ir.Source
}

// An OpKind tells apart the operations that are frequent enough for an engine to call them in a quicker way.
type OpKind int

// The kinds of operation.
const (
	Host  OpKind = iota
	Enter        // guard.Enter
	At           // guard.At, given the frame
	Leave        // guard.Leave, given the frame
)

// An Engine compiles a unit, and returns its exported functions.
type Engine func(*Unit) (map[*ssa.Function]reflect.Value, error)

// units parts a cell's statements from its functions. An engine keeps a whole unit for as long as any function in it
// is live, and with it all the variables that it uses.
func (b *builder) units() []*Unit {
	units := []*Unit{b.reachable([]*ssa.Function{b.entry})}
	units[0].Statements = true
	if lasting := slices.DeleteFunc(slices.Clone(b.Exported), func(f *ssa.Function) bool { return f == b.entry }); len(lasting) > 0 {
		units = append(units, b.reachable(lasting))
	}
	return units
}

func (b *builder) reachable(roots []*ssa.Function) *Unit {
	u := &Unit{
		Exported: roots, Addresses: map[*ssa.Global]reflect.Value{}, Ops: map[*ssa.Global]*Op{},
		Constants: b.Constants, Type: b.Type, Latest: b.linker.table.Registry.Latest,
	}
	seen := map[*ssa.Function]bool{}
	var visit func(ssa.Value)
	visit = func(v ssa.Value) {
		switch v := v.(type) {
		case *ssa.Global:
			if op := b.Ops[v]; op != nil {
				u.Ops[v] = op
			} else {
				u.Addresses[v] = b.Addresses[v]
			}
		case *ssa.Function:
			if seen[v] {
				return
			}
			seen[v], u.Functions = true, append(u.Functions, v)
			for _, block := range v.Blocks {
				for _, instr := range block.Instrs {
					for _, operand := range instr.Operands(nil) {
						visit(*operand)
					}
				}
			}
		}
	}
	for _, f := range roots {
		visit(f)
	}
	return u
}
