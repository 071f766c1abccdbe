package link

import (
	"go/types"
	"slices"

	"golang.org/x/tools/go/ssa"

	"github.com/gopherscope/gopherscope/kernel/internal/front"
	"github.com/gopherscope/gopherscope/kernel/internal/guard"
)

// A lowering rewrites one function.
type lowering struct {
	*builder
	f        *ssa.Function
	frame    ssa.Value // nil in a function that tracebacks and recover look through
	prologue []ssa.Instruction
	out      []ssa.Instruction
	replaced map[ssa.Value]ssa.Value
	site     *guard.Site // the last one recorded in this block
	line     int
	resumed  ssa.Instruction // the last one that resume wrote
}

func (b *builder) lower(f *ssa.Function) {
	l := &lowering{builder: b, f: f, replaced: map[ssa.Value]ssa.Value{}}
	outermost := f
	for outermost.Parent() != nil {
		outermost = outermost.Parent()
	}
	if b.mapper.Within(nil, nil); outermost.Origin() != nil && outermost.Syntax() != nil {
		b.mapper.Within(outermost.Syntax(), outermost.TypeArgs())
	}
	b.Type(b.signature(f))
	for _, v := range f.FreeVars {
		b.Type(v.Type())
	}
	if b.wrappers[f] = callsProtect(f); !b.wrappers[f] && (!isWrapper(f) || f.Object() == nil) && !l.isSupport(f) {
		l.frame = l.op(&Op{Kind: Enter, Site: l.siteAt(f.Pos())}, anyType)
		l.prologue, l.out = l.out, nil
	}
	followCompilerOrder(f)
	b.record(f)
	f.Recover = nil // its block stays, and is never reached
	for _, block := range f.Blocks {
		l.out, l.site = nil, nil
		phis := slices.IndexFunc(block.Instrs, func(i ssa.Instruction) bool { _, ok := i.(*ssa.Phi); return !ok })
		for i, instr := range block.Instrs {
			if i == phis && headsLoop(block) {
				l.mark(firstPos(block, f.Pos())) // every loop has such a block
			}
			l.instruction(instr)
		}
		block.Instrs = l.out
	}
	f.Blocks[0].Instrs = append(l.prologue, f.Blocks[0].Instrs...)
	rewire(f, l.replaced)
}

func headsLoop(block *ssa.BasicBlock) bool {
	return slices.ContainsFunc(block.Preds, func(p *ssa.BasicBlock) bool { return p.Index >= block.Index })
}

func (b *builder) isSupport(f *ssa.Function) bool {
	return f.Object() != nil && f.Object().Pkg() != nil && f.Object().Pkg().Path() == front.SupportPath
}

func callsProtect(f *ssa.Function) bool {
	return slices.ContainsFunc(f.Blocks[0].Instrs, func(instr ssa.Instruction) bool {
		call, ok := instr.(*ssa.Call)
		if !ok {
			return false
		}
		callee := call.Call.StaticCallee()
		return callee != nil && callee.Name() == "Protect" && callee.Pkg != nil && callee.Pkg.Pkg.Path() == front.SupportPath
	})
}

func (l *lowering) op(op *Op, result types.Type, args ...ssa.Value) *ssa.Call {
	g := l.newGlobal(anyType)
	l.Ops[g] = op
	call := newCall(g, result, args...)
	l.out = append(l.out, call)
	return call
}

// host replaces an instruction with an operation.
func (l *lowering) host(instr ssa.Instruction, call func([]any) any, args ...ssa.Value) {
	if v, ok := instr.(ssa.Value); ok {
		l.replaced[v] = l.op(&Op{Call: call, For: instr}, v.Type(), args...)
	} else {
		l.op(&Op{Call: call, For: instr}, voidType, args...)
	}
}

// frameOrNil returns the operand for an operation that can do without a frame.
func (l *lowering) frameOrNil() ssa.Value {
	if l.frame == nil {
		return ssa.NewConst(nil, anyType)
	}
	return l.frame
}

func (l *lowering) instruction(instr ssa.Instruction) {
	if instr.Pos().IsValid() && mayPanic(instr) {
		l.mark(instr.Pos())
	}
	l.mapTypes(instr)
	l.operands(instr)
	switch instr := instr.(type) {
	case *ssa.RunDefers:
	case *ssa.Return:
		if l.frame != nil {
			l.op(&Op{Kind: Leave}, voidType, l.frame)
		}
		l.out = append(l.out, instr)
	case *ssa.Call:
		l.call(instr)
	case *ssa.MakeClosure:
		l.closure(instr)
	case *ssa.Go:
		g := l.linker.guard
		l.later(instr, g.Go)
	case *ssa.Defer:
		l.later(instr, guard.Stage)
	default:
		if !l.replace(instr) {
			l.out = append(l.out, instr)
		}
	}
}
