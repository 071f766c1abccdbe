package ptx

import "fmt"

// An index is scale*register + offset, where the register is below span.
type index struct {
	register            string
	span, scale, offset int
}

func (i index) moved(by int) index { return index{i.register, i.span, i.scale, i.offset + by} }
func (i index) doubled() index     { return index{i.register, i.span, 2 * i.scale, 2 * i.offset} }

// from returns n - i.
func (i index) from(n int) index { return index{i.register, i.span, -i.scale, n - i.offset} }

// below returns the predicate that i < n, or that it never is.
func (w *writer) below(i index, n int) (p string, never bool) {
	first, last := i.offset, i.offset+i.scale*(i.span-1)
	if max(first, last) < n || min(first, last) >= n {
		return "", first >= n
	}
	return w.op(predicate, "setp.lt.s32", w.scaled(i.register, i.scale, itoa(i.offset)), itoa(n)), false
}

// A line is elements in global memory.
type line struct {
	start        string
	step         string // bytes between elements, or "" if they are adjacent
	size, length int
	real         bool
	crooked      bool // its complex numbers are not aligned
}

func (w *writer) argument(index int) string {
	return w.op(long, "ld.param.u64", fmt.Sprintf("[words+%d]", 8*index))
}

func (w *writer) table(argument, length int) line {
	return line{start: w.op(long, "cvta.to.global.u64", w.argument(argument)), size: w.Size, length: length}
}

// lineOf returns the line of an array with the given number. The argument inner counts only for columns.
func (w *writer) lineOf(array, inner int, number string, length int, columns, isReal bool) line {
	l := w.table(array, length)
	if l.real = isReal; isReal {
		l.size /= 2
	}
	if !columns {
		l.start = w.op(long, "mad.lo.u64", number, itoa(length*l.size), l.start)
		return l
	}
	l.step = w.op(long, "mul.lo.u64", w.argument(inner), itoa(l.size))
	before := w.op(long, "mul.lo.u64", w.op(long, "div.u64", number, w.argument(inner)), itoa(length-1))
	l.start = w.op(long, "mad.lo.u64", before, l.step, w.op(long, "mad.lo.u64", number, itoa(l.size), l.start))
	return l
}

// paired views adjacent real numbers as complex ones.
func (l line) paired() line { return line{start: l.start, size: 2 * l.size, length: l.length / 2} }

func (w *writer) address(l line, i index) string {
	if l.step == "" {
		return fmt.Sprintf("[%s+%d]", w.op(long, "mad.wide.s32", i.register, itoa(i.scale*l.size), l.start), i.offset*l.size)
	}
	first := w.op(long, "mad.lo.s64", w.op(long, "mad.wide.s32", i.register, itoa(i.scale), "0"), l.step, l.start)
	return "[" + w.op(long, "mad.lo.s64", l.step, itoa(i.offset), first) + "]"
}

// load gives zero beyond the line's end.
func (w *writer) load(l line, i index) value {
	p, never := w.below(i, l.length)
	if never {
		return value{}
	}
	part := func() string {
		x := w.fresh(floating)
		if p != "" {
			w.emit("mov.%s %s, %s", w.float, x, w.number(0))
		}
		return x
	}
	if l.crooked && !l.real {
		l.real = true
		re := w.load(l, i).re
		l.start = w.op(long, "add.u64", l.start, itoa(l.size/2))
		return value{re, w.load(l, i).re}
	}
	v, at := value{re: part()}, w.address(l, i)
	if l.real {
		w.emit("%sld.global.nc.%s %s, %s", guard(p), w.float, v.re, at)
	} else {
		v.im = part()
		w.emit("%sld.global.nc.v2.%s {%s, %s}, %s", guard(p), w.float, v.re, v.im, at)
	}
	return v
}

// store does nothing beyond the line's end, or where the predicate is false.
func (w *writer) store(l line, i index, v value, when string) {
	p, never := w.below(i, l.length)
	switch {
	case never:
	case l.real:
		w.emit("%sst.global.%s %s, %s", guard(w.both(p, when)), w.float, w.address(l, i), w.held(v.re))
	default:
		w.emit("%sst.global.v2.%s %s, {%s, %s}", guard(w.both(p, when)), w.float, w.address(l, i), w.held(v.re), w.held(v.im))
	}
}

// inShared returns the address of an element of a line in shared memory. Columns are interleaved.
func (w *writer) inShared(s seat, i index, interleaved bool) string {
	step, pitch := w.Size, w.pitch()*w.Size
	if interleaved {
		step, pitch = w.Width*w.Size, w.Size
	}
	start := w.op(long, "mad.wide.s32", s.line, itoa(pitch), w.op(long, "mov.u64", "tile"))
	return fmt.Sprintf("[%s+%d]", w.op(long, "mad.wide.s32", i.register, itoa(i.scale*step), start), i.offset*step)
}

func (w *writer) put(address string, v value, when string) {
	w.emit("%sst.shared.v2.%s %s, {%s, %s}", guard(when), w.float, address, w.held(v.re), w.held(v.im))
}

func (w *writer) get(address, when string) value {
	v := value{w.fresh(floating), w.fresh(floating)}
	w.emit("%sld.shared.v2.%s {%s, %s}, %s", guard(when), w.float, v.re, v.im, address)
	return v
}
