package input

import (
	"math"

	"golang.org/x/sys/unix"
)

// physicalMemory returns the machine's memory.
func physicalMemory() int64 {
	n, err := unix.SysctlUint64("hw.memsize")
	if err != nil {
		return math.MaxInt64
	}
	return int64(n)
}

// mappedMemory returns the address space that the process already uses, which macOS does not limit.
func mappedMemory() int64 { return 0 }
