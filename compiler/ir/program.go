package ir

import (
	"slices"
)

// A Program computes one element of an array.
type Program struct {
	blocks    []*Block
	results   []*Value // one, or the two parts of a complex number
	values    []*Value // all that are live, by id - 1
	memories  []*Memory
	arguments []*Value
	tables    []uint64
	faults    []string

	checks, loops bool
}

// Finish returns the program that ends in the current block, without what its results do not need.
func (b *Builder) Finish(results []*Value) *Program {
	p := &Program{blocks: b.blocks, results: results, faults: b.faults}
	// What sets a variable or a memory is needed when that is.
	setters := map[any][]*Value{}
	var queue []*Value
	need := func(values ...*Value) {
		for _, v := range values {
			if v.id == 0 {
				p.values, queue = append(p.values, v), append(queue, v)
				v.id = len(p.values)
			}
		}
	}
	for _, block := range p.blocks {
		for _, v := range block.values {
			switch v.op {
			case move, load:
				setters[v.args[0]] = append(setters[v.args[0]], v)
			case store:
				setters[v.memory] = append(setters[v.memory], v)
			case check, native:
				p.checks = p.checks || v.op == check
				need(v)
			default:
			}
		}
		if block.condition != nil {
			need(block.condition)
		}
		p.loops = p.loops || block.next[0] != nil && block.next[0].id <= block.id
	}
	for need(results...); len(queue) > 0; queue = queue[1:] {
		v := queue[0]
		need(v.args...)
		need(setters[v]...)
		if v.op == argument {
			v.index, p.arguments = len(p.arguments), append(p.arguments, v)
		}
		if m := v.memory; m != nil && m.id == 0 {
			p.memories = append(p.memories, m)
			m.id, m.first, p.tables = len(p.memories), len(p.tables), append(p.tables, m.table...)
			need(setters[m]...)
		}
	}
	for _, block := range p.blocks {
		block.values = slices.DeleteFunc(block.values, func(v *Value) bool { return v.id == 0 })
	}
	return p
}

// A Border says what a stencil reads beyond the ends of an axis. The order is that of gpu.Border.
type Border int

// The borders.
const (
	Reflect Border = iota
	Mirror
	Replicate
	Wrap
	Zero
)

// Inside returns the index in [0, n) that stands for i, or -1 for a zero.
func (b Border) Inside(i, n int) int {
	switch {
	case i >= 0 && i < n:
		return i
	case b == Zero:
		return -1
	case b == Replicate || n == 1:
		return min(max(i, 0), n-1)
	case b == Wrap:
		return (i%n + n) % n
	case b == Mirror:
		i = Wrap.Inside(i, 2*n-2)
		return min(i, 2*n-2-i)
	}
	i = Wrap.Inside(i, 2*n)
	return min(i, 2*n-1-i)
}

// A Job is the shape of a program's work.
type Job struct {
	Len     int    // elements in each input
	Results int    // fewer than Len in a reduction, where result j takes the elements j, j + Results, ... in turn
	Complex []bool // for each input
	N       [3]int // for a stencil, the planes, rows and columns, of which the inputs may hold a batch; else 0
	Border  Border
}

// A Fault is a check that failed, at the first element where any did.
type Fault struct {
	Element int
	Message string
}

// A fault is kept as one number, whose least is the first.
const (
	faultBits = 16
	noFault   = ^uint64(0)
)

func (p *Program) fault(code uint64) *Fault {
	if code == noFault {
		return nil
	}
	return &Fault{int(code >> faultBits), p.faults[code&(1<<faultBits-1)]}
}
