package ptx

import (
	"fmt"

	"github.com/gopherscope/gopherscope/stdlib/fft/internal/radix"
)

// Entry is the name of every kernel.
const Entry = "fft"

// A seat is a thread's place in its block. Neighbouring threads take what lies side by side in memory.
type seat struct {
	line, rank string // in the block, and in the line's team
	number     string // of the line in the array; the last, for a thread beyond that
	inside     string
	columns    bool
}

// A share is a butterfly that a thread holds. A thread that is left over repeats the last one, and stores nothing.
type share struct {
	index
	own    string // the predicate that it is not left over
	values []value
}

// at returns where a value lies in the line before its stage, and after the last stage.
func (s share) at(j int) index { return s.moved(j * s.span) }

type writer struct {
	*Plan
	assembler
	seat     seat
	shares   []share
	shared   bool // shared memory has been used
	twiddles []complex128
}

// Write returns the kernel, and the table that it wants as Twiddles.
func (p *Plan) Write() (text string, twiddles []complex128) {
	w := &writer{Plan: p, twiddles: []complex128{1}}
	w.assembler = assembler{float: "f" + itoa(4*p.Size), registers: map[byte]int{}, known: map[string]string{}}
	w.sit(p.ColumnsIn)
	w.deal(p.radices[0], w.reader())
	if p.Padded > p.Core {
		w.convolve()
	} else {
		w.transform(p.stages(false))
	}
	w.finish()
	return fmt.Sprintf(`.version 7.0
.target sm_70
.address_size 64
.extern .shared .align 16 .b8 tile[];
.visible .entry %s(.param .align 8 .b8 words[%d]) .maxntid %d, 1, 1 .minnctapersm %d
{
.reg .b32 %%r<%d>;
.reg .b64 %%d<%d>;
.reg .%s %%f<%d>;
.reg .pred %%p<%d>;
%sret;
}
`, Entry, 8*Words, p.Threads(), p.residents(), w.registers[word]+1, w.registers[long]+1, w.float, w.registers[floating]+1,
		w.registers[predicate]+1, &w.text), w.twiddles
}

func (w *writer) sit(columns bool) {
	s, thread := seat{columns: columns}, w.op(word, "mov.u32", "%tid.x")
	if columns {
		s.rank, s.line = w.divide(thread, w.Width)
	} else {
		s.line, s.rank = w.divide(thread, w.team)
	}
	number := w.op(long, "mad.wide.u32", w.op(word, "mov.u32", "%ctaid.x"), itoa(w.Width), w.op(long, "cvt.u64.u32", s.line))
	s.inside = w.op(predicate, "setp.lt.u64", number, w.argument(Lines))
	s.number = w.op(long, "min.u64", number, w.op(long, "sub.u64", w.argument(Lines), "1"))
	w.seat = s
}

// deal gives the thread its butterflies of a stage.
func (w *writer) deal(r int, element func(i index) value) {
	count := w.Padded / r
	w.shares = nil
	for first := 0; first < count; first += w.team {
		s := share{index: index{w.op(word, "add.u32", w.seat.rank, itoa(first)), count, 1, 0}}
		if first+w.team > count {
			s.own, s.register = w.op(predicate, "setp.lt.u32", s.register, itoa(count)), w.op(word, "min.u32", s.register, itoa(count-1))
		}
		for j := range r {
			s.values = append(s.values, element(s.at(j)))
		}
		w.shares = append(w.shares, s)
	}
}

// each visits the values of the thread, before the first stage or after the last.
func (w *writer) each(visit func(i index, v *value, own string)) {
	for _, s := range w.shares {
		for j := range s.values {
			visit(s.at(j), &s.values[j], s.own)
		}
	}
}

// reader returns what gives the elements of the complex transform. An inverse is the forward one between conjugates.
func (w *writer) reader() func(i index) value {
	in := w.lineOf(In, InnerIn, w.seat.number, w.Length, w.ColumnsIn, w.RealIn)
	in.crooked = !w.Aligned
	halved := w.Core < w.N
	read := func(i index) value {
		if w.Inverse {
			return w.conj(w.load(in, i))
		}
		return w.load(in, i)
	}
	return func(i index) value {
		switch {
		case i.offset >= w.Core:
			return value{}
		case halved && w.RealIn && !w.ColumnsIn && w.Aligned && w.Length%2 == 0:
			return w.load(in.paired(), i)
		case halved && w.RealIn:
			return value{w.load(in, i.doubled()).re, w.load(in, i.doubled().moved(1)).re}
		case !w.RealOut:
			return read(i)
		}
		if i.offset+i.span > w.Core { // what lies beyond is multiplied by zero, and must only be in reach
			i.span = w.Core - i.offset
			i.register = w.op(word, "min.u32", i.register, itoa(i.span-1))
		}
		z, mirror := read(i), read(i.from(w.Core))
		if i.offset == 0 { // the frequencies that are their own mirrors count as real
			first := w.op(predicate, "setp.eq.u32", i.register, "0")
			for _, v := range []*value{&z, &mirror} {
				v.im = w.op(floating, "selp."+w.float, w.number(0), w.held(v.im), first)
			}
		}
		if !halved {
			return w.plus(z, w.conj(mirror))
		}
		low, _ := w.untangle(i, z, mirror)
		return low
	}
}

// untangle returns frequencies i and i + N/2 of a real line, from i and N/2 - i of its pairs. It is also its own inverse,
// between conjugates.
func (w *writer) untangle(i index, z, mirror value) (low, high value) {
	sum, odd := w.plus(z, w.conj(mirror)), w.times(w.minus(z, w.conj(mirror)), w.load(w.table(Halves, w.Core), i))
	return w.weigh(sum, 0.5, odd), w.weigh(sum, 0.5, w.minus(value{}, odd))
}

// transform takes the shares through all stages.
func (w *writer) transform(radices []int) {
	done := 1
	for stage, r := range radices {
		if done > 1 {
			w.twiddle(done, r)
		}
		for k, s := range w.shares {
			w.shares[k].values = w.butterfly(s.values)
		}
		if stage+1 < len(radices) {
			w.exchange(done, r, radices[stage+1])
		}
		done *= r
	}
}

// twiddle multiplies value j of butterfly b by exp(-2πi·j·(b mod done)/(done·r)).
func (w *writer) twiddle(done, r int) {
	const loaded = 4 // the first few factors, and every so many; the others are products of two
	offsets := make([]int, r)
	for j := 1; j < r; j++ {
		if j < loaded || j%loaded == 0 {
			offsets[j] = len(w.twiddles)
			for k := range done {
				w.twiddles = append(w.twiddles, radix.Turn(j*k, done*r))
			}
		}
	}
	for _, s := range w.shares {
		_, k := w.divide(s.register, done)
		factors := make([]value, r)
		for j := 1; j < r; j++ {
			if offsets[j] > 0 {
				factors[j] = w.load(w.table(Twiddles, len(w.twiddles)), index{k, done, 1, offsets[j]})
			} else {
				factors[j] = w.times(factors[j%loaded], factors[j-j%loaded])
			}
			s.values[j] = w.times(s.values[j], factors[j])
		}
	}
}

// share lets threads write to shared memory, once all have read what was there, and then read it.
func (w *writer) share(write func()) {
	if w.shared {
		w.emit("bar.sync 0")
	}
	write()
	w.emit("bar.sync 0")
	w.shared = true
}

// exchange passes the results of a stage of radix r to the next. Before the last, threads move to suit the output.
func (w *writer) exchange(done, r, next int) {
	group, gap, columns := done*r, w.gap(done, r), w.seat.columns
	if group*next == w.Padded {
		columns = w.ColumnsOut
	}
	w.share(func() {
		for _, s := range w.shares {
			g, k := w.divide(s.register, done)
			for j, v := range s.values {
				w.put(w.inShared(w.seat, index{w.scaled(g, group+gap, k), 0, 1, j * done}, columns), v, s.own)
			}
		}
	})
	w.sit(columns)
	w.deal(next, func(i index) value {
		if gap > 0 {
			g, _ := w.divide(i.register, group)
			i.register, i.offset = w.scaled(g, gap, i.register), i.offset+i.offset/group*gap
		}
		return w.get(w.inShared(w.seat, i, columns), "")
	})
}

// convolve is Bluestein's method, with no trip to global memory between its two transforms.
func (w *writer) convolve() {
	chirp, spectrum := w.table(Chirp, w.Core), w.table(Spectrum, w.Padded)
	w.each(func(i index, v *value, _ string) { *v = w.times(*v, w.load(chirp, i)) })
	w.transform(w.stages(false))
	w.each(func(i index, v *value, _ string) { *v = w.conj(w.times(*v, w.load(spectrum, i))) })
	w.transform(w.stages(true))
	w.each(func(i index, v *value, _ string) { *v = w.times(w.conj(*v), w.load(chirp, i)) })
}

// finish stores the results.
func (w *writer) finish() {
	out := w.lineOf(Out, InnerOut, w.seat.number, w.Keep, w.ColumnsOut, w.RealOut)
	halved, scale := w.Core < w.N, 1/float64(w.N)
	if halved && w.RealOut {
		scale *= 2
	}
	write := func(to line, i index, v value, when string) {
		if w.Inverse {
			v = w.weigh(w.conj(v), scale, value{})
		}
		w.store(to, i, v, w.both(when, w.seat.inside))
	}
	results := func(visit func(i index, v value, when string)) {
		w.each(func(i index, v *value, own string) {
			if p, never := w.below(i, w.Core); !never {
				visit(i, *v, w.both(p, own))
			}
		})
	}
	if w.Rest > 0 {
		w.betweenSteps()
	}
	if halved && w.RealIn {
		w.share(func() {
			results(func(i index, v value, when string) {
				w.put(w.inShared(w.seat, i, w.ColumnsOut), v, when)
				if i.offset == 0 {
					w.put(w.inShared(w.seat, i.moved(w.Core), w.ColumnsOut), v, w.both(when, w.op(predicate, "setp.eq.u32", i.register, "0")))
				}
			})
		})
	}
	results(func(i index, v value, when string) {
		switch {
		case !halved:
			write(out, i, v, when)
		case w.RealIn:
			reach, _ := w.below(i, w.Core)
			low, high := w.untangle(i, v, w.get(w.inShared(w.seat, i.from(w.Core), w.ColumnsOut), reach))
			write(out, i, low, when)
			write(out, i.moved(w.Core), high, when)
		case w.ColumnsOut:
			write(out, i.doubled(), value{re: v.re}, when)
			write(out, i.doubled().moved(1), value{re: w.neg(v.im)}, when)
		default:
			write(out.paired(), i, v, when)
		}
	})
}

// betweenSteps multiplies result k of column c by exp(-2πi·ck/(N·Rest)). With k = b + j·count, that is the product of a
// factor for b and one for j, which makes the table small.
func (w *writer) betweenSteps() {
	count, r, first := w.shares[0].span, len(w.shares[0].values), len(w.twiddles)
	for c := range w.Rest {
		for b := range count {
			w.twiddles = append(w.twiddles, radix.Turn(c*b, w.N*w.Rest))
		}
		for j := range r {
			w.twiddles = append(w.twiddles, radix.Turn(c*j*count, w.N*w.Rest))
		}
	}
	column, factors := w.seat.number, w.table(Twiddles, len(w.twiddles))
	if w.ColumnsOut {
		column = w.op(long, "div.u64", column, w.argument(InnerOut))
	}
	factors.start = w.op(long, "mad.lo.u64", w.op(long, "rem.u64", column, itoa(w.Rest)), itoa((count+r)*w.Size), factors.start)
	for _, s := range w.shares {
		common := w.load(factors, s.moved(first))
		for j, v := range s.values {
			if s.values[j] = w.times(v, common); j > 0 {
				s.values[j] = w.times(s.values[j], w.load(factors, index{"0", 1, 1, first + count + j}))
			}
		}
	}
}
