package x86

import (
	"unsafe"

	"github.com/gopherscope/gopherscope/compiler/ir"
)

// Lanes is the number of elements that code takes at a time. It reads and writes whole groups of so many.
const Lanes = 8

// MostStreams is the number of addresses that a segment's scratch starts with.
const MostStreams = 8

// LeastScratch is the bytes of those addresses.
const LeastScratch = 8 * MostStreams

// A Segment is the machine code of some operations.
type Segment struct {
	routine *routine
	Scratch int // the bytes that it needs
}

// Run carries out the operations for n elements. at points to each value's memory, by its ID.
func (s *Segment) Run(at []unsafe.Pointer, n int, scratch unsafe.Pointer) {
	s.routine.run(unsafe.Pointer(&at[0]), n, scratch)
}

// A number is a value for 8 elements. Types of 8 bytes take two vectors, and all others one with 4 bytes for each:
// narrow integers are extended, and true has every bit set.
type number [2]vector

type writer struct {
	before, loop []instruction
	list         *[]instruction
	vectors      int
	literals     map[uint64]vector
	numbers      map[*ir.Value]number
	uniform      func(*ir.Value) bool
}

// Compile returns the code of operations that it [Supports], which leaves in memory those that are wanted.
// An operand that is uniform is the same for all elements, and is read for the first Lanes only.
// As it goes, it fetches into the cache some streams with elements of the given sizes, whose addresses start its scratch.
func Compile(values []*ir.Value, wanted, uniform func(*ir.Value) bool, streams []int) (*Segment, error) {
	w := &writer{literals: map[uint64]vector{}, numbers: map[*ir.Value]number{}, uniform: uniform}
	w.list = &w.loop
	for _, v := range values {
		if w.numbers[v] = w.operation(v); wanted(v) {
			w.store(v)
		}
	}
	a := allocator{slots: map[vector]int{}}
	a.begin()
	a.run(w.before, w.vectors, true)
	top := len(a.assembler)
	for i, size := range streams {
		a.prefetch(i, size)
	}
	a.run(w.loop, w.vectors, false)
	a.repeat(top, Lanes)
	a.finish()
	r, err := load(a.assembler)
	return &Segment{r, LeastScratch + 32*len(a.slots)}, err
}

func (w *writer) add(in instruction) vector {
	w.vectors++
	in.to = vector(w.vectors)
	*w.list = append(*w.list, in)
	return in.to
}

func (w *writer) two(o opcode, first, second vector, immediate ...byte) vector {
	return w.add(instruction{opcode: o, first: first, second: second, immediate: immediate})
}

func (w *writer) one(o opcode, v vector, immediate ...byte) vector {
	return w.two(o, 0, v, immediate...)
}

// once makes instructions run before the loop, until the function that it returns is called.
func (w *writer) once() (end func()) {
	list := w.list
	w.list = &w.before
	return func() { w.list = list }
}

// literal returns a vector with the given bits in each lane of 4 bytes, or if wide is 1, of 8.
func (w *writer) literal(wide int, bits uint64) vector {
	if wide == 0 {
		bits = bits&(1<<32-1) | bits<<32
	}
	if w.literals[bits] == 0 {
		defer w.once()()
		w.literals[bits] = w.add(instruction{literal: &bits})
	}
	return w.literals[bits]
}

// width returns 1 for a type of 8 bytes, and else 0.
func width(t ir.Type) int { return t.Size() / 8 }

func (w *writer) operand(v *ir.Value) number {
	if _, known := w.numbers[v]; !known {
		w.numbers[v] = w.read(v)
	}
	return w.numbers[v]
}

func (w *writer) read(v *ir.Value) number {
	t, size := v.Type, v.Type.Size()
	if bits, known := v.Constant(); known {
		if spare := 64 - 8*size; t.IsSigned() {
			bits = uint64(int64(bits<<spare) >> spare)
		} else if t == ir.Bool {
			bits = -bits
		}
		return number{w.literal(width(t), bits), w.literal(width(t), bits)}
	}
	if w.uniform(v) {
		defer w.once()()
	}
	from := func(o opcode, offset int) vector {
		return w.add(instruction{opcode: o, lanes: lanes{v.ID, size, offset}})
	}
	switch {
	case size == 8:
		return number{from(vload, 0), from(vload, 32)}
	case size == 4:
		return number{from(vload, 0)}
	case t == ir.Bool:
		return number{w.two(vpcmpgt[0], from(vpmovzxbd, 0), w.literal(0, 0))}
	}
	return number{from([...]opcode{vpmovsxbd, vpmovzxbd, vpmovsxwd, vpmovzxwd}[t], 0)}
}

func (w *writer) store(v *ir.Value) {
	n, t, size := w.numbers[v], v.Type, v.Type.Size()
	to := func(o opcode, x vector, offset int) {
		w.loop = append(w.loop, instruction{opcode: o, first: x, lanes: lanes{v.ID, size, offset}})
	}
	if size >= 4 {
		for half := range 1 + width(t) {
			to(vstore, n[half], 32*half)
		}
		return
	}
	x, halve, quarter := n[0], vpackusdw, vpackuswb
	if t.IsSigned() {
		halve, quarter = vpackssdw, vpacksswb
	} else if t == ir.Bool {
		x = w.two(vand, x, w.literal(0, 1))
	}
	if x = w.two(halve, x, w.upper(x)); size == 2 {
		to(vstore.onShort(), x, 0)
	} else {
		to(vmovqStore, w.two(quarter, x, x), 0)
	}
}

// upper returns a vector that starts with the second half of another.
func (w *writer) upper(x vector) vector { return w.two(vperm2f128, x, x, 0x11) }

// spread applies an instruction that doubles the size of four lanes to all eight.
func (w *writer) spread(o opcode, x vector) number { return number{w.one(o, x), w.one(o, w.upper(x))} }

// gather applies an instruction that halves the size of four lanes to all eight.
func (w *writer) gather(o opcode, n number) vector {
	return w.two(vperm2f128, w.one(o, n[0]), w.one(o, n[1]), 0x20)
}

// lower returns the low 4 bytes of each of a number's lanes of 8.
func (w *writer) lower(n number) vector {
	return w.one(vpermpd, w.two(vshufps, n[0], n[1], 0x88), 0xd8)
}
