// Package cpu runs kernels on all cores. Elements go through a program a block at a time, so that their values stay in the
// cache. On amd64 runs of operations become machine code, and elsewhere each is a loop in Go.
package cpu

import (
	"slices"
	"sync"
	"sync/atomic"

	lru "github.com/hashicorp/golang-lru/v2"

	"github.com/gopherscope/gopherscope/compiler/cpu/internal/x86"
	"github.com/gopherscope/gopherscope/compiler/ir"
)

// A step is one operation, or several as machine code.
type step struct {
	values  []*ir.Value
	segment *x86.Segment
}

// code is a program made ready for any kernel with its structure.
type code struct {
	*ir.Kernel          // the first of those
	steps      [][]step // by block
	lanes      int      // the elements of a block
	offsets    []int    // by value: of its register in a machine's memory, or -1
	bytes      int      // of the registers
	scratch    int
	spread     []bool // by value: it is uniform, and yet is needed in every lane
	streams    []int  // the buffers whose next block is fetched during this one
	machines   sync.Pool
}

const mostCodes = 1024

var (
	codes, _ = lru.New[string, *code](mostCodes)
	compiled atomic.Int64

	// native is a variable so that tests can compare machine code with plain Go.
	native = x86.Usable
)

// Compilations returns the number of programs that have been compiled.
func Compilations() int { return int(compiled.Load()) }

// Form names the form of the loops that this processor runs.
func Form() string {
	if native() {
		return "AVX2"
	}
	return "plain Go loops"
}

func codeOf(k *ir.Kernel) *code {
	if k.Compiled {
		return compile(k)
	}
	key := k.Key()
	key.Flag(native())
	c, ok := codes.Get(string(key))
	if !ok {
		c = compile(k)
		compiled.Add(1)
		codes.Add(string(key), c)
	}
	return c
}

// uniform reports whether a value is the same for all elements.
func (c *code) uniform(v *ir.Value) bool {
	return v.Op == ir.Constant || v.Op == ir.Argument || (v.Op == ir.Read || v.Op == ir.Locate) && len(c.Accesses[v.Index].Terms) == 0
}

func compile(k *ir.Kernel) *code {
	c := &code{Kernel: k, steps: make([][]step, len(k.Blocks)+1), spread: make([]bool, len(k.Values)+1), scratch: x86.LeastScratch}
	// Steps are numbered through all blocks. A value that only its own step uses needs no memory.
	number, count := make([]int, len(k.Values)+1), 0
	for _, block := range k.Blocks {
		open := false
		for _, v := range block.Values {
			fits := native() && x86.Supports(v)
			if !fits || !open {
				c.steps[block.ID] = append(c.steps[block.ID], step{})
				count++
			}
			last := &c.steps[block.ID][len(c.steps[block.ID])-1]
			last.values, number[v.ID], open = append(last.values, v), count, fits
		}
	}
	lastUse := c.lastUses(number)
	sizes := c.findStreams()
	for _, steps := range c.steps {
		for i := range steps {
			c.assemble(&steps[i], func(v *ir.Value) bool { return lastUse[v.ID] > number[v.ID] }, sizes)
			sizes = nil
		}
	}
	c.allocate(number, lastUse)
	return c
}

// findStreams chooses the streams, and returns the size of an element of each.
func (c *code) findStreams() (sizes []int) {
	for _, a := range c.Accesses {
		if a.Buffer >= 0 && len(a.Terms) > 0 && a.Bytes() <= 8 && len(sizes) < x86.MostStreams && !slices.Contains(c.streams, a.Buffer) {
			c.streams, sizes = append(c.streams, a.Buffer), append(sizes, a.Bytes())
		}
	}
	return sizes
}

func (c *code) assemble(s *step, wanted func(*ir.Value) bool, streams []int) {
	if native() && x86.Supports(s.values[0]) {
		if segment, err := x86.Compile(s.values, wanted, c.uniform, streams); err == nil {
			s.segment, c.scratch = segment, max(c.scratch, segment.Scratch)
			return
		}
	}
	for _, v := range s.values {
		for _, arg := range v.Args {
			c.spread[arg.ID] = true
		}
	}
}

const forever = 1 << 30

// lastUses returns the last step that needs each value.
func (c *code) lastUses(number []int) []int {
	last := make([]int, len(c.Values)+1)
	for _, v := range c.Values {
		for _, arg := range v.Args {
			last[arg.ID] = max(last[arg.ID], number[v.ID])
			// What skips inactive lanes leaves in them what it gave before, and that may yet be read.
			if arg.Block != v.Block || len(c.Blocks) > 1 && (arg.Op == ir.Call || arg.Op == ir.Gather) {
				last[arg.ID] = forever
			}
		}
	}
	for _, v := range c.Results {
		last[v.ID], c.spread[v.ID] = forever, true
	}
	for _, block := range c.Blocks {
		if v := block.Condition; v != nil {
			last[v.ID], c.spread[v.ID] = forever, true
		}
	}
	return last
}

// allocate gives registers to values. Those that only their own block uses take turns.
func (c *code) allocate(number, lastUse []int) {
	var registers []*ir.Value // the first value of each
	holder, free := make([]int, len(c.Values)+1), map[int][]int{}
	take := func(v *ir.Value) {
		if spare := free[v.Type.Size()]; len(spare) > 0 && lastUse[v.ID] < forever {
			holder[v.ID], free[v.Type.Size()] = spare[len(spare)-1], spare[:len(spare)-1]
		} else {
			registers = append(registers, v)
			holder[v.ID] = len(registers)
		}
	}
	for _, v := range c.Values {
		if v.Block == nil {
			take(v)
		}
	}
	// One run of machine code has read a state before it writes the next, so the two can share a register.
	if c.isOneSegment() {
		for _, s := range c.States {
			holder[s.Next.ID] = holder[s.Previous.ID]
		}
	}
	for _, steps := range c.steps {
		for _, s := range steps {
			for _, v := range s.values {
				if v.Op < ir.Move && holder[v.ID] == 0 && (s.segment == nil || lastUse[v.ID] > number[v.ID]) {
					take(v)
				}
			}
			for _, v := range s.values {
				for _, arg := range v.Args {
					if lastUse[arg.ID] == number[v.ID] && holder[arg.ID] != 0 {
						free[arg.Type.Size()], lastUse[arg.ID] = append(free[arg.Type.Size()], holder[arg.ID]), 0
					}
				}
			}
		}
	}
	c.chooseLanes(registers)
	starts := []int{-1}
	for _, v := range registers {
		const line = 64 // one to spare keeps registers from all falling in the same set of the cache
		if starts = append(starts, c.bytes); c.uniform(v) && !c.spread[v.ID] {
			c.bytes += line
		} else {
			c.bytes += c.lanes*v.Type.Size() + line
		}
	}
	for _, h := range holder {
		c.offsets = append(c.offsets, starts[h])
	}
}

// rowLanes is the block of a fold along rows. It is fixed, since the order of additions follows from it.
const rowLanes = 2048

// isOneSegment reports whether the whole program is one run of machine code.
func (c *code) isOneSegment() bool {
	return len(c.Blocks) == 1 && len(c.steps[1]) == 1 && c.steps[1][0].segment != nil
}

// chooseLanes makes a block as large as the first cache allows. One segment reads each register once, so the second will do.
func (c *code) chooseLanes(registers []*ir.Value) {
	const cache, fewest, most = 32 << 10, 512, 4096
	each := 0
	for _, v := range registers {
		if !c.uniform(v) {
			each += v.Type.Size()
		}
	}
	for c.lanes = most; c.lanes > fewest && (c.lanes*each > cache || len(c.Blocks) > 1 || len(c.Memories) > 0); {
		c.lanes /= 2
	}
	if c.isOneSegment() {
		c.lanes = max(c.lanes, most/2)
	}
	switch c.Lines.Order {
	case ir.Rows:
		c.lanes = rowLanes
	case ir.Columns: // each turn starts reading somewhere new, which the processor is slow to notice
		c.lanes = min(2*c.lanes, most)
	}
}
