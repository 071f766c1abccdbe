package yaegi

import (
	"fmt"
	"go/constant"
	"go/token"
	"go/types"
	"reflect"
	"slices"
	"strconv"
	"strings"

	"github.com/gopherscope/gopherscope/kernel/internal/link"
	"golang.org/x/tools/go/ssa"
)

// A printer writes one function.
type printer struct {
	*program
	variables, body strings.Builder
	count           int
	names           map[ssa.Value][]string // several for a tuple
	incoming        map[*ssa.Phi]string    // where a block leaves the next value of a phi
}

func (p *program) print(name string, f *ssa.Function) {
	w := &printer{program: p, names: map[ssa.Value][]string{}, incoming: map[*ssa.Phi]string{}}
	var params, out []string
	declare := func(v ssa.Value) {
		w.names[v] = []string{"p" + strconv.Itoa(len(params))}
		params = append(params, w.names[v][0]+" "+p.typeName(v.Type()))
	}
	for _, v := range f.FreeVars {
		declare(v)
	}
	for _, v := range f.Params {
		declare(v)
	}
	for _, t := range results(f.Signature.Results()) {
		out = append(out, p.typeName(t))
	}
	for _, block := range f.Blocks {
		if len(block.Preds) > 0 {
			w.line("b%d:", block.Index)
		} else if block.Index > 0 {
			continue
		}
		for _, instr := range block.Instrs {
			w.instruction(instr)
		}
	}
	fmt.Fprintf(&p.source, "func %s(%s) (%s) {\n%s%s}\n", name, strings.Join(params, ", "), strings.Join(out, ", "), &w.variables, &w.body)
}

func (w *printer) line(format string, args ...any) { fmt.Fprintf(&w.body, format+"\n", args...) }

func (w *printer) variable(t types.Type) string {
	w.count++
	fmt.Fprintf(&w.variables, "var t%d %s\n", w.count, w.typeName(t))
	return "t" + strconv.Itoa(w.count)
}

// temporary stores an expression in a new variable.
func (w *printer) temporary(t types.Type, expr string) string {
	name := w.variable(t)
	w.line("%s = %s", name, expr)
	return name
}

func (w *printer) register(v ssa.Value) []string {
	if _, ok := w.names[v]; !ok {
		w.names[v] = nil
		for _, t := range results(v.Type()) {
			w.names[v] = append(w.names[v], w.variable(t))
		}
	}
	return w.names[v]
}

// assign writes the statement that gives an instruction its values, if it has any.
func (w *printer) assign(v ssa.Value, format string, args ...any) {
	if names := w.register(v); len(names) > 0 {
		format = strings.Join(names, ", ") + " = " + format
	}
	w.line(format, args...)
}

func (w *printer) operand(v ssa.Value) string {
	switch v := v.(type) {
	case *ssa.Const:
		if v.Value == nil { // yaegi would take a nil pointer of the host's for a type
			return w.variable(v.Type())
		}
		return w.export(link.Constant(v.Value, w.unit.Type(v.Type())))
	case *ssa.Global:
		if w.globals[v] == "" {
			w.globals[v] = w.export(w.unit.Addresses[v])
		}
		return w.globals[v]
	case *ssa.Function:
		return w.export(closure(w.unit.Type(v.Signature), w.code[v], nil))
	}
	return w.register(v)[0]
}

// local is operand for where yaegi would take a variable of the host's for a constant, and fold or refuse it.
func (w *printer) local(v ssa.Value) string {
	name := w.operand(v)
	if strings.HasPrefix(name, "h.") {
		return w.temporary(v.Type(), name)
	}
	return name
}

func (w *printer) list(values []ssa.Value) string {
	names := make([]string, len(values))
	for i, v := range values {
		names[i] = w.local(v)
	}
	return strings.Join(names, ", ")
}

// viaHost gives an instruction the result of an operation.
func (w *printer) viaHost(v ssa.Value, call func([]any) any, operands ...ssa.Value) {
	w.assign(v, "%s(%s)", w.typed(call, operands, v.Type()), w.list(operands))
}

func (w *printer) instruction(instr ssa.Instruction) {
	switch instr := instr.(type) {
	case *ssa.Phi:
		w.assign(instr, "%s", w.next(instr))
	case *ssa.Jump:
		w.leave(instr.Block())
		w.line("goto b%d", instr.Block().Succs[0].Index)
	case *ssa.If:
		w.leave(instr.Block())
		w.line("if %s { goto b%d }\ngoto b%d", w.local(instr.Cond), instr.Block().Succs[0].Index, instr.Block().Succs[1].Index)
	case *ssa.Return:
		w.line("return %s", w.list(instr.Results))
	case *ssa.Panic:
		w.line(`panic("unreachable")`) // the operation before it has panicked
	case *ssa.Call:
		w.call(instr)
	case *ssa.Extract:
		w.assign(instr, "%s", w.register(instr.Tuple)[instr.Index])
	case *ssa.Alloc:
		w.assign(instr, "new(%s)", w.typeName(instr.Type().Underlying().(*types.Pointer).Elem()))
	case *ssa.Store:
		if !link.StoresBlank(instr) {
			w.line("*%s = %s", w.operand(instr.Addr), w.operand(instr.Val))
		}
	case *ssa.UnOp:
		w.unary(instr)
	case *ssa.BinOp:
		w.binary(instr)
	case *ssa.Convert:
		w.convert(instr)
	case *ssa.IndexAddr:
		w.indexAddress(instr)
	case *ssa.MakeClosure:
		typ, code := w.unit.Type(instr.Type()), w.code[instr.Fn.(*ssa.Function)]
		var free []reflect.Type
		for _, v := range instr.Bindings {
			free = append(free, w.unit.Type(v.Type()))
		}
		w.viaHost(instr, func(args []any) any {
			values := make([]reflect.Value, len(args))
			for i, arg := range args {
				values[i] = link.ValueOf(arg, free[i])
			}
			return closure(typ, code, values).Interface()
		}, instr.Bindings...)
	default:
		var operands []ssa.Value
		for _, operand := range instr.Operands(nil) {
			if *operand != nil {
				operands = append(operands, *operand)
			}
		}
		v := instr.(ssa.Value)
		w.viaHost(v, operation(v, w.unit.Type(v.Type())), operands...)
	}
}

func (w *printer) next(phi *ssa.Phi) string {
	if w.incoming[phi] == "" {
		w.incoming[phi] = w.variable(phi.Type())
	}
	return w.incoming[phi]
}

// leave gives the phis of a block's successors their values.
func (w *printer) leave(block *ssa.BasicBlock) {
	for _, successor := range block.Succs {
		for _, instr := range successor.Instrs {
			if phi, ok := instr.(*ssa.Phi); ok {
				w.line("%s = %s", w.next(phi), w.operand(phi.Edges[slices.Index(successor.Preds, block)]))
			}
		}
	}
}

func (w *printer) call(instr *ssa.Call) {
	args := instr.Call.Args
	switch callee := instr.Call.Value.(type) {
	case *ssa.Global:
		switch op := w.unit.Ops[callee]; op.Kind {
		case link.Enter:
			w.assign(instr, "h.Enter(%s)", w.export(reflect.ValueOf(op.Site)))
		case link.At:
			w.line("h.At(%s, %s)", w.list(args), w.export(reflect.ValueOf(op.Site)))
		case link.Leave:
			w.line("h.Leave(%s)", w.list(args))
		default:
			w.viaHost(instr, op.Call, args...)
		}
	case *ssa.Builtin:
		if _, slice := args[0].Type().Underlying().(*types.Slice); slice && (callee.Name() == "len" || callee.Name() == "cap") {
			w.assign(instr, "%s(%s)", callee.Name(), w.local(args[0]))
		} else {
			w.viaHost(instr, builtin(callee.Name(), w.unit.Type(instr.Type())), args...)
		}
	default:
		dots := ""
		if instr.Call.Signature().Variadic() {
			dots = "..."
		}
		w.assign(instr, "%s(%s%s)", w.operand(callee), w.list(args), dots)
	}
}

// basic returns what kind of basic type a value has, or zero.
func basic(v ssa.Value) types.BasicInfo {
	if t, ok := v.Type().Underlying().(*types.Basic); ok {
		return t.Info()
	}
	return 0
}

func (w *printer) unary(instr *ssa.UnOp) {
	switch {
	case instr.Op == token.MUL && link.OnlyMeasured(instr):
	case instr.Op == token.MUL:
		w.assign(instr, "*%s", w.operand(instr.X))
	case instr.Op == token.NOT && !isPlainBool(instr):
		w.viaHost(instr, func(args []any) any {
			v := reflect.ValueOf(args[0])
			return reflect.ValueOf(!v.Bool()).Convert(v.Type()).Interface()
		}, instr.X)
	default:
		w.assign(instr, "%s%s", instr.Op, w.local(instr.X))
	}
}

func isPlainBool(v ssa.Value) bool {
	_, ok := types.Unalias(v.Type()).(*types.Basic)
	return ok
}

func (w *printer) binary(instr *ssa.BinOp) {
	comparison := instr.Op.Precedence() == token.EQL.Precedence()
	if comparison && basic(instr.X)&(types.IsNumeric|types.IsString) == 0 {
		w.viaHost(instr, equality(instr, w.unit.Type(instr.Type())), instr.X, instr.Y)
		return
	}
	x, y := w.local(instr.X), w.operand(instr.Y)
	if c, ok := instr.Y.(*ssa.Const); ok && !comparison && basic(c)&types.IsNumeric != 0 && constant.Sign(c.Value) <= 0 {
		y = w.local(c) // yaegi refuses a constant zero divisor
	}
	if (instr.Op == token.SHL || instr.Op == token.SHR) && basic(instr.Y)&types.IsUnsigned == 0 {
		w.line("if %s < 0 { h.NegativeShift() }", w.local(instr.Y))
	}
	if comparison && !isPlainBool(instr) {
		w.assign(instr, "%s(%s)", w.typeName(instr.Type()), w.temporary(types.Typ[types.Bool], fmt.Sprint(x, " ", instr.Op, " ", y)))
		return
	}
	w.assign(instr, "%s %s %s", x, instr.Op, y)
}

// convert leaves to yaegi the conversions between numbers that package reflect does as the compiler does.
func (w *printer) convert(instr *ssa.Convert) {
	from, to := w.unit.Type(instr.X.Type()), w.unit.Type(instr.Type())
	if basic(instr.X)&basic(instr)&types.IsInteger != 0 || basic(instr.X)&basic(instr)&types.IsFloat != 0 ||
		basic(instr.X)&types.IsInteger != 0 && to.Kind() == reflect.Float64 {
		w.assign(instr, "%s(%s)", w.typeName(instr.Type()), w.local(instr.X))
		return
	}
	w.viaHost(instr, conversion(from, to), instr.X)
}

func (w *printer) indexAddress(instr *ssa.IndexAddr) {
	if _, slice := instr.X.Type().Underlying().(*types.Slice); !slice || !types.Identical(types.Default(instr.Index.Type()), types.Typ[types.Int]) {
		w.viaHost(instr, operation(instr, nil), instr.X, instr.Index)
		return
	}
	x, i := w.local(instr.X), w.local(instr.Index)
	w.line("if %[2]s < 0 || %[2]s >= len(%[1]s) { h.CheckIndex(%[2]s, len(%[1]s)) }", x, i)
	w.assign(instr, "&%s[%s]", x, i)
}
