package x86

import "slices"

// A vector is the result of an instruction, before it has a register. 0 is none.
type vector int

// An instruction computes to from first and second, and for a blend or a fused product from third.
// With lanes, second is the memory of a value, and if there is no to then first is stored there.
type instruction struct {
	opcode
	to, first, second, third vector
	immediate                []byte
	lanes                    lanes
	literal                  *uint64
}

// lanes are 32 bytes or fewer of the memory that the table of pointers has for a value.
type lanes struct{ id, size, offset int }

const registers = 16

// An allocator gives vectors registers as it assembles a run of instructions. When none is free, the vector that is needed
// last goes to scratch memory, where those that never change are from the start.
type allocator struct {
	assembler
	uses   [][]int // by vector: the instructions that have yet to read it
	holder [registers]vector
	slots  map[vector]int
	inRAX  int
}

func (a *allocator) slot(v vector) operand {
	if _, ok := a.slots[v]; !ok {
		a.slots[v] = LeastScratch + 32*len(a.slots)
	}
	return address(rdx, 0, a.slots[v])
}

// free returns a register that holds nothing needed, and is none of those of the busy vectors.
func (a *allocator) free(busy ...vector) int {
	last := -1
	for r, v := range a.holder {
		switch {
		case v == 0:
			return r
		case !slices.Contains(busy, v) && (last < 0 || a.uses[v][0] > a.uses[a.holder[last]][0]):
			last = r
		}
	}
	if _, saved := a.slots[a.holder[last]]; !saved {
		a.vex(vstore, last, 0, a.slot(a.holder[last]))
	}
	a.holder[last] = 0
	return last
}

// find returns where a vector is.
func (a *allocator) find(v vector) operand {
	if r := slices.Index(a.holder[:], v); r >= 0 {
		return ymm(r)
	}
	return a.slot(v)
}

// fetch returns the register of one of an instruction's operands, or 0 for none.
func (a *allocator) fetch(v vector, in *instruction) int {
	if v == 0 {
		return 0
	}
	at := a.find(v)
	if at.memory {
		r := a.free(in.first, in.second, in.third)
		a.vex(vload, r, 0, at)
		a.holder[r] = v
		return r
	}
	return at.register
}

// run assembles instructions. Vectors that they do not compute must be in their slots. With keep, results go to theirs.
func (a *allocator) run(list []instruction, vectors int, keep bool) {
	a.uses, a.holder, a.inRAX = make([][]int, vectors+1), [registers]vector{}, 0
	for i, in := range list {
		for _, v := range []vector{in.first, in.second, in.third} {
			a.uses[v] = append(a.uses[v], i)
		}
	}
	for i := range list {
		in := &list[i]
		to := a.instruction(in)
		if keep {
			a.vex(vstore, to, 0, a.slot(in.to))
		}
		if in.to != 0 && len(a.uses[in.to]) > 0 {
			a.holder[to] = in.to
		}
	}
}

func (a *allocator) instruction(in *instruction) (to int) {
	if in.literal != nil {
		to, a.inRAX = a.free(), 0
		a.literal(to, *in.literal)
		return to
	}
	fused := in.opcode == vfmadd231[0] || in.opcode == vfmadd231[1]
	first, immediate := a.fetch(in.first, in), in.immediate
	if in.third != 0 && !fused {
		immediate = []byte{byte(a.fetch(in.third, in) << 4)}
	}
	// The result needs a register before the operands give theirs up, or making room could move one that is still to be read.
	switch dying := func(v vector) bool { return v != 0 && len(a.uses[v]) == 1 && !a.find(v).memory }; {
	case in.to == 0:
		to, first = first, 0
	case fused && dying(in.third):
		to = a.find(in.third).register
	case fused:
		to = a.free(in.first, in.second, in.third)
		a.vex(vload, to, 0, a.find(in.third))
	case dying(in.first):
		to = first
	default:
		to = a.free(in.first, in.second, in.third)
	}
	second := address(rax, in.lanes.size, in.lanes.offset)
	if in.lanes.id == 0 {
		second = a.find(in.second)
	} else if a.inRAX != in.lanes.id {
		a.pointer(in.lanes.id)
		a.inRAX = in.lanes.id
	}
	a.vex(in.opcode, to, first, second, immediate...)
	for _, v := range []vector{in.first, in.second, in.third} {
		if a.uses[v] = a.uses[v][1:]; v != 0 && len(a.uses[v]) == 0 {
			if r := slices.Index(a.holder[:], v); r >= 0 {
				a.holder[r] = 0
			}
		}
	}
	return to
}
