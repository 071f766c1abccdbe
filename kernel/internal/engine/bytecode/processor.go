package bytecode

import (
	"runtime"
	"sync/atomic"
	"unsafe"

	"golang.org/x/sys/unix"

	"github.com/gopherscope/gopherscope/kernel/internal/guard"
)

// Code that is hot is translated, an instruction at a time, into the processor's own. That has no stack frame and calls
// nothing. It returns to Go for all that needs the runtime: a closure, a fault, a pointer that is written while the
// collector marks, and a request to stop, which it looks for at the head of each loop.

// A translation is a body in the processor's code.
type translation struct {
	entries []uintptr // the address of each instruction
}

// An entrance runs from an instruction on. It returns the place of one that it leaves to Go, or the complement of the
// place of a loop's head. The unnamed parameters push the others into registers that arithmetic does not need.
type entrance = func(_, _, _ uintptr, r registers, alarm *atomic.Bool, marking *uint32) int32

// translate returns nil if there is no translator for this processor, or if the system forbids new code.
func translate(code []instruction) *translation {
	if runtime.GOARCH != "amd64" {
		return nil
	}
	text, offsets := assembleAMD64(code)
	memory, err := unix.Mmap(-1, 0, len(text), unix.PROT_READ|unix.PROT_WRITE, unix.MAP_PRIVATE|unix.MAP_ANON)
	if err != nil {
		return nil
	}
	t := &translation{make([]uintptr, len(code))}
	runtime.AddCleanup(t, func(memory []byte) { _ = unix.Munmap(memory) }, memory)
	copy(memory, text)
	if unix.Mprotect(memory, unix.PROT_READ|unix.PROT_EXEC) != nil {
		return nil
	}
	for i, offset := range offsets {
		t.entries[i] = uintptr(unsafe.Pointer(&memory[offset]))
	}
	return t
}

// run executes a body until it returns.
func (b *body) run(frame *guard.Frame, r registers) {
	t, code := b.translation, b.code
	if t == nil {
		interpret(&code[0], frame, r)
		return
	}
	for at := int32(0); ; {
		if code[at].op > opReturn {
			entry := &t.entries[at] // a function value points to the address of its code
			if at = (*(*entrance)(unsafe.Pointer(&entry)))(0, 0, 0, r, guard.Alarm(frame), &writeBarrier.enabled); at < 0 {
				at = ^at
				pause(frame, code[at].site)
				continue
			}
		}
		switch in := &code[at]; in.op {
		case opReturn:
			runtime.KeepAlive(t)
			return
		case opDo:
			guard.Mark(frame, in.site)
			in.do(frame, registers{r.at(in.shift)})
		default:
			step(in, frame, r)
		}
		at++
	}
}

// pause heeds an interrupt, and by being a call lets the scheduler in.
//
//go:noinline
func pause(frame *guard.Frame, site *guard.Site) { guard.At(frame, site) }

// step interprets one instruction, which is not a branch.
//
//go:noinline
func step(in *instruction, frame *guard.Frame, r registers) {
	code := [3]instruction{*in, {op: opReturn}}
	interpret(&code[0], frame, r)
}
