package cpu

import (
	"slices"
	"sync/atomic"
	"unsafe"

	"github.com/gopherscope/gopherscope/compiler/ir"
	"github.com/gopherscope/gopherscope/internal/numeric"
	"github.com/gopherscope/gopherscope/internal/parallel"
)

// taskElements is what a goroutine takes at a time, if the program is light.
const taskElements = 1 << 16

// Split returns the order and the parts in which the CPU folds or scans lines.
func Split(outer, n, inner int, scan bool) ir.Lines {
	const narrow, strip, tasks = 64, 1024, 32
	if inner < narrow {
		l := ir.Lines{Order: ir.Rows, Outer: outer, N: n, Inner: inner, Span: n}
		if !scan || outer < tasks/4 || n > 1<<30 {
			l.Span = min(n, numeric.CeilDiv(taskElements, inner))
		}
		return l
	}
	parts := min(numeric.CeilDiv(tasks, outer*numeric.CeilDiv(inner, strip)), max(n/narrow, 1), numeric.CeilDiv(outer*n*inner, taskElements))
	return ir.Lines{Order: ir.Columns, Outer: outer, N: n, Inner: inner, Span: numeric.CeilDiv(n, parts)}
}

// A Loop is a kernel that is ready to run, on any goroutine.
type Loop struct {
	kernel   *ir.Kernel
	code     *code
	tile     int
	accesses []access
	leads    []int // by stream: a flat access of its buffer, or -1
}

// Prepare returns the loop of a kernel. It compiles each structure once.
func Prepare(k *ir.Kernel) *Loop {
	l, flat := &Loop{kernel: k, code: codeOf(k), tile: k.TileAxis()}, ir.Flat(k.Shape)
	for _, a := range k.Accesses {
		flat.Offset = a.Offset
		l.accesses = append(l.accesses, access{a, l.tile < 0 && a.Equal(flat)})
	}
	for _, buffer := range l.code.streams {
		l.leads = append(l.leads, slices.IndexFunc(l.accesses, func(a access) bool { return a.flat && a.Buffer == buffer }))
	}
	return l
}

// A run is what one call of Run adds to the code: all that its structure leaves open.
type run struct {
	shape     []int
	len       int
	lines     ir.Lines
	accesses  []access
	leads     []int
	outputs   []ir.Output
	rowAxis   int // of patches, or -1
	buffers   []unsafe.Pointer
	arguments []uint64
	earliest  atomic.Uint64 // fault
}

// Run carries out the kernel, with the given values for its arguments.
func (l *Loop) Run(buffers []unsafe.Pointer, arguments []uint64) *ir.Fault {
	k := l.kernel
	r := &run{shape: k.Shape, len: k.Len, lines: k.Lines, accesses: l.accesses, leads: l.leads, outputs: k.Outputs, rowAxis: len(k.Shape) - 2, buffers: buffers, arguments: arguments}
	r.earliest.Store(ir.NoFault)
	tasks, each, work := l.tasks(r)
	const light = 16 // values in a program
	if each = numeric.CeilDiv(each*light, max(len(k.Values), light)); k.Loops {
		each = 1
	}
	if tasks <= each {
		l.work(r, work, 0, tasks)
	} else {
		parallel.For(tasks, each, func(lo, hi int) { l.work(r, work, lo, hi) })
	}
	return k.Fault(r.earliest.Load())
}

func (l *Loop) work(r *run, work func(m *machine, lo, hi int), lo, hi int) {
	m, _ := l.code.machines.Get().(*machine)
	if m == nil {
		m = l.code.newMachine()
	}
	m.begin(r)
	work(m, lo, hi)
	// A machine that waits for the next run must not keep this one's buffers.
	m.run = nil
	copy(m.at, m.own)
	clear(m.operands)
	m.grid.Data = nil
	l.code.machines.Put(m)
}

// tasks returns the number of tasks, how many a goroutine should take at a time, and what does some of them.
func (l *Loop) tasks(r *run) (tasks, each int, work func(m *machine, lo, hi int)) {
	lanes, lines := l.code.lanes, r.lines
	switch {
	case lines.Order == ir.Rows:
		return lines.Outer * lines.Parts(), numeric.CeilDiv(taskElements, lines.Span*lines.Inner), (*machine).rows
	case lines.Order == ir.Columns:
		return lines.Outer * lines.Parts() * numeric.CeilDiv(lines.Inner, lanes), numeric.CeilDiv(taskElements, lines.Span*min(lanes, lines.Inner)), (*machine).columns
	case l.tile >= 0:
		r.rowAxis = l.tile
		rows, columns := r.tile(lanes)
		height, width := r.shape[l.tile], r.shape[len(r.shape)-1]
		return r.len / height / width * numeric.CeilDiv(height, rows) * numeric.CeilDiv(width, columns), taskElements / lanes, (*machine).tiles
	}
	return numeric.CeilDiv(r.len, lanes), taskElements / lanes, (*machine).blocks
}

func (m *machine) blocks(lo, hi int) {
	if m.copies(lo*m.lanes, min(hi*m.lanes, m.len)) {
		return
	}
	for first := lo * m.lanes; first < min(hi*m.lanes, m.len); first += m.lanes {
		n := min(m.lanes, m.len-first)
		if m.cover(first, n); !m.late() {
			m.block(n, 0)
		}
	}
}

// copies moves some elements straight to their place, if that is all that the kernel does, and reports whether it is.
func (m *machine) copies(first, end int) bool {
	out := m.Outputs[0]
	v, to := out.Parts[0], &m.accesses[out.Access]
	if len(m.Outputs) > 1 || len(m.leaves) != 1 || m.leaves[0] != v || v.Op != ir.Read || m.Checks || m.Compiled || to.Parts > 1 || to.Type != v.Type {
		return false
	}
	const step = 1 << 14 // the narrow strips of a border are copied while their rows are in the cache
	for ; first < end; first += step {
		m.cover(first, min(step, end-first))
		place := m.whole(to)
		if place == nil {
			return false
		}
		m.transfer(&m.accesses[v.Index], int(v.Bits), place, false)
	}
	return true
}

// tile returns the size of a tile.
func (r *run) tile(lanes int) (rows, columns int) {
	rows = min(r.shape[r.rowAxis], 64)
	return rows, lanes / rows &^ 7
}

func (m *machine) tiles(lo, hi int) {
	last := len(m.shape) - 1
	rows, columns := m.tile(m.lanes)
	for task := lo; task < hi; task++ {
		var p patch
		rest := task
		next := func(axis, size int) int {
			count := numeric.CeilDiv(m.shape[axis], size)
			rest, p.index[axis] = rest/count, rest%count*size
			return min(size, m.shape[axis]-p.index[axis])
		}
		p.rows, p.columns = next(m.rowAxis, rows), next(last, columns)
		for axis := last - 1; axis >= 0; axis-- {
			if axis != m.rowAxis {
				next(axis, 1)
			}
		}
		m.patches = append(m.patches[:0], p)
		m.block(p.rows*p.columns, 0)
	}
}

// columns takes strips of neighbouring lines, one in each lane, through a part.
func (m *machine) columns(lo, hi int) {
	l := m.lines
	strips, parts := numeric.CeilDiv(l.Inner, m.lanes), l.Parts()
	for task := lo; task < hi; task++ {
		i, line := task%strips*m.lanes, task/strips
		width, start := min(m.lanes, l.Inner-i), line%parts*l.Span
		for _, s := range m.States {
			v := s.Previous
			if moversOf(v.Type).fill(m.own[v.ID], s.First, width); m.Carry >= 0 && start > 0 {
				moversOf(v.Type).line(m.own[v.ID], 1, unsafe.Add(m.buffers[m.Carry], ((line-1)*l.Inner+i)*v.Type.Size()), 1, width)
			}
		}
		for k := start; k < min(start+l.Span, l.N); k++ {
			first := (line/parts*l.N+k)*l.Inner + i
			n := min(width, m.len-first)
			if m.first = first; n <= 0 || m.late() {
				break
			}
			m.cover(first, n)
			m.block(n, k-start)
			m.advance(n, width)
		}
		for o, out := range m.Outputs {
			for part, v := range out.Parts {
				if out.PerLine {
					m.folders[o].store(m, o, part, line*l.Inner+i, m.own[m.Kept(v).ID], width)
				}
			}
		}
	}
}

// advance gives each state its next value, in n of the lanes of a strip.
func (m *machine) advance(n, width int) {
	for _, s := range m.States {
		if v, next := s.Previous, s.Next; next.Block != nil && n == width {
			m.own[v.ID], m.own[next.ID] = m.own[next.ID], m.own[v.ID]
			m.at[v.ID], m.at[next.ID] = m.own[v.ID], m.own[next.ID]
		} else {
			moversOf(v.Type).line(m.own[v.ID], 1, m.at[next.ID], 1, n)
		}
	}
}

// rows takes parts of lines, each with all its Inner neighbours: several at a time if they are short, and else in blocks.
func (m *machine) rows(lo, hi int) {
	l := m.lines
	parts, fit := l.Parts(), m.lanes/l.Inner
	for line := lo; line < hi; {
		start, together := line%parts*l.Span, 1
		if parts == 1 && l.N <= fit {
			together = min(hi-line, fit/l.N)
		}
		for _, f := range m.folders {
			if f.reset(together * l.Inner); m.Carry >= 0 && start > 0 {
				f.resume(m.buffers[m.Carry], (line-1)*l.Inner, l.Inner)
			}
		}
		for k, end := start, min(start+l.Span, l.N); k < end; k += fit {
			first, n := (line/parts*l.N+k)*l.Inner, min(fit, end-k)
			m.cover(first, together*n*l.Inner)
			m.block(together*n*l.Inner, 0)
			for o, out := range m.Outputs {
				if values := m.at[out.Parts[0].ID]; out.PerLine {
					m.folders[o].add(values, together, n, l.Inner, k-start)
				} else {
					m.folders[o].store(m, o, 0, first, m.folders[o].running(values, together, n, l.Inner), together*n*l.Inner)
				}
			}
		}
		for o, out := range m.Outputs {
			if out.PerLine {
				m.folders[o].store(m, o, 0, line*l.Inner, m.folders[o].results(), together*l.Inner)
			}
		}
		line += together
	}
}
