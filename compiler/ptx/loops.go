package ptx

import (
	"fmt"
	"strconv"

	"github.com/gopherscope/gopherscope/compiler/ir"
	"github.com/gopherscope/gopherscope/internal/numeric"
)

var itoa = strconv.Itoa

// spacing returns how far apart the first elements of neighbouring threads are, and the elements of a pack. Packs that
// are not neighbours are spread as far as some threads reach, so that a warp's loads still lie together.
func (w *writer) spacing(neighbours func(*layout) bool, spread func(*layout) int) (perThread, perElement string) {
	choose := func(name string, near int, far func(*layout) int) string {
		return w.number(name, func(l *layout) int {
			if neighbours(l) {
				return near
			}
			return far(l)
		})
	}
	return choose("per thread", w.pack, func(*layout) int { return 1 }), choose("per element", 1, spread)
}

func isAligned(l *layout) bool { return l.aligned }

// each gives a block a run of elements.
func (w *writer) each() {
	perThread, perElement := w.spacing(isAligned, func(*layout) int { return threads })
	start := w.timesPlus(w.thread(), perThread, w.timesPlus(w.block(), itoa(threads*w.pack*w.packs), "0"))
	w.do("@!" + w.below(start, w.length()) + " ret")
	packs := make([]pack, w.packs)
	for u := range packs {
		packs[u].first = func() string { return w.plus(start, itoa(u*threads*w.pack)) }
		for j := range w.pack {
			number := func() string { return w.timesPlus(perElement, itoa(j), packs[u].first()) }
			packs[u].elements = append(packs[u].elements, w.newElement(number, func() string { return w.below(number(), w.length()) }))
		}
	}
	w.fetch(packs)
	for _, p := range packs {
		for _, e := range p.elements {
			w.compute(e)
		}
	}
	w.emit(packs, "", w.parts)
}

// tiles gives a block a tile. The accesses that cross it are read down its columns into shared memory, and from there
// along its rows like all others.
func (w *writer) tiles() {
	corner, rest := make([]string, len(w.Shape)), w.block()
	sizes := map[int]func(*layout) int{w.last(): (*layout).width, w.tile: func(l *layout) int { return l.height }}
	for _, axis := range []int{w.last(), w.tile} {
		size := sizes[axis]
		rest, corner[axis] = w.divide(rest, fmt.Sprint("tiles ", axis), func(l *layout) int { return numeric.CeilDiv(l.Shape[axis], size(l)) })
		corner[axis] = w.timesPlus(corner[axis], w.number(fmt.Sprint("tile ", axis), size), "0")
	}
	for axis := w.last() - 1; axis >= 0; axis-- {
		if axis != w.tile {
			rest, corner[axis] = w.divide(rest, fmt.Sprint("axis ", axis), func(l *layout) int { return l.Shape[axis] })
		}
	}
	pitch := w.number("pitch", func(l *layout) int { return l.width() + warp/l.height })
	// member returns a thread's uth element when neighbouring threads go along the fast axis, and its place in the tile.
	member := func(u, fast, slow int) (e *element, spot string) {
		size, q := sizes[fast], w.plus(w.thread(), itoa(u*threads))
		within := map[int]string{
			fast: w.once(w.index, "and"+untyped(w.index), q, w.number(fmt.Sprint("mask ", fast), func(l *layout) int { return size(l) - 1 })),
			slow: w.once(w.index, "shr"+suffix(w.index), q, w.typedNumber(ir.Uint32, fmt.Sprint("shift ", fast), func(l *layout) int { return log2(size(l)) })),
		}
		index, inside := append([]string{}, corner...), []string{}
		for _, axis := range []int{fast, slow} {
			i, end := w.plus(corner[axis], within[axis]), w.number(fmt.Sprint("end ", axis), func(l *layout) int { return l.Shape[axis] - 1 })
			index[axis], inside = w.least(i, end), append(inside, w.once(ir.Bool, "setp.le"+suffix(w.index), i, end))
		}
		e = &element{valid: func() string { return w.both(inside[0], inside[1]) }, index: func() []string { return index }, values: make([]string, len(w.Values)+1)}
		return e, w.timesPlus(within[w.tile], pitch, within[w.last()])
	}
	shared := func(instruction string, l leaf, e *element, spot string) {
		a := w.Accesses[l.access]
		w.transfer(instruction, a.Type, w.step(w.once(ir.Uint64, "mov.u64", fmt.Sprint("tile", l.access)), spot, a.Bytes()), w.destinations(l, e))
	}
	leaves := w.leaves()
	var stores []func() // which follow all the loads
	for _, l := range leaves {
		if !w.routes[l.access].tiled {
			continue
		}
		fmt.Fprintf(&w.declarations, ".shared .align 16 .b8 tile%d[%d];\n", l.access, w.tileRoom()*w.Accesses[l.access].Bytes())
		for u := range w.packs {
			e, spot := member(u, w.tile, w.last())
			w.read(l, e, e)
			stores = append(stores, func() { shared("st.shared", l, e, spot) })
		}
	}
	for _, store := range stores {
		store()
	}
	w.do("bar.sync", "0")
	packs := make([]pack, w.packs)
	for u := range packs {
		e, spot := member(u, w.last(), w.tile)
		packs[u].elements = []*element{e}
		for _, l := range leaves {
			if w.routes[l.access].tiled {
				shared("ld.shared", l, e, spot)
			} else {
				w.read(l, e, e)
			}
		}
	}
	for _, p := range packs {
		w.compute(p.elements[0])
	}
	w.emit(packs, "", w.parts)
}

// A part is the one of a line that a thread works on.
type part struct {
	line   string // its number among the parts of all lines with the same inner index
	later  string // it is not its line's first
	start  string // the number of its first element, at inner index 0
	length string
	inner  string
}

func (w *writer) part(line string) part {
	outer, index := w.divide(line, "parts", func(l *layout) int { return l.Lines.Parts() })
	n, span := w.number("n", func(l *layout) int { return l.Lines.N }), w.number("span", func(l *layout) int { return l.Lines.Span })
	inner, k := w.number("inner", func(l *layout) int { return l.Lines.Inner }), w.timesPlus(index, span, "0")
	rest := w.once(w.index, "sub"+suffix(w.index), n, k)
	return part{line, w.below("0", index), w.timesPlus(w.timesPlus(outer, n, k), inner, "0"), w.least(span, rest), inner}
}

// start returns a new state, which in a later part of a scan is the total of those before.
func (w *writer) start(t ir.Type, first uint64, p part, i string) string {
	state := w.variable(t, w.constant(t, first))
	if w.Carry >= 0 {
		before := w.timesPlus(w.plus(p.line, "-1"), p.inner, i)
		w.do("@"+p.later+" ld.global.nc"+inMemory(t), state, "["+w.step(w.buffer(w.Carry), before, t.Size())+"+0]")
	}
	return state
}

// finish stores the result of one part of a line.
func (w *writer) finish(o int, t ir.Type, values []string, at, valid string) {
	out := w.Outputs[o]
	a := w.Accesses[out.Access]
	if out.Divisor != 0 {
		divisor := w.convert(ir.Float64, ir.Int64, w.typedNumber(ir.Int64, fmt.Sprint("divisor ", o), func(l *layout) int { return l.Outputs[o].Divisor }))
		t, values[0] = ir.Float64, w.apply(ir.Div, ir.Float64, w.convert(ir.Float64, t, values[0]), divisor)
	}
	for i, v := range values {
		values[i] = w.convert(a.Type, t, v)
	}
	w.transfer("@"+valid+" st.global", a.Type, w.step(w.buffer(a.Buffer), at, a.Bytes()), values)
}

// columns gives a thread a part of each of a pack of neighbouring lines. It takes a few rows at a time.
func (w *writer) columns() {
	across := func(l *layout) int { return numeric.CeilDiv(l.Lines.Inner, l.pack) }
	line, group := w.divide(w.timesPlus(w.block(), itoa(threads), w.thread()), "across", across)
	w.do("@!" + w.below(line, w.number("lines", func(l *layout) int { return l.Lines.Outer * l.Lines.Parts() })) + " ret")
	p := w.part(line)
	perThread, perElement := w.spacing(isAligned, across)
	columns, states := make([]string, w.pack), make([][]string, w.pack)
	for j := range columns {
		columns[j] = w.timesPlus(perElement, itoa(j), w.timesPlus(group, perThread, "0"))
		for _, s := range w.States {
			states[j] = append(states[j], w.start(s.Next.Type, s.First, p, w.least(columns[j], w.plus(p.inner, "-1"))))
		}
	}
	w.repeat(itoa(w.packs), p.length, func(counter string) {
		packs := make([]pack, w.packs)
		turn := func(u int) string { return w.plus(counter, itoa(u)) }
		for u := range packs {
			row := func() string { return w.timesPlus(turn(u), p.inner, p.start) }
			packs[u].first = func() string { return w.plus(row(), columns[0]) }
			for _, i := range columns {
				number := func() string { return w.plus(row(), i) }
				packs[u].elements = append(packs[u].elements, w.newElement(number, func() string {
					// A column beyond the last is never stored, but must not fail a check or store a scan.
					valid := w.below(turn(u), p.length)
					if w.scans() || len(w.Blocks) > 1 {
						valid = w.both(w.both(valid, w.below(i, p.inner)), w.below(number(), w.length()))
					}
					return valid
				}))
			}
		}
		w.fetch(packs)
		for u, pack := range packs {
			for j, e := range pack.elements {
				w.advance(e, w.convert(ir.Int32, w.index, turn(u)), states[j])
			}
		}
		w.emit(packs, w.below(turn(w.packs-1), p.length), w.parts)
	})
	for o, out := range w.Outputs {
		for j := 0; j < w.pack && out.PerLine; j++ {
			var values []string
			for _, v := range out.Parts {
				values = append(values, states[j][w.Kept(v).Index])
			}
			w.finish(o, out.Parts[0].Type, values, w.timesPlus(line, p.inner, columns[j]), w.below(columns[j], p.inner))
		}
	}
}

// advance takes the states of a column through one element.
func (w *writer) advance(e *element, turn string, states []string) {
	for _, v := range w.Values {
		switch v.Op {
		case ir.Turn:
			e.values[v.ID] = turn
		case ir.Previous:
			e.values[v.ID] = states[v.Index]
		}
	}
	update := func() {
		w.compute(e)
		for i, s := range w.States {
			w.do("@"+e.valid()+" mov"+suffix(s.Next.Type), states[i], w.operand(e, s.Next))
		}
	}
	if len(w.Blocks) > 1 {
		w.when(e.valid(), update)
	} else {
		update()
	}
}
