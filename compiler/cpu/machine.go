package cpu

import (
	"bytes"
	"crypto/subtle"
	"slices"
	"unsafe"

	"github.com/gopherscope/gopherscope/compiler/cpu/internal/x86"
	"github.com/gopherscope/gopherscope/compiler/ir"
	"github.com/gopherscope/gopherscope/internal/numeric"
)

// A machine is the state of one goroutine. It runs each step for a block of elements, its lanes, before the next. Where
// they take different branches, a mask says which are active. Only variables and memory heed it: a lane that is not
// active computes from them what it computed last time, or something that nothing reads.
type machine struct {
	*code
	*run

	own, at  []unsafe.Pointer // by value: its register, and where its lanes are now
	leaves   []*ir.Value      // the values that are read anew for each block
	actions  [][]func()       // by block
	waiting  [][]uint8        // by block
	pending  []bool
	cells    [][]unsafe.Pointer // by memory
	folders  []folder           // by output
	patches  []patch
	ahead    *[x86.MostStreams]uintptr // where each stream goes on
	operands []unsafe.Pointer          // of the operation at hand
	grid     ir.Grid
	active   []uint8
	full     bool // every lane is active
	first    int  // the element of lane 0
	count    int  // of the block's elements, unless it is a tile
}

func view[T any](p unsafe.Pointer, n int) []T { return unsafe.Slice((*T)(p), n) }

// allocate returns memory that starts on a line of the cache.
func allocate(bytes int) unsafe.Pointer {
	p := unsafe.Pointer(unsafe.SliceData(make([]byte, bytes+128)))
	return unsafe.Add(p, -uintptr(p)%64)
}

func (c *code) newMachine() *machine {
	m := &machine{
		code: c, operands: make([]unsafe.Pointer, 1), own: make([]unsafe.Pointer, len(c.Values)+1), active: make([]uint8, c.lanes),
		actions: make([][]func(), len(c.Blocks)+1), pending: make([]bool, len(c.Blocks)+1), cells: make([][]unsafe.Pointer, len(c.Memories)+1),
	}
	registers, scratch := allocate(c.bytes), allocate(c.scratch)
	m.ahead = (*[x86.MostStreams]uintptr)(scratch)
	for _, v := range c.Values {
		if offset := c.offsets[v.ID]; offset >= 0 {
			m.own[v.ID] = unsafe.Add(registers, offset)
		}
		if len(v.Args) > len(m.operands) {
			m.operands = make([]unsafe.Pointer, len(v.Args))
		}
		switch {
		case v.Op == ir.Constant && c.spread[v.ID]:
			moversOf(v.Type).fill(m.own[v.ID], v.Bits, c.lanes)
		case (v.Op == ir.Read || v.Op == ir.Locate || v.Op == ir.Turn) && !c.uniform(v):
			m.leaves = append(m.leaves, v)
		}
	}
	m.at = slices.Clone(m.own)
	copy(m.active, allActive)
	for _, memory := range c.Memories {
		for _, t := range memory.Types {
			m.cells[memory.ID] = append(m.cells[memory.ID], allocate(c.lanes*t.Size()))
		}
	}
	for id, steps := range c.steps {
		if len(c.Blocks) > 1 {
			m.waiting = append(m.waiting, make([]uint8, c.lanes))
		}
		for _, s := range steps {
			if s.segment != nil {
				m.actions[id] = append(m.actions[id], func() { s.segment.Run(m.at, len(m.active), scratch) })
				continue
			}
			for _, v := range s.values {
				m.actions[id] = append(m.actions[id], m.action(v))
			}
		}
	}
	for _, out := range c.Outputs {
		m.folders = append(m.folders, newFolder(out, c.Accesses[out.Access], c.lanes))
	}
	return m
}

// begin gives the uniform values those of a run.
func (m *machine) begin(r *run) {
	m.run = r
	for _, v := range m.Values {
		if v.Op == ir.Constant || !m.uniform(v) {
			continue
		}
		var bits uint64
		switch size := v.Type.Size(); v.Op {
		case ir.Argument:
			bits = r.arguments[v.Index]
		case ir.Locate:
			bits = uint64(r.accesses[v.Index].Offset)
		default:
			a := &r.accesses[v.Index]
			copy(view[byte](unsafe.Pointer(&bits), size), view[byte](unsafe.Add(r.buffers[a.Buffer], (a.Offset*a.Parts+int(v.Bits))*size), size))
		}
		n := x86.Lanes
		if m.spread[v.ID] {
			n = max(n, min(m.lanes, r.len))
		}
		moversOf(v.Type).fill(m.own[v.ID], bits, n)
	}
}

var allActive = bytes.Repeat([]uint8{1}, 4096)

// compute takes n lanes through the program. The earliest block that any lane waits for goes first, so they meet again.
func (m *machine) compute(n int) {
	m.active, m.full = m.active[:n], true
	if len(m.Blocks) == 1 && !m.Checks {
		for _, action := range m.actions[1] {
			action()
		}
		return
	}
	copy(m.active, allActive)
	for id := 1; id > 0; id = m.nextBlock() {
		m.full = bytes.Equal(m.active, allActive[:n])
		for _, action := range m.actions[id] {
			action()
		}
		block, rest := m.Blocks[id-1], 0
		if block.Condition != nil {
			taken := m.waiting[block.Next[0].ID][:n] // a branch is the only way to its two blocks
			holds, words := view[uint8](m.at[block.Condition.ID], n), n/8
			branch(numeric.Cast[uint64](taken), numeric.Cast[uint64](m.active), numeric.Cast[uint64](holds))
			branch(taken[8*words:], m.active[8*words:], holds[8*words:])
			m.pending[block.Next[0].ID], rest = true, 1
		}
		if next := block.Next[rest]; next != nil {
			subtle.XORBytes(m.waiting[next.ID][:n], m.waiting[next.ID][:n], m.active) // a lane waits for one block only
			m.pending[next.ID] = true
		}
	}
}

// branch moves the active lanes for which a condition holds to those that have taken it.
func branch[T uint8 | uint64](taken, active, holds []T) {
	for i, h := range holds {
		taken[i] |= h & active[i]
		active[i] &^= h
	}
}

// late reports whether an earlier element has failed, so that this block does not matter.
func (m *machine) late() bool { return m.Checks && uint64(m.first) > m.earliest.Load()>>ir.FaultBits }

// nextBlock makes the lanes that wait for the earliest block active, and returns it, or 0.
func (m *machine) nextBlock() int {
	for {
		id := slices.Index(m.pending, true)
		if id < 0 {
			return 0
		}
		copy(m.active, m.waiting[id])
		clear(m.waiting[id])
		if m.pending[id] = false; !m.late() && bytes.IndexByte(m.active, 1) >= 0 {
			return id
		}
	}
}

// locate notes where the lanes of each operand are now.
func (m *machine) locate(v *ir.Value) []unsafe.Pointer {
	for i, arg := range v.Args {
		m.operands[i] = m.at[arg.ID]
	}
	return m.operands[:len(v.Args)]
}

// action returns the code of an operation in Go.
func (m *machine) action(v *ir.Value) func() {
	movers := moversOf(v.Type)
	switch v.Op {
	case ir.Gather:
		return func() {
			movers.gather(m.at[v.ID], m.buffers[v.Index], view[int](m.at[v.Args[0].ID], len(m.active)), m.active)
		}
	case ir.Neighbour:
		return m.neighbour(v)
	case ir.Move:
		return func() { m.move(v.Args[0].Type, m.at[v.Args[0].ID], m.at[v.Args[1].ID]) }
	case ir.Load, ir.Store:
		return m.access(v)
	case ir.Check:
		return func() { m.check(v) }
	case ir.Compiled:
		return func() { v.Run(m.locate(v), m.first, m.active) }
	default:
		loop := v.Loop()
		return func() { loop(m.at[v.ID], m.locate(v), m.active) }
	}
}

func (m *machine) move(t ir.Type, to, from unsafe.Pointer) {
	if m.full {
		moversOf(t).line(to, 1, from, 1, len(m.active))
	} else {
		moversOf(t).blend(to, from, m.active)
	}
}

func (m *machine) access(v *ir.Value) func() {
	value, index, cells := v.Args[0], v.Args[1], m.cells[v.Memory.ID]
	if v.Op == ir.Store {
		index, value = value, index
	}
	movers := moversOf(value.Type)
	switch fixed := index.Op == ir.Constant; {
	case v.Op == ir.Store && fixed:
		return func() { m.move(value.Type, cells[index.Bits], m.at[value.ID]) }
	case fixed:
		return func() { m.move(value.Type, m.at[value.ID], cells[index.Bits]) }
	}
	return func() {
		movers.exchange(cells, view[int](m.at[index.ID], len(m.active)), m.at[value.ID], m.active, v.Op == ir.Store)
	}
}

func (m *machine) neighbour(v *ir.Value) func() {
	movers := moversOf(v.Type)
	return func() {
		in, n := m.locate(v), len(m.active)
		m.grid = ir.Grid{Data: m.buffers[v.Index], N: [3]int{*(*int)(in[7]), *(*int)(in[8]), *(*int)(in[9])}, Border: ir.Border(v.Bits)}
		elements, alike := view[int](in[0], n), true
		for i, element := range elements {
			alike = alike && element == elements[0]+i
		}
		for _, offsets := range in[1:4] {
			all := view[byte](offsets, 8*n)
			alike = alike && bytes.Equal(all[8:], all[:len(all)-8])
		}
		movers.neighbours(m.at[v.ID], &m.grid, elements, [3][]int{view[int](in[1], n), view[int](in[2], n), view[int](in[3], n)}, alike)
	}
}

// check takes out the first lane that fails, and all after it, since only an earlier fault can still matter.
func (m *machine) check(v *ir.Value) {
	ok := view[uint8](m.at[v.Args[0].ID], len(m.active))
	if bytes.IndexByte(ok, 0) < 0 {
		return
	}
	for i := range ok {
		if m.active[i] > ok[i] {
			code := uint64(m.first+i)<<ir.FaultBits | uint64(v.Index)
			for old := m.earliest.Load(); code < old && !m.earliest.CompareAndSwap(old, code); {
				old = m.earliest.Load()
			}
			clear(m.active[i:])
			m.full = false
			return
		}
	}
}
