package translate

import (
	"go/types"
	"strings"

	"golang.org/x/tools/go/ssa"

	"github.com/gopherscope/gopherscope/compiler/ir"
	"github.com/gopherscope/gopherscope/kernel/internal/front"
)

// A function is something to call.
type function struct {
	Outside
	captured []*value
	builtin  ir.Builtin
}

func (t *translation) closure(c *Closure) *function {
	f := &function{Outside: c.Outside}
	for _, captured := range c.Captured {
		v := &value{}
		if host := captured.value(); host.IsValid() {
			v = t.fromHost(host)
		}
		f.captured = append(f.captured, v)
	}
	return f
}

func (f *frame) callInstruction(instr *ssa.Call, operands []ssa.Value, x []*value) *value {
	if builtin, ok := operands[0].(*ssa.Builtin); ok {
		return f.builtin(builtin.Name(), operands[1:], x[1:])
	} else if instr.Call.IsInvoke() {
		f.refuse("use interfaces")
	} else if x[0].function == nil {
		f.unknown()
	}
	result := f.call(x[0].function, x[1:])
	if results := operands[0].Type().Underlying().(*types.Signature).Results(); results.Len() > 1 && result.items == nil {
		several := &value{} // of the library, whose results are single numbers
		for _, part := range result.parts {
			several.items = append(several.items, number(part))
		}
		return several
	}
	return result
}

const pointMethod = "(github.com/gopherscope/gopherscope/gpu.Point)."

func (t *translation) call(f *function, args []*value) *value {
	if f.Routine != nil {
		r := f.Routine()
		if r == nil {
			t.refuse("call a function that has been dropped or changed since its caller was made; run that cell again")
		}
		return t.inline(r, f.captured, args)
	}
	if method, ok := strings.CutPrefix(f.Library, pointMethod); ok {
		return t.pointCall(method, args)
	}
	builtin := f.builtin
	if builtin == nil {
		builtin = ir.Library(f.Library)
	}
	if strings.HasPrefix(f.Library, front.SupportPath) {
		t.refuse("use defer, or call what can return an error")
	} else if builtin == nil {
		t.refuse("call %s: only package math, and functions of the notebook", f.Library)
	}
	var parts []*ir.Value
	for _, arg := range args {
		parts = append(parts, t.parts(arg)...)
	}
	return &value{parts: builtin(t.Builder, parts...)}
}

func (t *translation) pointCall(method string, args []*value) *value {
	p := args[0].point
	if p == nil {
		t.refuse("use a Point that is not one of its parameters, or choose between them as it runs")
	}
	switch method {
	case "Position":
		return &value{parts: []*ir.Value{p.Position(0), p.Position(1), p.Position(2)}}
	case "Size":
		return &value{parts: p.Size[:]}
	}
	var offsets [3]*ir.Value
	for axis := range offsets {
		if offsets[axis] = t.integer(args[1+axis]); p.Reach != nil {
			t.check(t.within(ir.LessEqual, t.Apply(ir.Add, offsets[axis], p.Reach), t.Apply(ir.Add, p.Reach, p.Reach)), ir.BeyondReach)
		}
	}
	return number(t.Convert(map[string]ir.Type{"At": ir.Float32, "Float64At": ir.Float64, "IntAt": ir.Int64}[method], p.At(offsets)))
}

func (t *translation) builtin(name string, operands []ssa.Value, x []*value) *value {
	for _, operand := range operands {
		if kind := foreign(operand.Type()); kind != "" && name != "ssa:wrapnilchk" {
			t.refuse("use %s", kind)
		}
	}
	switch name {
	case "min", "max":
		result := t.parts(x[0])[0]
		for _, other := range x[1:] {
			result = t.Apply(map[string]ir.Op{"min": ir.Min, "max": ir.Max}[name], result, t.parts(other)[0])
		}
		return number(result)
	case "len", "cap":
		if x[0].host.IsValid() && name == "len" {
			return number(t.Int(t.hostList(x[0]).Len()))
		}
		slice, _ := t.asSlice(x[0], operands[0].Type())
		return number(map[string]*ir.Value{"len": slice.length, "cap": slice.capacity}[name])
	case "real":
		return number(t.parts(x[0])[0])
	case "imag":
		return number(t.parts(x[0])[1])
	case "complex":
		return &value{parts: []*ir.Value{t.parts(x[0])[0], t.parts(x[1])[0]}}
	case "ssa:wrapnilchk":
		return x[0]
	}
	t.refuse("call %s", name)
	return nil
}
