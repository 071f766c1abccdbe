package link

import (
	"go/token"
	"go/types"
	"reflect"
	"slices"
	"strings"

	"golang.org/x/tools/go/ssa"

	"github.com/gopherscope/gopherscope/compiler/ir"
	"github.com/gopherscope/gopherscope/kernel/internal/front"
	"github.com/gopherscope/gopherscope/kernel/internal/guard"
)

// An Op is an operation of the host, which a unit calls like a function.
// An interface value is passed and returned as its dynamic value, and several results as a []any.
type Op struct {
	Kind OpKind
	Site *guard.Site          // of Enter and At
	Call func(args []any) any // of Host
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
			if i == phis && slices.ContainsFunc(block.Preds, func(p *ssa.BasicBlock) bool { return p.Index >= block.Index }) {
				l.mark(firstPos(block, f.Pos())) // every loop has such a block
			}
			l.instruction(instr)
		}
		block.Instrs = l.out
	}
	f.Blocks[0].Instrs = append(l.prologue, f.Blocks[0].Instrs...)
	rewire(f, l.replaced)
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
		l.replaced[v] = l.op(&Op{Call: call}, v.Type(), args...)
	} else {
		l.op(&Op{Call: call}, voidType, args...)
	}
}

// frameOrNil returns the operand for an operation that can do without a frame.
func (l *lowering) frameOrNil() ssa.Value {
	if l.frame == nil {
		return ssa.NewConst(nil, anyType)
	}
	return l.frame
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
		l.sized(alloc.Type().Underlying().(*types.Pointer).Elem())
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

func (l *lowering) call(instr *ssa.Call) {
	common := &instr.Call
	switch callee := common.Value.(type) {
	case *ssa.Builtin:
		if call := l.builtin(callee, common.Args); call != nil {
			l.host(instr, call, append([]ssa.Value{l.frameOrNil()}, common.Args...)...)
		} else {
			l.out = append(l.out, instr)
		}
		return
	case *ssa.Function:
		if callee.Blocks == nil && !l.isSupport(callee) && l.hostFunction(callee).IsValid() {
			for i, arg := range common.Args {
				common.Args[i] = l.guarded(arg, l.frameOrNil())
			}
			if formats(callee) {
				l.op(&Op{Call: func(args []any) any { guard.CheckPrintable(args[0].([]any)); return nil }}, voidType, common.Args[len(common.Args)-1])
			}
		}
		if g := l.callee(callee); g != nil {
			load := newLoad(g)
			l.out, common.Value = append(l.out, load), load
		}
	}
	if common.IsInvoke() {
		invoke := l.invoker(common.Method)
		l.host(instr, invoke, append([]ssa.Value{common.Value}, common.Args...)...)
	} else {
		l.out = append(l.out, instr)
	}
	l.resume()
}

// formats reports whether f formats its last arguments with package fmt.
func formats(f *ssa.Function) bool {
	path := f.Object().Pkg().Path()
	return f.Signature.Variadic() && (path == "log" || path == "fmt" && !strings.Contains(strings.ToLower(f.Name()), "scan"))
}

// guarded returns a value as compiled code may hold it: a function is made safe to call on any goroutine.
func (l *lowering) guarded(v, frame ssa.Value) ssa.Value {
	if _, ok := v.Type().Underlying().(*types.Signature); !ok {
		return v
	}
	g := l.linker.guard
	return l.op(&Op{Call: func(args []any) any {
		frame, _ := args[0].(*guard.Frame)
		f := reflect.ValueOf(args[1])
		if f.IsNil() {
			return args[1]
		}
		safe := reflect.MakeFunc(f.Type(), g.Callback(frame, f))
		if source := ir.SourceOf(f); source != nil {
			ir.Register(safe, source)
		}
		return safe.Interface()
	}}, v.Type(), frame, v)
}

// later lowers a go or defer statement: it evaluates the call's operands now, and hands the call to start.
func (l *lowering) later(instr ssa.CallInstruction, start func(*guard.Frame, func())) {
	common := instr.Common()
	args := append([]ssa.Value{l.frame, common.Value}, common.Args...)
	var call func([]any) any
	if builtin, ok := common.Value.(*ssa.Builtin); ok {
		call, args[1] = hostBuiltin(builtin.Name()), l.frame
		if _, deferred := instr.(*ssa.Defer); builtin.Name() == "recover" {
			call = func(args []any) any { //nolint:unparam // all operations have one signature
				if deferred {
					guard.RecoverOnReturn(args[0].(*guard.Frame))
				}
				return nil
			}
		}
	} else if common.IsInvoke() {
		call = l.invoker(common.Method)
	} else {
		call = func(args []any) any { return callValue(reflect.ValueOf(args[0]), nil, args[1:]) }
	}
	invoke := common.IsInvoke()
	l.op(&Op{Call: func(args []any) any {
		if invoke && args[1] == nil {
			panic(guard.NilDereference)
		}
		operands := slices.Clone(args[1:])
		start(args[0].(*guard.Frame), func() { call(operands) })
		return nil
	}}, voidType, args...)
}
