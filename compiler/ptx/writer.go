package ptx

import (
	"fmt"
	"maps"
	"strconv"
	"strings"

	"github.com/gopherscope/gopherscope/compiler/ir"
)

// A writer writes a kernel's PTX. Operands are the names of registers.
type writer struct {
	*layout
	code
	text, declarations strings.Builder
	modern             bool // the GPU has compute capability 8.0
	index              ir.Type
	registers          [len(classes)]int
	labels             int
	known              map[string]string // the register that holds what an instruction gives
	words              map[string]int    // of numbers, by name
	functions          []string          // of the library, that it calls
}

// A class is a kind of register.
var classes = [...]struct{ prefix, of string }{{"%r", "b32"}, {"%d", "b64"}, {"%f", "f32"}, {"%g", "f64"}, {"%p", "pred"}}

// A module is the PTX of some kernels.
type module struct {
	kernels   strings.Builder
	entries   []string
	codes     []*code
	functions []string
}

// add writes a kernel for a GPU of the given generation, and returns what it must be given.
func (m *module) add(l *layout, major int) *code {
	w := newWriter(l, major, false)
	size := 8 * w.wordCount()
	if w.wordCount() > mostWords {
		w, size = newWriter(l, major, true), 8
	}
	entry, c := fmt.Sprint("loop", len(m.entries)), &code{numbers: w.numbers, far: w.far}
	fmt.Fprintf(&m.kernels, ".visible .entry %s(.param .align 8 .b8 words[%d]) .maxntid %d, 1, 1\n{\n", entry, size, threads)
	for i, class := range classes {
		fmt.Fprintf(&m.kernels, ".reg .%s %s<%d>;\n", class.of, class.prefix, w.registers[i]+1)
	}
	fmt.Fprintf(&m.kernels, "%s%sret;\n}\n", &w.declarations, &w.text)
	m.entries, m.codes, m.functions = append(m.entries, entry), append(m.codes, c), append(m.functions, w.functions...)
	return c
}

func (m *module) text(major int) string {
	return fmt.Sprintf(".version 7.0\n.target sm_%d0\n.address_size 64\n%s%s", min(major, 8), library(m.functions), &m.kernels)
}

func newWriter(l *layout, major int, far bool) *writer {
	w := &writer{layout: l, code: code{far: far}, modern: major >= 8, index: ir.Uint32, known: map[string]string{}, words: map[string]int{}}
	if l.wide {
		w.index = ir.Uint64
	}
	switch {
	case l.Lines.Order == ir.Rows:
		w.rows()
	case l.Lines.Order == ir.Columns:
		w.columns()
	case l.tile >= 0:
		w.tiles()
	default:
		w.each()
	}
	return w
}

func (w *writer) wordCount() int { return w.Buffers + 1 + len(w.Arguments) + len(w.numbers) }

// register returns a new one. Integers of up to 4 bytes are kept extended to 4.
func (w *writer) register(t ir.Type) string {
	class := t.Size() / 8
	if t >= ir.Float32 {
		class = 2 + int(t-ir.Float32)
	}
	w.registers[class]++
	return classes[class].prefix + strconv.Itoa(w.registers[class])
}

// inMemory returns the suffix of a type's loads and stores.
func inMemory(t ir.Type) string {
	return [...]string{".s8", ".u8", ".s16", ".u16", ".s32", ".u32", ".s64", ".u64", ".f32", ".f64", ".u8"}[t]
}

// suffix returns that of its arithmetic.
func suffix(t ir.Type) string {
	return [...]string{".s32", ".u32", ".s32", ".u32", ".s32", ".u32", ".s64", ".u64", ".f32", ".f64", ".pred"}[t]
}

// untyped returns that of instructions on its bits.
func untyped(t ir.Type) string {
	if t == ir.Bool {
		return ".pred"
	}
	return [...]string{".b32", ".b64"}[t.Size()/8]
}

func (w *writer) do(instruction string, operands ...string) {
	w.text.WriteString(instruction + " " + strings.Join(operands, ", ") + ";\n")
}

// get writes an instruction whose result has type t, and returns that.
func (w *writer) get(t ir.Type, instruction string, operands ...string) string {
	r := w.register(t)
	w.do(instruction, append([]string{r}, operands...)...)
	return r
}

// once is get for operands that never change, which it does not write again while the result is at hand.
func (w *writer) once(t ir.Type, instruction string, operands ...string) string {
	key := instruction + " " + strings.Join(operands, " ")
	if w.known[key] == "" {
		w.known[key] = w.get(t, instruction, operands...)
	}
	return w.known[key]
}

// aside writes code that what follows it may be reached without.
func (w *writer) aside(write func()) {
	known := maps.Clone(w.known)
	write()
	w.known = known
}

func (w *writer) set(t ir.Type, to, from string) { w.do("mov"+suffix(t), to, from) }

// variable returns a new register with the same value.
func (w *writer) variable(t ir.Type, from string) string { return w.get(t, "mov"+suffix(t), from) }

func (w *writer) newLabel() string {
	w.labels++
	return "L" + strconv.Itoa(w.labels)
}

func (w *writer) mark(label string) { w.text.WriteString(label + ":\n") }

// when writes code that runs only if a predicate, which may start with "!", holds.
func (w *writer) when(condition string, write func()) {
	past := w.newLabel()
	w.do(strings.Replace("@!"+condition, "!!", "", 1)+" bra", past)
	w.aside(write)
	w.mark(past)
}

// either writes the first of two ways if there is a condition, and the second.
func (w *writer) either(condition string, ifTrue, otherwise func()) {
	if condition == "" {
		otherwise()
		return
	}
	met := w.newLabel()
	w.when(condition, func() { ifTrue(); w.do("bra", met) })
	w.aside(otherwise)
	w.mark(met)
}

// repeat writes a loop whose counter goes from 0 in steps while it is below end, and at least once.
func (w *writer) repeat(step, end string, body func(counter string)) {
	counter, top := w.variable(w.index, "0"), w.newLabel()
	w.mark(top)
	w.text.WriteString(".pragma \"nounroll\";\n")
	w.aside(func() { body(counter) })
	w.do("add"+suffix(w.index), counter, counter, step)
	w.do("@"+w.get(ir.Bool, "setp.lt"+suffix(w.index), counter, end)+" bra", top)
}

// word returns one of those that the kernel is given.
func (w *writer) word(t ir.Type, i int) string {
	if t == ir.Bool {
		return w.once(t, "setp.ne.u32", w.word(ir.Uint8, i), "0")
	} else if w.far {
		return w.once(t, "ld.global.nc"+inMemory(t), fmt.Sprintf("[%s+%d]", w.once(ir.Uint64, "ld.param.u64", "[words+0]"), 8*i))
	}
	return w.once(t, "ld.param"+inMemory(t), fmt.Sprintf("[words+%d]", 8*i))
}

// typedNumber returns a number that follows from the layout of each run.
func (w *writer) typedNumber(t ir.Type, name string, of func(*layout) int) string {
	if _, ok := w.words[name]; !ok {
		w.words[name] = w.wordCount()
		w.numbers = append(w.numbers, of)
	}
	return w.word(t, w.words[name])
}

// The rest is arithmetic on indices, which wrap round as unsigned numbers.

func (w *writer) number(name string, of func(*layout) int) string {
	return w.typedNumber(w.index, name, of)
}

func (w *writer) plus(a, b string) string {
	if b == "0" {
		return a
	}
	return w.once(w.index, "add"+suffix(w.index), a, b)
}

func (w *writer) least(a, b string) string { return w.once(w.index, "min"+suffix(w.index), a, b) }
func (w *writer) below(a, b string) string { return w.once(ir.Bool, "setp.lt"+suffix(w.index), a, b) }
func (w *writer) both(a, b string) string  { return w.once(ir.Bool, "and.pred", a, b) }

// timesPlus returns a*b + c.
func (w *writer) timesPlus(a, b, c string) string {
	if b == "0" {
		return c
	}
	return w.once(w.index, "mad.lo"+suffix(w.index), a, b, c)
}

// divide returns the quotient and the remainder by a number. Below 2^31 that takes a product and a shift.
func (w *writer) divide(a, name string, by func(*layout) int) (quotient, remainder string) {
	if w.wide {
		quotient = w.once(w.index, "div.u64", a, w.number(name, by))
	} else {
		factor := w.number(name+" factor", func(l *layout) int { return (1<<log2(by(l))-by(l))<<32/by(l) + 1 })
		quotient = w.once(w.index, "shr.u32", w.once(w.index, "mad.hi.u32", a, factor, a), w.number(name+" shift", func(l *layout) int { return log2(by(l)) }))
	}
	return quotient, w.timesPlus(quotient, w.number(name+" negated", func(l *layout) int { return -by(l) }), a)
}

// special returns %tid.x or %ctaid.x as an index.
func (w *writer) special(name string) string {
	r := w.once(ir.Uint32, "mov.u32", name)
	if w.wide {
		return w.once(ir.Uint64, "cvt.u64.u32", r)
	}
	return r
}

func (w *writer) thread() string { return w.special("%tid.x") }
func (w *writer) block() string  { return w.special("%ctaid.x") }
