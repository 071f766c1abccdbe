package ir

import (
	"encoding/binary"
	"slices"
)

// A Program computes some numbers for one element.
type Program struct {
	Blocks    []*Block
	Results   []*Value
	Values    []*Value // all that are live, by ID - 1
	Memories  []*Memory
	Arguments []*Value
	Faults    []string

	Checks, Loops, Compiled bool // whether it has any
}

// Finish returns the program that ends in the current block, without what its results do not need.
func (b *Builder) Finish(results []*Value) *Program {
	p := &Program{Blocks: b.blocks, Results: results, Faults: b.faults}
	// What sets a variable or a memory is needed when that is.
	setters := map[any][]*Value{}
	need := func(values ...*Value) {
		for _, v := range values {
			if v.ID == 0 {
				p.Values = append(p.Values, v)
				v.ID = len(p.Values)
			}
		}
	}
	for _, block := range p.Blocks {
		for _, v := range block.Values {
			switch v.Op {
			case Move, Load:
				setters[v.Args[0]] = append(setters[v.Args[0]], v)
			case Store:
				setters[v.Memory] = append(setters[v.Memory], v)
			case Check, Compiled:
				p.Checks, p.Compiled = p.Checks || v.Op == Check, p.Compiled || v.Op == Compiled
				need(v)
			}
		}
		if block.Condition != nil {
			need(block.Condition)
		}
		p.Loops = p.Loops || block.Next[0] != nil && block.Next[0].ID <= block.ID
	}
	need(results...)
	for i := 0; i < len(p.Values); i++ {
		v := p.Values[i]
		need(v.Args...)
		switch m := v.Memory; {
		case v.Op == Variable:
			need(setters[v]...)
		case v.Op == Argument:
			v.Index, p.Arguments = len(p.Arguments), append(p.Arguments, v)
		case m != nil && m.ID == 0:
			p.Memories = append(p.Memories, m)
			m.ID = len(p.Memories)
			need(setters[m]...)
		}
	}
	for _, block := range p.Blocks {
		block.Values = slices.DeleteFunc(block.Values, func(v *Value) bool { return v.ID == 0 })
	}
	return p
}

// A Key is numbers that together say what some code depends on.
type Key []byte

// Add appends numbers.
func (k *Key) Add(numbers ...int) {
	for _, n := range numbers {
		*k = binary.AppendVarint(*k, int64(n))
	}
}

// Flag appends a truth.
func (k *Key) Flag(holds bool) { *k = append(*k, bit(holds)) }

func (k *Key) list(values []*Value) {
	for _, v := range values {
		k.Add(v.ID)
	}
	k.Add(0)
}

// Key returns the structure of a program that calls no compiled code: all but its arguments' values and its faults' texts.
func (p *Program) Key() Key {
	key := make(Key, 0, 8*len(p.Values)+64)
	key.Add(len(p.Values), len(p.Memories), len(p.Blocks))
	for _, v := range p.Values {
		key.Add(int(v.Op), int(v.Type), v.Index)
		switch key.list(v.Args); {
		case v.Math != nil:
			key = append(append(key, v.Math.Name...), 0)
		case v.Memory != nil:
			key.Add(v.Memory.ID)
		case v.Op != Argument:
			key.Add(int(v.Bits))
		}
	}
	for _, m := range p.Memories {
		for _, t := range m.Types {
			key.Add(int(t))
		}
		key.Add(-1)
	}
	for _, block := range p.Blocks {
		if key.list(block.Values); block.Condition != nil {
			key.Add(block.Condition.ID, block.Next[1].ID)
		}
		if block.Next[0] != nil {
			key.Add(-block.Next[0].ID)
		}
		key.Add(0)
	}
	key.list(p.Results)
	return key
}

// Inline writes a finished program into b and returns its results. outside gives the value of each Input and Argument,
// and buffers the new number of each buffer.
func (b *Builder) Inline(p *Program, outside func(*Value) *Value, buffers []int) []*Value {
	copies, memories, blocks := make([]*Value, len(p.Values)+1), make([]*Memory, len(p.Memories)+1), make([]*Block, len(p.Blocks)+1)
	for _, v := range p.Values {
		switch v.Op {
		case Input, Argument:
			copies[v.ID] = outside(v)
		case Constant:
			copies[v.ID] = b.Const(v.Type, v.Bits)
		case Variable:
			copies[v.ID] = b.Variable(v.Type)
		}
	}
	of := func(values []*Value) []*Value {
		copied := make([]*Value, len(values))
		for i, v := range values {
			copied[i] = copies[v.ID]
		}
		return copied
	}
	for _, m := range p.Memories {
		memories[m.ID] = b.Memory(m.Types)
	}
	for i := range blocks {
		blocks[i] = &Block{}
	}
	blocks[1] = b.current
	if len(p.Blocks) > 1 || len(p.Memories) > 0 || slices.ContainsFunc(p.Values, func(v *Value) bool { return v.Op == Variable }) {
		defer b.forget()()
	}
	var last *Block
	for _, block := range p.Blocks {
		b.Enter(blocks[block.ID])
		for _, v := range block.Values {
			copied := &Value{Type: v.Type, Op: v.Op, Args: of(v.Args), Bits: v.Bits, Index: v.Index, Math: v.Math, Run: v.Run}
			switch v.Op {
			case Call:
				copies[v.ID] = b.call(v.Math, copied.Args)
			case Check:
				b.Check(copied.Args[0], func() string { return p.Faults[v.Index] })
			case Gather, Neighbour:
				copied.Index = buffers[v.Index]
				copies[v.ID] = b.add(copied)
			case Load, Store:
				copied.Memory = memories[v.Memory.ID]
				fallthrough
			default:
				copies[v.ID] = b.add(copied)
			}
		}
		if block.Condition != nil {
			b.current.Condition, b.current.Next[1] = copies[block.Condition.ID], blocks[block.Next[1].ID]
		}
		if block.Next[0] != nil {
			b.Jump(blocks[block.Next[0].ID])
		} else {
			last = b.current
		}
	}
	// What follows gets a block after all the others, where the elements that took different ways are together again.
	if len(p.Blocks) > 1 {
		b.Enter(&Block{})
		last.Next[0] = b.current
	}
	return of(p.Results)
}

// A Fault is a check that failed, at the first element where any did.
type Fault struct {
	Element int
	Message string
}

// A fault is kept as one number, the element above the index of the message, so that the least is the first.
const (
	FaultBits = 16
	NoFault   = ^uint64(0)
)

// Fault returns the fault with the given number, or nil.
func (p *Program) Fault(code uint64) *Fault {
	if code == NoFault {
		return nil
	}
	return &Fault{int(code >> FaultBits), p.Faults[code&(1<<FaultBits-1)]}
}
