package core

import (
	"os"
	"unsafe"

	"golang.org/x/sys/unix"
)

// wantHugePages saves most of the faults in touching fresh memory, where the system gives such pages on request.
func wantHugePages(memory []byte) { _ = unix.Madvise(memory, unix.MADV_HUGEPAGE) }

// untouched returns how many bytes of some memory, which starts on a page, the system has yet to supply.
func untouched(memory []byte) (bytes int) {
	size := os.Getpagesize()
	present := make([]byte, len(memory)/size)
	if _, _, errno := unix.Syscall(unix.SYS_MINCORE, uintptr(unsafe.Pointer(&memory[0])), uintptr(len(present)*size), uintptr(unsafe.Pointer(&present[0]))); errno != 0 {
		return 0
	}
	for _, p := range present {
		bytes += size * int(^p&1)
	}
	return bytes
}
