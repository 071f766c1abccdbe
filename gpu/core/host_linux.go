package core

import "golang.org/x/sys/unix"

// wantHugePages saves most of the faults in touching fresh memory, where the system gives such pages on request.
func wantHugePages(memory []byte) { _ = unix.Madvise(memory, unix.MADV_HUGEPAGE) }
