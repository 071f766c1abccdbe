package cpu

import (
	"unsafe"

	"github.com/gopherscope/gopherscope/compiler/cpu/internal/x86"
	"github.com/gopherscope/gopherscope/compiler/ir"
	"github.com/gopherscope/gopherscope/internal/numeric"
)

const mostAxes = 16

// A patch is a rectangle of elements, whose columns lie along the last axis. A block is a few patches, one after another.
type patch struct {
	index         [mostAxes]int // of its first element
	rows, columns int
}

// An access is flat if it goes through its buffer as the loop does through its elements. Then it needs no patches.
type access struct {
	ir.Access
	flat bool
}

// cover makes the block of n elements from the given one on.
func (m *machine) cover(first, n int) { m.first, m.count, m.patches = first, n, m.patches[:0] }

// cut finds the block's patches. Their rows lie along the last axis but one.
func (m *machine) cut() {
	first, n, last := m.first, m.count, len(m.shape)-1
	p := patch{rows: 1, columns: n}
	for axis := last; axis > 0; axis-- {
		first, p.index[axis] = first/m.shape[axis], first%m.shape[axis]
	}
	p.index[0] = first
	for width := m.shape[last]; n > 0; n -= p.rows * p.columns {
		if p.rows, p.columns = 1, min(n, width-p.index[last]); p.columns == width && last > 0 {
			p.rows = min(n/width, m.shape[last-1]-p.index[last-1])
		}
		m.patches = append(m.patches, p)
		p.index[last] = 0
		for axis, step := last-1, p.rows; axis >= 0 && step > 0; axis-- {
			if p.index[axis] += step; p.index[axis] == m.shape[axis] {
				p.index[axis], step = 0, 1
			} else {
				step = 0
			}
		}
	}
}

// A stretch is a part of a patch in which a place is straight both ways.
type stretch struct {
	lane, pitch      int // of its first element, and from one row to the next
	at, down, across int // the same for the place, and from one column to the next
	rows, columns    int
}

// stretches visits the stretches of an access in the block.
func (m *machine) stretches(a *access, visit func(stretch)) {
	if n := m.count; a.flat {
		visit(stretch{0, n, a.Offset + m.first, n, 1, 1, n})
		return
	} else if len(m.patches) == 0 {
		m.cut()
	}
	last, lane := len(m.shape)-1, 0
	across, down := a.On(last), a.On(m.rowAxis)
	for i := range m.patches {
		p := &m.patches[i]
		x, y := p.index[last], 0
		if m.rowAxis >= 0 {
			y = p.index[m.rowAxis]
		}
		rest := a.At(p.index[:]) - across.At(x) - down.At(y)
		for r, j := y, down.Piece(y); r < y+p.rows; j++ {
			rEnd := down.End(j, y+p.rows)
			for c, k := x, across.Piece(x); c < x+p.columns; k++ {
				cEnd := across.End(k, x+p.columns)
				visit(stretch{lane + (r-y)*p.columns + c - x, p.columns, rest + down[j].At(r) + across[k].At(c), down[j].Stride, across[k].Stride, rEnd - r, cEnd - c})
				c = cEnd
			}
			r = rEnd
		}
		lane += p.rows * p.columns
	}
}

// straight reports whether the stretch's rows follow each other, both among the lanes and in the place.
func (s stretch) straight() bool {
	return s.rows == 1 || s.columns == s.pitch && s.down == s.across*s.columns
}

// contiguous returns the memory of an access for the block's n elements, if machine code can work on it there.
func (m *machine) contiguous(a *access, n int) unsafe.Pointer {
	if a.Parts > 1 || n%x86.Lanes != 0 {
		return nil
	}
	return m.whole(a)
}

// whole returns the memory of an access for the block, if that is in one piece.
func (m *machine) whole(a *access) unsafe.Pointer {
	start, whole := a.Offset+m.first, true
	if !a.flat {
		m.stretches(a, func(s stretch) {
			if s.lane == 0 {
				start = s.at
			}
			whole = whole && s.across == 1 && s.straight() && s.at == start+s.lane
		})
	}
	if !whole {
		return nil
	}
	return unsafe.Add(m.buffers[a.Buffer], start*a.Parts*a.Type.Size())
}

// transfer copies one part of an access to lanes, or from them.
func (m *machine) transfer(a *access, part int, lanes unsafe.Pointer, write bool) {
	const narrow = 8
	size, movers := a.Type.Size(), moversOf(a.Type)
	byLines := func(s stretch) {
		// Each line has n values; from line to line, and along one, lanes and memory each have a step.
		lines, n, laneNext, laneStep, next, step := s.rows, s.columns, s.pitch, 1, s.down, s.across
		if s.straight() {
			lines, n = 1, lines*n
		} else if n < min(narrow, lines) || next != 0 && max(next, -next) < max(step, -step) && lines >= narrow {
			lines, n, laneNext, laneStep, next, step = n, lines, laneStep, laneNext, step, next
		}
		for i := range lines {
			lane, memory := unsafe.Add(lanes, (s.lane+i*laneNext)*size), unsafe.Add(m.buffers[a.Buffer], ((s.at+i*next)*a.Parts+part)*size)
			if write {
				movers.line(memory, step*a.Parts, lane, laneStep, n)
			} else {
				movers.line(lane, laneStep, memory, step*a.Parts, n)
			}
		}
	}
	// A shift along the rows is one copy, if that is made before those of the border, which it runs over.
	shifted := func(s stretch) bool {
		return !write && s.rows > 1 && s.across == 1 && s.down == s.pitch && 2*s.columns > s.pitch
	}
	if len(a.On(len(m.shape)-1)) > 1 {
		m.stretches(a, func(s stretch) {
			if shifted(s) {
				s.rows, s.columns = 1, (s.rows-1)*s.pitch+s.columns
				byLines(s)
			}
		})
	}
	m.stretches(a, func(s stretch) {
		if shifted(s) && s.columns < s.pitch {
			return
		}
		if !write && s.down == 0 && s.columns == s.pitch { // every row is the same
			byLines(s.part(0, 1, 0, s.columns))
			repeat(view[byte](unsafe.Add(lanes, s.lane*size), s.rows*s.columns*size), s.columns*size)
			return
		}
		if !write && s.down == 1 && s.across > x86.LargestStep && size >= 4 && a.Parts == 1 && native() {
			columns, rows := x86.Transpose(unsafe.Add(lanes, s.lane*size), s.pitch*size, unsafe.Add(m.buffers[a.Buffer], s.at*size), s.across*size, size, s.columns, s.rows)
			if columns < s.columns {
				byLines(s.part(0, s.rows, columns, s.columns))
			}
			if s = s.part(rows, s.rows, 0, columns); s.rows*s.columns == 0 {
				return
			}
		}
		byLines(s)
	})
}

// part returns some rows and columns of a stretch.
func (s stretch) part(top, bottom, left, right int) stretch {
	return stretch{s.lane + top*s.pitch + left, s.pitch, s.at + top*s.down + left*s.across, s.down, s.across, bottom - top, right - left}
}

// readLeaves gets the values that the block's n elements start from.
func (m *machine) readLeaves(n, turn int) {
	for _, v := range m.leaves {
		to := m.own[v.ID]
		m.at[v.ID] = to
		switch movers := moversOf(v.Type); v.Op {
		case ir.Turn:
			movers.fill(to, uint64(turn), n)
		case ir.Locate:
			m.stretches(&m.accesses[v.Index], func(s stretch) {
				if s.straight() {
					s.rows, s.columns = 1, s.rows*s.columns
				} else if size := v.Type.Size(); s.down == 0 && s.columns == s.pitch { // every row is the same
					movers.ramp(unsafe.Add(to, s.lane*size), s.at, s.across, s.columns)
					repeat(view[byte](unsafe.Add(to, s.lane*size), s.rows*s.columns*size), s.columns*size)
					return
				}
				for r := range s.rows {
					movers.ramp(unsafe.Add(to, (s.lane+r*s.pitch)*v.Type.Size()), s.at+r*s.down, s.across, s.columns)
				}
			})
		default:
			if there := m.contiguous(&m.accesses[v.Index], n); there != nil {
				m.at[v.ID] = there
			} else {
				m.transfer(&m.accesses[v.Index], int(v.Bits), to, false)
			}
		}
	}
}

// lookAhead says where the next block lies, so that memory is at work while this one is computed.
func (m *machine) lookAhead(n int) {
	if m.lines.Order == ir.Columns {
		n = m.lines.Inner * numeric.CeilDiv(m.lanes/4, n)
	}
	for i, lead := range m.leads {
		if m.ahead[i] = uintptr(unsafe.Pointer(m.ahead)); lead >= 0 {
			a := &m.accesses[lead]
			m.ahead[i] = uintptr(m.buffers[a.Buffer]) + uintptr((a.Offset+m.first+n)*a.Bytes())
		}
	}
}

// block computes the n elements that the patches cover, and writes the outputs that have a value for each.
func (m *machine) block(n, turn int) {
	m.lookAhead(n)
	m.readLeaves(n, turn)
	// A kernel's only output is computed in its place.
	if out := m.Outputs[0]; len(m.Outputs) == 1 && m.Lines.Order == ir.Each && out.Parts[0].Block != nil && len(m.Blocks) == 1 {
		id := out.Parts[0].ID
		if m.at[id] = m.contiguous(&m.accesses[out.Access], n); m.at[id] != nil {
			m.compute(n)
			return
		}
		m.at[id] = m.own[id]
	}
	m.compute(n)
	for _, out := range m.Outputs {
		if out.PerLine || out.Fold != ir.NoFold || m.zipped(out, n) {
			continue
		}
		for part, v := range out.Parts {
			m.transfer(&m.accesses[out.Access], part, m.at[v.ID], true)
		}
	}
}

// zipped writes both parts of a complex output at once, and reports whether it could.
func (m *machine) zipped(out ir.Output, n int) bool {
	a := &m.accesses[out.Access]
	if len(out.Parts) != 2 || a.Parts != 2 || !native() {
		return false
	}
	to := m.whole(a)
	return to != nil && x86.Zip(to, m.at[out.Parts[0].ID], m.at[out.Parts[1].ID], a.Type.Size(), n)
}
