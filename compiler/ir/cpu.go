package ir

import (
	"bytes"
	"crypto/subtle"
	"slices"
	"sync/atomic"
	"unsafe"

	"github.com/gopherscope/gopherscope/internal/parallel"
)

// The CPU runs each operation for a block of elements, its lanes, before the next. Where they take different branches,
// a mask says which are active. Only variables and memory heed it: a lane that is not active computes from them what it
// computed last time, or something that nothing reads.
const (
	lanes     = 512
	taskLanes = 32 * lanes
)

// A register holds a value for each lane. The spare line keeps registers from all falling in the same set of the cache.
type register [lanes + 8]uint64

func (r *register) pointer() unsafe.Pointer { return unsafe.Pointer(r) }

// A Native is compiled code for the lanes whose first is the given element. Each operand has a value for every lane.
type Native func(operands []unsafe.Pointer, first int, active []uint8)

// A machine is the state of one goroutine.
type machine struct {
	*Program
	job    *Job
	inputs []unsafe.Pointer

	own, at  []unsafe.Pointer // by value: its register, and where its lanes are now
	steps    [][]func()       // by block
	waiting  [][lanes]uint8   // by block
	pending  []bool
	cells    [][]register // by memory
	sofar    [2]register  // in a reduction
	mask     [lanes]uint8
	active   []uint8
	full     bool // every lane is active
	first    int  // the element of lane 0
	earliest *atomic.Uint64
}

// RunCPU fills out from the inputs.
func (p *Program) RunCPU(job *Job, out unsafe.Pointer, inputs []unsafe.Pointer) *Fault {
	var earliest atomic.Uint64
	earliest.Store(noFault)
	machines := make([]*machine, parallel.Workers())
	task := taskLanes
	if p.loops || job.Results < job.Len {
		task = lanes
	}
	parallel.ForWorker(job.Results, task, func(worker, lo, hi int) {
		if machines[worker] == nil {
			machines[worker] = p.newMachine(job, inputs, &earliest)
		}
		for ; lo < hi; lo += lanes {
			machines[worker].compute(out, lo, min(lanes, hi-lo))
		}
	})
	return p.fault(earliest.Load())
}

// compute writes n results, from the given one on.
func (m *machine) compute(out unsafe.Pointer, result, n int) {
	size, parts := m.results[0].Type.Size(), len(m.results)
	move := bySize[size].stride
	for m.first = result; m.first < m.job.Len && uint64(m.first) < m.earliest.Load()>>faultBits; m.first += m.job.Results {
		count := min(n, m.job.Len-m.first)
		m.run(count)
		for part, v := range m.results {
			move(unsafe.Add(out, (result*parts+part)*size), parts, m.at[v.id], 1, count)
		}
		for part := 0; part < parts && m.job.Results < m.job.Len; part++ {
			move(m.sofar[part].pointer(), 1, unsafe.Add(out, (result*parts+part)*size), parts, count)
		}
	}
}

var allActive = bytes.Repeat([]uint8{1}, lanes)

// run takes n lanes through the program. The earliest block that any lane waits for goes first, so they meet again.
func (m *machine) run(n int) {
	m.active = m.mask[:n]
	copy(m.active, allActive)
	for id := 1; id > 0; id = m.nextBlock() {
		m.full = bytes.Equal(m.active, allActive[:n])
		for _, step := range m.steps[id] {
			step()
		}
		block := m.blocks[id-1]
		if block.condition != nil {
			taken := m.waiting[block.next[0].id][:n] // a branch is the only way to its two blocks
			for i, holds := range view[uint8](m.at[block.condition.id], n) {
				taken[i] |= holds & m.active[i]
				m.active[i] &^= holds
			}
			m.pending[block.next[0].id] = true
		}
		if next := block.next[bit(block.condition != nil)]; next != nil {
			subtle.XORBytes(m.waiting[next.id][:n], m.waiting[next.id][:n], m.active) // a lane waits for one block only
			m.pending[next.id] = true
		}
	}
}

// nextBlock makes the lanes that wait for the earliest block active, and returns it, or 0.
func (m *machine) nextBlock() int {
	for {
		id := slices.Index(m.pending, true)
		if id < 0 || uint64(m.first) > m.earliest.Load()>>faultBits {
			clear(m.pending)
			return 0
		}
		copy(m.active, m.waiting[id][:])
		clear(m.waiting[id][:])
		if m.pending[id] = false; bytes.IndexByte(m.active, 1) >= 0 {
			return id
		}
	}
}

func (p *Program) newMachine(job *Job, inputs []unsafe.Pointer, earliest *atomic.Uint64) *machine {
	m := &machine{
		Program: p, job: job, inputs: inputs, earliest: earliest, own: p.registers(),
		steps: make([][]func(), len(p.blocks)+1), waiting: make([][lanes]uint8, len(p.blocks)+1),
		pending: make([]bool, len(p.blocks)+1), cells: make([][]register, len(p.memories)+1),
	}
	m.at = slices.Clone(m.own)
	for _, memory := range p.memories {
		if !memory.IsTable() {
			m.cells[memory.id] = make([]register, len(memory.types))
		}
	}
	for _, v := range p.values {
		if v.op == argument {
			bySize[v.Type.Size()].fill(m.own[v.id], v.bits, lanes)
		}
	}
	for _, block := range p.blocks {
		for _, v := range block.values {
			m.steps[block.id] = append(m.steps[block.id], m.step(v))
		}
	}
	return m
}

// registers returns one for each value. Those that only their own block uses take turns, and so stay in the cache.
func (p *Program) registers() []unsafe.Pointer {
	own, uses := make([]unsafe.Pointer, len(p.values)+1), make([]int, len(p.values)+1)
	const lasting = 1 << 30
	for _, v := range p.values {
		for _, arg := range v.args {
			if uses[arg.id]++; arg.block != v.block || arg.op == mathCall { // which leaves inactive lanes as they were
				uses[arg.id] = lasting
			}
		}
	}
	for _, v := range p.results {
		uses[v.id] = lasting
	}
	var free []unsafe.Pointer
	for _, block := range p.blocks {
		if block.condition != nil {
			uses[block.condition.id] = lasting
		}
	}
	for _, block := range p.blocks {
		for _, v := range block.values {
			if v.op < move && uses[v.id] < lasting && len(free) > 0 {
				own[v.id], free = free[len(free)-1], free[:len(free)-1]
			} else if v.op < move {
				own[v.id] = new(register).pointer()
			}
			for _, arg := range v.args {
				if uses[arg.id]--; uses[arg.id] == 0 {
					free = append(free, own[arg.id])
				}
			}
		}
	}
	shared := map[uint64]unsafe.Pointer{} // constants that fill a register alike
	for _, v := range p.values {
		key := v.bits * (^uint64(0) / (^uint64(0) >> (64 - 8*v.Type.Size())))
		switch {
		case v.block != nil:
		case v.op == constant && shared[key] != nil:
			own[v.id] = shared[key]
		default:
			if own[v.id] = new(register).pointer(); v.op == constant {
				shared[key] = own[v.id]
				bySize[8].fill(own[v.id], key, lanes)
			}
		}
	}
	return own
}

// locate notes where the lanes of each operand are now.
func (m *machine) locate(operands []unsafe.Pointer, v *Value) {
	for i, arg := range v.args {
		operands[i] = m.at[arg.id]
	}
}

// step returns the code of an operation.
func (m *machine) step(v *Value) func() {
	out, movers := m.own[v.id], bySize[v.Type.Size()]
	switch v.op {
	case input:
		size, data := v.Type.Size(), m.inputs[v.index/2]
		if m.job.Complex[v.index/2] {
			return func() { movers.stride(out, 1, unsafe.Add(data, (2*m.first+v.index%2)*size), 2, len(m.active)) }
		}
		return func() { m.at[v.id] = unsafe.Add(data, m.first*size) }
	case at:
		return m.neighbour(v)
	case position:
		g := &Grid{N: m.job.N}
		return func() {
			z, y, x := g.Position(m.first)
			for i, to := 0, view[int](out, len(m.active)); i < len(to); i++ {
				to[i] = [3]int{z, y, x}[v.index]
				z, y, x = g.Advance(z, y, x)
			}
		}
	case first:
		return func() { movers.fill(out, uint64(bit(m.first < m.job.Results)), len(m.active)) }
	case previous:
		return func() { m.at[v.id] = m.sofar[v.index].pointer() }
	case move:
		return func() { m.move(v.args[0].Type, m.own[v.args[0].id], m.at[v.args[1].id]) }
	case load, store:
		return m.access(v)
	case check:
		return func() { m.check(v) }
	case native:
		operands := make([]unsafe.Pointer, len(v.args))
		return func() {
			m.locate(operands, v)
			v.run(operands, m.first, m.active)
		}
	default:
		run, in := loopOf(v), new([3]unsafe.Pointer)
		return func() {
			m.locate(in[:], v)
			run(out, in, m.active)
		}
	}
}

func (m *machine) move(t Type, to, from unsafe.Pointer) {
	if m.full {
		bySize[t.Size()].stride(to, 1, from, 1, len(m.active))
	} else {
		bySize[t.Size()].blend(to, from, m.active)
	}
}

func (m *machine) access(v *Value) func() {
	value, index, cells := v.args[0], v.args[1], m.cells[v.memory.id]
	if v.op == store {
		index, value = value, index
	}
	movers := bySize[value.Type.Size()]
	switch fixed := index.op == constant && cells != nil; {
	case v.op == store && fixed:
		return func() { m.move(value.Type, cells[index.bits].pointer(), m.at[value.id]) }
	case v.op == store:
		return func() { movers.store(cells, view[int](m.at[index.id], lanes), m.at[value.id], m.active) }
	case fixed:
		return func() { m.move(value.Type, m.own[value.id], cells[index.bits].pointer()) }
	}
	return func() {
		movers.load(m.own[value.id], cells, v.memory.table, view[int](m.at[index.id], len(m.active)), m.active)
	}
}

func (m *machine) neighbour(v *Value) func() {
	g, movers, in := &Grid{m.inputs[v.index], m.job.N, m.job.Border}, bySize[v.Type.Size()], new([3]unsafe.Pointer)
	// uniform returns the offsets, if they are the same in every lane.
	uniform := func() (d [3]int, ok bool) {
		for axis, arg := range v.args {
			all := view[byte](m.at[arg.id], 8*len(m.active))
			if d[axis] = *(*int)(m.at[arg.id]); arg.op != constant && !bytes.Equal(all[8:], all[:len(all)-8]) {
				return d, false
			}
		}
		return d, true
	}
	return func() {
		if d, ok := uniform(); ok {
			m.at[v.id] = movers.shift(m.own[v.id], g, m.first, len(m.active), d)
			return
		}
		m.locate(in[:], v)
		m.at[v.id] = m.own[v.id]
		movers.gather(m.own[v.id], g, m.first, in, m.active)
	}
}

// check takes out the first lane that fails, and all after it, since only an earlier fault can still matter.
func (m *machine) check(v *Value) {
	ok := view[uint8](m.at[v.args[0].id], len(m.active))
	if bytes.IndexByte(ok, 0) < 0 {
		return
	}
	for i := range ok {
		if m.active[i] > ok[i] {
			code := uint64(m.first+i)<<faultBits | uint64(v.index)
			for old := m.earliest.Load(); code < old && !m.earliest.CompareAndSwap(old, code); {
				old = m.earliest.Load()
			}
			clear(m.active[i:])
			m.full = false
			return
		}
	}
}
