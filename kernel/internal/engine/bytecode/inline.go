package bytecode

import (
	"slices"
	"sync"
	"sync/atomic"
	"unsafe"
	"weak"

	"github.com/gopherscope/gopherscope/kernel/internal/guard"
)

// A function that calls nothing is written out in its callers, behind a check that its slot still holds it. That is
// done at a caller's first call, when the slots are filled.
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
			f.inlined.Store(nil)
		}
	}
	inliners.list = nil
}

// inline returns the body to run. depth counts the callers that are being inlined into.
func (f *function) inline(depth int) *body {
	if b := f.inlined.Load(); b != nil {
		return b
	}
	b, tried := f.plain, false
	b.constants = slices.Clip(b.constants)
	b.code = rewrite(f.plain.code, func(i int, out []instruction) []instruction {
		in := f.plain.code[i]
		if in.call == nil || in.call.place == nil || depth == maxNesting || len(out) > i+maxGrowth {
			return append(out, in)
		}
		value := atomic.LoadPointer(in.call.place)
		callee := closureOf(value)
		if callee == nil || guard.IsCallback(value) || callee.function == f || len(callee.free) > 0 || len(callee.plain.code) > maxInlined {
			return append(out, in)
		}
		tried = true
		inner := callee.inline(depth + 1)
		if len(inner.code) > maxInlined || slices.ContainsFunc(inner.code, func(in instruction) bool { return in.call != nil }) {
			return append(out, in)
		}
		return b.writeOut(out, in, int32(i+1), value, callee.firstParam, inner)
	})
	if !tried {
		b = f.plain
	}
	if depth == 0 {
		f.inlined.Store(&b)
	}
	if depth == 0 && tried {
		inliners.Lock()
		defer inliners.Unlock()
		inliners.list = append(inliners.list, weak.Make(f))
	}
	return &b
}

// writeOut appends a callee's code in place of a call. after is the place of the next instruction in the old code.
func (b *body) writeOut(out []instruction, in instruction, after int32, value unsafe.Pointer, firstParam reg, callee *body) []instruction {
	k, place, expected, shift := in.call, firstReg.plus(b.size), firstReg.plus(b.size+1), reg(0).plus(b.size+2)
	b.size, b.holds = b.size+2+callee.size, true
	b.constants = append(b.constants, constant{place, guard.Register{Pointer: unsafe.Pointer(k.place)}}, constant{expected, guard.Register{Pointer: value}})
	for _, c := range callee.constants {
		b.constants = append(b.constants, constant{c.to + shift, c.value})
	}
	add := func(next instruction) {
		if next.site == nil {
			next.site = in.site
		}
		out = append(out, next)
	}
	add(instruction{op: opHolds, b: place, c: expected, yes: ^int32(len(out) + 3), no: ^int32(len(out) + 1)})
	in.call = nil // it is rare, and so no reason not to inline the caller
	add(in)
	add(instruction{op: opJump, yes: after, no: after})
	for _, m := range k.args {
		add(move{m.to + firstParam + shift, m.from, m.class}.instruction())
	}
	code := callee.code
	if code[len(code)-1].op == opReturn {
		code = code[:len(code)-1]
	}
	start, end := int32(len(out)), int32(len(out)+len(code))
	for _, next := range code {
		next.a, next.b, next.c, next.shift = next.a+shift, next.b+shift, next.c+shift, next.shift+shift
		next.yes, next.no, next.site = ^(start + next.yes), ^(start + next.no), within(next.site, in.site)
		if next.op == opReturn {
			next.op, next.yes, next.no = opJump, ^end, ^end
		}
		add(next)
	}
	for _, m := range k.results {
		add(move{m.to, m.from + shift, m.class}.instruction())
	}
	return out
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
