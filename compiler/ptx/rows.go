package ptx

import (
	"fmt"

	"github.com/gopherscope/gopherscope/compiler/ir"
)

// A tally is what a thread has made of its elements for one output: a value, and for a search where that was.
type tally struct{ value, at string }

// rows gives a team of threads a part of a line. A team is a block, or a power of two of the threads of a warp.
// All threads go round the loop together, so that they can exchange values.
func (w *writer) rows() {
	size := w.number("team", func(l *layout) int { return l.team })
	id := w.timesPlus(w.block(), itoa(threads), w.thread())
	member := w.once(w.index, "and"+untyped(w.index), id, w.plus(size, "-1"))
	team := w.once(w.index, "shr"+suffix(w.index), id, w.typedNumber(ir.Uint32, "team shift", func(l *layout) int { return log2(l.team) }))
	teams := w.number("teams", func(l *layout) int { return l.Lines.Outer * l.Lines.Parts() * l.Lines.Inner })
	live := w.below(team, teams)
	line, i := w.divide(w.least(team, w.plus(teams, "-1")), "inner", func(l *layout) int { return l.Lines.Inner })
	p := w.part(line)
	perThread, perElement := w.spacing(func(l *layout) bool { return l.evenRows() || l.scans() }, func(l *layout) int { return l.team })
	own, start := w.timesPlus(member, perThread, "0"), w.plus(p.start, i)
	tallies := make([]tally, len(w.Outputs))
	for o, out := range w.Outputs {
		t := out.Parts[0].Type
		if tallies[o].value = w.start(t, out.Fold.Identity(t), p, i); out.Fold.Finds() {
			tallies[o].at = w.variable(w.index, own)
		}
	}
	w.repeat(w.timesPlus(size, itoa(w.pack*w.packs), "0"), w.number("span", func(l *layout) int { return l.Lines.Span }), func(counter string) {
		turn := func(u, j int) string {
			return w.timesPlus(perElement, itoa(j), w.timesPlus(size, itoa(u*w.pack), w.plus(counter, own)))
		}
		packs := make([]pack, w.packs)
		for u := range packs {
			packs[u].first = func() string { return w.plus(turn(u, 0), start) }
			for j := range w.pack {
				valid := func() string { return w.below(turn(u, j), p.length) }
				if w.scans() {
					valid = func() string { return w.both(live, w.below(turn(u, j), p.length)) }
				}
				packs[u].elements = append(packs[u].elements, w.newElement(func() string { return w.timesPlus(turn(u, j), p.inner, start) }, valid))
			}
		}
		w.fetch(packs)
		for u, pack := range packs {
			for j, e := range pack.elements {
				w.compute(e)
				for o := 0; o < len(w.Outputs) && !w.scans(); o++ {
					w.take(w.Outputs[o], tallies[o], tally{w.operand(e, w.Outputs[o].Parts[0]), turn(u, j)}, e.valid(), false)
				}
			}
		}
		if w.scans() {
			w.scan(packs[0], tallies[0].value, size, member)
		}
	})
	if w.scans() {
		return
	}
	w.meet(tallies, size)
	first := w.both(live, w.below(member, "1"))
	for o, out := range w.Outputs {
		if out.Fold.Finds() {
			w.finish(o, w.index, []string{tallies[o].at}, team, first)
		} else {
			w.finish(o, out.Parts[0].Type, []string{tallies[o].value}, team, first)
		}
	}
}

// take folds another tally into one, if a predicate holds. Unless the other may be earlier, it comes after all in the one.
func (w *writer) take(out ir.Output, into, other tally, valid string, mayBeEarlier bool) {
	t, op := out.Parts[0].Type, out.Fold.Op()
	if !out.Fold.Finds() {
		w.do("@"+valid+" mov"+suffix(t), into.value, w.apply(op, t, into.value, other.value))
		return
	}
	beats := func(a, b string) string {
		relation := map[ir.Op]string{ir.Min: "setp.lt", ir.Max: "setp.gt"}[op]
		if !t.IsFloat() {
			return w.get(ir.Bool, relation+suffix(t), a, b)
		}
		return w.apply(ir.And, ir.Bool, w.get(ir.Bool, relation+"u"+suffix(t), a, b), w.apply(ir.Equal, t, b, b))
	}
	wins := beats(other.value, into.value)
	if mayBeEarlier {
		wins = w.apply(ir.Or, ir.Bool, wins, w.apply(ir.AndNot, ir.Bool, w.apply(ir.Less, w.index, other.at, into.at), beats(into.value, other.value)))
	}
	wins = w.apply(ir.And, ir.Bool, wins, valid)
	w.do("@"+wins+" mov"+suffix(t), into.value, other.value)
	w.do("@"+wins+" mov"+suffix(w.index), into.at, other.at)
}

// shuffle returns the value of another thread of the warp.
func (w *writer) shuffle(mode string, t ir.Type, v, lane string) string {
	bound := "31"
	if mode == "up" {
		bound = "0"
	}
	word := func(t ir.Type, x string) string { return w.get(t, "shfl.sync."+mode+".b32", x, lane, bound, "-1") }
	if t.Size() < 8 {
		return word(t, v)
	}
	low, high := w.register(ir.Uint32), w.register(ir.Uint32)
	w.do("mov.b64", "{"+low+", "+high+"}", v)
	return w.get(t, "mov.b64", "{"+word(ir.Uint32, low)+", "+word(ir.Uint32, high)+"}")
}

// meet leaves the tallies of a whole team in its first thread.
func (w *writer) meet(tallies []tally, size string) {
	const warps = threads / warp
	fmt.Fprintf(&w.declarations, ".shared .align 16 .b8 tallies[%d];\n", 16*warps*len(tallies))
	shared := func(instruction, which string) {
		for o, out := range w.Outputs {
			at := w.step(w.once(ir.Uint64, "mov.u64", "tallies"), w.timesPlus(which, "2", itoa(2*warps*o)), 8)
			if w.transfer(instruction, out.Parts[0].Type, at, []string{tallies[o].value}); out.Fold.Finds() {
				w.transfer(instruction, w.index, w.once(ir.Uint64, "add.u64", at, "8"), []string{tallies[o].at})
			}
		}
	}
	// Each round doubles the threads that a tally stands for. After those of a warp, every warp has the tallies of all.
	w.repeat("1", w.number("rounds", func(l *layout) int { return log2(l.team) }), func(round string) {
		w.when(w.get(ir.Bool, "setp.eq"+suffix(w.index), round, itoa(log2(warp))), func() {
			leads := w.below(w.once(w.index, "and"+untyped(w.index), w.thread(), itoa(warp-1)), "1")
			shared("@"+leads+" st.shared", w.once(w.index, "shr"+suffix(w.index), w.thread(), itoa(log2(warp))))
			w.do("bar.sync", "0")
			shared("ld.shared", w.once(w.index, "and"+untyped(w.index), w.thread(), itoa(warps-1)))
		})
		distance := w.get(ir.Uint32, "shl.b32", "1", w.get(ir.Uint32, "rem.u32", w.convert(ir.Uint32, w.index, round), itoa(log2(warp))))
		for o, out := range w.Outputs {
			other := tally{value: w.shuffle("bfly", out.Parts[0].Type, tallies[o].value, distance)}
			if out.Fold.Finds() {
				other.at = w.shuffle("bfly", w.index, tallies[o].at, distance)
			}
			w.take(out, tallies[o], other, w.below("1", size), true)
		}
	})
}

// scan stores the running sums of a team's packs, and adds their total to the carry.
func (w *writer) scan(p pack, carry, size, member string) {
	out := w.Outputs[0]
	t := out.Parts[0].Type
	zero := w.constant(t, 0)
	sums, sum := map[*element]string{}, ""
	for _, e := range p.elements {
		if x := w.choose(t, e.valid(), w.operand(e, out.Parts[0]), zero); sum == "" {
			sum = x
		} else {
			sum = w.apply(ir.Add, t, sum, x)
		}
		sums[e] = sum
	}
	earlier := func(distance int) string {
		return w.choose(t, w.below(member, itoa(distance)), zero, w.shuffle("up", t, sum, itoa(distance)))
	}
	for distance := 1; distance < warp; distance *= 2 {
		sum = w.apply(ir.Add, t, earlier(distance), sum)
	}
	before := w.apply(ir.Add, t, carry, earlier(1))
	last := w.convert(ir.Uint32, w.index, w.once(w.index, "or"+untyped(w.index), w.thread(), w.plus(size, "-1")))
	w.set(t, carry, w.apply(ir.Add, t, carry, w.shuffle("idx", t, sum, last)))
	w.emit([]pack{p}, p.elements[w.pack-1].valid(), func(out ir.Output, e *element) []string {
		return []string{w.convert(w.Accesses[out.Access].Type, t, w.apply(ir.Add, t, before, sums[e]))}
	})
}
