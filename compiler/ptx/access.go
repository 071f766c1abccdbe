package ptx

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/gopherscope/gopherscope/compiler/ir"
)

// An element is one of those that a thread has in hand. One that is not valid is computed like some other, and dropped.
type element struct {
	number func() string // among the kernel's, and within them even if it is not valid
	valid  func() string
	index  func() []string // along each axis
	values []string        // by ID
}

// newElement returns the element with a number that may lie beyond the last.
func (w *writer) newElement(number, valid func() string) *element {
	e := &element{valid: valid, values: make([]string, len(w.Values)+1)}
	e.number = func() string { return w.least(number(), w.number("last", func(l *layout) int { return l.Len - 1 })) }
	e.index = func() []string { return w.split(e.number()) }
	return e
}

func (w *writer) length() string { return w.number("len", func(l *layout) int { return l.Len }) }

// split returns the index along each axis of an element.
func (w *writer) split(number string) []string {
	index := make([]string, len(w.Shape))
	for axis := w.last(); axis > 0; axis-- {
		number, index[axis] = w.divide(number, fmt.Sprint("axis ", axis), func(l *layout) int { return l.Shape[axis] })
	}
	index[0] = number
	return index
}

// term adds a term to a sum.
func (w *writer) term(sum string, term int, i string) string {
	field := func(k int, name string, of func(ir.Piece) int) string {
		return w.number(fmt.Sprint("term ", term, k, name), func(l *layout) int { return of(l.terms[term].Path[k]) })
	}
	stride := func(k int) string { return field(k, "stride", func(p ir.Piece) int { return p.Stride }) }
	if len(w.terms[term].Path) == 1 {
		return w.timesPlus(i, stride(0), sum)
	}
	var value string
	for k := range w.terms[term].Path {
		piece := w.timesPlus(i, stride(k), field(k, "base", func(p ir.Piece) int { return p.Base }))
		if k > 0 {
			piece = w.once(w.index, "selp"+suffix(w.index), value, piece, w.below(i, field(k, "from", func(p ir.Piece) int { return p.From })))
		}
		value = piece
	}
	return w.plus(value, sum)
}

// place returns that of an access for an element.
func (w *writer) place(access int, e *element) string {
	r, sum := w.routes[access], "0"
	if !r.bends {
		sum = w.number(fmt.Sprint("offset ", access), func(l *layout) int { return l.routes[access].offset })
	}
	if r.course == straight && e.number != nil {
		return w.plus(e.number(), sum)
	}
	for _, t := range r.terms {
		if axis := w.terms[t].Axis; axis == w.last() && r.course >= unit {
			sum = w.plus(e.index()[axis], sum)
		} else {
			sum = w.term(sum, t, e.index()[axis])
		}
	}
	return sum
}

func (w *writer) buffer(i int) string {
	return w.once(ir.Uint64, "cvta.to.global.u64", w.word(ir.Uint64, i))
}

// step returns the address so many elements of a size after another.
func (w *writer) step(base, count string, size int) string {
	if w.wide {
		return w.once(ir.Uint64, "mad.lo.u64", count, strconv.Itoa(size), base)
	}
	return w.once(ir.Uint64, "mad.wide.u32", count, strconv.Itoa(size), base)
}

func (w *writer) address(access int, e *element) string {
	a := w.Accesses[access]
	return w.step(w.buffer(a.Buffer), w.place(access, e), a.Bytes())
}

// transfer loads or stores neighbouring values of one type, 16 bytes at a time. Narrow ones go several to a word.
func (w *writer) transfer(instruction string, t ir.Type, address string, values []string) {
	loads := strings.HasPrefix(instruction, "ld")
	if size := t.Size(); size < 4 && len(values) > 1 {
		groups, bits := slices.Collect(slices.Chunk(values, 4/size)), strconv.Itoa(8*size)
		words := make([]string, len(groups))
		for i, group := range groups {
			if words[i] = group[0]; loads {
				words[i] = w.register(ir.Uint32)
			}
			for j := 1; j < len(group) && !loads; j++ {
				words[i] = w.get(ir.Uint32, "bfi.b32", group[j], words[i], strconv.Itoa(8*size*j), bits)
			}
		}
		w.transfer(instruction, ir.Uint32, address, words)
		for i := 0; i < len(values) && loads; i++ {
			w.do("bfe"+suffix(t), values[i], words[i*size/4], strconv.Itoa(8*size*i%32), bits)
		}
		return
	}
	offset := 0
	for group := range slices.Chunk(values, 16/t.Size()) {
		name, operand, memory := instruction+inMemory(t), group[0], fmt.Sprintf("[%s+%d]", address, offset)
		if len(group) > 1 {
			name, operand = fmt.Sprintf("%s.v%d%s", instruction, len(group), inMemory(t)), "{"+strings.Join(group, ", ")+"}"
		}
		if offset += 16; loads {
			w.do(name, operand, memory)
		} else {
			w.do(name, memory, operand)
		}
	}
}

// A leaf is an access that the program reads, and the value of each part, which is nil if it is not used.
type leaf struct {
	access int
	parts  []*ir.Value
}

func (w *writer) leaves() (list []leaf) {
	for _, v := range w.Values {
		if v.Op != ir.Read && v.Op != ir.Locate {
			continue
		}
		i := slices.IndexFunc(list, func(l leaf) bool { return l.access == v.Index })
		if i < 0 {
			i, list = len(list), append(list, leaf{v.Index, make([]*ir.Value, w.Accesses[v.Index].Parts)})
		}
		list[i].parts[v.Bits] = v
	}
	return list
}

// destinations returns the registers of a leaf's parts in some elements.
func (w *writer) destinations(l leaf, elements ...*element) (registers []string) {
	for _, e := range elements {
		for _, v := range l.parts {
			if v == nil {
				registers = append(registers, w.register(w.Accesses[l.access].Type))
			} else {
				registers = append(registers, w.result(e, v))
			}
		}
	}
	return registers
}

// read gets a leaf for an element, from the place of that or another.
func (w *writer) read(l leaf, e, at *element) {
	a, to := w.Accesses[l.access], w.destinations(l, e)
	switch {
	case a.Buffer >= 0:
		w.transfer("ld.global.nc", a.Type, w.address(l.access, at), to)
	case a.Type == ir.Bool:
		w.do("setp.ne"+suffix(w.index), to[0], w.place(l.access, at), "0")
	default:
		w.set(a.Type, to[0], w.convert(a.Type, w.index-1, w.place(l.access, at)))
	}
}

// A pack is elements that are neighbours if they are aligned.
type pack struct {
	first    func() string // the number of the first
	elements []*element
}

// neighbour returns the place of the jth element of an aligned pack.
func (w *writer) neighbour(p pack, j int) *element {
	return &element{number: func() string { return w.plus(p.first(), strconv.Itoa(j)) }, index: func() []string {
		index := w.split(p.first())
		index[w.last()] = w.plus(index[w.last()], strconv.Itoa(j))
		return index
	}}
}

// packed returns whether the packs are aligned and lie within the elements, or "" if they are of single elements.
func (w *writer) packed(packs []pack) string {
	if w.pack == 1 {
		return ""
	}
	aligned := w.typedNumber(ir.Bool, "aligned", func(l *layout) int { return flag(l.aligned) })
	return w.both(aligned, w.below(w.plus(packs[len(packs)-1].first(), strconv.Itoa(w.pack-1)), w.length()))
}

func flag(on bool) int {
	if on {
		return 1
	}
	return 0
}

// fetch reads all leaves for all elements before any is used, so that the loads are in flight together.
// A thread with one element reads each where it is used, since those may be hundreds.
func (w *writer) fetch(packs []pack) {
	if w.pack*w.packs == 1 {
		packs[0].elements[0].index()
		return
	}
	leaves := w.leaves()
	w.either(w.packed(packs), func() {
		for _, p := range packs {
			for _, l := range leaves {
				w.readPack(l, p)
			}
		}
	}, func() {
		for _, p := range packs {
			for _, e := range p.elements {
				for _, l := range leaves {
					w.read(l, e, e)
				}
			}
		}
	})
}

func (w *writer) readPack(l leaf, p pack) {
	a, course := w.Accesses[l.access], w.routes[l.access].course
	if a.Buffer >= 0 && course >= unit {
		w.transfer("ld.global.nc", a.Type, w.address(l.access, w.neighbour(p, 0)), w.destinations(l, p.elements...))
		return
	}
	for j, e := range p.elements {
		if j == 0 || course != still {
			w.read(l, e, w.neighbour(p, j))
			continue
		}
		for _, v := range l.parts {
			if v != nil {
				w.set(v.Type, w.result(e, v), p.elements[0].values[v.ID])
			}
		}
	}
}

// emit stores the outputs that have a value for each element. whole says that all in the packs are valid, unless it is "".
func (w *writer) emit(packs []pack, whole string, values func(ir.Output, *element) []string) {
	var outputs []ir.Output
	all := map[*element][][]string{}
	for _, out := range w.Outputs {
		if out.PerLine {
			continue
		}
		outputs = append(outputs, out)
		for _, p := range packs {
			for _, e := range p.elements {
				all[e] = append(all[e], values(out, e))
			}
		}
	}
	packed := w.packed(packs)
	if len(outputs) == 0 {
		return
	}
	if slices.ContainsFunc(outputs, func(out ir.Output) bool { return w.routes[out.Access].course < unit }) {
		packed = ""
	} else if packed != "" && whole != "" {
		packed = w.both(packed, whole)
	}
	w.either(packed, func() {
		for o, out := range outputs {
			for _, p := range packs {
				var joined []string
				for _, e := range p.elements {
					joined = append(joined, all[e][o]...)
				}
				w.transfer("st.global", w.Accesses[out.Access].Type, w.address(out.Access, w.neighbour(p, 0)), joined)
			}
		}
	}, func() {
		for o, out := range outputs {
			for _, p := range packs {
				for _, e := range p.elements {
					w.transfer("@"+e.valid()+" st.global", w.Accesses[out.Access].Type, w.address(out.Access, e), all[e][o])
				}
			}
		}
	})
}

// parts returns the registers of an output's values.
func (w *writer) parts(out ir.Output, e *element) []string { return w.operands(e, out.Parts) }
