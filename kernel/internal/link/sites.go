package link

import (
	"go/token"
	"go/types"
	"slices"
	"strings"

	"golang.org/x/tools/go/ssa"

	"github.com/gopherscope/gopherscope/kernel/internal/front"
	"github.com/gopherscope/gopherscope/kernel/internal/guard"
)

// This file records the line that a function has reached, for tracebacks and interrupts.

func firstPos(block *ssa.BasicBlock, otherwise token.Pos) token.Pos {
	for _, b := range append([]*ssa.BasicBlock{block}, block.Succs...) {
		for _, instr := range b.Instrs {
			if _, phi := instr.(*ssa.Phi); !phi && instr.Pos().IsValid() {
				return instr.Pos()
			}
		}
	}
	return otherwise
}

// name returns what tracebacks call a function.
func (b *builder) name(f *ssa.Function) string {
	if name, ok := b.names[f]; ok {
		return name
	}
	var name string
	switch parent := f.Parent(); {
	case parent != nil && (b.wrappers[parent] || f.Synthetic != ""): // the body of a function or of a loop
		name = b.name(parent)
	case parent != nil:
		name = "a function literal"
	case f.Object() != nil && f.Signature.Recv() != nil:
		name = strings.TrimPrefix(front.TypeString(f.Signature.Recv().Type()), "*") + "." + f.Object().Name()
	case f.Object() != nil:
		name = front.Plain(f.Object().Name())
	}
	b.names[f] = name
	return name
}

func (l *lowering) siteAt(pos token.Pos) *guard.Site {
	return &guard.Site{Function: l.name(l.f), Position: l.linker.table.Sources.Position(pos)}
}

// mark records the line that the function has reached, unless it has just done so.
func (l *lowering) mark(pos token.Pos) {
	if l.frame == nil {
		return
	}
	if line := l.prog.Fset.PositionFor(pos, false).Line; l.site == nil || line != l.line {
		if len(l.out) > 0 && l.out[len(l.out)-1] == l.resumed { // this one does its work
			l.out = l.out[:len(l.out)-1]
		}
		l.site, l.line = l.siteAt(pos), line
		l.op(&Op{Kind: At, Site: l.site}, voidType, l.frame)
	}
}

// resume follows an instruction that may have blocked for long: a cell that was stopped meanwhile goes no further.
func (l *lowering) resume() {
	if l.frame != nil && l.site != nil {
		l.resumed = l.op(&Op{Kind: At, Site: l.site}, voidType, l.frame)
	}
}

// mayPanic reports whether an instruction needs its line recorded.
func mayPanic(instr ssa.Instruction) bool {
	fixed := func(address ssa.Value) bool {
		switch address.(type) {
		case *ssa.Alloc, *ssa.Global, *ssa.FreeVar, *ssa.FieldAddr, *ssa.IndexAddr:
			return true
		}
		return false
	}
	switch instr := instr.(type) {
	case *ssa.UnOp:
		return instr.Op == token.ARROW || instr.Op == token.MUL && !fixed(instr.X)
	case *ssa.Store:
		return !fixed(instr.Addr)
	case *ssa.FieldAddr:
		return !fixed(instr.X)
	case *ssa.BinOp:
		basic, ok := instr.X.Type().Underlying().(*types.Basic)
		_, constant := instr.Y.(*ssa.Const)
		return !ok || !constant && basic.Info()&types.IsInteger != 0 && slices.Contains([]token.Token{token.QUO, token.REM, token.SHL, token.SHR}, instr.Op)
	case *ssa.Alloc, *ssa.Phi, *ssa.Extract, *ssa.Field, *ssa.Convert, *ssa.ChangeType, *ssa.MakeInterface, *ssa.MakeClosure, *ssa.Return:
		return false
	}
	return true
}
