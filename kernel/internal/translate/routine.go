// Package translate writes the functions of cells into programs of package ir, for gpu.Map and its like.
//
// It follows a function's SSA form at the time of the call, when what the function has captured is known. Calls are written
// out, what is constant is worked out, and short loops are unrolled.
package translate

import (
	"errors"
	"fmt"
	"go/token"
	"go/types"
	"slices"
	"sync"

	"golang.org/x/tools/go/ssa"

	"github.com/gopherscope/gopherscope/compiler/ir"
	"github.com/gopherscope/gopherscope/kernel/internal/front"
	"github.com/gopherscope/gopherscope/kernel/internal/source"
)

// A Routine is a function as it was before the linker rewrote it.
type Routine struct {
	f       *ssa.Function
	start   source.Position
	steps   [][]step // by block
	outside map[ssa.Value]Outside

	analysed sync.Once
	order    []*ssa.BasicBlock // each before its successors, but for the headers of loops
	keys     []ssa.Value       // nil and all values, in a fixed order, since the same function must give the same source
	loops    []loop            // by block: the loop that it is the header of, or nil
}

// A loop says of each block whether it belongs.
type loop []bool

type step struct {
	ssa.Instruction
	operands []ssa.Value
	at       source.Position
}

// An Outside is what a function or a package-level variable stands for. One field is set, or none if it cannot be used.
type Outside struct {
	Routine  func() *Routine // the present code, or nil if it has been dropped
	Library  string          // the full name of compiled code
	Variable Reference       // a pointer
}

// Record fills in a routine.
func (r *Routine) Record(f *ssa.Function, position func(token.Pos) source.Position, resolve func(ssa.Value) Outside) {
	r.f, r.start, r.steps, r.outside = f, position(f.Pos()), make([][]step, len(f.Blocks)), map[ssa.Value]Outside{}
	for _, block := range f.Blocks {
		for _, instr := range block.Instrs {
			s := step{Instruction: instr, at: position(instr.Pos())}
			for _, operand := range instr.Operands(nil) {
				switch s.operands = append(s.operands, *operand); (*operand).(type) {
				case *ssa.Function, *ssa.Global:
					r.outside[*operand] = resolve(*operand)
				}
			}
			r.steps[block.Index] = append(r.steps[block.Index], s)
		}
	}
}

func (r *Routine) analyse() {
	seen := make([]bool, len(r.steps))
	r.loops = make([]loop, len(r.steps))
	var visit func(*ssa.BasicBlock)
	visit = func(b *ssa.BasicBlock) {
		seen[b.Index] = true
		for _, next := range slices.Backward(b.Succs) {
			if !seen[next.Index] {
				visit(next)
			} else if next.Dominates(b) {
				r.extendLoop(next, b)
			}
		}
		r.order = append(r.order, b)
	}
	visit(r.f.Blocks[0])
	slices.Reverse(r.order)
	r.keys = []ssa.Value{nil}
	for _, v := range r.f.FreeVars {
		r.keys = append(r.keys, v)
	}
	for _, v := range r.f.Params {
		r.keys = append(r.keys, v)
	}
	for _, s := range slices.Concat(r.steps...) {
		if v, ok := s.Instruction.(ssa.Value); ok {
			r.keys = append(r.keys, v)
		}
	}
}

// extendLoop adds to a header's loop a block, and all that lead to it.
func (r *Routine) extendLoop(header, b *ssa.BasicBlock) {
	if r.loops[header.Index] == nil {
		r.loops[header.Index] = make(loop, len(r.steps))
		r.loops[header.Index][header.Index] = true
	}
	if l := r.loops[header.Index]; !l[b.Index] {
		l[b.Index] = true
		for _, before := range b.Preds {
			r.extendLoop(header, before)
		}
	}
}

// Suits reports whether a function value of this signature could be of use in a program: it has results, and deals in
// nothing that programs have no form for.
func Suits(signature *types.Signature) bool {
	for _, tuple := range []*types.Tuple{signature.Params(), signature.Results()} {
		for v := range tuple.Variables() {
			if _, pointer := v.Type().Underlying().(*types.Pointer); pointer || foreign(v.Type()) != "" {
				return false
			}
		}
	}
	return signature.Results().Len() > 0
}

// A Closure is the source of a function value.
type Closure struct {
	Outside
	Captured []Reference // a pointer to each variable, or the receiver of a method
}

// A refusal is a use of Go that programs have no form for.
type refusal struct{ error }

// Inline makes a Closure an [ir.Source].
func (c *Closure) Inline(b *ir.Builder, args []ir.Operand) (parts []*ir.Value, err error) {
	defer func() {
		switch r := recover().(type) {
		case nil:
		case refusal:
			err = r.error
		default:
			panic(r)
		}
	}()
	t := &translation{Builder: b, arguments: map[hostKey]*value{}, tables: map[hostKey]*ir.Memory{}}
	var operands []*value
	for _, arg := range args {
		operand := &value{parts: arg.Parts, point: arg.Point, memory: arg.Line}
		if arg.Line != nil {
			operand.offset, operand.length, operand.capacity = t.Int(0), t.Int(len(arg.Line.Types)), t.Int(len(arg.Line.Types))
		}
		operands = append(operands, operand)
	}
	result := t.call(t.closure(c), operands)
	if result.items == nil {
		return t.parts(result), nil
	}
	for _, item := range result.items {
		parts = append(parts, t.parts(item)...)
	}
	return parts, nil
}

// A translation is one call of Inline.
type translation struct {
	*ir.Builder
	at        source.Position // the last known place
	calls     []*Routine
	arguments map[hostKey]*value
	tables    map[hostKey]*ir.Memory
}

// here returns a message with the place that the translation has reached.
func (t *translation) here(format string, args ...any) string {
	text := front.Plain(fmt.Sprintf(format, args...))
	if t.at.Text == nil {
		return text
	}
	line, _ := t.at.Excerpt()
	return fmt.Sprintf("%v: %s\n    %s", t.at, text, line)
}

func (t *translation) refuse(format string, args ...any) {
	panic(refusal{errors.New(t.here("a kernel cannot "+format, args...))})
}

func (t *translation) check(ok *ir.Value, fault string) {
	t.Check(ok, func() string { return t.here("%s", fault) })
}
