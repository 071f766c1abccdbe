package ir

import (
	_ "embed"
	"fmt"
	"strings"
)

//go:embed prelude.cuh
var prelude string

// A writer writes a program as the CUDA function "element", and a kernel round it.
type writer struct {
	strings.Builder
	*Program
	job    *Job
	inputs []Type // of the arrays that the program reads; others are Bool
	each   int    // the elements that a thread takes
	along  int    // the axis along which it takes them, in a stencil
}

func (w *writer) line(format string, args ...any) { fmt.Fprintf(w, format+"\n", args...) }

// perInput returns what format makes of each input that the program reads, with its number and its type.
func (w *writer) perInput(format string) string {
	var text strings.Builder
	for i, t := range w.inputs {
		if t != Bool {
			text.WriteString(strings.NewReplacer("#", fmt.Sprint(i), "@", t.String(), "%", fmt.Sprint(1+bit(w.job.Complex[i]))).Replace(format))
		}
	}
	return text.String()
}

func fromBits(t Type, bits string) string {
	switch t {
	case Float32:
		return "bitCast<float32>(uint32(" + bits + "))"
	case Float64:
		return "bitCast<float64>(uint64(" + bits + "))"
	default:
		return t.String() + "(" + bits + ")"
	}
}

func (v *Value) String() string {
	switch v.op {
	case constant:
		return fromBits(v.Type, fmt.Sprintf("%#xull", v.bits))
	case argument:
		return fromBits(v.Type, fmt.Sprintf("k.arguments[%d]", v.index))
	default:
		return fmt.Sprint("v", v.id)
	}
}

// header writes what the kernel is given beside its arrays. RunCUDA fills it in.
func (w *writer) header() {
	w.line("struct Given { int64 len, results, nz, ny, nx; uint64 *fault; const uint64 *tables; uint64 arguments[%d]; };", len(w.arguments)+1)
	w.line("typedef Vector<%v, %d> Result;", w.results[0].Type, len(w.results))
}

// function writes the program. A stencil's inputs are its volumes, and other inputs are their elements.
func (w *writer) function() {
	if w.job.N[0] > 0 {
		w.line("INLINE Result element(const Given &k, int64 i, int32 z, int32 y, int32 x%s) {", w.perInput(", const @ *__restrict__ in#"))
		w.line("const int32 nz = k.nz, ny = k.ny, nx = k.nx;")
	} else {
		w.line("INLINE Result element(const Given &k, int64 i, Result previous%s) {", w.perInput(", Vector<@, %> in#"))
	}
	for _, v := range w.values {
		if v.op < move && v.op != constant && v.op != argument {
			w.line("%v %v;", v.Type, v)
		}
	}
	for _, m := range w.memories {
		var declared [Bool + 1]bool
		for _, t := range m.types {
			if !m.IsTable() && !declared[t] {
				w.line("%v m%d%v[%d];", t, m.id, t, len(m.types))
			}
			declared[t] = true
		}
	}
	if w.loops {
		w.line("if (*(volatile uint64 *)k.fault >> %d < uint64(i)) return {};", faultBits)
	}
	for _, block := range w.blocks {
		w.line("b%d:", block.id)
		for _, v := range block.values {
			w.statement(v)
		}
		switch {
		case block.condition != nil:
			w.line("if (%v) goto b%d; else goto b%d;", block.condition, block.next[0].id, block.next[1].id)
		case block.next[0] != nil:
			w.line("goto b%d;", block.next[0].id)
		case len(w.results) == 1:
			w.line("return {{%v}};", w.results[0])
		default:
			w.line("return {{%v, %v}};", w.results[0], w.results[1])
		}
	}
	w.line("}")
}

func (w *writer) statement(v *Value) {
	switch v.op {
	case move:
		w.line("%v = %v;", v.args[0], v.args[1])
	case load:
		if to := v.args[0]; v.memory.IsTable() {
			w.line("%v = %s;", to, fromBits(to.Type, fmt.Sprintf("k.tables[%d + %v]", v.memory.first, v.args[1])))
		} else {
			w.line("%v = m%d%v[%v];", to, v.memory.id, to.Type, v.args[1])
		}
	case store:
		w.line("m%d%v[%v] = %v;", v.memory.id, v.args[1].Type, v.args[0], v.args[1])
	case check:
		w.line("if (!%v) { atomicMin(k.fault, uint64(i) << %d | %d); return {}; }", v.args[0], faultBits, v.index)
	case mathCall:
		w.WriteString("{ ")
		for i, arg := range v.args {
			fmt.Fprintf(w, "float64 %c = %v; ", 'a'+i, arg)
		}
		w.line("%v = %s; }", v, v.math.cuda)
	default:
		if (v.op == Mul || v.op == Shl) && v.Type|1 == Uint64 {
			w.line("%v = opaque(%s);", v, w.expression(v))
		} else {
			w.line("%v = %s;", v, w.expression(v))
		}
	}
}

var (
	operators = map[Op]string{
		Add: "+", Sub: "-", Mul: "*", Div: "/", And: "&", Or: "|", Xor: "^", AndNot: "& ~", Equal: "==", NotEqual: "!=", Less: "<", LessEqual: "<=",
	}
	helpers = map[Op]string{Div: "quotient", Rem: "modulus", Shl: "shiftLeft", Shr: "shiftRight", Min: "least", Max: "most"}
)

func (w *writer) expression(v *Value) string {
	// Signed arithmetic that overflows is undefined in C++, and narrow types compute as int.
	unsigned := max(v.Type|1, Uint32)
	switch op := v.op; {
	case op == input:
		return fmt.Sprintf("in%d.of[%d]", v.index/2, v.index%2)
	case op == at:
		return w.neighbour(v)
	case op == position:
		return "zyx"[v.index:][:1]
	case op == first:
		return "i < k.results"
	case op == previous:
		return fmt.Sprintf("previous.of[%d]", v.index)
	case op == bitCast:
		return fmt.Sprintf("bitCast<%v>(%v)", v.Type, v.args[0])
	case op == convert:
		return conversion(v)
	case op == Neg && v.Type.IsFloat():
		return fmt.Sprint("-", v.args[0])
	case op == Neg:
		return fmt.Sprintf("%v(0 - %v(%v))", v.Type, unsigned, v.args[0])
	case (op == Min || op == Max) && !v.Type.IsFloat():
		return fmt.Sprintf("%[1]v %[3]c %[2]v ? %[1]v : %[2]v", v.args[0], v.args[1], "<>"[op-Min])
	case helpers[op] != "" && (op != Div || !v.Type.IsFloat()):
		return fmt.Sprintf("%s<%v>(%v, %v)", helpers[op], v.Type, v.args[0], v.args[1])
	case op <= Mul && !v.Type.IsFloat():
		return fmt.Sprintf("%v(%[2]v(%[3]v) %[4]s %[2]v(%[5]v))", v.Type, unsigned, v.args[0], operators[op], v.args[1])
	default:
		return fmt.Sprintf("%v %s %v", v.args[0], operators[op], v.args[1])
	}
}

func conversion(v *Value) string {
	through := ""
	switch {
	case v.Type.IsFloat() || !v.args[0].Type.IsFloat():
	case v.Type <= Int32:
		through = "whole32"
	case v.Type <= Int64:
		through = "whole64"
	default:
		through = "wholeUnsigned"
	}
	return fmt.Sprintf("%v(%s(%v))", v.Type, through, v.args[0])
}

// neighbour reads without a branch where it can, so that the compiler shares loads between a thread's elements.
func (w *writer) neighbour(v *Value) string {
	const narrow = 1 << 30 // an index and an offset below this add up in 32 bits
	var index [3]string
	inside := "true"
	for axis, offset := range v.args {
		name, n := "zyx"[axis], w.job.N[axis]
		d := int(offset.bits)
		switch {
		case offset.op == constant && d == 0 && axis != w.along: // along that one, the same place must be spelt the same
			index[axis] = string(name)
			continue
		case offset.op == constant && d > -n && d < n && n < narrow:
			index[axis] = fmt.Sprintf("near<%d>(hidden(%c + %d), n%[2]c)", w.job.Border, name, d)
		default:
			index[axis] = fmt.Sprintf("far<%d>(int64(%c + uint64(%v)), n%[2]c)", w.job.Border, name, offset)
		}
		if w.job.Border == Zero {
			inside += fmt.Sprintf(" && %c + uint64(%v) < uint64(n%[1]c)", name, offset)
		}
	}
	return fmt.Sprintf("%s ? __ldg(%s) : 0", inside, w.address(fmt.Sprint("in", v.index), index))
}

// address returns the place of a voxel. The axis along which a thread goes comes last, so that the rest is shared.
func (w *writer) address(volume string, index [3]string) string {
	const largestElement = 16
	strides := [2]string{"uint32(k.ny * k.nx)", "uint32(k.nx)"}
	if w.job.N[1]*w.job.N[2]*largestElement >= 1<<32 {
		strides = [2]string{"uint64(k.ny * k.nx)", "uint64(k.nx)"}
	}
	across := 1 - w.along
	return fmt.Sprintf("step(step(%s + %s, %s, %s), %s, %s)", volume, index[2], index[across], strides[across], index[w.along], strides[w.along])
}
