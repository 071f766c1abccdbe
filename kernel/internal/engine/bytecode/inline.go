package bytecode

import (
	"slices"
	"sync"
	"sync/atomic"
	"unsafe"
	"weak"

	"github.com/gopherscope/gopherscope/kernel/internal/guard"
)

// A small function is written out in its callers, behind a check that its slot still holds it, if that leaves it no
// calls, or if it calls only itself and holds only numbers. Any other would keep its garbage until its caller returns.
// This is done at a caller's first call, when the slots are filled.
const (
	maxInlined = 80 // instructions of a callee
	maxGrowth  = 2000
	maxNesting = 3
)

var inliners struct {
	sync.Mutex
	list []weak.Pointer[function]
}

// forgetInlining makes functions look at their callees afresh, since a new cell may replace those.
// They would be right without it, but slower, and would keep the old code's variables alive.
func forgetInlining() {
	inliners.Lock()
	defer inliners.Unlock()
	for _, caller := range inliners.list {
		if f := caller.Value(); f != nil {
			f.prepared.Store(nil)
		}
	}
	inliners.list = nil
}

// noteInlining lists a function for forgetInlining.
func noteInlining(f *function) {
	inliners.Lock()
	defer inliners.Unlock()
	inliners.list = append(inliners.list, weak.Make(f))
}

// inline returns a function's body with its callees written out, and theirs, to so many levels.
func (f *function) inline(levels int) body {
	b := f.plain
	b.constants = slices.Clip(b.constants)
	b.code = rewrite(f.plain.code, func(i int, out []instruction) []instruction {
		in := f.plain.code[i]
		value, callee := in.call.target()
		if callee == nil || levels == 0 || len(out) > i+maxGrowth {
			return append(out, in)
		}
		inner, ok := callee.inlinable(levels-1, in.call.place)
		if !ok {
			return append(out, in)
		}
		at, shift := int32(len(out)), b.include(inner)
		check := instruction{op: opHolds, b: b.pointer(unsafe.Pointer(in.call.place)), c: b.pointer(value), yes: ^(at + 3), no: ^(at + 1), site: in.site}
		otherwise := in
		otherwise.call = nil // it is rare, and so no reason not to inline the caller
		out = append(out, check, otherwise, instruction{op: opJump, yes: int32(i + 1), no: int32(i + 1), site: in.site})
		return writeOut(out, in, inner.code, callee.firstParam, shift)
	})
	return b
}

// target returns the function value that a call would reach now, and its code, if that is the machine's and is small.
func (k *call) target() (unsafe.Pointer, *function) {
	if k == nil || k.place == nil {
		return nil, nil
	}
	value := atomic.LoadPointer(k.place)
	if c := closureOf(value); c != nil && !guard.IsCallback(value) && len(c.free) == 0 && len(c.plain.code) <= maxInlined {
		return value, c.function
	}
	return nil, nil
}

// inlinable returns the code to write out for a function that is kept at a place, if there is any.
func (f *function) inlinable(levels int, place *unsafe.Pointer) (body, bool) {
	if slices.ContainsFunc(f.plain.code, func(in instruction) bool { _, callee := in.call.target(); return in.call != nil && callee == nil }) {
		return body{}, false
	}
	b := f.inline(levels)
	for len(b.code) > maxInlined {
		levels--
		b = f.inline(levels)
	}
	return b, !slices.ContainsFunc(b.code, func(in instruction) bool { return in.call != nil && (b.holds || in.call.place != place) })
}

// include makes room for the registers of another body, and returns where they start.
func (b *body) include(other body) (shift reg) {
	shift = reg(0).plus(b.size)
	b.size, b.holds = b.size+other.size, b.holds || other.holds
	for _, k := range other.constants {
		b.constants = append(b.constants, constant{k.to + shift, k.value})
	}
	return shift
}

// pointer returns a new register that holds p.
func (b *body) pointer(p unsafe.Pointer) reg {
	to := firstReg.plus(b.size)
	b.size, b.constants = b.size+1, append(b.constants, constant{to, guard.Register{Pointer: p}})
	return to
}

// writeOut appends a callee's code in place of a call. Unless a closure knows the callee's registers,
// the code reads the arguments and writes the results where the caller has them.
func writeOut(out []instruction, call instruction, code []instruction, firstParam, shift reg) []instruction {
	var args, results []move
	for _, m := range call.call.args {
		args = append(args, move{m.to + firstParam + shift, m.from, m.class})
	}
	for _, m := range call.call.results {
		results = append(results, move{m.to, m.from + shift, m.class})
	}
	renamed := map[reg]reg{}
	if !slices.ContainsFunc(code, func(in instruction) bool { return in.do != nil && !in.blind() }) {
		for _, m := range args {
			renamed[m.to] = m.from
		}
		for _, m := range results {
			renamed[m.from] = m.to
		}
		args, results = nil, nil
	}
	operand := func(word reg) reg {
		word += shift
		if to, ok := renamed[word/stride*stride+firstReg]; ok {
			return to - firstReg + word%stride
		}
		return word
	}
	copyAll := func(moves []move) {
		for _, m := range moves {
			in := m.instruction()
			in.site = call.site
			out = append(out, in)
		}
	}

	copyAll(args)
	if code[len(code)-1].op == opReturn {
		code = code[:len(code)-1]
	}
	start, end := int32(len(out)), int32(len(out)+len(code))
	for _, in := range code {
		in.a, in.b, in.c, in.shift = operand(in.a), operand(in.b), operand(in.c), in.shift+shift
		in.yes, in.no, in.site = ^(start + in.yes), ^(start + in.no), within(in.site, call.site)
		if in.op == opReturn {
			in.op, in.yes, in.no = opJump, ^end, ^end
		}
		out = append(out, in)
	}
	copyAll(results)
	return out
}

// blind reports whether an instruction's closure, if it has one, only panics.
func (i *instruction) blind() bool {
	return i.op == opCheckNil || i.op == opCheckShift || i.op >= opAdd && i.op <= opRemUnsigned
}

// within returns a site as it is reached through a call.
func within(site, call *guard.Site) *guard.Site {
	if site == nil {
		return call
	}
	inner := *site
	inner.Caller = within(site.Caller, call)
	return &inner
}
