package x86

import (
	"runtime"
	"sync"
	"unsafe"

	"golang.org/x/sys/cpu"
	"golang.org/x/sys/unix"
)

// Usable reports whether this processor has the instructions, and the system lets a program run what it has written.
var Usable = sync.OnceValue(func() bool {
	if !cpu.X86.HasAVX2 || !cpu.X86.HasFMA {
		return false
	}
	_, err := load(assembler{0xc3})
	return err == nil
})

// A routine is machine code in memory that can be run but not written. The memory goes back when it is unreachable.
type routine struct{ memory []byte }

func load(code assembler) (*routine, error) {
	memory, err := unix.Mmap(-1, 0, len(code), unix.PROT_READ|unix.PROT_WRITE, unix.MAP_PRIVATE|unix.MAP_ANON)
	if err != nil {
		return nil, err
	}
	copy(memory, code)
	r := &routine{memory}
	runtime.AddCleanup(r, func(memory []byte) { _ = unix.Munmap(memory) }, memory)
	return r, unix.Mprotect(memory, unix.PROT_READ|unix.PROT_EXEC)
}

func (r *routine) run(pointer unsafe.Pointer, count int, scratch unsafe.Pointer) {
	call(&r.memory[0], pointer, count, scratch)
	runtime.KeepAlive(r)
}
